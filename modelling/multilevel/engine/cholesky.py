"""The Cholesky factor of a sparse H, and the entries of H⁻¹ on its pattern (Takahashi's recursion).

The rounds hold LDLᵀ with a unit diagonal. The core's blocks hold LLᵀ, as LAPACK gives it.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import blas, lapack

from modelling.multilevel.engine.pattern import Pattern
from modelling.multilevel.engine.updates import refilled
from modelling.numerics import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SOLVED_AT_ONCE = 1 << 22  # numbers


class Cholesky:
    """The factor of one matrix. `logdet` is not finite if the matrix is not positive definite."""

    def __init__(self, pattern: Pattern, stored: Floats) -> None:
        """`stored` holds the matrix, and is overwritten."""
        self.pattern, self.stored = pattern, stored
        self.pivots, self.lowers = stored[: pattern.sparse], stored[pattern.entries]
        self.steps = []
        # Each round divides its columns by their pivots, and takes them off the later rounds.
        for step in pattern.rounds:
            pivots, lowers = self.pivots[step.columns].take(step.owner), self.lowers[step.entries]
            lowers /= pivots
            if len(step.pairs.second):
                step.pairs.subtract(stored, lowers, pivots)
            self.steps.append((step.columns, refilled(step.across, lowers), refilled(step.down, lowers)))
        # No round reads the core, so all are taken off it together.
        for entries, update in pattern.into_core:
            update.subtract(stored, self.lowers.take(entries), self.pivots.take(pattern.columns.take(entries)))
        self.logdet = float(np.log(self.pivots).sum())
        # Each block is factored, divides the rows below it, and takes their square off the later blocks.
        self.blocks = [(block.rows, block.below, *block.parts(stored)) for block in pattern.blocks]
        for (_, below, own, under), front in zip(self.blocks, pattern.fronts, strict=True):
            failed = lapack.dpotrf(own, lower=True, overwrite_a=True, clean=False)[1]
            self.logdet += np.inf if failed else 2 * float(np.log(own.diagonal()).sum())
            if len(below):
                blas.dtrsm(1.0, own, under, side=1, lower=True, trans_a=1, overwrite_b=True)
                taken = blas.dsyrk(1.0, under, lower=True).T
                np.subtract.at(stored, front, taken[pattern.triangle[: len(below), : len(below)]])

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ times a vector, or times each row of a matrix."""
        if not vectors.size:
            return vectors
        pattern = self.pattern
        x = vectors.T.take(pattern.order, axis=0)
        for columns, _, down in self.steps:
            x[columns.stop :] -= down @ x[columns]
        x.T[..., : pattern.sparse] /= self.pivots
        self._through_core(x[pattern.sparse :])
        return self._backward(x)

    def _through_core(self, x: Floats) -> None:
        """L⁻¹ times the core's rows, in place."""
        first = self.pattern.sparse
        for rows, below, own, under in self.blocks:
            part = x[rows.start - first : rows.stop - first]
            part[:] = lapack.dtrtrs(own, part, lower=True)[0]
            if len(below):
                x[below - first] -= under @ part

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """(draw, row) from N(0, H⁻¹), as L⁻ᵀD^−½ times white noise."""
        x = rng.standard_normal((self.pattern.size, count))
        x[: self.pattern.sparse] /= np.sqrt(self.pivots)[:, None]
        return self._backward(x)

    def _backward(self, x: Floats) -> Floats:
        for rows, below, own, under in reversed(self.blocks):
            if len(below):
                x[rows] -= under.T @ x[below]
            x[rows] = lapack.dtrtrs(own, x[rows], lower=True, trans=1)[0]
        for columns, across, _ in reversed(self.steps):
            x[columns] -= across @ x[columns.stop :]
        return x.take(self.pattern.place, axis=0).T

    def inverse(self) -> Floats:
        """H⁻¹ on the pattern, stored as H was."""
        pattern, inverse = self.pattern, self.stored.copy()
        for block, front in zip(reversed(pattern.blocks), reversed(pattern.fronts), strict=True):
            (own, under), count = block.parts(inverse), len(block.below)
            # With G how the block follows the rows below, and Σ theirs: under = −ΣG, and own gains GᵀΣG.
            follows = blas.dtrsm(1.0, own, under, side=1, lower=True) if count else under
            lapack.dpotri(own, lower=True, overwrite_c=True)
            if count:
                later = np.zeros((count, count))
                later[pattern.triangle[:count, :count]] = inverse.take(front)
                under[:] = blas.dsymm(-1.0, later.T, follows, lower=True)
                own -= follows.T @ under
        # A column's entries are −Σl. The core's share of that is known now, and the rest round by round.
        products = np.zeros(len(self.lowers))
        for entries, update in pattern.into_core:
            products[entries] = update.times(inverse, self.lowers.take(entries))
        for step in reversed(pattern.rounds):
            lowers, product = self.lowers[step.entries], products[step.entries]
            if len(step.pairs.second):
                product += step.pairs.times(inverse, lowers)
            np.negative(product, out=inverse[pattern.entries][step.entries])
            pivots = self.pivots[step.columns]
            inverse[step.columns] = 1 / pivots + np.bincount(step.owner, lowers * product, minlength=len(pivots))
        return inverse

    @cached_property
    def _inverse(self) -> Floats:
        return self.inverse()

    def entries(self, first: Ints, second: Ints) -> Floats:
        """Entries of H⁻¹, or NaN for those off the pattern."""
        pattern = self.pattern
        one, other = pattern.place[first], pattern.place[second]
        earlier, later = np.minimum(one, other), np.maximum(one, other)
        held = pattern.holds(earlier, later)
        values = np.where(pattern.component[earlier] == pattern.component[later], np.nan, 0.0)
        values[held] = self._inverse[pattern.slots(earlier[held], later[held])]
        return values

    def squares(self, sums: "csr_array") -> Floats:
        """cᵀH⁻¹c for each row c of a sparse matrix, as the squared length of L⁻¹c."""
        rest, squares = sums[:, self.pattern.order], np.zeros(sums.shape[0])
        # Through the rounds the rows stay sparse.
        for columns, across, _ in self.steps:
            own = rest[:, : columns.stop - columns.start]
            squares += own.power(2) @ (1 / self.pivots[columns])
            rest = rest[:, columns.stop - columns.start :] - own @ across
        reaching, batch = np.flatnonzero(np.diff(rest.indptr)), _SOLVED_AT_ONCE // max(rest.shape[1], 1) + 1
        for start in range(0, len(reaching), batch):
            x = rest[reaching[start : start + batch]].T.toarray(order="C")
            self._through_core(x)
            squares[reaching[start : start + batch]] += np.einsum("is,is->s", x, x)
        return squares
