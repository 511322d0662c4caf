"""The logistic and conditional logit models, as one: P(winner) = 1 / (1 + Σ exp(loser's score − winner's))."""

from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints, Mask
from modelling.sequential.optimise import EXACT, Optimum, maximise
from modelling.sequential.races_by_size import Layout, flat

PRIOR_SD = 2.5
"""The penalty is a normal prior with this spread, in logits, on the effect of one `typical_change`."""


@dataclass(frozen=True, eq=False)
class Logit:
    """Parameters are the coefficients of `x` and then, where a score is passed, the score's."""

    layout: Layout
    x: Floats  # (terms, rivals), each less the winner's
    ridge: Floats  # (parameters,), the precision of each one's prior; 0 for none

    def fit(self, weights: Floats, score: Floats | None, start: Floats, tolerance: float) -> Optimum:
        """One fit for each row of `weights` (replicates, races) and of `score` (replicates, rivals)."""
        x = np.broadcast_to(self.x, (len(weights), *self.x.shape))
        if score is not None:
            x = np.concatenate([x, score[:, None]], axis=1)

        def objective(theta: Floats, which: Ints | slice) -> tuple[Floats, Floats, Floats]:
            return self.evaluate(theta, x[which], weights[which])

        return maximise(objective, np.broadcast_to(start, x.shape[:2]), tolerance)

    def fit_once(self) -> Optimum:
        """With every race counted once."""
        return self.fit(np.ones((1, self.layout.n_races)), None, np.zeros(len(self.x)), EXACT)

    def evaluate(self, theta: Floats, x: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """The penalised log-likelihood, its gradient and its information."""
        value, gradient = penalty(theta, self.ridge)
        information = np.tile(np.diag(self.ridge), (len(theta), 1, 1))
        eta = (theta[:, None] @ x)[:, 0]
        for block in self.layout.blocks:
            own, rivals, weight = block.of_rivals(eta), block.of_rivals(x), weights[:, None, block.races]
            top = np.maximum(own.max(axis=1, keepdims=True), 0)
            odds = np.exp(own - top)
            total = np.exp(-top) + odds.sum(axis=1, keepdims=True)
            chance = odds / total
            value -= (weight * (top + np.log(total))).sum(axis=(1, 2))
            gradient -= (flat(rivals) @ flat(weight * chance)[..., None])[..., 0]
            if own.shape[1] == 1:
                information += (flat(rivals) * (weight * chance * (1 - chance))) @ flat(rivals).mT
            else:
                weighted = rivals * (weight * chance)[:, None]
                mean = np.einsum("bkjn,bjn->bkn", rivals, chance)
                information += flat(weighted) @ flat(rivals).mT - (mean * weight) @ mean.mT
        return value, gradient, information


def penalty(theta: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """What the prior adds to the log-likelihood and to its gradient."""
    return -0.5 * (ridge * theta**2).sum(axis=1), -ridge * theta


def typical_change(values: Floats) -> Floats:
    """For each row of `values`: its whole range if it is an indicator, or else two standard deviations."""
    indicator = np.array([len(np.unique(row.round(9))) <= 3 for row in np.abs(values)], dtype=bool)
    return np.where(indicator, np.abs(values).max(axis=1), 2 * values.std(axis=1))


def fit_with_penalty(layout: Layout, x: Floats, precision: Floats) -> tuple[Optimum, Mask]:
    """The fit, and the terms that had to be given their `precision` because they separate winners from losers."""
    separating = ((x >= 0).all(axis=1) | (x <= 0).all(axis=1)) & (precision > 0)
    while True:
        optimum = Logit(layout, x, precision * separating).fit_once()
        # Under separation the likelihood levels off while Newton's steps stay about one logit long.
        drift = np.abs(optimum.last_step[0]) * np.sqrt(precision) * ~separating
        if not drift.any() or (optimum.converged[0] and np.abs(optimum.last_step[0] @ x).max() < 0.05):
            return optimum, separating
        separating = separating | (drift > 0.2 * drift.max())
