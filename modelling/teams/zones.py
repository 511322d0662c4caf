"""Named parts of a league table, such as the title and relegation."""

from dataclasses import dataclass

import pandas as pd

from modelling.teams.league import LeagueSeason
from modelling.teams.standings import standings

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


@dataclass(frozen=True)
class Zone:
    name: str  # as a heading
    phrase: str  # after "chance of"
    first: int  # place
    last: int
    good: bool

    def chance(self, outlook: pd.DataFrame) -> pd.Series:
        """By team, from `Outlook.table`."""
        inside = [place in range(self.first, self.last + 1) for place in outlook.columns]
        return pd.Series(outlook.to_numpy()[:, inside].sum(axis=1).round(10), index=outlook.index)


def _in_play_offs(standing: LeagueSeason) -> int:
    """How many of the league's own teams met each other in play-offs, last season or else in this one."""
    schedule = standing.earlier or standing.schedule
    sides = schedule.play_offs[["home", "away"]]
    return len(set(sides[sides.isin(list(schedule.teams)).all(axis=1)].to_numpy().ravel()))


def relegated(standing: LeagueSeason) -> int:
    """How many teams near the bottom of last season's table have left the league."""
    earlier = standing.earlier
    if earlier is None:
        return 0
    table = standings(earlier, earlier.regular[earlier.regular["played"]], standing.rules)[0]
    low = table.index[table["place"] > 0.7 * len(table)]
    return len(low.difference(standing.schedule.teams))


def usual_sizes(standing: LeagueSeason) -> tuple[int, int]:
    """How many places matter at the top and at the bottom."""
    size, finalists = len(standing.schedule.teams), _in_play_offs(standing)
    top = 4 if size >= 10 else 2
    if 4 <= finalists < size:
        top = finalists
    return min(top, size - 1), min(relegated(standing) or (3 if size >= 12 else 1), size - 1)


def zones_of(standing: LeagueSeason, top: int, bottom: int) -> list[Zone]:
    """First place, the `top` places and the `bottom` ones. Those are called relegation if last season had any."""
    size = len(standing.schedule.teams)
    top, bottom = min(top, size - 1), min(bottom, size - 1)
    name, phrase = ("First", "finishing first") if _in_play_offs(standing) else ("Title", "the title")
    zones = [Zone(name=name, phrase=phrase, first=1, last=1, good=True)]
    if top > 1:
        name = f"top {_spelt(top)}"
        zones.append(Zone(name=name.capitalize(), phrase=f"finishing in the {name}", first=1, last=top, good=True))
    if bottom > 0:
        name, phrase = "Last", "finishing last"
        if relegated(standing):
            name, phrase = "Relegation", "relegation"
        elif bottom > 1:
            name, phrase = f"Bottom {_spelt(bottom)}", f"finishing in the bottom {_spelt(bottom)}"
        zones.append(Zone(name=name, phrase=phrase, first=size - bottom + 1, last=size, good=False))
    return zones


def _spelt(number: int) -> str:
    return _NUMBERS[number - 2] if number - 2 < len(_NUMBERS) else str(number)
