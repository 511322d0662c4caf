"""How a model's columns, its response and its effects are said, in the names and units that the roles give."""

import re
from dataclasses import dataclass, replace

from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Specification
from modelling.roles.meaning import Roles
from modelling.wording.measures import Measure


def level_words(roles: Roles, group: tuple[str, ...]) -> str:
    """("league", "season") as "league season"."""
    return " ".join(_unit_noun(roles, column) for column in group)


def _unit_noun(roles: Roles, column: str) -> str:
    """What one label of a column is. Its own name says so, unless that is only "name", "home" or the like."""
    name = roles.name(column)
    if column not in (roles.who, roles.against):
        return name
    if roles.row == "match" and roles.home_first and not re.search("team|side|club", name, re.IGNORECASE):
        return "home side" if column == roles.who else "away side"
    noun = re.sub(r"(?i)(^| )(full |last |sur)?name$", "", name)
    return noun or {"result": "athlete", "match": "team", "side": "team"}.get(roles.row, "competitor")


def option(roles: Roles, column: str) -> str:
    """A column in a list of choices: its name, and its meaning where that is not plain."""
    name = roles.name(column)
    if name.casefold() == column.replace("_", " ").casefold():
        return column
    return f"{column} ({name})"


def described(model: Specification) -> str:
    """The formula and everything else that tells one model from another."""
    family = FAMILIES[model.family]
    parts = [f"zero-inflated {family.title}" if model.zero_inflated else family.title]
    if family.has_reml and not model.reml:
        parts.append("maximum likelihood")
    if not family.has_reml and model.quadrature != "auto":
        parts.append(f"{model.quadrature}-point quadrature")
    return f"{model} ({', '.join(parts)})"


def more_goes_with(measure: Measure) -> str:
    """The opening of a sentence about a rise in a predictor: "more fouls go with"."""
    if measure.is_plural:
        return f"more {measure.name} go with"
    if measure.unit == "place":
        return f"being further back in {measure.name} goes with"
    if measure.unit == "time":
        return f"a {measure.comparative(up=True)} {measure.name} goes with"
    return f"higher {measure.name} goes with"


@dataclass(frozen=True)
class Response:
    """What a model's expected values are values of."""

    measure: Measure
    per: str = ""  # such as "a match" or "per 90 minutes"
    is_rate: bool = False  # whether its name takes an article, as "a win rate" does
    places: int = 0  # the decimal places that a plain number of 100 or more needs, to show how it varies

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def is_counted(self) -> bool:
        return self.measure.is_counted

    @property
    def is_raced(self) -> bool:
        """Whether it is a time or a place, which get better or worse and are not said to rise or fall."""
        return bool(self.measure.lower_is_better) and self.measure.unit in ("time", "place")

    @property
    def full_name(self) -> str:
        """ "goals a match"."""
        return f"{self.name} {self.per}".strip()

    @property
    def axis(self) -> Measure:
        return replace(self.measure, name=self.full_name)

    @property
    def the(self) -> str:
        """After a preposition: "goals", "the win rate"."""
        return f"the {self.name}" if self.is_rate or self.name == "time" else self.name

    def brief(self, value: float) -> str:
        """Where the sentence has already named the response: "2.70", "1:59.80", "49.7 cm"."""
        if self.is_counted:
            return self.measure.figure(value)
        if self.measure.unit == "number" and abs(value) >= 100:
            return f"{value:,.{self.places}f}".replace("-", "−")
        return self.measure.amount(value)

    def expect(self, value: float) -> str:
        """ "Expect 2.70 goals", "Expect the win rate to be about 46.0%"."""
        if self.is_counted:
            return f"Expect {self.brief(value)} {self.name}"
        return f"Expect {self.the} to be about {self.brief(value)}"

    def direction(self, up: bool) -> str:
        """ "more goals", "a faster mark", "lower soreness"."""
        way = f"{self.measure.comparative(up)} {self.name}"
        return f"a {way}" if self.is_rate or self.measure.unit in ("time", "place") else way

    def moves(self, up: bool) -> str:
        """ "goals rise", "the time improves"."""
        verb = "rise" if up else "fall"
        if self.is_raced:
            verb = "worsen" if up else "improve"
        return f"{self.the} {verb}" if self.measure.is_plural else f"{self.the} {verb}s"

    def extreme(self, top: bool) -> str:
        if self.is_counted:
            return "highest" if top else "lowest"
        return self.measure.superlative(top)

    def compared(self, value: float, where: str, other: float, elsewhere: str) -> str:
        """ "2.98 at 40%, against 2.55 at 30%", or the gap where the two would read the same."""
        if self.brief(value) == self.brief(other):
            return f"{self.measure.change(value - other)} {where} than {elsewhere}"
        return f"{self.brief(value)} {where}, against {self.brief(other)} {elsewhere}"
