"""Steps after which a row is something else."""

from typing import ClassVar

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import in_order, label_text, labels_of
from modelling.roles.meaning import Roles, Score, columns_in
from modelling.tables import limits
from modelling.tables.attrs import kind_of, units_of
from modelling.tables.football import by_team, sides_of
from modelling.tables.steps.step import Done, Setting, Step, group_numbers, require_new, require_numbers
from modelling.wording.phrases import counted, listed, quoted

SUMMARIES = {
    "mean": "average",
    "sum": "total",
    "min": "lowest",
    "max": "highest",
    "median": "median",
    "std": "sd",
    "count": "count",
    "first": "first",
    "last": "last",
}
"""pandas' name for each summary, and the word that goes before a column's name."""


class Summarise(Step, frozen=True):
    """A row for each group, with its number of rows and a column such as `lowest_mark` for each summary."""

    by: tuple[str, ...]
    summaries: tuple[tuple[str, str], ...] = ()  # (column, a key of SUMMARIES)
    into: str = ""  # a new table; otherwise the summary takes this table's place

    reshapes: ClassVar[bool] = True

    @property
    def target(self) -> str:
        return self.into or self.table

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.by, *(column for column, _ in self.summaries))

    @property
    def renames(self) -> dict[str, str]:
        alike = [(column, how) for column, how in self.summaries if how not in ("count", "std")]
        return {column: _summary_name(column, how) for column, how in reversed(alike)}

    def describe(self, roles: Roles) -> str:
        figures = (
            listed([f"{SUMMARIES.get(how, how)} {column}" for column, how in self.summaries]) or "the rows counted"
        )
        return f"For each {listed(self.by)}: {figures}{f', as the table {self.into}' if self.into else ''}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if not self.by:
            raise InputError("Choose the columns that make a group, such as the athlete and the season.")
        if self.into in setting.tables:
            raise InputError(f"There is already a table called '{self.into}'. Give the new one another name.")
        for column, how in self.summaries:
            if how not in SUMMARIES:
                raise InputError(f"'{how}' is not a summary. Choose from {quoted(SUMMARIES, 9)}.")
            if how not in ("count", "first", "last") and (
                how not in ("min", "max") or kind_of(table, column) != "date"
            ):
                require_numbers(table, column)
        require_new(self.by, *(_summary_name(column, how) for column, how in self.summaries))

        numbers = group_numbers(table, self.by)
        summary = table[list(self.by)].take(np.unique(numbers, return_index=True)[1]).reset_index(drop=True)
        groups, units = table.groupby(numbers), {}
        for column, how in self.summaries:
            name = _summary_name(column, how)
            summary[name] = groups[column].sum(min_count=1) if how == "sum" else groups[column].agg(how)
            units[name] = "" if how == "count" else units_of(table).get(column, "")
        if "rows" not in summary.columns:
            summary["rows"], units["rows"] = np.bincount(numbers), ""
        return Done(summary, units=units)


class Lengthen(Step, frozen=True):
    """Wide to long: each of `columns` becomes a row, with its name in one new column and its value in another."""

    columns: tuple[str, ...]
    names_to: str = "name"
    values_to: str = "value"

    reshapes: ClassVar[bool] = True

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    def describe(self, roles: Roles) -> str:
        return f"Turn {listed(self.columns)} into rows of {self.names_to} and {self.values_to}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if len(set(self.columns)) < 2:
            raise InputError("Choose two or more columns to turn into rows.")
        rest = table.drop(columns=list(self.columns))
        require_new(rest.columns, self.names_to, self.values_to)
        held = [name for name in self.columns if table[name].notna().any()] or list(self.columns)
        kinds = {kind_of(table, name).replace("time", "number"): name for name in held}
        if len(kinds) > 1:
            raise InputError(f"{quoted(kinds.values())} hold different types of value. Change their types to one.")
        size, width = len(table), len(self.columns)
        limits.check_shape(size * width, len(rest.columns) + 2, "the long table")

        rows, which = np.divmod(np.arange(size * width), width)
        nothing = table[held[0]].iloc[:0].reindex(table.index)
        values = pd.concat([table[name] if name in held else nothing for name in self.columns], ignore_index=True)
        long = rest.take(rows).reset_index(drop=True)
        long[self.names_to] = pd.array(self.columns, dtype="str").take(which)
        long[self.values_to] = values.array.take(which * size + rows)
        units = {units_of(table).get(name, "") for name in held}
        unit = "time" if "time" in units else min(units)  # a split under a minute is read as a plain number
        return Done(long, units={self.names_to: "", self.values_to: unit})


class Widen(Step, frozen=True):
    """Long to wide: a row for each group of `by`, with a column of `values` for each label in `names`."""

    by: tuple[str, ...]
    names: str
    values: str

    reshapes: ClassVar[bool] = True

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.by, self.names, self.values)

    def describe(self, roles: Roles) -> str:
        return f"A row for each {listed(self.by)}, with a column of {self.values} for each {self.names}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if not self.by or len(set(self.needs)) < len(self.needs):
            raise InputError("Choose different columns for the rows, the new columns' names and their values.")
        named = table[table[self.names].notna()]
        if named.empty:
            raise InputError(f"'{self.names}' has no values. Choose another column to name the new ones.")
        limits.check("columns", named[self.names].nunique(), "the wide table")
        labels = labels_of(named[self.names])
        order = in_order(labels.unique())
        rows, columns = group_numbers(named, self.by), pd.Index(order).get_indexer(pd.Index(labels))
        limits.check_shape(int(rows.max()) + 1, len(self.by) + len(order), "the wide table")

        # Each cell of the wide table notes the row that fills it.
        source = np.full((len(order), rows.max() + 1), -1)
        source[columns, rows] = np.arange(len(named))
        clashes = np.flatnonzero(source[columns, rows] != np.arange(len(named)))
        if len(clashes):
            example = ", ".join(label_text(named[name].iloc[clashes[0]]) for name in (*self.by, self.names))
            raise InputError(
                f"Several rows belong in one cell, such as {example}. Add a column that tells them apart, "
                "or summarise them first."
            )
        wordy = all(label[:1].isalpha() for label in order)
        titles = order if wordy else [f"{self.values}_{label}" for label in order]
        require_new(self.by, *titles)
        values = named[self.values].reset_index(drop=True)
        spread = {title: values.reindex(cells).array for title, cells in zip(titles, source, strict=True)}
        groups = named[list(self.by)].take(np.unique(rows, return_index=True)[1]).reset_index(drop=True)
        lost = len(table) - len(named)
        return Done(
            pd.concat([groups, pd.DataFrame(spread)], axis=1),
            warnings=[f"{counted(lost, 'row')} with no '{self.names}' left out of the wide table."] if lost else (),
            units=dict.fromkeys(titles, units_of(table).get(self.values, "")),
        )


class Sides(Step, frozen=True):
    """A row for each team in each match."""

    home: str
    away: str
    home_score: Score
    away_score: Score
    scored: str = "goals"  # the name of the team's own score
    venue: str | None = None
    home_first: bool = True

    reshapes: ClassVar[bool] = True

    @classmethod
    def of(cls, roles: Roles, table: str = "") -> "Sides":
        home, away, home_score, away_score = sides_of(roles)
        return cls(
            table=table,
            home=home,
            away=away,
            home_score=home_score,
            away_score=away_score,
            scored=roles.score_unit,
            venue=roles.venue,
            home_first=roles.home_first,
        )

    @property
    def needs(self) -> tuple[str, ...]:
        return columns_in((self.home, self.away, self.home_score, self.away_score, self.venue))

    def describe(self, roles: Roles) -> str:
        return "A row for each team in each match"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        limits.check_shape(2 * len(table), len(table.columns), "the table of teams")
        roles = Roles(
            row="match",
            who=self.home,
            against=self.away,
            score=self.home_score,
            score_against=self.away_score,
            venue=self.venue,
            home_first=self.home_first,
        )
        return Done(by_team(table, roles, self.scored))


def _summary_name(column: str, how: str) -> str:
    return f"{SUMMARIES.get(how, how)}_{column}"
