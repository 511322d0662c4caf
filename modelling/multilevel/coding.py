"""From a table's columns to numbers: transforms, treatment coding and interactions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import cast

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_numeric_dtype

from modelling.errors import InputError, require_columns
from modelling.labels import INTERCEPT, label_text
from modelling.multilevel.specification import OPERATIONS, Term, Terms, Variable
from modelling.multilevel.time_reading import TimeUnit, read_times
from modelling.numerics import Floats, Ints, Mask
from modelling.wording.phrases import quoted

MAX_COEFFICIENTS = 500
_LOGICAL = ["FALSE", "TRUE"]


class Source:
    """Some columns of a table, each converted once, on the rows chosen with `keep`."""

    def __init__(self, table: pd.DataFrame, columns: Sequence[str]) -> None:
        require_columns(table, columns)
        self.size = len(table)
        self.rows: Ints | slice = slice(None)
        self.series: dict[str, pd.Series] = {}
        self._numbers: dict[str, Floats] = {}  # for every row of the columns that hold numbers
        self._labels: dict[str, tuple[Ints, pd.Index]] = {}
        self._logical: set[str] = set()
        for column in columns:
            self._read(column, table[column])

    def _read(self, column: str, series: pd.Series) -> None:
        dtype = series.dtype
        if isinstance(dtype, np.dtype) and dtype.kind == "O":
            # A database gives its numbers as decimals, which pandas leaves as objects.
            series = series.astype(float) if infer_dtype(series) == "decimal" else series.infer_objects()
            dtype = series.dtype
        self.series[column] = series
        if dtype.kind == "b":
            self._logical.add(column)
        # NumPy's own numbers need none of the slower conversions.
        if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
            self._numbers[column] = np.asarray(series.values, dtype=float)
        elif dtype.kind == "m":
            self._numbers[column] = series.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
        elif is_numeric_dtype(dtype):
            self._numbers[column] = series.to_numpy(dtype=float, na_value=np.nan)

    def keep(self, rows: Mask) -> None:
        self.size = int(np.count_nonzero(rows))
        self.rows = slice(None) if self.size == len(rows) else np.flatnonzero(rows)

    def is_numeric(self, column: str) -> bool:
        return column in self._numbers

    def is_logical(self, column: str) -> bool:
        return column in self._logical

    def missing(self, column: str) -> Mask:
        if self.is_numeric(column):
            return np.isnan(self._numbers[column])
        return self._all_labels(column)[0] < 0

    def numbers(self, column: str) -> Floats:
        if not self.is_numeric(column):
            example = next(iter(self.series[column].dropna()), "")
            raise InputError(f"'{column}' must hold numbers here, but holds '{example}'. Change its type.")
        return self._numbers[column][self.rows]

    def times(self, column: str, like: TimeUnit | None = None) -> tuple[Floats, TimeUnit]:
        """The column as time, and its unit. `like` is the unit that the fitted rows had."""
        times, unit = read_times(self.series[column].iloc[self.rows])
        if like is not None and (unit == "day") != (like == "day") and not np.isnan(times).all():
            kind = "dates" if like == "day" else "numbers or seasons"
            raise InputError(f"'{column}' held {kind} when the model was fitted. Give it {kind} here too.")
        return times, unit

    def labels(self, column: str) -> tuple[Ints, pd.Index]:
        """Each row's code (−1 if missing), and the values that the codes stand for."""
        codes, values = self._all_labels(column)
        return codes[self.rows], values

    def _all_labels(self, column: str) -> tuple[Ints, pd.Index]:
        if column not in self._labels:
            try:
                codes, values = self.series[column].factorize()
            except TypeError as error:
                raise InputError(f"'{column}' holds lists, not single values. Choose another column.") from error
            if values.dtype == object:
                # Tables that were stacked may hold one label in two types, as 308 and "308".
                same, texts = pd.factorize(np.array([label_text(value) for value in values], dtype=object))
                if len(texts) < len(values):
                    codes, values = np.append(same, -1)[codes], pd.Index(texts)
            self._labels[column] = codes, cast(pd.Index, values)
        return self._labels[column]


class Coding:
    """How one variable becomes numbers. It is learnt from the fitted rows and reused for new ones."""

    def __init__(self, variable: Variable, source: Source, curved: bool = False) -> None:
        """A `curved` variable is always a number, and may be a date or a season."""
        self.variable = variable
        self.time_unit: TimeUnit | None = None
        self.labels: list[str] | None = None
        self._scalings: dict[int, tuple[float, float]] = {}
        self._operands = [Coding(operand, source) for operand in variable.operands]
        column = variable.column
        self.logical = not variable.steps and source.is_logical(column)
        if curved and "factor" in variable.steps:
            raise InputError(f"'{variable.name}' holds categories, so it cannot make a curve. Remove factor() or s().")
        if curved and not source.is_numeric(column):
            self.time_unit = source.times(column)[1]
        elif variable.steps == ("factor",) or not (variable.steps or source.is_numeric(column)):
            if not variable.steps and is_datetime64_any_dtype(source.series[column].dtype):
                raise InputError(f"'{column}' holds dates. Use s({variable}) for a trend, or make it a level.")
            codes, values = source.labels(column)
            values = values[np.bincount(codes, minlength=len(values)) > 0]
            if len(values) > MAX_COEFFICIENTS:
                raise InputError(f"'{column}' has {len(values):,} labels, too many for a predictor. Make it a level.")
            ordered = values.sort_values() if values.dtype != object else sorted(values, key=str)
            self.labels = list(dict.fromkeys(label_text(value) for value in ordered))
        elif "factor" in variable.steps:
            raise InputError(f"factor() takes a column as it is. Add a column for '{variable.name}'.")

    def numbers(self, source: Source) -> Floats:
        result = self._computed(source)
        if not np.isfinite(result @ result):
            inputs = {column: self._read(column, source) for column in self.variable.columns}
            bad = ~(np.abs(result) < 1e140) & ~np.isnan(list(inputs.values())).any(axis=0)
            if bad.any():
                where = " and ".join(f"'{column}' is {values[bad][0]:g}" for column, values in inputs.items())
                raise InputError(
                    f"'{self.variable.name}' has no usable value where {where} ({bad.sum():,} of the rows). "
                    "Correct those rows or filter them out."
                )
        return result

    def _read(self, column: str, source: Source) -> Floats:
        if self.time_unit is not None and column == self.variable.column:
            return source.times(column, self.time_unit)[0]
        return source.numbers(column)

    def _computed(self, source: Source) -> Floats:
        result, operands = self._read(self.variable.column, source), iter(self._operands)
        for i, step in enumerate(self.variable.steps):
            if step == "scale":
                if i not in self._scalings:
                    self._scalings[i] = result.mean(), result.std(ddof=1) or 1.0
                result = (result - self._scalings[i][0]) / self._scalings[i][1]
            elif step in ("log", "sqrt"):
                result = np.log(result) if step == "log" else np.sqrt(result)
            elif step in OPERATIONS:
                result = OPERATIONS[step](result, next(operands)._computed(source))
            elif step[-1] in OPERATIONS:
                result = OPERATIONS[step[-1]](float(step[:-1]), result)
            else:
                result = OPERATIONS[step[0]](result, float(step[1:]))
        return result

    def places(self, source: Source) -> Ints:
        """Each row's position in `labels`, or −1 where it has no label."""
        assert self.labels is not None
        codes, values = source.labels(self.variable.column)
        texts = [label_text(value) for value in values]
        places = np.append(pd.Index(self.labels).get_indexer(pd.Index(texts)), -1)[codes]
        if (unknown := (places < 0) & (codes >= 0)).any():
            raise InputError(
                f"'{self.variable.column}' holds '{texts[codes[unknown][0]]}', which the model has not seen. "
                f"Use one of {quoted(self.labels)}."
            )
        return places

    def indicators(self, source: Source) -> Floats:
        """(label, row): 1 where the row has that label, and NaN where it has none. False and true are labels too."""
        if self.labels is None:
            return np.array([1 - self.numbers(source), self.numbers(source)])
        places = self.places(source)
        indicators = (places == np.arange(len(self.labels))[:, None]).astype(float)
        indicators[:, places < 0] = np.nan
        return indicators


@dataclass(frozen=True)
class Column:
    """One column of a design matrix: a product of variables, each with a label if it is categorical."""

    parts: tuple[tuple[Variable, int | None], ...]
    name: str

    @property
    def term(self) -> Term:
        return tuple(variable for variable, _ in self.parts)


def expand(terms: Terms, codings: dict[Variable, Coding]) -> list[Column]:
    """The columns of `terms`, as R makes them: a category loses its first label when an earlier term covers it.

    True and false are the number 1 or 0 where the first would be lost, and otherwise get a column each.
    """
    columns = [Column((), INTERCEPT)] if terms.intercept else []
    covered: list[frozenset[Variable]] = [frozenset()] if terms.intercept else []
    constant = terms.intercept
    for term in terms.terms:
        choices: list[Sequence[int | None]] = []
        for variable in term:
            labels, rest = codings[variable].labels, frozenset(term) - {variable}
            contrast = any(rest <= earlier for earlier in covered) if rest else constant
            if codings[variable].logical and not contrast:
                labels = _LOGICAL
            constant |= labels is not None and not rest
            choices.append([None] if labels is None else range(1 if contrast else 0, len(labels)))
        if len(columns) + prod(map(len, choices)) > MAX_COEFFICIENTS:
            raise InputError(
                f"With {quoted(v.column for v in term)} the model has over {MAX_COEFFICIENTS} coefficients. "
                "Make the column with many labels a level."
            )
        covered.append(frozenset(term))
        for backwards in product(*choices[::-1]):
            parts = tuple(zip(term, backwards[::-1], strict=True))
            names = [v.name + ("" if i is None else (codings[v].labels or _LOGICAL)[i]) for v, i in parts]
            columns.append(Column(parts, ":".join(names)))
    return columns


def matrix(
    columns: Sequence[Column], codings: dict[Variable, Coding], source: Source, order: Ints | slice = slice(None)
) -> Floats:
    """(column, row), with the rows in `order`."""
    values: dict[tuple[Variable, bool], Floats] = {}
    result = np.empty((len(columns), source.size))
    for row, column in zip(result, columns, strict=True):
        factors = []
        for variable, label in column.parts:
            key = variable, label is None
            if key not in values:
                coding = codings[variable]
                coded = coding.numbers(source) if label is None else coding.indicators(source)
                values[key] = coded if isinstance(order, slice) else coded.take(order, axis=-1, mode="clip")
            factors.append(values[key] if label is None else values[key][label])
        row[:] = prod(factors[1:], start=factors[0]) if factors else 1
    return result
