"""Gamma, beta-binomial, ordinal and zero-inflated responses, against SciPy, R and differences."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import modelling
from benchmarks.multilevel_study import KINDS, fit_kind, with_response
from modelling.multilevel.engine.laplace import Laplace
from modelling.multilevel.engine.quadrature import Quadrature
from modelling.multilevel.families import FAMILIES, find_family

NEW = ["gamma", "beta-binomial", "ordinal", "zero-inflated Poisson", "zero-inflated negative binomial"]


def simulated(kind, seed=0, rows=240):
    rng = np.random.default_rng(seed)
    g, x = rng.integers(8, size=rows), rng.normal(size=rows)
    eta = 0.8 + 0.4 * x + rng.normal(0, 0.5, 8)[g]
    return with_response(rng, kind, pd.DataFrame({"x": x, "g": g, "h": rng.integers(5, size=rows)}), eta)


def chances(kind, fit, table, eta):
    """Each row's density and its chance of that or less, from SciPy."""
    y, mean, spread = table["y"].to_numpy(), np.exp(eta), fit.dispersion
    if kind == "gamma":
        own = stats.gamma(spread**-2, scale=mean * spread**2)
        return own.pdf(y), own.cdf(y)
    if kind == "ordinal":
        cuts = np.concatenate([[-np.inf], fit.thresholds, [np.inf]])
        return special.expit(cuts[y] - eta) - special.expit(cuts[y - 1] - eta), special.expit(cuts[y] - eta)
    if kind == "beta-binomial":
        own = stats.betabinom(table["tries"], spread * special.expit(eta), spread * special.expit(-eta))
        return own.pmf(y), own.cdf(y)
    own = stats.poisson(mean) if spread is None else stats.nbinom(spread, spread / (spread + mean))
    extra = fit.extra_zeros
    return extra * (y == 0) + (1 - extra) * own.pmf(y), extra + (1 - extra) * own.cdf(y)


@pytest.mark.parametrize("name", NEW[:4])
def test_a_reference_fit_matches(shared, name):
    cases = json.loads((shared / "reference" / "time_and_families.json").read_text())
    case = next(case for case in cases if case["name"] == name)
    table = pd.read_csv(shared / "data" / case["file"])
    fit = modelling.fit_multilevel(table, case["formula"], case["family"], 1, zero_inflated=case["zero_inflated"])
    terms = fit.coefficients
    assert fit.converged
    assert list(terms.index) == case["terms"]
    assert fit.loglik == pytest.approx(case["loglik"], abs=0.005)
    assert np.abs((terms["estimate"] - case["estimate"]) / case["se"]).max() < 0.02
    assert list(terms["se"]) == pytest.approx(case["se"], rel=0.02)
    assert (fit.dispersion or 1) == pytest.approx(case.get("dispersion", 1), rel=0.02)
    assert list(fit.thresholds) == pytest.approx(case.get("thresholds", []), abs=0.005)


@pytest.mark.parametrize("kind", NEW)
def test_the_likelihood_and_the_chances_are_scipys(kind):
    table = simulated(kind, rows=600)
    fit = fit_kind(table, kind, "x")
    eta = fit.predict(table, link=True)["expected"].to_numpy()
    density, below = chances(kind, fit, table, eta)
    assert fit.loglik == pytest.approx(np.log(density).sum(), abs=1e-5)
    rows = fit.observed
    assert fit._outcomes.at_most(rows["y"].to_numpy(), eta, rows["trials"].to_numpy()) == pytest.approx(below, abs=1e-7)
    assert fit.link(fit.expected(eta)) == pytest.approx(eta, abs=1e-4)


@pytest.mark.parametrize("kind", NEW)
def test_simulations_have_the_stated_mean_and_variance(kind):
    fit = fit_kind(simulated(kind), kind, "x + (1 | g)")
    rows, draws = fit.observed, fit.simulate(300, new_units=False).to_numpy().T
    scores = (draws - rows["fitted"].to_numpy()) / np.sqrt(rows["variance"].to_numpy())
    assert (scores.mean(), scores.var()) == pytest.approx((0, 1), abs=0.03)


@pytest.mark.parametrize("kind", NEW)
@pytest.mark.parametrize(("levels", "points"), [("(1 + x | g) + (1 | h)", 1), ("(1 | g)", 15)])
def test_the_gradient_is_that_of_the_likelihood(kind, levels, points):
    problem = fit_kind(simulated(kind), kind, f"x + {levels}", quadrature=1).design.problem
    objective = Laplace(problem) if points == 1 else Quadrature(problem, [points])
    start = objective.start(0.5)
    start += np.random.default_rng(1).normal(0, 0.05, len(start))
    steps = 1e-5 * np.eye(len(start))
    slopes = [(objective.at(start + s, None).value - objective.at(start - s, None).value) / 2e-5 for s in steps]
    assert objective.at(start, None).gradient == pytest.approx(slopes, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("tries", [3, 40, 700, 20_000])
@pytest.mark.parametrize("precision", [0.7, 30, 1e5])
def test_beta_binomial_chances_hold_for_any_number_of_tries(tries, precision):
    family = find_family("beta_binomial")
    own = stats.betabinom(tries, 0.45 * precision, 0.55 * precision)
    y = np.unique(np.linspace(0, tries, 41).round())
    exact = np.cumsum(own.pmf(np.arange(tries + 1)))[y.astype(int)]
    chance = family.at_most(y, np.array(0.45), np.array([1 / precision]), tries)
    assert chance == pytest.approx(exact, abs=1e-6 if tries < 600 else 2e-3)


def test_without_extra_spread_or_zeros_the_plainer_family_comes_back():
    table = pd.DataFrame({"y": np.tile([2, 3, 3, 4, 0, 3, 2, 3], 12), "tries": 8, "g": np.repeat(np.arange(8), 12)})
    wide, plain = (
        modelling.fit_multilevel(table, "cbind(y, tries - y) ~ (1 | g)", family)
        for family in ("beta_binomial", "binomial")
    )
    assert (wide.dispersion, wide.loglik) == (np.inf, pytest.approx(plain.loglik, abs=1e-5))
    some = table[table["y"] > 0]
    inflated, plain = (modelling.fit_multilevel(some, "y ~ (1 | g)", zero_inflated=extra) for extra in (True, False))
    assert (inflated.extra_zeros, inflated.loglik) == (0, pytest.approx(plain.loglik, abs=1e-5))
    assert "no more zeros" in inflated.notes[-1]


def test_gamma_results_do_not_depend_on_the_unit_or_need_much_spread():
    table = simulated("gamma")
    seconds = table.assign(y=120 * table["y"] ** 0.003)
    one, other = (fit_kind(seconds.assign(y=unit * seconds["y"]), "gamma", "x + (1 | g)") for unit in (1, 1e6))
    logs = modelling.fit_multilevel(seconds, "log(y) ~ x + (1 | g)", "gaussian", reml=False)
    assert one.converged
    assert other.converged
    for fit in (other, logs):
        columns = ["estimate", "se"]
        assert list(one.coefficients.loc["x", columns]) == pytest.approx(list(fit.coefficients.loc["x", columns]), 0.01)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical(list("zqbxa"), categories=list("zqbxa"), ordered=True),
        np.array(["None", "Mild", "Moderate", "Severe", "Very severe"]),
        np.array(["2 fresh", "4 fine", "6 stiff", "8 sore", "10 hurt"]),
        np.array([-1, -0.5, 0, 2.5, 7]),
    ],
)
def test_ratings_may_be_labels_in_any_known_order(labels):
    table = simulated("ordinal")
    numbers = fit_kind(table, "ordinal", "x + (1 | g)")
    fit = fit_kind(table.assign(y=labels[table["y"].to_numpy() - 1]), "ordinal", "x + (1 | g)")
    assert fit.loglik == pytest.approx(numbers.loglik)
    assert list(fit.thresholds) == pytest.approx(list(numbers.thresholds))
    own = fit.chances(table.head(5))
    assert own.to_numpy() == pytest.approx(numbers.chances(table.head(5)).to_numpy())
    assert list(own.sum(axis=1)) == pytest.approx([1] * 5)
    assert set(fit.predict_result(table)[["lower", "upper"]].to_numpy().ravel()) <= set(fit.ratings.values())


def test_two_ratings_are_the_binomial():
    table = simulated("binomial")
    ratings, binomial = (fit_kind(table, kind, "x + (1 | g)") for kind in ("ordinal", "binomial"))
    assert ratings.loglik == pytest.approx(binomial.loglik, abs=1e-5)
    intercept = binomial.coefficients.iloc[0]
    assert list(ratings.threshold_table.iloc[0]) == pytest.approx([-intercept["estimate"], intercept["se"]], rel=1e-3)


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        ([0.0, 1.5, 2.5], {"family": "gamma"}, "zero or less in 20 of the rows"),
        ([0, 1, 1], {"family": "beta_binomial"}, "only one try a row"),
        (["red", "green", "blue"], {"family": "ordinal"}, "order of the labels of 'y'"),
        (np.arange(60) / 7, {"family": "ordinal"}, "more than 30 different values"),
        ([3, 3, 3], {"family": "ordinal"}, "same in every row"),
        ([0, 1, 1], {"family": "binomial", "zero_inflated": True}, "cannot have extra zeros"),
    ],
)
def test_an_unsuited_response_is_refused(y, settings, message):
    table = pd.DataFrame({"y": np.resize(y, 60), "g": np.arange(60) // 10})
    with pytest.raises(modelling.InputError, match=message):
        modelling.fit_multilevel(table, "y ~ (1 | g)", **settings)


def test_the_study_covers_every_family():
    assert {family for family, _ in KINDS.values()} == set(FAMILIES)
