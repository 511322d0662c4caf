"""From a design to its estimate, with a sentence for anything that the analyst should know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.design import Design
from modelling.multilevel.engine import refine
from modelling.multilevel.engine.laplace import TwoPeaks
from modelling.multilevel.engine.layout import parents_of
from modelling.multilevel.engine.mode import Mode
from modelling.multilevel.engine.solve import Estimate, solve_gaussian, solve_integrated, solve_laplace
from modelling.multilevel.families.base import Integrated
from modelling.multilevel.specification import term_name
from modelling.numerics import Floats, Mask, Progress
from modelling.wording.phrases import quoted

MAX_POINTS = 199
_PRIOR_SD = 2.5  # on the link scale, over a separating predictor's whole range or two standard deviations
_RUNAWAY_SD = 15  # a level's standard deviation on the log or logit scale


@dataclass(frozen=True)
class Estimation:
    estimate: Estimate
    faults: list[str]  # why the fit cannot be trusted


def estimate_design(design: Design, progress: Progress) -> Estimation:
    model, points = design.model, _points(design)
    progress(0.1, "Fitting the model")
    try:
        if isinstance(design.problem.family, Integrated):
            estimate, faults = _integrated(design, points, progress)
        else:
            estimate, faults = _gaussian(design)
    except TwoPeaks as error:
        if model.zero_inflated:
            cause, cure = "extra zeros", "Use the negative binomial family without extra zeros"
        else:
            cause, cure = "chance", "Choose another family"
        raise InputError(
            f"Some units have too few rows to tell their own level of '{model.response.name}' from {cause}, so the "
            f"model has no best fit. {cure}, or remove the level that has the fewest rows a unit."
        ) from error
    except (FloatingPointError, np.linalg.LinAlgError) as error:
        raise InputError(
            f"No model of '{model.response.name}' can be computed from these values. Check whether the predictors "
            "give it exactly, and look for extreme values in it and in any exposure."
        ) from error
    faults += _confounded(design)
    if not estimate.converged and not faults:
        faults.append(f"The search found no clear maximum, so the estimates are unreliable. {_simpler(design)}")
    return Estimation(estimate, faults)


def _simpler(design: Design) -> str:
    """What to give up first."""
    if any(effect.parts for level in design.levels for effect in level.effects):
        return "Try fewer random slopes."
    return "Try it without extra zeros." if design.model.zero_inflated else "Try fewer levels, curves or drifts."


def _confounded(design: Design) -> Iterator[str]:
    """Levels whose variance the data cannot fix, because another part of the model has the same units."""
    for one, other in combinations(design.levels, 2):
        alike = one.grouping.units == other.grouping.units and set(one.effects) & set(other.effects)
        if alike and parents_of(one.grouping, other.grouping) is not None:
            yield f"'{one.name}' and '{other.name}' have the same units, so their variances blur. Remove one of them."
    categorical = (term for term in design.model.fixed.terms if all(design.codings[v].labels for v in term))
    fixed = [{variable.column for variable in term} for term in categorical]
    for level in design.levels:
        if not all(effect.parts for effect in level.effects) and any(set(level.group) <= term for term in fixed):
            yield f"'{level.name}' is both a level and a predictor, so its variance means nothing. Keep one of the two."


def _points(design: Design) -> int | None:
    """The points an axis that were asked for, or None for "auto"."""
    points, problem = design.model.quadrature, design.problem
    if points == "auto":
        return None
    if not isinstance(points, int | np.integer) or not 1 <= points <= MAX_POINTS:
        raise InputError(f"The quadrature must be 'auto' or a whole number from 1 to {MAX_POINTS}, not '{points}'.")
    if points == 1 or not isinstance(problem.family, Integrated) or not design.terms:
        return 1
    names = quoted(level.name for level in design.levels)
    if design.drifts or design.curves:
        raise InputError("Quadrature cannot follow a curve or a drift. Use 'auto' or 1.")
    if not problem.nested:
        raise InputError(f"Quadrature needs nested levels, but {names} are crossed. Use 'auto' or 1.")
    if not refine.affordable(problem, [int(points)] * len(problem.layout.effect_of), refine.MAX_WORK):
        raise InputError(f"{points} points for each effect of {names} is too large to fit. Use 'auto' or fewer.")
    return int(points)


def _gaussian(design: Design) -> tuple[Estimate, list[str]]:
    estimate = solve_gaussian(design.problem, design.model.reml, design.to_coefficients)
    if design.model.reml:
        # The restricted likelihood depends on the predictors' units, and the engine has changed them.
        log_scale = float(np.log(np.abs(design.to_coefficients.diagonal())).sum())
        estimate = replace(estimate, loglik=estimate.loglik + log_scale)
    if estimate.scale < 1e-12 * np.abs(design.problem.outcome.y).max() or np.abs(estimate.theta).max(initial=0) > 1e5:
        name = design.model.response.name
        return estimate, [f"The model gives '{name}' exactly, with no chance left over. Remove what defines it."]
    return estimate, []


def _integrated(design: Design, points: int | None, progress: Progress) -> tuple[Estimate, list[str]]:
    objective, best = solve_laplace(design.problem, points)
    faults = []
    involved = _separating(design, best.point.state.mode)
    if involved.any():
        reach = _reach(design)
        effects = (design.to_coefficients * reach[:, None])[involved]
        objective, best = solve_laplace(replace(design.problem, ridge=effects.T @ effects / _PRIOR_SD**2), points)
        sizes = np.abs(effects @ best.point.parameters[objective.betas])
        columns = [design.columns[j] for j in np.flatnonzero(involved)[sizes >= 0.5 * sizes.max()]]
        names = dict.fromkeys(term_name(column.term) for column in columns)
        faults.append(
            f"Some values of {quoted(names)} give '{design.model.response.name}' with certainty (separation), so "
            "the effect has no best value. A mild penalty keeps it finite; trust its sign, not its size."
        )
    estimate = solve_integrated(objective, best, points, progress)
    lower = design.problem.loadings.lower(estimate.theta)
    for level in design.terms[: len(design.levels) + len(design.drifts)]:
        if np.linalg.norm(lower[design.axes(level)]) > _RUNAWAY_SD:
            faults.append(
                f"'{level.name}' all but decides '{design.model.response.name}', so its variance runs away. "
                "Summarise the data to one row a unit, or remove the level."
            )
    if points is None and not faults and _unsettled(design, estimate.rule):
        faults.append(
            f"The rows of each '{design.levels[0].name}' say too little for the quadrature that a model of this size "
            "can afford, so the variances may be too small. Use fewer slopes or rows, or ask for more points."
        )
    return estimate, faults


def _unsettled(design: Design, rule: refine.Rule) -> bool:
    """Whether "auto" had to stop while more points still mattered. Each unit adds its own small error."""
    if rule.moved is None:
        return rule.points > 1
    return abs(rule.moved) > max(0.1, 0.002 * design.levels[0].grouping.units)


def _separating(design: Design, mode: Mode) -> Mask:
    """The coefficients that are held only by rows fitted with certainty, and so can grow without end."""
    problem, x = design.problem, design.problem.x
    if not len(x) or all(w.min() > 1e-4 for w in mode.weights) or np.maximum(mode.w, np.abs(mode.r)).min() > 1e-4:
        return np.zeros(len(x), dtype=bool)
    # The levels alone can make rows certain, so the question is put to the model without them.
    mode = solve_laplace(problem.without_effects())[1].point.state.mode
    informative = x[:, np.maximum(mode.w, np.abs(mode.r)) > 1e-4]
    values, vectors = np.linalg.eigh(informative @ informative.T)
    free = design.to_coefficients @ vectors[:, values < 1e-11 * x.shape[1]] * _reach(design)[:, None]
    return (np.abs(free).max(axis=1, initial=0) > 1e-4) & [bool(column.parts) for column in design.columns]


def _reach(design: Design) -> Floats:
    """For each column, its range if it has two values, and otherwise two standard deviations."""
    raw = np.linalg.inv(design.to_coefficients).T @ design.problem.x
    width, low = np.ptp(raw, axis=1)[:, None], raw.min(axis=1)[:, None]
    two_valued = (np.abs(np.abs(raw - low - width / 2) - width / 2) <= 1e-6 * width).all(axis=1)
    return np.where(two_valued, width[:, 0], 2 * raw.std(axis=1))
