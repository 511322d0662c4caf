"""Joins a specification to a table: picks the rows, checks them, and builds the engine's arrays.

Predictors are made orthonormal here and converted back afterwards, so no result depends on their units.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.multilevel.columns import Coding, Column, Source, expand, matrix
from modelling.multilevel.engine.layout import Grouping, Layout, arrange
from modelling.multilevel.engine.loadings import Block, Loadings
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.families.base import Family, Outcome
from modelling.multilevel.levels import Level, read_levels
from modelling.multilevel.response import read_response
from modelling.multilevel.specification import Specification, Variable
from modelling.numerics import Floats, Mask, independent_columns
from modelling.wording.phrases import quoted

MAX_CELLS = 150_000_000  # numbers in any one array
MAX_CROSSED = 4_000  # connected effects outside the largest chain of nested levels


@dataclass(frozen=True)
class Design:
    model: Specification
    table: pd.DataFrame
    used: Mask
    source: Source
    codings: dict[Variable, Coding]
    columns: list[Column]  # the fixed effects that are estimated
    repeats: dict[str, list[str]]  # those that are not, with the ones that each repeats
    to_coefficients: Floats  # from the engine's β
    origin: Floats  # what centring took off the engine's x, where no intercept makes up for it
    log_scale: float  # log det of that conversion, which the REML criterion depends on
    levels: list[Level]
    to_effects: Floats  # (axis, axis): from Λu to effects in the predictors' own units
    problem: Problem

    @property
    def success(self) -> str | None:
        """For a response of two labels, the one whose chance is modelled."""
        return self.problem.family.success

    def fixed(self, source: Source) -> Floats:
        """The engine's x for the source's rows, as (coefficient, row)."""
        return self.to_coefficients.T @ matrix(self.columns, self.codings, source) - self.origin[:, None]

    def in_table_order(self, values: Floats) -> Floats:
        """Values for the engine's sorted rows, put back in the order of the used rows."""
        result = np.empty_like(values)
        result[..., self.problem.layout.order] = values
        return result

    def offset(self, source: Source) -> Floats | float:
        return sum((self.codings[variable].numbers(source) for variable in self.model.offsets), 0.0)


def complete_rows(source: Source, columns: Sequence[str]) -> Mask:
    """The rows that have a value in every one of `columns`."""
    missing = np.zeros(source.size, dtype=bool)
    for column in columns:
        missing |= source.missing(column)
    return ~missing


def build_design(table: pd.DataFrame, model: Specification) -> Design:
    if model.smooths or model.drifts:
        raise InputError("Curves and drift cannot be fitted yet. Leave them out.")
    source = Source(table, model.columns)
    used = complete_rows(source, model.columns)
    if used.sum() < 3:
        gaps = sorted(model.columns, key=lambda column: -source.missing(column).sum())
        cause = f"Most of the gaps are in '{gaps[0]}': leave it out." if not used.all() else "Load more rows."
        raise InputError(f"Only {used.sum()} rows have every column that the model uses. {cause}")
    source.keep(used)
    if model.response in model.predictors:
        raise InputError(f"'{model.response.name}' is the response, so it cannot be a predictor too. Remove it.")
    family, outcome = read_response(model, source)
    codings = {variable: Coding(variable, source) for variable in (*model.predictors, *model.offsets)}
    for variable in model.predictors:
        if len(codings[variable].labels or "..") < 2:
            raise _constant(variable.name)
    columns = expand(model.fixed if family.has_intercept else replace(model.fixed, intercept=True), codings)
    levels = read_levels(model.random, codings, source)
    _check_size(model, family, outcome, columns, levels)

    # A model without levels runs through the same code as one unit whose effect has no loading.
    layout = arrange([level.grouping for level in levels] or [Grouping(np.zeros(source.size, dtype=np.intp), 1, 1)])
    _check_crossing(layout, levels)
    order = layout.order
    x, columns, repeats, to_coefficients = _fixed_part(columns, matrix(columns, codings, source, order))
    origin = np.zeros(len(x))
    if not family.has_intercept:
        # The intercept has served to centre and code the other columns. Thresholds now take its place.
        x, columns, origin, to_coefficients = x[1:], columns[1:], -to_coefficients[0, 1:], to_coefficients[1:, 1:]
    if source.size <= len(columns):
        raise InputError(f"{source.size} rows cannot support {len(columns)} coefficients. Use fewer predictors.")
    slopes = list(dict.fromkeys(column for level in levels for column in level.effects if column.parts))
    z, loadings, to_effects = _random_part(levels, layout, slopes, matrix(slopes, codings, source, order))
    offset = sum((codings[variable].numbers(source)[order] for variable in model.offsets), 0.0)
    problem = Problem(
        family=family, outcome=outcome[order], offset=offset, x=x, slopes=z, layout=layout, loadings=loadings
    )
    return Design(
        model=model,
        table=table.copy(deep=False),
        used=used,
        source=source,
        codings=codings,
        columns=columns,
        repeats=repeats,
        to_coefficients=to_coefficients,
        origin=origin,
        log_scale=float(np.log(np.abs(to_coefficients.diagonal())).sum()),
        levels=levels,
        to_effects=to_effects,
        problem=problem,
    )


def _constant(name: str) -> InputError:
    return InputError(f"'{name}' is the same in every row used, so it cannot explain anything. Remove it.")


def _check_size(
    model: Specification, family: Family, outcome: Outcome, columns: list[Column], levels: list[Level]
) -> None:
    rows = len(outcome.y)
    if rows * max(len(columns), len({c for level in levels for c in level.effects}) ** 2) > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by the {len(columns)} coefficients of {quoted(v.column for v in model.predictors)} "
            "is too large to fit. Filter the rows, or make a column with many labels a level."
        )
    if family.explains_lone_rows(outcome):
        for level in levels:
            if level.grouping.units == rows:
                raise InputError(
                    f"The level '{level.name}' has one row a unit, so it cannot be told from chance. Remove the level."
                )


def _check_crossing(layout: Layout, levels: list[Level]) -> None:
    crossing = layout.crossing
    dense = 0 if crossing is None else crossing.bins * crossing.width**2
    wide = crossing is not None and crossing.width > MAX_CROSSED
    if wide or 4 * max(dense, len(layout.share) * layout.share.size) > MAX_CELLS:
        raise InputError(
            f"The levels {quoted(level.name for level in levels)} have too many units between them to fit. "
            "Filter the rows, or remove a level or a slope."
        )


def _centred(columns: Sequence[Column], values: Floats, centre: bool) -> Floats:
    """Check that no plain predictor is constant, centre in place, and return what was taken off."""
    means = values.mean(axis=1) if values.size else np.zeros(len(values))
    for j, column in enumerate(columns):
        flat = values[j, 0] == values[j, -1] and np.ptp(values[j]) == 0
        if flat and len(column.parts) == 1:
            raise _constant(column.name)
        means[j] = 0 if not (centre and column.parts) else values[j, 0] if flat else means[j]
    values -= means[:, None]
    return means


def _fixed_part(columns: list[Column], x: Floats) -> tuple[Floats, list[Column], dict[str, list[str]], Floats]:
    means = _centred(columns, x, centre=bool(columns) and not columns[0].parts)
    gram = x @ x.T / x.shape[1]
    kept, lower = independent_columns(gram)
    whiten = np.linalg.inv(lower)
    repeats = {}
    for j in sorted(set(range(len(columns))) - set(kept)):
        weights = np.abs(whiten.T @ whiten @ gram[kept, j]) * np.sqrt(gram.diagonal()[kept])
        repeats[columns[j].name] = [columns[k].name for k in kept[weights > 1e-5 * np.sqrt(gram[j, j])]]
    to_coefficients = np.tril(whiten).T.copy()
    whitened = to_coefficients.T @ (x[kept] if repeats else x)
    to_coefficients[:1] -= means[kept] @ to_coefficients
    return whitened, [columns[k] for k in kept], repeats, to_coefficients


def _random_part(
    levels: list[Level], layout: Layout, slopes: list[Column], z: Floats
) -> tuple[Floats, Loadings, Floats]:
    means = _centred(slopes, z, centre=True)
    gram = z @ z.T / z.shape[1]
    spreads = np.sqrt(gram.diagonal())
    spreads[spreads == 0] = 1
    z /= spreads[:, None]
    # Each raw column in terms of [1, z], and a root of the second moments of [1, z].
    raw, root = np.eye(len(z) + 1), np.eye(len(z) + 1)
    raw[0, 1:], raw[1:, 1:] = means, np.diag(spreads)
    values, vectors = np.linalg.eigh(gram / spreads / spreads[:, None])
    root[1:, 1:] = (vectors * np.sqrt(np.where(values > 1e-12, values, 0))).T

    blocks, to_effects = [], np.eye(len(layout.share))
    for level, axes in zip(levels, layout.axes, strict=False):
        first = axes.start
        for block in level.blocks:
            own = raw[:, [slopes.index(column) + 1 if column.parts else 0 for column in block]]
            upper = np.linalg.qr(root @ own).R
            if (lost := np.abs(upper.diagonal()) <= 1e-12 * np.abs(own).max(axis=0)).any():
                name = block[int(lost.argmax())].name
                raise InputError(f"The slope of '{name}' in '{level.name}' repeats its other effects. Remove it.")
            span = slice(first, first + len(block))
            to_effects[span, span] = np.linalg.inv(upper * np.sign(upper.diagonal())[:, None])
            blocks.append(Block(span, own @ to_effects[span, span]))
            first = span.stop
    return z, Loadings(blocks, len(raw), len(to_effects)), to_effects
