"""H for crossed levels: the nested levels are eliminated as a tree, and what remains is dense in each bin.

With N = LDLᵀ nested and C sparse,  H = [[N, C], [Cᵀ, T]],  Y = D^−½ L⁻¹C  and  S = T − YᵀY.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from modelling.multilevel.engine.crossing import Crossing
from modelling.multilevel.engine.nested import NestedFactor, Tree
from modelling.numerics import Floats, Ints


class CrossedFactor:
    def __init__(self, tree: Tree, crossing: Crossing, front: Floats) -> None:
        """`front` holds each cell's contributions to H − I, as (axis, axis, cell)."""
        self.crossing, depth, width = crossing, crossing.depth, crossing.width
        self.nested = nested = NestedFactor(tree, crossing.leaves.sum(front[:depth, :depth]))
        self.roots = [np.sqrt(pivot) for pivot in nested.pivots]
        schur = _scatter(crossing.matrix_index, front[depth:, depth:], (crossing.bins, width, width))
        schur.reshape(crossing.bins, -1)[:, :: width + 1] += 1

        self.y, self.tiles = [], []  # Y for each nested axis: on its links, and as a matrix for each tile
        coupling = front[:depth, depth:]
        for j, links in enumerate(crossing.links):
            if j == 0 or tree[j - 1] is not None:
                coupling = links.total(coupling)
            self.y.append(coupling[0] / links.of_unit.spread(self.roots[j]))
            self.tiles.append(links.matrices(self.y[j]))
            coupling = coupling[1:] - links.of_unit.spread(nested.lowers[j]) * coupling[0]
            for tile, y in zip(links.tiles, self.tiles[j], strict=True):
                schur[tile.bin] -= y.T @ y if isinstance(y, np.ndarray) else (y.T @ y).toarray()

        # A symmetric block's transpose is itself in Fortran's order, so LAPACK needs no copy.
        self.lowers, self.logdet = [], nested.logdet
        for block in schur:
            lower, failed = lapack.dpotrf(block.T, lower=True, overwrite_a=True)
            self.logdet += np.inf if failed else 2 * float(np.log(lower.diagonal()).sum())
            self.lowers.append(lower)

    def solve(self, contributions: Floats) -> Floats:
        """H⁻¹ times the vectors that `contributions` add up to, as values in (…, axis, cell)."""
        if not contributions.size:
            return contributions
        crossing, depth = self.crossing, self.crossing.depth
        batch = contributions.reshape(-1, *contributions.shape[-2:])
        heads = [head.copy() for head in self.nested.forward(crossing.leaves.sum(batch[:, :depth]))]
        crossed = np.stack(
            [_scatter(crossing.vector_index, one[depth:], (crossing.bins, crossing.width)) for one in batch]
        )
        parts = [
            (tile.bin, head[:, 0, tile.units], root[tile.units], y)
            for head, root, links, tiles in zip(heads, self.roots, crossing.links, self.tiles, strict=True)
            for tile, y in zip(links.tiles, tiles, strict=True)
        ]
        for b, head, root, y in parts:
            crossed[:, b] -= head / root @ y
        for b, lower in enumerate(self.lowers):
            crossed[:, b] = lapack.dpotrs(lower, crossed[:, b].T, lower=True)[0].T
        for b, head, root, y in parts:
            head -= (y @ crossed[:, b].T).T * root
        nested = crossing.leaves.spread(self.nested.backward(heads))
        gathered = crossed.reshape(len(batch), -1).take(crossing.vector_index, axis=1, mode="clip")
        return np.concatenate([nested, gathered], axis=1).reshape(contributions.shape)

    @cached_property
    def among_crossed(self) -> Floats:
        """The block of H⁻¹ that is S⁻¹, as (bin, place, place)."""
        inverse = np.empty((self.crossing.bins, self.crossing.width, self.crossing.width))
        for block, lower in zip(inverse, self.lowers, strict=True):
            half = lapack.dpotri(lower, lower=True)[0]
            np.add(half, half.T, out=block)
            np.fill_diagonal(block, half.diagonal())
        return inverse

    def between(self, axis: int, units: Ints, places: Ints) -> Floats:
        """H⁻¹ between each place and the effects on its unit's path from `axis` up. `units` are sorted."""
        own = np.empty(len(units))
        for tile, y in zip(self.crossing.links[axis].tiles, self.tiles[axis], strict=True):
            span = slice(*np.searchsorted(units, [tile.units.start, tile.units.stop]))
            if span.stop > span.start:
                own[span] = (y @ self.among_crossed[tile.bin])[units[span] - tile.units.start, places[span]]
        own /= -self.roots[axis][units]
        if axis == self.crossing.depth - 1:
            return own[None]
        siblings = self.nested.tree[axis]
        above = self.between(axis + 1, units if siblings is None else siblings.owner[units], places)
        return np.vstack([own - (self.nested.lowers[axis][:, units] * above).sum(0), above])

    @cached_property
    def _on_links(self) -> list[Floats]:
        return [self.between(j, links.units, links.places) for j, links in enumerate(self.crossing.links)]

    def along_paths(self) -> Floats:
        """H⁻¹ along each nested path, as (axis, axis, leaf): Takahashi's recursion, with the links' share."""
        seeds = []
        for j, (links, between) in enumerate(zip(self.crossing.links, self._on_links, strict=True)):
            seed = -links.of_unit.sum(self.y[j] * between) / self.roots[j]
            seed[0] += 1 / self.nested.pivots[j] + (seed[1:] * self.nested.lowers[j]).sum(0)
            seeds.append(seed)
        return self.nested.inverse(seeds)

    def inverse(self) -> Floats:
        """The entries of H⁻¹ that each cell touches, as (axis, axis, cell)."""
        crossing, depth = self.crossing, self.crossing.depth
        axes, cells = depth + len(crossing.places), crossing.places.shape[1]
        inverse = np.empty((axes, axes, cells))
        inverse[:depth, :depth] = crossing.leaves.spread(self.along_paths())
        inverse[:depth, depth:] = self._on_links[0].take(crossing.links[0].source, axis=1, mode="clip")
        inverse[depth:, :depth] = inverse[:depth, depth:].transpose(1, 0, 2)
        inverse[depth:, depth:] = self.among_crossed.take(crossing.matrix_index, mode="clip")
        return inverse


def _scatter(index: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    totals = np.bincount(index.ravel(), values.ravel(), minlength=int(np.prod(shape)))
    return totals.astype(float, copy=False).reshape(shape)
