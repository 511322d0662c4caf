"""The paper's model for head-to-heads, written the obvious way: one SciPy fit for each stage of each replicate.

It shares no code with the engine. The speed benchmark times it, and the tests check the engine against it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from modelling.numerics import Floats

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(10)


def _chance(theta: Floats, x: Floats, z: Floats, s2: Floats | None) -> Floats:
    if s2 is None:
        return expit(x @ theta)
    b, mu, variance = theta[-3], theta[-2], np.exp(theta[-1])
    trust = variance / (variance + s2)
    t = (mu + trust * (z - mu))[:, None] + np.sqrt(trust * s2)[:, None] * _NODES
    return expit((x @ theta[:-3])[:, None] + b * t) @ _WEIGHTS / _WEIGHTS.sum()


def _loss(theta: Floats, x: Floats, z: Floats, s2: Floats | None, won: Floats, weights: Floats) -> float:
    chance = _chance(theta, x, z, s2).clip(1e-15, 1 - 1e-15)
    loglik = np.log(np.where(won == 1, chance, 1 - chance))
    if s2 is not None:
        spread = np.exp(theta[-1]) + s2
        loglik -= (np.log(2 * np.pi * spread) + (z - theta[-2]) ** 2 / spread) / 2
    return -float(weights @ loglik)


def plain_chain(races: pd.DataFrame, outcome: str, stages: Mapping[str, Sequence[str]], weights: Floats) -> Floats:
    """The chances (races, stages), given the bootstrap's `weights` (replicates, races)."""
    won, everyone = races[outcome].to_numpy(), np.ones(len(races))
    score, scores, chances = np.zeros(len(races)), np.zeros(weights.shape), list[Floats]()
    for terms in stages.values():
        x = np.column_stack([everyone, races[list(terms)]])
        s2 = scores.var(axis=0, ddof=1) if chances else None
        start = np.append(np.zeros(x.shape[1]), [1, score.mean(), np.log(score.var())] if chances else [])
        theta = minimize(_loss, start, (x, score, s2, won, everyone)).x
        for own, weight in zip(scores, weights, strict=True):
            own[:] = logit(_chance(minimize(_loss, theta, (x, own, s2, won, weight)).x, x, own, s2))
        chances.append(_chance(theta, x, score, s2))
        score = logit(chances[-1])
    return np.column_stack(chances)
