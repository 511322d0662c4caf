"""Numbers, chances, times and dates as a coach would say them."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelling.wording.phrases import counted, with_article


def figure_text(value: float) -> str:
    """Three figures or so, without an exponent."""
    places = 0
    if 0 < abs(value) < 100:
        places = min(2 - math.floor(math.log10(abs(value))), 8)
    return f"{value:z,.{places}f}".replace("-", "−")


def decimals_in(values: ArrayLike) -> int | None:
    """The decimal places that the values were written to, or None if they were worked out."""
    numbers = np.asarray(values, dtype=float)
    return next((places for places in range(4) if np.abs(numbers.round(places) - numbers).max() < 1e-9), None)


def signed(value: float, decimals: int = 0) -> str:
    return f"{value:+z.{decimals}f}".replace("-", "−")


def percent(chance: float) -> str:
    """Never 0% or 100% for what is still open."""
    if 0 < chance <= 0.005:
        return "<1%"
    if 0.995 <= chance < 1:
        return ">99%"
    return f"{chance:.0%}"


def still_open(chance: float) -> float:
    """A forecast cannot tell the impossible from the very rare, so its chance is kept from 0 and from 1."""
    return min(max(float(chance), 0.001), 0.999)


def a_chance(chance: float) -> str:
    """ "an 18% chance", "under a 1% chance"."""
    figure = percent(chance)
    words = {"<1%": "under a 1%", ">99%": "over a 99%"}
    return f"{words.get(figure) or with_article(figure)} chance"


def score_text(own: float, other: float) -> str:
    return "½–½" if own == other == 0.5 else f"{own:g}–{other:g}"


def shown_change(before: float, after: float) -> float:
    """The change between two chances as they are shown, so that 53% to 79% is never called 27 points."""
    return (round(100 * after) - round(100 * before)) / 100


def percentage_points(change: float) -> str:
    """The size of a change in chance, in words that nobody hears as a score."""
    whole = round(100 * abs(change))
    if whole == 0:
        return "under 1 percentage point"
    return counted(whole, "percentage point")


def clock(seconds: float, decimals: int | None = None) -> str:
    """101.23 as "1:41.23" and 7098 as "1:58:18". By default, hundredths are shown below an hour."""
    if decimals is None:
        decimals = 2 if abs(seconds) < 3600 else 0
    rounded = round(float(seconds), decimals)
    sign = "−" if rounded < 0 else ""
    minutes, rest = divmod(abs(rounded), 60)
    if minutes == 0:
        return f"{sign}{rest:.{decimals}f}"
    width = 2 if decimals == 0 else 3 + decimals
    padded = f"{rest:0{width}.{decimals}f}"
    hours, minutes = divmod(minutes, 60)
    if hours == 0:
        return f"{sign}{minutes:.0f}:{padded}"
    return f"{sign}{hours:.0f}:{minutes:02.0f}:{padded}"


def day_text(day: pd.Timestamp) -> str:
    """ "3 March 2024"."""
    return f"{day.day} {day.month_name()} {day.year}"
