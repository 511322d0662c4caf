"""Reads a column as time: dates, seasons such as 2017/18, or plain numbers."""

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype

from modelling.errors import InputError
from modelling.labels import label_text, season_start
from modelling.numerics import Floats

TimeUnit = Literal["day", "season", "step"]
"""What a difference of 1 means. A step is one of the column's own numbers."""

_DAY = pd.Timedelta(days=1)


def read_times(column: pd.Series) -> tuple[Floats, TimeUnit]:
    """Each row's time as a number (NaN where it has none), and the unit. Dates count from 1970."""
    if is_datetime64_any_dtype(column.dtype):
        if isinstance(column.dtype, pd.ArrowDtype) and str(column.dtype).startswith("date"):
            column = column.astype("datetime64[s]")  # Arrow's plain dates have no time zone to take off
        since = column.dt.tz_localize(None) - pd.Timestamp("1970-01-01")
        return (since / _DAY).to_numpy(dtype=float, na_value=np.nan), "day"
    if is_timedelta64_dtype(column.dtype):
        return np.asarray(pd.to_timedelta(column) / _DAY, dtype=float), "day"
    if is_numeric_dtype(column.dtype) and not is_bool_dtype(column.dtype):
        return column.to_numpy(dtype=float, na_value=np.nan), "step"
    codes, values = column.factorize()
    times, unit = _read_labels(list(values), str(column.name))
    return np.append(times, np.nan)[codes], unit


def is_time(column: pd.Series) -> bool:
    """Whether `read_times` can read the column."""
    try:
        read_times(column)
    except InputError:
        return False
    return True


def _read_labels(values: list[object], name: str) -> tuple[Floats, TimeUnit]:
    labels = pd.Series([label_text(value).strip() for value in values], dtype="str")
    numbers = pd.to_numeric(labels, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if not np.isnan(numbers).any():
        return numbers, "step"
    # A league may have changed from calendar years to seasons that span two.
    starts = np.array([season_start(label) or np.nan for label in labels], dtype=float)
    starts = np.where(labels.str.fullmatch(r"[12][0-9]{3}"), numbers, starts)
    if not np.isnan(starts).any():
        return starts, "season"
    # Text is a date only when written year first, since any other order could be read two ways.
    dated = labels.str.match(r"[0-9]{4}-[0-9]{2}")
    days = read_times(pd.to_datetime(labels.where(dated), format="ISO8601", errors="coerce", utc=True))[0]
    if not np.isnan(days).any():
        return days, "day"
    unread = min(np.isnan(numbers), np.isnan(starts), np.isnan(days), key=np.sum)
    raise InputError(
        f"'{name}' holds '{labels[unread].iloc[0]}', which cannot be placed in time. "
        "Use dates, numbers, or seasons written like 2017/18."
    )
