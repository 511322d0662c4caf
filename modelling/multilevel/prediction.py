"""The linear predictor of any rows, with the uncertainty of the coefficients and of the units' effects."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.multilevel.columns import Source, matrix
from modelling.multilevel.design import Design
from modelling.multilevel.engine.posterior import Posterior
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.sums import no_level
from modelling.multilevel.variances import effect_factor
from modelling.numerics import Floats, Ints


@dataclass(frozen=True)
class Combination:
    """Sums of the form  offset + xᵀβ + Σ weight × u,  one in each last place."""

    offset: Floats | float
    x: Floats  # (coefficient, sum), in the engine's units
    weights: Floats  # (axis, sum); zero for a unit that is new or left out
    cells: Ints  # (axis, sum): a cell that holds the effect
    unseen: Floats  # the variance that new units add

    def mean(self, estimate: Estimate, posterior: Posterior) -> Floats:
        effects = np.take_along_axis(posterior.mean, self.cells, axis=1)
        return self.offset + estimate.beta @ self.x + (self.weights * effects).sum(0)

    def variance(self, estimate: Estimate, posterior: Posterior) -> Floats:
        """The effects move against an error in β, so the two are not simply added."""
        x = self.x.copy()
        for axis in np.flatnonzero(self.weights.any(axis=1)):
            x -= posterior.adjustment[:, axis, self.cells[axis]] * self.weights[axis]
        fixed = (estimate.beta_covariance @ x * x).sum(0)
        return fixed + posterior.variance(self.weights, self.cells) + self.unseen


def combination(design: Design, estimate: Estimate, rows: pd.DataFrame, levels: Collection[str] | None) -> Combination:
    """The linear predictor of `rows`, with the effects of the named levels, or of all."""
    model, layout = design.model, design.problem.layout
    names = [level.name for level in design.levels]
    if unknown := set(levels or ()) - set(names):
        raise no_level(unknown.pop(), names)
    variables = (*model.predictors, *model.offsets)
    groups = [column for column in model.group_columns if column in rows.columns]
    source = Source(rows, [*(variable.column for variable in variables), *groups])
    factor = effect_factor(design, estimate)
    weights, unseen = np.zeros((len(factor), len(rows))), np.zeros(len(rows))
    cells = np.zeros(weights.shape, dtype=np.intp)
    for k, level in enumerate(design.levels):
        if levels is None or level.name in levels:
            axes = layout.axes[k]
            units = level.find(source) if set(level.group) <= set(groups) else np.full(len(rows), -1)
            loading = factor[axes, axes].T @ matrix(level.effects, design.codings, source)
            weights[axes], cells[axes] = loading * (units >= 0), layout.cell_of_unit(k)[units]
            unseen += (loading**2).sum(0) * (units < 0)
    x = design.fixed(source)
    return Combination(design.offset(source), x, weights, cells, unseen)
