"""The prior precision Q of the effects: the identity, except along a drift.

A drift has variance 1 and correlation ρ = exp(−rate × gap) between neighbouring points, so its Q is
tridiagonal. It is kept as springs between neighbours, which stays accurate as ρ nears 1:

    uᵀQu = Σ own × u²  +  Σ spring × (step in u)²,      spring = ρ / (1 − ρ²),      own = 1 − Σ ρ / (1 + ρ)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from modelling.numerics import Floats

ENDLESS = 1e4  # the L, in typical paths' lengths, that stands for no fading at all
_USUAL_STEPS = 20
_LEAST_FADING = 1e-7
_HANDICAP = 3.0  # in log-likelihood, at most


@dataclass(frozen=True, kw_only=True)
class Timing:
    """When a drift's points lie, sorted by path and time, and which rates the data cannot tell apart."""

    times: Floats
    gaps: Floats  # from each point to the next, or infinite where a new path begins
    longest: float = ENDLESS  # the L of a decay of zero, in typical paths' lengths
    like_noise: bool = False  # whether a drift that fades at once would be the same as the rows' own chance


class Chain:
    """One drift's points, and how its decay parameter sets the rate, which is 1/L."""

    def __init__(self, span: slice, timing: Timing) -> None:
        self.span, self.timing, self.joined = span, timing, np.isfinite(timing.gaps)
        self.steps = np.flatnonzero(self.joined)
        within = timing.gaps[self.steps]
        # The length of a path that has more than one point, on average.
        self.length = float(within.sum() / np.count_nonzero(np.diff(self.steps, prepend=-2) > 1))
        self.slowest = 1 / (timing.longest * self.length)
        self.scale = min(self.length, _USUAL_STEPS * float(within.mean()))  # the L of a decay of 1
        self.gaps = np.where(self.joined, timing.gaps, 0.0)
        self._halving = np.log(2) / self.usual_gap if timing.like_noise else np.inf

    @cached_property
    def usual_gap(self) -> float:
        return float(np.median(self.timing.gaps[self.steps]))

    def rate(self, decay: float) -> float:
        return self.slowest + decay**2 / self.scale

    def decay(self, rates: Floats) -> Floats:
        return np.sqrt(np.maximum(rates - self.slowest, 0) * self.scale)

    def handicap(self, rate: float) -> tuple[float, float]:
        """What the log-likelihood must gain before a drift may halve within one usual gap, and its slope in the rate.

        Without it, chance alone lets such a drift take the place of the residual in about one fit in four.
        """
        excess = max(rate / self._halving - 1, 0)
        width = excess**2 + 0.25
        return _HANDICAP * excess**2 / width, _HANDICAP * 0.5 * excess / width**2 / self._halving


class Springs:
    """One drift's Q at one value of its decay parameter. Slopes are in that parameter."""

    def __init__(self, chain: Chain, decay: float) -> None:
        self.chain, self.span, self._rate_slope = chain, chain.span, 2 * decay / chain.scale
        # A stiffer spring would cost the factor its digits, so even points that all but coincide fade a little.
        exact = chain.rate(decay) * chain.gaps
        fading = np.sqrt(exact**2 + _LEAST_FADING**2)
        self._fading_slope = self._rate_slope * chain.gaps * exact / fading
        self.rho = np.where(chain.joined, np.exp(-fading), 0.0)
        self.fresh = np.where(chain.joined, -np.expm1(-2 * fading), 1.0)  # 1 − ρ²
        self.spring = self.rho / self.fresh
        self.own = 1 - _to_both_ends(self.rho / (1 + self.rho))
        self.handicap, self._handicap_slope = chain.handicap(chain.rate(decay))
        self.logdet = -float(np.log(self.fresh).sum()) - 2 * self.handicap

    @property
    def diagonal(self) -> Floats:
        return self.own + _to_both_ends(self.spring)

    @property
    def lasting(self) -> float:
        """The share of the drift's variance that is left in the average of a path, for the path of a typical point."""
        path = np.append(0, np.cumsum(~self.chain.joined))
        # Q⁻¹ times ones totals each point's correlations with all the points of its path.
        totals = lapack.dptsv(self.diagonal, -self.spring, np.ones(len(path)))[2]
        return float(np.mean(totals / np.bincount(path)[path]))

    @cached_property
    def _slopes(self) -> tuple[Floats, Floats, float]:
        """Of `own`, `spring` and `logdet`."""
        rho, by_rho = self.rho, -self._fading_slope * self.rho
        own = -_to_both_ends(by_rho / (1 + rho) ** 2)
        logdet = 2 * (by_rho @ self.spring - self._handicap_slope * self._rate_slope)
        return own, by_rho * (1 + rho**2) / self.fresh**2, float(logdet)

    def times(self, u: Floats) -> Floats:
        return _stretched(u, self.own, self.spring)

    def gradient(self, pairs: Sequence[tuple[Floats, Floats]], variances: Floats, covariances: Floats) -> float:
        """The slope of  ½ log det Q − ½ tr ΣQ − Σ leftᵀQ right,  from Σ on the points and on their steps.

        Each of `pairs` is a left and a right, over all the effects.
        """
        own, spring, logdet = self._slopes
        steps = self.chain.steps
        trace = own @ variances + spring[steps] @ (variances[steps] + variances[steps + 1] - 2 * covariances)
        stretch = sum(left[self.span] @ _stretched(right[self.span], own, spring) for left, right in pairs)
        return 0.5 * (logdet - float(trace)) - float(stretch)

    def moved(self, u: Floats) -> Floats:
        """(The slope of Q⁻¹) times Qu, which is −Q⁻¹Q′u."""
        return -lapack.dptsv(self.diagonal, -self.spring, _stretched(u, *self._slopes[:2]).T)[2].T

    def draw(self, noise: Floats) -> Floats:
        """Paths from white noise: each point is ρ times the one before, and the rest is fresh."""
        bands = np.array([np.ones(len(self.rho) + 1), np.append(-self.rho, 0)])
        fresh = np.atleast_2d(noise * np.sqrt(np.append(1, self.fresh)))
        return lapack.dtbtrs(bands, fresh.T, uplo="L")[0].T.reshape(noise.shape)


class Prior:
    """Q for all the effects."""

    def __init__(self, drifts: Sequence[Springs]) -> None:
        self.drifts = drifts
        self.logdet = sum(drift.logdet for drift in drifts)  # less twice the handicap
        self.handicap = sum(drift.handicap for drift in drifts)

    def times(self, u: Floats) -> Floats:
        """Q times a vector, or times each row of a matrix."""
        if not self.drifts:
            return u
        result = u.copy()
        for drift in self.drifts:
            result[..., drift.span] = drift.times(u[..., drift.span])
        return result

    def draw(self, noise: Floats) -> Floats:
        """Effects from the prior, given white noise of their shape."""
        result = noise.copy()
        for drift in self.drifts:
            result[..., drift.span] = drift.draw(noise[..., drift.span])
        return result


def _to_both_ends(on_steps: Floats) -> Floats:
    total = np.zeros(len(on_steps) + 1)
    total[1:] = on_steps
    total[:-1] += on_steps
    return total


def _stretched(u: Floats, own: Floats, spring: Floats) -> Floats:
    tension, force = np.diff(u), own * u
    tension *= spring
    force[..., 1:] += tension
    force[..., :-1] -= tension
    return force
