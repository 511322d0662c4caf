"""Results kept between calls, shared by all visitors and bounded in size.

A key holds the full digest of the data and their roles, so a caller is only ever handed what their own data gives.
"""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from modelling.tables.dataset import Dataset

Result = TypeVar("Result")

_BUDGET = 600
_SMALL = 4  # what any result costs of the budget
_ROWS_A_UNIT = 10_000

_results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
_lock = Lock()


def remember(data: Dataset, name: Hashable, compute: Callable[[], Result], large: bool = False) -> Result:
    """A result that depends only on `data` and on `name`. A `large` one holds arrays as long as the table."""
    key = data.digest, name
    with _lock:
        entry = _results.get(key)
    if entry is None:
        cost = _SMALL
        if large:
            cost = min(_SMALL + len(data.table) // _ROWS_A_UNIT, _BUDGET // 3)
        entry = compute(), cost
        with _lock:
            _results[key] = entry
    return entry[0]


def known(data: Dataset, name: Hashable) -> bool:
    with _lock:
        return (data.digest, name) in _results
