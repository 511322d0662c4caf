"""An expression's value in each row of a table. It is missing wherever a part that it needs is missing."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import labels_of
from modelling.roles.meaning import written_score
from modelling.roles.winners import wins_in
from modelling.tables.attrs import units_of
from modelling.tables.expressions.syntax import Call, Column, Constant, Node
from modelling.wording.phrases import quoted

FUNCTIONS = {
    "age": "age(born, date)",
    "year": "year(date)",
    "month": "month(date)",
    "if": "if(test, then, otherwise)",
    "missing": "missing(x)",
    "fill": "fill(x, instead)",
    "min": "min(a, b, …)",
    "max": "max(a, b, …)",
    "round": "round(x, places)",
    "floor": "floor(x)",
    "abs": "abs(x)",
    "log": "log(x)",
    "exp": "exp(x)",
    "sqrt": "sqrt(x)",
    "piece": 'piece(label, "-", 1)',
    "score": "score(result, 1)",
    "wins": "wins(result, side, opponent)",
}
"""How each function is written."""

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "floor": np.floor,
    "abs": np.abs,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
}
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NO_ANSWER = {"/": "nothing can be divided by zero", "log": "zero or less has no log", "sqrt": "a negative has no root"}
_WHOLE = 2.0**53  # a larger number has no fraction to round
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Result:
    values: pd.Series
    unit: str = ""  # "time", "share" or none
    source: str = ""  # the column that it is, for messages
    gaps: list[tuple[str, int]] = field(default_factory=list)  # why some rows have no answer, and how many

    @property
    def kind(self) -> str:
        return {"O": "label", "M": "date"}.get(self.values.dtype.kind, "number")


def evaluate(node: Node, table: pd.DataFrame) -> Result:
    evaluator = _Evaluator(table)
    result = evaluator.value(node)
    return Result(result.values, result.unit, gaps=list(evaluator.gaps.items()))


class _Evaluator:
    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.gaps: dict[str, int] = {}

    def value(self, node: Node) -> Result:
        if isinstance(node, Column):
            column = self.table[node.name]
            values = column if column.dtype.kind in "OM" else column.astype(float)
            return Result(values, units_of(self.table).get(node.name, ""), source=node.name)
        if isinstance(node, Constant):
            return Result(pd.Series(node.value, index=self.table.index), "time" if node.is_time else "")
        if node.name not in (*FUNCTIONS, *_ARITHMETIC, *_COMPARISONS, "and", "or", "not", "&"):
            raise InputError(f"'{node.name}' is not a function. Choose from {quoted(FUNCTIONS, len(FUNCTIONS))}.")
        parts = [self.value(argument) for argument in node.arguments]
        if node.name in ("+", "-") and parts[0].kind == "date":
            return _date_arithmetic(node.name, *parts)
        if node.name in _ARITHMETIC:
            return self._arithmetic(node.name, parts)
        if node.name in _COMPARISONS:
            return _compared(node.name, *parts)
        if node.name in ("and", "or", "not"):
            return _logic(node.name, parts)
        if node.name == "&":
            return Result(labels_of(parts[0].values) + labels_of(parts[1].values))
        return _function(node, parts)

    def _arithmetic(self, name: str, parts: list[Result]) -> Result:
        _require(name, parts, *["number"] * (1 if name.isalpha() else 2))
        with np.errstate(all="ignore"):
            values = _ARITHMETIC[name](*(part.values for part in parts))
        answered = np.isfinite(values)
        if unanswered := int((_all_known(parts) & ~answered).sum()):
            cause = _NO_ANSWER.get(name, "the result is too large or not a real number")
            self.gaps[cause] = self.gaps.get(cause, 0) + unanswered
        return Result(values.where(answered), _unit_after(name, [part.unit for part in parts]))


def _unit_after(name: str, units: list[str]) -> str:
    """A sum of times is a time, and so is a time scaled by a number. One time over another is a plain number."""
    if name in ("+", "-"):
        return "time" if "time" in units else min(units)
    if name in ("negative", "abs", "floor"):
        return units[0]
    if name in ("*", "/") and units[0] == "time" and units[1] != "time":
        return "time"
    if name == "*" and units[1] == "time" and units[0] != "time":
        return "time"
    return ""


def _date_arithmetic(sign: str, date: Result, other: Result) -> Result:
    """One date less another is a number of days, and a number added to a date is days."""
    if sign == "-" and other.kind == "date":
        return Result(pd.to_timedelta(date.values - other.values) / _DAY)
    _require(sign, [other], "number")
    days = other.values if sign == "+" else -other.values
    return Result((date.values + pd.to_timedelta(days.where(days.abs() < 50_000), unit="D")).dt.as_unit("us"))


def _compared(sign: str, left: Result, right: Result) -> Result:
    if left.kind == "date" and right.kind == "label" and not right.source:
        right = Result(pd.to_datetime(right.values, format="%Y-%m-%d", errors="coerce"))
        if right.values.isna().all():
            raise InputError('Write a date in the expression as "2024-01-31".')
    _require(sign, [right], left.kind)
    holds = _COMPARISONS[sign](left.values, right.values)
    return Result(holds.astype(float).where(_all_known([left, right])))


def _logic(word: str, parts: list[Result]) -> Result:
    """One true part settles "or", and one false part settles "and", even if the other is missing."""
    _require(word, parts, *["number"] * len(parts))
    truths = [(part.values != 0).astype("boolean").mask(part.values.isna()) for part in parts]
    if word == "not":
        return Result((~truths[0]).astype(float))
    return Result((truths[0] & truths[1] if word == "and" else truths[0] | truths[1]).astype(float))


def _function(call: Call, parts: list[Result]) -> Result:
    name, first, last = call.name, parts[0], parts[-1]
    if name == "age":
        _require(name, parts, "date", "date")
        return Result(_years_between(first.values, last.values))
    if name in ("year", "month"):
        _require(name, parts, "date")
        return Result((first.values.dt.year if name == "year" else first.values.dt.month).astype(float))
    if name == "if":
        _require(name, parts, "number", last.kind, last.kind)
        chosen = parts[1].values.where(first.values != 0, last.values)
        return Result(chosen.where(first.values.notna()), parts[1].unit or last.unit)
    if name == "missing":
        _require(name, parts, first.kind)
        return Result(first.values.isna().astype(float))
    if name == "fill":
        _require(name, parts, first.kind, first.kind)
        return Result(first.values.fillna(last.values), first.unit)
    if name in ("min", "max"):
        _require(name, parts, *["number"] * max(len(parts), 2))
        columns = pd.concat([part.values for part in parts], axis=1, ignore_index=True)
        values = columns.min(axis=1, skipna=False) if name == "min" else columns.max(axis=1, skipna=False)
        return Result(values, first.unit or last.unit)
    if name == "round":
        _require(name, parts, *["number"] * min(len(parts), 2))
        scale = 10.0 ** (_whole_number(call, 1) if len(parts) == 2 else 0)
        size = first.values.abs()
        halves_up = np.floor((size.clip(upper=_WHOLE) * scale).round(9) + 0.5) / scale  # as a spreadsheet rounds
        return Result(halves_up.mask(size > _WHOLE, size) * np.sign(first.values), first.unit)
    if name == "wins":
        _require(name, parts, "label", "label", "label")
        return Result(wins_in(*(part.values for part in parts)))
    if name == "score":
        _require(name, parts, "label", "number")
        if _whole_number(call, 1) < 1:
            raise InputError(f"Write it as {FUNCTIONS[name]}, with 1 for the first side's score and 2 for the other's.")
        return Result(written_score(first.values.astype("str"), _whole_number(call, 1) - 1))
    _require(name, parts, "label", "label", "number")
    separator = call.arguments[1]
    if not isinstance(separator, Constant) or not separator.value or _whole_number(call, 2) < 1:
        raise InputError(f"Write it as {FUNCTIONS[name]}, counting the pieces from 1.")
    codes, labels = pd.factorize(first.values)
    place = _whole_number(call, 2) - 1
    split = (label.split(str(separator.value)) for label in labels)
    pieces = pd.array([parts[place].strip() if place < len(parts) else None for parts in split], dtype="str")
    return Result(pd.Series(pieces.take(codes, allow_fill=True)))


def _years_between(born: pd.Series, day: pd.Series) -> pd.Series:
    """Whole years at the last birthday, plus the share of the year since."""

    def on_calendar(dates: pd.Series) -> pd.Series:
        # Every year is given a 29 February, so that a birthday has the same place in each.
        skipped = (dates.dt.month > 2) & ~dates.dt.is_leap_year
        return 366.0 * dates.dt.year + dates.dt.day_of_year + skipped.astype(int)

    return (on_calendar(day) - on_calendar(born)) / 366


def _whole_number(call: Call, place: int) -> int:
    node = call.arguments[place]
    if not isinstance(node, Constant) or node.value not in range(16):
        raise InputError(f"Write it as {FUNCTIONS[call.name]}, with a whole number from 0 to 15.")
    return int(node.value)


def _all_known(parts: list[Result]) -> pd.Series:
    return reduce(operator.and_, (part.values.notna() for part in parts))


def _require(name: str, parts: list[Result], *kinds: str) -> None:
    if len(parts) != len(kinds):
        raise InputError(f"'{name}' has the wrong number of parts. Write it as {FUNCTIONS.get(name, name)}.")
    for part, kind in zip(parts, kinds, strict=True):
        if part.kind != kind and part.source:
            raise InputError(f"'{name}' needs {kind}s in '{part.source}'. Change that column's type, or use another.")
        if part.kind != kind:
            raise InputError(f"'{name}' needs a {kind} where the expression gives it a {part.kind}. Check that part.")
