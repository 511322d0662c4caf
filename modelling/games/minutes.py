"""Reads when events happened, and how long a match lasts."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype, is_timedelta64_dtype

from modelling.errors import InputError
from modelling.labels import in_order, labels_of
from modelling.roles.column_facts import words_of
from modelling.roles.event_roles import LATEST_MINUTE
from modelling.roles.meaning import Roles

LONGEST = 600
FOOTBALL = 90

_WRITTEN = r"^\s*(\d{1,3}(?:\.\d+)?)(?::([0-5]\d))?\s*['′’]?\s*(?:\+\s*(\d{1,2})\s*['′’]?)?\s*$"
_ISO_DURATION = r"^PT(\d+)M(\d\d)(?:\.\d+)?S$"
_USUAL_LENGTHS = (14, 20, 30, 32, 40, 48, 60, 70, 80, 90, 100, 120)
_USUAL_PERIODS = (5, 7, 8, 10, 12, 15, 20, 25, 30, 35, 40, 45)
_USUAL_OVERTIMES = (5, 10, 15)
_OVERRUN = 0.1  # the share of events that may fall after the end, in added or extra time
FEW_EVENTS = 60


def read_minutes(events: pd.DataFrame, roles: Roles, match: pd.Series) -> tuple[pd.DataFrame, int | None]:
    """Each event's `minute` from the start and `added` minutes, or NaN, and whether it is in a `shoot_out`.

    And the number of periods, if that shows.
    """
    assert roles.minute is not None
    column = events[roles.minute]
    added = pd.Series(0.0, index=events.index)
    if is_timedelta64_dtype(column):
        minute = column.dt.total_seconds() / 60
    elif is_numeric_dtype(column):
        in_seconds = roles.measure(roles.minute).unit == "time" or column.quantile(0.9) > LATEST_MINUTE
        minute = column.astype(float) / (60 if in_seconds else 1)
    else:
        codes, written = pd.factorize(column.astype("str"))
        clocks = pd.Series(written).str.replace(_ISO_DURATION, r"\1:\2", regex=True)
        parts = clocks.str.extract(_WRITTEN).astype(float).reindex(codes).set_axis(events.index)
        minute, added = parts[0] + parts[1].fillna(0) / 60, parts[2].fillna(0)
    if roles.added is not None:
        added = pd.to_numeric(events[roles.added], errors="coerce").fillna(added)
    times = pd.DataFrame({"minute": minute.where(minute.between(0, LONGEST)), "added": added, "shoot_out": False})
    if roles.stage is not None and times["minute"].notna().any():
        return _through_periods(times, labels_of(events[roles.stage]), match)
    if {"remaining", "left"} & set(words_of(roles.minute)):
        times["minute"] = _holding(_USUAL_LENGTHS, times["minute"]) - times["minute"]
    bases = _whistles(times)
    return times, round(bases[-1] / bases[0]) if len(bases) > 1 else None


def _through_periods(times: pd.DataFrame, period: pd.Series, match: pd.Series) -> tuple[pd.DataFrame, int | None]:
    """Where the clock starts again each period, upwards or downwards, make it run on."""
    number = period.map({name: place for place, name in enumerate(_in_playing_order(period, match))}).astype(float)
    counts = number.value_counts()
    if len(counts) < 2:
        return times, None
    periods = int(counts.index[counts > counts.max() / 3].max()) + 1  # rarer ones are overtime
    clock, last = times["minute"], times["minute"][number == number.max()]
    stopped = len(last) > 1 and last.nunique() <= 1 and not (last % 5 > 0).any()
    # No clock runs in a shoot-out, unless it is football's, which is the fifth period.
    shoot_out = (number == number.max()) & (number >= periods) & (stopped or (periods, len(counts)) == (2, 5))
    if clock[number > 0].median() > clock[number == 0].quantile(0.95):
        return times.assign(minute=clock.mask(shoot_out, clock.max()), shoot_out=shoot_out), periods

    if clock[number > 0].median() < clock[number == 0].quantile(0.05):
        # The clock counts down through the whole match, so the periods still to come are taken off it.
        clock = clock - _holding(_USUAL_LENGTHS, clock) * (periods - 1 - number).clip(lower=0) / periods
    each, counts_down = _shortest(_USUAL_PERIODS, clock.dropna()), _counts_down(clock, number, match)
    if counts_down:
        each = _holding(_USUAL_PERIODS, clock)
    longest = clock[(number >= periods) & ~shoot_out].max()
    overtime = next((length for length in _USUAL_OVERTIMES if longest <= length < each), each)
    lasts = pd.Series(np.where(number < periods, each, overtime), index=times.index)
    gone = (lasts - clock if counts_down else clock).mask(shoot_out, 0)
    start = each * number.clip(upper=periods) + overtime * (number - periods).clip(lower=0)
    minute = start + gone.clip(1e-3, lasts).mask(shoot_out, 0)
    added = np.ceil(times["added"] + (gone - lasts).clip(lower=0))
    return pd.DataFrame({"minute": minute, "added": added, "shoot_out": shoot_out}), periods


def _in_playing_order(period: pd.Series, match: pd.Series) -> list[str]:
    """Numbers give their own order. Names such as "Q4", "OT" and "Second" take that of the rows."""
    names = in_order(period.dropna().unique())
    if all(name.isdigit() for name in names):
        return names
    firsts = pd.DataFrame({"match": match, "period": period}).dropna().drop_duplicates()
    places = firsts.groupby("match").cumcount().groupby(firsts["period"]).mean()
    counts = period.value_counts()
    is_overtime = counts <= counts.max() / 3
    normal, overtime = [name for name in names if not is_overtime[name]], [name for name in names if is_overtime[name]]
    if not all(any(map(str.isdigit, name)) for name in normal):
        normal.sort(key=lambda name: places.get(name, 0))
    # A bare "OT" is the first, "2OT" comes next, and a shoot-out is last.
    overtime.sort(key=lambda name: (name.casefold().startswith("s"), any(map(str.isdigit, name))))
    return [*normal, *overtime]


def _counts_down(clock: pd.Series, number: pd.Series, match: pd.Series) -> bool:
    """Whether the clock runs against the periods, in rows that may be in order or have the latest first."""
    ticks, turns = clock.groupby([match, number]).diff(), number.groupby(match).diff()
    if (turns < 0).sum() > 3 * (turns > 0).sum():
        ticks = -ticks
    falls, rises = int((ticks < 0).sum()), int((ticks > 0).sum())
    if falls + rises >= FEW_EVENTS and 0.4 < falls / (falls + rises) < 0.6:
        raise InputError(
            "The clock starts again each period, and could count up or down. Put each match's events in order of time."
        )
    return falls > 1.5 * rises + 1


def match_length(times: pd.DataFrame, like_football: bool) -> int:
    """The minute to which time is last added or, failing that, the shortest usual length that holds the events."""
    minutes, bases = times["minute"].dropna(), _whistles(times)
    if bases and (minutes > bases[-1]).mean() <= _OVERRUN and (len(bases) > 1 or len(minutes) >= FEW_EVENTS):
        return round(bases[-1])
    if like_football and len(minutes) < FEW_EVENTS:
        return FOOTBALL
    length = _shortest(_USUAL_LENGTHS, minutes)
    return min(length, FOOTBALL) if like_football else length  # a cup's extra time does not lengthen its other matches


def _whistles(times: pd.DataFrame) -> list[float]:
    """The minutes to which time is often added, such as 45 and 90."""
    counts = times.loc[(times["added"] > 0) & (times["minute"] >= 1), "minute"].value_counts()
    return sorted(counts.index[counts >= 0.15 * counts.max()])


def _holding(lengths: tuple[int, ...], left: pd.Series) -> int:
    """The length from which a clock counts down, since it never shows more."""
    most = left.quantile(0.99)
    return next((length for length in lengths if length >= most), int(np.ceil(most)))


def _shortest(lengths: tuple[int, ...], minutes: pd.Series) -> int:
    """The first length that few events pass, and after which they thin out."""
    for length in lengths:
        well_after = minutes.between(length + 5, length + 10, inclusive="right").mean()
        if (minutes > length).mean() <= _OVERRUN and well_after < 0.4 * 5 / length:
            return length
    return int(np.ceil(minutes.quantile(0.99)))
