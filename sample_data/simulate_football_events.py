"""Writes football_events.csv: `python sample_data/simulate_football_events.py`.

Simulated goal times and red cards for the last two seasons of football.csv, keyed by date and team. Each half keeps
its goals, and they fall evenly over its 45 minutes and its added time, which is 1 to 3 minutes in the first half and
3 to 7 in the second. Three goals in a hundred are own goals, listed under the side that conceded them.

About one match in eight has a red card, likelier late on. A card multiplies the side's scoring rate by 0.6 and its
opponent's by 1.6. The goals are already fixed, so cards are drawn given the goals, by Bayes' rule.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

SEASONS = ("2023/24", "2024/25")
OWN_GOALS = 0.03
RED_CARDS = 0.13
SHORT_HANDED = np.array([0.6, 1.6])  # what a card does to the side's rate and to its opponent's
GOALS_A_SIDE = 1.5


def match_events(match: pd.Series, random: Generator) -> list[tuple[str, str, str, str]]:
    """A row for each event: its date, minute, team and kind."""
    added = random.integers([1, 3], [4, 8])
    halves = [
        [*(str(minute) for minute in range(end - 44, end + 1)), *(f"{end}+{extra + 1}" for extra in range(more))]
        for end, more in zip((45, 90), added, strict=True)
    ]
    minutes, teams = [*halves[0], *halves[1]], (match["home_team"], match["away_team"])
    goals = np.zeros((2, len(minutes)), dtype=int)
    for side, (half_time, result) in enumerate(
        ((match["hthg"], match["home_goals"]), (match["htag"], match["away_goals"]))
    ):
        np.add.at(goals[side], random.integers(0, len(halves[0]), half_time), 1)
        np.add.at(goals[side], random.integers(len(halves[0]), len(minutes), result - half_time), 1)

    events = []
    for side, tick in zip(*goals.nonzero(), strict=True):
        for _ in range(goals[side, tick]):
            own_goal = random.random() < OWN_GOALS
            events.append((tick, teams[1 - side], "own goal") if own_goal else (tick, teams[side], "goal"))

    # The odds of a card for each side at each minute: its prior odds times the likelihood ratio of the later goals.
    later = goals.sum(axis=1, keepdims=True) - goals.cumsum(axis=1)
    gone = np.arange(1, len(minutes) + 1) / len(minutes)
    ratio = SHORT_HANDED[0] ** later * SHORT_HANDED[1] ** later[::-1]
    ratio *= np.exp(-GOALS_A_SIDE * (1 - gone) * (SHORT_HANDED - 1).sum())
    odds = np.append((RED_CARDS / (1 - RED_CARDS) * gone / (2 * gone.sum()) * ratio).ravel(), 1)
    side, tick = divmod(random.choice(len(odds), p=odds / odds.sum()), len(minutes))
    if side < 2:
        events.append((tick, teams[side], "red card"))
    events.sort(key=lambda event: event[0])
    return [(match["date"], minutes[tick], team, kind) for tick, team, kind in events]


def football_events(matches: pd.DataFrame, random: Generator) -> pd.DataFrame:
    recent = matches[matches["season"].isin(SEASONS)]
    rows = [event for _, match in recent.iterrows() for event in match_events(match, random)]
    return pd.DataFrame(rows, columns=["date", "minute", "team", "event"])


if __name__ == "__main__":
    folder = Path(__file__).parent
    table = football_events(pd.read_csv(folder / "football.csv"), default_rng(16))
    table.to_csv(folder / "football_events.csv", index=False, lineterminator="\n")
