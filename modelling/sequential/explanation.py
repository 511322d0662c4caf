"""Breaks each swing in the chance of winning into parts that add up.

Scores move in a straight line from one stage to the next. A term's share of that move is its coefficient times its
distance from a neutral value, and its share of the swing is the slope of the chance, integrated along the line,
times that. The rest is how the chance moves, with less of the race to go, when nothing new happens.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.numerics import Floats, fitting
from modelling.sequential.chain import Forecast, SequentialModel
from modelling.sequential.design import factors, numbers, race_codes, term_values
from modelling.sequential.races_by_size import Layout

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True, eq=False)
class Swing:
    """One stage's change in each row's chance: before + retirements + rest + Σ terms = after."""

    before: Floats
    retirements: Floats
    rest: Floats
    terms: dict[str, Floats]


def neutral_values(model: SequentialModel) -> dict[str, float]:
    """What counts as nothing happening: an action not taken, or a measurement at its mean."""
    table, rows = model.training.table, model.training.layout.rows
    columns = {part for terms in model.covariates.values() for term in terms for part in factors(term, table.columns)}
    values = {column: numbers(table, column)[rows] for column in sorted(columns)}
    return {column: 0.0 if np.isin(own, (0, 1)).all() else float(own.mean()) for column, own in values.items()}


@fitting()
def swings(model: SequentialModel, rows: pd.DataFrame, forecast: Forecast, neutral: pd.DataFrame) -> dict[str, Swing]:
    """For each stage that some row reached. `neutral` is `rows` as they would be had nothing happened.

    The first swing starts from an even field, or from the reference competitor's usual share of head-to-heads.
    """
    codes, result = race_codes(rows, model.race), {}
    usual = model.training.layout.won.mean()
    score = np.full(len(rows), np.log(usual / (1 - usual)) if codes is None else 0.0)
    for i, (name, stage) in enumerate(model.stages.items()):
        alive = np.flatnonzero(~np.isnan(forecast.score[:, i]))
        if not len(alive):
            break
        layout, terms = Layout(alive, codes), [term for term in stage.covariates if term in model.covariates[name]]
        at, parts = layout.rows, np.full((3 + len(terms), len(rows)), np.nan)
        beta = stage.theta[[stage.terms.index(term) for term in terms]]
        moves = beta[:, None] * (term_values(rows, terms) - term_values(neutral, terms))[:, at]
        shares = _along_line(layout, score[at], forecast.score[at, i], moves)
        among_racing = layout.chances(score[at])
        before = forecast.chance[at, i - 1] if i else among_racing
        rest = forecast.chance[at, i] - among_racing - shares.sum(axis=0)
        parts[:, at] = np.vstack([before, among_racing - before, rest, shares])
        result[name] = Swing(
            before=parts[0], retirements=parts[1], rest=parts[2], terms=dict(zip(terms, parts[3:], strict=True))
        )
        score = forecast.score[:, i]
    return result


def _along_line(layout: Layout, start: Floats, end: Floats, moves: Floats) -> Floats:
    shares = np.zeros_like(moves)
    for node, weight in zip((_NODES + 1) / 2, _WEIGHTS / 2, strict=True):
        chance = layout.chances(start + node * (end - start))
        shares += weight * chance * (moves - layout.total(chance * moves))
    return shares
