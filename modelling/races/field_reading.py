"""A table of the competitors in races, with any times, in whichever layout it has."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Mask
from modelling.races import finishing, identities, timing
from modelling.races.entries import Entries
from modelling.races.fields import column_medians, field_median
from modelling.races.specification import Sheet


def read_fields(given: pd.DataFrame, sheet: Sheet, history: Entries | None, length: float | None) -> Entries:
    # Every layout becomes a row for each entry, beside its times as they were written.
    if sheet.paired:
        given = identities.unfolded(given, sheet)
    table, about = identities.in_a_race(given, sheet, new=history is not None)
    entry = identities.number_entries(table, about, sheet)
    written = timing.read_marks(table, sheet, entry)
    left_out = {identities.NO_RACE: len(given) - len(table), "Times at no known mark": written.unmarked}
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
