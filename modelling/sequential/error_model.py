"""The likelihood of the measurement-error stage, with its exact gradient.

    outcome      logit or softmax of βᵀx + b t
    error        z | t ~ N(t, s²), reading by reading
    true score   t ~ N(γᵀw, σ²)

With v = σ² + s² and e = z − γᵀw, a reading has the density N(e; 0, v), and t | z ~ N(z − e s²/v, σ² s²/v).
The parameters are (β, b, γ, ν), where σ² = floor + exp ν.
"""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from modelling.numerics import Floats, Ints
from modelling.sequential.logit import Logit, penalty
from modelling.sequential.optimise import EXACT, REPLICATE, Optimum, inverse, maximise, times
from modelling.sequential.races_by_size import flat
from modelling.sequential.score_error import REPLICATE_RULE, Rule, ScoreError

_SETTLED = 1e-4
_MOST_POINTS = 100


def true_score(error: ScoreError, score: Floats, expected: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The mean of t given z by row, and its spread by reading, from t's `expected` value and `variance`."""
    shrink = error.variance / (variance + error.variance)
    return score - error.along(shrink * error.readings(score - expected)), np.sqrt(variance * shrink)


class ErrorModel:
    """`outcome` holds x and the penalty; `w` (terms, rows) is what the true score's mean depends on."""

    def __init__(self, outcome: Logit, error: ScoreError, w: Floats) -> None:
        self.outcome, self.error, self.layout, self.w = outcome, error, outcome.layout, w
        self._losers = [self.layout.block_against_winner(u).swapaxes(0, 1).copy() for u in error.directions]
        pairs = zip(self.layout.blocks, error.directions, strict=True)
        self._race = np.concatenate([np.tile(np.arange(b.races.start, b.races.stop), len(u)) for b, u in pairs])
        self._s2, self._w, self._counts = error.variance, error.readings(w), error.informative
        self.floor = 0.05 * error.typical  # without one, b has no bound as σ² nears 0

    def split(self, theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """β, b, γ and σ², each with a row for each replicate."""
        k = len(self.outcome.x)
        return theta[:, :k], theta[:, k : k + 1], theta[:, k + 1 : -1], self.floor + np.exp(theta[:, -1:])

    def fit_once(self, score: Floats, start: Floats) -> tuple[Optimum, Rule]:
        """From model 2's estimates, adding Gauss-Hermite points in tens until the log-likelihood settles."""
        weights, rule = np.ones((1, self.layout.n_races)), Rule()
        theta, guess = self._calibrated(weights, score[None], start, float(score.var()), rounds=10)
        while True:
            optimum = self._maximise(weights, score[None], theta, guess, rule, EXACT)
            finer = replace(rule, hermite=rule.hermite + 10)
            change = self.at(optimum.theta, score, finer)[0] - optimum.value
            if not abs(change[0]) > _SETTLED or rule.hermite >= _MOST_POINTS:
                return self._newton(optimum, score, rule), rule
            theta, guess, rule = optimum.theta, optimum.covariance, finer

    def refit(self, weights: Floats, scores: Floats, estimate: Floats) -> Floats:
        """Each replicate's parameters, given those of the full data."""
        variance = float(self.split(estimate[None])[3][0, 0])
        theta, guess = self._calibrated(weights, scores, estimate[: len(self.outcome.ridge)], variance, rounds=2)
        return self._maximise(weights, scores, theta, guess, REPLICATE_RULE, REPLICATE).theta

    def at(self, theta: Floats, score: Floats, rule: Rule) -> tuple[Floats, Floats]:
        """The full data's penalised log-likelihood and gradient at each row of `theta`."""
        z = score[None]
        data = np.ones((1, self.layout.n_races)), self.layout.against_winner(z), self.error.readings(z)
        values, gradients = zip(*(self._evaluate(row[None], *data, rule) for row in theta), strict=True)
        return np.concatenate(values), np.concatenate(gradients)

    def independence(self, score: Floats, constants: int) -> float:
        """The p-value of the F test that the score does not depend on `w`, beyond its first `constants` terms."""
        z, w = self.error.readings(score)[self._counts], self._w[:, self._counts]
        null, full = (((z - np.linalg.lstsq(own.T, z)[0] @ own) ** 2).sum() for own in (w[:constants], w))
        added, left = len(w) - constants, len(z) - len(w)
        return float(fdtrc(added, left, max(null - full, 0) / added / (full / left)))

    def _by_reading(self, weights: Floats) -> Floats:
        return weights[:, self._race] * self._counts

    def _calibrated(
        self, weights: Floats, scores: Floats, start: Floats, variance: float, rounds: int
    ) -> tuple[Floats, Floats]:
        """A close start and its covariance: γ and σ² from the scores alone, then a logit on the mean of t given z."""
        z, weight, sigma2 = self.error.readings(scores), self._by_reading(weights), np.full((len(weights), 1), variance)
        for _ in range(rounds):
            precision = weight / (sigma2 + self._s2)
            gamma_covariance = inverse((precision[:, None] * self._w) @ self._w.T)
            gamma = times(gamma_covariance, (precision * z) @ self._w.T)
            precision /= sigma2 + self._s2
            information = precision.sum(axis=1, keepdims=True)
            excess = (precision * ((z - gamma @ self._w) ** 2 - self._s2)).sum(axis=1, keepdims=True)
            sigma2 = np.maximum(excess / information, 2 * self.floor + 1e-12)
        mean, _ = true_score(self.error, scores, gamma @ self.w, sigma2)
        outcome = self.outcome.fit(weights, self.layout.against_winner(mean), start, tolerance=1.0)
        theta = np.concatenate([outcome.theta, gamma, np.log(sigma2 - self.floor)], axis=1)
        k, guess = len(start), np.zeros((*theta.shape, theta.shape[1]))
        guess[:, :k, :k], guess[:, k:-1, k:-1] = outcome.covariance, gamma_covariance
        guess[:, -1, -1] = (2 / (information * (sigma2 - self.floor) ** 2))[:, 0]
        return theta, guess

    def _maximise(
        self, weights: Floats, scores: Floats, start: Floats, guess: Floats, rule: Rule, tolerance: float
    ) -> Optimum:
        behind, z = self.layout.against_winner(scores), self.error.readings(scores)

        def objective(theta: Floats, which: Ints | slice) -> tuple[Floats, Floats, None]:
            return *self._evaluate(theta, weights[which], behind[which], z[which], rule), None

        return maximise(objective, start, tolerance, guess)

    def _newton(self, near: Optimum, score: Floats, rule: Rule) -> Optimum:
        """Finish by Newton-Raphson, whose information (differences of the gradient) gives the standard errors."""
        if not near.converged[0]:
            return near
        variances, axes = np.linalg.eigh(near.covariance[0])
        steps = 1e-5 * (axes * np.sqrt(np.abs(variances))).T

        def objective(theta: Floats, _: Ints | slice) -> tuple[Floats, Floats, Floats]:
            values, gradients = self.at(np.concatenate([theta, theta + steps]), score, rule)
            information = inverse(steps) @ (gradients[0] - gradients[1:])
            return values[:1], gradients[:1], (information + information.T)[None] / 2

        return maximise(objective, near.theta, 1e-6)

    def _evaluate(self, theta: Floats, weights: Floats, behind: Floats, z: Floats, rule: Rule) -> tuple[Floats, Floats]:
        beta, b, gamma, sigma2 = self.split(theta)
        weight, inverse_v, e = self._by_reading(weights), 1 / (sigma2 + self._s2), z - gamma @ self._w
        shrink, scaled = self._s2 * inverse_v, e * inverse_v
        correction, tau = shrink * e, np.sqrt(sigma2 * shrink)
        value = 0.5 * np.vecdot(weight, np.log(inverse_v / (2 * np.pi)) - e * scaled)

        known = beta @ self.outcome.x
        d_beta, d_b = np.zeros_like(beta), np.zeros(len(theta))
        d_mean, d_spread = np.zeros_like(e), np.zeros_like(e)  # of the outcome's log-likelihood, by reading
        for i, (block, losers) in enumerate(zip(self.layout.blocks, self._losers, strict=True)):
            t = block.of_rivals(behind) - np.einsum("jan,ban->bjn", losers, self.error.of_block(i, correction))
            mean, spread = block.of_rivals(known) + b[..., None] * t, b[..., None] * self.error.of_block(i, tau)
            loglik, by_mean, by_spread = _outcome(mean, spread, losers, rule)
            count = weights[:, None, block.races]
            by_mean = by_mean * count
            value += np.vecdot(count[:, 0], loglik)
            d_beta += flat(by_mean) @ self.outcome.x[:, block.rivals].T
            d_b += np.vecdot(flat(by_mean), flat(t))
            self.error.of_block(i, d_mean)[:] = np.einsum("jan,bjn->ban", losers, by_mean)
            self.error.of_block(i, d_spread)[:] = by_spread * count

        d_spread *= tau
        d_mean *= b
        d_b += d_spread.sum(axis=1)
        d_gamma = (weight * scaled + d_mean * shrink) @ self._w.T
        d_sigma2 = (
            0.5 * np.vecdot(weight, scaled * scaled - inverse_v)
            + np.vecdot(d_mean, correction * inverse_v)
            + np.vecdot(d_spread, shrink) * (b / (2 * sigma2))[:, 0]
        )
        prior, d_prior = penalty(theta[:, : len(self.outcome.ridge)], self.outcome.ridge)
        d_outcome = np.column_stack([d_beta, d_b]) + d_prior
        return value + prior, np.column_stack([d_outcome, d_gamma, d_sigma2 * (sigma2[:, 0] - self.floor)])


def _outcome(mean: Floats, spread: Floats, losers: Floats, rule: Rule) -> tuple[Floats, Floats, Floats]:
    """The log of the winner's mean chance in each race, and its derivatives by `mean` and by `spread`.

    Loser j is ahead by mean[j] + Σₐ losers[j, a] spread[a] u[a], with u standard normal.
    """
    nodes, weights = rule.points(spread.shape[1])
    basis = np.column_stack([nodes, np.ones_like(weights)])
    top = np.maximum(mean.max(axis=1, keepdims=True), 0)
    losers = losers.astype(rule.dtype, copy=False)
    parts: Floats = np.empty((*mean.shape[:2], basis.shape[1], mean.shape[2]), dtype=rule.dtype)
    np.multiply(losers, spread.astype(rule.dtype)[:, None], out=parts[:, :, :-1])
    parts[:, :, -1] = np.maximum(mean - top, -50)
    odds = basis @ parts  # (replicates, losers, points, races)
    np.exp(odds, out=odds)
    share = odds.sum(axis=1)
    share += np.exp(-top).astype(rule.dtype)
    np.reciprocal(share, out=share)
    chance = weights @ share
    share *= share
    odds *= share[:, None]
    moments = (basis.T * weights) @ odds
    scale = -1 / chance[:, None]
    by_spread = np.einsum("jan,bjan->ban", losers, moments[:, :, :-1])
    return np.log(chance) - top[:, 0], moments[:, :, -1] * scale, by_spread * scale
