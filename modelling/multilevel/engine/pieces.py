"""Sums between rows and cells, a run of cells at a time."""

from functools import cache
from typing import NamedTuple

import numpy as np

from modelling.multilevel.families.base import Outcome
from modelling.numerics import Floats, Ints, Segments


class Split(NamedTuple):
    """Something that the cells and the curves each hold a part of."""

    cells: Floats  # (…, column, cell)
    curves: Floats | None  # (…, effect of a curve)


class Piece:
    """The rows of a run of whole cells."""

    def __init__(
        self,
        *,
        cells: slice,
        whole: Segments,
        outcome: Outcome,
        offset: Floats | float,
        x: Floats,
        slopes: Floats,
        curves: Floats,
    ) -> None:
        """Every array covers all the rows, of which this piece takes its own."""
        self.cells, self.rows = cells, slice(whole.bounds[cells.start], whole.bounds[cells.stop])
        self.outcome, self.x = outcome[self.rows], x[:, self.rows]
        self.offset = offset[self.rows] if isinstance(offset, np.ndarray) else None
        self.curves = curves[:, self.rows] if len(curves) else None
        self._runs = whole
        if len(whole) > cells.stop - cells.start:
            self._runs = Segments(whole.starts[cells] - self.rows.start, self.x.shape[1])
        self._slopes = list(slopes[:, self.rows])
        # zᵢzⱼ for i ≤ j, after the constant's own square
        self._products = [*self._slopes, *(a * b for i, a in enumerate(self._slopes) for b in self._slopes[i:])]
        self._upper, self._index, self._repeats = _triangle(len(self._slopes) + 1)

    def totals(self, values: Floats) -> Split:
        """Σ z·value over each cell's rows, and the same for each curve's basis."""
        return Split(self._summed(values, self._slopes), None if self.curves is None else values @ self.curves.T)

    def moments(self, weights: Floats) -> Floats:
        """Σ w zzᵀ over each cell's rows, as (column, column, cell)."""
        sums = self._summed(weights, self._products)
        return sums[self._index] if self._slopes else sums[None]

    def linear(self, coefficients: Split) -> Floats:
        """zᵀc for each row, and the curves, from the coefficients of the whole problem. It may be a view."""
        total = self._combined(coefficients.cells[..., self.cells], self._slopes)
        if coefficients.curves is None or self.curves is None:
            return total
        return total + coefficients.curves @ self.curves

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵀMz for each row, from the symmetric M of every cell of the problem. It may be a view."""
        own = matrices[:, :, self.cells]
        return self._combined(own[self._upper] * self._repeats if self._slopes else own[0], self._products)

    def _summed(self, values: Floats, columns: list[Floats]) -> Floats:
        first = self._runs.sum(values)
        if not columns:
            return first[..., None, :]
        sums = np.empty((*first.shape[:-1], len(columns) + 1, first.shape[-1]))
        sums[..., 0, :] = first
        for j, column in enumerate(columns, 1):
            sums[..., j, :] = self._runs.sum(values * column)
        return sums

    def _combined(self, coefficients: Floats, columns: list[Floats]) -> Floats:
        total = self._runs.spread(coefficients[..., 0, :])
        for j, column in enumerate(columns, 1):
            total = total + self._runs.spread(coefficients[..., j, :]) * column  # `spread` may return its input
        return total


@cache
def _triangle(size: int) -> tuple[tuple[Ints, ...], Ints, Floats]:
    """A symmetric matrix's upper entries, each entry's position among them, and how often each occurs."""
    upper = np.triu_indices(size)
    index = np.zeros((size, size), dtype=np.intp)
    index[upper] = index.T[upper] = np.arange(len(upper[0]))
    return upper, index, np.where(upper[0] == upper[1], 1.0, 2.0)[:, None]
