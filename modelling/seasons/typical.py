"""Rows made up for prediction: the typical match, overall or in each unit."""

from collections.abc import Iterator, Sequence

import pandas as pd

from modelling.labels import labels_of
from modelling.multilevel.engine.layout import parents_of
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.levels import Level
from modelling.numerics import Ints
from modelling.seasons.proposal import is_time


def categories(fit: MultilevelFit) -> dict[str, list[str]]:
    """The labels of each categorical predictor."""
    return {v.column: coding.labels for v, coding in fit.design.codings.items() if coding.labels is not None}


def numeric_inputs(fit: MultilevelFit) -> list[str]:
    """The columns of numbers that a prediction needs: predictors, then exposures."""
    return list(dict.fromkeys(v.column for v in fit.design.codings if v.column not in categories(fit)))


def numeric_predictors(fit: MultilevelFit) -> list[str]:
    """Those that make a good axis come first: ones with a random slope, then by number of values."""
    sloped = {v.column for term in fit.model.random for v in term.effects.variables}
    columns = [c for c in numeric_inputs(fit) if any(v.column == c for v in fit.model.predictors)]
    return sorted(columns, key=lambda c: (c not in sloped, -len(set(fit.design.source.numbers(c)[:2000]))))


def typical_row(fit: MultilevelFit) -> dict[str, object]:
    """Each number at its mean, and each category at its commonest label."""
    row: dict[str, object] = {column: fit.design.source.numbers(column).mean() for column in numeric_inputs(fit)}
    return row | {str(column): labels.mode().iloc[0] for column, labels in labelled(fit, list(categories(fit))).items()}


def completed(fit: MultilevelFit, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows`, typical in every input that they do not give."""
    missing = {column: value for column, value in typical_row(fit).items() if column not in rows.columns}
    return pd.concat([rows, pd.DataFrame(missing, index=rows.index)], axis=1)


def observed(fit: MultilevelFit) -> pd.DataFrame:
    """For each row used: the response `y`, its `trials` (1 if there are none) and the `fitted` total."""
    design, outcome = fit.design, fit.design.problem.outcome
    trials = 1.0 if outcome.trials is None else design.in_table_order(outcome.trials)
    fitted = fit.fitted.to_numpy() * trials
    return pd.DataFrame({"y": design.in_table_order(outcome.y), "trials": trials, "fitted": fitted})


def ancestors(fit: MultilevelFit, level: Level) -> list[Level]:
    """The levels that `level` is nested in, by name or in fact."""
    return [other for other, _ in _parents(fit, level)]


def _parents(fit: MultilevelFit, level: Level) -> Iterator[tuple[Level, Ints]]:
    for other in fit.design.levels:
        if other is not level and (parents := parents_of(level.grouping, other.grouping)) is not None:
            yield other, parents


def labelled(fit: MultilevelFit, columns: Sequence[str]) -> pd.DataFrame:
    """Those columns of the rows used, as labels."""
    table, used = fit.design.table, fit.design.used
    labels = {column: labels_of(table[column][used]).array for column in columns}
    return pd.DataFrame(labels, index=pd.RangeIndex(fit.n_obs))


def unit_rows(fit: MultilevelFit, level: Level) -> pd.DataFrame:
    """A row for each unit, indexed by its code and in natural order, that names it and all that it lies in."""
    units = level.units
    for other, parents in _parents(fit, level):
        above = other.units[[column for column in other.group if column not in units.columns]]
        units = units.join(above.take(parents).reset_index(drop=True))
    return units.iloc[level.order]


def timeline(fit: MultilevelFit) -> tuple[str | None, str] | None:
    """The column that names each series, if any, and the one that runs through time."""
    for level in fit.design.levels:
        for time in level.group:
            if is_time(level.units[time]):
                league = "league" if "league" in fit.design.table.columns and time != "league" else None
                return next((column for column in level.group if column != time), league), time
    return None
