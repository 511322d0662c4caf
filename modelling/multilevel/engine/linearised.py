"""The normal posterior of the effects, given each row's weight, at any θ."""

from typing import TYPE_CHECKING

import numpy as np

from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Moments, Problem
from modelling.multilevel.engine.updates import runs
from modelling.numerics import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEW_TERMS = 12  # in a sum whose variance is read from entries of H⁻¹, rather than solved for
_AT_ONCE = 1 << 22  # numbers


class Linearised:
    """A problem whose weights `w` are held, so that only θ changes."""

    def __init__(self, problem: Problem, w: Floats) -> None:
        self.problem = problem
        own = problem.moments([w[piece.rows] for piece in problem.pieces])
        gathered = own.gathered if problem.layout.tree is None else problem.layout.sparse.gather(own.cells)
        self.moments = Moments(cells=own.cells, gathered=gathered, curves=own.curves)

    def factor(self, theta: Floats) -> "Normal":
        return Normal(self.problem, self.problem.loadings.at(theta), self.moments, self.problem.layout.sparse)


class Normal(Precision):
    """N(0, H⁻¹)."""

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """As (draw, effect)."""
        draws = np.zeros((count, self.problem.effects))
        draws[:, : self.size] = self.inner.draw(rng, count)
        if self.curved:
            draws += rng.standard_normal((count, len(self.root))) @ self.low_rank
        return draws

    def variance(self, sums: "csr_array", better: tuple[Ints, Floats] | None = None) -> Floats:
        """Of each row of `sums` times the effects.

        `better` holds entries of the covariance that are known more exactly: their sorted keys, each of which
        is the earlier effect × the number of effects + the later one, and their values.
        """
        head = sums[:, : self.size] if self.curved else sums
        lengths = np.diff(head.indptr)
        variance = np.full(len(lengths), np.nan)
        short = np.flatnonzero(lengths <= _FEW_TERMS)
        batch = _AT_ONCE // int(lengths[short].max(initial=1)) ** 2
        for start in range(0, len(short), batch):
            rows = short[start : start + batch]
            variance[rows] = self._from_entries(head if len(rows) == len(lengths) else head[rows], better)
        # What is left is long, or joins effects that no row of the data does.
        if len(rows := np.flatnonzero(np.isnan(variance))):
            variance[rows] = self.inner.squares(head[rows])
        if self.curved:
            variance += ((sums @ self.low_rank.T) ** 2).sum(1)
        return np.maximum(variance, 0)

    def _from_entries(self, sums: "csr_array", better: tuple[Ints, Floats] | None) -> Floats:
        # Each term of a sum is paired with itself and with those after it.
        terms, effects = np.arange(sums.nnz), sums.indices.astype(np.intp)
        row = np.arange(sums.shape[0]).repeat(np.diff(sums.indptr))
        counts = sums.indptr[row + 1] - terms
        first, second = terms.repeat(counts), runs(terms, counts)
        weights = np.where(first == second, 1, 2) * sums.data[first] * sums.data[second]
        row, first, second = row[first][weights != 0], effects[first[weights != 0]], effects[second[weights != 0]]
        values = self.inner.entries(first, second)
        if better is not None:
            keys = np.minimum(first, second) * self.size + np.maximum(first, second)
            at = np.minimum(np.searchsorted(better[0], keys), len(better[0]) - 1)
            values = np.where(better[0][at] == keys, better[1][at], values)
        return np.bincount(row, weights[weights != 0] * values, minlength=sums.shape[0]).astype(float)
