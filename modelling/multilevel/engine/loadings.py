"""The variance parameters θ: the lower triangle of each block's factor Λ, then each drift's decay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine import dense
from modelling.multilevel.engine.paths import Chain, Prior, Springs
from modelling.numerics import Floats, Ints

_FIRST_DECAY = 2.0  # for a spread of 1


@dataclass(frozen=True)
class Block:
    """Axes that may be correlated with each other. Their part of the loadings A is `basis` Λ."""

    axes: slice
    basis: Floats  # (column, axis): orthonormal over the rows, so that θ has no units


@dataclass(frozen=True)
class Spread:
    """What one θ makes of the effects."""

    theta: Floats
    a: Floats  # (column, axis)
    loading: Floats  # (column, effect): each effect's column of A
    prior: Prior

    def push(self, totals: Floats) -> Floats:
        """ΛᵀZᵀ times some values, from their totals as (…, column, effect)."""
        if len(self.loading) == 1:
            return totals[..., 0, :] * self.loading[0]
        return np.einsum("...ce,ce->...e", totals, self.loading)


class Loadings:
    """Maps θ to A and Q, and knows enough about variances to start their search well."""

    def __init__(self, blocks: Sequence[Block], columns: int, bounds: Ints, chains: Sequence[Chain] = ()) -> None:
        """`bounds` gives where each axis begins among the effects."""
        self.blocks, self.bounds, self.chains = blocks, bounds, chains
        self.counts, axes = bounds[1:] - bounds[:-1], len(bounds) - 1
        self.basis = np.zeros((columns, axes))
        free = np.zeros((axes, axes), dtype=bool)
        for block in blocks:
            self.basis[:, block.axes] = block.basis
            free[block.axes, block.axes] = True
        self.free = np.nonzero(free & (np.arange(axes) <= np.arange(axes)[:, None]))
        self.size = len(self.free[0]) + len(chains)
        self.spreads, self.decays = slice(0, len(self.free[0])), slice(len(self.free[0]), self.size)
        self.identity = np.append(self.free[0] == self.free[1], np.full(len(chains), _FIRST_DECAY))

    def span(self, axes: slice) -> slice:
        """The effects on these axes."""
        return slice(int(self.bounds[axes.start]), int(self.bounds[axes.stop]))

    def on_axes(self, axes: slice) -> Ints:
        """The entries of θ that belong to these axes. A drift has its standard deviation, then its decay."""
        spreads = np.flatnonzero((self.free[0] >= axes.start) & (self.free[0] < axes.stop))
        decays = [self.decays.start + k for k, chain in enumerate(self.chains) if chain.span == self.span(axes)]
        return np.array([*spreads, *decays], dtype=np.intp)

    def of_chain(self, chain: Chain) -> Ints:
        axis = int(np.searchsorted(self.bounds, chain.span.start))
        return self.on_axes(slice(axis, axis + 1))

    def rate(self, axes: slice, theta: Floats) -> float:
        """How fast the drift on these axes fades, which is 1/L. Any other term never does."""
        chains = zip(self.chains, theta[self.decays], strict=True)
        return next((chain.rate(decay) for chain, decay in chains if chain.span == self.span(axes)), 0.0)

    def lower(self, theta: Floats) -> Floats:
        """Λ for all axes: block diagonal."""
        lower = np.zeros((len(self.counts),) * 2)
        lower[self.free] = theta[self.spreads]
        return lower

    def matrix(self, theta: Floats) -> Floats:
        return self.basis @ self.lower(theta)

    def prior(self, theta: Floats) -> Prior:
        return Prior([Springs(chain, theta[self.decays.start + k]) for k, chain in enumerate(self.chains)])

    def at(self, theta: Floats) -> Spread:
        a = self.matrix(theta)
        return Spread(theta=theta, a=a, loading=a.repeat(self.counts, axis=1), prior=self.prior(theta))

    def by_axis(self, values: Floats) -> Floats:
        """The total of each axis's effects, along the last dimension."""
        return np.add.reduceat(values, self.bounds[:-1], axis=-1)

    def gradient(self, by_matrix: Floats) -> Floats:
        """∂/∂Λ's entries, from ∂/∂A."""
        return (self.basis.T @ by_matrix)[self.free]

    def improved(self, spread: Spread, u: Floats, by_matrix: Floats) -> Floats:
        """The Fellner-Schall update, which rescales each Λ until ûQûᵀ is what it should be."""
        lower, pulled, excess = self.lower(spread.theta), spread.prior.times(u), _excess(spread, by_matrix)
        for block in self.blocks:
            axes = block.axes
            squares = self._shaped(u, axes) @ self._shaped(pulled, axes).T
            if len(squares) == 1:
                ratio = squares.item() / max(squares.item() - excess[axes, axes].item(), 1e-8)
                lower[axes, axes] *= min(max(ratio, 0.06), 50) ** 0.5
                continue
            # The ratio of the squares to their expectation, as a symmetric matrix, kept within bounds.
            values, vectors = np.linalg.eigh(squares - excess[axes, axes])
            root = vectors / np.sqrt(np.maximum(values, 1e-8)) @ vectors.T
            values, vectors = np.linalg.eigh(root @ squares @ root)
            half = lower[axes, axes] @ vectors * np.sqrt(np.clip(values, 0.06, 50))
            lower[axes, axes] = np.linalg.qr(half.T).R.T
        return np.append(lower[self.free], spread.theta[self.decays])

    def moved(self, spread: Spread, u: Floats) -> Floats:
        """(θ, …, effect): the slope of the effects' covariance in each θ, in the units of u, times Qu."""
        moved = np.zeros((self.size, *u.shape))
        inverse = self._inverse(spread)
        for own, i, j in zip(moved, *self.free, strict=False):
            # Entry (i, j) changes Λ by Λ·R, where R's only column is column i of Λ⁻¹. The slope is R + Rᵀ.
            axes = next(block.axes for block in self.blocks if block.axes.start <= i < block.axes.stop)
            effects, column = self._shaped(u, axes), inverse[axes, i]
            slope = column[:, None] * effects[..., None, j - axes.start, :]
            slope[..., j - axes.start, :] += column @ effects
            own[..., self.span(axes)] = slope.reshape(*u.shape[:-1], slope.shape[-2] * slope.shape[-1])
        for own, drift in zip(moved[self.decays], spread.prior.drifts, strict=True):
            own[..., drift.span] = drift.moved(u[..., drift.span])
        return moved

    def bend(self, spread: Spread, by_matrix: Floats, gradient: Floats) -> Floats:
        """The curvature that squaring θ adds away from the maximum, taken as positive."""
        excess, inverse = _excess(spread, by_matrix), self._inverse(spread)
        size = np.diag(np.abs(excess.diagonal()))
        for block in self.blocks:
            if block.basis.shape[1] > 1:
                values, vectors = np.linalg.eigh(excess[block.axes, block.axes])
                size[block.axes, block.axes] = vectors * np.abs(values) @ vectors.T
        (i, j), bend = self.free, np.zeros((self.size, self.size))
        bend[self.spreads, self.spreads] = np.where(j == j[:, None], (inverse.T @ size @ inverse)[i, i[:, None]], 0)
        if self.chains:
            bend[self.decays, self.decays] = np.diag(
                np.maximum(-np.nan_to_num(gradient / spread.theta)[self.decays], 0)
            )
        return bend

    def _inverse(self, spread: Spread) -> Floats:
        """Λ⁻¹, or what there is of it on a boundary."""
        lower = self.lower(spread.theta)
        if np.abs(lower.diagonal()).min() > 1e-12:
            return dense.inverse(lower)
        return np.linalg.pinv(lower).astype(float, copy=False)

    def _shaped(self, u: Floats, axes: slice) -> Floats:
        """A block's effects as (…, axis, unit)."""
        return u[..., self.span(axes)].reshape(*u.shape[:-1], axes.stop - axes.start, self.counts[axes.start])


def _excess(spread: Spread, by_matrix: Floats) -> Floats:
    """Within each block, ûQûᵀ less its expectation, which is Λᵀ ∂ℓ/∂Λ."""
    excess = spread.a.T @ by_matrix
    return (excess + excess.T) / 2
