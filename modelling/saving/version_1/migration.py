"""Format 1's index as today's values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import pandas as pd

from modelling.errors import InputError
from modelling.roles.meaning import Score
from modelling.saving.stored_data import Part
from modelling.saving.version_1.reader import read_as_then
from modelling.tables.attrs import kind_of
from modelling.tables.dataset import Dataset
from modelling.tables.expressions.syntax import written
from modelling.tables.football import squeezed
from modelling.tables.options import Reading, SourceFile
from modelling.tables.steps import AnyStep, Compute, DropRepeats, Filter, Retype, Sides

_SIGNS = {"sum": "+", "difference": "-", "product": "*", "ratio": "/", "greater": ">", "less": "<", "equal": "="}
_TEAMS = ("{side}team", "{side}", "{side}name", "team{side}", "{side}club", "{side}side")
_SCORES = ("{side}goals", "{side}score", "{side}points", "{side}pts", "goals{side}", "score{side}", "ft{s}g", "{s}g")


class _Filter(msgspec.Struct):
    column: str
    labels: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None
    exclude: bool = False


class _Added(msgspec.Struct):
    name: str
    operation: str
    left: str
    right: str | float | None = None


class _Preparation(msgspec.Struct):
    sheets: tuple[tuple[str, str], ...] = ()
    types: tuple[tuple[str, str], ...] = ()
    day_first: bool | None = None
    decimal: str | None = None
    per: str = "match"
    drop_repeats: bool = False
    added: tuple[_Added, ...] = ()
    filters: tuple[_Filter, ...] = ()


class _File(msgspec.Struct):
    name: str
    part: Part


class Data(msgspec.Struct):
    name: str
    simulated: bool
    files: list[_File]
    preparation: _Preparation


def dataset(data: Data, read_part: Callable[[str], bytes]) -> Dataset:
    """The files as they were read then, and the preparation as steps in the order in which it was applied."""
    files = tuple(SourceFile(file.name, read_part(file.part)) for file in data.files)
    then = data.preparation
    reading = Reading(sheets=then.sheets, day_first=then.day_first, decimal=then.decimal, stacking="all")
    table = read_as_then(files, replace(reading, types=tuple(("", column, kind) for column, kind in then.types)))
    types = [
        (column, kind) for column, kind in then.types if column in table.frame and kind_of(table.frame, column) == kind
    ]
    reading = replace(reading, types=tuple((table.name, column, kind) for column, kind in types))

    steps: list[AnyStep] = [Retype(column, kind) for column, kind in types]
    if then.drop_repeats:
        steps.append(DropRepeats())
    if then.per == "team":
        steps.append(_sides(table.frame))
    steps += [Compute(added.name, _expression(added)) for added in then.added]
    steps += [Filter(**msgspec.structs.asdict(rule)) for rule in then.filters]
    read = Dataset.from_tables(data.name, [table], files=files, reading=reading, simulated=data.simulated)
    return read.with_steps(steps)


def race(stored: Any) -> Any:
    """Football was once analysed as a race between two. It now has a model of its own, which needs no choices."""
    sheet = stored.get("sheet") if isinstance(stored, dict) else None
    return None if isinstance(sheet, dict) and sheet.get("opponent_score") else stored


def _expression(added: _Added) -> str:
    if added.operation == "log":
        return f"log({written(added.left)})"
    if added.operation not in _SIGNS or added.right is None:
        raise InputError(f"The added column '{added.name}' is damaged. Copy the analysis again.")
    right = written(added.right) if isinstance(added.right, str) else repr(added.right).removesuffix(".0")
    return f"{written(added.left)} {_SIGNS[added.operation]} {right}"


def _sides(table: pd.DataFrame) -> Sides:
    names = {squeezed(name): name for name in reversed(table.columns)}

    def pair(patterns: tuple[str, ...], numeric: bool) -> tuple[str, str]:
        for pattern in patterns:
            home, away = (names.get(pattern.format(side=side, s=side[0])) for side in ("home", "away"))
            if home and away and (not numeric or all(table[name].dtype.kind in "iuf" for name in (home, away))):
                return home, away
        raise InputError("This analysis has a row for each team, but no teams and scores. Copy it again.")

    home, away = pair(_TEAMS, numeric=False)
    home_score, away_score = pair(_SCORES, numeric=True)
    return Sides(home=home, away=away, home_score=Score((home_score,)), away_score=Score((away_score,)))
