"""From the link scale to results: their average, their chances, and the range of a single one."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from modelling.multilevel.averaging import Mixture
from modelling.multilevel.families.base import Family
from modelling.numerics import Floats

# η is averaged over by the trapezium rule on its normal scores, between which its quantiles are interpolated.
_KNOTS = np.array([-4.0, -2.8, -2.0, -1.4, -0.8, 0.0, 0.8, 1.4, 2.0, 2.8, 4.0])
_SCORES = np.linspace(-4, 4, 41)
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_BETWEEN = np.array([np.interp(_SCORES, _KNOTS, knot) for knot in np.eye(len(_KNOTS))]).T


@dataclass(frozen=True)
class Outcomes:
    """A family at its fitted parameters."""

    family: Family
    shape: Floats
    origin: float  # the engine's η where the reported one is zero
    least: float  # no result lies below this
    ratings: list[float]  # the only results, where they can be listed

    @property
    def whole_numbers(self) -> bool:
        return self.family.support in ("count", "hits")

    def mean(self, eta: Floats) -> Floats:
        return self.family.mean(np.asarray(eta, dtype=float) + self.origin)

    def expected(self, eta: Floats) -> Floats:
        return self.family.expected(self.mean(eta), self.shape)

    def variance(self, eta: Floats, trials: Floats | float) -> Floats:
        return self.family.variance(self.mean(eta), self.shape, trials)

    def draw(self, rng: np.random.Generator, eta: Floats, trials: Floats | float) -> Floats:
        return self.family.draw(rng, self.mean(eta), self.shape, trials)

    def at_most(self, y: Floats, eta: Floats, trials: Floats | float) -> Floats:
        y = np.floor(y) if self.whole_numbers else y
        chances = self.family.at_most(np.maximum(y, self.least), self.mean(eta), self.shape, trials)
        return np.where(y < self.least, 0.0, chances)

    def shape_shifts(self, eta: Floats) -> Floats:
        """(shape, row): the change in η that moves the expected response as much as a unit of each parameter does."""
        mean, step = self.mean(eta), 1e-5
        expected = self.family.expected(mean, self.shape)
        changes = [self.family.expected(mean, self.shape + step * unit) - expected for unit in np.eye(len(self.shape))]
        shifts = np.reshape(changes, (len(self.shape), len(eta))) / (self.expected(eta + step) - expected)
        return np.nan_to_num(shifts, posinf=0, neginf=0)


class NewResults:
    """The distribution of one new result in each row, allowing for what is not known about its η."""

    def __init__(self, outcomes: Outcomes, eta: Mixture, trials: Floats | float, noise: Floats | None) -> None:
        """`noise` is each component's residual variance, where the results are normal about η."""
        self.outcomes, self.trials, self.normal = outcomes, trials, None
        if noise is None:
            self.nodes = _BETWEEN @ np.array([eta.quantile(chance) for chance in ndtr(_KNOTS)])
        else:
            self.normal = Mixture(means=eta.means, variances=eta.variances + noise[:, None])

    def at_most(self, y: Floats) -> Floats:
        """For one value a row."""
        if self.normal is not None:
            return self.normal.below(y)
        return _WEIGHTS @ self.outcomes.at_most(y, self.nodes, self.trials)

    def ends(self, chance: float, nearest: bool) -> tuple[Floats, Floats]:
        """A central range. With `nearest`, a whole number at either end is left out if over half of it lies outside."""
        lower, upper = self.quantile(1 - chance), self.quantile(chance)
        if not (nearest and self.outcomes.whole_numbers):
            return lower, upper
        below, above = ((self.at_most(end - 1) + self.at_most(end)) / 2 for end in (lower, upper))
        lower = np.minimum(lower + (below < 1 - chance), upper)
        return lower, np.maximum(upper - (above > chance), lower)

    def quantile(self, chance: float) -> Floats:
        """The least result with at least this chance of not being exceeded, by bisection."""
        if self.normal is not None:
            return self.normal.quantile(chance)
        outcomes, whole = self.outcomes, self.outcomes.whole_numbers
        if outcomes.ratings:
            short = [self.at_most(np.full(self.nodes.shape[1], rating)) < chance for rating in outcomes.ratings[:-1]]
            return np.take(outcomes.ratings, np.sum(short, axis=0))
        # Cantelli's inequality bounds the quantile at a high η, and so for the whole mixture.
        spare = (1 - chance) / 2
        top = self.nodes[min(np.searchsorted(np.cumsum(_WEIGHTS), 1 - spare), len(_WEIGHTS) - 1)]
        high = np.ceil(self.trials * outcomes.expected(top) + np.sqrt(outcomes.variance(top, self.trials) / spare))
        low = np.full(len(high), outcomes.least - 1)
        for _ in range(100):
            if not (high - low > (1 if whole else 1e-7 * np.abs(high) + 1e-12)).any():
                break
            middle = np.ceil((low + high) / 2) if whole else (low + high) / 2
            enough = self.at_most(middle) >= chance
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return high
