"""Each column's display name, unit and better direction."""

import re
from dataclasses import replace

import pandas as pd

from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import DIRECTIONS, Doubt, Roles, columns_in
from modelling.roles.result_roles import PLACES, holds_placings
from modelling.wording.measures import Measure

_SUFFIXES = {"s": "time", "sec": "time", "secs": "time", "seconds": "time", "m": "metres", "metres": "metres"}
_SUFFIXES |= {"meters": "metres", "cm": "centimetres", "km": "kilometres", "kg": "kilograms"}
_PER_CENT = ("%", "pct", "percent", "percentage")
_SHARES = ("accuracy", "share", "rate", "possession", "proportion")
_BARE_SIDES = (("team", "a"), ("team", "b"), ("home",), ("away",), ("host",), ("visitor",), ("guest",))
_LETTERED_SIDES = {"h": "home", "v": "away", "a": "away"}
_VAGUE = ("mark", "result", "performance", "perf")
_DURATIONS = ("duration", "sleep", "played", "minutes", "hold", "ice", "rest", "start")
_LOWER = ("errors", "faults", "conceded", "against", "turnovers", "misses", "strokes", "putts", "soreness", "fatigue")
_HIGHER = (
    *("goals", "points", "pts", "made", "hits", "runs"),
    *("wins", "won", "assists", "jump", "throw", "speed", "power"),
)


def with_measures(roles: Roles, table: pd.DataFrame, columns: Columns) -> Roles:
    """With a measure for each column that has none yet, and a question if the result's direction is not known."""
    per_cents = table.attrs.get("per_cents", ())
    measures = {name: _measure(column, name in per_cents) for name, column in columns.all.items()}
    for score in (roles.score, roles.score_against):
        if score and score.piece is None and len(score.columns) == 1:
            measures[score.columns[0]] = replace(measures[score.columns[0]], unit=roles.score_unit)
    if roles.row == "match" and roles.who and roles.against:
        measures |= _repeated_scores(measures, roles, columns)
        measures |= _by_side(measures, columns[roles.who], "home" if roles.home_first else "first", columns)
        measures |= _by_side(measures, columns[roles.against], "away" if roles.home_first else "second", columns)
    for column in columns_in((roles.score, roles.score_against)):
        whose, _, word = measures[column].name.rpartition(" ")
        if whose and word == "score" and measures[column].unit == roles.score_unit:  # "1.4 home goals"
            measures[column] = replace(measures[column], name=f"{whose} {roles.score_unit}")
    measures |= roles.measures
    outcome = roles.outcome
    if roles.row != "result" or outcome is None or f"measure:{outcome}" in roles.told:
        return replace(roles, measures=measures)

    # Placings show which way is better, where the result decides them.
    if roles.place and columns[roles.place].is_number and columns[outcome].is_number:
        agreement = columns[outcome].correlation(columns[roles.place])
        if abs(agreement) > 0.5:
            measures[outcome] = replace(measures[outcome], lower_is_better=agreement > 0)
    doubts = roles.doubts
    if measures[outcome].lower_is_better is None:
        could_be_time = measures[outcome].unit == "number" and not columns[outcome].is_count
        options = tuple(option for option in DIRECTIONS if option != "time" or could_be_time)
        doubts += (Doubt(role=f"measure:{outcome}", question=f"Which way is '{outcome}' better?", options=options),)
    return replace(roles, measures=measures, doubts=doubts)


def _repeated_scores(measures: dict[str, Measure], roles: Roles, columns: Columns) -> dict[str, Measure]:
    """Where one name stands over both scores, "G" and "G (2)" are said as "away goals" and "home goals"."""
    scores = columns_in((roles.score, roles.score_against))
    if len(set(scores)) != 2 or len(scores) != 2:
        return {}
    shorter, longer = sorted((columns[name].words for name in scores), key=len)
    if longer[:-1] != shorter or not longer[-1].isdigit():
        return {}
    sides = ("home", "away") if roles.home_first else ("first side's", "second side's")
    named = zip(scores, sides, strict=True)
    return {name: replace(measures[name], name=f"{side} {roles.score_unit}") for name, side in named}


def _by_side(measures: dict[str, Measure], side: Column, word: str, columns: Columns) -> dict[str, Measure]:
    """Where sides are numbered, "team_1_final_goals" is said as "home final goals", and "h_score" too."""
    if len(side.words) > 1 and side.words[0] in _LETTERED_SIDES:
        lettered = [name for name, column in columns.all.items() if column.words[:1] == side.words[:1]]
        said = {name: f"{_LETTERED_SIDES[side.words[0]]} {measures[name].name[1:].strip()}" for name in lettered}
        return {name: replace(measures[name], name=said[name]) for name in lettered}
    numbered = [i for i, part in enumerate(side.words) if part.isdigit()]
    if not numbered:
        return {side.name: Measure(name=f"{word} team")} if side.words in _BARE_SIDES else {}
    lead = side.words[: numbered[0] + 1]
    renamed = {side.name: Measure(name=f"{word} team")}
    for name, column in columns.all.items():
        if column.words[: len(lead)] == lead and name != side.name:
            rest = measures[name].name.split(lead[-1], 1)[-1].strip()
            renamed[name] = replace(measures[name], name=f"{word} {rest}")
    return renamed


def _measure(column: Column, written_per_cent: bool) -> Measure:
    name, unit = _spoken(column.name), "number"
    if not column.is_number:
        return Measure(name=name)
    last = column.words[-1] if column.words else ""
    # In "time_500m" the metres say where the time was taken.
    suffixed = len(column.words) > 1 and last in _SUFFIXES and not column.words[-2].isdigit()
    if suffixed and not _is_a_speed(column):
        name, unit = name[: name.casefold().rindex(last)].rstrip(" ([,"), _SUFFIXES[last]
    elif written_per_cent or column.says(_PER_CENT):
        unit = "share" if column.within(-1, 1) else "per_cent"
    elif column.says(_SHARES) and column.within(0, 1) and not column.is_count:
        unit = "share"
    elif column.says(("time",)) and not column.is_count and column.values.min() > 0:
        unit = "time"
    elif (column.says(PLACES) and column.is_count) or (column.words == ("result",) and holds_placings(column)):
        unit = "place"
    elif column.says(("age",)) and column.within(4, 110):
        unit = "years"
    elif column.is_count and name.endswith("s") and not name.endswith(("ss", "us")):
        unit = "count"
    if column.read_as_time:
        unit = "time"
    if unit == "time" and name in _VAGUE:
        name = "time"
    return Measure(name=name, unit=unit, lower_is_better=_lower_is_better(column, unit))


def _is_a_speed(column: Column) -> bool:
    """ "Speed (m/s)" is, and "Sprint 30m (s)" is not."""
    return column.words[-2:] == ("m", "s") and not re.search(r"\d ?m[ _(\[]+s\W*$", column.name)


def _lower_is_better(column: Column, unit: str) -> bool | None:
    if unit == "time":
        return None if column.says(_DURATIONS) else True
    if unit == "place" or column.says(_LOWER) or column.words[-2:] == ("to", "par"):
        return True
    if column.says(_HIGHER):
        return False
    return None


def _spoken(name: str) -> str:
    """ "Plate_Appearances" as "plate appearances". Short forms such as "RPE" and "xG" keep their capitals."""
    words = name.replace("_", " ").split()
    return " ".join(word.lower() if word.istitle() and len(word) > 1 else word for word in words) or name
