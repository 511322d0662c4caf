"""Unit effects and predictions, averaged over the variances that the data allow.

Each block's covariance is drawn as in a balanced design under a weak prior, where the scatter of the units' raw
estimates is inverse Wishart. Given the variances everything is normal, so any sum is a mixture of normals. The draws
are stratified and fixed, so the same fit always gives the same intervals.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from modelling.multilevel.reduced import Reduced, unseen_variance
from modelling.multilevel.spread import BlockSpread, Spread
from modelling.multilevel.sums import Sums
from modelling.multilevel.working import Working
from modelling.numerics import Floats

_COMPONENTS = 48
_COMPONENTS_WHEN_SURE = 12
_SURE_DEGREES = 15
_MANY_SUMS = 1_000
_LEAST_SCATTER = 0.01  # of the fitted one


@dataclass(frozen=True)
class Mixture:
    """Equal parts of normal distributions, as (component, sum)."""

    means: Floats
    variances: Floats

    @property
    def mean(self) -> Floats:
        return self.means.mean(axis=0)

    @property
    def deviation(self) -> Floats:
        return np.sqrt(self.variances.mean(axis=0) + self.means.var(axis=0))

    def below(self, values: Floats | float) -> Floats:
        return ndtr((values - self.means) / np.sqrt(self.variances)).mean(axis=0)

    def quantile(self, chance: float) -> Floats:
        """By Newton's method on the normal scale, kept between the components' own quantiles."""
        target, deviations = ndtri(chance), np.sqrt(self.variances)
        own = self.means + target * deviations
        low, high, value = own.min(axis=0), own.max(axis=0), own.mean(axis=0)
        active = np.flatnonzero(high > low)
        for _ in range(60):
            if not len(active):
                break
            at, spreads = value[active], deviations[:, active]
            z = (at - self.means[:, active]) / spreads
            reached = ndtri(ndtr(z).mean(axis=0))
            slope = (np.exp(0.5 * (reached**2 - z**2)) / spreads).mean(axis=0)
            low[active] = np.where(reached < target, at, low[active])
            high[active] = np.where(reached < target, high[active], at)
            stepped = at + (target - reached) / slope
            inside = (stepped >= low[active]) & (stepped <= high[active])
            value[active] = np.where(inside, stepped, (low[active] + high[active]) / 2)
            active = active[~inside | (np.abs(target - reached) > 1e-3)]
        return value


class Average:
    def __init__(self, spread: Spread, share: slice | None = None) -> None:
        """With a `share`, it keeps only those of the full set of components."""
        self.reduced = reduced = spread.reduced
        count = _components(spread) if share is None else _COMPONENTS
        rng, kept = np.random.default_rng(0), share or slice(None)

        # The factor on the residual variance, then each few term's root relative to it.
        scales = np.full(count, spread.scale)
        if count > 1 and np.isfinite(spread.scale_degrees):
            scales *= spread.scale_degrees / chdtri(spread.scale_degrees, _strata(rng, count))
        self.scales, self.count = scales[kept], len(scales[kept])
        self.lowers = {part.index: np.tile(part.term.lower, (self.count, 1, 1)) for part in reduced.few}
        for block, unbiased in zip(spread.blocks, spread.unbiased(), strict=True):
            roots = _drawn_roots(block, unbiased, spread.scale, count, rng)[kept]
            self.lowers[block.few.index][:, block.effects, block.effects] = roots / np.sqrt(self.scales)[:, None, None]
        means, roots = reduced.given(list(self.lowers.values()))
        self.means = np.broadcast_to(means, (self.count, reduced.size))
        self.roots = np.broadcast_to(roots, (self.count, reduced.size, reduced.size))

    def mixture(self, sums: Sums) -> Mixture:
        reduced = self.reduced
        split = reduced.split(sums)
        variances = np.empty((self.count, len(sums)))
        # Single precision is twice as quick, and a few components stand for the variances far more roughly than it.
        precision = np.float32 if len(sums) > _MANY_SUMS else np.float64
        loadings = split.loadings.astype(precision)
        for variance, root in zip(variances, self.roots, strict=True):
            part = loadings @ root.astype(precision)
            variance[:] = np.einsum("ij,ij->i", part, part)
        variances += reduced.private_variance(sums, split)
        for k in self.lowers.keys() & sums.unseen.keys():
            variances += unseen_variance(sums.unseen[k], self.lowers[k])
        variances = self.scales[:, None] * variances + ((sums.x @ reduced.excess) ** 2).sum(axis=1)
        return Mixture(means=split.centre + self.means @ split.loadings.T, variances=variances)

    def draws(self, sums: Sums, count: int, rng: np.random.Generator) -> Floats:
        """(draw, sum): joint draws, each from one component."""
        reduced = self.reduced
        split, chosen = reduced.split(sums), np.resize(rng.permutation(self.count), count)
        stretch = np.sqrt(self.scales[chosen])
        gamma = stretch[:, None] * rng.standard_normal((count, reduced.size))
        for k in np.unique(chosen):
            gamma[chosen == k] = self.means[k] + gamma[chosen == k] @ self.roots[k].T
        result = split.centre + gamma @ split.loadings.T
        result += rng.standard_normal((count, reduced.coefficients)) @ (sums.x @ reduced.excess).T
        if split.many.nnz:
            batch = max(4_000_000 // split.many.shape[1], 1)
            for first in range(0, count, batch):
                own = stretch[first : first + batch]
                result[first : first + batch] += (split.many @ (reduced.normal.draw(rng, len(own)).T * own)).T
        for k, unseen in sums.unseen.items():
            lowers = self.lowers[k][chosen] if k in self.lowers else reduced.lowers[k][None]
            width = lowers.shape[1]
            effects = rng.standard_normal((count, unseen.shape[1] // width, width)) @ lowers.transpose(0, 2, 1)
            result += (unseen @ (effects.reshape(count, -1).T * stretch)).T
        return result


class Pooled:
    """The average over some variants of a model, each of which takes its share of the components."""

    def __init__(self, model: Working, variants: list[Working], held: Collection[int]) -> None:
        """The variants differ in the `held` terms, so those need no further doubt."""
        spreads = [Spread(Reduced(variant, held=held), at_maximum=False) for variant in variants]
        self.parts = [Average(spread, share=slice(k, None, len(spreads))) for k, spread in enumerate(spreads)]
        stretches = [variant.estimate.scale / model.estimate.scale for variant in variants]
        self.scales = np.concatenate([own**2 * part.scales for own, part in zip(stretches, self.parts, strict=True)])

    def _paired(self, sums: Sums) -> list[tuple[Average, Sums]]:
        return list(zip(self.parts, sums.variants or [sums] * len(self.parts), strict=True))

    def mixture(self, sums: Sums) -> Mixture:
        parts = [part.mixture(own) for part, own in self._paired(sums)]
        return Mixture(means=np.vstack([p.means for p in parts]), variances=np.vstack([p.variances for p in parts]))

    def draws(self, sums: Sums, count: int, rng: np.random.Generator) -> Floats:
        chosen, result = np.resize(rng.permutation(len(self.parts)), count), np.empty((count, len(sums)))
        for k, (part, own) in enumerate(self._paired(sums)):
            if (rows := chosen == k).any():
                result[rows] = part.draws(own, int(rows.sum()), rng)
        return result


def _components(spread: Spread) -> int:
    """The better the variances are known, the fewer values it takes to stand for them."""
    fewest = min([spread.scale_degrees, *(block.degrees for block in spread.blocks)])
    if not spread.blocks and fewest > 300:
        return 1
    return _COMPONENTS if fewest < _SURE_DEGREES else _COMPONENTS_WHEN_SURE


def _strata(rng: np.random.Generator, *shape: int) -> Floats:
    """Evenly spaced chances along the first axis, in a new order for every other place."""
    return (rng.random(shape).argsort(axis=0) + 0.5) / shape[0]


def _drawn_roots(block: BlockSpread, unbiased: Floats, scale: float, count: int, rng: np.random.Generator) -> Floats:
    """(component, effect, effect): roots of likely covariances of the block."""
    width, degrees = len(unbiased), block.degrees
    # The units' raw estimates scatter by `unbiased` plus their sampling error, `noise`.
    noise = scale * (block.total - block.covariance)
    outer: Floats = np.linalg.cholesky(block.total).astype(float, copy=False)
    values, vectors = np.linalg.eigh(_within(outer, unbiased + noise))
    outer = outer @ vectors * np.sqrt(np.maximum(values, _LEAST_SCATTER))
    # Work where that scatter is 1, along the axes of the noise.
    shares, vectors = np.linalg.eigh(_within(outer, noise))
    outer, shares = outer @ vectors, np.maximum(shares, 1e-12)

    # Bartlett's factors of a Wishart matrix, with the degrees of freedom that leave each single variance its own.
    bartlett = np.tril(ndtri(_strata(rng, count, width, width)), -1)
    for i, share in enumerate(shares):
        totals = _likely_totals(_strata(rng, count), share, degrees, extra=width - 1 - i)
        bartlett[:, i, i] = np.sqrt(degrees / totals)
    drawn = np.linalg.inv(bartlett)
    # Correlation can take the scatter below the noise in some direction. It is reflected there.
    values, vectors = np.linalg.eigh(degrees * drawn.transpose(0, 2, 1) @ drawn - np.diag(shares))
    return outer @ vectors * np.sqrt(np.abs(values))[:, None, :]


def _within(root: Floats, matrix: Floats) -> Floats:
    """The matrix in units where root rootᵀ is the identity."""
    return np.linalg.solve(root, np.linalg.solve(root, matrix).T)


def log_prior(totals: Floats, noise: float, degrees: float) -> Floats:
    """The prior on τ, for T = τ² + noise: T^−a (τ/√T)^c, which has no scale but the noise's.

    A few units need a long tail, as their scatter may be far below the truth. As they grow in number the prior tends
    to τ/T², under which every degree of shrinkage, noise/T, is equally likely.
    """
    tail, power = min(1 / 3 + degrees / 40, 1.5), max(1 - 4.7 / degrees, -0.5)
    return power / 2 * np.log1p(-noise / totals) - tail * np.log(totals)


def _likely_totals(chances: Floats, noise: float, degrees: float, extra: int) -> Floats:
    """Posterior quantiles of T = τ² + noise, given a scatter of 1 that is T χ²/degrees."""
    # With τ² = noise sinh²v, an even grid in v follows τ where it is small and log τ where it is large.
    grid = np.linspace(0, np.arcsinh(noise**-0.5) + 1 + 9 / (degrees + extra), 600)
    totals = noise * np.cosh((grid[1:] + grid[:-1]) / 2) ** 2
    logs = log_prior(totals, noise, degrees) + (1 - degrees - extra) / 2 * np.log(totals) - degrees / (2 * totals)
    cumulative = np.append(0, np.cumsum(np.exp(logs - logs.max())))
    return noise * np.cosh(np.interp(chances * cumulative[-1], cumulative, grid)) ** 2
