"""Does the model fit? Each check sets the data against simulations from the fit, and gives a one-line verdict."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modelling.charts import season_checks as charts
from modelling.findings import Finding
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.numerics import Floats
from modelling.seasons import typical, words
from modelling.wording.phrases import listed, plural

_DRAWS = 1_500_000
_POINTS = 120


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: Finding  # its headline is the verdict
    cure: str = ""
    cured: Specification | None = None


def checks(fit: MultilevelFit, seed: int = 0) -> list[Check]:
    data = typical.observed(fit)
    y, trials = data["y"].to_numpy(), data["trials"].to_numpy()
    simulated = fit.simulate(int(np.clip(_DRAWS // fit.n_obs, 9, 250)), seed, new_units=False).to_numpy().T
    found = [_residuals(quantile_residuals(y, simulated, seed))]
    if fit.model.family != "gaussian" and (fit.model.family != "binomial" or trials.max() > 1):
        variance = trials * fit.family.variance(fit.fitted.to_numpy(), fit.estimate.shape)
        pearson = ((np.vstack([y, simulated]) - data["fitted"].to_numpy()) ** 2 / np.maximum(variance, 1e-12)).sum(1)
        # Each fitted unit effect and coefficient soaks up some of the real rows' scatter.
        found += [_dispersion(fit, pearson[0] / (1 - _leverage(fit)), pearson[1:]), _zeros(fit, y, simulated)]
        found.append(_rootogram(fit, y, simulated))
    found += [_normality(fit, level.name) for level in fit.design.levels if level.grouping.units >= 8]
    found += [_collinearity(fit)] if sum(bool(column.parts) for column in fit.design.columns) > 1 else []
    return [replace(check, finding=replace(check.finding, method=words.method_note(fit))) for check in found]


def quantile_residuals(y: Floats, simulated: Floats, seed: int) -> Floats:
    """Where each row falls among its simulations, with ties broken at random. Uniform if the model is right."""
    below, tied = (simulated < y).sum(0), (simulated == y).sum(0)
    return (below + np.random.default_rng(seed + 1).random(len(y)) * (tied + 1)) / (len(simulated) + 1)


def inflation(fit: MultilevelFit) -> pd.Series:
    """Each coefficient's variance inflation factor."""
    own = [j for j, column in enumerate(fit.design.columns) if column.parts]
    convert = fit.design.to_coefficients[own]
    covariance = convert @ fit.estimate.beta_covariance @ convert.T
    se = np.sqrt(covariance.diagonal())
    factors = np.linalg.inv(covariance / se / se[:, None]).diagonal()
    return pd.Series(factors, index=[fit.design.columns[j].name for j in own])


def _leverage(fit: MultilevelFit) -> float:
    """The share of the rows' freedom that the fit uses: one for each coefficient, and 1 − var(u) for each effect."""
    used = fit.posterior.used_up
    return min((used + len(fit.estimate.beta)) / fit.n_obs, 0.9)


def _stands_out(seen: float, simulated: Floats, by: float) -> bool:
    """Beyond what chance gives, and by a share that matters."""
    return bool(abs(seen - simulated.mean()) > max(2.5 * simulated.std(ddof=1), by * simulated.mean()))


def _residuals(residuals: Floats) -> Check:
    ideal = (np.arange(min(_POINTS, len(residuals))) + 0.5) / min(_POINTS, len(residuals))
    actual = np.quantile(residuals, ideal)
    gap = float(np.abs(actual - ideal).max())
    passed = gap < max(1.63 / np.sqrt(len(residuals)), 0.03)  # Kolmogorov's 1% point, or too small to matter
    verdict = (
        "Results fall where the model expects them" if passed else "Results do not fall quite where the model expects"
    )
    chart = charts.diagonal(ideal, actual, "Expected quantile", "Simulated quantile residual")
    detail = f"If the model is right the dots follow the line. The widest gap is {100 * gap:.1f} points in 100."
    return Check("Residuals", passed, Finding(verdict, chart, detail=detail))


def _dispersion(fit: MultilevelFit, seen: float, simulated: Floats) -> Check:
    ratio, name = seen / simulated.mean(), words.response_words(fit)
    passed = not _stands_out(seen, simulated, 0.1)
    way = "about as much as" if passed else f"{abs(ratio - 1):.0%} {'more' if ratio > 1 else 'less'} than"
    detail = f"The ratio of observed to expected variance is {ratio:.2f}."
    if not passed:
        detail += " The intervals are too narrow." if ratio > 1 else " The intervals err on the wide side."
        detail += words.half_time_note(fit)
    check = Check("Dispersion", passed, Finding(f"The scatter in {name} is {way} the model expects", detail=detail))
    return _curable(fit, check) if ratio > 1 else check


def _zeros(fit: MultilevelFit, y: Floats, simulated: Floats) -> Check:
    seen, expected = int((y == 0).sum()), (simulated == 0).sum(1)
    passed = abs(seen - expected.mean()) < 2 or not _stands_out(seen, expected, 0.1)
    way = "about as many as" if passed else "more than" if seen > expected.mean() else "fewer than"
    verdict = f"{seen:,} zeros is {way} the {expected.mean():,.0f} that the model expects"
    check = Check("Zeros", passed, Finding(verdict))
    return _curable(fit, check) if seen > expected.mean() else check


def _curable(fit: MultilevelFit, check: Check) -> Check:
    if check.passed or fit.model.family != "poisson":
        return check
    return replace(check, cure="Use the negative binomial", cured=replace(fit.model, family="negative_binomial"))


def _rootogram(fit: MultilevelFit, y: Floats, simulated: Floats) -> Check:
    top = max(np.quantile(y, 0.998), 1)
    width = int(np.ceil((top + 1) / 40))
    last = int(top // width)
    tallies = [np.bincount(np.minimum(row // width, last).astype(int), minlength=last + 1) for row in (y, *simulated)]
    seen, expected = tallies[0], np.mean(tallies[1:], axis=0)
    labels = [
        f"{i * width}{'+' if i == last else '' if width == 1 else f'–{(i + 1) * width - 1}'}" for i in range(last + 1)
    ]
    misses = np.abs(np.sqrt(seen) - np.sqrt(expected))
    off = np.flatnonzero((misses > 1.6) & (np.abs(seen - expected) > 0.1 * expected))
    name = words.response_words(fit)
    verdict = f"The model misjudges how often some counts of {name} occur, such as {labels[int(misses.argmax())]}"
    verdict = verdict if len(off) else f"Each count of {name} occurs about as often as expected"
    detail = "Bars hang from the expected frequency. One that stops short of zero, or passes it, is misjudged."
    return Check(
        "Rootogram", not len(off), Finding(verdict, charts.rootogram(labels, seen, expected, name), detail=detail)
    )


def _normality(fit: MultilevelFit, level_name: str) -> Check:
    effects, noun = fit.group_effects(level_name), plural(words.level_words(fit.level(level_name).group))
    name = f"Normality of {noun}"
    # The effect with the surest estimates, each divided by the spread that it should have.
    variances = np.diag(fit.covariances[level_name])
    means, deviations = np.split(effects.to_numpy(), 2, axis=1)
    spreads = np.maximum(variances - deviations**2, 0)
    best = int(np.argmax(spreads.mean(0) / np.maximum(variances, 1e-300)))
    usable = spreads[:, best] > 1e-9 * variances[best]
    if usable.sum() < 3:
        return Check(name, True, Finding(f"The {noun} do not vary, so there is no shape to check"))
    scores = np.sort(means[usable, best] / np.sqrt(spreads[usable, best]))
    ideal = ndtri((np.arange(len(scores)) + 0.625) / (len(scores) + 0.25))
    agreement = float(np.corrcoef(ideal, scores)[0, 1])
    passed = agreement > min(1 - 0.45 / len(scores) ** 0.7, 0.98)
    verdict = f"The {noun} {'follow' if passed else 'stray from'} a bell curve"
    shown = np.unique(np.linspace(0, len(scores) - 1, _POINTS).astype(int))
    chart = charts.diagonal(ideal[shown], scores[shown], "Normal quantile", f"Standardised {effects.columns[best]}")
    detail = f"The correlation with the line is {agreement:.3f}. Look into any unit that lies far from it."
    return Check(name, passed, Finding(verdict, chart, detail=detail))


def _collinearity(fit: MultilevelFit) -> Check:
    factors = inflation(fit)
    high = list(factors.index[factors > 5])
    verdict = f"{listed(high)} overlap too much to be told apart" if high else "The predictors can be told apart"
    table = factors.round(2).rename_axis("term").to_frame("variance inflation")
    return Check("Collinearity", not high, Finding(verdict, table=table, detail="Above 5, consider dropping one."))
