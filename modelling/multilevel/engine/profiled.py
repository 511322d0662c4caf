"""The Gaussian likelihood in θ alone: β and σ are profiled out, and the rows are read only once.

With B = H⁻¹ ΛᵀZᵀ[X y] and M = [X y]ᵀ[X y] − [X y]ᵀZΛ B, β̂ solves M_xx β = M_xy, and
σ̂² = (M_yy − M_yx β̂) / dof. Here Λ is relative to σ, and dof is n, or n − p under REML:

    −2 loglik = log det H − log det Q + dof (1 + log 2πσ̂²) + (under REML) log det M_xx
"""

from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine.optimise import EXACT, Known, Point, positive
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Problem
from modelling.numerics import Floats

_MANY_EFFECTS = 2_000  # from which a sparse model's average information stands for its Hessian


@dataclass(frozen=True, kw_only=True)
class State:
    beta: Floats
    root: Floats  # M_xx⁻¹ = rootᵀ root
    variance: float  # σ²
    u: Floats  # in units of σ
    adjustment: Floats  # −∂(σû)/∂β
    factor: Precision
    by_matrix: Floats

    @property
    def beta_covariance(self) -> Floats:
        return self.variance * self.root.T @ self.root


class Profiled:
    """An `Objective` for the Gaussian family."""

    def __init__(self, problem: Problem, reml: bool, to_coefficients: Floats) -> None:
        """`to_coefficients` turns β into the coefficients whose degrees of freedom are wanted."""
        self.problem, self.reml, self.to_coefficients = problem, reml, to_coefficients
        self.scales = np.arange(problem.loadings.size)
        self.scoring = problem.layout.tree is None and problem.effects >= _MANY_EFFECTS
        x, (size, rows) = problem.x, problem.x.shape
        self.dof = rows - size if reml else rows
        gram = x @ x.T
        # Least-squares residuals stand in for y, so that a large mean costs no digits.
        y = problem.outcome.y - problem.offset
        self.least_squares = np.linalg.solve(gram, x @ y)
        y -= self.least_squares @ x
        crossed = x @ y
        self.gram = np.block([[gram, crossed[:, None]], [crossed, y @ y]])
        self.totals = np.concatenate([problem.totals_of(x), problem.totals_of(y[None])])
        self.moments = problem.moments([np.ones(piece.x.shape[1]) for piece in problem.pieces])
        self.noise = 1e-13 * rows

    def start(self, spread: float) -> Floats:
        return spread * self.problem.loadings.identity

    def at(self, parameters: Floats, near: Point[State] | None, slack: float = EXACT) -> Point[State]:
        problem, loadings = self.problem, self.problem.loadings
        # Take the effects out of X and y: B, then M.
        spread = loadings.at(parameters)
        factor = Precision(problem, spread, self.moments)
        pushes = spread.push(self.totals)
        solved = factor.solve(pushes)
        reduced = self.gram - pushes @ solved.T

        # Generalised least squares on what is left.
        values, vectors = np.linalg.eigh(np.nan_to_num(reduced[:-1, :-1]))
        root = (vectors / np.sqrt(values)).T
        beta = root.T @ (root @ reduced[:-1, -1])
        variance = (reduced[-1, -1] - beta @ reduced[:-1, -1]) / self.dof
        deviance = factor.logdet + self.dof * (1 + np.log(2 * np.pi * variance))

        # The rest of the deviance moves as cᵀMc does, for c the scaled residual and, under REML, each row of root.
        mixtures = np.append(-beta, 1)[None] / np.sqrt(variance)
        if self.reml:
            deviance += np.log(values).sum()
            mixtures = np.vstack([mixtures, np.c_[root, np.zeros(len(root))]])
        effects = mixtures @ solved
        unexplained = np.tensordot(mixtures, self.totals, axes=1) - problem.weighted(self.moments, spread, effects)
        inverse = factor.inverse()
        by_matrix = loadings.by_axis(np.einsum("kce,ke->ce", unexplained, effects)) - factor.trace(inverse)
        gradient = np.append(loadings.gradient(by_matrix), factor.by_decays(inverse, effects / 2, effects))

        state = State(
            beta=self.least_squares + beta,
            root=root,
            variance=variance,
            u=effects[0],
            adjustment=solved[:-1],
            factor=factor,
            by_matrix=by_matrix,
        )
        return Point(parameters=parameters, value=-0.5 * float(deviance), gradient=gradient, state=state)

    def information(self, point: Point[State]) -> Floats:
        state = point.state
        bend = self.problem.loadings.bend(state.factor.spread, state.by_matrix, point.gradient)
        return positive(self._average_information(state) + bend)

    def _average_information(self, state: State) -> Floats:
        spread = state.factor.spread
        moved = self.problem.loadings.moved(spread, state.u)
        # β and σ are free to follow θ, and each takes some of its information.
        pulled = spread.prior.times(moved)
        by_beta, by_sigma = pulled @ state.adjustment.T @ state.root.T, pulled @ state.u
        taken = by_beta @ by_beta.T + np.outer(by_sigma, by_sigma) / self.dof
        return state.factor.average_information(moved) - 0.5 * taken

    def proposal(self, point: Point[State]) -> Floats:
        state = point.state
        return self.problem.loadings.improved(state.factor.spread, state.u, state.by_matrix)

    def watched(self, point: Point[State]) -> Floats:
        """The logs of σ² and of each coefficient's variance, for Satterthwaite's degrees of freedom."""
        variances = (self.to_coefficients @ point.state.beta_covariance * self.to_coefficients).sum(1)
        return np.log(np.append(point.state.variance, variances))

    def known(self, point: Point[State]) -> Known | None:
        """In a large model whose variances are all well clear of zero, the average information will do."""
        if not self.scoring:
            return None
        state, spread = point.state, point.state.factor.spread
        information = self._average_information(state)
        if (point.parameters**2 / np.linalg.inv(positive(information)).diagonal()).min() < 25:
            return None
        # Each watched quantity is a quadratic form in V⁻¹, so its slope is one in that quantity's own effects.
        contrasts = self.to_coefficients @ state.root.T
        contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True)
        effects = np.vstack([state.u / np.sqrt(self.dof), contrasts @ state.root @ state.adjustment])
        forms = np.einsum("tke,ke->kt", self.problem.loadings.moved(spread, effects), spread.prior.times(effects))
        return Known(information=information, slopes=np.vstack([-forms[0], forms[1:] - forms[0]]))
