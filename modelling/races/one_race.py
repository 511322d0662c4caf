"""Findings about the chances in a single race."""

from itertools import pairwise

import numpy as np
import pandas as pd

from modelling.charts import race_bars, race_curve, theme
from modelling.findings import Finding
from modelling.races import sentences
from modelling.races.analysed_races import METHODS, AnalysedRaces
from modelling.races.curves import LESS_LEFT, REST, Curves
from modelling.races.entries import Entries
from modelling.races.specification import START
from modelling.races.stakes import WIN, Stake
from modelling.wording import phrases
from modelling.wording.figures import percent, percentage_points

_MOST_LISTED = 50
_MEDALS = 3
_IN_REACH = 0.15


def stakes(entries: Entries, competitor: str) -> dict[str, Stake]:
    """What can be asked of one competitor in a single race, by name."""
    names = entries.about["competitor"].tolist()
    offered = {"Winning": WIN}
    if len(names) > 2:
        for top in range(2, min(len(names), _MOST_LISTED + 1)):
            offered["Top 3 (a medal)" if top == _MEDALS else f"Top {top}"] = Stake(top)
        first = max(names.index(competitor) - _MOST_LISTED // 2, 0)
        rivals = [name for name in names[first : first + _MOST_LISTED] if name != competitor]
        offered |= {f"Beating {rival}": Stake(between=(competitor, rival)) for rival in rivals}
    return offered


def stake_in_play(analysed: AnalysedRaces, entries: Entries, competitor: str) -> Stake:
    """The win or the medals, where the competitor got one or came close. Otherwise, beating the nearest rival."""
    about = entries.about
    if len(about) <= 2:
        return WIN
    row = about["competitor"].tolist().index(competitor)
    place = about["place"].iloc[row]
    if place == 1 or np.isnan(about["won"].iloc[row]):
        return WIN
    medals = Stake(min(_MEDALS, len(about) - 1))
    placed = analysed.trace(entries, medals).chance[row]
    if np.isnan(placed[-1]):  # the sheet names only the winner
        return WIN
    if placed[-1] > 0:
        # A medal that was never in doubt was not what the race was about, for someone who looked like winning.
        if np.nanmin(placed) > 0.8 and (analysed.trace(entries).chance[row, :-1] > 0.5).any():
            return WIN
        return medals
    if np.nanmax(placed) > _IN_REACH or np.isnan(place):
        return medals
    return Stake(between=(competitor, nearest_rival(entries, competitor)))


def nearest_rival(entries: Entries, competitor: str) -> str:
    """In a single race, whichever neighbour in the finishing order was closer on the clock."""
    about = entries.about
    names = about["competitor"].tolist()
    row = names.index(competitor)
    neighbours = [other for other in (row - 1, row + 1) if 0 <= other < len(names)]
    apart = (about["finish"].iloc[neighbours] - about["finish"].iloc[row]).abs().fillna(np.inf)
    return names[neighbours[int(apart.argmin())]]


def chance_title(curves: Curves, row: int) -> str:
    return f"Chance of {curves.stake.of(curves.competitors[row])}"


def course_of(curves: Curves) -> race_curve.Course:
    return race_curve.Course(curves.points, curves.covered[0])


def _drawn(curves: Curves, row: int) -> list[int]:
    """The chosen competitor and then, in finishing order, those whose chance was most in the balance."""
    chance = np.nan_to_num(curves.chance[:, :-1])
    interest = chance.max(axis=1) if curves.stake.top == 1 else (chance * (1 - chance)).sum(axis=1)
    interest += curves.chance[:, -1] > 0
    others = [other for other in np.argsort(-interest, kind="stable") if other != row]
    others = [int(other) for other in others if np.isfinite(curves.chance[other]).any()]
    room = len(theme.PALETTE) - 1 if len(curves.points) <= 20 else 4
    return [row, *sorted(others[:room])]


def curve(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    row = curves.index(competitor)
    turn, drawn = curves.turning_point(row), _drawn(curves, row)
    detail = [f"{curves.who['race'].iloc[row]}.", sentences.margin(curves.who, row)]
    if turn:
        detail += [sentences.account(curves, row, *turn), sentences.close_second(curves, row)]
    detail += sentences.cautions(curves)
    if curves.entries.sheet.head_to_head and not analysed.model.covariates.get(START):
        detail.append("Nothing here tells the two apart before the start, so every race opens on the usual share.")
    if np.isfinite(curves.lower[row, :-1]).any():
        detail.append("The band shows how sure the model is of each chance (95%).")
    rivals = np.delete(curves.gap, row, axis=0)
    lead = np.fmin.reduce(rivals, axis=0, initial=np.nan) - curves.gap[row]
    figure = race_curve.curve(
        course_of(curves),
        [race_curve.Line(curves.competitors[own], curves.chance[own], curves.gap[own]) for own in drawn],
        band=(curves.lower[row], curves.upper[row]),
        lead=lead if curves.entries.sheet.marks else None,
        turn=turn,
        labelled=curves.milestones(row),
        title=chance_title(curves, row),
    )
    return Finding(
        sentences.headline(curves, row), figure, detail=phrases.sentences(*detail), method=analysed.method_note
    )


def _spans(curves: Curves, row: int) -> list[tuple[int, int]]:
    """What was known before the start, and then each stretch of the story that has a swing."""
    points = curves.milestones(row)
    spans = [(0, 0), *pairwise(points)]
    return [
        (first, last) for first, last in spans if curves.actions(row, first, last) and curves.chance[row, last] >= 0
    ]


def swing_parts(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    """The actions behind each swing before the finish."""
    row, steps = curves.index(competitor), []
    for first, last in _spans(curves, row):
        if last < len(curves.points) - 1:
            actions = curves.actions(row, first, last)
            ordered = sorted(actions, key=lambda action: action in (REST, LESS_LEFT))
            parts = [(sentences.action_label(curves, row, last, action), actions[action]) for action in ordered]
            steps.append((curves.points[last], float(curves.chance[row, last]), parts))
    if steps:
        name, chance, parts = steps[0]
        level = "The usual share" if curves.entries.sheet.head_to_head else "An even field"
        steps.insert(0, (level if name == START else START, chance - sum(part for _, part in parts), []))
    detail = "Each bar is one part of a swing, in percentage points."
    if REST in curves.parts:
        detail += f" “{REST}” is actions not taken, and what was known before counting for more or less."
    else:
        detail += f" “{LESS_LEFT}” is what holding every gap would have done, and “Pace” what changing them did."
    return Finding(
        sentences.turning_point(curves, row),
        race_bars.waterfall(steps, chance_title(curves, row)) if steps else None,
        detail=detail if steps else "",
        method=analysed.method_note,
    )


def commentary(curves: Curves, competitor: str) -> list[str]:
    """The race, stretch by stretch."""
    row = curves.index(competitor)
    return [sentences.account(curves, row, first, last) for first, last in _spans(curves, row)]


def chance_table(curves: Curves, rows: list[int], points: list[int], by: str) -> pd.DataFrame:
    """The chances of some competitors before the finish, as they are said, beside their "race" or "competitor"."""
    points = [point for point in points if point < len(curves.points) - 1]
    said = [["" if np.isnan(chance) else percent(chance) for chance in own] for own in curves.chance[rows][:, points]]
    table = pd.DataFrame(said, columns=[curves.points[point] for point in points])
    table.insert(0, by.capitalize(), curves.who[by].iloc[rows].tolist(), allow_duplicates=True)
    table.insert(table.shape[1], "Result", sentences.places_text(curves.who.iloc[rows]), allow_duplicates=True)
    return table


def numbers_behind(analysed: AnalysedRaces, curves: Curves, competitor: str) -> Finding:
    rows = np.flatnonzero(curves.stake.among(curves.who))[:_MOST_LISTED].tolist()
    table = chance_table(curves, rows, curves.milestones(curves.index(competitor)), "competitor")
    stake = "finishing ahead of the other" if curves.stake.between else curves.stake.of(competitor)
    return Finding(f"The chances of {stake} in {curves.who['race'].iloc[0]}", table=table, method=analysed.method_note)


def methods(fits: dict[str, AnalysedRaces], chosen: str, entries: Entries, competitor: str) -> Finding:
    """One competitor's chance of winning by each method, at the points that they all have."""
    curves = {method: analysed.trace(entries) for method, analysed in fits.items()}
    shared = set.intersection(*(set(own.points) for own in curves.values()))
    curves = {method: own.only(np.isin(own.points, list(shared))) for method, own in curves.items()}
    lines = {METHODS[method]: own.chance[own.index(competitor)] for method, own in curves.items()}
    apart = np.nan_to_num(np.ptp(list(lines.values()), axis=0))
    verdict = "agree to within a percentage point"
    if apart.max() >= 0.01:
        verdict = f"differ by up to {percentage_points(apart.max())}, {curves[chosen].route.at(int(apart.argmax()))}"
    return Finding(
        f"For {competitor}, the methods {verdict}",
        race_curve.overlay(course_of(curves[chosen]), lines, METHODS[chosen], "Chance of winning"),
        detail="The naive model refits every covariate so far. The sequential one carries a score from stage to stage. "
        "The measurement-error one allows for that score being an estimate. Race models says which predicts best.",
        method=fits[chosen].method_note,
    )
