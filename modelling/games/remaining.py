"""What is left to score, given the ratings, the clock, the lead and red cards, and so the chances of each result.

Every term is 0 at the start of a match, where the chances are therefore the fixture's forecast. Each has a normal
prior, so that a few matches give the ratings and the clock alone, and many give their sport's own habits.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from modelling.numerics import Floats
from modelling.teams.chances import result_chances

# What a red card does to the log of a side's scoring rate and its opponent's, until the matches say otherwise.
_RED_CARD = (-0.5, 0.5)
_COUNT_PRIOR = np.array([*np.zeros(11), *_RED_CARD])
_COUNT_PRIOR_SD = np.array([*np.full(11, 0.08), 0.2, 0.2])
_MARGIN_PRIOR = np.array([0, 0, 0, 0.5])
_MARGIN_PRIOR_SD = np.array([0.2, 0.15, 0.15, 0.3])
_DRAW_PRIOR_SD = 0.15
_POWERS = np.linspace(0.6, 1.4, 41)
_POWER_PRIOR_SD = 0.1


@dataclass(frozen=True, eq=False)
class Remaining:
    """A `situation` has a row for each moment: the ratings' `home_expected`, `away_expected`, `spread` and
    `draw_weight`, the share of scoring `left`, the scores `home` and `away`, and `home_off` and `away_off`."""

    counts: Floats  # small scores: effects on the log of a side's remaining rate
    margin: Floats  # large scores: effects on the remaining margin
    power: float  # large scores: the remaining margin's variance goes as the share left to this power
    draws: Floats  # effects on the log odds of a draw

    def chances(self, situation: pd.DataFrame) -> Floats:
        """(rows, [home win, draw, away win])."""
        now = _Now.of(situation)
        home, away = now.home_expected * now.left, now.away_expected * now.left
        small = np.isnan(now.spread)
        if small.any():
            home = np.where(small, home * np.exp(_count_terms(now) @ self.counts), home)
            away = np.where(small, away * np.exp(_count_terms(now.turned) @ self.counts), away)
        if not small.all():
            home = np.where(small, home, home + now.left * (_margin_terms(now) @ self.margin))
        # The forecast's own allowance for draws fades as the match is played. A sport without draws never has one.
        weight = np.where(now.draw_weight > 0, now.draw_weight**now.left * np.exp(_draw_terms(now) @ self.draws), 0)
        spread = now.spread * now.left ** (self.power / 2)
        return result_chances(home, away, spread=spread, draw_weight=weight, lead=now.lead)


def fit_remaining(situation: pd.DataFrame) -> Remaining:
    """Rows also have the result, `home_score` and `away_score`, and a `weight`, as one match gives several."""
    model = Remaining(counts=_COUNT_PRIOR, margin=_MARGIN_PRIOR, power=1.0, draws=np.zeros(2))
    small = situation["spread"].isna()
    if small.any():
        model = replace(model, counts=_fit_counts(situation[small]))
    if not small.all():
        margin, power = _fit_margin(situation[~small])
        model = replace(model, margin=margin, power=power)
    drawable = situation[situation["draw_weight"] > 0]
    if len(drawable):
        offset = logit(model.chances(drawable)[:, 1].clip(1e-9, 1 - 1e-9))
        drawn = np.where(drawable["home_score"] == drawable["away_score"], 1.0, 0.0)

        def moments(linear: Floats) -> tuple[Floats, Floats]:
            chance = expit(offset + linear)
            return chance, chance * (1 - chance)

        terms, weight = _draw_terms(_Now.of(drawable)), drawable["weight"].to_numpy()
        model = replace(model, draws=_mode(terms, drawn, weight, moments, np.zeros(2), np.full(2, _DRAW_PRIOR_SD)))
    return model


@dataclass(frozen=True, eq=False)
class _Now:
    home_expected: Floats
    away_expected: Floats
    spread: Floats
    draw_weight: Floats
    left: Floats
    lead: Floats
    home_off: Floats
    away_off: Floats

    @classmethod
    def of(cls, situation: pd.DataFrame) -> "_Now":
        given = ("home_expected", "away_expected", "spread", "draw_weight", "left", "home_off", "away_off")
        lead = (situation["home"] - situation["away"]).to_numpy(float)
        return cls(lead=lead, **{name: situation[name].to_numpy(float) for name in given})

    @property
    def turned(self) -> "_Now":
        """As the away side sees it."""
        expected = {"home_expected": self.away_expected, "away_expected": self.home_expected}
        return replace(self, lead=-self.lead, home_off=self.away_off, away_off=self.home_off, **expected)


def _count_terms(now: _Now) -> Floats:
    """For the home side's rate: its lead, early and late; time gone; its edge in the ratings; and red cards."""
    gone = 1 - now.left
    leads = [now.lead <= -2, now.lead == -1, now.lead == 1, now.lead >= 2]
    edge = np.log(np.maximum(now.home_expected, 1e-6) / np.maximum(now.away_expected, 1e-6))
    late = [lead * (2 * gone - 1) for lead in leads]
    cards = [np.minimum(now.home_off, 3), np.minimum(now.away_off, 3)]
    return np.column_stack([*leads, *late, gone, gone * (now.lead == 0), gone * edge, *cards])


def _margin_terms(now: _Now) -> Floats:
    """For a whole match's worth of margin: the ratings' margin, the lead early and late, and red cards."""
    gone = 1 - now.left
    per_player = (now.home_expected + now.away_expected) / 2
    cards = per_player * np.clip(now.away_off - now.home_off, -3, 3)
    return np.column_stack([gone * (now.home_expected - now.away_expected), now.lead, now.lead * (2 * gone - 1), cards])


def _draw_terms(now: _Now) -> Floats:
    gone = 1 - now.left
    return np.column_stack([gone * (now.lead == 0), gone * (now.lead != 0)])


def _fit_counts(situation: pd.DataFrame) -> Floats:
    """Poisson regression of each side's remaining goals."""
    now = _Now.of(situation)
    terms = np.vstack([_count_terms(now), _count_terms(now.turned)])
    to_come = np.concatenate([situation[f"{side}_score"] - situation[side] for side in ("home", "away")])
    usual = np.concatenate([now.home_expected * now.left, now.away_expected * now.left])

    def moments(linear: Floats) -> tuple[Floats, Floats]:
        mean = usual * np.exp(linear)
        return mean, mean

    effects = _mode(terms, to_come, np.tile(situation["weight"], 2), moments, _COUNT_PRIOR, _COUNT_PRIOR_SD)
    # Losing a player never helps.
    return np.array([*effects[:-2], min(effects[-2], 0), max(effects[-1], 0)])


def _fit_margin(situation: pd.DataFrame) -> tuple[Floats, float]:
    """Weighted least squares for the remaining margin, then the likeliest power for its variance."""
    now, weight = _Now.of(situation), situation["weight"].to_numpy()
    final = (situation["home_score"] - situation["away_score"]).to_numpy()
    surprise = final - now.lead - now.left * (now.home_expected - now.away_expected)
    terms = now.left[:, None] * _margin_terms(now)
    precision = weight / (now.spread**2 * now.left)
    effects = _mode(
        terms, surprise, precision, lambda mean: (mean, np.ones(len(mean))), _MARGIN_PRIOR, _MARGIN_PRIOR_SD
    )
    effects[-1] = max(effects[-1], 0)

    squares = ((surprise - terms @ effects) / now.spread) ** 2
    deviances = [
        weight @ (power * np.log(now.left) + squares / now.left**power) + ((power - 1) / _POWER_PRIOR_SD) ** 2
        for power in _POWERS
    ]
    return effects, float(_POWERS[np.argmin(deviances)])


def _mode(
    terms: Floats,
    seen: Floats,
    weight: Floats,
    moments: Callable[[Floats], tuple[Floats, Floats]],
    prior: Floats,
    prior_sd: Floats,
) -> Floats:
    """Newton's method for a regression with a canonical link. `moments` gives each row's mean and variance."""
    effects = prior.astype(float)
    for _ in range(30):
        mean, variance = moments(terms @ effects)
        gradient = terms.T @ (weight * (seen - mean)) - (effects - prior) / prior_sd**2
        curvature = (terms.T * (weight * variance)) @ terms + np.diag(prior_sd**-2.0)
        step = np.linalg.solve(curvature, gradient)
        effects += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-5:
            break
    return effects
