"""Athletes: the cached careers, the draft about one of them, and the result tables."""

from contextlib import suppress

import pandas as pd

from modelling.athletes import one_athlete, squad
from modelling.athletes.careers import Careers
from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.numerics import Progress, silent
from modelling.reports import memory, season_report
from modelling.reports.given import data_of, number_in


def applies(analysis: Analysis) -> bool:
    """Competitors in races are followed only once the analyst has asked for it."""
    return analysis.data is not None and analysis.data.roles.has_athletes and season_report.applies(analysis)


def careers_of(analysis: Analysis, progress: Progress = silent) -> Careers:
    """From the same fit as the Levels page shows."""
    data, model = data_of(analysis), season_report.model_of(analysis)
    return memory.remember(
        data, ("careers", model), lambda: Careers(season_report.fit_of(data, model, progress), data.roles), large=True
    )


def chosen_names(analysis: Analysis) -> list[str]:
    """Every athlete that the page has been asked about."""
    view, known = analysis.view, careers_of(analysis).latest.index
    overlaid = view.get("overlaid")
    names = [view.get("athlete"), view.get("athlete_rival"), *(overlaid if isinstance(overlaid, list) else [])]
    return [name for name in names if isinstance(name, str) and name in known]


def choices_of(analysis: Analysis, athlete: str) -> View:
    """What the page has been asked about this athlete."""
    careers, view = careers_of(analysis), analysis.view
    rival, typed = view.get("athlete_rival"), view.get("standard")
    choices: View = {"athlete": athlete, "forecast": view.get("forecast")}
    if rival != athlete and rival in careers.athletes:
        choices["rival"] = rival
    if typed:
        with suppress(InputError):  # it was typed for another result, and the page says so
            choices["standard"] = careers.measure.parse(str(typed))
    return choices


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    """`choices` may give the "athlete", a "standard", a "rival" and the moment of the "forecast"."""
    careers = careers_of(analysis)
    athlete = str(choices.get("athlete") or careers.featured)
    standard, moment = number_in(choices, "standard"), number_in(choices, "forecast")
    if moment is not None and not careers.last_moment(athlete) <= moment <= careers.furthest(athlete):
        moment = None  # new results have overtaken it, or it was chosen for someone else
    cards = {
        "trajectory": one_athlete.trajectory(careers, athlete, until=moment),
        "standard": one_athlete.standard_chance(careers, athlete, standard=standard, at=moment),
    }
    if rival := choices.get("rival"):
        cards["rival"] = one_athlete.rival_chance(careers, athlete, str(rival), at=moment)
    if careers.age:
        cards["age"] = squad.age_curve(careers, athlete)
    if athlete in careers.current and len(careers.peers(athlete)) > 1:
        cards["standing"] = squad.best_now(careers, athlete)
    return cards


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    careers = careers_of(analysis)
    chosen = analysis.view.get("athlete")
    athlete = str(chosen) if chosen in careers.athletes else careers.featured
    tables = {"Athletes now": squad.standings_of(careers, athlete)}
    with suppress(InputError):  # too short a record
        tables["Athletes' changes"] = squad.changes_of(careers, athlete)
    if careers.age:
        tables["Age curve"] = squad.age_curve_of(careers, athlete).table
    return tables | {"Athlete's forecast": careers.forecast(athlete).assign(athlete=athlete)}


def script(analysis: Analysis) -> str:
    return (
        "athletes = modelling.follow_athletes(table, roles=roles, model=analysis.season)\n"
        'print(athletes.featured, athletes.forecast(athletes.featured).to_string(), sep="\\n")\n'
    )
