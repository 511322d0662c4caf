"""Sums from cells to the things that they touch, such as effects or links, and back."""

from typing import Any

import numpy as np

from modelling.numerics import Floats, Ints

_SMALL = 4_000  # entries below which a dense product beats the overhead of a sparse one


class Incidence:
    """Each cell touches one target in each row of `targets`. Arrays end in cells or in targets."""

    def __init__(self, targets: Ints, count: int) -> None:
        self.count, (width, self.cells) = count, targets.shape
        self._to_cells: Any
        if self.cells * count <= _SMALL:
            self._to_cells = np.zeros((self.cells, count))
            self._to_cells[np.arange(self.cells), targets] = 1
        else:
            from scipy.sparse import csr_array  # slow to import, and small models do without

            kind = np.int32 if max(targets.size, count) < 2**31 else np.int64
            bounds = np.arange(0, targets.size + 1, width, dtype=kind)
            touched = np.ascontiguousarray(targets.T, dtype=kind).ravel()
            self._to_cells = csr_array((np.ones(targets.size), touched, bounds), shape=(self.cells, count))
        self._to_targets = self._to_cells.T

    def total(self, values: Floats) -> Floats:
        """For each target, the sum over the cells that touch it."""
        return _product(self._to_targets, values)

    def spread(self, values: Floats) -> Floats:
        """For each cell, the sum over the targets that it touches."""
        return _product(self._to_cells, values)


def _product(matrix: Any, values: Floats) -> Floats:
    if isinstance(matrix, np.ndarray):
        return values @ matrix.T
    shape = (*values.shape[:-1], matrix.shape[0])
    rows = values.reshape(-1, values.shape[-1])
    if len(rows) == 1:
        return (matrix @ rows[0]).reshape(shape)
    if len(rows) <= 4:
        return np.array([matrix @ row for row in rows]).reshape(shape)
    return np.ascontiguousarray((matrix @ rows.T).T).reshape(shape)
