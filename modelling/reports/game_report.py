"""One match and its team's habits, for the Win probability page, the debrief and the workbook."""

from functools import partial

import pandas as pd

from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.games import across_matches, one_match, picking, sets
from modelling.games.clock import WHISTLE
from modelling.games.scored_games import Games, analyse_games
from modelling.games.sides import Side
from modelling.games.worth import RED_CARD, Worth, worth_text
from modelling.reports.given import data_of, number_in
from modelling.reports.memory import remember
from modelling.reports.team_report import club_of, team_ratings
from modelling.teams.standings import Rules

WORTH = "game_worth:"  # in the view, before a kind of event
LENGTH = "game_length"


def settings(view: View) -> tuple[dict[str, Worth], int | None]:
    """What the user has said that kinds of event are worth, and how long a match lasts."""
    worth: dict[str, Worth] = {}
    for name, value in view.items():
        if name.startswith(WORTH) and isinstance(value, float | int | str):
            worth[name.removeprefix(WORTH)] = RED_CARD if isinstance(value, str) else int(value)
    length = number_in(view, LENGTH)
    return worth, None if length is None else int(length)


def fit_name(analysis: Analysis) -> tuple[object, ...]:
    """Differs whenever `games` could, on the same data."""
    worth, length = settings(analysis.view)
    return "games", *sorted(worth.items()), length


def games(analysis: Analysis) -> tuple[Games, str]:
    """The analysed matches. If the events cannot be used they are analysed without, and the text says why."""
    data = data_of(analysis)
    worth, length = settings(analysis.view)

    def analysed() -> tuple[Games, str]:
        analyse = partial(analyse_games, data.table, roles=data.roles, length=length, ratings=team_ratings(data))
        if data.events is None:
            return analyse(), ""
        try:
            return analyse(data.events.table, event_roles=data.events.roles, worth=worth), ""
        except InputError as error:
            return analyse(), f"The events are not used. {error}"

    return remember(data, fit_name(analysis), analysed, large=True)


def rules(analysis: Analysis, team: str) -> Rules:
    """The points for a win and a draw, as the Teams page has them."""
    points = {name: analysis.view.get(name) for name in ("win_points", "draw_points")}
    return club_of(data_of(analysis), {"team": team, **points}).standing.rules


def applies(analysis: Analysis) -> bool:
    return analysis.data is not None and analysis.data.roles.has_scores


def choices_for(side: Side) -> View:
    """What `draft` needs to find this match again, or next week's if this is the team's latest."""
    latest = picking.played(side.games, team=side.team)["match"].iloc[-1]
    if side.match == latest:
        return {"team": side.team}
    day = side.games.matches.day_name(side.row["day"], side.row["season"])
    return {"team": side.team, "opponent": side.opponent, "season": side.row["season"], "day": day}


def draft(analysis: Analysis, choices: View) -> dict[str, Finding]:
    analysed, _ = games(analysis)
    side = _chosen(analysed, choices)
    if analysed.matches.unit == "sets":
        return set_cards(analysis, side)
    cards = {"curve": one_match.curve(side)}
    if not analysed.moments.sound[side.match]:
        return cards
    cards["parts"] = one_match.parts(side)
    if side.timed and side.turning_point is not None:
        cards["what if"] = one_match.what_if(
            side, side.turning_point, one_match.usual_what_if(side, side.turning_point)
        )
    season = picking.played(analysed, side.row["league"], side.row["season"], side.team)
    if analysed.moments.sound[season["match"]].sum() < across_matches.LEAST_MATCHES:
        return cards
    cards["positions"] = across_matches.positions(analysed, season, rules(analysis, side.team))
    cards["periods"] = across_matches.periods(analysed, season)
    cards["comebacks"] = across_matches.comebacks(analysed, season)
    return cards


def set_cards(analysis: Analysis, side: Side) -> dict[str, Finding]:
    data = data_of(analysis)
    scores = sets.set_scores(side, data.table, data.roles)
    return {"sets": sets.set_by_set(side, scores), "scores": sets.every_score(side)}


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    analysed, _ = games(analysis)
    if len(analysed.moments.table) <= 2 * len(analysed.matches.table):
        return {}  # the start of each match is its forecast, which the teams' tables hold
    chances = analysed.chances()
    moments = analysed.moments_in_order[["what", "added", "home", "away"]].set_axis(chances.index)
    teams = analysed.matches.table.loc[analysed.moments_in_order["match"], ["season", "home", "away"]]
    moments = moments.rename(columns={"home": "home_score", "away": "away_score"})
    moments["added"] = moments["added"].where(moments["added"].between(1, WHISTLE, inclusive="left"))
    tables = {
        "Chances through matches": pd.concat([teams.set_axis(chances.index), chances, moments], axis=1),
        "Match comebacks": across_matches.comeback_table(analysed, picking.played(analysed)),
    }
    if analysed.worth:
        worth = {kind: worth_text(value, analysed.matches.unit) for kind, value in analysed.worth.items()}
        tables["What events are worth"] = pd.DataFrame(worth.items(), columns=["event", "worth"])
    if len(analysed.mismatches):
        tables["Matches that do not add up"] = analysed.mismatches
    return tables


def script(analysis: Analysis) -> str:
    analysed, refusal = games(analysis)
    arguments = "table, roles=roles"
    if analysed.worth and not refusal:
        events = "analysis.data.events"
        arguments = f"table, {events}.table, roles=roles, event_roles={events}.roles, worth={analysed.worth!r}"
    _, length = settings(analysis.view)
    if length is not None:
        arguments += f", length={length!r}"
    return f"games = modelling.analyse_games({arguments})\nprint(games.chances())\n"


def _chosen(analysed: Games, choices: View) -> Side:
    if "team" not in choices:
        return picking.most_dramatic(analysed, picking.played(analysed))
    team = str(choices["team"])
    sides = picking.played(analysed, team=team)
    if "day" in choices:
        sides = sides[(sides["opponent"] == choices["opponent"]) & (sides["season"] == choices["season"])]
        days = [
            analysed.matches.day_name(day, season) for day, season in zip(sides["day"], sides["season"], strict=True)
        ]
        sides = sides.loc[[day == choices["day"] for day in days]]
    if sides.empty:
        raise InputError(f"The data no longer hold that match of {team}. Choose another on the Win probability page.")
    return Side(analysed, match=int(sides["match"].iloc[-1]), team=team)
