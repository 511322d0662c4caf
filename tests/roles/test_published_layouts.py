"""Simulated results, written as federations print theirs, reach the right roles without a question."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.roles.extra_time import went_to_extra_time
from modelling.roles.proposal import propose_roles
from modelling.seasons.proposal import propose
from modelling.tables.dataset import Dataset
from modelling.tables.options import SourceFile
from modelling.tables.reading import dataset_of

HOME, AWAY = map(np.array, zip(*permutations(["Ash", "Birch-Elm", "Cedar 04", "Fir", "Oak", "Yew"], 2), strict=True))
HOME, AWAY = np.tile(HOME, 2), np.tile(AWAY, 2)
DAYS = pd.date_range("2024-09-01", periods=60, freq="2D")


def periods_of(mean, periods):
    """(match, period, side)."""
    return np.random.default_rng(3).poisson(mean, (60, periods, 2))


def written(scores, sign="-"):
    return [f"{first}{sign}{second}" for first, second in scores]


def both(table, first, second):
    return np.column_stack([first.of(table), second.of(table)])


@pytest.mark.parametrize("between, away_first", [(" - ", False), (" v ", False), (" vs. ", False), (" @ ", True)])
def test_two_sides_in_one_column_keep_their_own_scores(between, away_first):
    scores = periods_of(3, 1)[:, 0]
    order = slice(None, None, -1 if away_first else 1)
    games = [between.join(sides[order]) for sides in zip(HOME, AWAY, strict=True)]
    data = Dataset.of("simulated", pd.DataFrame({"Date": DAYS, "Game": games, "Result": written(scores[:, order])}))
    roles = data.roles
    assert (list(data.table[roles.who]), list(data.table[roles.against])) == (list(HOME), list(AWAY))
    assert np.array_equal(both(data.table, roles.score, roles.score_against), scores)
    assert roles.contest is None and not roles.doubts


def test_a_route_is_not_parted_into_sides():
    routes = [f"{start} - {end}" for start, end in zip(HOME, AWAY, strict=True)]
    table = pd.DataFrame({"Date": DAYS, "Race": routes, "Rider": HOME, "Points": periods_of(30, 1)[:, 0, 0]})
    assert Dataset.of("simulated", table).steps == ()


@pytest.mark.parametrize("sides", [("Home", "Guest"), ("Guest", "Home")])
def test_a_half_time_score_in_brackets_is_a_period_of_goals(sides):
    halves = np.random.default_rng(1).binomial(27, 0.5, (60, 2, 2))
    final, half = written(halves.sum(axis=1), ":"), written(halves[:, 0], ":")
    results = [f"{at_end} ({at_half})" for at_end, at_half in zip(final, half, strict=True)]
    table = pd.DataFrame({"Date": DAYS, sides[0]: HOME, sides[1]: AWAY, "Result": [*results[:-1], "-:-"]})
    roles = propose_roles(table)
    (period,) = roles.periods
    expected = halves[:-1, 0] if sides[0] == "Home" else halves[:-1, 0, ::-1]
    assert np.array_equal(both(table, period.own, period.against)[:-1], expected)
    assert (period.name, roles.running, roles.score_unit) == ("Half time", True, "goals")


@pytest.mark.parametrize("one_column", [True, False])
def test_listed_periods_and_overtime_marks_are_read(one_column):
    goals = periods_of(1, 3)
    final = goals.sum(axis=1)
    level = final[:, 0] == final[:, 1]
    final[level, 0] += 1
    results = pd.Series(written(final, " - ")) + np.where(level, " OT", "")
    lists = pd.Series(["(" + ", ".join(written(match)) for match in goals]) + np.where(level, ", 1-0)", ")")
    scores = {"Result": results + " " + lists} if one_column else {"Result": results, "Periods": lists}
    table = pd.DataFrame({"Date": DAYS, "Home": HOME, "Away": AWAY, **scores})
    roles = propose_roles(table)
    assert np.array_equal(both(table, roles.score, roles.score_against), final)
    read = np.stack([both(table, period.own, period.against) for period in roles.periods], axis=1)
    assert np.array_equal(read, goals[:, :2]) and not roles.running
    assert level.any() and np.array_equal(went_to_extra_time(table, roles), level)


def test_overtime_marks_may_have_a_column_and_repeated_headings_are_said_by_side():
    home, away = periods_of(3, 1)[:, 0].T
    marks = np.resize([None, "OT", None, "SO", "2OT"], 60)
    table = pd.DataFrame({"Date": DAYS, "Visitor": AWAY, "G": away, "Home": HOME, "G (2)": home, "column 6": marks})
    roles = propose_roles(table)
    assert np.array_equal(went_to_extra_time(table, roles), pd.notna(marks))
    assert (roles.name("G (2)"), roles.name("G")) == ("home goals", "away goals")


@pytest.mark.parametrize("scores", [True, False])
def test_scores_with_a_colon_are_told_from_race_times(scores):
    numbers = periods_of(28, 1)[:, 0]
    if not scores:
        numbers[:, 1] = np.arange(60)
    results = [f"{first}:{second:02}" for first, second in numbers]
    table = pd.DataFrame({"Date": DAYS, "Home": HOME, "Guest": AWAY, "Result": results})
    data = dataset_of([SourceFile("simulated.csv", table.to_csv(index=False).encode())])
    assert data.roles.has_matches == scores
    if scores:
        assert np.array_equal(both(data.table, data.roles.score, data.roles.score_against), numbers)


def test_a_starting_time_in_the_result_column_is_no_score():
    scores = periods_of(3, 1)[:50, 0]
    table = pd.DataFrame({"Home": HOME, "Result": written(scores) + ["19:30", "7:45"] * 5, "Away": AWAY})
    roles = propose_roles(table)
    read = both(table, roles.score, roles.score_against)
    assert np.array_equal(read[:50], scores) and np.isnan(read[50:]).all()


@pytest.mark.parametrize("home, away", [("vs ", "@ "), ("", "@"), ("vs. ", "at ")])
def test_a_clubs_own_list_gives_venues_and_losses_written_winner_first(home, away):
    opponents = np.resize(["Great Oak", "Ash", "Elm"], 6)
    listed = [prefix + name for prefix, name in zip([home, away] * 3, opponents, strict=True)]
    results = ["W 4-1", "L 3-2 OT", "L 0-2", "T 1-1", "W 2-0", "L, 5-1"]
    data = Dataset.of("simulated", pd.DataFrame({"Date": DAYS[:6], "Opponent": listed, "Result": results}))
    roles = data.roles
    assert list(data.table[roles.against]) == list(opponents)
    assert list(data.table[roles.venue]) == ["Home", "Away"] * 3
    assert written(both(data.table, roles.score, roles.score_against).astype(int)) == [
        "4-1",
        "2-3",
        "0-2",
        "1-1",
        "2-0",
        "1-5",
    ]


def test_a_column_of_wins_and_losses_says_whose_score_comes_first():
    listed = {"Opponent": ["Ash", "Elm", "Fir", "Oak"], "Result": list("WLLW"), "Score": ["4-1", "3-2", "2-0", "1-0"]}
    data = Dataset.of("simulated", pd.DataFrame(listed))
    assert both(data.table, data.roles.score, data.roles.score_against).tolist() == [[4, 1], [2, 3], [0, 2], [1, 0]]


def test_the_points_of_each_set_are_not_periods_of_the_score_in_sets():
    results = np.resize(["3-0 (25-20, 25-18, 25-23)", "1-3 (25-22, 19-25, 20-25, 23-25)"], 60)
    roles = propose_roles(pd.DataFrame({"Date": DAYS, "Home": HOME, "Away": AWAY, "Result": results}))
    assert roles.has_matches and roles.periods == ()


@pytest.mark.parametrize("given, family", [("First Name", "Last Name"), ("Forename", "Surname"), ("Vorname", "Name")])
@pytest.mark.parametrize("third", ["Cy", None])
def test_people_who_share_a_family_name_stay_apart(given, family, third):
    names = {family: np.resize(["Lund", "Lund", "Moen"], 60), given: np.resize(["Ann", "Bea", third], 60)}
    data = Dataset.of("simulated", pd.DataFrame({"Date": DAYS, **names, "Points": periods_of(50, 1)[:, 0, 0]}))
    assert set(data.table[data.roles.who]) == {"Ann Lund", "Bea Lund", "Cy Moen" if third else "Moen"}


def test_names_that_are_already_whole_are_not_joined_again():
    names = {"First name": ["Ann", "Bea"], "Last name": ["Lund", "Lund"], "Athlete": ["LUND Ann", "LUND Bea"]}
    assert Dataset.of("simulated", pd.DataFrame(names)).steps == ()


@pytest.mark.parametrize("by_age, event", [(False, "Category"), (True, None)])
def test_weight_categories_are_kept_apart_but_age_groups_are_not(by_age, event):
    lifter = np.arange(60) % 6
    upper = np.arange(60) >= 30 if by_age else lifter >= 3
    totals = 200 + 30 * upper + np.random.default_rng(2).normal(0, 11, 60).round()
    table = pd.DataFrame({"Date": DAYS, "Name": np.unique(HOME)[lifter], "Total": totals})
    assert propose_roles(table.assign(Category=np.where(upper, "B", "A"))).competition == event


def as_file(table):
    return dataset_of([SourceFile("simulated.csv", table.to_csv(index=False).encode())])


def test_a_score_in_sets_is_not_called_goals():
    results = np.resize(["3–0", "2–3", "3–1"], 60)
    assert propose_roles(pd.DataFrame({"Home": HOME, "Away": AWAY, "Score": results})).score_unit == "sets"


@pytest.mark.parametrize("shared_cell", [True, False])
def test_the_first_model_is_of_the_whole_score(shared_cell):
    kicks = periods_of(9, 2)
    scores = 6 * kicks[:, 0] + kicks[:, 1]
    columns = {"Result": written(scores)}
    if not shared_cell:
        names = ["Home goals", "Away goals", "Home behinds", "Away behinds"]
        columns = dict(zip(names, kicks.reshape(60, 4).T, strict=True))
    data = as_file(pd.DataFrame({"Date": DAYS, "Home": HOME, "Away": AWAY, **columns}))
    model = propose(data.table, data.roles)
    assert list(data.table[model.response.column]) == list(scores[:, 0])
    assert {"Home", "Away"} <= set(model.columns)


def test_finals_among_numbered_rounds_are_kept():
    rounds = [*(np.arange(58) // 3 + 1), "Semi Final", "GF"]
    data = as_file(
        pd.DataFrame({"Round": rounds, "Home": HOME, "Away": AWAY, "Score": written(periods_of(3, 1)[:, 0])})
    )
    assert list(data.table["Round"][-3:]) == ["20", "Semi Final", "GF"]
    assert data.roles.when == "Round" and not data.read[0].log.warnings


def test_a_golfer_who_misses_the_cut_is_not_taken_for_the_winner():
    rounds = np.random.default_rng(0).integers(68, 75, (60, 4)).astype(float)
    rounds[0] = 71
    missed = np.arange(60) % 6 > 3
    rounds[missed, 2:] = np.nan
    to_par = np.nansum(rounds - 71, axis=1)
    board = pd.DataFrame(rounds, columns=["R1", "R2", "R3", "R4"]).assign(
        Date=DAYS[np.arange(60) // 6],
        Pos=np.where(missed, "CUT", np.resize(["1", "T2", "T2", "4", "", ""], 60)),
        Player=np.resize(np.unique(HOME), 60),
        Par=[f"{strokes:+.0f}" if strokes else "E" for strokes in to_par],
        Total=np.nansum(rounds, axis=1),
    )
    data = as_file(board)
    assert np.allclose(data.table[data.roles.outcome], np.nanmean(rounds, axis=1))
    assert list(data.table["Par"]) == list(to_par) and data.roles.place == "Pos"


def test_a_skiers_year_is_a_year_of_birth():
    seconds = np.random.default_rng(0).normal(750, 20, (60, 2)).cumsum(axis=1).round(1)
    skiers = {"Athlete": np.resize(np.unique(HOME), 60), "Year": 1995 + np.arange(60) % 6}
    times = {"5.0 km": seconds[:, 0], "10.0 km": seconds[:, 1]}
    data = as_file(pd.DataFrame({"Date": DAYS[np.arange(60) // 6], **skiers, **times}))
    assert data.roles.season is None and data.table[data.roles.age].between(23, 30).all()


def test_runs_not_out_are_numbers_and_not_batting_is_no_result():
    rows = [
        f"{name},{day:%Y-%m-%d},{runs}"
        for name in ("Ann", "Bea")
        for day, runs in zip(DAYS, ["45*", "0", "DNB", "12"] * 5, strict=False)
    ]
    data = dataset_of([SourceFile("simulated.csv", "\n".join(["Player,Date,Runs", *rows]).encode())])
    assert data.roles.outcome == "Runs" and data.table["Runs"].fillna(-1).tolist()[:4] == [45, 0, -1, 12]


def test_a_result_that_holds_placings_and_a_races_distance_are_not_what_is_followed():
    distance = np.repeat([1000, 1600, 2000] * 10, 6)
    table = pd.DataFrame({"race_id": np.arange(180) // 6, "date": DAYS[:30].repeat(6), "distance": distance})
    table["horse"] = [f"Horse {number % 11}" for number in range(180)]
    table["finish_time"] = distance / 17 + np.random.default_rng(0).normal(size=180)
    table["result"] = table.groupby("race_id")["finish_time"].rank().astype(int)
    roles = propose_roles(table)
    assert (roles.outcome, roles.place, roles.competition, roles.contest) == (
        "finish_time",
        "result",
        "distance",
        "race_id",
    )
    assert roles.lower_is_better and not roles.doubts


def test_heats_and_finals_of_one_meeting_are_told_apart_by_the_tables_own_roles():
    race = np.arange(12).repeat(4)
    table = pd.DataFrame(
        {"Meet": [f"Meet {number // 2}" for number in race], "Phase": np.where(race % 2, "Final", "Heat")}
    )
    table["Name"] = [f"Swimmer {number % 8}" for number in range(48)]
    table[["50m", "100m"]] = np.random.default_rng(0).normal(29, 0.5, (48, 2)).cumsum(axis=1).round(2)
    table["Rank"] = table.groupby(race)["100m"].rank().astype(int)
    assert len(modelling.analyse_races(table, roles=propose_roles(table)).races) == 12


def test_gaelic_scores_are_three_for_a_goal():
    goals, points = periods_of(1, 1)[:, 0], periods_of(13, 1)[:, 0]
    scores = {
        f"{side} Score": written(zip(goals[:, i], points[:, i], strict=True)) for i, side in enumerate(["Home", "Away"])
    }
    data = Dataset.of("simulated", pd.DataFrame({"Date": DAYS, "Home": HOME, "Away": AWAY, **scores}))
    assert np.array_equal(both(data.table, data.roles.score, data.roles.score_against), 3 * goals + points)


def test_rows_that_mirror_each_other_share_their_scores():
    scores = periods_of(80, 1)[:, 0]
    rows = {"date": np.tile(DAYS, 2), "team": np.append(HOME, AWAY), "opponent": np.append(AWAY, HOME)}
    data = Dataset.of("simulated", pd.DataFrame(rows).assign(points=scores.T.ravel()))
    assert np.array_equal(both(data.table, data.roles.score, data.roles.score_against)[:60], scores)


def test_a_column_for_each_season_becomes_results():
    marks = np.random.default_rng(0).normal(6, 0.2, (5, 4)).round(2)
    table = pd.DataFrame(marks, columns=["2020/21", "2021/22", "2022/23", "2023/24"]).assign(Athlete=list("ABCDE"))
    data = Dataset.of("simulated", table)
    assert data.roles.has_athletes and np.array_equal(data.table[data.roles.outcome], marks.ravel())
