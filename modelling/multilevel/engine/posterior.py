"""What the data say about the effects u, with the parameters taken as known."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from modelling.multilevel.engine.linearised import Linearised, Normal
from modelling.multilevel.engine.problem import Problem
from modelling.numerics import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, kw_only=True)
class Posterior:
    problem: Problem
    theta: Floats
    w: Floats
    mean: Floats
    adjustment: Floats  # −∂mean/∂β, as (coefficient, effect)
    paths: Floats | None = None  # by quadrature: the covariance along each nested path, as (axis, axis, leaf)

    @cached_property
    def normal(self) -> Normal:
        """The normal approximation about the mode."""
        return Linearised(self.problem, self.w).factor(self.theta)

    def variance(self, sums: "csr_array") -> Floats:
        """Of each row of `sums` times the effects."""
        return self.normal.variance(sums, self._by_quadrature)

    @cached_property
    def _by_quadrature(self) -> tuple[Ints, Floats] | None:
        if self.paths is None:
            return None
        effect_of, upper = self.problem.layout.effect_of, np.triu_indices(len(self.paths))
        keys, places = np.unique(effect_of[upper[0]] * len(self.mean) + effect_of[upper[1]], return_index=True)
        return keys, self.paths[upper].ravel()[places]
