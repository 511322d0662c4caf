"""Adding files to those loaded. The usual one is next week's copy of a file, which must not double its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from modelling.errors import InputError
from modelling.labels import labels_of
from modelling.tables.dataset import Dataset
from modelling.tables.loading import read_files
from modelling.tables.options import Reading, SourceFile
from modelling.tables.reading import name_of
from modelling.wording.phrases import counted

_NEARLY_ALL = 0.9


def with_files(data: Dataset, more: Sequence[SourceFile], **choices: Any) -> tuple[Dataset, list[str]]:
    """The data with more files, and a sentence for each that took the place of an older copy.

    A newer copy takes the older one's name, so that the steps and the reading choices still apply to it.
    """
    plainly = Reading(
        day_first=data.reading.day_first is not False, decimal=data.reading.decimal or ".", stacking="all"
    )
    files, said = list(data.files), []
    held = {place: _rows(file, plainly) for place, file in enumerate(files)}
    for file in more:
        new = _rows(file, plainly)
        for place, old in held.items():
            lost = _rows_not_in(new, old)
            if lost is not None and lost <= (1 - _NEARLY_ALL) * len(old):
                said.append(
                    f"'{file.name}' is a newer copy of '{files[place].name}' and has taken its place: "
                    f"{counted(len(new) - len(old) + lost, 'row')} new, {lost:,} changed or gone."
                )
                files[place] = SourceFile(files[place].name, file.content)
                del held[place]
                break
        else:
            files.append(file)
    name = data.name if len(files) == len(data.files) else name_of(files)
    return replace(data.changed(files=files, **choices), name=name), said


def _rows(file: SourceFile, reading: Reading) -> pd.DataFrame:
    try:
        return read_files([file], reading)[0].frame
    except InputError:  # if that matters, reading it with the others will say so
        return pd.DataFrame()


def _rows_not_in(new: pd.DataFrame, old: pd.DataFrame) -> int | None:
    """How many of the old rows the new table lacks, or None if it cannot be a copy or rows do not tell."""
    if old.empty or len(new) < _NEARLY_ALL * len(old) or not set(old.columns) <= set(new.columns):
        return None

    def hashes(table: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
        alike = {
            name: table[name] if table[name].dtype == other[name].dtype else labels_of(table[name]) for name in old
        }
        return pd.util.hash_pandas_object(pd.DataFrame(alike), index=False)

    before = hashes(old, new)
    if before.nunique() < _NEARLY_ALL * len(old):
        return None
    return int((~before.isin(hashes(new, old))).sum())
