"""For each predictor, two rows that differ only in it, the difference between them, and the sentence that says so."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from modelling.numerics import Floats
from modelling.seasons.choices import is_curved
from modelling.seasons.sentences import more_goes_with
from modelling.seasons.study import Study
from modelling.wording.claims import Claim, claims_from
from modelling.wording.phrases import opening, plural

_MOST_SPLITS = 8
_TAILS = 0.025  # the share of rows at each end of a curve that its description ignores
_GRID = 41
_LOOKS_AT_A_CURVE = 4  # its two arms and its whole length, and one more because its turn was searched for
_BENT = 0.1  # how far a curve must leave its chord, as a share of its height, to be called one


@dataclass(frozen=True)
class Step:
    """A move in one column, with the columns in `where` held at those labels and the rest typical."""

    column: str
    start: object
    end: object
    where: tuple[tuple[str, str], ...] = ()
    bent: bool = False  # whether it is a stretch of a curve


@dataclass(frozen=True)
class Contrast:
    step: Step
    before: float  # the expected response at the start
    after: float
    lower: float  # the 95% interval of `change`
    upper: float
    on_link: float  # the difference on the link scale
    claim: Claim

    @property
    def change(self) -> float:
        return self.after - self.before


@dataclass(frozen=True)
class Link:
    """What can be said of one predictor. A curve that turns has a contrast for each arm, and anything else has one."""

    contrasts: tuple[Contrast, ...]
    sentence: str

    @property
    def main(self) -> Contrast:
        return max(self.contrasts, key=lambda contrast: (contrast.claim.clear, abs(contrast.change)))


def round_below(size: float) -> float:
    """The largest of one, two or five times a power of ten that is no more than `size`."""
    power = 10.0 ** np.floor(np.log10(size))
    return float(power * max(digit for digit in (1, 2, 5) if digit * power <= size * 1.001))


def round_step(values: Floats) -> float:
    """A round step of about one standard deviation."""
    step = round_below(float(values.std()) or 1.0)
    return max(step, 1.0) if (values % 1 == 0).all() else step


def links(study: Study) -> list[Link]:
    """Every predictor's link with the response. Each claim allows for all of them having been looked at."""
    groups = [
        steps
        for column in study.predictors
        for where in _splits(study, column)
        for steps in _steps(study, column, where)
    ]
    if not groups:
        return []
    looks = sum(_LOOKS_AT_A_CURVE if is_curved(study.fit.model, steps[0].column) else 1 for steps in groups)
    measured = _measured(study, [step for steps in groups for step in steps], looks)
    found = [tuple(measured[step] for step in steps if step in measured) for steps in groups]
    return [Link(contrasts, opening(_sentence(study, contrasts))) for contrasts in found if contrasts]


def _splits(study: Study, column: str) -> list[tuple[tuple[str, str], ...]]:
    """A predictor that interacts with a category has a link for each of its labels."""
    categories = study.fit.categories
    for term in study.fit.model.fixed.terms:
        columns = [own for variable in term for own in variable.columns]
        for other in columns:
            if column in columns and other != column and 0 < len(categories.get(other, ())) <= _MOST_SPLITS:
                return [((other, label),) for label in categories[other]]
    return [()]


def _steps(study: Study, column: str, where: tuple[tuple[str, str], ...]) -> list[list[Step]]:
    """The steps of each of the column's links, all within the values that its rows hold."""
    inside = np.ones(study.fit.n_obs, dtype=bool)
    for other, label in where:
        inside &= (study.labels([other]) == label).to_numpy()
    if column in study.fit.categories:
        seen = set(study.labels([column])[inside].unique())
        base, *others = (label for label in study.fit.categories[column] if label in seen)
        return [[Step(column, start=base, end=label, where=where)] for label in others]

    if column in study.curved_times:
        return [_arms(study, column, study.times(column), where)]
    values = study.fit.numbers(column)[inside]
    low, high = float(values.min()), float(values.max())
    if low == high:
        return []
    if np.isin(values, (low, high)).all():
        return [[Step(column, start=low, end=high, where=where)]]
    if is_curved(study.fit.model, column):
        # A curve is described over the bulk of the rows, unless it turns only in a tail.
        bulk, whole = (_arms(study, column, _round_grid(values, tails), where) for tails in (_TAILS, 0))
        return [whole if len(whole) > len(bulk) else bulk]
    step = round_step(values)
    start = round(float(step * np.floor(np.median(values) / step)), 10)
    start = max(min(start, high - step), low)
    return [[Step(column, start=start, end=min(round(start + step, 10), high), where=where)]]


def _round_grid(values: Floats, tails: float) -> pd.Series:
    """Round values across all but those shares at each end, so that a sentence can name the points compared."""
    ends = np.quantile(values, [tails, 1 - tails])
    if ends[0] == ends[1]:
        ends = np.array([values.min(), values.max()])
    grain = 10.0 ** np.floor(np.log10(round_step(values) / 2))
    if (values % 1 == 0).all():
        grain = max(grain, 1.0)
    rounded = (grain * np.round(np.linspace(ends[0], ends[1], _GRID) / grain)).round(10)
    grid = np.unique(rounded.clip(values.min(), values.max()))
    return pd.Series(grid, index=grid)


def _arms(study: Study, column: str, grid: pd.Series, where: tuple[tuple[str, str], ...]) -> list[Step]:
    """From one end of a curve to the other, by way of its turn if it has one. `grid` is indexed by position."""
    rows = study.completed(pd.DataFrame({column: grid.array, **dict(where)}))
    curve = study.fit.centre(rows, levels=[])

    # The turn is the point that lies furthest above, or below, both ends.
    low, high = sorted([curve[0], curve[-1]])
    beyond = np.maximum(curve - high, low - curve)
    turn = int(beyond.argmax())
    stops = [grid.iloc[0], grid.iloc[-1]]
    if beyond[turn] > 0.02 * np.ptp(curve):
        stops.insert(1, grid.iloc[turn])
    chord = np.interp(grid.index, grid.index[[0, -1]], curve[[0, -1]])
    bent = len(stops) > 2 or bool(np.abs(curve - chord).max() > _BENT * np.ptp(curve))
    return [Step(column, start=start, end=end, where=where, bent=bent) for start, end in pairwise(stops)]


def _measured(study: Study, steps: list[Step], looks: int) -> dict[Step, Contrast]:
    """The contrast of each step that the model can tell anything about."""
    fit = study.fit
    starts = pd.DataFrame([study.typical | dict(step.where) | {step.column: step.start} for step in steps])
    ends = pd.DataFrame([study.typical | dict(step.where) | {step.column: step.end} for step in steps])
    moved = fit.contrast(ends, against=starts, levels=[])
    base = fit.centre(starts, levels=[])
    before = fit.expected(base)
    after, lower, upper = (fit.expected(base + moved[part].to_numpy()) for part in ("estimate", "lower", "upper"))
    claims = claims_from(moved["estimate"], moved["p"], among=looks)
    return {
        step: Contrast(
            step=step,
            before=before[i],
            after=after[i],
            lower=lower[i] - before[i],
            upper=upper[i] - before[i],
            on_link=moved["estimate"].iloc[i],
            claim=claims[i],
        )
        for i, step in enumerate(steps)
        if moved["se"].iloc[i] > 0
    }


def step_label(study: Study, step: Step) -> str:
    """For a chart: "Sleep, 7 to 8"."""
    name = opening(study.roles.name(step.column))
    start, end = (study.value_text(step.column, value) for value in (step.start, step.end))
    label = f"{name}, {start} to {end}"
    if step.column in study.fit.categories:
        label = f"{name} {end}, against {start}"
    elif study.is_yes_or_no(step.column):
        label = name
    if step.where:
        label += f" ({_condition(study, step)})"
    return label


def _condition(study: Study, step: Step) -> str:
    return " and ".join(f"{study.roles.name(column)} is {label}" for column, label in step.where)


def _sentence(study: Study, contrasts: tuple[Contrast, ...]) -> str:
    clear = [contrast for contrast in contrasts if contrast.claim.clear]
    step, name = contrasts[0].step, study.roles.name(contrasts[0].step.column)
    if step.column in study.fit.categories:
        said = _about_a_label(study, contrasts[0])
    elif not clear:
        said = f"there is no clear link between {name} and {study.response.the}"
    elif len(clear) == 2:
        said = _about_a_turn(study, first=clear[0], second=clear[1])
    else:
        stretch = ""
        if len(contrasts) == 2:
            side = "up to" if clear[0] is contrasts[0] else "from"
            stretch = f"{side} about {study.value_text(step.column, step.end)}"
        said = _about_a_rise(study, clear[0], stretch)
    return f"where {_condition(study, step)}, {said}" if step.where else said


def _about_a_label(study: Study, contrast: Contrast) -> str:
    response, step, name = study.response, contrast.step, study.roles.name(contrast.step.column)
    if not contrast.claim.clear:
        return f"there is no clear difference in {response.the} between {name} {step.end} and {step.start}"
    figures = response.compared(contrast.after, "there", contrast.before, f"for {step.start}")
    return f"expect {response.direction(contrast.change > 0)} where {name} is {step.end}: {figures}"


def _about_a_rise(study: Study, contrast: Contrast, stretch: str) -> str:
    """`stretch` says which arm of a curve is meant, where only one is clear."""
    response, step = study.response, contrast.step
    measure, result = study.roles.measure(step.column), response.direction(contrast.change > 0)
    if study.exposures and response.per.startswith("per"):
        result += f" {response.per}"
    if study.is_yes_or_no(step.column):
        figures = response.compared(contrast.after, "with it", contrast.before, "without")
        return f"{measure.name} goes with {result}: {figures}"
    said = f"{more_goes_with(measure)} {result}"
    if study.is_time(step.column):
        said = f"later {plural(measure.name)} go with {result}"
    elif step.column == study.roles.age:
        said = f"{response.moves(contrast.change > 0)} with age"
    if stretch:
        said += f" {stretch}"
    if step.bent:
        said += ", along a curve"
    start, end = (study.at(step.column, value) for value in (step.start, step.end))
    return f"{said}: {response.compared(contrast.after, end, contrast.before, start)}"


def _about_a_turn(study: Study, first: Contrast, second: Contrast) -> str:
    response, column, top = study.response, first.step.column, first.change > 0
    return (
        f"the link between {study.roles.name(column)} and {response.the} is {'a hump' if top else 'a U'}: "
        f"{response.extreme(top)} at about {study.value_text(column, first.step.end)} ({response.brief(first.after)}), "
        f"against {response.brief(first.before)} {study.at(column, first.step.start)} "
        f"and {response.brief(second.after)} {study.at(column, second.step.end)}"
    )
