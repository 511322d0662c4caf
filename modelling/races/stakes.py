"""What a competitor is racing for, and the chance of it from the scores of the field."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints
from modelling.races.fields import field_any, field_count, field_places, fields_by_size
from modelling.races.finishing import FINISHED
from modelling.sequential.finishing_order import top_chances

_MOST_CELLS = 100_000  # the field's size times the places at stake


@dataclass(frozen=True)
class Stake:
    """A place among the first `top` or, given two names as `between`, finishing ahead of the other one."""

    top: int = 1
    between: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.top, Integral) or self.top < 1:
            raise InputError(f"'{self.top}' is not a number of places. Use 1 for the win, 3 for the medals, and so on.")

    @property
    def is_win(self) -> bool:
        return self.top == 1 and self.between is None

    def of(self, competitor: str) -> str:
        """What follows "chance of": "winning", "a top-three place", "beating NOR"."""
        if self.between:
            return f"beating {self.between[self.between[0] == competitor]}"
        if self.top == 1:
            return "winning"
        return f"a top-{ {2: 'two', 3: 'three'}.get(self.top, self.top) } place"

    def among(self, who: pd.DataFrame) -> np.ndarray:
        """Which entries it concerns."""
        if self.between is None:
            return np.ones(len(who), dtype=bool)
        return who["competitor"].isin(self.between).to_numpy()

    def outcome(self, about: pd.DataFrame, race: Ints) -> Floats:
        """1 for those who got it, and NaN where that is not known. Those level for the last place share it."""
        among, decided = self.among(about), about["won"].notna().to_numpy()
        place = np.where(among, about["place"].to_numpy(dtype=float), np.nan)
        unplaced = among & np.isnan(place) & (about["status"] == FINISHED).to_numpy()
        # The finishers who are level with each other, themselves included, are neither ahead nor behind.
        ahead, behind = field_places(place, race) - 1, field_places(-place, race) - 1
        level = field_count(~np.isnan(place), race) - ahead - behind
        if self.between:
            place = ahead + 1
        share = np.nan_to_num(((self.top + 1 - place) / level).clip(0, 1))
        # A sheet that names only the winner does not say who else was in the top three.
        filled = np.bincount(race, share)[race]
        unknown = unplaced & (filled < self.top)
        if self.between:
            unknown = ~field_any(share > 0, race)
        return np.where(among & decided & ~unknown, share, np.nan)


WIN = Stake()


def chances_from(scores: Floats, stopping: Floats, race: Ints, top: int, upsets: float = 0.0) -> Floats:
    """Arrays are (entries, points). `scores` is NaN for those out, and `stopping` where a race has no such point."""
    chances = np.full(scores.shape, np.nan)
    largest = np.bincount(race).max()
    if largest * min(top, largest) > _MOST_CELLS:
        raise InputError(
            f"A field of {largest:,} is too large for the chance of a place in the top {top}. "
            "Ask for fewer places, or keep only the front of the field on Prepare."
        )
    for rows in fields_by_size(race):
        which, point = np.nonzero(~np.isnan(stopping[rows[:, 0]]))
        cells = rows[which], point[:, None]
        chances[cells] = top_chances(scores[cells], stopping[rows[which, 0], point], top, upsets)
    return chances
