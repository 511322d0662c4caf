"""Each public function, timed on one file."""

from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

import pandas as pd

import modelling
from benchmarks.interactions import Timing
from benchmarks.measure import timed
from modelling.debrief.analysis import Analysis
from modelling.debrief.results import saved_file
from modelling.seasons.proposal import PAPER_MODELS, paper_model, propose
from modelling.tables.reading import dataset_of

Jobs = dict[str, Callable[[], object]]


def timings(kind: str, file: Path) -> Iterator[Timing]:
    table, saved = modelling.read_table(file), saved_file(Analysis(dataset_of([file])))
    jobs: Jobs = {
        "read_table": lambda: modelling.read_table(file),
        "propose_roles": lambda: modelling.propose_roles(table),
        "open_analysis": lambda: modelling.open_analysis(BytesIO(saved)),
    }
    if kind == "matches":
        jobs["read_football, by team"] = lambda: modelling.read_football(file, per="team")
        jobs |= _multilevel_jobs(table) | _match_jobs(table)
    elif kind == "athletes":
        jobs |= _athlete_jobs(table)
    else:
        jobs |= _race_jobs(table)
    return (Timing(name, timed(job, budget=0.3)[0]) for name, job in jobs.items())


def sprint_timings() -> Iterator[Timing]:
    """The sprint paper's functions take head-to-heads, of which there is only the simulated sample."""
    races = modelling.read_sample("sprint")
    stages = {"500 m": ["speed_ratio"], "450 m": ["acceleration_450m", "opponent_changes_line_450m"]}
    seconds, model = timed(lambda: modelling.fit_sequential(races, outcome="won", stages=stages))
    yield Timing("fit_sequential", seconds)
    yield Timing("win_probability", timed(lambda: model.win_probability(races))[0])
    scored = races.assign(score=50 * (races["speed_ratio"] - 1), variance=0.05)
    job = timed(lambda: modelling.fit_error_stage(scored, "won", "score", "variance", ["acceleration_450m"]))
    yield Timing("fit_error_stage", job[0])


def _multilevel_jobs(table: pd.DataFrame) -> Jobs:
    model = propose(table)
    fit = modelling.fit_multilevel(table, model)
    fits = {name: modelling.fit_multilevel(table, paper_model(table, name)) for name in PAPER_MODELS[:2]}
    return {
        "fit_multilevel": lambda: modelling.fit_multilevel(table, model),
        "the same with coefficients": lambda: modelling.fit_multilevel(table, model).coefficients,
        "group_effects": lambda: fit.group_effects("league:season"),
        "predict, every row": lambda: fit.predict(table),
        "simulate, ten": lambda: fit.simulate(10),
        "compare": lambda: modelling.compare(fits),
    }


def _match_jobs(table: pd.DataFrame) -> Jobs:
    teams, games, last = modelling.rate_teams(table), modelling.analyse_games(table), table.iloc[-1]
    as_of = last["date"] - pd.Timedelta(days=120)
    return {
        "rate_teams, with forecasts": lambda: modelling.rate_teams(table).forecasts,
        "outlook": lambda: teams.outlook(last["league"], last["season"], as_of=as_of),
        "analyse_games, with chances": lambda: modelling.analyse_games(table).chances(),
        "chances in games": games.chances,
    }


def _athlete_jobs(table: pd.DataFrame) -> Jobs:
    careers = modelling.follow_athletes(table)
    return {
        "follow_athletes": lambda: modelling.follow_athletes(table),
        "forecast": lambda: careers.forecast(careers.featured),
    }


def _race_jobs(table: pd.DataFrame) -> Jobs:
    races = modelling.analyse_races(table)
    return {
        "analyse_races": lambda: modelling.analyse_races(table),
        "one race's curves": lambda: races.curves(races.featured),
        "chances of winning": races.chances,
        "chances of a medal": lambda: races.chances(top=3),
    }
