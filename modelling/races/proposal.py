"""Proposes a whole analysis from a table's roles and its times, for the user to confirm."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from modelling.labels import labels_of
from modelling.races.covariates import FASTEST, GRID, SPEED_RATIO, gap_name, split_name, stage_ends
from modelling.races.form import form_names
from modelling.races.marks import with_marks
from modelling.races.specification import START, WHOLE_RACE, LongForm, RaceSpecification, Sheet, Stage
from modelling.roles import splits
from modelling.roles.meaning import Roles
from modelling.roles.splits_columns import TimeColumns, clock_seconds, time_columns
from modelling.roles.splits_names import known_before_the_start, parsed

_MOST_STAGES = 6


def propose(
    table: pd.DataFrame, roles: Roles | None = None, *, lap_times: bool | None = None, pursuit: bool | None = None
) -> RaceSpecification:
    """The likeliest reading of the table. It has no stages if the table does not look like races.

    `lap_times` and `pursuit` answer the questions that a sheet with two readings raises.
    """
    roles = roles or splits.race_roles(table)
    if roles is None or not roles.has_races:
        return RaceSpecification()
    sheet = propose_sheet(table, roles, lap_times)
    if pursuit is not None:
        sheet = replace(sheet, pursuit=pursuit)
    proposed = RaceSpecification(sheet, propose_stages(table, sheet))
    return replace(proposed, method=WHOLE_RACE) if sheet.marks else proposed


def propose_sheet(table: pd.DataFrame, roles: Roles, lap_times: bool | None = None) -> Sheet:
    date, parts = roles.when or _numbered_season(table, roles), splits.race_parts(table, roles)
    if date and not _orders_races(table[date]):
        parts = (*parts, date)
        date = None
    named_winner = splits.result_column(table)
    if roles.outcome and roles.row != "mark" and roles.measure(roles.outcome).unit != "time":
        named_winner = roles.outcome
    sheet = Sheet(
        race=roles.contest,
        competitor=roles.who,
        outcome=roles.place or (None if named_winner == roles.who else named_winner),
        date=date,
        category=roles.competition,
        race_parts=parts,
        round=roles.stage,
        status=roles.status,
    )
    times = time_columns(table) if roles.row != "mark" else TimeColumns()
    if roles.row == "head_to_head" and not times.opponents:
        sheet = replace(sheet, head_to_head=True, opponent=roles.against, race_parts=())
        return replace(sheet, form=bool(date and roles.who and roles.against))

    qualifying, is_time = splits.qualifying_column(table)
    sheet = replace(sheet, qualifying=qualifying, qualifying_is_time=is_time, grid=splits.grid_column(table))
    if roles.row == "mark" and roles.mark and roles.outcome:
        position, start, total = splits.beside_the_marks(table, roles)
        sheet = replace(sheet, long=LongForm(roles.mark, roles.outcome, position), total=total)
        sheet = with_marks(table, sheet, None, start, lap_times)
    else:
        if times.opponents:
            paired = tuple(times.opponents.items())
            sheet = replace(sheet, opponent=roles.against, paired=paired, qualifying=None, grid=None)
        sheet = with_marks(table, replace(sheet, total=times.total), times.marks, times.start, lap_times)
        marks = tuple(replace(mark, position=times.positions.get(mark.time)) for mark in sheet.marks)
        sheet = replace(sheet, marks=marks if not sheet.paired else sheet.marks)
    if sheet.marks and sheet.race and not sheet.category and "competition" not in roles.told:
        sheet = replace(sheet, category=_category(table, sheet))
    return replace(sheet, form=bool(date and roles.who) and table[date].nunique() > 1)


def _numbered_season(table: pd.DataFrame, roles: Roles) -> str | None:
    return roles.season if roles.season and table[roles.season].dtype.kind in "iuf" else None


def _orders_races(cells: pd.Series) -> bool:
    if cells.dtype.kind in "Miuf":
        return True
    return bool(pd.to_datetime(labels_of(cells.drop_duplicates()), format="ISO8601", errors="coerce").count())


def propose_stages(table: pd.DataFrame, sheet: Sheet, ends: Sequence[str] | None = None) -> tuple[Stage, ...]:
    """For a timing sheet, stages ending at `ends` or at up to six marks. Otherwise, by the distances in the names."""
    start, stages = [], []
    if sheet.qualifying and not sheet.head_to_head:
        start += [SPEED_RATIO, FASTEST]
    if sheet.grid:
        start.append(GRID)
    if sheet.marks:
        every = stage_ends(sheet)[1:]
        if ends is None:
            step = max(-(-len(every) // _MOST_STAGES), 1)
            ends = every[::-step][::-1]
        for i, end in enumerate(ends):
            stages.append(Stage(end, (gap_name(end), split_name(end)) if i else (gap_name(end),)))
    elif sheet.outcome:
        start += [column for column in own_columns(table, sheet) if known_before_the_start(column)]
        stages = _by_names([column for column in own_columns(table, sheet) if column not in start])
    else:
        return ()
    if start := [*form_names(sheet), *start]:
        stages.insert(0, Stage(START, tuple(start)))
    return tuple(stages)


def _by_names(columns: list[str]) -> list[Stage]:
    """A stage for each distance that ends a column's name. Distances that fall from left to right are those to go."""
    by_distance: dict[float, list[str]] = {}
    for column in columns:
        if distance := parsed(column).distance:
            by_distance.setdefault(distance, []).append(column)
    distances = list(by_distance)
    if distances and max(distances) < 50 and not any(parsed(column).unit for column in columns):
        return [Stage(f"Mark {distance:g}", tuple(by_distance[distance])) for distance in sorted(distances)]
    if len(distances) > 1 and distances == sorted(distances, reverse=True):
        return [Stage(f"{distance:g} m to go", tuple(by_distance[distance])) for distance in distances]
    return [Stage(f"{distance:g} m", tuple(by_distance[distance])) for distance in sorted(distances)]


def own_columns(table: pd.DataFrame, sheet: Sheet) -> list[str]:
    """The user's columns that could be covariates."""
    taken = {sheet.race, sheet.competitor, sheet.opponent, sheet.outcome, sheet.date, sheet.category, sheet.qualifying}
    taken |= {sheet.status, sheet.grid, sheet.total, sheet.start}
    taken |= {column for mark in sheet.marks for column in (mark.time, mark.position)}
    if sheet.long:
        taken |= {sheet.long.mark, sheet.long.time, sheet.long.position}
    return [str(name) for name, cells in table.items() if name not in taken and _is_numeric(cells)]


def _is_numeric(cells: pd.Series) -> bool:
    if cells.dtype.kind in "fiub":
        return True
    return bool(cells.dropna().head(200).astype("str").str.casefold().isin(["yes", "no", "true", "false"]).all())


def _category(table: pd.DataFrame, sheet: Sheet) -> str | None:
    """The column, the same throughout each race, that accounts for most of the differences in time."""
    assert sheet.race
    taken = [sheet.race, sheet.date or "", sheet.competitor or "", sheet.round or ""]
    columns = table.select_dtypes(include=["str", "category"]).columns.difference(taken)
    if columns.empty or sheet.time_of_day:
        return None
    rows = table[labels_of(table[sheet.long.mark]) == sheet.marks[0].time] if sheet.long else table
    time = clock_seconds(rows[sheet.long.time if sheet.long else sheet.marks[0].time])
    races, unexplained = rows.groupby([sheet.race, *filter(None, [sheet.date])]), {}
    for column in columns:
        if 1 < rows[column].nunique() <= races.ngroups / 5 and races[column].nunique().max() == 1:
            # A circuit or a course accounts for the times too, but the same competitors go round them all.
            if sheet.competitor and splits.is_an_occasion(column):
                continue
            unexplained[column] = (time - time.groupby(rows[column]).transform("median")).abs().mean()
    best = min(unexplained, key=unexplained.__getitem__, default=None)
    return best if best and unexplained[best] < 0.6 * (time - time.median()).abs().mean() else None
