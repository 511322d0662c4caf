"""What the multilevel and page benchmarks share: the outside data, and a stopwatch."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")


def outside(file: str) -> Path:
    """A file of the outside data."""
    folder = os.environ.get("FORMLINE_REFERENCE")
    if not folder:
        sys.exit("Set FORMLINE_REFERENCE to the folder of outside data.")
    return Path(folder).resolve() / "data" / file


def timed(job: Callable[[], Result], budget: float = 1.5) -> tuple[float, Result]:
    """The median seconds of up to 15 runs that fit in `budget` seconds, and the result."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 15):
        start = perf_counter()
        result = job()
        times.append(perf_counter() - start)
    return median(times), result


def once(job: Callable[[], object]) -> float:
    """The seconds of a single run."""
    start = perf_counter()
    job()
    return perf_counter() - start


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
