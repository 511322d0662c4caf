"""What the data say about each unit's effects, in the engine's standard units u."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from modelling.multilevel.engine.crossed import CrossedFactor, CrossedInverse
from modelling.multilevel.engine.layout import Factor, Layout
from modelling.numerics import Floats, Ints


@dataclass(frozen=True)
class Posterior:
    """An effect is named by its axis and by any cell that holds it."""

    layout: Layout
    mean: Floats  # (axis, cell)
    adjustment: Floats  # −∂mean/∂β, as (coefficient, axis, cell)
    spread: Floats | CrossedInverse  # the covariance, given the parameters

    @classmethod
    def normal(cls, layout: Layout, mean: Floats, adjustment: Floats, factor: Factor) -> "Posterior":
        return cls(layout, mean, adjustment, factor.blocks() if isinstance(factor, CrossedFactor) else factor.inverse())

    def covariance(self, i: int, at_i: Ints, j: int, at_j: Ints) -> Floats:
        """Between the effects on axis i in cells `at_i` and those on axis j in cells `at_j`."""
        if i > j:
            return self.covariance(j, at_j, i, at_i)
        crossing, spread = self.layout.crossing, self.spread
        if isinstance(spread, CrossedInverse):
            assert crossing is not None
            leaves, bins, depth = crossing.leaves.owner[at_i], crossing.bin_of_cell, crossing.depth
            if j >= depth:
                places = crossing.places[j - depth, at_j]
                if i < depth:
                    values = spread.coupling[places, i, leaves]
                else:
                    values = spread.crossed[bins[at_i], crossing.places[i - depth, at_i], places]
                return values * (bins[at_i] == bins[at_j])
            values = spread.nested[i, j, leaves]
        else:
            values = spread[i, j, at_i]
        # A unit placed under a parent that it was never seen with is taken as independent of it.
        units = next(
            u for u, axes in zip(self.layout.unit_of_cell, self.layout.axes, strict=True) if axes.start <= j < axes.stop
        )
        return values * (units[at_i] == units[at_j])


def variance_of(posterior: Posterior, weights: Floats, cells: Ints) -> Floats:
    """The variance of Σ weights[axis] × effect, for weights and cells as (axis, sum)."""
    total = np.zeros(weights.shape[1])
    for i, j in combinations_with_replacement(np.flatnonzero(weights.any(axis=1)).tolist(), 2):
        total += (2 - (i == j)) * weights[i] * weights[j] * posterior.covariance(i, cells[i], j, cells[j])
    return np.maximum(total, 0)
