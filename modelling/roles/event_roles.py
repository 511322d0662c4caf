"""Roles for a table of the events in matches."""

import re

from modelling.roles import setting, side_columns
from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import BOTH_SCORES, Roles
from modelling.roles.venues import says_yes_or_no, spells_out_sides

LATEST_MINUTE = 200  # a clock that often shows more is counting seconds

_MINUTE = re.compile(r"\d{1,3}( ?\+ ?\d{1,2})? ?['′]?|PT\d+M[\d.]+S")
_CLOCKS = ("minute", "min", "clock", "minutes", "time", "elapsed")
_SECONDS = ("seconds", "secs", "sec")
_ON_THE_CLOCK = ("game", "match", "period", "quarter", "qtr", "remaining", "left")
_ADDED = ("extra", "added", "stoppage", "injury")
_EVENTS = ("event", "type", "kind", "action", "incident", "play")
_DETAILS = ("detail", "subtype", "sub", "outcome", "result")
_SCORES = ("score", "goals", "points", "pts")
_MOST_KINDS = 60


def event_roles(columns: Columns) -> Roles | None:
    """Roles if each row is something that one side did at some minute of a match."""
    minute = columns.give("minute", columns.named(_CLOCKS, _holds_minutes), columns.free(_holds_seconds))
    teams = columns.named((*setting.TEAMS, "for", "posteam"), lambda c: c.is_label and not _is_one_sides(c))
    who = columns.give("who", teams, columns.free(spells_out_sides))
    period = columns.give(
        "stage", columns.named((*side_columns.PERIODS, "third"), lambda column: 1 < column.distinct < 10)
    )
    event = columns.give("event", columns.named(_EVENTS, _names_kinds))
    contest = columns.give("contest", columns.free(setting.names_a_match))
    when = setting.propose_when(columns)
    told = columns.told.get("row") == "event"
    if not told and (minute is None or who is None or (contest is None and when is None)):
        return None

    added = columns.give("added", columns.named(_ADDED, lambda column: column.is_count and column.within(0, 30)))
    tally, tally_against = _propose_tallies(columns, contest or when)
    if not told:
        assert minute is not None
        # Minutes played stand among many other figures. The minute of an event stands nearly alone.
        figures = columns.free(lambda c: c.is_number and c.distinct > 2 and not c.says(setting.IDENTIFIERS))
        alone = (event or tally or (period and contest)) and all(column.is_season for column in figures)
        scoreboard = tally_against is not None and _is_one_sides(columns[tally_against])
        clock = columns[minute]
        called_a_clock = clock.says(("minute", "clock")) or (clock.says(_SECONDS) and event is not None)
        if not (alone or scoreboard or called_a_clock or not clock.is_number):
            return None
    own_goals = columns.named(("own", "og"), lambda column: says_yes_or_no(column.values))
    return Roles(
        row="event",
        who=who,
        when=when,
        contest=contest,
        stage=period,
        minute=minute,
        added=added,
        event=event,
        detail=columns.give("detail", own_goals, columns.named(_DETAILS, _names_kinds)),
        points=columns.give("points", columns.named(("points", "pts"), lambda c: c.is_count and c.within(0, 8))),
        tally=tally,
        tally_against=tally_against,
    )


def _propose_tallies(columns: Columns, contest: str | None) -> tuple[str | None, str | None]:
    """The scoreboard after each event: two columns that move one way through a match, or one such as "2–1"."""

    def runs(column: Column) -> bool:
        if contest is None or not column.is_count:
            return False
        steps = column.cells.astype(float).groupby(columns[contest].cells).diff()
        rises, falls = (steps > 0).sum(), (steps < 0).sum()
        return bool(min(rises, falls) < 0.05 * max(rises, falls))

    pair = columns.named(_SCORES, runs)
    pair = sorted(pair, key=lambda column: not _is_one_sides(column))[:2] if len(pair) > 1 else []
    written = columns.named(_SCORES, lambda column: column.share_like(re.compile(BOTH_SCORES)) > 0.9)
    return columns.give("tally", pair[:1], written), columns.give("tally_against", pair[1:])


def _names_kinds(column: Column) -> bool:
    return column.is_label and column.distinct <= _MOST_KINDS


def _holds_minutes(column: Column) -> bool:
    if column.read_as_time:
        return column.within(0, 3 * 3600)
    if column.says(("time",)):
        return column.share_like(_MINUTE) > 0.9
    return column.within(0, LATEST_MINUTE) or column.share_like(_MINUTE) > 0.9


def _holds_seconds(column: Column) -> bool:
    """Seconds alone are more often an athlete's result."""
    named = column.says(("clock",)) or (column.says(_SECONDS) and column.says(_ON_THE_CLOCK))
    return named and column.within(0, 3 * 3600) and not column.within(0, LATEST_MINUTE)


def _is_one_sides(column: Column) -> bool:
    """ "Home team" says nothing of whose event it was, where "Home or away" does."""
    return column.says(("home",)) != column.says(("away",))
