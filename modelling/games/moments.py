"""Every moment at which a match's score is known, from its periods or its events, in one tidy form."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.games import minutes
from modelling.games.clock import WHISTLE, Layout
from modelling.games.events import Events, read_events
from modelling.games.worth import Worth
from modelling.numerics import Floats, Ints, Mask
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles
from modelling.teams.matches import Matches

STATE = ["home", "away", "home_off", "away_off"]
START, FULL_TIME = "Start", "Full time"

_FOOTBALL_SCORE = 2.2  # a side's mean goals, below which a match in two halves is taken to last 90 minutes


@dataclass(frozen=True, eq=False)
class Moments:
    """`table` is in order of match and time, and every match has a start.

    Its columns are `match`, `minute`, `added`, `what` (a kind of event, or the name of a break), `side` (an event's: 1
    for home, -1 for away; otherwise 0), and the STATE after it: both scores, and each side's players sent off.
    """

    table: pd.DataFrame
    layout: Layout
    timed: Mask  # for each match, whether its events are known, and so its score at every minute
    faults: pd.Series  # what does not add up, for the matches where something does not
    worth: dict[str, Worth]
    notes: tuple[str, ...]

    @cached_property
    def sound(self) -> Mask:
        """For each match, whether a score is known between its start and its end, and all adds up."""
        known = self.timed | (np.bincount(self.table["match"]) > 2)
        known[self.faults.index] = False
        return known

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The events that changed the score, with their `points`."""
        gains = (self.table["home"] + self.table["away"]).diff()
        return self.table.assign(points=gains)[(self.table["side"] != 0) & (gains > 0)]

    def of(self, matches: Ints | list[int]) -> pd.DataFrame:
        return self.table[self.table["match"].isin(matches)]

    def at(self, matches: Ints, times: Floats) -> pd.DataFrame:
        """Each match at the end of each minute. One without events stays at its last known moment."""
        span = self.layout.length + 1
        match, minute = np.repeat(matches, len(times)), np.tile(np.minimum(times, span - 1), len(matches))
        order = (span * self.table["match"] + self.table["minute"]).to_numpy()
        found = self.table.iloc[order.searchsorted(span * match + minute, side="right") - 1]
        found = found[["match", "minute", *STATE]].reset_index(drop=True)
        return found.assign(minute=found["minute"].mask(self.timed[match], minute), added=WHISTLE)


def read_moments(
    table: pd.DataFrame,
    roles: Roles,
    matches: Matches,
    events: pd.DataFrame | None,
    *,
    event_roles: Roles | None,
    worth: Mapping[str, Worth],
    length: int | None,
    earlier: Mask,
) -> Moments:
    """`earlier` marks the matches from which a match's length may be inferred, if they have enough events."""
    if length is not None and length not in range(1, minutes.LONGEST + 1):
        raise InputError(
            f"A match must last a whole number of minutes, from 1 to {minutes.LONGEST}. Change its length."
        )
    results = matches.table[["home_score", "away_score"]].to_numpy(float)
    played = matches.table["played"].to_numpy(bool)
    read = None
    if events is not None and len(events):
        ids = None if roles.contest is None else table[roles.contest]
        event_roles = event_roles or propose_roles(events, Roles().corrected(row="event"))
        read = read_events(events, event_roles, matches, ids, worth)
    scored = read is not None and bool(read.table["points"].any())
    layout = _layout(roles, results[played], read if scored else None, length, earlier)

    by_period = _period_scores(table, roles, matches)
    steps = np.diff(np.concatenate([np.zeros_like(results[:, None]), by_period, results[:, None]], axis=1), axis=1)
    disordered = (steps < 0).any(axis=(1, 2))
    known = ~np.isnan(by_period).any(axis=2) & (played & ~disordered)[:, None]
    timed = np.zeros(len(results), dtype=bool)
    if read is not None and scored:
        timed = _timed(matches, read.matches, has_periods=known.any(axis=1))
    faults = pd.Series("The scores by period do not add up to the result.", np.flatnonzero(disordered & ~timed))

    parts = [_marks(np.arange(len(results)), minute=0, what=START).assign(added=0.0, home=0.0, away=0.0)]
    notes = () if read is None else read.notes
    if read is not None and scored:
        happened = _running(read.table, layout)
        parts.append(happened)
        totals = happened.groupby("match")[["home", "away"]].last().reindex(np.flatnonzero(timed), fill_value=0)
        wrong = totals[(totals != results[timed]).any(axis=1)]
        texts = [f"The events add up to {home:g}–{away:g}." for home, away in wrong.to_numpy()]
        faults = pd.concat([faults, pd.Series(texts, wrong.index, dtype="str")]).sort_index()
    elif read is not None:
        notes = (*notes, "The events are not used, because none of their kinds adds to the score.")
    for period, name in enumerate(layout.breaks):
        parts.append(_marks(np.flatnonzero(timed), minute=layout.ends[period], what=name))
        if roles.periods:
            own = np.flatnonzero(known[:, period] & ~timed)
            scores = {"home": by_period[own, period, 0], "away": by_period[own, period, 1]}
            parts.append(_marks(own, minute=layout.ends[period], what=name).assign(**scores))
    last = _marks(np.flatnonzero(played), minute=layout.length, what=FULL_TIME)
    parts.append(last.assign(home=results[played, 0], away=results[played, 1]))

    parts[0] = parts[0].assign(home_off=0.0, away_off=0.0)
    rows = pd.concat(parts, ignore_index=True)
    rows = rows.iloc[np.lexsort([rows["added"], rows["minute"], rows["match"]])].reset_index(drop=True)
    rows[STATE] = rows[STATE].ffill()
    return Moments(rows, layout, timed=timed, faults=faults, worth={} if read is None else read.worth, notes=notes)


def _layout(roles: Roles, results: Floats, events: Events | None, length: int | None, earlier: Mask) -> Layout:
    like_football = roles.score_unit == "goals" and len(roles.periods) < 2 and results.mean() < _FOOTBALL_SCORE
    if length is None and events is not None:
        known = events.table[earlier[events.table["match"]]]
        length = minutes.match_length(known if len(known) >= minutes.FEW_EVENTS else events.table, like_football)
    elif length is None and like_football:
        length = minutes.FOOTBALL
    if roles.periods:
        return Layout.of(len(roles.periods) + 1, length, tuple(period.name for period in roles.periods))
    if events is None:
        return Layout.of(1, length)
    return Layout.of(events.periods or (2 if like_football else 1), length)


def _period_scores(table: pd.DataFrame, roles: Roles, matches: Matches) -> Floats:
    """(match, period, [home, away]): the running scores, or NaN."""
    scores = np.full((len(matches.table), len(roles.periods), 2), np.nan)
    for number, period in enumerate(roles.periods):
        require_columns(table, [*period.own.columns, *period.against.columns])
        given = np.column_stack([period.own.of(table), period.against.of(table)])
        given = np.where(matches.flipped[:, None], given[:, ::-1], given)
        usable = (matches.of_row >= 0) & np.isfinite(given).all(axis=1)
        scores[matches.of_row[usable], number] = given[usable]
    return scores if roles.running else scores.cumsum(axis=1)


def _timed(matches: Matches, listed: Ints, has_periods: Mask) -> Mask:
    """The matches that the events speak for: those with any, and the others of a team's season that they cover."""
    sides = matches.sides[matches.sides["played"]]
    has_events = np.isin(np.arange(len(matches.table)), listed)
    goalless = (matches.table["home_score"] + matches.table["away_score"] == 0).to_numpy()
    told = pd.Series(has_events[sides["match"]], index=sides.index, dtype=float).mask(goalless[sides["match"]])
    share = told.groupby([sides["league"], sides["season"], sides["team"]]).transform("mean")
    covered = np.isin(np.arange(len(matches.table)), sides["match"][share > 0.5])
    # Events that stop part of the way through a season say nothing of the days after, nor of those before they start.
    days = matches.table["day"].to_numpy()
    covered &= (days >= days[has_events].min()) & (days <= days[has_events].max() + 1)
    return has_events | (covered & (goalless | ~has_periods))


def _running(events: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The events in order, in whole minutes, with the state after each. What follows the end counts as added time."""
    events = events.sort_values(["match", "minute", "added"], kind="stable")
    minute = np.ceil(events["minute"]).clip(lower=1)
    home, away = events["side"] > 0, events["side"] < 0
    gains = {
        "home": events["points"].where(home, 0),
        "away": events["points"].where(away, 0),
        "home_off": events["sent_off"] & home,
        "away_off": events["sent_off"] & away,
    }
    rows = pd.DataFrame(
        {
            "match": events["match"],
            "minute": minute.clip(upper=layout.length),
            "added": events["added"] + (minute - layout.length).clip(lower=0),
            "what": events["kind"],
            "side": events["side"],
            **pd.DataFrame(gains, dtype=float),
        }
    )
    rows = rows.iloc[np.lexsort([rows["added"], rows["minute"], rows["match"]])]
    rows[STATE] = rows.groupby("match")[STATE].cumsum()
    return rows


def _marks(matches: Ints, minute: float, what: str) -> pd.DataFrame:
    return pd.DataFrame({"match": matches, "minute": float(minute), "added": WHISTLE, "what": what, "side": 0})
