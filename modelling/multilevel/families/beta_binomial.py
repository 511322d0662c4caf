"""ℓ = Σ_{j<y} log(μ + αj) + Σ_{j<n−y} log(1 − μ + αj) − Σ_{j<n} log(1 + αj) + log C(n, y),  with logit μ = η.

Each row's chance is drawn from a beta distribution with mean μ and precision φ. The shape is α = 1/φ, and written
in α the likelihood stays accurate all the way to the binomial at α = 0.
"""

from dataclasses import dataclass
from functools import cached_property
from math import factorial
from typing import Any

import numpy as np
from scipy.special import betainc, expit

from modelling.multilevel.families.base import LEAST_SHAPE, Family, Outcome, Response, Rows, tallied
from modelling.multilevel.families.binomial import Binomial
from modelling.multilevel.families.negative_binomial import rising
from modelling.numerics import Floats

_ADDED_UP = 6  # terms of each sum, after which the Euler-Maclaurin formula is good to eight digits
_MIDPOINT = {1: -1 / 24, 3: 7 / 5760, 5: -31 / 967680}  # its coefficients, by the order of the derivative
_LARGEST_LOGIT = 100.0
_LONGEST_TAIL = 300  # counts whose chances are added up; further in, the distribution is as good as a beta


@dataclass(frozen=True)
class Runs:
    """Sums over j < count of functions of x = start + αj, at a cost that does not grow with the count."""

    start: Floats
    count: Floats
    alpha: float

    @cached_property
    def _rest(self) -> Floats:
        return np.maximum(self.count - _ADDED_UP, 0)

    @cached_property
    def _ends(self) -> Floats:
        """Where the integral that stands for the later terms begins and ends."""
        low = self.start + (_ADDED_UP - 0.5) * self.alpha
        return np.array([low, low + self._rest * self.alpha])

    @cached_property
    def _growth(self) -> Floats:
        return np.log1p(self._rest * self.alpha / self._ends[0]) / self.alpha

    @cached_property
    def _first(self) -> list[Floats]:
        """1/x for each of the first terms, and 0 where the count is used up."""
        return [(self.count > j) / (self.start + j * self.alpha) for j in range(_ADDED_UP)]

    def _corrections(self, derivatives: dict[int, float], power: int) -> Floats:
        """For a function whose nth derivative is derivatives[n] / x^(power + n)."""
        step = self.alpha / self._ends
        first, third, fifth = (_MIDPOINT[n] * derivatives[n] for n in _MIDPOINT)
        squared = step * step
        edges = step * (first + squared * (third + squared * fifth)) / self._ends**power
        return edges[1] - edges[0]

    @property
    def logs(self) -> Floats:
        """Σ log x."""
        product = np.ones_like(self.start)
        for j, reciprocal in enumerate(self._first):
            product *= reciprocal + (self.count <= j)
        (low, high), rest = self._ends, self._rest
        integral = rest * (np.log(low) - 1) + high * self._growth
        return integral - np.log(product) + self._corrections({n: factorial(n - 1) for n in _MIDPOINT}, 0)

    def _powers(self, power: int, integral: Floats) -> Floats:
        derivatives = {n: -factorial(power + n - 1) / factorial(power - 1) for n in _MIDPOINT}
        return sum(term**power for term in self._first) + integral + self._corrections(derivatives, power)

    @cached_property
    def inverses(self) -> Floats:
        """Σ 1/x."""
        return self._powers(1, self._growth)

    @cached_property
    def squares(self) -> Floats:
        """Σ 1/x²."""
        return self._powers(2, self._rest / self._ends.prod(axis=0))

    @cached_property
    def cubes(self) -> Floats:
        """Σ 1/x³."""
        return self._powers(3, self._rest * self._ends.mean(axis=0) / self._ends.prod(axis=0) ** 2)

    def times_j(self, one_lower: Floats, sums: Floats) -> Floats:
        """Σ j/xᵏ from Σ 1/xᵏ⁻¹ and Σ 1/xᵏ, since j = (x − start)/α."""
        return (one_lower - self.start * sums) / self.alpha


class BetaBinomial(Binomial):
    name = "beta_binomial"
    title = "beta-binomial"
    description = "Successes out of tries that vary widely"
    notation = "BetaBinomial(n, μ, φ)"
    wider = None
    rank = 35
    shape_names = ("overdispersion 1/φ",)
    roots = (0,)
    log_concave = False

    def read(self, response: Response) -> tuple[Family, Outcome]:
        if response.trials is None or response.trials.max() < 2:
            cure = "Name the column of tries, or choose the binomial family"
            self.unsuited(response, "has only one try a row", cure)
        return super().read(response)

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return trials * mean * (1 - mean) * (1 + shape[0] * trials) / (1 + shape[0])

    def link_variance(self, mean: float, shape: Floats) -> float:
        """That of one try, and roughly that of the logit of a row's own chance."""
        return np.pi**2 / 3 + float(shape[0] / (1 + shape[0]) / (mean * (1 - mean)))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        if shape[0] > LEAST_SHAPE:
            mean = rng.beta(*np.maximum([mean, 1 - mean], 1e-300) / shape[0])
        return super().draw(rng, mean, shape, trials)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        if shape[0] <= LEAST_SHAPE:
            return super().at_most(y, mean, shape, trials)
        y, mean, tries = np.broadcast_arrays(y, np.clip(mean, 1e-15, 1 - 1e-15), trials)
        # Add up the shorter tail: failures are beta-binomial too.
        upper = tries - y - 1 < y
        top, chance = np.where(upper, tries - y - 1, y), np.where(upper, 1 - mean, mean)
        near = top <= _LONGEST_TAIL
        tail = np.empty(y.shape)
        tail[near] = _added_up(top[near], chance[near], tries[near], shape[0])
        tail[~near] = _as_beta(top[~near], chance[~near], tries[~near], shape[0])
        return np.where(upper, 1 - tail, tail)

    def dispersion(self, shape: Floats) -> float:
        """φ, which is infinite where the binomial suffices."""
        return 1 / float(shape[0]) if shape[0] > LEAST_SHAPE else np.inf

    def remarks(self, shape: Floats) -> list[str]:
        if shape[0] > LEAST_SHAPE:
            return []
        return ["The successes vary no more than a binomial model allows, so this fit equals that one."]

    def start_free(self, outcome: Outcome) -> Floats:
        """Where the extra variance equals the binomial's own."""
        return np.array([min(float(np.mean(outcome.size)), 1e6) ** -0.5])

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        value, slope = rising(*tallied(np.asarray(outcome.size)), alpha=shape[0])
        return -value, np.array([-slope])

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Any]:
        """The runs of the successes and of the failures are worked on together, stacked."""
        logit = np.clip(eta, -_LARGEST_LOGIT, _LARGEST_LOGIT)
        counts = np.array([outcome.y, outcome.size - outcome.y]).reshape(2, *(1 for _ in eta.shape[1:]), -1)
        runs = Runs(start=expit(np.array([logit, -logit])), count=counts, alpha=shape[0])
        return runs.logs.sum(axis=0), runs.start.prod(axis=0) * _less(runs.inverses), runs

    # With v = μ(1 − μ) = ∂μ/∂η, the chain rule needs ∂v/∂η = v(1 − 2μ) and ∂²v/∂η² = v(1 − 6v).

    def weight(self, rows: Rows) -> Floats:
        runs = rows.kept
        return runs.start.prod(axis=0) ** 2 * runs.squares.sum(axis=0) + _less(runs.start) * rows.r

    def skew(self, rows: Rows, w: Floats) -> Floats:
        runs = rows.kept
        v, bend = runs.start.prod(axis=0), -_less(runs.start)
        return v * v * (3 * bend * runs.squares.sum(axis=0) - 2 * v * _less(runs.cubes)) - (1 - 6 * v) * rows.r

    def shape_scores(self, rows: Rows) -> Floats:
        runs = rows.kept
        return runs.times_j(runs.count, runs.inverses).sum(axis=0)[None]

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        runs = rows.kept
        v = runs.start.prod(axis=0)
        score = -v * _less(runs.times_j(runs.inverses, runs.squares))
        weight = _less(runs.start) * score - 2 * v * v * runs.times_j(runs.squares, runs.cubes).sum(axis=0)
        return score[None], weight[None]


def _less(sides: Floats) -> Floats:
    """The successes' value less the failures'."""
    return sides[0] - sides[1]


def _added_up(top: Floats, mean: Floats, trials: Floats, alpha: float) -> Floats:
    """The chance of `top` or fewer, from that of none and the ratio of each chance to the one before."""
    log_chance = Runs(1 - mean, trials, alpha).logs - Runs(np.ones_like(mean), trials, alpha).logs
    total = np.zeros(len(top))
    for j in range(int(top.max(initial=-1)) + 1):
        total += np.where(j <= top, np.exp(log_chance), 0)
        left = np.maximum(trials - j, 1)
        log_chance += np.where(
            j < top, np.log(left * (mean + j * alpha) / (1 - mean + (left - 1) * alpha) / (j + 1)), 0
        )
    return np.where(np.isnan(mean), np.nan, np.minimum(total, 1))


def _as_beta(top: Floats, mean: Floats, trials: Floats, alpha: float) -> Floats:
    """The same from the beta distribution whose mean and variance are those of the share of successes."""
    precision = (trials - 1) / (1 + alpha * trials)
    return betainc(precision * mean, precision * (1 - mean), (top + 0.5) / trials)


FAMILY = BetaBinomial()
