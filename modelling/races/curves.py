"""Each named competitor's chance from the start to the finish, and the actions behind every swing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Mask
from modelling.races.entries import Entries
from modelling.races.route import Route
from modelling.races.stakes import Stake

REST, LESS_LEFT = "All else", "Less of the race left"
RETIREMENTS, STOPPED, RUN_IN = "A rival stopping", "Stopping", "The run to the line"
NOT_ACTIONS = (REST, LESS_LEFT, RETIREMENTS, STOPPED, RUN_IN)
WHO = ["race", "competitor", "category", "date", "day", "unnamed", "won", "place", "status", "finish"]

FEW_POINTS = 9
_SECTIONS = 5


@dataclass(frozen=True, eq=False)
class Curves:
    """Arrays are (competitors, points), NaN where a race has no such point or is not known that far.

    The competitors of a single field are in finishing order. A head-to-head gives two: all the reference competitors
    come first, and then their opponents.
    """

    entries: Entries
    stake: Stake
    who: pd.DataFrame  # the columns `WHO`
    points: tuple[str, ...]  # the start, each later mark or stage, the finish
    covered: Floats  # the share of the race's distance
    chance: Floats  # of the `stake`; at the finish, the result
    lower: Floats
    upper: Floats
    seconds: Floats  # running times; NaN without a timing sheet
    gap: Floats
    parts: dict[str, Floats] = field(default_factory=dict)  # by action, its share of the swing into each point
    # By point and action, the user's own measurements: each entry's, and the mean.
    measured: dict[tuple[int, str], tuple[Floats, float]] = field(default_factory=dict)

    @property
    def competitors(self) -> list[str]:
        """In the order of the arrays' rows."""
        return self.who["competitor"].tolist()

    @cached_property
    def route(self) -> Route:
        return Route.of(self.entries.sheet, self.points)

    def index(self, competitor: str) -> int:
        """In the curves of a single race."""
        found = np.flatnonzero(self.who["competitor"] == competitor)
        if not len(found):
            raise InputError(f"'{competitor}' was not in this race. Choose another competitor.")
        return int(found[0])

    def only(self, kept: Mask) -> "Curves":
        """With some of the points."""
        arrays = ("covered", "chance", "lower", "upper", "seconds", "gap")
        number = kept.cumsum() - 1
        return replace(
            self,
            points=tuple(point for point, keep in zip(self.points, kept, strict=True) if keep),
            parts={action: part[:, kept] for action, part in self.parts.items()},
            measured={(int(number[at]), action): own for (at, action), own in self.measured.items() if kept[at]},
            **{name: getattr(self, name)[:, kept] for name in arrays},
        )

    def turning_point(self, row: int) -> tuple[int, int] | None:
        """The points between which a competitor's chance moved most. The finish counts only if it upset the odds.

        In a race of many laps they may be up to a tenth of it apart, so that a round of pit stops cancels out.
        """
        chance, best = self.chance[row], None
        widest = 1 if len(chance) <= FEW_POINTS else max(len(chance) // 10, 2)
        largest = 0.0
        for width in range(1, widest + 1):
            swing = np.nan_to_num(np.abs(chance[width:] - chance[:-width]))
            if abs(chance[-1] - chance[-2]) <= 0.5:
                swing[-1] = 0
            if swing.max() > 1.15 * largest:
                largest, best = swing.max(), (int(swing.argmax()), int(swing.argmax()) + width)
        return best

    def milestones(self, row: int) -> list[int]:
        """The points at which to tell the story: all of a few, or else some evenly spaced and the turning point's."""
        last = len(self.points) - 1
        if last < FEW_POINTS:
            return list(range(last + 1))
        even = np.linspace(0, last - 1, _SECTIONS + 1).round().astype(int).tolist()
        first, end = self.turning_point(row) or (0, 0)
        apart = (point for point in even if not first - 2 < point < end + 2)
        return sorted({0, *apart, first, end, last - 1, last})

    def actions(self, row: int, first: int, last: int) -> dict[str, float]:
        """The parts of the swing between two points, largest first. From 0 to 0, those known before the start."""
        into = slice(first + 1, last + 1) if last else slice(0, 1)
        parts = {action: float(np.nansum(part[row, into])) for action, part in self.parts.items()}
        ranked = sorted(parts, key=lambda action: -abs(parts[action]))
        return {action: parts[action] for action in ranked if abs(parts[action]) > 1e-9}

    def table(self) -> pd.DataFrame:
        """A row for each competitor at each point: race, competitor, point, covered, chance."""
        row, point = np.nonzero(~np.isnan(self.chance))
        order = np.argsort(pd.factorize(self.who["race"])[0][row], kind="stable")
        row, point = row[order], point[order]
        names = self.who[["race", "competitor"]].take(row).reset_index(drop=True)
        labels = pd.array(self.points, dtype="str").take(point)
        return names.assign(point=labels, covered=self.covered[row, point], chance=self.chance[row, point])
