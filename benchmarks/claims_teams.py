"""How often team headlines claim a change, where there is none and where one is planted.

`python -m benchmarks.claims_teams` studies a 40% rise in one team's scoring, in a league of 20 over 10 seasons.
"""

from collections.abc import Callable, Mapping
from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.claim_rates import sign_of
from benchmarks.measure import verdict
from modelling.findings import Finding
from modelling.roles.meaning import Roles, Score, Signal
from modelling.teams import form_findings
from modelling.teams.club import Club
from modelling.teams.ratings import TeamRatings, rate_teams
from modelling.teams.settings import Settings

PLANTED = "Team 0"
SHOTS = (Signal("shots", "home_shots", "away_shots"), Signal("shots_on_target", "home_on_target", "away_on_target"))


def league_roles(signals: tuple[Signal, ...] = ()) -> Roles:
    """For the tables of `round_robins` and `identical_teams`."""
    return Roles(
        row="match",
        who="home_team",
        against="away_team",
        when="date",
        season="season",
        score=Score(("home_goals",)),
        score_against=Score(("away_goals",)),
        signals=signals,
    )


def round_robins(teams: int, seasons: int) -> pd.DataFrame:
    """An even number of teams meet home and away each season, a `round` a week, by the circle method."""
    rounds, pairs = np.indices((teams - 1, teams // 2)).reshape(2, -1)
    first = np.where(pairs == 0, teams - 1, (rounds + pairs) % (teams - 1))
    second = (rounds - pairs) % (teams - 1)
    first, second = np.where(rounds % 2 == 0, [first, second], [second, first])
    names = np.array([f"Team {number}" for number in range(teams)])
    one = {
        "round": np.append(rounds, rounds + teams - 1) + 1,
        "home_team": names[np.append(first, second)],
        "away_team": names[np.append(second, first)],
    }
    table = pd.DataFrame({name: np.tile(values, seasons) for name, values in one.items()})
    table["season"] = 2011 + np.arange(seasons).repeat(len(one["round"]))
    starts = pd.to_datetime(table["season"].astype(str) + "-02-01")
    return table.assign(date=starts + pd.to_timedelta(7 * table["round"], unit="D"))


def identical_teams(
    random: np.random.Generator, fixtures: pd.DataFrame, boost: np.ndarray | float = 1.0
) -> pd.DataFrame:
    """Shots, a third of them on target, and of those a third goals. PLANTED has `boost` times as many in each match."""
    table = fixtures.copy()
    for side, shots in (("home", 13.5), ("away", 10.8)):
        table[f"{side}_shots"] = random.poisson(shots * np.where(table[f"{side}_team"] == PLANTED, boost, 1.0))
        table[f"{side}_on_target"] = random.binomial(table[f"{side}_shots"], 1 / 3)
        table[f"{side}_goals"] = random.binomial(table[f"{side}_on_target"], 1 / 3)
    return table


def _club(ratings: TeamRatings, team: str = PLANTED, season: int | None = None) -> Club:
    return Club(
        ratings=ratings, standing=ratings.standing(season=season, as_of=season and f"{season}-12-31"), team=team
    )


def _from_half_way(club: Club) -> Finding:
    return form_findings.before_and_after(club, int(club.results["match"].iloc[len(club.results) // 2]))


def _within_a_season(headline: Callable[[Club], Finding]) -> Callable[[np.random.Generator, bool], int]:
    def run(random: np.random.Generator, planted: bool) -> int:
        fixtures = round_robins(teams=14, seasons=1)
        boost = np.where(planted & (fixtures["round"] > 13), 4.0, 1.0)
        return sign_of(headline(_club(rate_teams(identical_teams(random, fixtures, boost), roles=league_roles()))))

    return run


def _between_seasons(random: np.random.Generator, planted: bool) -> int:
    fixtures = round_robins(teams=8, seasons=4)
    boost = np.where(planted & (fixtures["season"] == 2014), 2.5, 1.0)
    ratings = rate_teams(identical_teams(random, fixtures, boost), roles=league_roles())
    return sign_of(form_findings.seasons_form(_club(ratings)))


CLAIMS: dict[str, Callable[[np.random.Generator, bool], int]] = {
    "a team changed within a season": _within_a_season(form_findings.season_form),
    "a team changed after a chosen match": _within_a_season(_from_half_way),
    "a team changed between seasons": _between_seasons,
}


def _rated(
    random: np.random.Generator,
    fixtures: pd.DataFrame,
    boost: np.ndarray | float,
    roles: Roles,
    settings: Mapping[str, Settings] | None = None,
) -> TeamRatings:
    return rate_teams(identical_teams(random, fixtures, boost), roles=roles, settings=settings)


def main(leagues: int = 200) -> None:
    random, fixtures = np.random.default_rng(0), round_robins(teams=20, seasons=10)
    last, fifth = fixtures["season"] == 2020, fixtures["season"] == 2015
    headlines = {"all seasons": form_findings.seasons_form, "this season": form_findings.season_form}
    headlines["before and after"] = _from_half_way
    plants = {
        "through the season that is shown": (last, "all seasons"),
        "through a season five years before it": (fifth, "all seasons"),
        "from half way through the season": (last & (fixtures["round"] > 19), "before and after"),
    }
    for evidence, roles in (("Goals alone", league_roles()), ("With shots", league_roles(SHOTS))):
        print(evidence)
        unchanging = [_rated(random, fixtures, 1.0, roles) for _ in range(leagues // 14)]
        clubs = [_club(ratings, team) for ratings in unchanging for team in ratings.teams]
        for name, headline in headlines.items():
            rate = fmean([sign_of(headline(club)) != 0 for club in clubs])
            print(f"  No change, '{name}': {rate:.1%} of {len(clubs)} claim one, at most 7%: {verdict(rate <= 0.07)}")
        # The settings hardly bear on a claim, so one estimate of them serves every league.
        settings = unchanging[0].settings
        for number, (name, (when, headline_name)) in enumerate(plants.items()):
            runs = leagues if number == 0 and not roles.signals else leagues // 8
            planted = (_rated(random, fixtures, np.where(when, 1.4, 1.0), roles, settings) for _ in range(runs))
            rate = fmean([sign_of(headlines[headline_name](_club(ratings))) > 0 for ratings in planted])
            target = f", most: {verdict(rate > 0.5)}" if number == 0 else ""
            print(f"  40% more {name}: {rate:.0%} of {runs} found{target}")


if __name__ == "__main__":
    main()
