"""`modelling.reports.memory`, for the data that this tab holds."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from modelling.reports import memory
from pages.shared import state

Result = TypeVar("Result")


def remember(name: Hashable, compute: Callable[[], Result], large: bool = False) -> Result:
    return memory.remember(state.require_data(), name, compute, large=large)


def known(name: Hashable) -> bool:
    return memory.known(state.require_data(), name)
