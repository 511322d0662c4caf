"""Other sizes and half-lives of a fit's drifts that the data allow.

A few paths say little about how fast they fade, and a forecast leans on that. The likelihood of the linearised model,
with β integrated out, is smooth in a drift's rate and its standard deviation τ. So it is worked out on a coarse grid
and interpolated. A few stratified pairs then stand for the posterior, and each makes a variant of the model.
"""

from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts2, chebvander

from modelling.multilevel.drifts import Paths
from modelling.multilevel.engine.dense import inverse
from modelling.multilevel.engine.paths import Springs
from modelling.multilevel.engine.precision import Precision
from modelling.multilevel.reduced import Reduced
from modelling.multilevel.working import Varying, Working
from modelling.numerics import Floats

_VARIANTS = 8
_MOST_EFFECTS = 1_000  # in a model whose drifts are doubted, as each takes 50 to 100 factorisations
_SURE = 0.25  # the standard error of a log rate, below which it is taken as known
_REACH = 5  # of the grid, in standard errors
_LONGEST = 3  # the half-life, in lengths of a path, unless the fit's own is longer

# Places along one side of the grid, and the matrix that interpolates from the coarse ones to the fine ones.
_COARSE, _FINE = chebpts2(7), np.linspace(-1, 1, 129)[1::2]
_BETWEEN = chebvander(_FINE, len(_COARSE) - 1) @ np.linalg.inv(chebvander(_COARSE, len(_COARSE) - 1))


class _Value(NamedTuple):
    """A drift's two entries of θ, and the factor on σ² that goes with them."""

    size: float
    decay: float
    factor: float


def doubted_drifts(model: Working) -> list[int]:
    """The positions of the drifts whose rate is too rough an estimate to be taken as known."""
    if model.problem.effects > _MOST_EFFECTS:
        return []
    drifts = (k for k, term in enumerate(model.terms) if isinstance(term.origin, Paths))
    return [k for k in drifts if _log_errors(model, model.terms[k])[1] > _SURE]


def variants(reduced: Reduced, doubted: list[int]) -> list[Working]:
    """The same linearised model at equally likely sizes and rates of the `doubted` drifts."""
    # A row of negative weight would leave a wider drift with no posterior at all.
    estimate = replace(reduced.estimate, w=np.maximum(reduced.estimate.w, 0))
    model = Working(reduced.model.design, estimate)
    likelihood, grids = _Likelihood(model), [_Grid(model, model.terms[k]) for k in doubted]
    likely = [_likely_values(likelihood, grid) for grid in grids]

    result, count, excess = [], len(estimate.beta), reduced.excess
    for variant in range(_VARIANTS):
        # Each drift's values come in another order, so that two drifts are not doubted in step.
        chosen = [values[variant * (1 + 2 * turn) % _VARIANTS] for turn, values in enumerate(likely)]
        factor = prod(value.factor for value in chosen)
        theta, scale = _rescaled(model, factor), np.sqrt(factor)
        for grid, value in zip(grids, chosen, strict=True):
            theta = grid.moved(theta, size=value.size, decay=value.decay, factor=factor)
        covariance = estimate.covariance.copy()
        covariance[:count, :count] = factor * likelihood.parts(theta)[2] + excess @ excess.T
        moved = replace(estimate, theta=theta, scale=estimate.scale * scale, r=estimate.r / scale)
        result.append(Working(model.design, replace(moved, covariance=covariance)))
    return result


def _rescaled(model: Working, factor: float) -> Floats:
    """The θ that leaves every term as large as it was fitted, when σ², in which it is counted, grows by `factor`."""
    theta = model.estimate.theta.copy()
    theta[model.problem.loadings.spreads] /= np.sqrt(factor)
    return theta


class _Likelihood:
    """Of the linearised model at any θ, with the effects and β integrated out."""

    def __init__(self, model: Working) -> None:
        self.model = model
        self.gram, fixed, self.fixed_pull, pull = model.normal_equations()
        self.ties = np.vstack([fixed, pull])
        self.explained_at_fit = self.parts(model.estimate.theta)[1]

    def parts(self, theta: Floats) -> tuple[float, float, Floats]:
        """The log-determinant of the precision of u and β, the sum of squares that they explain, and β's covariance."""
        model = self.model
        lower = model.estimate.scale * model.problem.loadings.lower(theta)
        precision = Precision(model.problem, model.problem.loadings.at(theta), model.moments)
        pushes = model.loaded([lower[term.axes, term.axes].T for term in model.terms], self.ties)
        # What the effects can mimic of each predictor, and in the last row of the response.
        taken = pushes @ precision.solve(pushes).T
        covariance, pull = inverse(self.gram - taken[:-1, :-1]), self.fixed_pull - taken[-1, :-1]
        return precision.logdet - np.linalg.slogdet(covariance)[1], taken[-1, -1] + pull @ covariance @ pull, covariance

    def at(self, grid: "_Grid", size: float, decay: float) -> tuple[float, float]:
        """The log-likelihood at one size and decay of a drift, and the log of the best factor on σ² there."""
        logdet, explained, _ = self.parts(grid.moved(self.model.estimate.theta, size=size, decay=decay, factor=1))
        if not self.model.gaussian:
            return (explained - logdet) / 2, 0.0
        # σ has moved, and the other terms with it, so they are put back.
        factor = self._factor(explained)
        theta = grid.moved(_rescaled(self.model, factor), size=size, decay=decay, factor=factor)
        logdet, explained, _ = self.parts(theta)
        log_factor, degrees = np.log(self._factor(explained)), len(self.model.estimate.w) - len(self.gram)
        return -(logdet + degrees * log_factor) / 2, log_factor

    def _factor(self, explained: float) -> float:
        """At the fit, the sum of squares that is left equals the count that σ² was averaged over."""
        count = len(self.model.estimate.w) - (len(self.gram) if self.model.restricted else 0)
        return max(1 + (self.explained_at_fit - explained) / count, 1e-12)


class _Grid:
    """The sizes and rates worth trying for one drift. Places along each side run from −1 to 1.

    Rates are even in their logs. Sizes are even in v, where τ = `least` × sinh v. That follows τ while it is too
    small for a whole path to show, and log τ beyond.
    """

    def __init__(self, model: Working, drift: Varying) -> None:
        loadings, fitted = model.problem.loadings, model.estimate.theta
        self.own = loadings.on_axes(drift.axes)
        size, decay = np.abs(fitted[self.own])
        self.chain = next(chain for chain in loadings.chains if chain.span == drift.span)
        self.noise = drift.units / model.estimate.w.sum()  # the sampling variance of one point
        self.least = np.sqrt(self.noise * (drift.units - len(self.chain.steps)) / drift.units)
        self.may_replace_noise = model.gaussian and self.chain.timing.like_noise

        # A level of the same units shares with the drift how far whole paths lie apart, which is known far better.
        self.level = _own_level(model, drift)
        self.apart = 0.0 if self.level is None else fitted[self.level] ** 2 + self._apart_by_chance(size, decay)

        size_error, rate_error = _log_errors(model, drift)
        # The drift may take over every variance, and more that its points are too few to show.
        hidden = max(self.least**2, self.noise * np.sqrt(2 / drift.units))
        most = 3 * np.sqrt((fitted[loadings.spreads] ** 2).sum() + hidden)
        sizes = np.array([0, most])
        if _REACH * size_error < 2:
            sizes = np.minimum(size * np.exp(np.array([-_REACH, _REACH]) * size_error), most)
        self.size_ends = np.arcsinh(sizes / self.least)
        self.rate_ends = self._rate_ends(self.chain.rate(decay), rate_error)

    def _rate_ends(self, fitted: float, error: float) -> Floats:
        """The logs of the slowest and fastest rates. None halves within a usual gap, unless the fit clearly does."""
        chain = self.chain
        slowest = min(np.log(2) / (_LONGEST * chain.length), max(fitted, 0.01 / chain.length) / 2)
        low, high = np.log([max(slowest, chain.slowest), np.log(2) / chain.usual_gap])
        if _REACH * error > high - low:
            return np.array([low, high])
        near = np.log(fitted) + np.array([-_REACH, _REACH]) * error
        return np.clip(near, low, max(high, np.log(2 * fitted)))

    def _apart_by_chance(self, size: float, decay: float) -> float:
        """The variance of a path's average that comes from the drift and the rows."""
        return float(size**2 * Springs(self.chain, decay).lasting + self.least**2)

    def moved(self, theta: Floats, *, size: float, decay: float, factor: float) -> Floats:
        """θ with the drift at this size and decay, when σ² is `factor` times the fitted one."""
        theta = theta.copy()
        theta[self.own] = size, decay
        if self.level is not None:
            left = max(self.apart / factor - self._apart_by_chance(size, decay), 0)
            theta[self.level] = np.copysign(np.sqrt(left), theta[self.level])
        return theta

    def sizes(self, places: Floats) -> Floats:
        return self.least * np.sinh(np.interp(places, [-1, 1], self.size_ends))

    def decays(self, places: Floats) -> Floats:
        return self.chain.decay(np.exp(np.interp(places, [-1, 1], self.rate_ends)))

    def prior(self, places: Floats) -> Floats:
        """At these places among the sizes. It is flat in τ² while three points could not show τ, and then flat in τ."""
        sizes = self.sizes(places)
        density = sizes / np.sqrt(sizes**2 + self.noise / 3)
        if self.may_replace_noise:
            # τ is counted in σ, which may be nothing at all. This makes the prior flat in σ there.
            density /= sizes**2 + self.noise
        return density * np.hypot(sizes, self.least)  # times ∂τ/∂v


def _likely_values(likelihood: _Likelihood, grid: _Grid) -> list[_Value]:
    """One for each variant."""
    decays = grid.decays(_COARSE)
    coarse = np.array([[likelihood.at(grid, size, decay) for decay in decays] for size in grid.sizes(_COARSE)])
    logliks, log_factors = _BETWEEN @ coarse.transpose(2, 0, 1) @ _BETWEEN.T
    posterior = np.exp(logliks - logliks.max()) * grid.prior(_FINE)[:, None]  # (size, rate)

    # Evenly spaced quantiles of the rate. Each takes a different quantile of the sizes that go with it.
    chances = (np.arange(_VARIANTS) + 0.5) / _VARIANTS
    shuffled = chances[(3 * np.arange(_VARIANTS) + 2) % _VARIANTS]
    rates = [_quantile(posterior.sum(axis=0), chance) for chance in chances]
    sizes = [_quantile(posterior[:, rate], chance) for rate, chance in zip(rates, shuffled, strict=True)]
    return list(map(_Value, grid.sizes(_FINE[sizes]), grid.decays(_FINE[rates]), np.exp(log_factors[sizes, rates])))


def _quantile(weights: Floats, chance: float) -> int:
    return int(np.searchsorted(np.cumsum(weights), chance * weights.sum()))


def _own_level(model: Working, drift: Varying) -> int | None:
    """The place in θ of the spread of the intercepts of the units whose paths these are, if they have any."""
    assert isinstance(drift.origin, Paths)
    for level in model.design.levels:
        if set(level.group) == set(drift.origin.drift.group) and not level.effects[0].parts:
            return int(model.problem.loadings.on_axes(model.design.axes(level))[0])
    return None


def _log_errors(model: Working, drift: Varying) -> tuple[float, float]:
    """The standard errors of the drift's log τ and log rate. On a boundary, neither is known at all."""
    own = model.problem.loadings.on_axes(drift.axes)
    theta, variances = model.estimate.theta[own], model.estimate.spread_covariance.diagonal()[own]
    if not theta.all():
        return np.inf, np.inf
    size, decay = np.sqrt(variances) / np.abs(theta)
    return float(size), 2 * float(decay)
