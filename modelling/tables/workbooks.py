"""Excel and OpenDocument workbooks, as grids of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.cells import Grid, cells_of
from modelling.tables.preparation import Preparation
from modelling.tables.receipt import Log
from modelling.wording.phrases import quoted

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")


def read_workbook(name: str, content: bytes, preparation: Preparation, log: Log) -> Iterator[Grid]:
    """The chosen sheets, or else the fullest one."""
    _check_extent(name, content)
    open_document = b"opendocument.spreadsheet" in content[:200]  # its first member, never compressed, says so
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        sizes = (
            {tab.name: _size(book.get_sheet_by_name(tab.name, load_merged_cells=False)) for tab in tabs}
            if len(tabs) != 1
            else {}
        )
        offered = [tab.name for tab in tabs if sizes.get(tab.name, 1)]
        visible = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible and tab.name in offered]
        chosen = list(dict.fromkeys(sheet for workbook, sheet in preparation.sheets if workbook in (name, "")))
        if unknown := [sheet for sheet in chosen if sheet not in offered]:
            raise InputError(f"'{name}' has nothing on a sheet {quoted(unknown)}. Choose from {quoted(offered, 12)}.")
        if not offered:
            raise InputError(f"'{name}' is empty. Check that it was saved with its data.")
        if not chosen:
            chosen = [max(visible or offered, key=lambda sheet: sizes.get(sheet, 1))]
            if others := [sheet for sheet in visible if sheet not in chosen]:
                log.warnings.append(f"Only the sheet '{chosen[0]}' of '{name}' is read, not {quoted(others)}.")
        log.sheets[name] = offered
        for sheet in chosen:
            log.sheets_read.append((name, sheet))
            cells = book.get_sheet_by_name(sheet, load_merged_cells=not open_document)
            merges = [] if open_document else cells.merged_cell_ranges or []
            yield _grid(f"{name}, {sheet}" if len(offered) > 1 else name, cells, merges)
    except CalamineError as error:
        raise InputError(
            f"'{name}' is damaged, locked with a password or not a workbook. Save it again as Excel or CSV."
        ) from error


def _size(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _check_extent(name: str, content: bytes) -> None:
    """One cell in a far corner would make the reader set aside memory for every cell before it."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".xml"):
                with archive.open(member) as file:
                    xml = file.read(member.file_size + 1)
                rows, letters = 0, {b"A"}
                for cell in _FILLED_CELL.finditer(xml):
                    letters.add(cell[1])
                    rows = max(rows, int(cell[2][:10]))
                last = max(letters, key=lambda column: (len(column), column))[:4]
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
                limits.check_shape(rows, columns, f"'{name}'")


def _grid(name: str, sheet: CalamineSheet, merges: list[Any]) -> Grid:
    limits.check_shape(sheet.height, sheet.width, f"'{name}'")
    rows = sheet.to_python(skip_empty_area=False)
    if not rows:
        raise InputError(f"'{name}' is empty. Check that it was saved with its data.")
    for (top, left), (bottom, right) in merges:
        if left == right and left < len(rows[0]):  # a race's name beside all its crews belongs to each of them
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Grid(name, [cells_of([_text(value) for value in column]) for column in zip(*rows, strict=True)])


def _text(value: Any) -> str:
    """A cell as it would be typed, so that workbooks and text files share one set of rules."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 is not a thousand and more
    if isinstance(value, time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
