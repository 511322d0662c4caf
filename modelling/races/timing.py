"""From the cells of a timing sheet to running times in seconds, checked for the usual slips."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import labels_of
from modelling.numerics import Floats, Ints, Mask
from modelling.races.fields import (
    column_medians,
    field_any,
    field_best,
    field_mean,
    field_median,
    last_known,
    stretch_times,
)
from modelling.races.specification import Sheet
from modelling.roles.splits_columns import clock_seconds
from modelling.sequential.design import numbers

FAR_OFF = 20  # between a capsize and minutes read as hours
_SPEEDS = 0.3, 120.0  # metres a second
_DAY = 86_400
_FEW_MARKS = 20  # with more, one odd mark is likelier a stoppage than a slip


@dataclass(frozen=True, eq=False)
class Written:
    """A sheet's times as they were written, in seconds, with a row for each entry."""

    marks: Floats  # (entries, marks)
    positions: Floats
    start: Floats
    total: Floats
    unmarked: int = 0  # rows of a long sheet whose mark is blank or unknown


@dataclass(frozen=True, eq=False)
class Running:
    """Seconds since the start of the race."""

    times: Floats  # (entries, marks)
    total: Floats  # the official finishing time, where the sheet has one
    guessed: Mask  # the cells that were missed, and filled in
    wrong: Mask  # the cells that were set aside


def read_marks(table: pd.DataFrame, sheet: Sheet, entry: Ints) -> Written:
    """`entry` says whose each row of `table` is."""
    count = int(entry.max()) + 1
    times, positions = np.full((2, count, len(sheet.marks)), np.nan)
    start, total = (_one_each(table, column, entry) for column in (sheet.start, sheet.total))
    unmarked = 0
    if sheet.long is None:
        # An unfinished race may lack the columns of its later marks.
        reached = max((i for i, mark in enumerate(sheet.marks) if mark.time in table.columns), default=0) + 1
        require_columns(table, [mark.time for mark in sheet.marks[:reached]])
        for i, mark in enumerate(sheet.marks[:reached]):
            times[:, i] = clock_seconds(table[mark.time])
            if mark.position:
                positions[:, i] = numbers(table, mark.position)
    else:
        require_columns(table, [sheet.long.mark, sheet.long.time])
        labels, seconds = labels_of(table[sheet.long.mark]), clock_seconds(table[sheet.long.time]).to_numpy(float)
        at = pd.Index([mark.time for mark in sheet.marks]).get_indexer(pd.Index(labels))
        cells = entry[at >= 0], at[at >= 0]
        times[cells] = seconds[at >= 0]
        if sheet.long.position:
            positions[cells] = numbers(table, sheet.long.position)[at >= 0]
        starts = (labels == sheet.long.start).to_numpy()
        start[entry[starts]] = seconds[starts]
        unmarked = int(((at < 0) & ~starts & (seconds > 0)).sum())
    return Written(_positive(times), positions, start=start, total=_positive(total), unmarked=unmarked)


def _one_each(table: pd.DataFrame, column: str | None, entry: Ints) -> Floats:
    seconds = np.full(entry.max() + 1, np.nan)
    if column in table.columns:
        np.fmax.at(seconds, entry, clock_seconds(table[column]).to_numpy(float))
    return seconds


def _positive(seconds: Floats) -> Floats:
    return np.where((seconds > 0) & np.isfinite(seconds), seconds, np.nan)


def from_the_start(written: Written, sheet: Sheet, race: Ints) -> tuple[Floats, Floats]:
    """The marks' times and the total, with any time of day turned into time raced."""
    if not sheet.time_of_day:
        return written.marks, written.total
    start = written.start
    if np.isnan(start).all():
        # Nobody's start is written down, so the leader is taken to have begun at the pace of the next stretch.
        distances = np.array([mark.distance for mark in sheet.marks])
        second = field_median((written.marks[:, 1] - written.marks[:, 0]) % _DAY, race)
        start = field_best(written.marks[:, 0], race) - second * distances[0] / (distances[1] - distances[0])
    elif sheet.pursuit:
        start = field_best(start, race)
    else:
        first = field_best(start, race)
        together = ~field_any(start > first, race)
        start = np.where(np.isnan(start) & together, first, start)
    marks, on_the_clock = (
        _past_midnight(seconds) for seconds in (written.marks - start[:, None], written.total - start)
    )
    # The total may be a reading of the clock too, or already the time raced.
    last = last_known(marks)[1]
    if _misfit(written.total - last) < _misfit(on_the_clock - last):
        return _positive(marks), written.total + np.nan_to_num(written.start - start)
    return _positive(marks), _positive(on_the_clock)


def _misfit(run_in: Floats) -> float:
    """Small where the times from the last mark to the finish are alike, short and not negative."""
    seconds = pd.Series(run_in)
    return float(
        (seconds - seconds.median()).abs().median() + 1e-3 * seconds.abs().median() + 1e6 * (seconds.median() < -1)
    )


def _past_midnight(seconds: Floats) -> Floats:
    return np.where(seconds < 0, seconds + _DAY, seconds)


def check_marks(sheet: Sheet) -> None:
    distances = np.array([mark.distance for mark in sheet.marks])
    if not (np.diff(distances, prepend=0) > 0).all():
        raise InputError("Each mark must be further from the start than the one before. Mend the distances.")
    if any(len({getattr(mark, part) for mark in sheet.marks}) < len(distances) for part in ("name", "time")):
        raise InputError("Two marks have the same name or the same times. Give each its own.")


def check_pace(written: Floats, sheet: Sheet) -> None:
    """Refuse a sheet whose typical times cannot be what it says they are."""
    typical = column_medians(written)
    for mark, seconds in zip(sheet.marks, typical, strict=True):
        if np.isnan(seconds):
            raise InputError(f"'{mark.time}' holds no times. Write them as 101.23 or 1:41.23, or remove that mark.")
    # The finish may lie at a different distance in each race, so it has no typical pace.
    fixed = max(len(sheet.marks) - sheet.has_finish_mark, 1)
    distances, typical = np.array([mark.distance for mark in sheet.marks[:fixed]]), typical[:fixed]
    lengths = np.diff(distances, prepend=0)
    off = [
        np.abs(np.log(pace / np.median(pace))) > np.log(FAR_OFF / 2)
        for pace in (typical / distances, typical / lengths)
    ]
    if fixed <= _FEW_MARKS and off[0].any() and off[1].any():
        raise InputError(
            f"The times at {sheet.marks[off[1].argmax()].name} are about 60 times off the others, as when minutes are "
            "read as hours. Write them as 101.23 or 1:41.23."
        )
    growth = column_medians(np.diff(written[:, :fixed], prepend=0)) / lengths
    if not sheet.lap_times and (growth[1:] < growth[0] / 8).sum() > (fixed - 1) / 3:
        raise InputError("The times barely grow from mark to mark, so they look like lap times. Switch on 'Lap times'.")
    steadier = np.ptp(np.log(typical / distances)) < np.ptp(np.log(typical / lengths)) / 4
    if sheet.lap_times and sheet.in_metres and fixed > 2 and steadier:
        raise InputError("The times grow with the distance, so they look like running times. Switch off 'Lap times'.")
    speed = np.median((lengths if sheet.lap_times else distances) / typical)
    if sheet.in_metres and not _SPEEDS[0] < speed < _SPEEDS[1]:
        raise InputError(
            f"These times make the typical speed {speed:.3g} m/s. Check that they are not 60 times off, as when "
            "minutes are read as hours, and that distances are in metres."
        )


def running_times(written: Floats, total: Floats, typical: Floats, sheet: Sheet, race: Ints) -> Running:
    """Sets aside what is 60 times off or out of order, and fills in what the clock missed."""
    wrong = _far_off(written, typical, race)
    times = np.where(wrong, np.nan, written)
    if sheet.lap_times:
        laps = len(sheet.marks)
        if sheet.has_finish_mark and sheet.marks[-1].time == sheet.total:
            laps -= 1
        guessed = np.zeros_like(wrong)
        times[:, :laps], guessed[:, :laps] = _added_up(times[:, :laps], race)
        return Running(times, total, guessed=guessed, wrong=wrong)
    wrong[:, 1:] |= times[:, 1:] <= np.fmax.accumulate(times, axis=1)[:, :-1]
    times = np.where(wrong, np.nan, times)
    filled = fill_in(times, _raced_on(times), race)
    return Running(filled, total, guessed=np.isnan(times) & ~np.isnan(filled), wrong=wrong)


def _far_off(written: Floats, typical: Floats, race: Ints) -> Mask:
    """A stoppage makes a lap that long for the whole field, whereas a slip of the keys is one competitor's."""
    off = np.log(written / typical)
    shared = np.nan_to_num(field_median(off, race))
    alone = np.bincount(race)[race] == 1
    longest, shortest = (
        np.where(alone, 0, extreme(shared, axis=1, initial=0))[:, None] for extreme in (np.max, np.min)
    )
    too_long = off > np.maximum(np.log(FAR_OFF), longest + np.log(3))
    too_short = off < np.minimum(-np.log(FAR_OFF), shortest - np.log(3))
    return np.asarray(too_long | too_short)


def _raced_on(times: Floats) -> Mask:
    return np.logical_or.accumulate(~np.isnan(times[:, ::-1]), axis=1)[:, ::-1]


def _added_up(laps: Floats, race: Ints) -> tuple[Floats, Mask]:
    """Running times from laps. A missed lap is the field's, scaled by the competitor's own pace on the others."""
    missed = np.isnan(laps) & _raced_on(laps) & field_any(~np.isnan(laps), race)
    if missed.any():
        usual = field_median(laps, race)
        own = column_medians((laps / usual).T)
        laps = np.where(missed, usual * own[:, None], laps)
        # A transponder that misses a crossing gives the next lap the time of both.
        for row, lap in np.argwhere(missed[:, :-1] & ~missed[:, 1:]):
            both, next_alone = usual[row, lap : lap + 2].sum(), usual[row, lap + 1]
            if laps[row, lap + 1] > (both + next_alone) / 2:
                laps[row, lap : lap + 2] = laps[row, lap + 1] * usual[row, lap : lap + 2] / both
    return np.where(np.isnan(laps), np.nan, np.nancumsum(laps, axis=1)), missed


def fill_in(times: Floats, wanted: Mask, race: Ints) -> Floats:
    """Give each `wanted` cell that is blank the field's mean split since the mark before."""
    if not (wanted & np.isnan(times)).any():
        return times
    filled, before = times.copy(), np.zeros(len(times))
    timed = field_any(~np.isnan(times), race)
    for i in range(times.shape[1]):
        guess = before + field_mean(times[:, i] - before, race)
        filled[:, i] = np.where(np.isnan(times[:, i]) & wanted[:, i], guess, times[:, i])
        before = np.where(timed[:, i], filled[:, i], before)
    return filled


def check_interval_start(times: Floats, race: Ints) -> None:
    """Refuse times of day that open with gaps far wider than any stretch makes, when no start is given."""
    stretches = stretch_times(times)[:, :2]
    spread = column_medians(np.abs(stretches - field_median(stretches, race)))
    if spread[0] > 5 * spread[1]:
        raise InputError(
            "These are times of day, and competitors seem to have started apart, so the times alone do not say who "
            "won. Add a column of starting times, or one of placings."
        )
