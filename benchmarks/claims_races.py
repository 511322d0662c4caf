"""How often race headlines claim a habit, where there is none and where one is planted.

`python -m benchmarks.claims_races` also counts the habits given to identical competitors in fields of 20.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

import modelling
from benchmarks.claim_rates import sign_of
from benchmarks.measure import verdict
from benchmarks.race_designs import ROWING_TIMES, fields
from modelling.races import pacing, profiles
from modelling.races.entries import Entries
from modelling.races.race_reading import read_entries
from modelling.races.specification import Mark, RaceSpecification, Sheet, Stage

PLANTED, RIVAL = "Athlete 1", "Athlete 2"
_MARKS = tuple(Mark(f"{500 * (i + 1)} m", 500.0 * (i + 1), time) for i, time in enumerate(ROWING_TIMES))
_SHEET = Sheet(race="race", competitor="athlete", marks=_MARKS)


def _identical(rng: np.random.Generator, races: int, size: int, faster_start: float = 0.0) -> Entries:
    table = fields(rng, races, size=size, pool=size, ability=0.0)
    table.loc[table["athlete"] == PLANTED, ROWING_TIMES] -= faster_start
    return read_entries(table, _SHEET)


def pace_habit(rng: np.random.Generator, planted: bool) -> int:
    entries = _identical(rng, 20, 6, faster_start=2.0 if planted else 0.0)
    return sign_of(profiles.pace_habit(entries, PLANTED, profiles.rows_of(entries, PLANTED)))


def against_rival(rng: np.random.Generator, planted: bool) -> int:
    return sign_of(pacing.against_rival(_identical(rng, 20, 6, faster_start=2.0 if planted else 0.0), PLANTED, RIVAL))


def swing_habit(rng: np.random.Generator, planted: bool) -> int:
    """Head-to-heads among eight. The planted rider is stronger on the run to the line than any stage shows."""
    riders = np.argsort(rng.random((200, 8)), axis=1)[:, :2]
    early, late = rng.normal(size=(2, 200))
    kick = np.where(riders == 0, 2.5 if planted else 0.0, 0.0) @ [1, -1]
    table = pd.DataFrame({"early": early, "late": late, "won": early + late + kick > rng.logistic(size=200)})
    table[["rider", "opponent"]] = np.char.add("Athlete ", (riders + 1).astype(str))
    sheet = Sheet(competitor="rider", opponent="opponent", outcome="won", head_to_head=True)
    stages = Stage("400 m", ("early",)), Stage("200 m", ("late",))
    analysed = modelling.analyse_races(table, RaceSpecification(sheet, stages, method="sequential", replicates=20))
    return sign_of(profiles.swing_habit(analysed, PLANTED, profiles.rows_of(analysed.entries, PLANTED)))


CLAIMS: dict[str, Callable[[np.random.Generator, bool], int]] = {
    "a habit of pacing": pace_habit,
    "a stretch against a rival": against_rival,
    "a habit in head-to-heads": swing_habit,
}


def habits_among_identical(rng: np.random.Generator, runs: int, races: int = 30) -> float:
    """The share of identical competitors, in fields of 20, who are given a habit."""
    signs = []
    for _ in range(runs):
        entries = _identical(rng, races, 20)
        for name in profiles.competitors(entries):
            signs.append(sign_of(profiles.pace_habit(entries, name, profiles.rows_of(entries, name))))
    return float(np.mean(np.abs(signs)))


def main() -> None:
    rng = np.random.default_rng(0)
    share = habits_among_identical(rng, 60)
    print(f"Identical competitors in fields of 20 given a habit: {share:.1%} (target 7%)  {verdict(share <= 0.07)}")
    for name, claim in CLAIMS.items():
        noise = sum(claim(rng, False) != 0 for _ in range(300)) / 300
        found = sum(claim(rng, True) == 1 for _ in range(60)) / 60
        print(f"{name}: {noise:.1%} on noise, {found:.0%} when planted  {verdict(noise <= 0.07 and found >= 0.8)}")


if __name__ == "__main__":
    main()
