"""The filter, its settings and its forecasts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import block_diag

import modelling
from benchmarks import fixture_forecasts
from benchmarks.claims_teams import SHOTS, identical_teams, league_roles, round_robins
from modelling.teams import filtering, states
from modelling.teams.chances import result_chances
from modelling.teams.settings import Movement
from modelling.teams.timeline import dates_in


@given(st.floats(0.01, 8), st.floats(0.01, 8), st.integers(-4, 4))
def test_small_scores_follow_skellams_distribution(home, away, lead):
    law = stats.skellam(home, away, loc=lead)
    assert result_chances(home, away, lead=lead) == pytest.approx([law.sf(0), law.pmf(0), law.cdf(-1)], abs=1e-9)


@given(
    st.floats(0, 5), st.floats(0, 5), st.integers(-3, 3), st.sampled_from([np.nan, 3]), st.sampled_from([0, 0.1, 1, 2])
)
def test_chances_sum_to_one_and_mirror(home, away, lead, spread, weight):
    chances = result_chances(home, away, lead=lead, spread=spread, draw_weight=weight)
    assert chances.sum() == pytest.approx(1)
    assert result_chances(away, home, lead=-lead, spread=spread, draw_weight=weight) == pytest.approx(chances[::-1])


def test_large_scores_and_the_weight_on_draws():
    law = stats.norm(12, 30)
    win, loss = law.sf(0.5), law.cdf(-0.5)
    level = 1 - win - loss
    assert result_chances(90, 80, spread=30, lead=2) == pytest.approx([win, level, loss])
    played_on = result_chances(90, 80, spread=30, lead=2, draw_weight=0)
    assert played_on == pytest.approx([win + level / 2, 0, loss + level / 2])
    draw = result_chances(90, 80, spread=30, lead=2, draw_weight=1.5)[1]
    assert draw / (1 - draw) == pytest.approx(1.5 * level / (1 - level))
    assert list(result_chances(0, 0, lead=1)) == [1, 0, 0]


@pytest.mark.parametrize("changed", [60, 75, 111])
def test_changing_a_result_changes_no_earlier_forecast(small, changed):
    def forecasts(table):
        return modelling.rate_teams(table, until="2012-01-01", roles=league_roles(SHOTS)).forecasts

    other = small.copy()
    other.loc[changed, ["home_goals", "home_shots"]] += 5
    so_far = small["date"] <= small.at[changed, "date"]
    before, after = forecasts(small), forecasts(other)
    pd.testing.assert_frame_equal(before[so_far], after[so_far], check_exact=True)
    assert so_far.all() or not np.allclose(before[~so_far], after[~so_far])


def test_a_crowded_day_is_forecast_from_its_morning(small, monkeypatch):
    monkeypatch.setattr(filtering, "_MATCHES_AT_ONCE", 1)
    other = small.copy()
    other.loc[60, "home_goals"] += 5
    before, after = (modelling.rate_teams(table, "2012-01-01", league_roles()).forecasts for table in (small, other))
    pd.testing.assert_frame_equal(before[:64], after[:64], check_exact=True)


def test_hindsight_is_the_posterior_of_the_whole_linearised_season(small):
    """The smoother against one dense Gaussian conditioning of every day's state on every observation."""
    teams = modelling.rate_teams(small.head(24), roles=league_roles(SHOTS))
    rated = teams.rated(teams.leagues[0])
    term, start = rated.pool.terms[0], rated.run.starts[0]
    days = list(filtering.updates(rated.slots, term, start.as_only_one_tried(), [rated.settings]))
    elapsed = np.unique(term.days) - term.days[0]
    step = states.daily_step(rated.slots, term, [rated.settings])[0]
    lasting = ~rated.slots.spells(len(step))
    spell = np.diag(start.covariance.diagonal() * ~lasting)
    prior = np.kron(np.ones((6, 6)), start.covariance - spell) + np.kron(np.minimum.outer(elapsed, elapsed), step)
    prior += np.kron(0.5 ** (np.abs(elapsed - elapsed[:, None]) / states.SPELL_HALF_LIFE), spell)
    design = block_diag(*(day.design[0] @ np.eye(len(step))[day.used] for day in days))
    noise = np.kron(np.eye(24), filtering._noise(rated.slots, rated.settings))
    seen = [
        np.linalg.solve(d.whitening[0], d.surprise[0, :, 0]) + d.design[0] @ d.morning.mean[0, d.used] for d in days
    ]
    gain = prior @ design.T @ np.linalg.inv(design @ prior @ design.T + noise)
    mean = np.tile(start.mean, 6) + gain @ (np.concatenate(seen) - design @ np.tile(start.mean, 6))
    covariance = prior - gain @ design @ prior

    by_team = states.rating_design(rated.slots, term, term.averaging, term.divisions)
    rows = np.kron(np.eye(6), rated.settings.scoring.stretching @ by_team[0])
    scored, conceded = np.exp(rows @ mean).reshape(6, 2).T
    gradient = scored[:, None] * rows[::2] - conceded[:, None] * rows[1::2]
    form = teams.form("Team 0", hindsight=True)
    assert form["rating"].to_numpy() == pytest.approx(scored - conceded)
    deviation = np.sqrt(np.diag(gradient @ covariance @ gradient.T))
    assert (form["upper"] - form["rating"]).to_numpy() == pytest.approx(stats.norm.ppf(0.9) * deviation)
    assert form["rating"].iloc[-1] == pytest.approx(teams.form("Team 0")["rating"].iloc[-1])


def test_the_margins_gradient_matches_finite_differences(rated):
    snapshot = rated.standing().snapshot
    fixture = pd.DataFrame({"home": ["Team 0"], "away": ["Team 3"], "at_home": [1]})

    def margin(mean):
        moved = replace(snapshot, belief=replace(snapshot.belief, mean=mean))
        return (np.exp(moved.margins(fixture)[0]) @ [1, -1])[0]

    mean = snapshot.belief.mean
    slopes = [(margin(mean + step) - margin(mean - step)) / 2e-6 for step in 1e-6 * np.eye(len(mean))]
    assert snapshot.margins(fixture)[1][0] == pytest.approx(slopes, abs=1e-6)


def wandering(random, drift):
    """Sixteen teams over six seasons, whose strengths take a normal step each round."""
    table = round_robins(teams=16, seasons=6)
    week = pd.factorize(table["date"])[0]
    strength = random.normal(0, 0.15, 16) + random.normal(0, drift, (week.max() + 1, 16)).cumsum(axis=0)
    home, away = (strength[week, table[f"{side}_team"].str[5:].astype(int)] for side in ("home", "away"))
    gap = 0.12 + home - away
    return table.assign(home_goals=random.poisson(1.3 * np.exp(gap)), away_goals=random.poisson(1.3 * np.exp(-gap)))


def test_the_speed_of_change_is_learnt_from_the_data():
    random = np.random.default_rng(0)
    still, restless = (
        modelling.rate_teams(wandering(random, drift), roles=league_roles()).settings["the league"].movement
        for drift in (0, 0.03)
    )

    def in_a_year(movement):
        return np.hypot(movement.drift * np.sqrt(7 * 30), movement.summer)

    luck = np.sqrt(1 / 1.3)
    assert in_a_year(restless) == pytest.approx(0.03 * np.sqrt(30) / luck, rel=0.25)
    assert in_a_year(still) < in_a_year(Movement())


def test_large_scores_without_draws_are_told_from_the_data():
    random, table = np.random.default_rng(1), round_robins(teams=12, seasons=3)
    pace = random.normal(0, 7, len(table))
    home, away = (np.round(usual + pace + random.normal(0, 8.5, len(table))) for usual in (112, 109))
    teams = modelling.rate_teams(table.assign(home_goals=home + (home == away), away_goals=away), roles=league_roles())
    assert (teams.forecasts["draw"] == 0).all()
    assert teams.expected()["spread"].tail(100).mean() == pytest.approx(8.5 * np.sqrt(2), rel=0.1)
    assert teams.forecasts["home_win"].tail(100).mean() == pytest.approx(stats.norm.cdf(3 / 12), abs=0.06)


def test_shots_tell_strength_sooner_than_goals():
    table = identical_teams(np.random.default_rng(2), round_robins(teams=12, seasons=1), boost=1.6)
    widths = {}
    for signals in ((), SHOTS):
        own = modelling.rate_teams(table, roles=league_roles(signals)).table().loc["Team 0"]
        widths[signals] = (own["upper"] - own["lower"]) / own["rating"]
    assert 0 < widths[SHOTS] < widths[()]


def two_divisions():
    """Teams 0 to 7 are in the first and 8 to 15 in the second. Then 6 and 7 change places with 8 and 9."""
    random, seasons = np.random.default_rng(4), []
    strength = np.array([0.3, 0.2, 0.1, 0, 0, 0, -0.5, -0.5, 0.9, 0.3, 0, 0, 0, -0.1, -0.2, -0.3])
    for year, order in ((2011, np.arange(16)), (2012, np.array([0, 1, 2, 3, 4, 5, 8, 9, 6, 7, *range(10, 16)]))):
        for league, members in (("First", order[:8]), ("Second", order[8:])):
            table = round_robins(teams=8, seasons=2).loc[lambda rows, year=year: rows["season"] == year]
            home, away = (members[table[f"{side}_team"].str[5:].astype(int)] for side in ("home", "away"))
            rates = 1.5 * np.exp([strength[home] - strength[away], strength[away] - strength[home]])
            goals = dict(zip(("home_goals", "away_goals"), random.poisson(rates), strict=True))
            seasons.append(table.assign(league=league, home_team=home, away_team=away, **goals))
    return pd.concat(seasons, ignore_index=True)


def test_promoted_teams_start_low_and_keep_their_order():
    teams = modelling.rate_teams(two_divisions(), "2012-01-01", replace(league_roles(), competition="league"))
    first, second = (teams.table(league, 2012, as_of="2012-01-01")["rating"] for league in ("First", "Second"))
    assert first["9"] < first["8"] < first["0"]
    assert first[["8", "9"]].mean() < 0 < second[["6", "7"]].mean()


def test_a_league_is_rated_without_those_that_it_is_not_linked_to(small, rated):
    abroad = small.assign(home_team="Far " + small["home_team"], away_team="Far " + small["away_team"], home_goals=9)
    both = pd.concat([small.assign(league="Near"), abroad.assign(league="Far")], ignore_index=True)
    steps = []
    roles = replace(league_roles(), competition="league")
    teams = modelling.rate_teams(both, roles=roles, progress=lambda share, doing: steps.append(share))
    pd.testing.assert_frame_equal(teams.table("Near"), rated.table())
    assert steps == sorted(steps) and 0 <= steps[0] < steps[-1] < 1, "one pass from start to finish"
    with pytest.raises(modelling.InputError, match="No results link"):
        teams.fixture("Team 0", "Far Team 1")


def test_a_mistyped_score_does_not_wreck_the_ratings(small, rated):
    table = small.copy()
    table.loc[5, "home_goals"] = 9_999
    forecasts = modelling.rate_teams(table, roles=league_roles()).forecasts
    assert (forecasts - rated.forecasts).tail(50).abs().to_numpy().max() < 0.1


def test_english_forecasts_and_outlooks_meet_their_targets(shared):
    matches = fixture_forecasts.england()
    teams = modelling.rate_teams(matches, until="2010-07-01")
    goals_alone = modelling.rate_teams(matches.drop(columns=["HS", "AS", "HST", "AST"]), until="2010-07-01")
    scores = fixture_forecasts.match_scores(matches, {"shots": teams.forecasts, "goals": goals_alone.forecasts})
    assert len(scores) == 9_260 and scores["penaltyblog"].mean() == pytest.approx(0.2117, abs=5e-5)
    assert scores["shots"].mean() <= 0.2075 and scores["goals"].mean() <= 0.2095
    errors = fixture_forecasts.outlook_errors(teams, runs=2_000)
    assert errors["missed"].mean() <= 5.40 and 0.76 <= errors["covered"].mean() <= 0.86


def test_australian_football_is_forecast_better_than_by_elo(shared):
    losses = fixture_forecasts.afl_log_losses()
    assert losses["Formline"] < min(losses["Elo"], losses["Elo with margins"])


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_dates_as_text_are_read_where_they_are_clear_and_never_guessed(spelling):
    days = pd.Series(pd.to_datetime(["2024-03-02", "2024-03-09", "2024-04-06", "2024-04-13"]), name="date")
    assert dates_in(days.dt.strftime(spelling)).tolist() == days.tolist()
    if "%m" in spelling:
        with pytest.raises(modelling.InputError, match="day or the month first"):
            dates_in(days.head(3).dt.strftime(spelling))
