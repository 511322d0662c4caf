"""Curves from the three methods that fit a model for each stage."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.numerics import Floats, fitting
from modelling.races.covariates import Derived, derive
from modelling.races.curves import REST, RETIREMENTS, RUN_IN, STOPPED, WHO, Curves
from modelling.races.entries import Entries
from modelling.races.fields import field_any, field_best
from modelling.races.specification import FINISH, START, Sheet
from modelling.races.stakes import WIN, Stake, chances_from
from modelling.roles.splits_names import action_name, is_a_gap, is_the_opponents
from modelling.sequential.chain import SequentialModel
from modelling.sequential.design import factors, numbers
from modelling.sequential.explanation import neutral_values, swings

OPPONENT = "Opponent "
_LOGIT_TO_SCORE = np.sqrt(2)  # the noise of `finishing_order` over the logit's, in standard deviations


def model_rows(entries: Entries, derived: Mapping[str, Derived], race: str | None) -> pd.DataFrame:
    """The table that the model reads: the user's columns, the derived ones and, for fields, the race."""
    added = {name: covariate.values for name, covariate in derived.items()}
    if race:
        added[race] = entries.about["race"].to_numpy()
    new = pd.DataFrame(added, index=entries.table.index)
    return pd.concat([entries.table.drop(columns=new.columns, errors="ignore"), new], axis=1)


def action_of(column: str, sheet: Sheet) -> str:
    """A column as an action. In a head-to-head, the opponent's begin with `OPPONENT`."""
    name = action_name(column)
    if not sheet.head_to_head:
        return name
    theirs = is_the_opponents(column) if sheet.theirs is None else column in sheet.theirs
    alone = " ".join(word for word in name.split(" ") if not is_the_opponents(word)) or name
    return OPPONENT + alone[0].lower() + alone[1:] if theirs else alone[0].upper() + alone[1:]


@fitting()
def trace(model: SequentialModel, entries: Entries, stake: Stake = WIN, band: bool = True) -> Curves:
    """Run `entries` through the model."""
    sheet, derived = entries.sheet, derive(entries, list(model.stages))
    rows = model_rows(entries, derived, model.race)
    usual = neutral_values(model)
    rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, *usual])))
    neutral = pd.DataFrame({c: derived[c].neutral if c in derived else v for c, v in usual.items()}, index=rows.index)
    forecast = model.forecast(rows, band)
    moves = swings(model, rows, forecast, neutral)

    points, opening = (*model.stages, FINISH), []
    if START not in model.stages:
        points = (START, *points)
        opening = [next(iter(moves.values())).before if moves else np.full(len(rows), np.nan)]
    won = entries.about["won"].to_numpy()
    result = won if sheet.head_to_head else WIN.outcome(entries.about, entries.race)
    chance, lower, upper = (
        np.column_stack([*opening, own, result]) for own in (forecast.chance, forecast.lower, forecast.upper)
    )

    parts: dict[str, Floats] = {}
    measured, finished = {}, np.isfinite(entries.times[:, -1:]).any(axis=1)

    def add(action: str, at: int, share: Floats) -> None:
        parts.setdefault(action, np.zeros(chance.shape))[:, at] += np.nan_to_num(share)

    for name, swing in moves.items():
        at = points.index(name)
        if at and not sheet.head_to_head:
            # Those who stop while the race goes on fall to nothing, and stay there.
            going_on = field_any(~np.isnan(chance[:, at]), entries.race)
            stopped = going_on & np.isnan(chance[:, at]) & ~np.isnan(chance[:, at - 1]) & (won != 1) & ~finished
            chance[stopped, at] = lower[stopped, at] = upper[stopped, at] = 0
            add(STOPPED, at, np.where(stopped, -chance[:, at - 1], 0))
        for term, share in swing.terms.items():
            action = " with ".join(
                derived[c].action if c in derived else action_of(c, sheet) for c in factors(term, usual)
            )
            add(action, at, share)
            if term not in derived and usual.get(term):
                measured[at, action] = numbers(rows, term), usual[term]
        add(REST, at, swing.rest)
        add(RETIREMENTS, at, swing.retirements)
    add(RUN_IN, -1, chance[:, -1] - chance[:, -2])

    covered, seconds, gap = _course(entries, model, points)
    curves = Curves(
        entries=entries,
        stake=WIN,
        who=entries.about[WHO],
        points=points,
        covered=covered,
        chance=chance,
        lower=lower,
        upper=upper,
        seconds=seconds,
        gap=gap,
        parts=parts,
        measured=measured,
    )
    if sheet.head_to_head:
        curves = _with_opponents(curves)
    return curves if stake.is_win else _for_stake(curves, stake)


def _with_opponents(curves: Curves) -> Curves:
    return replace(
        curves,
        who=curves.entries.appearances[WHO],
        covered=np.vstack([curves.covered, curves.covered]),
        chance=np.vstack([curves.chance, 1 - curves.chance]),
        lower=np.vstack([curves.lower, 1 - curves.upper]),
        upper=np.vstack([curves.upper, 1 - curves.lower]),
        seconds=np.vstack([curves.seconds, curves.seconds]),
        gap=np.vstack([curves.gap, -curves.gap]),
        parts={action: np.vstack([part, -part]) for action, part in curves.parts.items()},
    )


def _for_stake(curves: Curves, stake: Stake) -> Curves:
    """These methods model the winner alone, so other stakes take each chance of winning as a score."""
    race, among, winning = pd.factorize(curves.who["race"])[0], stake.among(curves.who), curves.chance[:, :-1]
    scores = np.where((winning > 0) & among[:, None], _LOGIT_TO_SCORE * np.log(winning), np.nan)
    chance = chances_from(scores, np.where(field_any(winning > 0, race), 0.0, np.nan), race, stake.top)
    # The chance of winning is kept as it is, and the lower places share out what is left.
    lower = np.nan_to_num(np.where(among[:, None], np.maximum(chance - winning, 0), 0))
    filled = pd.DataFrame(np.where(among[:, None], chance - winning, 0)).groupby(race).transform("sum").to_numpy()
    lower *= filled / np.maximum(pd.DataFrame(lower).groupby(race).transform("sum").to_numpy(), 1e-300)
    chance = np.where(among[:, None], winning + lower, np.nan)
    chance = np.column_stack([chance, stake.outcome(curves.who, race)])
    unknown = np.full(chance.shape, np.nan)
    parts = {REST: np.diff(chance, prepend=chance[:, :1])}
    return replace(curves, stake=stake, chance=chance, lower=unknown, upper=unknown, parts=parts, measured={})


def _course(entries: Entries, model: SequentialModel, points: tuple[str, ...]) -> tuple[Floats, Floats, Floats]:
    """Where the points lie, the running times there, and the gaps: to the leader, or from columns called "gap"."""
    seconds, gap = np.full((2, len(entries.table), len(points)), np.nan)
    covered = np.tile(np.linspace(0, 1, len(points)), (len(entries.table), 1))
    if not entries.sheet.marks:
        for i, point in enumerate(points):
            for column in model.covariates.get(point, ()):
                if is_a_gap(column) and column in entries.table.columns:
                    gap[:, i] = numbers(entries.table, column)
        return covered, seconds, gap
    names = [mark.name for mark in entries.sheet.marks]
    marks = [names.index(point) for point in points[1:-1]]
    covered[:, 1:-1] = entries.distances[marks] / entries.about["length"].to_numpy()[:, None]
    seconds = np.column_stack([np.zeros(len(seconds)), entries.times[:, marks], entries.about["finish"]])
    return covered, seconds, seconds - field_best(seconds, entries.race)
