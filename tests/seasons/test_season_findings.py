import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure
from scipy import stats

import modelling
from benchmarks.designs import FAMILIES, nested
from modelling.seasons import anatomy, effects, story, trajectories, what_if
from modelling.seasons.cautions import cautions
from modelling.seasons.checks import checks
from modelling.seasons.proposal import propose


def test_lines_are_the_models_and_stop_with_their_data(football):
    fit = modelling.fit_multilevel(football, "goals ~ sa + fouls + (1 + sa | season)")
    beta, own = fit.coefficients["estimate"], fit.group_effects("season")
    drawn = trajectories.lines(fit, fit.level("season"), "sa", link=True).units
    assert list(drawn["label"].unique()) == sorted(football["season"].unique())
    for season, line in drawn.groupby("label"):
        seen = football.loc[football["season"] == season, "sa"]
        assert (line["x"].min(), line["x"].max()) == (seen.min(), seen.max())
        start = beta["(Intercept)"] + own.loc[season, "(Intercept)"] + beta["fouls"] * football["fouls"].mean()
        assert list(line["expected"]) == pytest.approx(list(start + (beta["sa"] + own.loc[season, "sa"]) * line["x"]))


def test_effects_are_said_in_the_sports_units(football_fit):
    change = np.expm1(0.1 * football_fit.coefficients.loc["sa", ["estimate", "lower", "upper"]]) * 100
    row = effects.contrasts(football_fit).set_index("column").loc["sa"]
    assert list(row[["change", "lower", "upper"]]) == pytest.approx(list(change))
    assert row["sentence"] == f"Ten points more shooting accuracy goes with {change.iloc[0]:.0f}% more goals"


def test_units_are_shrunk_from_their_raw_means(football):
    fit = modelling.fit_multilevel(football, "home_goals ~ (1 | home_team)")
    table = effects.standings(fit, "home_team")
    raw = football.groupby("home_team")["home_goals"].mean() / np.exp(fit.coefficients["estimate"].iloc[0])
    assert list(table["raw"]) == pytest.approx(list(100 * (raw[table.index] - 1)))
    assert (table["change"].abs() < table["raw"].abs() + 0.5).all()


def test_seasons_run_in_calendar_order(football):
    labels = dict(
        zip(
            sorted(football["season"].unique()),
            (f"{y % 100:02}/{(y + 1) % 100:02}" for y in range(1995, 2005)),
            strict=True,
        )
    )
    table = football.assign(season=football["season"].map(labels))
    rates = trajectories.season_rates(modelling.fit_multilevel(table, propose(table)))
    assert list(rates["time"]) == list(labels.values()) * 4
    assert list(rates["observed"]) == pytest.approx(list(football.groupby(["league", "season"])["goals"].mean()))
    assert rates["expected"].mean() == pytest.approx(football["goals"].mean(), rel=1e-3)


def test_a_missing_season_breaks_the_line(football):
    table = football.query("league == 'Coast League' and season != '2017/18'")
    chart = trajectories.through_time(modelling.fit_multilevel(table, propose(table))).figure
    assert chart.layout.xaxis.ticktext[-3] == "2017/18"
    assert list(np.flatnonzero(np.isnan(chart.data[-1].y))) == [2]


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_the_distribution_is_the_familys(family):
    case = nested(20_000, 10, family, "1")
    fit = modelling.fit_multilevel(case.table, "y ~ x1", family)
    mean = np.exp(fit.coefficients["estimate"].sum())
    law = stats.poisson(mean) if family == "poisson" else stats.nbinom(fit.dispersion, 1 / (1 + mean / fit.dispersion))
    chances = what_if.distribution(fit, {"x1": 1.0})["chance"]
    assert chances.sum() == pytest.approx(1)
    assert list(chances[:5]) == pytest.approx(law.pmf(range(5)), abs=1e-4)


def test_a_clean_table_raises_no_caution(football_fit):
    assert cautions(football_fit) == []


def test_the_papers_data_raises_its_three_cautions(shared):
    table = modelling.read_table(shared / "data/football/paper_matches.csv")
    jump, lost, few = cautions(modelling.fit_multilevel(table, propose(table)))
    assert jump.text.startswith("Shooting accuracy jumps after 2006/07")
    assert lost.text.startswith("322 matches were left out") and "all of Bundesliga 2005/06" in lost.text
    assert few.text == "Two leagues cannot support a league variance."
    assert len(cautions(modelling.fit_multilevel(table, few.cured))) == 2


@pytest.mark.parametrize("family", FAMILIES)
def test_the_true_model_passes_its_checks(family):
    case = nested(3000, 60, family, "(1 + x1 | g)")
    assert [c.name for c in checks(modelling.fit_multilevel(case.table, case.formula, family)) if not c.passed] == []


def test_overdispersion_is_caught_and_cured():
    case = nested(3000, 60, "negative_binomial", "(1 | g)")
    failed = {c.name: c for c in checks(modelling.fit_multilevel(case.table, case.formula)) if not c.passed}
    assert {"Dispersion", "Zeros", "Rootogram"} <= set(failed)
    assert all(check.passed for check in checks(modelling.fit_multilevel(case.table, failed["Dispersion"].cured)))


def test_overlapping_predictors_and_odd_units_are_caught():
    case = nested(3000, 60, "gaussian", "(1 | g)")
    table = case.table.assign(x2=lambda t: t["x1"] + 0.1 * t["x2"], y=lambda t: t["y"] + 8 * (t["g"] == 3))
    failed = [c.name for c in checks(modelling.fit_multilevel(table, case.formula, "gaussian")) if not c.passed]
    assert failed == ["Normality of gs", "Collinearity"]


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("goals ~ sa + league + (1 + sa | league:season)", "poisson"),
        ("home1h ~ sa * fouls + (1 | season) + (1 | home_team)", "binomial"),
        ("cbind(hthg, goals - hthg) ~ log(fouls) + (0 + sa | season)", "binomial"),
        ("sa ~ (1 | league/season/home_team)", "gaussian"),
        ("fouls ~ cards + (1 | league) + (1 | season)", "negative_binomial"),
    ],
)
def test_every_chart_is_valid_plotly_and_keeps_names_as_text(football, formula, family):
    names = {"Coast League": "<b>x</b>", "Brinemouth": "%{y}<b>x</b>"}
    table = football.replace(names).query("season < '2019'")
    fit = modelling.fit_multilevel(table, formula, family)
    findings = [*story.season_story(fit, "2016/17")]
    findings += [effects.effects(fit), effects.shares(fit), effects.shares(fit, "paper"), what_if.what_if(fit, {})]
    findings += [anatomy.diagram(fit.model, "match"), trajectories.through_time(fit, True, "<b>x</b>")]
    findings += [check.finding for check in checks(fit)]
    if fit.model.predictors:
        findings.append(trajectories.trajectories(fit, link=True, bands=True, means=True))
    for finding in findings:
        assert "nan" not in (finding.headline + finding.detail).split()
        if finding.figure is not None:
            assert "<b>x</b>" not in repr(Figure(finding.figure.to_dict()).to_dict())
    assert all(isinstance(table, pd.DataFrame) for table in story.result_tables(fit).values())
