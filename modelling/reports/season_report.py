"""The multilevel model of an analysis: its cached fits, its draft, its result tables and its script."""

from contextlib import suppress

import pandas as pd

from modelling.athletes import proposal as athlete_proposal
from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit, fit_multilevel
from modelling.multilevel.specification import Specification
from modelling.numerics import Progress, silent
from modelling.reports import memory
from modelling.reports.given import data_of
from modelling.seasons import side_by_side, story
from modelling.seasons.checks import checks
from modelling.seasons.proposal import propose
from modelling.seasons.sentences import described
from modelling.seasons.study import Study
from modelling.seasons.verdicts import Check
from modelling.tables.dataset import Dataset

_FIT = """
{name} = modelling.fit_multilevel(
    table,
    {formula!r},
    family={model.family!r},
    zero_inflated={model.zero_inflated!r},
    quadrature={model.quadrature!r},
    reml={model.reml!r},
)
print({title!r}, {name}.coefficients.to_string(), sep="\\n")
for level, covariance in {name}.covariances.items():
    print(level, covariance.to_string(), sep="\\n")
print("Log-likelihood", {name}.loglik)
"""
_COMPARISON = """
# Models are compared on the rows that they have in common, and by maximum likelihood.
comparison = modelling.compare({{{models}}})
print("Comparison", comparison.to_string(), sep="\\n")
"""


def model_of(analysis: Analysis) -> Specification:
    """The model that the analyst chose, or else the one that the table suggests."""
    return analysis.season or proposal_for(data_of(analysis))


def proposal_for(data: Dataset) -> Specification:
    def proposed() -> Specification:
        if data.roles.has_athletes:
            with suppress(InputError):
                return athlete_proposal.propose(data.table, data.roles)
        return propose(data.table, data.roles)

    return memory.remember(data, "season proposal", proposed)


def study_of(data: Dataset, model: Specification, progress: Progress = silent) -> Study:
    def fitted() -> Study:
        return Study(fit=fit_multilevel(data.table, model, progress=progress), roles=data.roles)

    return memory.remember(data, ("season fit", model), fitted, large=True)


def fit_of(data: Dataset, model: Specification, progress: Progress = silent) -> MultilevelFit:
    return study_of(data, model, progress).fit


def is_fitted(data: Dataset, model: Specification) -> bool:
    """Whether `fit_of` would answer at once."""
    return memory.known(data, ("season fit", model))


def checks_of(data: Dataset, model: Specification) -> list[Check]:
    return memory.remember(data, ("season checks", model), lambda: checks(study_of(data, model)))


def comparison_of(analysis: Analysis) -> side_by_side.Comparison:
    """The kept models and the current one."""
    data, kept, current = data_of(analysis), analysis.kept, model_of(analysis)

    def compared() -> side_by_side.Comparison:
        return side_by_side.comparison(kept, current, lambda model: fit_of(data, model))

    return memory.remember(data, ("season comparison", kept, current), compared, large=True)


def applies(analysis: Analysis) -> bool:
    """A table of races has a multilevel model only if the analyst has chosen or kept one."""
    if analysis.data is None:
        return False
    if analysis.season is not None or analysis.kept:
        return True
    if analysis.data.roles.has_races:
        return False
    try:
        model_of(analysis)
    except InputError:
        return False
    return True


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    """`choices` may name a "predictor", a "level", a unit to "highlight" and a "series" through time."""
    named = {key: value for key, value in choices.items() if isinstance(value, str)}
    return story.season_story(
        study_of(data_of(analysis), model_of(analysis)),
        predictor=named.get("predictor"),
        level_name=named.get("level"),
        highlight=named.get("highlight"),
        series=named.get("series"),
    )


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    data, model = data_of(analysis), model_of(analysis)
    study, found = study_of(data, model), checks_of(data, model)
    tables = {"Coefficients": study.fit.coefficients, **story.result_tables(study)}
    verdicts = [(check.name, check.passed, check.finding.headline, check.finding.detail) for check in found]
    tables["Checks"] = pd.DataFrame(verdicts, columns=["check", "passed", "verdict", "detail"])
    tables |= {check.name: check.finding.table for check in found if check.finding.table is not None}
    if not analysis.kept:
        return tables

    comparison = comparison_of(analysis)
    kept = [(name, described(other), comparison.refused.get(name, "")) for name, other in analysis.kept]
    tables["Kept models"] = pd.DataFrame(kept, columns=["name", "model", "not compared because"])
    if len(comparison.fits) > 1:
        tables["Comparison"] = side_by_side.comparison_table(comparison.fits)
        tables["Estimates side by side"] = side_by_side.estimates_table(comparison.fits)
    for name, _ in analysis.kept:
        if name in comparison.fits:
            tables[f"Kept, {name}"] = comparison.fits[name].coefficients
    return tables


def script(analysis: Analysis) -> str:
    current = model_of(analysis)
    parts = [_FIT.format(name="fit", title="Season model", formula=str(current), model=current)]
    compared = comparison_of(analysis).fits if analysis.kept else {}
    variables = {side_by_side.CURRENT: "fit"}
    for number, (title, model) in enumerate(analysis.kept, start=1):
        if title in compared:
            variables[title] = f"kept_{number}"
            parts.append(_FIT.format(name=variables[title], title=title, formula=str(model), model=model))
    if len(compared) > 1:
        parts.append(_COMPARISON.format(models=", ".join(f"{title!r}: {variables[title]}" for title in compared)))
    return "".join(parts)
