"""Where each number of a sparse factor is stored, and which others it touches.

Rows are renumbered to their place in the order of elimination. One vector stores a matrix: the pivots
of the rounds, then their columns' entries, then each block of the core with the rows below it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from modelling.multilevel.engine.ordering import PAIR_COST, Ordering
from modelling.multilevel.engine.updates import Pairs, Panels, square
from modelling.numerics import Floats, Ints, Mask

_MAX_PAIRS = 2e7  # in one list


@dataclass(frozen=True)
class Round:
    columns: slice
    entries: slice  # among all the rounds' entries
    owner: Ints  # each entry's column, within the round
    pairs: Pairs  # those that lie outside the core
    across: Any  # the pattern of its part of Lᵀ, as (column, later row)
    down: Any  # and of L


@dataclass(frozen=True)
class Block:
    rows: slice
    below: Ints  # the later rows that it touches, in order
    first: int  # where it is stored
    alone: bool

    @property
    def size(self) -> int:
        return int(self.rows.stop - self.rows.start)

    @property
    def stored(self) -> slice:
        """Its own square. The rows below follow."""
        return slice(self.first, self.first + self.size**2)

    def parts(self, stored: Floats) -> tuple[Floats, Floats]:
        """Views of its square and of the rows below, in Fortran's order so that LAPACK works in place."""
        under = stored[self.stored.stop : self.stored.stop + self.size * len(self.below)]
        return square(stored[self.stored], self.size), under.reshape(self.size, len(self.below)).T


class Pattern:
    """Where everything is stored. It is worked out once, and serves every factorisation."""

    def __init__(self, ordering: Ordering) -> None:
        self.order = np.concatenate([*ordering.rounds, *(node.rows for node in ordering.blocks)])
        self.size, self.sparse = len(self.order), len(ordering.degrees)
        self.place = np.empty(self.size, dtype=np.intp)
        self.place[self.order] = np.arange(self.size)
        self.component = ordering.component[self.order]
        # The entries, sorted by column and then by row, so that those in the core end each column.
        self.columns = np.arange(self.sparse).repeat(ordering.degrees)
        self.keys = np.sort(self.columns * self.size + self.place[ordering.neighbours])
        self.rows = self.keys - self.columns * self.size
        self.entries = slice(self.sparse, self.sparse + len(self.rows))
        bounds = np.append(0, np.cumsum(ordering.degrees))
        to_end = bounds[self.columns + 1] - np.arange(len(self.rows))

        self._place_blocks(ordering)
        ends = np.cumsum([0, *map(len, ordering.rounds)]).tolist()
        self.rounds = [self._round(slice(*ends[i : i + 2]), bounds, to_end) for i in range(len(ends) - 1)]
        self.into_core = self._into_core(to_end)
        # What each block takes off later ones is a triangle among the rows below it.
        self.triangle = ~np.tri(max([0, *(len(block.below) for block in self.blocks)]), k=-1, dtype=bool)
        self.fronts = [self._front(block.below) for block in self.blocks]

    def _place_blocks(self, ordering: Ordering) -> None:
        self.blocks: list[Block] = []
        self.stored, first = self.entries.stop, self.sparse
        # For row i of the core: entry (i, j) is at inside[i] + j while j is before end[i], and otherwise at
        # outside[i] + the position of j among `_below`, whose keys are end × size + row.
        self._inside, self._outside, self._end = np.zeros((3, self.size), dtype=np.intp)
        keys, count = [np.zeros(0, dtype=np.intp)], 0
        for node in ordering.blocks:
            size, below = len(node.rows), np.sort(self.place[node.below])
            block = Block(rows=slice(first, first + size), below=below, first=self.stored, alone=node.alone)
            self._inside[block.rows] = self.stored + size * np.arange(size) - first
            self._outside[block.rows] = block.stored.stop + len(below) * np.arange(size) - count
            self._end[block.rows] = first = block.rows.stop
            self.blocks.append(block)
            keys.append(first * self.size + below)
            self.stored, count = block.stored.stop + size * len(below), count + len(below)
        self._below = np.concatenate(keys)

    def _front(self, below: Ints) -> Ints:
        earlier, later = np.nonzero(self.triangle[: len(below), : len(below)])
        return self._in_core(below[earlier], below[later])

    def slots(self, earlier: Ints, later: Ints) -> Ints:
        """Where the entries at these places are stored. All must lie on the pattern."""
        slots, core = earlier.copy(), earlier >= self.sparse
        slots[core] = self._in_core(earlier[core], later[core])
        below = ~core & (earlier != later)
        slots[below] = self.sparse + np.searchsorted(self.keys, earlier[below] * self.size + later[below])
        return slots

    def holds(self, earlier: Ints, later: Ints) -> Mask:
        """Whether the entries at these places lie on the pattern."""
        end = self._end[earlier]
        in_core = (later < end) | _among(end * self.size + later, self._below)
        return np.where(
            earlier < self.sparse, (earlier == later) | _among(earlier * self.size + later, self.keys), in_core
        )

    def _in_core(self, earlier: Ints, later: Ints) -> Ints:
        slots = self._inside.take(earlier) + later
        if len(self._below):
            end = self._end.take(earlier)
            out = np.flatnonzero(later >= end)
            slots[out] = self._outside[earlier[out]] + np.searchsorted(self._below, end[out] * self.size + later[out])
        return slots

    def _round(self, columns: slice, bounds: Ints, to_end: Ints) -> Round:
        from scipy.sparse import csr_array

        entries = slice(bounds[columns.start], bounds[columns.stop])
        rows, starts = self.rows[entries], bounds[columns.start : columns.stop + 1] - entries.start
        shape = (columns.stop - columns.start, self.size - columns.stop)
        across = csr_array((np.zeros(len(rows)), rows - columns.stop, starts), shape=shape)
        return Round(
            columns=columns,
            entries=entries,
            owner=self.columns[entries] - columns.start,
            pairs=Pairs(rows, np.where(rows < self.sparse, to_end[entries], 0), self.slots),
            across=across,
            down=across.T,
        )

    def _into_core(self, to_end: Ints) -> list[tuple[Ints, Pairs | Panels]]:
        """The entries that lie in the core, in groups, each with the cheaper way to do its work."""
        inside = np.flatnonzero(self.rows >= self.sparse)
        # Panels need all of a column's entries in one block. The other entries are grouped first, as −1.
        group_of_row = np.full(self.size, -1)
        for k, block in enumerate(self.blocks):
            group_of_row[block.rows] = k if block.alone else -1
        group = group_of_row.take(self.rows.take(inside))
        if len(self.blocks) > 1:
            inside = inside[np.argsort(group, kind="stable")]
        cuts = np.cumsum(np.bincount(group + 1, minlength=len(self.blocks) + 1))[:-1]
        scattered, *by_block = np.split(inside, cuts)
        groups: list[tuple[Ints, Pairs | Panels]] = []
        thin = [scattered]
        for block, own in zip(self.blocks, by_block, strict=True):
            if not len(own):
                continue
            columns = np.cumsum(np.diff(self.columns[own], prepend=self.columns[own[0]]) > 0).astype(np.intp)
            pairs = to_end[own].sum()
            panel_cost = 20_000 + (columns[-1] + 1) * block.size * (2 + 0.04 * block.size)
            if PAIR_COST * pairs < panel_cost and pairs < _MAX_PAIRS:
                thin.append(own)
            else:
                groups.append((own, Panels(columns, self.rows[own] - block.rows.start, block.stored, block.size)))
        if len(own := np.concatenate(thin)):
            groups.append((own, Pairs(self.rows[own], to_end[own], self._in_core)))
        return groups


def _among(keys: Ints, known: Ints) -> Mask:
    return np.append(known, -1)[np.searchsorted(known, keys)] == keys
