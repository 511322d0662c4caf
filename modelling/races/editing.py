"""One change to a race specification, with whatever must follow from it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from modelling.races.covariates import stage_ends
from modelling.races.proposal import propose_stages, with_marks
from modelling.races.specification import START, LongForm, Mark, RaceSpecification, Sheet, Stage

LAYOUTS = ("A competitor in a race", "A competitor at one mark", "A whole head-to-head")


def layout_of(sheet: Sheet) -> str:
    """What one row of the table is."""
    return LAYOUTS[2 if sheet.head_to_head else 1 if sheet.long else 0]


def with_layout(table: pd.DataFrame, specification: RaceSpecification, layout: str) -> RaceSpecification:
    long = LongForm(str(table.columns[0]), str(table.columns[-1])) if layout == LAYOUTS[1] else None
    changes = {"head_to_head": layout == LAYOUTS[2], "long": long, "marks": (), "qualifying": None, "velodrome": None}
    return with_sheet(table, specification, **changes, opponent_score=None)


def with_sheet(table: pd.DataFrame, specification: RaceSpecification, **changes: Any) -> RaceSpecification:
    """Change what columns mean. Stages are proposed afresh only if that changes them, and keep their covariates."""
    old, sheet = specification.sheet, replace(specification.sheet, **changes)
    if sheet.long and sheet.long != old.long:
        sheet = with_marks(table, sheet, None)
    sheet = replace(sheet, form=sheet.form and bool(sheet.date and sheet.competitor and sheet.marks))
    before, after = propose_stages(table, old), propose_stages(table, sheet)
    if before == after and stage_ends(old) == stage_ends(sheet):
        return replace(specification, sheet=sheet)
    own = {stage.name: stage for stage in specification.stages}
    stages = tuple(own.get(stage.name, stage) if stage in before else stage for stage in after)
    return replace(specification, sheet=sheet, stages=stages)


def with_time_columns(
    table: pd.DataFrame, specification: RaceSpecification, columns: Sequence[str]
) -> RaceSpecification:
    sheet = with_marks(table, specification.sheet, columns)
    return with_sheet(
        table, specification, marks=sheet.marks, lap_times=sheet.lap_times, finish_timed=sheet.finish_timed
    )


def marks_table(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame([asdict(mark) for mark in sheet.marks], columns=["time", "name", "distance", "position"])


def marks_from(table: pd.DataFrame) -> tuple[Mark, ...]:
    """The inverse of `marks_table`."""
    rows = table[["name", "distance", "time", "position"]].fillna({"name": "", "distance": 0, "position": ""})
    return tuple(
        Mark(name or time, float(far), time, position or None) for name, far, time, position in rows.to_numpy()
    )


def typed_text(sheet: pd.DataFrame) -> str:
    """A sheet that was typed in, as text to keep."""
    return sheet.to_json(orient="records", double_precision=15)


def typed_sheet(blank: pd.DataFrame, text: str) -> pd.DataFrame:
    """The inverse of `typed_text`, in the columns that the `blank` sheet has now."""
    types = {column: float if cells.dtype.kind in "fiub" else "str" for column, cells in blank.items()}
    return pd.DataFrame(json.loads(text)).reindex(columns=blank.columns).astype(types)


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
    stages = (Stage(name, tuple(covariates)) if stage.name == name else stage for stage in specification.stages)
    return replace(specification, stages=tuple(stages))
