"""H = LDLᵀ for a sparse H, and the entries of H⁻¹ on the pattern of L (Takahashi's recursion).

Rows are renumbered to their place in the order of elimination. One vector stores a matrix: the pivots
of the rounds, then their columns' entries, then each dense block of the core.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from modelling.multilevel.engine.ordering import PAIR_COST, Ordering
from modelling.multilevel.engine.updates import Pairs, Panels, refilled, square
from modelling.numerics import Floats, Ints, Mask

_MAX_PAIRS = 2e7  # in one list
_SOLVED_AT_ONCE = 1 << 22  # numbers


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
    stored: slice
    size: int


class Pattern:
    """Where everything is stored. It is worked out once, and serves every factorisation."""

    def __init__(self, ordering: Ordering) -> None:
        self.order = np.concatenate([*ordering.rounds, *ordering.blocks])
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

        self.blocks, self.stored, first = [], self.entries.stop, self.sparse
        self.origin = np.zeros(self.size, dtype=np.intp)  # in the core, entry (i, j ≥ i) is at origin[i] + j
        for size in map(len, ordering.blocks):
            self.blocks.append(Block(slice(first, first + size), slice(self.stored, self.stored + size**2), size))
            self.origin[first : first + size] = self.stored + size * np.arange(size) - first
            self.stored, first = self.stored + size**2, first + size
        ends = np.cumsum([0, *map(len, ordering.rounds)]).tolist()
        self.rounds = [self._round(slice(*ends[i : i + 2]), bounds, to_end) for i in range(len(ends) - 1)]
        self.into_core = self._into_core(to_end)

    def slots(self, earlier: Ints, later: Ints) -> Ints:
        """Where the entries at these places are stored. All must lie on the pattern."""
        slots = np.where(earlier < self.sparse, earlier, self._in_core(earlier, later))
        below = np.flatnonzero((earlier < self.sparse) & (earlier != later))
        slots[below] = self.sparse + np.searchsorted(self.keys, earlier[below] * self.size + later[below])
        return slots

    def holds(self, earlier: Ints, later: Ints) -> Mask:
        """Whether the entries at these places, which must be connected, lie on the pattern."""
        keys = earlier * self.size + later
        found = np.append(self.keys, -1)[np.searchsorted(self.keys, keys)] == keys
        return found | (earlier >= self.sparse) | (earlier == later)

    def _in_core(self, earlier: Ints, later: Ints) -> Ints:
        return self.origin.take(earlier) + later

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
        block_of = np.searchsorted([block.rows.stop for block in self.blocks], self.rows[inside], side="right")
        inside = inside[np.argsort(block_of, kind="stable")] if len(self.blocks) > 1 else inside
        groups: list[tuple[Ints, Pairs | Panels]] = []
        thin = []
        for block, own in zip(self.blocks, np.split(inside, np.cumsum(np.bincount(block_of))), strict=False):
            if not len(own):
                continue
            columns = np.cumsum(np.diff(self.columns[own], prepend=self.columns[own[0]]) > 0)
            pairs = to_end[own].sum()
            panel_cost = 20_000 + (columns[-1] + 1) * block.size * (2 + 0.04 * block.size)
            if PAIR_COST * pairs < panel_cost and pairs < _MAX_PAIRS:
                thin.append(own)
            else:
                groups.append((own, Panels(columns, self.rows[own] - block.rows.start, block.stored, block.size)))
        if thin:
            own = np.concatenate(thin)
            groups.append((own, Pairs(self.rows[own], to_end[own], self._in_core)))
        return groups


class Cholesky:
    """The factor of one matrix. `logdet` is not finite if the matrix is not positive definite."""

    def __init__(self, pattern: Pattern, stored: Floats) -> None:
        """`stored` holds the matrix, and is overwritten."""
        self.pattern, self.stored = pattern, stored
        self.pivots, self.lowers = stored[: pattern.sparse], stored[pattern.entries]
        self.steps = []
        # Each round divides its columns by their pivots, and takes them off the later rounds.
        for step in pattern.rounds:
            pivots, lowers = self.pivots[step.columns].take(step.owner), self.lowers[step.entries]
            lowers /= pivots
            if len(step.pairs.second):
                step.pairs.subtract(stored, lowers, pivots)
            self.steps.append((step.columns, refilled(step.across, lowers), refilled(step.down, lowers)))
        # No round reads the core, so all are taken off it together.
        for own, update in pattern.into_core:
            update.subtract(stored, self.lowers.take(own), self.pivots.take(pattern.columns.take(own)))
        self.logdet = float(np.log(self.pivots).sum())
        self.squares = [square(stored[block.stored], block.size) for block in pattern.blocks]
        for block in self.squares:
            failed = lapack.dpotrf(block, lower=True, overwrite_a=True, clean=False)[1]
            self.logdet += np.inf if failed else 2 * float(np.log(block.diagonal()).sum())

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ times a vector, or times each row of a matrix."""
        if not vectors.size:
            return vectors
        pattern = self.pattern
        x = vectors.T.take(pattern.order, axis=0)
        for columns, _, down in self.steps:
            x[columns.stop :] -= down @ x[columns]
        x.T[..., : pattern.sparse] /= self.pivots
        for block, lower in zip(pattern.blocks, self.squares, strict=True):
            x[block.rows] = lapack.dpotrs(lower, x[block.rows], lower=True)[0]
        return self._backward(x)

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """(draw, row) from N(0, H⁻¹), as L⁻ᵀD^−½ times white noise."""
        x = rng.standard_normal((self.pattern.size, count))
        x[: self.pattern.sparse] /= np.sqrt(self.pivots)[:, None]
        for block, lower in zip(self.pattern.blocks, self.squares, strict=True):
            x[block.rows] = lapack.dtrtrs(lower, x[block.rows], lower=True, trans=1)[0]
        return self._backward(x)

    def _backward(self, x: Floats) -> Floats:
        for columns, across, _ in reversed(self.steps):
            x[columns] -= across @ x[columns.stop :]
        return x.take(self.pattern.place, axis=0).T

    def inverse(self) -> Floats:
        """H⁻¹ on the pattern, stored as H was."""
        pattern, inverse = self.pattern, self.stored.copy()
        for block in pattern.blocks:
            lapack.dpotri(square(inverse[block.stored], block.size), lower=True, overwrite_c=True)
        # A column's entries are −Σl. The core's share of that is known now, and the rest round by round.
        products = np.zeros(len(self.lowers))
        for own, update in pattern.into_core:
            products[own] = update.times(inverse, self.lowers.take(own))
        for step in reversed(pattern.rounds):
            lowers, product = self.lowers[step.entries], products[step.entries]
            if len(step.pairs.second):
                product += step.pairs.times(inverse, lowers)
            np.negative(product, out=inverse[pattern.entries][step.entries])
            pivots = self.pivots[step.columns]
            inverse[step.columns] = 1 / pivots + np.bincount(step.owner, lowers * product, minlength=len(pivots))
        return inverse

    @cached_property
    def _inverse(self) -> Floats:
        return self.inverse()

    def entries(self, first: Ints, second: Ints) -> Floats:
        """Any entries of H⁻¹. Those off the pattern cost a solve for each distinct later row."""
        pattern, values = self.pattern, np.zeros(len(first))
        one, other = pattern.place[first], pattern.place[second]
        earlier, later = np.minimum(one, other), np.maximum(one, other)
        connected = pattern.component[earlier] == pattern.component[later]
        held = connected & pattern.holds(earlier, later)
        values[held] = self._inverse[pattern.slots(earlier[held], later[held])]
        missing = np.flatnonzero(connected & ~held)
        hubs, hub_of = np.unique(later[missing], return_inverse=True)
        batch = max(_SOLVED_AT_ONCE // pattern.size, 1)
        for start in range(0, len(hubs), batch):
            wanted = pattern.order[hubs[start : start + batch]]
            units = np.zeros((pattern.size, len(wanted)))
            units[wanted, np.arange(len(wanted))] = 1
            own = (hub_of >= start) & (hub_of < start + batch)
            values[missing[own]] = self.solve(units.T)[hub_of[own] - start, pattern.order[earlier[missing[own]]]]
        return values
