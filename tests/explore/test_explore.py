"""Explore's averages, curves and headlines, against the raw table."""

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure
from scipy import stats

import modelling
from benchmarks import claims_explore
from modelling.explore.averages import Smooth, Tally
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.explore.comparisons import summary
from modelling.explore.looks import chart, explore_table
from modelling.explore.selection import select
from modelling.roles.meaning import Roles
from modelling.wording.figures import clock
from modelling.wording.measures import Measure

ROLES = Roles(
    row="result",
    who="runner",
    when="date",
    season="season",
    age="age",
    outcome="time",
    measures={"time": Measure("time", "time", lower_is_better=True)},
)


@pytest.fixture(scope="module")
def table():
    """Thirty runners who are fastest at 26."""
    random, size = np.random.default_rng(0), 1200
    runner, age = random.integers(30, size=size), random.uniform(18, 35, size)
    date = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(2900, size=size), unit="D")
    tries = random.integers(1, 30, size)
    columns = {
        "runner": [f"Runner {number}" for number in runner],
        "club": np.array(["North", "South", "<b>West</b>"])[runner % 3],
        "date": date,
        "season": date.year,
        "age": age,
        "time": 118 + 0.04 * (age - 26) ** 2 + random.normal(0, 1, 30)[runner] + random.normal(0, 1, size),
        "tries": tries,
        "hits": random.binomial(tries, 0.3),
        "indoor": random.random(size) < 0.3,
    }
    return pd.DataFrame(columns)


def traces(finding, meta):
    return [trace for trace in finding.figure.to_dict()["data"] if trace.get("meta") == meta]


def test_it_opens_on_the_outcome_by_age_as_a_curve_in_race_times(table):
    finding = explore_table(table, roles=ROLES)
    assert finding.headline.startswith("Fastest time with age near 2") and "about 1:5" in finding.headline
    axis = finding.figure.to_dict()["layout"]["yaxis"]
    assert "2:00" in axis["ticktext"] and axis["autorange"] == "reversed"
    (smooth,) = traces(finding, "smooth")
    assert np.array(smooth["y"]) == pytest.approx(118 + 0.04 * (np.array(smooth["x"]) - 26) ** 2, abs=0.7)


@pytest.mark.parametrize(("against", "preposition"), [("season", "in"), ("date", "in"), ("club", "for")])
def test_the_fastest_and_slowest_averages_are_the_tables(table, against, preposition):
    means = table.groupby("season" if against == "date" else against)["time"].mean()
    finding = explore_table(table, Choice("time", against=against, dots=False), ROLES)
    assert finding.headline == (
        f"Time on average: fastest {preposition} {means.idxmin()} ({clock(means.min())}), "
        f"slowest {preposition} {means.idxmax()} ({clock(means.max())})"
    )
    (dots,) = traces(finding, "averages")
    assert sorted(dots["x" if against == "club" else "y"]) == pytest.approx(sorted(means))


def test_a_rate_is_all_hits_over_all_tries_and_a_label_is_a_share(table):
    by_club = table.groupby("club")
    (rates,) = traces(explore_table(table, Choice("hits", against="club", per="tries"), ROLES), "averages")
    assert sorted(rates["x"]) == pytest.approx(sorted(by_club["hits"].sum() / by_club["tries"].sum()))
    (shares,) = traces(explore_table(table, Choice("indoor", against="club"), ROLES), "averages")
    assert sorted(shares["x"]) == pytest.approx(sorted(by_club["indoor"].mean()))


def test_a_summary_is_the_tables_own(table):
    found = summary(Columns(table, ROLES), Choice("age", by="club")).table.sort_index()
    expected = table.groupby("club")["age"].agg(["size", "mean", "median", "std", "min", "max"])
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.051)


def test_a_headline_passes_over_a_rate_from_a_few_tries(table):
    lucky = table.head(1).assign(runner="Lucky", tries=1, hits=1)
    found = summary(Columns(pd.concat([table, lucky]), ROLES), Choice("hits", by="runner", per="tries"))
    assert "Lucky" not in found.headline and found.table.index[-1] == "Lucky" and "passes over" in found.detail


def test_the_error_of_a_mean_is_that_of_the_athletes_means_where_rows_repeat():
    random, athlete = np.random.default_rng(0), np.arange(12).repeat(30)
    table = pd.DataFrame({"athlete": athlete, "jump": random.normal(size=12)[athlete] + random.normal(0, 0.1, 360)})
    rows = select(Columns(table, Roles(who="athlete")), Choice("jump")).rows
    found = Tally(rows, np.zeros(360, dtype=int), 1).means()
    assert found.error[0] == pytest.approx(stats.sem(table.groupby("athlete")["jump"].mean())) and found.df[0] == 11


def test_a_few_rows_give_the_least_squares_line_with_the_jackknifes_error():
    random = np.random.default_rng(0)
    x = random.normal(size=20)
    y = 2 * x + random.normal(size=20)
    rows = select(Columns(pd.DataFrame({"x": x, "y": y}), Roles()), Choice("y", against="x")).rows
    slope = Smooth(rows).differences(np.zeros(1), np.ones(1))
    whole = np.polyfit(x, y, 1)[0]
    without = np.array([np.polyfit(np.delete(x, row), np.delete(y, row), 1)[0] for row in range(20)])
    assert (slope.value[0], slope.error[0]) == pytest.approx((whole, np.sqrt(19 / 20 * ((without - whole) ** 2).sum())))


def test_repeated_rows_of_a_few_athletes_rarely_claim_a_link_that_is_not_there():
    random = np.random.default_rng(0)
    signs = [claims_explore.link(random, False, athletes=12, each=40) for _ in range(100)]
    assert np.count_nonzero(signs) <= 7
    assert claims_explore.link(random, True, athletes=12, each=40) == 1


@pytest.mark.parametrize("rows", [1, 9, 300])
def test_every_pair_of_columns_gives_a_valid_chart_or_a_refusal(table, rows):
    awkward = table.head(rows).assign(same=1.0, gaps=table["age"].mask(table["indoor"], np.inf), blank=np.nan)
    columns = Columns(awkward, ROLES)
    for show in ("time", "club", "same", "gaps"):
        for against in (None, "date", "season", "runner", "same", "tries", "gaps"):
            for by in (None, "runner"):
                try:
                    finding = chart(columns, Choice(show, against=against, by=by))
                except modelling.InputError:
                    assert rows == 1 and "gaps" in (show, against)
                    continue
                assert "nan" not in finding.headline and "<b>West" not in finding.figure.to_json(validate=False)
                assert show != "same" or finding.claim is None or not finding.claim.clear
                if rows == 9 and by:
                    Figure(finding.figure.to_dict())


@pytest.mark.parametrize("choice", [Choice("date"), Choice("tme"), Choice("time", per="club"), Choice("time", "blank")])
def test_a_choice_that_cannot_be_drawn_is_refused(table, choice):
    with pytest.raises(modelling.InputError):
        explore_table(table.assign(blank=np.nan), choice, ROLES)


def test_quarters_open_on_total_points_by_season(shared):
    table = pd.read_csv(shared / "data/games/afl_quarters.csv.gz")
    total = sum(6 * table[f"team_{n}_final_goals"] + table[f"team_{n}_final_behinds"] for n in (1, 2))
    means = total.groupby(table["year"]).mean()
    assert explore_table(table).headline == (
        f"Total points on average: most in {means.idxmax()} ({means.max():.0f}), fewest in 2020 ({means[2020]:.0f})"
    )


def test_an_odd_last_season_does_not_swell_the_band_along_seasons():
    season = np.arange(2014, 2025).repeat(400)
    goals = np.random.default_rng(0).poisson(np.where(season == 2023, 1.8, 1.5))
    columns = Columns(pd.DataFrame({"season": season, "goals": goals}), Roles(season="season"))
    band = Smooth(select(columns, Choice("goals", against="season")).rows).at(np.array([10.0]))
    one_season_alone = 1.96 * np.sqrt(1.5 / 400)
    assert band.reach[0] < 1.2 * one_season_alone
