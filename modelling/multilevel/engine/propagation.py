"""Expectation propagation, for yes-or-no rows and ratings whose units are thin and not nested.

Laplace replaces each row's likelihood by the parabola that touches it at the mode, which understates the variance of
units with few rows. Here each row's parabola, its site  νη − τη²/2,  is the one that gives η the right posterior mean
and variance once every other row has its own. With m and h that mean and variance, r = ν − τm and d ~ N(0, h),

    loglik = Σ log E exp(ℓ(m + d) − rd + τd²/2) − ½ ūᵀQū − ½ log det H + ½ log det Q

This is stationary in the sites, so its gradient is that of a normal model with the sites as its rows. What it leaves
out is mostly that the rows of one unit are skewed together. That is worked out at the maximum, and the estimates take
one more step for it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import eval_hermitenorm, factorial

from modelling.multilevel.engine.laplace import Laplace, State
from modelling.multilevel.engine.mode import Mode
from modelling.multilevel.engine.optimise import EXACT, Fineness, Known, Maximum, Point, maximise
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Problem, end_to_end
from modelling.multilevel.families.base import Integrated
from modelling.numerics import Floats, normal_rule

_THIN = 5.0  # a unit's information: that of 20 even chances, where Laplace's variance is about 2% low
_MAX_SWEEPS = 30  # at one point
_SWEEPS_A_PARAMETER = 60  # in a whole search; about 4 are usual
_WIDEST = 50.0  # the posterior variance of η
_MOST_NODES = 60
_MOST_SLACK = 1e-4  # the sites' errors all lean one way, so with more the gradient can point away from the maximum
_LEAST_VARIANCE = 1e-6  # of η; below it, a row's moments would be lost in rounding
_AT_ONCE = 1 << 14  # nodes × rows, so that their arrays stay in the processor's cache
_ORDERS = np.array([3, 4, 5, 6])


@dataclass(frozen=True, kw_only=True)
class Tilted:
    """What rows say about their sites, when each in turn has its true likelihood."""

    value: float
    by_shape: Floats
    precisions: Floats  # the better τ
    scores: Floats  # the better site's slope at m
    departures: Floats  # (order, row): how far from normal η then is, as the means of its Hermite polynomials


@dataclass(frozen=True)
class Propagated(State):
    inverse: Floats
    tilted: Tilted


def too_thin_for_laplace(problem: Problem) -> bool:
    """Judged by the rows and their average alone, so that models of the same units are fitted alike."""
    family, outcome, loadings = problem.family, problem.outcome, problem.loadings
    if not (isinstance(family, Integrated) and family.log_concave and family.link_name == "logit" and loadings.size):
        return False
    shape = family.shape_from(family.start_free(outcome))[0]
    eta = family.link_of(np.array([outcome.y.mean() / np.mean(outcome.size)]), shape).repeat(len(outcome.y))
    information = problem.totals_of(family.weight(family.rows(outcome, eta, shape)[1]))[0]
    axes = (slice(axis, axis + 1) for axis in range(len(problem.layout.effect_of)))
    return any(np.median(information[loadings.span(axis)]) < _THIN for axis in axes)


def propagate(problem: Problem, laplace: Maximum[State]) -> tuple[Laplace, Maximum[State]] | None:
    """Carry a Laplace fit on, or return None if the sites do not settle, as where a variance runs away."""
    # The wider the posterior of η, the more nodes its integrals take. A small model can afford them anyway.
    widest = np.quantile(end_to_end(laplace.point.state.leverages), 0.95)
    if not (laplace.converged and widest < _WIDEST):
        return None
    nodes = int(min(max(8 + 8 * widest, 8000 / len(problem.outcome.y)), _MOST_NODES))
    try:
        objective = Propagation(problem, nodes=nodes, quick=True)
        best = _carried_on(objective, laplace)
        # Along a direction that is nearly flat, the quick curvature's small errors would swamp the standard errors.
        if (best.covariance.diagonal() > np.maximum(best.point.parameters**2, 1))[objective.thetas].any():
            objective = Propagation(problem, nodes=nodes)
            best = _carried_on(objective, best)
        return (objective, _corrected(objective, best)) if best.converged else None
    except (_Unsettled, np.linalg.LinAlgError):
        return None


def _carried_on(objective: "Propagation", earlier: Maximum[State]) -> Maximum[State]:
    start = objective.at(earlier.point.parameters, earlier.point, _MOST_SLACK)
    if not start.finite:
        raise _Unsettled
    return maximise(objective, start, earlier.information)


def _corrected(objective: "Propagation", best: Maximum[State]) -> Maximum[State]:
    """Newton's step for what the value leaves out, if that step gains."""
    before, betas = best.point, objective.betas
    step = np.where(before.parameters == 0, 0, best.covariance @ best.slopes[0])
    after = objective.at(before.parameters + step, before, _MOST_SLACK)
    before, after = (replace(point, value=point.value + objective.watched(point)[0]) for point in (before, after))
    if not after.value > before.value:
        return replace(best, point=before)
    # The larger variances leave β less sure, as they would in a normal model.
    old, new = (np.linalg.inv(objective.fixed_information(point)[0][betas, betas]) for point in (before, after))
    covariance = best.covariance.copy()
    covariance[betas, betas] += new - old
    sound = np.linalg.eigvalsh(covariance)[0] > 0
    return replace(best, point=after, covariance=covariance if sound else best.covariance)


class _Unsettled(Exception):
    """The sites have taken far more sweeps than they do in a sound search."""


class Propagation(Laplace):
    """Its `Mode` holds the posterior means, with the sites as its rows' scores and weights."""

    def __init__(self, problem: Problem, nodes: int, quick: bool = False) -> None:
        """A `quick` search settles the sites less finely, and measures no curvature in β."""
        super().__init__(problem)
        self.quick = self.dear = quick
        self.fineness = Fineness(slack=2e-9, probe=0.01) if quick else Fineness()
        self.sweeps_left = _SWEEPS_A_PARAMETER * (self.shapes.stop + 3)
        self.nodes, weights = normal_rule(nodes)
        self.powers = np.vander(self.nodes, 3, increasing=True)  # (node, power)
        hermite = eval_hermitenorm(_ORDERS[:, None], self.nodes) / np.sqrt(factorial(_ORDERS))[:, None]
        self.integrands = np.vstack([self.powers.T, hermite]) * weights  # (power, then order; node)

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem, loadings = self.problem, self.problem.loadings
        spread = loadings.at(parameters[self.thetas])
        shape, by_free = self.family.shape_from(parameters[self.shapes])
        fixed = problem.offset + parameters[self.betas] @ problem.x
        last = self._mode(parameters, None, 0.1) if near is None else near.state.mode
        precisions, slopes = last.w, last.r
        if near is not None and isinstance(near.state, Propagated):
            precisions, slopes = near.state.tilted.precisions, near.state.tilted.scores
        # A site is kept as its precision and its slope where the effects are zero.
        pulls = slopes + precisions * (last.eta - fixed)
        slack, damping, before = min(slack, _MOST_SLACK), 1.0, np.inf
        for _ in range(_MAX_SWEEPS):
            self.sweeps_left -= 1
            if self.sweeps_left < 0:
                raise _Unsettled

            # The normal posterior under the present sites.
            weights = [precisions[piece.rows] for piece in problem.pieces]
            factor = Precision(problem, spread, problem.moments(weights))
            u = factor.solve(spread.push(problem.totals_of(pulls)))
            effects, inverse = problem.linear(spread, u), factor.inverse()
            eta, r, leverages = fixed + effects, pulls - precisions * effects, factor.leverages(inverse)

            # Better sites, and how much the change would move the posterior.
            h = end_to_end(leverages)
            tilted = self._tilted(shape, mean=eta, variance=h, slope=r, precision=precisions)
            by_score, by_precision = tilted.scores - r, tilted.precisions - precisions
            remaining = float(h @ (by_score**2 + 0.5 * h * by_precision**2))
            if not remaining > slack:
                break
            damping, before = (damping / 2 if remaining > before else damping), remaining
            precisions = precisions + damping * by_precision
            pulls = pulls + damping * (by_score + by_precision * effects)

        scores, prior = problem.totals_of(r), -0.5 * float(spread.prior.times(u) @ u)
        by_matrix = loadings.by_axis(scores * u) - factor.trace(inverse)
        own, slope = self.family.shape_part(problem.outcome, shape)
        joint = tilted.value + prior
        value = self.constant + own + joint - 0.5 * factor.logdet - self.penalty(parameters)
        by_beta = problem.x @ r - (0 if problem.ridge is None else problem.ridge @ parameters[self.betas])
        by_shape = (slope + tilted.by_shape) @ by_free
        gradient = np.concatenate(
            [by_beta, loadings.gradient(by_matrix), factor.by_decays(inverse, u / 2, u), by_shape]
        )
        rows = [replace(self.family.rows(p.outcome, eta[p.rows], shape)[1], r=r[p.rows]) for p in problem.pieces]
        mode = Mode(
            spread=spread,
            shape=shape,
            u=u,
            coefficients=problem.coefficients(spread, u),
            rows=rows,
            weights=weights,
            scores=scores,
            moments=factor.moments,
            factor=factor,
            value=joint,
            ascent=np.zeros_like(u),
            step=np.zeros_like(u),
            slack=remaining,
        )
        return Point(
            parameters=parameters,
            value=value if remaining <= max(slack, 1e-6) else -np.inf,
            gradient=gradient,
            state=Propagated(mode=mode, by_matrix=by_matrix, leverages=leverages, inverse=inverse, tilted=tilted),
            slack=remaining,
        )

    def _tilted(self, shape: Floats, *, mean: Floats, variance: Floats, slope: Floats, precision: Floats) -> Tilted:
        """By Gauss-Hermite quadrature in z, where a row's η is its posterior mean plus z standard deviations."""
        variance = np.maximum(variance, _LEAST_VARIANCE)
        deviation, outcome = np.sqrt(variance), self.problem.outcome
        # As polynomials in z: η, and the log of the site, which passes through the row's likelihood at its mean.
        etas = np.array([mean, deviation])
        peak = self.family.density(outcome, mean, shape)[0]
        sites = np.array([peak, slope * deviation, -0.5 * precision * variance])

        # Each node counts by the ratio of the row's true likelihood to its site.
        integrals, by_shape = np.empty((len(self.integrands), len(mean))), np.zeros(len(shape))
        batch = _AT_ONCE // len(self.nodes)
        for first in range(0, len(mean), batch):
            own = slice(first, first + batch)
            loglik, rows = self.family.rows(outcome[own], self.powers[:, :2] @ etas[:, own], shape)
            loglik -= self.powers @ sites[:, own]
            ratios = np.exp(loglik, out=loglik)
            integrals[:, own] = self.integrands @ ratios
            if len(shape):
                by_shape += self.integrands[0] @ (self.family.shape_scores(rows) * ratios) @ (1 / integrals[0, own])

        # The better site is the one that would give z the mean and variance just found, in place of 0 and 1.
        total = integrals[0]
        shift, square = integrals[1:3] / total
        better = np.maximum(precision + (1 / (square - shift**2) - 1) / variance, 0)
        return Tilted(
            value=float((peak + np.log(total)).sum()),
            by_shape=by_shape,
            precisions=better,
            scores=slope + shift * deviation * (1 / variance + better - precision),
            departures=integrals[3:] / total,
        )

    def watched(self, point: Point[State]) -> Floats:
        """What the value leaves out: over pairs of rows in a unit, Σ correlationˡ × their departures of order l.

        The rows are taken to be correlated through that unit's effect alone.
        """
        problem, state, total = self.problem, point.state, 0.0
        assert isinstance(state, Propagated)
        factor, whole = state.mode.factor, end_to_end(state.leverages)

        def variance(loadings: Floats) -> Floats:
            forms = factor.system.forms(loadings, state.inverse)
            return end_to_end([piece.quadratic(forms) for piece in problem.pieces])

        for axes in problem.layout.axes:
            own = np.zeros_like(factor.a)
            own[:, axes] = factor.a[:, axes]
            if axes.stop - axes.start > 1 or not own.any():
                continue
            part = variance(own)
            covariance = (variance(factor.a) + part - variance(factor.a - own)) / 2
            correlation = np.clip(np.nan_to_num(covariance / np.sqrt(whole * part)), -1, 1)
            units = problem.layout.cells.spread(problem.layout.effect_of[axes.start])
            power = correlation**2
            for departures in state.tilted.departures:
                power = power * correlation
                terms = power * departures
                total += ((np.bincount(units, terms) ** 2).sum() - terms @ terms) / 2
        return np.array([total])

    def known(self, point: Point[State]) -> Known | None:
        """The sites stand for the rows over all likely η, so the information in β is that of their normal model."""
        if not self.quick:
            return None
        information = self.fixed_information(point)[0][self.betas, self.betas]
        return Known(information=information, slopes=np.zeros((1, len(information))))
