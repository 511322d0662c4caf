"""Every team's attack and defence, match by match, and the forecasts that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Progress, fitting, silent
from modelling.roles.meaning import Roles
from modelling.teams.chances import RESULTS, result_chances
from modelling.teams.estimation import estimate_settings
from modelling.teams.filtering import Run, days_of, design_of, run
from modelling.teams.matches import Matches, When, read_matches
from modelling.teams.pools import Pool, connected_leagues, pool_of
from modelling.teams.settings import Settings
from modelling.teams.states import Slots


@dataclass(frozen=True, eq=False)
class RatedPool:
    pool: Pool
    settings: Settings
    run: Run

    def figures(self, log_expected):
        scoring = self.settings.scoring
        home, away = np.exp(log_expected).T
        spread = np.nan if scoring.counts else np.sqrt(scoring.margin_dispersion * (home + away))
        return pd.DataFrame(
            {"home_expected": home, "away_expected": away, "spread": spread, "draw_weight": scoring.draw_weight}
        )


class TeamRatings:
    def __init__(self, matches: Matches, until: When | None, progress: Progress) -> None:
        self.matches = matches
        self._until, self._progress = matches.day_of(until), progress
        self._linked = connected_leagues(matches)
        self._rated: dict[tuple[str, ...], RatedPool] = {}

    def rated(self, league: str) -> RatedPool:
        leagues = self._linked[league]
        if leagues not in self._rated:
            pool = pool_of(self.matches, leagues)
            with fitting():
                settings = estimate_settings(pool, self._until, self._progress)
                self._rated[leagues] = RatedPool(pool, settings, run(pool, [settings]))
        return self._rated[leagues]

    def expected(self, league: str | None = None) -> pd.DataFrame:
        leagues = [league] if league else [linked[0] for linked in set(self._linked.values())]
        pools = [self.rated(name) for name in leagues]
        return pd.concat(
            r.figures(r.run.log_expected[0, :, :, 0]).set_axis(r.pool.joined("matches")) for r in pools
        ).sort_index()

    def fixture(self, home: str, away: str, at_home: bool = True) -> pd.Series:
        sides = self.matches.sides
        league = sides.loc[sides["team"] == home, "league"].iloc[-1]
        rated = self.rated(league)
        term, slots = rated.pool.terms[-1], Slots.of(rated.pool)
        places = term.teams.get_indexer([home, away])
        if places.min() < 0:
            raise InputError("Both teams must have played in the latest season. Choose two that did.")
        *_, last = days_of(slots, term, rated.run.starts[-1], [rated.settings])
        design, _ = design_of(
            slots, slots.size(term), places[None], np.array([float(at_home)]), np.array([rated.pool.level_of(league)])
        )
        return rated.figures(design[:, :, 0] @ last.after.mean[0]).iloc[0]

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        e = self.expected()
        chances = result_chances(
            e["home_expected"], e["away_expected"], spread=e["spread"], draw_weight=e["draw_weight"]
        )
        return self.matches.for_rows(pd.DataFrame(chances, columns=list(RESULTS)))


def rate_teams(
    matches: pd.DataFrame, until: When | None = None, roles: Roles | None = None, progress: Progress = silent
) -> TeamRatings:
    return TeamRatings(read_matches(matches, roles), until, progress)
