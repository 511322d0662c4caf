"""Quasi-Newton ascent on an exact gradient, confirmed by the Hessian that standard errors need anyway."""

from dataclasses import dataclass
from math import isfinite
from typing import Generic, Protocol, TypeVar

import numpy as np

from modelling.multilevel.engine import dense
from modelling.numerics import Floats, Ints

State = TypeVar("State")

EXACT = 1e-11
"""The slack at which an inner search counts as finished."""

_CLOSE = 1e-5  # in twice the log-likelihood still to gain
_FAR = 20.0  # likewise
_FLAT = 1e-4
_ENDLESS = 1e6  # a standard deviation that has no maximum to find
_MAX_STEPS = 300
_SCORING_STEPS = 8


@dataclass(frozen=True)
class Fineness:
    """A gradient's error must be small beside its change over a probe, so a looser inner search needs longer probes."""

    slack: float = EXACT
    probe: float = 1e-3  # in standard errors


@dataclass(frozen=True)
class Point(Generic[State]):
    """One evaluation of a log-likelihood."""

    parameters: Floats
    value: float
    gradient: Floats
    state: State
    slack: float = 0.0  # how far an inner search was from its end

    @property
    def finite(self) -> bool:
        return isfinite(self.value + self.gradient.sum())


@dataclass(frozen=True)
class Known:
    """What is known at a maximum about its leading parameters, and so need not be measured."""

    information: Floats
    slopes: Floats  # (watched quantity, parameter)


class Objective(Protocol[State]):
    scales: Ints
    """The parameters that act as standard deviations: zero is a stationary point and a boundary."""

    noise: float
    """The rounding error of a value."""

    scoring: bool
    """Whether `information` is good enough, and cheap enough beside a value, to be renewed at every step."""

    dear: bool
    """Whether a value costs too much to be spent on a last step of under a hundredth of a standard error."""

    fineness: Fineness

    def start(self, spread: float) -> Floats:
        """Rough parameters, with standard deviations of `spread`."""

    def at(self, parameters: Floats, near: Point[State] | None, slack: float) -> Point[State]: ...

    def information(self, point: Point[State]) -> Floats:
        """A cheap positive stand-in for minus the Hessian."""

    def proposal(self, point: Point[State]) -> Floats:
        """Parameters that are likely to be much better, when `point` is far from the maximum."""

    def watched(self, point: Point[State]) -> Floats:
        """Quantities whose derivatives the caller wants at the maximum."""

    def known(self, point: Point[State]) -> Known | None: ...


@dataclass(frozen=True)
class Maximum(Generic[State]):
    point: Point[State]
    information: Floats
    covariance: Floats
    slopes: Floats  # (watched quantity, parameter)
    converged: bool


def approach(objective: Objective[State], start: Floats) -> Point[State]:
    """Follow the objective's own proposals while they gain much."""
    point = objective.at(start, None, 1.0)
    for _ in range(12):
        if not point.finite:
            break
        step = objective.proposal(point) - point.parameters
        if objective.scoring and not _leaps(point, step):
            break
        trial = _search(objective, point, step, slack=0.1, tries=4)
        if trial is None:
            break
        gain, point = trial.value - point.value, trial
        if gain < 3 or not _leaps(point, step):
            break
    return point


def climb(
    objective: Objective[State], point: Point[State], information: Floats, close: float = _CLOSE
) -> tuple[Point[State], Floats]:
    """BFGS from `information`, until less than `close` remains to gain or no step gains."""
    finest = objective.fineness.slack
    for done in range(_MAX_STEPS):
        try:
            step = dense.solve(information, point.gradient)
        except np.linalg.LinAlgError:  # updates along a flat direction have worn the curvature away
            information = objective.information(point)
            continue
        remaining = float(step @ point.gradient)
        if not remaining > close or np.abs(point.parameters[objective.scales]).max(initial=0) > _ENDLESS:
            break
        step = _capped(objective, point, step)
        if objective.scoring:
            step = _cushioned(objective, point, step)
        trial = _search(objective, point, step, slack=finest if remaining < 0.1 else min(1e-3 * remaining**2, 0.01))
        if trial is None:
            if point.slack <= finest:
                break
            point = objective.at(point.parameters, point, finest)
            continue
        moved, change = trial.parameters - point.parameters, point.gradient - trial.gradient
        point = trial
        if objective.scoring and done < _SCORING_STEPS:
            information = objective.information(point)
            # Over a long step the curvature itself changes, so the change of gradient says little about it here.
            if _leaps(point, moved) or 0.8 < (moved @ change) / (moved @ information @ moved) < 1.25:
                continue
        information = _updated(information, moved, change)
    return point, information


def maximise(objective: Objective[State], point: Point[State], information: Floats) -> Maximum[State]:
    """Climb, measure the curvature, and go on if it shows a saddle or more to gain."""
    converged, finest = False, objective.fineness.slack
    for _ in range(8):
        point, information = climb(objective, point, information)
        if point.slack > finest:
            point = objective.at(point.parameters, point, finest)
        directions, curvatures, slopes = _curvature(objective, point, information)
        # The information and its inverse, with any flat or wrongly bent direction made slightly positive.
        sizes = np.maximum(np.abs(curvatures), _FLAT)
        inverse = dense.inverse(directions)
        information, covariance = inverse.T * sizes @ inverse, directions / sizes @ directions.T
        # At a saddle, leave along the direction that bends upwards most.
        if len(curvatures) and curvatures[0] < -10 * _FLAT:
            away = directions[:, 0] * np.copysign(sizes[0] ** -0.5, directions[:, 0] @ point.gradient)
            trial = _search(objective, point, _capped(objective, point, away), slack=finest, tries=8)
            if trial is not None and trial.value > point.value + _CLOSE:
                point = trial
                continue
        step = covariance @ point.gradient
        if step @ point.gradient < 10 * _CLOSE + 10 * objective.noise:
            point, converged = _finish(objective, point, step, information), True
            break
    return Maximum(
        point=point, information=information, covariance=covariance, slopes=slopes, converged=converged and point.finite
    )


def reach(objective: Objective[State], point: Point[State], information: Floats) -> Maximum[State]:
    """A maximum that is only the start of another search, so its curvature is what the climb made of it."""
    point, information = climb(objective, point, information)
    information = dense.positive(information)
    covariance = dense.inverse(information)
    converged = point.finite and point.gradient @ covariance @ point.gradient < 10 * _CLOSE
    return Maximum(
        point=point, information=information, covariance=covariance, slopes=covariance[:0], converged=bool(converged)
    )


def _leaps(point: Point[State], step: Floats) -> bool:
    """Whether the step is long for any parameter. Short of that, curvature is the better guide."""
    return bool((np.abs(step) > 0.25 * np.abs(point.parameters) + 0.05).any())


def _capped(objective: Objective[State], point: Point[State], step: Floats) -> Floats:
    """The step, shortened until no standard deviation moves by much more than its own size."""
    moves = np.abs(step[objective.scales]) / np.maximum(np.abs(point.parameters[objective.scales]), 0.5)
    return step / max(1.0, moves.max(initial=0))


def _cushioned(objective: Objective[State], point: Point[State], step: Floats) -> Floats:
    """Far from the maximum, no standard deviation falls by more than half: from near zero, the way back is slow."""
    promised, scales = step @ point.gradient, objective.scales
    if promised < _FAR:
        return step
    own, held = point.parameters[scales], step.copy()
    held[scales] = np.where(-step[scales] * own > own**2 / 2, -own / 2, step[scales])
    return held if held @ point.gradient > promised / 2 else step


def _search(
    objective: Objective[State], point: Point[State], step: Floats, slack: float, tries: int = 20
) -> Point[State] | None:
    """The first point along `step` that gains, backing off by quadratic interpolation."""
    for _ in range(tries):
        trial = objective.at(point.parameters + step, point, slack)
        promised, gain = float(step @ point.gradient), trial.value - point.value
        if trial.finite and gain >= 1e-4 * max(promised, 0) - objective.noise:
            return trial
        best = 0.5 * promised / (promised - gain) if trial.finite and promised > gain else 0.0
        step = step * min(max(best, 0.15), 0.5)
    return None


def _updated(information: Floats, moved: Floats, change: Floats) -> Floats:
    """The BFGS update with Powell's damping, which keeps the matrix positive definite."""
    expected = information @ moved
    promised, seen = float(moved @ expected), float(moved @ change)
    if not promised > 0:
        return information
    if seen < 0.2 * promised:
        weight = 0.8 * promised / (promised - seen)
        change, seen = weight * change + (1 - weight) * expected, 0.2 * promised
    return information + change[:, None] * (change / seen) - expected[:, None] * (expected / promised)


def _curvature(objective: Objective[State], point: Point[State], guess: Floats) -> tuple[Floats, Floats, Floats]:
    """Conjugate directions, the curvature along each (least first), and the watched quantities' slopes.

    Gradients are differenced along directions that `guess` makes one standard error long, so the
    accuracy does not depend on how the parameters are scaled or correlated.
    """
    lower = np.linalg.cholesky(dense.positive(guess)).astype(float, copy=False)
    directions = dense.inverse(lower).T
    moves = np.abs(directions) / np.maximum(np.abs(point.parameters), 1)[:, None]
    lengths = objective.fineness.probe / np.maximum(moves.max(axis=0, initial=0), 1)
    watched = objective.watched(point)
    changes, slopes = np.zeros_like(guess), np.empty((len(watched), len(guess)))
    # The first directions move only the leading parameters.
    known = objective.known(point)
    count = 0 if known is None else len(known.information)
    for j, length in list(enumerate(lengths))[count:]:
        probe = objective.at(point.parameters + length * directions[:, j], point, objective.fineness.slack)
        changes[:, j] = (point.gradient - probe.gradient) / length
        slopes[:, j] = (objective.watched(probe) - watched) / length
    hessian = dense.finite(directions.T @ changes)
    if known is not None:
        leading = directions[:count, :count]
        hessian[:count, :count], slopes[:, :count] = leading.T @ known.information @ leading, known.slopes @ leading
        # No probe was made along these, so its entries are zero. That outweighs only the very shortest probes.
        lengths[:count] *= 1e-2
    # Two probes measure each entry. One along a flat direction is very short, and mostly noise, so it counts for less.
    weighted = hessian * lengths**2
    curvatures, vectors = np.linalg.eigh((weighted + weighted.T) / (lengths**2 + lengths[:, None] ** 2))
    return directions @ vectors, curvatures, slopes @ lower.T


def _finish(objective: Objective[State], point: Point[State], step: Floats, information: Floats) -> Point[State]:
    """One Newton step, with standard deviations that cannot be told from zero set to exactly zero."""
    stepped = point.parameters + step
    snapped = stepped.copy()
    negligible = (stepped**2 * information.diagonal() < _CLOSE) & (np.abs(stepped) < 0.02)
    snapped[objective.scales[negligible[objective.scales]]] = 0
    if objective.dear and (snapped == stepped).all():
        return point
    for parameters in (snapped, stepped):
        trial = objective.at(parameters, point, objective.fineness.slack)
        if trial.finite and trial.value >= point.value - _CLOSE - objective.noise:
            return trial
    return point
