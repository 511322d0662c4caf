"""The cells of one file or sheet."""

from dataclasses import dataclass, field
from typing import Any

from modelling.cells import Cells
from modelling.tables.log import FileRead, Log


@dataclass
class Grid:
    """A column is text, unless its file gave it a type: then it is numbers, timestamps, durations or a dictionary."""

    about: FileRead
    columns: list[Cells]
    header: list[str] = field(default_factory=list)  # empty until it has been found among the rows
    values: list[tuple[Any, ...]] = field(default_factory=list)  # a sheet's cells by column, as the workbook types them
    per_cents: set[int] = field(default_factory=set)  # the columns that a workbook shows with a % sign
    separator: str = ""  # of a text file
    file: str = ""
    sheet: str = ""
    from_1904: bool = False  # whether a workbook counts its days from then, and not from 1900
    log: Log = field(default_factory=Log)

    @property
    def name(self) -> str:
        return self.about.name

    def __len__(self) -> int:
        return len(self.columns[0])
