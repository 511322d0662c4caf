"""Rows of a table as sums of a fit's coefficients and effects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from modelling.multilevel.placement import Placement, Unseen
from modelling.multilevel.working import Working
from modelling.numerics import Floats, Ints, Mask


@dataclass(frozen=True)
class Sums:
    """One  offset + xᵀβ + zᵀb + (effects of units that the fit has not seen)  in each row."""

    offset: Floats
    x: Floats  # (sum, coefficient), in the engine's units
    z: sparse.csr_array  # (sum, effect)
    unseen: dict[int, sparse.csr_array]  # for a term, (sum, new unit × effect)
    variants: tuple["Sums", ...] = ()  # the same at other half-lives, where they depend on a drift's

    @classmethod
    def of_rows(cls, model: Working, rows: Placement, variants: Sequence[Working] = ()) -> "Sums":
        """Each row's linear predictor."""
        unseen = rows.unseen_by_term(model.plain_theta)
        names = [term.origin.name for term in model.terms]
        return cls(
            offset=rows.offset,
            x=rows.x.T,
            z=rows.known(model.plain_theta),
            unseen={names.index(name): _independent(part) for name, part in unseen.items()},
            variants=tuple(cls.of_rows(variant, rows) for variant in variants),
        )

    @classmethod
    def of_effects(cls, z: sparse.csr_array, coefficients: int) -> "Sums":
        return cls(offset=np.zeros(z.shape[0]), x=np.zeros((z.shape[0], coefficients)), z=z, unseen={})

    def __len__(self) -> int:
        return len(self.offset)

    def __getitem__(self, rows: Ints | slice) -> "Sums":
        return Sums(
            offset=self.offset[rows],
            x=self.x[rows],
            z=self.z[rows],
            unseen={k: part[rows] for k, part in self.unseen.items()},
            variants=tuple(variant[rows] for variant in self.variants),
        )

    def weighted(self, weights: sparse.csr_array) -> "Sums":
        """New sums of these, for weights as (new sum, sum)."""
        return Sums(
            offset=weights @ self.offset,
            x=weights @ self.x,
            z=_cancelled(weights, self.z),
            unseen={k: _cancelled(weights, part) for k, part in self.unseen.items()},
            variants=tuple(variant.weighted(weights) for variant in self.variants),
        )

    def less(self, predictors: "Sums") -> "Sums":
        """What these add to sums of the predictors and curves alone."""
        return replace(
            self,
            offset=np.zeros(len(self)),
            x=np.zeros_like(self.x),
            z=self.z - predictors.z,
            variants=tuple(variant.less(predictors) for variant in self.variants),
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


def _independent(unseen: Unseen) -> sparse.csr_array:
    """The rows' weights on independent effects of variance 1.

    A drift's new points each carry a share C of the one before, so they are (I − C)⁻¹ = (I + C)(I + C²)(I + C⁴)…
    times what is fresh in each.
    """
    weights, count = unseen.weights, len(unseen.variances)
    inherited = np.append(0, unseen.carry**2 * unseen.variances[:-1])
    carry = unseen.carry
    step = 1
    while carry.any():
        weights = weights + weights @ sparse.diags_array(carry, offsets=-step, shape=(count, count))
        carry, step = carry[step:] * carry[:-step], 2 * step
    return sparse.csr_array(weights @ sparse.diags_array(np.sqrt(np.maximum(unseen.variances - inherited, 0))))
