"""What a table says of who won a match, with or without its score: "1-0" and "½-½", W and L, or the winner's name."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from modelling.roles import side_columns
from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

_LEVEL = ("1/2-1/2", "½-½", "0.5-0.5", "=", "d", "draw", "drawn", "t", "tie", "tied", "match drawn", "match tied")
_SAID = (
    dict.fromkeys(("1-0", "w", "win", "won", "h", "home"), 1.0)
    | dict.fromkeys(("0-1", "l", "loss", "lose", "lost", "a", "away"), 0.0)
    | dict.fromkeys(_LEVEL, 0.5)
)
_RESULTS = ("winner", "result", "res", "outcome", "wl", "w", "ftr", "won", "win")
_MOSTLY = 0.8  # the other matches were abandoned, or are still to come
_ALIKE = 4  # one side's scores are not this many times the other's


class Verdicts(NamedTuple):
    """The columns that say who won each match."""

    result: str
    first: str | None  # a club's own fixtures do not name it
    second: str
    home_first: bool  # whether the first side is the home side


def wins_in(result: pd.Series, first: pd.Series, second: pd.Series) -> pd.Series:
    """1 where the first side won, ½ for a draw, 0 where it lost, and otherwise NaN."""
    result, first, second = (cells.astype("str").str.strip().str.casefold() for cells in (result, first, second))
    result = result.str.replace(r"\s+(won|wins|win)\b.*", "", regex=True)  # "Ash won by 4 wickets"
    wins = result.str.replace(r"\s*[-–—:]\s*", "-", regex=True).map(_SAID).astype(float)
    return wins.mask(result == first, 1.0).mask(result == second, 0.0)


def verdicts_in(table: pd.DataFrame, roles: Roles) -> Verdicts | None:
    """Where the table has sides and results, and no scores that bear them out."""
    columns = Columns(table, told={})
    first, second = side_columns.propose_sides(columns)
    if second is None or not columns[second].is_label:
        return None
    from_one_side = first is None or columns[second].says(side_columns.OPPONENTS)
    if from_one_side and side_columns.are_players_rows(columns):
        return None
    rows = columns.sample
    own = rows[first] if first else pd.Series("", index=rows.index)
    candidates = columns.named(_RESULTS, lambda column: column.is_label)
    if first and side_columns.are_winner_and_loser(columns[first]):
        candidates = [columns[first]]

    def wins(column: Column) -> pd.Series:
        return wins_in(column.cells, own, rows[second])

    said = next((c for c in candidates if wins(c)[c.cells.notna()].notna().mean() >= _MOSTLY), None)
    if said is None or _borne_out(rows, roles, wins(said)):
        return None
    hosted = not from_one_side and said.name != first and not columns[second].says(("player",))
    return Verdicts(result=said.name, first=first, second=second, home_first=hosted)


def propose_winner(columns: Columns, roles: Roles) -> str | None:
    """A column that says who won matches that have scores too, and that mostly agrees with them."""
    if not roles.has_scores or roles.score is None:
        return None
    if roles.who and side_columns.are_winner_and_loser(columns[roles.who]):
        return roles.who
    scores = roles.score.columns
    candidates = columns.named(_RESULTS, lambda column: column.is_label and column.name not in scores)
    for column in candidates:
        wins = _stated_wins(columns.sample, roles, column.name)
        if wins[column.cells.notna()].notna().mean() >= _MOSTLY and _borne_out(columns.sample, roles, wins):
            return column.name
    return None


def not_won_on_the_score(table: pd.DataFrame, roles: Roles) -> pd.Series:
    """The matches whose scores do not tell their result: retirements, walkovers, forfeits and revised targets."""
    if roles.winner is None or roles.score is None or roles.score_against is None:
        return pd.Series(False, index=table.index)
    wins, own, other = _stated_wins(table, roles, roles.winner), roles.score.of(table), roles.score_against.of(table)
    behind, unscored = (wins - 0.5) * (own - other) < 0, wins.notna() & (own + other).isna()
    if roles.score_unit == "sets":
        most = own.clip(lower=other)
        cut_short = (own == other) | ((most < 2) & (most.median() >= 2))
        return behind | unscored | (wins.isin([0, 1]) & cut_short)
    # A level score may have gone to a shoot-out, and a list of winners and losers may end with fixtures.
    return behind if roles.winner == roles.who else behind | unscored


def _stated_wins(table: pd.DataFrame, roles: Roles, column: str) -> pd.Series:
    first = table[roles.who] if roles.who else pd.Series("", index=table.index)
    return wins_in(table[column], first, table[str(roles.against)])


def _borne_out(rows: pd.DataFrame, roles: Roles, wins: pd.Series) -> bool:
    """Whether the scores that were found, perhaps by their place alone, give these results."""
    if roles.score is None or roles.score_against is None:
        return False
    own, other = roles.score.of(rows), roles.score_against.of(rows)
    known = (own + other + wins).notna()
    agree = np.sign(own - other)[known] == np.sign(wins - 0.5)[known]
    return bool(agree.mean() > _MOSTLY and own.mean() < _ALIKE * other.mean() + _ALIKE)
