"""Array types and small numerical tools that both engines use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import roots_hermitenorm
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

Progress = Callable[[float, str], None]
"""Told the share of a long job that is done, and what is happening now."""

Z95 = 1.959963984540054
"""Half the width of a 95% normal interval, in standard deviations."""


def silent(share: float, doing: str) -> None:
    """The `Progress` of callers who do not watch."""


@cache
def normal_rule(points: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite nodes and weights for the mean of a function of a standard normal."""
    nodes, weights = roots_hermitenorm(points)
    return nodes, weights / weights.sum()


_thread_pools = cache(ThreadpoolController)

# glibc hands freed memory back to the system unless it has once freed a larger block (see mallopt). A fit makes and
# frees the same arrays at every step, and would spend a tenth of its time asking for them again.
np.empty(30_000_000, dtype=np.uint8)


@contextmanager
def fitting() -> Iterator[None]:
    """One BLAS thread, which is faster on many small products, and no floating-point warnings.

    A trial step may overflow. The optimisers test for that and step back.
    """
    with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield


class Segments:
    """Consecutive runs along an array's last axis, such as the rows of each group."""

    def __init__(self, starts: Ints, length: int) -> None:
        self.starts = starts
        self.bounds = np.append(starts, length)
        self.counts = self.bounds[1:] - starts
        self._single = len(starts) == length
        self._short = length < 8 * len(starts)

    @cached_property
    def owner(self) -> Ints:
        """The run of each member."""
        return np.arange(len(self.starts)).repeat(self.counts)

    @classmethod
    def of(cls, keys: Ints) -> "Segments":
        """The runs of equal keys."""
        return cls(np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1), len(keys))

    def __len__(self) -> int:
        return len(self.starts)

    def sum(self, values: Floats) -> Floats:
        """The total of each run."""
        if self._single:
            return values
        if self._short and values.ndim == 1:
            return np.bincount(self.owner, values).astype(float, copy=False)
        return np.add.reduceat(values, self.starts, axis=-1)

    def spread(self, values: Floats) -> Floats:
        """Each run's value, given to all its members."""
        if self._single:
            return values
        if self._short:
            return values.take(self.owner, axis=-1, mode="clip")
        return values.repeat(self.counts, axis=-1)


def distinct(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's position among them. Keys lie from 0 up to `bound`."""
    if bound > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    # A table of every possible key is quicker than sorting.
    present = np.zeros(bound, dtype=bool)
    present[keys] = True
    values = np.flatnonzero(present)
    position = np.empty(bound, dtype=np.intp)
    position[values] = np.arange(len(values))
    return values, position.take(keys)


def independent_columns(gram: Floats, tolerance: float = 1e-11) -> tuple[Ints, Floats]:
    """The columns that do not repeat earlier ones, and the Cholesky factor of their `gram` matrix."""
    with suppress(np.linalg.LinAlgError):
        lower: Floats = np.linalg.cholesky(gram).astype(float, copy=False)
        if (lower.diagonal() ** 2 > tolerance * gram.diagonal()).all():
            return np.arange(len(gram)), lower
    # Some column does repeat, so the factor is built a column at a time, passing over those.
    lower = np.zeros_like(gram)
    kept = []
    for j in range(len(gram)):
        rest = gram[j:, j] - lower[j:, :j] @ lower[j, :j]
        if rest[0] > tolerance * gram[j, j]:
            lower[j:, j] = rest / np.sqrt(rest[0])
            kept.append(j)
    return np.array(kept, dtype=np.intp), lower[kept][:, kept]
