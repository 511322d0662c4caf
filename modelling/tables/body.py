"""Finds the table in a grid: the rows below the header that are data, and not units, totals or notes."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from modelling.cells import FIGURE, NO_VALUE, Cells, Mask, filled, matching, spread
from modelling.errors import InputError
from modelling.numerics import Ints
from modelling.tables.grid import Grid
from modelling.tables.header import SYMBOL, TOP, column_names, figures_in, fill_of, header_row, row_cells, row_text
from modelling.tables.native import from_sheet
from modelling.tables.options import Reading
from modelling.tables.totals import summary_rows
from modelling.wording.phrases import counted, quoted

_REMARK = r"\*.*|[\pL ]+: .*"


def find_table(grid: Grid, reading: Reading) -> Grid:
    """The grid's named columns and data rows. Every other row is counted in its log."""
    above = header_row(grid, reading)
    body = [cells[above:] for cells in grid.columns]
    header = row_cells(grid.columns, above - 1).to_pylist() if above else [f"column {i}" for i in range(len(body))]
    if not any(header):
        raise InputError(f"Row {above:,} of '{grid.name}' is empty. Choose the row that holds the columns' names.")
    titles = [text for row in range(min(above - 1, TOP)) if (text := row_text(grid.columns, row))]
    if titles:
        grid.log.notes.append(f"Passed over above the header of '{grid.name}': {quoted(titles, 2)}.")
    grid.about.rows, grid.about.header_row = len(body[0]), above

    keep = _data_rows(grid, header, body, reading)
    if not keep.any():
        raise InputError(f"'{grid.name}' has column names but no rows. Fill it in, or check that it was saved in full.")
    rows = above + np.flatnonzero(keep)
    if not keep.all():
        body = [cells.filter(keep) for cells in body]
    if not header[-1]:
        _check_overflow(grid, header, body, rows + 1)
    used = [i for i, cells in enumerate(body) if (above and header[i]) or filled(cells).any()]
    columns = [body[i] for i in used]
    if grid.values:
        columns = [from_sheet([grid.values[i][row] for row in rows], body[i]) for i in used]
    per_cents = {place for place, i in enumerate(used) if i in grid.per_cents}
    return replace(grid, columns=columns, header=column_names(grid, above, used), values=[], per_cents=per_cents)


def _data_rows(grid: Grid, header: list[str], body: list[Cells], reading: Reading) -> Mask:
    fill = fill_of(body)
    keep = np.ones(len(fill), bool)

    def leave_out(rows: Mask, reason: str, tell: list[str] | None = None) -> None:
        rows = rows & keep
        grid.log.leave_out(reason, rows.sum())
        keep[rows] = False
        if rows.any() and tell is not None:
            example = row_text(body, int(rows.argmax()))
            tell.append(f"Left out of '{grid.name}': {counted(int(rows.sum()), 'row')} {reason}, such as '{example}'.")

    leave_out(fill == 0, "empty")
    if not keep.any():
        return keep
    leave_out(repeats_of_header(header, body), "repeating the header")
    if reading.keep_summaries:
        return keep
    numeric = np.array([holds_figures(cells) for cells in body])
    leave_out(note_rows(header, body, fill), "of notes", tell=grid.log.notes)
    leave_out(_units_row(body, numeric, keep), "of units", tell=grid.log.notes)
    _check_second_table(grid.name, body, numeric, fill == 0, keep)
    summaries, doubtful = summary_rows(body, numeric, keep)
    leave_out(summaries, "of totals", tell=grid.log.warnings)
    if doubtful is not None:
        grid.log.warnings.append(
            f"The row '{row_text(body, doubtful)}' of '{grid.name}' may sum up the others. If it does, filter it out."
        )
    return keep


def repeats_of_header(header: list[str], body: list[Cells]) -> Mask:
    """The rows that begin as the header does, as where files were joined end to end."""
    first, *others = [i for i, title in enumerate(header) if title][:3]
    again = pc.equal(body[first], header[first]).to_numpy(zero_copy_only=False)
    for i in others:
        again[again] = pc.equal(body[i].filter(again), header[i]).to_numpy(zero_copy_only=False)
    return again


def note_rows(header: list[str], body: list[Cells], fill: Ints) -> Mask:
    """Short rows that begin as a remark does and, in a wide table, rows with only a first cell of words."""
    named = [i for i, title in enumerate(header) if title]
    lead = body[named[0]]
    notes = fill < len(named)
    notes[notes] = matching(lead.filter(notes), "# .*") | (matching(lead.filter(notes), _REMARK) & (fill[notes] == 1))
    if len(named) > 2 and np.count_nonzero(fill > 2) > np.count_nonzero(fill) / 2:
        alone = (fill == 1) & filled(lead)
        alone[alone] = ~matching(lead.filter(alone), FIGURE)
        notes |= alone
    return notes


def holds_figures(cells: Cells) -> bool:
    sample = spread(cells[:20_000], 100)
    sample = sample.filter(~matching(sample, NO_VALUE))
    return bool(len(sample) and matching(sample, FIGURE).mean() >= 0.6)


def _units_row(body: list[Cells], numeric: Mask, keep: Mask) -> Mask:
    """A first row with no figure, which names nobody or has the look of units above the figures."""
    rows, row = np.zeros(len(keep), bool), int(keep.argmax())
    texts = row_cells(body, row)
    if not numeric.any() or matching(texts, FIGURE).any():
        rows[row] = matching(texts, "[-–—]*").all()
        return rows
    words = ~matching(texts, NO_VALUE)
    labels = np.flatnonzero(words & ~numeric)
    symbols = matching(texts, SYMBOL)[words & numeric]
    recurs = any(texts[i] in body[i][row + 1 : row + TOP] for i in labels)
    nameless = matching(texts, "[-–—]*")[~numeric].all()
    rows[row] = nameless or (len(symbols) > 0 and symbols.mean() >= 0.5 and not recurs)
    return rows


def _check_second_table(name: str, body: list[Cells], numeric: Mask, blank: Mask, keep: Mask) -> None:
    """After a gap, words where the figures belong and then more figures are the start of another table."""
    starts = np.flatnonzero(blank[:-2] & keep[1:-1] & keep[2:]) + 1
    if not len(starts) or not numeric.any():
        return
    measures = [cells for cells, wanted in zip(body, numeric, strict=True) if wanted]
    named = ~np.any([matching(cells.take(starts), f"{FIGURE}|{NO_VALUE}") for cells in measures], axis=0)
    headers = starts[named & figures_in([cells.take(starts + 1) for cells in measures]).any(axis=1)]
    if len(headers):
        raise InputError(
            f"'{name}' has a second table, which starts at '{row_text(body, headers[0])}'. "
            "Move it to a file or sheet of its own."
        )


def _check_overflow(grid: Grid, header: list[str], body: list[Cells], numbers: Ints) -> None:
    """Cells beyond the header are kept, unless a stray separator has pushed a row along.

    Such a row spills a figure into the very next column, or has words where the other rows have figures.
    """
    width = max(i for i, title in enumerate(header) if title) + 1
    over = fill_of(body[width:]) > 0
    if not over.any() or not grid.separator:
        return
    pushed = matching(body[width].filter(over), FIGURE)
    for cells in body[:width]:
        if holds_figures(cells.filter(~over)):
            pushed |= ~matching(cells.filter(over), f"{FIGURE}|{NO_VALUE}")
    if pushed.any():
        raise InputError(
            f"Row {numbers[over][pushed][0]:,} of '{grid.name}' has more values than there are column names, so "
            "they may be in the wrong columns. Name every column, and put quotation marks round a value with a "
            "separator in it."
        )
