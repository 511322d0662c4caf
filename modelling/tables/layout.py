"""Finds the table in a grid: the header, and the rows that are data and not titles, units, totals or notes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from modelling.errors import InputError
from modelling.tables.cells import FIGURE, NO_VALUE, Cells, Grid, Mask, cells_of, filled, matching, spread
from modelling.tables.names import tidied
from modelling.tables.receipt import Log
from modelling.tables.totals import totals_rows
from modelling.wording.phrases import counted, quoted

_TOP = 200
_REMARK = r"\*.*|[\pL ]+: .*"
_UNIT = (
    r"(?i:[(\[].*[)\]]|(in |per ).*|.*[/:%°²].*|[a-z]{1,3}\.?|"
    r"sec(ond)?s|min(ute)?s|(kilo|centi)?(met(re|er)|gram)s?|watts?|years|"
    r"count|number|goals|points|percent|ratio|units?|integer|float|numeric)"
)


def find_table(grid: Grid, log: Log) -> Grid:
    """The grid's named columns and data rows. Every other row is counted in the log."""
    header, body, above = grid.header, grid.columns, 0
    if not header:
        above = _header_row(grid) + 1
        header, body = [cells[above - 1].as_py() for cells in body], [cells[above:] for cells in body]
        titles = [text[:60] for row in range(above - 1) if (text := _row_text(grid.columns, row))]
        if titles:
            log.notes.append(f"Passed over above the header of '{grid.name}': {quoted(titles, 2)}.")
    log.files.append((grid.name, len(body[0])))
    keep = _data_rows(grid.name, header, body, log)
    if not keep.any():
        raise InputError(f"'{grid.name}' has column names but no rows. Fill it in, or check that it was saved in full.")
    if not keep.all():
        body = [cells.filter(keep) for cells in body]
    if not header[-1]:
        _check_overflow(grid.name, header, body, above + 1 + np.flatnonzero(keep))
    used = [i for i, cells in enumerate(body) if header[i] or filled(cells).any()]
    names = _distinct_names(grid.name, header, used, log)
    return Grid(grid.name, [body[i] for i in used], grid.decimal, names)


def _row(columns: list[Cells], row: int) -> Cells:
    return cells_of([cells[row].as_py() for cells in columns])


def _row_text(columns: list[Cells], row: int) -> str:
    return " ".join(filter(None, _row(columns, row).to_pylist()))


def _fill(columns: list[Cells]) -> np.ndarray:
    """The number of filled cells in each row."""
    count = np.zeros(len(columns[0]), np.int16)
    for cells in columns:
        count += filled(cells)
    return count


def _figures(columns: list[Cells]) -> Mask:
    """Rows by columns: which cells look like numbers, dates or times."""
    return matching(pa.concat_arrays(columns), FIGURE).reshape(len(columns), -1).T


def _header_row(grid: Grid) -> int:
    """The first row that is about as full as the rest and holds names."""
    fill = _fill([cells[:20_000] for cells in grid.columns])
    rows = np.flatnonzero(fill > 1)[:_TOP]
    if not len(rows):
        raise InputError(f"'{grid.name}' has no table with two or more columns. Check that it was saved with its data.")
    top = [cells.take(rows) for cells in grid.columns]
    fill, figures = fill[rows], _figures(top)
    usual = np.median(fill)
    wordy = figures.sum(axis=1) == 0
    start = int(np.argmax(fill >= usual - (usual > 2) * ~filled(top[0])))
    if not wordy[start]:  # either some names are missing or are numbers, or this is a note such as "Exported, 2024"
        before = np.flatnonzero(wordy[:start] & (fill[:start] > usual / 2))
        after = np.flatnonzero(wordy[:12] & (fill[:12] >= usual) & (np.diff(rows, prepend=0)[:12] > 1))
        start = int(before[-1] if len(before) else after[0] if len(after) else start)
    while start + 2 < len(rows) and wordy[start + 1] and fill[start + 1] >= fill[start]:
        below = _row(top, start + 1).filter(figures[start + 2 :].mean(axis=0) > 0.5)
        apart = rows[start + 1] > rows[start] + 1
        not_names = NO_VALUE if apart else f"{_UNIT}|{NO_VALUE}"
        if len(below.unique()) < max(len(below), 2 - apart) or matching(below, not_names).mean() >= 0.5:
            break
        start += 1  # that row was a title or a heading over groups of columns, and this one has the names
    names = _row(top, start).to_pylist()
    numerals = [name for name, figure in zip(names, figures[start], strict=True) if figure]
    if len(numerals) >= len(names) / 4 and not _is_series(numerals):
        raise InputError(
            f"'{grid.name}' has no column names: its first row holds values such as '{numerals[0][:40]}'. "
            "Add a row of names at the top."
        )
    return int(rows[start])


def _is_series(numerals: list[str]) -> bool:
    """Whether figures in a header could be names: distances such as 500, 1000, 1500, or years or seasons."""
    if not all(re.fullmatch(r"[0-9]{1,6}([-/][0-9]{2,4})?", text) for text in numerals):
        return False
    steps = np.diff([int(re.split("[-/]", text)[0]) for text in numerals])
    return len(numerals) > 1 and bool((steps > 0).all() or (steps < 0).all())


def _data_rows(name: str, header: list[str], body: list[Cells], log: Log) -> Mask:
    fill = _fill(body)
    keep = np.ones(len(fill), bool)

    def leave_out(rows: Mask, reason: str, quote: bool = False) -> None:
        rows = rows & keep
        if rows.any():
            log.left_out[reason] += int(rows.sum())
            keep[rows] = False
            if quote:
                example = _row_text(body, int(rows.argmax()))[:60]
                log.notes.append(f"'{name}' has {counted(int(rows.sum()), 'row')} {reason}, such as '{example}'.")

    leave_out(fill == 0, "empty")
    if not keep.any():
        return keep
    named = [i for i, title in enumerate(header) if title]
    lead = body[named[0]]
    again = pc.equal(lead, header[named[0]]).to_numpy(zero_copy_only=False)
    for i in named[1:3]:
        again[again] = pc.equal(body[i].filter(again), header[i]).to_numpy(zero_copy_only=False)
    leave_out(again, "repeating the header")
    numeric = np.array([_holds_figures(cells) for cells in body])
    notes = fill < len(named)
    notes[notes] = matching(lead.filter(notes), "# .*") | (matching(lead.filter(notes), _REMARK) & (fill[notes] == 1))
    if len(named) > 2 and np.count_nonzero(fill > 2) > np.count_nonzero(fill) / 2:
        alone = (fill == 1) & filled(lead)
        alone[alone] = ~matching(lead.filter(alone), FIGURE)
        notes |= alone
    leave_out(notes, "of notes", quote=True)
    leave_out(_units_row(body, numeric, keep), "of units", quote=True)
    _check_second_table(name, body, numeric, fill == 0, keep)
    leave_out(totals_rows(body, numeric, keep), "of totals", quote=True)
    return keep


def _holds_figures(cells: Cells) -> bool:
    sample = spread(cells[:20_000], 100)
    sample = sample.filter(~matching(sample, NO_VALUE))
    return bool(len(sample) and matching(sample, FIGURE).mean() >= 0.6)


def _units_row(body: list[Cells], numeric: Mask, keep: Mask) -> Mask:
    """A first row with no figure, which has units above the figures or nothing above the labels."""
    rows, row = np.zeros(len(keep), bool), int(keep.argmax())
    texts = _row(body, row)
    words = ~matching(texts, NO_VALUE)
    units = (words & numeric).any() and matching(texts, _UNIT)[words & numeric].mean() >= 0.5
    units = units and not any(texts[i] in body[i][row + 1 : row + _TOP] for i in np.flatnonzero(words & ~numeric))
    rows[row] = numeric.any() and not matching(texts, FIGURE).any() and (units or not filled(texts)[~numeric].any())
    rows[row] |= matching(texts, "[-–—]*").all()
    return rows


def _check_second_table(name: str, body: list[Cells], numeric: Mask, blank: Mask, keep: Mask) -> None:
    """After a gap, words where the figures belong and then more figures are the start of another table."""
    starts = np.flatnonzero(blank[:-2] & keep[1:-1] & keep[2:]) + 1
    if not len(starts) or not numeric.any():
        return
    measures = [cells for cells, wanted in zip(body, numeric, strict=True) if wanted]
    named = ~np.any([matching(cells.take(starts), f"{FIGURE}|{NO_VALUE}") for cells in measures], axis=0)
    headers = starts[named & _figures([cells.take(starts + 1) for cells in measures]).any(axis=1)]
    if len(headers):
        raise InputError(
            f"'{name}' has a second table, which starts at '{_row_text(body, headers[0])[:60]}'. "
            "Move it to a file or sheet of its own."
        )


def _check_overflow(name: str, header: list[str], body: list[Cells], numbers: np.ndarray) -> None:
    """Cells beyond the header are fine as remarks, but not when a stray separator has pushed a row along."""
    width = max(i for i, title in enumerate(header) if title) + 1
    over = _fill(body[width:]) > 0
    if not over.any():
        return
    pushed = _figures([cells.filter(over) for cells in body[width:]]).any(axis=1)
    for cells in body[:width]:
        if _holds_figures(cells.filter(~over)):
            pushed |= ~matching(cells.filter(over), f"{FIGURE}|{NO_VALUE}")
    if pushed.any():
        raise InputError(
            f"Row {numbers[over][pushed][0]:,} of '{name}' has more values than there are column names, so they may "
            "be in the wrong columns. Name every column, and put quotation marks round a value with a separator in it."
        )


def _distinct_names(file: str, header: list[str], used: list[int], log: Log) -> list[str]:
    written = tidied(cells_of(header)).to_pylist()
    names: dict[str, None] = {}
    for i in used:
        name = wanted = written[i] or f"column {i + 1}"
        copy = 1
        while name in names or (copy > 1 and name in written):
            copy += 1
            name = f"{wanted} ({copy})"
        if copy > 1:
            log.warnings.append(f"'{file}' has another column called '{wanted}', which is now '{name}'.")
        elif not written[i]:
            log.notes.append(f"A column of '{file}' has no name, and is now '{name}'.")
        names[name] = None
    return list(names)
