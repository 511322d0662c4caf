"""A fit as a weighted linear model about its mode, with the effects of all its terms in one vector b = scale × Λu.

Near the fit, the log-likelihood of a change δ in a row's η is  rδ − wδ²/2,  whatever the family. Everything that is
said about a fit's uncertainty is worked out from this form.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from modelling.multilevel.design import Design
from modelling.multilevel.drifts import Paths
from modelling.multilevel.engine.linearised import Linearised, Normal
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.engine.problem import Moments
from modelling.multilevel.engine.solve import Estimate
from modelling.multilevel.levels import Level
from modelling.multilevel.splines import Curve
from modelling.numerics import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Varying:
    """A level, drift or curve. A drift's points and a curve's bends count as its units."""

    origin: Level | Paths | Curve
    axes: slice
    span: slice  # its effects in b, as (effect, unit)
    lower: Floats  # a root of the covariance of one unit's effects

    @property
    def width(self) -> int:
        return len(self.lower)

    @property
    def size(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def units(self) -> int:
        return self.size // self.width

    @property
    def places(self) -> Ints:
        """(unit, effect): positions in b."""
        return np.arange(self.span.start, self.span.stop).reshape(self.width, -1).T

    @property
    def blocks(self) -> list[slice]:
        """The effects that may be correlated."""
        sizes = [len(block) for block in self.origin.blocks] if isinstance(self.origin, Level) else [1]
        return [slice(end - size, end) for size, end in zip(sizes, np.cumsum(sizes).tolist(), strict=True)]


class Working:
    def __init__(self, design: Design, estimate: Estimate) -> None:
        self.design, self.estimate, self.problem = design, estimate, design.problem
        loadings = self.problem.loadings
        lower = estimate.scale * loadings.lower(estimate.theta)
        self.terms = []
        for term in design.terms:
            axes = design.axes(term)
            self.terms.append(Varying(origin=term, axes=axes, span=design.span(term), lower=lower[axes, axes]))
        self.lowers = [term.lower for term in self.terms]
        # The θ at which the engine's u is b.
        self.plain_theta = np.append(loadings.identity[loadings.spreads], estimate.theta[loadings.decays])
        # Whether the rows' own scatter is estimated, and whether β was integrated out to estimate it.
        self.scaled = self.problem.family.dispersion(estimate.shape) is not None
        self.gaussian = estimate.degrees is not None
        self.restricted = self.gaussian and design.model.reml

    @property
    def mode(self) -> Floats:
        return self.loaded(self.lowers, self.estimate.mode)

    @cached_property
    def mean(self) -> Floats:
        """The posterior mean of b, which differs from the mode under quadrature."""
        return self.loaded(self.lowers, self.estimate.posterior().mean)

    def loaded(self, matrices: Sequence[Floats], vectors: Floats) -> Floats:
        """Each term's matrix times every one of its units' effects, for vectors as (…, effect)."""
        result, stack = np.zeros_like(vectors), vectors.shape[:-1]
        for term, matrix in zip(self.terms, matrices, strict=True):
            own = matrix @ vectors[..., term.span].reshape(*stack, term.width, term.units)
            result[..., term.span] = own.reshape(*stack, term.size)
        return result

    def loading(self, lowers: Sequence[Floats]) -> sparse.csr_array:
        """The same as a matrix."""
        entries = []
        for term, lower in zip(self.terms, lowers, strict=True):
            i, j = np.nonzero(lower)
            entries.append([np.tile(lower[i, j], term.units), term.places[:, i].ravel(), term.places[:, j].ravel()])
        values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        return sparse.csr_array((values, (rows, columns)), shape=(self.problem.effects, self.problem.effects))

    def correlated(self, noise: Floats) -> Floats:
        """Effects of variance 1 from white noise: along a drift, each follows the one before."""
        return self.problem.loadings.prior(self.estimate.theta).draw(noise)

    def fresh_effects(self, rng: np.random.Generator) -> Floats:
        """A b for units and paths that are all new. Curves are predictors, and stay."""
        effects = self.loaded(self.lowers, self.correlated(rng.standard_normal(self.problem.effects)))
        curves = slice(self.problem.layout.size, None)
        effects[curves] = self.mean[curves]
        return effects

    def eta(self, effects: Floats) -> Floats:
        """The linear predictor of the engine's rows, given b."""
        problem = self.problem
        return (
            problem.offset
            + self.estimate.beta @ problem.x
            + problem.linear(problem.loadings.at(self.plain_theta), effects)
        )

    def normal_equations(self) -> tuple[Floats, Floats, Floats, Floats]:
        """XᵀWX, XᵀWZ, and the rows' pull on β and on b when β is β̂ and b is zero.

        β̂ stays where the full likelihood put it, so at the mode it feels no pull.
        """
        problem, estimate, variance = self.problem, self.estimate, self.estimate.scale**2
        explained = estimate.w * (estimate.eta - problem.offset - estimate.beta @ problem.x)
        gram, totals = np.zeros((len(problem.x),) * 2), []
        for piece in problem.pieces:
            pulls = explained[piece.rows] + estimate.scale * estimate.r[piece.rows]
            weighted = np.vstack([piece.x * estimate.w[piece.rows], pulls])
            gram += weighted[:-1] @ piece.x.T
            totals.append(piece.totals(weighted))
        pushes = problem.loadings.at(self.plain_theta).push(problem.totals(totals)) / variance
        return gram / variance, pushes[:-1], problem.x @ explained / variance, pushes[-1]

    @cached_property
    def moments(self) -> Moments:
        return self.problem.moments([self.estimate.w[piece.rows] for piece in self.problem.pieces])

    @cached_property
    def _in_cells(self) -> Floats:
        """(axis, axis, cell): each cell's part of ZᵀWZ, for the levels and drifts."""
        basis = self.problem.loadings.basis[:, : len(self.problem.layout.effect_of)] / self.estimate.scale
        return basis.T @ np.tensordot(basis, self.moments.cells, axes=(0, 0))

    def products(self, term: Varying, owners: Ints | None = None) -> Floats:
        """The term's rows of ZᵀWZ, as (its effect, any effect), or their totals for each of the effects' `owners`."""
        problem, count = self.problem, self.problem.effects
        effect_of, size = problem.layout.effect_of, problem.layout.size
        curves = np.zeros((0, count))
        if self.moments.curves is not None:
            curves = problem.loadings.at(self.plain_theta).push(self.moments.curves) / self.estimate.scale**2
        if isinstance(term.origin, Curve):
            return curves[term.span.start - size : term.span.stop - size]
        owners = np.arange(term.size) if owners is None else owners
        places = owners[effect_of[term.axes, None] - term.span.start] * count + effect_of
        totals = np.bincount(places.ravel(), self._in_cells[term.axes].ravel(), (owners.max() + 1) * count)
        rows = totals.astype(float, copy=False).reshape(-1, count)
        np.add.at(rows[:, size:], owners, curves[:, term.span].T)
        return rows

    def diagonal(self, term: Varying) -> Floats:
        """(effect, unit): a level's or drift's part of the diagonal of ZᵀWZ."""
        axes = np.arange(term.axes.start, term.axes.stop)
        places = self.problem.layout.effect_of[axes] - term.span.start
        totals = np.bincount(places.ravel(), self._in_cells[axes, axes].ravel())
        return totals.astype(float, copy=False).reshape(term.width, -1)

    def _theta(self, lowers: Sequence[Floats]) -> Floats:
        loadings = self.problem.loadings
        whole = loadings.lower(self.estimate.theta)
        for term, lower in zip(self.terms, lowers, strict=True):
            whole[term.axes, term.axes] = lower / self.estimate.scale
        return np.append(whole[loadings.free], self.estimate.theta[loadings.decays])

    def precision(self, lowers: Sequence[Floats]) -> Precision:
        """H, the posterior precision of u, when the terms have these roots."""
        return Precision(self.problem, self.problem.loadings.at(self._theta(lowers)), self.moments)

    def normal(self, lowers: Sequence[Floats]) -> Normal:
        """The same in the slower form that gives variances and draws."""
        return Linearised(self.problem, self.estimate.w).factor(self._theta(lowers))
