"""Every team's attack and defence, match by match, and the forecasts that follow from them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import in_order, label_text
from modelling.numerics import Progress, fitting, silent
from modelling.roles.meaning import Roles
from modelling.teams.chances import RESULTS, chances_of
from modelling.teams.filtering import run
from modelling.teams.league import LeagueSeason
from modelling.teams.links import linked_leagues
from modelling.teams.matches import Matches, When, read_matches
from modelling.teams.pools import pool_of
from modelling.teams.rated import RatedPool
from modelling.teams.schedule import Schedule, schedule_of
from modelling.teams.settings import Settings
from modelling.teams.standings import Rules
from modelling.teams.tuning import estimate_settings
from modelling.wording.phrases import quoted

_TUNING_SHARE = 0.8  # of the time that rating a pool takes
_MAIN_SHARE = 0.7  # of its teams' matches that a league holds, beside cups and friendlies


class TeamRatings:
    """The teams of a table of matches. Leagues that share teams are rated together, when first asked about."""

    def __init__(self, matches: Matches, until: float, settings: Mapping[str, Settings], progress: Progress) -> None:
        self.matches = matches
        self._until, self._given, self._progress = until, dict(settings), progress
        self._linked = linked_leagues(matches.table)
        self._rated: dict[tuple[str, ...], RatedPool] = {}
        self._schedules: dict[tuple[str, str], Schedule] = {}

    @property
    def leagues(self) -> list[str]:
        return sorted(self._linked)

    @cached_property
    def teams(self) -> list[str]:
        return in_order(self.campaigns["team"].unique())

    def rated(self, league: str, progress: Progress | None = None) -> RatedPool:
        """The league, and those linked to it, through the filter."""
        leagues = self._linked[self._league(league)]
        if leagues not in self._rated:
            tell = progress or self._progress
            pool = pool_of(self.matches, leagues)
            with fitting():
                settings = self._given.get(leagues[0]) or estimate_settings(
                    pool, self._until, lambda share, doing: tell(_TUNING_SHARE * share, doing)
                )
                passed = run(
                    pool,
                    [settings],
                    lambda share, season: tell(_TUNING_SHARE + (1 - _TUNING_SHARE) * share, f"Rating {season}"),
                )
            self._rated[leagues] = RatedPool(pool=pool, settings=settings, run=passed)
        return self._rated[leagues]

    @property
    def settings(self) -> dict[str, Settings]:
        """By league. Hand them to `rate_teams` to rate more matches without estimating them again."""
        return {league: self.rated(league).settings for league in self.leagues}

    def expected(self, league: str | None = None) -> pd.DataFrame:
        """Before each row of `matches.table`: `home_expected`, `away_expected`, `spread` and `draw_weight`.

        With a `league`, only its matches and those of the leagues linked to it.
        """
        pools = dict.fromkeys(self.rated(name) for name in ([league] if league else self.leagues))
        return pd.concat(pool.expected for pool in pools).sort_index()

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """For each row given, from earlier days alone: `home_win`, `draw` and `away_win`.

        On neutral ground, the home side is the one that the row names first.
        """
        by_match = pd.DataFrame(chances_of(self.expected()), columns=list(RESULTS))
        chances = self.matches.for_rows(by_match).to_numpy()
        neutral = self.matches.table["at_home"].to_numpy()[self.matches.of_row] == 0
        turned = np.where((neutral & self.matches.flipped)[:, None], chances[:, ::-1], chances)
        return pd.DataFrame(turned, index=self.matches.index, columns=list(RESULTS))

    @cached_property
    def campaigns(self) -> pd.DataFrame:
        """A row for each `team` and `season`, in order of time, with the `league` in which it had most `matches`."""
        counts = self.matches.sides.groupby(["team", "season", "league"], sort=False).size().rename("matches")
        rows = counts.reset_index().sort_values("matches", ascending=False, kind="stable")
        return rows.drop_duplicates(["team", "season"]).sort_index().reset_index(drop=True)

    @cached_property
    def _rows(self) -> dict[tuple[str, str], np.ndarray]:
        """Each league's and season's rows of `matches.table`, in order of time."""
        groups = self.matches.table.groupby(["league", "season"]).indices
        return dict(sorted(groups.items(), key=lambda group: group[1][0]))  # type: ignore[arg-type]

    def seasons(self, league: str) -> list[str]:
        return [season for name, season in self._rows if name == league]

    def schedule(self, league: str, season: str) -> Schedule:
        if (league, season) not in self._schedules:
            schedule = schedule_of(self.matches.table.iloc[self._rows[league, season]])
            if len(self._linked[league]) > 1 and not schedule.mostly_met:
                schedule = replace(schedule, sideline=self._is_sideline(league, season, schedule.teams))
            self._schedules[league, season] = replace(schedule, of_people=self.matches.people)
        return self._schedules[league, season]

    def _is_sideline(self, league: str, season: str, teams: pd.Index) -> bool:
        """Whether the teams mostly play elsewhere, or did last season."""
        sides, seasons = self.matches.sides, self.seasons(league)
        theirs = sides.loc[(sides["season"] == season) & sides["team"].isin(teams), "league"]
        if (theirs == league).mean() < _MAIN_SHARE:
            return True
        return season != seasons[0] and self.schedule(league, seasons[seasons.index(season) - 1]).sideline

    def standing(
        self, league: object = None, season: object = None, as_of: When | None = None, rules: Rules | None = None
    ) -> LeagueSeason:
        """A league's season, the latest unless named, from the days before `as_of`."""
        name = self._league(league)
        label = self.seasons(name)[-1] if season is None else label_text(season)
        if label not in self.seasons(name):
            raise InputError(f"{name} has no season '{label}'. Choose from {quoted(self.seasons(name)[::-1])}.")
        return self.on_day(name, label, self.matches.day_of(as_of, label), rules)

    def on_day(self, league: str, season: str, day: float, rules: Rules | None = None) -> LeagueSeason:
        """`standing`, on the morning of a `day` of `matches.table`."""
        seasons, rated = self.seasons(league), self.rated(league)
        place = seasons.index(season)
        return LeagueSeason(
            matches=self.matches,
            rated=rated,
            league=league,
            season=season,
            schedule=self.schedule(league, season),
            earlier=self.schedule(league, seasons[place - 1]) if place else None,
            is_latest=season == seasons[-1],
            as_of=day,
            rules=rules or Rules.usual(rated.settings.scoring, self.matches.system),
        )

    def table(
        self, league: object = None, season: object = None, as_of: When | None = None, rules: Rules | None = None
    ) -> pd.DataFrame:
        """The league table from the days before `as_of`, indexed by team, with the points deserved and the ratings."""
        return self.standing(league, season, as_of, rules).table.copy()

    def outlook(
        self,
        league: object = None,
        season: object = None,
        as_of: When | None = None,
        runs: int = 10_000,
        seed: int = 0,
        rules: Rules | None = None,
    ) -> pd.DataFrame:
        """From the days before `as_of`, by team: final `points`, `lower` and `upper` (80%), and each place's chance."""
        return self.standing(league, season, as_of, rules).outlook(runs, seed).table()

    def form(self, team: str, as_of: When | None = None, hindsight: bool = False) -> pd.DataFrame:
        """The team's played matches before `as_of`, each with its `rating` that evening and an 80% range.

        With `hindsight`, a rating also draws on the later matches of its season.
        """
        return self.form_on(team, self.matches.day_of(as_of), hindsight)

    def form_on(self, team: str, day: float, hindsight: bool, seasons: list[str] | None = None) -> pd.DataFrame:
        """`form`, on the morning of a `day` of `matches.table`, and perhaps only for some seasons."""
        rated = self.rated(self._latest(team)["league"])
        sides = self.matches.sides
        own = sides[(sides["team"] == team) & sides["played"] & (sides["day"] < day)]
        if seasons is not None:
            own = own[own["season"].isin(seasons)]
        terms = np.unique(rated.terms_of(own["match"].to_numpy())) if len(own) else [0]
        paths = pd.concat(rated.path(int(number), day, hindsight) for number in terms)
        return own.drop(columns=["played", "first"]).merge(paths, on=["match", "team"])

    def fixture(self, home: str, away: str, at_home: bool = True) -> pd.Series:
        """A row like those of `expected`, for a match between two teams of the latest season, on all the results."""
        league = self._latest(home)["league"]
        rated = self.rated(league)
        for team in (home, away):
            last = self._latest(team)
            if last["league"] not in rated.pool.leagues:
                raise InputError(f"No results link {home} to {away}. Choose teams whose leagues share a team.")
            if team not in rated.pool.terms[-1].teams:
                raise InputError(f"{team} last played in {last['season']}. Choose teams from the latest season.")
        if home == away:
            raise InputError("A team cannot play itself. Choose two different teams.")
        snapshot = rated.snapshots(len(rated.pool.terms) - 1, league, [np.inf])[0]
        return snapshot.expected(pd.DataFrame({"home": [home], "away": [away], "at_home": [at_home]})).iloc[0]

    def _latest(self, team: str) -> pd.Series:
        own = self.campaigns[self.campaigns["team"] == team]
        if own.empty:
            raise InputError(f"There is no team '{team}' in the matches. Choose another.")
        return own.iloc[-1]

    def _league(self, league: object) -> str:
        if league is not None and label_text(league) in self._linked:
            return label_text(league)
        if len(self._linked) == 1 and (league is None or not self.matches.has_leagues):
            return self.leagues[0]
        raise InputError(f"There is no league '{league}' in the matches. Choose from {quoted(self.leagues, most=6)}.")


def rate_teams(
    matches: pd.DataFrame,
    until: When | None = None,
    roles: Roles | None = None,
    settings: Mapping[str, Settings] | None = None,
    progress: Progress = silent,
) -> TeamRatings:
    """Rate every team through time. The model's settings are estimated from the days before `until`, unless given."""
    read = read_matches(matches, roles)
    return TeamRatings(read, until=read.day_of(until), settings=settings or {}, progress=progress)
