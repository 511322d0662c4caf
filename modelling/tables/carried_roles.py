"""Roles as they stand after a change of steps, before the proposal fills in the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from modelling.roles.meaning import COLUMN_ROLES, PAIRED_ROLES, Period, Roles, Score, Signal
from modelling.tables.steps import Age, AnyStep
from modelling.wording.measures import Measure

_OF_THE_ROW = ("row", "score", "score_against", "venue", "signals", "bonuses", "periods", "sets", "mark")
_COLUMN_LISTS = ("explains", "parts_of_outcome")


def carried(roles: Roles, undone: Sequence[AnyStep], done: Sequence[AnyStep]) -> Roles:
    """The roles of a table once the steps `undone` are taken back and the steps `done` are taken."""
    for step in reversed(undone):
        roles = _renamed(roles, {new: old for old, new in step.renames.items()})
    for step in done:
        roles = _renamed(roles, step.renames)
        if isinstance(step, Age):
            roles = roles.corrected(age=step.name).with_measure(step.name, Measure(name="age", unit="years"))
    if [type(step) for step in undone if step.reshapes] != [type(step) for step in done if step.reshapes]:
        roles = replace(roles, told=tuple(name for name in roles.told if name not in _OF_THE_ROW))
    return roles


def _renamed(roles: Roles, names: Mapping[str, str]) -> Roles:
    """A role that follows its column to a new name counts as set, since the name may no longer suggest it."""
    if not names:
        return roles
    doubted = {doubt.role for doubt in roles.doubts}
    moved = {}
    for item in fields(roles):
        held = getattr(roles, item.name)
        names_columns = item.name in (*COLUMN_ROLES, *PAIRED_ROLES)
        if (names_columns or (item.name in _COLUMN_LISTS and item.name in roles.told)) and item.name not in doubted:
            moved[item.name] = _moved(held, names)
    changes = {name: value for name, value in moved.items() if value != getattr(roles, name)}
    if changes and "row" not in doubted:
        changes["row"] = roles.row
    result = roles.corrected(**changes)
    for old, new in names.items():
        measure = roles.measures.get(old)
        told = f"measure:{old}" in roles.told
        if measure is None or not (told or measure.unit != "number" or measure.lower_is_better is not None):
            continue
        if not told or measure.name == Roles().name(old):
            measure = replace(measure, name=Roles().name(new))
        result = result.with_measure(new, measure)
    return result


def _moved(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return names.get(value, value)
    if isinstance(value, tuple):
        return tuple(_moved(item, names) for item in value)
    if isinstance(value, Score):
        return replace(value, columns=_moved(value.columns, names))
    if isinstance(value, Period | Signal):
        return replace(value, own=_moved(value.own, names), against=_moved(value.against, names))
    return value
