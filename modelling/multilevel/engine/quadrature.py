"""Adaptive Gauss-Hermite quadrature down a tree of nested levels.

Each axis takes its nodes from its Laplace conditional given the nodes above it:

    u_j = û_j + x / √pivot_j − lower_jᵀ (u − û)_above

The gradient allows for the nodes moving with the parameters, so it is exact at any number of points.
Outermost units are integrated a batch at a time, and their rows a chunk at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod

import numpy as np

from modelling.multilevel.engine.laplace import Integral, Laplace, State
from modelling.multilevel.engine.mode import Mode
from modelling.multilevel.engine.nested import NestedFactor, Tree, to_children, to_parents
from modelling.multilevel.engine.optimise import Point
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.families.base import Rows
from modelling.numerics import Floats, Ints, Segments, normal_rule

_CHUNK = 1 << 16  # rows × nodes worked on at once; sized to stay in the processor's cache
_KEPT = 1 << 22  # rows × nodes whose scores are kept between the two passes, not recomputed
MAX_HELD = 1 << 24  # axes × leaves × nodes under one outermost unit


@dataclass(frozen=True)
class _Chunk:
    rows: slice
    leaves: slice  # within the batch
    cells: Segments


@dataclass(frozen=True)
class _Batch:
    units: list[slice]  # on each axis
    tree: Tree
    chunks: list[_Chunk]
    keep: bool


@dataclass(frozen=True)
class _Grid:
    """A batch's nodes and their posterior weights. Nodes run over (own axis, axes above)."""

    value: float
    paths: list[Floats]  # for each axis, u − û from it upwards: (axis, node, unit)
    weights: list[Floats]  # for each axis: (node, unit)
    scores: Floats  # Σ zr: (column, node, leaf)
    kept: list[Rows]


def held(problem: Problem, points: Sequence[int]) -> int:
    """The size of the largest array that a rule needs."""
    return int(np.diff(_bounds(problem)[0]).max()) * prod(points) * len(points)


class Quadrature(Laplace):
    """The `Laplace` objective with `points[j]` nodes on axis j in place of one."""

    def __init__(self, problem: Problem, points: Sequence[int]) -> None:
        super().__init__(problem)
        self.rules = [normal_rule(count) for count in points]
        self.batches = list(_batches(problem, prod(points)))

    def known(self, point: Point[State]) -> None:
        return None

    def _overshoot(self, mode: Mode) -> float:
        return 0.0

    def value(self, mode: Mode) -> float:
        return sum(self._grid(mode, batch, False).value for batch in self.batches) - 0.5 * mode.factor.logdet

    def posterior(self, mode: Mode) -> tuple[Floats, Floats]:
        """The mean of the effects, and their covariance along each path."""
        means, covariances = [], []
        for batch in self.batches:
            grid = self._grid(mode, batch, False)
            weighted = grid.paths[0] * grid.weights[0]
            means.append(weighted.sum(1))
            covariances.append(np.einsum("inl,jnl->ijl", weighted, grid.paths[0]) - means[-1] * means[-1][:, None])
        return mode.u + mode.factor.system.effects(np.concatenate(means, axis=-1)), np.concatenate(covariances, axis=-1)

    def integral(self, mode: Mode) -> Integral:
        factor: NestedFactor = mode.factor.inner
        system = factor.system
        value, by_shape = -0.5 * factor.logdet, np.zeros(len(mode.shape))
        by_eta, by_matrix, by_mode = (
            np.empty_like(mode.eta),
            np.zeros_like(mode.spread.a),
            np.empty(self.problem.layout.effect_of.shape),
        )
        seeds = [
            np.empty((len(lower) + 1, len(pivot))) for lower, pivot in zip(factor.lowers, factor.pivots, strict=True)
        ]
        for batch in self.batches:
            grid, leaves = self._grid(mode, batch, True), batch.units[0]
            value += grid.value
            # With the nodes held, each derivative is the posterior mean of a score.
            for i, chunk in enumerate(batch.chunks):
                rows = grid.kept[i] if batch.keep else self._density(mode, grid.paths[0], chunk)[1]
                weights = chunk.cells.spread(grid.weights[0][:, chunk.leaves])
                by_eta[chunk.rows] = np.einsum("nr,nr->r", weights, rows.r)
                if len(mode.shape):
                    by_shape += self.family.shape_scores(rows).reshape(len(by_shape), -1) @ weights.ravel()
            # A acts on the effects at each node, which are û plus the path.
            scores = grid.scores * grid.weights[0]
            totals, u = scores.sum(1), mode.u[system.effect_of[:, leaves]]
            by_matrix += totals @ u.T + scores.reshape(len(scores), -1) @ grid.paths[0].reshape(len(u), -1).T
            # The nodes move with û, and with the factor that spreads them.
            mean_u = u + np.einsum("inl,nl->il", grid.paths[0], grid.weights[0])
            by_mode[:, leaves] = mode.spread.a.T @ totals - mean_u * system.share[:, leaves]
            self._seed(mode, factor, batch, grid, _mixed(mode.spread.a.T, scores), seeds)
        pieces = [by_eta[piece.rows] for piece in self.problem.pieces]
        return Integral(
            value=value,
            by_eta=pieces,
            by_matrix=by_matrix,
            by_shape=by_shape,
            by_mode=np.bincount(system.effect_of.ravel(), by_mode.ravel()).astype(float),
            inverse=factor.inverse(seeds),
        )

    def _seed(
        self, mode: Mode, factor: NestedFactor, batch: _Batch, grid: _Grid, pulls: Floats, seeds: list[Floats]
    ) -> None:
        """Fill in how the integral depends on each pivot and lower, through the nodes they place."""
        for j, (centre, (nodes, _)) in enumerate(zip(_centres(mode, batch), self.rules, strict=True)):
            units, path = batch.units[j], grid.paths[j]
            pivot, shape = factor.pivots[j][units], (len(nodes), -1, len(centre))
            # The pull on this axis at each node: the rows' less the prior's. The pivot scales the nodes.
            own = (pulls[0] - grid.weights[j] * (centre + path[0])).reshape(shape)
            seeds[j][0, units] = (1 + nodes @ own.sum(1) / np.sqrt(pivot)) / pivot
            if len(path) > 1:
                # The lower shifts them by the axes above, which so inherit part of the pull.
                total = own.sum(0)
                seeds[j][1:, units] = np.einsum("inl,nl->il", path[1:, : len(total)], total) / pivot
                above = pulls[1:].reshape(len(path) - 1, *own.shape).sum(1)
                pulls = to_parents(batch.tree[j], above - factor.lowers[j][:, None, units] * total)

    def _grid(self, mode: Mode, batch: _Batch, with_scores: bool) -> _Grid:
        # Each leaf's log-likelihood, and its scores, at every node of its path.
        paths = self._place(mode, batch)
        loglik = np.zeros(paths[0].shape[1:])
        scores = np.zeros((len(mode.spread.a) * with_scores, *loglik.shape))
        kept = []
        for chunk in batch.chunks:
            density, rows = self._density(mode, paths[0], chunk)
            loglik[:, chunk.leaves] += chunk.cells.sum(density)
            if with_scores:
                scores[0, :, chunk.leaves] += chunk.cells.sum(rows.r)
                for total, z in zip(scores[1:], self.problem.slopes, strict=True):
                    total[:, chunk.leaves] += chunk.cells.sum(rows.r * z[chunk.rows])
                if batch.keep:
                    kept.append(rows)

        # Up the tree: integrate out each axis, given the nodes above it.
        conditionals = []
        for j, (centre, (nodes, weights)) in enumerate(zip(_centres(mode, batch), self.rules, strict=True)):
            terms = (loglik - 0.5 * (centre + paths[j][0]) ** 2).reshape(len(nodes), -1, len(centre))
            terms += (np.log(weights) + nodes**2 / 2)[:, None, None]
            peak = terms.max(0)
            terms -= peak
            np.exp(np.maximum(terms, -200, out=terms), out=terms)
            total = terms.sum(0)
            terms /= total
            conditionals.append(terms)
            loglik = to_parents(batch.tree[j], peak + np.log(total))

        # Down again: each node's posterior weight.
        joint = [np.ones(loglik.shape)]
        for siblings, conditional in zip(batch.tree[::-1], conditionals[::-1], strict=True):
            conditional *= to_children(siblings, joint[0])
            joint.insert(0, conditional.reshape(-1, conditional.shape[-1]))
        return _Grid(value=float(loglik.sum()), paths=paths, weights=joint, scores=scores, kept=kept)

    def _place(self, mode: Mode, batch: _Batch) -> list[Floats]:
        """Down the tree: each axis's nodes lie about its conditional mean given each node above."""
        factor: NestedFactor = mode.factor.inner
        paths = [np.empty((0, 1, batch.units[-1].stop - batch.units[-1].start))]
        for j in reversed(range(len(self.rules))):
            nodes, units = self.rules[j][0], batch.units[j]
            above = to_children(batch.tree[j], paths[0])
            path = np.empty((len(above) + 1, len(nodes), *above.shape[1:]))
            centres = np.einsum("il,inl->nl", factor.lowers[j][:, units], above)
            np.subtract(nodes[:, None, None] / np.sqrt(factor.pivots[j][units]), centres, out=path[0])
            path[1:] = above[:, None]
            paths.insert(0, path.reshape(len(path), -1, path.shape[-1]))
        return paths

    def _density(self, mode: Mode, path: Floats, chunk: _Chunk) -> tuple[Floats, Rows]:
        shifts = _mixed(mode.spread.a, path[:, :, chunk.leaves])
        eta = chunk.cells.spread(shifts[0])
        eta += mode.eta[chunk.rows]
        for shift, z in zip(shifts[1:], self.problem.slopes, strict=True):
            eta += chunk.cells.spread(shift) * z[chunk.rows]
        return self.family.rows(self.problem.outcome[chunk.rows], eta, mode.shape)


def _mixed(matrix: Floats, arrays: Floats) -> Floats:
    """A small matrix times the first axis of `arrays`."""
    if matrix.shape[1] == 1:
        return matrix[:, :, None] * arrays
    return (matrix @ arrays.reshape(len(arrays), -1)).reshape(len(matrix), *arrays.shape[1:])


def _centres(mode: Mode, batch: _Batch) -> Iterator[Floats]:
    """û on each axis, once for each unit."""
    u = mode.u[mode.factor.system.effect_of[:, batch.units[0]]]
    for siblings in batch.tree:
        yield u[0]
        u = u[1:] if siblings is None else u[1:, siblings.starts]


def _bounds(problem: Problem) -> list[Ints]:
    """On each axis, where the units under each outermost unit begin."""
    tree = problem.layout.tree
    assert tree is not None
    tops = next((len(siblings) for siblings in tree[::-1] if siblings is not None), len(problem.layout.cells))
    bounds = [np.arange(tops + 1)]
    for siblings in tree[-2::-1]:
        bounds.insert(0, bounds[0] if siblings is None else siblings.bounds[bounds[0]])
    return bounds


def _batches(problem: Problem, nodes: int) -> Iterator[_Batch]:
    """Runs of whole outermost units, each cut into chunks of rows."""
    cells, bounds = problem.layout.cells, _bounds(problem)
    rows = cells.bounds[bounds[0]]
    step = max(_CHUNK // nodes, 16)
    cuts = [0]
    while cuts[-1] < len(rows) - 1:
        cuts.append(max(int(np.searchsorted(rows, rows[cuts[-1]] + step, side="right")) - 1, cuts[-1] + 1))
    for first, last in pairwise(cuts):
        units = [slice(bound[first], bound[last]) for bound in bounds]
        tree = [
            None if siblings is None else Segments.of(siblings.owner[span])
            for siblings, span in zip(problem.layout.tree or (), units, strict=True)
        ]
        chunks = []
        for start in range(rows[first], rows[last], step):
            span = slice(start, min(start + step, rows[last]))
            owner = cells.owner[span] - units[0].start
            chunks.append(_Chunk(rows=span, leaves=slice(owner[0], owner[-1] + 1), cells=Segments.of(owner)))
        yield _Batch(units=units, tree=tree, chunks=chunks, keep=(rows[last] - rows[first]) * nodes <= _KEPT)
