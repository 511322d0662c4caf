"""Results kept between reruns, shared by all visitors and bounded in number.

A key holds the full digest of the data, so a visitor is only ever handed what their own data gives.
"""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

Result = TypeVar("Result")

_BUDGET = 600
_results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
_lock = Lock()


def remember(key: Hashable, compute: Callable[[], Result], rows: int = 0) -> Result:
    """The result stored under `key`, computed if need be. `rows` is the size of any table it holds."""
    with _lock:
        entry = _results.get(key)
    if entry is None:
        entry = compute(), min(4 + rows // 10_000, _BUDGET // 3)
        with _lock:
            _results[key] = entry
    return entry[0]


def known(key: Hashable) -> bool:
    with _lock:
        return key in _results
