"""Chooses the order in which a sparse matrix's rows are eliminated.

Each round takes rows of low degree that do not touch each other, so that NumPy can eliminate them all at
once. A chain halves in every round. When a round would cost more than it saves, what is left is dense.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from modelling.numerics import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Rough costs in nanoseconds, for one factorisation and its inverse. Only their ratios matter.
PAIR_COST = 6.0
_ROUND_COST = 100_000.0
_GRAPH_COST = 3.0  # for each entry still in the graph: the ordering's own work, shared among the factorisations

_MAX_ROUNDS = 600
_MAX_PAIRS = 3e7


@dataclass(frozen=True)
class Ordering:
    """Rows are named by their number in the matrix."""

    rounds: list[Ints]
    blocks: list[Ints]  # the core: rows that are left, one block for each connected set
    degrees: Ints  # for each row of each round, how many rows it touched when it was eliminated
    neighbours: Ints  # those rows, end to end
    component: Ints  # each row's connected set


def dense_cost(size: Floats) -> Floats:
    """Of a dense block. The last term stands for the calls, so that many tiny blocks are eliminated in rounds."""
    return 0.02 * size**3 + 6 * size**2 + 1000 * size


def order_rows(graph: "csr_array", leading: Sequence[slice]) -> Ordering:
    """`graph` is the symmetric pattern with its diagonal. `leading` are sets of rows known not to touch."""
    from scipy.sparse.csgraph import connected_components  # slow to import, and nested models do without

    component = connected_components(graph, connection="strong")[1].astype(np.intp)
    names, waiting = np.arange(graph.shape[0]), list(leading)
    rounds, degrees, neighbours = [], [np.zeros(0, dtype=np.intp)], [np.zeros(0, dtype=np.intp)]
    pairs = 0.0
    while len(names) and len(rounds) < _MAX_ROUNDS:
        degree = np.diff(graph.indptr).astype(np.intp) - 1
        sizes = np.bincount(component[names]).astype(float)
        if waiting and dense_cost(sizes).sum() > 2 * _ROUND_COST:
            span = waiting.pop(0)
            chosen = (names >= span.start) & (names < span.stop)
        else:
            chosen = _apart(graph, degree, sizes[component[names]])
            left = sizes - np.bincount(component[names[chosen]], minlength=len(sizes))
            cost = _ROUND_COST + _GRAPH_COST * graph.nnz + PAIR_COST * _pairs(degree[chosen])
            if (dense_cost(sizes) - dense_cost(left)).sum() < cost or pairs > _MAX_PAIRS:
                break
        pairs += _pairs(degree[chosen])
        rest = np.flatnonzero(~chosen)
        border = graph[np.flatnonzero(chosen)][:, rest]
        rounds.append(names[chosen])
        names = names[rest]
        degrees.append(degree[chosen])
        neighbours.append(names[border.indices])
        if not waiting and _fills_up(degree[chosen], component[rounds[-1]], np.bincount(component[names])):
            break
        # Eliminating a row joins all its neighbours to each other.
        graph = graph[rest][:, rest] + border.T.tocsr() @ border
    names = names[np.argsort(component[names], kind="stable")]
    blocks = np.split(names, np.flatnonzero(np.diff(component[names])) + 1) if len(names) else []
    return Ordering(
        rounds=rounds,
        blocks=blocks,
        degrees=np.concatenate(degrees),
        neighbours=np.concatenate(neighbours),
        component=component,
    )


def _pairs(degrees: Ints) -> float:
    return float(degrees @ (degrees + 1.0)) / 2


def _fills_up(degrees: Ints, component: Ints, left: Ints) -> bool:
    """Whether a round makes so many joins that every block left must be close to full."""
    joins = np.bincount(component, degrees**2.0, minlength=len(left))[: len(left)]
    return bool(np.all(joins >= 1.5 * left**2.0) and left.max(initial=0) > 0 and len(left) < 100)


def _apart(graph: "csr_array", degree: Ints, size: Floats) -> Mask:
    """Rows that do not touch each other, favouring low degrees. `size` is that of each row's connected set."""
    count = len(degree)
    free = PAIR_COST * degree**2 / 2 < dense_cost(size) - dense_cost(size - 1)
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
