"""Racket and cue tours, line scores and judged or timed lists, as they are published. All are simulated."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.debrief.analysis import Analysis
from modelling.games import sentences
from modelling.games.sides import Side
from modelling.races.proposal import propose
from modelling.reports import team_report
from modelling.tables.dataset import Dataset
from modelling.tables.reading import dataset_of

PLAYERS = [f"Player {letter}" for letter in "ABCDEFGH"]
WON = [["21-15", "21-9"], ["18-21", "21-19", "22-20"]]


def tour():
    """Twelve knockouts of eight players. `Games` give the points of the first player first."""
    rng, rows = np.random.default_rng(0), []
    for event in range(12):
        left, day = list(rng.permutation(PLAYERS)), pd.Timestamp("2024-01-08") + pd.Timedelta(weeks=3 * event)
        while len(left) > 1:
            first, second, *left = left
            games, first_wins = WON[rng.integers(2)], rng.random() < (0.8 if first < second else 0.2)
            if not first_wins:
                games = ["-".join(game.split("-")[::-1]) for game in games]
            left.append(first if first_wins else second)
            rows.append((day, f"Open {event + 1}", first, second, games, left[-1]))
            day += pd.Timedelta(days=1)
    return pd.DataFrame(rows, columns=["Date", "Tournament", "Player 1", "Player 2", "Games", "Winner"])


def listed(truth):
    return truth.assign(Score=truth["Games"].str.join(", "))


def by_game(truth):
    return truth.assign(**{f"Game {i + 1}": truth["Games"].str[i] for i in range(3)})


def with_tie_breaks(truth):
    score = truth["Games"].str.join(" ").str.replace("21-19", "7-6(5)").str.replace("19-21", "6-7(5)")
    return truth.assign(Score=score)


def second_player_first(truth):
    return listed(truth).iloc[:, ::-1]


def with_seeds(truth):
    seeds = " [" + (truth.index % 4 + 1).astype("str") + "]"
    return listed(truth).assign(**{"Player 1": truth["Player 1"].mask(truth.index % 3 == 0, truth["Player 1"] + seeds)})


@pytest.mark.parametrize("layout", [listed, by_game, with_tie_breaks, second_player_first, with_seeds])
def test_sets_are_counted_from_their_points(layout):
    truth = tour()
    matches = modelling.rate_teams(layout(truth).drop(columns=["Games", "Winner"])).matches
    table = matches.table
    assert matches.unit == "sets" and not table["at_home"].any()
    assert table["home"].where(table["home_score"] == 2, table["away"]).tolist() == truth["Winner"].tolist()
    assert (table["home_score"] + table["away_score"]).tolist() == truth["Games"].str.len().tolist()


@pytest.mark.parametrize("by_tournament", [False, True])
def test_a_players_record_on_a_tour_counts_every_match_and_there_is_no_title_to_win(by_tournament):
    truth = tour()
    data = Dataset.of("simulated", listed(truth).drop(columns="Games"))
    assert data.roles.competition is None
    if by_tournament:
        data = data.with_roles(data.roles.corrected(competition="Tournament"))
    cards = team_report.draft(Analysis(data), {"team": "Player A"})
    won, played = (truth["Winner"] == "Player A").sum(), (truth[["Player 1", "Player 2"]] == "Player A").sum().sum()
    assert cards["form"].headline.endswith(f"Player A has {won} wins from {played} matches")
    assert "outlook" not in cards


def test_a_list_with_the_winner_first_has_no_home_side():
    table = pd.DataFrame(permutations(["Ash", "Elm", "Fir", "Oak", "Yew"], 2), columns=["Team 1", "Team 2"])
    table = table.assign(
        Date=pd.date_range("2024-03-01", periods=20), Score=[f"{5 + i % 4}-{i % 5}" for i in range(20)]
    )
    assert not modelling.propose_roles(table).home_first
    assert modelling.propose_roles(table.assign(Score=["5-2", "1-3", "4-0", "2-2"] * 5)).home_first


def test_a_clubs_numbered_teams_are_not_seeds():
    teams = [f"{club} ({number})" for club in ("Ash", "Elm") for number in (1, 2, 3)]
    table = pd.DataFrame(permutations(teams, 2), columns=["Home", "Away"]).assign(Score=["2-1", "0-0", "1-3"] * 10)
    assert modelling.rate_teams(table).teams == teams


def test_finals_over_more_sets_leave_the_rest_in_sets():
    table = tour()[["Date", "Player 1", "Player 2"]].assign(
        Result=["3-1", "0-3", "2-3", "3-0", "1-3", "3-2", "4-2"] * 12
    )
    assert modelling.propose_roles(table).score_unit == "sets"


def test_a_match_that_was_level_after_its_last_period_was_won_in_overtime():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(list(permutations(["Ash", "Elm", "Fir", "Oak", "Yew"], 2)) * 2, columns=["Home", "Away"])
    quarters = rng.integers(8, 18, (40, 4, 2))
    quarters[-1] = [[17, 10], [14, 13], [7, 16], [14, 13]]
    final = quarters.sum(axis=1)
    level = final[:, 0] == final[:, 1]
    final[level] += [4, 6]
    for name, scores in {**{f"Q{i + 1}": quarters[:, i] for i in range(4)}, "Final": final}.items():
        table[name] = [f"{home}-{away}" for home, away in scores]
    games = modelling.analyse_games(table.assign(Date=pd.date_range("2024-03-01", periods=40)))
    assert games.extra_time.tolist() == level.tolist()
    side = Side(games, match=39, team="Oak")
    assert sentences.result_text(side) == "Oak beat Yew 58–56 after overtime"
    assert sentences.stretch_text(side, step=4) == "last quarter and overtime"


def meetings(**columns):
    """Six competitors in order of placing, on twenty days."""
    rng = np.random.default_rng(2)
    table = pd.DataFrame(
        {"Date": pd.date_range("2024-01-06", periods=20, freq="7D").repeat(6), "Rank": [*range(1, 7)] * 20}
    )
    table["Name"] = np.concatenate([rng.permutation(PLAYERS[:6]) for _ in range(20)])
    return table.assign(**columns)


def loaded(table, folder):
    table.to_csv(folder / "simulated.csv", index=False)
    return dataset_of([folder / "simulated.csv"])


def test_the_time_of_the_off_is_not_the_result(tmp_path):
    offs = np.repeat([f"19:{10 + 2 * race}" for race in range(20)], 6)
    times = (28.5 + np.random.default_rng(0).random((20, 6)).cumsum(axis=1) / 5).ravel().round(2)
    assert loaded(meetings(**{"Race Time": offs, "Time": times}), tmp_path).roles.outcome == "Time"


def test_scores_on_different_apparatus_are_never_pooled(tmp_path):
    totals = np.random.default_rng(0).normal(13, 0.6, 120).round(3)
    table = meetings(Apparatus=np.repeat(["VT", "BB"] * 10, 6), Total=totals)
    assert loaded(table, tmp_path).roles.competition == "Apparatus"


def test_a_series_asks_between_total_and_nett_and_says_how_it_read_the_discards(tmp_path):
    first, second = np.random.default_rng(0).integers(1, 20, (2, 120))
    discarded = [f"({points}.0)" if row % 4 == 0 else f"{points}.0" for row, points in enumerate(first)]
    data = loaded(meetings(R1=discarded, Total=first + second, Nett=second), tmp_path)
    assert set(data.roles.doubts[0].options[:2]) == {"Total", "Nett"}
    assert any("30 figures in brackets" in warning for warning in data.receipt.warnings)


def test_a_biathletes_total_of_misses_is_no_leg_of_the_race(tmp_path):
    legs = np.random.default_rng(0).normal([400, 58, 402], 4, (120, 3)).round(1)
    times = dict(zip(["Lap 1", "Range 1", "Lap 2", "Result"], [*legs.T, legs.sum(axis=1)], strict=True))
    clocks = {name: [f"{time // 60:.0f}:{time % 60:04.1f}" for time in own] for name, own in times.items()}
    data = loaded(meetings(Competition="Sprint", T=[0, 1, 2] * 40, **clocks).drop(columns="Rank"), tmp_path)
    assert [mark.time for mark in propose(data.table, data.roles).sheet.marks] == ["Lap 1", "Range 1", "Lap 2"]
    assert "20 races" in data.receipt.headline


def test_an_end_that_was_not_needed_leaves_its_column_as_numbers(tmp_path):
    table = pd.DataFrame({"Team": PLAYERS, "9": [1, 0, 2, 0, 0, 1, 3, 0], "10": [0, 1, "X", "X", 2, 0, "X", "X"]})
    assert loaded(table, tmp_path).table["10"].sum() == 3
