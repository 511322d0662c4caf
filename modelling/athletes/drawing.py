"""A career's numbers, laid along dates or ages for a chart."""

from dataclasses import replace
from functools import partial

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
    past, last = _past(careers, athlete), careers.last_moment(athlete)
    future = careers.time.grid(last, until) if until is not None and until > last else np.array([])
    whole = np.append(past, future)
    level = careers.level(athlete, whole)
    band = partial(_band, careers, athlete, by_age=by_age)
    career = _so_far(careers, athlete, band(past, level.iloc[: len(past)]), by_age)
    if len(future):
        career = replace(career, ahead=band(future, level.iloc[len(past) :]))
    if full:
        career = replace(career, unusual=careers.unusual(athlete))
    if full and until is not None:
        career = replace(career, next_result=band(np.array([until]), careers.next_result(athlete, until)))
    if full and careers.age:
        career = replace(career, typical=band(whole, careers.level(athlete, whole, typical=True)))
    return career


def careers_of(careers: Careers, athletes: list[str]) -> list[Career]:
    """Several plain careers, whose levels the model gives at one asking."""
    pasts = [_past(careers, athlete) for athlete in athletes]
    whose = np.repeat(athletes, [len(past) for past in pasts])
    levels = careers.levels(whose.tolist(), np.concatenate(pasts))
    return [
        _so_far(careers, athlete, _band(careers, athlete, past, levels[whose == athlete], by_age=False), by_age=False)
        for athlete, past in zip(athletes, pasts, strict=True)
    ]


def _past(careers: Careers, athlete: str) -> Floats:
    return careers.time.grid(careers.results_of(athlete)["moment"].iloc[0], careers.last_moment(athlete))


def _band(careers: Careers, athlete: str, moments: Floats, values: pd.DataFrame, by_age: bool) -> Band:
    centre, lower, upper = values[["expected", "lower", "upper"]].to_numpy().T
    return Band(x=_positions(careers, athlete, moments, by_age), centre=centre, lower=lower, upper=upper)


def _so_far(careers: Careers, athlete: str, level: Band, by_age: bool) -> Career:
    results = careers.results_of(athlete)
    tries = results["tries"].to_numpy()
    return Career(
        name=athlete,
        x=_positions(careers, athlete, results["moment"].to_numpy(), by_age),
        values=results["value"].to_numpy(),
        hovers=_hovers(careers, results),
        level=level,
        sizes=7.0 if tries.min() == tries.max() else 4 + 8 * np.sqrt(tries / tries.max()),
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
