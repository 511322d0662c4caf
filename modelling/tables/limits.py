"""How much Formline reads before it refuses."""

from modelling.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,  # of all files together, before and after unpacking
    "files": 500,
    "rows": 5_000_000,
    "columns": 2_000,
    "cells": 100_000_000,
    "distinct labels": 2_000_000,  # in one column
}


def check(what: str, amount: int, where: str) -> None:
    """Refuse `amount` of `what`, a key of `LIMITS`, if it is too many."""
    if amount > LIMITS[what]:
        raise InputError(
            f"There are more than {LIMITS[what]:,} {what} in {where}, which is the most that Formline reads. "
            "Load only the seasons and columns that you need."
        )


def check_shape(rows: int, columns: int, where: str) -> None:
    check("columns", columns, where)
    check("rows", rows, where)
    check("cells", rows * columns, where)
