"""The variance parameters θ: the lower triangles of each block's factor Λ, unbounded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from modelling.multilevel.engine.layout import Factor
from modelling.numerics import Floats


@dataclass(frozen=True)
class Block:
    """Effects that may be correlated with each other. Their part of the loadings A is `basis` Λ."""

    axes: slice
    basis: Floats  # (column, effect): orthonormal over the rows, so that θ has no units


class Loadings:
    """Maps θ to A, and knows enough about variances to start their search well."""

    def __init__(self, blocks: Sequence[Block], columns: int, axes: int) -> None:
        self.blocks = blocks
        self.basis = np.zeros((columns, axes))
        free = np.zeros((axes, axes), dtype=bool)
        for block in blocks:
            self.basis[:, block.axes] = block.basis
            free[block.axes, block.axes] = True
        self._same_block = free
        self.free = np.nonzero(np.tril(free))
        self.size = len(self.free[0])
        self.identity = (self.free[0] == self.free[1]).astype(float)

    def lower(self, theta: Floats) -> Floats:
        """Λ for all axes: block diagonal."""
        lower = np.zeros(self._same_block.shape)
        lower[self.free] = theta
        return lower

    def matrix(self, theta: Floats) -> Floats:
        return self.basis @ self.lower(theta)

    def gradient(self, by_matrix: Floats) -> Floats:
        """∂/∂θ from ∂/∂A."""
        return (self.basis.T @ by_matrix)[self.free]

    def improved(self, theta: Floats, squares: Floats, by_matrix: Floats) -> Floats:
        """The Fellner-Schall update, which rescales each Λ until Σûûᵀ (`squares`) is what it should be."""
        lower = self.lower(theta)
        for axes, excess in self._excess(theta, by_matrix):
            values, vectors = np.linalg.eigh(squares[axes, axes] - excess)
            root = vectors / np.sqrt(np.maximum(values, 1e-8)) @ vectors.T
            values, vectors = np.linalg.eigh(root @ squares[axes, axes] @ root)
            half = lower[axes, axes] @ vectors * np.sqrt(np.clip(values, 0.06, 50))
            lower[axes, axes] = np.linalg.qr(half.T).R.T
        return lower[self.free]

    def information(self, theta: Floats, u: Floats, share: Floats, factor: Factor, by_matrix: Floats) -> Floats:
        """The average information in θ, plus the curvature that Σ = ΛΛᵀ adds away from the maximum."""
        if not self.size:
            return np.zeros((0, 0))
        units = np.zeros((self.size, *self._same_block.shape))
        units[np.arange(self.size), *self.free] = 1
        relative = np.linalg.pinv(self.lower(theta)) @ units
        moved = (relative + relative.transpose(0, 2, 1)) @ u
        contributions = moved * share
        kept = moved - factor.solve(contributions)
        average = 0.5 * contributions.reshape(self.size, -1) @ kept.reshape(self.size, -1).T
        bend = np.zeros(self._same_block.shape)
        for axes, excess in self._excess(theta, by_matrix):
            values, vectors = np.linalg.eigh(excess)
            bend[axes, axes] = vectors * np.abs(values) @ vectors.T
        return average + np.einsum("sij,tij->st", relative, bend @ relative)

    def _excess(self, theta: Floats, by_matrix: Floats) -> Iterator[tuple[slice, Floats]]:
        """For each block, Σûûᵀ less its expectation, which is Λᵀ ∂ℓ/∂Λ."""
        excess = self.matrix(theta).T @ by_matrix
        excess = (excess + excess.T) / 2
        return ((block.axes, excess[block.axes, block.axes]) for block in self.blocks)
