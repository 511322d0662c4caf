"""Against other software, brute force and a plain loop."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, softmax
from scipy.stats import f as f_distribution
from scipy.stats import multivariate_normal

from benchmarks.race_designs import SPRINT_STAGES, complete_rowing
from benchmarks.race_plain import plain_chain
from modelling import fit_error_stage, fit_sequential
from modelling.sequential.score_error import Rule


def assert_matches(stage, expected):
    table = stage.coefficients
    assert list(table.index) == expected["terms"]
    assert stage.loglik == pytest.approx(expected["loglik"], abs=0.005)
    assert (np.abs(table.estimate - expected["estimate"]) < 0.02 * table.se).all()
    assert table.se.tolist() == pytest.approx(expected["se"], rel=0.02)


def test_the_error_stage_matches_brute_force(shared):
    case = json.loads((shared / "reference/sequential.json").read_text())
    table = pd.read_csv(shared / "data" / case["file"])
    stage = fit_error_stage(table, case["outcome"], case["score"], case["score_variance"], case["covariates"])
    assert_matches(stage, case)
    assert stage.true_score_mean == pytest.approx(case["true_score_mean"], abs=1e-4)
    assert stage.true_score_variance == pytest.approx(case["true_score_variance"], abs=1e-4)
    x = np.vstack([np.ones(len(table)), table[case["covariates"]].T])
    scores = stage.scores(x, table.score.to_numpy()[None], stage.error)
    assert scores[0, :5] == pytest.approx(case["next_score_of_first_five_races"], abs=1e-4)


@pytest.mark.parametrize("method", ["naive", "sequential"])
def test_fields_match_clogit(shared, method):
    case = json.loads((shared / "reference/field_races.json").read_text())
    boats = complete_rowing(pd.read_csv(shared / "data" / case["file"]))
    model = fit_sequential(boats, "won", {time: [time] for time in case[method]}, "race", method, replicates=20)
    assert model.n_races == case["races"]
    for name, expected in case[method].items():
        assert_matches(model.stages[name], expected)


def test_the_batched_bootstrap_equals_a_plain_loop(duels):
    model = fit_sequential(duels, "won", SPRINT_STAGES, replicates=20, seed=3, correlated=False)
    expected = plain_chain(duels, "won", SPRINT_STAGES, np.random.default_rng(3).exponential(size=(20, len(duels))))
    assert model.win_probability(duels).to_numpy() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("size", [4, 11])
def test_a_fields_likelihood_and_chances_match_monte_carlo(fields, size):
    table = fields([size] * 40)
    model = fit_sequential(table, "won", {"1": ["a", "noise"], "2": ["b", "c"]}, "race", replicates=50, correlated=True)
    stage, rows = model.stages["2"], model.training.layout.rows.reshape(size, -1)
    beta, b, gamma, variance = (part[0] for part in stage.error_model.split(stage.optimum.theta))
    basis = np.linalg.svd(np.eye(size) - 1 / size)[0][:, :-1]
    draws, loglik, chances = np.random.default_rng(0).normal(size=(20_000, size - 1)), 0, model.win_probability(table)
    for race, own in enumerate(rows.T):
        x, z = table.loc[own, ["b", "c"]].to_numpy(), basis.T @ model.fitted["1"].reshape(size, -1)[:, race]
        axes = stage.error.directions[0][..., race] @ basis
        error = axes.T * stage.error.of_block(0, stage.error.variance)[:, race] @ axes
        prior, total = basis.T @ x @ gamma, variance * np.eye(size - 1) + error
        moved = axes[(axes @ error * axes).sum(axis=1) > 0.01 * np.linalg.eigvalsh(error)[-1]]
        assert len(moved) <= 2  # two covariates made the score
        gain = variance * np.linalg.inv(total)
        spreads, turn = np.linalg.eigh(gain @ error)
        t = prior + gain @ (z - prior) + np.vstack([draws, -draws]) * np.sqrt(spreads.clip(0)) @ turn.T
        chance = softmax(x @ beta + b * t @ basis.T, axis=1).mean(axis=0)
        assert chances.loc[own, "2"].to_numpy() == pytest.approx(chance, abs=2e-3)
        loglik += np.log(chance[0]) + multivariate_normal(moved @ prior, moved @ total @ moved.T).logpdf(moved @ z)
    assert stage.loglik == pytest.approx(loglik, abs=0.02)


@pytest.mark.parametrize("sizes", [None, [2, 3, 6, 12] * 15])
def test_the_gradient_is_exact(duels, fields, sizes):
    given = (
        (duels, "won", SPRINT_STAGES) if sizes is None else (fields(sizes), "won", {"1": "a", "2": ["b", "c"]}, "race")
    )
    model = fit_sequential(*given, replicates=30, correlated=True)
    stage, score = list(model.stages.values())[1], next(iter(model.fitted.values()))
    theta, steps = stage.optimum.theta + 0.1, 1e-6 * np.eye(len(stage.theta))
    up, down = (stage.error_model.at(theta + sign * steps, score, Rule())[0] for sign in (1, -1))
    assert stage.error_model.at(theta, score, Rule())[1][0] == pytest.approx((up - down) / 2e-6, rel=1e-5, abs=1e-5)


def test_zero_error_variance_gives_the_sequential_model(duels):
    stages = dict(list(SPRINT_STAGES.items())[:2])
    model = fit_sequential(duels, "won", stages, method="sequential", replicates=20)
    table = duels.assign(z=logit(model.win_probability(duels)["500 m"]), s2=0.0)
    stage = fit_error_stage(table, "won", "z", "s2", stages["450 m"])
    pd.testing.assert_frame_equal(stage.coefficients, model.stages["450 m"].coefficients, atol=1e-4)


def test_the_correlated_model_recovers_what_the_papers_misses():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    t = 0.5 + x + rng.normal(0, 0.8, len(x))
    table = pd.DataFrame(
        {"x": x, "z": t + rng.normal(0, 0.7, len(x)), "s2": 0.49, "won": rng.logistic(size=len(x)) < t}
    )
    paper, tested = (fit_error_stage(table, "won", "z", "s2", ["x"], correlated) for correlated in (False, None))
    assert tested.correlated
    assert tested.coefficients.estimate[["score", "x"]].tolist() == pytest.approx([1, 0], abs=0.08)
    assert paper.coefficients.estimate["x"] > 0.3


def test_the_independence_test_is_the_regression_f_test(duels):
    table = duels.assign(z=50 * duels.speed_ratio, s2=0.05)
    stage = fit_error_stage(table, "won", "z", "s2", ["acceleration_450m"])
    r2 = table.z.corr(table.acceleration_450m) ** 2
    assert stage.independence_p == pytest.approx(f_distribution.sf(365 * r2 / (1 - r2), 1, 365))
