"""A model of finishing orders: each competitor's performance is their score plus logistic noise, and the best wins.

Unlike the logit's, this noise is the same on both sides, so a favourite who fails to win is not taken to be nearly
sure of second. A small share of races are upsets, by weather or a crash, in which scores count for much less.
Every chance is one integral over a performance, which a fixed grid takes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from modelling.numerics import Floats, Ints, Segments

NOISE_VARIANCE = np.pi**2 / 3
LEAST_CHANCE = 1e-9
UPSET_SCALE = 0.3

_NOISE = np.arange(-9.0, 13.0, 1.5)
_NOISE_WEIGHTS = expit(_NOISE) * expit(-_NOISE) / (expit(_NOISE) * expit(-_NOISE)).sum()
_USUAL_UPSETS, _UPSET_PRIOR = 0.05, 50.0  # the prior's share, and the weight of facts that it is worth
_MOST_STEPS = 60
_SETTLED = 0.05
_WIDEST_GAP = 14.0  # between neighbouring scores; a wider one changes no chance by a millionth
_CELLS = 120_000  # worked on at once, which a processor's cache can hold


class _Likelihood(NamedTuple):
    """Of the facts, in one kind of race."""

    loglik: Floats  # (facts,)
    slope: Floats  # (pairs,), in the pair's lead
    curvature: Floats  # (pairs,)
    own_curvature: Floats  # (facts,), in the noise of the fact's competitor


@dataclass(frozen=True, eq=False)
class Placings:
    """Facts of the form "this competitor was beaten by exactly these and beat all the others".

    Each fact has a pair for every rival. The pairs of one fact are consecutive, and `fact` numbers them from 0.
    """

    x: Floats  # (pairs, terms): the terms of whoever came ahead, less the other's
    beat: Floats  # (pairs,): 1 where the fact's competitor came ahead, and -1 where the rival did
    fact: Ints
    weight: Floats  # (facts,)

    def evaluate(self, beta: Floats, upsets: float) -> tuple[float, Floats, Floats, float]:
        """The weighted log-likelihood, its gradient, roughly its information, and the weight of the upsets seen."""
        facts, lead = Segments.of(self.fact), self.x @ self._like_x(beta)
        usual, upset = self._given(lead, facts), self._given(UPSET_SCALE * lead, facts)
        each = np.logaddexp(np.log1p(-upsets) + usual.loglik, np.log(upsets) + upset.loglik)
        was_upset = np.exp(np.log(upsets) + upset.loglik - each)

        # The two kinds of race count by how likely each is to have produced the fact.
        weight = self.weight * (1 - was_upset)
        as_usual, as_upset = facts.spread(weight), facts.spread(self.weight * was_upset)
        gradient = self._like_x(as_usual * usual.slope + UPSET_SCALE * as_upset * upset.slope) @ self.x
        bend = as_usual * usual.curvature + UPSET_SCALE**2 * as_upset * upset.curvature
        by_pair = self.x * self._like_x(np.sqrt(bend))[:, None]
        # The noise is shared by a fact's pairs. Taking it out, as if all were normal, removes one direction.
        share = usual.curvature * self.beat * facts.spread(np.sqrt(weight / usual.own_curvature))
        by_fact = csr_array((self._like_x(share), np.arange(len(self.fact)), facts.bounds)) @ self.x
        information = by_pair.T @ by_pair - by_fact.T @ by_fact
        return float(self.weight @ each), gradient, information, float(self.weight @ was_upset)

    def _like_x(self, values: Floats) -> Floats:
        """`x` may be in single precision, which is ample for a fit and twice as quick."""
        return values.astype(self.x.dtype, copy=False)

    def _given(self, lead: Floats, facts: Segments) -> _Likelihood:
        # Given the competitor's own noise, the rivals come ahead or behind independently.
        against = np.exp(np.multiply.outer(self._like_x(-_NOISE), self._like_x(self.beat)) - lead.clip(-40, 40))
        either = 1 + against
        log_joint = np.log(_NOISE_WEIGHTS)[:, None] - facts.sum(np.log(either))
        top = log_joint.max(axis=0)
        posterior = np.exp(log_joint - top)
        total = posterior.sum(axis=0)
        posterior /= total
        # Average each pair's slope and curvature over what the fact says of that noise.
        slopes = facts.spread(self._like_x(posterior)) * against / either
        curvature = (slopes / either).sum(axis=0)
        return _Likelihood(
            loglik=top + np.log(total),
            slope=slopes.sum(axis=0),
            curvature=curvature,
            own_curvature=2 * (expit(_NOISE) * expit(-_NOISE)) @ posterior + facts.sum(curvature),
        )


@dataclass(frozen=True, eq=False)
class RankingFit:
    beta: Floats
    covariance: Floats
    upsets: float  # the share of races in which scores count for only `UPSET_SCALE` of their worth


@dataclass(frozen=True, eq=False)
class Prior:
    """Independent normal distributions for the coefficients."""

    mean: Floats
    sd: float


def fit_placings(placings: Placings, prior: Prior, start: RankingFit | None = None) -> RankingFit:
    """The posterior mode, by Newton's steps. The share of upsets moves by EM."""
    precision = np.eye(len(prior.mean)) / prior.sd**2

    def posterior(beta: Floats, upsets: float) -> tuple[float, Floats, Floats, float]:
        value, gradient, information, seen = placings.evaluate(beta, upsets)
        pull = precision @ (beta - prior.mean)
        value += _UPSET_PRIOR * (_USUAL_UPSETS * np.log(upsets) + (1 - _USUAL_UPSETS) * np.log1p(-upsets))
        share = (seen + _UPSET_PRIOR * _USUAL_UPSETS) / (placings.weight.sum() + _UPSET_PRIOR)
        return value - pull @ (beta - prior.mean) / 2, gradient - pull, information + precision, share

    beta, upsets = (start.beta, start.upsets) if start else (prior.mean, _USUAL_UPSETS)
    value, gradient, information, share = posterior(beta, upsets)
    for _ in range(_MOST_STEPS):
        step, upsets = np.linalg.solve(information, gradient), share
        if step @ gradient / 2 < _SETTLED:  # what the step would gain
            beta = beta + step
            break
        while (trial := posterior(beta + step, upsets))[0] < value and np.abs(step).max() > 1e-6:
            step = step / 2
        gained = trial[0] - value
        beta, (value, gradient, information, share) = beta + step, trial
        if gained < _SETTLED:
            break
    return RankingFit(beta, np.asarray(np.linalg.inv(information), dtype=float), upsets)


def log_evidence(fit: RankingFit, used: Prior, other: Prior) -> float:
    """How well another prior would have foretold the placings, up to a constant, from a fit under the `used` one."""
    # Take the used prior out of the fit. What is left is the likelihood, as a quadratic round the mode.
    identity = np.eye(len(fit.beta))
    information = np.linalg.inv(fit.covariance) - identity / used.sd**2
    gradient = (fit.beta - used.mean) / used.sd**2
    # Integrate that against the other prior.
    away = (fit.beta - other.mean) / other.sd
    slope = gradient * other.sd - away
    bend = information * other.sd**2 + identity
    return float(slope @ np.linalg.solve(bend, slope) - away @ away - np.linalg.slogdet(bend).logabsdet) / 2


def likeliest_prior(fit: RankingFit, used: Prior, candidates: Sequence[Prior]) -> Prior:
    """The candidates, averaged by how well each would have foretold the placings."""
    weights = softmax([log_evidence(fit, used, other) for other in candidates])
    return Prior(
        mean=weights @ np.array([prior.mean for prior in candidates]),
        sd=float(np.exp(weights @ np.log([prior.sd for prior in candidates]))),
    )


def top_chances(scores: Floats, stopping: Floats, top: int, upsets: float = 0.0) -> Floats:
    """Each competitor's chance of finishing among the first `top`, given that someone finishes.

    `scores` is (contests, competitors), with NaN for those who are out, and `stopping` (contests,) is the chance that
    any one competitor fails to finish.
    """
    chances = np.zeros(scores.shape)
    top = min(top, scores.shape[1])
    nodes = 40 + 8 * int(np.sqrt(top))
    step = max(_CELLS // (scores.shape[1] * nodes), 1)
    for first in range(0, len(scores), step):
        part = slice(first, first + step)
        chances[part] = (1 - upsets) * _integrate(scores[part].T, stopping[part], top, nodes).T
        if upsets:
            chances[part] += upsets * _integrate(UPSET_SCALE * scores[part].T, stopping[part], top, 2 * nodes // 3).T
    return np.where(np.isnan(scores), 0.0, chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE))


def _integrate(scores: Floats, stopping: Floats, top: int, nodes: int) -> Floats:
    """`scores` is (competitors, contests) here."""
    finishes = np.where(np.isnan(scores), 0.0, 1 - stopping)
    scores = _closed_up(scores)
    # The grid covers the performances that could be in the top, allowing for a few of the best to stop.
    lowest = np.sort(scores, axis=0)[-min(top + 2, len(scores))]
    grid = np.linspace(np.maximum(lowest, -_WIDEST_GAP * (top + 1)) - 9, 11 + np.log(len(scores)), nodes, axis=-1)
    beats = 1 / (1 + np.exp(-scores)[..., None] * np.exp(grid))
    ahead = finishes[..., None] * beats
    density = ahead * (1 - beats)
    if top == 1:
        behind = np.maximum(1 - ahead, 1e-300)
        within = behind.prod(axis=0) / behind
    else:
        within = _fewer_than(ahead, top)
    chances = np.vecdot(density, within)

    # Scaling to the number of places that will be filled takes out the grid's step and its error.
    counts = _counts(finishes, top, at_most=False)[-1]
    filled = (top - ((top - np.arange(top))[:, None] * counts).sum(axis=0)) / np.maximum(1 - counts[0], 1e-300)
    return np.asarray(chances * filled / np.maximum(chances.sum(axis=0), 1e-300))


def _closed_up(scores: Floats) -> Floats:
    """From 0 downwards, with wide gaps narrowed so that one grid spans them. Those who are out join the last."""
    filled = np.where(np.isnan(scores), np.nan_to_num(np.fmin.reduce(scores, axis=0)), scores)
    order = np.argsort(-filled, axis=0)
    ranked = np.take_along_axis(filled, order, axis=0)
    narrowed = np.maximum(np.diff(ranked, axis=0, prepend=ranked[:1]), -_WIDEST_GAP).cumsum(axis=0)
    np.put_along_axis(filled, order, np.maximum(narrowed, -600), axis=0)
    return filled


def _counts(happens: Floats, top: int, at_most: bool) -> Floats:
    """Element [i, k] is the chance that k of the first i independent events happen, or `at_most` k, up to `top`."""
    counts = np.empty((len(happens) + 1, top, *happens.shape[1:]))
    counts[0] = 1 if at_most else 0
    counts[0, 0] = 1
    for i, chance in enumerate(happens):
        np.multiply(counts[i], 1 - chance, out=counts[i + 1])
        counts[i + 1, 1:] += counts[i, :-1] * chance
    return counts


def _fewer_than(ahead: Floats, top: int) -> Floats:
    """For each competitor, the chance that fewer than `top` of the others are ahead."""
    # Exactly k of those listed before them, and at most top − 1 − k of those after.
    before = _counts(ahead, top, at_most=False)[:-1]
    after = _counts(ahead[::-1], top, at_most=True)[-2::-1]
    return np.asarray(np.einsum("ik...,ik...->i...", before, after[:, ::-1]))
