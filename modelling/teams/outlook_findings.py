"""Where a club will finish, how that has moved, and what its next matches are worth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modelling.charts import team_outlook as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.teams.club import VENUES, Club
from modelling.teams.outlook import Outlook
from modelling.teams.table_findings import around
from modelling.teams.timeline import date_of
from modelling.teams.zones import Zone
from modelling.wording.figures import a_chance, percent, still_open
from modelling.wording.phrases import counted, opening, ordinal, possessive, sentences

_FIXTURES_SHOWN = 5
_FEWEST_RUNS = 100  # with a result, for what follows from it to be quoted


def _likelihood(chance: float) -> str:
    return percent(still_open(chance))


def _chance_of(chance: float, what: str) -> str:
    """ "a 46% chance of the title"."""
    return f"{a_chance(still_open(chance))} of {what}"


def _most_open(zones: list[Zone], table: pd.DataFrame, team: str) -> Zone:
    """The zone whose chance is furthest from settled or, if all are, the best that the team is sure of."""
    chances = np.array([zone.chance(table)[team] for zone in zones])
    doubt = chances * (1 - chances)
    if doubt.max() >= 0.01 or chances.max() > 0.5:
        return zones[int(doubt.argmax() if doubt.max() >= 0.01 else chances.round().argmax())]
    return zones[-1] if list(table.index).index(team) >= len(table) / 2 else zones[min(1, len(zones) - 1)]


def _method(club: Club, outlook: Outlook) -> str:
    runs = f"The outlook plays the rest of the season {len(outlook.points):,} times, drawing strengths as well as luck."
    return sentences(club.method, runs)


def finishing_places(club: Club, outlook: Outlook, zones: list[Zone]) -> Finding:
    table = outlook.table()
    own, zone = table[["points", "lower", "upper"]].T[club.team], _most_open(zones, table, club.team)
    who = f"{club.team} {club.agreed('are')}"
    if club.looking_back:
        who = f"{opening(club.results_to)}, {club.team} {club.agreed('were')}"
    headline = (
        f"{who} heading for about {club.points(round(own['points']))}, "
        f"with {_chance_of(zone.chance(table)[club.team], zone.phrase)}"
    )
    now = club.own["points"]
    detail = sentences(
        f"They had {now:g} then." if club.looking_back else f"They have {now:g}, {club.results_to}.",
        f"Eight times in ten they end with {own['lower']:g} to {own['upper']:g}.",
        club.standing.fixtures_source,
        club.ranking_caution,
        "Each square is the per cent chance of that place.",
    )
    chart = charts.place_grid(
        around(table, club.team),
        [club.team, *club.rivals],
        zones={zone.name: (zone.first, zone.last) for zone in zones},
        title=f"Final {club.points_noun}s",
    )
    return Finding(headline, chart, detail=detail, method=_method(club, outlook))


def zone_table(club: Club, outlook: Outlook, zones: list[Zone]) -> Finding:
    table = outlook.table()
    shown = pd.DataFrame(
        {
            "Now": club.standing.table["points"].reindex(table.index).convert_dtypes(),
            "Expected": table["points"].round(1),
            "80% range": [f"{low:g} to {high:g}" for low, high in zip(table["lower"], table["upper"], strict=True)],
            **{zone.name: zone.chance(table).map(_likelihood) for zone in zones},
        }
    )
    first = zones[0].chance(table)
    headline = f"{first.idxmax()} {club.agreed('are the favourites')}, with {_chance_of(first.max(), zones[0].phrase)}"
    detail = f"{opening(club.points_noun)}s now and at the end of the season, {club.results_to}."
    if zones[-1].name == "Relegation":
        detail += f" Relegation is taken to be from {ordinal(zones[-1].first)} place down."
    return Finding(
        headline, table=shown.rename_axis("Team").reset_index(), detail=detail, method=_method(club, outlook)
    )


def chances_so_far(club: Club, earlier: dict[float, pd.DataFrame], outlook: Outlook, zones: list[Zone]) -> Finding:
    """`earlier` has `Outlook.table` for some mornings of the season, of which those before `as_of` are shown."""
    last_day = club.standing.results["day"].max()
    tables = {day: table for day, table in earlier.items() if day <= last_day} | {last_day + 1: outlook.table()}
    chances = pd.DataFrame({zone: [zone.chance(table)[club.team] for table in tables.values()] for zone in zones})
    zone = zones[int(np.ptp(chances.to_numpy(), axis=0).argmax())]
    path, days = chances[zone].to_numpy(), list(tables)
    headline = f"{possessive(club.team)} chance of {zone.phrase} "
    start, end = _likelihood(path[0]), _likelihood(path[-1])
    ending = f"was {end} after {club.day_name(last_day)}" if club.looking_back else f"is now {end}"
    turn = int(np.abs(path - path[-1]).argmax())
    if club.finished:
        place = ordinal(club.own["place"])
        when = "before the season" if turn == 0 else f"after {club.day_name(days[turn] - 1)}"
        extreme = "as high as" if path[turn] > path[-1] else "as low as"
        headline += f"was {extreme} {_likelihood(path[turn])} {when}, and they finished {place}"
    elif abs(path[turn] - path[-1]) > abs(path[0] - path[-1]) + 0.1:
        way = "rose" if path[turn] > path[-1] else "fell"
        headline += f"{way} from {start} before the season to {_likelihood(path[turn])}, and {ending}"
    else:
        headline += f"was {start} before the season, and {ending}"

    dated = club.ratings.matches.dated
    rounds = np.searchsorted(club.ratings.matches.days(club.standing.season), days)
    chart = charts.chances_through(
        [date_of(day - 1).date().isoformat() for day in days] if dated else rounds.tolist(),
        {zone.name: chances[zone].to_numpy() for zone in zones},
        bad=[zone.name for zone in zones if not zone.good],
        title="" if dated else "Rounds played",
    )
    detail = "Each point is the outlook as it stood then, from the results known at the time."
    return Finding(headline, chart, detail=detail, method=_method(club, outlook))


@dataclass(frozen=True)
class Fixture:
    """A match from the club's side."""

    opponent: str
    venue: int  # a key of VENUES

    def __str__(self) -> str:
        return f"{self.opponent} {VENUES[self.venue]}"


def remaining(club: Club) -> pd.DataFrame:
    """The club's rows of `LeagueSeason.fixtures`, each with its `fixture`."""
    fixtures = club.standing.fixtures
    own = fixtures[(fixtures["home"] == club.team) | (fixtures["away"] == club.team)]
    seen = [
        Fixture(away, int(at_home)) if home == club.team else Fixture(home, -int(at_home))
        for home, away, at_home in zip(own["home"], own["away"], own["at_home"], strict=True)
    ]
    return own.assign(fixture=pd.Series(seen, index=own.index, dtype=object))


def fixture_chances(club: Club, chosen: Fixture) -> Finding:
    """The chosen fixture, and after it the club's next ones."""
    if chosen.opponent == club.team or not {club.team, chosen.opponent} <= set(club.standing.snapshot.term.teams):
        raise InputError(f"{club.team} cannot be rated against {chosen.opponent} {club.in_season}. Choose another.")
    left = remaining(club).drop_duplicates("fixture")
    days = dict(zip(left["fixture"], left["day"], strict=True))
    shown = list(dict.fromkeys([chosen, *days]))[:_FIXTURES_SHOWN]
    away = np.array([fixture.venue < 0 for fixture in shown])
    others = [fixture.opponent for fixture in shown]
    rows: dict[str, ArrayLike] = {"home": np.where(away, others, club.team), "away": np.where(away, club.team, others)}
    rows |= {"at_home": [abs(each.venue) for each in shown], "day": [days.get(each, np.nan) for each in shown]}
    table = club.standing.chances(pd.DataFrame(rows))
    chances, scores = table[["home_win", "draw", "away_win"]].to_numpy(), table[["home_expected", "away_expected"]]
    chances = np.where(away[:, None], chances[:, ::-1], chances)
    scored, conceded = scores.iloc[0, ::-1] if away[0] else scores.iloc[0]

    chance = _chance_of(chances[0, 0], f"beating {chosen}")
    last = club.standing.rated.pool.terms[-1]
    if club.team in last.teams and club.standing.snapshot.term is last:
        headline, stale = f"{club.team} {club.agreed('have')} {chance}", ""
    else:
        headline = f"{opening(club.in_season)}, {club.team} would have had {chance}"
        stale = (
            "" if club.team in last.teams else f"{club.team} {club.agreed('are')} not in the data for {last.season}."
        )
    decimals = 1 if scored + conceded < 20 else 0
    expected = f"They would expect to score {scored:.{decimals}f} and concede {conceded:.{decimals}f},"
    detail = sentences(
        f"{expected if club.has_scores else 'That is'} {club.rated_to}.",
        stale,
        "" if chosen in days else "This match is not among their remaining fixtures.",
        f"The order of their {counted(len(left), 'remaining fixture')} is not known."
        if left["day"].isna().any()
        else "",
    )
    notes = ["" if np.isnan(days.get(fixture, np.nan)) else club.day_name(days[fixture]) for fixture in shown]
    chart = charts.result_bars([str(fixture) for fixture in shown], notes, chances)
    return Finding(headline, chart, detail=detail, method=club.method)


def stakes(club: Club, chosen: Fixture, outlook: Outlook, zones: list[Zone]) -> Finding | None:
    """What each result of a remaining fixture would do to the outlook. None if it is not one."""
    left = remaining(club)
    rows = left[left["fixture"] == chosen]
    if rows.empty:
        return None
    result = outlook.results[:, rows.index[0]] * (1 if rows["home"].iloc[0] == club.team else -1)
    column = outlook.teams.get_loc(club.team)
    place, points = outlook.places[:, column] + 1, outlook.points[:, column]
    runs = {name: result == sign for name, sign in (("Win", 1), ("Draw", 0), ("Loss", -1))}
    runs = {name: chosen_runs for name, chosen_runs in runs.items() if chosen_runs.sum() >= _FEWEST_RUNS}
    if not {"Win", "Loss"} <= set(runs):
        return None
    inside = {zone: (zone.first <= place) & (place <= zone.last) for zone in zones}
    chances = pd.DataFrame({name: [inside[zone][each].mean() for zone in zones] for name, each in runs.items()})
    swings = (chances["Win"] - chances["Loss"]).abs()
    zone, (win, loss) = zones[int(swings.argmax())], chances[["Win", "Loss"]].to_numpy()[swings.argmax()]
    after_win, after_loss = (round(points[runs[name]].mean()) for name in ("Win", "Loss"))
    ends = f"about {club.points(after_win)} after a win, and {after_loss} after a loss"
    if swings.max() < 0.02:
        headline = f"Against {chosen}, {club.team} would be heading for {ends}"
        detail = "Neither result would move the chance of any of these zones much."
    else:
        headline = (
            f"Beating {chosen} would put {possessive(club.team)} chance of {zone.phrase} at {_likelihood(win)}, "
            f"and losing would put it at {_likelihood(loss)}"
        )
        detail = f"It is {_likelihood(inside[zone].mean())} now. They would be heading for {ends}."
    chart = charts.chances_by_result(chances.set_axis([zone.name for zone in zones]).map(still_open))
    detail = sentences(detail, "A result counts twice over: for its points, and for what it says about the team.")
    return Finding(headline, chart, detail=detail, method=_method(club, outlook))
