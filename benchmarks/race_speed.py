"""How fast the race models fit: `python -m benchmarks.race_speed [section ...]`."""

import sys
import tracemalloc
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside, timed, verdict
from benchmarks.race_designs import ROWING_TIMES, SPRINT_STAGES, complete_rowing, sprints
from benchmarks.race_plain import plain_chain
from modelling.races import one_race
from modelling.races.analysed_races import AnalysedRaces

ROWING = "rowing/world_championships.csv"


def sprint() -> None:
    races = sprints(367, 0)
    fit = partial(modelling.fit_sequential, races, "won", SPRINT_STAGES, replicates=1000)
    default = timed(fit)[0]
    print(f"367 races, 4 stages, 1,000 replicates: {default:.2f} s  {verdict(default < 1.5)}")
    ours, model = timed(partial(fit, correlated=False))
    weights = np.random.default_rng(0).exponential(size=(1000, len(races)))
    plain, chances = timed(partial(plain_chain, races, "won", SPRINT_STAGES, weights), 0)
    apart = np.abs(model.win_probability(races).to_numpy() - chances).max()
    print(f"The paper's model: {ours:.2f} s, and {plain:.1f} s as a plain SciPy loop; chances within {apart:.1e}")
    print(f"{plain / ours:.0f} times faster  {verdict(plain / ours >= 20)}")


def files() -> None:
    for name, file, target in (("Grand Prix", "formula_one/laps.csv.gz", 2), ("rowing", ROWING, 1)):
        seconds, analysed = timed(partial(modelling.analyse_races, modelling.read_table(outside(file))), 3)
        print(f"{len(analysed.races):,} {name} races: {seconds:.2f} s (target {target})  {verdict(seconds < target)}")
        _switching(analysed)
    table = modelling.read_table(outside(ROWING))
    copies = [table.assign(race=table["race"] + f" {i}", boat_class=table["boat_class"] + f" {i}") for i in range(10)]
    seconds, analysed = timed(partial(modelling.analyse_races, pd.concat(copies, ignore_index=True)), 0)
    print(f"{len(analysed.races):,} races, ten copies of the rowing: {seconds:.1f} s")
    _switching(analysed)


def _switching(analysed: AnalysedRaces) -> None:
    """All that Win probability computes when another race is chosen."""
    races = cycle(analysed.races[:: len(analysed.races) // 15])

    def switch() -> None:
        race = analysed.entries.of_race(next(races))
        runner_up = race.about["competitor"].iloc[:2].iloc[-1]
        curves = analysed.trace(race, one_race.stake_in_play(analysed, race, runner_up), detail=True)
        one_race.curve(analysed, curves, runner_up)
        one_race.numbers_behind(analysed, curves, runner_up)

    seconds = timed(switch)[0]
    print(f"  Switching race: {seconds:.3f} s (target 0.3, with the drawing)  {verdict(seconds < 0.3)}")


def scaling() -> None:
    boats = complete_rowing(pd.read_csv(outside(ROWING)))
    more = pd.concat([boats.assign(race=boats["race"] + f" copy {i}") for i in range(10)])
    stages = {time: [time] for time in ROWING_TIMES[:-1]}
    cases = {
        "sprints": [
            partial(modelling.fit_sequential, sprints(n, 0), "won", SPRINT_STAGES, replicates=1000) for n in (367, 3670)
        ],
        "rowing": [
            partial(modelling.fit_sequential, table, "won", stages, "race", replicates=200) for table in (boats, more)
        ],
    }
    for name, (small, large) in cases.items():
        ratio = timed(large, 4)[0] / timed(small, 4)[0]
        tracemalloc.start()
        large()
        peak = tracemalloc.get_traced_memory()[1] / 1e9
        tracemalloc.stop()
        print(f"Ten times the {name}: {ratio:.1f} times as long, {peak:.2f} GB  {verdict(ratio <= 12 and peak < 2)}")


def main() -> None:
    for section in (files, sprint, scaling):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()


if __name__ == "__main__":
    main()
