"""Fits a `Problem` from start to finish, and reports the result in one form for every family."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from modelling.multilevel.engine import refine
from modelling.multilevel.engine.laplace import Laplace, State, TwoPeaks
from modelling.multilevel.engine.optimise import EXACT, Maximum, Objective, approach, climb, maximise, reach
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.engine.profiled import Profiled
from modelling.multilevel.engine.propagation import propagate, too_thin_for_laplace
from modelling.multilevel.engine.quadrature import Quadrature
from modelling.multilevel.families.base import LEAST_SHAPE
from modelling.numerics import Floats, Progress

AnyState = TypeVar("AnyState")

_FEW_ROWS = 1_000
_FAINT = 0.02  # a standard deviation just off zero
_OTHER_DECAYS = (0.4, 1.2, 3.0)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Effects are `scale` Λ(θ) u. The spread parameters are θ, then log `scale`², then the shape."""

    loglik: float
    beta: Floats
    theta: Floats
    scale: float
    shape: Floats  # the family's own parameters
    covariance: Floats  # of β, then the spread parameters
    degrees: Floats | None  # Satterthwaite's, for each coefficient
    converged: bool
    rule: refine.Rule
    mode: Floats  # the most likely u
    eta: Floats  # there, for the engine's rows
    r: Floats  # for the Gaussian, the residual in units of σ
    w: Floats  # and 1
    posterior: Callable[[], Posterior]

    @property
    def beta_covariance(self) -> Floats:
        return self.covariance[: len(self.beta), : len(self.beta)]

    @property
    def spread_covariance(self) -> Floats:
        return self.covariance[len(self.beta) :, len(self.beta) :]

    @property
    def beta_shape_covariance(self) -> Floats:
        return self.covariance[: len(self.beta), len(self.covariance) - len(self.shape) :]


def best_of_starts(
    objective: Objective[AnyState], problem: Problem, spread: float, final: bool = True
) -> Maximum[AnyState]:
    """Climb from the usual start. A small model may have a second peak, so it climbs from wider variances too.

    Only a `final` maximum has its curvature measured.
    """
    search = maximise if final else reach
    point = approach(objective, objective.start(spread))
    if not point.finite:
        raise FloatingPointError
    best = search(objective, point, objective.information(point))
    if len(problem.outcome.y) <= _FEW_ROWS and problem.loadings.size:
        # Wide variances can lead to a spike in the approximation, and then the first peak stands.
        with suppress(TwoPeaks):
            point = objective.at(objective.start(3 * spread), None, 0.1)
            if point.finite:
                point, information = climb(objective, point, objective.information(point), close=1e-3)
                if point.value > best.point.value + 1e-4:
                    best = search(objective, point, information)
    return _revived(objective, problem, best)


def _revived(objective: Objective[AnyState], problem: Problem, best: Maximum[AnyState]) -> Maximum[AnyState]:
    """A drift whose variance is zero at one decay may have some at another, which no gradient shows."""
    for chain in problem.loadings.chains:
        spread, decay = objective.scales[problem.loadings.of_chain(chain)]
        if best.point.parameters[spread]:
            continue
        trials = []
        for value in _OTHER_DECAYS:
            parameters = best.point.parameters.copy()
            parameters[[spread, decay]] = _FAINT, value
            trials.append(objective.at(parameters, best.point, EXACT))
        point = max(trials, key=lambda trial: trial.value)
        if point.finite and point.value > best.point.value + 1e-5:
            best = maximise(objective, point, objective.information(point))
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
    count = len(state.beta)
    covariance = np.zeros((count + len(direct),) * 2)
    covariance[:count, :count] = state.beta_covariance
    covariance[count:, count:] = jacobian @ best.covariance @ jacobian.T + own * np.outer(direct, direct)
    scale = float(np.sqrt(state.variance))
    eta = problem.offset + state.beta @ problem.x + scale * problem.linear(state.factor.spread, state.u)
    w, adjustment = np.ones(len(eta)), state.adjustment / scale
    posterior = Posterior(problem=problem, theta=theta, w=w, mean=state.u, adjustment=adjustment)

    return Estimate(
        loglik=best.point.value + state.factor.spread.prior.handicap,
        beta=state.beta,
        theta=theta,
        scale=scale,
        shape=np.array([state.variance]),
        covariance=covariance,
        degrees=degrees,
        converged=best.converged,
        rule=refine.Rule(),
        mode=state.u,
        eta=eta,
        r=(problem.outcome.y - eta) / scale,
        w=w,
        posterior=lambda: posterior,
    )


def solve_laplace(problem: Problem, points: int | None = 1) -> tuple[Laplace, Maximum[State]]:
    """The first stage of a fit that `solve_integrated` will carry on to the same `points`."""
    objective = Laplace(problem)
    return objective, best_of_starts(objective, problem, 0.5, final=not _propagates(problem, points))


def _propagates(problem: Problem, points: int | None) -> bool:
    return points is None and not problem.nested and too_thin_for_laplace(problem)


def solve_integrated(objective: Laplace, best: Maximum[State], points: int | None, progress: Progress) -> Estimate:
    """Carry a Laplace fit on to `points` an axis, or with None to as many as it needs."""
    problem, rule = objective.problem, refine.Rule()
    if problem.nested and problem.loadings.size:
        if points is None:
            objective, best, rule = refine.settle(objective, best, progress)
        elif points > 1:
            progress(0.5, f"Refitting with {points} points")
            everywhere = [points] * len(problem.layout.effect_of)
            objective, best = refine.refit(problem, everywhere, best.point, best.information)
            rule = refine.Rule(points)
    elif _propagates(problem, points):
        progress(0.5, "Correcting for units with few rows")
        corrected = propagate(problem, best)
        objective, best = corrected or (objective, maximise(objective, best.point, best.information))
        rule = refine.Rule(propagated=corrected is not None, uncorrected=corrected is None)
    parameters, mode = best.point.parameters, best.point.state.mode
    betas, thetas = objective.betas, objective.thetas
    # From the search's parameters to β, θ, a scale that is fixed at 1, and the shape.
    jacobian = np.eye(len(parameters) + 1, len(parameters))
    jacobian[thetas.stop] = 0
    jacobian[thetas.stop + 1 :, objective.shapes] = objective.family.shape_from(parameters[objective.shapes])[1]
    w = mode.w

    @cache
    def posterior() -> Posterior:
        adjustment = objective.fixed_information(best.point)[1]
        mean, paths = objective.posterior(mode) if isinstance(objective, Quadrature) else (mode.u, None)
        return Posterior(
            problem=problem,
            theta=parameters[thetas],
            w=w,
            mean=mean,
            adjustment=adjustment[betas],
            paths=paths,
        )

    return Estimate(
        loglik=best.point.value + objective.penalty(parameters) + mode.spread.prior.handicap,
        beta=parameters[betas],
        theta=parameters[thetas],
        scale=1.0,
        shape=np.where(mode.shape == LEAST_SHAPE, 0.0, mode.shape),
        covariance=jacobian @ best.covariance @ jacobian.T,
        degrees=None,
        converged=best.converged,
        rule=rule,
        mode=mode.u,
        eta=mode.eta,
        r=mode.r,
        w=w,
        posterior=posterior,
    )
