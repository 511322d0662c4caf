"""From an axis's values to pixels, with its range and its ticks chosen as Plotly chooses them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import unescape
from typing import Any

import numpy as np
import pandas as pd

from modelling.debrief.pictures.plot import Options, formatted
from modelling.numerics import Floats

_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ].*)?)?")
_DAY = 86_400_000  # dates are counted in milliseconds
_CALENDAR = (  # the longest gap in days that each step suits, the step, and its labels
    (1, "D", "%e %b"),
    (3, "3D", "%e %b"),
    (7, "W-MON", "%e %b"),
    (15, "SMS", "%e %b"),
    (31, "MS", "%b %Y"),
    (92, "QS", "%b %Y"),
    (184, "2QS", "%b %Y"),
)
_MOST_TICKS = 500


@dataclass(frozen=True)
class Reach:
    """Values that an automatic range must hold, and the pixels that their marks take on each side."""

    values: Floats
    before: float = 0
    after: float = 0
    padded: bool = True  # whether a twentieth of the axis is left beyond them


class Scale:
    """One axis. It deals in `numbers`: places for categories, milliseconds for dates and powers of ten for logs."""

    def __init__(self, name: str, options: Options, values: Sequence[Any]) -> None:
        self.name, self.options = name, options
        self.upright = name[0] == "y"
        self.kind = options.get("type", "-") if options.get("type", "-") != "-" else _kind_of(values)
        self.places: dict[str, int] = {}
        if self.kind == "category":
            labels = dict.fromkeys(map(str, [*options.get("categoryarray", []), *(v for v in values if v is not None)]))
            self.places = {label: place for place, label in enumerate(labels)}
        self.low, self.high = 0.0, 1.0  # the numbers at its start and its end
        self.start, self.end = 0.0, 1.0  # in pixels

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    def numbers(self, values: Sequence[Any]) -> Floats:
        """Of a trace's values. NaN where one is missing."""
        if self.kind == "category":
            return np.array([self.places.get(str(value), np.nan) for value in values], dtype=float)
        if self.kind == "date" and any(isinstance(value, str) for value in values):
            moments = pd.to_datetime(pd.Index(values), format="ISO8601", utc=True, errors="coerce")
            return np.asarray((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(milliseconds=1), dtype=float)
        numbers = np.array(values, dtype=float)
        if self.kind == "log":
            return np.log10(np.where(numbers > 0, numbers, np.nan))
        return numbers

    def place(self, value: Any, logged: bool = False) -> float:
        """Of a value in the layout, where a number among categories is a place, and may be `logged` already."""
        if isinstance(value, int | float) and (self.kind == "category" or logged):
            return float(value)
        return float(self.numbers([value])[0])

    def pixels(self, numbers: Any) -> Any:
        return self.start + (numbers - self.low) / (self.high - self.low) * (self.end - self.start)

    def fit(self, reaches: Sequence[Reach]) -> None:
        """Set the range: the one given, or one that holds `reaches`."""
        given, automatic = self.options.get("range") or [None, None], self.options.get("autorange")
        ends = list(self._holding(reaches))
        if "reversed" in str(automatic):
            ends.reverse()
        if automatic not in (True, "reversed"):
            ends = [end if own is None else self.place(own, logged=True) for end, own in zip(ends, given, strict=True)]
        self.low, self.high = ends if ends[0] != ends[1] else (ends[0] - 1, ends[0] + 1)

    def ticks(self, room: float) -> list[tuple[float, str]]:
        """The numbers and labels in range, at least `room` pixels apart unless they were given."""
        low, high = sorted((self.low, self.high))
        count = self.options.get("nticks") or np.clip(self.length / room, 4, 9) + 1
        if "tickvals" in self.options:
            numbers = [self.place(value) for value in self.options["tickvals"]]
            labels = self.options.get("ticktext") or [self._label(number) for number in numbers]
            ticks = list(zip(numbers, map(str, labels), strict=False))
        elif self.kind == "category":
            ticks = [(float(place), label) for label, place in self.places.items()]
        elif self.kind == "date":
            ticks = self._dates(low, high, (high - low) / count)
        elif self.kind == "log" and high - low > 0.7:
            steps = np.log10([1, 2, 5] if high - low < 3 else [1])
            powers = np.add.outer(np.arange(np.floor(low), np.ceil(high) + 1), steps).ravel()
            ticks = [(power, self._label(power)) for power in powers]
        elif self.kind == "log":
            powers = np.log10(_multiples(10**low, 10**high, _round_step((10**high - 10**low) / count)))
            ticks = [(power, self._label(power)) for power in powers]
        else:
            step, origin = self.options.get("dtick") or _round_step((high - low) / count), self.options.get("tick0", 0)
            ticks = [(number, self._label(number)) for number in origin + _multiples(low - origin, high - origin, step)]
        slack = 1e-9 * (high - low)
        return [(number, label) for number, label in ticks if low - slack <= number <= high + slack]

    def _holding(self, reaches: Sequence[Reach]) -> tuple[float, float]:
        spans = []
        for reach in reaches:
            known, pad = reach.values[np.isfinite(reach.values)], 0.05 if reach.padded else 0
            if len(known):
                pads = [min(pad + pixels / self.length, 0.4) for pixels in (reach.before, reach.after)]
                spans.append((known.min(), known.max(), *pads))
        if self.options.get("rangemode") == "tozero" or not spans:
            spans.append((0, 0, 0, 0))
        lows, highs, before, after = np.array(spans, dtype=float).T
        low, high = lows.min(), highs.max()
        if low == high:
            unit = _DAY if self.kind == "date" else 1
            return low - unit, high + unit
        for _ in range(6):  # the padding is a share of the range, which the padding widens
            low, high = (lows - before * (high - low)).min(), (highs + after * (high - low)).max()
        if self.options.get("rangemode") in ("tozero", "nonnegative") and lows.min() >= 0:
            low = max(low, 0)
        return low, high

    def _label(self, number: float, calendar: str = "%e %b %Y") -> str:
        pattern = self.options.get("tickformat", "")
        if self.kind == "category":
            return next((label for label, place in self.places.items() if place == number), "")
        if self.kind == "date":
            moment = pd.Timestamp(number, unit="ms")
            return moment.strftime(re.sub("%e|%-d", str(moment.day), pattern or calendar))
        value = 10**number if self.kind == "log" else number
        if not pattern and max(abs(self.low), abs(self.high)) >= 10_000:
            pattern = ","
        return self.options.get("tickprefix", "") + formatted(value, pattern) + self.options.get("ticksuffix", "")

    def _dates(self, low: float, high: float, gap: float) -> list[tuple[float, str]]:
        first, last = pd.Timestamp(low, unit="ms").normalize(), pd.Timestamp(high, unit="ms")
        for most_days, step, calendar in _CALENDAR:
            if gap <= most_days * _DAY:
                moments = pd.date_range(first.replace(month=1, day=1) if most_days > 31 else first, last, freq=step)
                return [(1000 * day.timestamp(), self._label(1000 * day.timestamp(), calendar)) for day in moments]
        years = _multiples(first.year, last.year, max(_round_step(gap / _DAY / 365.25), 1))
        numbers = [1000 * pd.Timestamp(year=int(year), month=1, day=1).timestamp() for year in years]
        return [(number, self._label(number, "%Y")) for number in numbers]


def _kind_of(values: Sequence[Any]) -> str:
    texts = [value for value in values if isinstance(value, str)]
    if texts and all(_DATE.fullmatch(text) for text in texts):
        return "date"
    if texts and pd.to_numeric(pd.Series(texts).map(unescape), errors="coerce").isna().any():
        return "category"
    return "linear"


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on that is at least `least`."""
    power = 10 ** np.floor(np.log10(least))
    return float(next(step * power for step in (1, 2, 5, 10) if step * power >= least))


def _multiples(low: float, high: float, step: float) -> Floats:
    first, last = np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9)
    return step * np.arange(first, min(last + 1, first + _MOST_TICKS))
