"""A fit as a weighted linear model about its mode, with the effects of all its terms in one vector b.

Everything that is said about a fit's uncertainty is worked out from this form, whatever the family.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from modelling.multilevel.columns import Source, matrix
from modelling.multilevel.design import Design
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.families.base import LEAST_SHAPE, Integrated
from modelling.numerics import Floats, Ints


@dataclass(frozen=True)
class Varying:
    """A term whose effects are drawn at random. They lie in b unit by unit."""

    name: str
    span: slice
    lower: Floats  # a root of the covariance of one unit's effects
    blocks: list[slice]  # the effects that may be correlated

    @property
    def width(self) -> int:
        return len(self.lower)

    @property
    def size(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def units(self) -> int:
        return self.size // self.width


class SparseFactor:
    """H = I + AᵀWA, factored."""

    def __init__(self, loaded: sparse.csr_array, weights: Floats) -> None:
        from scipy.sparse.linalg import splu

        self.size = loaded.shape[1]
        precision = sparse.eye_array(self.size) + loaded.T @ (sparse.diags_array(weights) @ loaded)
        self.factor = splu(precision.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def solve(self, right: Floats) -> Floats:
        return self.factor.solve(right)

    def variance(self, sums: sparse.csr_array) -> Floats:
        result = np.zeros(sums.shape[0])
        for first in range(0, len(result) if sums.nnz else 0, 256):
            part = sums[first : first + 256].toarray().T
            result[first : first + 256] = (part * self.solve(part)).sum(axis=0)
        return result

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        noise = np.sqrt(self.factor.U.diagonal())[:, None] * rng.standard_normal((self.size, count))
        return self.solve((self.factor.L @ noise)[self.factor.perm_r])


@dataclass(frozen=True)
class Linearised:
    """Near the fit, the log-likelihood of a change δ in a row's η is  score·δ − weight·δ²/2."""

    terms: list[Varying]
    beta: Floats
    beta_covariance: Floats
    x: Floats  # (coefficient, row)
    z: sparse.csr_array  # (row, effect)
    weights: Floats
    scores: Floats
    mode: Floats  # the most likely b
    mean: Floats  # its posterior mean, which differs under quadrature
    scaled: bool  # whether an estimated variance scales every weight, as the Gaussian's does
    restricted: bool  # whether the variances were estimated by REML

    def fresh_effects(self, rng: np.random.Generator) -> Floats:
        """A b for units that are all new."""
        parts = [(rng.standard_normal((term.units, term.width)) @ term.lower.T).ravel() for term in self.terms]
        return np.concatenate([np.zeros(0), *parts])

    def loading(self, lowers: Sequence[Floats]) -> sparse.csr_array:
        """Λ, for which b = Λu, given one root for each term."""
        parts = [repeated(lower, term.units) for term, lower in zip(self.terms, lowers, strict=True)]
        return sparse.csr_array(sparse.block_diag(parts)) if parts else sparse.csr_array((0, 0))

    def factor(self, lowers: Sequence[Floats]) -> SparseFactor:
        """The posterior precision of u when the terms have these roots."""
        return SparseFactor(self.z @ self.loading(lowers), self.weights)


def repeated(block: Floats, count: int) -> sparse.csr_array:
    """A block-diagonal matrix of `count` copies of `block`."""
    blocks = np.broadcast_to(block, (count, *block.shape))
    return sparse.csr_array(sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1))))


def by_unit(values: Floats, units: Ints, count: int) -> sparse.csr_array:
    """(row, unit × effect): each row's `values`, given as (effect, row), under its unit. A unit of −1 is none."""
    width, placed = len(values), units >= 0
    columns = units[placed, None] * width + np.arange(width)
    starts = np.append(0, np.cumsum(placed)) * width
    return sparse.csr_array((values.T[placed].ravel(), columns.ravel(), starts), shape=(len(units), count * width))


def side_by_side(parts: Sequence[sparse.csr_array], rows: int) -> sparse.csr_array:
    return sparse.hstack(parts, format="csr") if parts else sparse.csr_array((rows, 0))


def effect_values(design: Design, k: int, source: Source) -> Floats:
    """(effect, row): what multiplies each of level k's effects, in the engine's units."""
    axes = design.problem.layout.axes[k]
    return design.to_effects[axes, axes].T @ matrix(design.levels[k].effects, design.codings, source)


def varying_terms(design: Design, estimate: Estimate) -> list[Varying]:
    lower, terms, first = estimate.scale * design.problem.loadings.lower(estimate.theta), [], 0
    for level, axes in zip(design.levels, design.problem.layout.axes, strict=False):
        ends = np.cumsum([len(block) for block in level.blocks]).tolist()
        blocks = [slice(end - len(block), end) for block, end in zip(level.blocks, ends, strict=True)]
        span = slice(first, first + level.grouping.units * len(level.effects))
        terms.append(Varying(name=level.name, span=span, lower=lower[axes, axes], blocks=blocks))
        first = span.stop
    return terms


def linearise(design: Design, estimate: Estimate) -> Linearised:
    problem, terms, posterior = design.problem, varying_terms(design, estimate), estimate.posterior()
    family = problem.family
    parts, means = [], [np.zeros(0)]
    for k, (level, term) in enumerate(zip(design.levels, terms, strict=True)):
        parts.append(by_unit(effect_values(design, k, design.source), level.grouping.codes, term.units))
        means.append((term.lower @ posterior.mean[design.span(level)].reshape(term.width, -1)).T.ravel())
    x, z, mean = design.in_table_order(problem.x), side_by_side(parts, design.source.size), np.concatenate(means)
    eta = design.offset(design.source) + estimate.beta @ x + z @ mean
    outcome = problem.outcome[design.in_table_order(np.arange(len(eta)))]
    gaussian = not isinstance(family, Integrated)
    if isinstance(family, Integrated):
        rows = family.rows(outcome, eta, np.where(estimate.shape == 0, LEAST_SHAPE, estimate.shape))[1]
        weights, scores = family.weight(rows), rows.r
    else:
        weights, scores = np.full(len(eta), 1 / estimate.shape[0]), (outcome.y - eta) / estimate.shape[0]
    return Linearised(
        terms=terms,
        beta=estimate.beta,
        beta_covariance=estimate.beta_covariance,
        x=x,
        z=z,
        weights=weights,
        scores=scores,
        mode=mean,
        mean=mean,
        scaled=family.support in ("real", "positive"),
        restricted=gaussian and design.model.reml,
    )
