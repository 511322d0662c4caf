"""Whether a table holds races with splits or stages, and what its columns then mean."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.labels import labels_of
from modelling.roles.meaning import Roles
from modelling.roles.splits_columns import TimeColumns, sample_times, time_columns, without_side, written_as_times
from modelling.roles.splits_names import (
    GRID_WORDS,
    OPPONENT_WORDS,
    QUALIFYING_WORDS,
    TIME_WORDS,
    all_named,
    named,
    parsed,
)
from modelling.wording.measures import Measure

_RACES = ("race", "grand prix", "gp", "match", "heat", "event", "meeting", "meet", "regatta", "competition", "rennen")
_RACERS = (
    *("competitor", "crew", "rider", "athlete", "runner", "swimmer", "skater", "driver", "horse", "skier", "rower"),
    *("sculler", "paddler", "cyclist", "triathlete", "biathlete", "racer", "dog", "greyhound", "participant", "pilot"),
)
_NAMES = ("full name", "name", "surname", "family", "last")
_STAND_INS = ("boat", "team", "club", "country", "nation", "noc", "nat", "bib", "car", "lane", "no", "number", "id")
_MARKS = ("mark", "distance", "checkpoint", "point", "lap", "split", "leg", "sector", "section", "segment", "length")
_MORE_MARKS = ("timing point", "split point", "split distance", "distance m", "distance km", "dist", "km", "mile")
_PLACES = (
    *("place", "placing", "final place", "finish place", "finishing place", "finish position", "finishing position"),
    *("final position", "finish pos", "final rank", "overall place", "overall rank", "overall position", "rank"),
    *("position order", "positionorder", "overall", "position", "pos", "rk", "pl", "plc", "result", "finish"),
    *("classification", "platz", "rang"),
)
_ROUNDS = ("round", "phase", "stage", "heat")
_CLASSES = ("boat class", "class", "category", "discipline", "event", "stroke", "distance", "gender", "sex")
_OCCASIONS = ("meet", "meeting", "regatta", "competition", "championship", "venue", "circuit", "year", "season")
_STAGE_WORDS = {"lap", "stage", "leg", "sector", "bend", "mark"}
_ROWS_LOOKED_AT = 5_000

PLACING = r"[=T]?\s*(\d+)(?:\.0*|st|nd|rd|th)?\s*(?:[=*]|\(?[Qq]\)?)?"
DISQUALIFIED = r"dsq|dq|dqb|disq\w*|exc|excl\w*|buw|d|e"
NOT_STARTED = r"dns|did not start|ns|scr|scratch\w*|wd|wdr|withdr\w*|w"
NOT_FINISHED = r"dnf|did not finish|ret|retired|r|abd|aban\w*|otl|nc|not classified|n|pu|pulled up|fell|f|ur"
_NO_RESULT = r"(?:dsq|dq|disq\w*|dns|dnf|ret|retired|did not \w+|excluded)\b.*"


def race_roles(table: pd.DataFrame) -> Roles | None:
    """The roles of a table of races, or None if it has neither splits nor stages."""
    columns = [column for column in table.columns if isinstance(column, str)]
    numbered = any(parsed(column).number is not None for column in columns)
    finish = any(parsed(column).says({"finish", "total", "time", "swim", "overall"}) for column in columns)
    if table.empty or not table.columns.is_unique or not (numbered or finish or named(columns, _MARKS + _MORE_MARKS)):
        return None
    rows = table.head(_ROWS_LOOKED_AT)
    roles = _identities(rows, columns)
    found = _with_a_row_a_mark(rows, columns, roles) or _with_a_column_a_mark(table, columns, roles)
    found = found or _with_stages(rows, columns, roles)
    if found is None:
        return None
    place = _place(rows, columns, found)
    measures = dict(found.measures)
    if place:
        measures[place] = Measure(name="place", unit="place", lower_is_better=True)
    return replace(
        found,
        place=place,
        status=_status(table, columns, {place, *measures}),
        competition=_competition(table, columns, found),
        measures=measures,
    )


def _identities(rows: pd.DataFrame, columns: list[str]) -> Roles:
    contest = named(columns, _RACES)
    dated = [column for column in all_named(columns, ("date", "race date", "day", "datum")) if _are_dates(rows[column])]
    dated += [column for column in columns if rows[column].dtype.kind == "M" and parsed(column).says({"date"})]
    counted = [column for column in all_named(columns, ("day", "week")) if rows[column].dtype.kind in "iuf"]
    fullest_name = max(all_named(columns, _NAMES), key=lambda column: rows[column].nunique(), default=None)
    return Roles(
        who=named(columns, _RACERS) or fullest_name or named(columns, _STAND_INS),
        against=named(columns, OPPONENT_WORDS),
        contest=contest,
        when=next(iter(dated + counted), None),
        season=named(columns, ("season", "year")),
        stage=next((column for column in all_named(columns, _ROUNDS) if column != contest), None),
    )


def _are_dates(cells: pd.Series) -> bool:
    if cells.dtype.kind == "M":
        return True
    texts = labels_of(cells).dropna().head(50)
    return bool(texts.str.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2} \w+ \d{4}").any())


def _time_measure(column: str) -> Measure:
    name = re.sub(r"(?i)^time (\d+) ?(k?m)$", r"time at \1 \2", column.replace("_", " "))
    return Measure(name="time" if name == "Time" else name, unit="time", lower_is_better=True)


def _with_a_row_a_mark(rows: pd.DataFrame, columns: list[str], roles: Roles) -> Roles | None:
    if roles.who is None:
        return None
    for mark in all_named(columns, _MARKS + _MORE_MARKS):
        # A column such as "distance" may name the event, and "split" may hold the times.
        if not 1 < rows[mark].nunique() <= len(rows) / 2 or written_as_times(rows, mark):
            continue
        described = [
            column for column in all_named(columns, _RACES + _ROUNDS + _OCCASIONS + _CLASSES) if column != mark
        ]
        entry = rows.groupby([roles.who, *described, *filter(None, [roles.when])], dropna=False).ngroup()
        seen = (
            pd.crosstab(entry, labels_of(rows[mark])).to_numpy() if rows[mark].nunique() <= 1000 else np.zeros((1, 1))
        )
        # Those who reach a mark have passed the commoner ones, and pass none twice.
        passed = seen[:, np.argsort(-seen.sum(axis=0), kind="stable")] > 0
        on_course = np.logical_or.accumulate(passed[:, ::-1], axis=1)
        if passed.sum() < 1.6 * len(seen) or passed.sum() < 0.8 * len(rows) or passed.sum() < 0.6 * on_course.sum():
            continue
        if time := mark_time(rows, mark, entry):
            return replace(roles, row="mark", mark=mark, outcome=time, measures={time: _time_measure(time)})
    return None


def mark_time(rows: pd.DataFrame, mark: str, entry: pd.Series) -> str | None:
    """The column that times each mark. Given both, running times are preferred to laps."""
    allowed = {*TIME_WORDS, "total", "race", "of", "day", "clock", "timestamp", "duration"}
    found = []
    for column in sample_times(rows):
        name = parsed(column)
        called = name.words and name.says_only(allowed) and name.number is None
        if column != mark and (called or written_as_times(rows, column)):
            changes = rows[column].groupby(entry).nunique() > 1
            whole = rows[column].dtype.kind in "iu" and rows[column].nunique() <= rows[mark].nunique()
            if changes.mean() > 0.5 and not whole and not (name.says({"sector", "s"}) and name.number):
                found.append(column)
    running = [column for column in found if parsed(column).says({"elapsed", "cumulative", "cum", "running", "total"})]
    return next(iter(running + [column for column in found if parsed(column).number is None]), None)


def _with_a_column_a_mark(table: pd.DataFrame, columns: list[str], roles: Roles) -> Roles | None:
    times = time_columns(table)
    if not times.marks or not (roles.contest or roles.who or times.opponents):
        return None
    measures = {column: _time_measure(column) for column in times.every}
    if times.opponents:
        who, against = _both_names(columns, roles)
        winner = named(columns, ("won", "win", "winner", "outcome"))
        winner = None if winner == who else winner
        return replace(roles, row="head_to_head", who=who, against=against, outcome=winner, measures=measures)
    result = _finishing_time(table, times)
    parts = tuple(column for column in times.every if column != result)
    return replace(roles, row="race", against=None, outcome=result, parts_of_outcome=parts, measures=measures)


def _both_names(columns: list[str], roles: Roles) -> tuple[str | None, str | None]:
    if roles.who and roles.against:
        return roles.who, roles.against
    sides = {without_side(column): column for column in reversed(columns) if parsed(column).words != ("winner",)}
    for rest in ("", "name"):
        if (1, rest) in sides:
            return sides.get((0, rest)) or named(columns, ("winner",)), sides[1, rest]
    return roles.who, roles.against


def _finishing_time(table: pd.DataFrame, times: TimeColumns) -> str | None:
    """The column that holds each competitor's time for the whole race, if one does."""
    if times.start:
        return None
    last = times.total or times.marks[-1]
    seconds = pd.DataFrame(sample_times(table[times.every]))
    if parsed(last).to_go or last not in seconds:
        return None
    others = seconds.drop(columns=last)
    longest = (seconds[last] >= others.max(axis=1)) & (seconds[last] > 1.6 * others.min(axis=1))
    return last if longest.sum() > 0.7 * seconds[last].count() else None


def _with_stages(rows: pd.DataFrame, columns: list[str], roles: Roles) -> Roles | None:
    """No times, but a result and columns whose names end in the stage at which they become known."""
    names = [parsed(column) for column in columns]
    stages = {name.distance for name in names if name.number and (name.unit or name.says(_STAGE_WORDS))}
    called_races = named(columns, ("race", "heat")) is not None
    racers = named(columns, [name for name in _RACERS if name != "athlete"]) is not None
    unnamed = roles.who is None and roles.against is None
    if not ((called_races and stages) or (len(stages) > 1 and (racers or unnamed))):
        return None
    won = named(columns, ("won", "win", "outcome", "winner"))
    key = [column for column in (roles.contest, roles.when) if column]
    if roles.contest and rows.duplicated(key).mean() > 0.25:
        fields = replace(roles, row="race", against=None, outcome=won)
        return fields if won or _place(rows, columns, fields) else None
    return replace(roles, row="head_to_head", outcome=won) if won else None


def _place(rows: pd.DataFrame, columns: list[str], roles: Roles) -> str | None:
    for column in all_named(columns, _PLACES):
        if column in roles.measures or roles.row == "head_to_head":
            continue
        said = labels_of(rows[column]).dropna()
        placings = said.str.fullmatch(PLACING)
        if placings.sum() < max(0.5 * len(said), 1) or (said == "0").mean() > 0.3:
            continue
        if roles.row == "mark":  # a position that changes on the way round is not the result
            entry = [roles.who, *filter(None, [roles.contest, roles.when]), *race_parts(rows, roles)]
            if (rows.groupby(entry, dropna=False)[column].nunique() > 1).mean() > 0.05:
                continue
        return column
    return None


def _status(table: pd.DataFrame, columns: list[str], taken: set[str | None]) -> str | None:
    """A column that says who did not finish, in words or, if it is called DSQ or DNF, by yes and no."""
    preferred = all_named(columns, ("status", "irm", "result", "remark", "remarks", "note", "notes", "comment"))
    for column in dict.fromkeys([*preferred, *columns]):
        if column not in taken and table[column].dtype.kind not in "fiubmM":
            said = pd.Series(table[column].dropna().unique()).astype("str").str.strip().str.casefold()
            out = said.str.fullmatch(_NO_RESULT)
            if out.any() and (column in preferred or out.mean() > 0.2):
                return column
    return named(columns, ("dsq", "dq", "disqualified", "dnf", "retired"))


def _competition(table: pd.DataFrame, columns: list[str], roles: Roles) -> str | None:
    """The kind of race, such as a boat class: the same throughout each race, and shared by several."""
    key = [column for column in (roles.contest, roles.when) if column]
    for column in all_named(columns, _CLASSES):
        if key and column not in (roles.contest, roles.mark, roles.who) and column not in roles.measures:
            kinds = table.groupby(key, dropna=False)[column].nunique()
            if 1 < table[column].nunique() <= len(kinds) / 2 and kinds.max() == 1:
                return column
    return None


def race_parts(table: pd.DataFrame, roles: Roles) -> tuple[str, ...]:
    """Further columns that tell races apart, as the meet and the event do where `contest` is only a heat's number."""
    columns = [column for column in table.columns if isinstance(column, str)]
    key = [column for column in (roles.contest, roles.when) if column]
    times = [column for column, measure in roles.measures.items() if measure.unit == "time"]
    taken = {*key, roles.who, roles.mark, roles.place, *times}
    described = [
        c for c in dict.fromkeys(all_named(columns, _OCCASIONS + _RACES + _CLASSES + _ROUNDS)) if c not in taken
    ]
    entry = [column for column in (roles.who, roles.mark) if column]
    certain = roles.contest is not None and named([roles.contest], ("race", "match")) is not None

    def races(parts: list[str]) -> pd.Series:
        if not key + parts:
            return pd.Series(0, index=table.index)
        return table.groupby(key + parts, dropna=False, sort=False).ngroup()

    def muddle(race: pd.Series) -> int:
        """The rows that repeat a competitor or a winner in their race."""
        repeats = int(table[entry].assign(**{"(race)": race}).dropna().duplicated().sum()) if roles.who else 0
        if roles.place and roles.who:
            first = labels_of(table[roles.place]) == "1"
            winners = table[roles.who][first].groupby(race[first]).nunique()
            if (winners > 1).mean() > 0.3:
                repeats += int((winners - 1).sum())
        return repeats

    parts: list[str] = []
    race = races(parts)
    left = muddle(race) if described else 0
    for column in described:
        if not left and (certain or roles.place):
            break
        finer = races([*parts, column])
        if finer.max() > race.max() and (muddle(finer) < left or not (certain or roles.place)):
            parts, race, left = [*parts, column], finer, muddle(finer)
    return tuple(parts)


def qualifying_column(table: pd.DataFrame) -> tuple[str | None, bool]:
    """A time or a speed set before the race, and whether it is a time."""
    for column in table.columns:
        name = parsed(str(column))
        if name.says(QUALIFYING_WORDS) and table[column].dtype.kind in "fi" and column != grid_column(table):
            return str(column), not name.says({"speed"})
    return None, False


def grid_column(table: pd.DataFrame) -> str | None:
    """The order before the start, 1 being the best: a starting grid or a seeding."""
    for column, cells in table.items():
        name = parsed(str(column))
        ordered = name.says(GRID_WORDS) or (
            name.says({"start", *QUALIFYING_WORDS}) and name.says({"position", "pos", "rank"})
        )
        if (
            ordered
            and cells.dtype.kind in "fi"
            and (cells.dropna() % 1 == 0).all()
            and not name.says({"time", "price"})
        ):
            return str(column)
    return None


def result_column(table: pd.DataFrame) -> str | None:
    """A column that says who won, by yes and no or by name."""
    return named([column for column in table.columns if isinstance(column, str)], ("won", "win", "winner", "outcome"))


def is_an_occasion(column: str) -> bool:
    """Whether a column names where or at what meeting a race was, rather than what kind of race it was."""
    return parsed(column).says({*_OCCASIONS, "track", "course", "city", "location"})


def beside_the_marks(table: pd.DataFrame, roles: Roles) -> tuple[str | None, str | None, str | None]:
    """In a table with a row for each mark, the columns of track positions, starting times and finishing times."""
    rest = table.drop(columns=[column for column in (roles.outcome, roles.mark, roles.place, roles.who) if column])
    columns = [column for column in rest.columns if isinstance(column, str)]
    position = named(columns, ("track position", "position", "pos", "track", "line"))
    if position and table[position].dtype.kind not in "fiu":
        position = None
    rows = table.head(_ROWS_LOOKED_AT)
    entry = rows.groupby([*filter(None, [roles.who, roles.contest, roles.when]), *race_parts(rows, roles)]).ngroup()
    steady = [column for column in sample_times(rest) if (rows[column].groupby(entry).nunique() <= 1).all()]
    start = next((column for column in steady if parsed(column).is_start), None)
    totals = (column for column in steady if parsed(column).is_finish or parsed(column).words == ("time",))
    total = next((c for c in totals if written_as_times(table, c) or (table[c].dropna() % 1 > 0).any()), None)
    return position, start, total
