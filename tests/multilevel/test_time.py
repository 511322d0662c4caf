"""Curves and drift against dense algebra, other programs and finite differences."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import interpolate, stats

import modelling
from benchmarks.designs import respond, wandering
from modelling import InputError
from modelling.multilevel.design import build_design
from modelling.multilevel.engine import ordering
from modelling.multilevel.engine.laplace import Laplace
from modelling.multilevel.engine.profiled import Profiled
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.placement import place
from modelling.multilevel.time_reading import is_time, read_times
from modelling.multilevel.wander import curve_table, drift_table
from tests.multilevel.agreement import assert_exact_gradient

EVERYTHING = "s(x) + (1 + x | athlete) + (1 | venue) + drift(day | athlete) + drift(day)"


def log(family="gaussian", athletes=8, days=15, seed=0):
    table = wandering(athletes, days, family, seed=seed).table
    return table.assign(venue=np.arange(len(table)) % 5)


def drifts(fit):
    return drift_table(fit.design, fit.estimate)


@pytest.fixture(params=["dense", "in rounds"])
def factoring(request, monkeypatch):
    if request.param == "in rounds":
        monkeypatch.setattr(ordering, "_ROUND_COST", 3_000)


@pytest.mark.parametrize("position", range(9))
def test_a_reference_fit_matches(shared, position):
    case = json.loads((shared / "reference" / "time_and_families.json").read_text())[position]
    table, extra = pd.read_csv(shared / "data" / case["file"]), case.get("zero_inflated", False)
    fit = modelling.fit_multilevel(table, case["formula"], case["family"], 1, reml=False, zero_inflated=extra)
    assert fit.converged
    assert fit.n_obs == case["rows"]
    if curve := case.get("curve"):
        link = fit.predict(pd.DataFrame({curve["column"]: curve["at"]}), levels=[], link=True)["expected"]
        assert np.abs((link - curve["link"]) / curve["se"]).max() < 0.5
        return
    terms = fit.coefficients
    assert fit.loglik == pytest.approx(case["loglik"], abs=0.005)
    assert list(terms.index) == case["terms"]
    assert np.abs((terms["estimate"] - case["estimate"]) / case["se"]).max() < 0.02
    assert list(terms["se"]) == pytest.approx(case["se"], rel=0.02)
    if drift := case.get("drift"):
        found = drifts(fit).iloc[0]
        assert found["sd"] ** 2 == pytest.approx(drift["sd"] ** 2, rel=0.02)
        assert 0.5 ** (1 / found["half_life"]) == pytest.approx(drift["correlation_one_step_apart"], abs=1e-4)


@pytest.mark.parametrize(
    ("family", "inflated"), [*((name, False) for name in FAMILIES if name != "gaussian"), ("poisson", True)]
)
def test_the_gradient_is_exact_in_every_family(family, inflated, factoring):
    table, left, support = log("poisson"), "y", FAMILIES[family].support
    if support == "hits":
        table, left = table.assign(n=table["y"] + 2 + table["venue"]), "cbind(y, n - y)"
    elif support != "count":
        table = table.assign(y=table["y"].clip(1, 4))
    model = replace(parse_formula(f"{left} ~ {EVERYTHING}"), family=family, zero_inflated=inflated)
    assert_exact_gradient(Laplace(build_design(table, model).problem))


@pytest.mark.parametrize("reml", [False, True])
@pytest.mark.parametrize("spread", [0.6, 2.5])  # the larger makes the drift fade within a gap
@pytest.mark.parametrize("terms", [EVERYTHING, "s(x) + s(day)", "s(x) + (1 | athlete) + drift(day | athlete)"])
def test_the_gaussian_gradient_is_exact(terms, spread, reml, factoring):
    design = build_design(log(), replace(parse_formula(f"y ~ {terms}"), family="gaussian", reml=reml))
    assert_exact_gradient(Profiled(design.problem, reml, design.to_coefficients), spread)


def kernel(fit, rows):
    """The covariance of the rows' effects, from the model's definition."""
    same = rows["athlete"].to_numpy()[:, None] == rows["athlete"].to_numpy()
    apart = np.abs(rows["day"].to_numpy()[:, None] - rows["day"].to_numpy())
    own, shared = (drift["sd"] ** 2 * drift["correlation"] ** apart for _, drift in drifts(fit).iterrows())
    return same * (fit.covariances["athlete"].iloc[0, 0] + own) + shared


def unseen_covariance(unseen):
    """Each new effect is `carry` times the one before it, plus something independent."""
    effects = np.diag(unseen.variances)
    for i, carry in enumerate(unseen.carry):
        effects[i + 1, : i + 1] = effects[: i + 1, i + 1] = carry * effects[i, : i + 1]
    return unseen.weights @ effects @ unseen.weights.T


def test_fits_and_forecasts_are_those_of_dense_algebra(factoring):
    table = log(athletes=10, days=25, seed=2)
    table["y"] += np.sin(table["day"] / 5)
    formula = "y ~ x + (1 | athlete) + drift(day | athlete) + drift(day)"
    fit = modelling.fit_multilevel(table, formula, "gaussian", reml=False)
    assert (drifts(fit)["sd"] > 0.1).all()
    # Known and new athletes, before, at, between and beyond the days seen, in no order and with repeats.
    days = [80, 3.5, -6, table["day"].iloc[0], 3.25, 60, 80, 3.75, -2]
    new = pd.DataFrame(
        [(athlete, day, 0.0) for day in days for athlete in (0, 99, 4, 98)], columns=["athlete", "day", "x"]
    )
    whole, n = kernel(fit, pd.concat([table, new])), len(table)
    total = whole[:n, :n] + fit.dispersion**2 * np.eye(n)
    residual = table["y"] - np.c_[np.ones(n), table["x"]] @ fit.coefficients["estimate"]
    assert fit.loglik == pytest.approx(stats.multivariate_normal(cov=total).logpdf(residual), abs=1e-7)

    gain = whole[n:, :n] @ np.linalg.inv(total)
    expected = whole[n:, n:] - gain @ whole[:n, n:]
    estimate, rows = fit.estimate, place(fit.design, new)
    known, normal = rows.known(estimate.theta), fit.posterior.normal
    unseen = sum(map(unseen_covariance, rows.unseen_by_term(estimate.theta).values()))
    assert estimate.scale * known @ estimate.mode == pytest.approx(gain @ residual, abs=1e-8)
    covariance = known @ normal.solve(known.toarray()).T + unseen
    assert estimate.scale**2 * covariance == pytest.approx(expected, abs=1e-8)
    assert normal.variance(known) + unseen.diagonal() == pytest.approx(covariance.diagonal())
    draws = known @ normal.draw(np.random.default_rng(0), 20_000).T
    assert np.cov(draws) == pytest.approx(covariance - unseen, abs=0.05 * (covariance - unseen).max())


def test_fresh_paths_have_the_drifts_correlation():
    fit = modelling.fit_multilevel(log("poisson", athletes=3), "y ~ drift(day | athlete)")
    loadings, paths = fit.design.problem.loadings, fit.design.drifts[0]
    root = loadings.prior(np.ones(2)).draw(np.eye(len(paths.times)))
    fading = loadings.chains[0].rate(1.0) * np.abs(paths.times - paths.times[:, None])
    assert root.T @ root == pytest.approx(np.exp(-fading) * (paths.path_of_point == paths.path_of_point[:, None]))


def test_dates_seasons_and_numbers_give_one_fit():
    table = log("poisson")
    spellings = {
        "day": [pd.Timestamp("2024-02-20") + pd.to_timedelta(table["day"], "D"), 1],
        "season": [table["day"].map(lambda day: f"{1990 + day}/{(1991 + day) % 100:02d}"), 1],
        "step": [1e9 + 3600.0 * table["day"], 3600],
    }
    plain = modelling.fit_multilevel(table, "y ~ s(day) + drift(day | athlete)")
    for unit, (days, scale) in spellings.items():
        fit = modelling.fit_multilevel(table.assign(day=days).sample(frac=1, random_state=0), plain.model)
        assert fit.loglik == pytest.approx(plain.loglik, abs=1e-4)
        assert drifts(fit)["unit"].iloc[0] == unit
        assert drifts(fit)["half_life"].iloc[0] == pytest.approx(scale * drifts(plain)["half_life"].iloc[0], rel=0.01)


def test_text_is_time_only_where_it_reads_one_way():
    times, unit = read_times(pd.Series(["1970-01-03", None, "1971-01-01T12:00"]))
    assert (times[0], np.isnan(times[1]), times[2], unit) == (2, True, 365.5, "day")
    assert list(read_times(pd.Series(["1999/00", "2001", "2010-11"]))[0]) == [1999, 2001, 2010]
    assert not any(is_time(pd.Series(values)) for values in (["03/04/2020"], ["spring"], [True, False]))


def test_a_curve_is_a_natural_spline_whose_effects_measure_its_roughness():
    table = log(days=40)
    fit = modelling.fit_multilevel(table.assign(y=table["y"] + 2 * np.sin(2 * table["x"])), "y ~ s(x)", "gaussian")
    curve = fit.design.curves[0]
    knots, grid = curve.low + curve.width * curve.knots, np.linspace(curve.low, curve.low + curve.width, 20_001)

    def basis(x):
        return place(fit.design, pd.DataFrame({"x": x})).known(np.ones(1)).toarray()[:, fit.design.span(curve)]

    spline = interpolate.CubicSpline(knots, basis(knots), bc_type="natural")
    assert basis(grid) == pytest.approx(spline(grid), abs=1e-8)
    roughness = spline(grid, 2).T @ spline(grid, 2)
    assert roughness / roughness[0, 0] == pytest.approx(np.eye(curve.size), abs=2e-3)
    for end, beyond in ((knots[0], -50), (knots[-1], 50)):
        assert basis([end + beyond])[0] == pytest.approx(spline(end) + beyond * spline(end, 1))
    assert curve_table(fit.design, fit.estimate)["df"].iloc[0] > 4


def test_a_straight_line_stays_straight():
    x = np.tile(np.arange(12.0), 2)
    table = pd.DataFrame({"x": x, "y": 3 * x + np.repeat([1, -1], 12)})
    line, curve = (modelling.fit_multilevel(table, f"y ~ {term}", "gaussian") for term in ("x", "s(x)"))
    assert curve.loglik == pytest.approx(line.loglik)
    assert list(curve_table(curve.design, curve.estimate).iloc[0]) == pytest.approx([0, 1])


def test_a_drift_does_not_take_the_place_of_plain_noise():
    rng, table = np.random.default_rng(0), log(athletes=12, days=20)
    for _ in range(20):
        noise = table.assign(y=respond(rng, "gaussian", rng.normal(size=12)[table["athlete"]]))
        fit = modelling.fit_multilevel(noise, "y ~ (1 | athlete) + drift(day | athlete)", "gaussian")
        assert fit.converged
        assert fit.dispersion > 0.7


def test_a_drift_that_clearly_fades_fast_is_allowed_to():
    table = wandering(60, 150, "gaussian", half_life=0.6, sd=3).table
    fit = modelling.fit_multilevel(table, "y ~ x + (1 | athlete) + drift(day | athlete)", "gaussian")
    assert drifts(fit)["half_life"].iloc[0] == pytest.approx(0.6, rel=0.3)


def test_a_steady_trend_leaves_a_shared_drift_its_size():
    season = np.repeat(np.arange(6), 50)
    table = pd.DataFrame({"season": season, "y": np.random.default_rng(0).normal(season)})
    fit = modelling.fit_multilevel(table, "y ~ drift(season)", "gaussian")
    assert fit.converged
    assert drifts(fit)["sd"].iloc[0] < 2 * season.std()


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("s(two)", "only 2 values"),
        ("s(name)", "cannot be placed in time"),
        ("s(factor(x))", "holds categories"),
        ("drift(name | athlete)", "cannot be placed in time"),
        ("drift(same)", "same in every row"),
        ("drift(same | athlete)", "No 'athlete' is seen at two times"),
        ("drift(day | day)", "both the time and the unit"),
        ("drift(endless)", "infinite"),
        ("s(x):venue", "Only predictors"),
    ],
)
def test_what_cannot_bend_or_drift_is_refused(terms, message):
    table = log("poisson")
    table = table.assign(two=table["venue"] % 2, name="n" + table["venue"].astype(str), same=3)
    with pytest.raises(InputError, match=message):
        modelling.fit_multilevel(table.assign(endless=table["day"].replace(4, np.inf)), f"y ~ {terms}")


def test_a_forecast_needs_its_times_written_as_the_fit_had_them():
    table = log("poisson")
    fit = modelling.fit_multilevel(table, "y ~ drift(day | athlete)")
    with pytest.raises(InputError, match="held numbers or seasons"):
        fit.predict(table.assign(day=pd.Timestamp("2024-01-01")))
    with pytest.raises(InputError, match="Quadrature cannot"):
        modelling.fit_multilevel(table, fit.model, quadrature=5)
