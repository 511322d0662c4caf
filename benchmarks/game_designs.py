"""Simulated leagues with timed events, for the tests and benchmarks of scored games."""

from collections.abc import Callable, Mapping
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.random import Generator

from modelling.numerics import Floats, Ints

Habit = Callable[[int, Ints], Floats | float]
"""What multiplies the first team's scoring rate, from the minute and its lead."""


def league(
    random: Generator,
    teams: int = 6,
    rounds: int = 2,
    scores: float = 1.4,
    kinds: Mapping[str, int] | None = None,
    length: int = 90,
    habit: Habit | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Matches and their events. Each side scores about `scores` times, evenly, by any of `kinds` with its worth."""
    kinds = kinds or {"goal": 1}
    pairs = np.tile(list(permutations(range(teams), 2)), (rounds, 1))
    pairs = pairs[random.permutation(len(pairs))]
    strength = random.normal(0, 0.15, teams)
    rates = scores / length * np.exp(strength[pairs] - strength[pairs[:, ::-1]] + [0.1, -0.1])
    names, worth = np.array([f"Team {team + 1}" for team in range(teams)]), np.array(list(kinds.values()))

    totals, rows = np.zeros(pairs.shape, dtype=np.intp), []
    for minute in range(1, length + 1):
        factor = 1.0 if habit is None else np.where(pairs == 0, habit(minute, totals - totals[:, ::-1]), 1)
        match, side = np.nonzero(random.random(pairs.shape) < rates * factor)
        kind = random.integers(len(worth), size=len(match))
        np.add.at(totals, (match, np.where(worth[kind] < 0, 1 - side, side)), np.abs(worth[kind]))
        rows.append(np.column_stack([match, np.full(len(match), minute), pairs[match, side], kind]))
    match, minutes, team, kind = np.vstack(rows).T
    events = pd.DataFrame(
        {"match": match + 1, "minute": minutes, "team": names[team], "event": np.array(list(kinds))[kind]}
    )
    matches = pd.DataFrame(
        {
            "match": np.arange(len(pairs)) + 1,
            "season": "2024",
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(pairs)), unit="D"),
            "home_team": names[pairs[:, 0]],
            "away_team": names[pairs[:, 1]],
            "home_score": totals[:, 0],
            "away_score": totals[:, 1],
        }
    )
    return matches, events.sort_values(["match", "minute"], ignore_index=True)
