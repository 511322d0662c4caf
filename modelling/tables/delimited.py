"""CSV and its relatives, as a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice, zip_longest
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from modelling.cells import Cells, cells_of, each
from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.grid import Grid
from modelling.tables.log import FileRead, Log
from modelling.tables.prose import with_prose_quoted
from modelling.wording.phrases import quoted

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATORS = "\t;|,"  # a tie goes to the one least likely to be part of a value
_MARKUP = re.compile(r"(?i)\s*(?:(<!doctype|<html|<\?xml|<head|<body|<table)|\{\s*\"|\[\s*[{\[])")


def read_delimited(name: str, content: bytes, encoding: str | None = None, found: str | None = None) -> Grid:
    """Every row of the file, titles and all, padded to the longest. By default the text is UTF or Western.

    `found` is the encoding that an earlier reading of the same file came to.
    """
    used = encoding or found
    if used is None:
        used = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if used is None:
        raise InputError(f"'{name}' is not text or any kind of table that Formline knows. Save it as CSV or Excel.")
    data = content if used == "ascii" else content.decode(used, errors="replace").encode()
    log = Log()
    start = data[:1_000_000].decode(errors="ignore")
    if not start.strip():
        raise InputError(f"'{name}' is empty. Check that it was saved with its data.")
    if markup := _MARKUP.match(start):
        kind = "a web page or XML" if markup[1] else "JSON"
        raise InputError(f"'{name}' is {kind}, not a table. Save the table as CSV or Excel.")
    separator, width = _dialect(name, start)
    data = with_prose_quoted(data, separator, width)
    ended = data.endswith((b"\n", b"\r"))
    lines = data.count(b"\n" if "\n" in start else b"\r")
    if not ended:
        lines += 1
    limits.check_shape(lines - 1, width, f"'{name}'")
    if f'{separator} "' in start:  # Arrow takes a quotation mark as one only right after the separator
        data = re.sub(f'([{separator}]) +"'.encode(), rb'\1"', data)
    try:
        columns = _arrow(data, separator, width)
    except pa.ArrowInvalid:
        columns = _ragged(name, data, separator, width, ended, log)
    if len(columns[0]) < lines:
        _check_quotes(name, columns, separator, width)
    about = FileRead(name, encoding=codecs.lookup(used).name)
    if encoding or about.encoding == "cp1252":
        about.accented = _accented(columns)
    if about.accented and not encoding:
        log.warnings.append(
            f"'{name}' is not Unicode, and is read as Western European text: {quoted(about.accented, 3)}. "
            "If that looks wrong, choose another encoding."
        )
    return Grid(about, columns, separator=separator, file=name, log=log)


def _accented(columns: list[Cells]) -> list[str]:
    """A few cells that another encoding would spell differently."""
    found = (cells.filter(pc.match_substring_regex(cells, r"[^\x00-\x7f\xa0]")).unique()[:3] for cells in columns)
    return [text[:30] for cells in found for text in cells.to_pylist()][:3]


def _dialect(name: str, start: str) -> tuple[str, int]:
    """The separator that splits the most rows into the same number of cells, and that number."""
    lines = [line[:100_000] for line in islice(io.StringIO(start, newline=None), 300) if line.strip()]
    best, found = 0.0, None
    for separator in _SEPARATORS:
        widths = [len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines]
        split = Counter(width for width in widths if width > 1)
        if split:
            width, rows = split.most_common(1)[0]
            score = split.total() + rows / len(lines)
            if score > best:
                best, found = score, (separator, width)
    if found is None or best < len(lines) / 3:
        raise InputError(
            f"'{name}' has only one column. Separate the columns with commas, semicolons or tabs, "
            "or save the table as Excel."
        )
    return found


def _arrow(data: bytes, separator: str, width: int, set_aside: Callable[[Any], str] | None = None) -> list[Cells]:
    """The rows of `width` cells. Another row raises `pyarrow.ArrowInvalid`, or goes to `set_aside`, in order."""
    names = [str(i) for i in range(width)]
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(
            column_names=names, use_threads=not set_aside, block_size=len(data) + 1 if set_aside else 1 << 20
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return each(cells_of, table.columns, table.num_rows)


def _ragged(name: str, data: bytes, separator: str, width: int, ended: bool, log: Log) -> list[Cells]:
    """Arrow reads the rows of the usual width. The others are read one by one and put back in their places."""
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    columns = _arrow(data if ended else data + b"\n", separator, width, set_aside)
    if not ragged:
        return columns
    rows = [_split(name, number, text, separator) for number, text in ragged.items()]
    total, widest = len(columns[0]) + len(rows), max(width, *map(len, rows))
    limits.check_shape(total - 1, widest, f"'{name}'")
    if not ended and total - 1 in ragged:
        _check_ending(name, rows, width)
    inside = [(row, cells) for row, cells in zip(ragged, rows, strict=True) if 1 < len(cells) < width and any(cells)]
    short = [row for row, _ in inside if row - 1 not in ragged and row + 1 not in ragged and 0 < row < total - 1]
    if short and len(inside) <= 3:  # many short rows have only dropped their blank ends
        log.warnings.append(f"Row {short[0] + 1:,} of '{name}' is short of a value. Check that the rest line up.")
    order = np.argsort(np.concatenate([np.delete(np.arange(total), list(ragged)), list(ragged)]))
    usual = [*columns, *[pa.repeat("", len(columns[0]))] * (widest - width)]
    others = zip_longest(usual, zip_longest(*rows, fillvalue=""), fillvalue=[""] * len(rows))
    return [pa.concat_arrays([cells, cells_of(rest)]).take(order) for cells, rest in others]


def _split(name: str, number: int, text: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([text], delimiter=separator), [])
    except csv.Error as error:
        raise _open_quote(name, number) from error
    if cells and "\n" in cells[-1] and text.count('"') % 2:
        raise _open_quote(name, number)
    return cells


def _check_ending(name: str, ragged: list[list[str]], width: int) -> None:
    """A last row with no line end, shorter than all the others, is what a broken download leaves."""
    *others, last = (len(row) for row in ragged)
    if 1 < last < min([width, *(length for length in others if length > 1)]):
        raise InputError(
            f"'{name}' looks cut short: its last row stops after {last} of {width} cells. Download or save it again."
        )


def _check_quotes(name: str, columns: list[Cells], separator: str, width: int) -> None:
    """A cell that holds a line break and a whole row's separators has swallowed its neighbours."""
    for cells in columns:
        swallowed = pc.and_(
            pc.match_substring_regex(cells, "[\r\n]"),
            pc.greater_equal(pc.count_substring(cells, separator), max(width - 1, 2)),
        )
        if pc.any(swallowed).as_py():
            raise _open_quote(name, pc.index(swallowed, True).as_py())


def _open_quote(name: str, row: int) -> InputError:
    return InputError(
        f"Row {row + 1:,} of '{name}' opens a quotation mark and does not close it. "
        "Remove the mark, or download the file again if it was cut short."
    )
