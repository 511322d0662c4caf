"""The Gaussian likelihood in θ alone: β and σ are profiled out, and the rows are read only once.

With B = H⁻¹ AᵀZᵀ[X y] and M = [X y]ᵀ[X y] − [X y]ᵀZA B, β̂ solves M_xx β = M_xy, and
σ̂² = (M_yy − M_yx β̂) / dof. Here A is relative to σ, and dof is n, or n − p under REML:

    −2 loglik = log det H + dof (1 + log 2πσ̂²) + (under REML) log det M_xx
"""

from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine.layout import Factor
from modelling.multilevel.engine.optimise import EXACT, Point, positive
from modelling.multilevel.engine.problem import Problem, apply, end_to_end, flat, times
from modelling.numerics import Floats


@dataclass(frozen=True)
class State:
    beta: Floats
    beta_covariance: Floats
    variance: float  # σ²
    u: Floats  # in units of σ
    adjustment: Floats  # −∂(σû)/∂β
    factor: Factor
    by_matrix: Floats


class Profiled:
    """An `Objective` for the Gaussian family."""

    def __init__(self, problem: Problem, reml: bool, to_coefficients: Floats) -> None:
        """`to_coefficients` turns β into the coefficients whose degrees of freedom are wanted."""
        self.problem, self.reml, self.to_coefficients = problem, reml, to_coefficients
        self.scales = np.arange(problem.loadings.size)
        x, (size, rows) = problem.x, problem.x.shape
        self.dof = rows - size * reml
        gram = x @ x.T
        # Least-squares residuals stand in for y, so that a large mean costs no digits.
        y = problem.outcome.y - problem.offset
        self.least_squares = np.linalg.solve(gram, x @ y)
        y -= self.least_squares @ x
        crossed = x @ y
        self.gram = np.block([[gram, crossed[:, None]], [crossed, y @ y]])
        self.totals = end_to_end([np.array([p.totals(column) for column in (*p.x, y[p.rows])]) for p in problem.pieces])
        self.moments = end_to_end([piece.moments(np.ones(piece.x.shape[1])) for piece in problem.pieces])
        self.noise = 1e-13 * rows

    def start(self, spread: float) -> Floats:
        return spread * self.problem.loadings.identity

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem = self.problem
        a = problem.loadings.matrix(parameters)
        factor = problem.factor(a, self.moments)
        pushes = times(a.T, self.totals)
        solved = factor.solve(pushes)
        reduced = self.gram - flat(pushes) @ flat(solved).T
        values, vectors = np.linalg.eigh(np.nan_to_num(reduced[:-1, :-1]))
        inverse = vectors / values @ vectors.T
        beta = inverse @ reduced[:-1, -1]
        variance = (reduced[-1, -1] - beta @ reduced[:-1, -1]) / self.dof
        deviance = factor.logdet + self.dof * (1 + np.log(2 * np.pi * variance))

        residual = np.append(-beta, 1) / np.sqrt(variance)
        u = (residual @ flat(solved)).reshape(solved.shape[1:])
        scores = (residual @ flat(self.totals)).reshape(self.totals.shape[1:]) - apply(self.moments, a @ u)
        spread = (a @ factor.inverse().reshape(len(u), -1)).reshape(*a.shape, -1)
        by_matrix = scores @ u.T - (self.moments @ spread.transpose(0, 2, 1)).sum(0)
        if self.reml:
            deviance += np.log(values).sum()
            unexplained = self.totals[:-1] - apply(self.moments, times(a, solved[:-1]))
            weighted = (inverse @ flat(solved[:-1])).reshape(solved[:-1].shape)
            by_matrix += (unexplained @ weighted.transpose(0, 2, 1)).sum(0)
        state = State(self.least_squares + beta, variance * inverse, variance, u, solved[:-1], factor, by_matrix)
        return Point(parameters, -0.5 * float(deviance), problem.loadings.gradient(by_matrix), state)

    def information(self, point: Point[State]) -> Floats:
        state, problem = point.state, self.problem
        share = problem.layout.share
        return positive(problem.loadings.information(point.parameters, state.u, share, state.factor, state.by_matrix))

    def proposal(self, point: Point[State]) -> Floats:
        u = point.state.u
        squares = u * self.problem.layout.share @ u.T
        return self.problem.loadings.improved(point.parameters, squares, point.state.by_matrix)

    def watched(self, point: Point[State]) -> Floats:
        """The logs of σ² and of each coefficient's variance, for Satterthwaite's degrees of freedom."""
        variances = (self.to_coefficients @ point.state.beta_covariance * self.to_coefficients).sum(1)
        return np.log(np.append(point.state.variance, variances))
