"""ℓ = yη − (y + 1/α) log(1 + αμ) + Σ_{j<y} log(1 + αj) − log y!,  with μ = e^η. The shape is α = 1/k.

Written in α, it stays accurate all the way to the Poisson at α = 0.
"""

import numpy as np
from scipy.special import betainc

from modelling.multilevel.families.base import LARGEST_ETA, LEAST_SHAPE, Outcome, Rows
from modelling.multilevel.families.poisson import Poisson
from modelling.numerics import Floats

_ADDED_UP = 128  # terms of the rising sum, after which Stirling's series is exact to rounding


class NegativeBinomial(Poisson):
    name = "negative_binomial"
    title = "negative binomial"
    description = "A count that varies widely"
    notation = "NegativeBinomial(μ, k)"
    wider = None
    rank = 20
    shape_names = ("overdispersion 1/k",)
    roots = (0,)

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return mean * (1 + shape[0] * mean)

    def link_variance(self, mean: float, shape: Floats) -> float:
        return float(np.log1p(1 / mean + shape[0]))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        if shape[0] > LEAST_SHAPE:
            mean = rng.gamma(1 / shape[0], shape[0] * mean)
        return super().draw(rng, mean, shape, trials)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        if shape[0] > LEAST_SHAPE:
            return betainc(1 / shape[0], y + 1, 1 / (1 + shape[0] * mean))
        return super().at_most(y, mean, shape)

    def dispersion(self, shape: Floats) -> float:
        """k, which is infinite where the Poisson suffices."""
        return 1 / float(shape[0]) if shape[0] > LEAST_SHAPE else np.inf

    def remarks(self, shape: Floats) -> list[str]:
        if shape[0] > LEAST_SHAPE:
            return []
        return ["The counts vary no more than a Poisson model allows, so this fit equals that one."]

    def start_free(self, outcome: Outcome) -> Floats:
        return np.array([0.4])

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        value, slope = rising(*outcome.tally, alpha=shape[0])
        return value, np.array([slope])

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, LARGEST_ETA)
        mean = np.exp(loglik)
        excess = shape[0] * mean
        loglik *= outcome.y
        loglik -= (outcome.y + 1 / shape[0]) * np.log1p(excess)
        excess += 1
        return loglik, np.divide(outcome.y - mean, excess, out=excess), mean

    def weight(self, rows: Rows) -> Floats:
        alpha, mean = rows.shape[0], rows.kept
        return (1 + alpha * rows.outcome.y) * mean / (1 + alpha * mean) ** 2

    def skew(self, rows: Rows, w: Floats) -> Floats:
        return w * (2 / (1 + rows.shape[0] * rows.kept) - 1)

    def shape_scores(self, rows: Rows) -> Floats:
        alpha, mean = rows.shape[0], rows.kept
        return ((np.log1p(alpha * mean) / alpha - mean * (1 + alpha * rows.r)) / alpha)[None]

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        damped = rows.kept / (1 + rows.shape[0] * rows.kept)
        return (-rows.r * damped)[None], (damped * (rows.r + damped - 2 * w))[None]


def rising(counts: Floats, repeats: Floats, alpha: float) -> tuple[float, float]:
    """Σ_{j<y} log(1 + αj) summed over rows, and its slope in α, from the distinct counts."""
    # The first terms are added up.
    first = np.arange(float(_ADDED_UP))
    tally = repeats @ (counts[:, None] > first)
    value, slope = tally @ np.log1p(alpha * first), tally @ (first / (1 + alpha * first))
    # The rest are a difference of log gammas, and their slope one of digammas, both by Stirling's series.
    rest, k = np.maximum(counts - _ADDED_UP, 0), 1 / alpha + _ADDED_UP
    growth = np.log1p(rest / k)
    tail = rest * np.log1p(alpha * _ADDED_UP) + (rest + k - 0.5) * growth - rest - rest / (12 * k * (k + rest))
    digammas = growth + rest / (2 * k * (k + rest)) + (k**-2 - (k + rest) ** -2) / 12
    return float(value + repeats @ tail), float(slope + repeats @ (rest - digammas / alpha) / alpha)


FAMILY = NegativeBinomial()
