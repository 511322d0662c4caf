"""A quantity with a name, a unit and a better direction: how to say a value, a difference, and read a typed one."""

import re
from dataclasses import dataclass

from modelling.errors import InputError
from modelling.wording.figures import clock, figure_text
from modelling.wording.phrases import looks_plural, opening

UNITS = {
    "number": "A plain number",
    "count": "A count",
    "time": "Race time",
    "share": "Per cent, held as 0 to 1",
    "per_cent": "Per cent, held as 0 to 100",
    "metres": "Metres",
    "centimetres": "Centimetres",
    "kilometres": "Kilometres",
    "kilograms": "Kilograms",
    "goals": "Goals",
    "points": "Points",
    "runs": "Runs",
    "sets": "Sets",
    "years": "Years",
    "place": "A placing",
}
_SYMBOLS = {"metres": "m", "centimetres": "cm", "kilometres": "km", "kilograms": "kg"}
_SPOKEN = ("goals", "points", "runs", "sets", "years")
_COUNTED = ("count", "goals", "points", "runs", "sets")
_TYPED_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?)")


@dataclass(frozen=True)
class Measure:
    """`name` is as it stands inside a sentence. `lower_is_better` is None where neither way is known to be better."""

    name: str
    unit: str = "number"  # a key of UNITS
    lower_is_better: bool | None = None

    @property
    def is_percentage(self) -> bool:
        return self.unit in ("share", "per_cent")

    @property
    def is_counted(self) -> bool:
        return self.unit in _COUNTED

    @property
    def is_plural(self) -> bool:
        """Whether there can be more or fewer of it."""
        return looks_plural(self.name) if self.unit == "number" else self.is_counted

    @property
    def title(self) -> str:
        """For an axis or a table's column."""
        if self.unit in _SYMBOLS:
            return f"{opening(self.name)} ({_SYMBOLS[self.unit]})"
        return opening(self.name)

    def figure(self, value: float, decimals: int | None = None) -> str:
        """A value under its `title`: "1:53.28", "35.2%", "7.41". Times and percentages choose their own `decimals`."""
        if self.unit == "time":
            return clock(value)
        if self.is_percentage:
            return f"{figure_text(self._in_per_cent(value))}%"
        if decimals is not None or float(value).is_integer():
            return f"{value:z,.{decimals or 0}f}".replace("-", "−")
        return figure_text(value)

    def amount(self, value: float, decimals: int | None = None) -> str:
        """A value in a sentence, with its unit: "1:53.28", "58.10 s", "7.41 m", "2.70 goals", "12 sprints"."""
        if self.unit == "time" and abs(value) < 60:
            return f"{clock(value)} s"
        if self.unit in _SYMBOLS:
            return f"{self.figure(value, decimals)} {_SYMBOLS[self.unit]}"
        if self.unit == "count":
            return f"{self.figure(value, decimals)} {self.name}"
        if self.unit in _SPOKEN:
            noun = self.unit.removesuffix("s") if value == 1 else self.unit
            return f"{self.figure(value, decimals)} {noun}"
        return self.figure(value, decimals)

    def gap(self, difference: float) -> str:
        """The size of a difference, without its sign: "1.20 s", "3.10 percentage points"."""
        size = abs(difference)
        if self.is_percentage:
            points = self._in_per_cent(size)
            return f"{points:.1f} percentage points" if points >= 0.1 else "under 0.1 percentage points"
        if self.unit == "place":
            return f"{self.figure(size)} {'place' if size == 1 else 'places'}"
        return self.amount(size)

    def change(self, difference: float) -> str:
        """A difference with its direction: "1.20 s faster", "0.31 more goals", "2.10 cm higher"."""
        up = difference >= 0
        if self.unit == "place":
            return f"{self.gap(difference)} {'further back' if up else 'further up'}"
        if self.is_counted:
            noun = self.name if self.unit == "count" or self.name.endswith("s") else self.unit
            return f"{self.figure(abs(difference))} {self.comparative(up)} {noun}"
        return f"{self.gap(difference)} {self.comparative(up)}"

    def comparative(self, up: bool) -> str:
        """The word for a larger number, or a smaller one: "more", "faster", "higher"."""
        if self.is_counted:
            return "more" if up else "fewer"
        if self.unit == "time" and self.lower_is_better:
            return "slower" if up else "faster"
        if self.unit == "time":
            return "longer" if up else "shorter"
        if self.unit == "place":  # a "higher" place would be heard as a better one
            return "worse" if up else "better"
        return "higher" if up else "lower"

    def superlative(self, up: bool) -> str:
        """The word for the largest number, or the smallest: "most", "fastest", "highest"."""
        word = self.comparative(up)
        irregular = {"more": "most", "worse": "worst", "better": "best"}
        return irregular.get(word, word.removesuffix("er") + "est")

    def is_better(self, difference: float) -> bool | None:
        """Whether a change of this sign is an improvement, or None if that is not known."""
        if self.lower_is_better is None:
            return None
        return (difference < 0) == self.lower_is_better

    def typed(self, value: float) -> str:
        """A value as a user would type it, so that `parse` gives it back."""
        if self.unit == "time":
            return clock(value, decimals=2).replace("−", "-")
        if self.is_percentage:
            return f"{self._in_per_cent(value):.6g}"
        return f"{value:.10g}"

    def parse(self, text: str) -> float:
        """What a user typed, in the column's own scale: "6:10" is 370 seconds, and "35" or "35%" a share of 0.35."""
        cleaned = text.strip().replace("−", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", cleaned):
            raise InputError(f"'{text}' could be thousands or decimals. Type it without the comma.")
        cleaned = cleaned.replace(",", ".")
        if self.unit == "time":
            return _typed_time(cleaned, text)
        found = re.fullmatch(
            rf"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) ?(?:%|{_SYMBOLS.get(self.unit, '')})?", cleaned
        )
        if not found:
            raise InputError(f"'{text}' is not a number. Type {self.name} in figures.")
        return float(found[1]) / 100 if self.unit == "share" else float(found[1])

    def _in_per_cent(self, value: float) -> float:
        return 100 * value if self.unit == "share" else value


def _typed_time(cleaned: str, text: str) -> float:
    found = _TYPED_TIME.fullmatch(cleaned.removeprefix("-").removesuffix("s").strip())
    if not found or (found[2] and float(found[3]) >= 60):
        raise InputError(f"'{text}' is not a time. Type it like 58.10, 1:57.00 or 2:04:30.")
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    total = 3600 * hours + 60 * minutes + seconds
    return -total if cleaned.startswith("-") else total
