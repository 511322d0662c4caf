"""Curves from the whole-race model."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from modelling.numerics import Z95, Floats, fitting
from modelling.races.covariates import PACE
from modelling.races.curves import LESS_LEFT, RETIREMENTS, RUN_IN, STOPPED, WHO, Curves
from modelling.races.entries import Entries
from modelling.races.fields import field_best
from modelling.races.specification import FINISH, START
from modelling.races.stakes import Stake, chances_from
from modelling.races.standing import ON_THE_COURSE, Course, before_the_race
from modelling.races.whole_race import WholeRaceModel

_DRAWS = 20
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

    if among.sum() * kept.sum() * stake.top <= _MOST_BANDED:
        drawn = chances(
            np.hstack([model.scores(standing, course.covered, beta) * humility for beta in model.draws(_DRAWS)])
        )
        # The draws lean to one side near 0 and 1, so each side of the band has a spread of its own.
        apart = logit(drawn).reshape(len(result), _DRAWS, -1) - logit(chance)[:, None]
        below, above = (Z95 * np.sqrt(2 * (side**2).mean(axis=1)) for side in (apart.clip(max=0), apart.clip(min=0)))
        below = np.minimum(below, -apart.min(axis=1).clip(max=0))
        curves.lower[:, :-1] = np.where(chance == 0, 0, expit(logit(chance) - below))
        curves.upper[:, :-1] = np.where(chance == 0, 0, expit(logit(chance) + above))

    # Each swing is taken in three steps: those who stopped go out, the race moves on with every gap as it was, and
    # then the gaps change.
    points = np.flatnonzero(kept[:-1])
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
