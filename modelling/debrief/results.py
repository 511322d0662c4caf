"""An analysis's current models as a workbook, and as a script that fits them again."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pandas as pd

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.multilevel.fit import fit_multilevel
from modelling.multilevel.specification import Specification
from modelling.races import proposal as race_proposal
from modelling.races import story as race_story
from modelling.races.analysed_races import analyse_races
from modelling.races.specification import RaceSpecification
from modelling.saving.archive import analysis_bytes
from modelling.seasons import proposal as season_proposal
from modelling.seasons import story as season_story
from modelling.tables.export import excel_bytes

Sheets = dict[str, pd.DataFrame]

# Users' text enters the script only as a string literal, through !r.
_OPENING = '''\
"""Fits the models of a Formline analysis again. Run it where Formline is installed: python analysis.py"""

from pathlib import Path

import modelling

analysis = modelling.open_analysis(Path(__file__).with_name("analysis.formline"))
table = analysis.data.table  # the files that were loaded, prepared as they were in the app
'''
_SIMULATED = 'print("Simulated data")\n'
_SEASON = """
{name} = modelling.fit_multilevel(
    table,
    {formula!r},
    family={model.family!r},
    quadrature={model.quadrature!r},
    reml={model.reml!r},
)
print({title!r}, {name}.coefficients.to_string(), sep="\\n")
for level, covariance in {name}.covariances.items():
    print(level, covariance.to_string(), sep="\\n")
print("Log-likelihood", {name}.loglik)
"""
_RACE = """
races = modelling.analyse_races(table, analysis.race)  # which holds the marks, the stages, the method and the seed
for name, stage in races.model.stages.items():
    print(name, stage.coefficients.to_string(), sep="\\n")
    print("Log-likelihood", stage.loglik)
"""


def settled(analysis: Analysis) -> Analysis:
    """With the proposed models written in, so that a release that proposes others still gives these numbers.

    A table of races gets no season model unless the analyst has chosen one.
    """
    if analysis.data is None:
        return analysis
    table, season, race = analysis.data.table, analysis.season, analysis.race
    with suppress(InputError):
        race = race or race_proposal.propose(table)
    if race and not race.stages and not analysis.race:
        race = None
    if not (race and race.stages) or season_proposal.is_football(table):
        with suppress(InputError):
            season = season or season_proposal.propose(table)
    return replace(analysis, season=season, race=race)


def saved_file(analysis: Analysis) -> bytes:
    """The .formline file to take to another machine. Data that cannot be read is saved all the same."""
    with suppress(InputError):
        analysis = settled(analysis)
    return analysis_bytes(analysis)


def workbook(analysis: Analysis) -> bytes:
    """Every result table. The first sheet says what the models are, and why any could not be fitted."""
    analysis, data = settled(analysis), analysis.data
    assert data is not None
    about, sheets = [("Data", data.name), ("Simulated", "Yes" if data.simulated else "No")], Sheets()

    def add(title: str, fit: Callable[[], tuple[str, Sheets]]) -> None:
        try:
            note, tables = fit()
        except InputError as error:
            note, tables = f"Not fitted. {error}", {}
        about.append((title, note))
        sheets.update({f"{title}, {name}" if name in sheets else name: table for name, table in tables.items()})

    if analysis.season:
        add("Season model", partial(_season_sheets, data.table, analysis.season))
    for name, model in analysis.kept:
        add(f"Kept model: {name}", partial(_kept_sheet, data.table, name, model))
    if analysis.race:
        add("Race model", partial(_race_sheets, data.table, analysis.race))
    return excel_bytes({"About": pd.DataFrame(about, columns=["Item", "Description"]), **sheets})


def script_bundle(analysis: Analysis) -> bytes:
    """A zip file of the script and the analysis that it reads, so that the two cannot fall out of step."""
    analysis, file = settled(analysis), BytesIO()
    with ZipFile(file, "w") as bundle:
        bundle.writestr("analysis.py", _script(analysis))
        bundle.writestr("analysis.formline", analysis_bytes(analysis))
    return file.getvalue()


def _script(analysis: Analysis) -> str:
    models = [("fit", "Season model", analysis.season)] if analysis.season else []
    models += [(f"kept_{number}", title, model) for number, (title, model) in enumerate(analysis.kept, 1)]
    return "".join(
        [
            _OPENING,
            _SIMULATED if analysis.data and analysis.data.simulated else "",
            *(_SEASON.format(name=name, title=title, formula=str(model), model=model) for name, title, model in models),
            _RACE if analysis.race and analysis.race.stages else "",
        ]
    )


def _described(model: Specification) -> str:
    return f"{model} ({model.family.replace('_', ' ')})"


def _season_sheets(table: pd.DataFrame, model: Specification) -> tuple[str, Sheets]:
    fit = fit_multilevel(table, model)
    return _described(model), {"Coefficients": fit.coefficients, **season_story.result_tables(fit)}


def _kept_sheet(table: pd.DataFrame, name: str, model: Specification) -> tuple[str, Sheets]:
    fit = fit_multilevel(table, model)
    note = f"{_described(model)}; {fit.n_obs:,} rows, log-likelihood {fit.loglik:.3f}, AIC {fit.aic:.3f}"
    return note, {f"Kept, {name}": fit.coefficients}


def _race_sheets(table: pd.DataFrame, race: RaceSpecification) -> tuple[str, Sheets]:
    analysed = analyse_races(table, race)
    return " ".join([analysed.method_note, *analysed.notes]), race_story.result_tables(analysed)
