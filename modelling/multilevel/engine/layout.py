"""The order of the rows and of the effects, and the system that suits them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from modelling.multilevel.engine.incidence import Incidence
from modelling.multilevel.engine.nested import NestedSystem, Tree
from modelling.multilevel.engine.paths import Chain, Timing
from modelling.multilevel.engine.sparse import SparseSystem
from modelling.numerics import Ints, Segments, distinct


@dataclass(frozen=True)
class Grouping:
    """A level or a drift: each row's unit, the number of units, and the number of effects that each has."""

    codes: Ints
    units: int
    effects: int
    timing: Timing | None = None  # for a drift


class Layout:
    """Rows are sorted by cell. Nested levels sort cells by their ancestors, and take axes from the finest up."""

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        self.groupings = groupings
        finest_first = sorted(range(len(groupings)), key=lambda k: -groupings[k].units)
        ranked = [groupings[k] for k in finest_first]
        lineage = _lineage(ranked)
        self.tree: Tree | None = None
        if lineage is None:
            self.order, self.cells = _sort_rows(_cell_keys(ranked))
        else:
            leaves = np.lexsort(lineage)
            self.order, self.cells = _sort_rows(member_of(leaves, len(leaves)).take(ranked[0].codes))
            self.tree = _tree(ranked, [units[leaves] for units in lineage])

        row_of_cell = self.cells.starts if isinstance(self.order, slice) else self.order[self.cells.starts]
        self.unit_of_cell = [grouping.codes.take(row_of_cell) for grouping in groupings]
        self.axes = [slice(0)] * len(groupings)  # of each grouping
        bounds = [0]
        effect_of: list[Ints] = []
        for k in finest_first:
            self.axes[k] = slice(len(effect_of), len(effect_of) + groupings[k].effects)
            for _ in range(groupings[k].effects):
                effect_of.append(self.unit_of_cell[k] + bounds[-1])
                bounds.append(bounds[-1] + groupings[k].units)
        self.bounds = np.array(bounds)  # where each axis begins among the effects
        self.size = bounds[-1]
        self.effect_of = np.array(effect_of)  # (axis, cell)
        self.incidence = Incidence(self.effect_of, self.size)
        spans = [slice(bounds[axes.start], bounds[axes.stop]) for axes in self.axes]
        self.chains = [Chain(span, g.timing) for span, g in zip(spans, groupings, strict=True) if g.timing]

    @cached_property
    def system(self) -> NestedSystem | SparseSystem:
        return self.sparse if self.tree is None else NestedSystem(self.tree, self.effect_of, self.size)

    @cached_property
    def sparse(self) -> SparseSystem:
        """The general system, which nested levels use only for their posterior."""
        if self.chains:
            finest = max(self.chains, key=lambda chain: len(chain.gaps))
            axis = int(np.searchsorted(self.bounds, finest.span.start))
            times = finest.timing.times[self.effect_of[axis] - finest.span.start]
            last_seen = np.full(self.size, -np.inf)
            for effects in self.effect_of:
                np.maximum.at(last_seen, effects, times)
            return SparseSystem(self.effect_of, self.bounds, self.chains, leading=[], last_seen=last_seen)
        # A level's units do not touch each other, so the largest goes first, an axis a round.
        largest = max(range(len(self.axes)), key=lambda k: self.groupings[k].units * self.groupings[k].effects)
        bounds = self.bounds[self.axes[largest].start : self.axes[largest].stop + 1]
        leading = [slice(*ends) for ends in pairwise(bounds)]
        return SparseSystem(self.effect_of, self.bounds, self.chains, leading=leading, last_seen=None)


def member_of(codes: Ints, units: int) -> Ints:
    """For each unit, one position that holds its code."""
    members = np.empty(units, dtype=np.intp)
    members[codes] = np.arange(len(codes))
    return members


def parents_of(inner: Grouping, outer: Grouping) -> Ints | None:
    """The outer unit of each inner unit, if there is only one."""
    parents = np.empty(inner.units, dtype=np.intp)
    parents[inner.codes] = outer.codes
    return parents if np.array_equal(parents.take(inner.codes), outer.codes) else None


def _lineage(ranked: Sequence[Grouping]) -> list[Ints] | None:
    """If each level is nested in the next: every leaf's unit at each level."""
    if any(grouping.timing for grouping in ranked):
        return None
    lineage = [np.arange(ranked[0].units)]
    for inner, outer in pairwise(ranked):
        if (parents := parents_of(inner, outer)) is None:
            return None
        lineage.append(parents[lineage[-1]])
    return lineage


def _tree(ranked: Sequence[Grouping], lineage: Sequence[Ints]) -> Tree:
    tree: list[Segments | None] = []
    for k, grouping in enumerate(ranked):
        tree += [None] * grouping.effects
        if k + 1 < len(ranked):
            tree[-1] = Segments.of(lineage[k + 1][Segments.of(lineage[k]).starts])
    return tree


def _cell_keys(ranked: Sequence[Grouping]) -> Ints:
    """A number for each row's cell, small enough to leave room for the row's own."""
    keys, bound = ranked[0].codes, ranked[0].units
    for grouping in ranked[1:]:
        keys, bound = keys * grouping.units + grouping.codes, bound * grouping.units
        if bound.bit_length() + len(keys).bit_length() > 62:
            values, keys = distinct(keys, bound)
            bound = len(values)
    return keys


def _sort_rows(keys: Ints) -> tuple[Ints | slice, Segments]:
    if (keys[1:] >= keys[:-1]).all():
        return slice(None), Segments.of(keys)
    if (most := int(keys.max())) < 256:
        # NumPy sorts single bytes by counting them.
        order = keys.astype(np.uint8).argsort(kind="stable")
        return order, Segments.of(keys.take(order))
    # Sorting keys that carry their row number is several times faster than a stable argsort of wider keys.
    bits = len(keys).bit_length()
    kind = np.int32 if most.bit_length() + bits < 32 else np.int64
    packed = np.left_shift(keys.astype(kind), bits)
    packed |= np.arange(len(keys), dtype=kind)
    packed.sort()
    return (packed & ((1 << bits) - 1)).astype(np.intp, copy=False), Segments.of(packed >> bits)
