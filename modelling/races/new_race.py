"""A sheet for a race that is not in the table, and the text in which it is kept with the analysis."""

import json
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.entries import Entries
from modelling.races.specification import START
from modelling.races.what_if import own_covariates
from modelling.roles.splits_columns import clock_seconds

MOST_ROWS = 20_000
_MOST_TYPED = 30


def blank_race(analysed: AnalysedRaces, race: Entries) -> pd.DataFrame:
    """A sheet to fill in, with the line-up of `race` and nothing that happens after the start."""
    race = race.take(np.arange(min(len(race.about), _MOST_TYPED)))
    sheet, read = race.sheet, own_covariates(analysed)
    known = [sheet.category, sheet.opponent, sheet.qualifying, sheet.grid, *(c for c in read if read[c] == START)]
    blank = race.table[[column for column in dict.fromkeys(known) if column in race.table.columns]].copy()
    if sheet.competitor:
        blank.insert(0, sheet.competitor, race.about["competitor"])
    blank = blank.assign(**{column: np.nan for column in read if column not in blank})
    marks = [
        mark
        for mark in sheet.marks
        if mark.distance <= race.about["length"].iloc[0] or (mark is sheet.marks[-1] and sheet.has_finish_mark)
    ]
    if sheet.long:
        labels = [*filter(None, [sheet.long.start]), *(mark.time for mark in marks)]
        blank = pd.DataFrame({sheet.long.mark: labels}).merge(blank, how="cross")[[*blank.columns, sheet.long.mark]]
        times, positions = [sheet.start, sheet.long.time], [sheet.long.position]
    else:
        times, positions = [sheet.start, *(mark.time for mark in marks)], [mark.position for mark in marks]
    if sheet.paired:
        blank = blank.head(1).assign(**{str(sheet.opponent): race.about["competitor"].iloc[-1]})
        times += [theirs for own, theirs in sheet.paired if own in times]
    blank = blank.assign(**dict.fromkeys(filter(None, times), pd.Series("", index=blank.index, dtype="str")))
    return blank.assign(**dict.fromkeys(filter(None, positions), np.nan))


def day_comes_first(files: Iterable[bytes]) -> bool:
    """How to read 03/04/2024 in a new race, where the analysis's own dates left no doubt: as those were written."""
    return not any(re.search(rb"(?<![\d/-])\d\d?([/-])(?:1[3-9]|[23]\d)\1\d\d", content) for content in files)


def as_text(sheet: pd.DataFrame) -> str:
    """A sheet that was typed in or uploaded, as text to keep."""
    if len(sheet) > MOST_ROWS:
        raise InputError(f"A new race may have {MOST_ROWS:,} rows. Add a file this large to the data instead.")
    durations = {str(column): clock_seconds(cells) for column, cells in sheet.items() if cells.dtype.kind == "m"}
    return sheet.assign(**durations).to_json(orient="records", double_precision=15, date_format="iso")


def from_text(text: str) -> pd.DataFrame:
    return pd.DataFrame(json.loads(text))


def typed_sheet(blank: pd.DataFrame, text: str) -> pd.DataFrame:
    """What was typed, in the columns that the `blank` sheet has now."""
    types = {column: float if cells.dtype.kind in "fiub" else "str" for column, cells in blank.items()}
    return from_text(text).reindex(columns=blank.columns).astype(types)
