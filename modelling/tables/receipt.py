"""What happened to the data on its way in."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.labels import in_order, labels_of
from modelling.tables.checks import impossible_values
from modelling.tables.preparation import KINDS
from modelling.wording.phrases import counted, listed


@dataclass
class Log:
    """Filled in by each step of reading and preparing."""

    files: list[tuple[str, int]] = field(default_factory=list)  # name, rows read below its header
    sheets: dict[str, list[str]] = field(default_factory=dict)  # workbook: every sheet that holds something
    sheets_read: list[tuple[str, str]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # reason: rows
    merged: list[tuple[str, str, str, int]] = field(default_factory=list)  # column, spelling, label, rows
    kinds: dict[str, str] = field(default_factory=dict)  # of the files' own columns
    rows_added: int = 0  # by giving each team a row
    warnings: list[str] = field(default_factory=list)  # could change a result
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Receipt:
    """Rows read, plus rows added by giving each team its own, less rows left out, are the rows kept."""

    table: pd.DataFrame
    log: Log

    @property
    def rows_read(self) -> int:
        return sum(rows for _, rows in self.log.files)

    @property
    def rows_left_out(self) -> int:
        return self.log.left_out.total()

    @property
    def rows_kept(self) -> int:
        return len(self.table)

    @property
    def headline(self) -> str:
        """ "3,124 rows: 3 leagues, 7 seasons and 84 teams"."""
        nouns = {"home_team": "team"} | {noun: noun for noun in ("league", "season", "team", "race", "crew", "rider")}
        counts = {
            nouns[name.lower()]: self.table[name].nunique() for name in self.table.columns if name.lower() in nouns
        }
        parts = [counted(number, noun) for noun, number in counts.items()] or [counted(self.table.shape[1], "column")]
        return f"{counted(self.rows_kept, 'row')}: {listed(parts)}"

    @property
    def account(self) -> str:
        """Where every row went."""
        text = f"Read {counted(self.rows_read, 'row')} from {counted(len(self.log.files), 'file')}"
        if self.log.rows_added:
            text += f" and added {self.log.rows_added:,} to give each team its own"
        reasons = "; ".join(f"{rows:,} {reason}" for reason, rows in self.log.left_out.items() if rows)
        return f"{text}. Left out: {reasons}." if reasons else f"{text}. None was left out."

    @cached_property
    def repeats(self) -> int:
        """Rows that equal an earlier one in every column."""
        mixed = np.zeros(len(self.table), np.uint64)  # a hash of a row's numbers rules out most rows cheaply
        for _, column in self.table.select_dtypes("number").items():
            mixed += (column.to_numpy(float) + 0.0).view(np.uint64)
            mixed ^= mixed >> np.uint64(32)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        ranked = np.sort(mixed)
        return int(self.table[np.isin(mixed, ranked[1:][ranked[1:] == ranked[:-1]])].duplicated().sum())

    @cached_property
    def warnings(self) -> list[str]:
        """What could change a result."""
        repeated = f"{counted(self.repeats, 'row')} with the same values as an earlier row: each is counted again."
        return [*self.log.warnings, *impossible_values(self.table), *([repeated] if self.repeats else [])]

    @property
    def notes(self) -> list[str]:
        spellings = f"{counted(len(self.log.merged), 'other spelling')} of a label joined to the commonest one."
        return [*self.log.notes, *([spellings] if self.log.merged else [])]

    @property
    def files(self) -> pd.DataFrame:
        return pd.DataFrame(self.log.files, columns=["File", "Rows read"])

    @property
    def merged(self) -> pd.DataFrame:
        return pd.DataFrame(self.log.merged, columns=["Column", "Written as", "Read as", "Rows"])

    def kind(self, column: str) -> str:
        """The column's key in `KINDS`."""
        plain = {"O": "label", "M": "date"}.get(self.table[column].dtype.kind, "number")
        return "time" if plain == "number" and self.log.kinds.get(column) == "time" else plain

    @cached_property
    def columns(self) -> pd.DataFrame:
        """Each column's type, missing values and range."""
        rows = [
            (name, KINDS[self.kind(str(name))], int(column.isna().sum()), _extent(column))
            for name, column in self.table.items()
        ]
        return pd.DataFrame(rows, columns=["Column", "Type", "Missing", "Values"])

    @cached_property
    def missing_by_season(self) -> pd.DataFrame:
        """Missing values in each season (of each league), for the columns and seasons that have any."""
        by = [name for name in self.table.columns if name.lower() in ("league", "season", "year")][:2]
        gaps = [name for name in self.columns.query("Missing > 0")["Column"] if name not in by]
        if not by or not gaps:
            return pd.DataFrame()
        groups = self.table[gaps].isna().groupby([labels_of(self.table[name]) for name in by])
        counts = groups.sum()
        counts.insert(0, "Rows in all", groups.size(), allow_duplicates=True)
        return counts[counts.iloc[:, 1:].any(axis=1)].reset_index()


def _extent(column: pd.Series) -> str:
    if column.isna().all():
        return ""
    if column.dtype.kind == "M":
        return f"{column.min():%d %b %Y} to {column.max():%d %b %Y}"
    if column.dtype.kind != "O":
        return f"{column.min():.6g} to {column.max():.6g}"
    labels = column.dropna().unique()
    examples = ", ".join(label[:30] for label in in_order(labels[:200])[:3])
    return f"{counted(len(labels), 'label')}: {examples}{', …' if len(labels) > 3 else ''}"
