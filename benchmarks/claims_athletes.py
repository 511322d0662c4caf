"""The claims made about athletes, on simulated squads: see `claim_rates.py`."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator

import modelling
from benchmarks.claim_rates import sign_of
from modelling.athletes import one_athlete, squad
from modelling.athletes.careers import Careers
from modelling.roles.meaning import Roles
from modelling.wording.measures import Measure

ATHLETES, DAYS = 10, 16
ROLES = Roles(
    row="result", who="athlete", when="day", outcome="jump", measures={"jump": Measure("jump", "number", False)}
)


def simulated_log(random: Generator, apart: float = 2.0, gain: float = 0.0, lead: float = 0.0) -> pd.DataFrame:
    """Athletes `apart` who never change, but for the first, who has a `lead` and makes a `gain` in the last days."""
    athlete, day = np.divmod(np.arange(ATHLETES * DAYS), DAYS)
    jump = 40 + random.normal(0, apart, ATHLETES)[athlete] + random.normal(0, 1, len(day))
    jump += (athlete == 0) * (lead + gain * np.clip((day - 10) / 4, 0, 1))
    return pd.DataFrame({"athlete": [f"Athlete {number}" for number in athlete], "day": day, "jump": jump})


def followed(random: Generator, **effects: float) -> Careers:
    return modelling.follow_athletes(simulated_log(random, **effects), roles=ROLES)


def one_changes(random: Generator, planted: bool) -> int:
    return sign_of(one_athlete.trajectory(followed(random, gain=8 if planted else 0), "Athlete 0"))


def anyone_changes(random: Generator, planted: bool) -> int:
    return sign_of(squad.movers(followed(random, gain=8 if planted else 0), "Athlete 0"))


def one_is_best(random: Generator, planted: bool) -> int:
    return sign_of(squad.best_now(followed(random, apart=0, lead=3 if planted else 0), "Athlete 0"))


def ahead_of_the_curve(random: Generator, planted: bool) -> int:
    return one_athlete.curve_claim(followed(random, apart=0, lead=3 if planted else 0), "Athlete 0").sign


def age_matters(random: Generator, planted: bool) -> int:
    log = simulated_log(random).rename(columns={"day": "season"})
    log["age"] = log["season"] + random.uniform(15, 21, ATHLETES).repeat(DAYS)
    log["season"] += 2000
    if planted:
        log["jump"] -= 0.04 * (log["age"] - 27) ** 2
    roles = ROLES.corrected(when=None, season="season", age="age")
    return sign_of(squad.age_curve(modelling.follow_athletes(log, roles=roles), "Athlete 0"))


CLAIMS: dict[str, Callable[[Generator, bool], int]] = {
    "one athlete's change": one_changes,
    "rising and falling": anyone_changes,
    "best now": one_is_best,
    "ahead of the curve": ahead_of_the_curve,
    "age curve": age_matters,
}
