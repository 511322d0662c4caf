"""What it takes for a fit to agree with another program's, and a gradient with its function."""

import numpy as np
import pytest


def assert_agrees(fit, case, variances):
    """Log-likelihood within 0.005, estimates within 0.02 standard errors, the rest within 2%."""
    terms = fit.coefficients
    assert fit.converged
    assert list(terms.index) == case["terms"]
    if case["loglik"] is not None:
        assert fit.loglik == pytest.approx(case["loglik"], abs=0.005)
    assert np.abs((terms["estimate"] - case["estimate"]) / case["se"]).max() < 0.02
    assert list(terms["se"]) == pytest.approx(case["se"], rel=0.02)
    own = np.concatenate([np.diag(matrix) for matrix in fit.covariances.values()])
    assert list(own) == pytest.approx(variances, rel=0.02, abs=1e-4)
    assert fit.dispersion == (case["dispersion"] and pytest.approx(case["dispersion"], rel=0.02))


def assert_exact_gradient(objective, spread=0.6):
    """Against central differences, at a point near the objective's start."""
    start = objective.start(spread)
    at = start + np.random.default_rng(1).normal(0, 0.1, len(start))
    point, steps = objective.at(at, None), 1e-5 * np.eye(len(at))
    differences = [(objective.at(at + s, point).value - objective.at(at - s, point).value) / 2e-5 for s in steps]
    assert point.gradient == pytest.approx(differences, rel=1e-5, abs=1e-4)
