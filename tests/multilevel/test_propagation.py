"""Expectation propagation, against quadrature where that is exact, and against differences."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.multilevel_study import fit_kind, with_response
from modelling.multilevel.engine.propagation import Propagation, propagate
from modelling.multilevel.engine.solve import solve_laplace
from modelling.numerics import fitting


def thin(kind, units, each=3):
    rng, g = np.random.default_rng(0), np.repeat(np.arange(units), each)
    rows = pd.DataFrame({"g": g, "h": rng.integers(6, size=len(g)), "x": rng.normal(size=len(g))})
    rows["day"] = rng.integers(30, size=len(g))
    return with_response(rng, kind, rows, 0.5 * rows["x"].to_numpy() + rng.normal(0, 1.5, units)[g])


@pytest.mark.parametrize("kind", ["binomial", "ordinal"])
def test_it_finds_the_maximum_that_quadrature_does(kind):
    table = thin(kind, 300)
    plain, exact = (fit_kind(table, kind, "x + (1 | g)", quadrature=points) for points in (1, 41))
    with fitting():
        best = propagate(plain.design.problem, solve_laplace(plain.design.problem)[1])[1]
    variance, truth = best.point.parameters[2] ** 2, exact.estimate.theta[0] ** 2
    assert variance == pytest.approx(truth, rel=0.03)
    assert abs(variance - truth) < 0.2 * abs(plain.estimate.theta[0] ** 2 - truth)
    assert abs(best.point.value - exact.loglik) < 0.2 * abs(plain.loglik - exact.loglik)
    assert best.covariance.diagonal()[:2] == pytest.approx(exact.estimate.beta_covariance.diagonal(), rel=0.03)


@pytest.mark.parametrize("kind", ["binomial", "ordinal"])
@pytest.mark.parametrize("terms", ["x + (1 | g) + (1 + x | h)", "s(x) + drift(day | g)"])
def test_the_gradient_is_that_of_its_likelihood(kind, terms):
    objective = Propagation(fit_kind(thin(kind, 40), kind, terms, quadrature=1).design.problem, nodes=30)
    start = objective.start(0.8)
    start += np.random.default_rng(1).normal(0, 0.05, len(start))
    here, steps = objective.at(start, None), 1e-4 * np.eye(len(start))
    slopes = [(objective.at(start + s, here).value - objective.at(start - s, here).value) / 2e-4 for s in steps]
    assert here.gradient == pytest.approx(slopes, rel=1e-4, abs=1e-4)


def test_it_is_the_default_only_where_units_are_thin_and_crossed():
    formula = "x + (1 | g) + (1 | h)"
    assert "expectation propagation" in fit_kind(thin("binomial", 60), "binomial", formula).method
    assert "Laplace approximation," in fit_kind(thin("binomial", 60), "binomial", formula, quadrature=1).method
    assert "Laplace approximation," in fit_kind(thin("binomial", 10, each=40), "binomial", formula).method


def test_the_crossed_variance_is_that_found_with_the_venues_known():
    rng, rows = np.random.default_rng(0), thin("binomial", 1500)
    rows["venue_effect"] = rng.normal(0, 0.5, 6)[rows["h"]]
    table = with_response(rng, "binomial", rows, rng.normal(0, 1.5, 1500)[rows["g"]] + rows["venue_effect"].to_numpy())
    exact = fit_kind(table, "binomial", "offset(venue_effect) + (1 | g)", quadrature=25).covariances["g"].iloc[0, 0]
    plain, default = (fit_kind(table, "binomial", "(1 | g) + (1 | h)", quadrature=rule) for rule in (1, "auto"))
    assert plain.covariances["g"].iloc[0, 0] < 0.85 * exact
    assert default.covariances["g"].iloc[0, 0] == pytest.approx(exact, rel=0.02)


def test_where_units_decide_the_response_it_gives_way_and_says_so():
    table = thin("binomial", 40)
    fit = fit_kind(table.assign(y=table["g"] % 2), "binomial", "(1 | g) + (1 | h)")
    assert "Laplace approximation" in fit.method
    assert any("may be too small" in note for note in fit.notes)


def test_a_drift_with_no_variance_leaves_the_standard_errors_of_logistic_regression():
    # Every unit has the same rows, so both variances are zero and the half-life is wholly unknown.
    one = pd.DataFrame({"day": np.arange(8), "x": [-1.5, 1, -0.5, 0.2, 2, -1, 0.6, 0], "y": [0, 1, 1, 0, 1, 0, 1, 0]})
    rng = np.random.default_rng(0)
    table = pd.concat([one.assign(g=g, day=rng.permutation(8) // 4) for g in range(3)], ignore_index=True)
    fit = fit_kind(table, "binomial", "x + (1 | g) + drift(day | g)")
    assert "expectation propagation" in fit.method
    x, chance = table.assign(one=1)[["one", "x"]].to_numpy(), fit.fitted.to_numpy()
    exact = np.linalg.inv(x.T * (chance * (1 - chance)) @ x)
    assert list(fit.coefficients["se"]) == pytest.approx(np.sqrt(exact.diagonal()), rel=0.01)
