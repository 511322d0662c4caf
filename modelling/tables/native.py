"""Columns that Parquet or a workbook has already given a type."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelling.cells import NO_VALUE, Cells, cells_of, distinct, filled, floats, matching, replaced
from modelling.errors import InputError
from modelling.tables.grid import Grid
from modelling.tables.log import FileRead
from modelling.tables.stored import parquet_columns

_PLAIN_NUMBER = r"-?\d+(\.\d+)?"


def read_parquet(name: str, content: bytes) -> Grid:
    table = parquet_columns(name, content)
    held = [pair for pair in zip(table.column_names, table.columns, strict=True) if pair[0] != "__index_level_0__"]
    if not held or not table.num_rows:
        raise InputError(f"'{name}' has no rows. Check that it was saved with its data.")
    for title, column in held:
        if pa.types.is_nested(column.type):
            raise InputError(f"'{title}' in '{name}' holds lists or records. Save the file without that column.")
    return Grid(
        about=FileRead(name, rows=table.num_rows),
        columns=[_from_parquet(column.combine_chunks()) for _, column in held],
        header=[title for title, _ in held],
        file=name,
    )


def _from_parquet(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_boolean(kind) or pa.types.is_signed_integer(kind):
        return column.cast(pa.int64())
    if pa.types.is_float64(kind) or pa.types.is_duration(kind):
        return column
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.string()).cast(pa.float64())  # a single-precision 0.1 stays 0.1
    if pa.types.is_timestamp(kind):
        return pc.local_timestamp(column).cast(pa.timestamp("us"), safe=False)
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"))
    cells = cells_of(column.cast(pa.string()))
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    if is_text and matching(cells.unique(), f"{_PLAIN_NUMBER}|").all():
        return cells.dictionary_encode()  # figures that were saved as text are labels
    return cells


def from_sheet(values: Sequence[Any], cells: Cells) -> pa.Array:
    """A column of a sheet in its own type if it has only one, and otherwise as its text, `cells`."""
    kinds = {type(value) for value in values if value != ""}
    held = [None if value == "" else value for value in values]
    if kinds and kinds <= {int, float, bool}:
        numbers = pd.Series(held, dtype=float)
        whole = (numbers % 1 == 0).all() and numbers.abs().max() <= 2**53
        return pa.array(numbers.astype(int) if whole else numbers)
    if kinds == {timedelta}:
        return pa.array(held, pa.duration("us"))
    if kinds and all(issubclass(kind, date) for kind in kinds):
        return pa.array(pd.Series(held, dtype="datetime64[us]"))
    texts, _ = distinct(cells.filter(~matching(cells, NO_VALUE)))
    # Figures are often held as text by accident. Where 1.1 and 1.10 are both there, it was meant.
    if kinds == {str} and matching(texts, _PLAIN_NUMBER).all() and len(set(floats(texts))) < len(texts):
        return cells.dictionary_encode()
    return cells


def kind_given(column: pa.Array) -> str | None:
    """A key of `KINDS`, or None for text."""
    if pa.types.is_string(column.type):
        return None
    if pa.types.is_dictionary(column.type):
        return "label"
    if pa.types.is_timestamp(column.type):
        return "date"
    if pa.types.is_duration(column.type):
        return "time"
    if column.null_count and pa.types.is_integer(column.type) and (pc.max(column).as_py() or 0) > 2**53:
        return "label"  # as floats, these would lose digits
    return "number"


def as_series(column: pa.Array) -> pd.Series:
    """Numbers, dates, or times in seconds."""
    values = column.to_pandas()
    if pa.types.is_duration(column.type):
        return values.dt.total_seconds()
    if pa.types.is_floating(column.type):
        return values.where(values.abs() < float("inf"))
    return values


def as_text(column: pa.Array, kind: str) -> Cells:
    """The column as it would be typed, to be read as this kind of value."""
    if pa.types.is_string(column.type):
        return column
    if pa.types.is_duration(column.type):
        return cells_of([clock_text(value) for value in column.to_pylist()])
    cells = cells_of(column.cast(pa.string()))
    if pa.types.is_timestamp(column.type):
        return replaced(cells, r"( 00:00:00)?\.0+$", "")
    if kind == "label" or not filled(cells).any():
        return cells
    return replaced(cells, r"^(-?\d+\.\d{3})$", r"\10")  # 1.2340 cannot be a thousand and more


def clock_text(value: timedelta | None) -> str:
    if value is None:
        return ""
    minutes, seconds = divmod(abs(value.total_seconds()), 60)
    sign = "-" if value.days < 0 else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
