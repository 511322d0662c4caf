"""The same model in Formline and in glmm, each from a DataFrame to standard errors."""

import warnings
from typing import Any

import glmm
import numpy as np

import modelling
from benchmarks.designs import Case


def ours(case: Case, quadrature: int | str = 1) -> float:
    """The log-likelihood."""
    fit = modelling.fit_multilevel(case.table, case.formula, case.family, quadrature, case.reml)
    assert np.isfinite(fit.coefficients["se"]).all()
    return fit.loglik


def theirs(case: Case, quadrature: int = 1) -> float:
    """The log-likelihood. The Wald option keeps glmm to one fit."""
    options: dict[str, Any] = {"reml": case.reml} if case.family == "gaussian" else {"nagq": quadrature}
    with warnings.catch_warnings(action="ignore"):
        fit = glmm.fit(case.table, case.formula, case.family.replace("_", ""), anova_test="Wald", **options)
    return float(fit.loglik)
