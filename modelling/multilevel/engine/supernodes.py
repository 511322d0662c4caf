"""Cuts the core of a sparse matrix into dense blocks, for where it is still far from full.

Athletes crossed with meetings leave such a core, since a meeting touches only the athletes of its time.
Rows go by minimum degree, or in order of time if that is cheaper, as it is for many long paths that share
their days. Neighbours in the elimination tree then share a block where that saves work.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from modelling.numerics import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROOMY = 96  # rows that a block may always grow to


@dataclass(frozen=True)
class Supernode:
    """Rows that are eliminated as one dense block, and the later rows that they then touch."""

    rows: Ints
    below: Ints
    alone: bool = False  # whether it is the whole core of its connected set


def supernodes(graph: "csr_array", names: Ints, last_seen: Floats | None) -> list[Supernode]:
    """In the order of elimination. `graph` is the symmetric pattern among the rows called `names`."""
    orders = [_minimum_degree(graph)]
    if last_seen is not None:
        orders.append(np.argsort(last_seen[names], kind="stable"))
    choices = [_in_order(graph, names, order) for order in orders]
    return min(choices, key=lambda blocks: sum(_cost(len(block.rows), len(block.below)) for block in blocks))


def _in_order(graph: "csr_array", names: Ints, order: Ints) -> list[Supernode]:
    graph, names, count = graph[order][:, order], names[order], len(order)
    # A set of rows is the bits of an integer. A row touches its own neighbours and those of its children.
    touched, members = [0] * count, [[row] for row in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    sizes, marks = [0] * count, np.zeros(count, dtype=bool)
    below: dict[int, Ints] = {}
    for row in range(count):
        neighbours = graph.indices[graph.indptr[row] : graph.indptr[row + 1]]
        marks[neighbours] = True
        bits = int.from_bytes(np.packbits(marks[row + 1 :], bitorder="little").tobytes(), "little")
        marks[neighbours] = False
        for child in children[row]:
            bits |= touched[child] >> (row - child)
        touched[row], sizes[row] = bits, bits.bit_count()
        if bits:
            children[row + (bits & -bits).bit_length()].append(row)
        else:
            below[row] = np.zeros(0, dtype=np.intp)
        for child in sorted(children[row], key=lambda child: -sizes[child]):
            if _joins(len(members[child]), sizes[child], len(members[row]), sizes[row]):
                members[child] += members[row]
                members[row], members[child] = members[child], []
            else:
                below[child] = child + 1 + _positions(touched[child])
            touched[child] = 0
    return [Supernode(rows=names[members[top]], below=names[below[top]]) for top in sorted(below)]


def _minimum_degree(graph: "csr_array") -> Ints:
    """SciPy offers this order only with a factorisation, so it is asked for one that drops nearly everything."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import spilu

    dominant = (1e-9 * graph + eye_array(graph.shape[0])).tocsc()
    factor = spilu(dominant, drop_tol=0.5, permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
    return np.argsort(factor.perm_c)


def _joins(rows: int, below: int, parent_rows: int, parent_below: int) -> bool:
    """Whether a child's block should become part of its parent's."""
    if below == parent_rows + parent_below:
        return True
    cheaper = _cost(rows + parent_rows, parent_below) < _cost(rows, below) + _cost(parent_rows, parent_below)
    # One more row always looks cheap, so a narrow band would otherwise end as a few huge blocks.
    return cheaper and rows <= max(_ROOMY, parent_below // 2)


def _cost(rows: int, below: int) -> float:
    """Roughly in nanoseconds, for a block's factor and inverse: the calls, the arithmetic, and moving numbers."""
    arithmetic = 0.02 * rows**3 + 0.06 * rows * below * (rows + below)
    return 80_000 + arithmetic + 6 * rows**2 + 10 * rows * below + 4 * below**2


def _positions(bits: int) -> Ints:
    packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), dtype=np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little"))
