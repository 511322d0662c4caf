"""A table and a specification become a fitted analysis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Progress, silent
from modelling.races.covariates import derive
from modelling.races.curves import Curves, model_rows, trace
from modelling.races.entries import Entries, read_entries
from modelling.races.leaks import check_stages
from modelling.races.proposal import propose
from modelling.races.specification import FINISH, RaceSpecification
from modelling.sequential.chain import METHODS, SequentialModel, fit_sequential
from modelling.sequential.validation import HeldOut, held_out
from modelling.wording.phrases import counted, listed, quoted

MOST_STAGES = 30
_LATEST = 20

# Names that no user's column is likely to have.
_RACE, _WON = "(race)", "(won)"


@dataclass(frozen=True, eq=False)
class AnalysedRaces:
    """The races, and the model fitted to the complete ones."""

    specification: RaceSpecification
    entries: Entries
    model: SequentialModel

    @cached_property
    def races(self) -> list[str]:
        """Newest first."""
        return (
            self.entries.about.iloc[::-1].sort_values("date", ascending=False, kind="stable")["race"].unique().tolist()
        )

    @cached_property
    def featured(self) -> str:
        """The race to show first: of the latest few, the one whose winner gained most on the way round."""
        latest = np.flatnonzero(self.entries.about["race"].isin(self.races[:_LATEST]))
        curves = trace(self.model, self.entries.take(latest), band=False)
        gain = (curves.chance[:, -2] - curves.chance[:, :-1].min(axis=1)) * (curves.chance[:, -1] == 1)
        return str(curves.who["race"].iloc[np.nan_to_num(gain, nan=-1).argmax()])

    @cached_property
    def everything(self) -> Curves:
        """The curves of all races, without bands."""
        return trace(self.model, self.entries, band=False)

    def curves(self, race: str, among: Entries | None = None) -> Curves:
        """One race: from the table, or from some `new_races`. Nothing is refitted."""
        return trace(self.model, (among or self.entries).of_race(race))

    def new_races(self, table: pd.DataFrame) -> Entries:
        """Races laid out like the first table, finished or not."""
        return read_entries(table, self.specification.sheet, history=self.entries)

    def held_out(self, progress: Progress = silent) -> HeldOut:
        chosen = self.specification
        table, race = self.model.training.table, self.model.race
        return held_out(table, _WON, _covariates(chosen), race, chosen.select, chosen.seed, progress)

    @property
    def method_note(self) -> str:
        stages = "; ".join(
            f"{name}: {', '.join(terms) or 'nothing new'}" for name, terms in self.model.covariates.items()
        )
        return (
            f"{METHODS[self.model.method]} model, fitted to {counted(self.model.n_races, 'race')}, with "
            f"{self.specification.replicates:,} bootstrap replicates. Covariates by stage. {stages}."
        )

    @property
    def notes(self) -> list[str]:
        """What the analyst should know about the fit."""
        notes = []
        for name, stage in self.model.stages.items():
            if not stage.converged:
                notes.append(f"The fit at {name} did not settle, so do not rely on it. Try fewer covariates.")
            if stage.separating:
                notes.append(
                    f"At {name}, {quoted(stage.separating)} never points to the wrong result, so a penalty keeps "
                    "its effect finite."
                )
            if stage.redundant:
                notes.append(f"At {name}, {quoted(stage.redundant)} adds nothing to the other terms and was left out.")
            if stage.uncorrected:
                notes.append(
                    f"The score entering {name} adds little but error, so that stage is fitted without correction."
                )
        if thin := [name for name, stage in self.model.stages.items() if stage.events_per_term < 5]:
            notes.append(f"There are fewer than five events for each term at {listed(thin)}: too few races to be sure.")
        return notes


def analyse_races(
    table: pd.DataFrame, specification: RaceSpecification | None = None, progress: Progress = silent
) -> AnalysedRaces:
    """Read a timing sheet or a table of covariates and fit its stages. Without a specification, one is proposed."""
    specification = specification or propose(table)
    return analyse_entries(read_entries(table, specification.sheet, progress), specification, progress)


def analyse_entries(entries: Entries, specification: RaceSpecification, progress: Progress = silent) -> AnalysedRaces:
    stages = _covariates(specification)
    if not 0 < len(stages) <= MOST_STAGES:
        raise InputError(f"The race has {counted(len(stages), 'stage')}. Give it between 1 and {MOST_STAGES}.")
    if len(stages) < len(specification.stages) or FINISH in stages:
        raise InputError(f"Each stage needs a name of its own, other than '{FINISH}'. Rename one.")
    derived = derive(entries, list(stages))
    check_stages(entries, specification, derived)
    race = None if entries.sheet.head_to_head else _RACE
    won = np.where(entries.about["wrong"].groupby(entries.race).transform("any"), np.nan, entries.about["won"])
    table = model_rows(entries, derived, race).assign(**{_WON: won})
    settings = specification.method, specification.replicates, specification.seed
    model = fit_sequential(table, _WON, stages, race, *settings, select=specification.select, progress=progress)
    return AnalysedRaces(specification, entries, model)


def _covariates(specification: RaceSpecification) -> dict[str, tuple[str, ...]]:
    return {stage.name: stage.covariates for stage in specification.stages}
