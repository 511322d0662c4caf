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
from modelling.multilevel.engine.optimise import EXACT, Maximum, Point, maximise
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Problem, end_to_end
from modelling.multilevel.families.base import Integrated, Outcome
from modelling.numerics import Floats, normal_rule

_THIN = 5.0  # a unit's information: that of 20 even chances, where Laplace's variance is about 2% low
_MAX_SWEEPS = 30  # at one point
_SWEEPS_A_PARAMETER = 60  # in a whole search; about 8 are usual
_WIDEST = 50.0  # the posterior variance of η
_MOST_NODES = 60
_SLACK_SHARE = 0.05  # sites need settle less finely than a mode: standard errors still come within 1%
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
    departures: Floats


def too_thin_for_laplace(problem: Problem, shape: Floats) -> bool:
    """Judged by the rows and their average alone, so that models of the same units are fitted alike."""
    family, outcome, loadings = problem.family, problem.outcome, problem.loadings
    if not (isinstance(family, Integrated) and family.log_concave and family.link_name == "logit" and loadings.size):
        return False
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
    objective = Propagation(problem, nodes=int(min(max(8 + 8 * widest, 8000 / len(problem.outcome.y)), _MOST_NODES)))
    try:
        start = objective.at(laplace.point.parameters, laplace.point, 1e-3)
        best = maximise(objective, start, laplace.information) if start.finite else None
        return (objective, _corrected(objective, best)) if best is not None and best.converged else None
    except (_Unsettled, np.linalg.LinAlgError):
        return None


def _corrected(objective: "Propagation", best: Maximum[State]) -> Maximum[State]:
    """Newton's step for what the value leaves out, if that step gains."""
    before, betas = best.point, objective.betas
    step = np.where(before.parameters == 0, 0, best.covariance @ best.slopes[0])
    after = objective.at(before.parameters + step, before, 1e-6)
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
    """The search has taken far more sweeps than a sound one does."""


class Propagation(Laplace):
    """Its `Mode` holds the posterior means, with the sites as its rows' scores and weights."""

    def __init__(self, problem: Problem, nodes: int) -> None:
        super().__init__(problem)
        self.nodes, self.node_weights = normal_rule(nodes)
        self.sweeps_left = _SWEEPS_A_PARAMETER * (self.shapes.stop + 3)
        self.hermite = eval_hermitenorm(_ORDERS[:, None], self.nodes) / np.sqrt(factorial(_ORDERS))[:, None]

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem, loadings = self.problem, self.problem.loadings
        spread = loadings.at(parameters[self.thetas])
        shape, by_free = self.family.shape_from(parameters[self.shapes])
        fixed = problem.offset + parameters[self.betas] @ problem.x
        last = self._mode(parameters, None, 0.1) if near is None else near.state.mode
        # A site is kept as its precision and its slope where the effects are zero.
        precisions, pulls = last.w, last.r + last.w * (last.eta - fixed)
        damping, before = 1.0, np.inf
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
            tilted = [
                self._tilted(piece.outcome, shape, mean=eta[piece.rows], variance=h, slope=r[piece.rows], precision=w)
                for piece, h, w in zip(problem.pieces, leverages, weights, strict=True)
            ]
            by_score = end_to_end([part.scores for part in tilted]) - r
            by_precision = end_to_end([part.precisions for part in tilted]) - precisions
            h = end_to_end(leverages)
            remaining = _SLACK_SHARE * float(h @ (by_score**2 + 0.5 * h * by_precision**2))
            if not remaining > slack:
                break
            damping, before = (damping / 2 if remaining > before else damping), remaining
            precisions = precisions + damping * by_precision
            pulls = pulls + damping * (by_score + by_precision * effects)

        scores, prior = problem.totals_of(r), -0.5 * float(spread.prior.times(u) @ u)
        by_matrix = loadings.by_axis(scores * u) - factor.trace(inverse)
        own, slope = self.family.shape_part(problem.outcome, shape)
        joint = sum(part.value for part in tilted) + prior
        value = self.constant + own + joint - 0.5 * factor.logdet - self.penalty(parameters)
        by_beta = problem.x @ r - (0 if problem.ridge is None else problem.ridge @ parameters[self.betas])
        by_shape = (slope + sum(part.by_shape for part in tilted)) @ by_free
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
            state=Propagated(mode, by_matrix, leverages, inverse, end_to_end([part.departures for part in tilted])),
            slack=remaining,
        )

    def _tilted(
        self, outcome: Outcome, shape: Floats, *, mean: Floats, variance: Floats, slope: Floats, precision: Floats
    ) -> Tilted:
        """By Gauss-Hermite quadrature about each row's posterior, as (node, row)."""
        steps = self.nodes[:, None] * np.sqrt(np.maximum(variance, 0))
        loglik, rows = self.family.rows(outcome, mean + steps, shape)
        loglik += steps * (0.5 * precision * steps - slope)
        peak = loglik[len(self.nodes) // 2].copy()
        shares = np.exp(loglik - peak, out=loglik)
        shares *= self.node_weights[:, None]
        total = shares.sum(axis=0)

        def average(values: Floats) -> Floats:
            return np.einsum("nr,...nr->...r", shares, values) / total

        # The slope and curvature of the log of the row's likelihood, once it is blurred by what the others leave open.
        score = average(rows.r)
        curvature = np.maximum(average(self.family.weight(rows) - rows.r**2) + score**2, 0)
        blur = variance / (1 - precision * variance)
        # Taking the blur out again gives the site, and the tilted mean says where its slope is `score`.
        better = curvature / np.maximum(1 - blur * curvature, 1e-3)
        return Tilted(
            value=float((peak + np.log(total)).sum()),
            by_shape=average(self.family.shape_scores(rows)).sum(axis=1) if len(shape) else np.zeros(0),
            precisions=better,
            scores=score + better * blur * (score - slope),
            departures=self.hermite @ shares / total,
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
            for order, departures in zip(_ORDERS, state.departures, strict=True):
                terms = correlation**order * departures
                total += ((np.bincount(units, terms) ** 2).sum() - terms @ terms) / 2
        return np.array([total])

    def known(self, point: Point[State]) -> None:
        return None
