"""Columns of cells as text. They are Arrow arrays, so that a million cells take one call; a blank cell is ""."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells = Any  # pyarrow.StringArray, which has no type stubs
Mask = NDArray[np.bool_]
Item = TypeVar("Item")
Result = TypeVar("Result")

_NOTHING = r"#[A-ZÄÖÜÉ¡¿/0 .]{2,12}[!?]|#N/[AD]|#NV|#NAME\?|#{3,}|Err:\d+|N/A|n/a|NULL|null|NaN|nan|<NA>|\\N"
NO_LABEL = rf"|{_NOTHING}"
"""Blank or a spreadsheet's error. "NA" and "None" may be names."""
_OUT = "dnf|dns|t?dnb|absent|dsq|dq|dnq|dnp|dna|nc|otl|exc|rel|ret|abd|lap|buw|wd|scr|cut|mc|mdf"
_UNUSED = "did not (?:play|dress|start|finish)|inactive|not with team"
NO_RESULT = rf"(?i:{_OUT}|{_UNUSED}|\+ ?\d+ laps?)\.?"
NO_VALUE = rf"{NO_LABEL}|{NO_RESULT}|(?i:n\.?a\.?|n/a|nan|nat|none|null|missing)|[-–—?.]+"
FIGURE = r"[-+−(]?[$€£]?\d*[.,]?\d[\d.,:/'’\-\pZ]*([eE][-+]?\d+)?\pZ?[%)€]?"
"""Looks like a number, a date or a time."""


def each(job: Callable[[Item], Result], columns: Sequence[Item], rows: int) -> list[Result]:
    """`job` done for each column. Long columns go on several threads, since Arrow and NumPy release the GIL."""
    if rows < 50_000:
        return [job(column) for column in columns]
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(job, columns))


def cells_of(texts: Any) -> Cells:
    """Text without the spaces round it, from a list or an array."""
    array = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    array = array.fill_null("") if isinstance(array, pa.Array) else pa.array(array, pa.string())
    if raw_bytes(array).view(np.int8).min(initial=127) > ord(" "):  # as signed bytes, all but ASCII is negative
        return array
    return pc.utf8_trim(array, " \t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\ufeff\x1a")


def offsets(cells: Cells) -> NDArray[np.int32]:
    """Where each cell starts in the array's buffer of bytes, and where the last one ends."""
    if not len(cells):
        return np.zeros(1, np.int32)
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def raw_bytes(cells: Cells) -> NDArray[np.uint8]:
    """The text of all the cells, end to end."""
    starts = offsets(cells)
    return np.frombuffer(cells.buffers()[2] or b"", np.uint8)[starts[0] : starts[-1]]


def matching(cells: Cells, pattern: str) -> Mask:
    """Which cells the pattern matches from end to end."""
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def filled(cells: Cells) -> Mask:
    starts = offsets(cells)
    return starts[1:] > starts[:-1]


def replaced(cells: Cells, pattern: str, replacement: str) -> Cells:
    return pc.replace_substring_regex(cells, pattern, replacement)


def floats(cells: Cells) -> NDArray[np.float64]:
    """Plainly written numbers, and NaN for a blank. Anything else raises `pyarrow.ArrowInvalid`."""
    present = filled(cells)
    if present.all():
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    values = np.full(len(cells), np.nan)
    values[present] = cells.filter(present).cast(pa.float64()).to_numpy()
    return values


def captured(cells: Cells, pattern: str) -> list[NDArray[np.float64]]:
    """The number in each named group of the pattern, and NaN where a cell or a group does not match."""
    return [floats(group.fill_null("")) for group in pc.extract_regex(cells, f"^(?:{pattern})$").flatten()]


def distinct(cells: Cells) -> tuple[Cells, NDArray[np.int32]]:
    """The different texts, and which of them each cell holds."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def spread(cells: Cells, most: int) -> Cells:
    """Up to `most` of the filled cells, from top to bottom."""
    present = filled(cells)
    count = int(np.count_nonzero(present))
    picks = np.linspace(0, count - 1, min(most, count)).astype(int)
    return cells.take(picks if count == len(cells) else np.flatnonzero(present)[picks])


def first(cells: Cells, mask: Mask) -> str:
    """The first of the marked cells, short enough to quote."""
    return cells[int(mask.argmax())].as_py()[:40]
