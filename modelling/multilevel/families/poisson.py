"""ℓ = yη − e^η − log y!."""

import numpy as np
from scipy.special import pdtr

from modelling.multilevel.families.base import LARGEST_ETA, Family, Integrated, Outcome, Response, Rows, log_factorials
from modelling.numerics import Floats


class Poisson(Integrated):
    name = "poisson"
    title = "Poisson"
    description = "A count"
    notation = "Poisson(μ)"
    link_name = "log"
    effect_scale = "ratio"
    support = "count"
    wider: str | None = "negative_binomial"
    rank = 10
    takes_exposure = True
    takes_extra_zeros = True

    def read(self, response: Response) -> tuple[Family, Outcome]:
        return self, Outcome(self.counts(response.name, self.numbers(response)))

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, LARGEST_ETA))

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return mean

    def link_variance(self, mean: float, shape: Floats) -> float:
        return float(np.log1p(1 / mean))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        return np.asarray(rng.poisson(np.minimum(mean, 1e15)), dtype=float)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return pdtr(y, mean)

    def start(self, outcome: Outcome) -> Floats:
        return np.log(0.6 * outcome.y + (0.4 * outcome.y.mean() + 1e-8))

    def constant(self, outcome: Outcome) -> float:
        return -log_factorials(outcome.y)

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, LARGEST_ETA)
        mean = np.exp(loglik)
        loglik *= outcome.y
        loglik -= mean
        return loglik, outcome.y - mean, mean

    def weight(self, rows: Rows) -> Floats:
        return rows.kept

    def skew(self, rows: Rows, w: Floats) -> Floats:
        return w


FAMILY = Poisson()
