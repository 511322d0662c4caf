"""The Gaussian likelihood in θ alone: β and σ are profiled out, and the rows are read only once.

With B = H⁻¹ ΛᵀZᵀ[X y] and M = [X y]ᵀ[X y] − [X y]ᵀZΛ B, β̂ solves M_xx β = M_xy, and
σ̂² = (M_yy − M_yx β̂) / dof. Here Λ is relative to σ, and dof is n, or n − p under REML:

    −2 loglik = log det H − log det Q + dof (1 + log 2πσ̂²) + (under REML) log det M_xx
"""

from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine.dense import positive
from modelling.multilevel.engine.loadings import Spread
from modelling.multilevel.engine.optimise import EXACT, Fineness, Known, Point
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

    fineness = Fineness()

    def __init__(self, problem: Problem, reml: bool, to_coefficients: Floats) -> None:
        """`to_coefficients` turns β into the coefficients whose degrees of freedom are wanted."""
        self.problem, self.reml, self.to_coefficients = problem, reml, to_coefficients
        self.scales = np.arange(problem.loadings.size)
        self.scoring = problem.layout.tree is None and problem.effects >= _MANY_EFFECTS
        self.dear = self.scoring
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
        problem = self.problem
        theta = spread * problem.loadings.identity
        if self.scoring and not (len(problem.slopes) or problem.layout.chains):
            theta[: len(problem.layout.axes)] *= self._by_moments()
        return theta

    def _by_moments(self) -> Floats:
        """Each level's θ by Henderson's first method, which equates sums of squares to their expectations."""
        layout, rows = self.problem.layout, len(self.problem.outcome.y)
        system, shared = layout.sparse, self.moments.gathered[0, 0]  # the rows that each link's two units share
        sizes, count = shared[system.diagonal], len(layout.axes)
        # A row for each level's squared means and one for the total; a column for each variance and one for σ².
        expected = np.full((count + 1, count + 1), float(rows))
        expected[:count, count] = np.diff(layout.bounds)
        for (i, j), start, length in zip(system.axis_pairs.T, system.starts, system.counts, strict=True):
            links = slice(start, start + length)
            expected[i, j] = shared[links] ** 2 @ (1 / sizes[system.first[links]])
            expected[j, i] = shared[links] ** 2 @ (1 / sizes[system.second[links]])
        squares = np.add.reduceat(self.totals[-1, 0, : layout.size] ** 2 / sizes, layout.bounds[:-1])
        variances = np.linalg.lstsq(expected, np.append(squares, self.gram[-1, -1]))[0]
        return np.sqrt(np.clip(variances[:-1] / max(variances[-1], 0.01 * self.gram[-1, -1] / rows), 0.01, 100))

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
        inverse = factor.inverse()
        by_matrix = self._by_residuals(spread, mixtures, effects) - factor.trace(inverse)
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

    def _by_residuals(self, spread: Spread, mixtures: Floats, effects: Floats) -> Floats:
        """−½ ∂ Σ cᵀMc / ∂A, which is Zᵀ(what the effects leave of [X y]c) times those effects."""
        problem = self.problem
        if len(spread.a) == 1:
            # ΛᵀZᵀ times what is left is Q times the effects, and with no slopes Λ is only a number.
            squares = problem.loadings.by_axis(np.einsum("ke,ke->e", spread.prior.times(effects), effects))
            return np.divide(squares, spread.a, out=np.zeros(spread.a.shape), where=spread.a != 0)
        left = np.tensordot(mixtures, self.totals, axes=1) - problem.weighted(self.moments, spread, effects)
        return problem.loadings.by_axis(np.einsum("kce,ke->ce", left, effects))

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
        """In a large model without drift, the average information will do for the leading θ that are clear of zero."""
        if not self.scoring or self.problem.layout.chains or not point.parameters.all():
            return None
        state, spread = point.state, point.state.factor.spread
        information = self._average_information(state)
        clear = point.parameters**2 > 25 * np.linalg.inv(positive(information)).diagonal()
        count = int(np.cumprod(clear).sum())
        # Each watched quantity is a quadratic form in V⁻¹, so its slope is one in that quantity's own effects.
        contrasts = self.to_coefficients @ state.root.T
        contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True)
        effects = np.vstack([state.u / np.sqrt(self.dof), contrasts @ state.root @ state.adjustment])
        forms = np.einsum("tke,ke->kt", self.problem.loadings.moved(spread, effects), spread.prior.times(effects))
        slopes = np.vstack([-forms[0], forms[1:] - forms[0]])
        return Known(information=information[:count, :count], slopes=slopes[:, :count])
