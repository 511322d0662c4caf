"""What happened to a table on its way in."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from modelling.labels import in_order, labels_of
from modelling.roles.meaning import Roles
from modelling.tables.attrs import kind_of
from modelling.tables.expressions.syntax import written
from modelling.tables.impossible import impossible_values
from modelling.tables.log import Log
from modelling.tables.options import KINDS
from modelling.tables.repeats import repeated_rows
from modelling.tables.steps import AnyStep, Compute, DropRepeats
from modelling.tables.steps.step import Done
from modelling.wording.figures import clock
from modelling.wording.phrases import counted, listed, sentences


@dataclass(frozen=True, eq=False)
class Stage:
    """A step that has been taken."""

    step: AnyStep
    rows_before: int
    done: Done

    @property
    def outcome(self) -> str:
        rows = len(self.done.table)
        change = f"{self.rows_before:,} → {counted(rows, 'row')}." if rows != self.rows_before else ""
        return sentences(change, self.done.remark)


@dataclass(frozen=True, eq=False)
class Receipt:
    table: pd.DataFrame
    roles: Roles
    log: Log
    stages: tuple[Stage, ...] = ()

    @property
    def rows_read(self) -> int:
        return sum(file.rows for file in self.log.files)

    @property
    def left_out(self) -> Counter[str]:
        """Rows by the reason for which they were left out."""
        rows = Counter(self.log.left_out)
        for stage in self.stages:
            if stage.done.left_out:
                rows[stage.done.left_out] += stage.rows_before - len(stage.done.table)
        return +rows

    @property
    def rows_kept(self) -> int:
        return len(self.table)

    @cached_property
    def headline(self) -> str:
        """ "3,124 rows: 3 leagues, 7 seasons and 84 teams"."""
        roles, table = self.roles, self.table
        parts = []
        if roles.competition:
            parts.append(counted(table[roles.competition].nunique(), self._noun(roles.competition, "competition")))
        if roles.season:
            parts.append(counted(table[roles.season].nunique(), "season"))
        if roles.contest and roles.has_races:
            naming = list(dict.fromkeys(filter(None, [roles.contest, roles.when, roles.competition])))
            parts.append(counted(len(table[naming].dropna(subset=roles.contest).drop_duplicates()), "race"))
        if sides := [name for name in (roles.who, roles.against) if name]:
            names = {label for name in sides for label in table[name].dropna().unique()}
            in_teams = roles.row in ("match", "side", "event")
            side = "player" if self.roles.people else "team"
            parts.append(counted(len(names), side if in_teams else self._noun(sides[0], "competitor")))
        rows = counted(self.rows_kept, "row")
        return f"{rows}: {listed(parts)}" if parts else f"{rows} and {counted(table.shape[1], 'column')}"

    def _noun(self, column: str, otherwise: str) -> str:
        """The column's name, if it is one word that can be counted."""
        name = self.roles.name(column).lower()
        return (
            name.removesuffix("s")
            if name.isalpha() and len(name) > 3 and not name.endswith(("id", "ss", "name"))
            else otherwise
        )

    @property
    def account(self) -> str:
        """Where every row went."""
        read = ""
        if self.log.files:
            books = Counter(book for book, _ in self.log.sheets_read)
            sheets = sum(count for count in books.values() if count > 1)
            files = len(self.log.files) - sheets
            sources = [counted(number, noun) for number, noun in ((files, "file"), (sheets, "sheet")) if number]
            read = f"Read {counted(self.rows_read, 'row')} from {listed(sources)}."
        reasons = "; ".join(f"{rows:,} {reason}" for reason, rows in self.left_out.items())
        if any(not stage.done.left_out and stage.rows_before != len(stage.done.table) for stage in self.stages):
            left_out = f"Left out: {reasons}." if reasons else ""
            return sentences(read, left_out, f"The steps on Prepare make {counted(self.rows_kept, 'row')} of them.")
        return sentences(read, f"Left out: {reasons}." if reasons else "None was left out.")

    @cached_property
    def repeats(self) -> int:
        """Rows that equal an earlier one in every column."""
        return int(repeated_rows(self.table).sum())

    @cached_property
    def doubtful_times(self) -> dict[str, str]:
        """A warning for each column in which a spreadsheet may have taken minutes and seconds for hours and minutes.

        Every time is then a whole number of minutes. So are starting times, but those keep to round figures.
        """
        found = {}
        for name in self.table.attrs.get("times", ()):
            seconds = self.table[name].dropna()
            if seconds.max() >= 3600 and not (seconds % 60).any() and (seconds % 300 > 0).mean() > 0.3:
                found[name] = (
                    f"Every time in '{name}' is whole minutes, such as {clock(seconds.iloc[0])}. If that was typed as "
                    f"{clock(seconds.iloc[0] / 60, decimals=0)}, a spreadsheet took minutes for hours: divide by 60."
                )
        return found

    @cached_property
    def warnings(self) -> list[str]:
        """What could change a result."""
        found = [*self.log.warnings, *(warning for stage in self.stages for warning in stage.done.warnings)]
        found += self.doubtful_times.values()
        found += impossible_values(self.table, self.roles)
        if self.repeats:
            found.append(
                f"{counted(self.repeats, 'row')} with the same values as an earlier row: each is counted again."
            )
        return found

    @property
    def cures(self) -> dict[str, AnyStep]:
        """Steps that answer a warning, by the words on their buttons."""
        cures: dict[str, AnyStep] = {
            f"Read '{name}' as minutes and seconds": Compute(name, f"{written(name)} / 60", replaces=True)
            for name in self.doubtful_times
        }
        if self.repeats:
            cures["Leave out the repeated rows"] = DropRepeats()
        return cures

    @property
    def notes(self) -> list[str]:
        if not self.log.merged:
            return self.log.notes
        return [
            *self.log.notes,
            f"{counted(len(self.log.merged), 'other spelling')} of a label joined to the commonest one.",
        ]

    @property
    def merged(self) -> pd.DataFrame:
        return pd.DataFrame(self.log.merged, columns=["Column", "Written as", "Read as", "Rows"])

    def first_rows(self, rows: int) -> pd.DataFrame:
        """With race times as a clock shows them."""
        top = self.table.head(rows)
        times = [name for name in top.columns if self.kind(name) == "time"]
        return top.assign(**{name: top[name].map(clock, na_action="ignore") for name in times})

    def kind(self, column: str) -> str:
        """The column's key in `KINDS`."""
        kind = kind_of(self.table, column)
        return "time" if kind == "number" and self.roles.measure(column).unit == "time" else kind

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's type, missing values and range."""
        rows = [
            (name, KINDS[self.kind(name)], int(self.table[name].isna().sum()), self._extent(name))
            for name in self.table.columns
        ]
        return pd.DataFrame(rows, columns=["Column", "Type", "Missing", "Values"])

    def _extent(self, name: str) -> str:
        column = self.table[name]
        if column.isna().all():
            return ""
        if self.kind(name) == "date":
            return f"{column.min():%d %b %Y} to {column.max():%d %b %Y}"
        if self.kind(name) == "time":
            return f"{clock(column.min())} to {clock(column.max())}"
        if self.kind(name) == "number":
            return f"{column.min():.7g} to {column.max():.7g}"
        labels = column.dropna().unique()
        examples = ", ".join(label[:30] for label in in_order(labels[:200])[:3])
        return f"{counted(len(labels), 'label')}: {examples}{', …' if len(labels) > 3 else ''}"

    @cached_property
    def missing_by_season(self) -> pd.DataFrame:
        """Missing values in each season (of each competition), for the columns and seasons that have any."""
        by = list(dict.fromkeys(name for name in (self.roles.competition, self.roles.season) if name))
        gaps = [name for name in self.columns.query("Missing > 0")["Column"] if name not in by]
        if self.roles.season is None or not gaps:
            return pd.DataFrame()
        groups = self.table[gaps].isna().groupby([labels_of(self.table[name]) for name in by])
        counts = groups.sum()
        counts.insert(0, "Rows in all", groups.size(), allow_duplicates=True)
        return counts[counts.iloc[:, 1:].any(axis=1)].reset_index()
