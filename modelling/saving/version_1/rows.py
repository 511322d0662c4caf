"""Where format 1's reader found the header and the data. A saved file had passed its checks, so none is made."""

from dataclasses import replace

import numpy as np

from modelling.cells import FIGURE, NO_VALUE, Cells, Mask, cells_of, filled, matching
from modelling.saving.version_1.totals import totals_rows
from modelling.tables.body import holds_figures, note_rows, repeats_of_header
from modelling.tables.grid import Grid
from modelling.tables.header import TOP, Top, distinct_names, fill_of, row_cells
from modelling.tables.spellings import tidied

_UNIT = (
    r"(?i:[(\[].*[)\]]|(in |per ).*|.*[/:%°²].*|[a-z]{1,3}\.?|"
    r"sec(ond)?s|min(ute)?s|(kilo|centi)?(met(re|er)|gram)s?|watts?|years|"
    r"count|number|goals|points|percent|ratio|units?|integer|float|numeric)"
)


def table_in(grid: Grid) -> Grid:
    header, body = grid.header, grid.columns
    if not header:
        above = grid.about.header_row = _header_row(grid) + 1
        header, body = row_cells(body, above - 1).to_pylist(), [cells[above:] for cells in body]
    grid.about.rows = len(body[0])
    fill = fill_of(body)
    numeric = np.array([holds_figures(cells) for cells in body])
    keep = np.ones(len(fill), bool)

    def leave_out(rows: Mask, reason: str) -> None:
        grid.log.leave_out(reason, int((rows & keep).sum()))
        keep[rows] = False

    leave_out(fill == 0, "empty")
    leave_out(repeats_of_header(header, body), "repeating the header")
    leave_out(note_rows(header, body, fill), "of notes")
    leave_out(_units_row(body, numeric, keep), "of units")
    leave_out(totals_rows(body, numeric, keep), "of totals")
    body = [cells.filter(keep) for cells in body]
    used = [i for i, cells in enumerate(body) if header[i] or filled(cells).any()]
    written = tidied(cells_of(header)).to_pylist()
    names = distinct_names([written[i] or f"column {i + 1}" for i in used])
    return replace(grid, columns=[body[i] for i in used], header=names)


def _header_row(grid: Grid) -> int:
    top = Top(grid)
    start = top.first_full()
    while start + 2 < len(top.rows) and top.wordy[start + 1] and top.fill[start + 1] >= top.fill[start]:
        below = row_cells(top.columns, start + 1).filter(top.over_figures(start + 1))
        fewest, not_names = (1, NO_VALUE) if top.follows_gap(start + 1) else (2, f"{_UNIT}|{NO_VALUE}")
        if len(below.unique()) < max(len(below), fewest) or matching(below, not_names).mean() >= 0.5:
            break
        start += 1
    return int(top.rows[start])


def _units_row(body: list[Cells], numeric: Mask, keep: Mask) -> Mask:
    rows, row = np.zeros(len(keep), bool), int(keep.argmax())
    texts = row_cells(body, row)
    words = ~matching(texts, NO_VALUE)
    units = (words & numeric).any() and matching(texts, _UNIT)[words & numeric].mean() >= 0.5
    units = units and not any(texts[i] in body[i][row + 1 : row + TOP] for i in np.flatnonzero(words & ~numeric))
    rows[row] = numeric.any() and not matching(texts, FIGURE).any() and (units or not filled(texts)[~numeric].any())
    rows[row] |= matching(texts, "[-–—]*").all()
    return rows
