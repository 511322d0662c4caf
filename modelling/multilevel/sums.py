"""Rows of a table as sums of a fit's coefficients and effects."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from modelling.errors import InputError
from modelling.multilevel.columns import Source
from modelling.multilevel.design import Design
from modelling.multilevel.linearised import by_unit, effect_values, side_by_side
from modelling.numerics import Floats, Ints, Mask
from modelling.wording.phrases import quoted


@dataclass(frozen=True)
class Sums:
    """One  offset + xᵀβ + zᵀb + (effects of units that the fit has not seen)  in each row."""

    offset: Floats
    x: Floats  # (sum, coefficient), in the engine's units
    z: sparse.csr_array  # (sum, effect)
    unseen: dict[int, sparse.csr_array]  # for a term, (sum, new unit × effect)

    @classmethod
    def of_coefficients(cls, x: Floats, effects: int) -> "Sums":
        return cls(offset=np.zeros(len(x)), x=x, z=sparse.csr_array((len(x), effects)), unseen={})

    def __len__(self) -> int:
        return len(self.offset)

    def __getitem__(self, rows: Ints | slice) -> "Sums":
        unseen = {k: part[rows] for k, part in self.unseen.items()}
        return Sums(offset=self.offset[rows], x=self.x[rows], z=self.z[rows], unseen=unseen)

    def weighted(self, weights: sparse.csr_array) -> "Sums":
        """New sums of these, for weights as (new sum, sum)."""
        return Sums(
            offset=weights @ self.offset,
            x=weights @ self.x,
            z=_cancelled(weights, self.z),
            unseen={k: _cancelled(weights, part) for k, part in self.unseen.items()},
        )

    @property
    def fixed(self) -> Mask:
        """The sums that hold coefficients alone."""
        return np.all([np.diff(part.indptr) == 0 for part in (self.z, *self.unseen.values())], axis=0)


def _cancelled(weights: sparse.csr_array, effects: sparse.csr_array) -> sparse.csr_array:
    """The product, without the rounding errors left where an effect cancels out."""
    product = weights @ effects
    product.data[np.abs(product.data) < 1e-12 * np.nanmax(np.abs(weights.data), initial=0)] = 0
    product.eliminate_zeros()
    return product


def row_sums(design: Design, rows: pd.DataFrame, levels: Collection[str] | None) -> Sums:
    """The linear predictor of `rows`, with the effects of the named levels, or of all."""
    model = design.model
    names = [level.name for level in design.levels]
    if unknown := set(levels or ()) - set(names):
        raise no_level(unknown.pop(), names)
    variables = (*model.predictors, *model.offsets)
    groups = [column for column in model.group_columns if column in rows.columns]
    source = Source(rows, [*(variable.column for variable in variables), *groups])
    parts, unseen = [], {}
    for k, level in enumerate(design.levels):
        if levels is not None and level.name not in levels:
            parts.append(sparse.csr_array((len(rows), level.grouping.units * len(level.effects))))
            continue
        units = level.find(source) if set(level.group) <= set(groups) else np.full(len(rows), -1)
        values = effect_values(design, k, source)
        parts.append(by_unit(values, units, level.grouping.units))
        if (units < 0).any():
            unseen[k] = by_unit(values, *new_units(source, level.group, units < 0))
    x = design.fixed(source).T
    return Sums(
        offset=design.offset(source) + np.zeros(len(rows)), x=x, z=side_by_side(parts, len(rows)), unseen=unseen
    )


def new_units(source: Source, group: Collection[str], new: Mask) -> tuple[Ints, int]:
    """A code for each `new` row's unit, −1 for the other rows, and the count. Rows that name no unit share one."""
    labels = [source.labels(column)[0][new] for column in group if column in source.series]
    distinct, own = np.unique(np.array([np.zeros(new.sum(), dtype=np.intp), *labels]), axis=1, return_inverse=True)
    codes = np.full(len(new), -1)
    codes[new] = own.ravel()
    return codes, distinct.shape[1]


def no_level(name: str, names: list[str]) -> InputError:
    cure = f"Its levels are {quoted(names, 10)}." if names else "It has no levels."
    return InputError(f"The model has no level '{name}'. {cure}")
