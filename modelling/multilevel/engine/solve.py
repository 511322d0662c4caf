"""Fits a `Problem` from start to finish, and reports the result in one form for every family."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from modelling.multilevel.engine import refine
from modelling.multilevel.engine.laplace import Laplace, State
from modelling.multilevel.engine.optimise import Maximum, Objective, approach, climb, maximise
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.engine.profiled import Profiled
from modelling.multilevel.engine.quadrature import Quadrature
from modelling.multilevel.families.base import LEAST_SHAPE
from modelling.numerics import Floats, Progress

AnyState = TypeVar("AnyState")

_FEW_ROWS = 1_000


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Effects are `scale` Λ(θ) u. The spread parameters are θ, then log `scale`², then the shape."""

    loglik: float
    beta: Floats
    beta_covariance: Floats
    theta: Floats
    scale: float
    shape: Floats  # the family's own parameters
    beta_shape_covariance: Floats  # (coefficient, shape)
    spread_covariance: Floats
    degrees: Floats | None  # Satterthwaite's, for each coefficient
    converged: bool
    rule: refine.Rule
    posterior: Callable[[], Posterior]


def best_of_starts(objective: Objective[AnyState], problem: Problem, spread: float) -> Maximum[AnyState]:
    """Climb from the usual start. A small model may have a second peak, so it climbs from wider variances too."""
    point = approach(objective, objective.start(spread))
    if not point.finite:
        raise FloatingPointError
    best = maximise(objective, point, objective.information(point))
    if len(problem.outcome.y) <= _FEW_ROWS and problem.loadings.size:
        point = objective.at(objective.start(3 * spread), None, 0.1)
        if point.finite:
            point, information = climb(objective, point, objective.information(point), close=1e-3)
            if point.value > best.point.value + 1e-4:
                best = maximise(objective, point, information)
    return best


def solve_gaussian(problem: Problem, reml: bool, to_coefficients: Floats) -> Estimate:
    objective = Profiled(problem, reml, to_coefficients)
    best = best_of_starts(objective, problem, 1.0)
    theta, state = best.point.parameters, best.point.state
    # Given θ, log σ̂² has variance 2/dof; it also moves with θ, as do the coefficients' variances.
    own = 2 / objective.dof
    degrees = 2 / (own + (best.slopes[1:] @ best.covariance * best.slopes[1:]).sum(1))
    jacobian = np.vstack([np.eye(len(theta)), best.slopes[0], state.variance * best.slopes[0]])
    direct = np.concatenate([np.zeros(len(theta)), [1, state.variance]])
    covariance = jacobian @ best.covariance @ jacobian.T + own * np.outer(direct, direct)
    scale = float(np.sqrt(state.variance))

    def posterior() -> Posterior:
        return Posterior.normal(problem.layout, state.u, state.adjustment / scale, state.factor)

    return Estimate(
        loglik=best.point.value,
        beta=state.beta,
        beta_covariance=state.beta_covariance,
        theta=theta,
        scale=scale,
        shape=np.array([state.variance]),
        beta_shape_covariance=np.zeros((len(state.beta), 1)),
        spread_covariance=covariance,
        degrees=degrees,
        converged=best.converged,
        rule=refine.Rule(),
        posterior=posterior,
    )


def solve_laplace(problem: Problem) -> tuple[Laplace, Maximum[State]]:
    objective = Laplace(problem)
    return objective, best_of_starts(objective, problem, 0.5)


def solve_integrated(objective: Laplace, best: Maximum[State], points: int | None, progress: Progress) -> Estimate:
    """Carry a Laplace fit on to `points` an axis, or with None to as many as it needs."""
    problem, rule = objective.problem, refine.Rule()
    if problem.layout.crossing is None and problem.loadings.size:
        if points is None:
            objective, best, rule = refine.settle(objective, best, progress)
        elif points > 1:
            progress(0.5, f"Refitting with {points} points")
            everywhere = [points] * len(problem.layout.tree)
            objective, best = refine.refit(problem, everywhere, best.point, best.information)
            rule = refine.Rule(points)
    parameters, mode = best.point.parameters, best.point.state.mode
    betas, thetas = objective.betas, objective.thetas
    size, shapes = problem.loadings.size, objective.shapes
    by_free = objective.family.shape_from(parameters[shapes])[1]
    jacobian = np.zeros((size + 1 + len(mode.shape), len(parameters)))
    jacobian[:size, thetas] = np.eye(size)
    jacobian[size + 1 :, shapes] = by_free

    def posterior() -> Posterior:
        adjustment = objective.fixed_information(best.point)[1]
        normal = Posterior.normal(problem.layout, mode.u, adjustment[betas], mode.factor)
        if not isinstance(objective, Quadrature):
            return normal
        mean, paths = objective.posterior(mode)
        return replace(normal, mean=mean, paths=paths)

    return Estimate(
        loglik=best.point.value + objective.penalty(parameters),
        beta=parameters[betas],
        beta_covariance=best.covariance[betas, betas],
        theta=parameters[thetas],
        scale=1.0,
        shape=np.where(mode.shape == LEAST_SHAPE, 0.0, mode.shape),
        beta_shape_covariance=best.covariance[betas, shapes] @ by_free.T,
        spread_covariance=jacobian @ best.covariance @ jacobian.T,
        degrees=None,
        converged=best.converged,
        rule=rule,
        posterior=posterior,
    )
