"""Which matches were level at the end of normal time, and went on."""

import re

import pandas as pd

from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

_MARK = r"(?:\d?OT\d?|SO|GWS|AET|a\.e\.t\.?|ET|n\.\s?[VP]\.?|overtime|shoot-?out|extra time)"
_MARKED = re.compile(rf"(?:.*[\d\s(/])?{_MARK}(?:[\s),].*)?", re.IGNORECASE)
_MARK_ALONE = re.compile(rf"(?:final[/ ])?{_MARK}|REG|FT|final", re.IGNORECASE)


def propose_extra_time(columns: Columns, score_columns: tuple[str, ...]) -> str | None:
    """The score itself, as in "3–2 OT", or a column of such marks."""
    scores = [columns[name] for name in score_columns if name in columns.all]
    marks = columns.free(lambda column: column.share_like(_MARK_ALONE) > 0.7)
    return columns.give("extra_time", [column for column in (*scores, *marks) if _has_marks(column)])


def went_to_extra_time(table: pd.DataFrame, roles: Roles) -> pd.Series:
    """For each row, whether it was settled in overtime, extra time or a shoot-out: by its mark, or by its periods."""
    went_on = _level_and_then_won(table, roles)
    return went_on if roles.extra_time is None else went_on | _marked(table[roles.extra_time])


def _level_and_then_won(table: pd.DataFrame, roles: Roles) -> pd.Series:
    if roles.last_period is None or roles.score is None or roles.score_against is None:
        return pd.Series(False, index=table.index)
    own, other = roles.last_period.own.of(table), roles.last_period.against.of(table)
    if not roles.running:
        for period in roles.periods:
            own, other = own + period.own.of(table), other + period.against.of(table)
    return (own == other) & (roles.score.of(table) + roles.score_against.of(table) > own + other)


def _marked(cells: pd.Series) -> pd.Series:
    return cells.isin([label for label in cells.dropna().unique() if _MARKED.fullmatch(str(label))])


def _has_marks(column: Column) -> bool:
    return column.is_label and bool(_marked(column.values).any())
