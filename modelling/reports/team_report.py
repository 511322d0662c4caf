"""A club's form, table and outlook, for the Teams page, the debrief and the workbook.

The choices that it reads are `team`, `team_season`, `results_to`, `rivals`, `hindsight`, `change_from`, `opponent`,
`venue`, `win_points`, `draw_points`, `tie_breaks`, `season_length`, `top_places` and `bottom_places`. One that is
missing means the latest, the next or the usual.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.numerics import Progress, silent
from modelling.reports.given import data_of, number_in
from modelling.reports.memory import remember
from modelling.tables.dataset import Dataset
from modelling.teams import form_findings, outlook_findings, table_findings, timeline
from modelling.teams.club import Club
from modelling.teams.league import LeagueSeason
from modelling.teams.outlook import Outlook
from modelling.teams.outlook_findings import Fixture
from modelling.teams.ratings import TeamRatings, rate_teams
from modelling.teams.standings import Rules
from modelling.teams.zones import Zone, usual_sizes, zones_of

VENUES = {"Home": 1, "Away": -1, "Neutral": 0}
BEFORE_THE_SEASON = "the start"

_OPEN_SHARE = 2 / 3  # of a finished season's matches, after which its outlook is shown
_PAST_OUTLOOKS = 12
_PAST_RUNS = 2_000


def team_ratings(data: Dataset) -> TeamRatings:
    return remember(data, "team ratings", lambda: rate_teams(data.table, roles=data.roles), large=True)


def leading_team(data: Dataset) -> str:
    """The team to show first: of the biggest league in the latest season, the one with most wins over losses."""

    def leader() -> str:
        sides = team_ratings(data).matches.sides
        latest = sides[sides["season"] == sides.loc[sides["played"], "season"].iloc[-1]]
        league = latest[latest["league"] == latest["league"].mode()[0]]
        if only := team_ratings(data).schedule(league["league"].iloc[0], league["season"].iloc[0]).one_club:
            return only
        return str(
            league.assign(result=np.sign(league["scored"] - league["conceded"]))
            .groupby("team")["result"]
            .sum()
            .idxmax()
        )

    return remember(data, "leading team", leader)


def seasons_of(data: Dataset, team: str) -> dict[str, str]:
    """The team's seasons, the latest first, each with its league."""
    campaigns = team_ratings(data).campaigns
    own = campaigns[campaigns["team"] == team]
    if own.empty:
        raise InputError(f"There is no team '{team}' in the matches. Choose another.")
    return dict(zip(own["season"][::-1], own["league"][::-1], strict=True))


def cutoffs(data: Dataset, league: str, season: str) -> dict[str, float]:
    """The days up to which results can be counted, by name, each with the `as_of` that does so."""

    def named() -> dict[str, float]:
        matches = team_ratings(data).matches
        played = matches.table[(matches.table["season"] == season) & matches.table["played"]]
        days = played.loc[played["league"] == league, "day"].unique()
        first = team_ratings(data).schedule(league, season).regular["day"].min()
        # The last one takes in the season's later matches in other competitions too.
        ends = [*(days[:-1] + 1), played["day"].max() + 1]
        return {BEFORE_THE_SEASON: first} | {
            matches.day_name(day, season): end for day, end in zip(days, ends, strict=False)
        }

    return remember(data, ("team cutoffs", league, season), named)


def open_cutoff(data: Dataset, league: str, season: str) -> str:
    """The latest of `cutoffs` or, if the season is over by then, one at which its outlook was still open."""
    options = cutoffs(data, league, season)
    latest = _standing(team_ratings(data), league, season, max(options.values()), None)
    if len(latest.fixtures) or latest.results.empty or not latest.schedule.is_league:
        return list(options)[-1]
    day = latest.results["day"].quantile(_OPEN_SHARE, interpolation="lower")
    return next(name for name, as_of in options.items() if as_of > day)


@lru_cache(maxsize=16)
def _standing(ratings: TeamRatings, league: str, season: str, as_of: float, rules: Rules | None) -> LeagueSeason:
    return ratings.on_day(league, season, as_of, rules)


def usual_rules(data: Dataset, league: str, progress: Progress = silent) -> Rules:
    """This is the first thing to need the league's ratings, so it reports their progress."""
    return Rules.usual(team_ratings(data).rated(league, progress).settings.scoring, team_ratings(data).matches.system)


def _number(choices: View, name: str, default: float) -> float:
    held = number_in(choices, name)
    return default if held is None else held


def club_of(data: Dataset, choices: View) -> Club:
    team = str(choices.get("team") or leading_team(data))
    seasons = seasons_of(data, team)
    season = str(choices.get("team_season") or next(iter(seasons)))
    if season not in seasons:
        raise InputError(f"{team} have no matches in {season}. Choose another season.")
    league = seasons[season]
    options = cutoffs(data, league, season)
    as_of = options.get(str(choices.get("results_to")), max(options.values()))

    usual, tie_breaks, rivals = usual_rules(data, league), choices.get("tie_breaks"), choices.get("rivals")
    rules = Rules(
        win=_number(choices, "win_points", usual.win),
        draw=_number(choices, "draw_points", usual.draw),
        tie_breaks=tuple(tie_breaks) if isinstance(tie_breaks, list) else usual.tie_breaks,
        matches=int(_number(choices, "season_length", 0)) or None,
    )
    standing = _standing(team_ratings(data), league, season, as_of, rules)
    others = set(standing.schedule.teams) - {team}
    return Club(
        ratings=team_ratings(data),
        standing=standing,
        team=team,
        rivals=tuple(rival for rival in rivals if rival in others) if isinstance(rivals, list) else (),
        hindsight=bool(choices.get("hindsight")),
    )


def zones(club: Club, choices: View) -> list[Zone]:
    top, bottom = usual_sizes(club.standing)
    return zones_of(
        club.standing,
        top=int(_number(choices, "top_places", top)),
        bottom=int(_number(choices, "bottom_places", bottom)),
    )


@lru_cache(maxsize=6)
def outlook(standing: LeagueSeason) -> Outlook:
    return standing.outlook()


def past_outlooks(data: Dataset, standing: LeagueSeason) -> dict[float, pd.DataFrame]:
    """The outlook on a dozen mornings through the season's results, whatever the `as_of`."""

    def simulated() -> dict[float, pd.DataFrame]:
        whole = replace(standing, as_of=np.inf)
        shares = np.arange(1, _PAST_OUTLOOKS) / _PAST_OUTLOOKS
        days = whole.results["day"].quantile(shares, interpolation="lower")
        mornings = [standing.schedule.regular["day"].min(), *(days.unique() + 1)]
        return {day: each.table() for day, each in zip(mornings, whole.outlooks(mornings, _PAST_RUNS), strict=True)}

    return remember(data, ("past outlooks", standing.league, standing.season, standing.rules), simulated)


def fixture_of(club: Club, choices: View) -> Fixture | None:
    """The chosen fixture, or else the club's next."""
    left = list(outlook_findings.remaining(club)["fixture"])
    opponent = choices.get("opponent")
    if not isinstance(opponent, str):
        return next(iter(left), None)
    usual = int(club.standing.schedule.regular["at_home"].any())
    listed = next((fixture.venue for fixture in left if fixture.opponent == opponent), usual)
    return Fixture(opponent=opponent, venue=VENUES.get(str(choices.get("venue")), listed))


def outlook_cards(data: Dataset, club: Club, choices: View) -> Iterator[tuple[str, Finding]]:
    """One at a time, so that a page can draw the first while the next is worked out."""
    named, simulated = zones(club, choices), outlook(club.standing)
    if not club.finished:
        yield "outlook", outlook_findings.finishing_places(club, simulated, named)
    if len(club.standing.results):
        yield "chances", outlook_findings.chances_so_far(club, past_outlooks(data, club.standing), simulated, named)


def fixture_cards(club: Club, choices: View) -> dict[str, Finding]:
    fixture = fixture_of(club, choices)
    if fixture is None:
        return {}
    cards = {"fixture": outlook_findings.fixture_chances(club, fixture)}
    if club.has_table and not club.finished:
        stakes = outlook_findings.stakes(club, fixture, outlook(club.standing), zones(club, choices))
        if stakes is not None:
            cards["stakes"] = stakes
    return cards


def applies(analysis: Analysis) -> bool:
    return analysis.data is not None and analysis.data.roles.has_matches


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    data = data_of(analysis)
    club = club_of(data, choices)
    cards = {"form": form_findings.season_form(club)}
    first = form_findings.turning_points(club).get(str(choices.get("change_from")))
    if first is not None:
        cards["change"] = form_findings.before_and_after(club, first)
    if len(club.results) and club.has_scores:
        cards["deserved"] = form_findings.points_deserved(club)
    if len(club.seasons) > 1:
        cards["seasons"] = form_findings.seasons_form(club)
    if club.has_table:
        cards["table"] = table_findings.league_table(club)
        cards |= outlook_cards(data, club, choices)
    elif club.has_rivals:
        cards["ratings"] = table_findings.rating_order(club)
    return cards | fixture_cards(club, choices)


def _viewed(analysis: Analysis) -> Club:
    """The club as the Teams page shows it. A choice that the data no longer hold gives way, as it does there."""
    data = data_of(analysis)
    choices = dict(analysis.view)
    if choices.get("team") not in team_ratings(data).teams:
        choices["team"] = leading_team(data)
    if choices.get("team_season") not in list(seasons_of(data, str(choices["team"]))):
        choices["team_season"] = None
    return club_of(data, choices)


def _still_open(data: Dataset, club: Club, view: View) -> Club:
    """As the page's outlook shows it, which is earlier than its table where a season is over and no day is chosen."""
    standing = club.standing
    if view.get("results_to") in list(cutoffs(data, standing.league, standing.season)):
        return club
    day = open_cutoff(data, standing.league, standing.season)
    return club_of(data, {**view, "team": club.team, "team_season": standing.season, "results_to": day})


def _table_and_outlook(analysis: Analysis) -> tuple[Club, Club]:
    data, club = data_of(analysis), _viewed(analysis)
    earlier = _still_open(data, club, analysis.view)
    return (earlier if data.simulated else club), earlier


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    club, earlier = _table_and_outlook(analysis)
    matches = club.ratings.matches

    def with_days(rows: pd.DataFrame) -> pd.DataFrame:
        if matches.dated:
            return rows.assign(day=timeline.EPOCH + pd.to_timedelta(rows["day"], unit="D"))
        return rows.drop(columns="day")

    tables = {"Team form": with_days(club.form(club.seasons)).drop(columns="match")}
    if club.has_table:
        tables["League table"] = club.standing.table
    if earlier.has_table and not earlier.finished:
        tables["Season outlook"] = outlook(earlier.standing).table().rename(columns=str)
    if len(earlier.standing.fixtures):
        fixtures = earlier.standing.chances(earlier.standing.fixtures)
        tables["Remaining fixtures"] = with_days(fixtures).drop(columns=["spread", "draw_weight"])
    return tables


def script(analysis: Analysis) -> str:
    club, earlier = _table_and_outlook(analysis)

    def arguments(standing: LeagueSeason) -> str:
        as_of = standing.matches.when_of(standing.as_of, standing.season)
        return f"{standing.league!r}, {standing.season!r}, as_of={as_of!r}, rules={standing.rules!r}"

    lines = [
        "from modelling.teams.standings import Rules",
        "",
        "teams = modelling.rate_teams(table, roles=roles)",
        f"print(teams.form({club.team!r}).tail())",
    ]
    if club.has_table:
        lines.append(f"print(teams.table({arguments(club.standing)}))")
    if earlier.has_table and not earlier.finished:
        lines.append(f"print(teams.outlook({arguments(earlier.standing)}))")
    return "\n".join(lines) + "\n"
