"""Counts with extra zeros: with chance π a row is zero, and otherwise it follows another family.

With f that family's chance of the row, and odds o = π/(1 − π):   ℓ = log(1 − π) + log(f + o·[y = 0]).
The shape is the other family's, then π. A zero's chance of being an ordinary one is p = f/(f + o).
"""

from dataclasses import dataclass

import numpy as np

from modelling.multilevel.families.base import LEAST_SHAPE, Family, Integrated, Outcome, Response, Rows
from modelling.numerics import Floats


@dataclass(frozen=True)
class Mixed:
    counts: Rows  # under the other family
    ordinary: Floats  # p
    by_share: Floats  # ∂ℓ/∂π, but for its log(1 − π)

    @property
    def doubt(self) -> Floats:
        """p(1 − p), which is ∂p/∂log f."""
        return self.ordinary * (1 - self.ordinary)

    def bend(self, w: Floats) -> Floats:
        """∂(the mixture's w)/∂p, given the other family's w."""
        return w - (1 - 2 * self.ordinary) * self.counts.r**2


class ZeroInflated(Integrated):
    log_concave = False
    takes_exposure = True
    takes_extra_zeros = True

    def __init__(self, counts: Integrated) -> None:
        self.counts_family = counts
        self.name, self.description, self.wider = counts.name, counts.description, counts.wider
        self.link_name, self.effect_scale, self.support = counts.link_name, counts.effect_scale, counts.support
        self.title = f"zero-inflated {counts.title}"
        self.notation = f"0 with chance π, otherwise {counts.notation}"
        self.shape_names = (*counts.shape_names, "share of extra zeros")
        self.roots = (*counts.roots, len(counts.shape_names))

    def read(self, response: Response) -> tuple[Family, Outcome]:
        return self, self.counts_family.read(response)[1]

    def link(self, mean: Floats) -> Floats:
        return self.counts_family.link(mean)

    def link_of(self, expected: Floats, shape: Floats) -> Floats:
        return self.link(expected / (1 - shape[-1]))

    def mean(self, eta: Floats) -> Floats:
        return self.counts_family.mean(eta)

    def expected(self, mean: Floats, shape: Floats) -> Floats:
        return (1 - shape[-1]) * mean

    def variance(self, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return (1 - shape[-1]) * (self.counts_family.variance(mean, shape[:-1]) + shape[-1] * mean**2)

    def link_variance(self, mean: float, shape: Floats) -> float:
        """log(1 + variance/mean²), as for other counts."""
        return float(np.log1p(self.variance(np.array(mean / (1 - shape[-1])), shape) / mean**2))

    def draw(self, rng: np.random.Generator, mean: Floats, shape: Floats, trials: Floats | float) -> Floats:
        counts = self.counts_family.draw(rng, mean, shape[:-1], trials)
        return np.where(rng.random(counts.shape) < shape[-1], 0.0, counts)

    def at_most(self, y: Floats, mean: Floats, shape: Floats, trials: Floats | float = 1.0) -> Floats:
        return shape[-1] + (1 - shape[-1]) * self.counts_family.at_most(y, mean, shape[:-1])

    def dispersion(self, shape: Floats) -> float | None:
        return self.counts_family.dispersion(shape[:-1])

    def remarks(self, shape: Floats) -> list[str]:
        if shape[-1] > LEAST_SHAPE:
            return self.counts_family.remarks(shape[:-1])
        none = f"There are no more zeros than a {self.counts_family.title} model allows, so none is taken as extra."
        return [*self.counts_family.remarks(shape[:-1]), none]

    def start(self, outcome: Outcome) -> Floats:
        return self.counts_family.start(outcome) + np.log1p(self.start_free(outcome)[-1] ** 2)

    def start_free(self, outcome: Outcome) -> Floats:
        """From the zeros beyond those of a Poisson distribution with the same mean."""
        share = np.clip(np.mean(outcome.y == 0) - np.exp(-outcome.y.mean()), 0.03, 0.9)
        return np.append(self.counts_family.start_free(outcome), np.sqrt(share / (1 - share)))

    def shape_from(self, free: Floats) -> tuple[Floats, Floats]:
        """The last free parameter is the root of the odds."""
        shape, jacobian, odds = np.empty(len(free)), np.zeros((len(free), len(free))), free[-1] ** 2
        shape[:-1], jacobian[:-1, :-1] = self.counts_family.shape_from(free[:-1])
        shape[-1] = LEAST_SHAPE + odds / (1 + odds)
        jacobian[-1, -1] = 2 * free[-1] / (1 + odds) ** 2
        return shape, jacobian

    def constant(self, outcome: Outcome) -> float:
        return self.counts_family.constant(outcome)

    def shape_part(self, outcome: Outcome, shape: Floats) -> tuple[float, Floats]:
        value, slopes = self.counts_family.shape_part(outcome, shape[:-1])
        rows = len(outcome.y)
        return value + rows * float(np.log1p(-shape[-1])), np.append(slopes, -rows / (1 - shape[-1]))

    def density(self, outcome: Outcome, eta: Floats, shape: Floats) -> tuple[Floats, Floats, Mixed]:
        loglik, counts = self.counts_family.rows(outcome, eta, shape[:-1])
        zeros, odds = np.flatnonzero(outcome.y == 0), shape[-1] / (1 - shape[-1])
        # A zero has no constant, so its `loglik` is all of log f.
        chance = np.exp(loglik[..., zeros])
        total = chance + odds
        ordinary, by_share = np.ones_like(loglik), np.zeros_like(loglik)
        loglik[..., zeros], ordinary[..., zeros] = np.log(total), chance / total
        by_share[..., zeros] = (1 + odds) ** 2 / total
        return loglik, ordinary * counts.r, Mixed(counts=counts, ordinary=ordinary, by_share=by_share)

    def weight(self, rows: Rows) -> Floats:
        mixed = rows.kept
        return mixed.ordinary * self.counts_family.weight(mixed.counts) - mixed.doubt * mixed.counts.r**2

    def skew(self, rows: Rows, w: Floats) -> Floats:
        mixed, own = rows.kept, self.counts_family.weight(rows.kept.counts)
        through_doubt = mixed.doubt * mixed.counts.r * (2 * own + mixed.bend(own))
        return mixed.ordinary * self.counts_family.skew(mixed.counts, own) + through_doubt

    def shape_scores(self, rows: Rows) -> Floats:
        mixed = rows.kept
        if not self.counts_family.shape_names:
            return mixed.by_share[None]
        return np.concatenate([mixed.ordinary * self.counts_family.shape_scores(mixed.counts), mixed.by_share[None]])

    def shape_slopes(self, rows: Rows, w: Floats) -> tuple[Floats, Floats]:
        mixed, family = rows.kept, self.counts_family
        r, own = mixed.counts.r, family.weight(mixed.counts)
        # Every parameter moves p, and the other family's also move its own r and w.
        moves = -mixed.ordinary * mixed.by_share[None]
        if family.shape_names:
            moves = np.concatenate([mixed.doubt * family.shape_scores(mixed.counts), moves])
        by_score, by_weight = moves * r, moves * mixed.bend(own)
        if family.shape_names:
            score_slopes, weight_slopes = family.shape_slopes(mixed.counts, own)
            by_score[:-1] += mixed.ordinary * score_slopes
            by_weight[:-1] += mixed.ordinary * weight_slopes - 2 * mixed.doubt * r * score_slopes
        return by_score, by_weight
