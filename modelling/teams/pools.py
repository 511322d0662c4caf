"""Leagues that share teams are rated together, as a pool. This lays a pool out as arrays, season by season."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints
from modelling.roles.meaning import WINS
from modelling.teams.matches import Matches

MOST_TEAMS = 600
_SMALLEST_DIVISION = 4
_REMEMBERED = 4  # seasons for which an absent team keeps its rating, where there are no divisions
_LONGEST_ROUND = 6  # days
_MOST_IN_A_ROUND = 72  # scores and signals
_MOST_LEVELS = 12  # competitions with a scoring rate of their own; the smaller ones share the last


@dataclass(frozen=True, eq=False)
class Term:
    """One season of a pool. Arrays have a row for each match, in order of time, and the home side first."""

    season: str
    teams: pd.Index
    divisions: Ints  # (team) the league in which it has most matches, as a place in `Pool.leagues`
    matches: Ints  # rows of `Matches.table`
    days: Floats
    sides: Ints  # (match, side) places in `teams`
    at_home: Floats
    level: Ints  # which of the pool's scoring rates applies
    values: Floats  # (match, side, channel): the score, then each signal. NaN is not known.

    @cached_property
    def day_bounds(self) -> Ints:
        """Where each day's matches begin, and then the number of matches."""
        return np.append(np.unique(self.days, return_index=True)[1], len(self.days))

    @cached_property
    def averaging(self) -> Floats:
        """(team, team): weights that give the mean over the row's division."""
        together = self.divisions[:, None] == self.divisions
        return together / together.sum(axis=1, keepdims=True)

    def before(self, day: float) -> "Term":
        """The same teams, with only the matches before `day`."""
        end = int(np.searchsorted(self.days, day))
        by_match = {
            name: getattr(self, name)[:end] for name in ("matches", "days", "sides", "at_home", "level", "values")
        }
        return Term(season=self.season, teams=self.teams, divisions=self.divisions, **by_match)

    def in_rounds(self) -> "Term":
        """With the matches of nearby days moved to the first of them, as long as no team then plays twice."""
        days = self.days.copy()
        opened, busy = -np.inf, set[int]()
        for first, end in pairwise(self.day_bounds):
            playing = set(self.sides[first:end].ravel().tolist())
            crowded = (len(busy) + len(playing)) * self.values.shape[2] > _MOST_IN_A_ROUND
            if crowded or busy & playing or days[first] - opened > _LONGEST_ROUND:
                opened, busy = days[first], set()
            busy |= playing
            days[first:end] = opened
        return replace(self, days=days)


@dataclass(frozen=True, eq=False)
class Pool:
    leagues: tuple[str, ...]  # the largest first
    signals: tuple[str, ...]  # those that it has any values for
    terms: tuple[Term, ...]
    in_divisions: bool  # whether its leagues are closed ones, between which teams go up and down
    wins_only: bool

    @property
    def levels(self) -> int:
        return min(len(self.leagues), _MOST_LEVELS)

    @cached_property
    def first_signals(self) -> list[float]:
        """Each signal's mean on the first day that has it, which is where its rate starts."""
        days, values = self.joined("days"), self.joined("values").mean(axis=1)
        known = [(days[~np.isnan(signal)], signal[~np.isnan(signal)]) for signal in values.T[1:]]
        return [float(signal[when == when[0]].mean()) if len(when) else 1.0 for when, signal in known]

    def level_of(self, league: str) -> int:
        return min(self.leagues.index(league), self.levels - 1)

    def joined(self, name: str) -> np.ndarray:
        """One of the terms' arrays, for all the matches."""
        return np.concatenate([getattr(term, name) for term in self.terms])


def pool_of(matches: Matches, leagues: tuple[str, ...]) -> Pool:
    table = matches.table[matches.table["league"].isin(leagues)]
    signals = tuple(kind for kind in matches.signals if (table[f"home_{kind}"] > 0).any())
    columns = [f"{side}_{channel}" for side in ("home", "away") for channel in ("score", *signals)]
    values = table[columns].to_numpy(float).reshape(len(table), 2, -1).copy()
    # Some sources write 0 for both sides where a signal was not recorded.
    values[..., 1:] = np.where(values[..., 1:].sum(axis=1, keepdims=True) > 0, values[..., 1:], np.nan)
    league = pd.Index(leagues).get_indexer(pd.Index(table["league"]))
    codes, names = pd.factorize(pd.concat([table["home"], table["away"]]), sort=True)
    sides, days = codes.reshape(2, -1).T, table["day"].to_numpy()

    # A term begins on the day of a new season's first match, and takes in what is left of the season before.
    season, seasons = pd.factorize(table["season"])
    latest = np.maximum.accumulate(season)[np.searchsorted(days, days, side="right") - 1]
    campaign = season * len(leagues) + league
    in_divisions = _in_divisions(campaign, sides)
    terms = []
    for number in np.unique(latest):
        rows = np.flatnonzero(latest == number)
        entered = np.isin(campaign, campaign[rows])
        if not in_divisions:
            entered |= (number - _REMEMBERED <= latest) & (latest < number)
        teams, places = np.unique(sides[entered], return_inverse=True)
        if len(teams) > MOST_TEAMS:
            raise InputError(
                f"{len(teams):,} teams play in or just before {seasons[number]}, and at most {MOST_TEAMS} can be rated "
                "together. Filter to fewer competitions, or check that the two columns of sides hold teams' names."
            )
        played = np.zeros((len(teams), len(leagues)))
        np.add.at(played, (places, league[entered, None]), 1)
        term = Term(
            season=str(seasons[number]),
            teams=names[teams],
            divisions=played.argmax(axis=1) if in_divisions else np.zeros(len(teams), dtype=np.intp),
            matches=table.index.to_numpy()[rows],
            days=days[rows],
            sides=np.searchsorted(teams, sides[rows]),
            at_home=table["at_home"].to_numpy()[rows],
            level=np.minimum(league[rows], _MOST_LEVELS - 1),
            values=values[rows],
        )
        terms.append(term)
    return Pool(
        leagues=leagues, signals=signals, terms=tuple(terms), in_divisions=in_divisions, wins_only=matches.unit == WINS
    )


def _in_divisions(campaign: Ints, sides: Ints) -> bool:
    """Whether most matches belong to a competition in whose season each team meets most of the others.

    Otherwise, as with national teams, a change of competition is no promotion and a year off is no relegation.
    """
    closed = 0
    for number in np.unique(campaign):
        pairs = np.sort(sides[campaign == number], axis=1)
        teams, met = len(np.unique(pairs)), len(np.unique(pairs @ [sides.max() + 1, 1]))
        if teams >= _SMALLEST_DIVISION and met >= teams * (teams - 1) / 4:
            closed += len(pairs)
    return closed >= len(campaign) / 2
