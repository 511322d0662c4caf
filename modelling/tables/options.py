"""Files, and the choices that can be made in reading them."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from modelling.errors import InputError

KINDS = {"label": "Label", "number": "Number", "time": "Race time", "date": "Date"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac-roman": "Western European (old Mac)",
    "cp850": "Western European (DOS)",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp949": "Korean",
}
STACKING = {"alike": "Stack files with much the same columns", "all": "Stack all files", "none": "Keep files apart"}


@dataclass(frozen=True)
class SourceFile:
    name: str
    content: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True)
class Reading:
    """Each choice that is left out is worked out from the files. In a pair, "" names every file or table."""

    sheets: tuple[tuple[str, str], ...] = ()  # (workbook, sheet); otherwise a workbook's fullest sheet is read
    encodings: tuple[tuple[str, str], ...] = ()  # (file, a key of ENCODINGS)
    header_rows: tuple[tuple[str, int], ...] = ()  # (file or sheet, its row of names from 1, or 0 if it has none)
    types: tuple[tuple[str, str, str], ...] = ()  # (table, column, a key of KINDS)
    day_first: bool | None = None  # for dates that could be read either way
    decimal: str | None = None  # "." or ",", for numbers that could be read either way
    stacking: str = "alike"  # a key of STACKING
    name_files: bool = False  # whether a column says which file each row came from
    keep_summaries: bool = False  # whether rows that look like totals, units or notes stay in

    def encoding(self, file: str) -> str | None:
        chosen = dict(self.encodings)
        return chosen.get(file, chosen.get(""))

    def header_row(self, file: str) -> int | None:
        chosen = dict(self.header_rows)
        return chosen.get(file, chosen.get(""))

    def types_of(self, table: str) -> dict[str, str]:
        return {column: kind for owner, column, kind in self.types if owner in (table, "")}


class Ambiguous(InputError):
    """A file can be read in several ways. `answers` maps each, in words, to the change of `Reading` that picks it."""

    def __init__(self, question: str, answers: dict[str, dict[str, Any]], cure_in_code: str) -> None:
        super().__init__(f"{question} {cure_in_code}")
        self.question, self.answers = question, answers
