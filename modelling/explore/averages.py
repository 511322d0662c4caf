"""Averages and smooth curves, with errors that allow for rows which share an athlete, a team or an occasion.

Rows are dealt into folds, a whole unit at a time, and tallied by fold and bin. Everything after that works on the
tallies, so a million rows cost little more than a thousand. Errors come from leaving out one fold at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from modelling.numerics import Floats, Ints, Mask

Folds = NDArray[np.int8]

FOLDS = 50
_BINS = 200
_GLANCE = 20_000
_ROWS_FOR_KNOTS = (25, 100, 2_000, 50_000)  # each adds a knot to the two of a straight line


@dataclass(frozen=True, eq=False)
class Rows:
    """What is averaged is sum(`amount`) / sum(`weight`), which is a plain mean where every weight is 1."""

    amount: Floats
    weight: Floats
    x: Floats
    folds: tuple[Folds, ...]  # first of single rows, then of each kind of unit

    def __len__(self) -> int:
        return len(self.amount)

    @property
    def values(self) -> Floats:
        return self.amount / self.weight

    @property
    def average(self) -> float:
        return float(self.amount.sum() / self.weight.sum())

    def where(self, kept: Mask) -> "Rows":
        if kept.all():
            return self
        at = np.flatnonzero(kept)
        folds = tuple(fold[at] for fold in self.folds)
        return replace(self, amount=self.amount[at], weight=self.weight[at], x=self.x[at], folds=folds)


@dataclass(frozen=True, eq=False)
class Estimates:
    value: Floats
    error: Floats
    df: Floats

    @property
    def reach(self) -> Floats:
        """Half the width of a 95% interval, or NaN where too few rows give none."""
        return stdtrit(self.df, 0.975) * self.error


class Tally:
    """The rows' weights and amounts in each fold and bin."""

    def __init__(self, rows: Rows, bins: Ints, size: int) -> None:
        self.counts = np.bincount(bins, minlength=size)
        self._tables: list[tuple[Floats, Floats]] = []
        for fold in rows.folds:
            cell = fold.astype(np.intp) * size + bins
            weight, amount = (totals(cell, part, FOLDS * size) for part in (rows.weight, rows.amount))
            self._tables.append((weight.reshape(FOLDS, size), amount.reshape(FOLDS, size)))

    @property
    def weights(self) -> Floats:
        return self._tables[0][0].sum(axis=0)

    def means(self) -> Estimates:
        """Each bin's average."""
        return self.estimate(lambda weight, amount: amount / weight, lambda weight: weight > 0)

    def estimate(self, of: Callable[[Floats, Floats], Floats], counts: Callable[[Floats], Mask]) -> Estimates:
        """`of(weight, amount)` maps tallies by bin to values. `counts(weight)` says which folds bear on each value."""
        variances, dfs = [], []
        with np.errstate(divide="ignore", invalid="ignore"):
            for weight, amount in self._tables:
                value = of(weight.sum(axis=0), amount.sum(axis=0))
                without = of(weight.sum(axis=0) - weight, amount.sum(axis=0) - amount)
                bears = np.broadcast_to(counts(weight), without.shape)
                folds = np.where(bears.sum(axis=0) > 1, bears.sum(axis=0), np.nan)
                variances.append((folds - 1) / folds * np.where(bears, (without - value) ** 2, 0).sum(axis=0))
                dfs.append(folds - 1)
        # Each kind of unit adds whatever it shows beyond single rows. One athlete alone shows nothing.
        variance = variances[0] + sum(np.fmax(other - variances[0], 0) for other in variances[1:])
        rounding = 1e-9 * np.nan_to_num(np.abs(value))
        return Estimates(value=value, error=np.maximum(np.sqrt(variance), rounding), df=np.fmin.reduce(dfs))


class Smooth:
    """A natural cubic spline, fitted by least squares, with more knots where there are more rows."""

    def __init__(self, rows: Rows) -> None:
        self._sample = np.sort(glance(rows.x))
        bins, self._centres = quantile_bins(rows, _BINS)
        self._level = rows.average
        self._scale = float(np.abs(rows.values).max())
        self._tally = Tally(rows, bins, len(self._centres))
        wanted = 2 + int(np.searchsorted(_ROWS_FOR_KNOTS, len(rows), side="right"))
        wanted = min(wanted, 3 + len(self._centres) // 8, len(self._centres))
        self._knots = np.unique(self.quantiles(np.linspace(0.04, 0.96, wanted)))
        if len(self._knots) < 2:
            self._knots = self._centres[[0, -1]]

    def quantiles(self, shares: Floats) -> Floats:
        """Values of x that occur, with these shares of the rows below them."""
        return np.quantile(self._sample, shares, method="nearest")

    def at(self, x: Floats) -> Estimates:
        found = self._combined(self._basis(x))
        return replace(found, value=found.value + self._level)

    def differences(self, start: Floats, end: Floats) -> Estimates:
        found = self._combined(self._basis(end) - self._basis(start))
        return replace(found, error=np.maximum(found.error, 1e-9 * self._scale))

    def _combined(self, contrasts: Floats) -> Estimates:
        basis = self._basis(self._centres)

        def fitted(weight: Floats, amount: Floats) -> Floats:
            # The normal equations, for the whole tally or for each with a fold left out.
            gram = (basis.T * weight[..., None, :]) @ basis
            moments = (amount - self._level * weight) @ basis
            return (np.linalg.pinv(gram, hermitian=True) @ moments[..., None])[..., 0] @ contrasts.T

        return self._tally.estimate(fitted, lambda weight: weight.sum(axis=1, keepdims=True) > 0)

    def _basis(self, x: Floats) -> Floats:
        """1, x, and a cubic for each inner knot, combined so that the curve is straight beyond the outer two."""
        first, span = self._knots[0], self._knots[-1] - self._knots[0]
        scaled, knots = (x - first) / span, (self._knots - first) / span
        cubes = np.maximum(scaled[:, None] - knots, 0) ** 3
        bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
        return np.column_stack([np.ones(len(x)), scaled, bends[:, :-1] - bends[:, -1:]])


def totals(bins: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(bins, values, size).astype(float, copy=False)


def sample_of(rows: int, most: int) -> Ints:
    """The positions of all the rows or, of many, of a sample that is always the same."""
    if rows <= most:
        return np.arange(rows)
    return np.random.default_rng(0).choice(rows, most, replace=False)


def glance(values: Floats) -> Floats:
    return values[sample_of(len(values), _GLANCE)]


def quantile_bins(rows: Rows, most: int) -> tuple[Ints, Floats]:
    """Each row's bin along x, and each bin's mean x. A value has a bin to itself where the values are few."""
    sample = glance(rows.x)
    edges = np.unique(np.append(sample, [rows.x.min(), rows.x.max()]))
    if len(edges) > most:
        edges = np.unique(np.quantile(sample, np.linspace(0, 1, most, endpoint=False), method="nearest"))
    bins = np.searchsorted(edges[1:], rows.x, side="right")
    return bins, np.bincount(bins, rows.x * rows.weight) / np.bincount(bins, rows.weight)
