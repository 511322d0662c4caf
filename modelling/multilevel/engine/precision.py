"""H for a whole problem: its system for the levels and drifts, bordered by the curves.

With S the system's part, C the coupling and T the curves' own,  H = [[S, Cᵀ], [C, T]].  Then
B = CS⁻¹ says how the other effects adjust to the curves, and M = T − BCᵀ is the curves' own precision.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from modelling.multilevel.engine.loadings import Spread
from modelling.multilevel.engine.problem import Moments, Problem
from modelling.numerics import Floats


class Precision:
    """H, factored. `logdet` is log det H − log det Q, and is not finite unless H is positive definite."""

    def __init__(self, problem: Problem, spread: Spread, moments: Moments, system: Any = None) -> None:
        self.problem, self.spread, self.moments = problem, spread, moments
        self.system: Any = system or problem.layout.system  # nested or sparse, each with its own factor
        self.size = size = problem.layout.size
        self.a = spread.a[:, : len(problem.layout.effect_of)]
        self.inner: Any = self.system.factor(self.a, moments.gathered, spread.prior)
        self.logdet: float = self.inner.logdet
        self.curved = moments.curves is not None
        if moments.curves is not None:
            rows = spread.loading[0, size:, None] * spread.push(moments.curves)  # [C, T − I]
            self.adjustment = self.inner.solve(rows[:, :size])
            own = np.eye(len(rows)) + rows[:, size:] - self.adjustment @ rows[:, :size].T
            lower, failed = lapack.dpotrf(own, lower=True)
            self.logdet += np.inf if failed else 2 * float(np.log(lower.diagonal()).sum())
            self.root = lapack.dtrtri(lower, lower=True)[0]  # M⁻¹ = rootᵀ root

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ times a vector, or times each row of a matrix."""
        if not self.curved:
            return self.inner.solve(vectors)
        head, tail = vectors[..., : self.size], vectors[..., self.size :]
        curves = (tail - head @ self.adjustment.T) @ self.root.T @ self.root
        return np.concatenate([self.inner.solve(head) - curves @ self.adjustment, curves], axis=-1)

    @cached_property
    def low_rank(self) -> Floats:
        """R, where H⁻¹ is S⁻¹ (padded with zeros) plus RᵀR."""
        return np.hstack([-self.root @ self.adjustment, self.root])

    def inverse(self) -> Floats:
        """S⁻¹ where the cells and drifts touch it, in the system's own form."""
        return self.system.inverse(self.inner)

    def leverages(self, inverse: Floats) -> list[Floats]:
        """For each piece, the diagonal of ZΛH⁻¹ΛᵀZᵀ."""
        forms = self.system.forms(self.a, inverse)
        parts = [piece.quadratic(forms) for piece in self.problem.pieces]
        if not self.curved:
            return parts
        coefficients = self.problem.coefficients(self.spread, self.low_rank)
        roots = (piece.linear(coefficients) for piece in self.problem.pieces)
        return [part + np.einsum("kr,kr->r", root, root) for part, root in zip(parts, roots, strict=True)]

    def trace(self, inverse: Floats) -> Floats:
        """½ ∂ log det H / ∂A, as (column, axis)."""
        trace = self.system.trace(self.a, self.moments.gathered, inverse)
        if not self.curved:
            return trace
        whole = self._low_rank_trace()
        whole[:, : trace.shape[1]] += trace
        return whole

    def _low_rank_trace(self) -> Floats:
        """What R adds to the trace: ZᵀWZΛRᵀ times R, summed on each axis."""
        problem, a = self.problem, self.spread.a
        if len(a) > 1:
            weighted = problem.weighted(self.moments, self.spread, self.low_rank)
            return problem.loadings.by_axis(np.einsum("kce,ke->ce", weighted, self.low_rank))
        # With no slopes Λ is only a number, and ΛᵀZᵀWZΛ = H − Q. The diagonal of HRᵀR is 1 on the curves, else 0.
        diagonal = np.zeros(self.low_rank.shape[1])
        diagonal[self.size :] = 1
        for row in self.low_rank:  # one at a time, so that a large model stays in the processor's cache
            diagonal -= row * self.spread.prior.times(row)
        return np.divide(problem.loadings.by_axis(diagonal), a, out=np.zeros(a.shape), where=a != 0)

    def by_decays(self, inverse: Floats, left: Floats, right: Floats) -> Floats:
        """The slope of  −½ `logdet` − Σ leftᵀQ right  in each drift's decay."""
        if not self.spread.prior.drifts:
            return np.zeros(0)
        pairs = list(zip(np.atleast_2d(left), np.atleast_2d(right), strict=True))
        if self.curved:
            pairs += [(row / 2, row) for row in self.low_rank]
        drifts = zip(self.spread.prior.drifts, self.system.along_drifts(inverse), strict=True)
        return np.array([drift.gradient(pairs, *own) for drift, own in drifts])

    def average_information(self, moved: Floats) -> Floats:
        """½ mᵀ(Q − QH⁻¹Q)m between the rows of `moved`, which is the average information in θ."""
        pulled = self.spread.prior.times(moved)
        return 0.5 * pulled @ (moved - self.solve(pulled)).T
