"""Reading tables from a script or a notebook."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from modelling.errors import InputError
from modelling.roles.meaning import Roles
from modelling.tables import limits
from modelling.tables.dataset import Dataset
from modelling.tables.football import by_team, is_matches
from modelling.tables.loading import read_files
from modelling.tables.options import Reading, SourceFile
from modelling.tables.receipt import Receipt
from modelling.wording.phrases import counted

File = str | os.PathLike[str] | IO[Any] | SourceFile


class DataWarning(UserWarning):
    """Something that happened in reading and could change a result. The app shows these on the receipt."""


def read_table(
    *files: File,
    sheet: str | Sequence[str] = (),
    types: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The files, stacked by column name, as the app reads them.

    `types` gives a column the type "label", "number", "time" or "date". `day_first` and `decimal` are used only
    where a file leaves the matter open. `header_row` counts from 1, and 0 says that there is none. `encoding`, such
    as "cp1250", is for text that is neither Unicode nor Western European.
    """
    reading = Reading(
        sheets=tuple(("", name) for name in ([sheet] if isinstance(sheet, str) else sheet)),
        encodings=() if encoding is None else (("", encoding),),
        header_rows=() if header_row is None else (("", header_row),),
        types=tuple(("", column, kind) for column, kind in (types or {}).items()),
        day_first=day_first,
        decimal=decimal,
        stacking="all",
    )
    return _table(files, reading)


def read_football(
    *files: File, per: str = "match", day_first: bool | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """football-data.co.uk files with league, season and the paper's predictors, a row per "match" or per "team"."""
    if per not in ("match", "team"):
        raise InputError(f"A row cannot be per '{per}'. Choose 'match' or 'team'.")
    encodings = () if encoding is None else (("", encoding),)
    table = _table(files, Reading(encodings=encodings, day_first=day_first, stacking="all"))
    if per == "team":
        return by_team(table)
    if not is_matches(table):
        raise InputError(
            "These are not football results, which have the columns Date, HomeTeam, AwayTeam, FTHG and FTAG. "
            "Use read_table for other tables."
        )
    return table


def dataset_of(files: Sequence[File], name: str = "", simulated: bool = False, **choices: Any) -> Dataset:
    """Paths or open files as a dataset. `choices` are fields of `Reading`."""
    sources, reading = source_files(files), Reading(**choices)
    tables = read_files(sources, reading)
    data = Dataset.from_tables(name or name_of(sources), tables, files=sources, reading=reading, simulated=simulated)
    return data.untangled()


def source_files(files: Sequence[File]) -> tuple[SourceFile, ...]:
    return tuple(_source(file) for file in files)


def name_of(files: Sequence[SourceFile]) -> str:
    if len(files) == 1:
        return files[0].name
    return f"{files[0].name} and {counted(len(files) - 1, 'other file')}"


def _table(files: Sequence[File], reading: Reading) -> pd.DataFrame:
    (table,) = read_files(source_files(files), reading)
    receipt = Receipt(table=table.frame, roles=Roles(), log=table.log)
    messages = [*table.log.warnings, *receipt.doubtful_times.values()]
    if set(receipt.left_out) - {"empty"}:
        messages.append(receipt.account)
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)
    return table.frame


def _source(file: File) -> SourceFile:
    if isinstance(file, SourceFile):
        return file
    if isinstance(file, str | os.PathLike):
        path = Path(file)
        try:
            limits.check("bytes", path.stat().st_size, f"'{path.name}'")
            return SourceFile(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"'{path}' cannot be opened: {error.strerror}. Check the name and the folder.") from error
    if not hasattr(file, "read"):
        raise InputError(f"A {type(file).__name__} is not a file. Give paths or open files, each as its own argument.")
    name = Path(str(getattr(file, "name", "table"))).name
    try:
        content = file.getvalue() if hasattr(file, "getvalue") else file.read(limits.LIMITS["bytes"] + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"'{name}' is not {error.encoding} text. Give its path, or open it with 'rb'.") from error
    return SourceFile(name, content.encode() if isinstance(content, str) else content)
