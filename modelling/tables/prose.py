"""Titles and footnotes with commas in them. Prose has a space after each comma, and a saved table has none."""

import re
from collections.abc import Iterable
from itertools import takewhile

from modelling.cells import NO_RESULT

_REACH = 20_000  # bytes from either end of a file
_FIGURE = re.compile(rf"[-+\d.,:/%]+|{NO_RESULT}".encode())
_REMARK = re.compile(rb"[*#]|[^\d:]+: ")


def with_prose_quoted(data: bytes, separator: str, width: int) -> bytes:
    """The file with each line of prose above or below its table as one cell, in a row of `width`."""
    mark = separator.encode()
    row = re.compile(re.escape(mark) + b"(?! )")

    def outside(lines: Iterable[bytes]) -> list[bytes]:
        return list(takewhile(lambda line: b'"' not in line and not row.search(line), lines))

    def cells(line: bytes) -> list[bytes]:
        return [cell.strip() for cell in line.split(mark)]

    def figures(line: bytes) -> int:
        return sum(bool(_FIGURE.fullmatch(cell)) for cell in cells(line))

    def quoted(line: bytes) -> bytes:
        text = line.rstrip(b"\r\n")
        return b'"' + text + b'"' + mark * (width - 1) + line[len(text) :] if mark in text else line

    def is_note(line: bytes) -> bool:
        """As against a row that was typed in, with spaces."""
        return bool(_REMARK.match(line)) or not figures(line) or len(cells(line)) < width

    start, end = data[:_REACH].splitlines(keepends=True), data[-_REACH:].splitlines(keepends=True)
    head, foot = outside(start), outside(reversed(end))[::-1]
    if len(head) == len(start) or len(foot) == len(end):
        return data
    header = start[len(head)]
    if figures(header) or len(set(cells(header))) < width:
        head = []  # that is data or units, so the names are above it, typed with spaces
    if not any(mark in line for line in head + foot):
        return data
    table = data[sum(map(len, head)) : len(data) - sum(map(len, foot))]
    return b"".join([*map(quoted, head), table, *(quoted(line) if is_note(line) else line for line in foot)])
