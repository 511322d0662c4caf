"""The files of an analysis, and every choice made on the way from them to its table."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from modelling.errors import InputError

KINDS = {"label": "Label", "number": "Number", "time": "Race time", "date": "Date"}


@dataclass(frozen=True)
class SourceFile:
    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose `column` is one of `labels`, or else lies from `low` to `high` (numbers or ISO dates)."""

    column: str
    labels: tuple[str, ...] = ()
    low: float | str | None = None
    high: float | str | None = None
    exclude: bool = False  # leave those rows out instead


@dataclass(frozen=True)
class AddedColumn:
    """`left`, a column, combined with `right`, a column or a number. `operation` is a key of `edits.OPERATIONS`."""

    name: str
    operation: str
    left: str
    right: str | float | None = None


@dataclass(frozen=True)
class Preparation:
    sheets: tuple[tuple[str, str], ...] = ()  # (workbook, sheet); otherwise a workbook's fullest sheet is read
    types: tuple[tuple[str, str], ...] = ()  # (column, a key of KINDS)
    day_first: bool | None = None  # for dates that could be read either way
    decimal: str | None = None  # "." or ",", for numbers that could be read either way
    per: str = "match"  # or "team": a row for each team in each match
    drop_repeats: bool = False
    added: tuple[AddedColumn, ...] = ()
    filters: tuple[Filter, ...] = ()

    @property
    def reading(self) -> tuple[object, ...]:
        """The choices that cannot change without reading the files again."""
        return self.sheets, self.types, self.day_first, self.decimal


class Ambiguous(InputError):
    """A file can be read in several ways. `answers` maps each, in words, to the change of preparation that picks it."""

    def __init__(self, question: str, answers: dict[str, dict[str, Any]], cure_in_code: str) -> None:
        super().__init__(f"{question} {cure_in_code}")
        self.question, self.answers = question, answers
