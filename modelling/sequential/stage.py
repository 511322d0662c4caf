"""One fitted stage, under any of the three methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from modelling.errors import InputError
from modelling.labels import INTERCEPT
from modelling.numerics import Z95, Floats, fitting, independent_columns
from modelling.sequential.design import SCORE, Training, numbers
from modelling.sequential.error_model import ErrorModel, true_score
from modelling.sequential.logit import PRIOR_SD, Logit, fit_with_penalty, penalty, typical_change
from modelling.sequential.optimise import REPLICATE, Optimum
from modelling.sequential.races_by_size import Layout
from modelling.sequential.score_error import REPLICATE_RULE, Rule, ScoreError

_LEAST_RELIABILITY = 0.2


@dataclass(frozen=True, eq=False)
class StageFit:
    """A stage's estimates. Internally the score's coefficient follows those of `terms`."""

    terms: tuple[str, ...]
    uses_score: bool
    optimum: Optimum
    outcome: Logit
    precision: Floats  # of each coefficient's prior, were it penalised
    events: int
    separating: tuple[str, ...]  # penalised, because they separate winners from losers
    redundant: tuple[str, ...]  # left out, because they never vary or repeat other terms
    error_model: ErrorModel | None = None
    rule: Rule | None = None
    independence_p: float | None = None
    correlated: bool = False
    uncorrected: bool = False  # the score was nearly all error, so it was used as it stood

    @property
    def theta(self) -> Floats:
        return self.optimum.theta[0]

    @property
    def error(self) -> ScoreError | None:
        """Of the training races' scores, where the stage allows for it."""
        return self.error_model.error if self.error_model else None

    @property
    def coefficients(self) -> pd.DataFrame:
        """The intercept where there is one, the score, then the covariates."""
        names = [*self.terms, SCORE] if self.uses_score else list(self.terms)
        estimate, se = self.theta[: len(names)], np.sqrt(np.diag(self.optimum.covariance[0])[: len(names)])
        z = estimate / se
        columns = {"estimate": estimate, "se": se, "z": z, "p": 2 * ndtr(-np.abs(z))}
        table = pd.DataFrame({**columns, "lower": estimate - Z95 * se, "upper": estimate + Z95 * se}, index=names)
        return table.loc[sorted(names, key=lambda name: (name != INTERCEPT, name != SCORE))].rename_axis("term")

    @property
    def loglik(self) -> float:
        """Without any penalty. A measurement-error stage's includes the density of the scores."""
        ridge = self.outcome.ridge
        return float((self.optimum.value - penalty(self.optimum.theta[:, : len(ridge)], ridge)[0])[0])

    @property
    def converged(self) -> bool:
        return bool(self.optimum.converged[0] and (np.diag(self.optimum.covariance[0]) > 0).all())

    @property
    def covariates(self) -> tuple[str, ...]:
        return tuple(term for term in self.terms if term != INTERCEPT)

    @property
    def events_per_term(self) -> float:
        return self.events / max(len(self.covariates) + self.uses_score, 1)

    @property
    def true_score_mean(self) -> float | None:
        """μ. Where the true score is correlated with the covariates, its mean over the races."""
        model = self.error_model
        return None if model is None else float((model.split(self.optimum.theta)[2] @ model.w).mean())

    @property
    def true_score_variance(self) -> float | None:
        return None if self.error_model is None else float(self.error_model.split(self.optimum.theta)[3][0, 0])

    def refit(self, weights: Floats, scores: Floats) -> Floats:
        """The parameters of each replicate, from its race `weights` and its own `scores` at the stage before."""
        if self.error_model:
            return self.error_model.refit(weights, scores, self.theta)
        behind = self.outcome.layout.against_winner(scores) if self.uses_score else None
        return self.outcome.fit(weights, behind, self.theta, REPLICATE).theta

    def steadied(self) -> "StageFit":
        """With a faint penalty on every term, for resamples that may leave a rare action out."""
        outcome = replace(self.outcome, ridge=np.maximum(self.outcome.ridge, self.precision / 16))
        model = self.error_model and ErrorModel(outcome, self.error_model.error, self.error_model.w)
        return replace(self, outcome=outcome, error_model=model)

    def scores(self, x: Floats, before: Floats, error: ScoreError | None, theta: Floats | None = None) -> Floats:
        """This stage's scores (replicates, rows): the full data's, or those of the replicates `theta`."""
        rule = self.rule if theta is None else REPLICATE_RULE
        theta = self.optimum.theta if theta is None else theta
        known = theta[:, : len(x)] @ x
        if not (self.error_model and error and rule):
            return known + theta[:, len(x) : len(x) + 1] * before if self.uses_score else known
        _, b, gamma, variance = self.error_model.split(theta)
        mean, spread = true_score(error, before, gamma @ x[: gamma.shape[1]], variance)
        return error.averaged(known + b * mean, b * spread, rule)


def fit_logit_stage(layout: Layout, terms: Sequence[str], x: Floats, score: Floats | None, events: int) -> StageFit:
    """Model 1 or, with a `score`, model 2. `x` is (terms, rows)."""
    names, values = [*terms, SCORE], np.vstack([x, np.zeros(x.shape[1]) if score is None else score])
    behind = layout.against_winner(values)
    # The score outranks a covariate that repeats it.
    rank = np.argsort([(name != INTERCEPT) + (name not in (INTERCEPT, SCORE)) for name in names], kind="stable")
    kept = np.sort(rank[independent_columns(behind[rank] @ behind[rank].T)[0]])
    used = [names[i] for i in kept]
    precision = (typical_change((values if layout.head_to_head else behind)[kept]) / PRIOR_SD) ** 2
    precision[[name == INTERCEPT for name in used]] = 0
    optimum, separating = fit_with_penalty(layout, behind[kept], precision)
    return StageFit(
        terms=tuple(name for name in used if name != SCORE),
        uses_score=SCORE in used,
        optimum=optimum,
        outcome=Logit(layout, behind[kept[kept < len(terms)]], precision * separating),
        precision=precision,
        events=events,
        separating=tuple(name for name, penalised in zip(used, separating, strict=True) if penalised),
        redundant=tuple(term for term in terms if term not in used),
    )


def allow_for_error(plain: StageFit, x: Floats, score: Floats, error: ScoreError, correlated: bool | None) -> StageFit:
    """Model 3, from model 2. With `correlated` None, a test at 5% decides whether the true score depends on `x`."""
    constants = int(INTERCEPT in plain.terms)
    model = ErrorModel(plain.outcome, error, x)
    p = model.independence(score, constants) if plain.covariates else None
    if correlated is None:
        correlated = p is not None and p < 0.05
    if not correlated:
        model = ErrorModel(plain.outcome, error, x[:constants])
    optimum, rule = model.fit_once(score, plain.theta)
    return replace(plain, optimum=optimum, error_model=model, rule=rule, independence_p=p, correlated=correlated)


def dependable(fit: StageFit) -> bool:
    """Whether enough of the score is signal for its true effect to be estimated."""
    if not (fit.error_model and fit.true_score_variance and fit.converged):
        return False
    reliability = fit.true_score_variance / (fit.true_score_variance + fit.error_model.error.typical)
    return bool(reliability > _LEAST_RELIABILITY)


def check_names(covariates: Sequence[str]) -> None:
    for name in {SCORE, INTERCEPT}.intersection(covariates):
        raise InputError(f"'{name}' is the name of one of the model's own terms. Rename that column.")


@fitting()
def fit_error_stage(
    table: pd.DataFrame,
    outcome: str,
    score: str,
    score_variance: str,
    covariates: Sequence[str] = (),
    correlated: bool | None = False,
) -> StageFit:
    """The measurement-error stage for head-to-heads whose scores have known error variances.

    It is the paper's model unless `correlated` lets the true score's mean depend on the covariates.
    """
    check_names(covariates)
    if (numbers(table, score_variance) < 0).any():
        raise InputError(f"'{score_variance}' holds a negative number, which no variance can be. Mend it.")
    training = Training.of(table, outcome, [score, score_variance, *covariates], None)
    (z, variance), terms = training.values([score, score_variance]), [INTERCEPT, *dict.fromkeys(covariates)]
    plain = fit_logit_stage(training.layout, terms, training.values(terms), z, training.events)
    if not plain.uses_score:
        raise InputError(f"'{score}' is the same in every race, so its effect cannot be estimated. Choose another.")
    error = ScoreError.known(training.layout, variance)
    fit = allow_for_error(plain, training.values(plain.terms), z, error, correlated)
    if not fit.converged:
        raise InputError(f"'{score}' varies too little beyond its error. Check that '{score_variance}' is a variance.")
    return fit
