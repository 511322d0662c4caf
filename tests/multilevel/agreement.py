"""What it takes for a fit to agree with another program's."""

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
