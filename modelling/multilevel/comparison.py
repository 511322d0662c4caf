"""Several models side by side, and the stepwise removal of predictors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from math import comb

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from modelling.errors import InputError
from modelling.multilevel.families import FAMILIES, find_family
from modelling.multilevel.families.base import Integrated
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.multilevel.specification import Specification, Term, Variable, term_name
from modelling.numerics import Progress, silent

_FEW_DEGREES = 60  # below this the likelihood ratio's χ² distribution flatters a predictor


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
        lr, df, p = (np.nan, np.nan, np.nan) if against is None else likelihood_ratio(fit, common[against])
        rows.append({**row, "against": against, "lr": lr, "df": df, "p": p, "note": _note(fits[name], fit)})
    table = pd.DataFrame(rows, index=pd.Index(list(common), name="model"))
    table.insert(5, "delta_aic", table["aic"] - table["aic"].min())
    return table


def _note(given: MultilevelFit, compared: MultilevelFit) -> str:
    changes = []
    if compared.n_obs < given.n_obs:
        changes.append(f"on the {compared.n_obs:,} rows common to all")
    if given.restricted:
        changes.append("by maximum likelihood (ML)")
    sentences = [f"Refitted {' and '.join(changes)}."] if changes else []
    return " ".join([*sentences, *compared.faults])


def likelihood_kind(model: Specification) -> tuple[Variable, bool]:
    """Models can be compared if this is the same: the response, and whether it has a density rather than a chance."""
    return model.response, find_family(model.family).support in ("real", "positive")


def comparable(fits: Mapping[str, MultilevelFit]) -> dict[str, MultilevelFit]:
    """The same models, refitted where need be so that their likelihoods can be compared."""
    if not fits:
        raise InputError("There are no models to compare. Fit one first.")
    if len({likelihood_kind(fit.model) for fit in fits.values()}) > 1:
        raise InputError(
            "Models can be compared only if they have the same response, and all or none of them take it as a "
            "measurement (Gaussian or gamma). Remove the odd one out."
        )
    keys = {name: _row_keys(fit.design.table) for name, fit in fits.items()}
    shared = reduce(pd.Index.intersection, (keys[name][fit.design.used] for name, fit in fits.items()))
    common, responses = {}, []
    for name, fit in fits.items():
        rows, restricted = keys[name].get_indexer(shared), fit.restricted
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
    Where only predictors are added and few units bear on them, the p-value is the larger fit's own F test.
    """
    statistic, df = max(2 * (outer.loglik - inner.loglik), 0.0), outer.n_parameters - inner.n_parameters
    added = [term for term in outer.model.fixed.terms if frozenset(term) not in _parts(inner)]
    if added and outer.levels and _parts(outer) - _parts(inner) == set(map(frozenset, added)):
        p, degrees = outer.joint_test(added)
        if degrees < _FEW_DEGREES:
            return statistic, df, p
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

    A predictor stays while it has a random slope or a curve, or is part of an interaction.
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
    slopes |= {frozenset([variable]) for variable in model.smooths}
    return [t for t in terms if frozenset(t) not in slopes and not any(set(t) < set(other) for other in terms)]


def _row_keys(table: pd.DataFrame) -> pd.Index:
    return table.index if table.index.is_unique else pd.RangeIndex(len(table))


def _variance_count(fit: MultilevelFit) -> int:
    """The parameters that cannot fall below zero."""
    own = len(fit.family.roots) if isinstance(fit.family, Integrated) else 0
    return sum(len(level.effects) for level in fit.levels) + len(fit.model.drifts) + len(fit.model.smooths) + own


def _parts(fit: MultilevelFit) -> set[object]:
    """Everything that a model estimates, in a form that two models can share."""
    model = fit.model
    parts: set[object] = {frozenset(term) for term in model.fixed.terms}
    parts |= {frozenset([variable]) for variable in model.smooths} | {("curve", variable) for variable in model.smooths}
    parts |= {("drift", drift.time, frozenset(drift.group)) for drift in model.drifts}
    # A family contains the one that it widens.
    parts |= {model.family, *(name for name, family in FAMILIES.items() if family.wider == model.family)}
    if model.fixed.intercept or fit.family.has_thresholds:
        parts.add("intercept")
    if model.zero_inflated:
        parts.add("extra zeros")
    for level in fit.design.levels:
        parts |= {(frozenset(level.group), a.name, b.name) for block in level.blocks for a in block for b in block}
    return parts


def _contains(outer: MultilevelFit, inner: MultilevelFit) -> bool:
    same_offsets = set(outer.model.offsets) == set(inner.model.offsets)
    return same_offsets and outer.n_parameters > inner.n_parameters and _parts(inner) < _parts(outer)
