"""One model of the finishing order for every point of every race.

A competitor's score at a point is a sum of terms for how they stand, whose coefficients change smoothly with the share
of the distance covered. So any number of marks, races of unequal length, and a handful of races all inform one fit.
Whether a competitor finishes at all is a separate chance, from how many stopped after that share of their races.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Floats, Ints, Mask, fitting
from modelling.races.entries import Entries
from modelling.races.fields import field_any, field_count, field_places, fields_by_size
from modelling.races.finishing import DISQUALIFIED, FINISHED, LAPPED, NOT_STARTED, UNPLACED
from modelling.races.form import TIMED_FORM, form_names
from modelling.races.standing import ON_THE_COURSE, Course, Spread, before_the_race, on_the_course
from modelling.sequential.finishing_order import (
    NOISE_VARIANCE,
    Placings,
    Prior,
    RankingFit,
    fit_placings,
    likeliest_prior,
)
from modelling.wording.phrases import counted

FEWEST_RACES = 5

_PLACE_WEIGHTS = {1: 1.0, 2: 0.25, 3: 0.5}  # the placings that the fit learns from
_POINTS_A_RACE = 3.0  # however many marks a race has, it counts as this many
_MOST_POINTS = 24
_MOST_PAIRS = 90_000
_ENOUGH_PAIRS = 40_000
_MOST_RIVALS = 60
_PRIOR_SDS = (0.15, 0.25, 0.5)
_EVEN_STOPS = 20


class TooFewRaces(InputError):
    """The races can be read and their pacing shown, but they are too few for chances."""


def _shapes(covered: Floats) -> Floats:
    """The functions of the share covered that each coefficient is a sum of: (..., 4)."""
    return np.stack([np.ones_like(covered), 2 * covered - 1, 2 * covered**3 - 0.5, (1 - covered) ** 8], axis=-1)


@dataclass(frozen=True, eq=False)
class WholeRaceModel:
    """`beta` is (terms, shapes), and `covariance` is over its flattened elements."""

    terms: tuple[str, ...]
    own: tuple[str, ...]  # the terms that are the user's columns
    sizes: Floats  # what each term is divided by
    spread: Spread
    beta: Floats
    covariance: Floats
    upsets: float  # see `RankingFit`
    stops: Floats  # sorted: the last share reached by each who did not finish, and 1 for a disqualification
    starters: int
    n_races: int

    def standing(self, entries: Entries, course: Course, held_until: Floats | None = None) -> Floats:
        """The terms' values, (terms, entries, points)."""
        standing = _standing(entries, course, self.spread, self.own, held_until)[1]
        standing /= self.sizes[:, None, None]
        return standing

    def scores(self, standing: Floats, covered: Floats, beta: Floats | None = None) -> Floats:
        """(entries, points). `beta` replaces the model's own."""
        by_shape = np.tensordot(standing, self.beta if beta is None else beta, axes=(0, 0))
        return np.asarray(np.einsum("eps,eps->ep", by_shape, _shapes(covered)))

    def humility(self, standing: Floats, course: Course, race: Ints) -> Floats:
        """What to multiply scores by, (entries, points), to allow for doubt about the coefficients.

        Doubt about the difference between the two likeliest competitors adds to the noise of the race.
        """
        scores = np.where(course.racing, self.scores(standing, course.covered), -np.inf)
        difference = np.zeros((race.max() + 1, scores.shape[1], len(self.terms)))
        points = np.arange(scores.shape[1])
        for rows in fields_by_size(race):
            order = np.argsort(-scores[rows], axis=1, kind="stable")
            runner_up = min(1, rows.shape[1] - 1)
            first, second = (np.take_along_axis(rows, order[:, place], axis=1) for place in (0, runner_up))
            apart = np.moveaxis(standing[:, first, points] - standing[:, second, points], 0, -1)
            difference[race[rows[:, 0]]] = apart
        shapes = _shapes(course.covered[np.unique(race, return_index=True)[1]])
        x = (difference[..., None] * shapes[..., None, :]).reshape(*difference.shape[:2], -1)
        # The doubt grows with a lead, and without a limit it would make a runaway leader less sure as the end nears.
        variance = np.minimum(((x @ self.covariance) * x).sum(axis=-1), NOISE_VARIANCE)
        return np.asarray(1 / np.sqrt(1 + variance / (2 * NOISE_VARIANCE)))[race]

    def stopping(self, covered: Floats) -> Floats:
        """The chance that someone who is racing at this share of the distance will not finish."""
        count = len(self.stops)
        # A few retirements say little of when they happen, so they are spread more evenly along the course.
        seen = count / (count + _EVEN_STOPS)
        gone = seen * np.searchsorted(self.stops, covered - 1e-9) + (1 - seen) * count * covered
        # Half a retirement is added, so that finishing is never certain.
        return np.asarray((count - gone + 0.5 * (1 - covered)) / (self.starters - gone + 1))

    def draws(self, count: int) -> Floats:
        """Coefficients from their posterior, the same on every call.

        Few races put no upper limit on what a late lead is worth, and the normal approximation mirrors that into its
        being worth nothing. So draws that halve the gap's coefficient at the finish are used last.
        """
        normal = np.random.default_rng(0).normal(size=(10 * count, self.beta.size))
        steps = (normal @ np.linalg.cholesky(self.covariance).T).reshape(-1, *self.beta.shape)
        at_the_finish = _shapes(np.ones(1))[0]
        halved = steps[:, 0] @ at_the_finish < -(self.beta[0] @ at_the_finish) / 2
        return np.asarray(self.beta + steps[np.argsort(halved, kind="stable")[:count]])

    def coefficients(self, shares: Sequence[float] = (0, 0.25, 0.5, 0.75, 0.95)) -> pd.DataFrame:
        """Each term's coefficient and standard error at some shares of the distance."""
        rows, width = [], self.beta.shape[1]
        for i, term in enumerate(self.terms):
            own = self.covariance[i * width : (i + 1) * width, i * width : (i + 1) * width]
            for share, shape in zip(shares, _shapes(np.array(shares, dtype=float)), strict=True):
                if share or term not in ON_THE_COURSE:
                    rows.append((term, share, shape @ self.beta[i], np.sqrt(shape @ own @ shape)))
        return pd.DataFrame(rows, columns=["term", "covered", "estimate", "se"])


def _standing(
    entries: Entries, course: Course, spread: Spread, own: Sequence[str], held_until: Floats | None = None
) -> tuple[list[str], Floats]:
    before = before_the_race(entries, own)
    steady = [np.broadcast_to(values[:, None], course.covered.shape) for _, values in before.values()]
    return [*ON_THE_COURSE, *before], np.array([*on_the_course(entries, course, spread, held_until), *steady])


def fitted_rows(entries: Entries) -> Mask:
    """The entries of races that have a winner, a second starter, and no time that had to be set aside."""
    about, race = entries.about, entries.race
    contested = field_count((about["status"] != NOT_STARTED).to_numpy(), race) > 1
    return np.asarray(about["won"].notna().to_numpy() & contested & ~field_any(about["wrong"].to_numpy(), race))


@fitting()
def fit_whole_race(entries: Entries, own: Sequence[str] = ()) -> WholeRaceModel:
    """`own` are columns of the user's that are known before the start."""
    usable = fitted_rows(entries)
    n_races = len(np.unique(entries.race[usable]))
    if n_races < FEWEST_RACES:
        raise TooFewRaces(
            f"The table has {counted(n_races, 'race')} with a winner, and chances need {FEWEST_RACES}. "
            "Add races for those. Pacing works from one."
        )
    entries = entries.take(np.flatnonzero(usable))
    course = Course.of(entries)
    spread = Spread.of(entries, course)
    terms, standing = _standing(entries, course, spread, own)
    # The terms of the course and of form are in standard units already.
    standard = np.isin(terms, [*ON_THE_COURSE, *form_names(entries.sheet)])
    sizes = np.where(standard, 1.0, standing[:, :, 0].std(axis=1))
    sizes = np.where(sizes > 0, sizes, 1.0)

    standing /= sizes[:, None, None]
    fit = _fit_under_likeliest_prior(_placings(entries, course, standing), terms)

    status = entries.about["status"]
    reached = np.where(course.racing, course.covered, 0).max(axis=1)
    reached = np.where(status.isin([DISQUALIFIED, UNPLACED]) & entries.about["finish"].notna(), 1.0, reached)
    return WholeRaceModel(
        terms=tuple(terms),
        own=tuple(own),
        sizes=sizes,
        spread=spread,
        beta=fit.beta.reshape(len(terms), -1),
        covariance=fit.covariance,
        upsets=fit.upsets,
        stops=np.sort(reached[~status.isin([FINISHED, LAPPED, NOT_STARTED])]),
        starters=int((status != NOT_STARTED).sum()),
        n_races=n_races,
    )


def _fit_under_likeliest_prior(placings: Placings, terms: Sequence[str]) -> RankingFit:
    """In lanes the gap on the clock says nearly everything. In traffic, position and pace say much of it.

    The races choose a prior between those two, and how closely to keep to it.
    """
    in_lanes = {"gap to the leader": 1.7} | dict.fromkeys(TIMED_FORM, 0.3)
    in_traffic = dict.fromkeys(ON_THE_COURSE, 0.3) | dict.fromkeys(TIMED_FORM, 0.4)
    in_traffic |= {"gap to the leader": 1.0, "position": 0.6, "position but for a stop": 0.6}
    # Neither expects a coefficient to change along the course.
    steady = np.eye(_shapes(np.zeros(1)).shape[-1])[0]
    lanes, traffic = (np.kron([usual.get(term, 0.0) for term in terms], steady) for usual in (in_lanes, in_traffic))
    between = (lanes + traffic) / 2

    broad = Prior(between, sd=max(_PRIOR_SDS))
    rough = fit_placings(placings, broad)
    candidates = [Prior(mean, sd) for mean in (lanes, between, traffic) for sd in _PRIOR_SDS]
    return fit_placings(placings, likeliest_prior(rough, broad, candidates), start=rough)


def _placings(entries: Entries, course: Course, standing: Floats) -> Placings:
    """At some points of each race, how the first three finishers came to stand among the others."""
    race = entries.race
    home = entries.about["status"].isin([FINISHED, LAPPED]).to_numpy()
    # Finishers whom the sheet does not place came behind all whom it does.
    place = field_places(np.where(home, entries.about["place"].fillna(1e9), np.nan), race)
    placed = home & entries.about["place"].notna().to_numpy()
    pivots = pd.DataFrame({"race": race, "pivot": np.arange(len(race))})[placed & np.isin(place, list(_PLACE_WEIGHTS))]
    rivals = pd.DataFrame({"race": race, "rival": np.arange(len(race))})[home]
    pairs = pivots.merge(rivals, on="race").to_numpy()[:, 1:]
    pivot, rival = pairs[place[pairs[:, 0]] != place[pairs[:, 1]]].T
    if not len(pivot):
        raise TooFewRaces("No race has two finishers, so there is nothing to learn from. Check the times and results.")

    # Thousands of races say all that there is to learn, so of more an even sample is taken.
    sampled = race[pivot] % (1 + len(pivot) // _ENOUGH_PAIRS) == 0
    if sampled.sum() > _ENOUGH_PAIRS / 4:
        pivot, rival = pivot[sampled], rival[sampled]
    # A long race gives evenly spaced points, and a large field its front.
    exists = ~np.isnan(course.covered)
    count = exists.sum(axis=1, keepdims=True)
    most = np.clip(_MOST_PAIRS // len(pivot), 6, _MOST_POINTS)
    slot = (exists.cumsum(axis=1) - 1) * (np.minimum(count, most) - 1) // np.maximum(count - 1, 1)
    chosen = exists & (np.diff(slot, prepend=-1) > 0)
    near = field_places(np.where(home[:, None], course.seconds, np.nan), race) <= _MOST_RIVALS
    used = chosen[pivot] & course.racing[pivot] & course.racing[rival] & (near[rival] | (place[rival] <= 3)[:, None])
    point, pair = np.nonzero(used.T)
    pivot, rival = pivot[pair], rival[pair]

    beat = np.where(place[pivot] < place[rival], 1.0, -1.0)
    apart = (standing[:, pivot, point] - standing[:, rival, point]).T * beat[:, None]
    shapes = _shapes(course.covered[pivot, point])
    x = np.einsum("pt,ps->pts", apart.astype(np.float32), shapes.astype(np.float32), order="C").reshape(len(pivot), -1)
    opens = np.diff(point * len(race) + pivot, prepend=-1) != 0
    share = np.minimum(_POINTS_A_RACE / chosen.sum(axis=1), 1)
    weight = (share * pd.Series(place).map(_PLACE_WEIGHTS).to_numpy())[pivot[opens]]
    # Between two finishers, second place repeats what first said.
    weight = np.where((place[pivot[opens]] > 1) & (field_count(home, race)[pivot[opens]] == 2), 0, weight)
    return Placings(x, beat=beat, fact=opens.cumsum() - 1, weight=weight)
