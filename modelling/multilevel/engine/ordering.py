"""Chooses the order in which a sparse matrix's rows are eliminated.

Each round takes rows of low degree that do not touch each other, so that NumPy can eliminate them all at
once. A chain halves in every round. When a round would cost more than it saves, what is left is the core.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from modelling.multilevel.engine.supernodes import Supernode, supernodes
from modelling.numerics import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Rough costs in nanoseconds, for one factorisation and its inverse. Only their ratios matter.
PAIR_COST = 6.0
_CORE_COST = 4_000.0  # for each row
_ROUND_COST = 100_000.0
_GRAPH_COST = 3.0  # for each entry still in the graph: the ordering's own work, shared among the factorisations

_MAX_ROUNDS = 600
_MANY_PAIRS = 1e7
_SMALL_CORE = 300  # rows of a connected set, up to which it is one dense block
_WELL_FILLED = 0.12  # and the share of filled entries from which it is


@dataclass(frozen=True)
class Ordering:
    """Rows are named by their number in the matrix."""

    rounds: list[Ints]
    blocks: list[Supernode]  # the core
    degrees: Ints  # for each row of each round, how many rows it touched when it was eliminated
    neighbours: Ints  # those rows, end to end
    component: Ints  # each row's connected set


def _core_cost(size: Floats) -> Floats:
    """Of a connected set in the core. A large one is taken to split into blocks, and so to cost in proportion."""
    return size * np.minimum(0.02 * size**2 + 6 * size + 1000, _CORE_COST)


def order_rows(graph: "csr_array", leading: Sequence[slice], last_seen: Floats | None) -> Ordering:
    """`graph` is the symmetric pattern with its diagonal. `leading` are sets of rows known not to touch.

    `last_seen` gives each row a time, where there is one.
    """
    from scipy.sparse.csgraph import connected_components  # slow to import, and nested models do without

    component = connected_components(graph, connection="strong")[1].astype(np.intp)
    names, waiting = np.arange(graph.shape[0]), list(leading)
    rounds: list[Ints] = []
    degrees, neighbours = [np.zeros(0, dtype=np.intp)], [np.zeros(0, dtype=np.intp)]
    full = False
    while len(names) and len(rounds) < _MAX_ROUNDS:
        degree = np.diff(graph.indptr).astype(np.intp) - 1
        sizes = np.bincount(component[names]).astype(float)
        if waiting and _core_cost(sizes).sum() > 2 * _ROUND_COST:
            span = waiting.pop(0)
            chosen = (names >= span.start) & (names < span.stop)
        else:
            chosen = _apart(graph, degree, sizes[component[names]])
            left = sizes - np.bincount(component[names[chosen]], minlength=len(sizes))
            cost = _ROUND_COST + _GRAPH_COST * graph.nnz + PAIR_COST * _pairs(degree[chosen])
            if (_core_cost(sizes) - _core_cost(left)).sum() < cost:
                break
        rest = np.flatnonzero(~chosen)
        border = graph[np.flatnonzero(chosen)][:, rest]
        rounds.append(names[chosen])
        names = names[rest]
        degrees.append(degree[chosen])
        neighbours.append(names[border.indices])
        full = not waiting and _fills_up(degree[chosen], component[rounds[-1]], np.bincount(component[names]))
        if full:
            break
        # Eliminating a row joins all its neighbours to each other.
        graph = graph[rest][:, rest] + border.T.tocsr() @ border
    return Ordering(
        rounds=rounds,
        blocks=_blocks(None if full else graph, names, component[names], last_seen),
        degrees=np.concatenate(degrees),
        neighbours=np.concatenate(neighbours),
        component=component,
    )


def _blocks(graph: "csr_array | None", names: Ints, component: Ints, last_seen: Floats | None) -> list[Supernode]:
    """The core's blocks. With no `graph`, each connected set is known to be full."""
    sizes = np.bincount(component)
    thin = np.zeros(len(names), dtype=bool)
    if graph is not None and len(names):
        filled = np.bincount(component, np.diff(graph.indptr))
        thin = ((sizes > _SMALL_CORE) & (filled < _WELL_FILLED * sizes**2.0))[component]
    whole = np.flatnonzero(~thin)
    whole = whole[np.argsort(component[whole], kind="stable")]
    sets = np.split(names[whole], np.flatnonzero(np.diff(component[whole])) + 1)
    blocks = [Supernode(rows=rows, below=names[:0], alone=True) for rows in sets if len(rows)]
    if graph is not None and thin.any():
        blocks += supernodes(graph[np.flatnonzero(thin)][:, np.flatnonzero(thin)], names[thin], last_seen)
    return blocks


def _pairs(degrees: Ints) -> float:
    return float(degrees @ (degrees + 1.0)) / 2


def _fills_up(degrees: Ints, component: Ints, left: Ints) -> bool:
    """Whether a round makes so many joins that every block left must be close to full."""
    joins = np.bincount(component, degrees**2.0, minlength=len(left))[: len(left)]
    if left.max(initial=0) <= _SMALL_CORE / 10:
        return False
    return bool(np.all(joins >= 1.5 * left**2.0) or joins.sum() > 2 * _MANY_PAIRS > (left**2.0).sum())


def _apart(graph: "csr_array", degree: Ints, size: Floats) -> Mask:
    """Rows that do not touch each other, favouring low degrees. `size` is that of each row's connected set."""
    count = len(degree)
    free = PAIR_COST * degree**2 / 2 < _core_cost(size) - _core_cost(size - 1)
    chosen = np.zeros(count, dtype=bool)
    if not free.any():
        return chosen
    free &= degree <= 1.5 * np.median(degree[free]) + 2
    # Ties go to even rows, which takes every other point of a chain, and then by a fixed shuffle.
    rows = np.arange(count)
    priority = ((2 * degree + rows % 2) << 32) + rows * 2654435761 % (1 << 32)
    indices, starts = graph.indices.astype(np.intp), graph.indptr[:-1]
    for _ in range(2):
        bids = np.where(free, priority, np.iinfo(np.int64).max)
        chosen |= free & (bids == np.minimum.reduceat(bids.take(indices), starts))
        free &= ~(graph @ chosen)
    return chosen
