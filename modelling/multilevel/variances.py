"""Variances and covariances of the levels, their standard errors, and their shares of the whole."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.multilevel.design import Design
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.levels import Level
from modelling.multilevel.splines import Curve
from modelling.multilevel.wander import drift_table
from modelling.numerics import Floats

RESIDUAL = "Residual"


def effect_factor(design: Design, estimate: Estimate) -> Floats:
    """(axis, axis): from u to effects in the predictors' own units."""
    return estimate.scale * design.to_effects @ design.problem.loadings.lower(estimate.theta)


def beta_and_shape_covariance(estimate: Estimate) -> Floats:
    first = len(estimate.theta) + 1
    between, shape = estimate.beta_shape_covariance, estimate.spread_covariance[first:, first:]
    return np.block([[estimate.beta_covariance, between], [between.T, shape]])


def level_axes(design: Design) -> Iterator[tuple[Level, slice]]:
    return zip(design.levels, design.problem.layout.axes, strict=False)


def covariance_entries(design: Design) -> list[tuple[tuple[str, str, str], int, int]]:
    """Each estimated entry's (level, effect, other effect) and axes: variances first, then covariances."""
    entries = []
    for level, axes in level_axes(design):
        names = [column.name for column in level.effects]
        blocks = [b for b, block in enumerate(level.blocks) for _ in block]
        pairs = [(i, j) for i in range(len(names)) for j in range(i, len(names)) if blocks[i] == blocks[j]]
        for i, j in sorted(pairs, key=lambda pair: pair[0] != pair[1]):
            entries.append(((level.name, names[i], "" if i == j else names[j]), axes.start + i, axes.start + j))
    for paths in design.drifts:
        axis = design.axes(paths).start
        entries.append(((paths.name, "variance", ""), axis, axis))
    return entries


def _spread_names(design: Design) -> tuple[str, ...]:
    """The family's own parameters, unless they are reported as thresholds."""
    family = design.problem.family
    return () if family.has_thresholds else family.shape_names


def spread_values(design: Design, estimate: Estimate) -> Floats:
    """The estimates in the order of `variance_table`."""
    factor = effect_factor(design, estimate)
    values = [factor[i] @ factor[j] for _, i, j in covariance_entries(design)]
    lives: list[float] = list(drift_table(design, estimate)["half_life"]) if design.drifts else []
    return np.array([*values, *lives, *estimate.shape[: len(_spread_names(design))]])


def variance_table(design: Design, estimate: Estimate) -> pd.DataFrame:
    """Standard errors are by the delta method, and missing for an estimate on its boundary."""
    loadings, factor = design.problem.loadings, effect_factor(design, estimate)
    moves = [estimate.scale * design.to_effects @ loadings.lower(unit) for unit in np.eye(loadings.size)]
    spreads = loadings.size + 1  # θ, and the log of the squared scale
    covariance, errors = estimate.spread_covariance, {}
    for name, i, j in covariance_entries(design):
        slopes = np.array([*(move[i] @ factor[j] + factor[i] @ move[j] for move in moves), factor[i] @ factor[j]])
        errors[name] = np.sqrt(slopes @ covariance[:spreads, :spreads] @ slopes)
    if design.drifts:
        for paths, error in zip(design.drifts, drift_table(design, estimate)["half_life_se"], strict=True):
            unit = "" if paths.unit == "step" else f" in {paths.unit}s"
            errors[paths.name, f"half-life{unit}", ""] = error
    for shape_name, variance in zip(_spread_names(design), covariance.diagonal()[spreads:], strict=False):
        errors[RESIDUAL, shape_name, ""] = np.sqrt(variance)
    values = spread_values(design, estimate)
    return pd.DataFrame(
        {"estimate": values, "se": np.where(values == 0, np.nan, list(errors.values()))},
        index=pd.MultiIndex.from_tuples(list(errors), names=["level", "effect", "with"]),
    )


def boundary_notes(design: Design, estimate: Estimate) -> list[str]:
    """A sentence for each level or drift with a variance of zero or a correlation of ±1."""
    lower, notes = design.problem.loadings.lower(estimate.theta), []
    for level, axes in level_axes(design):
        own = lower[axes, axes]
        if not own.any():
            notes.append(f"'{level.name}' varies no more than chance alone would give, so its variance is zero.")
        elif not own.diagonal().all():
            notes.append(
                f"The effects in '{level.name}' move in step or not at all (a correlation of ±1 or a variance of "
                "zero). The other estimates still hold, and one slope fewer would fit about as well."
            )
    for paths in design.drifts:
        if not lower[design.axes(paths)].any():
            notes.append(f"No change through '{paths.drift.time}' is left unexplained, so {paths.name} is zero.")
    return notes


def link_variances(design: Design, estimate: Estimate) -> pd.Series:
    """Each level's and drift's zᵀΣz averaged over the rows, and the family's own variance, all on the link scale."""
    lower = estimate.scale * design.problem.loadings.lower(estimate.theta)
    # The engine's random-effect columns are orthonormal over the rows, so the average is a trace.
    parts = {
        term.name: float((lower[design.axes(term)] ** 2).sum()) for term in design.terms if not isinstance(term, Curve)
    }
    outcome = design.problem.outcome
    own = design.problem.family.link_variance(float(outcome.y.mean() / np.mean(outcome.size)), estimate.shape)
    return pd.Series({**parts, RESIDUAL: own})


def variance_shares(design: Design, estimate: Estimate, kind: str) -> pd.Series:
    if kind == "average":
        parts = link_variances(design, estimate)
    elif kind == "paper":
        entries = zip(covariance_entries(design), spread_values(design, estimate), strict=False)
        parts = paper_parts({f"{name[0]} {name[1]}": value for (name, i, j), value in entries if i == j})
        if design.problem.family.support == "real":
            parts[RESIDUAL] = estimate.shape[0]
    else:
        raise InputError(f"There is no variance share '{kind}'. Choose 'average' or 'paper'.")
    return (parts / parts.sum()).rename("share")


def paper_parts(variances: dict[str, float]) -> pd.Series:
    """Camilleri and Farrugia's parts: every intercept and slope variance as it stands, and 1 for level 1."""
    return pd.Series({**variances, RESIDUAL: 1.0})
