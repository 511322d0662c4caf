"""Matches as one of their sides saw them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelling.errors import InputError
from modelling.games.clock import WHISTLE
from modelling.games.moments import STATE
from modelling.games.scored_games import BEFORE, Games
from modelling.teams.chances import RESULTS

OUTCOMES = ["win", "draw", "loss"]
OWN_STATE = ["own", "other", "own_off", "other_off"]

_PAIRS = {
    ("own", "other"): ("home", "away"),
    ("own_off", "other_off"): ("home_off", "away_off"),
    ("win", "loss"): (RESULTS[0], RESULTS[2]),
    ("win_before", "loss_before"): (BEFORE[0], BEFORE[2]),
}


def as_seen(rows: pd.DataFrame, is_home: ArrayLike) -> pd.DataFrame:
    """With home and away also given as own and other, and win and loss. `side` is then 1 for the team's own events."""
    seen = {}
    for (own, other), (home, away) in _PAIRS.items():
        if home in rows:
            seen[own] = np.where(is_home, rows[home], rows[away])
            seen[other] = np.where(is_home, rows[away], rows[home])
    if "side" in rows:
        seen["side"] = np.where(is_home, rows["side"], -rows["side"])
    return rows.assign(**seen)


@dataclass(frozen=True, eq=False)
class Side:
    """One team in one match. Scores are given with the team's own first."""

    games: Games
    match: int
    team: str

    def __post_init__(self) -> None:
        if self.team not in (self.row["home"], self.row["away"]):
            raise InputError(f"'{self.team}' did not play in that match. Choose one of its two sides.")

    @cached_property
    def row(self) -> pd.Series:
        return self.games.matches.table.iloc[self.match]

    @property
    def is_home(self) -> bool:
        """Whether the team is the match's first-named side."""
        return bool(self.row["home"] == self.team)

    @property
    def opponent(self) -> str:
        return str(self.row["away" if self.is_home else "home"])

    @property
    def timed(self) -> bool:
        return bool(self.games.moments.timed[self.match])

    @property
    def fault(self) -> str:
        """What does not add up, if anything."""
        return str(self.games.moments.faults.get(self.match, ""))

    @cached_property
    def steps(self) -> pd.DataFrame:
        """See `Games.steps` and `as_seen`. A match with events has no row for a break, at which nothing happens."""
        steps = as_seen(self.games.steps([self.match]), self.is_home)
        if self.timed:
            steps = steps[~steps["what"].isin(self.games.layout.breaks) | (steps["side"] != 0)]
        return steps.reset_index(drop=True)

    @property
    def outcome(self) -> str:
        """One of OUTCOMES."""
        last = self.steps.iloc[-1]
        return OUTCOMES[1 - int(np.sign(last["own"] - last["other"]))]

    @cached_property
    def turning_point(self) -> int | None:
        """The step that did most for the result that came: an event or, without events, a period."""
        steps = self.steps
        gains = steps[self.outcome] - steps[f"{self.outcome}_before"]
        lead_changed = (steps["own"] - steps["other"]).diff() != 0
        gains = gains[steps["side"] != 0 if self.timed else lead_changed]
        if self.fault or len(steps) < 3 or not gains.max() >= 0.005:
            return None
        return int(gains.index[int(gains.argmax())])

    @cached_property
    def path(self) -> pd.DataFrame:
        """The chances all the way through: where there are events, at every minute and on both sides of each event."""
        if not self.timed:
            return self.steps
        layout, moments = self.games.layout, self.games.moments.of([self.match])
        times = [(float(minute), 0.0) for minute in range(1, layout.length + 1)]
        for end, room in zip(layout.ends, self.added_time, strict=True):
            times += [(end, float(added)) for added in range(1, room)]
        grid = pd.DataFrame(times, columns=["minute", "added"]).assign(match=self.match, what="", side=0)
        rows = pd.concat([grid, moments]).sort_values(["minute", "added"], kind="stable", ignore_index=True)
        rows[STATE] = rows[STATE].ffill()
        rows[list(RESULTS)] = self.games.chances_of(rows)
        return as_seen(rows, self.is_home)

    @cached_property
    def added_time(self) -> list[int]:
        """How many minutes to draw for each period's added time."""
        if not self.timed:
            return [0 for _ in self.games.layout.ends]
        events = self.steps[self.steps["added"] < WHISTLE]
        rooms = []
        for end, share in zip(self.games.layout.ends, self.games.clock.stoppage, strict=True):
            latest = np.max(events["added"][events["minute"] == end].to_numpy(), initial=0)
            rooms.append(1 + int(max(latest, share * self.games.layout.length)))
        return rooms

    def had_it_been(self, step: int, state: tuple[int, int, int, int]) -> pd.Series:
        """The chances at the time of a step, with another OWN_STATE."""
        own, other, own_off, other_off = state
        values = state if self.is_home else (other, own, other_off, own_off)
        rows = self.steps.loc[[step], ["match", "minute", "added"]].assign(**dict(zip(STATE, values, strict=True)))
        chances = self.games.chances_of(rows)[0]
        return pd.Series(chances if self.is_home else chances[::-1], index=OUTCOMES)
