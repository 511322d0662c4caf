"""Files to named tables: unpack them, find the table in each, stack those of a kind and give the columns types."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from modelling.cells import Mask
from modelling.errors import InputError, require_columns
from modelling.tables import limits
from modelling.tables.attrs import units_of, with_units
from modelling.tables.body import find_table
from modelling.tables.delimited import read_delimited
from modelling.tables.files import SUFFIXES, naming_damage, unpacked
from modelling.tables.football_files import is_football_file, with_predictors
from modelling.tables.grid import Grid
from modelling.tables.header import distinct_names
from modelling.tables.log import FileRead, Log
from modelling.tables.native import read_parquet
from modelling.tables.options import ENCODINGS, Ambiguous, Reading, SourceFile
from modelling.tables.spellings import loose_names, seasons_from_codes
from modelling.tables.stacking import stacked
from modelling.tables.stored import Table
from modelling.tables.workbooks import read_workbook
from modelling.wording.phrases import quoted


def read_files(files: Sequence[SourceFile], reading: Reading, before: Sequence[FileRead] = ()) -> list[Table]:
    """`before` says how these same files were last read, so that each keeps its encoding."""
    about_all = Log()
    groups: list[list[Grid]] = []
    cells = 0
    for grid in _grids(files, reading, about_all, before):
        cells += len(grid) * len(grid.columns)
        limits.check("cells", cells, "the files")
        found = _table_in(grid, reading)
        for group in groups:
            if _belong_together(group[0], found, reading.stacking):
                group.append(found)
                break
        else:
            groups.append([found])
    names: list[str] = []
    for group in groups:
        names.append(table_name(group[0], taken=names))
    return [_table(name, group, reading, about_all) for name, group in zip(names, groups, strict=True)]


def table_name(first: Grid, taken: Sequence[str] = ()) -> str:
    """A table is named after its first file, so that adding files never changes the name that its steps use."""
    path = PurePosixPath(first.file)
    while path.suffix.lower().removeprefix(".") in SUFFIXES:
        path = PurePosixPath(path.stem)
    name = "matches" if is_football_file(first.header) else path.name or "table"
    if name in taken and first.sheet:
        name = first.sheet
    return distinct_names([*taken, name])[-1]


def _grids(files: Sequence[SourceFile], reading: Reading, log: Log, before: Sequence[FileRead]) -> Iterator[Grid]:
    named = Counter(file.name for file in before)
    found = {file.name: file.encoding for file in before if named[file.name] == 1}
    for _, encoding in reading.encodings:
        try:
            codecs.lookup(encoding)
        except LookupError as error:
            raise InputError(f"'{encoding}' is not an encoding. Choose from {quoted(ENCODINGS, 8)}.") from error
    for name, file_format, content in unpacked(files, log):
        with naming_damage(name):
            if file_format == "workbook":
                yield from read_workbook(name, content, reading)
            elif file_format == "parquet":
                yield read_parquet(name, content)
            else:
                yield read_delimited(name, content, reading.encoding(name), found=found.get(name))


def _table_in(grid: Grid, reading: Reading) -> Grid:
    """Where a workbook's fullest sheet holds no table, its other sheets are offered."""
    if grid.header:
        return grid
    try:
        return find_table(grid, reading)
    except InputError as error:
        others = [sheet for sheet in grid.log.sheets.get(grid.file, ()) if sheet != grid.sheet]
        if not others or {grid.file, ""} & dict(reading.sheets).keys():
            raise
        answers = {f"Read {sheet}": {"sheets": (*reading.sheets, (grid.file, sheet))} for sheet in others}
        if isinstance(error, Ambiguous):
            raise Ambiguous(error.question, answers | error.answers, "Or name another sheet with sheet=.") from error
        raise Ambiguous(str(error), answers, "Or name another sheet with sheet=.") from error


def _belong_together(first: Grid, other: Grid, stacking: str) -> bool:
    """Files are of a kind if one has all the other's columns, or they share over two thirds of them."""
    if stacking != "alike":
        return stacking == "all"
    if is_football_file(first.header) and is_football_file(other.header):
        return True
    ours, theirs = set(loose_names(first.header)), set(loose_names(other.header))
    return ours <= theirs or theirs <= ours or 3 * len(ours & theirs) > 2 * len(ours | theirs)


def _table(name: str, grids: list[Grid], reading: Reading, about_all: Log) -> Table:
    log = Log()
    log.add(about_all)
    for grid in grids:
        log.files.append(grid.about)
        log.add(grid.log)
    if max(Counter(grid.file for grid in grids if grid.sheet).values(), default=0) > 1:
        grids = _with_origin(grids, "sheet", [grid.sheet for grid in grids])
    if reading.name_files:
        grids = _with_origin(grids, "file", [grid.file for grid in grids])

    types = reading.types_of(name)
    frame = stacked(grids, reading, types, log)
    require_columns(frame, [column for owner, column, _ in reading.types if not owner])
    units = {grid.header[i]: "share" for grid in grids for i in grid.per_cents} | units_of(frame)
    for column in frame.columns:
        if column not in types and column not in units and (seasons := seasons_from_codes(frame[column])) is not None:
            frame[column], log.kinds[column] = seasons, "label"
            log.notes.append(f"The codes in '{column}' are read as seasons, such as {seasons.dropna().iloc[0]}.")

    def absent(column: str) -> Mask:
        lacking = [loose_names([column])[0] not in loose_names(grid.header) for grid in grids]
        return np.repeat(lacking, [len(grid) for grid in grids])

    if is_football_file(frame.columns):
        frame = with_predictors(frame, absent, log)
    return Table(name, with_units(frame, units), log)


def _with_origin(grids: list[Grid], title: str, origins: list[str]) -> list[Grid]:
    """With a column that says where each row came from."""
    taken = dict.fromkeys(name for grid in grids for name in loose_names(grid.header))
    title = distinct_names([*taken, title])[-1]
    return [
        replace(grid, header=[*grid.header, title], columns=[*grid.columns, pa.repeat(origin, len(grid))])
        for grid, origin in zip(grids, origins, strict=True)
    ]
