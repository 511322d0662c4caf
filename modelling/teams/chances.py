"""From what each side is expected to score to the chances of a win, a draw and a loss."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chndtr, ndtr

from modelling.numerics import Floats

RESULTS = ("home_win", "draw", "away_win")
_TINY = 1e-12


def result_chances(
    home: ArrayLike, away: ArrayLike, *, spread: ArrayLike = np.nan, draw_weight: ArrayLike = 1.0, lead: ArrayLike = 0
) -> Floats:
    """(..., [home win, draw, away win]), before a match or during one. The arguments broadcast.

    `home` and `away` are what each side is expected to score from now on, and `lead` is the home side's lead so far.
    Where `spread` is NaN the two scores are Poisson. Elsewhere the margin still to come is normal with that standard
    deviation, rounded to a whole number. `draw_weight` multiplies the odds of a draw: 0 is a sport without draws.
    """
    given = [np.asarray(values, dtype=float) for values in (home, away, spread, lead)]
    first, second, deviation, ahead = np.broadcast_arrays(*given)
    win, loss = np.empty(first.shape), np.empty(first.shape)

    counts = np.isnan(deviation)
    win[counts] = _outscores(first[counts], second[counts], by=1 - ahead[counts])
    loss[counts] = _outscores(second[counts], first[counts], by=1 + ahead[counts])

    margin, scale = (ahead + first - second)[~counts], np.maximum(deviation[~counts], _TINY)
    win[~counts] = ndtr((margin - 0.5) / scale)
    loss[~counts] = ndtr((-margin - 0.5) / scale)
    return _weigh_draws(win, loss, np.asarray(draw_weight, dtype=float))


def chances_of(figures: Mapping[str, ArrayLike] | pd.DataFrame) -> Floats:
    """`result_chances` before matches with a `home_expected`, `away_expected`, `spread` and `draw_weight`."""
    return result_chances(
        figures["home_expected"], figures["away_expected"], spread=figures["spread"], draw_weight=figures["draw_weight"]
    )


def _outscores(own: Floats, other: Floats, by: Floats) -> Floats:
    """The chance that one Poisson count exceeds another by `by` or more: a tail of Skellam's distribution."""
    # For k of 1 or more, P(X - Y >= k) is the distribution function of a noncentral chi-square on 2k degrees of
    # freedom. For other k, it is one less the chance that Y - X >= 1 - k.
    needed = by >= 1
    tail = chndtr(2 * np.where(needed, own, other), 2 * np.where(needed, by, 1 - by), 2 * np.where(needed, other, own))
    return np.where(needed, tail, 1 - tail)


def _weigh_draws(win: Floats, loss: Floats, weight: Floats) -> Floats:
    level = np.clip(1 - win - loss, 0, 1)
    draw = weight * level / np.maximum(weight * level + win + loss, _TINY)
    # A level match that is played on is a toss-up. Extra draws come from both sides in proportion.
    home_share = np.where(draw < level, 0.5, win / np.maximum(win + loss, _TINY))
    moved = level - draw
    return np.stack([win + home_share * moved, draw, loss + (1 - home_share) * moved], axis=-1).clip(0, 1)
