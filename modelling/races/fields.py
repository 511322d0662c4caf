"""Summaries over each race's field. `race` codes the rows from 0, and every result has a row for each of them."""

import numpy as np
import pandas as pd

from modelling.numerics import Floats, Ints, Mask


def field_mean(values: Floats, race: Ints) -> Floats:
    """The mean of the known values."""
    known = ~np.isnan(values)
    count = np.bincount(race, known)
    return (np.bincount(race, np.where(known, values, 0)) / np.where(count, count, np.nan))[race]


def field_median(values: Floats, race: Ints) -> Floats:
    """`values` may have columns."""
    return pd.DataFrame(values).groupby(race).transform("median").to_numpy().reshape(values.shape)


def field_best(values: Floats, race: Ints) -> Floats:
    """The least of the known values. `values` may have columns."""
    best = np.full((race.max(initial=0) + 1, *values.shape[1:]), np.nan)
    np.fmin.at(best, race, values)
    return best[race]


def field_places(values: Floats, race: Ints) -> Floats:
    """1 for the least value, and the same place for equal ones. `values` may have columns."""
    return pd.DataFrame(values).groupby(race).rank(method="min").to_numpy().reshape(values.shape)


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
