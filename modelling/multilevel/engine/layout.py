"""The order of rows and effects that makes H cheap to factor.

A cell is one combination of units, one from each level. Rows are sorted by cell, cells by leaf,
leaves by their ancestors, and the outermost units by bin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modelling.multilevel.engine.crossed import CrossedFactor
from modelling.multilevel.engine.crossing import Crossing
from modelling.multilevel.engine.nested import NestedFactor, Tree
from modelling.numerics import Floats, Ints, Segments

Factor = NestedFactor | CrossedFactor

_SMALLEST_BIN = 48


@dataclass(frozen=True)
class Grouping:
    """One level: each row's unit, the number of units, and the number of effects that each has."""

    codes: Ints
    units: int
    effects: int


@dataclass(frozen=True)
class Layout:
    order: Ints | slice  # the rows, sorted
    cells: Segments  # the rows of each cell
    tree: Tree
    crossing: Crossing | None
    axes: list[slice]  # each level's axes
    unit_of_cell: list[Ints]  # for each level
    share: Floats  # (axis, cell): one over the cells that hold this effect; turns values into contributions

    def factor(self, front: Floats) -> Factor:
        if self.crossing is None:
            return NestedFactor(self.tree, front)
        return CrossedFactor(self.tree, self.crossing, front)

    def cell_of_unit(self, level: int) -> Ints:
        """One cell of each unit."""
        return member_of(self.unit_of_cell[level], int(self.unit_of_cell[level].max()) + 1)


def member_of(codes: Ints, units: int) -> Ints:
    """For each unit, one position that holds its code."""
    members = np.empty(units, dtype=np.intp)
    members[codes] = np.arange(len(codes))
    return members


def parents_of(inner: Grouping, outer: Grouping) -> Ints | None:
    """The outer unit of each inner unit, if there is only one."""
    parents = np.empty(inner.units, dtype=np.intp)
    parents[inner.codes] = outer.codes
    return parents if np.array_equal(parents[inner.codes], outer.codes) else None


def arrange(levels: Sequence[Grouping]) -> Layout:
    """Chain the largest level to those it is nested in, and treat the rest as crossed."""
    largest_first = sorted(range(len(levels)), key=lambda k: -levels[k].units * levels[k].effects)
    chain = largest_first[:1]
    for k in sorted(largest_first[1:], key=lambda k: -levels[k].units):
        if parents_of(levels[chain[-1]], levels[k]) is not None:
            chain.append(k)
        elif levels[k].units > levels[chain[0]].units and parents_of(levels[k], levels[chain[0]]) is not None:
            chain.insert(0, k)
    crossed = [k for k in largest_first if k not in chain]

    leaf = levels[chain[0]]
    row_of_leaf = member_of(leaf.codes, leaf.units)
    lineage = [levels[k].codes[row_of_leaf] for k in chain]
    if crossed:
        bin_of_top, firsts, width = _pack(levels[chain[-1]], [levels[k] for k in crossed])
        lineage.append(bin_of_top[lineage[-1]])
    leaf_order = np.lexsort(lineage)
    lineage = [codes[leaf_order] for codes in lineage]
    order, cells = _sort_rows(member_of(leaf_order, leaf.units)[leaf.codes], [levels[k] for k in crossed])
    row_of_cell = cells.starts if isinstance(order, slice) else order[cells.starts]
    unit_of_cell = [level.codes[row_of_cell] for level in levels]

    tree: list[Segments | None] = []
    for k, (own, above) in zip(chain, pairwise([*lineage[: len(chain)], None]), strict=True):
        tree += [None] * (levels[k].effects - 1)
        tree.append(None if own is None or above is None else Segments.of(above[Segments.of(own).starts]))

    axes = [slice(0)] * len(levels)
    shares: list[Floats] = []
    for k in chain + crossed:
        axes[k] = slice(len(shares), len(shares) + levels[k].effects)
        shares += [1 / np.bincount(unit_of_cell[k])[unit_of_cell[k]]] * levels[k].effects

    crossing = None
    if crossed:
        places = [
            first[unit_of_cell[k]] + effect
            for k, first in zip(crossed, firsts, strict=True)
            for effect in range(levels[k].effects)
        ]
        crossing = Crossing(tree, Segments.of(unit_of_cell[chain[0]]), lineage[-1], np.array(places), width)
    return Layout(order, cells, tree, crossing, axes, unit_of_cell, np.array(shares))


def _sort_rows(key: Ints, crossed: Sequence[Grouping]) -> tuple[Ints | slice, Segments]:
    bits = len(key).bit_length()
    for level in crossed:
        key = key * level.units + level.codes
        if int(key.max()).bit_length() + 2 * bits > 62:
            key = np.unique(key, return_inverse=True)[1]
    if (key[1:] >= key[:-1]).all():
        return slice(None), Segments.of(key)
    # Sorting keys that carry their row number is several times faster than a stable argsort.
    packed = (key << bits) | np.arange(len(key))
    packed.sort()
    return packed & ((1 << bits) - 1), Segments.of(packed >> bits)


def _pack(top: Grouping, crossed: Sequence[Grouping]) -> tuple[Ints, list[Ints], int]:
    """Each outermost nested unit's bin, each crossed unit's first place in its bin, and a bin's width."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and only crossed models need it

    bounds = np.cumsum([top.units, *(level.units for level in crossed)])
    targets = np.concatenate([level.codes + first for level, first in zip(crossed, bounds, strict=False)])
    links = coo_array((np.ones(len(targets), bool), (np.tile(top.codes, len(crossed)), targets)), (bounds[-1],) * 2)
    component = csgraph.connected_components(links, directed=False)[1]
    effects = np.repeat([level.effects for level in crossed], [level.units for level in crossed])
    sizes = np.bincount(component[top.units :], effects).astype(np.intp)

    capacity = max(sizes.max(), _SMALLEST_BIN)
    bin_of = np.empty(len(sizes), dtype=np.intp)
    current = filled = 0
    for index in np.argsort(-sizes, kind="stable"):
        if filled + sizes[index] > capacity:
            current, filled = current + 1, 0
        bin_of[index], filled = current, filled + sizes[index]

    unit_bins = bin_of[component[top.units :]]
    by_bin = np.argsort(unit_bins, kind="stable")
    before = np.cumsum(effects[by_bin]) - effects[by_bin]
    runs = Segments.of(unit_bins[by_bin])
    firsts = np.empty_like(before)
    firsts[by_bin] = before - before[runs.starts][runs.owner]
    split = np.split(firsts, bounds[1:-1] - top.units)
    return bin_of[component[: top.units]], split, int((firsts + effects).max())
