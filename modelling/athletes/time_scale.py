"""The time along which athletes are followed: dates, seasons or numbered days. A moment on it is a number."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import season_label
from modelling.multilevel.time_reading import is_time, read_times
from modelling.numerics import Floats
from modelling.roles.ages import DAYS_A_YEAR
from modelling.roles.meaning import Roles
from modelling.wording.figures import day_text
from modelling.wording.phrases import counted

_POINTS_ON_A_LINE = 90
_DAY_ZERO = date(1970, 1, 1)


def time_column(rows: pd.DataFrame, roles: Roles) -> str:
    """The date or day, unless that is a number which starts again each season."""
    usable = [name for name in (roles.when, roles.season) if name and is_time(rows[name]) and rows[name].nunique() > 1]
    if not usable:
        raise InputError(
            "Following athletes needs results from more than one date, day or season. "
            "Choose that column on the Data page."
        )
    numbered = len(usable) == 2 and rows[usable[0]].dtype.kind != "M"
    if numbered and rows.groupby(usable[0])[usable[1]].nunique().max() > 1:
        return usable[1]
    return usable[0]


@dataclass(frozen=True)
class TimeScale:
    """Dates count in days from 1970, and seasons by the year in which they begin."""

    column: str
    name: str
    kind: Literal["date", "season", "number"]
    spans_two_years: bool  # seasons are written like 2017/18
    step: float  # how far back a change is measured, and how far ahead a forecast looks at first

    @classmethod
    def of(cls, rows: pd.DataFrame, roles: Roles, column: str) -> "TimeScale":
        moments, unit = read_times(rows[column])
        span = float(np.nanmax(moments) - np.nanmin(moments))
        step = float(max(round(span / 4), 1))
        kind: Literal["date", "season", "number"] = "number"
        if unit == "day":
            kind, step = "date", 365.0 if span > 2 * DAYS_A_YEAR else 7.0 * max(round(span / 28), 1)
        elif unit == "season" or column == roles.season:
            kind, step = "season", 1.0
        return cls(column=column, name=roles.name(column), kind=kind, spans_two_years=unit == "season", step=step)

    @property
    def in_a_year(self) -> float:
        """Numbered days say nothing of years, so nobody ages along them."""
        return {"date": DAYS_A_YEAR, "season": 1.0, "number": np.inf}[self.kind]

    @property
    def step_text(self) -> str:
        """ "a year", "6 weeks"."""
        if self.kind == "season":
            return "a season"
        if self.kind == "date":
            return "a year" if self.step == 365 else counted(round(self.step / 7), "week")
        return counted(round(self.step), self.name.removesuffix("s"))

    def moments(self, column: pd.Series) -> Floats:
        return read_times(column)[0]

    def moment_of(self, chosen: float | date) -> float:
        return float((chosen - _DAY_ZERO).days) if isinstance(chosen, date) else float(chosen)

    def day(self, moment: float) -> date:
        return _DAY_ZERO + timedelta(days=round(moment))

    def cells(self, moments: Floats) -> Any:
        """As the table's column would hold them."""
        if self.kind == "date":
            return pd.to_datetime(np.round(moments), unit="D")
        if self.spans_two_years:
            return pd.array([season_label(round(moment)) for moment in moments], dtype="str")
        return moments

    def grid(self, first: float, last: float) -> Floats:
        """Enough moments for a smooth line."""
        if self.kind == "season":
            return np.arange(first, last + 1)
        moments = np.linspace(first, last, _POINTS_ON_A_LINE)
        return np.unique(moments.round() if self.kind == "date" else moments)

    def label(self, moment: float) -> str:
        """ "3 March 2024", "2017/18", "day 12"."""
        if self.kind == "date":
            return day_text(pd.Timestamp(self.day(moment)))
        if self.spans_two_years:
            return season_label(round(moment))
        return f"{moment:g}" if self.kind == "season" else f"{self.name.removesuffix('s')} {moment:g}"

    def at(self, moment: float) -> str:
        """ "on 3 March 2024", "in 2017/18"."""
        word = {"date": "on", "season": "in", "number": "at"}[self.kind]
        return f"{word} {self.label(moment)}"
