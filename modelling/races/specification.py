"""What a race analysis is, apart from any data. Widgets build one and a saved analysis stores it."""

from dataclasses import dataclass

START = "Start"
FINISH = "Finish"

WHOLE_RACE = "whole_race"
"""The method that fits one model over the share of the distance covered. The others fit a model for each stage."""

MOST_MARKS = 1_000

_SHORTEST_COURSE = 50


@dataclass(frozen=True)
class Mark:
    """A timing point, `distance` from where the clock started. The one called `FINISH` ends a race of any length.

    In a wide sheet `time` and `position` name its columns. In a long one `time` is its label in the mark column.
    """

    name: str
    distance: float
    time: str
    position: str | None = None


@dataclass(frozen=True)
class LongForm:
    """The columns of a sheet with a row for each competitor at each mark."""

    mark: str
    time: str
    position: str | None = None
    start: str | None = None  # the label of the rows that hold each competitor's starting time


@dataclass(frozen=True)
class Velodrome:
    """Two straights and two half circles, measured along the inside line. The last mark is `to_go` from the finish."""

    lap: float = 250.0
    bend_radius: float = 23.0
    bend_banking: float = 42.0  # degrees
    finish_to_bend: float = 10.0
    position_width: float = 1.0  # metres up the track for each unit of track position
    to_go: float = 0.0


@dataclass(frozen=True)
class Sheet:
    """What a table's columns mean. A row is a competitor or, with `head_to_head`, a whole race between two.

    Where `lap_times` or `pursuit` is None, both readings are tried, and the user is asked if their winners differ.
    """

    race: str | None = None
    competitor: str | None = None
    head_to_head: bool = False
    opponent: str | None = None
    outcome: str | None = None  # placings, yes and no, or the winner's name. It outranks the times.
    date: str | None = None
    category: str | None = None  # a name means one competitor only within this, such as a boat class
    marks: tuple[Mark, ...] = ()
    long: LongForm | None = None
    lap_times: bool | None = False
    finish_timed: bool = True  # whether the last mark is the finish
    qualifying: str | None = None
    qualifying_is_time: bool = False
    form: bool = False
    velodrome: Velodrome | None = None
    race_parts: tuple[str, ...] = ()  # further columns that tell races apart
    round: str | None = None  # to find a race by
    status: str | None = None  # DNF, DSQ and the like
    grid: str | None = None  # the order before the start, 1 being the best
    total: str | None = None  # the official finishing time, which outranks the splits
    time_of_day: bool = False  # whether the marks hold readings of a clock that did not start with the race
    start: str | None = None  # each competitor's starting time on that clock
    pursuit: bool | None = False  # whether the first across the line wins, though they started apart
    course: str = "metres"  # what distances count: "metres", "laps", or "time" for shares of a typical race's time
    short_races: bool | None = None  # whether races that end at an earlier mark are finished; None judges each
    paired: tuple[tuple[str, str], ...] = ()  # where a row holds both competitors' times: each column and its rival
    theirs: tuple[str, ...] | None = None  # in a head-to-head, the opponent's covariates; None goes by their names

    @property
    def in_metres(self) -> bool:
        return bool(self.marks) and self.course == "metres" and self.marks[-1].distance >= _SHORTEST_COURSE

    @property
    def has_finish_mark(self) -> bool:
        return bool(self.marks) and self.marks[-1].name == FINISH


@dataclass(frozen=True)
class Stage:
    """The covariates that a stage reveals; "a:b" is an interaction. A timed stage is named after its last mark."""

    name: str
    covariates: tuple[str, ...] = ()


@dataclass(frozen=True)
class RaceSpecification:
    """A whole race analysis. Of the `stages`, the whole-race method reads only the user's own columns at the start."""

    sheet: Sheet = Sheet()
    stages: tuple[Stage, ...] = ()
    method: str = "measurement_error"
    select: bool = False
    replicates: int = 200
    seed: int = 0
    vouched: tuple[str, ...] = ()  # columns that look like results but that the user says are known in time
