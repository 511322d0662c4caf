"""Dates in their usual spellings. Day and month are told apart from the whole column."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from modelling.cells import Cells, captured, distinct, first, matching, replaced
from modelling.numerics import Floats
from modelling.tables.options import Ambiguous
from modelling.wording.figures import day_text

Dates = NDArray[np.datetime64]

# English, German, French, Spanish and Italian.
_MONTHS = (
    "jan|jän|ene|gen",
    "feb|fév",
    "mar|mär|mrz",
    "apr|avr|abr",
    "may|mai|mag",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott",
    "nov",
    "dec|dez|déc|dic",
)
_CLOCK = (
    r"(?:(?:t|,? +|,? at )(?P<h>\d\d?):(?P<min>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?:[ap]m)?"
    r" ?(?:z|utc|gmt|[-+]\d\d:?\d{0,2})?)?"
)
_NUMERIC = r"(?P<a>\d{4}|\d\d?)(?:[-/]|\. ?)(?P<b>\d\d?)(?:[-/]|\. ?)(?P<c>\d{4}|\d\d?)\.?" + _CLOCK


def read_dates(cells: Cells, where: str, day_first: bool | None, day_zero: str | None = None) -> Dates:
    """Each cell's date, on the clock of the place where it was written, or NaT.

    `day_first` settles a column that could be read either way, and None asks the user.
    With `day_zero`, 20240131 is also a date, and so is a spreadsheet's count of days since then.
    """
    written, codes = distinct(cells)
    texts = replaced(pc.utf8_lower(written), r"\pZ+", " ")
    named = matching(texts, r".*[a-zà-ÿ]{3}.*") & ~matching(texts, r"[\d\-/.]+[ t][\d:. ]+(utc|gmt)")
    if (named & matching(texts, r".*\d\D+\d.*")).any():
        texts = _without_names(texts)
    texts = replaced(texts, r"(:\d\d),(\d)", r"\1.\2")
    if day_zero:
        texts = replaced(texts, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    a, b, c, hour, minute, second = captured(texts, _NUMERIC)
    # Three figures are a year, month and day in that order, or else end with the year.
    year_first = a >= 1000
    year = np.where(c >= 100, c, c + np.where(c >= 60, 1900, 2000))
    fixed = np.where(year_first, _dates(a, b, c), _dates(year, b, a))
    settled = year_first | (named & matching(texts, r"\d+-\d+-.*"))
    by_day, by_month = fixed, np.where(settled, fixed, _dates(year, a, b))
    # The order that makes more of the column into real dates wins. Dates with dots are day first.
    lead = np.isnat(by_month).sum() - np.isnat(by_day).sum()
    differ = (by_day != by_month) & ~np.isnat(by_day) & ~np.isnat(by_month)
    if not lead and day_first is None and (differ & ~matching(texts, r"\d+\..*")).any():
        raise _question(first(written, differ), by_day[differ][0], by_month[differ][0], where)
    dates = by_day if lead > 0 or (not lead and day_first is not False) else by_month
    hour = np.where(matching(texts, r".*\d ?am.*"), hour % 12, hour)
    hour = np.where(matching(texts, r".*\d ?pm.*"), hour % 12 + 12, hour)
    seconds = 3600 * np.nan_to_num(hour) + 60 * np.nan_to_num(minute) + np.nan_to_num(second)
    dates = dates + (1e6 * seconds).round().astype("timedelta64[us]")
    if day_zero:
        (days,) = captured(texts, r"(?P<days>[1-6]\d{4}(?:\.\d+)?)")
        counted = np.datetime64(day_zero) + (np.nan_to_num(days) * 86_400).round().astype("timedelta64[s]")
        dates = np.where(np.isnan(days), dates, counted)
    return dates.astype("datetime64[us]")[codes]


def _without_names(texts: Cells) -> Cells:
    """ "sat, 5th august 2005" and "aug 5, 2005" as "5-8-2005"."""
    texts = replaced(texts, r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", "")
    texts = replaced(texts, r"(\d)(st|nd|rd|th)\b( of)?", r"\1")
    for number, names in enumerate(_MONTHS, 1):
        month = rf"(?:{names})[a-zà-ÿ]*\.?"
        texts = replaced(texts, rf"^(\d{{1,4}})\.?[-/ ]?{month},?[-/ ]?(\d)", rf"\1-{number}-\2")
        texts = replaced(texts, rf"^{month}[-/ ](\d\d?),?[-/ ](\d)", rf"\1-{number}-\2")
    return texts


def _dates(year: Floats, month: Floats, day: Floats) -> Dates:
    real = (year >= 1700) & (year <= 2200) & (month >= 1) & (month <= 12) & (day <= 31)
    digits = np.where(real, 10_000 * year + 100 * month + day, 0).astype(int).astype(str)
    return pd.to_datetime(digits, format="%Y%m%d", errors="coerce").to_numpy("datetime64[D]")


def _question(example: str, by_day: np.datetime64, by_month: np.datetime64, where: str) -> Ambiguous:
    one, other = day_text(pd.Timestamp(by_day)), day_text(pd.Timestamp(by_month))
    return Ambiguous(
        f"In {where}, '{example}' could mean {one} or {other}, and no other date there settles it.",
        {f"It means {one}": {"day_first": True}, f"It means {other}": {"day_first": False}},
        "Say which with day_first=True or day_first=False.",
    )
