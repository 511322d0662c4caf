"""How labels are spelt and ordered."""

import re
from collections.abc import Iterable
from functools import reduce

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

INTERCEPT = "(Intercept)"

_SEASON = re.compile(r"(\d{2}|\d{4})\s*[/\-–]\s*(\d{2}|\d{4})")
_NUMBER = re.compile(r"((?:^-)?[0-9]{1,30}(?:\.[0-9]{1,30})?)")


def label_text(value: object) -> str:
    """A value as a label, so that 308, 308.0 and "308" name the same unit."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return value.date().isoformat()
    return str(value)


def season_start(label: str) -> int | None:
    """The year in which a season such as "2005/06", "2010-2011" or "99/00" began."""
    match = _SEASON.fullmatch(label)
    if not match or (int(match[1]) + 1) % 100 != int(match[2]) % 100:
        return None
    year = int(match[1])
    return year if year >= 100 else year + (1900 if year >= 60 else 2000)


def names_a_season(label: str) -> bool:
    """Whether it is a season such as "2017/18", or a year."""
    return bool(season_start(label) or re.fullmatch(r"(18|19|20)\d\d", label))


def season_label(start: int) -> str:
    """2005 as "2005/06"."""
    return f"{start}/{(start + 1) % 100:02d}"


def natural_key(label: str) -> tuple[object, ...]:
    """Sorts seasons by time, and "Round 2" before "Round 10"."""
    start = season_start(label)
    parts = _NUMBER.split(label.casefold() if start is None else str(start))
    return tuple(float(part) if i % 2 else part for i, part in enumerate(parts))


def in_order(values: Iterable[object]) -> list[str]:
    """The distinct labels among `values`, in natural order."""
    return sorted({label_text(value) for value in values}, key=lambda text: (natural_key(text), text))


def calendar(values: Iterable[object]) -> list[str]:
    """`in_order`, with the seasons or years that are missing between them put in."""
    labels = in_order(values)
    if all(re.fullmatch(r"[12][0-9]{3}", label) for label in labels):
        return [str(year) for year in range(int(labels[0]), int(labels[-1]) + 1)]
    known = {start: label for label in labels if (start := season_start(label))}
    if len(known) < len(labels):
        return labels
    return [known.get(start, season_label(start)) for start in range(min(known), max(known) + 1)]


def labels_of(column: pd.Series) -> pd.Series:
    """A column as text labels. Missing values stay missing."""
    if column.dtype == "str":
        return column
    codes, values = pd.factorize(column)
    texts = pd.array([label_text(value) for value in values], dtype="str")
    return pd.Series(texts.take(codes, allow_fill=True), index=column.index, name=column.name)


def without_collections(table: pd.DataFrame) -> pd.DataFrame:
    """With any column of lists or dictionaries, as a JSON feed gives them, as text."""
    untyped = table.select_dtypes(include=[object], exclude=["str"])
    nested = [name for name, cells in untyped.items() if not all(map(is_hashable, cells))]
    if not nested:
        return table
    return table.astype(dict.fromkeys(nested, "str"))


def joined(labels: pd.DataFrame, separator: str = " ") -> pd.Series:
    """Each row's labels as one."""
    return reduce(lambda left, right: left + separator + right, (column for _, column in labels.items()))
