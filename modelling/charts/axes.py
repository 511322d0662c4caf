"""Axes in a measure's own units, and axes of names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from modelling.charts.theme import escaped
from modelling.wording.figures import clock
from modelling.wording.measures import Measure

_CLOCK_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_MOST_TICKS = 7


def measure_axis(measure: Measure, values: ArrayLike, title: str = "", better_up: bool = False) -> dict[str, Any]:
    """An axis for `values`. With `better_up`, an upright axis is turned over where lower is better, and says so."""
    text = title or measure.title
    axis: dict[str, Any] = {}
    if better_up and measure.lower_is_better:
        axis["autorange"] = "reversed"
        text += ", faster upwards" if measure.unit == "time" else ", better upwards"
    if measure.unit == "share":
        axis["tickformat"] = ".1~%"
    elif measure.unit == "per_cent":
        axis["ticksuffix"] = "%"
    elif measure.unit == "time":
        axis |= _clock_ticks(np.asarray(values, dtype=float))
    return {**axis, "title": {"text": escaped(text)}}


def named_ticks(names: Sequence[str]) -> dict[str, Any]:
    """A tick for each name, from 0. The places are numbers, so that no name is read as a date."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [escaped(name) for name in names]}
    return {**ticks, "showgrid": False, "ticklabelstandoff": 6}


def row_axis(names: Sequence[str]) -> dict[str, Any]:
    """An upright axis with a row for each name, the first at the top."""
    return {**named_ticks(names), "range": [len(names) - 0.5, -0.5]}


def season_ticks(seasons: Sequence[str], most: int, first_at: float = 0) -> dict[str, Any]:
    """For seasons that stand one apart. They are counted back from the latest, which is always named."""
    every = int(np.ceil(len(seasons) / most))
    named = range((len(seasons) - 1) % every, len(seasons), every)
    return {"tickvals": [first_at + i for i in named], "ticktext": [escaped(seasons[i]) for i in named]}


def _clock_ticks(seconds: np.ndarray) -> dict[str, Any]:
    known = seconds[np.isfinite(seconds)]
    if not len(known):
        return {}
    low, high = known.min(), known.max()
    whole_days = 86_400 * np.ceil((high - low) / _MOST_TICKS / 86_400)
    step = next((step for step in _CLOCK_STEPS if (high - low) / step <= _MOST_TICKS), whole_days)
    ticks = step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)
    decimals = max(0, -int(np.floor(np.log10(step))))
    return {"tickvals": ticks.tolist(), "ticktext": [clock(tick, decimals) for tick in ticks]}
