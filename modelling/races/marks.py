"""From the labels of a sheet's marks, and the times at them, to a course: their order, distances and kind of time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.labels import labels_of
from modelling.numerics import Floats, Ints
from modelling.races import time_kinds, timing
from modelling.races.fields import column_medians, last_known
from modelling.races.finishing import FURTHER
from modelling.races.specification import FINISH, MOST_MARKS, Mark, Sheet
from modelling.races.time_kinds import Times, middle
from modelling.roles.splits_names import HALF_MARATHON, MARATHON, Name, mark_labels, mark_names, parsed

_MANY_LAPS = 20
_SLOWEST = 0.3  # metres a second


def with_marks(
    table: pd.DataFrame,
    sheet: Sheet,
    columns: Sequence[str] | None,
    start: str | None = None,
    lap_times: bool | None = None,
) -> Sheet:
    """The sheet with these columns as its marks or, if it is long, with every label in its mark column.

    `start` is a column named like a start, which may hold times of day or be the first split. `lap_times` overrules
    what the times suggest.
    """
    sheet = replace(sheet, marks=(), start=start, time_of_day=False, pursuit=False, lap_times=False, course="metres")
    sources = [source for source in columns or () if source != sheet.total]
    if sheet.long:
        sources = labels_of(table[sheet.long.mark]).dropna().unique().tolist()
        opening = next((label for label in sources if parsed(label).is_start or parsed(label).number == 0), None)
        if opening and parsed(sheet.long.mark).to_go | parsed(opening).to_go:
            opening = None  # nothing to go is the finish
        sheet = replace(sheet, long=replace(sheet.long, start=opening))
        sources = [label for label in sources if label != opening]
    if not 0 < len(sources) <= MOST_MARKS:
        return replace(sheet, start=None)
    times = _written(table, sheet, sources)
    times = times.only([source for i, source in enumerate(sources) if (times.seconds[:, i] > 0).any()])
    if not times.sources:
        return replace(sheet, start=None)
    names = mark_names(times.sources, sheet.long.mark if sheet.long else None)
    if _count_down(times, names):
        names = {source: replace(name, to_go=name.number is not None) for source, name in names.items()}
    sheet, times = _with_clock(sheet, times.only(_in_order_raced(times, names)))
    return _with_course(sheet, times, [names.get(source) or parsed(source) for source in times.sources], lap_times)


def _written(table: pd.DataFrame, sheet: Sheet, sources: list[str]) -> Times:
    def numbered(*columns: str | None) -> Ints:
        keys = list(dict.fromkeys(filter(None, [sheet.race, sheet.date, sheet.category, *sheet.race_parts, *columns])))
        if not keys:
            return np.zeros(len(table), dtype=int)
        return np.asarray(table.groupby(keys, dropna=False, sort=False).ngroup(), dtype=np.intp)

    entry = numbered(sheet.competitor) if sheet.long else np.arange(len(table))
    trial = replace(sheet, marks=tuple(Mark(source, i + 1.0, source) for i, source in enumerate(sources)))
    written = timing.read_marks(table, trial, entry)
    race = numbered()[np.unique(entry, return_index=True)[1]]
    return Times(sources, written.marks, start=written.start, total=written.total, race=race)


def _by_number(times: Times, names: dict[str, Name]) -> list[str]:
    return sorted((s for s in times.sources if names[s].number is not None), key=lambda s: names[s].distance or 0)


def _count_down(times: Times, names: dict[str, Name]) -> bool:
    """Whether the marks' numbers are distances to go: by their names, their times, or the order of their columns."""
    rising = _by_number(times, names)
    if any(names[source].to_go for source in rising):
        return True
    if len(rising) < 2 or (names[rising[-1]].distance or 0) <= len(rising):
        return False
    falling = times.only(rising[::-1])
    if falling.grow and middle(falling.seconds[:, -1] / falling.seconds[:, 0]) > 1.4:
        return True
    listed_so = [source for source in times.sources if source in rising] == falling.sources
    return listed_so and all(names[source].unit for source in rising) and not times.only(rising).grow


def _in_order_raced(times: Times, names: dict[str, Name]) -> list[str]:
    """Numbered marks by their numbers, a named one where the table lists it, and the finish last."""
    order = _by_number(times, names)
    if any(names[source].to_go for source in order):
        order.reverse()
    named = [source for source in times.sources if source not in order]
    for source in named:
        earlier = [other for other in times.sources[: times.sources.index(source)] if other in order]
        order.insert(order.index(earlier[-1]) + 1 if earlier else 0, source)
    order.sort(key=lambda source: names[source].is_finish)
    if len(named) > 1 and names[order[-1]].is_finish:
        # Running times give the order themselves, however the rows are sorted.
        typical = dict(zip(times.sources, column_medians(times.seconds), strict=True))
        by_time = sorted(order, key=lambda source: (names[source].is_finish, typical[source]))
        if times.only(by_time).grow:
            return by_time
    return order


def _with_clock(sheet: Sheet, times: Times) -> tuple[Sheet, Times]:
    """Whether the times are readings of a clock that was already running. The times returned are those raced."""
    if not (times.start > 0).any():
        sheet = replace(sheet, start=None, time_of_day=time_kinds.on_a_clock(times))
        if not sheet.time_of_day:
            return sheet, times
        # The first stretch is taken to be like the second.
        gun = times.seconds[:, 0] - middle(times.seconds[:, 1] - times.seconds[:, 0])
        return sheet, replace(times, seconds=times.seconds - gun[:, None], total=times.total - gun)
    if sheet.start and time_kinds.start_is_a_split(times):
        seconds = np.column_stack([times.start, times.seconds])
        return replace(sheet, start=None), replace(times, sources=[sheet.start, *times.sources], seconds=seconds)
    if not time_kinds.counted_from_the_start(times):
        return replace(sheet, start=None), times
    sheet = replace(sheet, time_of_day=True)
    written = timing.Written(times.seconds, times.seconds, start=times.start, total=times.total)
    seconds, total = timing.from_the_start(written, sheet, times.race)
    pursuit = False if time_kinds.at_set_intervals(times) else None
    return replace(sheet, pursuit=pursuit), replace(times, seconds=seconds, total=total)


def _with_course(sheet: Sheet, times: Times, names: list[Name], lap_times: bool | None) -> Sheet:
    """Distances for the marks, whether the times are laps, and where the finish is."""
    closing, finish = (None if sheet.long else sheet.total), times.total
    if names[-1].is_finish and len(names) > 1:
        closing, finish = times.sources[-1], times.seconds[:, -1]
        times, names = times.only(times.sources[:-1]), names[:-1]
    written = _written_distances(names)
    if sheet.time_of_day:
        lap_times = False
    elif lap_times is None:
        lap_times = time_kinds.are_laps(times, finish, written, names)
    running = times.seconds
    if lap_times:
        running = np.where(np.isnan(running), np.nan, np.nancumsum(running, axis=1))
    distances, course = _distances(written, names, column_medians(np.diff(running, prepend=0)))
    labels = mark_labels(times.sources, names, in_metres=course == "metres")
    marks = [Mark(*mark) for mark in zip(labels, distances.tolist(), times.sources, strict=True)]

    total, short = sheet.total, middle(finish / last_known(running)[1]) < 0.9
    if (
        closing
        and lap_times
        and time_kinds.finish_is_a_lap(running, finish)
        and times.spread(finish) < middle(finish) / 4
    ):
        finish, total = running[:, -1] + finish, None if closing == total else total
    elif short and closing == total:  # it holds something else, such as gaps to the winner
        closing, finish, total = None, finish + np.nan, None
    elif closing and lap_times:
        total = closing
    elif lap_times is None and closing == total:
        total = None
    ahead = _beyond_the_last_mark(middle(finish / running[:, -1]), distances)
    if names[-1].to_go and np.isfinite(finish).any() and closing:
        ahead = names[-1].distance or 0
    if closing and (ahead or sheet.long):
        marks.append(Mark(FINISH, float(distances[-1] + (ahead or distances[-1] / 1_000)), closing))
    elif closing:
        total = closing
    stops_short = names[-1].to_go and bool(names[-1].number) and marks[-1].name != FINISH and bool(sheet.outcome)
    return replace(
        sheet, marks=tuple(marks), lap_times=lap_times, total=total, course=course, finish_timed=not stops_short
    )


def _written_distances(names: list[Name]) -> Floats | None:
    """From the start, with NaN for a named mark. None if the marks are only counted or named."""
    numbers = np.array([np.nan if name.distance is None else name.distance for name in names])
    steps = np.abs(np.diff(numbers[np.isfinite(numbers)], prepend=0))
    if not len(steps) or (np.median(steps) <= 1 and not any(name.unit for name in names)):
        return None
    if names[0].to_go and len(names) > 1:
        # The clock's start is not written down, so the first stretch is taken to be as long as the second.
        return np.asarray(2 * numbers[0] - numbers[1] - numbers)
    return numbers


def _distances(written: Floats | None, names: list[Name], stretches: Floats) -> tuple[Floats, str]:
    """Each mark's distance, and what it counts. `stretches` are their typical times."""
    usual = np.where(stretches > 0, stretches, np.nan)
    elapsed, count = np.cumsum(np.where(np.isnan(usual), middle(np.append(usual, 1.0)), usual)), len(names)
    if written is not None:
        # A named mark lies where its typical time puts it.
        known = np.isfinite(written)
        speed = written[known][-1] / elapsed[known][-1]
        between = np.interp(elapsed, [0, *elapsed[known], 1e9], [0, *written[known], 1e9 * speed])
        in_metres = any(name.unit for name in names) or speed > _SLOWEST
        return np.where(known, written, between), "metres" if in_metres else "laps"
    even = np.ptp(np.log(np.diff(elapsed, prepend=0))) < time_kinds.EVEN
    if count > _MANY_LAPS or (even and all(name.number is not None for name in names)):
        return np.arange(1.0, count + 1), "laps"
    return (count * elapsed / elapsed[-1]).round(4), "time"


def _beyond_the_last_mark(ratio: float, distances: Floats) -> float:
    """How much further on a finish lies whose time is `ratio` times the last mark's; 0 if it only repeats that."""
    if not ratio > FURTHER:
        return 0.0
    length = distances[-1] * ratio
    for classic in (HALF_MARATHON, MARATHON):
        if classic > distances[-1] and abs(length / classic - 1) < 0.03:
            return float(classic - distances[-1])
    step = np.diff(distances, prepend=0)[-1]
    steps = (length - distances[-1]) / step
    if round(steps) and abs(steps - round(steps)) < 0.25:
        return float(step * round(steps))
    return float(f"{length - distances[-1]:.2g}")


def extended(table: pd.DataFrame, sheet: Sheet) -> Sheet:
    """The sheet with any further laps that new races have and the first table lacked."""
    if not sheet.marks or sheet.has_finish_mark or sheet.course == "time":
        return sheet
    mark, last = sheet.marks[-1], parsed(sheet.marks[-1].time)
    if not last.number or last.to_go:
        return sheet
    sources = [str(column) for column in table.columns]
    if sheet.long and sheet.long.mark in table.columns:
        sources = labels_of(table[sheet.long.mark].drop_duplicates()).dropna().tolist()
    alike = {parsed(s).number or 0: s for s in sources if replace(parsed(s), number=last.number) == last}
    added = [
        Mark(mark.name.replace(f"{last.number:g}", f"{number:g}"), mark.distance * number / last.number, alike[number])
        for number in sorted(alike)
        if number > last.number
    ]
    return replace(sheet, marks=(*sheet.marks, *added))
