"""The same model in Formline and in glmm, each from a DataFrame to standard errors."""

import warnings
from collections.abc import Callable
from statistics import median
from time import process_time
from typing import Any

import glmm
import numpy as np

import modelling
from benchmarks.designs import Case


def cpu_timed(job: Callable[[], float], budget: float = 1.0) -> tuple[float, float]:
    """The median CPU seconds of the runs that fit in `budget`, and the result."""
    times: list[float] = []
    while not times or sum(times) < budget:
        start = process_time()
        result = job()
        times.append(process_time() - start)
    return median(times), result


def ours(case: Case, quadrature: int | str = 1, intervals: bool = True) -> float:
    """The log-likelihood. Without `intervals` it stops at standard errors, and makes no allowance for few units."""
    fit = modelling.fit_multilevel(
        case.table, case.formula, case.family, quadrature=quadrature, reml=case.reml, zero_inflated=case.zero_inflated
    )
    assert np.isfinite((fit.coefficients["se"] if intervals else fit.coefficient_covariance).to_numpy()).all()
    return fit.loglik


def theirs(case: Case, quadrature: int = 1) -> float:
    """The log-likelihood. The Wald option keeps glmm to one fit."""
    options: dict[str, Any] = {"reml": case.reml} if case.family == "gaussian" else {"nagq": quadrature}
    with warnings.catch_warnings(action="ignore"):
        fit = glmm.fit(case.table, case.formula, case.family.replace("_", ""), anova_test="Wald", **options)
    return float(fit.loglik)
