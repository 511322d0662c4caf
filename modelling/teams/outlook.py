"""The rest of a season, played many times over.

Each run draws every team's true strength, with the drift still to come, and then the luck of each match. A match's
margin is a normal variable that is cut into a win, a draw and a loss, at the points that give its forecast chances.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modelling.errors import InputError
from modelling.numerics import Floats, Ints, fitting
from modelling.teams.chances import chances_of
from modelling.teams.rated import Snapshot
from modelling.teams.schedule import Schedule
from modelling.teams.standings import Rules, Totals

MOST_RUNS = 100_000
_CELLS_AT_ONCE = 300_000


@dataclass(frozen=True, eq=False)
class Outlook:
    teams: pd.Index
    points: Floats  # (run, team), at the end of the season
    places: Ints  # (run, team), from 0
    results: Ints  # (run, fixture): 1, 0 or -1 for a home win, a draw or an away win

    def table(self) -> pd.DataFrame:
        """By team, the best first: `points`, an 80% range, and the chance of each place from 1."""
        size = len(self.teams)
        lower, upper = np.quantile(self.points.T.copy(), [0.1, 0.9], axis=1, method="inverted_cdf")
        counts = np.bincount((size * np.arange(size) + self.places).ravel(), minlength=size**2).reshape(size, size)
        figures = np.column_stack([self.points.mean(axis=0), lower, upper, counts / len(self.places)])
        order = np.argsort(self.places.mean(axis=0), kind="stable")
        columns = ["points", "lower", "upper", *range(1, size + 1)]
        return pd.DataFrame(figures[order], index=self.teams[order].rename("team"), columns=columns)


@fitting()
def simulate(
    schedule: Schedule,
    snapshot: Snapshot,
    *,
    so_far: Totals,
    fixtures: pd.DataFrame,
    days_left: float,
    rules: Rules,
    runs: int,
    seed: int,
) -> Outlook:
    if not isinstance(runs, int | np.integer) or not 1 <= runs <= MOST_RUNS:
        raise InputError(f"Ask for a whole number of runs from 1 to {MOST_RUNS:,}.")
    random = np.random.default_rng(seed)
    size = len(schedule.teams)
    home, away = schedule.places(fixtures)
    hosts, visitors = np.eye(size, dtype=np.float32)[home], np.eye(size, dtype=np.float32)[away]
    involved = hosts + visitors
    margins = _Margins.of(snapshot, fixtures, days_left)
    head_to_head = "head_to_head" in rules.tie_breaks

    points, places, results = [], [], []
    at_once = max(_CELLS_AT_ONCE // max(len(fixtures), size**2 if head_to_head else size), 1)
    for done in range(0, runs, at_once):
        margin = margins.draw(random, min(at_once, runs - done))
        won, lost = (margin > 0).astype(np.float32), (margin < 0).astype(np.float32)
        wins, losses = (won @ hosts + lost @ visitors).astype(float), (lost @ hosts + won @ visitors).astype(float)
        draws = involved.sum(axis=0) - wins - losses
        # Only margins are drawn, so each match is given the total score that is expected of it.
        difference, total = margin @ (hosts - visitors), np.round(margins.total @ involved)
        final = Totals(
            points=so_far.points + rules.points_to_come(schedule, random, wins, draws, losses),
            wins=so_far.wins + wins,
            scored=so_far.scored + (total + difference) / 2,
            conceded=so_far.conceded + (total - difference) / 2,
            taken=_taken(so_far, margin, home, away, rules) if head_to_head else so_far.taken,
        )
        # Once nothing is left to play, teams that are level on everything stay as the table shows them.
        lots = np.broadcast_to(np.arange(size, dtype=float), wins.shape)
        if len(fixtures):
            lots = random.random(size=(len(wins), size))
        points.append(final.points)
        places.append(final.places(rules, lots))
        results.append(np.sign(margin).astype(np.int8))
    return Outlook(
        teams=schedule.teams,
        points=np.concatenate(points),
        places=np.concatenate(places).astype(np.int16),
        results=np.concatenate(results),
    )


@dataclass(frozen=True, eq=False)
class _Margins:
    """The remaining matches' margins, less what is expected of them, in the sport's own units."""

    by_strength: np.ndarray  # (factor, match): what independent standard normals for the ratings add
    luck: np.ndarray  # (match) the standard deviation of the rest
    win_above: np.ndarray
    loss_below: np.ndarray
    total: Floats  # the two sides' expected scores together

    @classmethod
    def of(cls, snapshot: Snapshot, fixtures: pd.DataFrame, days_left: float) -> "_Margins":
        expected = snapshot.expected(fixtures)
        total = (expected["home_expected"] + expected["away_expected"]).to_numpy()
        # Averaged over the days that are left, a random walk has a third of its final variance.
        variances, directions = np.linalg.eigh(snapshot.covariance_after(days_left / 3))
        by_strength = (snapshot.margins(fixtures)[1] @ (directions * np.sqrt(np.maximum(variances, 0)))).T
        luck = np.sqrt(snapshot.rated.settings.scoring.margin_dispersion * total)
        deviation = np.sqrt(luck**2 + (by_strength**2).sum(axis=0))
        chances = chances_of(expected).clip(1e-9, 1 - 1e-9)
        return cls(
            by_strength=by_strength.astype(np.float32),
            luck=luck.astype(np.float32),
            win_above=(-deviation * ndtri(chances[:, 0])).astype(np.float32),
            loss_below=(deviation * ndtri(chances[:, 2])).astype(np.float32),
            total=total,
        )

    def draw(self, random: np.random.Generator, runs: int) -> np.ndarray:
        """(run, match): the home side's margin, as a whole number."""
        factors, matches = self.by_strength.shape
        swing = random.standard_normal((runs, factors), dtype=np.float32) @ self.by_strength
        swing += self.luck * random.standard_normal((runs, matches), dtype=np.float32)
        return np.ceil(np.maximum(swing - self.win_above, 0)) - np.ceil(np.maximum(self.loss_below - swing, 0))


def _taken(so_far: Totals, margin: np.ndarray, home: Ints, away: Ints, rules: Rules) -> Floats:
    """(run, team, opponent): the points that each has taken from each by the end."""
    taken = np.repeat(so_far.taken[..., None], len(margin), axis=2)
    for first, second, result in zip(home, away, margin.T, strict=True):
        taken[first, second] += rules.points(result)
        taken[second, first] += rules.points(-result)
    return np.moveaxis(taken, 2, 0)
