"""Who was at home."""

import pandas as pd

from modelling.labels import labels_of
from modelling.roles.column_facts import Column
from modelling.roles.meaning import Roles

_SIDES = {"h": 1.0, "home": 1.0, "a": -1.0, "away": -1.0, "@": -1.0, "n": 0.0, "neutral": 0.0}
_YES = {"1", "true", "yes", "y"}
_NO = {"0", "false", "no", "n"}


def says_sides(column: pd.Series) -> bool:
    """Whether a column's values are home, away and neutral."""
    said = {str(value).casefold() for value in column.dropna().unique()}
    return bool(said - {"n"}) and said <= set(_SIDES)


def spells_out_sides(column: Column) -> bool:
    """In a sport without draws, a column of results holds only H and A too."""
    results = column.says(("result", "ftr", "htr", "res", "winner"))
    return column.is_label and column.distinct <= 6 and not results and says_sides(column.values)


def is_yes(column: pd.Series) -> pd.Series:
    return labels_of(column).str.casefold().isin(_YES)


def says_yes_or_no(column: pd.Series) -> bool:
    said = set(labels_of(column.dropna().drop_duplicates()).str.casefold())
    return bool(said) and said <= _YES | _NO


def home_side(table: pd.DataFrame, roles: Roles) -> pd.Series:
    """1 where `who` was at home, -1 where `against` was, and 0 on neutral ground.

    A `venue` column holds home, away and neutral, or else yes and no. Yes means neutral ground where a row is a whole
    match, and at home where it is one side's. Without one, `home_first` decides.
    """
    usual = 1.0 if roles.row == "match" and roles.home_first else 0.0
    if roles.venue is None:
        return pd.Series(usual, index=table.index)
    said = labels_of(table[roles.venue]).str.casefold()
    if says_sides(table[roles.venue]):
        marks_only_away = set(said.dropna()) == {"@"}
        return said.map(_SIDES).astype(float).fillna(1.0 if marks_only_away else usual)
    yes, no = (0.0, 1.0) if roles.row == "match" else (1.0, -1.0)
    return said.map(dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no)).astype(float).fillna(usual)
