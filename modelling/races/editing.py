"""One change to a race specification, with whatever must follow from it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from modelling.errors import InputError
from modelling.races.covariates import stage_ends
from modelling.races.marks import with_marks
from modelling.races.proposal import propose_stages
from modelling.races.specification import START, WHOLE_RACE, LongForm, Mark, RaceSpecification, Sheet, Stage

LAYOUTS = ("A competitor in a race", "A competitor at one mark", "A whole head-to-head")


def layout_of(sheet: Sheet) -> str:
    """What one row of the table is."""
    if sheet.head_to_head or sheet.paired:
        return LAYOUTS[2]
    return LAYOUTS[1] if sheet.long else LAYOUTS[0]


def with_layout(table: pd.DataFrame, specification: RaceSpecification, layout: str) -> RaceSpecification:
    untimed = replace(specification.sheet, marks=(), paired=(), qualifying=None, velodrome=None, total=None, start=None)
    untimed = replace(untimed, time_of_day=False, long=None, head_to_head=layout == LAYOUTS[2])
    if layout == LAYOUTS[1]:
        untimed = _with_long_form(table, untimed, LongForm(str(table.columns[0]), str(table.columns[-1])))
    return _with_stages_to_suit(table, specification, untimed)


def _with_long_form(table: pd.DataFrame, sheet: Sheet, long: LongForm) -> Sheet:
    """Its columns are chosen one at a time, so one that holds no times yet is no error."""
    try:
        return with_marks(table, replace(sheet, long=long), None, sheet.start)
    except InputError:
        return replace(sheet, long=long, marks=())


def with_sheet(table: pd.DataFrame, specification: RaceSpecification, **changes: Any) -> RaceSpecification:
    """Change what columns mean."""
    old, sheet = specification.sheet, replace(specification.sheet, **changes)
    if sheet.long and sheet.long != old.long:
        sheet = _with_long_form(table, sheet, sheet.long)
    elif "start" in changes:
        sheet = replace(sheet, time_of_day=sheet.start is not None)
    elif "lap_times" in changes and old.lap_times is None:  # unnumbered distances were worked out from the times
        sheet = with_marks(table, sheet, [mark.time for mark in sheet.marks], sheet.start, sheet.lap_times)
    return _with_stages_to_suit(table, specification, sheet)


def _with_stages_to_suit(table: pd.DataFrame, specification: RaceSpecification, sheet: Sheet) -> RaceSpecification:
    """Stages are proposed afresh only if the new sheet changes them, and keep their covariates."""
    old, method = specification.sheet, specification.method
    sheet = replace(sheet, form=sheet.form and bool(sheet.date and sheet.competitor))
    if bool(sheet.marks) != bool(old.marks):
        method = WHOLE_RACE if sheet.marks else RaceSpecification().method
    before, after = propose_stages(table, old), propose_stages(table, sheet)
    if before == after and stage_ends(old) == stage_ends(sheet):
        return replace(specification, sheet=sheet, method=method)
    own = {stage.name: stage for stage in specification.stages}
    stages = tuple(own.get(stage.name, stage) if stage in before else stage for stage in after)
    return replace(specification, sheet=sheet, stages=stages, method=method)


def with_time_columns(
    table: pd.DataFrame, specification: RaceSpecification, columns: Sequence[str]
) -> RaceSpecification:
    old = specification.sheet
    if old.has_finish_mark and old.marks[-1].time == old.total and old.total not in columns:
        old = replace(old, total=None)
    positions = {mark.time: mark.position for mark in old.marks}
    sheet = with_marks(table, old, [column for column in table.columns if column in columns], old.start)
    marks = tuple(replace(mark, position=positions.get(mark.time)) for mark in sheet.marks)
    return _with_stages_to_suit(table, specification, replace(sheet, marks=marks))


def marks_table(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame([asdict(mark) for mark in sheet.marks], columns=["time", "name", "distance", "position"])


def marks_from(table: pd.DataFrame) -> tuple[Mark, ...]:
    """The inverse of `marks_table`."""
    rows = table[["name", "distance", "time", "position"]].fillna({"name": "", "distance": 0, "position": ""})
    return tuple(
        Mark(name or time, float(far), time, position or None) for name, far, time, position in rows.to_numpy()
    )


def with_stage_names(table: pd.DataFrame, specification: RaceSpecification, names: Sequence[str]) -> RaceSpecification:
    """Keep, add and drop stages. Those of a timing sheet go in the order raced, and new ones start with its times."""
    sheet, stages = specification.sheet, {stage.name: stage for stage in specification.stages}
    if sheet.marks:
        names = [end for end in stage_ends(sheet) if end in names]
        proposed = propose_stages(table, sheet, [name for name in names if name != START])
        stages = {stage.name: stage for stage in proposed} | stages
    ordered = sorted(names, key=lambda name: name != START)
    return replace(specification, stages=tuple(stages.get(name, Stage(name)) for name in ordered))


def with_covariates(specification: RaceSpecification, name: str, covariates: Sequence[str]) -> RaceSpecification:
    stages = {stage.name: stage for stage in specification.stages} | {name: Stage(name, tuple(covariates))}
    return replace(specification, stages=tuple(sorted(stages.values(), key=lambda stage: stage.name != START)))
