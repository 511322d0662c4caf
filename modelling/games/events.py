"""A table of timed events, joined to the matches that they happened in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.games.event_kinds import read_kinds
from modelling.games.minutes import read_minutes
from modelling.games.worth import RED_CARD, Worth, points_of
from modelling.labels import labels_of
from modelling.numerics import Floats, Ints
from modelling.roles.meaning import COLUMN_ROLES, Roles
from modelling.teams import timeline
from modelling.teams.matches import OWN_CLUB, Matches
from modelling.wording.phrases import counted, listed, quoted

SHOOT_OUT = "shoot-out win"

_SIDE_WORDS = {"home": 1, "h": 1, "away": -1, "a": -1}
_CLUB_WORDS = {"us": 1, "for": 1, "them": -1, "against": -1, "opponent": -1, "opposition": -1}


@dataclass(frozen=True, eq=False)
class Events:
    """`table` has `match`, `minute`, `added`, `kind`, `side` (1 for home, -1 for away), `points` and `sent_off`.

    `side` is the side that gained the points or lost the player. Events that are worth nothing have no row.
    """

    table: pd.DataFrame
    matches: Ints  # those with any event, even one that is worth nothing
    worth: dict[str, Worth]  # by kind, the commonest first
    periods: int | None
    notes: tuple[str, ...]


def read_events(
    events: pd.DataFrame, roles: Roles, matches: Matches, ids: pd.Series | None, told: Mapping[str, Worth]
) -> Events:
    """`ids` has the match id in each of the rows that `matches` was read from, if they have one."""
    if roles.minute is None or roles.who is None:
        raise InputError("Events need a minute and a side. Point at their columns on the Data page.")
    named = [getattr(roles, role) for role in COLUMN_ROLES]
    require_columns(events, [column for column in named if column is not None])
    events = events.reset_index(drop=True)
    who = labels_of(events[roles.who])
    other_names = _other_names(events, roles, matches, ids)
    found = _joined(events.assign(**{roles.who: who.replace(other_names)}), roles, matches, ids)
    times, periods = read_minutes(events, roles, found["match"])
    table = pd.concat([found, times], axis=1)

    notes = []
    if others := [f"'{name}' for {team}" for name, team in other_names.items()]:
        notes.append(f"The events are taken to write {listed(others, most=4)}.")
    if (lost := table["match"].isna()).any():
        sides = quoted(who[lost].dropna().unique(), most=3) or "no side"
        notes.append(f"Left out: {counted(int(lost.sum()), 'event')} in none of these matches, for {sides}.")
    table = table[~lost].astype({"match": np.intp, "side": np.intp})
    table = table[matches.table["played"].to_numpy()[table["match"]]]
    if table.empty:
        raise InputError(
            "No event belongs to a match that has been played. "
            "Check that both tables have the same match ids or dates, and spell the teams alike."
        )
    results = matches.table[["home_score", "away_score"]].to_numpy(float)
    shoot_outs, table = table.loc[table["shoot_out"]], table.loc[~table["shoot_out"]]
    kinds, scorers, worth = read_kinds(events.loc[table.index], roles, table, results, told)
    table = table.assign(kind=kinds, side=scorers)
    points = table["kind"].map({kind: points_of(value) for kind, value in worth.items()}).astype(float)
    sent_off = table["kind"].isin([kind for kind, value in worth.items() if value == RED_CARD])
    table = table.assign(side=table["side"].mask(points < 0, -table["side"]), points=points.abs(), sent_off=sent_off)
    covered, table = table["match"].unique(), table[(points != 0) | sent_off]
    if (untimed := table["minute"].isna()).any():
        example = labels_of(events[roles.minute])[table.index[untimed]].dropna()
        such_as = f", such as '{example.iloc[0]}'" if len(example) else ""
        notes.append(f"Left out: {counted(int(untimed.sum()), 'event')} with no minute that can be read{such_as}.")
    table = table[~untimed]
    if len(won := _shoot_out_wins(table, shoot_outs, results)):
        worth[SHOOT_OUT] = 0 if told.get(SHOOT_OUT) == 0 else 1
        if worth[SHOOT_OUT]:
            table = pd.concat([table, won], ignore_index=True)
    covered = np.union1d(covered, shoot_outs["match"])
    return Events(table=table, matches=covered, worth=worth, periods=periods, notes=tuple(notes))


def _shoot_out_wins(events: pd.DataFrame, shoot_outs: pd.DataFrame, results: Floats) -> pd.DataFrame:
    """One goal for the winner of each shoot-out, where the result counts it, as in ice hockey."""
    won = shoot_outs.drop_duplicates("match")
    lead = (events["side"] * events["points"]).groupby(events["match"]).sum().reindex(won["match"], fill_value=0)
    margin = results[won["match"], 0] - results[won["match"], 1]
    won = won.assign(side=margin.astype(np.intp), kind=SHOOT_OUT, points=1.0, sent_off=False)
    return won[(lead.to_numpy() == 0) & (np.abs(margin) == 1)]


def _other_names(events: pd.DataFrame, roles: Roles, matches: Matches, ids: pd.Series | None) -> dict[str, str]:
    """Names such as "ASH" that the matches do not use, each with the one unnamed team in all of its matches."""
    assert roles.who is not None
    if roles.contest is None or ids is None:
        return {}
    sides = matches.sides[["match", "team"]]
    who = labels_of(events[roles.who])
    names = pd.Series(who.dropna().unique())
    strange = names[~_spelt(names).isin({*_spelt(sides["team"]), *_SIDE_WORDS, *_CLUB_WORDS})]
    if strange.empty or (sides["team"] == OWN_CLUB).any():
        return {}
    keys = pd.DataFrame({"match": matches.of_row, "key": _spelt(ids).to_numpy()}).drop_duplicates()
    seen = pd.DataFrame({"name": who, "key": _spelt(events[roles.contest])})[who.isin(strange)].drop_duplicates()
    seen = seen.merge(keys.dropna().drop_duplicates("key", keep=False)).merge(sides)
    shared = seen.groupby(["name", "team"]).size().rename("shared").reset_index()
    pairs = shared[shared["shared"] == shared["name"].map(seen.groupby("name")["match"].nunique())]
    pairs = pairs[~_spelt(pairs["team"]).isin(_spelt(names))]
    found: dict[str, str] = {}
    # A team that is met only once is whichever of the two is not already spoken for.
    while len(sure := pairs.drop_duplicates("name", keep=False)):
        alone = sure.drop_duplicates("team", keep=False)  # "Opp" is in all of a club's matches, as the club is
        found |= dict(zip(alone["name"], alone["team"], strict=True))
        pairs = pairs[~pairs["team"].isin(sure["team"])]
    return found


def _joined(events: pd.DataFrame, roles: Roles, matches: Matches, ids: pd.Series | None) -> pd.DataFrame:
    """Each event's `match` and `side`, or NaN: by match id or by date, whichever finds more."""
    assert roles.who is not None
    table = matches.table
    keys = []
    if roles.contest is not None and ids is not None:
        by_id = pd.DataFrame({"match": matches.of_row, "key": _spelt(ids).to_numpy()})
        keys.append((_spelt(events[roles.contest]), by_id[by_id["match"] >= 0].drop_duplicates()))
    dates = None if roles.when is None else timeline.dates_in(events[roles.when])
    if dates is not None and matches.dated:
        by_day = pd.DataFrame({"match": table.index, "key": table["day"].astype(float)})
        keys.append((pd.Series(timeline.days_of(dates)), by_day))
    if not keys:
        raise InputError("The events cannot be joined to the matches. Give both tables a match id, or both a date.")

    who, joins = _spelt(events[roles.who]), []
    club_side = np.select([table["home"] == OWN_CLUB, table["away"] == OWN_CLUB], [1, -1], 0)
    for own_key, known in keys:
        names: list[tuple[Any, Any]] = [
            (_spelt(table[name]).to_numpy()[known["match"]], side) for name, side in (("home", 1), ("away", -1))
        ]
        if club_side.any():
            names += [(word, sign * club_side[known["match"]]) for word, sign in _club_words(who, table).items()]
        sides = [known.assign(who=name, side=side) for name, side in [*names, *_SIDE_WORDS.items()]]
        lookup = pd.concat(sides).dropna().drop_duplicates(["key", "who", "match"])
        # A side with two matches under one key, as on a day with two games, cannot be given either's events.
        lookup = lookup.drop_duplicates(["key", "who"], keep=False)
        joins.append(pd.DataFrame({"key": own_key, "who": who}).merge(lookup, how="left")[["match", "side"]])
    return max(joins, key=lambda joined: joined["match"].count())


def _club_words(who: pd.Series, matches: pd.DataFrame) -> dict[str, int]:
    """A club's own fixtures do not name it, so its name is the commonest in the events that is nobody else's."""
    others = {*_spelt(matches["home"]), *_spelt(matches["away"]), *_SIDE_WORDS, *_CLUB_WORDS}
    return _CLUB_WORDS | dict.fromkeys(who[~who.isin(others)].value_counts().index[:1], 1)


def _spelt(column: pd.Series) -> pd.Series:
    return labels_of(column).str.strip().str.lower()
