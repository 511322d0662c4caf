"""Findings about a single race."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelling.charts import race_bars, race_curve
from modelling.findings import Finding
from modelling.races import sentences
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.curves import REST, Curves, action_name, trace
from modelling.races.specification import START
from modelling.races.wording import place, points, stretch
from modelling.sequential.chain import METHODS
from modelling.sequential.design import numbers
from modelling.sequential.explanation import neutral_values
from modelling.wording.figures import percent

_MOST_LISTED = 50


def curve(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    row = curves.index(competitor)
    point = curves.turning_point(row)
    detail = [
        f"{curves.who['race'].iloc[row]}.",
        sentences.account(curves, row, point) if point else "",
        sentences.close_second(curves, row),
        *sentences.cautions(curves),
        "Nothing here tells the two apart before the start, so every race opens on the usual share."
        * (curves.entries.sheet.head_to_head and not analysed.model.covariates.get(START)),
        "The band shows how sure the model is of each chance (95%).",
    ]
    figure, said = race_curve.curve(curves, row), " ".join(filter(None, detail))
    return Finding(sentences.headline(curves, row), figure, detail=said, method=analysed.method_note)


def swing_parts(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    """The actions behind each swing before the finish."""
    row, steps = curves.index(competitor), []
    for point, name in enumerate(curves.points[:-1]):
        if actions := curves.actions(row, point):
            ordered = sorted(actions, key=lambda action: action == REST)
            parts = [(sentences.action_label(curves, row, point, action), actions[action]) for action in ordered]
            steps.append((name, float(curves.chance[row, point]), parts))
    if steps:
        first, chance, parts = steps[0]
        level = "The usual share" if curves.entries.sheet.head_to_head else "An even field"
        steps.insert(0, (level if first == START else START, chance - sum(part for _, part in parts), []))
    turn = curves.turning_point(row)
    untaken = "actions not taken, and " * bool(_own_covariates(analysed))
    rest = f"“{REST}” is {untaken}what was already known counting for more, or less, as the finish nears."
    return Finding(
        sentences.turning_point(curves, row),
        race_bars.waterfall(steps) if steps else None,
        detail=f"{sentences.account(curves, row, turn)} {rest}" if turn else "",
        method=analysed.method_note,
    )


def commentary(curves: Curves, competitor: str) -> list[str]:
    """The race, stretch by stretch."""
    row = curves.index(competitor)
    return [sentences.account(curves, row, point) for point in range(len(curves.points)) if curves.actions(row, point)]


def chance_table(curves: Curves, rows: list[int], by: str) -> pd.DataFrame:
    """The chances of some competitors at each point, as they are said, beside their "race" or "competitor"."""
    said = [["" if np.isnan(chance) else percent(chance) for chance in own] for own in curves.chance[rows]]
    names = curves.who[by].iloc[rows].reset_index(drop=True).rename(by.capitalize())
    return pd.concat([names, pd.DataFrame(said, columns=list(curves.points))], axis=1)


def numbers_behind(analysed: AnalysedRaces, curves: Curves) -> Finding:
    table = chance_table(curves, [curves.index(name) for name in curves.competitors[:_MOST_LISTED]], "competitor")
    return Finding(f"The chances in {curves.who['race'].iloc[0]}", table=table, method=analysed.method_note)


def three_methods(fits: dict[str, AnalysedRaces], chosen: str, race: str, competitor: str) -> Finding:
    curves = {method: analysed.curves(race) for method, analysed in fits.items()}
    lines = {METHODS[method]: own.chance[own.index(competitor)] for method, own in curves.items()}
    apart = np.nan_to_num(np.ptp(list(lines.values()), axis=0))
    widest = f"differ by up to {points(apart.max())}, at {place(curves[chosen].points[apart.argmax()])}"
    return Finding(
        f"For {competitor}, the three methods {widest if apart.max() >= 0.01 else 'agree to within a point'}",
        race_curve.overlay(curves[chosen], lines, METHODS[chosen]),
        detail="The naive model refits every covariate so far. The sequential one carries a score from stage to stage. "
        "The measurement-error one allows for that score being an estimate.",
        method=fits[chosen].method_note,
    )


@dataclass(frozen=True)
class Lever:
    """Something in a race that can be changed: a column's value, or the seconds taken to reach a mark."""

    actual: float
    least: float
    most: float
    step: float
    column: str | None = None
    mark: int | None = None


def _own_covariates(analysed: AnalysedRaces) -> list[str]:
    """The columns of the user's table that the model reads."""
    read = neutral_values(analysed.model)
    return [column for column in analysed.entries.table.columns if column in read]


def levers(analysed: AnalysedRaces, curves: Curves, competitor: str) -> dict[str, Lever]:
    """By name, each with a range that the races give reason to believe."""
    entries, row, found = analysed.entries, curves.index(competitor), {}
    marks, own = [mark.name for mark in entries.sheet.marks], row % len(curves.entries.table)
    for point, name in enumerate(curves.points[:-1]):
        if name in marks and np.isfinite(curves.seconds[row, point]):
            everyone = analysed.everything
            swing = np.nanquantile(np.abs(everyone.gap[:, point] - everyone.gap[:, point - 1]), 0.8)
            step = float(10 ** np.floor(np.log10(max(swing, 0.01) / 10)))
            reach = float(np.ceil(swing / step) * step) or step
            label = f"Seconds faster {stretch(curves.points, point)}"
            found[label] = Lever(0.0, -reach, reach, step, mark=marks.index(name))
    stage_of = {term: stage for stage, terms in analysed.model.covariates.items() for term in terms}
    for column in _own_covariates(analysed):
        values, actual = numbers(entries.table, column), float(numbers(curves.entries.table, column)[own])
        least, most = float(np.nanmin(values)), float(np.nanmax(values))
        if np.isfinite(actual) and least < most:
            step = 1.0 if np.nanmax(values % 1) == 0 else float(10 ** np.floor(np.log10((most - least) / 20)))
            action = ": ".join(filter(None, sentences.owner(curves, row, action_name(column))))
            label = f"{action} ({stage_of.get(column, column)})"
            found[column if label in found else label] = Lever(actual, least, most, step, column=column)
    return dict(sorted(found.items(), key=lambda item: item[0].endswith(f"({START})")))


def first_lever(curves: Curves, competitor: str, offered: dict[str, Lever]) -> str | None:
    """The one to show first: one that acts at the turning point."""
    point = curves.turning_point(curves.index(competitor)) or 0
    ends = stretch(curves.points, point), f"({curves.points[point]})"
    return next((label for label in offered if label.endswith(ends)), None)


def changed(analysed: AnalysedRaces, curves: Curves, competitor: str, lever: Lever, value: float) -> Curves:
    """The same race with one thing changed and its result unknown. Time saved is kept to the end."""
    entries = curves.entries
    own, table, times = curves.index(competitor) % len(entries.table), entries.table.copy(), entries.times.copy()
    if lever.column:
        table[lever.column] = np.where(table.index == own, value, numbers(table, lever.column))
    else:
        times[own, lever.mark :] -= value
    return trace(
        analysed.model,
        replace(entries, table=table, times=times, about=entries.about.assign(won=np.nan, drawn=False)),
        False,
    )


def what_if(analysed: AnalysedRaces, curves: Curves, competitor: str, name: str, lever: Lever, value: float) -> Finding:
    row = curves.index(competitor)
    real, other = curves.chance[row], changed(analysed, curves, competitor, lever, value).chance[row]
    moved = np.flatnonzero(np.abs(other - real) > 1e-9)
    if len(moved):
        last = moved[-1]
        change = f"“{name}” at {value:g}"
        if lever.mark is not None:
            change = f"{abs(value):g} s {'faster' if value > 0 else 'slower'}{name.removeprefix('Seconds faster')}"
        headline = (
            f"With {change}, {competitor} would have had {percent(other[last])} at {place(curves.points[last])}, "
            f"not {percent(real[last])}"
        )
    else:
        headline = f"Move the slider to see how the chance of {competitor} would change"
    return Finding(
        headline,
        race_curve.overlay(curves, {"As raced": real, "With the change": other}, "With the change"),
        detail="Everything else stays as it was. This is how such races have tended to end, not proof of cause.",
        method=analysed.method_note,
    )


def blank_race(analysed: AnalysedRaces, race: str) -> pd.DataFrame:
    """A sheet to fill in for a new race, with the line-up of `race` and nothing that happens after the start."""
    entries = analysed.entries.of_race(race)
    sheet, table = entries.sheet, entries.table
    read = _own_covariates(analysed)
    known = [
        sheet.category,
        sheet.opponent,
        sheet.qualifying,
        *(c for c in read if c in analysed.model.covariates.get(START, ())),
    ]
    blank = table[[column for column in dict.fromkeys(known) if column]].copy()
    if sheet.competitor:
        blank.insert(0, sheet.competitor, entries.about["competitor"])
    blank = blank.assign(**{column: np.nan for column in read if column not in blank})
    if sheet.long:
        blank = blank.merge(pd.DataFrame({sheet.long.mark: [mark.time for mark in sheet.marks]}), how="cross")
        times, positions = [sheet.long.time], [sheet.long.position]
    else:
        times, positions = [mark.time for mark in sheet.marks], [mark.position for mark in sheet.marks]
    blank = blank.assign(**dict.fromkeys(times, pd.Series("", index=blank.index, dtype="str")))
    return blank.assign(**dict.fromkeys(filter(None, positions), np.nan))
