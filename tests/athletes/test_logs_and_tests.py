"""Game logs, tests and results as devices and federations write them. All are simulated."""

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.athletes import one_athlete, squad
from modelling.tables.dataset import Dataset
from modelling.tables.impossible import impossible_values


def visits(seed, **repeats):
    """Twelve athletes on sixteen days, once for each combination of `repeats`. Nobody's `level` changes."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"Name": [f"Athlete {letter}" for letter in "ABCDEFGHIJKL"], "level": rng.normal(38, 4, 12)})
    days = pd.DataFrame({"Date": pd.date_range("2023-01-01", periods=16, freq="14D")})
    table = people.merge(days, how="cross")
    table["level"] += rng.normal(0, 1.8, len(table))
    for name, values in repeats.items():
        table = table.merge(pd.DataFrame({name: values}), how="cross")
    return table.drop(columns="level"), table["level"] + rng.normal(0, 0.5, len(table))


@pytest.mark.parametrize("seed", range(4))
def test_three_trials_on_a_good_day_are_not_a_trend(seed):
    table, marks = visits(seed, Trial=[1, 2, 3])
    careers = modelling.follow_athletes(table.assign(**{"Jump (cm)": marks}))
    assert squad.movers(careers, careers.featured).headline == "Nobody is clearly improving or declining"
    level, result = (row["upper"] - row["lower"] for _, row in careers.forecast(careers.featured).iterrows())
    assert level < 3 < 4 < result  # a day's own spread of 1.9 makes 4.8


def test_a_rival_can_win_on_a_good_day():
    table, marks = visits(1, Trial=[1, 2, 3])
    means = marks.groupby(table["Name"]).transform("mean")
    careers = modelling.follow_athletes(table.assign(Result=marks - means + 38 + 2 * (table["Name"] == "Athlete A")))
    assert careers.chance_against("Athlete A", "Athlete B")[0] < 0.85  # 0.77 by the truth, and 1 without the days


@pytest.mark.parametrize("written", [0, -1], ids=["fouls as zero", "missed lifts as negative"])
def test_failed_attempts_are_not_results(written):
    table, marks = visits(0)
    failed = table.index % 5 == 0
    table = table.assign(Result=marks.round(1).mask(failed, written * marks))
    assert len(modelling.follow_athletes(table).results) == (~failed).sum()
    assert "a foul or a failed attempt" in impossible_values(table, modelling.propose_roles(table))[0]


def test_noughts_and_negatives_that_run_on_from_the_rest_are_results():
    table, marks = visits(0)
    for results in ((marks - 35).round(), (marks - 33).clip(lower=0).round(1)):
        assert not Dataset.of("scores", table.assign(Result=results)).steps


def test_an_event_takes_in_its_distance_stroke_and_course():
    table, marks = visits(0, Stroke=["Free", "Back"], Distance=[100, 200])
    long = table["Date"] > "2023-04-20"
    times = (50 + marks / 3 + 2 * long) * table["Distance"] / 100 * np.where(table["Stroke"] == "Free", 1, 1.1)
    data = Dataset.of("swims", table.assign(Course=np.where(long, "LCM", "SCM"), Time=times))
    data = data.with_roles(data.roles.answered(data.roles.doubts[0], "result"))  # and not the marks of one race
    events = set(data.table[data.roles.competition])
    assert len(events) == 8 and "Back 200 LCM" in events


def test_a_flag_for_indoors_is_put_in_words():
    table, marks = visits(0)
    indoor = (table["Date"] < "2023-03-01").astype(int)
    data = Dataset.of("marks", table.assign(Indoor=indoor, Mark=marks + 6 * indoor))
    assert set(data.table[data.roles.competition]) == {"indoor", "not indoor"}


def test_drills_are_kept_apart_and_their_duration_is_no_race_time():
    table, marks = visits(0, Split=["Warm-up", "Game"])
    game = table["Split"] == "Game"
    table = table.assign(Duration=900.0 + 600 * game, **{"Total distance": marks * (25 + 50 * game)})
    table.attrs["times"] = ("Duration",)
    roles = modelling.propose_roles(table)
    assert roles.doubts[0].role == "outcome"
    assert modelling.propose_roles(table, roles.corrected(outcome="Total distance")).competition == "Split"


def test_games_not_played_are_left_out_and_a_rate_is_by_the_minute(tmp_path):
    table, marks = visits(0)
    minutes = (marks - 16).round().astype(int).mask(table.index % 9 == 0, 0)
    played = (minutes.astype("str") + ":00").mask(table.index % 9 == 1, "Did Not Play")
    points = pd.Series(np.random.default_rng(0).poisson(minutes / 2)).mask(played == "Did Not Play")
    table.assign(MP=played, Points=points).to_csv(tmp_path / "log.csv", index=False)
    careers = modelling.follow_athletes(modelling.read_table(tmp_path / "log.csv"))
    assert careers.measure.name == "points per 20 minutes"
    assert careers.forecast(careers.featured).at["level", "expected"] == pytest.approx(10, abs=1)


def test_a_percentage_gives_way_to_its_hits_and_never_passes_100():
    table, _ = visits(0)
    rng = np.random.default_rng(0)
    tries = rng.integers(1, 6, len(table))
    made = rng.binomial(tries, 0.8)
    table = table.assign(FT_PCT=(made / tries).round(3))
    roles = modelling.propose_roles(table.assign(FTM=made, FTA=tries))
    assert (roles.outcome, roles.tries) == ("FTM", "FTA")
    careers = modelling.follow_athletes(table)
    assert careers.forecast(careers.featured).at["result", "upper"] == 1
    assert careers.chance_of_beating(careers.featured, 1.0) == 0 < careers.chance_of_beating(careers.featured, 0.9)


def test_hits_and_tries_in_one_cell_are_parted():
    table, _ = visits(0)
    rng = np.random.default_rng(0)
    tries = rng.integers(1, 12, len(table))
    made = rng.binomial(tries, 0.7)
    careers = modelling.follow_athletes(table.assign(FT=[f"{a}-{b}" for a, b in zip(made, tries, strict=True)]))
    assert careers.results["value"].sort_index().tolist() == pytest.approx(made / tries)


def test_a_runners_own_log_needs_no_name():
    table, marks = visits(0)
    log = pd.DataFrame({"Date": table["Date"], "Time": 1500 + 5 * marks}).head(16)
    assert not Dataset.of("winners", log.assign(Winner=list("ABCDEFGHIJKLMNOP"))).steps
    careers = modelling.follow_athletes(log)
    assert careers.athletes == ["Athlete 1"] and len(careers.results) == 16


def test_a_squad_that_improves_together_is_said_to():
    table, marks = visits(0)
    weeks = (table["Date"] - table["Date"].min()).dt.days / 7
    for gain, said in ((0.01, True), (0, False)):
        careers = modelling.follow_athletes(table.assign(**{"Sprint 30m (s)": 3.5 + marks / 40 - gain * weeks}))
        assert ("s faster than on 1 January 2023" in squad.movers(careers, careers.featured).detail) == said
    assert "no clear change" in one_athlete.trajectory(careers, careers.featured).headline


def monthly_tests(seed, shared):
    """Twelve simulated athletes for 24 months, and their true levels half a year after the last."""
    rng, days = np.random.default_rng(seed), pd.date_range("2022-01-01", periods=30, freq="30D")
    levels = 40 + rng.normal(0, 2, (12, 1)) + rng.normal(0, 0.12, (12, 30)).cumsum(axis=1) + shared(np.arange(30))
    rows = [(f"A{i}", days[month], rng.normal(levels[i, month])) for i in range(12) for month in range(24)]
    return pd.DataFrame(rows, columns=["athlete", "date", "result"]), levels[:, -1]


@pytest.mark.parametrize("gain", [0.1, 0.3, -0.3])
def test_a_steady_trend_in_dated_results_is_carried_into_the_forecast(gain):
    held = []
    for seed in range(4):
        table, truth = monthly_tests(seed, lambda month: gain * month)
        careers = modelling.follow_athletes(table)
        forecast = careers.levels([f"A{i}" for i in range(12)], [careers.last_moment("A0") + 180] * 12)
        held += list((forecast["lower"] < truth) & (truth < forecast["upper"]))
    assert np.mean(held) > 0.7


@pytest.mark.parametrize("phase", range(4))
def test_the_ups_and_downs_of_a_training_year_are_not_taken_for_a_trend(phase):
    table, _ = monthly_tests(phase, lambda month: 1.5 * np.sin(np.pi * (month / 6 + phase / 2)))
    assert modelling.follow_athletes(table).fit.model.smooths == ()
