"""Simulated ice hockey, rugby and volleyball results give the tables that their leagues would print."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from modelling.reports import team_report
from modelling.tables.dataset import Dataset
from modelling.teams import table_findings

HOME, AWAY = map(np.array, zip(*permutations(["Ash", "Birch", "Cedar", "Fir", "Oak", "Yew"], 2), strict=True))
ORDER = np.random.default_rng(0).permutation(30)
FIXTURES = {"Date": pd.date_range("2024-09-01", periods=30, freq="3D"), "Home": HOME[ORDER], "Away": AWAY[ORDER]}


def hockey():
    results = ["4-1", "2-3 OT", "3-2 SO", "0-2", "2-1"]
    return pd.DataFrame({**FIXTURES, "Result": np.resize(results, 30)})


def rugby():
    rows = np.resize([[31, 24, 4, 3], [10, 40, 1, 5], [20, 20, 2, 4], [21, 18, 3, 0], [28, 36, 4, 4]], (30, 4))
    return pd.DataFrame(FIXTURES).join(
        pd.DataFrame(rows, columns=["Home score", "Away score", "Home tries", "Away tries"])
    )


def rugby_with_bonuses():
    listed = {"Home BP": np.resize([1, 0, 0, 0, 2], 30), "Away BP": np.resize([0, 1, 0, 1, 0], 30)}
    return rugby().drop(columns=["Home tries", "Away tries"]).assign(**listed)


def volleyball():
    return pd.DataFrame({**FIXTURES, "Score": np.resize(["3–0", "2–3", "3–2", "1–3", "3–1"], 30)})


def club_with(table, system):
    data = Dataset.of("simulated", table)
    return team_report.club_of(data.with_roles(data.roles.corrected(league_points=system)), {})


@pytest.mark.parametrize(
    "table, system, home, away",
    [
        (hockey, "overtime_2", [2, 1, 2, 0, 2], [0, 2, 1, 2, 0]),
        (hockey, "overtime_3", [3, 1, 2, 0, 3], [0, 2, 1, 3, 0]),
        (volleyball, "sets", [3, 1, 2, 0, 3], [0, 2, 1, 3, 0]),
        (rugby, "rugby", [5, 0, 2, 4, 1], [1, 5, 3, 1, 5]),
        (rugby, "rugby_clear", [4, 0, 2, 5, 0], [0, 5, 2, 1, 4]),
        (rugby_with_bonuses, "listed", [5, 0, 2, 4, 2], [0, 5, 2, 1, 4]),
    ],
)
def test_the_table_has_the_leagues_own_points(table, system, home, away):
    club = club_with(table(), system)
    earned = pd.Series([*np.resize(home, 30), *np.resize(away, 30)], index=[*FIXTURES["Home"], *FIXTURES["Away"]])
    assert club.standing.table["points"].to_dict() == earned.groupby(level=0).sum().to_dict()
    assert club.results["points"].sum() == club.own["points"] and not club.ranking_caution


def test_the_points_are_asked_for_only_where_the_file_suits_several_systems():
    assert [doubt.options for doubt in Dataset.of("simulated", hockey()).roles.doubts] == [
        ("overtime_2", "overtime_3", "results")
    ]
    listed = Dataset.of("simulated", rugby_with_bonuses()).roles
    assert (listed.league_points, listed.doubts) == ("listed", ())
    cup = Dataset.of("simulated", hockey().replace({"2-1": "1-1"})).roles
    assert (cup.league_points, cup.doubts) == ("results", ())


def test_the_outlook_gives_matches_to_come_their_share_of_extra_points():
    table = hockey()
    table.loc[15:, "Result"] = None
    standing = club_with(table, "overtime_2").standing
    outlook = standing.outlook(runs=2_000)
    extra = outlook.points.sum(axis=1) - standing.table["points"].sum() - 15 * 2
    assert extra.sum() / np.abs(outlook.results).sum() == pytest.approx(0.4, abs=0.02)  # two wins in five are late


def test_the_table_says_what_the_file_lacks():
    scores = rugby().drop(columns=["Home tries", "Away tries"])
    assert "No columns give the tries" in table_findings.league_table(club_with(scores, "rugby")).detail
    assert "No overtime or bonus points" in table_findings.league_table(club_with(scores, "results")).detail
