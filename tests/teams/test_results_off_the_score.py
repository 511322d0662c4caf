"""Simulated matches whose stated winner is not the side with the higher score."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.debrief.analysis import Analysis
from modelling.reports import game_report
from modelling.tables.dataset import Dataset

NAMES = ["Ash", "Elm", "Fir", "Oak", "Yew"]
# The winner's and the loser's games in each set, and then their sets.
PLAYED_OUT = [(6, 3, 6, 4, None, None, 2, 0), (3, 6, 6, 4, 7, 5, 2, 1)]
CUT_SHORT = [
    (2, 6, 1, 0, None, None, 0, 1),
    (6, 2, 3, 6, 1, 2, 1, 1),
    (6, 2, 2, 0, None, None, 1, 0),
    (None,) * 8,
]


def tennis(scores):
    sides = (list(permutations(NAMES, 2)) * 3)[: len(scores)]
    table = pd.DataFrame(sides, columns=["Winner", "Loser"])
    table["Date"] = pd.date_range("2024-01-01", periods=len(table), freq="3D")
    return table.join(pd.DataFrame(scores, columns=["W1", "L1", "W2", "L2", "W3", "L3", "Wsets", "Lsets"], dtype=float))


@pytest.mark.parametrize("retirements", [1, 3])
def test_a_retirement_is_never_a_draw_a_defeat_or_a_match_still_to_come(retirements):
    teams = modelling.rate_teams(tennis(PLAYED_OUT * 20 + CUT_SHORT * retirements))
    matches = teams.matches.table
    assert teams.matches.unit == "sets" and len(matches) == 40
    assert (matches["home_score"] > matches["away_score"]).all()
    assert teams.matches.notes[0].startswith(f"Left out: {4 * retirements} rows whose score does not show the result")
    assert teams.forecasts["home_win"].notna().tolist() == [True] * 40 + [False] * 4 * retirements


def test_matches_over_three_sets_and_over_five_are_all_in_sets():
    table = tennis(PLAYED_OUT * 20)
    table.loc[::3, "Wsets"] = 3
    assert modelling.propose_roles(table).score_unit == "sets"


def test_each_set_pairs_the_winners_games_with_the_losers():
    analysis = Analysis(Dataset.of("simulated", tennis(PLAYED_OUT * 20)))
    headline = game_report.draft(analysis, {"team": "Yew"})["sets"].headline
    assert headline.startswith("Yew beat Oak 2–1") and headline.endswith("It turned in the second set (6–4)")


def test_a_side_that_won_on_a_revised_target_is_not_given_a_defeat():
    table = pd.DataFrame(permutations(NAMES, 2), columns=["Home team", "Away team"])
    runs = np.random.default_rng(0).permutation(np.arange(140, 180)).reshape(20, 2)
    table = table.assign(**{"Home runs": runs[:, 0], "Away runs": runs[:, 1]})
    ahead = table["Home team"].where(runs[:, 0] > runs[:, 1], table["Away team"])
    behind = table["Home team"].where(runs[:, 0] < runs[:, 1], table["Away team"])
    table = table.assign(Date=pd.date_range("2024-05-01", periods=20), Result=ahead + " won")
    table.loc[7, "Result"] = f"{behind[7]} won by 4 runs (DLS method)"
    assert modelling.propose_roles(table).winner == "Result"
    assert np.flatnonzero(modelling.rate_teams(table).matches.of_row < 0).tolist() == [7]
