"""An expression's text as a tree."""

import re
from dataclasses import dataclass

from modelling.errors import InputError
from modelling.wording.measures import Measure

_LONGEST = 1_000  # characters
_DEEPEST = 40  # brackets and signs inside one another
_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<time>\d+(?::\d\d){{1,2}}(?:\.\d+)?)
      | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.]))
      | (?P<name>{_NAME})
      | `(?P<quoted>(?:[^`]|``)+)`
      | ["“](?P<text>[^"”]*)["”] | '(?P<text2>[^']*)'
      | (?P<sign><=|>=|==|!=|<>|\*\*|[-+*/^&<>=(),×÷−])
    )""",
    re.VERBOSE,
)
_SPELLINGS = {"==": "=", "<>": "!=", "**": "^", "×": "*", "÷": "/", "−": "-"}
_WORDS = ("and", "or", "not")
# How tightly each sign binds.
_BINDING = {
    "or": 1,
    "and": 2,
    "=": 4,
    "!=": 4,
    "<": 4,
    "<=": 4,
    ">": 4,
    ">=": 4,
    "&": 5,
    "+": 6,
    "-": 6,
    "*": 7,
    "/": 7,
    "^": 9,
}
_PREFIXES = {"not": 3, "-": 8, "+": 8}


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Constant:
    value: float | str
    is_time: bool = False


@dataclass(frozen=True)
class Call:
    """A function or a sign, and what it works on."""

    name: str
    arguments: tuple["Node", ...]


Node = Column | Constant | Call
_Token = Column | Constant | str


def parse(text: str) -> Node:
    if len(text) > _LONGEST:
        raise InputError(f"The expression is over {_LONGEST:,} characters long. Build it up in several columns.")
    parser = _Parser(_tokens(text.strip().removeprefix("=").strip()))
    tree = parser.expression(binding=0, depth=0)
    if parser.tokens:
        raise InputError(
            f"The expression should end before {_shown(parser.tokens[0])}. Check for a missing sign or bracket, "
            "and put a name with spaces between backticks, as in `home goals`."
        )
    return tree


def columns_used(node: Node) -> tuple[str, ...]:
    if isinstance(node, Column):
        return (node.name,)
    if isinstance(node, Constant):
        return ()
    return tuple(name for argument in node.arguments for name in columns_used(argument))


def written(column: str) -> str:
    """A column's name as it is typed in an expression."""
    if re.fullmatch(_NAME, column) and column.lower() not in _WORDS:
        return column
    return "`" + column.replace("`", "``") + "`"


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    at = 0
    while at < len(text):
        found = _TOKEN.match(text, at)
        if not found:
            raise InputError(
                f"The expression cannot be read from '{text[at:].strip()[:20]}'. Use columns, numbers and "
                "+ - * / ^, and put an unusual name between backticks, as in `500 m`."
            )
        at, kind = found.end(), found.lastgroup or ""
        word = found[kind]
        if kind == "time":
            tokens.append(Constant(Measure(name="time", unit="time").parse(word), is_time=True))
        elif kind == "number":
            tokens.append(Constant(float(word)))
        elif kind in ("text", "text2"):
            tokens.append(Constant(word))
        elif kind == "sign":
            tokens.append(_SPELLINGS.get(word, word))
        elif kind == "name" and word.lower() in _WORDS:
            tokens.append(word.lower())
        else:
            tokens.append(Column(word.replace("``", "`")))
    if len(tokens) > 300:
        raise InputError("The expression has over 300 parts. Build it up in several columns.")
    return tokens


def _shown(token: _Token) -> str:
    if isinstance(token, Column):
        return f"'{token.name}'"
    if isinstance(token, Constant):
        return f"'{token.value}'" if isinstance(token.value, str) else f"{token.value:g}"
    return f"'{token}'"


class _Parser:
    """Precedence climbing: `expression` takes tokens for as long as their signs bind tighter than `binding`."""

    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens = tokens

    def expression(self, binding: int, depth: int) -> Node:
        if depth > _DEEPEST:
            raise InputError("The expression has too many brackets inside one another. Build it up in several columns.")
        left, compared = self._operand(depth), False
        while self.tokens and isinstance(sign := self.tokens[0], str) and _BINDING.get(sign, 0) > binding:
            if compared and _BINDING[sign] == _BINDING["="]:
                raise InputError("Compare two things at a time, as in age >= 18 and age < 23.")
            compared = _BINDING[sign] == _BINDING["="]
            self.tokens.pop(0)
            onward = _BINDING[sign] - 1 if sign == "^" else _BINDING[sign]  # 2^3^2 is 2^(3^2)
            left = Call(sign, (left, self.expression(onward, depth + 1)))
        return left

    def _operand(self, depth: int) -> Node:
        if not self.tokens:
            raise InputError("The expression stops short. Finish it, as in 6*goals + behinds.")
        token = self.tokens.pop(0)
        if isinstance(token, Column) and self._take("("):
            arguments = [self.expression(0, depth + 1)]
            while self._take(","):
                arguments.append(self.expression(0, depth + 1))
            self._close()
            return Call(token.name.lower(), tuple(arguments))
        if not isinstance(token, str):
            return token
        if token == "(":
            inner = self.expression(0, depth + 1)
            self._close()
            return inner
        if token in _PREFIXES:
            inner = self.expression(_PREFIXES[token], depth + 1)
            return inner if token == "+" else Call("negative" if token == "-" else token, (inner,))
        raise InputError(f"The expression has {_shown(token)} where a column or a number belongs. Check that part.")

    def _take(self, sign: str) -> bool:
        if self.tokens and self.tokens[0] == sign:
            self.tokens.pop(0)
            return True
        return False

    def _close(self) -> None:
        if not self._take(")"):
            raise InputError("A bracket in the expression is not closed. Add the ')'.")
