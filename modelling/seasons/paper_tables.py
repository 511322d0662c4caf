"""A fit's tables, laid out as in Camilleri and Farrugia's paper."""

import pandas as pd

from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.variances import RESIDUAL
from modelling.numerics import Progress
from modelling.seasons.words import level_words, method_note

_REPLICATES = 400


def parameter_table(fit: MultilevelFit) -> pd.DataFrame:
    """The paper's Tables 2, 4 and 6: coefficients, then the offset, then variances."""
    design = fit.design
    rest: dict[str, dict[str, float]] = {}
    if fit.model.offsets:
        rest["offset (mean)"] = {"estimate": float(pd.Series(design.offset(design.source)).mean())}
    if fit.model.family != "gaussian":
        rest["Level-1 variance (set to 1)"] = {"estimate": 1.0}
    for (level, effect, other), row in zip(fit.variances.index, fit.variances.to_dict("records"), strict=True):
        kind = f"covariance: {effect}, {other}" if other else f"variance: {effect}"
        rest[f"Level-1 {effect}" if level == RESIDUAL else f"{level} {kind}"] = {str(k): v for k, v in row.items()}
    return pd.concat([fit.coefficients, pd.DataFrame.from_dict(rest, orient="index")]).rename_axis("parameter")


def paper_tables(fit: MultilevelFit) -> dict[str, Finding]:
    """The parameters, then each level's posterior means and standard deviations, under short names."""
    method = method_note(fit)
    summary = f"Log-likelihood {fit.loglik:,.1f}, AIC {fit.aic:,.1f}, BIC {fit.bic:,.1f}. {fit.method}"
    tables = {"parameters": Finding("Parameter estimates", None, parameter_table(fit), summary, method)}
    for i, level in enumerate(fit.design.levels):
        headline = f"Posterior means and standard deviations for each {level_words(level.group)}"
        tables[f"units_{i + 1}"] = Finding(headline, table=fit.group_effects(level.name), method=method)
    return tables


def variance_intervals(fit: MultilevelFit, progress: Progress) -> Finding:
    table = fit.variance_intervals(_REPLICATES, progress=progress).reset_index()
    detail = f"95% percentile intervals from {_REPLICATES} refits to responses simulated from this model."
    return Finding("Variances and their intervals", table=table, detail=detail, method=method_note(fit))
