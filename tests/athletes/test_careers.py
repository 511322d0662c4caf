"""Athletes' levels, forecasts and sentences, against the simulated truth and the raw rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks import athlete_forecasts
from benchmarks.claims_athletes import ROLES, simulated_log
from modelling.athletes import one_athlete, squad
from modelling.athletes.cut_offs import cut_off
from modelling.athletes.proposal import propose
from modelling.debrief.analysis import Analysis
from modelling.multilevel.formula import parse_formula
from modelling.reports import athlete_report
from modelling.roles.meaning import Roles
from modelling.samples import load_sample
from modelling.seasons.study import Study
from modelling.seasons.through_time import through_time


@pytest.fixture(scope="module")
def runners():
    return athlete_report.careers_of(Analysis(load_sample("athletes")))


def test_the_sample_gets_the_model_that_made_it(runners):
    assert str(runners.fit.model) == (
        "time ~ s(age) + (1 | athlete) + (1 | meeting) + drift(season) + drift(date | athlete)"
    )
    best, early, late = squad.age_curve_of(runners, runners.featured).peak
    assert early - 0.5 <= 26 <= late + 0.5  # the simulation's peak
    assert f"at their best at about {best:.0f}" in squad.age_curve(runners, runners.featured).headline


def test_every_result_is_a_dot_and_the_line_goes_on_past_the_last(runners):
    name, table = runners.featured, modelling.read_sample("athletes")
    finding = one_athlete.trajectory(runners, name)
    traces = {trace.name: trace for trace in finding.figure.data}
    own = table[table["athlete"] == name].sort_values("date")
    assert list(traces["Results"].y) == own["time"].tolist()
    assert pd.Timestamp(traces["Forecast"].x[-1]) == own["date"].max() + pd.Timedelta(days=365)
    assert re.match(rf"{name}'s level was \d:\d\d\.\d\d on ", finding.headline)
    assert finding.figure.layout.yaxis.autorange == "reversed"


def test_a_result_is_less_sure_than_a_level_and_both_grow_less_sure_with_time(runners):
    name = runners.featured
    soon, later = (runners.forecast(name, runners.last_moment(name) + days) for days in (10, 700))
    widths = [table["upper"] - table["lower"] for table in (soon, later)]
    assert widths[0]["level"] < widths[0]["result"] < widths[1]["result"]
    assert widths[0]["level"] < widths[1]["level"]
    edges = soon.loc["result", ["lower", "upper"]]
    chances = runners.chance_of_beating(name, edges, runners.last_moment(name) + 10)
    assert chances == pytest.approx([0.1, 0.9], abs=0.005)


def test_forecast_ranges_hold_the_next_seasons_simulated_results():
    table = modelling.read_sample("athletes")
    careers = modelling.follow_athletes(table[table["season"] < 2024])
    later = table[(table["season"] >= 2024) & table["athlete"].isin(careers.current)]
    rows = careers.rows_at(list(later["athlete"]), careers.time.moments(later["date"]))
    ranges = careers.fit.predict_result(rows, coverage=0.8)
    covered = (ranges["lower"] <= later["time"].to_numpy()) & (later["time"].to_numpy() <= ranges["upper"])
    assert 0.7 < covered.mean() < 0.9


def test_chances_against_each_other_sum_to_one_and_favour_the_faster(runners):
    standings = squad.standings_of(runners, runners.featured)
    first, last, now = standings.index[0], standings.index[-1], runners.latest["moment"].max()
    assert standings["expected"].is_monotonic_increasing
    ahead, behind = runners.chance_against(first, last, now)[0], runners.chance_against(last, first, now)[0]
    assert ahead > 0.95
    assert ahead + behind == pytest.approx(1, abs=0.02)


def test_a_forecast_long_after_the_last_result_is_refused(runners):
    with pytest.raises(modelling.InputError, match="too long before for a forecast"):
        runners.forecast(runners.featured, runners.last_moment(runners.featured) + 10_000)


def test_the_one_who_improved_is_named_and_a_freak_result_is_marked():
    log = simulated_log(np.random.default_rng(0), gain=8)
    log.loc[(log["athlete"] == "Athlete 3") & (log["day"] == 5), "jump"] -= 9
    careers = modelling.follow_athletes(log, roles=ROLES)
    assert squad.movers(careers, "Athlete 1").headline == "Athlete 0 is improving"
    assert np.flatnonzero(careers.unusual("Athlete 3")).tolist() == [5]


def test_seasons_written_with_two_years_give_a_line_and_the_next_season():
    log = simulated_log(np.random.default_rng(1))
    log["season"] = [f"{2008 + day}/{9 + day:02d}" for day in log.pop("day")]
    careers = modelling.follow_athletes(log)
    finding = one_athlete.trajectory(careers, "Athlete 2")
    assert "in 2023/24" in finding.headline
    assert "in 2024/25" in finding.detail


def test_each_event_is_a_career_of_its_own():
    log = simulated_log(np.random.default_rng(2)).rename(columns={"jump": "time"})
    both = pd.concat([log.assign(event="100 m"), log.assign(event="200 m", time=2.1 * log["time"] + log["day"] % 3)])
    careers = modelling.follow_athletes(both)
    assert careers.peers("Athlete 1 (200 m)") == [f"Athlete {number} (200 m)" for number in range(10)]
    level = careers.forecast("Athlete 1 (200 m)").loc["level", "expected"]
    assert level == pytest.approx(both.query("athlete == 'Athlete 1' and event == '200 m'")["time"].mean(), rel=0.02)
    assert re.match(r"Athlete 1's [a-z ]+ \(200 m\) was", one_athlete.trajectory(careers, "Athlete 1 (200 m)").headline)


def test_a_single_athletes_diary():
    log = simulated_log(np.random.default_rng(3), gain=8).query("athlete == 'Athlete 0'")
    careers = modelling.follow_athletes(log, roles=ROLES)
    assert (
        careers.level("Athlete 0", [15])["expected"].iloc[0] - careers.level("Athlete 0", [3])["expected"].iloc[0] > 5
    )


def test_a_cut_off_is_seen_only_where_there_is_one():
    random = np.random.default_rng(4)
    assert [cut_off(random.normal(122, 2, size)) for size in [150, 2000] * 50] == [None] * 100
    assert [cut_off(random.gamma(2, 100, 500)) for _ in range(50)] == [None] * 50
    times = random.normal(122, 2, 2000)
    assert cut_off(times[times < 122]) == pytest.approx(122, abs=0.02)


def test_the_draft_is_about_the_chosen_athlete():
    analysis = Analysis(load_sample("athletes"), view={"standard": "2:00.00"})
    name = athlete_report.careers_of(analysis).current[0]
    cards = athlete_report.draft(analysis, athlete_report.choices_of(analysis, name))
    assert name in cards["trajectory"].headline
    assert re.match(rf"On .*, {name} has .* chance of beating 2:00.00$", cards["standard"].headline)


@pytest.mark.parametrize(
    "outcome, family",
    [
        ("jump_cm", "gaussian"),
        ("sprints", "negative_binomial"),
        ("load", "gamma"),
        ("made", "beta_binomial"),
        ("soreness", "ordinal"),
    ],
)
def test_each_result_of_the_training_log_gets_its_family_and_a_chart(shared, outcome, family):
    log = modelling.read_table(shared / "data/simulated/training_log.csv.gz")
    roles = modelling.propose_roles(log, Roles().corrected(outcome=outcome))
    assert propose(log, roles).family == family
    careers = modelling.follow_athletes(log, roles=roles)
    own = careers.results_of("A01")
    level = careers.level("A01", own["moment"])["expected"]
    assert level.mean() == pytest.approx(own["value"].mean(), rel=0.15)
    assert "A01 has" in one_athlete.standard_chance(careers, "A01").headline


def test_home_runs_in_2012_are_forecast_about_as_well_as_by_marcel(shared):
    batting = modelling.read_table(shared / "data/athletes/batting.csv.gz")
    found = athlete_forecasts.forecasts(batting, "home_runs", 2012)
    ours, theirs = (
        np.average((found[name] - found["actual"]) ** 2, weights=found["tries"]) for name in ("formline", "marcel")
    )
    assert np.sqrt(ours / theirs) < 1.05
    assert 0.72 < found["covered"].mean() < 0.88


def test_an_uneven_athlete_gets_a_wider_range_than_a_steady_one():
    random = np.random.default_rng(5)
    spread = np.repeat([0.5, 2.0] * 5, 60)
    names = np.repeat([f"Athlete {number}" for number in range(10)], 60)
    log = pd.DataFrame({"athlete": names, "day": np.tile(np.arange(60), 10), "jump": random.normal(40, spread)})
    steady_levels = replace(parse_formula("jump ~ (1 | athlete)"), family="gaussian")
    careers = modelling.follow_athletes(log, roles=ROLES, model=steady_levels)
    for name, deviation in (("Athlete 0", 0.5), ("Athlete 1", 2.0)):
        result = careers.forecast(name).loc["result"]
        assert result["upper"] - result["lower"] == pytest.approx(2 * 1.2816 * deviation, rel=0.25)
        assert careers.chance_of_beating(name, result["upper"]) == pytest.approx(0.1, abs=0.01)


def test_a_long_rise_that_has_levelled_off_is_the_headline_and_results_keep_their_decimals():
    log = simulated_log(np.random.default_rng(0))
    own = log["athlete"] == "Athlete 0"
    log.loc[own, "jump"] += 10 * np.minimum(log["day"] / 8, 1)
    log["jump"] = log["jump"].round(2)
    model = replace(parse_formula("jump ~ (1 | athlete) + drift(day | athlete)"), family="gaussian")
    careers = modelling.follow_athletes(log, roles=ROLES, model=model)

    finding = one_athlete.trajectory(careers, "Athlete 0")
    gain = re.search(r", ([\d.]+) higher than at day 0$", finding.headline)
    assert 7 < float(gain[1]) < 12
    assert "4 days before, which luck could explain" in finding.detail
    best = log.loc[own & (log["day"] >= 11), "jump"].max()
    assert one_athlete.standard_chance(careers, "Athlete 0").headline.endswith(f"a recent best of {best:.2f}")


def test_a_change_of_programme_is_no_change_in_the_times():
    """Simulated: the squad swims mostly sprints in the first year, and mostly twice as far in the second."""
    random, meet = np.random.default_rng(0), np.arange(24).repeat(12)
    far = random.random(len(meet)) < np.where(meet < 12, 0.1, 0.7)
    table = pd.DataFrame({"swimmer": np.tile(list("ABCDEFGHIJKL"), 24), "event": np.where(far, "200 m", "100 m")})
    table["date"] = pd.Timestamp("2022-01-08") + pd.to_timedelta(30 * meet, unit="D")
    table["time"] = np.where(far, 130, 60) * np.exp(random.normal(0, 0.01, len(meet)))
    careers = modelling.follow_athletes(table)
    finding = through_time(Study(careers.fit, careers.roles))
    assert not finding.claim.clear and "Only results at 100 m" in finding.detail
    assert max(max(trace.y) for trace in finding.figure.data) < 65
