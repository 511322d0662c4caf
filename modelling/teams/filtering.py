"""An extended Kalman filter that takes a pool's matches a day at a time.

    log E[signal] = its rate + its home advantage + attack - opponent's defence + spell - opponent's spell
    log E[score]  = the same, with the attack and defence that only scores show

It runs several settings at once, along a first axis, because much of its cost is the same for one as for many.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg.lapack import dtrtri

from modelling.numerics import Floats, Ints, Progress, silent
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import SIGNAL_DISPERSIONS, Settings
from modelling.teams.states import Belief, Passing, Slots, first_belief, match_design, next_season

_LARGEST_SURPRISE = 4.0  # standard deviations: a freak or mistyped score counts as no more than this
_MATCHES_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Update:
    """What some matches of one day did to the belief. An observation is one channel of one side in one match.

    `whitening` is the inverse Cholesky factor of the observations' covariance. The last two are multiplied by it.
    """

    matches: slice  # of the term
    waited: float  # days since the update before
    morning: Belief  # from earlier days alone
    after: Belief
    log_expected: Floats  # (setting, observation), in the morning
    doubt: Floats  # (match) the variance that not knowing the ratings adds to the margin, under the first settings
    whitening: Floats  # (setting, observation, observation)
    used: Ints  # the entries of the state that the observations depend on
    design: Floats  # (setting, observation, used entry)
    gain: Floats  # (setting, observation, state)
    surprise: Floats  # (setting, observation, 1)


def _noise(slots: Slots, settings: Settings) -> Floats:
    """The covariance of (value - expected) / sqrt(expected) among one match's observations."""
    scoring = settings.scoring
    signals = [settings.movement.signal_noise * SIGNAL_DISPERSIONS[kind] for kind in slots.signals]
    noise = np.diag(np.tile([(scoring.total_dispersion + scoring.margin_dispersion) / 2, *signals], 2))
    noise[0, slots.channels] = noise[slots.channels, 0] = (scoring.total_dispersion - scoring.margin_dispersion) / 2
    return noise


def _inverse_cholesky(covariances: Floats) -> Floats:
    """NumPy's inverse does not know that a factor is triangular, and takes several times as long as LAPACK's."""
    return np.array([dtrtri(factor, lower=True)[0] for factor in np.linalg.cholesky(covariances)])


def updates(slots: Slots, term: Term, start: Belief, tried: Sequence[Settings]) -> Iterator[Update]:
    """A term, a day at a time, from what was believed on its first morning under each of the settings."""
    size, width = slots.size(term), 2 * slots.channels
    passing = Passing(slots, term, tried)
    designs = match_design(slots, size, sides=term.sides, at_home=term.at_home, level=term.level).reshape(-1, size)
    known, values = ~np.isnan(term.values.ravel()), np.nan_to_num(term.values.ravel())
    # A crowded day is taken in pieces, which bounds the matrices to be inverted.
    bounds = [first for day in pairwise(term.day_bounds) for first in range(*day, _MATCHES_AT_ONCE)] + [len(term.days)]
    most = np.eye(np.diff(bounds).max(initial=0))
    noise = np.kron(most, np.stack([_noise(slots, settings) for settings in tried]))
    limit = _LARGEST_SURPRISE * np.sqrt(noise.diagonal(axis1=1, axis2=2))

    morning = after = start
    for first, end in pairwise(bounds):
        rows, count = slice(first * width, end * width), (end - first) * width
        waited = term.days[first] - term.days[max(first - 1, 0)]
        if waited > 0:
            morning = after = passing.after(after, waited)

        # Only the entries of the state that belong to these matches are `used`.
        used = np.flatnonzero(designs[rows].any(axis=0))
        plain = designs[rows, used]

        # Forecast from the morning's belief. The margin's gradient gives the variance that the ratings add to it.
        log_expected = morning.mean[:, used] @ plain.T
        slopes = np.exp(log_expected[0, :: slots.channels, None]) * plain[:: slots.channels]
        gradient = slopes[::2] - slopes[1::2]
        doubt = np.vecdot(gradient @ morning.covariance[0, used][:, used], gradient)

        # Linearise round what is now expected. Dividing by its root gives every match the same noise.
        root, seen = np.exp(after.mean[:, used] @ plain.T / 2), known[rows]
        design = (root * seen)[..., None] * plain
        surprise = seen * np.minimum(np.maximum(values[rows] / root - root, -limit[:, :count]), limit[:, :count])

        # The usual update. What was not seen has a row of zeros and no surprise, so it moves nothing.
        cross = design @ after.covariance.take(used, axis=1)
        whitening = _inverse_cholesky(cross.take(used, axis=2) @ design.mT + noise[:, :count, :count])
        gain, white_surprise = whitening @ cross, whitening @ surprise[..., None]
        covariance = (-gain).mT @ gain
        covariance += after.covariance
        after = Belief(mean=after.mean + (white_surprise.mT @ gain)[:, 0], covariance=covariance)
        yield Update(
            matches=slice(first, end),
            waited=waited,
            morning=morning,
            after=after,
            log_expected=log_expected,
            doubt=doubt,
            whitening=whitening,
            used=used,
            design=design,
            gain=gain,
            surprise=white_surprise,
        )


@dataclass(frozen=True, eq=False)
class Run:
    """A pass through a pool, with each match as it was seen from earlier days alone.

    All but `log_expected` are for the first of the settings tried.
    """

    log_expected: Floats  # (setting, match, side, channel)
    doubt: Floats  # (match), as in `Update`
    leads: Floats  # (match, side, part): each part of the side's rating, less its division's mean
    starts: tuple[Belief, ...]  # on each term's first morning


def run(pool: Pool, tried: Sequence[Settings], progress: Progress = silent) -> Run:
    slots = Slots.of(pool)
    log_expected, doubt, leads, starts = [], [], [], []
    belief = first_belief(slots, pool, tried)
    for number, term in enumerate(pool.terms):
        progress(number / len(pool.terms), term.season)
        if number > 0:
            belief = next_season(slots, belief, old=pool.terms[number - 1], new=term, tried=tried)
        starts.append(belief.under(0))
        mornings = np.empty((len(term.days), slots.size(term)))
        for update in updates(slots, term, belief, tried):
            log_expected.append(update.log_expected)
            doubt.append(update.doubt)
            mornings[update.matches] = update.morning.mean[0]
        belief = update.after
        ratings = mornings[:, slots.shared :].reshape(len(mornings), -1, slots.parts)
        leads.append((np.eye(len(term.teams)) - term.averaging)[term.sides] @ ratings)
    return Run(
        log_expected=np.concatenate(log_expected, axis=1).reshape(len(tried), -1, 2, slots.channels),
        doubt=np.concatenate(doubt),
        leads=np.concatenate(leads),
        starts=tuple(starts),
    )
