"""The claims that a multilevel model's headlines make, on pure noise and on a clear planted effect."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.claim_rates import sign_of
from modelling.labels import season_label
from modelling.multilevel.fit import fit_multilevel
from modelling.roles.meaning import Roles
from modelling.seasons.effects import effects
from modelling.seasons.ranking import ranking
from modelling.seasons.study import Study
from modelling.seasons.through_time import through_time
from modelling.seasons.trajectories import trajectories


def _study(table: pd.DataFrame, formula: str, family: str) -> Study:
    return Study(fit=fit_multilevel(table, formula, family=family), roles=Roles())


def _squad(rng: np.random.Generator, spread: float = 0.3) -> pd.DataFrame:
    """Twelve athletes with 25 rows each, five predictors, and each athlete's own `level`."""
    table = pd.DataFrame(rng.normal(size=(300, 5)), columns=["a", "b", "c", "d", "e"])
    athlete = np.arange(300) % 12
    return table.assign(athlete=athlete, level=rng.normal(scale=spread, size=12)[athlete])


def five_predictors(rng: np.random.Generator, planted: bool) -> int:
    table = _squad(rng)
    slope = 0.2 if planted else 0.0
    table["y"] = rng.poisson(np.exp(1 + table["level"] + slope * table["c"]))
    return sign_of(effects(_study(table, "y ~ a + b + c + d + e + (1 | athlete)", "poisson")))


def _curve(rng: np.random.Generator, planted: bool, terms: str) -> int:
    table = _squad(rng)
    height = 0.5 if planted else 0.0
    table["y"] = rng.normal(table["level"] + height * np.tanh(2 * table["a"]))
    return sign_of(trajectories(_study(table, f"y ~ {terms} + (1 | athlete)", "gaussian")))


def smooth_curve(rng: np.random.Generator, planted: bool) -> int:
    return _curve(rng, planted, terms="s(a)")


def quadratic_curve(rng: np.random.Generator, planted: bool) -> int:
    return _curve(rng, planted, terms="a + I(a^2)")


def unit_stands_out(rng: np.random.Generator, planted: bool) -> int:
    table = _squad(rng, spread=0)
    lead = 1.5 if planted else 0.0
    table["y"] = rng.normal(np.where(table["athlete"] == 3, lead, 0))
    return sign_of(ranking(_study(table, "y ~ (1 | athlete)", "gaussian"), "athlete"))


def change_between_seasons(rng: np.random.Generator, planted: bool) -> int:
    """Three leagues, eight seasons. The model is told the first half's goals, whose luck must not pass for change."""
    cell = np.arange(24).repeat(60)
    league, year = cell // 8, cell % 8
    rise = 0.5 if planted else 0.0
    first, second = rng.poisson(1.3 * np.exp(np.where((league == 0) & (year >= 4), rise, 0)), size=(2, len(cell)))
    seasons = [season_label(2010 + number) for number in year.tolist()]
    table = pd.DataFrame({"league": league, "season": seasons, "half": first, "y": first + second})
    return sign_of(through_time(_study(table, "y ~ half + (1 | league:season)", "poisson")))


def drift_through_days(rng: np.random.Generator, planted: bool) -> int:
    table = _squad(rng).query("athlete < 6").assign(day=lambda rows: rows.index // 12)
    rise = 3.0 if planted else 0.0
    table["y"] = rng.normal(table["level"] + np.where(table["athlete"] == 3, rise * np.tanh(table["day"] / 4 - 3), 0))
    return sign_of(through_time(_study(table, "y ~ (1 | athlete) + drift(day | athlete)", "gaussian")))


CLAIMS: dict[str, Callable[[np.random.Generator, bool], int]] = {
    "Effects: the strongest of five predictors": five_predictors,
    "Trajectories: a smooth curve": smooth_curve,
    "Trajectories: a quadratic": quadratic_curve,
    "Ranking: a unit stands out": unit_stands_out,
    "Through time: a league's seasons": change_between_seasons,
    "Through time: an athlete's drift": drift_through_days,
}
