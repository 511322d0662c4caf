"""The whole sequence of stages: fitting it with its bootstrap, and running races through it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from modelling.errors import InputError, require_columns
from modelling.labels import INTERCEPT
from modelling.numerics import Z95, Floats, Progress, fitting, silent
from modelling.sequential.design import Training, contested, factors, race_codes, term_values
from modelling.sequential.forward_selection import select_forward
from modelling.sequential.races_by_size import Layout
from modelling.sequential.score_error import ScoreError
from modelling.sequential.stage import StageFit, allow_for_error, check_names, dependable, fit_logit_stage
from modelling.wording.phrases import quoted

METHODS = {"naive": "Naive", "sequential": "Sequential", "measurement_error": "Measurement error"}
FEWEST_REPLICATES, MOST_REPLICATES = 20, 10_000
MOST_TERMS = 200
_MOST_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Forecast:
    """Arrays of (rows, stages), NaN from the first stage that a row lacks. The band is NaN unless asked for."""

    score: Floats
    chance: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class SequentialModel:
    """A fitted sequence of stages."""

    method: str
    race: str | None
    covariates: dict[str, tuple[str, ...]]  # what each stage reveals, after any selection
    stages: dict[str, StageFit]
    training: Training
    fitted: dict[str, Floats]  # each stage's scores for the training layout's rows
    n_replicates: int
    seed: int
    _refitted: dict[str, Floats] = field(default_factory=dict)  # the `replicates` that the fit itself needed

    @cached_property
    def replicates(self) -> dict[str, Floats]:
        """Each stage's parameters, (replicates, parameters). Without measurement error only a band needs them."""
        if self._refitted:
            return self._refitted
        weights, scores = self._weights(), np.zeros((self.n_replicates, len(self.training.layout.rows)))
        with fitting():
            return {
                name: _replicate(stage, self.training, weights, scores, advance=self._hands_on(name))
                for name, stage in self.stages.items()
            }

    def _weights(self) -> Floats:
        return np.random.default_rng(self.seed).exponential(size=(self.n_replicates, self.n_races))

    def _hands_on(self, stage: str) -> bool:
        """Whether a later stage takes this one's score."""
        return self.method != "naive" and stage != list(self.covariates)[-1]

    @property
    def n_races(self) -> int:
        return self.training.layout.n_races

    def win_probability(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One row for each given and one column a stage. A field's chances sum to 1 over those still in it."""
        return pd.DataFrame(self.forecast(rows).chance, index=rows.index, columns=list(self.stages))

    @fitting()
    def forecast(self, rows: pd.DataFrame, band: bool = False) -> Forecast:
        """Run races through the stages, as far as each is known. `band` adds a 95% interval."""
        reached = self._stages_reached(rows)
        result = Forecast(*np.full((4, len(rows), len(self.stages)), np.nan))
        codes, alive, score = race_codes(rows, self.race), np.ones(len(rows), dtype=bool), np.zeros(len(rows))
        last_needed = max((i for i, stage in enumerate(self.stages.values()) if stage.error_model), default=0)
        replicated = np.zeros((self.n_replicates if band or last_needed else 0, len(rows)))
        for i, (name, stage) in enumerate(self.stages.items()):
            if i == reached:
                break
            values = term_values(rows, stage.terms)
            alive = contested(alive & ~np.isnan(values).any(axis=0), codes)
            if not alive.any():
                break
            layout = Layout(np.flatnonzero(alive), codes)
            at = layout.rows
            x, before = layout.centred(values[:, at]), layout.centred(score[at])
            own = replicated[:, at]
            for batch in layout.batches(len(own)):
                own[batch] = layout.centred(own[batch])
            error = ScoreError.among(layout, before, own) if stage.error_model else None
            result.score[at, i] = score[at] = stage.scores(x, before[None], error)[0]
            result.chance[at, i] = chance = layout.chances(score[at])
            if band or i < last_needed:
                for batch in layout.batches(self.n_replicates):
                    replicated[batch, at] = stage.scores(x, own[batch], error, self.replicates[name][batch])
            if band:
                spread = Z95 * logit(layout.chances(replicated[:, at])).std(axis=0, ddof=1)
                result.lower[at, i], result.upper[at, i] = expit(logit(chance) + np.outer([-1, 1], spread))
        return result

    def _stages_reached(self, rows: pd.DataFrame) -> int:
        """An unfinished race may lack the columns of the last stages. Lacking earlier ones is a mistake."""
        if not isinstance(rows, pd.DataFrame):
            raise InputError("The races must be a DataFrame. For one row of a table, use table.iloc[[i]].")
        columns = self.training.table.columns
        revealed = [{part for term in terms for part in factors(term, columns)} for terms in self.covariates.values()]
        absent = [i for i, parts in enumerate(revealed) if i and parts and parts.isdisjoint(rows.columns)]
        reached = min(absent, default=len(revealed))
        later = set().union(*revealed[reached:]).difference(*revealed[:reached])
        if not later.isdisjoint(rows.columns):
            require_columns(rows, sorted(revealed[reached]))
        return reached

    def resampled(self, weights: Floats) -> Iterator[Floats]:
        """Stage by stage, the training rows' scores (replicates, rows) after refitting with whole-number `weights`."""
        scores = np.zeros((len(weights), len(self.training.layout.rows)))
        for stage in self.stages.values():
            _replicate(stage.steadied(), self.training, weights, scores, advance=True)
            yield scores


@fitting()
def fit_sequential(
    races: pd.DataFrame,
    outcome: str,
    stages: Mapping[str, Sequence[str]],
    race: str | None = None,
    method: str = "measurement_error",
    replicates: int = 500,
    seed: int = 0,
    *,
    select: bool = False,
    correlated: bool | None = None,
    intercept: bool = True,
    progress: Progress = silent,
) -> SequentialModel:
    """Fit each stage in turn. A row is a head-to-head or, given a `race` column, one competitor in a field.

    `stages` maps each stage to the covariates it reveals, where "a:b" is an interaction. `select` keeps only those
    that forward selection picks. `correlated` overrules the test of whether the true score depends on them.
    Fields never have an `intercept`. Rows with a missing value and races without one winner are left out.
    """
    covariates = {
        name: (terms,) if isinstance(terms, str) else tuple(dict.fromkeys(terms)) for name, terms in stages.items()
    }
    every = list(dict.fromkeys(term for terms in covariates.values() for term in terms))
    _check(method, every, replicates, len(races), seed)
    training = Training.of(races, outcome, every, race)
    layout, constant = training.layout, [INTERCEPT] if intercept and race is None else []
    if select:
        covariates = select_forward(training, covariates, constant)

    score, scores = np.zeros(len(layout.rows)), np.zeros((replicates, len(layout.rows)))
    model = SequentialModel(
        method, race, covariates, stages={}, training=training, fitted={}, n_replicates=replicates, seed=seed
    )
    terms, weights = constant, model._weights()
    for i, (name, revealed) in enumerate(covariates.items()):
        terms = list(dict.fromkeys([*(terms if method == "naive" else constant), *revealed]))
        stage = fit_logit_stage(
            layout, terms, training.values(terms), None if method == "naive" else score, training.events
        )
        x = training.values(stage.terms)
        if method == "measurement_error" and stage.uses_score:
            corrected = allow_for_error(stage, x, score, ScoreError.among(layout, score, scores), correlated)
            plain = replace(stage, uncorrected=True, independence_p=corrected.independence_p)
            stage = corrected if dependable(corrected) else plain

        def report(share: float, i: int = i, name: str = name) -> None:
            progress((i + share) / len(covariates), f"Fitting the stage {name}")

        if method == "measurement_error":
            model._refitted[name] = _replicate(stage, training, weights, scores, model._hands_on(name), report)
        score = stage.scores(x, score[None], stage.error)[0]
        model.stages[name], model.fitted[name] = stage, score
    return model


def _replicate(
    stage: StageFit,
    training: Training,
    weights: Floats,
    scores: Floats,
    advance: bool,
    report: Callable[[float], None] = lambda share: None,
) -> Floats:
    """Refit a stage under each row of `weights`. With `advance`, `scores` are overwritten by this stage's."""
    x, error = training.values(stage.terms), stage.error
    theta = np.empty((len(weights), len(stage.theta)))
    for batch in training.layout.batches(len(weights)):
        report(batch.start / len(weights))
        theta[batch] = stage.refit(weights[batch], scores[batch])
        if advance:
            scores[batch] = stage.scores(x, scores[batch], error, theta[batch])
    return theta


def _check(method: str, terms: Sequence[str], replicates: int, rows: int, seed: int) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose among {quoted(METHODS)}.")
    if not 0 < len(terms) <= MOST_TERMS:
        raise InputError(f"The stages hold {len(terms)} covariates. Give them between 1 and {MOST_TERMS} in all.")
    check_names(terms)
    most = min(MOST_REPLICATES, _MOST_CELLS // max(rows, 1))
    if not FEWEST_REPLICATES <= replicates <= most:
        raise InputError(f"With {rows:,} rows, ask for between {FEWEST_REPLICATES} and {most:,} replicates.")
    if seed < 0:
        raise InputError("The seed is negative. Use 0 or more.")
