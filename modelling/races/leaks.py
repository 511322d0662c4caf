"""Keeps what is known only later, or only at the finish, out of a stage."""

from collections.abc import Mapping, Sequence

import numpy as np

from modelling.errors import InputError
from modelling.numerics import Floats
from modelling.races.covariates import Derived
from modelling.races.entries import Entries
from modelling.races.fields import field_places
from modelling.races.specification import START, RaceSpecification, Stage
from modelling.roles.splits_names import parsed, suggests_a_result
from modelling.sequential.design import FEWEST_RACES, contested, factors, numbers
from modelling.sequential.races_by_size import Layout
from modelling.sequential.validation import somers_d

_NEARLY_ALWAYS = 0.98


def check_stages(entries: Entries, specification: RaceSpecification, derived: Mapping[str, Derived]) -> None:
    """Refuse a covariate that is certainly known too late, or that looks so and has not been vouched for."""
    sheet, names = entries.sheet, [stage.name for stage in specification.stages]
    order = [START, *(mark.name for mark in sheet.marks)] if sheet.marks else names
    known_at = {name: covariate.stage for name, covariate in derived.items()}
    known_at |= {column: mark.name for mark in sheet.marks for column in (mark.time, mark.position) if column}
    for stage in specification.stages:
        for column in _columns(stage, entries, derived):
            if column in (sheet.outcome, sheet.status, sheet.total):
                raise InputError(f"'{column}' is the outcome. Take it out of the stage {stage.name}.")
            if known_at.get(column) in order[order.index(stage.name) + 1 :]:
                raise InputError(f"'{column}' is not known until {known_at[column]}. Take it out of {stage.name}.")
    for column, reason in suspects(entries, specification.stages, derived).items():
        if column not in specification.vouched:
            raise InputError(f"{reason} Take it out, or confirm on the stages page that it is known in time.")


def suspects(entries: Entries, stages: Sequence[Stage], derived: Mapping[str, Derived]) -> dict[str, str]:
    """The user's own covariates that look as if they are known only later, each with the reason."""
    found, marks = {}, [mark.name for mark in entries.sheet.marks]
    for i, stage in enumerate(stages):
        passed = marks.index(stage.name) + 1 if stage.name in marks else 0
        later = marks[passed:] if marks else [other.name for other in stages[i + 1 :]]
        for column in _columns(stage, entries, derived):
            if column not in derived and (reason := _reason(entries, column, later, passed)):
                found[column] = f"'{column}' may not be known at {stage.name}: {reason}."
    return found


def _columns(stage: Stage, entries: Entries, derived: Mapping[str, Derived]) -> list[str]:
    return [part for term in stage.covariates for part in factors(term, {*entries.table.columns, *derived})]


def _reason(entries: Entries, column: str, later: Sequence[str], passed: int) -> str | None:
    values, distance = numbers(entries.table, column), parsed(column).distance
    if suggests_a_result(column):
        return "its name suggests a result"
    if distance and (stage := next((name for name in later if parsed(name).distance == distance), None)):
        return f"its name points to {stage}"
    if _gives_winner(entries, values):
        return "on its own it all but names the winner"
    laps = np.diff(entries.times, prepend=0)
    for i in range(passed, laps.shape[1]):
        if _same_order(entries, values, entries.times[:, i]) or _same_order(entries, values, laps[:, i]):
            return f"it puts competitors in the same order as the times at {entries.sheet.marks[i].name}"
    return None


def _gives_winner(entries: Entries, values: Floats) -> bool:
    won, race = entries.about["won"].to_numpy(), None if entries.sheet.head_to_head else entries.race
    known = contested(~np.isnan(values + won), race)
    if race is not None:
        known &= np.bincount(race, known * (won == 1))[race] == 1
    layout = Layout(np.flatnonzero(known), race, won == 1)
    if layout.n_races < FEWEST_RACES or len(set(layout.won)) < 2:
        return False
    return abs(somers_d(layout, values[layout.rows], np.ones(layout.n_races))) > _NEARLY_ALWAYS


def _same_order(entries: Entries, values: Floats, times: Floats) -> bool:
    known = contested(~np.isnan(values + times), entries.race)
    if not known.any():
        return False
    truth, *orders = (field_places(side[known].round(6), entries.race[known]) for side in (times, values, -values))
    return any((order == truth).mean() > _NEARLY_ALWAYS for order in orders)
