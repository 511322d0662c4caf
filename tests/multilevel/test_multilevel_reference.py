"""Fits of outside data against other programs and brute-force integration."""

import json

import numpy as np
import pandas as pd
import pytest

import modelling
from tests.multilevel.agreement import assert_agrees


def load(shared, name, position, count):
    cases = json.loads((shared / "reference" / name).read_text())
    assert len(cases) == count
    return cases[position], pd.read_csv(shared / "data" / cases[position]["file"])


@pytest.mark.parametrize("position", range(16))
def test_a_reference_fit_matches(shared, position):
    case, table = load(shared, "multilevel.json", position, 16)
    fit = modelling.fit_multilevel(table, case["formula"], case["family"], case["quadrature"], case["reml"])
    assert fit.n_obs == case["rows"]
    assert_agrees(fit, case, [v for matrix in case["covariance"].values() for v in np.diag(matrix)])
    for own, theirs in zip(fit.covariances.values(), case["covariance"].values(), strict=False):
        if len(theirs) > 1:
            assert own.to_numpy() == pytest.approx(np.array(theirs), rel=0.02, abs=1e-4)


@pytest.mark.parametrize("position", range(2))
def test_default_settings_reach_the_true_maximum(shared, position):
    case, table = load(shared, "nested_quadrature.json", position, 2)
    fit = modelling.fit_multilevel(table, case["formula"], case["family"])
    assert fit.converged
    assert f"quadrature with {fit.quadrature} points" in fit.method
    assert fit.loglik == pytest.approx(case["loglik"], abs=0.02)
    assert list(fit.coefficients["estimate"]) == pytest.approx(case["estimate"], abs=0.01)
    for level, matrix in case["covariance"].items():
        assert fit.covariances[level].to_numpy() == pytest.approx(np.array(matrix), rel=0.03)


def test_the_default_finds_the_variance_that_laplace_overstates(shared):
    case, table = load(shared, "multilevel.json", 12, 16)
    fit = modelling.fit_multilevel(table, case["formula"], "binomial")
    assert fit.covariances["patientID"].iloc[0, 0] == pytest.approx(case["covariance"]["patientID"][0][0], rel=0.01)
