"""Does the model fit? Here, whether its lines, its levels and its predictors are of the right form."""

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri

from modelling.charts import season_checks as charts
from modelling.findings import Finding
from modelling.multilevel.levels import Level
from modelling.multilevel.specification import Drift, Variable
from modelling.multilevel.time_reading import is_time, read_times
from modelling.numerics import Floats
from modelling.seasons import choices
from modelling.seasons.study import Study
from modelling.seasons.verdicts import Check, Cure
from modelling.wording.phrases import listed, opening, plural

_POINTS = 120
_BINS = 12
_FEWEST_UNITS = 8
_FEWEST_PAIRS = 30
_LEAST_BEND = 0.003  # the share of the residuals' variance that a bend must explain to matter
_LEAST_RUN = 0.1  # likewise, the correlation of one result with the next
_LEAST_KNOWN = 0.4  # how much of the units' variance their own rows must reveal, for its shape to be judged
_MOST_INFLATION = 5


def structure_checks(study: Study, residuals: Floats) -> list[Check]:
    """`residuals` are uniform if the model is right. A check that does not apply is left out."""
    scores = ndtri(residuals.clip(1e-6, 1 - 1e-6))
    found = [_straightness(study, scores), _steadiness(study, scores)]
    found += [_normality(study, level) for level in study.fit.levels if len(level.units) >= _FEWEST_UNITS]
    return [check for check in (*found, _collinearity(study)) if check is not None]


def _straightness(study: Study, scores: Floats) -> Check | None:
    model = study.fit.model
    straight = [c for c in study.axes if (Variable(c),) in model.fixed.terms and not choices.is_curved(model, c)]
    bends = {c: _bend(study.fit.numbers(c), scores) for c in straight if len(np.unique(study.fit.numbers(c))) >= 5}
    if not bends:
        return None
    beyond_chance = chdtri(3, 0.01 / len(bends)) / len(scores)
    bent = [column for column, share in bends.items() if share > max(_LEAST_BEND, beyond_chance)]
    names = listed([study.roles.name(column) for column in bent])
    verdict = f"A straight line does not suit {names}" if bent else "A straight line suits each predictor"
    for column in bent:
        model = choices.with_curve(model, Variable(column), wanted=True)

    worst = max(bends, key=bends.__getitem__)
    rows = pd.DataFrame({"x": study.fit.numbers(worst), "score": scores})
    stretches = rows.groupby(np.ceil(_BINS * rows["x"].rank(pct=True)))
    means = stretches.mean().assign(error=1 / np.sqrt(stretches.size()))
    chart = charts.mean_residuals(means, study.roles.measure(worst))
    detail = "Each dot is the average residual of a stretch of the predictor. If the line is right they stay near zero."
    return Check(
        name="Straight lines",
        passed=not bent,
        finding=Finding(verdict, figure=chart, detail=detail),
        advice="Type the predictor's log or its square into the formula on the Levels page.",
        remedies=(Cure(f"Make {names} curved", model),),
    )


def _bend(x: Floats, scores: Floats) -> float:
    """The share of the scores' variance that a cubic in the rank of x explains, beyond what a line in x does."""
    rank = pd.Series(x).rank(pct=True).to_numpy() - 0.5
    basis = np.linalg.qr(np.column_stack([np.ones(len(x)), x - x.mean(), rank, rank**2, rank**3]))[0]
    return float(((scores @ basis[:, 2:]) ** 2).sum() / (len(x) * scores.var()))


def _steadiness(study: Study, scores: Floats) -> Check | None:
    """Whether a unit that is above its line at one time is still above it the next."""
    model, roles = study.fit.model, study.roles
    times = [*model.time_columns, roles.when, roles.season]
    time = next((column for column in times if column and is_time(study.rows[column])), None)
    groups = [level.group for level in study.fit.levels if not any(map(study.is_time, level.group))]
    if time is None or not groups:
        return None
    group = max(groups, key=lambda group: group == (roles.who,))
    cells = pd.Series(scores).groupby([study.labels(group), read_times(study.rows[time])[0]])
    now: pd.Series = cells.sum() / np.sqrt(cells.size())
    pairs = pd.DataFrame({"now": now, "before": now.groupby(level=0).shift()}).dropna()
    if len(pairs) < _FEWEST_PAIRS:
        return None
    run, noun = float(pairs["now"].corr(pairs["before"])), study.level_words(group)
    passed = not run > max(_LEAST_RUN, 2.33 / np.sqrt(len(pairs)))
    verdict = f"Each {noun}'s results scatter evenly through time"
    if not passed:
        verdict = f"Each {noun} has runs of high and low results that the model misses"
    own = choices.with_drift(model, Drift(time, group), wanted=True)
    both = choices.with_drift(own, Drift(time), wanted=True)
    return Check(
        name="Through time",
        passed=passed,
        finding=Finding(verdict, detail=f"The correlation of one residual with the next is {run:z.2f}."),
        advice="The intervals are too narrow. Add whatever changes slowly, such as age or training load.",
        remedies=(
            Cure(f"Let each {noun} change through time", own),
            Cure(f"Let each {noun}, and all together, change through time", both),
        ),
    )


def _normality(study: Study, level: Level) -> Check:
    effects, noun = study.fit.group_effects(level.name), plural(study.level_words(level.group))
    name = f"Normality of {noun}"
    # The effect with the surest estimates, each divided by the spread that it should have.
    variances = np.diag(study.fit.covariances[level.name])
    means, deviations = np.split(effects.to_numpy(), 2, axis=1)
    spreads = np.maximum(variances - deviations**2, 0)
    best = int(np.argmax(spreads.mean(axis=0) / np.maximum(variances, 1e-300)))
    usable = spreads[:, best] > 1e-9 * variances[best]
    if usable.sum() < 3 or spreads[:, best].mean() < _LEAST_KNOWN * variances[best]:
        finding = Finding(f"The {noun} differ too little, or have too few results each, to show a shape")
        return Check(name=name, passed=True, finding=finding, advice="")
    scores = pd.Series(means[usable, best] / np.sqrt(spreads[usable, best]), index=effects.index[usable]).sort_values()
    ideal = ndtri((np.arange(len(scores)) + 0.625) / (len(scores) + 0.25))
    agreement = float(np.corrcoef(ideal, scores)[0, 1])
    passed = agreement > min(1 - 0.6 / len(scores) ** 0.72, 0.98)  # about the 1% point, or too small to matter

    shown = np.unique(np.linspace(0, len(scores) - 1, _POINTS).astype(int))
    chart = charts.diagonal(ideal[shown], scores.to_numpy()[shown], x_title="Normal quantile", y_title=opening(noun))
    verdict = f"The {noun} {'follow' if passed else 'stray from'} a bell curve"
    detail = f"Each dot is one standardised effect. Their correlation with the line is {agreement:.3f}."
    furthest = study.unit_name(level.group, str(scores.abs().idxmax()))
    advice = (
        f"The predictors' effects still hold, but the furthest {noun} may be pulled in too far. "
        f"Check the rows of {furthest}, and add any predictor that sets such {noun} apart."
    )
    return Check(name=name, passed=passed, finding=Finding(verdict, figure=chart, detail=detail), advice=advice)


def inflation(numbers: pd.DataFrame) -> pd.Series:
    """Each column's variance inflation factor: 1 / (1 − R²) from the others."""
    correlations = numbers.corr().to_numpy() + 1e-9 * np.eye(numbers.shape[1])
    return pd.Series(np.linalg.inv(correlations).diagonal(), index=numbers.columns)


def _collinearity(study: Study) -> Check | None:
    """Between columns, so that a predictor's overlap with its own square or interaction raises no alarm."""
    numbers = pd.DataFrame({column: study.fit.numbers(column) for column in study.axes})
    numbers = numbers.loc[:, numbers.std() > 0]
    if numbers.shape[1] < 2:
        return None
    factors = inflation(numbers).rename(study.roles.name)
    high = list(factors.index[factors > _MOST_INFLATION])
    verdict = "The predictors can be told apart"
    if high:
        verdict = f"There is too much overlap to tell {listed(high)} from the other predictors"

    model, dropped = study.fit.model, []
    while (left := inflation(numbers)).max() > _MOST_INFLATION:
        worst = str(left[::-1].round(3).idxmax())
        model, numbers = choices.without_column(model, worst), numbers.drop(columns=worst)
        dropped.append(study.roles.name(worst))
    table = factors.round(2).rename_axis("predictor").to_frame("variance inflation")
    return Check(
        name="Collinearity",
        passed=not high,
        finding=Finding(verdict, table=table, detail=f"Above {_MOST_INFLATION}, an effect is poorly known on its own."),
        advice="Keep the one that means most to you, and remove the others on the Levels page.",
        remedies=(Cure(f"Leave out {listed(dropped)}", model),),
    )
