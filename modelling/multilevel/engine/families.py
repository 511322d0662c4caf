"""Response distributions. Each states its log-density and the derivatives that the fitting code needs.

For a linear predictor η:  r = ∂ℓ/∂η,  w = −∂²ℓ/∂η²,  skew = ∂w/∂η.
`shape` is the family's own parameter: 1/k for the negative binomial, σ² for the Gaussian.
Arrays have rows on their last axis.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, expit, gammaln, logit, ndtr, pdtr

from modelling.numerics import Floats

_LARGEST_ETA = 300.0


@dataclass(frozen=True)
class Outcome:
    """The response, and for a binomial of several trials how many there were."""

    y: Floats
    trials: Floats | None = None

    def __getitem__(self, rows: slice) -> "Outcome":
        return Outcome(self.y[rows], None if self.trials is None else self.trials[rows])

    @property
    def size(self) -> Floats | float:
        return 1.0 if self.trials is None else self.trials

    def times_trials(self, values: Floats) -> Floats:
        return values if self.trials is None else self.trials * values


class Family:
    """What every family can say about a fitted model."""

    name: str
    title: str
    link_name: str
    has_shape = False

    def link(self, mean: Floats) -> Floats:
        raise NotImplementedError

    def mean(self, eta: Floats) -> Floats:
        raise NotImplementedError

    def variance(self, mean: Floats, shape: float) -> Floats:
        """Of one row, or of one trial."""
        raise NotImplementedError

    def link_variance(self, mean: float, shape: float) -> float:
        """The level-1 variance on the link scale."""
        raise NotImplementedError

    def draw(self, rng: np.random.Generator, mean: Floats, shape: float, trials: Floats | float) -> Floats:
        raise NotImplementedError

    def at_most(self, y: Floats, mean: Floats, shape: float) -> Floats:
        """The chance that one row, or one trial, gives y or less."""
        raise NotImplementedError


class Gaussian(Family):
    """y ~ N(η, σ²). Its Laplace approximation is exact, and `gaussian.py` has it in closed form."""

    name, title, link_name, has_shape = "gaussian", "Gaussian", "identity", True

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats, shape: float) -> Floats:
        return np.full_like(mean, shape)

    def link_variance(self, mean: float, shape: float) -> float:
        return shape

    def draw(self, rng: np.random.Generator, mean: Floats, shape: float, trials: Floats | float) -> Floats:
        return rng.normal(mean, np.sqrt(shape))

    def at_most(self, y: Floats, mean: Floats, shape: float) -> Floats:
        return ndtr((y - mean) / np.sqrt(shape))


class Discrete(Family):
    """A family whose random effects are integrated out numerically."""

    def start(self, outcome: Outcome) -> Floats:
        """A rough η for each row, from its response alone."""
        raise NotImplementedError

    def constant(self, outcome: Outcome) -> float:
        """The part of Σℓ that depends on no parameter."""
        raise NotImplementedError

    def density(self, outcome: Outcome, eta: Floats, shape: float) -> tuple[Floats, Floats, Floats]:
        """The part of ℓ that depends on η, then r and the mean."""
        raise NotImplementedError

    def weight(self, outcome: Outcome, mean: Floats, shape: float) -> Floats:
        raise NotImplementedError

    def skew(self, mean: Floats, weight: Floats, shape: float) -> Floats:
        raise NotImplementedError


class Binomial(Discrete):
    """ℓ = yη − n log(1 + e^η) + log C(n, y)."""

    name, title, link_name = "binomial", "binomial", "logit"

    def link(self, mean: Floats) -> Floats:
        return logit(mean)

    def mean(self, eta: Floats) -> Floats:
        return expit(eta)

    def variance(self, mean: Floats, shape: float) -> Floats:
        return mean * (1 - mean)

    def link_variance(self, mean: float, shape: float) -> float:
        return np.pi**2 / 3

    def draw(self, rng: np.random.Generator, mean: Floats, shape: float, trials: Floats | float) -> Floats:
        return np.asarray(rng.binomial(np.asarray(trials, dtype=np.int64), mean), dtype=float)

    def at_most(self, y: Floats, mean: Floats, shape: float) -> Floats:
        return np.where(y < 1, 1 - mean, 1.0)

    def start(self, outcome: Outcome) -> Floats:
        return np.log((outcome.y + 0.25) / (outcome.size - outcome.y + 0.25))

    def constant(self, outcome: Outcome) -> float:
        if outcome.trials is None:
            return 0.0
        failures = outcome.trials - outcome.y
        return _log_factorials(outcome.trials) - _log_factorials(outcome.y) - _log_factorials(failures)

    def density(self, outcome: Outcome, eta: Floats, shape: float) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, _LARGEST_ETA)
        mean = np.exp(loglik)
        total = mean + 1
        mean /= total
        loglik *= outcome.y
        loglik -= outcome.times_trials(np.log(total, out=total))
        return loglik, np.subtract(outcome.y, outcome.times_trials(mean), out=total), mean

    def weight(self, outcome: Outcome, mean: Floats, shape: float) -> Floats:
        return outcome.times_trials(mean * (1 - mean))

    def skew(self, mean: Floats, weight: Floats, shape: float) -> Floats:
        return weight * (1 - 2 * mean)


class Poisson(Discrete):
    """ℓ = yη − e^η − log y!."""

    name, title, link_name = "poisson", "Poisson", "log"

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, _LARGEST_ETA))

    def variance(self, mean: Floats, shape: float) -> Floats:
        return mean * (1 + shape * mean)

    def link_variance(self, mean: float, shape: float) -> float:
        return float(np.log1p(1 / mean + shape))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: float, trials: Floats | float) -> Floats:
        rate = rng.gamma(1 / shape, shape * mean) if shape else mean
        return np.asarray(rng.poisson(np.minimum(rate, 1e15)), dtype=float)

    def at_most(self, y: Floats, mean: Floats, shape: float) -> Floats:
        return betainc(1 / shape, y + 1, 1 / (1 + shape * mean)) if shape else pdtr(y, mean)

    def start(self, outcome: Outcome) -> Floats:
        return np.log(0.6 * outcome.y + 0.4 * outcome.y.mean() + 1e-8)

    def constant(self, outcome: Outcome) -> float:
        return -_log_factorials(outcome.y)

    def density(self, outcome: Outcome, eta: Floats, shape: float) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, _LARGEST_ETA)
        mean = np.exp(loglik)
        loglik *= outcome.y
        loglik -= mean
        return loglik, outcome.y - mean, mean

    def weight(self, outcome: Outcome, mean: Floats, shape: float) -> Floats:
        return mean

    def skew(self, mean: Floats, weight: Floats, shape: float) -> Floats:
        return weight


class NegativeBinomial(Poisson):
    """ℓ = yη − (y + 1/α) log(1 + αμ) + Σ_{j<y} log(1 + αj) − log y!,  with μ = e^η and α = 1/k.

    Written in α, it stays accurate all the way to the Poisson at α = 0.
    """

    name, title, has_shape = "negative_binomial", "negative binomial", True

    def density(self, outcome: Outcome, eta: Floats, shape: float) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, _LARGEST_ETA)
        mean = np.exp(loglik)
        excess = shape * mean
        loglik *= outcome.y
        loglik -= (outcome.y + 1 / shape) * np.log1p(excess)
        excess += 1
        return loglik, np.divide(outcome.y - mean, excess, out=excess), mean

    def weight(self, outcome: Outcome, mean: Floats, shape: float) -> Floats:
        return (1 + shape * outcome.y) * mean / (1 + shape * mean) ** 2

    def skew(self, mean: Floats, weight: Floats, shape: float) -> Floats:
        return weight * (2 / (1 + shape * mean) - 1)

    def shape_score(self, r: Floats, mean: Floats, shape: float) -> Floats:
        """∂/∂α of the part of ℓ that `density` returns."""
        excess = shape * mean
        return (np.log1p(excess) / shape - mean * (1 + shape * r)) / shape

    def score_slope(self, r: Floats, mean: Floats, shape: float) -> Floats:
        """∂r/∂α."""
        return -r * mean / (1 + shape * mean)

    def weight_slope(self, r: Floats, w: Floats, mean: Floats, shape: float) -> Floats:
        """∂w/∂α."""
        damped = mean / (1 + shape * mean)
        return damped * (r + damped - 2 * w)

    def rising(self, counts: Floats, repeats: Floats, shape: float) -> tuple[float, float]:
        """Σ_{j<y} log(1 + αj) summed over rows, and its slope in α, from the distinct counts.

        The first terms are added up and the rest follow Stirling's series.
        """
        first = np.arange(128.0)
        tally = repeats @ (counts[:, None] > first)
        value, slope = tally @ np.log1p(shape * first), tally @ (first / (1 + shape * first))
        rest, k = np.maximum(counts - len(first), 0), 1 / shape + len(first)
        growth = np.log1p(rest / k)
        tail = rest * np.log1p(shape * len(first)) + (rest + k - 0.5) * growth - rest - rest / (12 * k * (k + rest))
        digammas = growth + rest / (2 * k * (k + rest)) + (k**-2 - (k + rest) ** -2) / 12
        return float(value + repeats @ tail), float(slope + repeats @ (rest - digammas / shape) / shape)


def tallied(counts: Floats) -> tuple[Floats, Floats]:
    """The distinct whole numbers in `counts`, and how often each occurs."""
    if counts.max() > len(counts):
        values, repeats = np.unique(counts, return_counts=True)
        return values, repeats.astype(float)
    repeats = np.bincount(counts.astype(np.intp))
    return np.flatnonzero(repeats).astype(float), repeats[repeats > 0].astype(float)


def _log_factorials(counts: Floats) -> float:
    values, repeats = tallied(counts)
    return float(repeats @ gammaln(values + 1))


FAMILIES: dict[str, Family] = {f.name: f for f in (Poisson(), NegativeBinomial(), Binomial(), Gaussian())}
