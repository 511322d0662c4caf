"""Races cut into a few sections, with each competitor's time for each. This needs no model."""

from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats
from modelling.races.entries import Entries
from modelling.races.route import QUARTERS, Route
from modelling.races.specification import FINISH, START

_MOST_SECTIONS = 10


@dataclass(frozen=True, eq=False)
class Sections:
    """`covered` is the share of the distance at each point of `route`, from 0 at the start."""

    route: Route
    covered: Floats

    @classmethod
    def of(cls, entries: Entries) -> "Sections":
        """At the races' own marks, or at some of many. Races of several lengths are cut into quarters."""
        lengths, sheet = entries.about["length"].unique(), entries.sheet
        if len(lengths) > 1:
            return cls(Route(QUARTERS), np.linspace(0, 1, len(QUARTERS)))
        marks = np.flatnonzero(entries.on_course.mean(axis=0) > 0.5)
        if len(marks) >= _MOST_SECTIONS:
            step = min(step for step in (2, 5, 10, 20, 50, 100, 1_000) if (len(marks) + 1) / step <= _MOST_SECTIONS)
            marks = marks[step - 1 : len(marks) - (step - 1) // 2 : step]
        route = Route.of(sheet, [START, *(sheet.marks[mark].name for mark in marks), FINISH])
        if route.legs and sheet.finish_timed and not sheet.has_finish_mark and not route.skips[-1]:
            route = route.ending(sheet.marks[-1].name)
        return cls(route, np.array([0, *(entries.distances[marks] / lengths[0]), 1]))

    def running(self, entries: Entries) -> Floats:
        """(entries, points): the time at each point, between marks if need be, and NaN where the clock missed it."""
        count = len(entries.about)
        shares = np.where(entries.on_course, entries.distances / entries.about["length"].to_numpy()[:, None], np.nan)
        shares = np.column_stack([np.zeros(count), shares, np.ones(count)])
        # A missed lap spoils one split, but the time that stands in for it carries the later ones.
        unseen = entries.guessed & (not entries.sheet.lap_times)
        seconds = np.column_stack([np.zeros(count), np.where(unseen, np.nan, entries.times), entries.about["finish"]])
        columns, rows, found = np.arange(shares.shape[1]), np.arange(count), []
        for share in self.covered:
            before = np.where(shares <= share + 1e-9, columns, 0).max(axis=1)
            after = np.where(shares >= share - 1e-9, columns, columns[-1]).min(axis=1)
            width = shares[rows, after] - shares[rows, before]
            along = (share - shares[rows, before]) / np.where(width > 0, width, 1)
            found.append(seconds[rows, before] + along * (seconds[rows, after] - seconds[rows, before]))
        return np.column_stack(found)

    def splits(self, entries: Entries) -> Floats:
        """(entries, sections), in seconds."""
        return np.diff(self.running(entries))

    def speed_shares(self, entries: Entries) -> Floats:
        """(entries, sections): speed as a share of the competitor's own average over the sections that they raced."""
        splits, lengths = self.splits(entries), np.diff(self.covered)
        raced = np.where(np.isnan(splits), 0, lengths).sum(axis=1, keepdims=True)
        average = raced / np.where(raced > 0, np.nansum(splits, axis=1, keepdims=True), np.nan)
        return np.asarray(lengths / splits / average)


def of_the_usual_length(entries: Entries, rows: np.ndarray) -> np.ndarray:
    """Of some rows, those in races of their commonest length, unless no length has most of them."""
    lengths = entries.about["length"].to_numpy()[rows]
    if not len(rows):
        return rows
    distinct, counts = np.unique(lengths, return_counts=True)
    return rows[lengths == distinct[counts.argmax()]] if counts.max() > len(rows) / 2 else rows
