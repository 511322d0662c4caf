"""The Laplace approximation and its exact gradient.

    loglik = Σ ℓ(η̂) − ½ ûᵀQû − ½ log det H + ½ log det Q

The parameters are β, then θ, then the family's free parameters.
"""

from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine.dense import positive, solve
from modelling.multilevel.engine.loadings import Spread
from modelling.multilevel.engine.mode import Mode, find_mode
from modelling.multilevel.engine.optimise import EXACT, Fineness, Known, Point
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Problem, end_to_end
from modelling.multilevel.families.base import Integrated
from modelling.numerics import Floats

_MANY_ROWS = 5_000
_WELL_KNOWN = 0.01  # the average posterior variance of η below which log det H hardly bends with β
_SPIKE = 1.0  # −w × leverage, at which a row's negative weight doubles the variance of its η
_SPIKES_A_PARAMETER = 50  # a sound search takes about 10 evaluations a parameter in all


class TwoPeaks(FloatingPointError):
    """Some unit's posterior is splitting in two. H is then singular, so the approximation rises without end."""


@dataclass(frozen=True, kw_only=True)
class Integral:
    """The log of the integral, and its derivatives with the mode and H taken as free inputs."""

    value: float
    by_eta: list[Floats]  # for each piece
    by_matrix: Floats  # ∂/∂A
    by_shape: Floats
    by_mode: Floats
    inverse: Floats  # −2 ∂/∂H, in the system's own form


@dataclass(frozen=True)
class State:
    mode: Mode
    by_matrix: Floats
    leverages: list[Floats]  # for each piece: the posterior variance of each row's η


class Laplace:
    """An `Objective` for every family but the Gaussian."""

    fineness = Fineness()

    def __init__(self, problem: Problem) -> None:
        assert isinstance(problem.family, Integrated)
        self.problem, self.family = problem, problem.family
        self.scoring = bool(problem.loadings.chains)
        self.dear = self.scoring or len(problem.outcome.y) > _MANY_ROWS
        self.betas = slice(0, len(problem.x))
        self.thetas = slice(self.betas.stop, self.betas.stop + problem.loadings.size)
        self.shapes = slice(self.thetas.stop, self.thetas.stop + len(self.family.shape_names))
        every = np.arange(self.shapes.stop)
        self.roots = every[self.shapes][list(self.family.roots)]
        self.scales = np.append(every[self.thetas], self.roots)
        self.fixed = np.append(every[self.betas], every[self.shapes])
        self.constant = self.family.constant(problem.outcome)
        self.noise = 4e-15 * (abs(self.constant) + float(np.abs(problem.outcome.y).sum()) + len(problem.outcome.y))
        self._coupling: Floats | None = None  # −∂(Zᵀr)/∂(β, free), from a recent mode
        self._spikes_left = _SPIKES_A_PARAMETER * self.shapes.stop

    def start(self, spread: float) -> Floats:
        """β by least squares on the link scale, and standard deviations of `spread`."""
        problem = self.problem
        beta = problem.x @ (self.family.start(problem.outcome) - problem.offset) / problem.x.shape[1]
        return np.concatenate([beta, spread * problem.loadings.identity, self.family.start_free(problem.outcome)])

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem, family, loadings = self.problem, self.family, self.problem.loadings
        mode = self._mode(parameters, near, slack)
        spread, factor, integral = mode.spread, mode.factor, self.integral(mode)
        by_beta, by_shape = np.zeros(len(problem.x)), integral.by_shape.copy()

        # H moves with each row's weight, and so pulls on its η by −½ skew × leverage.
        leverages = factor.leverages(integral.inverse)
        if not family.log_concave:
            self._watch_for_spikes(mode, leverages)
        parts, scores, score_slopes = [], [], []
        for i, (piece, rows, w) in enumerate(zip(problem.pieces, mode.rows, mode.weights, strict=True)):
            pull = family.skew(rows, w) * leverages[i]
            pull *= -0.5
            parts.append(piece.totals(pull))
            scores.append(pull + integral.by_eta[i])
            if len(mode.shape):
                score_slope, weight_slope = family.shape_slopes(rows, w)
                score_slopes.append(score_slope)
                by_shape -= 0.5 * weight_slope @ leverages[i]
        pulls = problem.totals(parts)

        # The mode moves too. v carries the pull on it back to whatever moves it.
        v = factor.solve(spread.push(pulls) + integral.by_mode)
        shift = problem.coefficients(spread, v)
        for i, (piece, w) in enumerate(zip(problem.pieces, mode.weights, strict=True)):
            moved = piece.linear(shift)
            scores[i] -= w * moved
            by_beta += piece.x @ scores[i]
            if len(mode.shape):
                by_shape += score_slopes[i] @ moved
        pulls -= problem.weighted(mode.moments, spread, v, shift)
        by_matrix = integral.by_matrix + loadings.by_axis(pulls * mode.u + mode.scores * v)
        by_matrix -= factor.trace(integral.inverse)
        gradient = [by_beta, loadings.gradient(by_matrix)]
        if loadings.chains:
            gradient.append(factor.by_decays(integral.inverse, mode.u / 2 + v, mode.u))

        # What the unfinished Newton step would add, so that a loose inner search costs little accuracy.
        value = self.constant + integral.value + float(v @ mode.ascent) - self._overshoot(mode)
        if len(mode.shape):
            part, slope = family.shape_part(problem.outcome, mode.shape)
            value += part
            gradient.append((slope + by_shape) @ family.shape_from(parameters[self.shapes])[1])
        if problem.ridge is not None:
            by_beta -= problem.ridge @ parameters[self.betas]
            value -= self.penalty(parameters)
        return Point(
            parameters=parameters,
            value=value if mode.slack <= max(slack, 1e-6) else -np.inf,
            gradient=np.concatenate(gradient),
            state=State(mode=mode, by_matrix=by_matrix, leverages=leverages),
            slack=mode.slack,
        )

    def _watch_for_spikes(self, mode: Mode, leverages: list[Floats]) -> None:
        if (mode.w * end_to_end(leverages)).min() < -_SPIKE:
            self._spikes_left -= 1
            if self._spikes_left < 0:
                raise TwoPeaks

    def integral(self, mode: Mode) -> Integral:
        by_shape = np.zeros(len(mode.shape))
        if len(mode.shape):
            by_shape += sum(self.family.shape_scores(rows).sum(1) for rows in mode.rows)
        return Integral(
            value=self.value(mode),
            by_eta=[rows.r for rows in mode.rows],
            by_matrix=self.problem.loadings.by_axis(mode.scores * mode.u),
            by_shape=by_shape,
            by_mode=mode.ascent,
            inverse=mode.factor.inverse(),
        )

    def value(self, mode: Mode) -> float:
        """The log of the integral alone, without the family's constants."""
        return mode.value - 0.5 * mode.factor.logdet

    def _overshoot(self, mode: Mode) -> float:
        return 0.5 * mode.slack

    def penalty(self, parameters: Floats) -> float:
        beta, ridge = parameters[self.betas], self.problem.ridge
        return 0.0 if ridge is None else 0.5 * float(beta @ ridge @ beta)

    def _mode(self, parameters: Floats, near: Point[State] | None, slack: float) -> Mode:
        problem = self.problem
        spread = problem.loadings.at(parameters[self.thetas])
        shape = self.family.shape_from(parameters[self.shapes])[0] if self.family.shape_names else np.zeros(0)
        guess = None if near is None else self._predicted(parameters, spread, near)
        return find_mode(
            problem, beta=parameters[self.betas], spread=spread, shape=shape, guess=guess, slack=slack, noise=self.noise
        )

    def _predicted(self, parameters: Floats, spread: Spread, near: Point[State]) -> Floats:
        """The new mode if ℓ were quadratic about the old one. It costs no pass over the rows."""
        old = near.state.mode
        working = old.working
        if self._coupling is not None:
            change = (parameters - near.parameters)[self.fixed]
            working = working - (change @ self._coupling).reshape(working.shape)
        factor = old.factor
        if (spread.theta != old.spread.theta).any():
            factor = Precision(self.problem, spread, old.moments)
        return factor.solve(spread.push(working)) if np.isfinite(factor.logdet) else old.u

    def fixed_information(self, point: Point[State]) -> tuple[Floats, Floats]:
        """The information in β and the free shape once the effects have adjusted, and how they do: −∂û/∂(β, free)."""
        problem, mode, betas = self.problem, point.state.mode, self.betas
        free = point.parameters[self.shapes]
        information, parts = np.zeros((len(self.fixed),) * 2), []
        for piece, rows, w in zip(problem.pieces, mode.rows, mode.weights, strict=True):
            # −∂r/∂parameter for each row.
            weighted = piece.x * w
            if len(free):
                by_free = self.family.shape_from(free)[1].T @ self.family.shape_slopes(rows, w)[0]
                weighted = np.vstack([weighted, -by_free])
            information[:, betas] += weighted @ piece.x.T
            parts.append(piece.totals(weighted))
        if len(free):
            own = slice(betas.stop, None)
            information[betas, own] = information[own, betas].T
            information[own, own] = self._shape_information(mode, free)
        if problem.ridge is not None:
            information[betas, betas] += problem.ridge
        # The effects take up part of any change, and that part of the information with it.
        coupling = problem.totals(parts)
        self._coupling = coupling.reshape(len(coupling), mode.scores.size)
        pushes = mode.spread.push(coupling)
        adjustment = mode.factor.solve(pushes)
        return information - pushes @ adjustment.T, adjustment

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
        loadings, state, mode = self.problem.loadings, point.state, point.state.mode
        information = np.zeros((len(point.parameters),) * 2)
        fixed, adjustment = self.fixed_information(point)
        information[self.fixed[:, None], self.fixed] = positive(fixed) if self.family.shape_names else fixed
        if loadings.size:
            moved = loadings.moved(mode.spread, mode.u)
            average = mode.factor.average_information(moved)
            bend = loadings.bend(mode.spread, state.by_matrix, point.gradient[self.thetas])
            information[self.thetas, self.thetas] = average + bend
            # A wider spread lets the effects take more from β. With few rows this part is too rough to steer by.
            if self.dear:
                between = adjustment @ mode.spread.prior.times(moved).T
                information[self.fixed, self.thetas], information[self.thetas, self.fixed] = between, between.T
        # Squaring a parameter adds curvature wherever its gradient is not zero.
        for root in self.roots:
            information[root, root] += abs(np.nan_to_num(point.gradient[root] / point.parameters[root]))
        return positive(information)

    def proposal(self, point: Point[State]) -> Floats:
        problem, mode = self.problem, point.state.mode
        step = np.zeros(len(point.parameters))
        step[self.fixed] = solve(positive(self.fixed_information(point)[0]), point.gradient[self.fixed])
        parameters = point.parameters + step
        if self.family.shape_names:
            # A root steps in its square, and no shape may leap.
            free, roots = point.parameters[self.shapes], point.parameters[self.roots]
            parameters[self.shapes] = free + np.clip(step[self.shapes], -2, 2)
            squares = np.clip(roots**2 + 2 * roots * step[self.roots], roots**2 / 10, roots**2 * 5)
            parameters[self.roots] = np.sqrt(squares)
        parameters[self.thetas] = problem.loadings.improved(mode.spread, mode.u, point.state.by_matrix)
        return parameters

    def watched(self, point: Point[State]) -> Floats:
        return np.empty(0)

    def known(self, point: Point[State]) -> Known | None:
        """Where the effects are well known, the information in β is that of the joint density."""
        cells = self.problem.layout.cells
        totals = cells.sum(end_to_end(point.state.leverages))
        # A predictor that varies within cells weighs each row alike, and one that does not, each cell.
        if max(totals.sum() / cells.bounds[-1], (totals / cells.counts).sum() / len(cells)) > _WELL_KNOWN:
            return None
        information = self.fixed_information(point)[0][self.betas, self.betas]
        return Known(information=information, slopes=np.zeros((0, len(information))))
