"""What eliminated columns take off the rest of a sparse matrix, and what they need from its inverse.

A column with pivot d and entries l takes d·llᵀ off. Its entries of the inverse Σ are −Σl. Both touch one
stored number for every pair of the column's entries, so both are done through one list of those pairs,
or through dense panels where the columns are well filled.
"""

from copy import copy
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.linalg import blas

from modelling.numerics import Floats, Ints

if TYPE_CHECKING:
    from collections.abc import Callable

_PANEL = 1 << 20  # numbers in one dense panel


def refilled(matrix: Any, values: Floats) -> Any:
    """A sparse matrix's pattern with other values. Building it afresh would cost more than most products."""
    matrix = copy(matrix)
    matrix.data = values
    return matrix


def runs(firsts: Ints, counts: Ints) -> Ints:
    """The ranges that start at `firsts` and are `counts` long, end to end."""
    ends = np.cumsum(counts)
    return np.arange(ends[-1] if len(ends) else 0) + (firsts - ends + counts).repeat(counts)


class Pairs:
    """Each entry paired with `counts` entries from itself on, and where each pair's number is stored."""

    def __init__(self, rows: Ints, counts: Ints, slots: "Callable[[Ints, Ints], Ints]") -> None:
        from scipy.sparse import csr_array

        self.counts = counts
        self.second = runs(np.arange(len(rows)), counts)
        self.slots = slots(rows.repeat(counts), rows.take(self.second))
        bounds = np.append(0, np.cumsum(counts))
        self.paired = np.flatnonzero(counts)
        self.with_itself = bounds[self.paired]
        self.upper = csr_array((np.empty(len(self.second)), self.second, bounds), shape=(len(rows),) * 2)
        self.lower = self.upper.T
        self.upper.data = self.lower.data = np.zeros(0)

    def subtract(self, stored: Floats, lowers: Floats, pivots: Floats) -> None:
        """`pivots` holds the pivot of each entry's column."""
        products = lowers.take(self.second, mode="clip")
        products *= (lowers * pivots).repeat(self.counts)
        np.subtract.at(stored, self.slots, products)

    def times(self, inverse: Floats, lowers: Floats) -> Floats:
        """Σl, on each entry."""
        values = inverse.take(self.slots, mode="clip")
        total = refilled(self.upper, values) @ lowers + refilled(self.lower, values) @ lowers
        total[self.paired] -= values[self.with_itself] * lowers[self.paired]
        return total


class Panels:
    """The same work as `Pairs` for the entries in one dense block, by dense products."""

    def __init__(self, columns: Ints, places: Ints, block: slice, size: int) -> None:
        """`columns` numbers each entry's column from zero, and `places` gives its row within the block."""
        self.block, self.size = block, size
        height = max(_PANEL // size, 1)
        cuts = np.searchsorted(columns, np.arange(0, columns[-1] + height + 1, height))
        self.panels = [
            (
                slice(first, last),
                int(columns[last - 1] % height + 1),
                columns[first:last] % height * size + places[first:last],
            )
            for first, last in pairwise(cuts)
        ]

    def subtract(self, stored: Floats, lowers: Floats, pivots: Floats) -> None:
        roots, block = lowers * np.sqrt(pivots), square(stored[self.block], self.size)
        for entries, height, places in self.panels:
            panel = self._panel(roots[entries], height, places)
            blas.dsyrk(-1.0, panel, beta=1.0, c=block, lower=True, overwrite_c=True)

    def times(self, inverse: Floats, lowers: Floats) -> Floats:
        total, block = np.empty(len(lowers)), square(inverse[self.block], self.size)
        for entries, height, places in self.panels:
            product = blas.dsymm(1.0, block, self._panel(lowers[entries], height, places), lower=True)
            total[entries] = product.T.take(places)
        return total

    def _panel(self, values: Floats, height: int, places: Ints) -> Floats:
        panel = np.zeros(height * self.size)
        panel[places] = values
        return panel.reshape(height, self.size).T


def square(stored: Floats, size: int) -> Floats:
    """A stored block in Fortran's order, so that LAPACK works in place. Only its lower triangle counts."""
    return stored.reshape(size, size).T
