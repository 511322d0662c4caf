"""Events as feeds write them: with running scores, details, overtime and other spellings. All are simulated."""

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.game_designs import league
from modelling.games.events import SHOOT_OUT


def scores_of(games):
    return games.moments.scores[["match", "minute", "added", "home", "away"]].to_numpy()


@pytest.fixture(scope="module")
def shots():
    """Every shot is called a shot, whatever it scored."""
    worth = {"two": 2, "three": 3, "missed": 0}
    matches, events = league(np.random.default_rng(5), scores=12, kinds=worth, length=40)
    events = events.drop_duplicates(["match", "minute"]).sort_values(["match", "minute"], ignore_index=True)
    points, at_home = events["event"].map(worth), events["team"] == events.merge(matches, on="match")["home_team"]
    for side, own in (("home_score", at_home), ("away_score", ~at_home)):
        events[side] = points.where(own, 0).groupby(events["match"]).cumsum()
        matches[side] = matches["match"].map(events.groupby("match")[side].last())
    truth = modelling.analyse_games(matches, events[["match", "minute", "team", "event"]])
    return matches, events.assign(event="shot", points=points, outcome=events["event"]), truth


@pytest.mark.parametrize("given", [["points"], ["away_score", "home_score"], ["score"], ["outcome"]])
def test_a_kind_is_parted_by_what_its_rows_scored(shots, given):
    matches, events, truth = shots
    events = events.assign(score=events["away_score"].astype("str") + " - " + events["home_score"].astype("str"))
    latest_first = events[["match", "minute", "team", "event", *given]].iloc[::-1]
    games = modelling.analyse_games(matches, latest_first, ratings=truth.ratings)
    assert games.mismatches.empty and sorted(games.worth.values()) == [0, 2, 3]
    assert (scores_of(games) == scores_of(truth)).all()


def test_a_running_score_may_be_that_before_each_play(shots):
    matches, events, truth = shots
    before = events.groupby("match")[["home_score", "away_score"]].shift(fill_value=0)
    games = modelling.analyse_games(matches, events[["match", "minute", "team", "event"]].join(before))
    assert games.mismatches.empty and (scores_of(games) == scores_of(truth)).all()


@pytest.mark.parametrize("with_periods", [False, True])
@pytest.mark.parametrize("name", ["game_seconds", "game_seconds_remaining"])
def test_a_clock_in_plain_seconds_may_count_up_or_down_through_the_match(shots, name, with_periods):
    matches, events, truth = shots
    gone = 60 * events["minute"] - 20
    feed = events[["match", "team", "event", "points"]].assign(**{name: 2400 - gone if "remaining" in name else gone})
    if with_periods:
        feed["quarter"] = 1 + gone // 600
    assert modelling.propose_roles(feed).minute == name
    assert (scores_of(modelling.analyse_games(matches, feed, ratings=truth.ratings)) == scores_of(truth)).all()


def test_a_feed_that_names_both_teams_in_every_row_is_still_of_events(shots):
    matches, events, truth = shots
    feed = events.merge(matches[["match", "home_team", "away_team"]]).drop(columns=["points", "outcome"])
    # One score in ten is listed under the side that had the ball and lost it.
    other = feed["home_team"].mask(feed["team"] == feed["home_team"], feed["away_team"])
    feed = feed.assign(posteam=feed["team"].mask(feed.index % 10 == 0, other), yards=feed.index % 40)
    period, gone = np.divmod(feed["minute"] - 1, 10)
    clock = "PT" + (9 - gone).astype("str") + "M30.00S"
    feed = feed.assign(period=period + 1, time=clock).drop(columns=["team", "minute"])
    assert modelling.propose_roles(feed).row == "event"
    assert (scores_of(modelling.analyse_games(matches, feed, ratings=truth.ratings)) == scores_of(truth)).all()


def test_extra_time_does_not_lengthen_a_football_match():
    matches, events = league(np.random.default_rng(0))
    late = np.arange(len(events)) % 8 == 0
    events["minute"] = events["minute"].mask(late, 91 + np.arange(len(events)) % 29)
    layout = modelling.analyse_games(matches, events).layout
    assert (layout.length, layout.time_text(90, 4), layout.time_text(90, 27)) == (90, "90+4′", "117′")


def test_one_match_of_rugby_adds_up_by_the_usual_values():
    match = {"match": 1, "date": pd.Timestamp("2024-03-02"), "home_team": "Ash", "away_team": "Birch"}
    kinds = ["Try", "Conversion", "Penalty", "Penalty Try", "Penalty"]
    events = pd.DataFrame({"match": 1, "minute": [5, 6, 30, 55, 78], "team": [*["Ash"] * 3, *["Birch"] * 2]})
    matches = pd.DataFrame([match | {"home_score": 10, "away_score": 10}])
    games = modelling.analyse_games(matches, events.assign(event=kinds))
    assert games.worth == {"Try": 5, "Conversion": 2, "Penalty": 3, "Penalty Try": 7}


def test_a_flag_sends_own_goals_to_the_other_side():
    matches, events = league(np.random.default_rng(4), kinds={"goal": 1, "own": -1})
    games = modelling.analyse_games(matches, events.assign(own_goal=events["event"] == "own").drop(columns="event"))
    assert games.worth == {"score": 1, "own goal": -1} and games.mismatches.empty


def test_a_red_card_is_found_in_the_detail_and_added_time_in_its_own_column(simulated):
    matches, events = simulated
    late = events["minute"] > 87
    kinds = events["event"].replace("red card", "card")
    feed = events.assign(event=kinds, detail=events["event"], minute=events["minute"].mask(late, 90), extra=2 * late)
    games = modelling.analyse_games(matches, feed.rename(columns={"minute": "elapsed"}))
    assert games.worth == {"goal": 1, "red card": "red card"}
    assert (games.moments.scores["added"] == 2).sum() == late.sum() > 0


def test_teams_spelt_otherwise_are_known_by_the_matches_that_they_played(simulated, games):
    matches, events = simulated
    spelt = modelling.analyse_games(matches, events.assign(team=events["team"].str.replace("Team ", "T")))
    assert (scores_of(spelt) == scores_of(games)).all() and "'T1' for Team 1" in spelt.moments.notes[0]


def test_overtime_has_its_own_clock_and_a_shoot_out_is_one_goal(tmp_path):
    matches, events = league(np.random.default_rng(2), scores=5, length=60)
    period, gone = np.divmod(events["minute"] - 1, 20)
    events = events.assign(period=period.map({0: "1st", 1: "2nd", 2: "3rd"}), left=(19 - gone).astype("str") + ":30")
    first, second = (row for _, row in matches.query("home_score == away_score").head(2).iterrows())
    beyond = [
        (first["match"], "OT", "3:30", first["home_team"]),
        *((second["match"], "SO", "0:00", second[side]) for side in ("away_team", "home_team", "away_team")),
    ]
    matches.loc[first.name, "home_score"] += 1
    matches.loc[second.name, "away_score"] += 1
    columns = ["match", "period", "left", "team"]
    events = pd.concat([events.sort_values(["match", "minute"])[columns], pd.DataFrame(beyond, columns=columns)])
    events.rename(columns={"left": "time left"}).to_csv(tmp_path / "goals.csv", index=False)

    games = modelling.analyse_games(matches, modelling.read_table(tmp_path / "goals.csv"))
    assert games.mismatches.empty and games.layout.periods == 3
    late = games.moments.scores.query("added > 0")[["what", "side", "added"]]
    assert late.to_numpy().tolist() == [["score", 1, 2], [SHOOT_OUT, -1, 5]]
