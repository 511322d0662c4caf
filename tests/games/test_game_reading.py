"""Periods and events, in the layouts that they come in."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.game_designs import league
from modelling.games.sentences import event_text, faults_text
from modelling.games.sides import Side
from modelling.roles.meaning import Period, Roles, Score
from sample_data.simulate_football_events import football_events
from tests.conftest import ROOT

EVENT_ROLES = Roles(row="event", contest="match", who="team", minute="minute", event="event")


def scores_at(games, minute):
    rows = games.moments.at(games.ids.index.to_numpy(), np.array([float(minute)]))
    return rows[["home", "away"]].to_numpy()


def counted_by_hand(matches, events, minute):
    goals = events[(events["event"] == "goal") & (events["minute"] <= minute)].groupby(["match", "team"]).size()
    sides = [zip(matches["match"], matches[side], strict=True) for side in ("home_team", "away_team")]
    return np.array([[goals.get(key, 0) for key in keys] for keys in sides]).T


@pytest.mark.parametrize("layout", ["as it is", "by date", "home or away", "shuffled, in capitals", "on a stopwatch"])
def test_events_find_their_match_side_and_minute(simulated, layout):
    matches, events = simulated
    joined = events.merge(matches, on="match")
    given = {
        "as it is": events,
        "by date": joined[["date", "minute", "team", "event"]],
        "home or away": events.assign(team=np.where(joined["team"] == joined["home_team"], "Home", "Away")),
        "shuffled, in capitals": events.assign(team=events["team"].str.upper()).sample(frac=1, random_state=0),
        "on a stopwatch": events.assign(minute=(events["minute"] - 1).astype("str") + ":30"),
    }[layout]
    roles = replace(EVENT_ROLES, contest=None, when="date") if layout == "by date" else EVENT_ROLES
    games = modelling.analyse_games(matches, given, event_roles=roles)
    assert (scores_at(games, 33) == counted_by_hand(matches, events, 33)).all()
    assert games.mismatches.empty and games.layout.length == 90


@pytest.mark.parametrize("counts_down", [False, True])
def test_a_clock_that_starts_again_each_period_runs_on(counts_down):
    matches, events = league(np.random.default_rng(2), scores=5, length=60)
    period, gone = np.divmod(events["minute"] - 0.5, 20)
    given = events.assign(period=period + 1, minute=20 - gone if counts_down else gone)
    games = modelling.analyse_games(matches, given, event_roles=replace(EVENT_ROLES, stage="period"))
    assert (games.layout.length, games.layout.periods) == (60, 3)
    assert (scores_at(games, 47) == counted_by_hand(matches, events, 47)).all()
    with pytest.raises(modelling.InputError, match="could count up or down"):
        modelling.analyse_games(
            matches, given.sample(frac=1, random_state=0), event_roles=replace(EVENT_ROLES, stage="period")
        )


def test_added_time_belongs_to_its_own_half(simulated):
    matches, events = simulated
    matches, home = matches.copy(), matches.at[0, "home_team"]
    matches.loc[0, ["home_score", "away_score"]] = 3, 0
    goals = pd.DataFrame({"match": 1, "minute": ["46", "45+2'", "90+4"], "team": home, "event": "goal"})
    games = modelling.analyse_games(matches, pd.concat([events[events["match"] > 1], goals]))
    assert [scores_at(games, minute)[0, 0] for minute in (44, 45, 46, 89, 90)] == [0, 1, 2, 2, 3]


def test_what_events_are_worth_is_found_from_the_results_whatever_they_are_called():
    kinds = {"essai": 5, "transformation": 2, "penalty": 3, "contre son camp": -1, "remplacement": 0, "goal kick": 0}
    matches, events = league(np.random.default_rng(3), scores=9, kinds=kinds, length=80)
    lost = events.drop(events.index[events["event"] == "essai"][::40])
    games = modelling.analyse_games(matches, lost)
    assert games.worth == kinds and games.layout.length == 80
    assert set(games.mismatches["match"]) == set(events["match"].drop(lost.index))


@pytest.mark.parametrize("worth", [-1, 1], ids=["listed under the side that conceded", "under the side that gained"])
def test_an_own_goal_goes_to_the_side_that_makes_the_match_add_up(worth):
    matches, events = league(np.random.default_rng(4), kinds={"goal": 1, "Own Goal": worth})
    games = modelling.analyse_games(matches, events)
    assert games.worth == {"goal": 1, "Own Goal": worth} and games.mismatches.empty
    match = int(games.moments.table.query("what == 'Own Goal'")["match"].iloc[0])
    side = Side(games, match=match, team=matches.at[match, "home_team"])
    step = side.steps.query("what == 'Own Goal'").iloc[0]
    assert event_text(side, step) == f"{side.opponent if step['side'] > 0 else side.team}'s own goal"


def test_the_users_worth_and_length_stand(simulated):
    games = modelling.analyse_games(*simulated, worth={"red card": 0}, length=100)
    assert games.worth == {"goal": 1, "red card": 0} and games.layout.length == 100
    assert not games.moments.table["home_off"].any()
    for wrong in ({"worth": {"goal": 1.5}}, {"length": 0}):
        with pytest.raises(modelling.InputError, match="whole number"):
            modelling.analyse_games(*simulated, **wrong)


def test_matches_that_do_not_add_up_are_named_and_left_out_of_the_fit(simulated):
    matches, events = simulated
    wrong = matches.assign(home_score=matches["home_score"] + (matches["match"] == 7))
    games, row = modelling.analyse_games(wrong, events), matches.iloc[6]
    assert list(games.mismatches["match"]) == [7] and games.fitted == 59
    assert games.mismatches["fault"][0] == f"The events add up to {row['home_score']}–{row['away_score']}."
    assert f"{row['home_team']} v {row['away_team']} (7 January 2024)" in faults_text(games)


def test_events_that_cannot_be_placed_are_counted_or_refused(simulated):
    matches, events = simulated
    strays = pd.DataFrame({"match": [1, 2], "minute": [5, "late"], "team": ["Nobody", matches.at[1, "home_team"]]})
    notes = modelling.analyse_games(matches, pd.concat([events, strays.assign(event="red card")])).moments.notes
    assert "1 event in none of these matches, for 'Nobody'" in notes[0] and "such as 'late'" in notes[1]
    with pytest.raises(modelling.InputError, match="spell the teams alike"):
        modelling.analyse_games(matches, events.assign(team="Nobody"), event_roles=EVENT_ROLES)
    with pytest.raises(modelling.InputError, match="both tables a match id"):
        modelling.analyse_games(matches.drop(columns="match"), events)


def test_goalless_matches_count_as_timed_only_where_the_events_reach(simulated):
    matches, events = simulated
    matches = matches.copy()
    matches.loc[[5, 45], ["home_score", "away_score"]] = 0
    games = modelling.analyse_games(matches, events[(events["match"] > 20) & (events["match"] != 46)])
    assert games.moments.timed[45] and not games.moments.timed[:20].any() and games.mismatches.empty


@pytest.mark.parametrize("names", ["the teams' own", "us and them"])
def test_a_clubs_own_fixtures_take_its_events_though_they_never_name_it(simulated, names):
    matches, events = simulated
    own = matches[(matches["home_team"] == "Team 1") | (matches["away_team"] == "Team 1")]
    at_home = own["home_team"] == "Team 1"
    fixtures = own[["match", "date"]].assign(
        opponent=own["away_team"].where(at_home, own["home_team"]),
        venue=np.where(at_home, "H", "A"),
        goals_for=own["home_score"].where(at_home, own["away_score"]),
        goals_against=own["away_score"].where(at_home, own["home_score"]),
    )
    events = events[events["match"].isin(own["match"])]
    given = events.assign(team=np.where(events["team"] == "Team 1", "Us", "Them")) if names == "us and them" else events
    games = modelling.analyse_games(fixtures, given)
    assert (scores_at(games, 50) == counted_by_hand(own, events, 50)).all() and not games.moments.notes


def with_halves(simulated):
    matches, events = simulated
    table = matches.assign(**dict(zip("ab", counted_by_hand(matches, events, 45).T, strict=True)))
    half_time = Period(name="Half time", own=Score(("a",)), against=Score(("b",)))
    return table, modelling.propose_roles(table).corrected(periods=(half_time,))


def test_a_row_for_each_side_gives_the_same_chances(simulated):
    table, roles = with_halves(simulated)
    swapped = {"home_team": "away_team", "home_score": "away_score", "a": "b"}
    mirrored = table.rename(columns=swapped | {second: first for first, second in swapped.items()})
    sides = pd.concat([mirrored.assign(venue="away"), table.assign(venue="home")], ignore_index=True)
    by_side = modelling.analyse_games(sides, roles=roles.corrected(row="side", venue="venue"))
    pd.testing.assert_frame_equal(by_side.chances(), modelling.analyse_games(table, roles=roles).chances())


def test_a_half_time_score_above_the_result_is_named_and_not_used(simulated):
    table, roles = with_halves(simulated)
    games = modelling.analyse_games(table.assign(a=table["a"].mask(table["match"] == 3, 20)), roles=roles)
    assert list(games.mismatches["match"]) == [3]
    assert list(games.chances().query("match == 3")["at"]) == [0, 90]


def test_results_alone_give_a_start_and_an_end_and_a_fixture_only_a_start(simulated):
    matches, _ = simulated
    matches = matches.assign(home_score=matches["home_score"].mask(matches["match"] == 60))
    chances = modelling.analyse_games(matches).chances()
    assert chances.groupby("match").size().tolist() == [*np.full(59, 2), 1]


def test_quarters_credit_the_right_side_whether_running_or_not(quarters):
    table, games = quarters
    first = games.moments.of([games.ids.index[0]])  # Carlton 0.1 4.4 8.8 9.10 to Richmond 5.4 7.8 10.9 14.13
    assert first["home"].tolist() == [0, 1, 28, 56, 64] and first["away"].tolist() == [0, 34, 50, 69, 97]
    assert games.matches.table.at[games.ids.index[0], "home"] == "Carlton"

    each = table.copy()
    for side in ("team_1", "team_2"):
        for kind in ("goals", "behinds"):
            names = [f"{side}_q{quarter}_{kind}" for quarter in (1, 2, 3)]
            each[names] = np.diff(table[names], prepend=0)
    pd.testing.assert_frame_equal(modelling.analyse_games(each, ratings=games.ratings).chances(), games.chances())


def test_the_samples_events_are_the_scripts_and_agree_with_both_its_scores():
    matches, events = (pd.read_csv(ROOT / f"sample_data/{name}.csv") for name in ("football", "football_events"))
    matches = matches[matches["season"] >= "2023/24"]
    first = football_events(matches.head(20), np.random.default_rng(16))
    pd.testing.assert_frame_equal(first, events.head(len(first)))
    games = modelling.analyse_games(matches, events)
    assert games.moments.timed.all() and games.mismatches.empty
    assert (scores_at(games, 45) == matches[["hthg", "htag"]].to_numpy()).all()
