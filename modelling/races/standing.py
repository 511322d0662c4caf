"""How each competitor stands at each point of a race, in numbers that mean the same in any sport and at any length.

Point 0 is the start and point i is mark i. Nothing at a point reads a later time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelling.numerics import Floats, Ints, Mask
from modelling.races.covariates import FASTEST, before_the_start
from modelling.races.entries import Entries
from modelling.races.fields import (
    field_best,
    field_mean,
    field_median,
    field_places,
    field_quantile,
    last_known,
    stretch_times,
)
from modelling.races.finishing import FINISHED, LAPPED, NOT_STARTED
from modelling.races.timing import fill_in
from modelling.roles.splits_names import action_name
from modelling.sequential.design import factors, term_values

ON_THE_COURSE = (
    *("gap to the leader", "gap to third", "position"),
    *("pace so far", "latest pace", "last five splits", "rank of the splits", "best split"),
    *("position but for a stop", "distance since a stop"),
)

_LATEST = 0.2  # of the distance
_FRONT = 0.15  # the quantile of a stretch's times that stands for the pace at the front
_USUAL_POWER = 0.7
_STOP = 8.0  # usual spreads of a stretch: whoever loses more in one has stopped, as for tyres or after a fall
_LONGEST_STOP = 24.0
_STOP_FADES = 0.1  # of the distance


@dataclass(frozen=True, eq=False)
class Course:
    """Arrays of (entries, points)."""

    covered: Floats  # the share of the race's distance; NaN where the race has no such point
    racing: Mask
    seconds: Floats  # running times, with those of finishers carried on where the clock missed them
    whole: Floats  # what the race will take, at the leader's usual pace so far

    @classmethod
    def of(cls, entries: Entries) -> "Course":
        about, on_course = entries.about, entries.on_course
        home = about["status"].isin([FINISHED, LAPPED]).to_numpy()
        times = fill_in(entries.times, on_course & home[:, None], entries.race)
        times = np.where(on_course, times, np.nan)
        shares = np.where(on_course, entries.distances / about["length"].to_numpy()[:, None], np.nan)
        zero = np.zeros((len(about), 1))
        seconds, covered = np.hstack([zero, times]), np.hstack([zero, shares])
        racing = ~np.isnan(seconds)
        racing[:, 0] = about["status"] != NOT_STARTED

        # The median leaves out a stoppage, which would make every gap look small.
        firsts = np.unique(entries.race, return_index=True)[1]
        pace = stretch_times(field_best(times, entries.race)[firsts]) / stretch_times(shares[firsts])
        whole = np.full((len(firsts), seconds.shape[1]), np.nan)
        for point in range(1, seconds.shape[1]):
            so_far = np.sort(pace[:, :point], axis=1)
            middle = np.maximum(np.isfinite(so_far).sum(axis=1) - 1, 0) // 2
            whole[:, point] = so_far[np.arange(len(firsts)), middle]
        return cls(covered, racing, seconds, np.where(whole > 0, whole, np.nan)[entries.race])


@dataclass(frozen=True)
class Spread:
    """How far apart what is left of a race usually puts competitors: `size` × (share left) ** `power` of its time."""

    size: float
    power: float

    def at(self, covered: Floats) -> Floats:
        return np.asarray(self.size * (1 - covered) ** self.power)

    @classmethod
    def of(cls, entries: Entries, course: Course) -> "Spread":
        """Every finisher's times inform it, so a few races are enough."""
        finish = entries.about["finish"].to_numpy()
        if np.isnan(finish).all():
            finish = last_known(entries.times)[1]
        left = (finish[:, None] - course.seconds) / course.whole
        # Two competitors lie closer to their own middle than a larger field does to its.
        count = np.bincount(entries.race, ~np.isnan(finish))[entries.race][:, None]
        apart = np.abs(left - field_median(left, entries.race)) * np.sqrt(count / np.maximum(count - 1, 1))
        known = apart > 1e-9
        if not known.any():
            return cls(size=0.01, power=_USUAL_POWER)
        to_go, band = np.log1p(-course.covered[known]), (10 * course.covered[known]).astype(int)
        bands = [band == own for own in np.unique(band)]
        x = np.array([np.median(to_go[own]) for own in bands])
        y = np.log([1.48 * np.median(apart[known][own]) for own in bands])
        slope = ((x - x.mean()) @ y + 0.1 * _USUAL_POWER) / (((x - x.mean()) ** 2).sum() + 0.1)
        power = float(np.clip(slope, 0.3, 1.1))
        return cls(size=float(np.exp(np.mean(y - power * x))), power=power)


def on_the_course(entries: Entries, course: Course, spread: Spread, held_until: Floats | None = None) -> list[Floats]:
    """The terms of `ON_THE_COURSE`, each (entries, points). Higher is better, and at the start all are 0.

    With `held_until`, they are as they would be if each point's gaps held until that share of the distance.
    """
    unit = course.whole * spread.at(course.covered if held_until is None else held_until)
    stretches = _Stretches.of(entries, course, spread)
    with np.errstate(invalid="ignore", divide="ignore"):
        terms = [
            *_gap_terms(course.seconds, entries.race, unit),
            *_pace_terms(entries, course, spread, stretches),
            *_stop_terms(course, entries.race, stretches),
        ]
    for term in terms:
        term[~np.isfinite(term)] = 0
    return terms


@dataclass(frozen=True, eq=False)
class _Stretches:
    """Arrays of (entries, marks), for the stretch that ends at each mark."""

    seconds: Floats
    length: Floats  # as a share of the distance
    usual: Floats  # the spread of times over such a stretch, as a share of the race's time
    off_the_front: Floats  # the time lost to the front of the field, in those spreads

    @classmethod
    def of(cls, entries: Entries, course: Course, spread: Spread) -> "_Stretches":
        seconds, length = stretch_times(course.seconds[:, 1:]), stretch_times(course.covered[:, 1:])
        usual = spread.size * length**0.8
        front = field_quantile(seconds, entries.race, share=_FRONT)
        return cls(seconds, length, usual, off_the_front=(seconds - front) / course.whole[:, 1:] / usual)


def _gap_terms(seconds: Floats, race: Ints, unit: Floats) -> list[Floats]:
    place = field_places(seconds.round(5), race)
    third = -field_best(np.where(place <= 3, -seconds, np.nan), race)
    return [
        _softened((field_best(seconds, race) - seconds) / unit, beyond=6),
        _softened((third - seconds) / unit, beyond=1),
        -np.log(place),
    ]


def _pace_terms(entries: Entries, course: Course, spread: Spread, stretches: _Stretches) -> list[Floats]:
    race, whole = entries.race, course.whole[:, 1:]
    # Pace is each stretch against the field's, cut short so that a pit stop or a fall counts as one slow stretch.
    behind = (stretches.seconds - field_median(stretches.seconds, race)) / whole
    lost = _from_the_start(np.nancumsum(behind.clip(-2 * stretches.usual, 2 * stretches.usual), axis=1))
    earlier = _points_before(course.covered, entries)
    since = course.covered - np.take_along_axis(course.covered, earlier, axis=1)
    lately = lost - np.take_along_axis(lost, earlier, axis=1)

    ranks = np.log(field_places(stretches.seconds.round(5), race))
    best = np.fmin.accumulate(stretches.seconds / stretches.length, axis=1)
    off_the_best = (best - field_best(best, race)) * stretches.length / whole / stretches.usual
    return [
        _softened(-lost / (spread.size * course.covered**0.7), beyond=2),
        _softened(-lately / (spread.size * since**0.7), beyond=2),
        _from_the_start(-1.5 * _running_median(stretches.off_the_front).clip(-3, 3)),
        _from_the_start(-np.nancumsum(ranks, axis=1) / np.isfinite(ranks).cumsum(axis=1)),
        _from_the_start(-off_the_best.clip(max=3)),
    ]


def _stop_terms(course: Course, race: Ints, stretches: _Stretches) -> list[Floats]:
    """Where everyone has to stop, the first to do so has only lent the others their places."""
    stopped = stretches.off_the_front > _STOP
    stopped[:, 0] = False  # the first stretch holds the start
    cost = np.where(stopped, np.minimum(stretches.off_the_front, _LONGEST_STOP) * stretches.usual, 0)
    fading = np.exp(-np.nan_to_num(stretches.length) / _STOP_FADES)
    lent = np.zeros(course.seconds.shape)
    for mark in range(cost.shape[1]):
        lent[:, mark + 1] = lent[:, mark] * fading[:, mark] + cost[:, mark]
    last_stop = np.maximum.accumulate(_from_the_start(np.where(stopped, course.covered[:, 1:], 0)), axis=1)
    return [
        -np.log(field_places((course.seconds - lent * course.whole).round(5), race)),
        -3 * (course.covered - last_stop),
    ]


def _from_the_start(at_marks: Floats) -> Floats:
    """With 0 for the start."""
    return np.pad(at_marks, ((0, 0), (1, 0)))


def _running_median(values: Floats) -> Floats:
    """Of the known values among each column and the four before it."""
    padded = np.pad(np.where(np.isfinite(values), values, np.inf), ((0, 0), (4, 0)), constant_values=np.inf)
    window = [padded[:, first : first + values.shape[1]] for first in range(5)]
    # A bubble sort of whole arrays is several times quicker than NumPy's sort of many short rows.
    for last in range(4, 0, -1):
        for i in range(last):
            window[i], window[i + 1] = np.minimum(window[i], window[i + 1]), np.maximum(window[i], window[i + 1])
    first, second, third, fourth, fifth = window
    # The unknown values are now last, so the last known one tells how many there are.
    medians = [third, (second + third) / 2, second, (first + second) / 2, first]
    return np.select([np.isfinite(value) for value in (fifth, fourth, third, second, first)], medians, np.nan)


def _points_before(covered: Floats, entries: Entries) -> np.ndarray:
    """For each point, the latest one that lies at least `_LATEST` of the race earlier, or else the start."""
    distances = np.append(0, entries.distances)
    reach = distances - _LATEST * entries.about["length"].to_numpy()[:, None]
    earlier = np.maximum(np.searchsorted(distances, reach + 1e-9, side="right") - 1, 0)
    timed = np.maximum.accumulate(np.where(np.isnan(covered), 0, np.arange(len(distances))), axis=1)
    return np.take_along_axis(timed, earlier, axis=1)


def _softened(values: Floats, beyond: float) -> Floats:
    """Unchanged near 0, and growing only as a logarithm once well `beyond`."""
    return np.asarray(beyond * np.arcsinh(values / beyond))


def before_the_race(entries: Entries, own: Sequence[str]) -> dict[str, tuple[str, Floats]]:
    """By name, what a coach would call each thing known at the start, and its values less the field's mean.

    `own` are the user's covariates. A missing value counts as the field's mean.
    """
    found = {name: (known.action, known.values) for name, known in before_the_start(entries) if name != FASTEST}
    for term in own:
        values = np.full(len(entries.table), np.nan)
        if set(factors(term, entries.table.columns)) <= set(entries.table.columns):
            values = term_values(entries.table, [term])[0]
        found[term] = action_name(term), values
    return {
        name: (action, np.nan_to_num(values - field_mean(values, entries.race)))
        for name, (action, values) in found.items()
    }
