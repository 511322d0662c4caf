"""Curves from the whole-race model."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from modelling.numerics import Z95, Floats, Ints, fitting
from modelling.races.covariates import PACE
from modelling.races.curves import LESS_LEFT, RETIREMENTS, RUN_IN, STOPPED, WHO, Curves
from modelling.races.entries import Entries
from modelling.races.fields import field_best
from modelling.races.specification import FINISH, START
from modelling.races.stakes import Stake, chances_from
from modelling.races.standing import ON_THE_COURSE, Course, before_the_race
from modelling.races.whole_race import WholeRaceModel

_DRAWS = 20
_BANDED_POINTS = 16
_MOST_BANDED = 6_000  # competitors × points × places at stake


@fitting()
def trace(model: WholeRaceModel, entries: Entries, stake: Stake, detail: bool = False) -> Curves:
    """Run `entries` through the model. `detail`, for a single race, adds the band and the parts of each swing."""
    course, among = Course.of(entries), stake.among(entries.about)
    standing = model.standing(entries, course)
    humility = model.humility(standing, course, entries.race)
    stopping = model.stopping(course.covered)
    contending = course.racing & among[:, None]

    def chances(scores: Floats, racing: np.ndarray = contending, stopping: Floats = stopping) -> Floats:
        """`scores` may have several sets of points side by side."""
        sets = scores.shape[1] // max(racing.shape[1], 1)
        own = np.where(np.tile(racing, sets), scores, np.nan)
        found = np.full(scores.shape, np.nan)
        found[among] = chances_from(
            own[among], np.tile(stopping, sets)[among], entries.race[among], stake.top, model.upsets
        )
        return found

    scores = model.scores(standing, course.covered) * humility
    chance = chances(scores)
    result = stake.outcome(entries.about, entries.race)
    seconds = np.column_stack([np.zeros(len(result)), entries.times, entries.about["finish"]])
    seconds[:, 1:-1][~entries.on_course] = np.nan
    whole = np.column_stack([chance, result])
    curves = Curves(
        entries=entries,
        stake=stake,
        who=entries.about[WHO],
        points=(START, *(mark.name for mark in entries.sheet.marks), FINISH),
        covered=np.column_stack([course.covered, np.ones(len(result))]),
        chance=whole,
        lower=np.full(whole.shape, np.nan),
        upper=np.full(whole.shape, np.nan),
        seconds=seconds,
        gap=seconds - field_best(seconds, entries.race),
    )
    kept = np.asarray(~np.isnan(curves.covered).all(axis=0))
    if not detail:
        return curves.only(kept)

    points = np.flatnonzero(kept[:-1])
    if among.sum() * kept.sum() * stake.top <= _MOST_BANDED:
        # A band's width on the logit scale changes slowly, so a long race has it drawn at only some points.
        at = points[np.unique(np.linspace(0, len(points) - 1, _BANDED_POINTS).round().astype(int))]
        draws = [model.scores(standing[:, :, at], course.covered[:, at], beta) for beta in model.draws(_DRAWS)]
        drawn = chances(np.hstack([draw * humility[:, at] for draw in draws]), contending[:, at], stopping[:, at])
        apart = logit(drawn).reshape(len(result), _DRAWS, -1) - logit(chance[:, None, at])
        below, above = (_between(points, at, reach) for reach in _reaches(apart))
        centre, out = logit(chance[:, points]), chance[:, points] == 0
        curves.lower[:, points] = np.where(out, 0, expit(centre - below))
        curves.upper[:, points] = np.where(out, 0, expit(centre + above))

    # Each swing is taken in three steps: those who stopped go out, the race moves on with every gap as it was, and
    # then the gaps change.
    before, now = points[:-1], points[1:]
    ahead = np.full(course.covered.shape, np.nan)
    ahead[:, before] = course.covered[:, now]
    held = model.scores(model.standing(entries, course, held_until=ahead), ahead)[:, before] * humility[:, now]
    thinned = chances(scores[:, before], contending[:, now] & contending[:, before], stopping[:, before])
    moved_on = chances(held, contending[:, now] & contending[:, before], stopping[:, now])
    parts = {action: np.zeros(whole.shape) for action in (PACE, LESS_LEFT, RETIREMENTS, STOPPED, RUN_IN)}
    parts[RETIREMENTS][:, now] = np.where(contending[:, now], thinned - chance[:, before], 0)
    parts[STOPPED][:, now] = np.where(contending[:, now], 0, -chance[:, before])
    parts[LESS_LEFT][:, now] = moved_on - thinned
    parts[PACE][:, now] = chance[:, now] - moved_on
    parts[RUN_IN][:, -1] = result - chance[:, points[-1]]

    # Before the start, each thing that is known is added in turn to an even field.
    actions = [*[None for _ in ON_THE_COURSE], *(action for action, _ in before_the_race(entries, model.own).values())]
    known, start = np.zeros(len(actions), dtype=bool), (slice(None), slice(0, 1))
    level = chances(np.zeros((len(result), 1)), contending[start], stopping[start])
    for action in dict.fromkeys(filter(None, actions)):
        known |= np.array([own == action for own in actions])
        partial = model.scores(np.where(known[:, None, None], standing[:, :, :1], 0), course.covered[start])
        with_it = chances(partial * humility[start], contending[start], stopping[start])
        parts.setdefault(action, np.zeros(whole.shape))[start] = with_it - level
        level = with_it
    return replace(curves, parts=parts).only(kept)


def _reaches(apart: Floats) -> tuple[Floats, Floats]:
    """How far a 95% band reaches below and above, from the draws' distances (entries, draws, points)."""
    # The draws lean to one side near 0 and 1, so each side has a spread of its own.
    below, above = (Z95 * np.sqrt(2 * (side**2).mean(axis=1)) for side in (apart.clip(max=0), apart.clip(min=0)))
    return np.minimum(below, -apart.min(axis=1).clip(max=0)), above


def _between(points: Ints, at: Ints, values: Floats) -> Floats:
    """Each entry's values at all `points`, from those `at` some. One who has stopped keeps their last."""
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(values.shape[1])), axis=1)
    return np.array([np.interp(points, at, own) for own in np.take_along_axis(values, latest, axis=1)])
