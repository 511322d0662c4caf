"""The multilevel model of an analysis: its cached fits, its draft and its result tables."""

import pandas as pd

from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.multilevel.specification import Specification
from modelling.numerics import Progress, silent
from modelling.reports import memory
from modelling.seasons import side_by_side, story
from modelling.seasons.proposal import propose
from modelling.tables.dataset import Dataset


def model_of(analysis: Analysis) -> Specification:
    """The model that the analyst chose, or else the one that the table suggests."""
    data = _data(analysis)
    return analysis.season or memory.remember(data, "season proposal", lambda: propose(data.table))


def fit_of(data: Dataset, model: Specification, progress: Progress = silent) -> MultilevelFit:
    return memory.remember(
        data, ("season fit", model), lambda: fit_multilevel(data.table, model, progress=progress), large=True
    )


def is_fitted(data: Dataset, model: Specification) -> bool:
    """Whether `fit_of` would answer at once."""
    return memory.known(data, ("season fit", model))


def applies(analysis: Analysis) -> bool:
    """A table of races has a multilevel model only if the analyst has chosen one."""
    if analysis.data is None:
        return False
    if analysis.season is not None:
        return True
    try:
        model_of(analysis)
    except InputError:
        return False
    return not analysis.data.roles.has_races


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    fit = fit_of(_data(analysis), model_of(analysis))
    return {str(i): finding for i, finding in enumerate(story.season_story(fit, str(choices.get("highlight"))))}


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    data, model = _data(analysis), model_of(analysis)
    fit = fit_of(data, model)
    tables = {"Coefficients": fit.coefficients, **story.result_tables(fit)}
    rivals = side_by_side.rivals(analysis.kept, model)
    if len(rivals) > 1:
        findings = side_by_side.side_by_side({name: fit_of(data, other) for name, other in rivals.items()})
        tables |= {name.capitalize(): found.table for name, found in findings.items() if found.table is not None}
    return tables


def _data(analysis: Analysis) -> Dataset:
    if analysis.data is None:
        raise InputError("A model needs data, and none is loaded. Load a file on the Data page.")
    return analysis.data
