"""Race times as seconds."""

import numpy as np
import pandas as pd

from modelling.cells import NO_VALUE, Cells, captured, cells_of, distinct, first, matching, replaced
from modelling.errors import InputError
from modelling.numerics import Floats

CLOCK = r"[-+]?\d+(:\d\d){1,2}([.,]\d+)?|.*\d\pZ?(['′\"″]|s|sec|min).*|\d+\.\d\d[.,]\d+|\d+ days? .*"
"""What marks a cell as a time, where a bare number would not."""

_DAY = 86_400
_SPELLINGS = (
    (r"^(0 days |1899-12-3[01][ T]|1900-01-0[01][ T])", ""),  # pandas, and a spreadsheet's day zero
    (r"\pZ", ""),
    (r"^−", "-"),
    (r"^12(:\d\d:\d\d[.,\d]*)AM$", r"0\1"),  # a spreadsheet showing a duration as the time of day
    (r"(\"|″|''|sec|s)(\d+)$", r".\2"),
    (r"(\"|″|''|sec|s)$", ""),
    (r"(\d)(h|min|m|'|′)(\d)", r"\1:\3"),
    (r"^(\d+)\.(\d\d[.,]\d+)$", r"\1:\2"),
    (r",", "."),
)


def read_times(cells: Cells) -> Floats:
    """Seconds for 101.23, 1:41.23, 0:01:41,23, 1'41"23 and the like; NaN for anything else."""
    texts, codes = distinct(cells)
    for pattern, replacement in _SPELLINGS:
        texts = replaced(texts, pattern, replacement)
    hours, minutes, seconds = captured(
        texts, r"[-+]?(?:(?:(?P<h>\d{1,4}):)?(?P<m>\d{1,4}):)?(?P<s>\d{1,9}(?:\.\d+)?(?:[eE]-\d\d?)?)"
    )
    total = 3600 * np.nan_to_num(hours) + 60 * np.nan_to_num(minutes) + seconds
    total[((seconds >= 60) & (minutes >= 0)) | ((minutes >= 60) & (hours >= 0))] = np.nan
    total[matching(texts, "-.*")] *= -1
    return (total if matching(texts, ".*:.*").any() else _from_days(total)).round(6)[codes]


def to_seconds(column: pd.Series) -> pd.Series:
    """Race times, however written, as seconds. DNF, DSQ and blanks are NaN; other text is refused."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind in "iuf":
        seconds = _from_days(column.to_numpy(dtype=float, na_value=np.nan))
    else:
        cells = cells_of(column.astype("str").fillna("").tolist())
        seconds = read_times(cells)
        unread = np.isnan(seconds) & ~matching(cells, NO_VALUE)
        if unread.any():
            raise InputError(
                f"'{first(cells, unread)}' in '{column.name}' is not a race time. "
                "Write times like 101.23 or 1:41.23, and DNF for a competitor without one."
            )
    return pd.Series(seconds, index=column.index, name=column.name)


def _from_days(values: Floats) -> Floats:
    """A spreadsheet holds a time as a fraction of a day. No race is over in a twentieth of a second."""
    timed = values[~np.isnan(values)]
    fractions = len(timed) and timed.min() >= 0 and timed.max() < 0.05 and (timed.round(3) != timed).any()
    return (values * _DAY).round(3) if fractions else values
