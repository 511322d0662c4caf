"""Estimates the team model's settings: those under which each match is best forecast from the days before it."""

from dataclasses import dataclass, replace

import numpy as np

from modelling.numerics import Floats, Progress, silent
from modelling.teams.chances import chances_of
from modelling.teams.filtering import Run, run
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import Movement, Scoring, Settings
from modelling.teams.states import Slots

_PASSES = 3
_MOST_MATCHES = 4_700
_MOST_WORK = 1.3e9  # observations times the state's size squared, in one pass
_LIGHT_WORK = 1.5e8  # below this, slopes are worked out afresh far from the defaults
_PROBE = 0.25  # the step for a slope, in prior standard deviations
_LONGEST_STEP = 1.5
_SLOPES_HOLD = 1.0  # prior standard deviations from the defaults
_SETTLED = 1.0  # a step's squared length in standard errors
_DISPERSION_PRIOR = 30  # matches' worth of weight on Poisson scatter, for small scores
_DRAWS_MISSED = 6.0  # a sport has no draws once this many were due and none came
_STRETCHES = np.linspace(0.9, 1.2, 7)
_DRAW_WEIGHTS = np.exp(np.concatenate([np.linspace(-4, -0.6, 18), np.linspace(-0.5, 0.8, 53)]))


@dataclass(frozen=True)
class _Prior:
    """A normal prior round the default: for a share as it is, and for anything else on the log scale."""

    deviation: float
    is_share: bool = False

    def value(self, default: float, steps: float) -> float:
        if self.is_share:
            return default + self.deviation * steps
        return default * float(np.exp(self.deviation * steps))

    def limits(self, default: float) -> tuple[float, float]:
        """The fewest and most steps that leave the value possible."""
        if self.is_share:
            return -default / self.deviation, (1 - default) / self.deviation
        return -4.0, 4.0


_PRIORS = {
    "spread": _Prior(0.5),
    "spell": _Prior(0.5),
    "drift": _Prior(0.4),
    "summer": _Prior(0.5),
    "carry": _Prior(0.1, is_share=True),
    "arrival": _Prior(0.4),
    "replacing": _Prior(0.25, is_share=True),
    "moving": _Prior(0.25, is_share=True),
    "finishing": _Prior(0.4),
    "signal_noise": _Prior(0.6),
}


def estimate_settings(pool: Pool, until: float, progress: Progress = silent) -> Settings:
    """From the latest seasons before the day `until`, by Gauss-Newton steps on the errors of the forecast margins."""
    recent, work = _recent(pool, until)
    if not recent.terms:
        first = _before_any_match(pool)
        return replace(first, scoring=replace(first.scoring, wins_only=pool.wins_only))
    scores = recent.joined("values")[..., 0]
    played = ~np.isnan(scores[:, 0])
    scores = scores[played]
    scoring = _raw_scoring(scores)
    names = _estimable(recent)
    lowest, highest = np.array([_PRIORS[name].limits(getattr(Movement, name)) for name in names]).T

    steps = np.zeros(len(names))  # from the defaults, in prior standard deviations
    slopes = np.zeros((len(names), len(scores)))
    probing = True
    for number in range(_PASSES):
        points = steps - _PROBE * np.eye(len(names) + 1, len(names), k=-1) if probing else [steps]
        result = run(
            recent, [Settings(scoring, _movement(names, point)) for point in points], _within(progress, number)
        )
        expected = np.exp(result.log_expected[..., 0][:, played])
        margins = expected[..., 0] - expected[..., 1]
        if probing:
            slopes = (margins[0] - margins[1:]) / _PROBE

        # Weighted least squares on the margins, with the prior as a ridge.
        errors = scores[:, 0] - scores[:, 1] - margins[0]
        variances = scoring.margin_dispersion * expected[0].sum(axis=1) + result.doubt[played]
        errors = np.clip(errors, -4 * np.sqrt(variances), 4 * np.sqrt(variances))
        information = (slopes / variances) @ slopes.T + np.eye(len(names))
        step = np.linalg.solve(information, slopes @ (errors / variances) - steps)
        steps = np.clip(steps + step / max(1, np.abs(step).max() / _LONGEST_STEP), lowest, highest)

        total_errors = (scores - expected[0]).sum(axis=1) ** 2 / expected[0].sum(axis=1)
        scoring = _with_dispersions(
            scoring.mean,
            margin=scoring.margin_dispersion * errors**2 / variances,
            total=np.minimum(total_errors, 16 * scoring.total_dispersion),
        )
        if number > 0 and step @ information @ step < _SETTLED:
            break
        probing = work < _LIGHT_WORK and np.abs(steps).max() > _SLOPES_HOLD
    scoring = _calibrated(replace(scoring, wins_only=pool.wins_only), result, played, scores)
    return Settings(scoring, _movement(names, steps), matches=len(scores))


def _within(progress: Progress, number: int) -> Progress:
    """One pass's progress as a part of the whole."""
    return lambda share, season: progress((number + share) / _PASSES, f"Learning how fast form changes: {season}")


def _recent(pool: Pool, until: float) -> tuple[Pool, float]:
    """The latest terms with results before `until`, as many as can be filtered quickly, and the work of doing so."""
    slots = Slots.of(pool)
    terms = [term.before(until) for term in pool.terms]
    kept: list[Term] = []
    matches, work = 0, 0.0
    for term in reversed([term for term in terms if not np.isnan(term.values[..., 0]).all()]):
        more = term.values.size * slots.size(term) ** 2
        if len(kept) >= 2 and (matches + len(term.days) > _MOST_MATCHES or work + more > _MOST_WORK):
            break
        kept.append(term.in_rounds())  # which forecasts almost as well, in far fewer steps
        matches, work = matches + len(term.days), work + more
    return replace(pool, terms=tuple(reversed(kept))), work


def _before_any_match(pool: Pool) -> Settings:
    """The defaults. Only the size of the scores is taken from the first day with any."""
    days, scores = pool.joined("days"), pool.joined("values")[..., 0]
    played = ~np.isnan(scores[:, 0])
    if not played.any():
        return Settings(Scoring(mean=1.3, margin_dispersion=1.0, total_dispersion=1.0), Movement())
    return Settings(_raw_scoring(scores[played & (days == days[played][0])]), Movement())


def _estimable(pool: Pool) -> list[str]:
    """The settings on which these matches have any bearing."""
    names = ["spread", "spell", "drift"]
    if len(pool.terms) > 1:
        names += ["summer", "carry"]
    if any(not term.teams.equals(pool.terms[0].teams) for term in pool.terms):
        names += ["arrival", "replacing"]
    if len(pool.terms) > 1 and len(set(pool.joined("divisions"))) > 1:
        names.append("moving")
    if pool.signals:
        names += ["finishing", "signal_noise"]
    return names


def _movement(names: list[str], steps: Floats) -> Movement:
    values = zip(names, steps, strict=True)
    return Movement(**{name: float(_PRIORS[name].value(getattr(Movement, name), step)) for name, step in values})


def _raw_scoring(scores: Floats) -> Scoring:
    """A first guess, which leaves a fifth of the margin's scatter to differences between teams."""
    # The most extreme scores may be mistyped.
    scores = np.minimum(scores, 3 * np.quantile(scores, 0.9) + 5)
    mean = float((scores.sum() + 1) / (scores.size + 1))
    margin, total = scores[:, 0] - scores[:, 1], scores.sum(axis=1)
    return _with_dispersions(mean, margin=0.8 * margin**2 / (2 * mean), total=(total - 2 * mean) ** 2 / (2 * mean))


def _with_dispersions(mean: float, *, margin: Floats, total: Floats) -> Scoring:
    """From each match's squared errors over its expected total, pulled towards Poisson scatter while they are few."""
    weight = _DISPERSION_PRIOR if mean < 6 else 1
    margin_dispersion, total_dispersion = (
        float((each.sum() + weight) / (len(each) + weight)) for each in (margin, total)
    )
    # A total that hardly varies, as in sets won, must not be taken as known exactly.
    total_dispersion = max(total_dispersion, margin_dispersion / 4)
    return Scoring(mean=mean, margin_dispersion=margin_dispersion, total_dispersion=total_dispersion)


def _calibrated(scoring: Scoring, result: Run, played: np.ndarray, scores: Floats) -> Scoring:
    """With the likeliest draw weight and stretch, given the results."""
    outcomes = 1 - np.sign(scores[:, 0] - scores[:, 1]).astype(int)
    log_expected, doubt = result.log_expected[0, played, :, 0], result.doubt[played]

    def log_likelihood(trial: Scoring, weights: Floats) -> Floats:
        figures = trial.figures(log_expected, doubt) | {"draw_weight": weights[:, None]}
        return np.log(chances_of(figures)[:, np.arange(len(outcomes)), outcomes] + 1e-9).sum(axis=1)

    due = chances_of(scoring.figures(log_expected, doubt))[:, 1].sum()
    weight = 0.0
    if (outcomes == 1).any() or due < _DRAWS_MISSED:
        # A Cauchy prior: most sports are near 1, but those that play extra time are far below it.
        prior = -np.log1p(((np.log(_DRAW_WEIGHTS) - 0.05) / 0.1) ** 2)
        weight = float(_DRAW_WEIGHTS[np.argmax(log_likelihood(scoring, _DRAW_WEIGHTS) + prior)])
    trials = [replace(scoring, draw_weight=weight, stretch=float(stretch)) for stretch in _STRETCHES]
    fits = np.concatenate([log_likelihood(trial, np.array([weight])) for trial in trials])
    return trials[int(np.argmax(fits - ((_STRETCHES - 1.02) / 0.05) ** 2 / 2))]
