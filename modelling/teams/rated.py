"""A pool that has been through the filter, and what it believed on any day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.numerics import Floats, Ints, fitting
from modelling.teams.filtering import Run, Update, updates
from modelling.teams.pools import Pool, Term
from modelling.teams.settings import Settings
from modelling.teams.states import Belief, Slots, daily_step, kept_after, match_design, rating_design

Z80 = 1.2815515655446004


def _rating_columns(log_rates: Floats, covariance: Floats) -> pd.DataFrame:
    """From the logs of (row, [scored, conceded]) and their covariance: both, their difference and its 80% range."""
    rates = np.exp(log_rates)
    gradient = rates * [1, -1]
    deviation = np.sqrt(np.maximum(np.einsum("ri,rij,rj->r", gradient, covariance, gradient), 0))
    rating = rates[:, 0] - rates[:, 1]
    return pd.DataFrame(
        {
            "rating": rating,
            "lower": rating - Z80 * deviation,
            "upper": rating + Z80 * deviation,
            "attack": rates[:, 0],
            "defence": rates[:, 1],
        }
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What was believed about one league's teams on the evening of `day`."""

    rated: "RatedPool"
    term: Term
    level: int
    day: float
    belief: Belief

    def ratings(self, teams: Sequence[str]) -> pd.DataFrame:
        """By team: what it would score (`attack`) and concede (`defence`) against their average, and the margin."""
        places = self.term.teams.get_indexer(pd.Index(teams))
        size = len(self.term.teams)
        averaging = np.tile(np.bincount(places, minlength=size) / len(places), (size, 1))
        design = rating_design(self.rated.slots, self.term, averaging, np.full(size, self.level))[places]
        design = self.rated.settings.scoring.stretching @ design
        table = _rating_columns(design @ self.belief.mean, design @ self.belief.covariance @ design.mT)
        return table.set_axis(pd.Index(teams, name="team"))

    def margins(self, fixtures: pd.DataFrame) -> tuple[Floats, Floats]:
        """For rows of `home`, `away` and `at_home`: both sides' log rates, and the margin's gradient in the state.

        Spells of form have faded by a fixture's `day`, where it has one.
        """
        sides = np.column_stack([self.term.teams.get_indexer(pd.Index(fixtures[side])) for side in ("home", "away")])
        design = match_design(
            self.rated.slots,
            len(self.belief.mean),
            sides=sides,
            at_home=fixtures["at_home"].to_numpy(float),
            level=np.full(len(sides), self.level),
        )[:, :, 0]
        ahead = np.nan_to_num(np.asarray(fixtures.get("day", np.nan), dtype=float) - self.day).clip(min=0)
        log_expected = np.vecdot(
            design, (kept_after(self.rated.slots, design.shape[2], ahead) * self.belief.mean)[..., None, :]
        )
        return log_expected, np.einsum("ms,msk->mk", np.exp(log_expected) * [1, -1], design)

    def expected(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """What `chances_of` needs, for each fixture."""
        log_expected, gradient = self.margins(fixtures)
        doubt = np.vecdot(gradient @ self.belief.covariance, gradient)
        return pd.DataFrame(self.rated.settings.scoring.figures(log_expected, doubt), index=fixtures.index)

    def covariance_after(self, days: float) -> Floats:
        return self.belief.covariance + days * daily_step(self.rated.slots, self.term, [self.rated.settings])[0]


@dataclass(frozen=True, eq=False)
class RatedPool:
    pool: Pool
    settings: Settings
    run: Run
    _paths: dict[tuple[int, int, bool], pd.DataFrame] = field(default_factory=dict)

    @property
    def slots(self) -> Slots:
        return Slots.of(self.pool)

    @cached_property
    def matches(self) -> Ints:
        """Its rows of `Matches.table`."""
        return self.pool.joined("matches")

    @cached_property
    def expected(self) -> pd.DataFrame:
        figures = self.settings.scoring.figures(self.run.log_expected[0, :, :, 0], self.run.doubt)
        return pd.DataFrame(figures, index=self.matches)

    @cached_property
    def usual(self) -> Floats:
        """(match, side, [for, against], channel): what an average team would have been expected to do in its place."""
        own = self.run.log_expected[0]
        leads = np.einsum("msp,cdp->msdc", self.run.leads, self.slots.loadings)
        return np.exp(np.stack([own - leads[:, :, 0], own[:, ::-1] + leads[:, :, 1]], axis=2))

    def conversion(self, matches: Ints, signal: str) -> Floats:
        """(match, side): the score that was expected for each unit of a signal, which allows for good finishing."""
        log_expected = self.run.log_expected[0, np.searchsorted(self.matches, matches)]
        return np.exp(log_expected[..., 0] - log_expected[..., 1 + self.pool.signals.index(signal)])

    def terms_of(self, matches: Ints) -> Ints:
        """The term that holds each of some rows of `Matches.table`."""
        return np.searchsorted([term.matches[0] for term in self.pool.terms], matches, side="right") - 1

    def _replayed(self, number: int, term: Term) -> Iterator[Update]:
        return updates(self.slots, term, self.run.starts[number].as_only_one_tried(), [self.settings])

    def snapshots(self, number: int, league: str, days: Sequence[float]) -> list[Snapshot]:
        """From the results before each of `days`, which are in order, within one term."""
        term = self.pool.terms[number]
        results = np.flatnonzero(~np.isnan(term.values[:, 0, 0]))
        # Each is taken at the end of the last day with a result, or else at the start of the term.
        evenings = np.append(-np.inf, term.days[results])[np.searchsorted(term.days[results], days)]
        ends = np.searchsorted(term.days, evenings, side="right")
        beliefs = {0: self.run.starts[number]}
        with fitting():
            for update in self._replayed(number, term.before(evenings[-1] + 1)):
                if update.matches.stop in ends:
                    beliefs[update.matches.stop] = update.after.under(0)
        level = self.pool.level_of(league)
        return [
            Snapshot(rated=self, term=term, level=level, day=max(evening, term.days[0]), belief=beliefs[end])
            for evening, end in zip(evenings, ends, strict=True)
        ]

    def path(self, number: int, as_of: float, hindsight: bool) -> pd.DataFrame:
        """Both sides' ratings on the evening of each of a term's matches before `as_of`, with `match` and `team`.

        With `hindsight`, each rating also draws on the later ones of those matches.
        """
        term = self.pool.terms[number].before(as_of)
        key = number, len(term.days), hindsight
        if key not in self._paths:
            with fitting():
                path = self._path(number, term, hindsight)
            if len(term.days) < len(self.pool.terms[number].days):
                # Only whole terms and the latest cut are kept, so that moving the date does not fill the memory.
                for old in [old for old in list(self._paths) if old[0] == number and old[1] != len(term.days)]:
                    self._paths.pop(old, None)
            self._paths[key] = path
            return path
        return self._paths[key]

    def _path(self, number: int, term: Term, hindsight: bool) -> pd.DataFrame:
        size = self.slots.size(term)
        by_team = rating_design(self.slots, term, term.averaging, np.minimum(term.divisions, self.pool.levels - 1))
        design = (self.settings.scoring.stretching @ by_team)[term.sides]  # (match, side, [scored, conceded], state)
        means, cross = np.empty(design.shape[:3]), np.empty(design.shape)
        later = []
        for update in self._replayed(number, term):
            rows = design[update.matches]
            means[update.matches] = rows @ update.after.mean[0]
            cross[update.matches] = (rows.reshape(-1, size) @ update.after.covariance[0]).reshape(rows.shape)
            if hindsight:
                white_design = update.whitening[0] @ update.design[0] @ np.eye(size)[update.used]
                later.append((update.matches, update.waited, white_design, update.gain[0], update.surprise[0]))
        covariances = cross @ design.mT

        # The Bryson-Frazier smoother: `pull` and `precision` sum up what the later days say about the state.
        pull, precision = np.zeros(size), np.zeros((size, size))
        for matches, waited, white_design, gain, surprise in reversed(later):
            rows = cross[matches]
            means[matches] += rows @ pull
            covariances[matches] -= (rows.reshape(-1, size) @ precision).reshape(rows.shape) @ rows.mT
            # Pass both back through this day's update, adding what the day says, and through the days before it.
            pull = pull + white_design.T @ (surprise[:, 0] - gain @ pull)
            passed = precision - white_design.T @ (gain @ precision)
            precision = passed - (passed @ gain.T - white_design.T) @ white_design
            kept = kept_after(self.slots, size, waited)
            pull, precision = kept * pull, precision * np.outer(kept, kept)
        path = _rating_columns(means.reshape(-1, 2), covariances.reshape(-1, 2, 2))
        return path.assign(match=term.matches.repeat(2), team=term.teams[term.sides.ravel()])
