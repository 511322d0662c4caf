"""Keeps Python's garbage collector from holding up a click."""

import gc
from functools import cache


@cache
def spare_the_libraries() -> None:
    """Their objects last as long as the server, and going through them all would take a tenth of a second."""
    gc.freeze()
