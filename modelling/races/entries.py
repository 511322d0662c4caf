"""A table of races, read as its `Sheet` says: who raced whom, when, with what times and what result."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import labels_of
from modelling.numerics import Floats, Ints, Mask, Progress, silent
from modelling.races import timing
from modelling.races.form import pre_race_form
from modelling.races.specification import Sheet
from modelling.sequential.design import numbers, outcomes

UNNAMED = "Unnamed"
MOST_MARKS = 200


@dataclass(frozen=True, eq=False)
class Entries:
    """One row for each competitor in each race, or for each head-to-head. All parts share that order."""

    sheet: Sheet
    table: pd.DataFrame  # the user's own columns
    about: pd.DataFrame  # race, competitor, opponent, category, date, won, and flags for what was unusual
    times: Floats  # running seconds, (entries, marks)
    positions: Floats
    form: pd.DataFrame
    typical: Floats  # each mark's median time as written, by which a new race's are checked
    unplaced: int = 0  # rows that named no race

    @cached_property
    def race(self) -> Ints:
        return pd.factorize(self.about["race"])[0]

    def take(self, rows: Ints) -> "Entries":
        table, about, form = (part.iloc[rows].reset_index(drop=True) for part in (self.table, self.about, self.form))
        return replace(
            self, table=table, about=about, form=form, times=self.times[rows], positions=self.positions[rows]
        )

    def of_race(self, race: str) -> "Entries":
        rows = np.flatnonzero(self.about["race"] == race)
        if not len(rows):
            raise InputError(f"There is no race '{race}'. Choose another.")
        return self.take(rows)


def read_entries(
    table: pd.DataFrame, sheet: Sheet, progress: Progress = silent, history: Entries | None = None
) -> Entries:
    """Read the races to learn from or, given that `history`, new ones, which need no result, date or race name."""
    if history is None:
        _check(table, sheet)
    else:
        table = table.replace("", None).dropna(how="all")
    about = _identities(table.reset_index(drop=True), sheet)
    placed = about["race"].notna().to_numpy()
    if not placed.any():
        raise InputError("No row belongs to a race. Fill in the rows, with the name of the race in each.")
    table, about = table[placed].reset_index(drop=True), about[placed].reset_index(drop=True)
    entry = _number_entries(table, about, sheet)
    written, positions = timing.read_marks(table, sheet, entry)
    if sheet.long:
        # Only what stays the same from mark to mark can be said of an entry as a whole.
        steady = [column for column, most in table.groupby(entry).nunique().max().items() if most <= 1]
        table, about = table[steady].groupby(entry).first(), about.groupby(entry).first()

    typical = timing.typical_times(written) if history is None else history.typical
    if sheet.marks and history is None:
        timing.check_pace(typical, sheet)
    race = pd.factorize(about["race"])[0]
    times, wrong = timing.running_times(written, typical, sheet.lap_times)
    if history and wrong.any():
        row, mark = np.argwhere(wrong)[0]
        raise InputError(
            f"The time for {about['competitor'][row]} at {sheet.marks[mark].name} cannot be right: it reads as "
            f"{written[row, mark]:g} s, where {typical[mark]:.0f} s is typical. "
            f"Enter {'lap' if sheet.lap_times else 'running'} times, as 101.23 or 1:41.23."
        )
    times, missed = timing.fill_missed(times, race)
    about = about.assign(
        won=_results(table, sheet, times, wrong, race),
        drawn=_margins(table, sheet) == 0,
        wrong=np.asarray(wrong.any(axis=1)),
        missed=np.asarray(missed.any(axis=1)),
    )

    form = pd.DataFrame(index=about.index)
    if sheet.form:
        past = (about, times) if history is None else (history.about, history.times)
        form = pre_race_form(past[0].assign(time=past[1][:, -1]), about, progress, undated_last=history is not None)
    return Entries(sheet, table, about, times, positions, form, typical, int((~placed).sum()))


def _check(table: pd.DataFrame, sheet: Sheet) -> None:
    named = sheet.race, sheet.competitor, sheet.opponent, sheet.outcome, sheet.date, sheet.category, sheet.qualifying
    require_columns(table, [column for column in (*named, sheet.opponent_score) if column])
    if not sheet.head_to_head and not sheet.race:
        raise InputError("No column is chosen to say which race each row belongs to. Choose one.")
    if not sheet.outcome and not (sheet.marks and sheet.finish_timed):
        raise InputError("Nothing says who won. Choose an outcome column, or marks that end at the finish.")
    if sheet.head_to_head and sheet.marks:
        raise InputError("A timing sheet needs a row for each competitor. Remove the marks, or change what a row is.")
    if sheet.long and not (sheet.competitor and sheet.marks):
        raise InputError("A sheet with a row for each mark needs a competitor column and marks. Choose them.")
    if sheet.form and not (sheet.date and sheet.competitor and sheet.marks):
        raise InputError("Form needs dates, competitors and times. Choose those columns, or switch form off.")
    if len(sheet.marks) > MOST_MARKS:
        raise InputError(f"There are {len(sheet.marks):,} marks. Keep at most {MOST_MARKS}.")
    timing.check_marks(sheet)


def _identities(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    def labels(column: str | None, otherwise: object) -> pd.Series:
        if column not in table.columns:
            return pd.Series(otherwise, index=table.index, dtype="str")
        return labels_of(table[column]).replace("", None)

    competitor, opponent = labels(sheet.competitor, None), labels(sheet.opponent, None)
    race, category = labels(sheet.race, "New race"), labels(sheet.category, "").fillna("")
    written = table[sheet.date] if sheet.date in table.columns else labels(None, None)
    date = pd.to_datetime(
        written if written.dtype.kind == "M" else labels_of(written), format="ISO8601", errors="coerce"
    )
    if len(unread := written[date.isna() & written.notna()]):
        raise InputError(f"'{sheet.date}' holds '{unread.iloc[0]}', which is not a date. Write it as 2014-08-31.")
    date = date.dt.tz_localize(None).dt.normalize()
    if sheet.head_to_head and sheet.race not in table.columns:
        race = _pairings(competitor, opponent, date)
    # "Final" in two classes, or on two days, is two races.
    for part in (category.replace("", None), date.dt.strftime("%Y-%m-%d")):
        race = race.where(part.isna() | (part.groupby(race).transform("nunique") < 2), race + ", " + part)
    return pd.DataFrame(
        {"race": race, "competitor": competitor, "opponent": opponent, "category": category, "date": date}
    ).assign(unnamed=competitor.isna())


def _pairings(competitor: pd.Series, opponent: pd.Series, date: pd.Series) -> pd.Series:
    """Names for head-to-heads that have none: "Ann v Bea, 2014-08-31", numbered where that is not enough."""
    numbered = pd.Series([f"Race {row + 1}" for row in range(len(date))], index=date.index, dtype="str")
    names = competitor + " v " + opponent + (", " + date.dt.strftime("%Y-%m-%d")).fillna("")
    return names.mask(names.duplicated(keep=False), numbered + ": " + names).fillna(numbered)


def _number_entries(table: pd.DataFrame, about: pd.DataFrame, sheet: Sheet) -> Ints:
    """Which entry each row belongs to. Gives the unnamed a name in `about`, and refuses repeats."""
    if sheet.head_to_head:
        if len(twice := about["race"][about["race"].duplicated()]):
            raise InputError(
                f"The race '{twice.iloc[0]}' has more than one row. If each is a competitor's, change what a row is."
            )
        about.fillna({"competitor": "Reference competitor", "opponent": "Opponent"}, inplace=True)
        return np.arange(len(about))
    if sheet.long:
        require_columns(table, [sheet.long.mark])
    slot = about[["race", "competitor"]].assign(mark=table[sheet.long.mark] if sheet.long else 0)
    turn = slot.groupby(list(slot.columns), dropna=False).cumcount()
    if len(twice_in := about[(turn > 0) & ~about["unnamed"]]):
        raise InputError(
            f"'{twice_in['competitor'].iloc[0]}' appears twice in the race '{twice_in['race'].iloc[0]}'. "
            "Remove the repeated row, or choose columns that tell races and competitors apart."
        )
    about["competitor"] = about["competitor"].fillna(f"{UNNAMED} " + (turn + 1).astype("str"))
    if not sheet.long:
        return np.arange(len(about))
    return np.asarray(about.groupby(["race", "competitor"], sort=False).ngroup())


def _margins(table: pd.DataFrame, sheet: Sheet) -> Floats:
    """The competitor's score less the opponent's, where the sheet has both."""
    if sheet.outcome and sheet.opponent_score and {sheet.outcome, sheet.opponent_score} <= set(table.columns):
        return numbers(table, sheet.outcome) - numbers(table, sheet.opponent_score)
    return np.full(len(table), np.nan)


def _results(table: pd.DataFrame, sheet: Sheet, times: Floats, wrong: Mask, race: Ints) -> Floats:
    """1 for each winner, both in a dead heat; 0 for the beaten; NaN throughout a race whose winner is unknown."""
    if sheet.outcome and sheet.outcome in table.columns:
        if sheet.opponent_score:
            margins = _margins(table, sheet)
            return np.where(np.abs(margins) > 0, margins > 0, np.nan)
        if sheet.head_to_head:
            return outcomes(table, sheet.outcome)
        places = numbers(table, sheet.outcome)
        won = (places if (places != 0).all() else outcomes(table, sheet.outcome)) == 1
    elif sheet.marks and sheet.finish_timed:
        doubtful = wrong.any(axis=1) & np.isnan(times[:, -1])
        won = (times[:, -1] <= timing.field_best(times[:, -1], race) + 1e-6) & (np.bincount(race, doubtful)[race] == 0)
    else:
        won = np.zeros(len(race), dtype=bool)
    return np.where(np.bincount(race, won)[race] > 0, won, np.nan)
