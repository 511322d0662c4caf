"""ℓ = yη − n log(1 + e^η) + log C(n, y)."""

from copy import copy

import numpy as np
from scipy.special import betainc, expit, logit

from modelling.multilevel.families.base import LARGEST_ETA, Family, Integrated, Outcome, Response, Rows, log_factorials
from modelling.numerics import Floats

_SUCCESS = {"w", "win", "won", "winner", "yes", "y", "true", "success", "hit", "made", "goal", "scored"}


class Binomial(Integrated):
    name = "binomial"
    title = "binomial"
    description = "Yes or no, or successes out of tries"
    notation = "Binomial(n, μ)"
    link_name = "logit"
    effect_scale = "odds"
    support = "hits"
    wider: str | None = "beta_binomial"
    rank = 30
    takes_trials = True

    def read(self, response: Response) -> tuple[Family, Outcome]:
        if response.labels is not None:
            return self._read_labels(response, response.labels)
        y = self.counts(response.name, response.values)
        if response.trials is None and y.max() > 1:
            self.unsuited(
                response, f"goes up to {y.max():g}", "Name the column of trials, or choose the Poisson family"
            )
        return self, Outcome(y, response.trials)

    def _read_labels(self, response: Response, labels: list[str]) -> tuple[Family, Outcome]:
        if len(labels) != 2:
            self.unsuited(response, f"has {len(labels)} labels, not two", "Add a column that compares it with one")
        # As in R the later label is the success, unless the earlier one plainly is ("goal" and "miss").
        first, last = (label.casefold() in _SUCCESS for label in labels)
        success = 0 if first and not last else 1
        labelled = copy(self)
        labelled.success = labels[success]
        return labelled, Outcome((response.values == success).astype(float))

    def explains_lone_rows(self, outcome: Outcome) -> bool:
        return bool(np.max(outcome.size) == 1)

    def link(self, mean: Floats) -> Floats:
        return logit(mean)

    def mean(self, eta: Floats) -> Floats:
        return expit(eta)

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return trials * mean * (1 - mean)

    def link_variance(self, mean: float, shape: Floats) -> float:
        return np.pi**2 / 3

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        return np.asarray(rng.binomial(np.asarray(trials, dtype=np.int64), mean), dtype=float)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return np.where(y < trials, betainc(np.maximum(trials - y, 1), y + 1, 1 - mean), 1.0)

    def start(self, outcome: Outcome) -> Floats:
        return np.log((outcome.y + 0.25) / (outcome.size - outcome.y + 0.25))

    def constant(self, outcome: Outcome) -> float:
        if outcome.trials is None:
            return 0.0
        failures = outcome.trials - outcome.y
        return log_factorials(outcome.trials) - log_factorials(outcome.y) - log_factorials(failures)

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Floats]:
        loglik = np.minimum(eta, LARGEST_ETA)
        mean = np.exp(loglik)
        total = mean + 1
        mean /= total
        loglik *= outcome.y
        loglik -= outcome.times_trials(np.log(total, out=total))
        return loglik, np.subtract(outcome.y, outcome.times_trials(mean), out=total), mean

    def weight(self, rows: Rows) -> Floats:
        return rows.outcome.times_trials(rows.kept * (1 - rows.kept))

    def skew(self, rows: Rows, w: Floats) -> Floats:
        return w * (1 - 2 * rows.kept)


FAMILY = Binomial()
