"""An extended Kalman filter that takes a pool's matches a day at a time.

    log E[score]  = rate + home advantage + (attack - opponent's defence) + (the same two that only scores show)
    log E[signal] = its rate + its home advantage + loading × (attack - opponent's defence)

It runs several settings at once, along a first axis, because most of its cost is the same for one as for many.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modelling.numerics import Floats, Ints
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import Settings
from modelling.teams.states import Belief, Slots, daily_step, first_belief, next_season


@dataclass(frozen=True, eq=False)
class Day:
    """One day of the filter. An observation is one channel of one side in one match, scaled to a fixed variance."""

    day: float
    matches: slice  # of the term
    before: Belief
    after: Belief
    log_expected: Floats  # (setting, observation)
    design: Floats  # (setting, observation, state)
    doubt: Floats  # (setting, observation, observation): the covariance that comes from not knowing the ratings
    total: Floats  # the same with the luck of the day
    surprise: Floats  # (setting, observation)


def design_of(slots: Slots, size: int, sides: Ints, at_home: Floats, level: Ints) -> tuple[Floats, Floats]:
    """Two arrays (match, side, channel, state). The log of what is expected is (first + loading × second) @ state."""
    match, side, channel = np.indices((len(sides), 2, slots.channels))
    fixed, loaded = np.zeros((2, *match.shape, size))
    fixed[match, side, channel, slots.level(channel, level[match])] = 1
    fixed[match, side, channel, slots.home(channel)] = at_home[match] * (0.5 - side)
    attack, defence = slots.team(sides[match, side]), slots.team(sides[match, 1 - side]) + 1
    loaded[match, side, channel, attack] = 1
    loaded[match, side, channel, defence] = -1
    # The score follows every part of the two ratings in full.
    score = match[..., 0], side[..., 0], 0
    for part in range(0, slots.parts, 2):
        fixed[*score, attack[..., 0] + part] = 1
        fixed[*score, defence[..., 0] + part] = -1
    loaded[:, :, 0] = 0
    return fixed, loaded


def days_of(slots: Slots, term: Term, start: Belief, tried: Sequence[Settings]) -> Iterator[Day]:
    """Each day of a term, from what was believed on its first morning."""
    size, width = slots.size(term), 2 * slots.channels
    step = np.stack([daily_step(slots, term, settings) for settings in tried])
    loading = np.array([settings.movement.loading for settings in tried])[:, None, None]
    cap = np.array([settings.movement.cap for settings in tried])[:, None]
    fixed, loaded = (part.reshape(-1, size) for part in design_of(slots, size, term.sides, term.at_home, term.level))
    values = term.values.ravel()
    known = ~np.isnan(values)
    values = np.nan_to_num(values)
    bounds = term.day_bounds
    noise = np.kron(np.eye(np.diff(bounds).max(initial=0)), tried[0].scoring.noise)
    deviation = np.sqrt(noise.diagonal())

    after = start
    for first, end in pairwise(bounds):
        rows, count = slice(first * width, end * width), (end - first) * width
        waited = term.days[first] - term.days[max(first - 1, 0)]
        before = Belief(mean=after.mean, covariance=after.covariance + waited * step)

        # Linearise round today's expectation. Dividing by its root gives every match the same noise.
        design = fixed[rows] + loading * loaded[rows]
        log_expected = (design @ before.mean[..., None])[..., 0]
        root = np.exp(log_expected / 2)
        seen = known[rows]
        design *= (root * seen)[..., None]
        limit = cap * deviation[:count]
        surprise = np.clip(values[rows] / root - root, -limit, limit) * seen
        luck = noise[:count, :count]
        if not seen.all():
            # What is not known gets a row of zeros and noise of its own, so it moves nothing.
            luck = np.where(np.outer(seen, seen), luck, np.eye(count))

        # The usual update.
        cross = design @ before.covariance
        doubt = cross @ design.mT
        total = doubt + luck
        white = np.linalg.inv(np.linalg.cholesky(total))
        gain = white @ cross
        after = Belief(
            mean=before.mean + ((white @ surprise[..., None]).mT @ gain)[:, 0],
            covariance=before.covariance - gain.mT @ gain,
        )
        yield Day(
            day=term.days[first],
            matches=slice(first, end),
            before=before,
            after=after,
            log_expected=log_expected,
            design=design,
            doubt=doubt,
            total=total,
            surprise=surprise,
        )


@dataclass(frozen=True, eq=False)
class Run:
    """A pass through a pool. `doubt` and `starts` are for the first of the settings."""

    log_expected: Floats  # (setting, match, side, channel), from earlier days alone
    doubt: Floats  # (match, side and channel, side and channel): as in `Day`
    starts: tuple[Belief, ...]  # on each term's first morning, with a first axis of length 1


def run(pool: Pool, tried: Sequence[Settings]) -> Run:
    slots = Slots.of(pool)
    width = 2 * slots.channels
    log_expected, doubt, starts = [], [], []
    beliefs = [first_belief(slots, pool.terms[0], settings) for settings in tried]
    for number, term in enumerate(pool.terms):
        if number > 0:
            beliefs = [
                next_season(slots, belief, pool.terms[number - 1], term, settings)
                for belief, settings in zip(beliefs, tried, strict=True)
            ]
        start = Belief(mean=np.stack([b.mean for b in beliefs]), covariance=np.stack([b.covariance for b in beliefs]))
        starts.append(Belief(mean=start.mean[:1].copy(), covariance=start.covariance[:1].copy()))
        for day in days_of(slots, term, start, tried):
            count = day.matches.stop - day.matches.start
            log_expected.append(day.log_expected)
            doubt.append(np.einsum("iaib->iab", day.doubt[0].reshape(count, width, count, width)).copy())
        beliefs = [
            Belief(mean, covariance) for mean, covariance in zip(day.after.mean, day.after.covariance, strict=True)
        ]
    return Run(
        log_expected=np.concatenate(log_expected, axis=1).reshape(len(tried), -1, 2, slots.channels),
        doubt=np.concatenate(doubt),
        starts=tuple(starts),
    )
