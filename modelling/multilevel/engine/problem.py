"""A model as arrays, and the products with Z that every likelihood needs.

The effects of levels and drifts come first in u, and each row touches only a few of them. Those of the
curves come last, and every row touches them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from modelling.multilevel.engine.layout import Grouping, Layout
from modelling.multilevel.engine.loadings import Loadings, Spread
from modelling.multilevel.engine.pieces import Piece, Split
from modelling.multilevel.families.base import Family, Outcome
from modelling.numerics import Floats, Segments

_PIECE = 1 << 15  # rows worked on at once, so that their arrays stay in the processor's cache


@dataclass(frozen=True)
class Moments:
    """ZᵀWZ, in the parts that it is used in."""

    cells: Floats  # G, as (column, column, cell)
    gathered: Floats  # the same as the system wants it
    curves: Floats | None  # its rows for the curves' effects, as (their effect, column, effect)


@dataclass(frozen=True, kw_only=True)
class Problem:
    family: Family
    outcome: Outcome
    offset: Floats | float  # the number 0 where there is none
    x: Floats  # (coefficient, row), orthogonal with mean square 1
    slopes: Floats  # (column, row): z without its constant
    curves: Floats  # (effect, row): the curves' bases
    layout: Layout
    loadings: Loadings
    ridge: Floats | None = None  # the precision of a penalty on β

    @property
    def effects(self) -> int:
        return self.layout.size + len(self.curves)

    @property
    def nested(self) -> bool:
        """Whether the integral over the effects factorises down a tree, as quadrature needs."""
        return self.layout.tree is not None and not len(self.curves)

    @cached_property
    def pieces(self) -> list[Piece]:
        cells = self.layout.cells
        cuts = [0, len(cells)]
        if len(self.outcome.y) > _PIECE:
            cuts = Segments.of(cells.starts // _PIECE).bounds.tolist()
        return [
            Piece(
                cells=slice(first, last),
                whole=cells,
                outcome=self.outcome,
                offset=self.offset,
                x=self.x,
                slopes=self.slopes,
                curves=self.curves,
            )
            for first, last in pairwise(cuts)
        ]

    def without_effects(self) -> "Problem":
        """The same rows with β alone."""
        layout = Layout([Grouping(codes=np.zeros(len(self.outcome.y), dtype=np.intp), units=1, effects=1)])
        loadings = Loadings([], columns=1, bounds=layout.bounds)
        return replace(self, slopes=self.slopes[:0], curves=self.curves[:0], layout=layout, loadings=loadings)

    def coefficients(self, spread: Spread, u: Floats) -> Split:
        """Λu, as the coefficient of each column in each cell and of each curve's basis. u may be a stack."""
        scaled, size = spread.loading * u[..., None, :], self.layout.size
        return Split(
            self.layout.incidence.spread(scaled[..., :size]), scaled[..., 0, size:] if len(self.curves) else None
        )

    def linear(self, spread: Spread, u: Floats) -> Floats:
        """ZΛu."""
        coefficients = self.coefficients(spread, u)
        return end_to_end([piece.linear(coefficients) for piece in self.pieces])

    def totals(self, parts: Sequence[Split]) -> Floats:
        """Zᵀ times some values, from each piece's totals, as (…, column, effect). A curve uses the first column."""
        totals = self.layout.incidence.total(end_to_end([part.cells for part in parts]))
        if not len(self.curves):
            return totals
        tail = np.zeros((*totals.shape[:-1], len(self.curves)))
        tail[..., 0, :] = sum(part.curves for part in parts if part.curves is not None)
        return np.concatenate([totals, tail], axis=-1)

    def totals_of(self, values: Floats) -> Floats:
        """`totals` for an array that ends in all the rows."""
        return self.totals([piece.totals(values[..., piece.rows]) for piece in self.pieces])

    def moments(self, weights: Sequence[Floats], parts: Sequence[Floats] | None = None) -> Moments:
        """ZᵀWZ from each piece's weights, and from its moments if they are already summed."""
        weighted = list(zip(self.pieces, weights, strict=True))
        cells = end_to_end(parts or [piece.moments(w) for piece, w in weighted])
        curves = None
        if len(self.curves):
            curves = self.totals([piece.totals(self.curves[:, piece.rows] * w) for piece, w in weighted])
        return Moments(cells=cells, gathered=self.layout.system.gather(cells), curves=curves)

    def weighted(self, moments: Moments, spread: Spread, u: Floats, coefficients: Split | None = None) -> Floats:
        """ZᵀWZΛu in the form of `totals`, with no pass over the rows."""
        cells, curves = coefficients or self.coefficients(spread, u)
        if len(moments.cells) == 1:
            totals = self.layout.incidence.total(moments.cells[0] * cells)
        else:
            totals = self.layout.incidence.total(np.einsum("ijc,...jc->...ic", moments.cells, cells))
        if moments.curves is None or curves is None:
            return totals
        size = self.layout.size
        result = np.tensordot(curves, moments.curves, axes=1)
        result[..., :size] += totals
        result[..., 0, size:] += u[..., :size] @ spread.push(moments.curves)[:, :size].T
        return result


def end_to_end(parts: Sequence[Floats]) -> Floats:
    """The pieces' rows, or their cells, as one array."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
