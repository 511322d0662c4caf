"""What the name of a column, or the label of a timing mark, says about it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

METRES = {"m": 1.0, "k": 1000.0, "km": 1000.0, "mi": 1609.344, "y": 0.9144, "f": 201.168}
_UNIT_WORDS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), "m"),
    **dict.fromkeys(("k", "km", "kilometre", "kilometres", "kilometer", "kilometers"), "km"),
    **dict.fromkeys(("mi", "mile", "miles"), "mi"),
    **dict.fromkeys(("y", "yd", "yds", "yard", "yards"), "y"),
    **dict.fromkeys(("f", "furlong", "furlongs"), "f"),
}
_NUMBER = re.compile(
    rf"(?<![\d.,])(\d{{1,3}}(?:,\d{{3}})+|\d{{1,6}}(?:[.,]\d{{1,4}})?)[ _]?({'|'.join(_UNIT_WORDS)}|st|nd|rd|th)?"
    r"(?![a-z\d])",
    re.IGNORECASE,
)
_TO_GO = re.compile(r"to[ _]?go|remaining", re.IGNORECASE)
_FILLERS = {"id", "name", "no", "nr", "number", "full", "ref"}

TIME_WORDS = {
    *("time", "times", "seconds", "secs", "sec", "s", "t", "elapsed", "running", "cumulative", "cum", "at", "mark"),
    *("split", "splits", "lap", "laptime", "splittime", "leg", "sector", "section", "sectional", "length", "hurdle"),
    *("checkpoint", "cp", "int", "inter", "intermediate", "zeit", "temps", "tiempo", "tempo", "runde"),
}
FINISH_WORDS = {"finish", "final", "total", "overall", "official", "result", "end", "ziel", "net", "chip", "gun"}
START_WORDS = {"start", "started", "depart", "departure"}
POSITION_WORDS = {"position", "pos", "track", "line"}
QUALIFYING_WORDS = {"qualifying", "qualifier", "qualification", "flying", "entry", "seed"}
GRID_WORDS = {"grid", "seed", "seeding", "starting"}
OPPONENT_WORDS = {"opponent", "opp", "rival"}
# Words that make a column something other than a time raced, whatever else its name holds.
NOT_A_TIME = {
    *("rank", "rk", "place", "position", "pos", "speed", "pace", "rate", "stroke", "strokes", "spm", "hr", "power"),
    *("gap", "behind", "diff", "margin", "pb", "sb", "best", "record", "reaction", "rt", "penalty", "proj"),
    *("projected", "predicted", "target", "average", "avg", "mean", "fastest", "pit", "sleep", *QUALIFYING_WORDS),
}
_BEFORE_THE_START = {"ratio", "form", "rating", "odds", *QUALIFYING_WORDS}
_RESULT_WORDS = {"finish", "finishing", "final", "result", "margin", "medal", "place", "placing", "winner", "won"}


@dataclass(frozen=True)
class Name:
    """A name taken apart: "opponent_time_1.5km" has the words opponent and time, the number 1.5 and the unit km."""

    words: tuple[str, ...]
    number: float | None = None
    unit: str | None = None  # a key of METRES
    to_go: bool = False

    @property
    def distance(self) -> float | None:
        """In metres if there is a unit, and otherwise the bare number."""
        if self.number is None:
            return None
        return self.number * METRES.get(self.unit or "", 1.0)

    def says_only(self, words: Collection[str]) -> bool:
        return all(word in words for word in self.words)

    def says(self, words: Collection[str]) -> bool:
        return any(word in words for word in self.words)

    @property
    def is_start(self) -> bool:
        return self.number is None and self.says(START_WORDS) and self.says_only({*START_WORDS, *TIME_WORDS})

    @property
    def is_finish(self) -> bool:
        allowed = {*FINISH_WORDS, *TIME_WORDS, "race", "finishing", "line"}
        return self.number is None and self.says({*FINISH_WORDS, "finishing"}) and self.says_only(allowed)

    @property
    def is_half(self) -> bool:
        halves = {"half", "halfway", "hm", "halb"}
        return self.number is None and self.says(halves) and self.says_only({*halves, *TIME_WORDS, "way", "marathon"})


@lru_cache(maxsize=4096)
def parsed(name: str) -> Name:
    """The mark's number is the last one with a unit or, failing that, the last one."""
    text = _TO_GO.sub(" ", name)
    found = list(_NUMBER.finditer(text))
    chosen = ([match for match in found if (match[2] or "").lower() in _UNIT_WORDS] or found or [None])[-1]
    number = unit = None
    if chosen:
        thousands = re.fullmatch(r"\d{1,3}(,\d{3})+", chosen[1])
        number = float(chosen[1].replace(",", "" if thousands else "."))
        unit = _UNIT_WORDS.get((chosen[2] or "").lower())
        text = f"{text[: chosen.start()]} {text[chosen.end() :]}"
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    leading = next((word for word in words if word in _UNIT_WORDS and len(word) > 1), None)
    if chosen and not unit and leading:  # as in "km_5" and "Mile 3"
        unit = _UNIT_WORDS[leading]
        words.remove(leading)
    return Name(tuple(words), number, unit, to_go=bool(_TO_GO.search(name)))


def unit_of(column: str) -> str | None:
    """The unit that a column of marks names, as "distance_km" does."""
    return next((_UNIT_WORDS[word] for word in parsed(column).words if word in _UNIT_WORDS), None)


def all_named(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns called by one of `names`, which are in order of preference. "Race ID" and "raceid" are "race"."""
    said: dict[str, list[str]] = {}
    for column in columns:
        name = parsed(column)
        if name.number is None:
            core = " ".join(word for word in name.words if word not in _FILLERS) or " ".join(name.words)
            # A competitor's name says more than their number.
            said.setdefault(core, []).insert(0 if name.says({"name"}) else len(said.get(core, [])), column)
    return [column for name in names for spelt in (name, f"{name}name", f"{name}id") for column in said.get(spelt, [])]


def named(columns: Iterable[str], names: Iterable[str]) -> str | None:
    return next(iter(all_named(columns, names)), None)


def known_before_the_start(column: str) -> bool:
    name = parsed(column)
    return name.says(QUALIFYING_WORDS) or (name.number is None and name.says(_BEFORE_THE_START))


def suggests_a_result(column: str) -> bool:
    return parsed(column).says(_RESULT_WORDS)


def is_the_opponents(column: str) -> bool:
    return parsed(column).says(OPPONENT_WORDS)


def is_a_gap(column: str) -> bool:
    return parsed(column).words[:1] == ("gap",)


def action_name(column: str) -> str:
    """ "opponent_overtakes_250m" as "Opponent overtakes"."""
    words = parsed(column).words
    if words and column.replace("_", "").isalnum():
        return " ".join(words).capitalize()
    return column
