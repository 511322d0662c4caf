"""H = I + ΛᵀZᵀWZΛ for nested levels, factored as LDLᵀ at a cost linear in the number of units.

A leaf is a unit of the finest level. Its path is its own effects and those of all its ancestors,
finest first; each place on the path is an axis. Arrays end in (axis, leaf), and come in two forms:

- values: each leaf holds the value of every effect on its path, so siblings repeat their parent's;
- contributions: an effect's entry is the total of what the leaves beneath it hold.
"""

from collections.abc import Sequence

import numpy as np

from modelling.numerics import Floats, Segments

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

    def __init__(self, tree: Tree, front: Floats) -> None:
        """`front` holds each leaf's contributions to H − I, as (axis, axis, leaf)."""
        self.tree = tree
        self.pivots: list[Floats] = []
        self.lowers: list[Floats] = []
        self.logdet = 0.0
        for siblings in tree:
            pivot = front[0, 0] + 1
            lower = front[1:, 0] / pivot
            if len(lower):
                front = to_parents(siblings, front[1:, 1:] - lower[:, None] * front[0, 1:])
            self.pivots.append(pivot)
            self.lowers.append(lower)
            self.logdet += float(np.log(pivot).sum())

    def solve(self, contributions: Floats) -> Floats:
        """H⁻¹ times the vectors that `contributions` add up to, as values."""
        return self.backward(self.forward(contributions))

    def forward(self, contributions: Floats) -> list[Floats]:
        """L⁻¹ times them: for each axis, (…, 1, unit)."""
        heads = []
        for siblings, lower in zip(self.tree[:-1], self.lowers, strict=False):
            heads.append(contributions[..., :1, :])
            contributions = to_parents(siblings, contributions[..., 1:, :] - lower * heads[-1])
        return [*heads, contributions]

    def backward(self, heads: Sequence[Floats]) -> Floats:
        """L⁻ᵀD⁻¹ times what `forward` gave."""
        values = heads[-1] / self.pivots[-1]
        for j in reversed(range(len(heads) - 1)):
            values = to_children(self.tree[j], values)
            own = heads[j] / self.pivots[j] - (self.lowers[j] * values).sum(-2, keepdims=True)
            values = np.concatenate([own, values], axis=-2)
        return values

    def inverse(self, seeds: Sequence[Floats] | None = None) -> Floats:
        """The entries of H⁻¹ along each path, as (axis, axis, leaf), by Takahashi's recursion.

        This is also −2 ∂f/∂H for f = −½ log det H. For another f of the factor, `seeds[j]` holds
        −2 ∂f/∂pivots[j] followed by −(∂f/∂lowers[j]) / pivots[j].
        """
        inverse = (1 / self.pivots[-1] if seeds is None else seeds[-1][0])[None, None]
        for j in reversed(range(len(self.tree) - 1)):
            lower = self.lowers[j]
            above = to_children(self.tree[j], inverse)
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
