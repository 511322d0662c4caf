"""Results kept between reruns, shared by all visitors and bounded in number.

A key holds the full digest of the data, so a visitor is only ever handed what their own data gives.
"""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from pages.shared import state

Result = TypeVar("Result")

_BUDGET = 600
_results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_BUDGET, getsizeof=lambda entry: entry[1])
_lock = Lock()


def remember(name: Hashable, compute: Callable[[], Result], large: bool = False) -> Result:
    """A result that depends only on the loaded data and on `name`. A `large` one holds arrays as long as the table."""
    key, rows = _key(name), len(state.require_data().table) * large
    with _lock:
        entry = _results.get(key)
    if entry is None:
        entry = compute(), min(4 + rows // 10_000, _BUDGET // 3)
        with _lock:
            _results[key] = entry
    return entry[0]


def known(name: Hashable) -> bool:
    key = _key(name)
    with _lock:
        return key in _results


def _key(name: Hashable) -> Hashable:
    return state.require_data().digest, name
