"""A match's time, and the share of its scoring that is still to come."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelling.numerics import Floats, Mask
from modelling.wording.phrases import ordinal

WHISTLE = np.inf
"""The `added` minutes of a period's end: all of them."""

_MOST_ADDED = 15  # minutes, beyond which it is extra time
_PRIOR_SCORES = 300  # how many timed scores it takes to halve the weight of an even rate
_RECENT_SCORES = 1000  # about a season of a football league
_PERIOD_NOUNS = {2: "half", 4: "quarter"}
_BREAK_NAMES = {2: ("Half time",), 4: ("Quarter time", "Half time", "Three-quarter time")}


@dataclass(frozen=True)
class Layout:
    """A time is a `minute` up to `length`, and the minutes `added` to it. With no minutes, time counts periods."""

    length: int
    in_minutes: bool
    breaks: tuple[str, ...]  # the name of the end of each period but the last

    @classmethod
    def of(cls, periods: int, length: int | None, names: tuple[str, ...] = ()) -> "Layout":
        usual = _BREAK_NAMES.get(periods) or tuple(f"End of period {number}" for number in range(1, periods))
        return cls(length=length or periods, in_minutes=length is not None, breaks=names or usual)

    @property
    def periods(self) -> int:
        return len(self.breaks) + 1

    @property
    def ends(self) -> Floats:
        """When each period ends."""
        return self.length * np.arange(1, self.periods + 1) / self.periods

    @property
    def period_noun(self) -> str:
        return _PERIOD_NOUNS.get(self.periods, "period")

    def period_name(self, index: int) -> str:
        """ "first half", "third quarter", "last quarter"."""
        if self.periods > 2 and index == self.periods - 1:
            return f"last {self.period_noun}"
        return f"{ordinal(index + 1, in_words=True)} {self.period_noun}"

    def time_text(self, minute: float, added: float = 0) -> str:
        """ "35′", "45+2′", or with no minutes "60% played"."""
        if not self.in_minutes:
            return f"{minute / self.length:.0%} played"
        if minute == self.length and _MOST_ADDED < added < WHISTLE:
            return f"{minute + added:g}′"
        return f"{minute:g}+{added:g}′" if 0 < added < WHISTLE else f"{minute:g}′"


@dataclass(frozen=True, eq=False)
class Clock:
    layout: Layout
    times: Floats  # from 0 to the length
    regular: Floats  # the share of scoring that comes after each of `times`, but not in added time
    stoppage: Floats  # the share that comes in each period's added time
    adds_time: bool  # whether any score was seen in added time
    usual_added: float  # the median added minute of a score

    def left(self, minute: ArrayLike, added: ArrayLike, stretch: Floats | float = 1.0) -> Floats:
        """The share of a match's scoring that falls after a time: 1 at the start, and 0 at the final whistle.

        `stretch` is how many times the usual added time the match is expected to have.
        """
        now, extra = np.asarray(minute, dtype=float)[..., None], np.asarray(added, dtype=float)[..., None]
        ends = self.layout.ends
        # Nobody knows how long added time will last, so some is always left until the whistle.
        to_come = np.where(now == ends, self.usual_added / (self.usual_added + extra), now < ends)
        share = np.interp(now[..., 0], self.times, self.regular) + stretch * (to_come @ self.stoppage)
        whole = self.regular[0] + stretch * self.stoppage.sum()
        return np.where(now[..., 0] == 0, 1.0, share / whole)

    def stretches(self, scores: pd.DataFrame, days: Floats) -> Floats:
        """Each match's `stretch`, from the timed `scores` of earlier `days` alone, and last the next match's.

        Added time grows and shrinks with the instructions that referees are given, so recent scores count most.
        """
        usual = self.stoppage.sum()
        if not self.adds_time:
            return np.ones(len(days) + 1)
        late = pd.Series([usual, *_in_stoppage(scores, self.layout)], dtype=float)
        recent = late.ewm(halflife=_RECENT_SCORES, adjust=False).mean().to_numpy()
        earlier = days[scores["match"]].searchsorted(np.append(days, np.inf), side="left")
        return recent[earlier] / usual


def fit_clock(layout: Layout, by_period: Floats, scores: pd.DataFrame) -> Clock:
    """`by_period` is all that was scored in each period. `scores` has timed ones: `minute`, `added` and `points`."""
    ends = layout.ends
    times = np.union1d(np.arange(layout.length + 1), ends)
    period_shares = (by_period + 20) / (by_period + 20).sum()
    even = np.diff(np.interp(times, [0, *ends], [0, *period_shares.cumsum()]))

    # Timed scores are counted as if each were of the average size, and are pulled towards the even rate.
    size = scores["points"].to_numpy(float) / scores["points"].mean()
    late = _in_stoppage(scores, layout)
    minute = scores["minute"].to_numpy(float)
    regular = _PRIOR_SCORES * even + np.bincount(times.searchsorted(minute[~late]) - 1, size[~late], len(even))
    stoppage = np.bincount(ends.searchsorted(minute[late]), size[late], len(ends)).astype(float)
    if layout.in_minutes:
        stoppage[-1] = max(stoppage[-1], regular[-1] / 2)  # a score in the last minute can still be answered
    total = regular.sum() + stoppage.sum()
    return Clock(
        layout=layout,
        times=times,
        regular=np.append(regular[::-1].cumsum()[::-1], 0) / total,
        stoppage=stoppage / total,
        adds_time=bool(late.any()),
        usual_added=float(scores["added"][late].median()) if late.any() else 3.0,
    )


def _in_stoppage(scores: pd.DataFrame, layout: Layout) -> Mask:
    return ((scores["added"] > 0) & scores["minute"].isin(layout.ends)).to_numpy()
