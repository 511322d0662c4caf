"""Guesses a whole analysis from a table's names and contents, for the user to confirm."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from modelling.labels import in_order, labels_of
from modelling.numerics import Floats
from modelling.races.covariates import FASTEST, SPEED_RATIO, gap_name, split_name, stage_ends
from modelling.races.entries import MOST_MARKS
from modelling.races.form import LONG_RUN, RECENT
from modelling.races.names import HALF_TIME_GOALS, counts_marks, distance_in, distance_label, words_in
from modelling.races.specification import FINISH, HALF_TIME, START, LongForm, Mark, RaceSpecification, Sheet, Stage
from modelling.tables.times import to_seconds

_RACES = ("race", "heat", "match", "event")
_COMPETITORS = ("competitor", "crew", "rider", "athlete", "runner", "swimmer", "skater", "name", "team", "country")
_TIMES = ("time", "seconds", "elapsed", "split", "lap", "t", "s", "sec", "running", "cumulative", "at", "mark")
_POSITIONS = ("position", "pos", "track", "line")
_FINISHES = ("finish", "final", "total")
_QUALIFYING = {"qualifying", "qualifier", "flying"}
_BEFORE_THE_START = {*_QUALIFYING, "ratio", "seed", "form", "rating", "odds"}
_FILLERS = {"id", "name", "no", "number"}
_MOST_STAGES = 6


def propose(table: pd.DataFrame) -> RaceSpecification:
    """The likeliest reading of the table. It has no stages if the table does not look like races."""
    sheet = propose_sheet(table)
    return RaceSpecification(sheet, propose_stages(table, sheet))


def propose_matches(table: pd.DataFrame) -> RaceSpecification | None:
    """Football matches as races of the home team against the away team, if the table has half-time scores."""
    if not {"home_team", "away_team", "home_goals", "away_goals", *HALF_TIME_GOALS} <= set(table.columns):
        return None
    date = "date" if "date" in table.columns and table["date"].dtype.kind == "M" else None
    sheet = Sheet(None, "home_team", True, "away_team", "home_goals", date, opponent_score="away_goals")
    return RaceSpecification(sheet, (Stage(START), Stage(HALF_TIME, tuple(HALF_TIME_GOALS))))


def propose_sheet(table: pd.DataFrame) -> Sheet:
    columns = [column for column in table.columns if isinstance(column, str)]
    race, competitor, date = _named(columns, _RACES), _named(columns, _COMPETITORS), _named(columns, ("date", "day"))
    if date and table[date].dtype.kind != "M":
        date = date if pd.to_datetime(labels_of(table[date]), format="ISO8601", errors="coerce").count() else None
    outcome = _named(columns, ("won", "win", "outcome"))
    if outcome and not (race and table.duplicated([race, *filter(None, [date])]).mean() > 0.25):
        opponent = _named(columns, ("opponent", "rival"))
        return Sheet(race, competitor, True, opponent, outcome, date)

    long = None
    if race and competitor and table.duplicated([race, competitor, *filter(None, [date])]).mean() > 0.4:
        mark = _named(columns, ("mark", "distance", "checkpoint", "point", "lap", "split"))
        time = next((c for c in columns if c != mark and _says(c, _TIMES)), None)
        position = next((c for c in columns if _says(c, _POSITIONS)), None)
        long = LongForm(mark, time, position) if mark and time else None
    qualifying = next((c for c in columns if _QUALIFYING & set(words_in(c)) and table[c].dtype.kind in "fi"), None)
    is_time = qualifying is not None and "speed" not in words_in(qualifying)
    sheet = Sheet(
        race, competitor, False, None, outcome, date, long=long, qualifying=qualifying, qualifying_is_time=is_time
    )
    sheet = with_marks(table, sheet, None if long else [c for c in columns if _is_time(c)])
    if not (sheet.marks and race):
        return replace(sheet, outcome=outcome or _named(columns, ("place", "placing", "rank")))
    return replace(sheet, category=_category(table, sheet), form=bool(date and competitor and sheet.finish_timed))


def with_marks(table: pd.DataFrame, sheet: Sheet, columns: Sequence[str] | None) -> Sheet:
    """The sheet with these columns as its marks or, if it is long, with every label in its mark column."""
    sources = in_order(table[sheet.long.mark].dropna()) if sheet.long else list(columns or ())
    if not 0 < len(sources) <= MOST_MARKS:
        return replace(sheet, marks=())
    if sheet.long:
        medians = to_seconds(table[sheet.long.time]).groupby(labels_of(table[sheet.long.mark])).median()
        typical = {source: medians[source] for source in sources}
    else:
        typical = {source: to_seconds(table[source]).median() for source in sources}
    written = {source: distance_in(source) for source in sources if sheet.long or typical[source] > 0}
    numbered = {d: source for source, d in reversed(written.items()) if d is not None and typical[source] > 0}
    unnumbered = [source for source, d in written.items() if d is None]
    if not numbered:
        numbered, unnumbered = (
            {i + 1.0: source for i, source in enumerate(sorted(unnumbered, key=typical.__getitem__))},
            [],
        )
    if not numbered:
        return replace(sheet, marks=())

    labelled = np.array(sorted(numbered))
    times = np.array([typical[numbered[d]] for d in labelled])
    to_go = len(times) > 1 and bool((np.diff(times) < 0).all() and times[0] > 1.4 * times[-1])
    distances = labelled
    if to_go:  # the clock's start is not written down, so take the first stretch to be as long as the second
        labelled, times = labelled[::-1], times[::-1]
        distances = 2 * labelled[0] - labelled[1] - labelled
    marks = [
        Mark(
            distance_label(d, labelled.max(), to_go),
            float(far),
            numbered[d],
            None if sheet.long else _position(table, d),
        )
        for d, far in zip(labelled, distances, strict=True)
    ]
    lap_times = not to_go and _are_laps(times, distances)
    if unnumbered and typical[last := unnumbered[-1]] > 0:
        total = times.sum() if lap_times else times[-1]
        further = distances[-1] * ((total * lap_times + typical[last]) / total - 1)
        step = distances[-1] - (distances[-2] if len(distances) > 1 else 0)
        # A total that only repeats the last mark, or the sum of the laps, is no further mark.
        if further > step / 4 and not (lap_times and typical[last] > 0.9 * total):
            ahead = labelled[-1] if to_go else step * max(round(further / step), 1)
            marks.append(Mark(FINISH, float(distances[-1] + ahead), last))
    finish_timed = not sheet.outcome or not to_go or labelled[-1] == 0 or marks[-1].name == FINISH
    return replace(sheet, marks=tuple(marks), lap_times=lap_times, finish_timed=bool(finish_timed))


def propose_stages(table: pd.DataFrame, sheet: Sheet, ends: Sequence[str] | None = None) -> tuple[Stage, ...]:
    """For a timing sheet, stages ending at `ends` or at up to six marks. Otherwise, by the distances in the names."""
    qualified = bool(sheet.qualifying) and not sheet.head_to_head
    start = [*[RECENT, LONG_RUN] * sheet.form, *[SPEED_RATIO, FASTEST] * qualified]
    if sheet.marks:
        every = stage_ends(sheet)[1:]
        ends = every[:: -max(-(-len(every) // _MOST_STAGES), 1)][::-1] if ends is None else ends
        stages = [Stage(end, (gap_name(end), *[split_name(end)] * bool(i))) for i, end in enumerate(ends)]
    elif sheet.outcome:
        stages, by_distance = [], dict[float, list[str]]()
        for column in own_columns(table, sheet):
            if _BEFORE_THE_START & set(words_in(column)) and (
                _QUALIFYING & set(words_in(column)) or not distance_in(column)
            ):
                start.append(column)
            elif distance := distance_in(column):
                by_distance.setdefault(distance, []).append(column)
        distances = list(by_distance)
        to_go = len(distances) > 1 and distances == sorted(distances, reverse=True) and not counts_marks(distances[0])
        for distance in distances if to_go else sorted(distances):
            stages.append(Stage(distance_label(distance, max(distances), to_go), tuple(by_distance[distance])))
    else:
        return ()
    return (*[Stage(START, tuple(start))] * bool(start), *stages)


def own_columns(table: pd.DataFrame, sheet: Sheet) -> list[str]:
    """The user's columns that could be covariates."""
    taken = {sheet.race, sheet.competitor, sheet.opponent, sheet.outcome, sheet.date, sheet.category, sheet.qualifying}
    taken |= {sheet.opponent_score}
    taken |= {column for mark in sheet.marks for column in (mark.time, mark.position)}
    taken |= {sheet.long.mark, sheet.long.time, sheet.long.position} if sheet.long else set()
    return [str(name) for name, cells in table.items() if name not in taken and _is_numeric(cells)]


def _is_numeric(cells: pd.Series) -> bool:
    if cells.dtype.kind in "fiub":
        return True
    return bool(cells.dropna().head(200).astype("str").str.casefold().isin(["yes", "no", "true", "false"]).all())


def _named(columns: Sequence[str], names: Iterable[str]) -> str | None:
    """The first column called by one of the `names`, which are in order of preference."""
    said = {column: set(words_in(column)) for column in columns if distance_in(column) is None}
    return next((c for name in names for c, words in said.items() if name in words <= {name, *_FILLERS}), None)


def _says(column: str, words: Iterable[str]) -> bool:
    return set(words_in(column)) <= set(words)


def _is_time(column: str) -> bool:
    if distance_in(column) is not None:
        return _says(column, _TIMES)
    return _says(column, (*_FINISHES, "time")) and bool(words_in(column))


def _position(table: pd.DataFrame, distance: float) -> str | None:
    names = (str(column) for column in table.columns)
    return next((c for c in names if distance_in(c) == distance and words_in(c) and _says(c, _POSITIONS)), None)


def _are_laps(times: Floats, distances: Floats) -> bool:
    """Whether the pace is steadier with the times read as laps than as running times."""
    if (np.diff(times) <= 0).any():
        return True
    lengths = np.diff(distances, prepend=0)
    return bool(np.ptp(np.log(times / lengths)) < np.ptp(np.log(np.diff(times, prepend=0) / lengths)) / 2)


def _category(table: pd.DataFrame, sheet: Sheet) -> str | None:
    """The column, the same throughout each race, that accounts for most of the differences in time."""
    assert sheet.race
    rows = table[labels_of(table[sheet.long.mark]) == sheet.marks[-1].time] if sheet.long else table
    time = to_seconds(rows[sheet.long.time if sheet.long else sheet.marks[-1].time])
    races, unexplained = rows.groupby([sheet.race, *filter(None, [sheet.date])]), {}
    for column in rows.select_dtypes(include=["str", "category"]).columns.difference([sheet.race, sheet.date or ""]):
        if 1 < rows[column].nunique() <= races.ngroups / 5 and races[column].nunique().max() == 1:
            unexplained[column] = (time - time.groupby(rows[column]).transform("median")).abs().mean()
    best = min(unexplained, key=unexplained.__getitem__, default=None)
    return best if best and unexplained[best] < 0.6 * (time - time.median()).abs().mean() else None
