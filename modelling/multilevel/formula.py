"""lme4's formula language, parsed into a `Specification`. No part of the text is ever evaluated."""

import re
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.specification import (
    FUNCTIONS,
    OPERATIONS,
    SIGNS,
    Drift,
    RandomTerm,
    Specification,
    Term,
    Terms,
    Variable,
)

MAX_LENGTH = 20_000
MAX_DEPTH = 20
MAX_TERMS = 500
MAX_STEPS = 50

_TOKEN = re.compile(
    r"(?P<name>[^\W\d][\w.]*)|`(?P<quoted>(?:[^`\\]|\\.)+)`|(?P<number>[0-9]+(?:\.[0-9]+)?)|(?P<sign>\|\||\S)",
    re.DOTALL,
)


def parse_formula(text: str) -> Specification:
    """The model that `text` describes, with the default family and settings."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula is longer than {MAX_LENGTH:,} characters. Shorten it.")
    return _Parser(text).formula()


@dataclass
class _Sum:
    """What a stretch of the right-hand side adds to the model."""

    terms: list[Term] = field(default_factory=list)
    intercept: bool | None = None
    random: list[RandomTerm] = field(default_factory=list)
    offsets: list[Variable] = field(default_factory=list)
    smooths: list[Variable] = field(default_factory=list)
    drifts: list[Drift] = field(default_factory=list)

    @property
    def special(self) -> bool:
        """Whether it holds anything that can only be added."""
        return bool(self.random or self.offsets or self.smooths or self.drifts)

    @property
    def plain(self) -> bool:
        return self.intercept is None and not self.special

    def ordered(self, rank: dict[Variable, int]) -> Terms:
        """In R's order: main effects first, and the variables of a term by their `rank` in the formula."""
        terms = dict.fromkeys(tuple(sorted(set(term), key=rank.__getitem__)) for term in self.terms)
        return Terms(tuple(sorted(terms, key=len)), self.intercept is not False)


class _Parser:
    """Recursive descent. Each method reads one rule of the grammar."""

    def __init__(self, text: str) -> None:
        self.tokens = [(str(m.lastgroup), m[str(m.lastgroup)]) for m in _TOKEN.finditer(text)]
        self.tokens += [("end", "")] * 2
        self.at = 0
        self.depth = 0
        self.rank: dict[Variable, int] = {}

    def fail(self, wanted: str) -> NoReturn:
        kind, text = self.tokens[self.at]
        found = "ends" if kind == "end" else f"has '{text}'"
        raise InputError(
            f"The formula {found} where it needs {wanted}. Write it like goals ~ sa + (1 | season), "
            "with backticks round a name that holds spaces or signs."
        )

    def take(self, *signs: str) -> str:
        kind, text = self.tokens[self.at]
        if kind != "sign" or text not in signs:
            return ""
        self.at += 1
        self.depth += (text == "(") - (text == ")")
        if self.depth > MAX_DEPTH:
            raise InputError(f"The formula has brackets more than {MAX_DEPTH} deep. Simplify it.")
        return text

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            self.fail(f"'{sign}'")

    def call(self, *functions: str) -> str:
        kind, text = self.tokens[self.at]
        if kind != "name" or text not in functions or self.tokens[self.at + 1] != ("sign", "("):
            return ""
        self.at += 1
        self.expect("(")
        return text

    def column(self) -> str:
        kind, text = self.tokens[self.at]
        if kind not in ("name", "quoted"):
            self.fail("a column's name")
        self.at += 1
        if self.tokens[self.at] == ("sign", "("):
            raise InputError(
                f"A formula cannot use '{text}' here. Its functions are s, drift, offset, log, sqrt, scale, factor "
                "and I(x * z), with + - * / ^ inside them. For anything else, add a column to the table."
            )
        return text if kind == "name" else re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)

    def variable(self) -> Variable:
        function = self.call("I", *FUNCTIONS)
        if not function:
            return Variable(self.column())
        inner = self.argument()
        if "factor" in inner.steps:
            raise InputError(f"'{inner.name}' holds categories, so {function}() cannot apply to it. Remove one.")
        return inner if function == "I" else replace(inner, steps=(*inner.steps, function))

    def argument(self) -> Variable:
        """Arithmetic on at least one column, and the closing bracket."""
        inner = self.arithmetic()
        if isinstance(inner, str):
            self.fail("a column's name")
        self.expect(")")
        return inner

    def arithmetic(self, binding: int = 1) -> Variable | str:
        """Parts joined by signs that bind at least this tightly. A number is kept as its text."""
        if binding == SIGNS["^"]:
            return self.power()
        left = self.arithmetic(binding + 1)
        while sign := self.take(*(sign for sign in SIGNS if SIGNS[sign] == binding)):
            left = _combined(left, sign, self.arithmetic(binding + 1))
        return left

    def power(self) -> Variable | str:
        """As in R, -x^2 is -(x^2), and x^-1 is 1/x."""
        negative, base = self.take("-"), self.operand()
        if self.take("^"):
            below_zero, exponent = self.take("-"), self.operand()
            base = _combined(base, "^", _negated(exponent) if below_zero else exponent)
        return _negated(base) if negative else base

    def operand(self) -> Variable | str:
        kind, text = self.tokens[self.at]
        if kind == "number":
            self.at += 1
            return text
        if not self.take("("):
            return self.variable()
        inner = self.arithmetic()
        self.expect(")")
        return inner

    def formula(self) -> Specification:
        model = self.response()
        self.expect("~")
        right = self.sum()
        if self.tokens[self.at][0] != "end":
            self.fail("'+' or its end")
        return replace(
            model,
            fixed=right.ordered(self.rank),
            random=tuple(dict.fromkeys(right.random)),
            offsets=tuple(dict.fromkeys(right.offsets)),
            smooths=tuple(dict.fromkeys(right.smooths)),
            drifts=tuple(dict.fromkeys(right.drifts)),
        )

    def response(self) -> Specification:
        if not self.call("cbind"):
            return Specification(self.variable())
        successes = self.column()
        self.expect(",")
        second = self.column()
        out_of = self.take("-")
        if out_of and self.column() != successes:
            raise InputError("Write successes out of trials as cbind(successes, trials - successes).")
        self.expect(")")
        if out_of:
            return Specification(Variable(successes), trials=second)
        return Specification(Variable(successes), failures=second)

    def sum(self) -> _Sum:
        total = _Sum()
        sign = self.take("-") or "+"
        while sign:
            part = self.product()
            if part.intercept is not None:
                total.intercept = part.intercept == (sign == "+")
            if sign == "+":
                total.terms += part.terms
                total.random += part.random
                total.offsets += part.offsets
                total.smooths += part.smooths
                total.drifts += part.drifts
            elif part.special:
                raise InputError("A level, a curve or an offset cannot be subtracted. Leave it out of the formula.")
            else:
                removed = {frozenset(term) for term in part.terms}
                total.terms = [term for term in total.terms if frozenset(term) not in removed]
            _limit(len(total.terms) + len(total.random))
            sign = self.take("+", "-")
        return total

    def product(self) -> _Sum:
        left = self.interaction()
        while sign := self.take("*", "/"):
            right = self.interaction()
            if sign == "*":
                left = _Sum(left.terms + right.terms + _crossed(left, right))
            else:
                within = replace(left, terms=[Terms(tuple(left.terms)).variables])
                left = _Sum(left.terms + _crossed(within, right))
        return left

    def interaction(self) -> _Sum:
        left = self.order()
        while self.take(":"):
            left = _Sum(_crossed(left, self.order()))
        return left

    def order(self) -> _Sum:
        """(a + b + c)^2 is every term and their interactions of up to two."""
        base = self.atom()
        if not self.take("^"):
            return base
        kind, text = self.tokens[self.at]
        if kind != "number" or not text.isdigit() or not 1 <= float(text) <= MAX_TERMS:
            self.fail("a whole number from 1 up")
        self.at += 1
        if base.plain and len(base.terms) == 1:
            # R would drop the power without a word, and fit a straight line.
            name = ":".join(map(str, base.terms[0]))
            raise InputError(f"Outside I(), '^' joins several predictors. For a power, write I({name}^{text}).")
        whole = base
        for _ in range(min(int(text), max(len(base.terms), 2)) - 1):
            joined = {frozenset(term): term for term in whole.terms + _crossed(whole, base)}
            whole = _Sum(list(joined.values()))
        return whole

    def atom(self) -> _Sum:
        kind, text = self.tokens[self.at]
        if kind == "number" and text in ("0", "1"):
            self.at += 1
            return _Sum(intercept=text == "1")
        if self.call("offset"):
            return _Sum(offsets=[self.argument()])
        if self.call("s"):
            return _Sum(smooths=[self.argument()])
        if self.call("drift"):
            return self.drift()
        if not self.take("("):
            variable = self.variable()
            self.rank.setdefault(variable, len(self.rank))
            return _Sum([(variable,)])
        inner = self.sum()
        if bar := self.take("|", "||"):
            inner = self.levels(inner, correlated=bar == "|")
        self.expect(")")
        return inner

    def levels(self, inner: _Sum, correlated: bool) -> _Sum:
        effects, groups = inner.ordered(self.rank), self.groups()
        if inner.special or not (effects.terms or effects.intercept):
            raise InputError("Before '|' a level takes 1 and its random slopes, as in (1 + sa | season).")
        return _Sum(random=[RandomTerm(group, effects, correlated) for group in groups])

    def drift(self) -> _Sum:
        time = self.column()
        groups = self.groups() if self.take("|") else [()]
        self.expect(")")
        if any(time in group for group in groups):
            raise InputError(f"'{time}' cannot be both the time and the unit. Write it like drift(season | athlete).")
        return _Sum(drifts=[Drift(time, group) for group in groups])

    def groups(self) -> list[tuple[str, ...]]:
        """What follows '|': the columns of each grouping."""
        groups = self.product()
        if not groups.plain or any(v.steps not in ((), ("factor",)) for t in groups.terms for v in t):
            raise InputError("After '|' a level takes columns alone, as in (1 | league/season).")
        return [tuple(variable.column for variable in term) for term in groups.terms]


def _combined(left: Variable | str, sign: str, right: Variable | str) -> Variable | str:
    """One step of arithmetic. It is recorded, and done only when there are rows to do it on."""
    for part in (left, right):
        if isinstance(part, Variable) and "factor" in part.steps:
            raise InputError(f"'{part.name}' holds categories, so '{sign}' cannot apply to it. Remove factor().")
        if isinstance(part, Variable) and len(part.steps) > MAX_STEPS:
            raise InputError(f"The formula has over {MAX_STEPS} steps of arithmetic in a row. Add a column instead.")
    if isinstance(left, str):
        return (
            _constant(left, sign, right)
            if isinstance(right, str)
            else replace(right, steps=(*right.steps, left + sign))
        )
    if isinstance(right, str):
        return replace(left, steps=(*left.steps, sign + right))
    return replace(left, steps=(*left.steps, sign), operands=(*left.operands, right))


def _constant(left: str, sign: str, right: str) -> str:
    """Two numbers as one, for the likes of x^(1/3)."""
    with np.errstate(all="ignore"):
        value = OPERATIONS[sign](float(left), float(right))
    if not np.isfinite(value):
        raise InputError(f"The formula has {left} {sign} {right}, which is not a number. Correct it.")
    return np.format_float_positional(value, trim="-")


def _negated(part: Variable | str) -> Variable | str:
    return _combined("0", "-", part)


def _crossed(left: _Sum, right: _Sum) -> list[Term]:
    if not (left.plain and right.plain and all(left.terms)):
        raise InputError("Only predictors can be joined by ':', '*' or '/'. Add levels, curves and offsets with '+'.")
    _limit(len(left.terms) * len(right.terms))
    return [tuple(dict.fromkeys(a + b)) for a in left.terms for b in right.terms]


def _limit(terms: int) -> None:
    if terms > MAX_TERMS:
        raise InputError(f"The formula expands to more than {MAX_TERMS} terms. Use fewer interactions.")
