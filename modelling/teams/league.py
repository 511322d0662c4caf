"""One league's season as it stood on one morning."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.teams.chances import chances_of, result_chances
from modelling.teams.matches import Matches
from modelling.teams.outlook import Outlook, simulate
from modelling.teams.rated import RatedPool, Snapshot
from modelling.teams.schedule import Schedule, unlisted_fixtures
from modelling.teams.settings import SIGNAL_DISPERSIONS
from modelling.teams.standings import Rules, Totals, standings
from modelling.wording.phrases import counted

_DAYS_A_MATCH = 7.0
_LONGEST_SEASON = 270.0  # days


@dataclass(frozen=True, eq=False)
class LeagueSeason:
    """Everything here comes from the days before `as_of`, apart from the list of fixtures and the model's settings."""

    matches: Matches
    rated: RatedPool
    league: str
    season: str
    schedule: Schedule
    earlier: Schedule | None  # the league's season before
    is_latest: bool  # whether the league has no later season
    as_of: float
    rules: Rules

    @cached_property
    def results(self) -> pd.DataFrame:
        """The played matches that count for the table."""
        regular = self.schedule.regular
        return regular[regular["played"] & (regular["day"] < self.as_of)]

    @cached_property
    def _unlisted(self) -> tuple[pd.DataFrame, str]:
        if not self.is_latest:
            return pd.DataFrame(), ""
        return unlisted_fixtures(self.schedule, self.earlier, self.rules.matches)

    @cached_property
    def fixtures(self) -> pd.DataFrame:
        """What is left to play, the next first: `home`, `away`, `at_home`, and `day` where it is known."""
        regular = self.schedule.regular
        day, played = regular["day"].to_numpy(), regular["played"].to_numpy()
        listed = day >= self.as_of
        # A match whose date has passed without a score is put off, unless the season ended without it.
        put_off = ~listed & ~played & (self.is_latest or listed.any())
        overtaken = put_off & (day < day[played & ~listed].max(initial=-np.inf))
        rows = np.concatenate([np.flatnonzero(part) for part in (put_off & ~overtaken, listed, overtaken)])
        fixtures = regular[["home", "away", "at_home"]].assign(day=np.where(overtaken, np.nan, day)).take(rows)
        return pd.concat([fixtures, self._unlisted[0]], ignore_index=True)

    @property
    def fixtures_source(self) -> str:
        """A sentence that says where the remaining fixtures come from."""
        unlisted, source = self._unlisted
        listed = len(self.fixtures) - len(unlisted)
        if unlisted.empty:
            return f"The data list the {counted(listed, 'fixture')} still to be played."
        if listed == 0:
            return f"The data list no fixtures, so the outlook adds {counted(len(unlisted), 'match')}, {source}."
        return f"The data list {counted(listed, 'fixture')}, and the outlook adds {len(unlisted):,} more, {source}."

    @cached_property
    def term(self) -> int:
        """The pool's term in which the season stood."""
        reached = self.results if len(self.results) else self.schedule.regular[:1]
        return int(self.rated.terms_of(reached.index.to_numpy())[-1])

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.rated.snapshots(self.term, self.league, [self.as_of])[0]

    @cached_property
    def _standings(self) -> tuple[pd.DataFrame, Totals]:
        return standings(self.schedule, self.results, self.rules)

    @cached_property
    def table(self) -> pd.DataFrame:
        """By team, in order of `place`: its results and `points`, the points `deserved`, and its ratings."""
        deserved = self.sides.groupby("team")["deserved"].sum().reindex(self.schedule.teams, fill_value=0.0)
        table = self._standings[0].assign(deserved=deserved)
        return table.join(self.snapshot.ratings(list(self.schedule.teams))).sort_values("place")

    @cached_property
    def signal(self) -> str | None:
        """The most telling signal that nearly all the results have."""
        held = (kind for kind in SIGNAL_DISPERSIONS if kind in self.rated.pool.signals)
        return next((kind for kind in held if (self.results[f"home_{kind}"] > 0).mean() > 0.8), None)

    @cached_property
    def sides(self) -> pd.DataFrame:
        """The rows of `Matches.sides` for the results, with the `points` won and `deserved`."""
        sides = self.matches.sides.iloc[(2 * self.results.index.to_numpy()[:, None] + [0, 1]).ravel()]
        # With a signal, a side is worth the chances that it made. Without, it is worth its season's average.
        worth = sides.groupby("team")[["scored", "conceded"]].transform("mean").to_numpy()
        if self.signal is not None:
            made = self.results[[f"home_{self.signal}", f"away_{self.signal}"]].to_numpy()
            made = made * self.rated.conversion(self.results.index.to_numpy(), self.signal)
            known = ~np.isnan(made).any(axis=1)
            made = made * self.results[["home_score", "away_score"]].to_numpy()[known].sum() / made[known].sum()
            worth = np.where(known.repeat(2)[:, None], np.column_stack([made.ravel(), made[:, ::-1].ravel()]), worth)
        scoring = self.rated.settings.scoring
        spread = np.nan if scoring.counts else np.sqrt(scoring.margin_dispersion * worth.sum(axis=1))
        chances = result_chances(worth[:, 0], worth[:, 1], spread=spread, draw_weight=scoring.draw_weight)
        margins = (sides["scored"] - sides["conceded"]).to_numpy()
        return self.rules.awarded(sides, margins, chances)

    def chances(self, fixtures: pd.DataFrame) -> pd.DataFrame:
        """Fixtures with each side's expected score and the chances of `home_win`, `draw` and `away_win`."""
        expected = self.snapshot.expected(fixtures)
        home_win, draw, away_win = chances_of(expected).T
        return fixtures.join(expected).assign(home_win=home_win, draw=draw, away_win=away_win)

    def outlook(self, runs: int = 10_000, seed: int = 0) -> Outlook:
        return self._outlook(self.snapshot, runs, seed)

    def outlooks(self, days: list[float], runs: int) -> list[Outlook]:
        """As it stood on the morning of each of `days`."""
        snapshots = self.rated.snapshots(self.term, self.league, days)
        return [
            replace(self, as_of=day)._outlook(snapshot, runs, seed=0)
            for day, snapshot in zip(days, snapshots, strict=True)
        ]

    def _outlook(self, snapshot: Snapshot, runs: int, seed: int) -> Outlook:
        if self.schedule.one_club:
            raise InputError("An outlook needs the whole league's results, and these are one club's. Load the rest.")
        if not self.schedule.is_league:
            raise InputError("An outlook needs a league, in which all play about as often. Filter to one competition.")
        days = self.fixtures["day"].astype(float)
        days_left = min(_DAYS_A_MATCH * 2 * len(days) / len(self.schedule.teams), _LONGEST_SEASON)
        if len(days) and days.notna().all():
            days_left = max(days.max() - snapshot.day, 0)
        return simulate(
            self.schedule,
            snapshot,
            so_far=self._standings[1],
            # An undated fixture could come at any time, and most of a spell fades early.
            fixtures=self.fixtures.assign(day=days.fillna(snapshot.day + 0.4 * days_left)),
            days_left=days_left,
            rules=self.rules,
            runs=runs,
            seed=seed,
        )
