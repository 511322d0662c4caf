"""The rows that format 1's reader took for totals and averages, mostly by their words."""

from functools import reduce

import numpy as np
import pyarrow.compute as pc

from modelling.cells import Cells, Mask, distinct, filled, matching
from modelling.numerics import Ints
from modelling.tables.numbers import read_numbers

_EDGE = 10  # rows at the foot of a table, where its summaries stand
_MEAN = "average|avg|mean|mittelwert|moyenne"
_WORD = rf"(grand |sub-?|season |league )?(totals?|totale|sum|summe|gesamt|{_MEAN})"
_PLAIN = rf"(?i:{_WORD}):?"
_LIKELY = rf"(?i:({_WORD}|overall)\b.*|.* total)"
_STATISTIC = r"(?i:(min|max)(imum)?|median|sd|se|st(d|andard)?\.? ?dev\w*|std|count|n)[.:]?"
_POSSIBLE = rf"{_LIKELY}|(?i:all( .*)?|.* ({_MEAN}))"


def totals_rows(body: list[Cells], numeric: Mask, keep: Mask) -> Mask:
    """Which of the rows to `keep` sum up others. `numeric` marks the columns of figures."""
    rows, kept = np.zeros(len(keep), bool), np.flatnonzero(keep)
    if not len(kept):
        return rows
    present = {i: filled(cells) for i, cells in enumerate(body) if i < 3 or not numeric[i]}
    usually = [i for i, mask in present.items() if np.count_nonzero(mask & keep) > len(kept) / 2]
    gaps = ~reduce(np.logical_and, (present[i] for i in usually), ~rows)
    edges = np.union1d(kept[:1], kept[-_EDGE:])
    suspects = np.union1d(np.flatnonzero(gaps & keep), edges)
    measures = [cells for cells, wanted in zip(body, numeric, strict=True) if wanted]
    for lead in [body[i] for i in usually[:3]]:
        if matching(lead.take(suspects), _POSSIBLE).any():
            rows |= _named(lead, measures, keep, gaps, edges)
            foot = kept[-_EDGE:]
            further = matching(lead.take(foot), _STATISTIC)
            block = foot[np.logical_and.accumulate((rows[foot] | further)[::-1])[::-1]]
            rows[block] |= np.logical_or.accumulate(rows[block])  # Min and Max, under a total
    if len(kept) >= 3 and gaps[kept[-1]] and not rows.any():  # a total with no label
        values = (read_numbers(cells.filter(keep), "") for cells in body if cells[kept[-1]].as_py())
        rows[kept[-1]] = all(column[-1] != 0 and np.isclose(column[-1], np.nansum(column[:-1])) for column in values)
    return rows


def _named(lead: Cells, measures: list[Cells], keep: Mask, gaps: Mask, edges: Ints) -> Mask:
    """A label such as Total marks a summary if all its rows are incomplete, or all add up, or it stands alone."""
    texts, codes = distinct(pc.utf8_lower(lead))
    named = matching(texts, _POSSIBLE)[codes] & keep

    def always(holds: Mask) -> Mask:
        return np.bincount(codes[keep & ~holds], minlength=len(texts)) == 0

    alone = np.bincount(codes[keep], minlength=len(texts)) == 1
    summary = matching(texts, _LIKELY) & always(gaps)
    summary[codes[edges]] |= (matching(texts, _PLAIN) & alone)[codes[edges]]
    if (named & ~summary[codes]).any():
        averages = matching(texts, rf".*\b({_MEAN})\b.*|overall")[codes]
        summary |= always(_add_up(measures, named, averages, keep & ~named))
    return named & summary[codes]


def _add_up(measures: list[Cells], named: Mask, averages: Mask, data: Mask) -> Mask:
    """The `named` rows with most figures the sum, or for `averages` the mean, of the `data` just above or of it all."""
    rows, at = np.zeros(len(named), bool), np.flatnonzero(named)
    if not data.any():
        return rows
    above = np.searchsorted(np.flatnonzero(data), at)  # how many rows of data come before each
    ends = np.union1d([0], above)
    spans = (ends[np.maximum(np.searchsorted(ends, above) - 1, 0)], above), (0, np.count_nonzero(data))
    agree, tried = np.zeros((2, len(at)))
    for cells in measures:
        values = read_numbers(cells, "")
        own, rest = values[at], values[data]
        sums, counts = (np.concatenate([[0], np.nancumsum(part)]) for part in (rest, ~np.isnan(rest)))
        fits = np.zeros(len(at), bool)
        for start, stop in spans:
            count = counts[stop] - counts[start]
            total = own * np.where(averages[at], count, 1)
            fits |= (count > 1) & np.isclose(total, sums[stop] - sums[start], rtol=np.where(averages[at], 0.02, 1e-4))
        telling = ~np.isnan(own) & (own != 0) & (own != rest[np.maximum(above - 1, 0)])  # not a year that all share
        agree += telling & fits
        tried += telling
    rows[at] = (agree > 0) & (agree >= tried / 2)
    return rows
