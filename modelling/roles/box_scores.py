"""Tables with a row for each team in each match, in which a row does not say what the opponent did."""

from itertools import permutations
from typing import NamedTuple

import pandas as pd

from modelling.roles import setting, side_columns
from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

_MOSTLY = 0.9
AWAY_SIGN = " @ "


class BoxScores(NamedTuple):
    match: str
    team: str
    fixture: str | None  # such as "Ash @ Birch" in the away side's row, and "Birch vs. Ash" in the other


def box_scores_in(table: pd.DataFrame) -> BoxScores | None:
    columns = Columns(table, told={})
    if side_columns.are_players_rows(columns):
        return None
    match = next((c.name for c in columns.free(setting.names_a_match) if _in_pairs(table[c.name])), None)
    if match is None:
        return None

    def differs(column: Column) -> bool:
        return column.is_label and table.groupby(match)[column.name].nunique().eq(2).mean() >= _MOSTLY

    def marks_one_away(column: Column) -> bool:
        away = table[column.name].astype("str").str.contains(AWAY_SIGN, regex=False)
        return bool(away.groupby(table[match]).sum().eq(1).mean() >= _MOSTLY)

    teams = columns.named(setting.TEAMS, lambda column: not column.says(side_columns.OPPONENTS) and differs(column))
    if not teams:
        return None
    # A team's name is longer than its short form.
    team = max(teams, key=lambda column: column.values.astype("str").str.len().mean())
    fixtures = columns.free(lambda column: column.is_label and marks_one_away(column))
    return BoxScores(match=match, team=team.name, fixture=fixtures[0].name if fixtures else None)


class BothViews(NamedTuple):
    when: str
    team: str
    opponent: str


def both_views_in(table: pd.DataFrame, roles: Roles) -> BothViews | None:
    """Where no id names a match, but each row has a partner on its day with the two names the other way round."""
    team, opponent = side_columns.propose_sides(Columns(table, told={}))
    if team is None or opponent is None or roles.when is None or table[team].dtype != table[opponent].dtype:
        return None
    own, partner = (pd.MultiIndex.from_frame(table[[roles.when, *sides]]) for sides in permutations([team, opponent]))
    if own.is_unique and own.isin(partner).mean() >= _MOSTLY:
        return BothViews(when=roles.when, team=team, opponent=opponent)
    return None


def _in_pairs(cells: pd.Series) -> bool:
    return bool(cells.value_counts().eq(2).mean() >= _MOSTLY)
