"""Columns of cells as text. They are Arrow arrays, so that a million cells take one call; a blank cell is ""."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells = Any  # pyarrow.StringArray, which has no type stubs
Mask = NDArray[np.bool_]

_NOTHING = r"#[A-ZÄÖÜÉ¡¿/0 .]{2,12}[!?]|#N/[AD]|#NV|#NAME\?|#{3,}|Err:\d+|N/A|n/a|NULL|null|NaN|nan|<NA>|\\N"
NO_LABEL = rf"|{_NOTHING}"
"""Blank or a spreadsheet's error. "NA" and "None" may be names."""
NO_RESULT = r"(?i:dnf|dns|dsq|dq|dnq|dnp|dna|nc|otl|exc|rel|ret|abd|lap|buw|wd|scr)\.?"
NO_VALUE = rf"{NO_LABEL}|{NO_RESULT}|(?i:n\.?a\.?|n/a|nan|nat|none|null|missing)|[-–—?.]+"
FIGURE = r"[-+−(]?[$€£]?\d*[.,]?\d[\d.,:/'’\-\pZ]*([eE][-+]?\d+)?\pZ?[%)€]?"
"""Looks like a number, a date or a time."""


@dataclass
class Grid:
    """The cells of one file or sheet."""

    name: str
    columns: list[Cells]
    decimal: str | None = "."  # what "1.234" has in this kind of file; None where that is open
    header: list[str] = field(default_factory=list)  # empty until it has been found among the rows


def cells_of(texts: Any) -> Cells:
    """Text without the spaces round it, from a list or an array."""
    array = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
    return pc.utf8_trim(array.fill_null(""), " \t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\ufeff\x1a")


def matching(cells: Cells, pattern: str) -> Mask:
    """Which cells the pattern matches from end to end."""
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def filled(cells: Cells) -> Mask:
    return pc.binary_length(cells).to_numpy() > 0


def replaced(cells: Cells, pattern: str, replacement: str) -> Cells:
    return pc.replace_substring_regex(cells, pattern, replacement)


def floats(cells: Cells) -> NDArray[np.float64]:
    """Plainly written numbers, and NaN for a blank. Anything else raises `pyarrow.ArrowInvalid`."""
    present = filled(cells)
    values = np.full(len(cells), np.nan)
    values[present] = (cells if present.all() else cells.filter(present)).cast(pa.float64()).to_numpy()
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
    rows = np.flatnonzero(filled(cells))
    return cells.take(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)])


def first(cells: Cells, mask: Mask) -> str:
    """The first of the marked cells, short enough to quote."""
    return cells[int(mask.argmax())].as_py()[:40]
