"""The Laplace approximation and its exact gradient.

    loglik = Σ ℓ(η̂) − ½ ûᵀû − ½ log det H,      H = I + Σ AᵀGA,      G = Σ w zzᵀ in a cell

The parameters are β, then θ, then for the negative binomial s, with α = s².
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelling.multilevel.engine.families import Discrete, NegativeBinomial, tallied
from modelling.multilevel.engine.layout import Factor
from modelling.multilevel.engine.optimise import EXACT, Point, positive
from modelling.multilevel.engine.problem import Problem, apply, end_to_end, flat, times
from modelling.numerics import Floats

LEAST_SHAPE = 1e-10


@dataclass(frozen=True)
class Rows:
    """One piece's rows at the mode."""

    eta: Floats
    mean: Floats
    r: Floats
    w: Floats


@dataclass(frozen=True)
class Mode:
    """The joint density at the most likely effects."""

    a: Floats
    shape: float
    u: Floats  # (axis, cell)
    rows: list[Rows]
    scores: Floats  # Σ zr in each cell
    moments: Floats  # G
    factor: Factor
    value: float  # Σ ℓ − ½ uᵀu
    ascent: Floats  # its gradient in u, as contributions
    step: Floats  # H⁻¹ times that
    slack: float

    @cached_property
    def eta(self) -> Floats:
        return end_to_end([rows.eta for rows in self.rows])


@dataclass(frozen=True)
class Integral:
    """The log of the integral, and its derivatives with the mode and H taken as free inputs."""

    value: float
    by_eta: list[Floats]  # for each piece
    by_matrix: Floats  # ∂/∂A
    by_shape: float
    by_mode: Floats  # (axis, cell), as contributions
    inverse: Floats  # −2 ∂/∂H, as (axis, axis, cell)


@dataclass(frozen=True)
class State:
    mode: Mode
    by_matrix: Floats


class Laplace:
    """An `Objective` for the Poisson, negative binomial and binomial families."""

    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem.family, Discrete)
        self.problem, self.family = problem, problem.family
        self.betas = slice(0, len(problem.x))
        self.thetas = slice(len(problem.x), len(problem.x) + problem.loadings.size)
        self.scales = slice(len(problem.x), None)
        self.constant = self.family.constant(problem.outcome)
        self.noise = 4e-15 * (abs(self.constant) + float(problem.outcome.y.sum()) + len(problem.outcome.y))
        self._coupling: Floats | None = None  # Σ w z xᵀ in each cell, from a recent mode

    def start(self, spread: float) -> Floats:
        """β by least squares on the link scale, and standard deviations of `spread`."""
        problem = self.problem
        beta = problem.x @ (self.family.start(problem.outcome) - problem.offset) / problem.x.shape[1]
        return np.concatenate([beta, spread * problem.loadings.identity, [0.4] * self.family.has_shape])

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem = self.problem
        mode = self._mode(parameters, near, slack)
        integral = self.integral(mode)

        # The mode and H move with the parameters too. v carries the first back to them, h the second.
        spread = (mode.a @ integral.inverse.reshape(len(mode.u), -1)).reshape(*mode.a.shape, -1)
        forms, pieces = -0.5 * mode.a @ spread, list(zip(problem.pieces, mode.rows, strict=True))
        by_beta, by_shape, parts = np.zeros(len(problem.x)), integral.by_shape, []
        scores = []
        for (piece, rows), by_eta in zip(pieces, integral.by_eta, strict=True):
            h = piece.quadratic(forms)
            pull = self.family.skew(rows.mean, rows.w, mode.shape) * h
            parts.append(piece.totals(pull))
            scores.append(np.add(pull, by_eta, out=pull))
            if isinstance(self.family, NegativeBinomial):
                by_shape += float(h @ self.family.weight_slope(rows.r, rows.w, rows.mean, mode.shape))
        pulls = end_to_end(parts)
        v = mode.factor.solve(times(mode.a.T, pulls) + integral.by_mode)
        shift = mode.a @ v
        for (piece, rows), score in zip(pieces, scores, strict=True):
            drift = piece.linear(shift)
            by_beta += piece.x @ (score - rows.w * drift)
            if isinstance(self.family, NegativeBinomial):
                by_shape += float(drift @ self.family.score_slope(rows.r, rows.mean, mode.shape))
        by_matrix = integral.by_matrix + (pulls - apply(mode.moments, shift)) @ mode.u.T + mode.scores @ v.T
        by_matrix -= (mode.moments @ spread.transpose(0, 2, 1)).sum(0)

        # What the unfinished Newton step would add, so that a loose inner search costs little accuracy.
        value = self.constant + integral.value + float(np.vdot(v, mode.ascent)) - self._overshoot(mode)
        gradient = [by_beta, problem.loadings.gradient(by_matrix)]
        if isinstance(self.family, NegativeBinomial):
            rising, slope = self.family.rising(*self._counts, mode.shape)
            value += rising
            gradient.append(2 * parameters[-1:] * (slope + by_shape))
        if problem.ridge is not None:
            by_beta -= problem.ridge @ parameters[self.betas]
            value -= self.penalty(parameters)
        value = value if mode.slack <= max(slack, 1e-6) else -np.inf
        return Point(parameters, value, np.concatenate(gradient), State(mode, by_matrix), mode.slack)

    def integral(self, mode: Mode) -> Integral:
        by_shape = 0.0
        if isinstance(self.family, NegativeBinomial):
            by_shape = sum(float(self.family.shape_score(rows.r, rows.mean, mode.shape).sum()) for rows in mode.rows)
        by_eta = [rows.r for rows in mode.rows]
        return Integral(self.value(mode), by_eta, mode.scores @ mode.u.T, by_shape, mode.ascent, mode.factor.inverse())

    def value(self, mode: Mode) -> float:
        """The log of the integral alone, without the family's constants."""
        return mode.value - 0.5 * mode.factor.logdet

    def _overshoot(self, mode: Mode) -> float:
        return 0.5 * mode.slack

    def penalty(self, parameters: Floats) -> float:
        beta, ridge = parameters[self.betas], self.problem.ridge
        return 0.0 if ridge is None else 0.5 * float(beta @ ridge @ beta)

    @cached_property
    def _counts(self) -> tuple[Floats, Floats]:
        return tallied(self.problem.outcome.y)

    def _mode(self, parameters: Floats, near: Point[State] | None, slack: float) -> Mode:
        """Newton's method in u, halving any step that loses."""
        problem, share = self.problem, self.problem.layout.share
        a = problem.loadings.matrix(parameters[self.thetas])
        shape = LEAST_SHAPE + parameters[-1] ** 2 if self.family.has_shape else 0.0
        u = np.zeros(share.shape) if near is None else self._predicted(parameters, a, near)
        mode, length = None, 1.0
        for _ in range(100):
            loglik, rows, scores, moments = self._pass(parameters[self.betas], a @ u, shape)
            prior = u * share
            value = loglik - 0.5 * float(np.vdot(prior, u))
            if mode is not None and not value >= mode.value - self.noise - 1e-13 * abs(value):
                length /= 3
                if length < 1e-9:
                    break
                u = mode.u + length * mode.step
                continue
            factor = problem.factor(a, moments)
            ascent = times(a.T, scores) - prior
            step = factor.solve(ascent)
            remaining = float(np.vdot(ascent, step))
            first = mode is None
            mode = Mode(a, shape, u, rows, scores, moments, factor, value, ascent, step, abs(remaining))
            if first and near is not None and not 0 <= remaining < 1e3 * len(problem.outcome.y):
                return self._mode(parameters, None, slack)  # the prediction overshot wildly
            if not remaining > slack:
                break
            length = 1.0
            u = u + step
        assert mode is not None
        return mode

    def _pass(self, beta: Floats, coefficients: Floats, shape: float) -> tuple[float, list[Rows], Floats, Floats]:
        """Once over the rows: Σℓ, their state, and each cell's Σ zr and G."""
        total, rows, scores, moments = 0.0, [], [], []
        for piece in self.problem.pieces:
            eta = beta @ piece.x
            eta += piece.offset
            eta += piece.linear(coefficients)
            loglik, r, mean = self.family.density(piece.outcome, eta, shape)
            rows.append(Rows(eta, mean, r, self.family.weight(piece.outcome, mean, shape)))
            total += float(loglik.sum())
            scores.append(piece.totals(r))
            moments.append(piece.moments(rows[-1].w))
        return total, rows, end_to_end(scores), end_to_end(moments)

    def _predicted(self, parameters: Floats, a: Floats, near: Point[State]) -> Floats:
        """The new mode if ℓ were quadratic about the old one. It costs no pass over the rows."""
        old = near.state.mode
        working = old.scores + apply(old.moments, old.a @ old.u)
        if self._coupling is not None:
            change = (parameters - near.parameters)[self.betas]
            working -= (change @ flat(self._coupling)).reshape(working.shape)
        factor = old.factor if np.array_equal(a, old.a) else self.problem.factor(a, old.moments)
        return factor.solve(times(a.T, working))

    def fixed_information(self, mode: Mode) -> tuple[Floats, Floats]:
        """The information in β once the effects have adjusted, and how they adjust: −∂û/∂β."""
        problem = self.problem
        information, parts = np.zeros((len(problem.x),) * 2), []
        for piece, rows in zip(problem.pieces, mode.rows, strict=True):
            weighted = piece.x * rows.w
            information += weighted @ piece.x.T
            parts.append(piece.totals(weighted))
        self._coupling = np.ascontiguousarray(end_to_end(parts).transpose(1, 0, 2))
        pushes = times(mode.a.T, self._coupling)
        adjustment = mode.factor.solve(pushes)
        information -= flat(pushes) @ flat(adjustment).T
        return information + (0 if problem.ridge is None else problem.ridge), adjustment

    def information(self, point: Point[State]) -> Floats:
        problem, mode = self.problem, point.state.mode
        information = np.zeros((len(point.parameters),) * 2)
        information[self.betas, self.betas] = self.fixed_information(mode)[0]
        information[self.thetas, self.thetas] = problem.loadings.information(
            point.parameters[self.thetas], mode.u, problem.layout.share, mode.factor, point.state.by_matrix
        )
        if self.family.has_shape:
            root = point.parameters[-1]
            information[-1, -1] = 4 * root**2 * self._shape_information(mode) + abs(point.gradient[-1] / root)
        return positive(information)

    def proposal(self, point: Point[State]) -> Floats:
        problem, mode = self.problem, point.state.mode
        parameters = point.parameters.copy()
        parameters[self.betas] += np.linalg.solve(positive(self.fixed_information(mode)[0]), point.gradient[self.betas])
        squares = mode.u * problem.layout.share @ mode.u.T
        parameters[self.thetas] = problem.loadings.improved(parameters[self.thetas], squares, point.state.by_matrix)
        if self.family.has_shape:
            scoring = point.gradient[-1] / (2 * parameters[-1] * self._shape_information(mode))
            parameters[-1] = np.sqrt(np.clip(mode.shape + scoring, mode.shape / 10, mode.shape * 5))
        return parameters

    def _shape_information(self, mode: Mode) -> float:
        """Roughly the expected information in α."""
        damped = (rows.mean / (1 + mode.shape * rows.mean) for rows in mode.rows)
        return 0.5 * sum(float(part @ part) for part in damped) / (1 + mode.shape) + 1e-8

    def watched(self, point: Point[State]) -> Floats:
        return np.empty(0)
