"""A fit's tables, laid out as in Camilleri and Farrugia's paper."""

import pandas as pd

from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.variances import RESIDUAL
from modelling.numerics import Progress
from modelling.seasons.study import Study

_REPLICATES = 400


def parameter_table(fit: MultilevelFit) -> pd.DataFrame:
    """The paper's Tables 2, 4 and 6: coefficients, then the offset, then variances."""
    rest: dict[str, dict[str, float]] = {}
    if fit.model.offsets:
        rest["offset (mean)"] = {"estimate": float(fit.observed["offset"].mean())}
    if fit.family.support in ("count", "hits"):
        rest["Level-1 variance (set to 1)"] = {"estimate": 1.0}
    for (level, effect, other), row in zip(fit.variances.index, fit.variances.to_dict("records"), strict=True):
        name = f"{level} variance: {effect}"
        if level == RESIDUAL:
            name = f"Level-1 {effect}"
        elif other:
            name = f"{level} covariance: {effect}, {other}"
        elif level not in fit.covariances:
            name = f"{level}: {effect}"
        rest[name] = {str(column): value for column, value in row.items()}
    return pd.concat([fit.coefficients, pd.DataFrame.from_dict(rest, orient="index")]).rename_axis("parameter")


def paper_tables(study: Study) -> dict[str, Finding]:
    """The parameters, then each level's posterior means and standard deviations, under short names."""
    fit = study.fit
    summary = f"Log-likelihood {fit.loglik:,.1f}, AIC {fit.aic:,.1f}, BIC {fit.bic:,.1f}. {fit.method}"
    parameters = Finding("Parameter estimates", table=parameter_table(fit), detail=summary, method=study.method)
    tables = {"parameters": parameters}
    for number, level in enumerate(fit.levels, start=1):
        headline = f"Posterior means and standard deviations for each {study.level_words(level.group)}"
        tables[f"units_{number}"] = Finding(headline, table=fit.group_effects(level.name), method=study.method)
    return tables


def variance_intervals(study: Study, progress: Progress) -> Finding:
    table = study.fit.variance_intervals(_REPLICATES, progress=progress).reset_index()
    detail = f"95% percentile intervals from {_REPLICATES} refits to responses simulated from this model."
    return Finding("Variances and their intervals", table=table, detail=detail, method=study.method)
