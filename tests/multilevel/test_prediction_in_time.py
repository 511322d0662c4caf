"""Predictions, tables and comparisons with curves and drift, against dense algebra."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from modelling import compare, fit_multilevel
from modelling.multilevel import reduced

DRIFT = "drift(day | athlete)"


def training(athletes=8, days=16, seed=0, bend=0.0):
    rng, parts = np.random.default_rng(seed), []
    for athlete in range(athletes):
        day = np.sort(rng.choice(200, days, replace=False))
        form = rng.multivariate_normal(np.zeros(days), 4 * np.exp(-np.abs(day - day[:, None]) / 60))
        parts.append(pd.DataFrame({"athlete": athlete, "day": day, "form": form + rng.normal(0, 2)}))
    table = pd.concat(parts, ignore_index=True)
    x = rng.uniform(-2, 2, len(table))
    return table.assign(x=x, y=40 + 0.5 * x + bend * x**2 + table["form"] + rng.normal(size=len(table)))


@pytest.mark.parametrize("few_points", [0, 150])
def test_paths_between_and_beyond_the_rows_are_those_of_kriging(few_points, monkeypatch):
    monkeypatch.setattr(reduced, "_FEW_POINTS", few_points)
    table = training()
    fit = fit_multilevel(table, f"y ~ x + (1 | athlete) + {DRIFT}", "gaussian")
    drift, level = fit.drifts.loc[DRIFT], fit.covariances["athlete"].iloc[0, 0]
    days = [-30, 50.25, 50.5, 50.75, 120.5, 210, 220, 230, 260, 5000]
    rows = pd.DataFrame({"athlete": np.repeat([0, 99], len(days)), "day": days * 2, "x": 1.0})

    def shared(one, other):
        gaps = np.abs(np.subtract.outer(one["day"].to_numpy(), other["day"].to_numpy()))
        same = np.equal.outer(one["athlete"].to_numpy(), other["athlete"].to_numpy())
        return same * (level + drift["sd"] ** 2 * 0.5 ** (gaps / drift["half_life"]))

    x, new_x = (own.assign(one=1)[["one", "x"]].to_numpy() for own in (table, rows))
    inverse = np.linalg.inv(shared(table, table) + fit.dispersion**2 * np.eye(len(table)))
    beta, gain = fit.coefficients["estimate"].to_numpy(), shared(rows, table) @ inverse
    effects, left = gain @ (table["y"] - x @ beta), new_x - gain @ x
    assert fit.predict(rows)["expected"].to_numpy() == pytest.approx(new_x @ beta + effects)
    assert fit.effects_in(rows)["estimate"].to_numpy() == pytest.approx(effects, abs=1e-8)

    # Any mixture of the rows has the right variance, so their whole covariance is right.
    exact = shared(rows, rows) - gain @ shared(table, rows) + left @ np.linalg.solve(x.T @ inverse @ x, left.T)
    weights = np.random.default_rng(0).normal(size=(30, len(rows)))
    system, sums = fit._inference.spread.reduced, fit._sums(rows, None).weighted(reduced.sparse.csr_array(weights))
    split = system.split(sums)
    variance = ((split.loadings @ system.fitted_root) ** 2).sum(axis=1) + system.private_variance(sums, split)
    variance += sum(reduced.unseen_variance(sums.unseen[part.index], part.term.lower[None])[0] for part in system.few)
    assert variance == pytest.approx((weights @ exact * weights).sum(axis=1), rel=1e-5)
    spread = np.sqrt((fit.draws(rows, 8000) @ weights.T).var(axis=0))
    assert spread == pytest.approx(fit.weighted_sums(rows, weights)["se"].to_numpy(), rel=0.06)


def test_a_drift_is_in_the_tables_and_can_be_named():
    table = training()
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(table["day"], unit="D")
    fit = fit_multilevel(table, f"y ~ x + (1 | athlete) + {DRIFT}", "gaussian")
    drift, own = fit.drifts.loc[DRIFT], fit.variances.loc[DRIFT].droplevel("with")
    assert list(own.loc["variance"]) == pytest.approx([drift["sd"] ** 2, 2 * drift["sd"] * drift["sd_se"]])
    assert own.loc["half-life in days", "estimate"] == drift["half_life"]
    parts = np.array([fit.covariances["athlete"].iloc[0, 0], drift["sd"] ** 2, fit.dispersion**2])
    assert list(fit.variance_shares()) == pytest.approx(list(parts / parts.sum()))
    separate = [fit.effects_in(table, [name])["estimate"] for name in ("athlete", DRIFT)]
    assert list(sum(separate)) == pytest.approx(list(fit.fitted - fit.predict(table, [])["expected"]))
    averages = sum(separate).groupby(table["athlete"]).mean()
    assert list(fit.unit_effects("athlete")["estimate"]) == pytest.approx(list(averages))
    intervals = fit.variance_intervals(20).loc[DRIFT]
    assert (intervals["lower"] < intervals["upper"]).all()


def test_new_paths_are_simulated_with_the_fitted_memory():
    table = training()
    fit = fit_multilevel(table, f"y ~ x + {DRIFT}", "gaussian")
    drift, day = fit.drifts.loc[DRIFT], table["day"].to_numpy()[:16]
    exact = drift["sd"] ** 2 * 0.5 ** (np.abs(day - day[:, None]) / drift["half_life"]) + fit.dispersion**2 * np.eye(16)
    assert np.cov(fit.simulate(3000).iloc[:16]) == pytest.approx(exact, abs=0.1 * exact[0, 0])


def test_a_curve_is_a_predictor():
    table = training(bend=1.5)
    fit, rows = fit_multilevel(table, "y ~ s(x) + (1 | athlete)", "gaussian"), pd.DataFrame({"x": [-1.5, 0, 1.5]})
    bend = fit.weighted_sums(rows, [0.5, -1, 0.5], levels=[]).iloc[0]
    assert bend["lower"] < 1.5 * 1.5**2 < bend["upper"]
    assert fit.curves.loc["s(x)", "p"] < 1e-6
    assert fit.term_tests["s(x)"] < 1e-6
    assert list(fit.variance_shares().index) == ["athlete", "Residual"]
    population = fit.predict(table, levels=[])["expected"]
    assert np.corrcoef(fit.simulate(200).mean(axis=1), population)[0, 1] > 0.98
    assert (
        fit.r_squared["marginal"] > 3 * fit_multilevel(table, "y ~ x + (1 | athlete)", "gaussian").r_squared["marginal"]
    )


def test_a_line_is_seldom_called_curved():
    rng = np.random.default_rng(0)
    tables = (pd.DataFrame({"x": rng.uniform(size=60), "y": rng.normal(size=60)}) for _ in range(100))
    p = np.array([fit_multilevel(table, "y ~ s(x)", "gaussian").curves["p"].iloc[0] for table in tables])
    assert (p < 0.05).mean() < 0.11
    assert 0.35 < (p < 0.5).mean() < 0.65


def test_curves_and_drift_are_tested_against_the_models_without_them():
    table, formulas = training(bend=1.0), ["y ~ x", "y ~ s(x)", f"y ~ s(x) + {DRIFT}"]
    result = compare({text: fit_multilevel(table, text, "gaussian") for text in formulas})
    assert list(result["against"][1:]) == formulas[:-1]
    assert list(result["df"][1:]) == [1, 2]
    assert (result["p"][1:] < 0.01).all()


@pytest.mark.parametrize("name", ["curve, contraception", "curve, fouls"])
def test_a_predicted_curve_is_near_mgcvs(shared, name):
    cases = json.loads((shared / "reference" / "time_and_families.json").read_text())
    case = next(case for case in cases if case["name"] == name)
    fit = fit_multilevel(pd.read_csv(shared / "data" / case["file"]), case["formula"], case["family"])
    curve = case["curve"]
    own = fit.contrast(pd.DataFrame({curve["column"]: curve["at"]}), levels=[])
    assert np.abs((own["estimate"] - curve["link"]) / curve["se"]).max() < 0.5
    assert list(own["se"]) == pytest.approx(curve["se"], rel=0.3)


@pytest.mark.parametrize("days", [12, 40])
def test_a_predictor_of_few_paths_has_their_degrees_of_freedom(days):
    table = training(athletes=6, days=days)
    table = table.assign(w=table["athlete"] % 2, y=np.random.default_rng(0).poisson(np.exp(1 + table["form"] / 5)))
    degrees = fit_multilevel(table, f"y ~ s(x) + w + {DRIFT}").coefficients["df"]
    assert degrees["w"] == pytest.approx(4, abs=1)
    assert degrees["x"] > 50


def test_a_forecast_is_near_the_exact_average_over_the_size_and_the_half_life():
    rng, days, paths = np.random.default_rng(4), np.arange(20), 4
    gaps = np.abs(np.append(days, 27)[:, None] - days)
    y = rng.multivariate_normal(0 * days, 0.5 ** (gaps[:-1] / 8) + np.eye(20), paths, method="cholesky")
    table = pd.DataFrame({"athlete": np.repeat(np.arange(paths), 20), "day": np.tile(days, paths), "y": y.ravel()})
    fit = fit_multilevel(table, f"y ~ {DRIFT}", "gaussian")

    # For each τ/σ and half-life: the posterior weight, and kriging's forecast of the first path, which has a t law.
    weights, means, deviations, degrees = [], [], [], y.size - 1
    for tau, half_life in product(np.linspace(0.05, 4, 40), np.geomspace(1, 3 * 19, 20)):
        shared = tau**2 * 0.5 ** (gaps / half_life)
        inverse = np.linalg.inv(shared[:-1] + np.eye(20))
        information, gain = paths * inverse.sum(), shared[-1] @ inverse
        level = (y @ inverse).sum() / information
        squares = ((y - level) @ inverse * (y - level)).sum()
        prior = tau / np.sqrt(tau**2 + 1 / 3) / (tau**2 + 1)
        weights.append(prior * np.sqrt(np.linalg.det(inverse) ** paths / information / squares**degrees))
        means.append(level + gain @ (y[0] - level))
        variance = tau**2 - gain @ shared[-1] + (1 - gain.sum()) ** 2 / information
        deviations.append(np.sqrt(variance * squares / degrees))
    forecast = stats.t(degrees, np.array(means), np.array(deviations))
    exact = [
        optimize.brentq(lambda b, p=p: np.average(forecast.cdf(b), weights=weights) - p, -9, 9) for p in (0.025, 0.975)
    ]
    own = fit.predict(pd.DataFrame({"athlete": [0], "day": 27})).iloc[0]
    assert [own["lower"], own["upper"]] == pytest.approx(exact, abs=0.025 * (exact[1] - exact[0]))
