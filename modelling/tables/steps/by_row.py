"""Steps that leave rows out."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import label_text, labels_of
from modelling.roles.meaning import Roles
from modelling.tables.repeats import repeated_rows
from modelling.tables.steps.step import Done, Setting, Step, group_numbers, require_numbers
from modelling.wording.phrases import listed


class Filter(Step, frozen=True):
    """Keeps the rows whose `column` is one of `labels`, or else lies from `low` to `high` (numbers or ISO dates).

    A missing value is among those rows only if `blank` is set.
    """

    column: str
    labels: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None
    exclude: bool = False  # leave those rows out instead
    blank: bool = False

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, roles: Roles) -> str:
        measure = roles.measure(self.column)
        ends = []
        for word, end in (("from", self.low), ("up to", self.high)):
            if isinstance(end, float | int) and (measure.unit == "time" or measure.is_percentage):
                ends.append(f"{word} {measure.figure(end)}")
            elif end is not None:
                ends.append(f"{word} {label_text(end)}")
        picked = [listed(self.labels) or " ".join(ends), "blank" if self.blank else ""]
        return f"{'Leave out' if self.exclude else 'Keep'} {self.column} {' or '.join(filter(None, picked))}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        column = table[self.column]
        if self.labels:
            picked = labels_of(column).isin(self.labels)
        elif self.low is not None or self.high is not None:
            picked = self._within(column)
        elif self.blank:
            picked = column.isna()
        else:
            raise InputError(f"The filter on '{self.column}' has no labels and no range. Choose some.")
        if self.blank:
            picked |= column.isna()
        keep = ~picked if self.exclude else picked
        if not keep.any():
            raise InputError(f"No row is left by the filter on '{self.column}'. Widen it, or remove another.")
        return Done(table[keep], left_out=f"by the filter on '{self.column}'")

    def _within(self, column: pd.Series) -> pd.Series:
        dated = column.dtype.kind == "M"
        ends = [end for end in (self.low, self.high) if end is not None]
        if column.dtype.kind == "O" or any(isinstance(end, str) != dated for end in ends):
            raise InputError(f"The range of the filter on '{self.column}' does not suit that column's type. Edit it.")
        values = column.dt.normalize() if dated else column
        try:
            low, high = (pd.Timestamp(end) if isinstance(end, str) else end for end in (self.low, self.high))
        except ValueError as error:
            raise InputError(f"The filter on '{self.column}' needs dates such as 2024-01-31. Edit it.") from error
        return values.between(values.min() if low is None else low, values.max() if high is None else high)


class DropRepeats(Step, frozen=True):
    """Keeps the first of the rows that agree in `columns`, or else in every column."""

    columns: tuple[str, ...] = ()

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    def describe(self, roles: Roles) -> str:
        if self.columns:
            return f"Keep the first row for each {listed(self.columns)}"
        return "Leave out repeated rows"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        compared = table[list(self.columns)] if self.columns else table
        return Done(table[~repeated_rows(compared)], left_out="repeating an earlier row")


class KeepBest(Step, frozen=True):
    """Keeps each group's whole row with the lowest or highest `column`, such as a season best with its date."""

    by: tuple[str, ...]
    column: str
    lowest: bool

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.by, self.column)

    def describe(self, roles: Roles) -> str:
        best = "lowest" if self.lowest else "highest"
        return f"Keep the row with the {best} {self.column} for each {listed(self.by)}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if not self.by:
            raise InputError("Choose the columns that make a group, such as the athlete and the season.")
        require_numbers(table, self.column)
        known = table[self.column].notna().to_numpy()
        if not known.any():
            raise InputError(f"'{self.column}' has no values. Choose another column.")
        groups = table[self.column][known].groupby(group_numbers(table, self.by)[known], sort=False)
        best = groups.idxmin() if self.lowest else groups.idxmax()
        return Done(table.loc[np.sort(best)], left_out=f"without their group's best '{self.column}'")
