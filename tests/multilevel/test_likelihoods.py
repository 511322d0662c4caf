"""Log-likelihoods against dense algebra and brute force, and gradients against finite differences."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, special, stats

import modelling
from benchmarks.designs import FAMILIES, awkward, crossed, nested
from modelling.multilevel.design import build_design
from modelling.multilevel.engine import ordering, profiled, quadrature, updates
from modelling.multilevel.engine.laplace import Laplace
from modelling.multilevel.engine.profiled import Profiled
from modelling.multilevel.engine.quadrature import Quadrature
from modelling.multilevel.families.negative_binomial import rising
from modelling.multilevel.formula import parse_formula
from tests.multilevel.agreement import assert_exact_gradient

NESTED = "(1 | club:athlete) + (1 + x | club)"
CROSSED = "(1 + x | club:athlete) + (1 | club) + (1 + w || venue)"


def problem_of(table, levels, family):
    model = replace(parse_formula(f"y ~ x + w + {levels}"), family=family)
    return build_design(table, model).problem


@pytest.mark.parametrize("family", FAMILIES[:3])
@pytest.mark.parametrize("levels", [NESTED, CROSSED, "1"])
def test_laplace_gradient(squad, family, levels):
    assert_exact_gradient(Laplace(problem_of(squad(family), levels, family)))


def test_gradients_with_one_row_in_every_cell(squad):
    table = squad().drop_duplicates(["club", "athlete", "venue"])
    assert_exact_gradient(Laplace(problem_of(table, CROSSED, "poisson")))
    table = table.drop_duplicates(["club", "athlete"])
    assert_exact_gradient(Quadrature(problem_of(table, NESTED, "poisson"), [3, 3, 3]))


@pytest.mark.parametrize("reml", [False, True])
@pytest.mark.parametrize("levels", [NESTED, CROSSED])
def test_gaussian_gradient(squad, reml, levels):
    assert_exact_gradient(Profiled(problem_of(squad("gaussian"), levels, "gaussian"), reml, np.eye(3)))


@pytest.mark.parametrize("family", FAMILIES[:3])
@pytest.mark.parametrize("points", [[2, 2, 2], [5, 1, 3]])
def test_quadrature_gradient_is_exact_even_with_few_points(squad, family, points):
    assert_exact_gradient(Quadrature(problem_of(squad(family), NESTED, family), points))


def test_quadrature_is_the_same_in_small_pieces(squad, monkeypatch):
    problem = problem_of(squad(), NESTED, "poisson")
    whole = Quadrature(problem, [3, 3, 3])
    monkeypatch.setattr(quadrature, "_CHUNK", 1)
    monkeypatch.setattr(quadrature, "_KEPT", 1)
    one, other = (objective.at(whole.start(0.5), None) for objective in (whole, Quadrature(problem, [3, 3, 3])))
    assert other.value == pytest.approx(one.value, abs=1e-9)
    assert other.gradient == pytest.approx(one.gradient, abs=1e-8)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("levels", [NESTED, CROSSED])
def test_a_fit_is_the_same_with_its_rows_in_many_pieces(squad, family, levels, monkeypatch):
    whole = modelling.fit_multilevel(squad(family), f"y ~ x + offset(w) + {levels}", family)
    monkeypatch.setattr("modelling.multilevel.engine.problem._PIECE", 100)
    pieces = modelling.fit_multilevel(squad(family), whole.model)
    assert len(pieces.design.problem.pieces) == 4
    assert pieces.loglik == pytest.approx(whole.loglik, abs=1e-7)
    pd.testing.assert_series_equal(pieces.fitted, whole.fitted)


def test_quadrature_memory_does_not_follow_rows_times_points():
    case = nested(20_000, 10, "poisson", "(1 + x1 | g)")
    problem = build_design(case.table, parse_formula(case.formula)).problem
    objective = Quadrature(problem, [50, 50])
    tracemalloc.start()
    objective.at(objective.start(0.3), None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 2_500 * 8 / 20


def dense(fit, table):
    """X, Z, the effects' covariance, and each level's columns of Z, built the slow and obvious way."""
    blocks, covariances, spans = [], [], {}
    for name, matrix in fit.covariances.items():
        labels = table[name.split(":")].astype(str).agg(":".join, axis=1)
        z = table.assign(**{"(Intercept)": 1.0})[matrix.index].to_numpy()
        units = fit.group_effects(name).index
        start = sum(block.shape[1] for block in blocks)
        blocks += [z * (labels == unit).to_numpy()[:, None] for unit in units]
        covariances += [matrix.to_numpy()] * len(units)
        spans[name] = slice(start, start + len(units) * len(matrix))
    return np.c_[np.ones(len(table)), table[["x", "w"]]], np.hstack(blocks), linalg.block_diag(*covariances), spans


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize("levels", [NESTED, CROSSED, "(1 | club) + (1 | athlete) + (1 | venue)"])
def test_gaussian_results_are_those_of_dense_algebra(squad, levels, in_pieces, monkeypatch):
    if in_pieces:  # as a large model is: in rounds, and not as one dense block
        monkeypatch.setattr(ordering, "_ROUND_COST", 2_000)
        monkeypatch.setattr(updates, "_PANEL", 40)
    table = squad("gaussian")
    fit = modelling.fit_multilevel(table, f"y ~ x + w + {levels}", "gaussian", reml=False)
    x, z, prior, spans = dense(fit, table)
    total = z @ prior @ z.T + fit.dispersion**2 * np.eye(len(table))
    residual = table["y"].to_numpy() - x @ fit.coefficients["estimate"].to_numpy()
    assert fit.loglik == pytest.approx(stats.multivariate_normal(cov=total).logpdf(residual), abs=1e-8)

    gain = prior @ z.T @ np.linalg.inv(total)
    posterior = prior - gain @ z @ prior
    for name, span in spans.items():
        means, deviations = np.split(fit.group_effects(name).to_numpy(), 2, axis=1)
        assert means.ravel() == pytest.approx((gain @ residual)[span], abs=1e-8)
        assert deviations.ravel() ** 2 == pytest.approx(posterior.diagonal()[span], abs=1e-8)

    # Athletes at venues where they may never have been.
    moved = table.assign(venue=np.roll(table["venue"], 1))
    new_x, new_z, _, _ = dense(fit, moved)
    expected = new_x @ fit.coefficients["estimate"].to_numpy() + new_z @ gain @ residual
    assert fit.predict(moved)["expected"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("family", FAMILIES[:3])
def test_quadrature_is_the_brute_force_integral(squad, family):
    table = squad(family, rows=150)
    fit = modelling.fit_multilevel(table, "y ~ x + (1 | club/athlete)", family, quadrature=25)
    inner, outer = (matrix.iloc[0, 0] ** 0.5 for matrix in fit.covariances.values())
    grid = np.linspace(-7, 7, 141)
    log_weights = stats.norm.logpdf(grid) + np.log(grid[1] - grid[0])
    fixed = fit.coefficients["estimate"].to_numpy() @ [np.ones(len(table)), table["x"]]
    eta, y = fixed[:, None, None] + outer * grid[:, None] + inner * grid, table["y"].to_numpy()[:, None, None]
    if family == "binomial":
        density = stats.bernoulli.logpmf(y, special.expit(eta))
    elif family == "poisson":
        density = stats.poisson.logpmf(y, np.exp(eta))
    else:
        density = stats.nbinom.logpmf(y, fit.dispersion, fit.dispersion / (fit.dispersion + np.exp(eta)))
    loglik, effects = 0.0, fit.group_effects("club")
    for club, rows in table.groupby("club"):
        athletes = (density[own].sum(0) + log_weights for own in rows.groupby("athlete").groups.values())
        joint = sum(special.logsumexp(athlete, axis=1) for athlete in athletes) + log_weights
        loglik += special.logsumexp(joint)
        mean = special.softmax(joint) @ grid
        deviation = np.sqrt(special.softmax(joint) @ (grid - mean) ** 2)
        assert list(effects.loc[str(club)]) == pytest.approx([outer * mean, outer * deviation], abs=1e-5)
    assert fit.loglik == pytest.approx(loglik, abs=1e-5)


@pytest.mark.parametrize("shape", [1e-9, 1e-3, 0.5, 20.0])
def test_the_negative_binomial_series_holds_for_large_counts(shape):
    steps = np.arange(50_000.0)
    value, slope = rising(np.array([50_000.0]), np.ones(1), shape)
    assert value == pytest.approx(np.log1p(shape * steps).sum(), rel=1e-9)
    assert slope == pytest.approx((steps / (1 + shape * steps)).sum(), rel=1e-7)


def test_a_balanced_one_way_design_has_its_textbook_answers():
    groups, size = 9, 6
    rng = np.random.default_rng(3)
    y = rng.normal(size=(groups, 1)) + rng.normal(size=(groups, size))
    table = pd.DataFrame({"y": y.ravel(), "g": np.repeat(range(groups), size)})
    fit = modelling.fit_multilevel(table, "y ~ (1 | g)", "gaussian")
    between, within = size * y.mean(1).var(ddof=1), y.var(1, ddof=1).mean()
    errors = between**2 * 2 / (groups - 1), within**2 * 2 / (groups * (size - 1))
    assert list(fit.variances["estimate"]) == pytest.approx([(between - within) / size, within], rel=1e-5)
    assert list(fit.variances["se"]) == pytest.approx([sum(errors) ** 0.5 / size, errors[1] ** 0.5], rel=5e-3)
    assert fit.coefficients["df"].iloc[0] == pytest.approx(groups - 1, rel=5e-3)
    assert fit.coefficients["p"].iloc[0] == pytest.approx(stats.ttest_1samp(y.mean(1), 0).pvalue, rel=5e-3)


@pytest.mark.parametrize("seed", range(24))
def test_an_awkward_design_gives_one_answer_in_any_row_order(seed):
    case = awkward(seed)
    shuffled = case.table.sample(frac=1, random_state=seed)
    one, other = (
        modelling.fit_multilevel(t, case.formula, case.family, reml=case.reml) for t in (case.table, shuffled)
    )
    assert one.converged
    assert one.loglik == pytest.approx(other.loglik, abs=1e-4)
    assert one.variance_shares().sum() == pytest.approx(1)


def test_a_large_crossed_fit_by_average_information_is_the_fully_measured_one(monkeypatch):
    case = crossed(12_000, 2_500, 60, "gaussian")
    quick = modelling.fit_multilevel(case.table, case.formula, case.family)
    monkeypatch.setattr(profiled, "_MANY_EFFECTS", np.inf)
    full = modelling.fit_multilevel(case.table, case.formula, case.family)
    assert quick.loglik == pytest.approx(full.loglik, abs=1e-5)
    assert list(quick.variances["estimate"]) == pytest.approx(list(full.variances["estimate"]), rel=1e-3)
    assert list(quick.variances["se"]) == pytest.approx(list(full.variances["se"]), rel=0.02)
    assert quick.estimate.degrees == pytest.approx(full.estimate.degrees, rel=0.02)


def test_standard_errors_with_well_known_effects_are_the_fully_measured_ones(monkeypatch):
    case = nested(3_000, 6, "poisson", "(1 | g)")
    table, formula = case.table.assign(x5=case.table["g"].astype(int) ** 2), case.formula
    quick = modelling.fit_multilevel(table, formula, quadrature=1).estimate.covariance
    monkeypatch.setattr("modelling.multilevel.engine.laplace._WELL_KNOWN", 0)
    full = modelling.fit_multilevel(table, formula, quadrature=1).estimate.covariance
    assert not np.array_equal(quick, full)
    assert quick.diagonal() == pytest.approx(full.diagonal(), rel=2e-3)
