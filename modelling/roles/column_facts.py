"""What can be seen of each column, from its name and from a sample of its values."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelling.labels import names_a_season

_SAMPLE_ROWS = 20_000
_SAMPLE_BLOCKS = 20
_LABELS_READ = 200
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|%")
_DATE = re.compile(r"(\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T].*)?")


def words_of(name: str) -> tuple[str, ...]:
    """ "HomeTeam", "home_team" and "Home team" as ("home", "team"). Figures are words of their own."""
    spaced = re.sub(r"(?<=[a-z]{4})id\b", " id", name.replace("xG", "Xg"))  # as in "raceid"
    return tuple(word.casefold() for word in _WORD.findall(spaced))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pd.Series  # the sampled rows, gaps included
    read_as_time: bool

    @cached_property
    def words(self) -> tuple[str, ...]:
        return words_of(self.name)

    @cached_property
    def values(self) -> pd.Series:
        return self.cells.dropna()

    @cached_property
    def uniques(self) -> frozenset[object]:
        return frozenset(self.values.drop_duplicates().tolist())

    @cached_property
    def distinct(self) -> int:
        return int(self.values.nunique())

    @cached_property
    def is_number(self) -> bool:
        return self.cells.dtype.kind in "iufb" and len(self.values) > 0

    @cached_property
    def numbers(self) -> np.ndarray:
        """With NaN for gaps."""
        return self.cells.to_numpy(dtype=float, na_value=np.nan)

    @cached_property
    def is_count(self) -> bool:
        """Whether it holds whole numbers from zero up, but for the odd slip."""
        if not self.is_number:
            return False
        known = self.values.to_numpy(dtype=float)
        return bool(np.mean((known >= 0) & (known == known.round())) > 0.995)

    @cached_property
    def is_date(self) -> bool:
        return len(self.values) > 0 and (self.cells.dtype.kind == "M" or self.share_like(_DATE) > 0.95)

    @cached_property
    def is_label(self) -> bool:
        return len(self.values) > 0 and not self.is_number and not self.is_date

    @cached_property
    def is_season(self) -> bool:
        """Whether it holds seasons such as 2017/18, or years."""
        if self.is_number:
            return self.is_count and self.within(1800, 2200)
        if not self.is_label:
            return False
        return all(map(names_a_season, self._some_labels))

    @cached_property
    def _some_labels(self) -> list[str]:
        return [str(value).strip() for value in self.values.unique()[:_LABELS_READ]]

    def share_like(self, pattern: re.Pattern[str]) -> float:
        """The share of its distinct labels that are written in this way."""
        if self.is_number or not self._some_labels:
            return 0.0
        return float(np.mean([bool(pattern.fullmatch(label)) for label in self._some_labels]))

    def within(self, low: float, high: float) -> bool:
        return self.is_number and bool(low <= self.values.min() and self.values.max() <= high)

    def says(self, words: Collection[str]) -> bool:
        """Whether its name holds any of the words."""
        return any(word in words for word in self.words)

    def correlation(self, other: "Column") -> float:
        """Of ranks, and 0 where there is none to be had."""
        both = pd.DataFrame({"own": self.numbers, "other": other.numbers}).dropna()
        if len(both) < 3 or both.nunique().min() < 2:
            return 0.0
        return float(np.corrcoef(both.rank().to_numpy().T)[0, 1])


class Columns:
    """A table's columns, with what the user has said of them. Each column is given at most one role."""

    def __init__(self, table: pd.DataFrame, told: dict[str, Any]) -> None:
        self.sample = _sample(table.loc[:, ~table.columns.duplicated()])
        self.told = told
        times = table.attrs.get("times", ())
        self.all = {
            name: Column(name=name, cells=cells, read_as_time=name in times)
            for name, cells in self.sample.items()
            if isinstance(name, str)
        }
        self.taken: set[str] = set()
        self.release()

    def __getitem__(self, name: str) -> Column:
        return self.all[name]

    def release(self) -> None:
        """Forget the roles given so far, but for the user's."""
        self.taken = {value for role, value in self.told.items() if role != "row" and isinstance(value, str)}

    def free(self, suits: Callable[[Column], bool] = lambda column: True) -> list[Column]:
        return [column for column in self.all.values() if column.name not in self.taken and suits(column)]

    def named(self, words: Iterable[str], suits: Callable[[Column], bool] = lambda column: True) -> list[Column]:
        """The free columns that suit and are called by one of `words`: earlier words, then shorter names, first."""
        order = {word: place for place, word in enumerate(words)}
        found = self.free(lambda column: column.says(order) and suits(column))
        return sorted(found, key=lambda c: (min(order.get(word, len(order)) for word in c.words), len(c.words)))

    def give(self, role: str, *candidates: list[Column]) -> str | None:
        """The user's column for the role, or else the first of the candidates."""
        if role in self.told:
            return self.told[role]
        chosen = next((column.name for group in candidates for column in group), None)
        if chosen is not None:
            self.taken.add(chosen)
        return chosen


def _sample(table: pd.DataFrame) -> pd.DataFrame:
    """Runs of rows from all through a long table, so that neighbouring rows stay together."""
    if len(table) <= _SAMPLE_ROWS:
        return table
    length = _SAMPLE_ROWS // _SAMPLE_BLOCKS
    starts = np.linspace(0, len(table) - length, _SAMPLE_BLOCKS).astype(int)
    return table.iloc[(starts[:, None] + np.arange(length)).ravel()]
