"""Does the model fit? Here, whether the results are spread as its family says. Each check gives a one-line verdict.

Results are set against one draw of the coefficients and effects. Given that draw, real and simulated results are alike
if the model is right, however few rows a unit has.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.charts import season_checks as charts
from modelling.findings import Finding
from modelling.multilevel.families import FAMILIES
from modelling.numerics import Floats
from modelling.seasons import choices
from modelling.seasons.candidates import MOST_RATINGS, is_whole, plainest_family
from modelling.seasons.structure_checks import structure_checks
from modelling.seasons.study import Study
from modelling.seasons.verdicts import Check, Cure
from modelling.wording.phrases import opening, sentences

_DRAWS = 400_000
_POINTS = 120
_BARS = 40
_MATTERS = 0.1  # the least share by which a figure must be out for a check to fail
_LEFT_OUT = "Look for a predictor or a level that the model lacks, and for mistyped results."


def checks(study: Study, seed: int = 0) -> list[Check]:
    fit = study.fit
    rows, residuals = fit.observed, fit.residuals("quantile", seed=seed).to_numpy()
    found, too_narrow = [_residuals(study, residuals)], True
    if fit.family.support == "count" or rows["trials"].max() > 1:
        y, trials, eta = rows["y"].to_numpy(), rows["trials"].to_numpy(), fit.drawn_link(seed)
        count = int(np.clip(_DRAWS // fit.n_obs, 12, 200))
        simulated = fit.responses(np.tile(eta, count), np.tile(trials, count), seed=seed + 1).reshape(count, -1)
        scatter = _scatter(study, np.vstack([y, simulated]), rates=fit.expected(eta), trials=trials)
        found += [_dispersion(study, scatter[0], scatter[1:]), _zeros(y, simulated), _rootogram(study, y, simulated)]
        too_narrow = scatter[0] > scatter[1:].mean() or (y == 0).sum() > (simulated == 0).sum(axis=1).mean()
    remedies = _without_hindsight(study)
    if too_narrow:
        remedies += _other_families(study, rows["y"])
    found = [replace(check, remedies=remedies) for check in found] + structure_checks(study, residuals)
    return [replace(check, finding=replace(check.finding, method=study.method)) for check in found]


def _other_families(study: Study, y: pd.Series) -> tuple[Cure, ...]:
    """The other ways in which the same response could be spread, plainest first."""
    model, family = study.fit.model, study.fit.family
    names = [family.wider] if family.wider else []
    if family.support == "real" and y.min() > 0:
        names.append(plainest_family("positive"))
    if family.support == "positive":
        names.append(plainest_family("real"))
    if is_whole(y) and 2 < y.nunique() <= MOST_RATINGS and family.support in ("real", "positive"):
        names.append(plainest_family("rating"))
    if is_whole(y) and y.min() >= 0 and family.support in ("real", "positive"):
        names.append(str(FAMILIES[plainest_family("count")].wider))
    cures = [Cure(f"Use the {FAMILIES[name].title} family", choices.with_family(model, name)) for name in names]
    if family.takes_extra_zeros and not model.zero_inflated and (y == 0).any():
        both = [Cure(f"{cure.label} with extra zeros", replace(cure.model, zero_inflated=True)) for cure in cures]
        cures += [Cure("Allow for extra zeros", replace(model, zero_inflated=True)), *both]
    return tuple(cures)


def _without_hindsight(study: Study) -> tuple[Cure, ...]:
    """A model that is told part of its result finds too little scatter, and without that part may find too much."""
    if not study.hindsight:
        return ()
    model, label = study.fit.model, "Leave out the predictors that are part of the result"
    for column in study.hindsight:
        model = choices.without_column(model, column)
    if wider := study.fit.family.wider:
        both = Cure(f"{label}, and use the {FAMILIES[wider].title}", choices.with_family(model, wider))
        return Cure(label, model), both
    return (Cure(label, model),)


def _stands_out(seen: float, simulated: Floats) -> bool:
    """Beyond what chance gives, and by a share that matters."""
    return bool(abs(seen - simulated.mean()) > max(2.8 * simulated.std(ddof=1), _MATTERS * simulated.mean()))


def _residuals(study: Study, residuals: Floats) -> Check:
    points = min(_POINTS, len(residuals))
    ideal = (np.arange(points) + 0.5) / points
    actual = np.quantile(residuals, ideal)
    gap = float(np.abs(actual - ideal).max())
    passed = gap < max(1.63 / np.sqrt(len(residuals)), 0.03)  # Kolmogorov's 1% point, or too small to matter
    verdict = "Results fall where the model expects them"
    if not passed:
        verdict = "Results do not fall quite where the model expects"
    chart = charts.diagonal(ideal, actual, x_title="Expected quantile", y_title="Quantile residual")
    detail = f"If the model is right the dots follow the line. The widest gap is {100 * gap:.1f} points in 100."
    rows = study.fit.observed
    furthest = rows["y"].iloc[int(study.fit.residuals("pearson").abs().argmax())]
    said = study.roles.measure(study.fit.model.response.column).figure(furthest)
    advice = f"Averages suffer less from this than the range of one result does. {_LEFT_OUT} The oddest is {said}."
    return Check(name="Residuals", passed=passed, finding=Finding(verdict, figure=chart, detail=detail), advice=advice)


def _scatter(study: Study, results: Floats, rates: Floats, trials: Floats) -> Floats:
    """For each set of results, the sum of its squared misses, each over the variance of the plainest family."""
    means = trials * rates
    scale = np.maximum(means * (1 - rates) if study.fit.family.takes_trials else means, 0.05)
    return ((results - means) ** 2 / scale).sum(axis=1)


def _dispersion(study: Study, seen: float, usual: Floats) -> Check:
    ratio, passed = seen / usual.mean(), not _stands_out(seen, usual)
    way, advice = "about as much as", f"The intervals are too narrow. {_LEFT_OUT}"
    if not passed and ratio > 1:
        way = f"{ratio - 1:.0%} more than"
    elif not passed:
        way = f"{1 - ratio:.0%} less than"
        advice = "The intervals err on the wide side, so the findings stand and nothing need be done."
    verdict = f"The scatter in {study.response.the} is {way} the model expects"
    detail = sentences(f"The ratio of observed to expected variance is {ratio:.2f}.", study.hindsight_note)
    return Check(name="Dispersion", passed=passed, finding=Finding(verdict, detail=detail), advice=advice)


def _zeros(y: Floats, simulated: Floats) -> Check:
    seen, expected = int((y == 0).sum()), (simulated == 0).sum(axis=1)
    passed = bool(abs(seen - expected.mean()) < 3) or not _stands_out(seen, expected)
    advice = "Check whether a zero was typed for a result that is missing, and filter those rows out."
    if seen < expected.mean():
        advice = "Check whether rows with a zero were left out of the file. If so, low averages come out too high."
    way = "about as many as"
    if not passed:
        way = "more than" if seen > expected.mean() else "fewer than"
    verdict = f"The number of zeros, {seen:,}, is {way} the {expected.mean():,.0f} that the model expects"
    return Check(name="Zeros", passed=passed, finding=Finding(verdict), advice=advice)


def _rootogram(study: Study, y: Floats, simulated: Floats) -> Check:
    top = max(np.quantile(y, 0.998), 1)
    width = int(np.ceil((top + 1) / _BARS))
    last = int(top // width)
    tallies = [np.bincount(np.minimum(row // width, last).astype(int), minlength=last + 1) for row in (y, *simulated)]
    seen, expected = tallies[0], np.mean(tallies[1:], axis=0)
    starts = width * np.arange(last + 1)
    labels = [str(start) if width == 1 else f"{start}–{start + width - 1}" for start in starts[:-1]]
    labels.append(f"{starts[-1]}+")

    # The square root of a frequency has a standard deviation of about a half.
    misses = np.abs(np.sqrt(seen) - np.sqrt(expected))
    off = (misses > 1.7) & (np.abs(seen - expected) > _MATTERS * expected)
    name = study.roles.name(study.fit.model.response.column)
    verdict = "Each count occurs about as often as the model expects"
    if off.any():
        verdict = f"The model misjudges how often some counts occur, such as {labels[int((misses * off).argmax())]}"
    chart = charts.rootogram(labels, seen=seen, expected=expected, title=opening(name))
    detail = "Bars hang from the expected frequency. One that stops short of zero, or passes it, is misjudged."
    advice = f"Trust the averages more than the chance of any one count. {_LEFT_OUT}"
    finding = Finding(verdict, figure=chart, detail=detail)
    return Check(name="Rootogram", passed=not off.any(), finding=finding, advice=advice)
