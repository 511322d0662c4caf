"""Chooses how many quadrature points a model needs, and refits with them."""

from dataclasses import dataclass, replace
from math import prod

from modelling.multilevel.engine.laplace import Laplace, State
from modelling.multilevel.engine.optimise import EXACT, Maximum, Point, climb, maximise
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.engine.quadrature import MAX_HELD, Quadrature, held
from modelling.numerics import Floats, Progress

# Three points would not do as a check: for Poisson counts their errors cancel and they repeat Laplace.
LADDER = (4, 7, 11, 17, 27, 41, 65, 99)
SETTLED = 0.004  # in log-likelihood
_AUTO_WORK = 4e7  # rows × nodes that "auto" will refit with
_CHECK_WORK = 4e8  # and that it will evaluate once
MAX_WORK = 2e9


@dataclass(frozen=True)
class Rule:
    """How the effects were integrated out."""

    points: int = 1
    checked_with: int | None = None  # the next larger rule, where one was tried
    moved: float | None = None  # by how much that changed the log-likelihood
    propagated: bool = False  # whether expectation propagation took Laplace's place
    uncorrected: bool = False  # whether it should have, but did not settle


def axis_points(point: Point[State], count: int) -> list[int]:
    """`count` on each axis, or one where the axis has no variance and any rule is exact."""
    return [count if loading.any() else 1 for loading in point.state.mode.spread.a.T]


def affordable(problem: Problem, points: list[int], work: float) -> bool:
    return len(problem.outcome.y) * prod(points) <= work and held(problem, points) <= MAX_HELD


def refit(
    problem: Problem, points: list[int], near: Point[State], information: Floats
) -> tuple[Laplace, Maximum[State]]:
    objective = Quadrature(problem, points)
    return objective, maximise(objective, objective.at(near.parameters, near, EXACT), information)


def settle(laplace: Laplace, best: Maximum[State], progress: Progress) -> tuple[Laplace, Maximum[State], Rule]:
    """Add points until the next rule up leaves the log-likelihood where it is."""
    problem, objective, point, information = laplace.problem, laplace, best.point, best.information
    rule = Rule()
    for rung, count in enumerate(LADDER):
        points = axis_points(point, count)
        if prod(points) == 1:
            rule = Rule(points=rule.points, checked_with=count, moved=0.0)
            break
        if not affordable(problem, points, _CHECK_WORK):
            break
        progress(0.5 + 0.4 * rung / len(LADDER), f"Checking with {count} points")
        mode = point.state.mode
        moved = Quadrature(problem, points).value(mode) - objective.value(mode)
        rule = Rule(points=rule.points, checked_with=count, moved=moved)
        # A variance that Laplace puts at zero may leave it, so a refit gives every axis its points.
        everywhere = [count] * len(points)
        points = everywhere if affordable(problem, everywhere, _AUTO_WORK / 10) else points
        if abs(moved) < SETTLED or not affordable(problem, points, _AUTO_WORK):
            break
        objective, rule = Quadrature(problem, points), Rule(count)
        start = objective.at(point.parameters, point, EXACT)
        point, information = climb(objective, start, information, close=1e-3)
    if point.parameters is best.point.parameters:
        # More points changed the value but not the estimates, so the curvature already measured still holds.
        return objective, replace(best, point=point, converged=best.converged and point.finite), rule
    return objective, maximise(objective, point, information), rule
