"""How honest p-values and intervals are with few units: `python -m benchmarks.multilevel_study --help`.

Every data set is simulated from a seed that its cell and its number give, so any part can be run alone.
The whole takes about an hour; `--families Poisson --runs 200` takes a minute or so.
"""

import argparse
from collections.abc import Callable, Iterable
from statistics import median
from time import process_time
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.designs import respond
from benchmarks.measure import verdict
from modelling.errors import InputError
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.numerics import Z95, Floats

KINDS = {
    "Poisson": ("poisson", False),
    "negative binomial": ("negative_binomial", False),
    "binomial": ("binomial", False),
    "beta-binomial": ("beta_binomial", False),
    "Gaussian": ("gaussian", False),
    "gamma": ("gamma", False),
    "ordinal": ("ordinal", False),
    "zero-inflated Poisson": ("poisson", True),
    "zero-inflated negative binomial": ("negative_binomial", True),
}
UNITS = (4, 6, 10, 20, 50)
_CUTS = np.array([-1.0, 0.2, 1.2, 2.4])
_EXTRA_ZEROS = 0.2
_CROSSED = "y ~ x + (1 | athlete) + (1 | venue)"

Run = Callable[[np.random.Generator, str, int, argparse.Namespace], dict[str, float]]


def with_response(rng: np.random.Generator, kind: str, table: pd.DataFrame, eta: Floats) -> pd.DataFrame:
    """`table` with a response `y` of that kind. It is drawn here, not by the code that is being tried."""
    family, inflated = KINDS[kind]
    if family == "beta_binomial":
        tries = rng.integers(5, 25, len(eta))
        return table.assign(tries=tries, y=rng.binomial(tries, rng.beta(8 * expit(eta), 8 * expit(-eta))))
    if family == "gamma":
        return table.assign(y=rng.gamma(3, np.exp(eta) / 3))
    if family == "ordinal":
        return table.assign(y=1 + np.searchsorted(_CUTS, rng.logistic(eta)))
    y = respond(rng, family, eta)
    return table.assign(y=np.where(rng.random(len(y)) < _EXTRA_ZEROS, 0, y) if inflated else y)


def true_mean(kind: str, eta: Floats) -> Floats:
    family, inflated = KINDS[kind]
    if family == "gaussian":
        return eta
    if family == "ordinal":
        return 1 + expit(eta[:, None] - _CUTS).sum(axis=1)
    if family in ("binomial", "beta_binomial"):
        return expit(eta)
    return np.exp(eta) * (1 - _EXTRA_ZEROS if inflated else 1)


def fit_kind(table: pd.DataFrame, kind: str, terms: str, **settings: Any) -> MultilevelFit:
    family, inflated = KINDS[kind]
    response = "cbind(y, tries - y)" if family == "beta_binomial" else "y"
    return fit_multilevel(table, f"{response} ~ {terms}", family, zero_inflated=inflated, **settings)


def _rows(rng: np.random.Generator, units: int, each: int, uneven: bool) -> pd.DataFrame:
    """Units `g`, a predictor `x` that varies by row, and one, `w`, that is constant in a unit."""
    counts = np.maximum(rng.geometric(1 / each, units), 2) if uneven else each
    g = np.repeat(np.arange(units), counts)
    return pd.DataFrame({"g": g, "x": rng.normal(size=len(g)), "w": rng.normal(size=units)[g]})


def _held(table: pd.DataFrame, truth: np.ndarray) -> float:
    return float(np.mean((table["lower"].to_numpy() <= truth) & (truth <= table["upper"].to_numpy())))


def _test_of(fit: MultilevelFit, term: str) -> dict[str, float]:
    row = fit.coefficients.to_dict("index")[term]
    width = (row["upper"] - row["lower"]) / (2 * Z95 * row["se"])
    return {"p < 0.05": row["p"] < 0.05, "Wald's": abs(row["z"]) > Z95, "width": width, "singular": fit.singular}


def null_between(rng: np.random.Generator, kind: str, units: int, options: argparse.Namespace) -> dict[str, float]:
    """A predictor that is constant in a unit and has no effect; 30 rows a unit."""
    rows = _rows(rng, units, 30, options.uneven)
    eta = 0.5 + rng.normal(0, options.sd, units)[rows["g"]]
    return _test_of(fit_kind(with_response(rng, kind, rows, eta), kind, "w + (1 | g)"), "w")


def null_slope(rng: np.random.Generator, kind: str, units: int, options: argparse.Namespace) -> dict[str, float]:
    """A slope that varies between units about zero, by 0.6 as much as their levels do; 30 rows a unit."""
    rows = _rows(rng, units, 30, options.uneven)
    levels, slopes = rng.normal(0, options.sd, (2, units))[:, rows["g"]]
    eta = 0.5 + levels + 0.6 * slopes * rows["x"].to_numpy()
    return _test_of(fit_kind(with_response(rng, kind, rows, eta), kind, "x + (1 + x | g)"), "x")


def coverage(rng: np.random.Generator, kind: str, units: int, options: argparse.Namespace) -> dict[str, float]:
    """Intervals for unit effects, and for the expected response of known and of new units; 10 rows a unit."""
    rows = _rows(rng, 2 * units, 10, options.uneven)
    effects, known = rng.normal(0, options.sd, 2 * units), rows["g"].to_numpy() < units
    eta = 0.5 + 0.3 * rows["x"].to_numpy() + effects[rows["g"]]
    fit = fit_kind(with_response(rng, kind, rows, eta)[known], kind, "x + (1 | g)")
    own, predicted, truth = fit.unit_effects("g"), fit.predict(rows), true_mean(kind, eta)
    ranks = own[["rank_lower", "rank_upper"]].set_axis(["lower", "upper"], axis=1)
    mean, deviation = fit.group_effects("g").to_numpy().T
    again = with_response(rng, kind, rows[known], eta[known])
    return {
        "unit effects": _held(own, effects[:units]),
        "unit effects by Wald's": np.mean(np.abs(mean - effects[:units]) <= Z95 * deviation),
        "unit width": np.mean(own["upper"] - own["lower"]),
        "unit width by Wald's": 2 * Z95 * deviation.mean(),
        "predictions": _held(predicted[known], truth[known]),
        "new units": _held(predicted[~known], truth[~known]),
        "ranks": _held(ranks, (-effects[:units]).argsort().argsort() + 1),
        "one result": _held(fit.predict_result(again[::5]), again["y"].to_numpy()[::5]),
        "singular": fit.singular,
    }


def drift(rng: np.random.Generator, kind: str, units: int, options: argparse.Namespace) -> dict[str, float]:
    """Intervals for levels that drift with a half-life of 10 days: on 30 days seen, and on the 10 after."""
    days = np.arange(40)
    rows = pd.DataFrame({"g": np.repeat(np.arange(units), len(days)), "day": np.tile(days, units)})
    paths = rng.multivariate_normal(0 * days, 0.5 ** (np.abs(days - days[:, None]) / 10), units, method="cholesky")
    eta, seen = 0.5 + options.sd * (paths + rng.normal(size=(units, 1))).ravel(), rows["day"].to_numpy() < 30
    fit = fit_kind(with_response(rng, kind, rows, eta)[seen], kind, "(1 | g) + drift(day | g)")
    predicted, truth = fit.predict(rows), true_mean(kind, eta)
    return {"days seen": _held(predicted[seen], truth[seen]), "days ahead": _held(predicted[~seen], truth[~seen])}


PARTS: dict[str, Run] = {"between": null_between, "slope": null_slope, "coverage": coverage, "drift": drift}
_COVERED = ("unit effects", "predictions", "new units", "days seen", "days ahead")
_TARGETS = {"p < 0.05": (0.025, 0.075)} | dict.fromkeys(_COVERED, (0.92, 0.99))


def cell(part: str, kind: str, units: int, options: argparse.Namespace) -> pd.Series:
    """The average of each figure over the runs. A data set that is refused counts in `refused` alone."""
    results = []
    for run in range(options.runs):
        rng = np.random.default_rng([crc32(f"{part} {kind}".encode()), units, run])
        try:
            results.append(PARTS[part](rng, kind, units, options) | {"refused": 0.0})
        except InputError:
            results.append({"refused": 1.0})
    figures = pd.DataFrame(results, dtype=float).mean()
    if "unit width" in figures:
        figures["unit width"] /= figures.pop("unit width by Wald's")
    return figures


def thinly_crossed(seed: int, athletes: int) -> pd.DataFrame:
    """Three yes-or-no rows for each athlete, at 30 venues. The athletes' variance is 2.25."""
    rng = np.random.default_rng([7, seed])
    athlete, venue = np.repeat(np.arange(athletes), 3), rng.integers(30, size=3 * athletes)
    x = rng.normal(size=len(venue))
    eta = 0.5 * x + rng.normal(0, 1.5, athletes)[athlete] + rng.normal(0, 0.5, 30)[venue]
    return pd.DataFrame({"y": rng.binomial(1, expit(eta)), "x": x, "athlete": athlete, "venue": venue})


def crossed_variance(seed: int, quadrature: int | str) -> float:
    fit = fit_multilevel(thinly_crossed(seed, athletes=600), _CROSSED, "binomial", quadrature)
    return float(fit.covariances["athlete"].to_numpy().item())


def crossed_cost(athletes: int) -> dict[str, float]:
    """Median CPU milliseconds of a crossed yes-or-no fit with three rows an athlete, plain and corrected."""
    times: dict[int | str, list[float]] = {1: [], "auto": []}
    for seed in range(9):
        table = thinly_crossed(seed, athletes)
        for quadrature, own in times.items():
            start = process_time()
            fit_multilevel(table, _CROSSED, "binomial", quadrature)
            own.append(1000 * (process_time() - start))
    return {"Laplace": median(times[1]), "corrected": median(times["auto"])}


def cost(kind: str, units: int) -> dict[str, float]:
    """CPU milliseconds of a fit with a random slope, and of what is then asked of it."""
    rng = np.random.default_rng(units)
    rows = _rows(rng, units, 30, uneven=False)
    table = with_response(rng, kind, rows, 0.5 + rng.normal(0, 0.5, units)[rows["g"]])
    marks = [process_time()]
    fit = fit_kind(table, kind, "x + (1 + x | g)")
    marks.append(process_time())
    for job in (lambda: fit.coefficients, lambda: fit.predict(table.sample(1000, replace=True, random_state=0))):
        job()
        marks.append(process_time())
    return dict(zip(["fit", "coefficients", "1,000 predictions"], 1000 * np.diff(marks), strict=True))


def report(part: str, kinds: Iterable[str], options: argparse.Namespace) -> None:
    cells = {(kind, units): cell(part, kind, units, options) for kind in kinds for units in options.units}
    table = pd.DataFrame(cells).T.rename_axis(["family", "units"])
    print(f"\n{PARTS[part].__doc__} {options.runs:,} runs a cell; per cent, and widths against Wald's.")
    for figure in table:
        print(f"\n{figure}\n{(100 * table[figure]).unstack(sort=False).round(1).to_string()}")
        if figure in _TARGETS:
            low, high = _TARGETS[figure]
            print(f"Target {low:.1%} to {high:.1%}: {verdict(bool(table[figure].between(low, high).all()))}")
        if figure in ("width", "unit width") and 50 in options.units:
            print(f"Target at most 110% of Wald's with 50 units: {verdict(table[figure].xs(50, level=1).max() <= 1.1)}")


def arguments(given: list[str] | None = None) -> argparse.Namespace:
    parser, parts = argparse.ArgumentParser(description=__doc__), [*PARTS, "crossed", "cost"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=[part for part in parts if part != "drift"])
    parser.add_argument("--families", nargs="+", choices=list(KINDS), default=list(KINDS))
    parser.add_argument("--units", nargs="+", type=int, default=list(UNITS))
    parser.add_argument("--runs", type=int, default=1000, help="data sets in each cell; a tenth as many for crossed")
    parser.add_argument("--sd", type=float, default=0.5, help="the true standard deviation between units")
    parser.add_argument("--uneven", action="store_true", help="give the units very different numbers of rows")
    return parser.parse_args(given)


def main() -> None:
    options = arguments()
    for part in options.parts:
        if part in PARTS:
            report(part, options.families, options)
    if "crossed" in options.parts:
        seeds = range(max(options.runs // 10, 1))
        plain, default = (np.mean([crossed_variance(seed, quadrature=rule) for seed in seeds]) for rule in (1, "auto"))
        print(f"\nCrossed yes-or-no variance, truly 2.25, in {len(seeds)} runs: {default:.2f} ({plain:.2f} by Laplace)")
        print(f"Target within 8%: {verdict(abs(float(default) / 2.25 - 1) <= 0.08)}")
    if "cost" in options.parts:
        costs = {(kind, units): cost(kind, units) for kind in options.families[:1] for units in [*options.units, 2000]}
        print(f"\n{cost.__doc__}\n{pd.DataFrame(costs).T.round(1).to_string()}")
        crossed = {athletes: crossed_cost(athletes) for athletes in (60, 600, 6000)}
        print(f"\n{crossed_cost.__doc__}\n{pd.DataFrame(crossed).T.round(1).to_string()}")


if __name__ == "__main__":
    main()
