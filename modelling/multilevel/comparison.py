"""Several models side by side, and the stepwise removal of predictors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from math import comb

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from modelling.errors import InputError
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.multilevel.specification import Specification, Term, term_name
from modelling.numerics import Progress, silent


def compare(fits: Mapping[str, MultilevelFit]) -> pd.DataFrame:
    """One row a model, on the rows common to all and by maximum likelihood; `note` says what was refitted.

    `lr`, `df` and `p` test each model against the largest of the others that it contains (`against`).
    """
    common = comparable(fits)
    rows = []
    for name, fit in common.items():
        row = {"n_obs": fit.n_obs, "parameters": fit.n_parameters, "loglik": fit.loglik, "aic": fit.aic, "bic": fit.bic}
        inner = [other for other in common if _contains(fit, common[other])]
        against = max(inner, key=lambda other: common[other].n_parameters, default=None)
        lr, df, p = (np.nan,) * 3 if against is None else likelihood_ratio(fit, common[against])
        changes = [f"on the {fit.n_obs:,} rows common to all"] * (fit.n_obs < fits[name].n_obs)
        changes += ["by maximum likelihood (ML)"] * (fit.model.reml != fits[name].model.reml)
        note = " ".join([*([f"Refitted {' and '.join(changes)}."] if changes else []), *fit.faults])
        rows.append({**row, "against": against, "lr": lr, "df": df, "p": p, "note": note})
    table = pd.DataFrame(rows, index=pd.Index(list(common), name="model"))
    table.insert(5, "delta_aic", table["aic"] - table["aic"].min())
    return table


def comparable(fits: Mapping[str, MultilevelFit]) -> dict[str, MultilevelFit]:
    """The same models, refitted where need be so that their likelihoods can be compared."""
    if not fits:
        raise InputError("There are no models to compare. Fit one first.")
    kinds = {(fit.model.response, fit.model.family == "gaussian") for fit in fits.values()}
    if len(kinds) > 1:
        raise InputError(
            "Models can be compared only if they have the same response, and all or none of them is Gaussian. "
            "Remove the odd one out."
        )
    keys = {name: _row_keys(fit.design.table) for name, fit in fits.items()}
    shared = reduce(pd.Index.intersection, (keys[name][fit.design.used] for name, fit in fits.items()))
    common, responses = {}, []
    for name, fit in fits.items():
        rows, restricted = keys[name].get_indexer(shared), fit.model.family == "gaussian" and fit.model.reml
        responses.append(fit.design.table[fit.model.response.column].to_numpy()[rows])
        if not len(shared) or not np.array_equal(responses[0], responses[-1]):
            raise InputError(f"'{name}' was fitted to different data from the first model. Fit them to one table.")
        if restricted or len(shared) < fit.n_obs:
            fit = fit_multilevel(fit.design.table.iloc[rows], fit.model, reml=False if restricted else None)
        common[name] = fit
    return common


def likelihood_ratio(outer: MultilevelFit, inner: MultilevelFit) -> tuple[float, int, float]:
    """The statistic, its degrees of freedom and its p-value.

    Each added variance is zero half the time when the smaller model is true, so the statistic follows a
    binomial mixture of χ² distributions. That is exact for one added variance, and approximate for more.
    """
    statistic, df = max(2 * (outer.loglik - inner.loglik), 0.0), outer.n_parameters - inner.n_parameters
    bounded = _variance_count(outer) - _variance_count(inner)
    tails = [chdtrc(df - j, statistic) if df > j else 0.0 for j in range(bounded + 1)]
    p = sum(comb(bounded, j) * tail for j, tail in enumerate(tails)) / 2**bounded
    return statistic, df, float(p) if statistic > 1e-4 else 1.0


@dataclass(frozen=True)
class Simplification:
    model: Specification
    dropped: pd.DataFrame  # the predictors in the order they went, with the p-value of each


def drop_stepwise(fit: MultilevelFit, threshold: float = 0.05, progress: Progress = silent) -> Simplification:
    """Drop the weakest predictor and refit on the same rows, until every p-value is under `threshold`.

    A predictor stays while it has a random slope or is part of an interaction.
    """
    rows, dropped, count = fit.rows, {}, len(fit.model.fixed.terms)
    while tests := _tests(fit):
        weakest = max(tests, key=tests.__getitem__)
        if tests[weakest] < threshold:
            break
        dropped[term_name(weakest)] = tests[weakest]
        progress(len(dropped) / count, f"Dropping {term_name(weakest)}")
        fixed = replace(fit.model.fixed, terms=tuple(term for term in fit.model.fixed.terms if term != weakest))
        fit = fit_multilevel(rows, replace(fit.model, fixed=fixed))
    return Simplification(fit.model, pd.DataFrame({"p": pd.Series(dropped, dtype=float)}).rename_axis("predictor"))


def _tests(fit: MultilevelFit) -> dict[Term, float]:
    """The p-value of each term that may go."""
    tests = fit.term_tests
    return {term: float(tests[term_name(term)]) for term in _removable(fit.model)}


def _removable(model: Specification) -> list[Term]:
    slopes = {frozenset(term) for level in model.random for term in level.effects.terms}
    terms = model.fixed.terms
    return [t for t in terms if frozenset(t) not in slopes and not any(set(t) < set(other) for other in terms)]


def _row_keys(table: pd.DataFrame) -> pd.Index:
    return table.index if table.index.is_unique else pd.RangeIndex(len(table))


def _variance_count(fit: MultilevelFit) -> int:
    return sum(len(level.effects) for level in fit.design.levels) + (fit.model.family == "negative_binomial")


def _parts(fit: MultilevelFit) -> set[object]:
    """Everything that a model estimates, in a form that two models can share."""
    parts: set[object] = {frozenset(term) for term in fit.model.fixed.terms}
    parts |= {"intercept"} if fit.model.fixed.intercept else set()
    parts |= {"poisson", fit.model.family} if fit.model.family == "negative_binomial" else {fit.model.family}
    for level in fit.design.levels:
        parts |= {(frozenset(level.group), a.name, b.name) for block in level.blocks for a in block for b in block}
    return parts


def _contains(outer: MultilevelFit, inner: MultilevelFit) -> bool:
    same_offsets = set(outer.model.offsets) == set(inner.model.offsets)
    return same_offsets and outer.n_parameters > inner.n_parameters and _parts(inner) < _parts(outer)
