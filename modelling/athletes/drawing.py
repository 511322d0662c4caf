"""A career's numbers, laid along dates or ages for a chart."""

import numpy as np
import pandas as pd

from modelling.athletes.careers import Careers
from modelling.charts.athlete_lines import Axis, Band, Career
from modelling.charts.axes import season_ticks
from modelling.charts.theme import escaped
from modelling.numerics import Floats
from modelling.wording.figures import decimals_in
from modelling.wording.phrases import opening

_MOST_SEASON_TICKS = 8


def career_of(
    careers: Careers, athlete: str, by_age: bool = False, until: float | None = None, full: bool = False
) -> Career:
    """With a forecast `until` that moment. In `full`, also the typical curve, unusual results and the next result."""

    def band(moments: Floats, values: pd.DataFrame) -> Band:
        centre, lower, upper = values[["expected", "lower", "upper"]].to_numpy().T
        return Band(x=_positions(careers, athlete, moments, by_age), centre=centre, lower=lower, upper=upper)

    results = careers.results_of(athlete)
    moments, last = results["moment"].to_numpy(), careers.last_moment(athlete)
    past = careers.time.grid(moments[0], last)
    future = careers.time.grid(last, until) if until is not None and until > last else np.array([])
    whole = np.append(past, future)
    level = careers.level(athlete, whole)
    next_result = typical = None
    if full and until is not None:
        next_result = band(np.array([until]), careers.next_result(athlete, until))
    if full and careers.age:
        typical = band(whole, careers.level(athlete, whole, typical=True))
    tries = results["tries"].to_numpy()
    return Career(
        name=athlete,
        x=_positions(careers, athlete, moments, by_age),
        values=results["value"].to_numpy(),
        hovers=_hovers(careers, results),
        level=band(past, level.iloc[: len(past)]),
        unusual=careers.unusual(athlete) if full else None,
        sizes=7.0 if tries.min() == tries.max() else 4 + 8 * np.sqrt(tries / tries.max()),
        ahead=band(future, level.iloc[len(past) :]) if len(future) else None,
        next_result=next_result,
        typical=typical,
    )


def time_axis(
    careers: Careers, lines: list[Career], by_age: bool = False, most_ticks: int = _MOST_SEASON_TICKS
) -> Axis:
    time = careers.time
    if by_age:
        return {"title": {"text": "Age"}}
    if time.kind == "date":
        return {"type": "date"}
    axis: Axis = {"title": {"text": escaped(opening(time.name))}}
    if time.kind == "season":
        ends = [x for line in lines for x in (line.ahead or line.level).x[-1:]] + [line.x[0] for line in lines]
        seasons = np.arange(min(ends), max(ends) + 1)
        axis |= season_ticks([time.label(season) for season in seasons], most=most_ticks, first_at=float(seasons[0]))
    return axis


def _positions(careers: Careers, athlete: str, moments: Floats, by_age: bool) -> np.ndarray:
    if by_age:
        return careers.ages_at([athlete] * len(moments), moments)
    if careers.time.kind == "date":
        return np.datetime_as_string(moments.round().astype("int64").astype("datetime64[D]"))
    return moments


def _hovers(careers: Careers, results: pd.DataFrame) -> list[str]:
    decimals = decimals_in(results["value"])
    hovers = [
        f"{careers.measure.figure(value, decimals)} {careers.time.at(moment)}"
        for value, moment in zip(results["value"], results["moment"], strict=True)
    ]
    if careers.roles.contest is None:
        return hovers
    meetings = careers.rows.loc[results.index, careers.roles.contest]
    return [text if pd.isna(place) else f"{text}, {place}" for text, place in zip(hovers, meetings, strict=True)]
