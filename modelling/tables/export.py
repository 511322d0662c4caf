"""Tables as downloads in which users' text stays text."""

import io
import math
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

FORMULA_START = r"\s*[=+\-@]"
"""How text begins that a spreadsheet would run. A CSV file gets an apostrophe before it, which the reader takes off."""

_RISKY = re.compile(rf"(?![+-]?[\d.,]*%?$){FORMULA_START}")
_SHEET_ROWS = 1_048_575


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs to read it as such."""
    table = _flat(frame)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(position, table.iloc[:, position].map(_defused, na_action="ignore").array)
    return table.rename(columns=_defused).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """A workbook with a sheet for each table. A table too long for one sheet runs on to the next."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd", "remove_timezone": True}) as book:
        bold = book.add_format({"bold": True})
        for name, frame in sheets.items():
            table = _flat(frame)
            for start in range(0, max(len(table), 1), _SHEET_ROWS):
                sheet = book.add_worksheet(_sheet_name(name, {held.casefold() for held in book.sheetnames}))
                sheet.freeze_panes(1, 0)
                for position, (title, column) in enumerate(table.iloc[start : start + _SHEET_ROWS].items()):
                    sheet.set_column(position, position, min(max(len(str(title)) + 2, 13), 40))
                    sheet.write_string(0, position, str(title), bold)
                    for row, value in enumerate(column.tolist(), 1):
                        _write(sheet, row, position, value)
    return file.getvalue()


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with one row of names, in which an index of labels has become columns."""
    counter = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    if frame.index.names == [None]:
        frame = frame.rename_axis("")
    table = frame.reset_index(drop=counter, allow_duplicates=True)
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table.columns]
    return table.set_axis(names, axis=1)


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _RISKY.match(value) else value


def _sheet_name(wanted: str, taken: set[str]) -> str:
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted).strip()[:31].strip(" '") or "Table"
    names = [stem, *(f"{stem[:25]} ({number})" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name.casefold() not in taken)


def _write(sheet: Any, row: int, column: int, value: Any) -> None:
    if pd.isna(value) is True:
        return
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, bool(value))
    elif isinstance(value, int | float | np.number) and math.isfinite(value):
        sheet.write_number(row, column, value)
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value)
    else:
        sheet.write_string(row, column, str(value))
