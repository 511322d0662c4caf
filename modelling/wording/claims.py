"""The one way in which a headline may assert more than a plain fact.

A claim comes from one contrast of a fit. Where it was picked as the most striking of several, its p-value allows for
the picking, so that on pure noise about one headline in twenty claims anything, however many were looked at.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

LEVEL = 0.05


@dataclass(frozen=True)
class Claim:
    estimate: float
    p: float  # two-sided, and allowing for every contrast that was looked at
    index: int = 0  # which of the contrasts this is

    @property
    def clear(self) -> bool:
        """Whether luck is an unlikely explanation."""
        return bool(self.p < LEVEL)

    @property
    def sign(self) -> int:
        """1 or -1 for a clear claim, and 0 otherwise."""
        return int(np.sign(self.estimate)) if self.clear else 0

    def say(self, *, up: str, down: str, unclear: str) -> str:
        """The one of three sentences that the evidence supports."""
        return {1: up, -1: down, 0: unclear}[self.sign]


def p_values(estimates: ArrayLike, errors: ArrayLike, df: ArrayLike = np.inf) -> np.ndarray:
    """Two-sided, from a t distribution. A contrast that could not be estimated gets 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.abs(np.asarray(estimates, dtype=float) / np.asarray(errors, dtype=float))
    return np.where(np.isfinite(t), 2 * stdtr(df, -t), 1.0)


def allowing_for_all(p: ArrayLike, among: int | None = None) -> np.ndarray:
    """P-values that allow for there being `among` contrasts, or as many as are given (Šidák's rule)."""
    single = np.nan_to_num(np.atleast_1d(p), nan=1.0)
    looked_at = len(single) if among is None else among
    return np.asarray(1 - (1 - single) ** looked_at)


def claims_from(estimates: ArrayLike, p: ArrayLike, among: int | None = None) -> list[Claim]:
    """A claim for each contrast, from p-values that do not yet allow for there being `among` of them."""
    pairs = zip(np.atleast_1d(estimates).tolist(), allowing_for_all(p, among).tolist(), strict=True)
    return [Claim(estimate=float(value), p=allowed, index=i) for i, (value, allowed) in enumerate(pairs)]


def strongest_from(estimates: ArrayLike, p: ArrayLike, among: int | None = None) -> Claim:
    """The contrast with the smallest p-value, and of equal ones the largest."""
    values, allowed = np.atleast_1d(estimates), allowing_for_all(p, among)
    best = int(np.lexsort((-np.abs(values), allowed))[0])
    return Claim(estimate=float(values[best]), p=float(allowed[best]), index=best)


def strongest(estimates: ArrayLike, errors: ArrayLike, df: ArrayLike = np.inf, among: int | None = None) -> Claim:
    """The clearest of one or more contrasts. Give `among` if more were looked at than are passed."""
    return strongest_from(estimates, p_values(estimates, errors, df), among)
