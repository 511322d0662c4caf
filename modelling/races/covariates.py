"""The covariates that a timing sheet yields at each stage. None reads a time beyond its own stage's last mark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from modelling.errors import InputError
from modelling.numerics import Floats
from modelling.races.entries import Entries
from modelling.races.fields import field_best, field_mean, field_places
from modelling.races.specification import START, Sheet
from modelling.races.velodrome import path_lengths
from modelling.sequential.design import numbers

PACE = "Pace"
SPEED_RATIO, FASTEST, GRID = "qualifying speed ratio", "fastest qualifier", "log of the starting position"


@dataclass(frozen=True, eq=False)
class Derived:
    stage: str
    action: str  # what a coach would call it; several covariates may describe one action
    values: Floats
    neutral: Floats | float = 0.0  # what it would be had nothing happened in the stage


def gap_name(stage: str) -> str:
    return f"gap at {stage}"


def split_name(stage: str) -> str:
    return f"split to {stage}"


def stage_ends(sheet: Sheet) -> list[str]:
    """Where a stage of a timing sheet may end: the start, or any mark before the finish."""
    return [START, *(mark.name for mark in sheet.marks[: -1 if sheet.finish_timed else None])]


def derive(entries: Entries, stages: Sequence[str]) -> dict[str, Derived]:
    """Every covariate on offer for these stages, by name."""
    found = dict(before_the_start(entries))
    if entries.sheet.marks:
        ends = stage_ends(entries.sheet)
        if [end for end in ends if end in stages] != list(stages):
            raise InputError("Stages must end at marks before the finish, in the order raced. Choose them again.")
        lasts = [ends.index(stage) for stage in stages if stage != START]
        for first, last in zip([0, *lasts], lasts, strict=False):
            found.update(_in_stage(entries, first, last))
    return found


def first_race_derived(entries: Entries, stages: Sequence[str]) -> dict[str, Derived]:
    """`derive` for one race, which is enough to know what is on offer."""
    return derive(entries.take(np.flatnonzero(entries.race == 0)), stages)


def before_the_start(entries: Entries) -> Iterator[tuple[str, Derived]]:
    for name in entries.form:
        yield str(name), Derived(START, "Form", entries.form[name].to_numpy())
    if entries.sheet.qualifying and not entries.sheet.head_to_head:
        given = _given(entries, entries.sheet.qualifying)
        speed = np.where(given > 0, given, np.nan) ** (-1 if entries.sheet.qualifying_is_time else 1)
        ratio = -speed / field_best(-speed, entries.race)
        yield SPEED_RATIO, Derived(START, "Qualifying speed", ratio)
        yield FASTEST, Derived(START, "Qualifying speed", _flag(ratio == 1, ratio))
    if entries.sheet.grid:
        given = _given(entries, entries.sheet.grid)
        # No place on the grid, which timing sheets write as 0, means starting behind all who have one.
        behind = field_places(np.where(given > 0, given, np.inf), entries.race)
        yield GRID, Derived(START, "Starting position", np.log(behind))


def _given(entries: Entries, column: str) -> Floats:
    """A new race may lack the column."""
    return numbers(entries.table, column) if column in entries.table else np.full(len(entries.table), np.nan)


def _in_stage(entries: Entries, first: int, last: int) -> Iterator[tuple[str, Derived]]:
    """The stage from mark `first` to mark `last`, where mark 0 is the start."""
    sheet, race, stage = entries.sheet, entries.race, entries.sheet.marks[last - 1].name
    distances = np.array([mark.distance for mark in sheet.marks])
    tracked = bool(sheet.long.position) if sheet.long else all(mark.position for mark in sheet.marks[:last])
    lengths = np.broadcast_to(np.diff(distances, prepend=0), entries.times.shape)
    if sheet.velodrome and tracked:
        lengths = path_lengths(sheet.velodrome, distances, entries.positions)
    time = np.column_stack([np.zeros(len(race)), entries.times[:, :last]])
    speeds = lengths[:, :last] / np.diff(time)
    gap, gap_before = (time[:, mark] - field_best(time[:, mark], race) for mark in (last, first))
    split = time[:, last] - time[:, first]

    yield gap_name(stage), Derived(stage, PACE, gap, gap_before)
    yield split_name(stage), Derived(stage, PACE, split - field_mean(split, race))
    yield f"metres behind at {stage}", Derived(stage, PACE, gap * speeds[:, -1], gap_before * speeds[:, -1])
    yield f"speed to {stage}", Derived(stage, PACE, lengths[:, first:last].sum(axis=1) / split)
    yield f"leads at {stage}", Derived(stage, "The lead", _flag(gap == 0, gap), (gap_before == 0).astype(float))
    if last > 1:
        # From the stage's first stretch between marks to its last or, where it has only one, from the one before.
        early = min(first, last - 2)
        between = (time[:, last] + time[:, last - 1] - time[:, early + 1] - time[:, early]) / 2
        yield f"acceleration to {stage}", Derived(stage, "Acceleration", (speeds[:, -1] - speeds[:, early]) / between)
        outside, inside = _passes(entries, max(first, 1), last).sum(axis=-1)
        yield f"overtakes to {stage}", Derived(stage, "Overtaking", outside)
        if tracked:
            yield f"undertakes to {stage}", Derived(stage, "Undertaking", inside)
    if tracked:
        path = entries.positions[:, max(first - 1, 0) : last]
        yield f"position at {stage}", Derived(stage, "Track position", path[:, -1], path[:, 0] if first else 0.0)
        if last > 1:
            yield f"climb to {stage}", Derived(stage, "Track position", path[:, -1] - path[:, 0])
            moved = _flag((np.diff(path) != 0).any(axis=1), path.sum(axis=1))
            yield f"changes line to {stage}", Derived(stage, "Changing line", moved)


def _passes(entries: Entries, first: int, end: int) -> Floats:
    """Places gained on reaching each mark from column `first` up to `end`, as (2, entries, marks).

    They are split into those on the outside, and those on the inside of the competitor now just behind.
    """
    race, positions = entries.race, entries.positions[:, first:end]
    now = field_places(entries.times[:, first:end], race)
    # Rank the earlier mark among those still racing, so that passing a retirement is no overtake.
    before = field_places(np.where(np.isnan(now), np.nan, entries.times[:, first - 1 : end - 1]), race)
    gained = np.maximum(before - now, 0)
    inside = np.zeros(now.shape, dtype=bool)
    for mark in np.flatnonzero(np.isfinite(positions).any(axis=0)):
        order = np.lexsort((now[:, mark], race))
        inside[order[:-1], mark] = positions[order[:-1], mark] < positions[order[1:], mark]
    return np.where(np.isnan(gained), np.nan, np.where([~inside, inside], gained, 0))


def _flag(holds: Floats, source: Floats) -> Floats:
    return np.where(np.isnan(source), np.nan, holds)
