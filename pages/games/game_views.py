"""The Win probability page for matches: one match, what might have been, one in progress, and a team's habits."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import pandas as pd
import streamlit as st

from modelling.games import across_matches, one_match, picking
from modelling.games.scored_games import Games
from modelling.games.sides import Side
from modelling.reports import game_report
from modelling.reports.team_report import VENUES
from pages.games import reading_form
from pages.shared import cache, needs, progress, state
from pages.shared.drafts import draft_button
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, number, plain, switch

Result = TypeVar("Result")


def draw(heading: Heading) -> None:
    needs.require("matches")
    with progress.doing("Rating the teams"):
        games, refusal = game_report.games(state.current())
    if games.matches.unit == "sets":
        _in_sets(games, heading)
        return
    view = heading.views(["Match", "What if", "In progress", "Across matches"], "game_view")
    reading_form.cautions(games, refusal)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        sides, team = _choose_team(games, with_season=view != "In progress")

    if view == "In progress":
        _in_progress(games, sides, team, controls)
    elif view == "Across matches":
        with controls:
            every = switch("All seasons", "game_all_seasons")
        _across_matches(games, picking.played(games, team=team) if every else sides[sides["team"] == team])
    else:
        with controls:
            side = _choose_match(games, sides[sides["team"] == team])
        if view == "Match":
            _match(side)
        else:
            _what_if(side)
        with heading.actions():
            draft_button("game", game_report.choices_for(side))
    reading_form.form(games)


def _in_sets(games: Games, heading: Heading) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sides, team = _choose_team(games, with_season=True)
        side = _choose_match(games, sides[sides["team"] == team])
    for key, finding in game_report.set_cards(state.current(), side).items():
        show(finding, key)
    with heading.actions():
        draft_button("game", game_report.choices_for(side))


def _remember(name: Hashable, compute: Callable[[], Result]) -> Result:
    return cache.remember((game_report.fit_name(state.current()), name), compute)


def _choose_team(games: Games, with_season: bool) -> tuple[pd.DataFrame, str]:
    """The chosen competition's matches in the chosen season, and the team. Each opens on a dramatic match's."""
    opening = _remember("opening", lambda: picking.most_dramatic(games, picking.played(games)))
    leagues = _remember("leagues", lambda: picking.leagues(games))
    league = leagues[0]
    if len(leagues) > 1:
        league = choose("Competition", leagues, "game_league", opening.row["league"], width=160)
    seasons = _remember(("seasons", league), lambda: picking.seasons(games, league))
    season = seasons[0]
    if with_season and len(seasons) > 1:
        season = choose("Season", seasons, "game_season", opening.row["season"], width=115)
    sides = _remember(("sides", league, season), lambda: picking.played(games, league, season))
    return sides, choose("Team", picking.teams(sides), "game_team", opening.team, width=185)


def _choose_match(games: Games, sides: pd.DataFrame) -> Side:
    """An untouched page opens on the dramatic match. Any other team or season opens on its latest."""
    opening = _remember("opening", lambda: picking.most_dramatic(games, picking.played(games)))
    team, names = sides["team"].iloc[0], picking.match_names(games, sides)
    first = next((name for name, match in names.items() if (match, team) == (opening.match, opening.team)), None)
    match = names[choose("Match", list(names), "game_match", first, width=430)]
    return _remember(("side", match, team), lambda: Side(games, match=match, team=team))


def _match(side: Side) -> None:
    show(_remember(("curve", side.match, side.team), lambda: one_match.curve(side)), "curve")
    if side.timed or len(side.steps) > 2:
        show(one_match.parts(side), "parts")
        table = st.expander("Moment by moment", on_change="rerun", key="game_table")
        if table.open:
            with table:
                show(one_match.moment_by_moment(side), "moments")


def _what_if(side: Side) -> None:
    moments = one_match.what_if_moments(side)
    if len(moments) < 2:
        st.info("Nothing is known between this match's start and its end. Type any score under “In progress”.")
        return
    names = list(moments)[1:]
    first = names[min(side.turning_point or len(names), len(names)) - 1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        step = moments[choose("Moment", names, "game_moment", first, width=300)]
        usual = one_match.usual_what_if(side, step)
        typed = _state_inputs(side.games, side.team, side.opponent, usual, f"if_{side.match}_{side.is_home}_{step}")
    show(one_match.what_if(side, step, typed), "what_if")


def _in_progress(games: Games, sides: pd.DataFrame, team: str, controls: st.delta_generator.DeltaGenerator) -> None:
    layout = games.layout
    with controls:
        opponent = choose(
            "Opponent", [other for other in picking.teams(sides) if other != team], "game_opponent", width=190
        )
        venue = choose("Venue", list(VENUES), "game_venue", widget=st.segmented_control, required=True)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Minute" if layout.in_minutes else "Per cent played"
        most = layout.length if layout.in_minutes else 100
        limits = {"min_value": 0.0, "max_value": float(most), "step": 1.0, "format": "%.0f", "width": 130}
        time = number(label, f"game_time_of_{most}", most // 2, **limits)
        level = games.level_at_half_way
        typed = _state_inputs(games, team, opponent, (level, level, 0, 0), "now")
    at = time if layout.in_minutes else layout.length * time / 100
    show(one_match.in_progress(games, team, opponent, venue=VENUES[venue], at=at, state=typed), "in_progress")


def _state_inputs(games: Games, team: str, opponent: str, usual: one_match.State, name: str) -> one_match.State:
    """Both scores and, where red cards are on record or the sport is like football, both sides' cards."""
    labels = [f"{plain(team)} score", f"{plain(opponent)} score"]
    if games.has_cards:
        labels += [f"{plain(team)} red cards", f"{plain(opponent)} red cards"]
    values = list(usual)
    for place, label in enumerate(labels):
        limits = {"min_value": 0.0, "max_value": 9999.0 if place < 2 else 9.0, "step": 1.0, "format": "%.0f"}
        values[place] = round(number(label, f"game_{name}_{place}", usual[place], width=140, **limits))
    return values[0], values[1], values[2], values[3]


def _across_matches(games: Games, sides: pd.DataFrame) -> None:
    rules = game_report.rules(state.current(), sides["team"].iloc[0])
    show(across_matches.positions(games, sides, rules), "positions")
    if games.moments.sound[sides["match"]].any():
        show(across_matches.periods(games, sides), "periods")
        show(across_matches.comebacks(games, sides), "comebacks")
