"""Simulated tables, laid out as different sports publish theirs, get the roles that a reader would give them."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.roles.description import described
from modelling.roles.meaning import Score
from modelling.roles.proposal import propose_roles
from modelling.roles.venues import home_side
from modelling.wording.measures import Measure

HOME, AWAY = map(list, zip(*permutations(["Ash", "Birch", "Cedar", "Elm", "Fir", "Oak"], 2), strict=True))
DAYS = pd.date_range("2024-03-02", periods=30, freq="3D")


def counts(mean, seed):
    return np.random.default_rng(seed).poisson(mean, 30)


A, B = counts(22, 1), counts(19, 2)


@pytest.mark.parametrize(
    "home, away, scored, conceded",
    [
        ("HomeTeam", "AwayTeam", "HomeScore", "AwayScore"),
        ("HOME TEAM", "AWAY TEAM", "HOME PTS", "AWAY PTS"),
        ("team1", "team2", "score1", "score2"),
        ("Team A", "Team B", "Points A", "Points B"),
        ("hteam", "ateam", "hscore", "ascore"),
        ("team_home", "team_away", "score_home", "score_away"),
        ("Home/Neutral", "Visitor/Neutral", "PTS.1", "PTS"),
    ],
)
def test_the_home_side_and_its_score_are_found_whichever_comes_first(home, away, scored, conceded):
    table = pd.DataFrame({"Date": DAYS, away: AWAY, conceded: B, home: HOME, scored: A, "Crowd": counts(9000, 3)})
    table[[scored, conceded]] *= 3  # points, which come several at a time
    roles = propose_roles(table)
    assert (roles.row, roles.who, roles.against, roles.when, roles.doubts) == ("match", home, away, "Date", ())
    assert roles.score.of(table).tolist() == (3 * A).tolist()
    assert roles.score_against.of(table).tolist() == (3 * B).tolist()
    assert roles.score_unit == "points"


def test_names_in_another_language_are_read_from_their_values_and_confirmed():
    table = pd.DataFrame({"Datum": DAYS, "Heim": HOME, "Gast": AWAY, "Tore Heim": A, "Tore Gast": B})
    roles = propose_roles(table)
    assert (roles.who, roles.against, roles.score) == ("Heim", "Gast", Score(("Tore Heim",)))
    assert [doubt.role for doubt in roles.doubts] == ["row"]
    confirmed = propose_roles(table, roles.answered(roles.doubts[0], "match"))
    assert confirmed.has_matches and not confirmed.doubts


def test_both_scores_in_one_column_with_a_half_time_score_and_unplayed_fixtures():
    full = [f"{a + 1}–{b + 1}" for a, b in zip(A, B, strict=True)]
    half = [f"{a // 2}-{b // 2}" for a, b in zip(A, B, strict=True)]
    table = pd.DataFrame({"Time": "15:00", "Team 1": HOME, "HT": half, "FT": [*full[:-1], None], "Team 2": AWAY})
    roles = propose_roles(table)
    assert roles.score_against.of(table).tolist()[:-1] == (B + 1).tolist()[:-1]
    assert [period.name for period in roles.periods] == ["Half time"]
    assert roles.periods[0].own.of(table).tolist() == (A // 2).tolist()


@pytest.mark.parametrize("running", [True, False])
@pytest.mark.parametrize("with_total", [True, False])
def test_quarters_are_running_or_not_by_their_values(running, with_total):
    quarters = np.random.default_rng(4).poisson(24, (2, 4, 30))
    table = pd.DataFrame({"home": HOME, "away": AWAY})
    for side, scored in zip(("home", "away"), quarters, strict=True):
        for number, values in enumerate(scored.cumsum(axis=0) if running else scored, 1):
            table[f"{side}_q{number}"] = values
        if with_total:
            table[f"{side}_total"] = scored.sum(axis=0)
    roles = propose_roles(table)
    assert roles.running == running
    assert [period.name for period in roles.periods] == ["Quarter time", "Half time", "Three-quarter time"]
    assert roles.score.of(table).tolist() == quarters[0].sum(axis=0).tolist()


def test_league_points_are_no_part_of_the_score_but_gaelic_points_are():
    table = pd.DataFrame({"home": HOME, "away": AWAY, "home_goals": counts(1, 5), "away_goals": counts(1, 6)})
    assert propose_roles(table.assign(home_points=3, away_points=0)).score == Score(("home_goals",))
    gaelic = propose_roles(table.assign(home_points=A, away_points=B))
    assert gaelic.score == Score(("home_goals", "home_points"), (3, 1))


def test_a_winner_is_not_taken_to_be_at_home():
    table = pd.DataFrame({"Winner": HOME, "Loser": AWAY, "PtsW": A + 30, "PtsL": B})
    roles = propose_roles(table)
    assert roles.has_matches
    assert set(home_side(table, roles)) == {0}


def test_a_clubs_own_fixtures():
    table = pd.DataFrame({"Date": DAYS, "Opponent": AWAY, "H/A": ["H", "A", "N"] * 10, "For": A, "Against": B})
    roles = propose_roles(table)
    assert (roles.row, roles.who, roles.against, roles.has_matches) == ("side", None, "Opponent", True)
    assert (roles.score, roles.score_against) == (Score(("For",)), Score(("Against",)))
    assert home_side(table, roles).tolist() == [1, -1, 0] * 10


def test_a_row_for_each_team_keeps_the_teams_own_side():
    matches = pd.DataFrame({"HomeTeam": HOME, "AwayTeam": AWAY, "FTHG": A, "FTAG": B})
    roles = propose_roles(matches.assign(team=AWAY, opponent=HOME, home=0, goals=B, goals_against=A))
    assert (roles.row, roles.who, roles.score, roles.venue) == ("side", "team", Score(("goals",)), "home")


def test_neutral_ground():
    table = pd.DataFrame({"home": HOME, "away": AWAY, "home_score": A, "away_score": B, "neutral": [True, False] * 15})
    assert home_side(table, propose_roles(table)).tolist() == [0, 1] * 15


def test_a_players_match_log_is_results_and_its_minutes_are_not_events():
    minutes = counts(30, 7)
    log = {"Player": HOME, "Team": "Us", "Date": DAYS, "Opponent": AWAY, "Min": minutes, "Points": minutes // 2}
    roles = propose_roles(pd.DataFrame(log | {"team_score": A, "opponent_score": B}))
    assert (roles.row, roles.who, roles.outcome, roles.exposure) == ("result", "Player", "Points", "Min")


def jumps():
    return pd.DataFrame({"Name": HOME, "Date": DAYS, "Wind": A / 10 - 2, "Result": 6 + B / 20})


def test_the_better_direction_is_asked_unless_placings_show_it():
    table = jumps()
    roles = propose_roles(table)
    assert (roles.outcome, roles.explains) == ("Result", ("Wind",))
    assert [doubt.role for doubt in roles.doubts] == ["measure:Result"]
    timed = propose_roles(table, roles.answered(roles.doubts[0], "time"))
    assert (timed.measure("Result").unit, timed.lower_is_better, timed.doubts) == ("time", True, ())

    placed = propose_roles(table.assign(Pos=table["Result"].rank(ascending=False, method="min").astype(int)))
    assert (placed.outcome, placed.measure("Result").lower_is_better, placed.doubts) == ("Result", False, ())


def test_corrections_outlast_changes_to_the_table_while_their_columns_do():
    table = jumps()
    told = propose_roles(table).corrected(outcome="Wind").with_measure("Wind", Measure("tail wind", "number", False))
    assert propose_roles(table.assign(extra=1.5), told).measure("Wind").name == "tail wind"
    assert propose_roles(table.head(20), told).outcome == "Wind"
    assert propose_roles(table.drop(columns="Wind"), told).outcome == "Result"


def test_a_column_called_sa_is_only_shooting_accuracy_in_football():
    assert propose_roles(jumps().assign(sa=A / 100)).measure("sa") == Measure("sa")
    assert propose_roles(modelling.read_sample("football")).measure("sa").unit == "share"


@pytest.mark.parametrize(
    "table", [pd.DataFrame(), pd.DataFrame({"a": []}), pd.DataFrame({0: [1, 2], "": [None, None]})]
)
def test_a_table_with_nothing_to_go_on_is_something_else(table):
    assert propose_roles(table).row == "other"


@pytest.mark.filterwarnings("ignore:'.*' (is read as|has)")
@pytest.mark.parametrize(
    "file, expected, asked",
    [
        ("athletes/women_800m.csv.gz", {"who": "competitor", "outcome": "mark", "born": "dob", "when": "date"}, []),
        ("athletes/batting.csv.gz", {"who": "player", "tries": "plate_appearances", "age": "age"}, ["outcome"]),
        ("simulated/training_log.csv.gz", {"who": "athlete", "when": "day"}, ["outcome"]),
        ("games/afl_quarters.csv.gz", {"who": "team_1_team_name", "season": "year", "score_unit": "points"}, []),
        ("games/premier_league_events.csv.gz", {"row": "event", "contest": "match", "minute": "minute"}, []),
        ("games/premier_league_matches.csv.gz", {"row": "match", "contest": "match"}, []),
        ("football/as_downloaded/E0.csv", {"row": "match", "adapter": "football", "competition": "league"}, []),
        ("rowing/world_championships.csv", {"row": "race", "who": "crew", "contest": "race"}, []),
        ("formula_one/laps.csv.gz", {"row": "mark", "who": "driver", "place": "place"}, []),
    ],
)
def test_real_files(shared, file, expected, asked):
    roles = propose_roles(modelling.read_table(shared / "data" / file))
    assert {role: getattr(roles, role) for role in expected} == expected
    assert [doubt.role for doubt in roles.doubts][:1] == asked
    assert "None" not in described(roles)


def test_a_football_data_file_read_by_pandas_alone(shared):
    roles = propose_roles(pd.read_csv(shared / "data/football/england.csv.gz"))
    assert (roles.when, roles.competition, roles.score) == ("Date", "Div", Score(("FTHG",)))
    assert {signal.own for signal in roles.signals} == {"HS", "HST"}
    assert roles.periods[0].against == Score(("HTAG",))
