"""Each named competitor's chance from the start to the finish, and the actions behind every swing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats
from modelling.races.covariates import Derived, derive
from modelling.races.entries import Entries
from modelling.races.names import HALF_TIME_GOALS, words_in
from modelling.races.specification import FINISH, START
from modelling.races.timing import field_best
from modelling.sequential.chain import SequentialModel
from modelling.sequential.design import factors, numbers
from modelling.sequential.explanation import neutral_values, swings

REST, RETIREMENTS, STOPPED, RUN_IN = "All else", "A rival stopping", "Stopping", "The run to the line"
NOT_ACTIONS = (REST, RETIREMENTS, STOPPED, RUN_IN)


@dataclass(frozen=True, eq=False)
class Curves:
    """Arrays are (competitors, points), NaN where a race is not known that far.

    A head-to-head gives two competitors: all the reference competitors come first, and then their opponents.
    """

    entries: Entries
    who: pd.DataFrame  # race, competitor, category, date, unnamed, won
    points: tuple[str, ...]  # the start, each later stage, the finish
    places: Floats  # of the points along the course
    chance: Floats
    lower: Floats
    upper: Floats
    seconds: Floats  # running times; NaN without a timing sheet
    gap: Floats
    parts: dict[tuple[str, str], Floats]  # by point and action, each competitor's share of the swing into that point
    measured: dict[tuple[str, str], tuple[Floats, float]]  # the user's own measurements: each entry's, and the mean

    def index(self, competitor: str) -> int:
        """In the curves of a single race."""
        found = np.flatnonzero(self.who["competitor"] == competitor)
        if not len(found):
            raise InputError(f"'{competitor}' was not in this race. Choose another competitor.")
        return int(found[0])

    @property
    def competitors(self) -> list[str]:
        """The winner first, then by the gap at the finish or by the latest chance."""
        latest = pd.DataFrame(self.chance[:, :-1]).ffill(axis=1).iloc[:, -1]
        order = np.lexsort((-latest, self.gap[:, -1], -self.who["won"].fillna(0)))
        return self.who["competitor"].iloc[order].tolist()

    def turning_point(self, row: int) -> int | None:
        """The point reached by a competitor's largest swing. The finish counts only if it upset the odds."""
        swing = np.nan_to_num(np.abs(np.diff(self.chance[row])))
        swing[-1] *= swing[-1] > 0.5
        return int(swing.argmax()) + 1 if swing.any() else None

    def actions(self, row: int, point: int) -> dict[str, float]:
        """The parts of one swing, largest first."""
        parts = {action: float(own[row]) for (at, action), own in self.parts.items() if at == self.points[point]}
        return dict(
            sorted(((a, part) for a, part in parts.items() if abs(part) > 1e-9), key=lambda item: -abs(item[1]))
        )


def model_rows(entries: Entries, derived: Mapping[str, Derived], race: str | None) -> pd.DataFrame:
    """The table that the model reads: the user's columns, the derived ones and, for fields, the race."""
    added = {name: covariate.values for name, covariate in derived.items()}
    new = pd.DataFrame({**added, **({race: entries.about["race"]} if race else {})}, index=entries.table.index)
    return pd.concat([entries.table.drop(columns=new.columns, errors="ignore"), new], axis=1)


def trace(model: SequentialModel, entries: Entries, band: bool = True) -> Curves:
    """Run `entries` through the model."""
    derived = derive(entries, list(model.stages))
    rows = model_rows(entries, derived, model.race)
    usual = neutral_values(model)
    rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, *usual])))
    neutral = pd.DataFrame({c: derived[c].neutral if c in derived else v for c, v in usual.items()}, index=rows.index)
    forecast = model.forecast(rows, band)
    moves = swings(model, rows, forecast, neutral)

    points = (*[START] * (START not in model.stages), *model.stages, FINISH)
    opening = [next(iter(moves.values())).before if moves else np.full(len(rows), np.nan)] * (START not in model.stages)
    won = entries.about["won"].to_numpy()
    result = won if entries.sheet.head_to_head else won / np.maximum(np.bincount(entries.race, won), 1)[entries.race]
    result = np.where(entries.about["drawn"], 0.5, result)
    chance, lower, upper = (
        np.column_stack([*opening, a, result]) for a in (forecast.chance, forecast.lower, forecast.upper)
    )

    parts: dict[tuple[str, str], Floats] = {}
    measured, finished = {}, np.isfinite(entries.times[:, -1:]).any(axis=1)
    for name, swing in moves.items():
        at = points.index(name)
        stopped = np.zeros(len(rows), dtype=bool)
        if at and not entries.sheet.head_to_head:
            # Those who stop while the race goes on fall to nothing, and stay there.
            going_on = np.bincount(entries.race, ~np.isnan(chance[:, at]))[entries.race] > 0
            stopped = going_on & np.isnan(chance[:, at]) & ~np.isnan(chance[:, at - 1]) & (won != 1) & ~finished
            chance[stopped, at] = lower[stopped, at] = upper[stopped, at] = 0
            parts[name, STOPPED] = np.where(stopped, -chance[:, at - 1], 0)
        for term, share in swing.terms.items():
            key = (
                name,
                " with ".join(derived[c].action if c in derived else action_name(c) for c in factors(term, usual)),
            )
            parts[key] = parts.get(key, 0) + share
            if term not in derived and usual.get(term):
                measured[key] = numbers(rows, term), usual[term]
        parts[name, REST] = swing.rest
        parts[name, RETIREMENTS] = swing.retirements
    parts[FINISH, RUN_IN] = chance[:, -1] - chance[:, -2]

    places, seconds, gap = _course(entries, model, points)
    who = entries.about[["race", "competitor", "category", "date", "unnamed", "won"]]
    if entries.sheet.head_to_head:
        other = who.assign(competitor=entries.about["opponent"], won=1 - won, unnamed=not entries.sheet.opponent)
        who = pd.concat([who, other], ignore_index=True)
        chance, lower, upper = (np.vstack([a, 1 - b]) for a, b in ((chance, chance), (lower, upper), (upper, lower)))
        seconds, gap = np.vstack([seconds, seconds]), np.vstack([gap, -gap])
        parts = {key: np.append(part, -part) for key, part in parts.items()}
    return Curves(entries, who, points, places, chance, lower, upper, seconds, gap, parts, measured)


def action_name(column: str) -> str:
    """ "opponent_overtakes_250m" as "Opponent overtakes"."""
    if column in HALF_TIME_GOALS:
        return HALF_TIME_GOALS[column]
    words = words_in(column)
    return " ".join(words).capitalize() if words and column.replace("_", "").isalnum() else column


def _course(entries: Entries, model: SequentialModel, points: tuple[str, ...]) -> tuple[Floats, Floats, Floats]:
    """Where the points lie, the running times there, and the gaps: to the leader, or from columns called "gap"."""
    marks = entries.sheet.marks
    seconds, gap = np.full((2, len(entries.table), len(points)), np.nan)
    if not marks:
        for i, point in enumerate(points):
            for column in model.covariates.get(point, ()):
                if words_in(column)[:1] == ["gap"] and column in entries.table.columns:
                    gap[:, i] = numbers(entries.table, column)
        return np.arange(float(len(points))), seconds, gap
    index = {mark.name: i for i, mark in enumerate(marks)} | (
        {FINISH: len(marks) - 1} if entries.sheet.finish_timed else {}
    )
    places = np.array([marks[index[point]].distance if point in index else 0.0 for point in points])
    places[-1] = places[-1] or marks[-1].distance * (1 + 1 / len(marks))
    seconds[:, 0] = gap[:, 0] = 0
    for i, point in enumerate(points):
        if point in index:
            seconds[:, i] = entries.times[:, index[point]]
            gap[:, i] = seconds[:, i] - field_best(seconds[:, i], entries.race)
    return places, seconds, gap
