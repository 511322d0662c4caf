"""The races of an analysis: their cached reading and fits, their draft and their result tables."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.numerics import Progress, silent
from modelling.races import holding_out, model_findings, one_race, preview, profiles, story
from modelling.races.analysed_races import METHODS, NO_RACES, AnalysedRaces, analyse_entries
from modelling.races.entries import Entries
from modelling.races.proposal import propose
from modelling.races.race_reading import read_entries
from modelling.races.specification import WHOLE_RACE, RaceSpecification
from modelling.races.whole_race import TooFewRaces
from modelling.reports import memory
from modelling.reports.given import data_of
from modelling.sequential.validation import HeldOut


def specification(analysis: Analysis) -> RaceSpecification:
    """The set-up that the analyst chose, or else the one that the table suggests."""
    data = data_of(analysis)
    return analysis.race or memory.remember(data, "race proposal", lambda: propose(data.table, data.roles))


def entries(analysis: Analysis) -> Entries:
    data, chosen = data_of(analysis), specification(analysis)
    if chosen == RaceSpecification():
        raise InputError(NO_RACES)
    return memory.remember(data, ("races", chosen.sheet), lambda: read_entries(data.table, chosen.sheet), large=True)


def fitted(analysis: Analysis, method: str | None = None, progress: Progress = silent) -> AnalysedRaces:
    """By the chosen method, or by another."""
    chosen, read = specification(analysis), entries(analysis)
    chosen = replace(chosen, method=method or chosen.method)
    return memory.remember(
        data_of(analysis), ("races", chosen), lambda: analyse_entries(read, chosen, progress), large=True
    )


def by_method(analysis: Analysis, progress: Progress = silent) -> dict[str, AnalysedRaces]:
    """Every method's fit. The whole-race model is among them only if there are times."""
    timed = bool(specification(analysis).sheet.marks)
    return {method: fitted(analysis, method, progress) for method in METHODS if timed or method != WHOLE_RACE}


def held_out(analysis: Analysis, progress: Progress = silent) -> HeldOut:
    analysed = fitted(analysis, "measurement_error", progress)
    name = "races held out", analysed.specification
    return memory.remember(
        data_of(analysis), name, lambda: holding_out.all_methods_held_out(analysed, progress), large=True
    )


def whole_race_held_out(analysis: Analysis, progress: Progress = silent) -> holding_out.WholeRaceHeldOut:
    analysed = fitted(analysis, WHOLE_RACE)
    name = "races held out", analysed.specification
    return memory.remember(
        data_of(analysis), name, lambda: holding_out.whole_race_held_out(analysed, progress), large=True
    )


def applies(analysis: Analysis) -> bool:
    return analysis.data is not None and (analysis.race is not None or analysis.data.roles.has_races)


def _races_of(read: Entries, competitor: object, category: object) -> list[str]:
    """Newest first."""
    who = read.appearances
    own = np.ones(len(who), dtype=bool)
    if competitor:
        own &= who["competitor"] == competitor
    if category:
        own &= who["category"] == category
    raced = set(who["race"][own])
    return [name for name in read.races if name in raced]


def choices_for(read: Entries, race: str, competitor: str) -> View:
    """A competitor's latest race is left unnamed, so that a draft of it moves on when new results are added."""
    category = profiles.category_of(read, race)
    if _races_of(read, competitor, category)[:1] == [race]:
        return {"competitor": competitor, "category": category}
    return {"competitor": competitor, "race": race}


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    """About a `competitor` in a `race`: by default the latest race, and its winner. `stake` is a key of `stakes`."""
    read = entries(analysis)
    competitor = choices.get("competitor")
    raced = _races_of(read, competitor, choices.get("category"))
    race = choices.get("race") or next(iter(raced), None)
    if race not in raced:
        missing = f"'{competitor}' in '{race}'" if competitor and race else f"'{competitor or race}'"
        raise InputError(f"These data do not have {missing}. Draft from another race on Win probability.")
    own = read.of_race(str(race))
    competitor = str(competitor or own.appearances.sort_values("place", kind="stable")["competitor"].iloc[0])
    try:
        analysed = fitted(analysis)
    except TooFewRaces:
        return story.by_the_clock(read, str(race), competitor)
    return story.draft(analysed, str(race), competitor, one_race.stakes(own, competitor).get(str(choices.get("stake"))))


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    read = entries(analysis)
    tables = {"Race results": preview.results(read), "Unusual races": preview.unusual(read)}
    try:
        analysed = fitted(analysis)
    except TooFewRaces:
        return tables
    chances = analysed.chances()
    if not read.sheet.head_to_head and read.about["place"].max() > 3:
        chances["top_three"] = analysed.chances(top=3)["chance"]
    tables["Win probability"] = chances
    found = {"Comebacks": profiles.comebacks(analysed)}
    if read.sheet.marks:
        with suppress(InputError):  # too few races
            tables["Whole-race coefficients"] = analysed.whole_race.coefficients()
            found["Whole race held out"] = model_findings.whole_race_scores(whole_race_held_out(analysis))
    with suppress(InputError):  # too few races of one length
        stages = analysed.model.stages
        estimates = pd.concat({name: fit.coefficients for name, fit in stages.items()}, names=["stage"])
        tables["Race coefficients"] = estimates.reset_index()
        tables["Race stages"] = pd.DataFrame(
            [
                (name, fit.loglik, fit.events_per_term, fit.independence_p, fit.correlated)
                for name, fit in stages.items()
            ],
            columns=["stage", "loglik", "events_per_term", "independence_p", "correlated"],
        )
        found["Held-out scores"] = model_findings.held_out(held_out(analysis))
    return tables | {name: finding.table for name, finding in found.items() if finding.table is not None}


def script(analysis: Analysis) -> str:
    try:
        method = fitted(analysis).specification.method
    except TooFewRaces:
        return "# There are too few races for chances.\n"
    lines = ["races = modelling.analyse_races(table, analysis.race, roles=roles)"]
    if method == WHOLE_RACE:
        lines.append("print(races.whole_race.coefficients())")
    else:
        lines += ["for name, stage in races.model.stages.items():", '    print(name, stage.coefficients, sep="\\n")']
    return "\n".join([*lines, "print(races.chances())", ""])
