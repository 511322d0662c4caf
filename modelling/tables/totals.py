"""Tells rows of totals and averages from data by their arithmetic, in whatever language they are labelled.

A summary stands first or among the last few rows. Subtotals are the other rows with its label or its blanks. Such
rows are left out if they all sum up their neighbours, and so exactly that chance would seldom do it.
"""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from modelling.cells import FIGURE, Cells, Mask, filled, matching
from modelling.numerics import Floats, Ints
from modelling.tables.numbers import read_numbers

_FOOT = 8  # rows
_CELLS_AT_ONCE = 100_000
_LONG = 5_000  # rows, beyond which a row must look odd before whole columns are added up for it

# Evidence is in bits: each one halves the chance of a coincidence.
_SURE = 9.0
_SUSPICIOUS = 6.0
_FOR_A_BLANK_LABEL = 3.0

_STATISTICS = (np.mean, np.min, np.max, np.median, len, np.std, lambda values: np.std(values, ddof=1))


def summary_rows(body: list[Cells], numeric: Mask, keep: Mask) -> tuple[Mask, int | None]:
    """Which of the rows to `keep` sum up others, and a last row that only may. `numeric` marks columns of figures."""
    summaries, kept = np.zeros(len(keep), bool), np.flatnonzero(keep)
    if len(kept) < 3 or not numeric.any():
        return summaries, None
    table = _Table(body if keep.all() else [cells.filter(keep) for cells in body], numeric)
    last = table.size - 1
    found, doubtful = np.zeros(table.size, bool), False
    for row in (*range(max(table.size - _FOOT, 2), table.size), 0):
        if found[row] or (table.size > _LONG and not found[row - 1] and not table.looks_odd(row)):
            continue
        for family in table.families(row):
            rows = family & ~found
            evidence = table.evidence(np.flatnonzero(rows), data=~rows & ~found)
            doubtful |= row == last and evidence >= _SUSPICIOUS
            if evidence >= (_SURE if row > 0 else 1.5 * _SURE):  # summaries seldom come first
                found |= rows
                break
        if row > 0 and found[row - 1] and not found[row]:
            found[row] = table.stands_alone(row) and table.is_statistic(row, data=~found)
    if not found[last] and table.stands_alone(last) and table.towers(last):
        found[last], doubtful = table.gaps[last], True
    summaries[kept[found]] = True
    return summaries, int(kept[last]) if doubtful and not found[last] else None


class _Table:
    def __init__(self, body: list[Cells], numeric: Mask) -> None:
        self.size = len(body[0])
        self.figures = [cells for cells, wanted in zip(body, numeric, strict=True) if wanted]
        # A summary's label may stand in the first column even if that holds figures, such as years.
        labels = [cells for i, cells in enumerate(body) if i == 0 or not numeric[i]]
        self.labels = labels[:4]
        self.gaps = np.zeros(self.size, bool)  # the rows that lack a label that most have
        for cells in labels:
            if filled(cells).mean() > 0.5:
                self.gaps |= ~filled(cells)

    @cached_property
    def values(self) -> list[Floats]:
        return [read_numbers(cells, "") for cells in self.figures]

    def _namesakes(self, row: int) -> list[Mask]:
        """For each of the row's labels that is not a figure, the rows that have it."""
        worded = [cells for cells in self.labels if not matching(cells[row : row + 1], f"{FIGURE}|")[0]]
        return [pc.equal(cells, cells[row]).to_numpy(zero_copy_only=False) for cells in worded]

    def stands_alone(self, row: int) -> bool:
        """Whether the row lacks a label, or has one that no other row has."""
        return bool(self.gaps[row]) or any(rows.sum() == 1 for rows in self._namesakes(row))

    def families(self, row: int) -> list[Mask]:
        """The sets of rows that would be summaries if this one is, the largest first."""
        families = sorted(self._namesakes(row), key=np.count_nonzero, reverse=True)
        if self.gaps[row]:
            families = [self.gaps, *families, np.arange(self.size) == row]
        return [rows for rows in families if rows.mean() <= 0.4]

    def looks_odd(self, row: int) -> bool:
        """Whether a row at the top or foot lacks a label, or has a figure unlike a sample of its column."""
        return bool(self.gaps[row]) or row in self._odd_edges

    @cached_property
    def _odd_edges(self) -> set[int]:
        edges = np.array([0, *range(self.size - _FOOT, self.size)])
        rows = np.append(edges, np.arange(1, self.size - _FOOT, self.size // 500))
        odd = np.zeros(len(edges), bool)
        for cells in self.figures:
            own, sample = np.split(np.nan_to_num(read_numbers(cells.take(rows), "")), [len(edges)])
            odd |= own > 2 * np.quantile(sample, 0.99) + 10
            if not (sample % 1).any():
                odd |= own % 1 > 0
        return set(edges[odd].tolist())

    def towers(self, row: int) -> bool:
        """Whether most of the row's figures are three times any above them, as in a total that is out of date."""
        if self.size < 6 or (self.size > _LONG and not self.looks_odd(row)):
            return False
        held = [values for values in self.values if values[row] > 0]
        above = [values for values in held if values[row] > 3 * np.nanmax(values[:row], initial=0) > 0]
        return len(above) > len(held) / 2

    def is_statistic(self, row: int, data: Mask) -> bool:
        """Whether a row under a summary is a mean, extreme, spread or count of the data in most of its columns."""
        fits = []
        for values in self.values:
            rest = values[:row][data[:row] & ~np.isnan(values[:row])]
            if len(rest) > 1 and not np.isnan(values[row]):
                close = _precision(values[row : row + 1])[0] / 2 + 1e-9
                fits.append([abs(statistic(rest) - values[row]) <= close for statistic in _STATISTICS])
        return bool(fits) and np.mean(fits, axis=0).max() > 0.5

    def evidence(self, rows: Ints, data: Mask) -> float:
        """How surely these rows are all sums or means of their own blocks of the `data`, or the last one of it all."""
        count = int(data.sum())
        above = np.searchsorted(np.flatnonzero(data), rows)  # how many rows of data come before each
        if rows[0] == 0:  # summaries that head their blocks
            start, stop = above, np.append(above[1:], count)
        else:
            start, stop = np.append(0, above[:-1]), above
        if rows[0] > 0 and count - above[-1] >= _FOOT:
            return 0.0
        bits = self._bits(rows, data, start, stop)
        grand = 0 if rows[0] == 0 else -1
        of_all = self._bits(rows[[grand]], data, start=np.array([0]), stop=np.array([count]))
        bits[grand] = max(bits[grand], of_all[0])
        if np.mean(bits > 0) < (1 if len(rows) < 10 else 0.9):  # a block of one row shows nothing
            return 0.0
        return float(bits.sum() + _FOR_A_BLANK_LABEL * self.gaps[rows].sum())

    def _bits(self, rows: Ints, data: Mask, start: Ints, stop: Ints) -> Floats:
        """The evidence for each row, if most of its figures fit its block or one is beyond any doubt."""
        by_column, tried = [], np.zeros(len(rows))
        at_once = max(_CELLS_AT_ONCE // self.size, 1)
        for first in range(0, len(self.values), at_once):
            values = np.array(self.values[first : first + at_once])
            own, rest = values[:, rows], values[:, data]
            by_column.append(_surprise(own, rest, start, stop))
            # A zero, or a year that the row shares with its block, says nothing either way.
            telling = ~np.isnan(own) & (own != 0) & (own != rest[:, np.maximum(stop - 1, 0)])
            tried += ((by_column[-1] > 0) | telling).sum(axis=0)
        bits = np.concatenate(by_column)
        convincing = (np.count_nonzero(bits, axis=0) > tried / 2) | (bits.max(axis=0) >= 3 * _SURE)
        return np.where(convincing, bits.sum(axis=0), 0)


def _surprise(own: Floats, rest: Floats, start: Ints, stop: Ints) -> Floats:
    """Bits for each value that is the sum or the mean of `rest[:, start:stop]` to the digits that it has, and else 0.

    `own` and `rest` have a row for each of the table's columns.
    """

    def within(terms: Floats | Mask) -> Floats:
        running = np.column_stack([np.zeros(len(terms)), np.nancumsum(terms, axis=1)])
        return running[:, stop] - running[:, start]

    total, count, terms = within(rest), within(~np.isnan(rest)), within(np.nan_to_num(rest) != 0)
    step = _precision(own)
    fraction = step < 1
    with np.errstate(all="ignore"):
        # Each term makes a sum less likely to be matched, and so does each digit. Rounded terms add a little error.
        slack = np.where(fraction, step * np.sqrt(terms) / 2, 0) + 1e-9 * np.abs(total)
        is_sum = (terms > 1) & (own != 0) & (np.abs(own - total) <= slack)
        as_sum = 2 * (terms - 1) + np.log2(np.abs(own) / step)

        # A mean is matched by chance about as often as its last digit goes into the spread of the values.
        mean = total / count
        spread = np.sqrt(np.maximum(within(rest**2) / count - mean**2, 0))
        slack = np.where(fraction, step / 2, 0) + 1e-9 * np.abs(mean)
        is_mean = (count > 1) & (own != 0) & (np.abs(own - mean) <= slack) & (spread > 1e-6 * np.abs(own))
        as_mean = np.clip(np.log2(2.5 * spread / step), 0.1, np.where(fraction, 8, 1.5))
    whole = np.nansum(rest % 1, axis=1, keepdims=True) == 0
    as_mean[whole & fraction] += 4  # among whole numbers, a fraction is a surprise in itself
    return np.maximum(np.where(is_sum, as_sum, 0), np.where(is_mean, as_mean, 0))


def _precision(values: Floats) -> Floats:
    """The unit of each value's last decimal place, or 1."""
    step = np.full(values.shape, 1e-6)
    for places in range(5, -1, -1):
        step[np.abs(values.round(places) - values) < 1e-9] = 10.0**-places
    return step
