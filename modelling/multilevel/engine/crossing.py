"""Which crossed effects each nested unit meets, and products with matrices of that pattern.

Units that no chain of rows connects, such as the teams of two leagues, do not touch in H. They go
into separate bins, and a crossed effect is named by its bin and its place there.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from modelling.multilevel.engine.nested import Tree
from modelling.numerics import Floats, Ints, Segments

_TILE = 1 << 21  # units × places worked on at once
_DENSE = 0.08  # the share of filled entries above which dense products are faster


@dataclass(frozen=True)
class Tile:
    """A run of nested units within one bin, and their links."""

    bin: int
    units: slice
    links: slice


class Links:
    """The distinct pairs of a nested unit and a crossed effect, sorted by unit."""

    def __init__(self, units: Ints, places: Ints, bin_of_unit: Ints, width: int) -> None:
        pairs, source = np.unique(units * width + places, return_inverse=True)
        self.source = source.reshape(places.shape)  # the link of each given pair
        self.units, self.places = np.divmod(pairs, width)
        self.of_unit, self.width = Segments.of(self.units), width
        self.tiles = []
        for b, (first, last) in enumerate(pairwise(Segments.of(bin_of_unit).bounds.tolist())):
            for start, stop in pairwise([*range(first, last, max(_TILE // width, 1)), last]):
                self.tiles.append(Tile(b, slice(start, stop), slice(*self.of_unit.bounds[[start, stop]])))

    def total(self, values: Floats) -> Floats:
        """For each row of `values`, shaped as the given pairs, the sum on each link."""
        return np.array([np.bincount(self.source.ravel(), row.ravel()) for row in values], dtype=float)

    def matrices(self, values: Floats) -> list[Any]:
        """Each tile's (unit, place) matrix with `values` on its links: an array if well filled, or else sparse."""
        from scipy.sparse import csr_array  # slow to import, and only crossed models need it

        matrices = []
        for tile in self.tiles:
            own, places = values[tile.links], self.places[tile.links]
            shape = (tile.units.stop - tile.units.start, self.width)
            if len(own) > _DENSE * shape[0] * shape[1] - 2000:
                matrix = np.zeros(shape)
                matrix[self.units[tile.links] - tile.units.start, places] = own
            else:
                starts = self.of_unit.bounds[tile.units.start : tile.units.stop + 1] - tile.links.start
                matrix = csr_array((own, places, starts), shape)
            matrices.append(matrix)
        return matrices


class Crossing:
    """Where each cell's crossed effects lie."""

    def __init__(self, tree: Tree, leaves: Segments, bin_of_leaf: Ints, places: Ints, width: int) -> None:
        """`leaves` groups the cells, and `places` is (crossed axis, cell)."""
        self.leaves, self.places, self.width, self.depth = leaves, places, width, len(tree)
        self.bins, self.bin_of_cell = int(bin_of_leaf[-1]) + 1, bin_of_leaf[leaves.owner]
        self.vector_index = self.bin_of_cell * width + places  # into a flat (bin, place)
        self.matrix_index = self.vector_index[:, None] * width + places  # into a flat (bin, place, place)
        self.links = [Links(leaves.owner, places, bin_of_leaf, width)]  # for each nested axis
        bin_of_unit = bin_of_leaf
        for siblings in tree[:-1]:
            links = self.links[-1]
            if siblings is not None:
                bin_of_unit = bin_of_unit[siblings.starts]
                links = Links(siblings.owner[links.units], links.places, bin_of_unit, width)
            self.links.append(links)
