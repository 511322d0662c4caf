"""Roles for a table of who, when and a result."""

from typing import Any

import numpy as np

from modelling.roles import setting
from modelling.roles.column_facts import Column, Columns
from modelling.roles.disciplines import DISCIPLINES, disciplines, spread_within
from modelling.roles.meaning import Doubt, Roles
from modelling.roles.rounds import AVERAGE_ROUND, round_columns

PEOPLE = (
    *("athlete", "player", "competitor", "runner", "swimmer", "rider", "skier", "skater", "rower", "driver", "golfer"),
    *("batter", "batsman", "bowler", "pitcher", "lifter", "gymnast", "archer", "jumper", "thrower", "shooter", "crew"),
    *("horse", "subject", "participant", "person", "name", "surname"),
)
PLACES = ("place", "placing", "position", "pos", "rank", "ranking", "rk")

_RESULTS = (
    *("result", "mark", "performance", "perf", "time", "total"),
    *("score", "distance", "best", "points", "rating", "won", "net", "nett"),
)
_WEATHER = ("wind", "altitude", "temperature", "temp", "humidity", "sleep")  # of the day, and known to matter
_CONDITIONS = (*_WEATHER, "lane", "bib", "heat", "draw", "round", "pair", "lot", "order", "behind", "gap")
_REPEATS = (("trial",), ("attempt",), ("rep",), ("set",))
_BODY = ("bodyweight", "bw", "bwt", "weight", "mass")
_TRIES = (
    *("attempts", "attempted", "att", "tries", "trials"),
    *("shots", "appearances", "bats", "throws", "kicks", "serves"),
)
_TRIES_IN_SHORT = ("pa", "ab", "fga", "fta", "n", "size")
_HITS = ("made", "hits", "scored", "successes", "converted")
_EXPOSURES = ("minutes", "mins", "min", "mp", "toi", "games", "matches", "hours", "innings")
_MEETINGS = ("meeting", "meet", "race", "regatta", "tournament", "competition", "match", "game", "event", "venue")
_NOT_PEOPLE = (*_MEETINGS, *setting.TEAMS, *PLACES, "nationality", "nat", "city", "location", "coach", "opponent")
_CLASSES = ("category", "cat", "class", "weightclass", "classification")
_MOST_OPTIONS = 8


def result_roles(columns: Columns) -> Roles:
    """The row is "result" if there is a who, a when and something measured, and otherwise "other"."""
    born = columns.give("born", columns.named(setting.BIRTH, lambda column: column.is_date or column.is_season))
    when = setting.propose_when(columns)
    season = setting.propose_season(columns)
    age = columns.give("age", columns.named(("age",), lambda column: column.within(4, 110)))
    who, doubts = _propose_who(columns)
    placed = columns.named(PLACES, lambda column: column.is_count and len(column.words) < 3)
    placed += columns.named(("result", "finish", "fin"), holds_placings)
    place = columns.give("place", placed)
    if who and born is None:
        born = columns.give("born", columns.free(lambda column: column.is_date and _fixed_within(columns, column, who)))

    ranked = _likely_outcomes(columns, place) or [(0, column) for column in placed]
    outcome = columns.give("outcome", [column for _, column in ranked])
    suits = who is not None and outcome is not None and (when is not None or season is not None)
    row = columns.told.get("row", "result" if suits else "other")
    if row == "other":
        return Roles(row=row, who=None if doubts else who, when=when, season=season, **_plain_outcome(columns, outcome))
    if outcome is None:
        return Roles(row=row, who=who, when=when, season=season, age=age, born=born, doubts=doubts)

    if "outcome" not in columns.told and len(ranked) > 1 and ranked[0][0] <= ranked[1][0]:
        options = tuple(column.name for _, column in ranked[:_MOST_OPTIONS])
        doubts += (Doubt(role="outcome", question="Which result do you want to follow?", options=options),)
    measured = columns[outcome]
    weather = columns.named(_WEATHER, lambda column: column.is_number and column.distinct > 2)
    classes = columns.named(("sex", "gender"), lambda column: column.is_label and column.distinct == 2)
    tries = columns.give("tries", _tries_of(columns, measured))
    events = sorted(disciplines(columns, measured, who, when), key=lambda column: -column.distinct)
    return Roles(
        row=row,
        who=who,
        when=when,
        season=season,
        age=age,
        born=born,
        place=None if place == outcome else place,
        outcome=outcome,
        tries=tries,
        exposure=columns.give("exposure", [] if tries else _exposures_of(columns, measured)),
        competition=columns.give("competition", events, _classes(columns, measured, who)),
        contest=columns.give("contest", columns.named(_MEETINGS, _could_name_meetings)),
        parts_of_outcome=tuple(round_columns(columns.sample)) if outcome == AVERAGE_ROUND else (),
        explains=tuple(column.name for column in [*weather, *classes]),
        doubts=doubts,
    )


def holds_placings(column: Column) -> bool:
    """Whole numbers from 1, with about as many firsts as there are of any other."""
    if not column.is_count or column.distinct < 4 or column.values.min() != 1:
        return False
    counts = column.values.value_counts()
    return bool(counts[1] >= max(0.95 * counts.max(), 3) and counts.get(2, 0) >= 0.9 * counts[1])


def _plain_outcome(columns: Columns, likeliest: str | None) -> dict[str, Any]:
    """In a table of no known kind, only hits out of tries, or a column that is called a result, stand out."""
    if likeliest is None:
        return {}
    if "outcome" in columns.told:
        return {"outcome": likeliest, "tries": columns.give("tries", _tries_of(columns, columns[likeliest]))}
    for hits in [columns[likeliest], *columns.free(lambda column: column.is_count)][:_MOST_OPTIONS]:
        if tries := [column for column in _tries_of(columns, hits) if column is not hits and hits.values.min() == 0]:
            return {"outcome": hits.name, "tries": tries[0].name}
    return {"outcome": likeliest} if columns[likeliest].says(_RESULTS) else {}


def _could_name_meetings(column: Column) -> bool:
    numbered = column.is_count and column.says(setting.IDENTIFIERS)
    return (column.is_label or numbered) and column.distinct > 2


def _propose_who(columns: Columns) -> tuple[str | None, tuple[Doubt, ...]]:
    def could_be(column: Column) -> bool:
        numbered = column.is_count and (len(column.words) == 1 or column.says(setting.IDENTIFIERS))
        return (column.is_label or numbered) and not column.says(_NOT_PEOPLE)

    named = columns.named(PEOPLE, could_be)
    if named or "who" in columns.told:
        # A full name says more than an id, and tells more people apart than a first name does.
        return columns.give("who", sorted(named, key=_vagueness)), ()
    labels = columns.free(lambda column: column.is_label and 2 < column.distinct <= 0.8 * len(column.values))
    labels.sort(key=lambda column: (column.says(_NOT_PEOPLE), -column.distinct))
    if len(labels) < 2:
        return columns.give("who", labels), ()
    options = tuple(column.name for column in labels[:_MOST_OPTIONS])
    doubt = Doubt(role="who", question="Which column says whose result it is?", options=options)
    return columns.give("who", labels), (doubt,)


def _vagueness(name: Column) -> tuple[bool, int, bool]:
    return not name.is_label, -name.distinct, not name.says(("full",))


def _likely_outcomes(columns: Columns, place: str | None) -> list[tuple[int, Column]]:
    """The measured columns, each with how strongly it suggests itself, the strongest first."""

    def strength(column: Column) -> int:
        if column.name == AVERAGE_ROUND:
            return 4
        if column.says((*_CONDITIONS, *_BODY, *_TRIES, *_EXPOSURES, *_TRIES_IN_SHORT)):
            return -1
        if _is_hits_over_tries(columns, column):
            return -1  # it has lost the number of tries, which the hits keep
        if column.words in _REPEATS and column.is_count and column.within(0, 20):
            return -1
        if column.says(DISCIPLINES) and column.is_count and column.distinct <= min(12, len(column.values) / 10):
            return -1  # a few distances are those of the races
        if column.read_as_time and _is_time_of_starting(columns, column, place):
            return -1
        called = [word for word in column.words if word in _RESULTS]
        if column.read_as_time and column.says(("duration", "toi", "played")):
            return 1  # how long someone took part is no race time
        points = 3 if column.read_as_time else 0
        if called:
            points += 2 if len(column.words) == 1 else 1
        if called and called[0] in _RESULTS[:5] and len(column.words) == 1:
            points += 1
        return points

    def is_measured(column: Column) -> bool:
        labelling = column.says((*setting.IDENTIFIERS, *PLACES, *PEOPLE)) and column.is_count
        return column.is_number and column.distinct > 1 and not labelling and not column.is_season

    return sorted(((strength(column), column) for column in columns.free(is_measured)), key=lambda item: -item[0])


def _is_time_of_starting(columns: Columns, time: Column, place: str | None) -> bool:
    """By its name, or by being the same for a whole field from first to last."""
    if time.says(("start", "off", "post", "scheduled")):
        return True
    if place is None or not columns[place].is_number:
        return False
    follows = np.diff(columns[place].numbers) > 0
    return bool(follows.any() and (np.diff(time.numbers)[follows] == 0).mean() > 0.98)


def _is_hits_over_tries(columns: Columns, share: Column) -> bool:
    if share.is_count or not share.within(0, 100):
        return False
    whole = 1 if share.within(0, 1) else 100
    for tries in columns.named((*_TRIES, *_TRIES_IN_SHORT), lambda column: column.is_count):
        tried = (tries.numbers > 0) & ~np.isnan(share.numbers)
        implied = (share.numbers * tries.numbers / whole)[tried]
        for hits in columns.free(lambda column: column.is_count):
            if hits is not tries and tried.any() and np.allclose(hits.numbers[tried], implied, rtol=0.01, atol=0.05):
                return True
    return False


def _tries_of(columns: Columns, hits: Column) -> list[Column]:
    """The counts that the hits never pass, and that they grow with."""

    def bounds(tries: Column) -> bool:
        possible = hits.is_count and tries.is_count and not (hits.numbers > tries.numbers).any()
        plainly = hits.says(_HITS) or tries.words in (("n",), ("size",), ("trials",))
        return possible and (plainly or hits.correlation(tries) > 0.25)

    return sorted(columns.named((*_TRIES, *_TRIES_IN_SHORT), bounds), key=lambda tries: -hits.correlation(tries))


def _exposures_of(columns: Columns, count: Column) -> list[Column]:
    if not count.is_count:
        return []
    return columns.named(_EXPOSURES, lambda column: column.is_number and count.correlation(column) > 0.25)


def _classes(columns: Columns, outcome: Column, who: str | None) -> list[Column]:
    """Columns such as the weight category. Athletes mostly keep to one, where they pass through age groups."""

    def keeps_apart(column: Column) -> bool:
        if who is None or spread_within(column, outcome, beside=[]) > 0.8:
            return False
        entries = column.cells.groupby(columns[who].cells).value_counts()
        return bool(entries.groupby(level=0).max().sum() > 0.75 * entries.sum())

    return columns.named(_CLASSES, lambda column: not column.says(("age",)) and keeps_apart(column))


def _fixed_within(columns: Columns, column: Column, who: str) -> bool:
    return column.distinct > 1 and bool(column.cells.groupby(columns[who].cells).nunique().max() == 1)
