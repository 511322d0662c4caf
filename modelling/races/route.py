"""The points and stretches of a race, as a coach would say them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from modelling.races.specification import FINISH, START, Sheet

QUARTERS = (START, "Quarter distance", "Half distance", "Three-quarter distance", FINISH)

_NUMBERED = re.compile(r"[A-Z][a-z]+ \d+")


def point_text(name: str) -> str:
    """ "the start", "500 m", "lap 12"."""
    if name in (START, FINISH):
        return f"the {name.lower()}"
    if name == "Half":
        return "halfway"
    return name.lower() if name in QUARTERS or _NUMBERED.fullmatch(name) else name


@dataclass(frozen=True)
class Route:
    """Points from the start on. With `legs`, each is named after the lap or leg that ends there."""

    points: tuple[str, ...]
    legs: bool = False
    skips: tuple[bool, ...] = ()  # for each point, whether marks were left out just before it

    @classmethod
    def of(cls, sheet: Sheet, points: Sequence[str]) -> "Route":
        marks = [mark.name for mark in sheet.marks]
        order = {START: -1, FINISH: len(marks) - 1} | {name: i for i, name in enumerate(marks)}
        numbers = [order.get(point, -9) for point in points]
        skips = (False, *(after - before != 1 for before, after in pairwise(numbers)))
        return cls(tuple(points), legs=bool(sheet.lap_times) and sheet.course != "metres", skips=skips)

    def ending(self, name: str) -> "Route":
        """With its last point called after the last leg."""
        return replace(self, points=(*self.points[:-1], name))

    def at(self, point: int) -> str:
        """ "at 500 m", "after Bike"."""
        name = self.points[point]
        if self.legs and name not in (START, FINISH, *QUARTERS):
            return f"after {point_text(name)}"
        return f"at {point_text(name)}"

    def _one_leg(self, first: int, last: int) -> bool:
        return self.legs and last == first + 1 and not self.skips[last] and self.points[last] != FINISH

    def stretch(self, first: int, last: int) -> str:
        """ "between 500 m and 1000 m", "on lap 12"."""
        if last == 0:
            return "before the start"
        if self._one_leg(first, last):
            return f"{'on' if _NUMBERED.fullmatch(self.points[last]) else 'in'} {point_text(self.points[last])}"
        return f"between {point_text(self.points[first])} and {point_text(self.points[last])}"

    def label(self, first: int, last: int) -> str:
        """ "500 m – 1000 m", for an axis or a table."""
        if last == 0:
            return "Before the start"
        if self._one_leg(first, last):
            return self.points[last]
        return f"{self.points[first].removesuffix(' to go')} – {self.points[last]}"

    @property
    def labels(self) -> list[str]:
        return [self.label(point - 1, point) for point in range(1, len(self.points))]
