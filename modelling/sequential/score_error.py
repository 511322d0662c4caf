"""The error in each race's score, and the points over which it is averaged.

Along the principal directions of a race's error covariance, the scores become independent `readings`, each with
its own variance. A head-to-head has one. So a field needs no more algebra than the paper's model does.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

from modelling.numerics import Floats, Mask, normal_rule
from modelling.sequential.races_by_size import Block, Layout, flat

MOST_DIRECTIONS = 7
"""Exact for eight lanes. A larger field keeps the directions with most error, so that work grows with its size."""


@dataclass(frozen=True)
class Rule:
    """How many points take a mean over one direction (Gauss-Hermite) and over several (Sobol)."""

    hermite: int = 10
    sobol: int = 128
    dtype: type = np.float64

    def points(self, directions: int) -> tuple[Floats, Floats]:
        """Standard normal nodes (points, directions) and their weights."""
        if directions == 1:
            line, weights = normal_rule(self.hermite)
            nodes = line[:, None]
        else:
            nodes, weights = _sobol(self.sobol, directions), np.full(self.sobol, 1 / self.sobol)
        return nodes.astype(self.dtype), weights.astype(self.dtype)


REPLICATE_RULE = Rule(10, 16, np.float32)
"""Replicates only measure a spread, for which this is ample."""


@cache
def _sobol(points: int, directions: int) -> Floats:
    """Mirrored and whitened, which makes the mean of any cubic exact."""
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(directions, seed=0).random(points // 2))
    left, _, right = np.linalg.svd(half, full_matrices=False)
    half = np.sqrt(len(half)) * left @ right
    return np.concatenate([half, -half])


class ScoreError:
    """For each block, `directions` (directions, size, races); `variance` lists theirs, block after block."""

    def __init__(self, layout: Layout, directions: list[Floats], variances: list[Floats]) -> None:
        self.layout, self.directions = layout, directions
        self.variance = np.concatenate([flat(variance) for variance in variances])
        self._ends = np.cumsum([0, *(variance.size for variance in variances)])

    @classmethod
    def known(cls, layout: Layout, variance: Floats) -> "ScoreError":
        """For head-to-heads whose error variances are given."""
        return cls(layout, [np.ones((1, 1, len(variance)))], [variance[None]])

    @classmethod
    def among(cls, layout: Layout, score: Floats, replicates: Floats) -> "ScoreError":
        """From the spread of the `replicates` (replicates, rows) of the centred `score`."""
        if layout.head_to_head:
            return cls.known(layout, replicates.var(axis=0, ddof=1))
        directions, variances = [], []
        for block in layout.blocks:
            parts = [_principal(block.of_rows(replicates)[..., at : at + 500]) for at in range(0, block.count, 500)]
            axes, variance = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
            # Signs that depend on the scores alone, so that the order of the rows does not matter.
            directions.append(axes * np.where((axes * block.of_rows(score)).sum(axis=1, keepdims=True) < 0, -1, 1))
            variances.append(variance)
        return cls(layout, directions, variances)

    @property
    def informative(self) -> Mask:
        """The readings that say something of how true scores vary.

        A field's scores and their errors are both made from the covariates. Along a direction with next to no
        error the scores are therefore bound to be next to 0, and counting that would drive their variance to 0.
        """
        if self.layout.head_to_head:
            return np.ones(len(self.variance), dtype=bool)
        blocks = (self.of_block(i, self.variance) for i in range(len(self.directions)))
        return np.concatenate([(own > 0.01 * own[0] + 1e-12).ravel() for own in blocks])

    @property
    def typical(self) -> float:
        """The median variance of the readings that have any."""
        some = self.variance[self.informative & (self.variance > 0)]
        return float(np.median(some)) if len(some) else 0.0

    def readings(self, values: Floats) -> Floats:
        """(..., rows) along the directions."""
        pairs = zip(self.layout.blocks, self.directions, strict=True)
        return np.concatenate([flat(np.einsum("ajn,...jn->...an", u, b.of_rows(values))) for b, u in pairs], axis=-1)

    def along(self, readings: Floats) -> Floats:
        """The inverse: (..., readings) back to rows."""
        parts = (np.einsum("ajn,...an->...jn", u, self.of_block(i, readings)) for i, u in enumerate(self.directions))
        return np.concatenate([flat(part) for part in parts], axis=-1)

    def of_block(self, index: int, readings: Floats) -> Floats:
        """(..., readings) as (..., directions, races)."""
        part = readings[..., self._ends[index] : self._ends[index + 1]]
        return part.reshape(*part.shape[:-1], len(self.directions[index]), self.layout.blocks[index].count)

    def by_row(self) -> Floats:
        """The error variance of each row's score."""
        parts = ((u**2 * self.of_block(i, self.variance)[:, None]).sum(axis=0) for i, u in enumerate(self.directions))
        return np.concatenate([flat(part) for part in parts])

    def averaged(self, mean: Floats, spread: Floats, rule: Rule) -> Floats:
        """The scores whose chances are the mean chances of normal scores with this `mean` and `spread` by reading."""
        parts = (
            self._averaged(block, self.directions[i] * self.of_block(i, spread)[:, :, None], block.of_rows(mean), rule)
            for i, block in enumerate(self.layout.blocks)
        )
        return self.layout.centred(mean + np.concatenate(list(parts), axis=-1))

    def _averaged(self, block: Block, loadings: Floats, mean: Floats, rule: Rule) -> Floats:
        nodes, weights = rule.points(loadings.shape[1])
        top, opponent = self.layout.shift(mean)
        noise = nodes @ loadings.swapaxes(1, 2).astype(rule.dtype, order="C")  # (replicates, size, points, races)
        np.exp(noise.clip(-30, 30, out=noise), out=noise)
        odds: Floats = np.exp(np.maximum(mean - top, -50)).astype(rule.dtype)
        share = 1 / (np.einsum("bjn,bjqn->bqn", odds, noise) + opponent.astype(rule.dtype))
        noise *= share[:, None]
        change = np.log(weights @ noise)
        return flat(change - np.log(weights @ share)[:, None] if block.size == 1 else change)


def _principal(replicates: Floats) -> tuple[Floats, Floats]:
    """(replicates, size, races) to its leading directions and their variances."""
    draws, size, _ = replicates.shape
    errors = (replicates - replicates.mean(axis=0)).transpose(2, 0, 1) / np.sqrt(draws - 1)
    kept = min(size - 1, MOST_DIRECTIONS)
    if size > draws:
        _, roots, axes = np.linalg.svd(errors, full_matrices=False)
        return axes[:, :kept].transpose(1, 2, 0).copy(), roots[:, :kept].T ** 2
    # Centred scores have no error in common. Ranking that direction last keeps it out, even among other zeros.
    variances, vectors = np.linalg.eigh(errors.mT @ errors - 1 / size)
    return vectors[..., ::-1][..., :kept].transpose(2, 1, 0).copy(), np.maximum(variances[:, ::-1][:, :kept].T, 0)
