"""Maximises many replicates' objectives at once, each with its own step length."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints, Mask

Objective = Callable[[Floats, Ints | slice], tuple[Floats, Floats, Floats | None]]
"""The value, gradient and (if it is cheap) information of some replicates, given their parameters and indices."""

EXACT = 1e-10
"""Stop when the next step is shorter than the root of this, in standard errors. That step is still taken."""
REPLICATE = 1e-3


@dataclass(frozen=True)
class Optimum:
    theta: Floats  # (replicates, parameters)
    value: Floats
    covariance: Floats  # (replicates, parameters, parameters)
    last_step: Floats
    converged: Mask


def inverse(information: Floats) -> Floats:
    """Of each matrix in a stack, with just enough on the diagonal that none is singular."""
    eye = np.eye(information.shape[-1])
    return np.asarray(np.linalg.inv(information + eye * (1e-14 * np.abs(information) + 1e-100)))


def times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]


def maximise(objective: Objective, start: Floats, tolerance: float, guess: Floats | None = None) -> Optimum:
    """Newton-Raphson or, for an objective with no information, BFGS from a `guess` at its inverse."""
    theta = start.copy()
    value, gradient, information = objective(theta, slice(None))
    covariance = np.array(guess) if information is None else inverse(information)
    length = np.ones(len(theta))
    for _ in range(100):
        step = times(covariance, gradient)
        gain = (step * gradient).sum(axis=1)
        active = np.flatnonzero((gain > tolerance) & (length > 1e-9))
        if not len(active):
            break
        move = length[active, None] * step[active]
        tried, slope, information = objective(
            theta[active] + move, slice(None) if len(active) == len(theta) else active
        )
        better = (tried > value[active] - tolerance / 10) & np.isfinite(slope).all(axis=1)
        kept = active[better]
        if information is None:
            covariance[kept] = _bfgs(covariance[kept], move[better], gradient[kept] - slope[better])
        else:
            covariance[kept] = inverse(information[better])
        theta[kept] += move[better]
        value[kept], gradient[kept] = tried[better], slope[better]
        length[active] = np.where(better, np.minimum(4 * length[active], 1), length[active] / 4)
    converged = gain <= tolerance
    return Optimum(theta + np.where(converged[:, None], step, 0), value, covariance, step, converged)


def _bfgs(covariance: Floats, move: Floats, fall: Floats) -> Floats:
    curvature = (move * fall).sum(axis=1)[:, None, None]
    scale = np.where(curvature > 0, 1 / curvature, 0)
    left = np.eye(move.shape[1]) - scale * move[:, :, None] * fall[:, None, :]
    return left @ covariance @ left.mT + scale * move[:, :, None] * move[:, None, :]
