"""What a race analysis is, apart from any data. Widgets build one and a saved analysis stores it."""

from dataclasses import dataclass

START = "Start"
FINISH = "Finish"
HALF_TIME = "Half time"


@dataclass(frozen=True)
class Mark:
    """A timing point, `distance` metres from where the clock started.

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
    """What a table's columns mean. A row is a competitor or, with `head_to_head`, a whole race between two."""

    race: str | None = None
    competitor: str | None = None
    head_to_head: bool = False
    opponent: str | None = None
    outcome: str | None = None  # without one, the lowest time at the last mark wins
    date: str | None = None
    category: str | None = None  # a name means one competitor only within this, such as a boat class
    marks: tuple[Mark, ...] = ()
    long: LongForm | None = None
    lap_times: bool = False
    finish_timed: bool = True  # whether the last mark is the finish
    qualifying: str | None = None
    qualifying_is_time: bool = False
    form: bool = False
    velodrome: Velodrome | None = None
    opponent_score: str | None = None  # in a head-to-head; `outcome` is then the competitor's, and level is a draw


@dataclass(frozen=True)
class Stage:
    """The covariates that a stage reveals; "a:b" is an interaction. A timed stage is named after its last mark."""

    name: str
    covariates: tuple[str, ...] = ()


@dataclass(frozen=True)
class RaceSpecification:
    """A whole race analysis."""

    sheet: Sheet = Sheet()
    stages: tuple[Stage, ...] = ()
    method: str = "measurement_error"
    select: bool = False
    replicates: int = 200
    seed: int = 0
    vouched: tuple[str, ...] = ()  # columns that look like results but that the user says are known in time
