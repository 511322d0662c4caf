"""Numbers and stretches of a race, as a coach would say them."""

from collections.abc import Sequence

from modelling.races.specification import FINISH, HALF_TIME, START
from modelling.wording.phrases import counted


def points(swing: float, signed: bool = False) -> str:
    """A change in chance, in percentage points."""
    whole = round(100 * abs(swing))
    if not whole:
        return "under 1 point"
    return ("−" if swing < 0 else "+") * signed + counted(whole, "point")


def swing(before: float, after: float) -> float:
    """The change between two chances as they are shown, so that 53% to 79% is never called 27 points."""
    return (round(100 * after) - round(100 * before)) / 100


def against_usual(value: float, usual: float) -> str:
    """ "0.4, usually 1.2", with just enough figures to tell the two apart."""
    for figures in range(max(2, len(f"{max(abs(value), abs(usual)):.0f}")), 7):
        if f"{value:.{figures}g}" != f"{usual:.{figures}g}":
            return f"{value:,.{figures}g}, usually {usual:,.{figures}g}".replace("-", "−")
    return f"{value:,g}, as usual"


def place(point: str) -> str:
    """ "the start", "500 m"."""
    return f"the {point.lower()}" if point in (START, FINISH) else point.lower() if point == HALF_TIME else point


def stretch(names: Sequence[str], point: int) -> str:
    """ "between 500 m and 1000 m": the part of the race that ends at `point`."""
    return f"between {place(names[point - 1])} and {place(names[point])}" if point else "before the start"


def stretch_label(names: Sequence[str], point: int) -> str:
    """ "500 m – 1000 m", for an axis or a table."""
    return f"{names[point - 1].removesuffix(' to go')} – {names[point]}" if point else "Before the start"
