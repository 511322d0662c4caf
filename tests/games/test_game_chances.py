"""The chances themselves: their promises, their accuracy, and the model behind them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import modelling
from benchmarks.game_designs import league
from benchmarks.games import calibration, held_out
from modelling.games.remaining import fit_remaining

CHANCES = ["home_win", "draw", "away_win"]


def test_chances_sum_to_one_start_at_the_forecast_and_end_at_the_result(simulated, games):
    matches, _ = simulated
    chances = games.chances()
    assert list(chances.columns) == ["match", "at", *CHANCES]
    assert chances[CHANCES].sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-12)
    by_match = chances.groupby("match")[CHANCES]
    assert by_match.first().to_numpy() == pytest.approx(modelling.rate_teams(matches).forecasts[CHANCES], abs=1e-12)
    result = np.eye(3)[1 - np.sign(matches["home_score"] - matches["away_score"])]
    assert by_match.last().to_numpy() == pytest.approx(result, abs=1e-12)


@pytest.mark.parametrize("change", ["deleted", "moved", "red card", "result"])
def test_no_chance_changes_when_a_later_event_does(simulated, change):
    matches, events = simulated
    until, last = matches["date"].iloc[40], matches.iloc[-1]
    late = (events["match"] > 50) & (events["minute"] > 60)
    extra = pd.DataFrame([{"match": 60, "minute": "90+3", "team": last["away_team"], "event": "goal"}])
    changed = {
        "deleted": (matches, events[~late]),
        "moved": (matches, events.assign(minute=events["minute"].mask(late, 89))),
        "red card": (matches, pd.concat([events, extra.assign(minute=61, event="red card")])),
        "result": (
            matches.assign(away_score=matches["away_score"] + (matches["match"] == 60)),
            pd.concat([events, extra]),
        ),
    }[change]
    before, after = (modelling.analyse_games(*tables, until=until) for tables in (simulated, changed))
    pd.testing.assert_frame_equal(before.chances(at=[0, 20, 45, 60]), after.chances(at=[0, 20, 45, 60]), atol=1e-12)
    assert not before.chances().equals(after.chances())


def test_with_nothing_to_fit_the_chances_are_two_poisson_counts_at_an_even_rate(simulated):
    matches, events = simulated
    games = modelling.analyse_games(matches, events, until=matches["date"].iloc[0])
    expected = games.expected.iloc[[20]].assign(draw_weight=1.0)
    situation = expected.assign(left=0.25, home=0, away=1, home_off=0, away_off=0)
    goals = np.arange(30)
    joint = np.outer(*(poisson.pmf(goals, 0.25 * expected[f"{side}_expected"].iloc[0]) for side in ("home", "away")))
    margin = goals[:, None] - goals - 1
    brute = [joint[margin > 0].sum(), joint[margin == 0].sum(), joint[margin < 0].sum()]
    assert games.remaining.chances(situation)[0] == pytest.approx(brute)
    assert games.clock.left([0, 45, 90], np.inf) == pytest.approx([1, 0.5, 0], abs=0.004)


def test_the_fit_finds_planted_effects_of_a_red_card_and_of_trailing():
    random, size = np.random.default_rng(0), 20_000
    lead, off, left = random.integers(-1, 2, size), random.integers(2, size=size), random.uniform(0.1, 0.9, size)
    home = random.poisson(1.5 * left * np.exp(-1.0 * off + 0.3 * (lead == -1)))
    away = random.poisson(1.1 * left * np.exp(0.2 * off + 0.3 * (lead == 1)))
    situation = pd.DataFrame({"home": 1 + lead, "away": 1, "home_off": off, "away_off": 0, "left": left, "weight": 1.0})
    situation = situation.assign(home_expected=1.5, away_expected=1.1, spread=np.nan, draw_weight=1.0)
    fitted = fit_remaining(situation.assign(home_score=1 + lead + home, away_score=1 + away))
    assert fitted.counts[[1, 2, -2, -1]] == pytest.approx([0.3, 0, -1.0, 0.2], abs=0.06)


def test_the_fit_finds_how_a_large_lead_fades_and_how_the_variance_falls():
    random, size = np.random.default_rng(0), 20_000
    left, lead = random.uniform(0.1, 0.9, size), random.integers(-20, 21, size)
    to_come = left * (4 - 0.3 * lead) + random.normal(0, 12 * left**0.4)
    situation = pd.DataFrame({"home": 50 + lead, "away": 50, "home_off": 0, "away_off": 0, "left": left, "weight": 1.0})
    situation = situation.assign(home_expected=102.0, away_expected=98.0, spread=12.0, draw_weight=0.0)
    fitted = fit_remaining(situation.assign(home_score=50 + lead + to_come, away_score=50))
    assert fitted.margin[1] == pytest.approx(-0.3, abs=0.03)
    assert fitted.power == pytest.approx(0.8, abs=0.04)


def test_a_goal_helps_a_red_card_hurts_and_a_lead_grows_safer(games):
    def win(at, score, cards=(0, 0)):
        return games.in_progress("Team 1", "Team 2", at, score, cards)["home_win"]

    assert win(50, (0, 1)) < win(50, (1, 1), (1, 0)) < win(50, (1, 1)) < win(50, (1, 1), (0, 1)) < win(50, (2, 1))
    assert win(10, (1, 0)) < win(50, (1, 0)) < win(89, (1, 0)) < win(90, (1, 0)) < 1


def test_a_goalless_half_makes_a_draw_likelier_and_a_win_less_so():
    table = modelling.read_sample("football").query("league == 'Coast League' and season >= '2023/24'")
    chances = modelling.analyse_games(table).chances(at=[0, 45])
    goalless = chances["match"].isin(table.index[(table["hthg"] == 0) & (table["htag"] == 0)])
    start, half = (chances[goalless & (chances["at"] == at)][CHANCES].to_numpy() for at in (0, 45))
    assert (half[:, 1] > start[:, 1]).all() and half[:, 0].mean() < start[:, 0].mean() < 0.55
    assert start[:, 0].std() > 0.05


def test_a_sport_without_draws_has_two_chances():
    matches, events = league(np.random.default_rng(1), rounds=8, scores=10, kinds={"two": 2, "three": 3}, length=40)
    decided = matches[matches["home_score"] != matches["away_score"]]
    games = modelling.analyse_games(decided, events[events["match"].isin(decided["match"])])
    games = replace(games, expected=games.expected.assign(draw_weight=0.0))
    chances = games.chances(at=[0, 20, 39])
    assert not games.draws and (chances["draw"] == 0).all()
    assert (chances["home_win"] + chances["away_win"]).to_numpy() == pytest.approx(1)


def test_the_premier_league_from_2021_is_forecast_as_well_as_promised(english):
    matches, _, games = english
    later = matches[matches["season"] >= "2021/22"].set_index("match")
    rows = held_out(games, later, later["home_goals"] - later["away_goals"], list(range(0, 90, 5)))
    assert len(rows) == 1520 * 18 and rows["score"].mean() <= 0.1458
    for equal_counts in (True, False):
        assert calibration(rows, equal_counts).xs("miss", axis=1, level=1).abs().max(axis=None) <= 3


@pytest.mark.parametrize("at", ["half", [-1], [np.nan], np.zeros(200_000)])
def test_impossible_minutes_are_refused(games, at):
    with pytest.raises(modelling.InputError, match="minutes"):
        games.chances(at=at)


@pytest.mark.parametrize(("at", "score"), [(91, (0, 0)), (10, (-1, 0)), (10, (0.5, 0))])
def test_an_impossible_match_in_progress_is_refused(games, at, score):
    with pytest.raises(modelling.InputError):
        games.in_progress("Team 1", "Team 2", at, score)
