"""Races arranged so that one array operation serves all those of the same size.

A head-to-head is a race of one row against an opponent whose score is 0. A field has a row for each competitor.
Arrays hold rows on their last axis and replicates on their first.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints, Mask

_CELLS_IN_CACHE = 40_000


@dataclass(frozen=True)
class Block:
    """The `count` races with `size` rows each, and where they lie among all rows, rivals and races."""

    size: int
    count: int
    rows: slice
    rivals: slice
    races: slice

    def of_rows(self, values: Floats) -> Floats:
        """(..., rows) as (..., size, count)."""
        return values[..., self.rows].reshape(*values.shape[:-1], self.size, self.count)

    def of_rivals(self, values: Floats) -> Floats:
        """(..., rivals) as (..., losers in a race, count)."""
        return values[..., self.rivals].reshape(*values.shape[:-1], max(self.size - 1, 1), self.count)


def flat(values: Floats) -> Floats:
    """(..., a, b) as (..., a × b)."""
    return values.reshape(*values.shape[:-2], values.shape[-2] * values.shape[-1])


class Layout:
    """Some `rows` of a table, block by block. `race` codes each row of the table, or is None for head-to-heads.

    Given `won`, each field's winner comes first, as `against_winner` needs.
    """

    def __init__(self, rows: Ints, race: Ints | None, won: Mask | None = None) -> None:
        self.head_to_head = race is None
        codes = rows if race is None else race[rows]
        lost = np.zeros(len(rows), dtype=bool) if won is None else ~won[rows]
        sizes = np.bincount(codes)[codes]
        by_size = np.lexsort((lost, codes, sizes))
        self.blocks: list[Block] = []
        order, row, rival, first = [by_size[:0]], 0, 0, 0
        for size, total in zip(*np.unique(sizes, return_counts=True), strict=True):
            count = total // size
            losers = max(size - 1, 1) * count
            spans = slice(row, row + total), slice(rival, rival + losers), slice(first, first + count)
            self.blocks.append(Block(int(size), int(count), *spans))
            order.append(by_size[row : row + total].reshape(count, size).T.ravel())
            row, rival, first = row + total, rival + losers, first + count
        placed = np.concatenate(order)
        self.rows, self.won, self.n_races = rows[placed], ~lost[placed], int(first)
        self.race_codes = np.concatenate([codes[:0], *(codes[placed[b.rows][: b.count]] for b in self.blocks)])

    def against_winner(self, values: Floats) -> Floats:
        """Each loser's value less the winner's: (..., rows) to (..., rivals)."""
        return np.concatenate([flat(self.block_against_winner(b.of_rows(values))) for b in self.blocks], axis=-1)

    def block_against_winner(self, values: Floats) -> Floats:
        """The same for one block's (..., size, count)."""
        if self.head_to_head:
            return np.where(self.won, -1.0, 1.0) * values
        return values[..., 1:, :] - values[..., :1, :]

    def centred(self, values: Floats) -> Floats:
        """Less the mean of the field. A head-to-head's values are differences already."""
        if self.head_to_head:
            return values
        parts = (block.of_rows(values) for block in self.blocks)
        return np.concatenate([flat(part - part.mean(axis=-2, keepdims=True)) for part in parts], axis=-1)

    def total(self, values: Floats) -> Floats:
        """For each row, the sum over its race."""
        sums = (np.tile(block.of_rows(values).sum(axis=-2), block.size) for block in self.blocks)
        return np.concatenate(list(sums), axis=-1)

    def chances(self, scores: Floats) -> Floats:
        """The logistic of a head-to-head's score, or the softmax of a field's. Never exactly 0 or 1."""
        parts = []
        for block in self.blocks:
            own = block.of_rows(scores)
            top, opponent = self.shift(own)
            odds = np.exp(own - top)
            share = odds / (odds.sum(axis=-2, keepdims=True) + opponent)
            parts.append(flat(share + 1e-10 * (1 / max(block.size, 2) - share)))
        return np.concatenate(parts, axis=-1)

    def shift(self, scores: Floats) -> tuple[Floats, Floats]:
        """What to subtract from a block's scores before `exp`, and the unlisted opponent's odds on that scale."""
        top = scores.max(axis=-2, keepdims=True)
        if not self.head_to_head:
            return top, np.zeros_like(top)
        top = np.maximum(top, 0)
        return top, np.exp(-top)

    def batches(self, replicates: int) -> Iterator[slice]:
        """Runs of replicates few enough for their arrays to stay in the processor's cache."""
        step = max(_CELLS_IN_CACHE // len(self.rows), 1)
        return (slice(start, start + step) for start in range(0, replicates, step))
