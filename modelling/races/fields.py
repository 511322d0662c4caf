"""Summaries over each race's field. `race` codes the rows from 0, and every result has a row for each of them."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from modelling.numerics import Floats, Ints, Mask


def field_mean(values: Floats, race: Ints) -> Floats:
    """The mean of the known values."""
    known = ~np.isnan(values)
    count = np.bincount(race, known)
    return (np.bincount(race, np.where(known, values, 0)) / np.where(count, count, np.nan))[race]


def fields_by_size(race: Ints) -> Iterator[Ints]:
    """For each size of field, the rows of its races as (races, size)."""
    order, counts = np.argsort(race, kind="stable"), np.bincount(race)
    starts = counts.cumsum() - counts
    for size in np.unique(counts[counts > 0]):
        yield order[starts[counts == size, None] + np.arange(size)]


def _within_fields(summary: Callable[[Floats], Floats], values: Floats, race: Ints) -> Floats:
    """`summary` works along the last axis, on one column of one field. `values` may have columns."""
    values = np.asarray(values, dtype=float)
    found = np.empty(values.shape)
    for rows in fields_by_size(race):
        fields = np.ascontiguousarray(np.moveaxis(values[rows], 1, -1))
        found[rows] = np.moveaxis(summary(fields), -1, 1)
    return found


def field_quantile(values: Floats, race: Ints, share: float) -> Floats:
    """Of the known values. `values` may have columns."""

    def quantile(fields: Floats) -> Floats:
        ordered = np.sort(fields)  # with NaN last
        at = share * np.maximum((~np.isnan(fields)).sum(axis=-1, keepdims=True) - 1, 0)
        below, above = (np.take_along_axis(ordered, end.astype(int), axis=-1) for end in (np.floor(at), np.ceil(at)))
        with np.errstate(invalid="ignore"):  # an infinite value less itself
            return np.where(above > below, below + at % 1 * (above - below), below)

    return _within_fields(quantile, values, race)


def field_median(values: Floats, race: Ints) -> Floats:
    return field_quantile(values, race, share=0.5)


def field_best(values: Floats, race: Ints) -> Floats:
    """The least of the known values. `values` may have columns."""
    best = np.empty(values.shape)
    for rows in fields_by_size(race):
        best[rows] = np.fmin.reduce(values[rows], axis=1, keepdims=True)
    return best


def field_places(values: Floats, race: Ints) -> Floats:
    """1 for the least value, and the same place for equal ones. `values` may have columns."""

    def places(fields: Floats) -> Floats:
        # NumPy sorts several times faster without NaN.
        order = np.argsort(np.where(np.isnan(fields), np.inf, np.minimum(fields, np.finfo(float).max)))
        ordered = np.take_along_axis(fields, order, axis=-1)
        in_order = np.broadcast_to(np.arange(1.0, fields.shape[-1] + 1), fields.shape).copy()
        in_order[..., 1:][ordered[..., 1:] == ordered[..., :-1]] = 0
        found = np.empty(fields.shape)
        np.put_along_axis(found, order, np.maximum.accumulate(in_order, axis=-1), axis=-1)
        return np.where(np.isnan(fields), np.nan, found)

    return _within_fields(places, values, race)


def field_any(holds: Mask, race: Ints) -> Mask:
    """Whether it holds for anyone. `holds` may have columns."""
    return np.asarray(field_best(np.where(holds, 0.0, 1.0), race) == 0)


def field_count(holds: Mask, race: Ints) -> Ints:
    return np.bincount(race, holds).astype(int)[race]


def last_known(values: Floats) -> tuple[Ints, Floats]:
    """Each row's last column with a value, and that value; -1 and NaN for a row with none."""
    column = np.where(np.isnan(values), -1, np.arange(values.shape[1])).max(axis=1, initial=-1)
    return column, np.column_stack([values, np.full(len(values), np.nan)])[np.arange(len(values)), column]


def column_medians(values: Floats) -> Floats:
    """NaN for a column with no value."""
    return pd.DataFrame(values).median().to_numpy(copy=True)


def stretch_times(running: Floats) -> Floats:
    """The time to each mark from the last one at which the competitor was timed."""
    before = np.fmax.accumulate(np.column_stack([np.zeros(len(running)), running]), axis=1)[:, :-1]
    return np.asarray(running - before)
