"""The claims about a team's habits in matches, on noise and on a planted habit."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.claim_rates import sign_of
from benchmarks.game_designs import Habit, league
from modelling.findings import Finding
from modelling.games import across_matches, picking
from modelling.games.scored_games import Games, analyse_games


def _sign(random: Generator, habit: Habit | None, finding: Callable[[Games, pd.DataFrame], Finding]) -> int:
    games = analyse_games(*league(random, teams=10, rounds=4, habit=habit))
    return sign_of(finding(games, picking.played(games, team="Team 1")))


def positions(random: Generator, planted: bool) -> int:
    """The planted team scores six times as fast when it is behind."""
    habit = (lambda minute, lead: np.where(lead < 0, 6.0, 1.0)) if planted else None
    return _sign(random, habit, across_matches.positions)


def periods(random: Generator, planted: bool) -> int:
    """The planted team scores five times as fast in the last quarter of an hour."""
    habit = (lambda minute, lead: 5.0 if minute > 75 else 1.0) if planted else None
    return _sign(random, habit, across_matches.periods)


CLAIMS: dict[str, Callable[[Generator, bool], int]] = {
    "Points from winning and losing positions": positions,
    "A team's strong period": periods,
}
