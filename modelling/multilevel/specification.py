"""What a multilevel model is, apart from any data. Widgets build one and formulas parse into one."""

import re
from dataclasses import dataclass

FUNCTIONS = ("log", "sqrt", "scale", "factor")


def backticked(column: str) -> str:
    """A column's name as a formula spells it."""
    if re.fullmatch(r"[^\W\d][\w.]*", column):
        return column
    return "`" + column.replace("\\", "\\\\").replace("`", "\\`") + "`"


@dataclass(frozen=True)
class Variable:
    """A column and the steps applied to it, innermost first: a function, "^2" or "+1"."""

    column: str
    steps: tuple[str, ...] = ()

    def _spelt(self, text: str) -> str:
        for step, outer in zip(self.steps, (*self.steps[1:], ""), strict=False):
            if step in FUNCTIONS:
                text = f"{step}({text})"
            else:
                text += step if step[0] == "^" else f" {step[0]} {step[1:]}"
                text = text if outer in FUNCTIONS else f"I({text})"
        return text

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that it reads."""
        return (self.column,)

    @property
    def name(self) -> str:
        """As result tables show it."""
        return self._spelt(self.column)

    def __str__(self) -> str:
        return self._spelt(backticked(self.column))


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
