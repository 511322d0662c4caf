"""One club in one season, and the words that all its findings share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from modelling.roles.meaning import SIGNALS, WINS
from modelling.teams.league import LeagueSeason
from modelling.teams.ratings import TeamRatings
from modelling.teams.standings import Rules
from modelling.teams.timeline import ONE_SEASON
from modelling.wording.figures import percent
from modelling.wording.phrases import counted, listed

VENUES = {1: "at home", 0: "on neutral ground", -1: "away"}
_OF_ONE = {"are": "is", "have": "has", "were": "was", "are the favourites": "is the favourite"}
_OF_ONE |= {"an average side": "an average player"}
_RARE_DRAWS = 0.05  # a weight on draws


@dataclass(frozen=True, eq=False)
class Club:
    ratings: TeamRatings
    standing: LeagueSeason
    team: str
    rivals: tuple[str, ...] = ()
    hindsight: bool = False

    @cached_property
    def results(self) -> pd.DataFrame:
        """Its rows of `LeagueSeason.sides`."""
        return self.standing.sides[self.standing.sides["team"] == self.team]

    @cached_property
    def seasons(self) -> list[str]:
        """Those that it played in, up to this one."""
        campaigns = self.ratings.campaigns
        own = list(campaigns.loc[campaigns["team"] == self.team, "season"])
        return own[: own.index(self.standing.season) + 1]

    def form(self, seasons: list[str], team: str | None = None) -> pd.DataFrame:
        return self.ratings.form_on(team or self.team, self.standing.as_of, self.hindsight, seasons)

    @property
    def has_table(self) -> bool:
        """Whether it has a place in a league whose other results are known."""
        return self.standing.schedule.is_league and self.team in self.standing.schedule.teams

    @property
    def has_rivals(self) -> bool:
        """Whether it can be ranked among others by its rating, even where they are not a league."""
        return not self.standing.schedule.one_club and self.team in self.standing.schedule.teams

    @cached_property
    def own(self) -> dict[str, Any]:
        """Its row of the table."""
        return {str(name): column.loc[self.team] for name, column in self.standing.table.items()}

    @property
    def finished(self) -> bool:
        """Whether the table is final."""
        return self.has_table and self.standing.fixtures.empty

    @property
    def looking_back(self) -> bool:
        """Whether the data hold later results of this season than are counted."""
        return len(self.standing.results) < self.standing.schedule.regular["played"].sum()

    @property
    def unit(self) -> str:
        return self.ratings.matches.unit

    @property
    def has_scores(self) -> bool:
        """Whether more is known of its matches than who won."""
        return self.unit != WINS

    def agreed(self, words: str) -> str:
        """Words about a team, such as "are", as they are said of a person if a side is one."""
        return _OF_ONE[words] if self.ratings.matches.people else words

    @property
    def rating_unit(self) -> str:
        return self.unit if self.has_scores else "wins less losses"

    @property
    def in_season(self) -> str:
        """ "in 2024/25"."""
        return "this season" if self.standing.season == ONE_SEASON else f"in {self.standing.season}"

    @property
    def points_noun(self) -> str:
        """What the table counts, so that nobody hears it as a score."""
        if self.standing.rules.counts_wins:
            return "win"
        return "league point" if self.unit == "points" else "point"

    @property
    def rules(self) -> str:
        """A sentence that says what a result is worth, if that needs saying."""
        rules, draws = self.standing.rules, self.standing.rated.settings.scoring.draw_weight > 0
        system = self.ratings.matches.system
        if rules.counts_wins:
            return "A draw counts as half a win." if draws else ""
        if system.late_loss:
            when = "in a deciding set" if system.needs == "sets" else "after overtime"
            if not system.late_win:
                return (
                    f"Any win is worth {self.points(rules.win)}, and a loss {when} {rules.loss + system.late_loss:g}."
                )
            late = f"the winner takes {rules.win + system.late_win:g} and the loser {rules.loss + system.late_loss:g}"
            return f"A win is worth {self.points(rules.win)}, and {when} {late}."
        if system.needs:
            return f"A win is worth {self.points(rules.win)} and a draw {rules.draw:g}, plus {system.title.lower()}."
        return f"A win is worth {self.points(rules.win)} and a draw {rules.draw:g}."

    @property
    def ranking_caution(self) -> str:
        matches, scoring = self.ratings.matches, self.standing.rated.settings.scoring
        if matches.system.needs or not self.has_scores or not Rules.usual(scoring).counts_wins:
            return matches.lacking
        return "No overtime or bonus points are counted. If the league has them, set them in Rules on the Teams page."

    def points(self, number: float) -> str:
        return f"{number:g} {self.points_noun}" if number == 1 else f"{number:g} {self.points_noun}s"

    def rate(self, value: float) -> str:
        """An amount a match."""
        return f"{value:z.{self.standing.rated.settings.scoring.decimals}f}".replace("-", "−")

    def against_average(self, rating: float) -> str:
        """ "0.42 goals a match better than an average side"."""
        if not self.has_scores:
            share = percent(min(max((1 + rating) / 2, 0.01), 0.99))
            verb = "score" if self.standing.rated.settings.scoring.draw_weight > _RARE_DRAWS else "win"
            return f"at a level that would {verb} {share} against {self.agreed('an average side')}"
        way = "worse" if rating < 0 else "better"
        return f"{self.rate(abs(rating))} {self.unit} a match {way} than {self.agreed('an average side')}"

    def day_name(self, day: float, season: str | None = None) -> str:
        return self.ratings.matches.day_name(day, season or self.standing.season)

    @property
    def results_to(self) -> str:
        """ "on results to 3 March 2024"."""
        if self.standing.results.empty:
            return "before the season's first match"
        return f"on results to {self.day_name(self.standing.results['day'].max())}"

    @property
    def rated_to(self) -> str:
        """The same for the ratings, which also learn from play-offs and cups."""
        if self.standing.results.empty:
            return self.results_to
        matches, snapshot = self.ratings.matches.table, self.standing.snapshot
        known = matches["played"] & (matches["league"] == self.standing.league) & (matches["day"] <= snapshot.day)
        return f"on results to {self.day_name(matches['day'][known].max())}"

    @property
    def method(self) -> str:
        rated = self.standing.rated
        evidence = listed([self.unit, *(SIGNALS[kind] for kind in rated.pool.signals)])
        strengths = "each side's attack and defence" if self.has_scores else "the sides' strengths"
        return (
            f"Team ratings from the {evidence} of {counted(len(rated.matches), 'match')}: {strengths} "
            "move from day to day and between seasons, allowing for opponents and venue. How fast they move "
            f"was estimated from {counted(rated.settings.matches, 'match')}."
        )
