"""Where any rows stand among a fit's effects:  η = offset + xᵀβ + scale × (known · u + unseen).

A row between two of a drift's points takes a share of each, and one beyond its last point a fading share
of that. What the points leave open is unseen, as are the effects of new units. Rows share what is unseen
just as they share effects, so differences between rows and draws of whole paths come out right.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from modelling.errors import InputError
from modelling.multilevel.coding import Source, matrix
from modelling.multilevel.design import Design
from modelling.multilevel.drifts import Paths
from modelling.multilevel.levels import Level
from modelling.multilevel.splines import Curve
from modelling.numerics import Floats, Ints, Mask
from modelling.wording.phrases import quoted


@dataclass(frozen=True, kw_only=True)
class Unseen:
    """Each row is `weights` times some new effects. Each of those follows the one before it by `carry`."""

    weights: sparse.csr_array  # (row, new effect)
    variances: Floats
    carry: Floats  # one fewer than the new effects


class _OnLevel:
    """Rows among one level's units."""

    def __init__(self, design: Design, level: Level, source: Source) -> None:
        self.axes = design.axes(level)
        self.values = design.to_effects[self.axes, self.axes].T @ matrix(level.effects, design.codings, source)
        self.units = level.grouping.codes if source is design.source else level.find(source)
        self.firsts = design.problem.loadings.bounds[self.axes]
        self.new = _new_units(source, level.group, self.units < 0)

    def known(self, lower: Floats, rate: float) -> tuple[Ints, Floats]:
        """The effects that each row holds and their weights, both as (effect of the row, row)."""
        return self.firsts[:, None] + np.maximum(self.units, 0), np.where(self.units < 0, 0, lower.T @ self.values)

    def unseen(self, lower: Floats, rate: float) -> Unseen:
        count = (self.new.max(initial=-1) + 1) * len(lower)
        effects = np.maximum(self.new, 0) * len(lower) + np.arange(len(lower))[:, None]
        weights = _sparse_rows(effects, np.where(self.new < 0, 0, lower.T @ self.values), count)
        return Unseen(weights=weights, variances=np.ones(count), carry=np.zeros(max(count - 1, 0)))


class _OnCurve:
    def __init__(self, design: Design, curve: Curve, source: Source) -> None:
        self.axes, self.basis, span = design.axes(curve), curve.basis(source), design.span(curve)
        self.effects = np.broadcast_to(np.arange(span.start, span.stop)[:, None], self.basis.shape)

    def known(self, lower: Floats, rate: float) -> tuple[Ints, Floats]:
        return self.effects, lower.item() * self.basis

    def unseen(self, lower: Floats, rate: float) -> None:
        return None


class _OnPaths:
    """Rows between the points of a drift. A missing neighbour is infinitely far away."""

    def __init__(self, design: Design, paths: Paths, source: Source) -> None:
        self.axes = design.axes(paths)
        path, time = paths.find(source)
        timed = np.isfinite(time)
        # Ranking all the times together gives one sorted key for path and time.
        ranks = np.unique(np.append(paths.times, np.where(timed, time, 0)), return_inverse=True)[1]
        keys = np.append(paths.path_of_point, path) * len(ranks) + ranks
        count = len(paths.times)
        later = np.searchsorted(keys[:count], keys[count:], side="right")
        points = np.array([later - 1, later])
        self.points = np.clip(points, 0, count - 1)
        beside = (points == self.points) & (paths.path_of_point[self.points] == path) & timed
        self.gaps = np.where(beside, np.abs(paths.times[self.points] - time), np.inf)  # (before or after, row)
        self.points += design.span(paths).start

        # The distinct new points, in order along each stretch of a path that lies between the same neighbours.
        self.open = np.flatnonzero(self.gaps[0] > 0)
        owner = np.where(path < 0, -1 - _new_units(source, paths.drift.group, path < 0), path)
        places = np.array([owner, ~timed, np.where(timed, later, 0), np.where(timed, time, 0)], dtype=float)
        places[2, path < 0] = 0
        places, first, self.new = np.unique(places[:, self.open], axis=1, return_index=True, return_inverse=True)
        self.new_gaps = self.gaps[:, self.open[first]]
        self.new_steps = np.where((places[:3, 1:] == places[:3, :-1]).all(axis=0), np.diff(places[3]), np.inf)

    def known(self, lower: Floats, rate: float) -> tuple[Ints, Floats]:
        # Each neighbour counts by its correlation, and by how much the other leaves unknown.
        shares = np.exp(-rate * self.gaps) * _unknown(rate, self.gaps[::-1]) / _unknown(rate, self.gaps.sum(axis=0))
        return self.points, lower.item() * shares

    def unseen(self, lower: Floats, rate: float) -> Unseen:
        before, after = _unknown(rate, self.new_gaps)
        variances = before * after / _unknown(rate, self.new_gaps.sum(axis=0))
        # A new point follows the one before it, less so as the known point ahead draws near.
        carry = np.exp(-rate * self.new_steps) * after[1:] / after[:-1]
        values = np.full(len(self.open), lower.item())
        weights = sparse.csr_array((values, (self.open, self.new.ravel())), shape=(self.gaps.shape[1], len(variances)))
        return Unseen(weights=weights, variances=variances, carry=carry)


class Placement:
    """Some rows, read once and then usable at any θ."""

    def __init__(self, design: Design, source: Source, names: Collection[str] | None = None) -> None:
        self.design, self.size = design, source.size
        self.offset = design.offset(source) + np.zeros(source.size)
        self.x = design.fixed(source)  # (coefficient, row)
        self.parts: dict[str, _OnLevel | _OnPaths | _OnCurve] = {}
        for term in design.terms:
            if isinstance(term, Curve):
                self.parts[term.name] = _OnCurve(design, term, source)
            elif names is None or term.name in names:
                self.parts[term.name] = (
                    _OnLevel(design, term, source) if isinstance(term, Level) else _OnPaths(design, term, source)
                )

    @property
    def off_the_points(self) -> bool:
        """Whether some row lies between or beyond a drift's points, so that its weights depend on the half-life."""
        return any(isinstance(part, _OnPaths) and len(part.open) > 0 for part in self.parts.values())

    def known(self, theta: Floats) -> sparse.csr_array:
        """(row, effect)."""
        parts = [part.known(*self._parameters(part.axes, theta)) for part in self.parts.values()]
        effects = np.vstack([np.zeros((0, self.size), dtype=np.intp), *(effects for effects, _ in parts)])
        weights = np.vstack([np.zeros((0, self.size)), *(weights for _, weights in parts)])
        return _sparse_rows(effects, weights, self.design.problem.effects)

    def unseen_by_term(self, theta: Floats) -> dict[str, Unseen]:
        """For each term in which some row has a new unit or a new time."""
        parts = {name: part.unseen(*self._parameters(part.axes, theta)) for name, part in self.parts.items()}
        return {name: part for name, part in parts.items() if part is not None and len(part.variances)}

    def _parameters(self, axes: slice, theta: Floats) -> tuple[Floats, float]:
        """A term's Λ, and for a drift its rate."""
        loadings = self.design.problem.loadings
        return loadings.lower(theta)[axes, axes], loadings.rate(axes, theta)


def place(design: Design, rows: pd.DataFrame, levels: Collection[str] | None = None) -> Placement:
    """`rows` with the named levels and drifts, or with all. Curves are always kept.

    A row that names no unit or no time is taken to have a new one, which all such rows share.
    """
    model = design.model
    names = [term.name for term in design.terms]
    if unknown := set(levels or ()) - set(names):
        raise no_level(unknown.pop(), names)
    needed = [column for variable in (*model.predictors, *model.offsets) for column in variable.columns]
    given = [column for column in (*model.group_columns, *model.time_columns) if column in rows.columns]
    return Placement(design, Source(rows, [*needed, *given]), levels)


def placed(design: Design) -> Placement:
    """The rows that were fitted, in the table's order."""
    return Placement(design, design.source)


def no_level(name: str, names: list[str]) -> InputError:
    cure = f"Its levels are {quoted(names, 10)}." if names else "It has no levels."
    return InputError(f"The model has no level '{name}'. {cure}")


def _unknown(rate: float, gaps: Floats) -> Floats:
    """The share of a drift's variance that a point so far away leaves unknown."""
    return -np.expm1(-2 * rate * gaps)


def _new_units(source: Source, group: Collection[str], new: Mask) -> Ints:
    """A code for the unit of each `new` row, and −1 for the others."""
    codes = np.where(new, 0, -1)
    if new.any():
        for column in (column for column in group if column in source.series):
            own, values = source.labels(column)
            codes[new] = pd.factorize(codes[new] * (len(values) + 1) + own[new] + 1)[0]
    return codes


def _sparse_rows(columns: Ints, values: Floats, count: int) -> sparse.csr_array:
    """From each row's columns and values, both as (entry, row). Zeros are left out."""
    kept = (values != 0).T
    bounds = np.append(0, np.cumsum(kept.sum(axis=1)))
    return sparse.csr_array((values.T[kept], columns.T[kept], bounds), shape=(len(kept), count))
