"""Excel and OpenDocument workbooks, as grids of cells."""

import io
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from modelling.cells import cells_of
from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.grid import Grid
from modelling.tables.log import FileRead, Log
from modelling.tables.native import clock_text
from modelling.tables.options import Reading
from modelling.tables.xlsx import Survey, survey
from modelling.wording.phrases import quoted

Corner = tuple[int, int]


class Sheet(NamedTuple):
    title: str
    name: str  # with its workbook's
    rows: list[list[Any]]
    merges: list[tuple[Corner, Corner]]
    log: Log


def read_workbook(name: str, content: bytes, reading: Reading) -> Iterator[Grid]:
    surveys, from_1904 = survey(name, content)
    for found in surveys.values():
        found.refuse_stray_cell()
    for sheet in chosen_sheets(name, content, reading):
        found = surveys.get(sheet.title, Survey(sheet.name))
        found.refuse_uncalculated()
        for (row, column), days in found.negatives.items():
            if row < len(sheet.rows) and isinstance(sheet.rows[row][column], time):
                sheet.rows[row][column] = timedelta(seconds=round(86_400 * days, 3))
        for (top, left), (bottom, _) in sheet.merges:  # a race's name beside all its crews belongs to each of them
            for cells in sheet.rows[top + 1 : bottom + 1]:
                if left < len(cells):
                    cells[left] = sheet.rows[top][left]
        values = [tuple(map(_with_durations, column)) for column in zip(*sheet.rows, strict=True)]
        shown_as_per_cent = Counter(column for _, column in found.per_cents if column < len(values))
        yield Grid(
            about=FileRead(sheet.name),
            columns=[cells_of([cell_text(value) for value in column]) for column in values],
            values=values,
            per_cents={i for i, count in shown_as_per_cent.items() if 2 * count > _numbers_in(values[i])},
            file=name,
            sheet=sheet.title,
            from_1904=from_1904,
            log=sheet.log,
        )


def chosen_sheets(name: str, content: bytes, reading: Reading) -> Iterator[Sheet]:
    """The chosen sheets, or else the fullest visible one."""
    has_merges = b"opendocument.spreadsheet" not in content[:200]  # its first member, never compressed, says so
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        sheets = {tab.name: book.get_sheet_by_name(tab.name, load_merged_cells=has_merges) for tab in tabs}
    except CalamineError as error:
        raise InputError(
            f"'{name}' is damaged, locked with a password or not a workbook. Save it again as Excel or CSV."
        ) from error
    sizes = {title: sheet.height * sheet.width for title, sheet in sheets.items()}
    offered = [title for title, size in sizes.items() if size]
    if not offered:
        raise InputError(f"'{name}' is empty. Check that it was saved with its data.")
    chosen = list(dict.fromkeys(sheet for workbook, sheet in reading.sheets if workbook in (name, "")))
    if unknown := [sheet for sheet in chosen if sheet not in offered]:
        raise InputError(f"'{name}' has nothing on a sheet {quoted(unknown)}. Choose from {quoted(offered, 12)}.")
    warnings = []
    if not chosen:
        visible = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible and tab.name in offered]
        chosen = [max(visible or offered, key=sizes.__getitem__)]
        if others := [sheet for sheet in visible if sheet not in chosen]:
            warnings.append(f"Only the sheet '{chosen[0]}' of '{name}' is read, not {quoted(others)}.")
    for title in chosen:
        limits.check_shape(sheets[title].height, sheets[title].width, f"'{name}'")
        yield Sheet(
            title=title,
            name=f"{name}, {title}" if len(offered) > 1 else name,
            rows=sheets[title].to_python(skip_empty_area=False),
            merges=(sheets[title].merged_cell_ranges or []) if has_merges else [],
            log=Log(sheets={name: offered}, sheets_read=[(name, title)], warnings=warnings),
        )


def _numbers_in(values: tuple[Any, ...]) -> int:
    return sum(isinstance(value, float) for value in values)


def _with_durations(value: Any) -> Any:
    """A time is a duration. So is a date just after a workbook's day zero, which is how it holds 25:30."""
    if isinstance(value, time):
        return datetime.combine(date.min, value) - datetime.min
    if isinstance(value, date) and value.year in (1900, 1904) and value.month == 1:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment - (datetime(1899, 12, 31) if value.year == 1900 else datetime(1904, 1, 1))
    return value


def cell_text(value: Any) -> str:
    """A cell as it would be typed, for finding the table and for a column of mixed types."""
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 is not a thousand and more
    if isinstance(value, timedelta):
        return clock_text(value)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
