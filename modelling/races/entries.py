"""A table of races, read as its `Sheet` says: who raced whom, when, with what times and what result."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.numerics import Floats, Ints, Mask
from modelling.races import finishing, identities, timing
from modelling.races.fields import column_medians, field_any, field_median
from modelling.races.form import pre_race_form
from modelling.races.specification import Sheet
from modelling.roles.splits_columns import other_times
from modelling.wording.phrases import counted

MOST_MARKS = 1_000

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


@dataclass(frozen=True, eq=False)
class Entries:
    """One row for each competitor in each race, or for each head-to-head without times. All parts share that order."""

    sheet: Sheet
    table: pd.DataFrame  # the user's own columns
    about: pd.DataFrame  # the columns of `identities.identities` and `finishing.results`, and `wrong`
    times: Floats  # running seconds, (entries, marks)
    guessed: Mask  # the cells of `times` that the clock missed
    positions: Floats
    form: pd.DataFrame
    typical: Floats  # each mark's median time as written, by which a new race's are checked
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by the reason
    unread: tuple[str, ...] = ()  # columns that hold times and were not used

    @cached_property
    def race(self) -> Ints:
        return pd.factorize(self.about["race"])[0]

    @cached_property
    def races(self) -> list[str]:
        """Newest first."""
        firsts = self.about.drop_duplicates("race")
        return firsts.iloc[::-1].sort_values("day", ascending=False, kind="stable")["race"].tolist()

    @cached_property
    def appearances(self) -> pd.DataFrame:
        """`about`, followed in a table of head-to-heads by the same from the opponents' side."""
        about = self.about
        if not self.sheet.head_to_head:
            return about
        other = about.assign(competitor=about["opponent"], won=1 - about["won"], place=3 - about["place"])
        return pd.concat([about, other.assign(unnamed=not self.sheet.opponent)], ignore_index=True)

    @property
    def distances(self) -> Floats:
        return np.array([mark.distance for mark in self.sheet.marks])

    @cached_property
    def on_course(self) -> Mask:
        """(entries, marks): the marks before the finish at which the entry's race was timed."""
        before = self.distances < self.about["length"].to_numpy()[:, None]
        if self.sheet.has_finish_mark:
            before[:, -1] = False
        return np.asarray(before & field_any(~np.isnan(self.times), self.race))

    def take(self, rows: Ints) -> "Entries":
        table, about, form = (part.iloc[rows].reset_index(drop=True) for part in (self.table, self.about, self.form))
        arrays = {name: getattr(self, name)[rows] for name in ("times", "guessed", "positions")}
        return replace(self, table=table, about=about, form=form, **arrays)

    def of_race(self, race: str) -> "Entries":
        """In finishing order or, while it is unfinished, in the order on the course."""
        rows = np.flatnonzero(self.about["race"] == race)
        if not len(rows):
            raise InputError(f"There is no race '{race}'. Choose another.")
        timed = ~np.isnan(self.times[rows])
        latest = np.where(timed, self.times[rows], 0).max(axis=1, initial=0)
        order = np.lexsort((latest, -timed.sum(axis=1), self.about["place"].to_numpy()[rows]))
        return self.take(rows[order])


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
    entries = _settled(table.reset_index(drop=True), sheet, history, length)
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
        return _read(table, sheet, history, length)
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


def _read(table: pd.DataFrame, sheet: Sheet, history: Entries | None, length: float | None) -> Entries:
    left_out = {}
    if sheet.paired:
        table = identities.unfolded(table, sheet)
    elif sheet.head_to_head and (repeats := identities.mirrored(table, sheet)).any():
        table, left_out["Rows that repeat a race from the other side"] = table[~repeats], int(repeats.sum())
    about = identities.identities(table, sheet, new=history is not None)
    placed = about["race"].notna().to_numpy()
    if not placed.any():
        raise InputError("No row belongs to a race. Fill in the rows, with the name of the race in each.")
    table, about = table[placed].reset_index(drop=True), about[placed].reset_index(drop=True)
    entry = identities.number_entries(table, about, sheet)
    written = timing.read_marks(table, sheet, entry)
    left_out |= {"Rows that name no race": int((~placed).sum()), "Times at no known mark": written.unmarked}
    if sheet.long:
        table = identities.one_row_each(table, sheet, entry)
        about = about.iloc[np.unique(entry, return_index=True)[1]].reset_index(drop=True)

    race = pd.factorize(about["race"])[0]
    seconds, total = timing.from_the_start(written, sheet, race)
    typical = column_medians(seconds)
    if history is not None:
        known = dict(zip((mark.time for mark in history.sheet.marks), history.typical, strict=True))
        typical = np.array([known.get(mark.time, own) for mark, own in zip(sheet.marks, typical, strict=True)])
    elif sheet.marks:
        timing.check_pace(seconds, sheet)
        if sheet.time_of_day and np.isnan(written.start).all() and not sheet.outcome:
            timing.check_interval_start(seconds, race)
    running = timing.running_times(seconds, total, typical, sheet, race)
    if history is not None and race.max() == 0:
        _check_typed(seconds, typical, running.wrong, about, sheet)

    if sheet.head_to_head:
        results = _head_to_head_results(table, sheet, about)
    else:
        said = finishing.stated(table, sheet, about)
        results = finishing.results(sheet, running, said, about, history.about if history else None, length)
    return Entries(
        sheet=sheet,
        table=table,
        about=about.join(results).assign(wrong=np.asarray(running.wrong.any(axis=1))),
        times=running.times,
        guessed=running.guessed,
        positions=written.positions,
        form=pd.DataFrame(index=about.index),
        typical=typical,
        left_out={reason: count for reason, count in left_out.items() if count},
    )


def _head_to_head_results(table: pd.DataFrame, sheet: Sheet, about: pd.DataFrame) -> pd.DataFrame:
    won = np.full(len(table), np.nan)
    if sheet.outcome and sheet.outcome in table.columns:
        won = finishing.stated_winners(table, sheet.outcome, about)
    status = np.where(np.isnan(won), finishing.RACING, finishing.FINISHED)
    results = {"length": 1.0, "over": ~np.isnan(won), "finish": np.nan, "place": 2 - won, "status": status, "won": won}
    return pd.DataFrame(results).assign(estimated=False)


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


def _check_typed(seconds: Floats, typical: Floats, wrong: Mask, about: pd.DataFrame, sheet: Sheet) -> None:
    """A slip in a single new race can be mended on the spot, so it is refused rather than set aside."""
    off = np.abs(np.log(field_median(seconds, np.zeros(len(seconds), dtype=int)) / typical)) > np.log(timing.FAR_OFF)
    if sheet.course != "laps":
        wrong = wrong | (off & ~np.isnan(seconds))
    if wrong.any():
        row, mark = np.argwhere(wrong)[0]
        raise InputError(
            f"The time for {about['competitor'][row]} at {sheet.marks[mark].name} cannot be right: it reads as "
            f"{seconds[row, mark]:g} s, where {typical[mark]:.0f} s is typical. "
            f"Enter {'lap' if sheet.lap_times else 'running'} times, as 101.23 or 1:41.23."
        )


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
