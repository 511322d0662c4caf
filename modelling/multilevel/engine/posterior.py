"""What the data say about each unit's effects, in the engine's standard units u."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from modelling.multilevel.engine.crossed import CrossedFactor
from modelling.multilevel.engine.layout import Factor, Layout
from modelling.numerics import Floats, Ints


@dataclass(frozen=True)
class Posterior:
    """An effect is named by its axis and by any cell that holds it. Covariances take the parameters as known."""

    layout: Layout
    mean: Floats  # (axis, cell)
    adjustment: Floats  # −∂mean/∂β, as (coefficient, axis, cell)
    paths: Floats  # the covariance along each nested path, as (axis, axis, leaf)
    crossed: CrossedFactor | None = None

    @classmethod
    def normal(cls, layout: Layout, mean: Floats, adjustment: Floats, factor: Factor) -> "Posterior":
        if isinstance(factor, CrossedFactor):
            return cls(layout, mean, adjustment, factor.along_paths(), factor)
        return cls(layout, mean, adjustment, factor.inverse())

    def covariance(self, i: int, at_i: Ints, j: int, at_j: Ints) -> Floats:
        """Between the effects on axis i in cells `at_i` and those on axis j ≥ i in cells `at_j`."""
        crossed, depth = self.crossed, len(self.paths)
        leaves = at_i if crossed is None else crossed.crossing.leaves.owner[at_i]
        if crossed is None or j < depth:
            # A unit placed under a parent that it was never seen with is taken as independent of it.
            levels = zip(self.layout.unit_of_cell, self.layout.axes, strict=True)
            units = next(units for units, axes in levels if axes.start <= j < axes.stop)
            return self.paths[i, j, leaves] * (units[at_i] == units[at_j])
        bins, places = crossed.crossing.bin_of_cell, crossed.crossing.places[j - depth, at_j]
        if i < depth:
            order, values = np.argsort(leaves), np.empty(len(leaves))
            values[order] = crossed.between(0, leaves[order], places[order])[i]
        else:
            values = crossed.among_crossed[bins[at_i], crossed.crossing.places[i - depth, at_i], places]
        return values * (bins[at_i] == bins[at_j])

    def variance(self, weights: Floats, cells: Ints) -> Floats:
        """Of Σ weights[axis] × effect, for weights and cells as (axis, sum)."""
        total = np.zeros(weights.shape[1])
        for i, j in combinations_with_replacement(np.flatnonzero(weights.any(axis=1)).tolist(), 2):
            total += (2 - (i == j)) * weights[i] * weights[j] * self.covariance(i, cells[i], j, cells[j])
        return np.maximum(total, 0)
