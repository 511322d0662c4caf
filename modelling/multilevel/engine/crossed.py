"""H for crossed levels: the nested levels are eliminated as a tree, and what remains is dense.

Units that no chain of rows connects, such as the teams of two leagues, do not touch in H. They go
into separate bins, and each bin has a small dense Schur complement of its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from modelling.multilevel.engine.nested import NestedFactor, Tree
from modelling.numerics import Floats, Ints, Segments


@dataclass(frozen=True)
class Crossing:
    """Where each cell's crossed effects lie."""

    leaves: Segments  # the cells of each leaf
    bins: Segments  # the leaves of each bin
    places: Ints  # (crossed axis, cell): the effect's place within its bin
    width: int  # places in a bin
    depth: int  # nested axes

    @cached_property
    def bin_of_cell(self) -> Ints:
        return self.bins.owner[self.leaves.owner]

    @cached_property
    def vector_index(self) -> Ints:
        """(crossed axis, cell) into a flat (bin, place)."""
        return self.bin_of_cell * self.width + self.places

    @cached_property
    def matrix_index(self) -> Ints:
        """(crossed axis, crossed axis, cell) into a flat (bin, place, place)."""
        return self.vector_index[:, None] * self.width + self.places

    @cached_property
    def coupling_index(self) -> Ints:
        """(nested axis, crossed axis, cell) into a flat (place, nested axis, leaf)."""
        axes = np.arange(self.depth)[:, None, None]
        return (self.places * self.depth + axes) * len(self.leaves) + self.leaves.owner

    @cached_property
    def spans(self) -> list[slice]:
        return [slice(a, b) for a, b in zip(self.bins.bounds, self.bins.bounds[1:], strict=False)]


@dataclass(frozen=True)
class CrossedInverse:
    """The blocks of H⁻¹."""

    nested: Floats  # (axis, axis, leaf)
    coupling: Floats  # (place, axis, leaf)
    crossed: Floats  # (bin, place, place)


class CrossedFactor:
    """H = [[N, Cᵀ], [C, T]] with N nested:  `gain` = C N⁻¹,  `schur_inverse` = (T − C N⁻¹ Cᵀ)⁻¹."""

    def __init__(self, tree: Tree, crossing: Crossing, front: Floats) -> None:
        """`front` holds each cell's contributions to H − I, as (axis, axis, cell)."""
        self.crossing = crossing
        depth, width = crossing.depth, crossing.width
        self.nested = NestedFactor(tree, crossing.leaves.sum(front[:depth, :depth]))
        coupling = _scatter(crossing.coupling_index, front[:depth, depth:], (width, depth, len(crossing.leaves)))
        schur = _scatter(crossing.matrix_index, front[depth:, depth:], (len(crossing.bins), width, width))
        schur += np.eye(width)
        self.gain = self.nested.solve(coupling)
        self.logdet = self.nested.logdet
        for block, span in zip(schur, crossing.spans, strict=True):
            block -= coupling[:, :, span].reshape(width, -1) @ self.gain[:, :, span].reshape(width, -1).T
            lower, failed = lapack.dpotrf(block, lower=True)
            self.logdet += np.inf if failed else 2 * float(np.log(lower.diagonal()).sum())
            half = lapack.dpotri(lower, lower=True, overwrite_c=True)[0]
            np.add(half, half.T, out=block)
            np.fill_diagonal(block, half.diagonal())
        self.schur_inverse = schur

    def solve(self, contributions: Floats) -> Floats:
        """H⁻¹ times the vectors that `contributions` add up to, as values in (…, axis, cell)."""
        crossing, depth = self.crossing, self.crossing.depth
        batch = contributions.reshape(-1, *contributions.shape[-2:])
        on_leaves = crossing.leaves.sum(batch[:, :depth])
        nested = self.nested.solve(on_leaves)
        shape = self.schur_inverse.shape[:2]
        crossed = np.stack([_scatter(crossing.vector_index, one[depth:], shape) for one in batch])
        for b, span in enumerate(crossing.spans):
            gain = self.gain[:, :, span].reshape(crossing.width, -1)
            rest = crossed[:, b] - on_leaves[:, :, span].reshape(len(batch), -1) @ gain.T
            crossed[:, b] = rest @ self.schur_inverse[b]
            nested[:, :, span] -= (crossed[:, b] @ gain).reshape(len(batch), depth, -1)
        gathered = crossed.reshape(len(batch), -1).take(crossing.vector_index, axis=1, mode="clip")
        return np.concatenate([crossing.leaves.spread(nested), gathered], axis=1).reshape(contributions.shape)

    def blocks(self) -> CrossedInverse:
        coupling = np.empty_like(self.gain)
        for block, span in zip(self.schur_inverse, self.crossing.spans, strict=True):
            product = -block @ self.gain[:, :, span].reshape(len(block), -1)
            coupling[:, :, span] = product.reshape(len(block), self.crossing.depth, -1)
        nested = self.nested.inverse() - np.einsum("pil,pjl->ijl", coupling, self.gain)
        return CrossedInverse(nested, coupling, self.schur_inverse)

    def inverse(self) -> Floats:
        """The entries of H⁻¹ that each cell touches, as (axis, axis, cell)."""
        crossing, depth, blocks = self.crossing, self.crossing.depth, self.blocks()
        axes, cells = depth + len(crossing.places), crossing.places.shape[1]
        inverse = np.empty((axes, axes, cells))
        inverse[:depth, :depth] = crossing.leaves.spread(blocks.nested)
        inverse[:depth, depth:] = blocks.coupling.take(crossing.coupling_index, mode="clip")
        inverse[depth:, :depth] = inverse[:depth, depth:].transpose(1, 0, 2)
        inverse[depth:, depth:] = blocks.crossed.take(crossing.matrix_index, mode="clip")
        return inverse


def _scatter(index: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    totals = np.bincount(index.ravel(), values.ravel(), minlength=int(np.prod(shape)))
    return totals.astype(float, copy=False).reshape(shape)
