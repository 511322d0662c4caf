"""What the name of a column, or the label of a timing mark, says about it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

HALF_MARATHON, MARATHON = 21_097.5, 42_195.0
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
_STRETCH_FROM = re.compile(r"(?<![\d.])[\d.]+ ?(k?m)? ?[-–] ?(?=[\d.]+ ?k?m\b)", re.IGNORECASE)  # the start of "10-20m"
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
_LEG_WORDS = {"leg", "stage", "section", "sector", "segment"}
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
    def is_a_lap(self) -> bool:
        return self.says({"lap"})

    @property
    def is_a_leg(self) -> bool:
        """Legs, unlike laps, need not be of one length."""
        return self.says(_LEG_WORDS)

    @property
    def is_half(self) -> bool:
        halves = {"half", "halfway", "hm", "halb"}
        return (
            self.number in (None, HALF_MARATHON)
            and self.says(halves)
            and self.says_only({*halves, *TIME_WORDS, "way", "marathon"})
        )


@lru_cache(maxsize=4096)
def parsed(name: str) -> Name:
    """The mark's number is the last one with a unit or, failing that, the last one."""
    text = _TO_GO.sub(" ", _STRETCH_FROM.sub("leg ", name))
    found = list(_NUMBER.finditer(text))
    measured = [match for match in found if (match[2] or "").lower() in _UNIT_WORDS]
    chosen = next(reversed(measured or found), None)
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


def mark_names(labels: Sequence[str], column: str | None) -> dict[str, Name]:
    """What each of a course's labels says, given the others and, in a long table, the `column` that holds them."""
    names = {label: parsed(label) for label in labels}
    counted = [name for name in names.values() if name.number is not None and not name.unit]
    measured = any(name.unit for name in names.values())
    if len({name.words for name in counted}) > 1 or (not measured and len(counted) < len(names) / 2):
        # T1 and T2 among a triathlon's legs are names, not a count.
        names = {label: name if name.unit else replace(name, number=None) for label, name in names.items()}
    heading = parsed(column or "")
    unit = next((_UNIT_WORDS[word] for word in heading.words if word in _UNIT_WORDS), None)
    for label, name in names.items():
        if name.number is not None:
            words, to_go = (*name.words, *heading.words), name.to_go or heading.to_go
            names[label] = Name(words, name.number, unit=name.unit or unit, to_go=to_go)
    furthest = max((name.distance or 0 for name in names.values() if name.unit in ("km", "mi")), default=0)
    if 15_000 <= furthest <= MARATHON + 1:
        names |= {label: replace(name, number=HALF_MARATHON, unit="m") for label, name in names.items() if name.is_half}
    return names


def mark_labels(sources: Sequence[str], names: Sequence[Name], in_metres: bool) -> list[str]:
    """What to call each mark: "500 m", "Half", "Lap 3", "Bike"."""
    units = {name.unit or "m" for name in names if name.number is not None and not name.is_half}
    unit, labels = units.pop() if len(units) == 1 else "m", []
    for source, name in zip(sources, names, strict=True):
        if name.is_half:
            label = "Half"
        elif name.is_start:
            label = "Start split"
        elif name.distance is None:
            own = " ".join(
                word for word in source.replace("_", " ").split() if word.casefold() not in ("time", "split")
            )
            label = own[:1].upper() + own[1:] or source
        elif in_metres:
            label = f"{name.distance / METRES[unit]:g} {'yd' if unit == 'y' else unit}"
        else:
            word = next((word for word in name.words if word in {"lap", "hurdle", "run", *_LEG_WORDS}), "mark")
            label = f"{word.capitalize()} {name.number:g}"
        labels.append(f"{label} to go" if name.to_go else label)
    return labels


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


def round_words(label: str) -> list[str]:
    """What a round's code stands for: "FA" is final a, "SA/B 1" a semi-final and "H2" a heat."""
    code = label.strip().casefold()
    if final := re.fullmatch(r"f ?([a-z]?)", code):
        return ["final", *filter(None, [final[1]])]
    codes = {
        r"s(f|[a-z]{1,2}(/[a-z])*)? ?\d*|semi.*": ["semi", "semifinal", "final"],
        r"q(f|[a-z]{2})? ?\d*|quarter.*": ["quarter", "quarterfinal", "final"],
        r"h ?\d*": ["heat"],
        r"r ?\d*": ["repechage"],
    }
    return next((words for pattern, words in codes.items() if re.fullmatch(pattern, code)), [])
