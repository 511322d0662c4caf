"""A model as arrays:  η = offset + Xβ + zᵀ A(θ) u,  with u ~ N(0, I).

z holds the distinct random-effect columns, a constant first. u holds a cell's effects from every
level. A, the loadings, is Λ written for those two, and is linear in θ.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from modelling.multilevel.engine.families import Family, Outcome
from modelling.multilevel.engine.layout import Factor, Layout
from modelling.multilevel.engine.loadings import Loadings
from modelling.numerics import Floats, Ints


@dataclass(frozen=True)
class Problem:
    family: Family
    outcome: Outcome
    offset: Floats | float
    x: Floats  # (coefficient, row), orthogonal with mean square 1
    slopes: Floats  # (column, row): z without its constant
    layout: Layout
    loadings: Loadings
    ridge: Floats | None = field(default=None)  # the precision of a penalty on β

    @cached_property
    def _pairs(self) -> tuple[list[Floats], Ints, tuple[Ints, ...], Floats]:
        """The products zᵢzⱼ for i ≤ j after the constant, and how they fill a symmetric matrix."""
        size = len(self.slopes) + 1
        upper = np.triu_indices(size)
        index = np.zeros((size, size), dtype=np.intp)
        index[upper] = index.T[upper] = np.arange(len(upper[0]))
        products = [a * b for i, a in enumerate(self.slopes) for b in self.slopes[i:]]
        return [*self.slopes, *products], index, upper, np.where(upper[0] == upper[1], 1.0, 2.0)[:, None]

    def totals(self, values: Floats) -> Floats:
        """Σ z·value over each cell's rows, as (column, …, cell)."""
        cells = self.layout.cells
        return np.array([cells.sum(values), *[cells.sum(values * z) for z in self.slopes]])

    def moments(self, weights: Floats) -> Floats:
        """Σ w zzᵀ over each cell's rows, as (column, column, cell)."""
        cells, (products, index, _, _) = self.layout.cells, self._pairs
        return np.array([cells.sum(weights), *[cells.sum(weights * z) for z in products]])[index]

    def linear(self, coefficients: Floats) -> Floats:
        """zᵀc for each row, from each cell's c."""
        return self._combined(coefficients, list(self.slopes))

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵀMz for each row, from each cell's symmetric M."""
        products, _, upper, repeats = self._pairs
        return self._combined(matrices[upper] * repeats, products)

    def _combined(self, coefficients: Floats, columns: list[Floats]) -> Floats:
        cells = self.layout.cells
        total = cells.spread(coefficients[0])
        for coefficient, column in zip(coefficients[1:], columns, strict=True):
            total += cells.spread(coefficient) * column
        return total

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
