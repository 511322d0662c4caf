"""Each public function, timed on one file."""

from collections.abc import Callable, Iterator
from pathlib import Path

import modelling
from benchmarks.interactions import Timing
from benchmarks.measure import timed
from modelling.races.proposal import propose as propose_races
from modelling.seasons.proposal import PAPER_MODELS, paper_model, propose


def _timings(jobs: dict[str, Callable[[], object]]) -> Iterator[Timing]:
    return ((name, timed(job, 0.3)[0], None) for name, job in jobs.items())


def season_functions(file: Path) -> Iterator[Timing]:
    table = modelling.read_table(file)
    model = propose(table)
    fit = modelling.fit_multilevel(table, model)
    fits = {name: modelling.fit_multilevel(table, paper_model(table, name)) for name in PAPER_MODELS[:2]}
    return _timings(
        {
            "read_table": lambda: modelling.read_table(file),
            "read_football, by team": lambda: modelling.read_football(file, per="team"),
            "fit_multilevel": lambda: modelling.fit_multilevel(table, model),
            "group_effects": lambda: fit.group_effects("league:season"),
            "predict, every row": lambda: fit.predict(table),
            "simulate, ten": lambda: fit.simulate(10),
            "compare": lambda: modelling.compare(fits),
        }
    )


def race_functions(file: Path) -> Iterator[Timing]:
    table = modelling.read_table(file)
    specification = propose_races(table)
    seconds, analysed = timed(lambda: modelling.analyse_races(table, specification), 0.3)
    yield "analyse_races", seconds, None
    yield from _timings({"one race's curves": lambda: analysed.curves(analysed.featured)})
