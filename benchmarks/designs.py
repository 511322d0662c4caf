"""Simulated multilevel data: tidy designs of any size, and small awkward ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from modelling.numerics import Floats

FAMILIES = ("poisson", "negative_binomial", "binomial", "gaussian")


@dataclass(frozen=True)
class Case:
    table: pd.DataFrame
    formula: str
    family: str
    reml: bool = False
    zero_inflated: bool = False


def respond(rng: np.random.Generator, family: str, eta: Floats, size: float = 3.0) -> np.ndarray:
    """A response with linear predictor `eta`. `size` is the negative binomial's k."""
    if family == "gaussian":
        return rng.normal(eta)
    if family == "binomial":
        return rng.binomial(1, expit(eta))
    mean = np.exp(np.minimum(eta, 12))
    return rng.poisson(rng.gamma(size, mean / size) if family == "negative_binomial" else mean)


def nested(rows: int, groups: int, family: str, levels: str, seed: int = 0) -> Case:
    """Five predictors, and groups `g` with a slope on x1, fifty to each outer unit `h`. Rows are shuffled."""
    rng = np.random.default_rng(seed)
    x, g = rng.normal(size=(5, rows)), rng.integers(groups, size=rows)
    eta = 0.3 + np.array([0.3, -0.2, 0.1, 0.05, 0.0]) @ x + rng.normal(0, 0.4, groups)[g]
    if "x1" in levels:
        eta += rng.normal(0, 0.2, groups)[g] * x[0]
    if "h" in levels:
        eta += rng.normal(0, 0.3, groups // 50 + 1)[g // 50]
    table = pd.DataFrame({f"x{j + 1}": column for j, column in enumerate(x)})
    table = table.assign(y=respond(rng, family, eta), g=pd.Categorical(g), h=pd.Categorical(g // 50))
    return Case(table, f"y ~ x1 + x2 + x3 + x4 + x5 + {levels}", family)


def crossed(rows: int, athletes: int, venues: int, family: str) -> Case:
    """Each athlete meets only a few of the venues, at random."""
    rng = np.random.default_rng(0)
    x, a, v = rng.normal(size=rows), rng.integers(athletes, size=rows), rng.integers(venues, size=rows)
    y = respond(rng, family, 0.3 * x + rng.normal(0, 0.4, athletes)[a] + rng.normal(0, 0.5, venues)[v])
    table = pd.DataFrame({"y": y, "x": x, "a": pd.Categorical(a), "v": pd.Categorical(v)})
    return Case(table, "y ~ x + (1 | a) + (1 | v)", family)


def wandering(athletes: int, days: int, family: str, half_life: float = 10, sd: float = 0.6, seed: int = 0) -> Case:
    """Each athlete is seen on a random half of the days, and has a level that drifts about their own."""
    rng = np.random.default_rng(seed)
    carry, paths = 0.5 ** (1 / half_life), rng.normal(0, sd, (2 * days, athletes))
    for day in range(1, 2 * days):
        paths[day] = carry * paths[day - 1] + np.sqrt(1 - carry**2) * paths[day]
    seen = np.sort(rng.random((athletes, 2 * days)).argsort(axis=1)[:, :days], axis=1).ravel()
    athlete, x = np.repeat(np.arange(athletes), days), rng.normal(size=athletes * days)
    y = respond(rng, family, 1 + 0.2 * x + rng.normal(0, 0.4, athletes)[athlete] + paths[seen, athlete])
    table = pd.DataFrame({"y": y, "x": x, "athlete": athlete, "day": seen})
    return Case(table, "y ~ x + (1 | athlete) + drift(day | athlete)", family)


def awkward(seed: int) -> Case:
    """A small, unbalanced design, often with a variance near zero or a badly scaled predictor."""
    rng = np.random.default_rng(seed)
    family = FAMILIES[seed % len(FAMILIES)]
    groups = int(rng.integers(4, 30))
    sizes = 1 + rng.geometric(1 / rng.choice([3, 8, 25]), groups)
    g = np.repeat(np.arange(groups), sizes + (sizes.sum() < 40) * 8)
    h, c = g % max(2, groups // 3), rng.integers(rng.integers(3, 12), size=len(g))
    x, w = rng.normal(size=(2, len(g)))
    spreads = rng.choice([0, 0.02, 0.3, 0.8, 1.5], 4)
    first, other = rng.normal(size=(2, groups))
    rho = rng.choice([0, 0.5, -0.99, 1])
    slopes = 0.5 * spreads[1] * (rho * first + np.sqrt(1 - rho**2) * other)
    eta = rng.normal(0.3, 0.6) + 0.4 * x - 0.2 * w + spreads[0] * first[g] + slopes[g] * x
    eta += 0.5 * spreads[2] * rng.normal(size=groups)[h] + 0.5 * spreads[3] * rng.normal(size=12)[c]
    y = respond(rng, family, eta, rng.choice([0.7, 5, 1000]))
    if family == "gaussian":
        y = y * rng.choice([1e-3, 1, 1e4]) + rng.choice([0, 1e3])
    table = pd.DataFrame({"y": y, "x": x * rng.choice([1, 1, 1e-3, 1e3]), "w": w * rng.choice([1, 1e6])})
    table = table.assign(w=table["w"] + rng.choice([0, 2010]), g=g.astype(str), h=h.astype(str), c=c.astype(str))
    levels = rng.choice(
        [
            "(1 | g)",
            "(1 + x | g)",
            "(1 | g) + (1 | h)",
            "(1 | g) + (1 | c)",
            "(1 + x | g) + (1 | h)",
            "(1 | g) + (1 + x | h)",
            "(1 + x | g) + (1 | c)",
        ]
    )
    return Case(table, f"y ~ x + w + {levels}", family, reml=family == "gaussian" and bool(rng.integers(2)))
