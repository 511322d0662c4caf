"""Fits a `Problem` from start to finish, and reports the result in one form for every family."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from modelling.multilevel.engine import refine
from modelling.multilevel.engine.gaussian import Profiled
from modelling.multilevel.engine.laplace import LEAST_SHAPE, Laplace, State
from modelling.multilevel.engine.optimise import Maximum, Objective, approach, climb, maximise
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.engine.quadrature import Quadrature
from modelling.numerics import Floats, Progress

AnyState = TypeVar("AnyState")

_FEW_ROWS = 1_000


@dataclass(frozen=True)
class Estimate:
    """Effects are `scale` Λ(θ) u. The spread parameters are θ, then log `scale`², then the shape."""

    loglik: float
    beta: Floats
    beta_covariance: Floats
    theta: Floats
    scale: float
    shape: float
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
        best.point.value, state.beta, state.beta_covariance, theta, scale, state.variance, covariance,
        degrees, best.converged, refine.Rule(), posterior,
    )  # fmt: skip


def solve_laplace(problem: Problem) -> tuple[Laplace, Maximum[State]]:
    objective = Laplace(problem)
    return objective, best_of_starts(objective, problem, 0.5)


def solve_discrete(objective: Laplace, best: Maximum[State], points: int | None, progress: Progress) -> Estimate:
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
    jacobian = np.zeros((problem.loadings.size + 2, len(parameters)))
    jacobian[:-2, thetas] = np.eye(problem.loadings.size)
    if problem.family.has_shape:
        jacobian[-1, -1] = 2 * parameters[-1]

    def posterior() -> Posterior:
        normal = Posterior.normal(problem.layout, mode.u, objective.fixed_information(mode)[1], mode.factor)
        if not isinstance(objective, Quadrature):
            return normal
        mean, paths = objective.posterior(mode)
        return replace(normal, mean=mean, paths=paths)

    return Estimate(
        best.point.value + objective.penalty(parameters), parameters[betas], best.covariance[betas, betas],
        parameters[thetas], 1.0, mode.shape if mode.shape > LEAST_SHAPE else 0.0,
        jacobian @ best.covariance @ jacobian.T, None, best.converged, rule, posterior,
    )  # fmt: skip
