"""A table and its `Sheet` become `Entries`: checked, read by its layout, and given form."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.races import timing
from modelling.races.entries import Entries
from modelling.races.field_reading import read_fields
from modelling.races.form import pre_race_form
from modelling.races.head_to_head_reading import read_head_to_heads
from modelling.races.specification import MOST_MARKS, Sheet
from modelling.roles.splits_columns import other_times
from modelling.wording.phrases import counted

_QUESTIONS = {
    "lap_times": (
        "Is each time that of one leg, or the running time since the start?",
        {True: "Each is one leg's", False: "They are running times"},
    ),
    "pursuit": (
        "Competitors started apart. Does the shortest time win, or the first across the line?",
        {False: "The shortest time", True: "The first across the line"},
    ),
}


class TwoReadings(InputError):
    """The sheet can be read in two ways that give different winners. `field` is the `Sheet`'s that settles it."""

    def __init__(self, field: str, differing: int) -> None:
        question, self.answers = _QUESTIONS[field]
        self.field = field
        self.question = f"{question} The winner of {counted(differing, 'race')} depends on it."
        super().__init__(f"{self.question} Answer on Race stages, or with propose(table, {field}=True) or False.")


def read_entries(
    table: pd.DataFrame, sheet: Sheet, history: Entries | None = None, length: float | None = None
) -> Entries:
    """Read the races to learn from or, given that `history`, new ones, which need no result, date or race name.

    `length` is the distance of new races that may not have reached it.
    """
    if history is None:
        _check(table, sheet)
    else:
        table = table.replace("", None).dropna(how="all")
    table = table.reset_index(drop=True)
    if sheet.head_to_head:
        entries = read_head_to_heads(table, sheet, new=history is not None)
    else:
        entries = _settled(table, sheet, history, length)
    if sheet.form:
        entries = replace(entries, form=_form(entries, history))
    used = [mark.time for mark in sheet.marks] + [column for pair in sheet.paired for column in pair]
    used += filter(
        None, [sheet.start, sheet.total, sheet.qualifying, sheet.date, sheet.long.time if sheet.long else None]
    )
    return replace(entries, unread=other_times(table, used) if sheet.marks and history is None else ())


def _settled(table: pd.DataFrame, sheet: Sheet, history: Entries | None, length: float | None) -> Entries:
    """Where the sheet could be read in two ways, the one that its stated results bear out, or either if they agree."""
    doubt = next((name for name in _QUESTIONS if getattr(sheet, name) is None), None)
    if doubt is None:
        return read_fields(table, sheet, history, length)
    readings, failure = [], None
    for answer in (False, True):
        try:
            answered: dict[str, Any] = {doubt: answer}
            readings.append(_settled(table, replace(sheet, **answered), history, length))
        except InputError as error:
            failure = failure or error
    if failure and not readings:
        raise failure
    first, second = readings[0].about, readings[-1].about
    differing = first["race"][first["won"].fillna(0) != second["won"].fillna(0)].nunique()
    if differing:
        raise TwoReadings(doubt, differing)
    return max(readings, key=_winners_fastest)


def _winners_fastest(entries: Entries) -> int:
    fastest = entries.about.groupby("race")["finish"].transform("min")
    return int(((entries.about["won"] == 1) & (entries.about["finish"] == fastest)).sum())


def _form(entries: Entries, history: Entries | None) -> pd.DataFrame:
    """New races come after `history`, and each moves form on for the next."""
    own = _performances(entries)
    if history is None:
        return pre_race_form(own, entries.sheet)
    past = _performances(history)
    own["day"] = own["day"].fillna(np.nan_to_num(past["day"].max()) + 1)
    repeated = pd.MultiIndex.from_frame(past[["race", "day"]]).isin(pd.MultiIndex.from_frame(own[["race", "day"]]))
    both = pd.concat([past[~repeated], own], ignore_index=True)
    return pre_race_form(both, entries.sheet, first=len(both) - len(own))


def _performances(entries: Entries) -> pd.DataFrame:
    """`about`, with the time at the last mark in the first four fifths of the race, before anyone eases off."""
    about = entries.about
    early = entries.on_course & (entries.distances <= 0.8 * about["length"].to_numpy()[:, None])
    column = np.where(early, np.arange(early.shape[1]), -1).max(axis=1, initial=-1)
    seconds = np.column_stack([entries.times, about["finish"]])[np.arange(len(about)), column]
    return about.assign(early=seconds)


def _check(table: pd.DataFrame, sheet: Sheet) -> None:
    named = sheet.race, sheet.competitor, sheet.opponent, sheet.outcome, sheet.date, sheet.category, sheet.qualifying
    further = sheet.round, sheet.status, sheet.grid, sheet.total, sheet.start, *sheet.race_parts
    require_columns(table, [column for column in (*named, *further) if column])
    if not sheet.head_to_head and not sheet.race and not sheet.marks:
        raise InputError("No column is chosen to say which race each row belongs to. Choose one.")
    if not sheet.outcome and not (sheet.marks and sheet.finish_timed):
        raise InputError("Nothing says who won. Choose an outcome column, or marks that end at the finish.")
    if sheet.head_to_head and sheet.marks:
        raise InputError("A timing sheet needs a row for each competitor. Remove the marks, or change what a row is.")
    if sheet.long and not (sheet.competitor and sheet.marks):
        raise InputError("A sheet with a row for each mark needs a competitor column and marks. Choose them.")
    if sheet.form and not (sheet.date and sheet.competitor):
        raise InputError("Form needs dates and competitors. Choose those columns, or switch form off.")
    if sheet.time_of_day and len(sheet.marks) < 2:
        raise InputError("Times of day need at least two marks. Choose more columns with times.")
    if len(sheet.marks) > MOST_MARKS:
        raise InputError(f"There are {len(sheet.marks):,} marks. Keep at most {MOST_MARKS:,}.")
    timing.check_marks(sheet)
