"""H as a sparse matrix, for any mix of crossed levels, nested levels and drifts.

Its links are grouped by the pair of axes that they join. An inverse is given on those links, followed
by the steps of each drift.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement, pairwise

import numpy as np

from modelling.multilevel.engine.cholesky import Cholesky, Pattern
from modelling.multilevel.engine.incidence import Incidence
from modelling.multilevel.engine.ordering import order_rows
from modelling.multilevel.engine.paths import Chain, Prior
from modelling.numerics import Floats, Ints, distinct


class SparseSystem:
    def __init__(
        self, effect_of: Ints, bounds: Ints, chains: Sequence[Chain], leading: Sequence[slice], last_seen: Floats | None
    ) -> None:
        """`effect_of` is (axis, cell), and `bounds` gives where each axis begins among the effects."""
        from scipy.sparse import csr_array  # slow to import, and nested models do without

        self.size, self.chains = int(bounds[-1]), chains
        self.axis_pairs = np.array(list(combinations_with_replacement(range(len(effect_of)), 2))).T
        link_of = np.empty((self.axis_pairs.shape[1], effect_of.shape[1]), dtype=np.intp)
        firsts, seconds, count = [], [], 0
        for links, (i, j) in zip(link_of, self.axis_pairs.T, strict=True):
            first, second, own = _links(effect_of, bounds, i, j)
            np.add(own, count, out=links)
            firsts.append(first)
            seconds.append(second)
            count += len(first)
        self.counts = np.array([len(first) for first in firsts])
        self.starts = np.cumsum(self.counts) - self.counts
        self.incidence = Incidence(link_of, count)
        steps = [chain.span.start + chain.steps for chain in chains]
        self.step_bounds = np.cumsum([count, *map(len, steps)])
        self.first, self.second = np.concatenate(firsts + steps), np.concatenate(seconds + [s + 1 for s in steps])
        self.diagonal = np.flatnonzero(self.first == self.second)  # in the order of the effects
        ends = np.concatenate([self.first, self.second]), np.concatenate([self.second, self.first])
        graph = csr_array((np.ones(len(ends[0]), dtype=bool), ends), shape=(self.size, self.size))
        self.ordering = order_rows(graph, leading, last_seen)

    @cached_property
    def pattern(self) -> Pattern:
        return Pattern(self.ordering)

    @cached_property
    def _slots(self) -> Ints:
        one, other = self.pattern.place[self.first], self.pattern.place[self.second]
        return self.pattern.slots(np.minimum(one, other), np.maximum(one, other))

    def gather(self, moments: Floats) -> Floats:
        """The cells' moments, summed to (column, column, link)."""
        return self.incidence.total(moments)

    def factor(self, a: Floats, gathered: Floats, prior: Prior) -> Cholesky:
        values = np.empty(len(self.first))
        np.einsum(
            "cdl,cdl->l", self._loadings(a).repeat(self.counts, axis=-1), gathered, out=values[: self.incidence.count]
        )
        own = np.ones(self.size)
        for drift, (start, stop) in zip(prior.drifts, pairwise(self.step_bounds), strict=True):
            own[drift.span], values[start:stop] = drift.diagonal, -drift.spring[drift.chain.steps]
        values[self.diagonal] += own
        stored = np.zeros(self.pattern.stored)
        stored[self._slots] = values
        factor = Cholesky(self.pattern, stored)
        factor.logdet -= prior.logdet
        return factor

    def inverse(self, factor: Cholesky) -> Floats:
        return factor.inverse().take(self._slots)

    def forms(self, a: Floats, inverse: Floats) -> Floats:
        """AΣAᵀ in each cell, as (column, column, cell)."""
        products = self._loadings(a)
        # A link between two axes stands for two entries of Σ, each the transpose of the other.
        products += np.where(self.axis_pairs[0] == self.axis_pairs[1], 0, products.transpose(1, 0, 2))
        return self.incidence.spread(products.repeat(self.counts, axis=-1) * inverse[: self.incidence.count])

    def trace(self, a: Floats, gathered: Floats, inverse: Floats) -> Floats:
        """Σ GAΣ over the cells, which is ½ ∂ log det H / ∂A."""
        totals = np.empty((len(a), len(a), a.shape[1], a.shape[1]))
        i, j = self.axis_pairs
        on_links = gathered * inverse[: self.incidence.count]
        totals[:, :, i, j] = totals[:, :, j, i] = np.add.reduceat(on_links, self.starts, axis=-1)
        return np.einsum("cdij,dj->ci", totals, a)

    def along_drifts(self, inverse: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each drift, Σ on its points and on its steps."""
        for chain, (start, stop) in zip(self.chains, pairwise(self.step_bounds), strict=True):
            yield inverse[self.diagonal[chain.span]], inverse[start:stop]

    def _loadings(self, a: Floats) -> Floats:
        """(column, column, pair of axes): what multiplies a link's moments."""
        return a[:, None, self.axis_pairs[0]] * a[None, :, self.axis_pairs[1]]


def _links(effect_of: Ints, bounds: Ints, i: int, j: int) -> tuple[Ints, Ints, Ints]:
    """The distinct pairs of effects that cells hold on axes i and j, and each cell's pair."""
    if i == j:
        effects = np.arange(bounds[i], bounds[i + 1])
        return effects, effects, effect_of[i] - bounds[i]
    if bounds[i + 1] - bounds[i] < bounds[j + 1] - bounds[j]:
        second, first, link_of_cell = _links(effect_of, bounds, j, i)
        return first, second, link_of_cell
    own, count, width = effect_of[i] - bounds[i], bounds[i + 1] - bounds[i], bounds[j + 1] - bounds[j]
    partner = np.empty(count, dtype=np.intp)
    partner[own] = effect_of[j]
    if np.array_equal(partner.take(own), effect_of[j]):
        return np.arange(bounds[i], bounds[i + 1]), partner, own
    keys, link_of_cell = distinct(own * width + (effect_of[j] - bounds[j]), count * width)
    first = keys // width
    return first + bounds[i], keys - first * width + bounds[j], link_of_cell
