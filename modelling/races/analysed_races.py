"""A table and a specification become a fitted analysis."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import without_collections
from modelling.numerics import Progress, silent
from modelling.races import stage_curves, stage_fit, whole_race_curves
from modelling.races.covariates import derive
from modelling.races.curves import Curves
from modelling.races.entries import Entries
from modelling.races.leaks import check_stages
from modelling.races.marks import extended
from modelling.races.proposal import propose
from modelling.races.race_reading import read_entries
from modelling.races.specification import START, WHOLE_RACE, RaceSpecification
from modelling.races.stakes import WIN, Stake
from modelling.races.whole_race import WholeRaceModel, fit_whole_race
from modelling.roles.meaning import Roles
from modelling.sequential import chain
from modelling.sequential.chain import SequentialModel
from modelling.sequential.design import factors
from modelling.wording.phrases import counted, listed

METHODS = {WHOLE_RACE: "Whole race", **chain.METHODS}
NO_RACES = (
    "No races could be found in this table. It needs times at two or more marks, in columns such as time_500m or "
    "lap1, or a row for each lap. Say what the columns mean on Race stages."
)

_LATEST = 20
_FEW_RACES = 20


@dataclass(frozen=True, eq=False)
class AnalysedRaces:
    """The races, and the model of the specification's method fitted to them."""

    specification: RaceSpecification
    entries: Entries
    fit: WholeRaceModel | SequentialModel

    @cached_property
    def model(self) -> SequentialModel:
        """The model with a fit for each stage. Where the chances come from `whole_race`, it is fitted on first use."""
        if isinstance(self.fit, SequentialModel):
            return self.fit
        return stage_fit.fit_stages(stage_fit.with_regatta_form(self.entries, self.specification), self.specification)

    @cached_property
    def whole_race(self) -> WholeRaceModel:
        """The one model over the share of the distance. It also serves races that are not the stages' length."""
        if isinstance(self.fit, WholeRaceModel):
            return self.fit
        return _fit_whole_race(stage_fit.without_regatta_form(self.entries), self.specification)

    @property
    def races(self) -> list[str]:
        """Newest first."""
        return self.entries.races

    @cached_property
    def featured(self) -> str:
        """The race to show first: of the latest few, the one whose winner gained most on the way round."""
        latest = np.flatnonzero(self.entries.about["race"].isin(self.races[:_LATEST]))
        curves = self.trace(self.entries.take(latest))
        so_far = pd.DataFrame(curves.chance[:, :-1])
        gain = (so_far.ffill(axis=1).iloc[:, -1] - so_far.min(axis=1)).where(curves.chance[:, -1] == 1)
        return str(curves.who["race"].iloc[gain.fillna(-1).argmax()])

    @cached_property
    def everything(self) -> Curves:
        """The chances of winning in all races that the method serves, without bands."""
        return self.trace(self.entries)

    def trace(self, entries: Entries, stake: Stake = WIN, detail: bool = False) -> Curves:
        """Any races, with nothing refitted. `detail` adds a single race's band and the parts of its swings."""
        if isinstance(self.fit, WholeRaceModel):
            return whole_race_curves.trace(self.fit, entries, stake, detail)
        served = self._staged(entries)
        if not served.any():
            return whole_race_curves.trace(self.whole_race, stage_fit.without_regatta_form(entries), stake, detail)
        return stage_curves.trace(self.fit, entries.take(np.flatnonzero(served)), stake, band=detail)

    def _staged(self, entries: Entries) -> np.ndarray:
        return (entries.about["length"] == self._staged_length).to_numpy()

    @cached_property
    def _staged_length(self) -> float:
        return stage_fit.staged_length(self.entries, self.specification)

    def curves(self, race: str, among: Entries | None = None, stake: Stake = WIN) -> Curves:
        """One race: from the table, or from some `new_races`."""
        return self.trace((among or self.entries).of_race(race), stake, detail=True)

    def new_races(self, table: pd.DataFrame, length: float | None = None) -> Entries:
        """Races laid out like the first table, finished or not. `length` is the distance of an unfinished one."""
        if not isinstance(table, pd.DataFrame):
            raise InputError("Later races must be a DataFrame, laid out like the first table. Use read_table.")
        table = without_collections(table)
        entries = read_entries(table, extended(table, self.entries.sheet), history=self.entries, length=length)
        if isinstance(self.fit, SequentialModel):
            return stage_fit.with_regatta_form(entries, self.specification, history=self.entries)
        return entries

    def chances(self, later: pd.DataFrame | None = None, top: int = 1) -> pd.DataFrame:
        """Each competitor's chance of a place among the first `top`, at every point of every race.

        The columns are race, competitor, point, covered (0 at the start, 1 at the result) and chance. Given `later`
        races, it covers those instead: nothing is refitted, and form moves on with them.
        """
        entries, stake = self.entries if later is None else self.new_races(later), Stake(top)
        if isinstance(self.fit, WholeRaceModel):
            return self.trace(entries, stake).table()
        served = self._staged(entries)
        groups = [entries.take(np.flatnonzero(rows)) for rows in (served, ~served) if rows.any()]
        return pd.concat([self.trace(group, stake).table() for group in groups], ignore_index=True)

    @property
    def method_note(self) -> str:
        if isinstance(self.fit, WholeRaceModel):
            return (
                f"One model of the finishing order over the whole distance, fitted to "
                f"{counted(self.fit.n_races, 'race')}, from {listed(self.fit.terms, len(self.fit.terms))}."
            )
        stages = "; ".join(
            f"{name}: {', '.join(terms) or 'nothing new'}" for name, terms in self.fit.covariates.items()
        )
        return (
            f"{METHODS[self.fit.method]} model, fitted to {counted(self.fit.n_races, 'race')}, with "
            f"{self.specification.replicates:,} bootstrap replicates. Covariates by stage. {stages}."
        )

    @property
    def notes(self) -> list[str]:
        """What the analyst should know about the fit."""
        if isinstance(self.fit, SequentialModel):
            return stage_fit.stage_notes(self.fit, self.specification)
        if self.fit.n_races < _FEW_RACES:
            return [f"With only {self.fit.n_races} races to learn from, chances are held nearer to even."]
        return []


def analyse_races(
    table: pd.DataFrame,
    specification: RaceSpecification | None = None,
    progress: Progress = silent,
    roles: Roles | None = None,
) -> AnalysedRaces:
    """Read a timing sheet or a table of covariates and fit it. Without a specification, one is proposed."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("The races must be a DataFrame. Read a file with read_table.")
    table = without_collections(table)
    specification = specification or propose(table, roles)
    if not specification.stages and not specification.sheet.marks:
        raise InputError(NO_RACES)
    return analyse_entries(read_entries(table, specification.sheet), specification, progress)


def analyse_entries(entries: Entries, specification: RaceSpecification, progress: Progress = silent) -> AnalysedRaces:
    if specification.method == WHOLE_RACE:
        return AnalysedRaces(specification, entries, _fit_whole_race(entries, specification))
    entries = stage_fit.with_regatta_form(entries, specification, progress=progress)
    return AnalysedRaces(specification, entries, stage_fit.fit_stages(entries, specification, progress))


def own_at_the_start(entries: Entries, specification: RaceSpecification) -> list[str]:
    """The terms of the start that are made of the user's own columns."""
    columns = set(entries.table.columns)
    start = stage_fit.stage_covariates(specification).get(START, ())
    return [term for term in start if set(factors(term, columns)) <= columns]


def _fit_whole_race(entries: Entries, specification: RaceSpecification) -> WholeRaceModel:
    if not entries.sheet.marks:
        raise InputError("The whole-race model needs times at marks. Choose columns with times, or another method.")
    own = own_at_the_start(entries, specification)
    if own:
        start = tuple(replace(stage, covariates=tuple(own)) for stage in specification.stages if stage.name == START)
        check_stages(entries, replace(specification, stages=start), derive(entries, [START]))
    return fit_whole_race(entries, own)
