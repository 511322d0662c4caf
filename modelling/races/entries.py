"""Races in one tidy form, whatever their table's layout: who raced whom, when, with what times and what result."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints, Mask
from modelling.races.fields import field_any
from modelling.races.specification import Sheet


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
