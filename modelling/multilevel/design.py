"""Joins a specification to a table: picks the rows, checks them, and builds the engine's arrays.

Predictors are made orthonormal here and converted back afterwards, so no result depends on their units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.multilevel.coding import Coding, Column, Source, expand, matrix
from modelling.multilevel.drifts import Paths, read_paths
from modelling.multilevel.engine import dense
from modelling.multilevel.engine.layout import Grouping, Layout
from modelling.multilevel.engine.loadings import Block, Loadings
from modelling.multilevel.engine.problem import Problem
from modelling.multilevel.families.base import Family
from modelling.multilevel.levels import Level, read_levels
from modelling.multilevel.limits import check_crossing, check_rows
from modelling.multilevel.response import read_response
from modelling.multilevel.specification import Specification, Terms, Variable
from modelling.multilevel.splines import Curve
from modelling.numerics import Floats, Mask, independent_columns


@dataclass(frozen=True, kw_only=True)
class Design:
    model: Specification
    table: pd.DataFrame
    used: Mask
    source: Source
    codings: dict[Variable, Coding]
    columns: list[Column]  # the fixed effects that are estimated
    repeats: dict[str, list[str]]  # those that are not, with the ones that each repeats
    to_coefficients: Floats  # from the engine's β
    levels: list[Level]
    drifts: list[Paths]
    curves: list[Curve]
    to_effects: Floats  # (axis, axis): from Λu to effects in the predictors' own units
    problem: Problem

    @property
    def terms(self) -> list[Level | Paths | Curve]:
        """Everything that has random effects."""
        return [*self.levels, *self.drifts, *self.curves]

    def axes(self, term: Level | Paths | Curve) -> slice:
        layout = self.problem.layout
        if isinstance(term, Curve):
            axis = len(layout.effect_of) + self.curves.index(term)
            return slice(axis, axis + 1)
        return next(axes for own, axes in zip(self.terms, layout.axes, strict=False) if own is term)

    def span(self, term: Level | Paths | Curve) -> slice:
        """The term's effects within u."""
        return self.problem.loadings.span(self.axes(term))

    def fixed(self, source: Source) -> Floats:
        """The engine's x for the source's rows, as (coefficient, row)."""
        return self.to_coefficients.T @ matrix(self.columns, self.codings, source)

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
    # The rows, and how each column becomes numbers.
    source = Source(table, model.columns)
    used = _usable_rows(model, source)
    source.keep(used)
    predictors = model.predictors
    if model.response in predictors:
        raise InputError(f"'{model.response.name}' is the response, so it cannot be a predictor too. Remove it.")
    family, outcome = read_response(model, source)
    codings = {v: Coding(v, source, curved=v in model.smooths) for v in (*predictors, *model.offsets)}
    for variable in predictors:
        if (labels := codings[variable].labels) is not None and len(labels) < 2:
            raise _constant(variable.name)

    # The terms. A model without levels runs through the same code as one unit whose effect has no loading.
    columns = expand(_fixed_terms(model, family), codings)
    levels = read_levels(model.random, codings, source)
    noisy = bool(family.shape_names) or family.explains_lone_rows(outcome)
    drifts = [
        read_paths(drift, source, restricted=model.reml and family.has_reml, noisy=noisy) for drift in model.drifts
    ]
    curves = [Curve(codings[variable], source) for variable in model.smooths]
    groupings = [term.grouping for term in levels] + [term.grouping for term in drifts]
    check_rows(model, family, outcome, columns=len(columns) + sum(curve.size for curve in curves), levels=levels)
    layout = Layout(groupings or [Grouping(codes=np.zeros(source.size, dtype=np.intp), units=1, effects=1)])
    check_crossing(layout, [*levels, *drifts])

    # The arrays, with rows in the engine's order.
    order = layout.order
    x, columns, repeats, to_coefficients = _fixed_part(columns, matrix(columns, codings, source, order))
    if source.size <= len(columns):
        raise InputError(f"{source.size} rows cannot support {len(columns)} coefficients. Use fewer predictors.")
    slopes = list(dict.fromkeys(column for level in levels for column in level.effects if column.parts))
    z, blocks, to_levels = _random_part(levels, layout, slopes, matrix(slopes, codings, source, order))
    # A drift or a curve is one axis, which loads on the constant column.
    axes = len(layout.effect_of)
    lone = [*layout.axes[len(levels) : len(groupings)], *(slice(axes + k, axes + k + 1) for k in range(len(curves)))]
    blocks += [Block(axes=own, basis=np.eye(len(z) + 1, 1)) for own in lone]
    bounds = np.array([*layout.bounds[:-1], *accumulate((curve.size for curve in curves), initial=layout.size)])
    to_effects = np.eye(axes + len(curves))
    to_effects[:axes, :axes] = to_levels
    problem = Problem(
        family=family,
        outcome=outcome[order],
        offset=sum((codings[variable].numbers(source)[order] for variable in model.offsets), 0.0),
        x=x,
        slopes=z,
        curves=np.concatenate([x[:0], *(curve.basis(source)[:, order] for curve in curves)]),
        layout=layout,
        loadings=Loadings(blocks, columns=len(z) + 1, bounds=bounds, chains=layout.chains),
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
        levels=levels,
        drifts=drifts,
        curves=curves,
        to_effects=to_effects,
        problem=problem,
    )


def _usable_rows(model: Specification, source: Source) -> Mask:
    used = complete_rows(source, list(source.series))
    if np.count_nonzero(used) < 3:
        gaps = sorted(model.columns, key=lambda column: -source.missing(column).sum())
        cause = f"Most of the gaps are in '{gaps[0]}': leave it out." if not used.all() else "Load more rows."
        raise InputError(f"Only {used.sum()} rows have every column that the model uses. {cause}")
    return used


def _fixed_terms(model: Specification, family: Family) -> Terms:
    """Those of the formula, with the straight part of each curve, and the intercept that thresholds lean on."""
    lines = tuple((variable,) for variable in model.smooths if (variable,) not in model.fixed.terms)
    terms = tuple(sorted(model.fixed.terms + lines, key=len)) if lines else model.fixed.terms
    return Terms(terms=terms, intercept=model.fixed.intercept or family.has_thresholds)


def _constant(name: str) -> InputError:
    return InputError(f"'{name}' is the same in every row used, so it cannot explain anything. Remove it.")


def _centred(columns: Sequence[Column], values: Floats, centre: bool) -> Floats:
    """Check that no plain predictor is constant, centre in place, and return what was taken off."""
    means = np.zeros(len(columns))
    for j, (column, row) in enumerate(zip(columns, values, strict=True)):
        if not column.parts:
            continue
        flat = row[0] == row[-1] and (row == row[0]).all()
        if flat and len(column.parts) == 1:
            raise _constant(column.name)
        if centre:
            # A flat column must come to exactly zero, which its rounded mean might not give.
            means[j] = row[0] if flat else row.sum() / len(row)
            row -= means[j]
    return means


def _fixed_part(columns: list[Column], x: Floats) -> tuple[Floats, list[Column], dict[str, list[str]], Floats]:
    """Orthonormal x, the columns kept, those that repeat others, and the way back from β to coefficients."""
    means = _centred(columns, x, centre=bool(columns) and not columns[0].parts)
    gram = x @ x.T / x.shape[1]
    kept, lower = independent_columns(gram)
    whiten = dense.inverse(lower)
    # A column that was left out is named with those that its regression on the rest leans on.
    repeats = {}
    for j in sorted(set(range(len(columns))) - set(kept)):
        weights = np.abs(whiten.T @ whiten @ gram[kept, j]) * np.sqrt(gram.diagonal()[kept])
        repeats[columns[j].name] = [columns[k].name for k in kept[weights > 1e-5 * np.sqrt(gram[j, j])]]
    to_coefficients = np.tril(whiten).T.copy()
    whitened = to_coefficients.T @ (x[kept] if repeats else x)
    # The intercept makes up for the centring.
    to_coefficients[:1] -= means[kept] @ to_coefficients
    return whitened, [columns[k] for k in kept], repeats, to_coefficients


def _random_part(
    levels: list[Level], layout: Layout, slopes: list[Column], z: Floats
) -> tuple[Floats, list[Block], Floats]:
    """The standardised slopes, a block for each set of correlated effects, and the way back to their own units."""
    if not slopes:
        return (
            z,
            [Block(axes=axes, basis=np.ones((1, 1))) for axes in layout.axes[: len(levels)]],
            np.eye(len(layout.effect_of)),
        )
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

    blocks, to_effects = [], np.eye(len(layout.effect_of))
    for level, axes in zip(levels, layout.axes, strict=False):
        first = axes.start
        for block in level.blocks:
            # A QR factorisation makes the block's columns orthonormal over the rows.
            own = raw[:, [slopes.index(column) + 1 if column.parts else 0 for column in block]]
            upper = np.linalg.qr(root @ own).R
            if (lost := np.abs(upper.diagonal()) <= 1e-12 * np.abs(own).max(axis=0)).any():
                name = block[int(lost.argmax())].name
                raise InputError(f"The slope of '{name}' in '{level.name}' repeats its other effects. Remove it.")
            span = slice(first, first + len(block))
            to_effects[span, span] = np.linalg.inv(upper * np.sign(upper.diagonal())[:, None])
            blocks.append(Block(axes=span, basis=own @ to_effects[span, span]))
            first = span.stop
    return z, blocks, to_effects
