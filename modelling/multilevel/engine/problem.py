"""A model as arrays:  η = offset + Xβ + zᵀ A(θ) u,  with u ~ N(0, I).

z holds the distinct random-effect columns, a constant first. u holds a cell's effects from every
level. A, the loadings, is Λ written for those two, and is linear in θ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from modelling.multilevel.engine.layout import Factor, Layout
from modelling.multilevel.engine.loadings import Loadings
from modelling.multilevel.families.base import Family, Outcome
from modelling.numerics import Floats, Ints, Segments

_PIECE = 1 << 15  # rows worked on at once, so that their arrays stay in the processor's cache


class Piece:
    """The rows of a run of whole cells, and the ways between rows and cells."""

    def __init__(self, problem: "Problem", cells: slice) -> None:
        whole = problem.layout.cells
        self.cells, self.rows = cells, slice(whole.bounds[cells.start], whole.bounds[cells.stop])
        self.outcome, self.x = problem.outcome[self.rows], problem.x[:, self.rows]
        self.offset = problem.offset[self.rows] if isinstance(problem.offset, np.ndarray) else problem.offset
        self._runs = Segments(whole.starts[cells] - self.rows.start, self.x.shape[1])
        self._slopes = list(problem.slopes[:, self.rows])
        # zᵢzⱼ for i ≤ j, after the constant's own square
        self._products = [*self._slopes, *(a * b for i, a in enumerate(self._slopes) for b in self._slopes[i:])]
        self._upper, self._index, self._repeats = _triangle(len(self._slopes) + 1)

    def totals(self, values: Floats) -> Floats:
        """Σ z·value over each cell's rows, as (column, …, cell)."""
        return self._summed(values, self._slopes)

    def moments(self, weights: Floats) -> Floats:
        """Σ w zzᵀ over each cell's rows, as (column, column, cell)."""
        return self._summed(weights, self._products)[self._index]

    def linear(self, coefficients: Floats) -> Floats:
        """zᵀc for each row, from the c of every cell of the problem."""
        return self._combined(coefficients[:, self.cells], self._slopes)

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵀMz for each row, from the symmetric M of every cell of the problem."""
        return self._combined(matrices[:, :, self.cells][self._upper] * self._repeats, self._products)

    def _summed(self, values: Floats, columns: list[Floats]) -> Floats:
        return np.array([self._runs.sum(values), *[self._runs.sum(values * column) for column in columns]])

    def _combined(self, coefficients: Floats, columns: list[Floats]) -> Floats:
        total = self._runs.spread(coefficients[0])
        for coefficient, column in zip(coefficients[1:], columns, strict=True):
            total = total + self._runs.spread(coefficient) * column  # not in place: `spread` may return its input
        return total


@cache
def _triangle(size: int) -> tuple[tuple[Ints, ...], Ints, Floats]:
    """A symmetric matrix's upper entries, each entry's position among them, and how often each occurs."""
    upper = np.triu_indices(size)
    index = np.zeros((size, size), dtype=np.intp)
    index[upper] = index.T[upper] = np.arange(len(upper[0]))
    return upper, index, np.where(upper[0] == upper[1], 1.0, 2.0)[:, None]


def end_to_end(parts: Sequence[Floats]) -> Floats:
    """The pieces' rows, or their cells, as one array."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


@dataclass(frozen=True)
class Problem:
    family: Family
    outcome: Outcome
    offset: Floats | float
    x: Floats  # (coefficient, row), orthogonal with mean square 1
    slopes: Floats  # (column, row): z without its constant
    layout: Layout
    loadings: Loadings
    ridge: Floats | None = None  # the precision of a penalty on β

    @cached_property
    def pieces(self) -> list[Piece]:
        cells = self.layout.cells
        cuts = Segments.of(cells.starts // _PIECE).bounds.tolist()
        return [Piece(self, slice(first, last)) for first, last in pairwise(cuts)]

    def factor(self, a: Floats, moments: Floats) -> Factor:
        """H = I + Σ AᵀGA, factored, for each cell's moments G."""
        columns, axes = a.shape
        half = (a.T @ moments.reshape(columns, -1)).reshape(axes, columns, -1)
        return self.layout.factor(times(a.T, half))


def times(matrix: Floats, arrays: Floats) -> Floats:
    """A small matrix times each (…, column, cell) array."""
    return matrix * arrays if matrix.shape[1] == 1 else matrix @ arrays


def apply(moments: Floats, coefficients: Floats) -> Floats:
    """Gc in every cell."""
    return np.einsum("ijc,...jc->...ic", moments, coefficients)


def flat(arrays: Floats) -> Floats:
    """Each array of a stack as one row."""
    return arrays.reshape(len(arrays), arrays.shape[-2] * arrays.shape[-1])
