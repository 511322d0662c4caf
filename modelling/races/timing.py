"""From the cells of a timing sheet to running times in seconds, checked for the usual slips."""

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import labels_of
from modelling.numerics import Floats, Ints, Mask
from modelling.races.names import counts_marks
from modelling.races.specification import Sheet
from modelling.sequential.design import numbers
from modelling.tables.times import to_seconds

_FAR_OFF = 20  # between a capsize and minutes read as hours
_SPEEDS = 0.3, 120.0  # metres a second


def field_mean(values: Floats, race: Ints) -> Floats:
    """For each row, the mean of the known values in its race."""
    known = ~np.isnan(values)
    count = np.bincount(race, known)
    return (np.bincount(race, np.where(known, values, 0)) / np.where(count, count, np.nan))[race]


def field_best(values: Floats, race: Ints) -> Floats:
    """For each row, the least of the known values in its race."""
    best = np.full(len(race), np.nan)
    np.fmin.at(best, race, values)
    return best[race]


def field_places(values: Floats, race: Ints) -> Floats:
    """1 for the least value in each race."""
    return np.asarray(pd.Series(values).groupby(race).rank(method="min"))


def read_marks(table: pd.DataFrame, sheet: Sheet, entry: Ints) -> tuple[Floats, Floats]:
    """Times as written and track positions, each (entries, marks). `entry` says whose each row of `table` is."""
    times, positions = np.full((2, entry.max() + 1, len(sheet.marks)), np.nan)
    if sheet.long is None:
        # An unfinished race may lack the columns of its later marks.
        reached = max((i for i, mark in enumerate(sheet.marks) if mark.time in table.columns), default=0) + 1
        require_columns(table, [mark.time for mark in sheet.marks[:reached]])
        for i, mark in enumerate(sheet.marks[:reached]):
            times[:, i] = to_seconds(table[mark.time])
            positions[:, i] = numbers(table, mark.position) if mark.position else np.nan
    else:
        require_columns(table, [sheet.long.mark, sheet.long.time])
        at = pd.Index([mark.time for mark in sheet.marks]).get_indexer(pd.Index(labels_of(table[sheet.long.mark])))
        cells = entry[at >= 0], at[at >= 0]
        times[cells] = np.asarray(to_seconds(table[sheet.long.time]))[at >= 0]
        if sheet.long.position:
            positions[cells] = numbers(table, sheet.long.position)[at >= 0]
    return np.where((times > 0) & np.isfinite(times), times, np.nan), positions


def typical_times(written: Floats) -> Floats:
    """The median at each mark."""
    return pd.DataFrame(written).median().to_numpy()


def check_marks(sheet: Sheet) -> None:
    distances = np.array([mark.distance for mark in sheet.marks])
    if not (np.diff(distances, prepend=0) > 0).all():
        raise InputError("Each mark must be further from the start than the one before. Mend the distances.")
    if any(len({getattr(mark, part) for mark in sheet.marks}) < len(distances) for part in ("name", "time")):
        raise InputError("Two marks have the same name or the same times. Give each its own.")


def check_pace(typical: Floats, sheet: Sheet) -> None:
    """Refuse a sheet whose typical times cannot be what it says they are."""
    distances = np.array([mark.distance for mark in sheet.marks])
    for mark, seconds in zip(sheet.marks, typical, strict=True):
        if np.isnan(seconds):
            raise InputError(f"'{mark.time}' holds no times. Write them as 101.23 or 1:41.23, or remove that mark.")
    lengths = np.diff(distances, prepend=0)
    pace = (typical if sheet.lap_times else np.diff(typical, prepend=0)) / lengths
    for scale in (distances, lengths):
        off = np.abs(np.log(typical / scale / np.median(typical / scale))) > np.log(_FAR_OFF / 2)
        if not off.any():
            break
    else:
        raise InputError(
            f"The times at {sheet.marks[off.argmax()].name} are about 60 times off the others, as when minutes are "
            "read as hours. Write them as 101.23 or 1:41.23."
        )
    if not sheet.lap_times and (pace < pace[0] / 8).any():
        raise InputError("The times barely grow from mark to mark, so they look like lap times. Switch on 'Lap times'.")
    if sheet.lap_times and len(pace) > 2 and np.ptp(np.log(typical / distances)) < np.ptp(np.log(pace)) / 4:
        raise InputError("The times grow with the distance, so they look like running times. Switch off 'Lap times'.")
    speed = distances[-1] / (pace @ lengths)
    if not counts_marks(distances[-1]) and not _SPEEDS[0] < speed < _SPEEDS[1]:
        raise InputError(
            f"These times make the typical speed {speed:.3g} m/s. Check that they are not 60 times off, as when "
            "minutes are read as hours, and that distances are in metres."
        )


def running_times(written: Floats, typical: Floats, lap_times: bool) -> tuple[Floats, Mask]:
    """Running times, and the cells that were blanked for being 60 times off or no later than an earlier mark's."""
    wrong = np.abs(np.log(written / typical)) > np.log(_FAR_OFF)
    times = np.where(wrong, np.nan, written)
    if lap_times:
        return times.cumsum(axis=1), wrong
    wrong[:, 1:] |= times[:, 1:] <= np.fmax.accumulate(times, axis=1)[:, :-1]
    return np.where(wrong, np.nan, times), wrong


def fill_missed(times: Floats, race: Ints) -> tuple[Floats, Mask]:
    """Give a competitor whom the clock missed, but who raced on, the field's mean split since the mark before."""
    raced_on = np.logical_or.accumulate(~np.isnan(times[:, ::-1]), axis=1)[:, ::-1]
    filled, before = times.copy(), np.zeros(len(times))
    for i in range(times.shape[1]):
        guess = before + field_mean(times[:, i] - before, race)
        before = filled[:, i] = np.where(np.isnan(times[:, i]) & raced_on[:, i], guess, times[:, i])
    return filled, np.isnan(times) & ~np.isnan(filled)
