"""What kind of time a sheet holds, judged from the times themselves: laps, running times, or times of day."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelling.numerics import Floats, Ints
from modelling.races.fields import column_medians, field_median, last_known
from modelling.races.finishing import FURTHER
from modelling.roles.splits_names import Name

EVEN = np.log(1.5)  # stretches whose times are within this of one another are taken to be the same length
_FEW_LEGS = 5  # more legs than this do not each happen to be longer than the last
_HOUR, _DAY = 3_600, 86_400
_LIKE_A_SECOND_LAP = 1.3
_MOST_EVER_SLOWER = 8


@dataclass(frozen=True, eq=False)
class Times:
    """A sheet's times as written: a row for each entry, and a column of `seconds` for each of `sources`."""

    sources: list[str]
    seconds: Floats
    start: Floats
    total: Floats
    race: Ints

    def only(self, sources: list[str]) -> "Times":
        return replace(self, sources=sources, seconds=self.seconds[:, [self.sources.index(s) for s in sources]])

    def spread(self, values: Floats) -> float:
        """How far values typically lie from the middle of their race."""
        return float(pd.Series(np.abs(values - field_median(values, self.race))).mean())

    @property
    def grow(self) -> bool:
        """Whether nearly every step from one mark to the next is upwards, as a running time's must be."""
        steps = np.diff(self.seconds)
        return bool((steps > 0).sum() > 19 * (steps <= 0).sum())


def middle(values: Floats) -> float:
    """The median of those that are known, or NaN."""
    return float(pd.Series(values).median())


def on_a_clock(times: Times) -> bool:
    """For a sheet with no starts: whether the first mark is far too late to be a time raced."""
    longest = np.nanmax(column_medians(np.diff(times.seconds)), initial=0)
    # A few laps may each be a little slower than the last, and look the same. Many never are.
    earliest = _HOUR if len(times.sources) <= _MOST_EVER_SLOWER else 0
    return times.grow and middle(times.seconds[:, 0]) > max(earliest, 8 * longest)


def start_is_a_split(times: Times) -> bool:
    """On a sliding track the "start" is the first few seconds of the race, and nearly the same for all."""
    start = middle(times.start)
    return start < _HOUR and 0 < times.spread(times.start) < 0.05 * start


def counted_from_the_start(times: Times) -> bool:
    """Whether the marks are read from the same clock as the starts, and are not already times raced."""
    first = times.seconds[:, 0]
    since = (first - times.start) % _DAY
    if times.spread(times.start) > 0:
        return times.spread(since) < times.spread(first)
    # All started together. The first stretch should take about as long as the next.
    following = times.seconds[:, 1] if len(times.sources) > 1 else times.total
    stretch = middle((following - first) % _DAY)
    return bool(abs(np.log(middle(since) / stretch)) < abs(np.log(middle(first) / stretch)))


def at_set_intervals(times: Times) -> bool:
    """A time trial sends competitors off on the quarter minute or so. A pursuit sends them off by an earlier result."""
    order = np.lexsort((times.start, times.race))
    gaps = np.diff(times.start[order])[np.diff(times.race[order]) == 0].round(2)
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return True
    usual = pd.Series(gaps).mode()[0]
    steady = len(gaps) > 2 and usual > 2 and (gaps % usual == 0).mean() > 0.9
    return bool(steady or (gaps % 5 == 0).mean() > 0.9)


def finish_is_a_lap(running: Floats, finish: Floats) -> bool:
    """In a sheet of laps, whether what is written at the finish is the last lap alone, and not the whole race."""
    most = _LIKE_A_SECOND_LAP if running.shape[1] == 1 else 0.9
    return middle(finish / last_known(running)[1]) < most


def are_laps(times: Times, finish: Floats, distances: Floats | None, names: list[Name]) -> bool | None:
    """Whether each time is that of one stretch. None where the times could be either."""
    seconds, steps = times.seconds, np.diff(times.seconds)
    if seconds.shape[1] == 1:
        ratio = finish / seconds[:, 0]
        if not middle(ratio) < _LIKE_A_SECOND_LAP:
            return False
        return True if (ratio < 1).any() else None
    if (steps <= 0).sum() > (steps > 0).sum() / 4:
        return True
    if middle(np.abs(finish / seconds.sum(axis=1) - 1)) < FURTHER - 1:
        return True
    if middle(np.abs(finish / seconds[:, -1] - 1)) < FURTHER - 1:
        return False
    typical, growth = column_medians(seconds), column_medians(np.diff(seconds, prepend=0))
    if not (growth > 0).all():
        return True
    if distances is not None and np.isfinite(distances).all():
        # The right reading gives the steadier pace.
        lengths = np.diff(distances, prepend=0)
        return bool(np.ptp(np.log(typical / lengths)) < np.ptp(np.log(growth / lengths)) / 2)
    if (growth[1:] < growth[0] / 4).all():
        return True
    if len(names) > _FEW_LEGS or middle(finish / seconds[:, -1]) > 1:
        return False
    return None if _could_be_legs(times, growth, names) else False


def _could_be_legs(times: Times, growth: Floats, names: list[Name]) -> bool:
    """For a few numbered marks whose times always grow, as running times do and as lengthening legs would."""
    if names[0].is_a_lap and len(names) > 2:
        uneven = np.ptp(np.log(growth[1:])) > EVEN  # the first lap may be a short one
    else:
        uneven = np.ptp(np.log(growth)) > EVEN
    # Legs read as running times give stretches that zigzag: one slow leg makes the next stretch look fast.
    stretches = np.diff(times.seconds, prepend=0) / growth
    links = np.diag(pd.DataFrame(stretches - field_median(stretches, times.race)).corr(), 1)
    return bool(names[0].is_a_leg or uneven or np.nanmean([0, *links]) < -0.2)
