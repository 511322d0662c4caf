"""Sets beside each team's row what the other team in its match did."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Ints
from modelling.roles.meaning import Roles
from modelling.tables import limits
from modelling.tables.attrs import units_of
from modelling.tables.steps.step import Done, Setting, Step, group_numbers, require_new
from modelling.wording.phrases import counted, listed, quoted

OPPONENT = "Opponent"
_FIRST_ROWS = 100


class Opponents(Step, frozen=True):
    """For a table with two rows a match. The other row's `team` is the opponent, and its figures come along."""

    match: tuple[str, ...]
    team: str

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.match, self.team)

    def describe(self, roles: Roles) -> str:
        return f"Bring in the other {self.team}'s figures, for each {listed(self.match)}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if not self.match:
            raise InputError("No column is chosen to name a match. Choose one.")
        match, rows = group_numbers(table, self.match), np.arange(len(table))
        paired = (np.bincount(match)[match] == 2) & table[list(self.match)].notna().all(axis=1).to_numpy()
        if not paired.any():
            raise InputError(f"No two rows, and only two, agree in {quoted(self.match)}. Choose other columns.")
        # The numbers of a match's two rows add up to the same total, so each gives the other.
        others = np.where(paired, np.bincount(match, rows)[match].astype(int) - rows, -1)
        here, there = rows[paired], others[paired]
        figures = table.select_dtypes("number").drop(columns=list(self.needs), errors="ignore")
        names = {name: f"{OPPONENT} {name}" for name in figures if not _agree(table[name], table[name], here, there)}
        if not any(_agree(table[name], table[self.team], here, there) for name in table):
            names = {self.team: OPPONENT} | names
        require_new(table.columns, *names.values())
        limits.check_shape(len(table), len(table.columns) + len(names), "the table with opponents")
        brought = table[list(names)].reset_index(drop=True).reindex(others).set_axis(table.index).rename(columns=names)
        alone = int((~paired).sum())
        return Done(
            pd.concat([table, brought], axis=1),
            warnings=[f"No opponent for {counted(alone, 'row')}: the match does not have two."] if alone else [],
            units={names[name]: unit for name, unit in units_of(table).items() if name in names},
        )


def _agree(ours: pd.Series, theirs: pd.Series, here: Ints, there: Ints) -> bool:
    """Whether `ours` in each row of `here` is `theirs` in the row of `there`. Two gaps agree."""
    # Most columns differ within their first rows, which spares reading the rest.
    for part in (slice(_FIRST_ROWS), slice(None)):
        if not pd.Index(ours.take(here[part]).to_numpy()).equals(pd.Index(theirs.take(there[part]).to_numpy())):
            return False
    return True
