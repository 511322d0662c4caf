"""What a table's columns mean, apart from its rows. It is stored with the table."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from modelling.wording.measures import Measure
from modelling.wording.phrases import ordinal

ROWS = {
    "match": "a match between two sides",
    "side": "a match, seen from one side",
    "result": "a result by an athlete",
    "race": "a competitor in a race",
    "mark": "a competitor at one mark of a race",
    "head_to_head": "a race between two",
    "event": "an event in a match",
    "other": "something else",
}
SIGNALS = {"shots": "shots", "shots_on_target": "shots on target", "expected_goals": "expected goals"}
DIRECTIONS = {
    "higher": "Higher is better",
    "lower": "Lower is better",
    "time": "It is a time in seconds",
    "neither": "Neither",
}
COLUMN_ROLES = (
    *("who", "against", "when", "season", "competition", "contest", "stage", "outcome", "tries", "exposure"),
    *("age", "born", "place", "status", "mark", "venue", "minute", "event", "extra_time", "winner"),
    *("added", "detail", "points", "tally", "tally_against"),
)
PAIRED_ROLES = ("score", "score_against", "signals", "bonuses", "periods", "last_period", "sets")

WINS = "wins"
"""The unit of scores that say only who won: 1, ½ or 0."""

BOTH_SCORES = r"(\d+)\s*[-–—:]\s*(\d+)"
TIE_BREAK = r"(?:\(\d+\))?"  # as in 7-6(5)


@dataclass(frozen=True)
class Score:
    """One side's score: the sum of `columns`, each times its `worth`, such as 6 for a goal and 1 for a behind."""

    columns: tuple[str, ...]
    worth: tuple[float, ...] = (1.0,)
    piece: int | None = None  # where one column holds several scores, as "2–1 (1–0)": which number, from 0

    def __str__(self) -> str:
        if self.piece is not None:
            return f"the {ordinal(self.piece + 1, in_words=True)} number of '{self.columns[0]}'"
        parts = zip(self.columns, self.worth, strict=True)
        return " + ".join(column if worth == 1 else f"{worth:g} × {column}" for column, worth in parts)

    def of(self, table: pd.DataFrame) -> pd.Series:
        """The score in each row, or NaN."""
        if self.piece is not None:
            return written_score(table[self.columns[0]].astype("str"), self.piece)
        parts = table[list(self.columns)].apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
        return pd.Series(parts @ np.array(self.worth), index=table.index)


def written_score(cells: pd.Series, piece: int) -> pd.Series:
    """One of the numbers in cells such as "2–1 (1–0)"."""
    # Among scores with a dash, "19:30" is when a match that is still to come will start.
    starts = cells.str.match(r"\d\d?:\d\d")
    if starts.any() and cells.str.match(r"\D*\d+\s*[-–—]").any():
        cells = cells.mask(starts)
    numbers = cells.str.extract(rf"{TIE_BREAK}\D+".join([BOTH_SCORES] * (piece // 2 + 1))).astype(float)
    # "L 3–2" gives the winner's score first, which is the opponent's.
    margin = numbers[0] - numbers[1]
    turned = (cells.str.match(r"L[ ,]") & (margin > 0)) | (cells.str.match(r"W[ ,]") & (margin < 0))
    other = piece - 1 if piece % 2 else piece + 1
    return numbers[piece].mask(turned, numbers[other])


@dataclass(frozen=True)
class Period:
    """Both sides' scores at, or in, one period of a match."""

    name: str  # when it ends, such as "Half time"
    own: Score
    against: Score


@dataclass(frozen=True)
class Signal:
    """A pair of columns that says more than the score does, about strength or about bonus points."""

    kind: str  # a key of SIGNALS, or of `league_points.BONUSES`
    own: str
    against: str

    @property
    def columns(self) -> tuple[str, str]:
        return self.own, self.against


@dataclass(frozen=True)
class Doubt:
    """A role that the values and names do not settle. `options` are its likely values, the likeliest first."""

    role: str
    question: str
    options: tuple[str, ...]  # the role's own values or, for the role "measure:<column>", keys of DIRECTIONS


@dataclass(frozen=True)
class Roles:
    """A field of type `str | None` names a column. In a match, `who` is the home or first-named side."""

    row: str = "other"  # a key of ROWS
    who: str | None = None
    against: str | None = None
    when: str | None = None  # dates, or numbers such as a day or a round
    season: str | None = None
    competition: str | None = None  # a league or division; for athletes and races, an event such as a boat class
    contest: str | None = None  # what names one match, race or meeting
    stage: str | None = None  # a round, such as a heat, a final or a play-off

    # Results and races. In a table of matches `outcome` is what a multilevel model would describe, if anything.
    outcome: str | None = None
    tries: str | None = None  # `outcome` counts hits out of these
    exposure: str | None = None  # `outcome` is a count over this much opportunity, such as minutes
    age: str | None = None
    born: str | None = None
    place: str | None = None
    status: str | None = None  # such as DNF or DSQ
    mark: str | None = None  # which lap or timing point a row is

    # Matches
    score: Score | None = None
    score_against: Score | None = None
    score_unit: str = "goals"  # or "points", "runs", "sets" or WINS
    venue: str | None = None  # see `home_side`
    home_first: bool = True  # whether `who` is at home in a match, where no `venue` says otherwise
    people: bool = False  # whether a side is one person, and not a team
    signals: tuple[Signal, ...] = ()
    periods: tuple[Period, ...] = ()  # in order, without the last, which `score` closes
    last_period: Period | None = None  # where the table has it too, it shows which matches went on after it
    sets: tuple[Period, ...] = ()  # the points in each, where the score counts sets
    running: bool = True  # whether a period's scores include the earlier periods'
    extra_time: str | None = None  # holds a mark such as OT or SO where a match went beyond normal time
    winner: str | None = None  # says who won, beside the scores: a name, W and L, or `who` itself
    league_points: str = "results"  # a key of `league_points.SYSTEMS`
    bonuses: tuple[Signal, ...] = ()

    # Events, whose `contest` is the match and whose `who` is the side
    minute: str | None = None
    added: str | None = None  # the 2 of 45+2
    event: str | None = None
    detail: str | None = None  # parts a kind of event further: "Own goal", "Missed", or a yes or no
    points: str | None = None  # what each event scored
    tally: str | None = None  # one side's score after the event, or both, as in "2–1"
    tally_against: str | None = None

    explains: tuple[str, ...] = ()  # the likeliest predictors of `outcome`
    parts_of_outcome: tuple[str, ...] = ()  # columns that are part of it or follow from it, so cannot forecast it
    identifiers: tuple[str, ...] = ()  # numbers that name something, and measure nothing
    adapter: str = ""  # the known layout that the table has, such as "football"
    measures: dict[str, Measure] = field(default_factory=dict, hash=False)  # by column
    told: tuple[str, ...] = ()  # the fields, and "measure:<column>" entries, that the user set
    doubts: tuple[Doubt, ...] = ()

    def measure(self, column: str) -> Measure:
        """The column's display name, unit and better direction."""
        return self.measures.get(column) or Measure(name=str(column).replace("_", " "))

    def name(self, column: str) -> str:
        return self.measure(column).name

    @property
    def lower_is_better(self) -> bool:
        return self.outcome is not None and bool(self.measure(self.outcome).lower_is_better)

    @property
    def row_noun(self) -> str:
        """What to call one row in a sentence."""
        nouns = {"match": "match", "side": "match", "result": "result", "head_to_head": "race", "event": "event"}
        return nouns.get(self.row, "row")

    @property
    def has_matches(self) -> bool:
        """Whether teams can be rated. A single club's own fixtures need no `who`."""
        named = self.against is not None and (self.who is not None or self.row == "side")
        return self.row in ("match", "side") and named and None not in (self.score, self.score_against)

    @property
    def holds_matches_plainly(self) -> bool:
        return self.has_matches and all(doubt.role != "row" for doubt in self.doubts)

    @property
    def modelled_scores(self) -> tuple[str, tuple[Score, ...]]:
        """Whose score a multilevel model of the matches describes, and the scores that add up to it."""
        if self.score is None or self.score_against is None:
            return "", ()
        if self.row == "side" or self.home_first:
            return "Own" if self.row == "side" else "Home", (self.score,)
        return "Total", (self.score, self.score_against) if self.has_scores else ()

    @property
    def has_scores(self) -> bool:
        """Whether more is known of the matches than who won."""
        return self.has_matches and self.score_unit != WINS

    @property
    def has_races(self) -> bool:
        return self.row in ("race", "mark", "head_to_head")

    @property
    def has_athletes(self) -> bool:
        """Whether there is a who, a when and a result."""
        timed = self.when is not None or self.season is not None
        return self.row in ("result", "race") and timed and None not in (self.who, self.outcome)

    def corrected(self, **changes: Any) -> "Roles":
        """With fields that the user has set, which no later proposal changes."""
        doubts = tuple(doubt for doubt in self.doubts if doubt.role not in changes)
        return replace(self, **changes, told=tuple(dict.fromkeys([*self.told, *changes])), doubts=doubts)

    def with_measure(self, column: str, measure: Measure) -> "Roles":
        """With a name, unit and direction that the user has set."""
        entry = f"measure:{column}"
        return replace(
            self,
            measures={**self.measures, column: measure},
            told=tuple(dict.fromkeys([*self.told, entry])),
            doubts=tuple(doubt for doubt in self.doubts if doubt.role != entry),
        )

    def answered(self, doubt: Doubt, option: str) -> "Roles":
        if not doubt.role.startswith("measure:"):
            return self.corrected(**{doubt.role: option})
        column = doubt.role.removeprefix("measure:")
        measure = replace(self.measure(column), lower_is_better=None if option == "neither" else option != "higher")
        return self.with_measure(column, replace(measure, unit="time") if option == "time" else measure)


def columns_in(role: object) -> tuple[str, ...]:
    """The columns that the value of a role names."""
    if isinstance(role, str):
        return (role,)
    if isinstance(role, Score):
        return role.columns
    if isinstance(role, Period | Signal):
        return (*columns_in(role.own), *columns_in(role.against))
    if isinstance(role, tuple):
        return tuple(column for part in role for column in columns_in(part))
    return ()
