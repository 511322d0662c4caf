"""`analyse_games`, and the chances that it gives at any moment of any match."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelling.errors import InputError
from modelling.games.clock import WHISTLE, Clock, Layout, fit_clock
from modelling.games.minutes import FOOTBALL
from modelling.games.moments import STATE, Moments, read_moments
from modelling.games.remaining import Remaining, fit_remaining
from modelling.games.worth import RED_CARD, Worth
from modelling.numerics import Floats, Ints, Mask, fitting
from modelling.roles.extra_time import went_to_extra_time
from modelling.roles.meaning import Roles
from modelling.tables.dataset import untangled_matches
from modelling.teams.chances import RESULTS
from modelling.teams.matches import Matches, When
from modelling.teams.ratings import TeamRatings, rate_teams

BEFORE = [f"{result}_before" for result in RESULTS]

NO_SCORES = (
    "These matches say who won, but have no scores to follow. For the chances before a match, see Teams › Fixtures."
)

_MOST_FITTED = 8_000  # the latest matches; earlier ones add time and little else
_LOOKS = 12  # times at which a match with events is looked at in fitting
_LOOKS_WORTH = 2.5  # how many independent rows those looks are counted as
_MOST_CHANCES = 10_000_000


@dataclass(frozen=True, eq=False)
class Games:
    """Inside this package a match is its number in `matches.table`. Tables for users name it by `ids`."""

    ratings: TeamRatings
    moments: Moments
    expected: pd.DataFrame  # what the ratings said before each match, and its `stretch` of added time
    next_stretch: float
    clock: Clock
    remaining: Remaining
    ids: pd.Series  # each match's id or, without one, the label of its first row; in the order of the rows given
    extra_time: Mask  # for each match, whether it is marked as having gone beyond normal time
    fitted: int  # how many matches the clock and the remaining scores were fitted to

    @property
    def matches(self) -> Matches:
        return self.ratings.matches

    @property
    def layout(self) -> Layout:
        return self.moments.layout

    @property
    def worth(self) -> dict[str, Worth]:
        """What each kind of event was taken to be worth."""
        return self.moments.worth

    @cached_property
    def draws(self) -> bool:
        """Whether the sport has them."""
        return bool((self.expected["draw_weight"] > 0).any())

    @property
    def is_like_football(self) -> bool:
        return self.matches.unit == "goals" and self.layout.length == FOOTBALL

    @property
    def has_cards(self) -> bool:
        """Whether red cards are on record, or the sport scores and lasts as football does."""
        return RED_CARD in self.worth.values() or self.is_like_football

    @cached_property
    def level_at_half_way(self) -> int:
        """Each side's score in an ordinary match that is level half-way through."""
        return int(self.matches.sides["scored"].mean() // 2)

    @cached_property
    def mismatches(self) -> pd.DataFrame:
        """The matches whose events or periods do not add up to their result."""
        faults = self.moments.faults
        named = self.matches.table.loc[faults.index]
        columns = ["season", "home", "away", "home_score", "away_score"]
        days = [self.matches.day_name(day, season) for day, season in zip(named["day"], named["season"], strict=True)]
        found = named[columns].assign(match=self.ids[faults.index], day=days, fault=faults)
        return found[["match", "day", *columns, "fault"]].reset_index(drop=True)

    @cached_property
    def moments_in_order(self) -> pd.DataFrame:
        """The moments' table, with the matches in the order in which they were given."""
        rows = self.moments.table
        return rows.iloc[np.argsort(self.ids.index.get_indexer(pd.Index(rows["match"])), kind="stable")]

    def chances(self, at: ArrayLike | None = None) -> pd.DataFrame:
        """`match`, `at`, `home_win`, `draw` and `away_win`: at the start, each event and each period's end.

        Or at the end of the given minutes, where 45 includes 45+2. A match without events stays at its last known
        score and time. Where the sport's minutes are not known, `at` counts periods.
        """
        order = self.ids.index.to_numpy()
        if at is None:
            rows = self.moments_in_order
            times = rows["minute"].to_numpy()
        else:
            wanted = _times(at, len(order))
            rows, times = self.moments.at(order, wanted), np.tile(wanted, len(order))
        found = pd.DataFrame(self.chances_of(rows), columns=list(RESULTS))
        found.insert(0, "match", self.ids[rows["match"]].to_numpy())
        found.insert(1, "at", times)
        return found

    def in_progress(
        self,
        home: str,
        away: str,
        at: float,
        score: tuple[int, int],
        red_cards: tuple[int, int] = (0, 0),
        at_home: bool = True,
    ) -> pd.Series:
        """The three chances in a match that is not in the table, on the latest ratings."""
        if not 0 <= at <= self.layout.length:
            raise InputError(f"The time {at:g} is outside the match. Give one from 0 to {self.layout.length}.")
        if any(count < 0 or count % 1 for count in (*score, *red_cards)):
            raise InputError("Scores and red cards must be whole numbers, and not negative. Give 0, 1, 2 and so on.")
        state = dict(zip(STATE, (*score, *red_cards), strict=True))
        rows = pd.DataFrame([{"minute": at, "added": 0 if at == self.layout.length else WHISTLE, **state}])
        return pd.Series(self.chances_of(rows, self.ratings.fixture(home, away, at_home))[0], index=list(RESULTS))

    def chances_of(self, rows: pd.DataFrame, fixture: pd.Series | None = None) -> Floats:
        """(rows, 3) for rows with a `minute`, `added` and the STATE, and either a `match` or a `fixture`'s ratings."""
        if fixture is None:
            return self.remaining.chances(_situation(rows, self.expected, self.clock))
        expected = pd.DataFrame([fixture], dtype=float).assign(stretch=self.next_stretch)
        return self.remaining.chances(_situation(rows.assign(match=0), expected, self.clock))

    def steps(self, matches: Ints | list[int]) -> pd.DataFrame:
        """The matches' moments, with the chances after each and, in the BEFORE columns, just before.

        Before an event means at the same time without it. In a match without events it means at the moment before.
        """
        rows = self.moments.of(matches).reset_index(drop=True)
        earlier = rows.groupby("match")[["minute", "added", *STATE]].shift().fillna(rows)
        timed = self.moments.timed[rows["match"]]
        earlier.loc[timed, ["minute", "added"]] = rows.loc[timed, ["minute", "added"]]
        rows[list(RESULTS)] = self.chances_of(rows)
        rows[BEFORE] = self.chances_of(earlier.assign(match=rows["match"]))
        return rows


def analyse_games(
    matches: pd.DataFrame,
    events: pd.DataFrame | None = None,
    until: When | None = None,
    *,
    roles: Roles | None = None,
    event_roles: Roles | None = None,
    worth: Mapping[str, Worth] | None = None,
    length: int | None = None,
    ratings: TeamRatings | None = None,
) -> Games:
    """Each match's chances from its start to its end, from scores by period or from a table of timed `events`.

    Everything is estimated from the days before `until`. `worth` says what kinds of event are worth, and `length` how
    many minutes a match lasts, where what is inferred is wrong. `ratings` saves rating these same matches again.
    """
    matches, roles = untangled_matches(matches, roles)
    if roles.has_matches and not roles.has_scores:
        raise InputError(NO_SCORES)
    ratings = ratings or rate_teams(matches, until=until, roles=roles)
    tidy = ratings.matches
    earlier = (tidy.table["day"] < tidy.day_of(until)).to_numpy()
    moments = read_moments(
        matches, roles, tidy, events, event_roles=event_roles, worth=worth or {}, length=length, earlier=earlier
    )
    known = np.flatnonzero(moments.sound & earlier)[-_MOST_FITTED:]
    clock = _clock(moments, known)
    stretch = clock.stretches(moments.scores, tidy.table["day"].to_numpy(float))
    expected = ratings.expected().assign(stretch=stretch[:-1])
    looks = _looks(moments, known)
    results = tidy.table[["home_score", "away_score"]].iloc[looks["match"]].reset_index(drop=True)
    with fitting():
        remaining = fit_remaining(_situation(looks, expected, clock).join(results))
    return Games(
        ratings=ratings,
        moments=moments,
        expected=expected,
        next_stretch=float(stretch[-1]),
        clock=clock,
        remaining=remaining,
        ids=_ids(matches, roles, tidy),
        extra_time=np.isin(tidy.table.index, tidy.of_row[went_to_extra_time(matches, roles).to_numpy()]),
        fitted=len(known),
    )


def _situation(rows: pd.DataFrame, expected: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    before = expected.iloc[rows["match"]].set_axis(rows.index)
    return pd.concat([rows, before], axis=1).assign(
        left=clock.left(rows["minute"], rows["added"], before["stretch"].to_numpy())
    )


def _clock(moments: Moments, matches: Ints) -> Clock:
    layout, scores = moments.layout, moments.scores[moments.scores["match"].isin(matches)]
    at_ends = moments.at(matches, layout.ends)
    totals = (at_ends["home"] + at_ends["away"]).to_numpy().reshape(-1, layout.periods)
    whole = (at_ends["minute"].to_numpy().reshape(-1, layout.periods) == layout.ends).all(axis=1)
    return fit_clock(layout, np.diff(totals[whole].sum(axis=0), prepend=0), scores)


def _looks(moments: Moments, matches: Ints) -> pd.DataFrame:
    """The moments to fit to: evenly through a match with events, and otherwise at its breaks."""
    timed, layout = moments.timed[matches], moments.layout
    times = np.unique(np.floor(layout.length * (np.arange(_LOOKS) + 0.5) / _LOOKS))
    often = moments.at(matches[timed], times).assign(weight=_LOOKS_WORTH / len(times))
    breaks = moments.of(matches[~timed])
    breaks = breaks[breaks["minute"].between(0, layout.length, inclusive="neither")]
    breaks = breaks.assign(weight=min(1.0, _LOOKS_WORTH / layout.periods))
    return pd.concat([often, breaks[often.columns]], ignore_index=True)


def _ids(table: pd.DataFrame, roles: Roles, matches: Matches) -> pd.Series:
    numbers = pd.Series(matches.of_row)
    first = numbers[numbers >= 0].drop_duplicates()
    if roles.contest is not None:
        given = table[roles.contest].iloc[first.index]
        if given.is_unique and given.notna().all():
            return given.set_axis(first.to_numpy())
    return pd.Series(table.index[first.index], index=first.to_numpy())


def _times(at: ArrayLike, matches: int) -> Floats:
    refusal = InputError("Give `at` as minutes from 0 upwards, such as [0, 15, 45].")
    try:
        times = np.asarray(at, dtype=float).ravel()
    except (TypeError, ValueError):
        raise refusal from None
    if not (times >= 0).all():
        raise refusal
    if len(times) * matches > _MOST_CHANCES:
        raise InputError(f"That asks for more than {_MOST_CHANCES:,} rows. Give fewer minutes.")
    return times
