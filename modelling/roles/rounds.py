"""Totals over rounds, of which those who miss a cut play fewer."""

import re

import numpy as np
import pandas as pd

from modelling.roles.meaning import Roles

AVERAGE_ROUND = "Average round"

_ROUND = re.compile(r"(?:r|rd|rnd|round|game|series|day)[ _.]?\d\d?", re.IGNORECASE)


def round_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.select_dtypes("number").columns if _ROUND.fullmatch(str(name))]


def unequal_rounds(table: pd.DataFrame, roles: Roles) -> list[str]:
    """The rounds that add up to the result, if some rows have fewer than others. Their totals cannot be compared."""
    rounds = round_columns(table)
    if roles.row != "result" or roles.outcome is None or roles.outcome in rounds or len(rounds) < 2:
        return []
    rows = table[table[roles.outcome].notna()]
    adds_up = np.isclose(rows[rounds].sum(axis=1), rows[roles.outcome]).mean() > 0.9
    return rounds if adds_up and rows[rounds].count(axis=1).nunique() > 1 else []
