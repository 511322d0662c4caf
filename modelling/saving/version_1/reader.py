"""Format 1's files as the one table that they then made."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import chardet
import numpy as np
import pyarrow as pa

from modelling.cells import NO_LABEL, Cells, cells_of, replaced
from modelling.saving.version_1.rows import table_in
from modelling.tables import limits
from modelling.tables.attrs import units_of, with_units
from modelling.tables.delimited import read_delimited
from modelling.tables.files import naming_damage, unpacked
from modelling.tables.football_files import is_football_file, one_row_a_match, predictors
from modelling.tables.grid import Grid
from modelling.tables.kinds import ColumnReader, Source
from modelling.tables.loading import table_name
from modelling.tables.log import FileRead, Log
from modelling.tables.options import Reading, SourceFile
from modelling.tables.stacking import stacked
from modelling.tables.stored import Table, parquet_columns
from modelling.tables.workbooks import cell_text, chosen_sheets
from modelling.tables.xlsx import survey

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251")


class _Source(Source):
    @property
    def decimal(self) -> str | None:
        return None if self.grid.separator == ";" else "."

    @property
    def day_first(self) -> bool | None:
        return True if is_football_file(self.grid.header) else self.reading.day_first

    def read(self, kind: str, cells: Cells, column: str) -> np.ndarray:
        if kind == "date":
            cells = replaced(cells, r"(:\d\d:\d\d)[.,]\d+", r"\1")  # fractions of a second were dropped
        return super().read(kind, cells, column)


class _ColumnReader(ColumnReader):
    no_value = (
        rf"{NO_LABEL}|(?i:dnf|dns|dsq|dq|dnq|dnp|dna|nc|otl|exc|rel|ret|abd|lap|buw|wd|scr)\.?"
        r"|(?i:n\.?a\.?|n/a|nan|nat|none|null|missing)|[-–—?.]+"
    )

    def may_count_days(self) -> bool:
        return bool(re.search(r"(?i)(^|[^a-z])(date|datum|fecha)([^a-z]|$)", self.name))

    def holds_births(self) -> bool:
        return False

    def without_marks(self, sample: Cells) -> Cells:
        return sample

    def in_figures(self, cells: Cells) -> Cells:
        return cells

    def plus_signs(self, cells: Cells) -> None:
        return None

    def has_named_times(self, strays: Cells) -> bool:
        return False

    def has_annotations(self, strays: Cells) -> bool:
        return False


def read_as_then(files: Sequence[SourceFile], reading: Reading) -> Table:
    log = Log()
    grids = [table_in(grid) for grid in _grids(files, reading, log)]
    for grid in grids:
        log.files.append(grid.about)
        log.add(grid.log)
    frame = stacked(grids, reading, reading.types_of(""), log, source=_Source, reader=_ColumnReader)
    units = units_of(frame)
    if is_football_file(frame.columns):
        frame = one_row_a_match(predictors(frame), frame, log)
    return Table(table_name(grids[0]), with_units(frame, units), log)


def _grids(files: Sequence[SourceFile], reading: Reading, log: Log) -> Iterator[Grid]:
    cells = 0
    for name, file_format, content in unpacked(files, log):
        with naming_damage(name):
            if file_format == "workbook":
                grids = list(_sheets(name, content, reading))
            elif file_format == "parquet":
                grids = [_parquet(name, content)]
            else:
                found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)
                grids = [read_delimited(name, content, found["encoding"])]
        for grid in grids:
            cells += len(grid) * len(grid.columns)
            limits.check("cells", cells, "the files")
            yield replace(grid, file=name)


def _sheets(name: str, content: bytes, reading: Reading) -> Iterator[Grid]:
    for found in survey(name, content)[0].values():
        limits.check_shape(found.rows, found.columns, f"'{name}'")
    for sheet in chosen_sheets(name, content, reading):
        for (top, left), (bottom, right) in sheet.merges:
            if left == right and left < len(sheet.rows[0]):
                for row in sheet.rows[top + 1 : bottom + 1]:
                    row[left] = sheet.rows[top][left]
        columns = [cells_of([cell_text(value) for value in column]) for column in zip(*sheet.rows, strict=True)]
        yield Grid(FileRead(sheet.name), columns, log=sheet.log)


def _parquet(name: str, content: bytes) -> Grid:
    table = parquet_columns(name, content)
    grid = Grid(FileRead(name), columns=[])
    for title, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_duration(column.type):
            column = pa.array(column.to_pandas().dt.total_seconds())
        if title != "__index_level_0__":
            grid.header.append(title)
            grid.columns.append(cells_of(column.cast(pa.string())))
    return grid
