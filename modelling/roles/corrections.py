"""What the user can say of a table: the roles that each kind of row has, and scores built from chosen columns."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from modelling.errors import InputError
from modelling.roles.meaning import Period, Roles, Score, Signal
from modelling.roles.scoring import break_names


class Part(NamedTuple):
    role: str
    label: str
    holds: Literal["anything", "numbers", "times"] = "anything"


_WHEN = Part("when", "Date or day", "times"), Part("season", "Season")
_MATCH = (
    *_WHEN,
    Part("competition", "Competition"),
    Part("stage", "Round"),
    Part("contest", "Match id"),
    Part("extra_time", "Overtime mark"),
    Part("winner", "Who won"),
)
_RACE = (Part("contest", "Race"), *_WHEN, Part("competition", "Event or class"), Part("stage", "Round"))
_FIELD = (Part("who", "Competitor"), *_RACE, Part("place", "Placing"), Part("status", "Status, such as DNF"))
PARTS = {
    "match": (Part("who", "Home side"), Part("against", "Away side"), *_MATCH, Part("venue", "Neutral ground")),
    "side": (Part("who", "Team"), Part("against", "Opponent"), *_MATCH, Part("venue", "Home or away")),
    "result": (
        Part("who", "Athlete"),
        Part("outcome", "Result", "numbers"),
        Part("tries", "Out of", "numbers"),
        Part("exposure", "For each of", "numbers"),
        *_WHEN,
        Part("born", "Date of birth", "times"),
        Part("age", "Age", "numbers"),
        Part("competition", "Event"),
        Part("contest", "Meeting"),
    ),
    "race": _FIELD,
    "mark": (*_FIELD, Part("mark", "Lap or mark")),
    "head_to_head": (Part("who", "Competitor"), Part("against", "Opponent"), Part("outcome", "Won"), *_RACE),
    "event": (
        Part("who", "Side"),
        Part("minute", "Minute"),
        Part("stage", "Period"),
        Part("added", "Added minutes", "numbers"),
        Part("event", "What happened"),
        Part("detail", "Its detail or outcome"),
        Part("points", "Points scored", "numbers"),
        Part("tally", "Running score"),
        Part("tally_against", "Other side's running score", "numbers"),
        Part("contest", "Match id"),
        _WHEN[0],
    ),
    "other": _WHEN,
}


def options_for(table: pd.DataFrame, part: Part) -> list[str]:
    kinds = {"anything": None, "numbers": "iufb", "times": "iufM"}[part.holds]
    return [str(name) for name, dtype in table.dtypes.items() if kinds is None or dtype.kind in kinds]


def score_from(table: pd.DataFrame, chosen: Sequence[str], held: Score | None, side: int) -> Score | None:
    """The sum of the `chosen` columns, each still worth what it was. One column of text holds both sides' scores."""
    if not chosen:
        return None
    texts = [column for column in chosen if table[column].dtype.kind not in "iuf"]
    if not texts:
        worth = dict(zip(held.columns, held.worth, strict=True)) if held else {}
        return Score(columns=tuple(chosen), worth=tuple(worth.get(column, 1.0) for column in chosen))
    score = Score(columns=(texts[-1],), piece=side)
    if score.of(table).isna().all():
        raise InputError(f"'{texts[-1]}' holds neither numbers nor scores like 2–1. Choose another column.")
    return score


def with_worth(score: Score, column: str, worth: float) -> Score:
    parts = zip(score.columns, score.worth, strict=True)
    return Score(columns=score.columns, worth=tuple(worth if name == column else each for name, each in parts))


def period_columns(roles: Roles) -> tuple[list[str], list[str]]:
    """Each side's columns, period by period."""
    own = dict.fromkeys(column for period in roles.periods for column in period.own.columns)
    against = dict.fromkeys(column for period in roles.periods for column in period.against.columns)
    return list(own), list(against)


def periods_from(table: pd.DataFrame, own: Sequence[str], against: Sequence[str], like: Score) -> tuple[Period, ...]:
    """Periods from each side's columns in order. Each takes as many columns as the final score, `like`, does."""
    size = len(like.columns)
    if len(own) != len(against) or len(own) % size:
        raise InputError(f"Choose the same number of columns for both sides, {size} for each period.")

    def score(columns: Sequence[str], side: int) -> Score:
        if size > 1:
            return Score(columns=tuple(columns), worth=like.worth)
        found = score_from(table, columns, held=None, side=side)
        assert found is not None
        return found

    starts = range(0, len(own), size)
    return tuple(
        Period(name=name, own=score(own[i : i + size], side=0), against=score(against[i : i + size], side=1))
        for name, i in zip(break_names(len(starts)), starts, strict=True)
    )


def signals_from(pairs: dict[str, list[str]]) -> tuple[Signal, ...]:
    """From the two columns, or none, that were chosen for each kind."""
    if any(len(pair) == 1 for pair in pairs.values()):
        raise InputError("Choose two columns in each box, or none: the first side's and then the second's.")
    return tuple(Signal(kind=kind, own=pair[0], against=pair[1]) for kind, pair in pairs.items() if pair)
