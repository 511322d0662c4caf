"""y ~ N(η, σ²). The shape is σ². Its likelihood has a closed form, in `engine/profiled.py`."""

import numpy as np
from scipy.special import ndtr

from modelling.multilevel.families.base import Family, Outcome, Response
from modelling.numerics import Floats


class Gaussian(Family):
    name = "gaussian"
    title = "Gaussian"
    description = "A measurement"
    notation = "Normal(μ, σ²)"
    link_name = "identity"
    effect_scale = "difference"
    rank = 40
    support = "real"
    has_reml = True
    shape_names = ("variance",)

    def read(self, response: Response) -> tuple[Family, Outcome]:
        return self, Outcome(self.numbers(response))

    def explains_lone_rows(self, outcome: Outcome) -> bool:
        return True

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return np.full_like(mean, shape[0])

    def link_variance(self, mean: float, shape: Floats) -> float:
        return float(shape[0])

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        return rng.normal(mean, np.sqrt(shape[0]))

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return ndtr((y - mean) / np.sqrt(shape[0]))

    def dispersion(self, shape: Floats) -> float:
        """σ."""
        return float(np.sqrt(shape[0]))


FAMILY = Gaussian()
