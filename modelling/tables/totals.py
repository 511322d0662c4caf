"""Tells rows of totals and averages from data by their arithmetic, in whatever language they are labelled.

A summary stands first or among the last few rows. Subtotals are the other rows with its label or its blanks. Such
rows are left out if they all sum up their neighbours, and so exactly that chance would do it once in 500 times.
"""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from modelling.cells import Cells, Mask, filled
from modelling.numerics import Floats, Ints
from modelling.tables.numbers import read_numbers

_FOOT = 8  # rows
_SURE = 9.0  # bits of evidence: 2 ** 9 is about 500
_LONG = 5_000  # rows, beyond which a row must look odd before whole columns are added up for it
_STATISTICS = (np.min, np.max, np.median, len, np.std, lambda values: np.std(values, ddof=1))


def summary_rows(body: list[Cells], numeric: Mask, keep: Mask) -> tuple[Mask, int | None]:
    """Which of the rows to `keep` sum up others, and a last row that only may. `numeric` marks columns of figures."""
    summaries, kept = np.zeros(len(keep), bool), np.flatnonzero(keep)
    if len(kept) < 3 or not numeric.any():
        return summaries, None
    table = _Table(body if keep.all() else [cells.filter(keep) for cells in body], numeric)
    found = np.zeros(table.size, bool)
    foot = range(max(table.size - _FOOT, 2), table.size)
    for row in (*foot, 0):
        if found[row] or (table.size > _LONG and not table.looks_odd(row)):
            continue
        for family in table.families(row):
            family = family & ~found
            if table.evidence(np.flatnonzero(family), data=~family & ~found, anywhere=found[foot].any()) >= _SURE:
                found |= family
                break
        else:
            found[row] = row > 0 and found[row - 1] and table.is_statistic(row, data=~found)
    last = table.size - 1
    towers = not found[last] and table.towers(last)
    found[last] |= towers and table.gaps[last]
    summaries[kept[found]] = True
    return summaries, int(kept[last]) if towers and not found[last] else None


class _Table:
    def __init__(self, body: list[Cells], numeric: Mask) -> None:
        self.size = len(body[0])
        self.figures = [cells for cells, wanted in zip(body, numeric, strict=True) if wanted]
        usual = [(cells, filled(cells)) for i, cells in enumerate(body) if i == 0 or not numeric[i]]
        usual = [(cells, present) for cells, present in usual if present.mean() > 0.5]
        self.labels = [cells for cells, _ in usual[:3]]
        self.gaps = np.zeros(self.size, bool)  # rows that lack a label that most have
        for _, present in usual:
            self.gaps |= ~present

    @cached_property
    def values(self) -> list[Floats]:
        return [read_numbers(cells, "") for cells in self.figures]

    def families(self, row: int) -> list[Mask]:
        """The sets of rows that would be summaries if this one is: those with a label of its, or with its blanks."""
        alike = [pc.equal(cells, cells[row]).to_numpy(zero_copy_only=False) for cells in self.labels]
        named = [rows for rows, cells in zip(alike, self.labels, strict=True) if cells[row].as_py()]
        families = sorted(named, key=np.count_nonzero, reverse=True)
        if self.gaps[row]:
            families = [self.gaps, *families, np.arange(self.size) == row]
        return [rows for rows in families if rows.mean() <= 0.4]

    def looks_odd(self, row: int) -> bool:
        """Whether the row lacks a label, or has a figure above all of those in a sample of the rest."""
        rows = np.append(np.arange(1, self.size - _FOOT, self.size // 500), row)
        samples = (read_numbers(cells.take(rows), "") for cells in self.figures)
        return bool(self.gaps[row]) or any(
            sample[-1] > 2 * np.nanquantile([0, *sample], 0.9) + 10 for sample in samples
        )

    def towers(self, row: int) -> bool:
        """Whether most of the row's figures are three times any above them, as in a total that is out of date."""
        if self.size < 6 or (self.size > _LONG and not self.looks_odd(row)):
            return False
        held = [values for values in self.values if values[row] > 0]
        return 2 * sum(values[row] > 3 * np.nanmax([0, *values[:row]]) > 0 for values in held) > len(held)

    def is_statistic(self, row: int, data: Mask) -> bool:
        """Whether a row under a summary is a mean, extreme, spread or count of the data in most of its columns."""
        fits = []
        for values in self.values:
            rest = values[:row][data[:row] & ~np.isnan(values[:row])]
            if len(rest) > 1 and not np.isnan(values[row]):
                close = _precision(values[row : row + 1])[0] / 2 + 1e-9
                fits.append([abs(statistic(rest) - values[row]) <= close for statistic in (np.mean, *_STATISTICS)])
        return bool(fits) and np.mean(fits, axis=0).max() > 0.5

    def evidence(self, rows: Ints, data: Mask, anywhere: bool) -> float:
        """How surely, in bits, these rows are all sums or means of the `data` in their block or of all of it."""
        # A row's block is the data since the last of these rows or, if they come first, up to the next.
        before = np.searchsorted(np.flatnonzero(data), rows)
        count = int(data.sum())
        edges = np.union1d([0, count], before)
        place = np.searchsorted(edges, before)
        blocks = [(edges[np.maximum(place - 1, 0)], before), (np.zeros_like(before), np.full_like(before, count))]
        if rows[0] == 0:
            blocks[0] = (before, edges[np.minimum(place + 1, len(edges) - 1)])
        elif rows[-1] < self.size - 1 and not data[rows[-1] + 1 :].sum() < _FOOT:
            return 0.0
        if not anywhere and len(rows) == 1 and rows[0] > 0:
            blocks = blocks[:1]

        bits, tried = np.zeros((len(blocks), len(rows), len(self.values))), np.zeros(len(rows))
        for column, values in enumerate(self.values):
            own, rest = values[rows], values[data]
            # A zero, or a year that the row shares with the one above, says nothing either way.
            telling = ~np.isnan(own) & (own != 0) & (own != rest[np.maximum(before - 1, 0)])
            tried += telling
            for i, (start, stop) in enumerate(blocks):
                bits[i, :, column] = np.where(telling, _surprise(own, rest, start, stop), 0)
        # A row counts if most of its figures fit, or if one is beyond any doubt.
        fitting = np.count_nonzero(bits, axis=2)
        strength = np.where((2 * fitting > tried) | (bits.max(axis=2) >= 3 * _SURE), bits.sum(axis=2), 0).max(axis=0)
        if np.mean(strength > 0) < (1 if len(rows) < 10 else 0.8):
            return 0.0
        return float(strength.sum() + 3 * self.gaps[rows].sum())


def _surprise(own: Floats, rest: Floats, start: Ints, stop: Ints) -> Floats:
    """For each value, bits if it is the sum or the mean of `rest[start:stop]` to the digits that it has, and else 0."""

    def within(terms: Floats | Mask) -> Floats:
        running = np.concatenate([[0], np.nancumsum(terms)])
        return running[stop] - running[start]

    total, count, terms = within(rest), within(~np.isnan(rest)), within(np.nan_to_num(rest) != 0)
    step = _precision(own)
    with np.errstate(all="ignore"):
        # Each term makes a sum less likely to be matched, and so does each digit. Rounded terms add a little error.
        slack = np.where(step < 1, step * np.sqrt(terms), 0) / 2 + 1e-9 * np.abs(total)
        as_sum = np.where(
            (terms > 1) & (np.abs(own - total) <= slack), 2 * (terms - 1) + np.log2(np.abs(own) / step), 0
        )
        # A mean is matched by chance about as often as its last digit goes into the spread of the values.
        spread = np.sqrt(np.maximum(within(rest**2) / count - (total / count) ** 2, 0))
        is_mean = (count > 1) & (np.abs(own - total / count) < 0.4999 * step) & (spread > 1e-6 * np.abs(own))
        as_mean = np.where(is_mean, np.clip(np.log2(2.5 * spread / step), 0.1, 8), 0)
    # Among whole numbers, a fraction is a surprise in itself.
    if not np.nansum(rest % 1):
        as_mean = np.where(is_mean & (step < 1), as_mean + 4, as_mean)
    return np.nan_to_num(np.maximum(as_sum, as_mean))


def _precision(values: Floats) -> Floats:
    """The unit of each value's last decimal place, or 1."""
    step = np.full(len(values), 1e-6)
    for places in range(5, -1, -1):
        step[np.abs(values.round(places) - values) < 1e-9] = 10.0**-places
    return step
