"""Whether a club did better in some matches than in others, by more than luck and the opposition explain.

Each contrast sets what the club did against what the fit expected of an average team in the same matches.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import xlogy

from modelling.numerics import Floats, Mask
from modelling.roles.meaning import SIGNALS, WINS
from modelling.teams.chances import chances_of
from modelling.teams.club import Club
from modelling.wording.claims import Claim, p_values, strongest_from

FEWEST_MATCHES = 4  # on each side of a comparison
_ENOUGH_OTHERS = 30
_SEASON_PRIOR = 30  # matches' worth of weight on the fit's own scoring rate for a season


@dataclass(frozen=True, eq=False)
class Evidence:
    """A club's matches in order, in one division if there are any."""

    matches: pd.DataFrame  # rows of `Matches.sides`
    nouns: list[str]  # for each channel
    actual: Floats  # (match, [for, against], channel), NaN where unknown
    usual: Floats  # the same, for an average team
    dispersion: Floats  # (channel) variance over mean
    df: int


@dataclass(frozen=True, eq=False)
class Comparison:
    """Sets of matches to compare with others, and their share of the risk of a false claim."""

    inside: Mask  # (candidate, match)
    outside: Mask
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class Change:
    """The clearest contrast. Its claim is positive where there was more of the measure `inside`."""

    claim: Claim
    inside: Mask
    outside: Mask
    against: bool
    channel: int
    noun: str
    rates: tuple[float, float]  # raw, a match: inside and outside

    @property
    def deed(self) -> str:
        """ "scored more", "allowed fewer shots"."""
        amount = "more" if self.claim.estimate > 0 else "fewer"
        if self.noun == WINS:
            return f"{'lost' if self.against else 'won'} {'more' if self.claim.estimate > 0 else 'less'} often"
        if self.channel == 0:
            return f"{'conceded' if self.against else 'scored'} {amount} {self.noun}"
        return f"{'allowed' if self.against else 'had'} {amount} {self.noun}"


def evidence_of(club: Club) -> Evidence:
    standing, rated = club.standing, club.standing.rated
    table = club.ratings.matches.table.iloc[rated.matches]
    comparable = (table["league"] == standing.league) | (not rated.pool.in_divisions)
    known = (table["played"] & (table["day"] < standing.as_of) & comparable).to_numpy()
    values, expected = rated.pool.joined("values")[known], np.exp(rated.run.log_expected[0, known])
    expected = np.where(np.isnan(values), np.nan, expected)
    table = table[known]
    at_home, away = (table["home"] == club.team).to_numpy(), (table["away"] == club.team).to_numpy()
    own, side = at_home | away, away[at_home | away].astype(int)

    # The fit lags behind a shift in the whole league's scoring, which the other clubs' matches of that season show.
    season, seasons = pd.factorize(table["season"])
    others = (season == np.arange(len(seasons))[:, None]) & ~own
    prior = _SEASON_PRIOR * np.array([rated.settings.scoring.mean, *rated.pool.first_signals])
    shift = (others @ np.nansum(values, axis=1) + prior) / (others @ np.nansum(expected, axis=1) + prior)

    # A real change would pass for scatter, so that is measured on the other clubs' matches where there are enough.
    pearson = (values - expected) ** 2 / expected
    if (~own).sum() >= _ENOUGH_OTHERS:
        # What is usual comes from those matches too, and brings its own share of scatter.
        alongside = ~own & np.isin(season, season[own])
        pearson = pearson[~own] * (1 + own.sum() / (2 * alongside.sum() + own.sum() + _SEASON_PRIOR))
    counts = np.isfinite(pearson).sum(axis=(0, 1))
    return Evidence(
        matches=club.ratings.matches.sides.iloc[2 * table.index[own] + side],
        nouns=[club.unit, *(SIGNALS[kind] for kind in rated.pool.signals)],
        actual=np.where(side[:, None, None] == 0, values[own], values[own, ::-1]),
        usual=rated.usual[np.flatnonzero(known)[own], side] * shift[season[own], None],
        dispersion=(np.nansum(pearson, axis=(0, 1)) + 1) / (counts + 1),
        df=max(int(counts[0]) - 2, 1),
    )


def clearest(evidence: Evidence, comparisons: list[Comparison]) -> Change | None:
    """The clearest change in a score or signal, for or against, or None with too few matches.

    A clear one in the score comes before any in a signal.
    """
    channels = len(evidence.nouns)
    changes = []
    for comparison in comparisons:
        enough = np.minimum(comparison.inside.sum(axis=1), comparison.outside.sum(axis=1)) >= FEWEST_MATCHES
        if not enough.any():
            continue
        inside, outside = comparison.inside[enough], comparison.outside[enough]
        for channel in range(channels):
            # Where there are signals, they share half of the risk.
            share = comparison.share
            if channels > 1:
                share /= 2 if channel == 0 else 2 * (channels - 1)
            changes.append(_clearest_in(evidence, channel, inside, outside, share))

    def order(change: Change) -> tuple[bool, float, float]:
        return not (change.claim.clear and change.channel == 0), change.claim.p, -abs(change.claim.estimate)

    return min(changes, key=order, default=None)


def _clearest_in(evidence: Evidence, channel: int, inside: Mask, outside: Mask, share: float) -> Change:
    known = ~np.isnan(evidence.actual[..., channel])
    actual, usual = np.nan_to_num(evidence.actual[..., channel]), known * evidence.usual[..., channel]
    sets = np.stack([inside, outside]).astype(float)
    counts, done, due = sets @ known, sets @ actual, sets @ usual  # each (2, candidate, [for, against])
    with np.errstate(divide="ignore", invalid="ignore"):
        # The signed root of the quasi-Poisson deviance between one rate for both sets and a rate for each.
        pooled = due * done.sum(axis=0) / due.sum(axis=0)
        deviance = 2 * xlogy(done, done / pooled).sum(axis=0) / evidence.dispersion[channel]
        z = np.nan_to_num(np.sign(done[0] - pooled[0]) * np.sqrt(np.maximum(deviance, 0)))
        rates = done / counts
    # The raw figures are quoted beside a claim, so they must point the same way.
    z = np.where((counts.min(axis=0) >= FEWEST_MATCHES) & (z * (rates[0] - rates[1]) > 0), z, 0)
    claim = strongest_from(z.ravel(), p_values(z.ravel(), 1.0, evidence.df), among=int(np.ceil(z.size / share)))
    candidate, against = divmod(claim.index, 2)
    return Change(
        claim=claim,
        inside=inside[candidate],
        outside=outside[candidate],
        against=bool(against),
        channel=channel,
        noun=evidence.nouns[channel],
        rates=(float(rates[0, candidate, against]), float(rates[1, candidate, against])),
    )


def within_season(evidence: Evidence, season: str) -> Change | None:
    """The later part of a season against the earlier, cut at a third, a half or two thirds."""
    this = (evidence.matches["season"] == season).to_numpy()
    cuts = np.unique(np.round(this.sum() * np.array([1 / 3, 1 / 2, 2 / 3])))
    later = this & (this.cumsum() > cuts[:, None])
    return clearest(evidence, [Comparison(inside=later, outside=this & ~later)])


def between_seasons(evidence: Evidence) -> Change | None:
    """The latest season, any other, or any run of seasons, against the rest. The latest is the one asked about."""
    season, seasons = pd.factorize(evidence.matches["season"])
    if len(seasons) < 2:
        return None
    singles = season == np.arange(len(seasons))[:, None]
    # An era is at most a third of the history, so that it stands out from the rest, or else it lasts until now.
    runs = [
        (first <= season) & (season <= last)
        for first, last in combinations(range(len(seasons)), 2)
        if last - first + 1 <= len(seasons) / 3 or (first > 0 and last == len(seasons) - 1)
    ]
    groups = [(singles[-1:], 1.0)]
    if runs:
        groups = [(singles[-1:], 0.7), (singles[:-1], 0.15), (np.array(runs), 0.15)]
    return clearest(evidence, [Comparison(inside=inside, outside=~inside, share=share) for inside, share in groups])


def points_claim(club: Club, evidence: Evidence, *, after: Mask, before: Mask, among: int) -> Claim:
    """Whether the points won, less those due to an average team, differ between two sets of matches."""
    rules, scoring = club.standing.rules, club.standing.rated.settings.scoring
    chances = chances_of(scoring.figures(np.log(evidence.usual[..., 0]), np.zeros(len(evidence.usual))))
    won = rules.points(evidence.actual[:, 0, 0] - evidence.actual[:, 1, 0])
    won = won + evidence.matches["extra"].to_numpy()
    surplus = won - chances @ rules.worth
    gap = surplus[after].mean() - surplus[before].mean()
    # The scatter is that of both sets as one, which a run of nothing but wins or losses cannot shrink to zero.
    error = surplus[after | before].std(ddof=1) * np.sqrt(1 / after.sum() + 1 / before.sum())
    if gap * (won[after].mean() - won[before].mean()) <= 0:
        gap = 0.0
    return strongest_from(gap, p_values(gap, error), among=among)
