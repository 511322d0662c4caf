"""Matches that are won in sets, and the points of each set."""

import numpy as np
import pandas as pd

from modelling.roles import side_columns
from modelling.roles.column_facts import Columns
from modelling.roles.meaning import Period
from modelling.roles.scoring import FEWEST_MATCHES, period_number
from modelling.roles.side_columns import Pair

_FEWEST_OF_TWO_LENGTHS = 30  # matches


def are_sets(rows: pd.DataFrame, final: Pair) -> bool:
    """Whether they are called sets, or every match stops as soon as one side has won two, three or four of them."""
    if "sets" in final.stem:
        return True
    scores = pd.concat([final.own.of(rows), final.against.of(rows)], axis=1).dropna()
    if len(scores) < FEWEST_MATCHES:
        return False
    winners, losers = scores.max(axis=1), scores.min(axis=1)
    # Finals may be over more sets, but only a long list can tell that from goals.
    needed = winners.value_counts().index[: 2 if len(scores) >= _FEWEST_OF_TWO_LENGTHS else 1]
    return bool((winners.isin(needed) & winners.isin((2, 3, 4)) & (losers < winners)).mean() > 0.95)


def only_the_sets(table: pd.DataFrame) -> list[Pair]:
    """The points of each set, where nothing says how many sets each side won: "21–15, 18–21, 21–9"."""
    columns = Columns(table, told={})
    who, against = side_columns.propose_sides(columns)
    if who is None or against is None:
        return []
    pairs = side_columns.propose_pairs(columns, who, against, from_one_side=False)
    listed = side_columns.listed_scores(columns, None, side_columns.comes_second(columns, who, against), every=True)
    sets = _numbered_sets(pairs) or listed
    if len(sets) < 2 or len(columns.sample) < FEWEST_MATCHES:
        return []
    won = pd.concat([np.sign(pair.own.of(columns.sample) - pair.against.of(columns.sample)) for pair in sets], axis=1)
    won = won.dropna(how="all")
    # No set is drawn, and the match stops once its winner has taken enough of them.
    ends_it = (won.ffill(axis=1).iloc[:, -1] == np.sign(won.sum(axis=1))) & ~(won == 0).any(axis=1)
    return sets if ends_it.mean() > 0.9 and won.count(axis=1).nunique() > 1 else []


def sets_among(pairs: list[Pair], listed: list[Pair]) -> tuple[Period, ...]:
    """The points of each set, from columns such as "Set 1" or else from a list."""
    found = _numbered_sets(pairs) or listed
    return tuple(Period(name=f"Set {i + 1}", own=pair.own, against=pair.against) for i, pair in enumerate(found))


def _numbered_sets(pairs: list[Pair]) -> list[Pair]:
    numbered = [pair for pair in pairs if pair.counts and period_number(pair.stem)]
    numbered = [pair for pair in numbered if {"set", "s", "game"} & set(pair.stem) or len(pair.stem) == 1]
    return sorted(numbered, key=lambda pair: period_number(pair.stem))
