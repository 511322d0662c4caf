"""Finds the row of column names in a grid, by the shape of its cells and never by their words."""

import re

import numpy as np
import pyarrow as pa

from modelling.cells import FIGURE, NO_VALUE, Cells, Mask, cells_of, filled, matching
from modelling.errors import InputError
from modelling.numerics import Ints
from modelling.tables.grid import Grid
from modelling.tables.numbers import read_numbers
from modelling.tables.options import Ambiguous, Reading
from modelling.tables.spellings import tidied
from modelling.wording.phrases import quoted

TOP = 200  # rows among which the names are sought
SYMBOL = r"[(\[].*[)\]]|.*[/:%°²].*|\pL{1,3}\.?"
"""The look of a unit: in brackets, with a sign in it, or very short."""


def row_cells(columns: list[Cells], row: int) -> Cells:
    return cells_of([cells[row].as_py() for cells in columns])


def row_text(columns: list[Cells], row: int) -> str:
    return " ".join(filter(None, row_cells(columns, row).to_pylist()))[:60]


def fill_of(columns: list[Cells]) -> Ints:
    """The number of filled cells in each row."""
    count = np.zeros(len(columns[0]), np.intp)
    for cells in columns:
        count += filled(cells)
    return count


def figures_in(columns: list[Cells]) -> Mask:
    """Rows by columns: which cells look like numbers, dates or times."""
    return matching(pa.concat_arrays(columns), FIGURE).reshape(len(columns), -1).T


class Top:
    """The first rows of a grid that have two or more cells."""

    def __init__(self, grid: Grid) -> None:
        fill = fill_of([cells[:20_000] for cells in grid.columns])
        self.rows = np.flatnonzero(fill > 1)[:TOP]
        if not len(self.rows):
            raise InputError(
                f"'{grid.name}' has no table with two or more columns. Check that it was saved with its data."
            )
        self.columns = [cells.take(self.rows) for cells in grid.columns]
        self.fill = fill[self.rows]
        self.figures = figures_in(self.columns)
        self.wordy = self.figures.sum(axis=1) == 0

    def first_full(self) -> int:
        """The first row that is about as full as the rest and, if one nearby does, holds only words."""
        usual = np.median(self.fill)
        # The column of a table's row labels often has no name.
        needed = np.where(filled(self.columns[0]) | (usual <= 2), usual, usual - 1)
        start = int(np.argmax(self.fill >= needed))
        if self.wordy[start]:
            return start
        # Either some names are missing or are numbers, or this is a note such as "Exported, 2024".
        before = np.flatnonzero(self.wordy[:start] & (self.fill[:start] > usual / 2))
        after_gap = np.diff(self.rows, prepend=0) > 1
        after = np.flatnonzero((self.wordy & (self.fill >= usual) & after_gap)[:12])
        if len(before):
            return int(before[-1])
        return int(after[0]) if len(after) else start

    def follows_gap(self, row: int) -> bool:
        return bool(self.rows[row] > self.rows[row - 1] + 1)

    def over_figures(self, row: int) -> Mask:
        """Which columns hold figures below this row."""
        return self.figures[row + 1 :].mean(axis=0) > 0.5


def header_row(grid: Grid, reading: Reading) -> int:
    """The row of names, counting from 1, or 0 if there is none."""
    chosen = reading.header_row(grid.name)
    if chosen is not None:
        if not 0 <= chosen < len(grid):
            raise InputError(f"'{grid.name}' has no rows below row {chosen:,}. Choose an earlier row for the names.")
        return chosen
    top = Top(grid)
    start = top.first_full()
    while start + 2 < len(top.rows) and top.fill[start + 1] >= top.fill[start] and _holds_names(top, start + 1):
        start += 1  # that row was a title or a heading over groups of columns
    names = row_cells(top.columns, start).to_pylist()
    numerals = [name for name, figure in zip(names, top.figures[start], strict=True) if figure]
    row = int(top.rows[start]) + 1
    if len(numerals) >= len(names) / 4 and not _is_series(numerals) and not _stands_out(top, start):
        raise Ambiguous(
            f"'{grid.name}' seems to have no column names: its first row holds values such as '{numerals[0][:40]}'.",
            {
                "It has no names": {"header_rows": (*reading.header_rows, (grid.name, 0))},
                f"Row {row} holds the names": {"header_rows": (*reading.header_rows, (grid.name, row))},
            },
            "Add a row of names at the top, or say which row has them with header_row=.",
        )
    return row


def _holds_names(top: Top, row: int) -> bool:
    """Whether a row just below one of words has the better claim, as against being units or data."""
    cells = row_cells(top.columns, row)
    numeric = top.over_figures(row)
    labels = np.flatnonzero(filled(cells) & ~numeric)
    if any(cells[i] in top.columns[i][row + 1 :] for i in labels):
        return False
    if not top.wordy[row]:
        numerals = cells.filter(top.figures[row]).to_pylist()
        all_numerals = top.wordy[row - 1] and top.figures[row][numeric].all()
        return bool(all_numerals) and _is_series(numerals) and _stands_out(top, row) and _is_regular(numerals)
    named = cells.filter(numeric)
    if top.follows_gap(row):
        return len(named.unique()) == len(named) > 0 and matching(named, NO_VALUE).mean() < 0.5
    if len(named.unique()) < max(len(named), 2) or matching(cells.filter(~numeric), r"[-–—]+").any():
        return False
    return matching(named, f"{SYMBOL}|{NO_VALUE}").mean() < 0.5


def _is_series(numerals: list[str]) -> bool:
    """Whether figures could be names: distances such as 500, 1000, 1500, or years or seasons."""
    if not all(re.fullmatch(r"[0-9]{1,6}([-/][0-9]{2,4})?", text) for text in numerals):
        return False
    steps = np.diff([int(re.split("[-/]", text)[0]) for text in numerals])
    return len(numerals) > 1 and bool((steps > 0).all() or (steps < 0).all())


def _is_regular(numerals: list[str]) -> bool:
    """Whether whole numbers count up in ones, as laps and years do, or are round, as distances are."""
    values = np.array([int(text) for text in numerals])
    return bool((np.abs(np.diff(values)) == 1).all() or not (values % 5).any())


def _stands_out(top: Top, row: int) -> bool:
    """Whether every figure in a row is a whole number unlike the values below it, as a distance is over times."""
    columns = np.flatnonzero(top.figures[row])
    for i in columns:
        own, below = top.columns[i][row : row + 1], top.columns[i][row + 1 :]
        if not matching(own, r"[1-9]\d*").all() or len(below) < 2:
            return False
        values = read_numbers(below, "")
        values = values[~np.isnan(values)]
        value = float(own[0].as_py())
        if len(values) and values.min() / 10 < value < values.max() * 2 + 10:
            return False
    return len(columns) > 1


def column_names(grid: Grid, row: int, used: list[int]) -> list[str]:
    """A name of its own for each column that is used. Repeated names take the heading that stands over them."""
    written = tidied(row_cells(grid.columns, row - 1)).to_pylist() if row else ["" for _ in grid.columns]
    headings = tidied(row_cells(grid.columns, row - 2)).to_pylist() if row > 1 else []
    wanted = [written[i] or f"column {i + 1}" for i in used]
    if sum(map(bool, headings)) > 1:
        for place, i in enumerate(used):
            heading = next(filter(None, reversed(headings[: i + 1])), "")
            if written[i] and written.count(written[i]) > 1 and heading not in ("", written[i]):
                wanted[place] = f"{heading} {written[i]}"
    names = distinct_names(wanted)
    for old, new in zip(wanted, names, strict=True):
        if old != new:
            grid.log.warnings.append(f"'{grid.name}' has another column called '{old}', which is now '{new}'.")
    nameless = [name for name, i in zip(names, used, strict=True) if not written[i]]
    if nameless and row:
        grid.log.notes.append(f"Columns of '{grid.name}' that had no name are now {quoted(nameless)}.")
    return names


def distinct_names(wanted: list[str]) -> list[str]:
    """With "(2)", "(3)" and so on after a name that is taken."""
    names: dict[str, None] = {}
    for name in wanted:
        free, copy = name, 1
        while free in names or (copy > 1 and free in wanted):
            copy += 1
            free = f"{name} ({copy})"
        names[free] = None
    return list(names)
