"""Earlier, running and rolling values within a unit, such as an athlete."""

from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api.indexers import BaseIndexer

from modelling.errors import InputError
from modelling.labels import in_order
from modelling.numerics import Floats, Ints
from modelling.roles.meaning import Roles
from modelling.tables.attrs import units_of
from modelling.tables.steps.shapes import SUMMARIES
from modelling.tables.steps.step import Done, Setting, Step, group_numbers, require_new, require_numbers, with_column
from modelling.wording.phrases import counted, listed, quoted

WINDOWS = {
    "lag": "An earlier value",
    "change": "The change",
    "running": "Running, so far",
    "rolling": "Rolling, over rows",
    "days": "Rolling, over days",
}
STATISTICS = {how: SUMMARIES[how] for how in ("mean", "sum", "min", "max", "count")}


class Window(Step, frozen=True):
    """Rows follow `order`, and otherwise the table. A row with no unit or no place in the order gets no value."""

    name: str
    column: str
    kind: str  # a key of WINDOWS
    within: tuple[str, ...] = ()
    order: str | None = None
    size: int = 1  # rows or days
    statistic: str = "mean"  # a key of STATISTICS
    before: bool = False  # whether this row, and any level with it in the order, stay out of its own window

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column, *self.within, *([self.order] if self.order else []))

    def describe(self, roles: Roles) -> str:
        rows = counted(self.size, "day" if self.kind == "days" else "row")
        figure = f"{STATISTICS.get(self.statistic)} {self.column}"
        if self.kind == "lag":
            text = f"{self.column}, {rows} earlier"
        elif self.kind == "change":
            text = f"the change in {self.column} since {rows} earlier"
        elif self.kind == "running":
            text = f"{figure} {'before this row' if self.before else 'so far'}"
        else:
            text = f"{figure} over the {rows} {'before' if self.before else 'up to'} this one"
        if self.within:
            text += f", for each {listed(self.within)}"
        if self.order:
            text += f", by {self.order}"
        return f"{self.name} = {text}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        self._check(table)
        moments = self._moments(table)
        units = group_numbers(table, self.within)
        placed = np.flatnonzero(~np.isnan(moments) & table[list(self.within)].notna().all(axis=1).to_numpy())
        if not len(placed):
            raise InputError(f"Every row has a blank in {quoted(self.needs[1:])}. Choose other columns.")

        # One clock runs through all the units, each starting after the last has ended, so one sort orders the rows.
        ticks, steps = np.unique(moments[placed], return_inverse=True)
        clock = units[placed] * len(ticks) + steps
        ranking = np.argsort(clock, kind="stable")
        rows, clock, steps = placed[ranking], clock[ranking], steps[ranking]
        unit_opens = clock - steps
        first = np.searchsorted(clock, unit_opens)
        at = np.arange(len(rows))

        values = table[self.column].take(rows).reset_index(drop=True)
        if self.kind in ("lag", "change"):
            earlier = values.reindex(np.where(at - self.size >= first, at - self.size, -1)).reset_index(drop=True)
            result = earlier if self.kind == "lag" else values - earlier
        else:
            end = np.searchsorted(clock, clock) if self.before else at + 1
            start = first
            if self.kind == "rolling":
                start = np.maximum(first, end - self.size)
            if self.kind == "days":
                last_day = ticks - 1 if self.before else ticks
                start = np.searchsorted(
                    clock, unit_opens + np.searchsorted(ticks, last_day - self.size, "right")[steps]
                )
            least = 0 if self.statistic in ("sum", "count") else 1
            windows = values.rolling(_Bounds(start=start, end=end), min_periods=least)
            result = windows.agg(cast(Any, self.statistic))

        counts = self.statistic == "count" and self.kind not in ("lag", "change")
        unit = "" if counts else units_of(table).get(self.column, "")
        return Done(with_column(table, self.name, result.set_axis(rows).reindex(table.index)), units={self.name: unit})

    def _check(self, table: pd.DataFrame) -> None:
        require_new(table.columns, self.name)
        if self.kind not in WINDOWS or self.statistic not in STATISTICS:
            raise InputError(f"Choose a kind from {quoted(WINDOWS, 5)}, and a statistic from {quoted(STATISTICS, 5)}.")
        if not 1 <= self.size <= 1_000_000:
            raise InputError("The number of rows or days must be from 1 to 1,000,000. Change it.")
        if self.kind != "lag":
            require_numbers(table, self.column)
        if self.kind == "days" and (self.order is None or table[self.order].dtype.kind == "O"):
            raise InputError("A window of days needs the rows in order of a date or a day number. Choose that column.")

    def _moments(self, table: pd.DataFrame) -> Floats:
        """Each row's place in the order, in days if it is a date, or NaN."""
        if self.order is None:
            return np.arange(len(table), dtype=float)
        column = table[self.order]
        if column.dtype.kind == "O":
            ranks = pd.Index(in_order(column.dropna().unique())).get_indexer(pd.Index(column))
            return np.where(ranks >= 0, ranks, np.nan)
        if column.dtype.kind == "M":
            days = np.asarray((column - pd.Timestamp(0)) / pd.Timedelta(days=1), dtype=float)
            return np.floor(days) if self.kind == "days" else days
        return column.to_numpy(float)


class _Bounds(BaseIndexer):
    """Gives pandas each row's window, from `start` up to but not including `end`."""

    start: Ints
    end: Ints

    def get_window_bounds(
        self, num_values: int = 0, min_periods: Any = None, center: Any = None, closed: Any = None, step: Any = None
    ) -> tuple[Ints, Ints]:
        return self.start.astype(np.int64), self.end.astype(np.int64)
