"""Reading tables from a script or a notebook."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.dataset import Dataset
from modelling.tables.football import is_matches
from modelling.tables.preparation import Preparation, SourceFile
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
) -> pd.DataFrame:
    """The files, stacked by column name, as the app reads them.

    `types` gives a column the type "label", "number", "time" or "date". `day_first` and `decimal`
    are used only where a file leaves the matter open.
    """
    sheets = tuple(("", name) for name in ([sheet] if isinstance(sheet, str) else sheet))
    return _table(files, Preparation(sheets, tuple((types or {}).items()), day_first, decimal))


def read_football(*files: File, per: str = "match") -> pd.DataFrame:
    """football-data.co.uk files with league, season and the paper's predictors, a row per "match" or per "team"."""
    table = _table(files, Preparation(per=per))
    if per == "match" and not is_matches(table):
        raise InputError(
            "These are not football results, which have the columns Date, HomeTeam, AwayTeam, FTHG and FTAG. "
            "Use read_table for other tables."
        )
    return table


def dataset_of(files: Sequence[File]) -> Dataset:
    """Paths or open files as a dataset, named after the first."""
    sources = tuple(_source(file) for file in files)
    name = sources[0].name if sources else ""
    return Dataset(f"{name} and {counted(len(sources) - 1, 'other file')}" if len(sources) > 1 else name, sources)


def _table(files: Sequence[File], preparation: Preparation) -> pd.DataFrame:
    receipt = Dataset("", dataset_of(files).files, preparation).receipt
    lost = any(rows for reason, rows in receipt.log.left_out.items() if reason != "empty")
    for message in [*receipt.log.warnings, *([receipt.account] if lost else [])]:
        warnings.warn(message, DataWarning, stacklevel=3)
    return receipt.table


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
