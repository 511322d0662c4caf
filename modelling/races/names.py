"""What the name of a column or a mark says about it."""

import re

_DISTANCE = re.compile(r"(?<![\d.,])(\d{1,3}(?:,\d{3})+|\d{1,6}(?:\.\d{1,3})?)[ _]?(km|k|m)?(?![a-z\d])", re.IGNORECASE)
_TO_GO = re.compile(r"to[ _]?go", re.IGNORECASE)

HALF_TIME_GOALS = {"hthg": "First-half goals", "htag": "Opponent first-half goals"}
"""Football's columns as actions, from the home team's side."""


def distance_in(name: str) -> float | None:
    """The last number in a name, in metres: 500 for "time_500m", 5000 for "5 km" and 2 for "lap2"."""
    found = _DISTANCE.findall(name)
    if not found:
        return None
    number, unit = found[-1]
    return float(number.replace(",", "")) * (1000 if unit.lower() in ("k", "km") else 1)


def words_in(name: str) -> list[str]:
    """The words of a name without its distance, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _DISTANCE.sub(" ", _TO_GO.sub(" ", name)))
    return re.findall(r"[^\W_]+", spaced.casefold())


def counts_marks(last_distance: float) -> bool:
    """Whether marks are numbered 1, 2, 3 and so on, with no real distance."""
    return last_distance < 50


def distance_label(distance: float, last: float, to_go: bool = False) -> str:
    return f"Mark {distance:g}" if counts_marks(last) else f"{distance:g} m{' to go' * to_go}"
