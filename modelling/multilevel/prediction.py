"""The linear predictor of any rows, with the uncertainty of the coefficients and of the units' effects."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd
from scipy import sparse

from modelling.multilevel.design import Design
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.placement import place
from modelling.numerics import Floats


@dataclass(frozen=True)
class Combination:
    """Sums of the form  offset + xᵀβ + Σ weight × u."""

    offset: Floats
    x: Floats  # (coefficient, sum), in the engine's units
    weights: sparse.csr_array  # (sum, effect)
    unseen: Floats  # the variance that new units add

    def mean(self, estimate: Estimate, posterior: Posterior) -> Floats:
        return self.offset + estimate.beta @ self.x + self.weights @ posterior.mean

    def variance(self, estimate: Estimate, posterior: Posterior) -> Floats:
        """The effects move against an error in β, so the two are not simply added."""
        x = self.x - (self.weights @ posterior.adjustment.T).T
        return (estimate.beta_covariance @ x * x).sum(0) + posterior.variance(self.weights) + self.unseen


def combination(design: Design, estimate: Estimate, rows: pd.DataFrame, levels: Collection[str] | None) -> Combination:
    """The linear predictor of `rows`, with the effects of the named levels, or of all."""
    placed, theta, scale = place(design, rows, levels), estimate.theta, estimate.scale
    return Combination(placed.offset, placed.x, scale * placed.known(theta), scale**2 * placed.unseen(theta).variance())
