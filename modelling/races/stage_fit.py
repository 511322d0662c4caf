"""Races as the three stage-by-stage methods read them, and their fit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Progress, silent
from modelling.races.covariates import derive
from modelling.races.entries import Entries
from modelling.races.fields import field_any
from modelling.races.leaks import check_stages
from modelling.races.regatta_form import LONG_RUN, RECENT, regatta_form
from modelling.races.specification import FINISH, WHOLE_RACE, RaceSpecification
from modelling.races.stage_curves import model_rows
from modelling.sequential.chain import SequentialModel, fit_sequential
from modelling.sequential.design import FEWEST_RACES
from modelling.wording.phrases import counted, listed, quoted

MOST_STAGES = 30

# Names that no user's column is likely to have.
RACE, WON = "(race)", "(won)"


def stage_covariates(specification: RaceSpecification) -> dict[str, tuple[str, ...]]:
    return {stage.name: stage.covariates for stage in specification.stages}


def with_regatta_form(
    entries: Entries, specification: RaceSpecification, history: Entries | None = None, progress: Progress = silent
) -> Entries:
    """With the covariates of `regatta_form`, if a stage names them."""
    terms = " ".join(term for stage in specification.stages for term in stage.covariates)
    if not (entries.sheet.form and entries.sheet.marks and (RECENT in terms or LONG_RUN in terms)):
        return entries
    past = pd.concat([own.about.assign(time=own.times[:, -1]) for own in (history, entries) if own is not None])
    past = past.drop_duplicates(["race", "competitor", "date"], keep="last")
    form = regatta_form(past, entries.about, progress, undated_last=history is not None)
    return replace(entries, form=entries.form.drop(columns=form.columns, errors="ignore").join(form))


def without_regatta_form(entries: Entries) -> Entries:
    return replace(entries, form=entries.form.drop(columns=[RECENT, LONG_RUN], errors="ignore"))


def staged_length(entries: Entries, specification: RaceSpecification) -> float:
    """The stages serve races of one length: the commonest that goes beyond them."""
    ends = [mark.distance for mark in entries.sheet.marks if mark.name in stage_covariates(specification)]
    lengths = entries.about.drop_duplicates("race")["length"]
    longer = lengths[lengths > max(ends, default=0)]
    return float(longer.mode().max() if len(longer) else lengths.max())


def too_few_alike(entries: Entries, specification: RaceSpecification) -> str:
    """Why races of unequal length cannot have a model for each stage, or "" if they can."""
    about = entries.about
    alike = about["length"] == staged_length(entries, specification)
    count = about["race"][alike].nunique()
    if alike.all() or count >= FEWEST_RACES or not specification.stages:
        return ""
    return (
        f"A model for each stage needs {FEWEST_RACES} races of one length that go beyond "
        f"{specification.stages[-1].name}, and the table has {count}. "
        "End the stages earlier, or use the whole-race model."
    )


def fit_stages(entries: Entries, specification: RaceSpecification, progress: Progress = silent) -> SequentialModel:
    """By the specification's method or, if that is the whole-race one, by the measurement-error method."""
    stages = stage_covariates(specification)
    if not 0 < len(stages) <= MOST_STAGES:
        raise InputError(f"The race has {counted(len(stages), 'stage')}. Give it between 1 and {MOST_STAGES}.")
    if len(stages) < len(specification.stages) or FINISH in stages:
        raise InputError(f"Each stage needs a name of its own, other than '{FINISH}'. Rename one.")
    derived = derive(entries, list(stages))
    check_stages(entries, specification, derived)
    about = entries.about
    alike = (about["length"] == staged_length(entries, specification)).to_numpy()
    if reason := too_few_alike(entries, specification):
        raise InputError(reason)
    race = None if entries.sheet.head_to_head else RACE
    won = np.where(alike & ~field_any(about["wrong"].to_numpy(), entries.race), about["won"], np.nan)
    return fit_sequential(
        model_rows(entries, derived, race).assign(**{WON: won}),
        outcome=WON,
        stages=stages,
        race=race,
        method="measurement_error" if specification.method == WHOLE_RACE else specification.method,
        replicates=specification.replicates,
        seed=specification.seed,
        select=specification.select,
        progress=progress,
    )


def dropped(model: SequentialModel, specification: RaceSpecification) -> dict[str, list[str]]:
    """By stage, the covariates that selection left out."""
    left = {
        name: [term for term in terms if term not in model.covariates[name]]
        for name, terms in stage_covariates(specification).items()
    }
    return {name: terms for name, terms in left.items() if terms}


def stage_notes(model: SequentialModel, specification: RaceSpecification) -> list[str]:
    """What the analyst should know about the fit."""
    notes = []
    if left := dropped(model, specification):
        each = "; ".join(f"{quoted(terms, len(terms))} at {name}" for name, terms in left.items())
        notes.append(f"Selection left out {each}.")
    for name, stage in model.stages.items():
        if not stage.converged:
            notes.append(f"The fit at {name} did not settle, so do not rely on it. Try fewer covariates.")
        if stage.separating:
            notes.append(
                f"At {name}, {quoted(stage.separating)} never points to the wrong result, so a penalty keeps its "
                "effect finite."
            )
        if stage.redundant:
            notes.append(f"At {name}, {quoted(stage.redundant)} adds nothing to the other terms and was left out.")
    if plain := [name for name, stage in model.stages.items() if stage.uncorrected]:
        notes.append(f"The score entering {listed(plain)} adds little but error, so it is fitted without correction.")
    if thin := [name for name, stage in model.stages.items() if stage.events_per_term < 5]:
        notes.append(f"There are fewer than five events for each term at {listed(thin)}: too few races to be sure.")
    return notes
