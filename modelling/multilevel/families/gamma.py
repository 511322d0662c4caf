"""ℓ = k(log t − t + 1) + k log k − k − log Γ(k) − log y,  with t = y / e^η.

The shape is 1/k, the square of the coefficient of variation.
"""

import numpy as np
from scipy.special import digamma, gammainc, gammaln, polygamma

from modelling.multilevel.families.base import LARGEST_ETA, Family, Integrated, Outcome, Response, Rows
from modelling.numerics import Floats

_STIRLING = 1e3  # the k beyond which k log k − k − log Γ(k) loses digits unless it is expanded


class Gamma(Integrated):
    name = "gamma"
    title = "gamma"
    description = "A positive amount with a long tail"
    notation = "Gamma(μ, k)"
    link_name = "log"
    effect_scale = "ratio"
    support = "positive"
    rank = 50
    takes_exposure = True
    shape_names = ("relative variance 1/k",)

    def read(self, response: Response) -> tuple[Family, Outcome]:
        y = self.numbers(response)
        if (bad := y <= 0).any():
            fault = f"is zero or less in {bad.sum():,} of the rows"
            self.unsuited(response, fault, "Filter those rows out, or choose the Gaussian family")
        return self, Outcome(y)

    def explains_lone_rows(self, outcome: Outcome) -> bool:
        return True

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.clip(eta, -LARGEST_ETA, LARGEST_ETA))

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return shape[0] * mean**2

    def link_variance(self, mean: float, shape: Floats) -> float:
        """The variance of log y."""
        return float(polygamma(1, 1 / shape[0]))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        return np.maximum(rng.gamma(1 / shape[0], shape[0] * mean), np.finfo(float).tiny)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return gammainc(1 / shape[0], y / (shape[0] * mean))

    def dispersion(self, shape: Floats) -> float:
        """The coefficient of variation."""
        return float(np.sqrt(shape[0]))

    def start(self, outcome: Outcome) -> Floats:
        return np.log(outcome.y) + self._log_gap(outcome)

    def start_free(self, outcome: Outcome) -> Floats:
        return np.log([1.5 * self._log_gap(outcome) + 1e-12])

    def _log_gap(self, outcome: Outcome) -> float:
        """How far the log of the mean lies above the mean of the logs, which is about 1/2k."""
        return float(np.clip(np.log(outcome.y.mean()) - np.log(outcome.y).mean(), 0, 2))

    def shape_from(self, free: Floats) -> tuple[Floats, Floats]:
        shape = np.exp(np.clip(free, -50, 50))
        return shape, np.diag(shape)

    def constant(self, outcome: Outcome) -> float:
        return -float(np.log(outcome.y).sum())

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        k, rows = 1 / shape[0], len(outcome.y)
        if k > _STIRLING:
            value, slope = 0.5 * np.log(k / (2 * np.pi)) - 1 / (12 * k), 1 / (2 * k) + 1 / (12 * k**2)
        else:
            value, slope = k * np.log(k) - k - gammaln(k), np.log(k) - digamma(k)
        return rows * float(value), np.array([-rows * slope * k**2])

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Floats]:
        log_ratio = np.minimum(np.log(outcome.y) - eta, LARGEST_ETA)
        excess = np.expm1(log_ratio)
        loglik = (log_ratio - excess) / shape[0]
        return loglik, excess / shape[0], loglik.copy()

    def weight(self, rows: Rows) -> Floats:
        return rows.r + 1 / rows.shape[0]

    def skew(self, rows: Rows, w: Floats) -> Floats:
        return -w

    def shape_scores(self, rows: Rows) -> Floats:
        return rows.kept[None] / -rows.shape[0]

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        return rows.r[None] / -rows.shape[0], w[None] / -rows.shape[0]


FAMILY = Gamma()
