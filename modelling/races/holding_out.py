"""How the methods do on races that their fits never saw."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints, Progress, silent
from modelling.races import stage_fit, whole_race_curves
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.fields import field_count
from modelling.races.specification import START, WHOLE_RACE
from modelling.races.stakes import WIN, Stake
from modelling.races.whole_race import fit_whole_race, fitted_rows
from modelling.sequential import validation
from modelling.sequential.validation import FOLDS, HeldOut

FEWEST_RACES = 10
STAKES = {"Winning": WIN, "Top three": Stake(3)}
_PARTS = ["Start", "First quarter", "Second quarter", "Third quarter", "Last quarter"]


@dataclass(frozen=True, eq=False)
class WholeRaceHeldOut:
    """Arrays of (entries, points before the finish), with the chances and results of each of `STAKES`."""

    covered: Floats
    chances: dict[str, Floats]
    results: dict[str, Floats]
    racing: Floats  # how many were still in each race
    n_races: int

    def scores(self) -> pd.DataFrame:
        """For each part of the race: the winner's log-loss, the same for an even field, and the favourite's record."""
        chance, won = self.chances["Winning"], self.results["Winning"] == 1
        known = won[:, None] & (chance > 0)
        rows = pd.DataFrame(
            {
                "part": np.ceil(4 * self.covered[known] - 1e-9).astype(int),
                "log_loss": -np.log(chance[known]),
                "knowing_nothing": np.log(self.racing[known]),
                "winner_over_half": chance[known] > 0.5,
            }
        )
        return rows.groupby("part").mean().rename(index=dict(enumerate(_PARTS)))

    def calibration(self, stake: str) -> pd.DataFrame:
        """The mean chance given and the share that came true, in five bins of chance."""
        chance = self.chances[stake]
        result = np.broadcast_to(self.results[stake][:, None], chance.shape)
        known = (chance > 0) & ~np.isnan(result)
        bins = pd.DataFrame({"chance": chance[known], "won": result[known]}).groupby((5 * chance[known]).astype(int))
        return bins.mean().assign(count=bins.size())


def whole_race_held_out(
    analysed: AnalysedRaces, progress: Progress = silent, fold: Ints | None = None
) -> WholeRaceHeldOut:
    """Whole races are held out together. `fold`, for each entry, replaces the random ones; -1 is never held out."""
    entries, own = stage_fit.without_regatta_form(analysed.entries), analysed.whole_race.own
    usable = fitted_rows(entries)
    n_races = len(np.unique(entries.race[usable]))
    if n_races < FEWEST_RACES:
        raise InputError(f"Holding races out needs {FEWEST_RACES} with a result, not {n_races}. Add races.")
    stakes = STAKES if fold is None and np.bincount(entries.race).max() > 3 else {"Winning": WIN}
    if fold is None:
        races = np.unique(entries.race[usable], return_inverse=True)[1]
        fold = np.full(len(usable), -1)
        fold[usable] = (np.random.default_rng(analysed.specification.seed).permutation(n_races) % FOLDS)[races]
    points = pd.Index([START, *(mark.name for mark in entries.sheet.marks)])
    covered = np.full((len(fold), len(points)), np.nan)
    chances = {name: covered.copy() for name in stakes}
    for part in range(FOLDS):
        progress(part / FOLDS, f"Holding out part {part + 1} of {FOLDS}")
        model, rows = fit_whole_race(entries.take(np.flatnonzero(fold != part)), own), np.flatnonzero(fold == part)
        for name, stake in stakes.items():
            curves = whole_race_curves.trace(model, entries.take(rows), stake)
            cells = np.ix_(rows, points.get_indexer(pd.Index(curves.points[:-1])))
            chances[name][cells], covered[cells] = curves.chance[:, :-1], curves.covered[:, :-1]
    racing = np.column_stack([field_count(column > 0, entries.race) for column in chances["Winning"].T])
    results = {name: stake.outcome(entries.about, entries.race) for name, stake in stakes.items()}
    return WholeRaceHeldOut(covered, chances, results, racing=racing.astype(float), n_races=n_races)


def all_methods_held_out(analysed: AnalysedRaces, progress: Progress = silent) -> HeldOut:
    """The three methods of stages and, for a timing sheet, the whole-race model on the same races and folds."""
    chosen, model, entries = analysed.specification, analysed.model, analysed.entries
    checks = validation.held_out(
        model.training.table,
        outcome=stage_fit.WON,
        stages=stage_fit.stage_covariates(chosen),
        race=model.race,
        select=chosen.select,
        seed=chosen.seed,
        progress=progress,
    )
    if not entries.sheet.marks:
        return checks
    rows = checks.layout.rows
    of_race = np.full(entries.race.max() + 1, -1)
    of_race[entries.race[rows]] = checks.fold
    whole = whole_race_held_out(analysed, progress, of_race[entries.race])
    points = [START, *(mark.name for mark in entries.sheet.marks)]
    chance = whole.chances["Winning"][rows][:, [points.index(stage) for stage in checks.stages]].T
    # The stages are scored among those timed at every one, so the whole-race chances are shared among the same.
    return replace(checks, chances={WHOLE_RACE: chance / checks.layout.total(chance), **checks.chances})
