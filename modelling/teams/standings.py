"""A league table: points for results, and the order in which ties are broken."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints
from modelling.roles.league_points import SYSTEMS, System
from modelling.teams.schedule import Schedule
from modelling.teams.settings import Scoring
from modelling.wording.phrases import quoted

MOST_MATCHES = 200
TIE_BREAKS = {
    "difference": "Score difference",
    "scored": "Most scored",
    "head_to_head": "Head-to-head points",
    "wins": "Most wins",
    "ratio": "Scored over conceded",
}


@dataclass(frozen=True)
class Rules:
    """League points for a win, a draw and a loss, and how ties are broken."""

    win: float = 3
    draw: float = 1
    loss: float = 0
    tie_breaks: tuple[str, ...] = ("difference", "scored")  # keys of TIE_BREAKS, in the order in which they apply
    matches: int | None = None  # how many each team plays in the latest season, if that is not to be inferred

    def __post_init__(self) -> None:
        if not (self.win >= self.draw >= self.loss and self.win > self.loss and np.isfinite(self.win - self.loss)):
            raise InputError("A win must be worth more than a loss, and a draw between the two. Change the points.")
        if self.matches is not None and not 1 <= self.matches <= MOST_MATCHES:
            raise InputError(f"A season can have from 1 to {MOST_MATCHES} matches for each team. Change the number.")
        for name in self.tie_breaks:
            if name not in TIE_BREAKS:
                raise InputError(f"There is no tie-break '{name}'. Choose from {quoted(TIE_BREAKS, most=5)}.")

    @classmethod
    def usual(cls, scoring: Scoring, system: System = SYSTEMS["results"]) -> "Rules":
        """The system's points, or three for a win where scores are small and there are draws. Otherwise wins count."""
        if scoring.wins_only:
            return cls(win=1, draw=0.5, tie_breaks=("head_to_head", "wins"))
        if system.needs == "sets":
            return cls(tie_breaks=("wins", "ratio"))
        if system.win is not None and system.draw is not None:
            return cls(win=system.win, draw=system.draw)
        return cls() if scoring.counts and scoring.draw_weight > 0 else cls(win=1, draw=0.5)

    @property
    def counts_wins(self) -> bool:
        """Whether a point is a win, and a draw half of one."""
        return (self.win, self.draw, self.loss) == (1, 0.5, 0)

    @property
    def worth(self) -> Floats:
        return np.array([self.win, self.draw, self.loss], dtype=float)

    def points(self, margin: Floats) -> Floats:
        """What each of these margins earns."""
        return self.worth[_result(margin)]

    def awarded(self, sides: pd.DataFrame, margins: Floats, chances: Floats) -> pd.DataFrame:
        """Rows of `Matches.sides` with their `points`, and those `deserved` at these chances of each result."""
        extra, results = sides["extra"].to_numpy(), _result(margins)
        usual = np.bincount(results, extra, minlength=3) / np.maximum(np.bincount(results, minlength=3), 1)
        return sides.assign(points=self.points(margins) + extra, deserved=chances @ (self.worth + usual))

    def points_to_come(self, schedule: Schedule, random: np.random.Generator, *counts: Floats) -> Floats:
        """For so many wins, draws and losses. Each brings extra points as often as it does in the league's season."""
        points = sum(worth * count for worth, count in zip(self.worth, counts, strict=True))
        for count, (values, shares) in zip(counts, schedule.extras, strict=True):
            if values.any():
                points = points + random.multinomial(np.rint(count).astype(int), shares) @ values
        return np.asarray(points)


def _result(margin: Floats) -> Ints:
    """0, 1 or 2 for a win, a draw or a loss."""
    return 1 - np.sign(margin).astype(int)


@dataclass(frozen=True, eq=False)
class Totals:
    """Arrays of (..., team), and of (..., team, opponent) for the points that each took from each."""

    points: Floats
    wins: Floats
    scored: Floats
    conceded: Floats
    taken: Floats

    def places(self, rules: Rules, lots: np.ndarray) -> Ints:
        """Each team's place, from 0. The lowest of `lots` wins a tie that nothing else breaks."""
        keys = [self.points, *(self._tie_break(name) for name in rules.tie_breaks)]
        return np.lexsort([lots, *(-key for key in reversed(keys))], axis=-1).argsort(axis=-1)

    def _tie_break(self, name: str) -> Floats:
        if name == "head_to_head":
            return (self.taken * (self.points[..., None] == self.points[..., None, :])).sum(axis=-1)
        if name == "ratio":
            return self.scored / np.maximum(self.conceded, 0.5)
        return {"difference": self.scored - self.conceded, "scored": self.scored, "wins": self.wins}[name]


def standings(schedule: Schedule, results: pd.DataFrame, rules: Rules) -> tuple[pd.DataFrame, Totals]:
    """The table after `results`, with the teams in the schedule's order, and the totals behind it."""
    size = len(schedule.teams)
    home, away = schedule.places(results)
    team, opponent = np.append(home, away), np.append(away, home)
    scored = np.append(results["home_score"], results["away_score"])
    conceded = np.append(results["away_score"], results["home_score"])
    taken = np.zeros((size, size))
    extra = np.append(results["home_extra"], results["away_extra"])
    np.add.at(taken, (team, opponent), rules.points(scored - conceded) + extra)
    counted = {
        "played": np.ones(len(team)),
        "won": scored > conceded,
        "drawn": scored == conceded,
        "lost": scored < conceded,
        "scored": scored,
        "conceded": conceded,
    }
    sums = {name: np.bincount(team, values, minlength=size).astype(float) for name, values in counted.items()}
    totals = Totals(
        points=taken.sum(axis=1), wins=sums["won"], scored=sums["scored"], conceded=sums["conceded"], taken=taken
    )
    table = {"place": totals.places(rules, lots=np.arange(size, dtype=float)) + 1, **sums, "points": totals.points}
    return pd.DataFrame(table, index=schedule.teams.rename("team")), totals
