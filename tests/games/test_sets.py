"""Simulated volleyball, with each set's points in a column or in a list."""

from itertools import permutations

import pandas as pd
import pytest

from modelling.debrief.analysis import Analysis
from modelling.games.sets import SetChances
from modelling.reports import game_report
from modelling.tables.dataset import Dataset

MATCHES = [
    ("3–0", ["25–20", "25–18", "25–23"]),
    ("1–3", ["25–22", "19–25", "20–25", "23–25"]),
    ("3–0", ["25–10", "25–18", "25–23"]),
    ("2–3", ["25–20", "25–21", "24–26", "18–25", "12–15"]),
]


def test_the_chance_at_a_score_is_that_of_winning_the_sets_still_needed():
    each = 0.6
    chances = SetChances(needed=2, before=each**2 * (3 - 2 * each))
    found = [chances.at(*score) for score in ((1, 0), (1, 1), (0, 1), (2, 1), (0, 2))]
    assert found == pytest.approx([1 - (1 - each) ** 2, each, each**2, 1, 0])


@pytest.mark.parametrize("listed", [True, False])
def test_a_comeback_from_two_sets_down_turns_in_the_third(listed):
    table = pd.DataFrame(permutations(["Ash", "Elm", "Fir", "Oak"], 2), columns=["Team A", "Team B"])
    results, points = zip(*MATCHES * 3, strict=True)
    table = table.assign(Date=pd.date_range("2024-10-05", periods=12, freq="7D"), Score=results)
    if listed:
        table["Score"] += [f" ({', '.join(sets)})" for sets in points]
    else:
        table = table.join(pd.DataFrame([{f"Set {i + 1}": one for i, one in enumerate(sets)} for sets in points]))
    analysis = Analysis(Dataset.of("simulated", table))
    away, home = (game_report.draft(analysis, {"team": team})["sets"].headline for team in ("Fir", "Oak"))
    assert away.startswith("Fir beat Oak 3–2") and away.endswith("at 0–2. It turned in the third set (26–24)")
    assert home.startswith("Oak lost to Fir 2–3") and home.endswith("at 2–0. It turned in the third set (24–26)")
