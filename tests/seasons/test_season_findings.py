"""Charts are the model's, and headlines are true of the table and of their charts."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure
from scipy import stats

import modelling
from benchmarks.claims_seasons import five_predictors
from modelling.multilevel.formula import parse_formula
from modelling.roles.meaning import Roles
from modelling.seasons import anatomy, effects, ranking, side_by_side, story, through_time, trajectories, what_if
from modelling.seasons.cautions import cautions
from modelling.seasons.checks import checks
from modelling.seasons.proposal import propose
from modelling.seasons.sentences import described
from modelling.wording.measures import Measure
from modelling.wording.phrases import rate_name

RUNNERS = Roles(
    row="result",
    who="runner",
    season="year",
    age="age",
    outcome="t",
    measures={"t": Measure(name="time", unit="time", lower_is_better=True), "age": Measure(name="age", unit="years")},
)


@pytest.fixture(scope="module")
def runners():
    """Thirty runners who are fastest at 26, and get 0.3 s faster each year. Runner 0 is far the best."""
    rng = np.random.default_rng(0)
    runner, year = np.arange(30).repeat(24), 2008 + np.tile(np.arange(8).repeat(3), 30)
    age = year - 2008 + rng.integers(17, 29, size=30)[runner]
    ability = np.append(-6, rng.normal(size=29))[runner]
    times = 120 + ability + 0.05 * (age - 26) ** 2 - 0.3 * (year - 2008) + rng.normal(scale=0.5, size=len(age))
    return pd.DataFrame({"runner": [f"R{number}" for number in runner], "year": year, "age": age, "t": times})


def test_lines_are_the_models_and_stop_with_their_data(football, study_of):
    study = study_of(football, "goals ~ sa + fouls + (1 + sa | season)")
    beta, own = study.fit.coefficients["estimate"], study.fit.group_effects("season")
    drawn = trajectories.lines(study, study.fit.level("season"), "sa", link=True).units
    assert list(drawn["label"].unique()) == sorted(football["season"].unique())
    for season, line in drawn.groupby("label"):
        seen = football.loc[football["season"] == season, "sa"]
        assert (line["x"].min(), line["x"].max()) == (seen.min(), seen.max())
        start = beta["(Intercept)"] + own.loc[season, "(Intercept)"] + beta["fouls"] * football["fouls"].mean()
        assert list(line["expected"]) == pytest.approx(list(start + (beta["sa"] + own.loc[season, "sa"]) * line["x"]))


def test_effects_are_said_in_the_sports_units(football, study_of):
    study = study_of(football, "goals ~ sa + (1 | season)")
    constant, slope = study.fit.coefficients["estimate"]
    low, high = np.exp(constant + slope * np.array([0.3, 0.4]))
    found = effects.effects(study)
    assert found.headline == (
        f"Higher shooting accuracy goes with more goals: {high:.2f} at 40%, against {low:.2f} at 30%"
    )
    assert found.figure.data[0].x == pytest.approx((high - low,))


def test_a_column_gets_per_cent_only_from_its_unit(football, study_of):
    plain, known = (study_of(football, "goals ~ sa", roles=roles) for roles in (Roles(), None))
    assert trajectories.trajectories(plain).figure.layout.xaxis.tickformat is None
    assert "%" in trajectories.trajectories(known).figure.layout.xaxis.tickformat


def test_five_predictors_of_noise_seldom_give_a_claim():
    rng = np.random.default_rng(0)
    # Unadjusted, about 14 of the 60 would claim something.
    assert sum(five_predictors(rng, planted=False) != 0 for _ in range(60)) <= 6
    assert five_predictors(rng, planted=True) == 1


@pytest.mark.parametrize("curve", ["age + I(age^2)", "s(age)"])
def test_a_curve_is_described_as_a_curve(runners, study_of, curve):
    study = study_of(runners, f"t ~ {curve} + year + (1 | runner)", "gaussian", RUNNERS)
    found = trajectories.trajectories(study, "age")
    best = int(re.match(r"The link between age and the time is a U: fastest at about (\d+) \(1:5", found.headline)[1])
    overall = next(trace for trace in found.figure.data if trace.name == "Overall")
    assert overall.x[np.argmin(overall.y)] == pytest.approx(best, abs=1) and abs(best - 26) <= 1
    assert "2:00" in found.figure.layout.yaxis.ticktext
    assert trajectories.trajectories(study, "year").headline.startswith("Later years go with a faster time: 1:5")


def test_a_curve_can_run_through_seasons_written_with_a_stroke(study_of):
    year = np.arange(9).repeat(1000)
    table = pd.DataFrame({"season": [f"201{i}/1{i + 1}" for i in year]})
    table["goals"] = np.random.default_rng(0).poisson(4 - 0.12 * (year - 4) ** 2)
    study = study_of(table, "goals ~ s(season)")
    assert "is a hump: highest at about 2014/15" in effects.effects(study).headline
    assert np.argmax(through_time.through_time(study).figure.data[-1].y) == 4


@pytest.mark.filterwarnings("ignore:.position. is read as labels")
def test_the_800_metres_has_its_u(shared, study_of):
    table = modelling.read_table(shared / "data/athletes/women_800m.csv.gz")
    headline = effects.effects(
        study_of(table, "mark ~ age_at_event + I(age_at_event^2) + (1 | competitor)", "gaussian")
    ).headline
    assert "is a U: fastest at about 2" in headline


def test_a_slope_that_differs_between_labels_is_given_for_each(study_of):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"surface": rng.choice(["clay", "grass"], 400), "load": rng.normal(size=400)})
    table["y"] = rng.normal(np.where(table["surface"] == "clay", 1, -1) * table["load"])
    links = effects.ordered_links(study_of(table, "y ~ surface * load", "gaussian", Roles()))
    said = [link.sentence.split(":")[0] for link in links]
    assert "Where surface is clay, higher load goes with higher y" in said
    assert "Where surface is grass, higher load goes with lower y" in said


def test_units_are_shrunk_from_their_raw_means(football, study_of):
    table = ranking.standings(study_of(football, "home_goals ~ (1 | home_team)"), "home_team")
    assert list(table["average"]) == pytest.approx(
        list(football.groupby("home_team")["home_goals"].mean()[table.index])
    )
    assert table["raw"].corr(table["average"]) > 0.9999
    assert table["change"].std() < table["raw"].std()


def test_the_fastest_is_first_and_ranks_admit_their_doubt(runners, study_of):
    study = study_of(runners, "t ~ age + I(age^2) + year + (1 | runner)", "gaussian", RUNNERS)
    table, found = ranking.standings(study, "runner"), ranking.ranking(study, "runner")
    assert list(table.loc["R0", ["rank", "rank from", "rank to"]]) == [1, 1, 1]
    assert table["change"].is_monotonic_increasing
    assert table["rank from"].iloc[15] < 16 < table["rank to"].iloc[15]
    assert (
        found.headline.startswith("R0 stands out in the time: ") and "s faster than a typical runner" in found.headline
    )
    raw = runners.loc[runners["runner"] == "R0", "t"].mean()
    assert f"The raw figure is 1:{raw - 60:05.2f}, from 24 results." in found.detail


def test_seasons_run_in_calendar_order(football, football_roles, study_of):
    labels = [f"{year % 100:02}/{(year + 1) % 100:02}" for year in range(1995, 2005)]
    table = football.replace({"season": dict(zip(sorted(football["season"].unique()), labels, strict=True))})
    rates = through_time.path(study_of(table, propose(table, football_roles), roles=football_roles)).rates
    assert list(rates["time"]) == labels * 4
    assert list(rates["observed"]) == pytest.approx(list(football.groupby(["league", "season"])["goals"].mean()))
    assert rates["expected"].mean() == pytest.approx(football["goals"].mean(), rel=1e-3)


def test_a_missing_season_breaks_the_line(football, study_of):
    table = football.query("league == 'Coast League' and season != '2017/18'")
    chart = through_time.through_time(study_of(table, propose(table))).figure
    assert list(np.flatnonzero(np.isnan(chart.data[-1].y))) == [2]


def test_a_peak_between_level_ends_is_the_headline_with_its_raw_figure(study_of):
    season = np.arange(5).repeat(200)
    table = pd.DataFrame({"season": [f"201{i}/1{i + 1}" for i in season]})
    table["goals"] = np.random.default_rng(0).poisson(np.array([2.0, 2.3, 4.0, 2.3, 2.3])[season])
    found, raw = (
        through_time.through_time(study_of(table, "goals ~ (1 | season)")),
        table.groupby("season")["goals"].mean(),
    )
    line = found.figure.data[-1].y
    assert found.headline == f"Goals rose from {line[0]:.2f} in 2010/11 to {line[2]:.2f} in 2012/13"
    assert f"were {raw.iloc[0]:.2f} in 2010/11 and {raw.iloc[2]:.2f} in 2012/13" in found.detail
    assert f"in 2014/15 (raw figure {raw.iloc[4]:.2f})" in found.detail


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_the_distribution_is_the_familys(study_of, family):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=20_000)})
    table["y"] = rng.poisson(np.exp(0.3 * table["x"]) * rng.gamma(3, 1 / 3, len(table)))
    study = study_of(table, "y ~ x", family, Roles())
    mean, k = np.exp(study.fit.coefficients["estimate"].sum()), study.fit.dispersion
    law = stats.poisson(mean) if family == "poisson" else stats.nbinom(k, 1 / (1 + mean / k))
    chances = what_if.distribution(study, {"x": 1.0})["chance"]
    assert chances.sum() == pytest.approx(1)
    assert list(chances[:5]) == pytest.approx(law.pmf(range(5)), abs=1e-4)


def test_what_if_reads_35_as_35_per_cent_and_refuses_the_absurd(football, study_of):
    study = study_of(football, "goals ~ sa")
    constant, slope = study.fit.coefficients["estimate"]
    for typed in ("35", "35%"):
        found = what_if.what_if(study, what_if.situation(study, {"sa": typed}))
        assert found.headline == f"Expect {np.exp(constant + 0.35 * slope):.2f} goals"
    with pytest.raises(modelling.InputError, match="can say nothing about 3,500%"):
        what_if.what_if(study, what_if.situation(study, {"sa": "3500"}))
    with pytest.raises(modelling.InputError, match="far beyond any result"):
        what_if.what_if(study_of(football, "goals ~ offset(log(fouls))"), {"fouls": 1e24})


@pytest.mark.parametrize(
    ("hits", "tries", "said"),
    [
        ("made", "shots", "share of shots made"),
        ("home runs", "plate appearances", "home run rate"),
        ("catches", "chances", "catch rate"),
        ("a home lead at half time", "matches", "chance of a home lead at half time"),
    ],
)
def test_rates_have_names_that_can_be_said(hits, tries, said):
    assert rate_name(hits, tries) == said


def test_a_clean_table_raises_no_caution(football_study):
    assert cautions(football_study) == []


def test_the_papers_data_raises_its_three_cautions(shared, study_of):
    table = modelling.read_table(shared / "data/football/paper_matches.csv")
    jump, lost, few = cautions(study_of(table, propose(table)))
    assert jump.text.startswith("Shooting accuracy jumps after 2006/07")
    assert lost.text.startswith("322 matches were left out") and "all of Bundesliga 2005/06" in lost.text
    assert few.text.startswith("Two leagues are too few")
    assert len(cautions(study_of(table, few.cure.model))) == 2


def test_kept_models_are_told_apart_and_a_bad_one_is_named_and_blocks_nothing(football):
    table, poisson = football.assign(sa=football["sa"].mask(football.index < 50)), parse_formula("goals ~ fouls")
    kept = (
        ("Wider", replace(poisson, family="negative_binomial")),
        ("Mistyped", parse_formula("goals ~ fuols")),
        ("Cards", parse_formula("cards ~ fouls")),
        ("Accuracy", parse_formula("goals ~ sa")),
    )
    found = side_by_side.comparison(kept, poisson, lambda model: modelling.fit_multilevel(table, model))
    assert described(kept[0][1]) != described(poisson)
    assert list(found.refused) == ["Mistyped", "Cards"] and "Did you mean 'fouls'" in found.refused["Mistyped"]
    assert [fit.n_obs for fit in found.fits.values()] == [len(table) - 50] * 3
    assert side_by_side.side_by_side(found.fits, "match")["comparison"].headline.startswith("Accuracy fits best")


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("goals ~ sa + league + (1 + sa | league:season)", "poisson"),
        ("home1h ~ sa * fouls + (1 | season) + (1 | home_team)", "binomial"),
        ("cbind(hthg, goals - hthg) ~ log(fouls) + (0 + sa | season)", "beta_binomial"),
        ("sa ~ (1 | league/season/home_team)", "gaussian"),
        ("fouls ~ s(cards) + (1 | league) + drift(date | league)", "gamma"),
        ("hthg ~ sa + drift(season) + (1 | home_team) + drift(season | home_team)", "ordinal"),
        ("goals ~ s(date) + fouls + (1 | league:season) + drift(season | league)", "poisson"),
        ("cards ~ I(fouls * sa) + offset(log(fouls / 30))", "negative_binomial"),
    ],
)
def test_every_chart_is_valid_plotly_and_keeps_names_as_text(football, football_roles, study_of, formula, family):
    table = football.query("season < '2019' and league < 'M'").iloc[::2]
    table = table.replace({"Coast League": "<b>x</b>", "Brinemouth": "%{y}<b>x</b>"})
    study = study_of(table, formula, family, football_roles)
    start = what_if.situation(study, {setting.column: setting.start for setting in what_if.settings(study)})
    findings = [*story.season_story(study, highlight="2016/17", series="<b>x</b>").values(), effects.effects(study)]
    findings += [effects.shares(study), what_if.what_if(study, start), anatomy.diagram(study.fit.model, study.roles)]
    findings += [check.finding for check in checks(study)]
    if study.axes:
        findings.append(trajectories.trajectories(study, bands=True, means=True))
    if study.timeline:
        findings.append(through_time.through_time(study, like_for_like=True))
    for finding in findings:
        assert "nan" not in (finding.headline + finding.detail).replace("%", " ").split()
        if finding.figure is not None:
            assert "<b>x</b>" not in repr(Figure(finding.figure.to_dict()).to_dict())
    assert all(len(table) for table in story.result_tables(study).values())
