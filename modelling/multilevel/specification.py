"""What a multilevel model is, apart from any data. Widgets build one and formulas parse into one."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

FUNCTIONS = ("log", "sqrt", "scale", "factor")
SIGNS = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}  # how tightly each binds
OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_ATOM = 4


def backticked(column: str) -> str:
    """A column's name as a formula spells it."""
    if re.fullmatch(r"[^\W\d][\w.]*", column):
        return column
    return "`" + column.replace("\\", "\\\\").replace("`", "\\`") + "`"


@dataclass(frozen=True)
class Variable:
    """A column and the steps applied to it, innermost first.

    A step is a function; a sign and a number, as "^2" or "/90"; a number and a sign, as "1-" for one less the
    value; or a sign alone, which takes the next of `operands`.
    """

    column: str
    steps: tuple[str, ...] = ()
    operands: tuple["Variable", ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that it reads."""
        return tuple(dict.fromkeys([self.column, *(column for other in self.operands for column in other.columns)]))

    @property
    def name(self) -> str:
        """As result tables show it."""
        return self._whole(str)

    def __str__(self) -> str:
        return self._whole(backticked)

    def _whole(self, quote: Callable[[str], str]) -> str:
        text, binding = self._spelt(quote)
        return text if binding == _ATOM else f"I({text})"

    def _spelt(self, quote: Callable[[str], str]) -> tuple[str, int]:
        """The arithmetic, and how tightly its last sign binds."""
        own, operands = (quote(self.column), _ATOM), iter(self.operands)
        for step in self.steps:
            if step in FUNCTIONS:
                own = f"{step}({own[0]})", _ATOM
            elif step == "0-":
                own = (f"-{own[0]}" if own[1] >= SIGNS["^"] else f"-({own[0]})"), SIGNS["-"]
            elif step in SIGNS:
                own = _joined(own, step, next(operands)._spelt(quote))
            elif step[-1] in SIGNS:
                own = _joined(_number(step[:-1]), step[-1], own)
            else:
                own = _joined(own, step[0], _number(step[1:]))
        return own


def _number(text: str) -> tuple[str, int]:
    return (f"({text})" if text.startswith("-") else text), _ATOM


def _joined(left: tuple[str, int], sign: str, right: tuple[str, int]) -> tuple[str, int]:
    """Two parts and a sign, with the brackets that they need, spaced as R prints them."""
    binding = SIGNS[sign]
    first = f"({left[0]})" if left[1] < binding or left[1] == binding == SIGNS["^"] else left[0]
    second = f"({right[0]})" if right[1] <= binding else right[0]
    return (f"{first}{sign}{second}" if sign in "/^" else f"{first} {sign} {second}"), binding


Term = tuple[Variable, ...]
"""One variable, or the interaction of several."""


def term_name(term: Term) -> str:
    """As result tables show it."""
    return ":".join(variable.name for variable in term)


@dataclass(frozen=True)
class Terms:
    """A sum of terms, with or without an intercept."""

    terms: tuple[Term, ...] = ()
    intercept: bool = True

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    def __str__(self) -> str:
        return " + ".join(["1" if self.intercept else "0", *(":".join(map(str, t)) for t in self.terms)])


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary between the units named by the `group` columns together."""

    group: tuple[str, ...]
    effects: Terms = Terms()
    correlated: bool = True

    @property
    def name(self) -> str:
        return ":".join(self.group)

    def __str__(self) -> str:
        bar = "|" if self.correlated else "||"
        return f"({self.effects} {bar} {':'.join(map(backticked, self.group))})"


@dataclass(frozen=True)
class Drift:
    """A level that wanders through `time`: one path for each unit of `group`, or with no group one for all rows."""

    time: str
    group: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """As result tables show it, and as `levels=` names it."""
        if self.group:
            return f"drift({self.time} | {':'.join(self.group)})"
        return f"drift({self.time})"

    def __str__(self) -> str:
        return Drift(backticked(self.time), tuple(map(backticked, self.group))).name


@dataclass(frozen=True)
class Specification:
    """A whole model. `str` gives its formula."""

    response: Variable
    fixed: Terms = Terms()
    random: tuple[RandomTerm, ...] = ()
    offsets: tuple[Variable, ...] = ()
    trials: str | None = None
    failures: str | None = None
    family: str = "poisson"
    quadrature: int | str = "auto"
    reml: bool = True
    smooths: tuple[Variable, ...] = ()  # the x of each s(x), whose straight part need not be in `fixed`
    drifts: tuple[Drift, ...] = ()
    zero_inflated: bool = False

    @property
    def predictors(self) -> tuple[Variable, ...]:
        """Every variable with a curve, or a fixed or a random slope."""
        slopes = (variable for term in self.random for variable in term.effects.variables)
        return tuple(dict.fromkeys((*self.fixed.variables, *self.smooths, *slopes)))

    @property
    def group_columns(self) -> tuple[str, ...]:
        groups = [term.group for term in self.random] + [drift.group for drift in self.drifts]
        return tuple(dict.fromkeys(column for group in groups for column in group))

    @property
    def time_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(drift.time for drift in self.drifts))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that the model reads."""
        variables = (self.response, *self.predictors, *self.offsets)
        counts = [column for column in (self.trials, self.failures) if column is not None]
        read = [column for variable in variables for column in variable.columns]
        return tuple(dict.fromkeys((*read, *counts, *self.group_columns, *self.time_columns)))

    def __str__(self) -> str:
        left = str(self.response)
        if self.trials is not None:
            left = f"cbind({left}, {backticked(self.trials)} - {left})"
        elif self.failures is not None:
            left = f"cbind({left}, {backticked(self.failures)})"
        fixed = " + ".join([str(self.fixed), *(f"s({variable})" for variable in self.smooths)]).removeprefix("1 + ")
        offsets = [f"offset({offset})" for offset in self.offsets]
        right = [fixed, *offsets, *map(str, self.random), *map(str, self.drifts)]
        return f"{left} ~ {' + '.join(right)}"
