"""Values that cannot be right. They are named and kept: only the user knows which figure is the wrong one."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pandas as pd

from modelling.labels import label_text
from modelling.wording.phrases import counted

_COUNTS = re.compile(r"(home_|away_)?(goals|shots|fouls|cards|corners)|hthg|htag|players")
_SPLIT = re.compile(r"(?i)(time|split)\D{0,3}(\d+) ?m")
_AT_MOST = (
    ("hthg", "home_goals", "more home goals at half-time than at the end"),
    ("htag", "away_goals", "more away goals at half-time than at the end"),
    ("HST", "HS", "more home shots on target than shots"),
    ("AST", "AS", "more away shots on target than shots"),
)
_NAMING = ("date", "race", "home_team", "away_team", "team", "crew", "rider", "opponent")


def impossible_values(table: pd.DataFrame) -> list[str]:
    """A sentence for each kind of impossible value, with its first row."""
    return [
        f"{counted(int(rows.sum()), 'row')} with {fault} ({'first: ' * (rows.sum() > 1).item()}{_where(table, rows)})."
        for rows, fault in _faults(table)
        if rows.any()
    ]


def _faults(table: pd.DataFrame) -> Iterator[tuple[pd.Series, str]]:
    numbers = {str(name): column for name, column in table.items() if column.dtype.kind in "if"}
    for name, column in numbers.items():
        if _COUNTS.fullmatch(name.lower()):
            yield (column < 0) | (column % 1 > 0), f"a negative or fractional count in '{name}'"
        elif _SPLIT.fullmatch(name):
            yield column <= 0, f"a time of zero or less in '{name}'"
        elif (low := column.min()) in (-99, -999, -9999) and not column.between(low, 0, "neither").any():
            yield column == low, f"{low:g} in '{name}', which looks like a code for a missing value"
    for part, whole, fault in _AT_MOST:
        if part in numbers and whole in numbers:
            yield numbers[part] > numbers[whole], fault
    if "sa" in numbers and "HST" not in numbers and numbers["sa"].median() < 1:
        yield (numbers["sa"] < 0) | (numbers["sa"] > 1), "a shooting accuracy ('sa') outside 0 to 1"
    splits = sorted((int(match[2]), name) for name in numbers if (match := _SPLIT.fullmatch(name)))
    for (_, earlier), (_, later) in pairwise(splits):
        if numbers[later].median() > 1.2 * numbers[earlier].median():  # running times, not lap times
            yield (numbers[later] <= numbers[earlier]) & (numbers[later] > 0), f"'{later}' no later than '{earlier}'"
    if {"home_team", "away_team"} <= set(table.columns):
        yield table["home_team"] == table["away_team"], "a team playing itself"


def _where(table: pd.DataFrame, rows: pd.Series) -> str:
    position = int(rows.to_numpy().argmax())
    values = [table[name].iloc[position] for name in _NAMING if name in table.columns]
    return ", ".join(label_text(value) for value in values if pd.notna(value)) or f"row {position + 1:,} of the table"
