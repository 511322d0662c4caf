"""Rows of athletes' results that hold a figure but no performance."""

import numpy as np
import pandas as pd

from modelling.roles.column_facts import Columns
from modelling.roles.meaning import Roles

_FEWEST_MARKS = 10


def are_failures_among(results: pd.Series) -> bool:
    """Whether figures of zero or less stand far from the rest, as a foul written 0 or a missed lift written −150 do."""
    if results.dtype.kind not in "if" or not results.min() <= 0:
        return False
    made, failed = results[results > 0], results[results < 0]
    marks = np.unique(made)
    if len(marks) < _FEWEST_MARKS or len(made) < results.count() / 2:
        return False
    lowest = made.quantile(0.01)
    far_from_zero = lowest > max(made.median() / 4, 5 * np.diff(marks).min())
    return bool(far_from_zero and (failed.empty or failed.max() < -lowest / 2))


def minutes_not_played(table: pd.DataFrame, roles: Roles) -> str | None:
    """The column of minutes played, if some rows have none, and no result either."""
    if roles.row != "result" or roles.outcome is None:
        return None
    played = Columns(table, told={}).named(("minutes", "mins", "min", "mp", "toi"), lambda column: column.is_number)
    for column in played:
        alone = set(column.words[1:]) <= {"played"} and column.name != roles.outcome
        idle = table[column.name] == 0
        if alone and 0 < idle.mean() < 1 and (table.loc[idle, roles.outcome].fillna(0) == 0).mean() > 0.95:
            return column.name
    return None
