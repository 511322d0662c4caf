"""Which columns of a table hold the times of a race, where each mark has a column of its own."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Mask
from modelling.roles.splits_names import FINISH_WORDS, NOT_A_TIME, OPPONENT_WORDS, POSITION_WORDS, TIME_WORDS, parsed
from modelling.times import to_seconds

_ROWS_LOOKED_AT = 400
_LEGS = {"swim", "bike", "cycle", "run", "ski", "row", "paddle", "transition", "t", "fly", "back", "breast", "free"}
_FIRST_SIDE = {"a", "1", "home", "own", "winner"}
_SECOND_SIDE = {"b", "2", "away", "loser", *OPPONENT_WORDS}
_RACERS = {"rider", "competitor", "athlete", "skater", "swimmer", "runner", "crew", "team", "r"}


@dataclass(frozen=True)
class TimeColumns:
    """`marks` are in the table's order. The last three map a mark's column, or `start` or `total`, to another."""

    marks: tuple[str, ...] = ()
    start: str | None = None
    total: str | None = None  # a finishing time, which may repeat the last mark or the sum of the laps
    opponents: dict[str, str] = field(default_factory=dict)
    positions: dict[str, str] = field(default_factory=dict)

    @property
    def every(self) -> list[str]:
        own = [column for column in (self.start, *self.marks, self.total) if column]
        return [*own, *self.opponents.values()]


def clock_seconds(cells: pd.Series) -> pd.Series:
    """Times as seconds, where a date with a time of day counts from 1970."""
    if cells.dtype.kind == "M":
        return (cells.dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds()
    return to_seconds(cells)


def sample_times(table: pd.DataFrame) -> dict[str, Floats]:
    """Some rows, as seconds, of each column that could hold times."""
    rows, found = table.iloc[:: max(len(table) // _ROWS_LOOKED_AT, 1)], {}
    for column, cells in rows.items():
        if not isinstance(column, str) or cells.dtype.kind == "b" or parsed(column).says(NOT_A_TIME):
            continue
        if cells.dtype.kind == "M" and (cells.dropna() == cells.dropna().dt.normalize()).all():
            continue
        try:
            seconds = clock_seconds(cells).to_numpy(float)
        except InputError:
            # One mistyped time does not stop a column being times. Reading it in full will name the cell.
            written = cells.astype("str").str.fullmatch(r"(\d{1,2}:){0,2}[0-5]?\d(\.\d+)?|\d+\.\d+").fillna(False)
            if written.sum() < 0.8 * cells.count():
                continue
            seconds = to_seconds(cells.where(written)).to_numpy(float)
        if (seconds >= 0).any():
            found[column] = seconds
    return found


def written_as_times(table: pd.DataFrame, column: str) -> bool:
    """Whether the cells themselves say that they are times, as 1:41.23 does and 101.23 does not."""
    cells = table[column]
    if column in table.attrs.get("times", ()) or cells.dtype.kind in "mM":
        return True
    return cells.dtype.kind not in "fiub" and bool(cells.dropna().head(50).astype("str").str.contains(":").any())


def time_columns(table: pd.DataFrame) -> TimeColumns:
    """No marks unless at least two columns time the same race."""
    times = sample_times(table)
    found = _paired(table, times) or _one_side(table, times)
    positions = {}
    for column in table.columns:
        name = parsed(str(column))
        if name.number is not None and name.words and name.says_only(POSITION_WORDS):
            positions[name.distance] = str(column)
    tracked = {mark: positions[parsed(mark).distance] for mark in found.marks if parsed(mark).distance in positions}
    return replace(found, positions=tracked)


def _one_side(table: pd.DataFrame, times: dict[str, Floats]) -> TimeColumns:
    start = next((column for column in times if parsed(column).is_start), None)
    total = _total(table, times)
    inner = {column: seconds for column, seconds in times.items() if column not in (start, total)}
    marks = _named_legs(table, inner, times[total] if total else None) or _numbered(table, inner, times, total)
    if len(marks) + (total is not None) < 2:
        return TimeColumns()
    return TimeColumns(tuple(marks), start=start, total=total)


def _total(table: pd.DataFrame, times: dict[str, Floats]) -> str | None:
    """Of the columns named like a finishing time, the first that is not placings."""
    finishes = [column for column in times if parsed(column).is_finish]
    plain = [column for column in times if parsed(column).words in (("time",), ("race", "time"), ("mark",))]
    for column in [*finishes, *(column for column in plain if parsed(column).number is None)]:
        seconds = times[column][np.isfinite(times[column])]
        counts_places = (seconds % 1 == 0).all() and seconds.min() <= max(len(table) / _ROWS_LOOKED_AT, 1) * 3
        if written_as_times(table, column) or not counts_places:
            return column
    return None


def _mostly(holds: Mask, known: Floats) -> bool:
    counted = np.isfinite(known)
    return bool(counted.any() and holds[counted].mean() > 0.7)


def _add_up(parts: list[Floats], total: Floats | None) -> bool:
    if total is None:
        return False
    difference = np.sum(parts, axis=0) - total
    return _mostly(np.abs(difference) < 0.01 * total, difference)


def _grow(parts: list[Floats]) -> bool:
    """As running times do. Whole numbers that grow are more often a running score."""
    steps = np.diff(parts, axis=0)
    return len(parts) > 1 and _mostly(steps > 0.2 * np.asarray(parts)[:-1] / len(parts), steps)


def _named_legs(table: pd.DataFrame, inner: dict[str, Floats], total: Floats | None) -> list[str]:
    """Marks with names of their own: the legs of a triathlon, or the places on a course."""
    legs = [column for column in inner if parsed(column).says(_LEGS) and parsed(column).says_only(_LEGS | TIME_WORDS)]
    # T1 is a transition, but T alone is more often a total, as of a biathlete's misses.
    legs = [column for column in legs if column.casefold() != "t" or written_as_times(table, column)]
    clocks = [column for column in inner if column in legs or written_as_times(table, column)]
    for columns in (legs, clocks):
        parts = [inner[column] for column in columns]
        if len(columns) < 2:
            continue
        if all(parsed(column).number is not None for column in columns):
            # One numbered series is left to `_numbered`. Two may take turns, as runs and workouts do.
            if len({parsed(column).words for column in columns}) > 1 and _add_up(parts, total):
                return columns
            continue
        if _add_up(parts, total) or (columns is clocks and total is not None and _grow([*parts, total])):
            return columns
    sports = {word for column in legs for word in parsed(column).words}
    if {"swim", "bike", "run"} <= sports and all(
        written_as_times(table, leg) for leg in legs if parsed(leg).number is None
    ):
        return legs
    return []


def _numbered(table: pd.DataFrame, inner: dict[str, Floats], times: dict[str, Floats], total: str | None) -> list[str]:
    """The largest set of columns whose names differ only in a number, with any halfway mark among them."""
    families: dict[tuple[str, ...], list[str]] = {}
    for column in inner:
        if parsed(column).number is not None:
            families.setdefault(parsed(column).words, []).append(column)
    timed = [columns for columns in families.values() if _are_times(table, columns, times, total)]
    if not timed:
        return [column for column in inner if parsed(column).is_half and total and _grow([inner[column], times[total]])]
    # Given both, running times are read rather than laps: a missed split then costs nothing.
    marks = max(timed, key=lambda columns: len(columns) + 1.5 * _grow([inner[column] for column in columns]))
    taken = {parsed(column).distance for column in marks}
    for columns in timed:  # "split_500m" and "time_1000m" are one series if they share no mark
        if taken.isdisjoint(parsed(column).distance for column in columns) and parsed(columns[0]).unit:
            marks = [*marks, *columns]
            taken |= {parsed(column).distance for column in columns}
    return [column for column in inner if column in marks or parsed(column).is_half]


def _are_times(table: pd.DataFrame, columns: list[str], times: dict[str, Floats], total: str | None) -> bool:
    name, parts = parsed(columns[0]), [times[column] for column in columns]
    finish = times[total] if total else None
    values = np.concatenate(parts)
    fractional = bool((values[np.isfinite(values)] % 1 != 0).any())
    clocks = written_as_times(table, columns[0])
    if name.words and name.says_only(TIME_WORDS):
        # "time_1" and "time_2" may be two tries, and "s1" anything at all.
        vague = name.says_only({"time", "t", "s", "mark", "at", "seconds", "sec"}) and not name.unit
        return not vague or _grow(parts) or (_add_up(parts, finish) and (fractional or clocks))
    if not name.words and (name.unit or clocks or fractional):
        return _side_by_side(table, columns) and (bool(name.unit) or clocks or _grow(parts) or _add_up(parts, finish))
    if clocks:
        return _grow(parts) or _add_up(parts, finish)
    return fractional and name.words in (("h",), ("l",), ("run",)) and (_grow(parts) or _add_up(parts, finish))


def _side_by_side(table: pd.DataFrame, columns: list[str]) -> bool:
    """Splits stand together. The 100 m and 400 m of a decathlon have other events between them."""
    names = [str(column) for column in table.columns]
    between = names[names.index(columns[0]) : names.index(columns[-1])]
    marks = {parsed(column).distance for column in columns}
    others = [parsed(name) for name in between if parsed(name).distance not in marks]
    return all(name.is_half or name.says(NOT_A_TIME) or name.says_only(TIME_WORDS) for name in others)


def _paired(table: pd.DataFrame, times: dict[str, Floats]) -> TimeColumns | None:
    """Both competitors' times on one row: two sets of columns whose names differ only in whose they are."""
    sides: tuple[dict[str, str], dict[str, str]] = ({}, {})
    for column in times:
        side, rest = without_side(column)
        sides[side][rest] = column
    shared = [rest for rest in sides[0] if rest in sides[1]]
    if len(shared) < 2:
        return None
    renamed = pd.DataFrame({rest: table[sides[0][rest]].head(_ROWS_LOOKED_AT) for rest in shared})
    renamed.attrs = {"times": [rest for rest in shared if written_as_times(table, sides[0][rest])]}
    found = _one_side(renamed, {rest: times[sides[0][rest]] for rest in shared})
    if not found.marks:
        return None
    return TimeColumns(
        marks=tuple(sides[0][rest] for rest in found.marks),
        start=sides[0].get(found.start or ""),
        total=sides[0].get(found.total or ""),
        opponents={sides[0][rest]: sides[1][rest] for rest in found.every},
    )


def without_side(column: str) -> tuple[int, str]:
    """0 for the first competitor's column or 1 for the second's, and its name without whose it is."""
    name = parsed(column)
    words, number = list(name.words), name.number
    numbers_a_rider = not name.unit and number in (1, 2) and name.says({*_RACERS, "finish", "total"})
    if numbers_a_rider and not any(word.isdigit() for word in words):  # as in "rider1_finish"
        words, number = [*words, f"{number:g}"], None
    side = int(any(word in _SECOND_SIDE for word in words))
    rest = [word for word in words if word not in _FIRST_SIDE | _SECOND_SIDE | _RACERS]
    if number is not None:
        rest.append(f"{number:g}{name.unit or ''}")
    if name.to_go:
        rest.append("to go")
    return side, " ".join(rest)


def other_times(table: pd.DataFrame, used: Collection[str]) -> tuple[str, ...]:
    """The columns besides those `used` that are written or named as times, and that hold any."""
    rest = table[[column for column in table.columns if column not in used]]
    named = {column for column in map(str, rest.columns) if parsed(column).says_only(TIME_WORDS | FINISH_WORDS)}
    return tuple(
        column
        for column, seconds in sample_times(rest).items()
        if written_as_times(table, column) or (column in named and (seconds % 1 > 0).any())
    )
