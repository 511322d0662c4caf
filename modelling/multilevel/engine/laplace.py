"""The Laplace approximation and its exact gradient.

    loglik = Σ ℓ(η̂) − ½ ûᵀû − ½ log det H,      H = I + Σ AᵀGA,      G = Σ w zzᵀ in a cell

The parameters are β, then θ, then the family's free parameters.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelling.multilevel.engine.layout import Factor
from modelling.multilevel.engine.optimise import EXACT, Point, positive
from modelling.multilevel.engine.problem import Problem, apply, end_to_end, flat, times
from modelling.multilevel.families.base import Integrated, Rows
from modelling.numerics import Floats


@dataclass(frozen=True)
class Mode:
    """The joint density at the most likely effects."""

    a: Floats
    shape: Floats
    u: Floats  # (axis, cell)
    rows: list[Rows]  # for each piece
    weights: list[Floats]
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
    by_shape: Floats
    by_mode: Floats  # (axis, cell), as contributions
    inverse: Floats  # −2 ∂/∂H, as (axis, axis, cell)


@dataclass(frozen=True)
class State:
    mode: Mode
    by_matrix: Floats


class Laplace:
    """An `Objective` for every family but the Gaussian."""

    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem.family, Integrated)
        self.problem, self.family = problem, problem.family
        self.betas = slice(0, len(problem.x))
        self.thetas = slice(len(problem.x), len(problem.x) + problem.loadings.size)
        self.shapes = slice(self.thetas.stop, self.thetas.stop + len(self.family.shape_names))
        self.roots = self.shapes.start + np.array(self.family.roots, dtype=np.intp)
        self.scales = np.r_[self.thetas, self.roots]
        self.fixed = np.r_[self.betas, self.shapes]
        self.constant = self.family.constant(problem.outcome)
        self.noise = 4e-15 * (abs(self.constant) + float(np.abs(problem.outcome.y).sum()) + len(problem.outcome.y))
        self._coupling: Floats | None = None  # Σ w z xᵀ in each cell, from a recent mode

    def start(self, spread: float) -> Floats:
        """β by least squares on the link scale, and standard deviations of `spread`."""
        problem = self.problem
        beta = problem.x @ (self.family.start(problem.outcome) - problem.offset) / problem.x.shape[1]
        return np.concatenate([beta, spread * problem.loadings.identity, self.family.start_free(problem.outcome)])

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem = self.problem
        mode = self._mode(parameters, near, slack)
        integral = self.integral(mode)

        # The mode and H move with the parameters too. v carries the first back to them, h the second.
        spread = (mode.a @ integral.inverse.reshape(len(mode.u), -1)).reshape(*mode.a.shape, -1)
        forms, pieces = -0.5 * mode.a @ spread, list(zip(problem.pieces, mode.rows, mode.weights, strict=True))
        by_beta, by_shape, parts = np.zeros(len(problem.x)), integral.by_shape.copy(), []
        scores, score_slopes = [], []
        for (piece, rows, w), by_eta in zip(pieces, integral.by_eta, strict=True):
            h = piece.quadratic(forms)
            pull = self.family.skew(rows, w) * h
            parts.append(piece.totals(pull))
            scores.append(np.add(pull, by_eta, out=pull))
            if len(mode.shape):
                score_slope, weight_slope = self.family.shape_slopes(rows, w)
                score_slopes.append(score_slope)
                by_shape += weight_slope @ h
        pulls = end_to_end(parts)
        v = mode.factor.solve(times(mode.a.T, pulls) + integral.by_mode)
        shift = mode.a @ v
        for i, ((piece, _, w), score) in enumerate(zip(pieces, scores, strict=True)):
            drift = piece.linear(shift)
            by_beta += piece.x @ (score - w * drift)
            if len(mode.shape):
                by_shape += score_slopes[i] @ drift
        by_matrix = integral.by_matrix + (pulls - apply(mode.moments, shift)) @ mode.u.T + mode.scores @ v.T
        by_matrix -= (mode.moments @ spread.transpose(0, 2, 1)).sum(0)

        # What the unfinished Newton step would add, so that a loose inner search costs little accuracy.
        value = self.constant + integral.value + float(np.vdot(v, mode.ascent)) - self._overshoot(mode)
        gradient = [by_beta, problem.loadings.gradient(by_matrix)]
        if len(mode.shape):
            part, slope = self.family.shape_part(problem.outcome, mode.shape)
            value += part
            gradient.append((slope + by_shape) @ self.family.shape_from(parameters[self.shapes])[1])
        if problem.ridge is not None:
            by_beta -= problem.ridge @ parameters[self.betas]
            value -= self.penalty(parameters)
        value = value if mode.slack <= max(slack, 1e-6) else -np.inf
        return Point(parameters, value, np.concatenate(gradient), State(mode, by_matrix), mode.slack)

    def integral(self, mode: Mode) -> Integral:
        by_shape = np.zeros(len(mode.shape))
        if len(mode.shape):
            by_shape += sum(self.family.shape_scores(rows).sum(1) for rows in mode.rows)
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

    def _mode(self, parameters: Floats, near: Point[State] | None, slack: float) -> Mode:
        """Newton's method in u, halving any step that loses."""
        problem, share = self.problem, self.problem.layout.share
        a = problem.loadings.matrix(parameters[self.thetas])
        shape = self.family.shape_from(parameters[self.shapes])[0]
        u = np.zeros(share.shape) if near is None else self._predicted(parameters, a, near)
        mode, length = None, 1.0
        for _ in range(100):
            loglik, rows, weights, scores, moments = self._pass(parameters[self.betas], a @ u, shape)
            prior = u * share
            value = loglik - 0.5 * float(np.vdot(prior, u))
            if mode is not None and not value >= mode.value - self.noise - 1e-13 * abs(value):
                length /= 3
                if length < 1e-9:
                    break
                u = mode.u + length * mode.step
                continue
            factor = problem.factor(a, moments)
            concave = self.family.log_concave or np.isfinite(factor.logdet)
            if not concave:
                # Negative weights have bent the surface the wrong way, so this step does without them.
                safe = [piece.moments(np.abs(w)) for piece, w in zip(problem.pieces, weights, strict=True)]
                factor = problem.factor(a, end_to_end(safe))
            ascent = times(a.T, scores) - prior
            step = factor.solve(ascent)
            remaining = float(np.vdot(ascent, step)) + (0.0 if concave else 2.0)
            first = mode is None
            mode = Mode(a, shape, u, rows, weights, scores, moments, factor, value, ascent, step, abs(remaining))
            if first and near is not None and not 0 <= remaining < 1e3 * len(problem.outcome.y):
                return self._mode(parameters, None, slack)  # the prediction overshot wildly
            if not remaining > slack:
                break
            length = 1.0
            u = u + step
        assert mode is not None
        return mode

    def _pass(
        self, beta: Floats, coefficients: Floats, shape: Floats
    ) -> tuple[float, list[Rows], list[Floats], Floats, Floats]:
        """Once over the rows: Σℓ, their state, and each cell's Σ zr and G."""
        total, rows, weights, scores, moments = 0.0, [], [], [], []
        for piece in self.problem.pieces:
            eta = beta @ piece.x
            eta += piece.offset
            eta += piece.linear(coefficients)
            loglik, own = self.family.rows(piece.outcome, eta, shape)
            rows.append(own)
            weights.append(self.family.weight(own))
            total += float(loglik.sum())
            scores.append(piece.totals(own.r))
            moments.append(piece.moments(weights[-1]))
        return total, rows, weights, end_to_end(scores), end_to_end(moments)

    def _predicted(self, parameters: Floats, a: Floats, near: Point[State]) -> Floats:
        """The new mode if ℓ were quadratic about the old one. It costs no pass over the rows."""
        old = near.state.mode
        working = old.scores + apply(old.moments, old.a @ old.u)
        if self._coupling is not None:
            change = (parameters - near.parameters)[self.fixed]
            working -= (change @ flat(self._coupling)).reshape(working.shape)
        factor = old.factor if np.array_equal(a, old.a) else self.problem.factor(a, old.moments)
        return factor.solve(times(a.T, working)) if np.isfinite(factor.logdet) else old.u

    def fixed_information(self, point: Point[State]) -> tuple[Floats, Floats]:
        """The information in β and the free shape once the effects have adjusted, and how they do: −∂û/∂(β, free)."""
        problem, mode, betas = self.problem, point.state.mode, self.betas
        free = point.parameters[self.shapes]
        jacobian = self.family.shape_from(free)[1]
        information, parts = np.zeros((len(self.fixed),) * 2), []
        for piece, rows, w in zip(problem.pieces, mode.rows, mode.weights, strict=True):
            # −∂r/∂parameter for each row.
            weighted = piece.x * w
            if len(free):
                weighted = np.vstack([weighted, -jacobian.T @ self.family.shape_slopes(rows, w)[0]])
            information[:, betas] += weighted @ piece.x.T
            parts.append(piece.totals(weighted))
        if len(free):
            own = slice(betas.stop, None)
            information[betas, own] = information[own, betas].T
            information[own, own] = self._shape_information(mode, free)
        if problem.ridge is not None:
            information[betas, betas] += problem.ridge
        self._coupling = np.ascontiguousarray(end_to_end(parts).transpose(1, 0, 2))
        pushes = times(mode.a.T, self._coupling)
        adjustment = mode.factor.solve(pushes)
        return information - flat(pushes) @ flat(adjustment).T, adjustment

    def _shape_information(self, mode: Mode, free: Floats) -> Floats:
        """The information in the free shape with η held, from differences of the shape's score."""

        def score(shape: Floats) -> Floats:
            moved = (self.family.rows(rows.outcome, rows.eta, shape)[1] for rows in mode.rows)
            total = sum(self.family.shape_scores(rows).sum(1) for rows in moved)
            return total + self.family.shape_part(self.problem.outcome, shape)[1]

        steps = np.copysign(1e-4, free)
        here, jacobian = score(mode.shape), self.family.shape_from(free)[1]
        changes = np.array([here - score(self.family.shape_from(free + step)[0]) for step in np.diag(steps)])
        information = changes / steps[:, None] @ jacobian
        return (information + information.T) / 2

    def information(self, point: Point[State]) -> Floats:
        problem, mode = self.problem, point.state.mode
        information = np.zeros((len(point.parameters),) * 2)
        information[np.ix_(self.fixed, self.fixed)] = positive(self.fixed_information(point)[0])
        information[self.thetas, self.thetas] = problem.loadings.information(
            point.parameters[self.thetas], mode.u, problem.layout.share, mode.factor, point.state.by_matrix
        )
        # Squaring a parameter adds curvature wherever its gradient is not zero.
        roots = self.roots
        information[roots, roots] += np.abs(np.nan_to_num(point.gradient[roots] / point.parameters[roots]))
        return positive(information)

    def proposal(self, point: Point[State]) -> Floats:
        problem, mode = self.problem, point.state.mode
        step = np.zeros(len(point.parameters))
        step[self.fixed] = np.linalg.solve(positive(self.fixed_information(point)[0]), point.gradient[self.fixed])
        parameters = point.parameters + step
        # A root steps in its square, and no shape may leap.
        free, roots = point.parameters[self.shapes], point.parameters[self.roots]
        parameters[self.shapes] = free + np.clip(step[self.shapes], -2, 2)
        parameters[self.roots] = np.sqrt(np.clip(roots**2 + 2 * roots * step[self.roots], roots**2 / 10, roots**2 * 5))
        squares = mode.u * problem.layout.share @ mode.u.T
        parameters[self.thetas] = problem.loadings.improved(parameters[self.thetas], squares, point.state.by_matrix)
        return parameters

    def watched(self, point: Point[State]) -> Floats:
        return np.empty(0)
