"""H = I + ΛᵀZᵀWZΛ for nested levels, factored as LDLᵀ at a cost linear in the number of units.

A leaf is a unit of the finest level. Its path is its own effects and those of all its ancestors,
finest first; each place on the path is an axis. Arrays end in (axis, leaf), and come in two forms:

- values: each leaf holds the value of every effect on its path, so siblings repeat their parent's;
- contributions: an effect's entry is the total of what the leaves beneath it hold.
"""

from collections.abc import Sequence

import numpy as np

from modelling.multilevel.engine.paths import Prior
from modelling.numerics import Floats, Ints, Segments

Tree = Sequence[Segments | None]
"""For each axis, how its units group into those of the next, or None where they are the same."""


def to_parents(siblings: Segments | None, values: Floats) -> Floats:
    return values if siblings is None else siblings.sum(values)


def to_children(siblings: Segments | None, values: Floats) -> Floats:
    return values if siblings is None else siblings.spread(values)


class NestedFactor:
    """Eliminates one axis at a time, for all units at once.

    Given the effects above it, axis j is normal with precision `pivots[j]` and a mean that moves
    by −`lowers[j]` for each unit that they move.
    """

    def __init__(self, system: "NestedSystem", front: Floats) -> None:
        """`front` holds each leaf's contributions to H − I, as (axis, axis, leaf)."""
        self.system, self.tree = system, system.tree
        self.pivots: list[Floats] = []
        self.lowers: list[Floats] = []
        self.logdet = 0.0
        for siblings in self.tree:
            pivot, lower = front[0, 0] + 1, front[1:, 0]
            if len(lower):
                lower = lower / pivot
                front = to_parents(siblings, front[1:, 1:] - lower[:, None] * front[0, 1:])
            self.pivots.append(pivot)
            self.lowers.append(lower)
            self.logdet += float(np.log(pivot).sum())

    def solve(self, vectors: Floats) -> Floats:
        """H⁻¹ times a vector of effects, or times each row of a matrix."""
        system = self.system
        if len(self.tree) == 1:
            return vectors / self.pivots[0].take(system.home)
        # Up the tree: L⁻¹, on contributions.
        rest, heads = vectors.take(system.effect_of, axis=-1) * system.share, []
        for siblings, lower in zip(self.tree[:-1], self.lowers, strict=False):
            heads.append(rest[..., :1, :])
            rest = to_parents(siblings, rest[..., 1:, :] - lower * heads[-1])
        # Down again: L⁻ᵀD⁻¹, giving values.
        values = rest / self.pivots[-1]
        for j in reversed(range(len(heads))):
            values = to_children(self.tree[j], values)
            own = heads[j] / self.pivots[j] - (self.lowers[j] * values).sum(-2, keepdims=True)
            values = np.concatenate([own, values], axis=-2)
        return system.effects(values)

    def inverse(self, seeds: Sequence[Floats] | None = None) -> Floats:
        """The entries of H⁻¹ along each path, as (axis, axis, leaf), by Takahashi's recursion.

        This is also −2 ∂f/∂H for f = −½ log det H. For another f of the factor, `seeds[j]` holds
        −2 ∂f/∂pivots[j] followed by −(∂f/∂lowers[j]) / pivots[j].
        """
        inverse = (1 / self.pivots[-1] if seeds is None else seeds[-1][0])[None, None]
        for j in reversed(range(len(self.tree) - 1)):
            lower = self.lowers[j]
            above = to_children(self.tree[j], inverse)
            # This axis follows those above it, which gives its covariance with them and then its variance.
            edge = -(above * lower).sum(1)
            if seeds is None:
                corner = 1 / self.pivots[j]
            else:
                edge += seeds[j][1:]
                corner = seeds[j][0] - (seeds[j][1:] * lower).sum(0)
            inverse = np.empty((len(lower) + 1, len(lower) + 1, len(corner)))
            inverse[0, 0] = corner - (edge * lower).sum(0)
            inverse[0, 1:] = inverse[1:, 0] = edge
            inverse[1:, 1:] = above
        return inverse


class NestedSystem:
    """H as a tree. Its cells are the leaves, and an inverse is (axis, axis, leaf)."""

    def __init__(self, tree: Tree, effect_of: Ints, size: int) -> None:
        self.tree, self.effect_of = tree, effect_of
        self.share = 1 / np.bincount(effect_of.ravel())[effect_of]  # turns values into contributions
        self.home = np.empty(size, dtype=np.intp)  # one place of each effect among the values
        self.home[effect_of.ravel()] = np.arange(effect_of.size)

    def effects(self, values: Floats) -> Floats:
        """Each effect once, from values as (…, axis, leaf)."""
        return values.reshape(*values.shape[:-2], self.effect_of.size).take(self.home, axis=-1)

    def gather(self, moments: Floats) -> Floats:
        return moments

    def factor(self, a: Floats, gathered: Floats, prior: Prior) -> NestedFactor:
        return NestedFactor(self, _sandwich(a.T, gathered))

    def inverse(self, factor: NestedFactor) -> Floats:
        return factor.inverse()

    def forms(self, a: Floats, inverse: Floats) -> Floats:
        """AΣAᵀ in each cell, as (column, column, cell)."""
        return _sandwich(a, inverse)

    def trace(self, a: Floats, gathered: Floats, inverse: Floats) -> Floats:
        """Σ GAΣ over the cells, which is ½ ∂ log det H / ∂A."""
        half = (a @ inverse.reshape(len(inverse), -1)).reshape(*a.shape, -1)
        return (gathered @ half.transpose(0, 2, 1)).sum(0)


def _sandwich(outer: Floats, inner: Floats) -> Floats:
    """outer · inner · outerᵀ for each cell's symmetric matrix."""
    if len(inner) == 1:
        return (outer * outer.T)[:, :, None] * inner
    return outer @ (outer @ inner.reshape(len(inner), -1)).reshape(*outer.shape, -1)
