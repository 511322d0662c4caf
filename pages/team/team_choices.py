"""The Teams page's widgets. Each returns only the choices that differ from what a draft would take by itself."""

import streamlit as st

from modelling.debrief.analysis import View
from modelling.reports import team_report
from modelling.tables.dataset import Dataset
from modelling.teams.club import Club
from modelling.teams.standings import MOST_MATCHES, TIE_BREAKS, Rules
from modelling.teams.zones import usual_sizes
from pages.roles.roles_form import RolesForm
from pages.shared.widgets import choose, choose_many, number


def results_to(data: Dataset, league: str, season: str, still_open: bool) -> View:
    """With `still_open`, a season that is over starts at a day when its outlook was not yet settled."""
    days = list(team_report.cutoffs(data, league, season))
    if len(days) < 2:
        return {}
    default = team_report.open_cutoff(data, league, season) if still_open else days[-1]
    with st.container(key="team_day"):
        day = choose("Results up to", days, "results_to", default, widget=st.select_slider)
    return {} if day == days[-1] else {"results_to": day}


def league_rules(data: Dataset, choices: View, usual: Rules) -> View:
    whole = {"step": 1.0, "format": "%g"}
    usuals: View = {"win_points": usual.win, "draw_points": usual.draw, "tie_breaks": list(usual.tie_breaks)}
    club = team_report.club_of(data, choices)
    with st.popover("Rules", icon=":material/tune:"):
        RolesForm(data).league_points()
        with st.container(horizontal=True):
            chosen: View = {
                "win_points": number(
                    "Points for a win", "win_points", usual.win, min_value=1.0, max_value=100.0, **whole
                ),
                "draw_points": number(
                    "For a draw", "draw_points", usual.draw, min_value=0.0, max_value=100.0, step=0.5, format="%g"
                ),
            }
        if club.has_table:
            top, bottom = usual_sizes(club.standing)
            usuals |= {"top_places": top, "bottom_places": bottom, "season_length": 0}
            chosen["tie_breaks"] = choose_many(
                "Ties go by", list(TIE_BREAKS), "tie_breaks", usual.tie_breaks, format_func=TIE_BREAKS.get
            )
            with st.container(horizontal=True):
                chosen["top_places"] = number("Top places", "top_places", top, min_value=1.0, **whole)
                chosen["bottom_places"] = number("Bottom places", "bottom_places", bottom, min_value=0.0, **whole)
            chosen["season_length"] = number(
                "Matches for each team in the latest season",
                "season_length",
                0,
                min_value=0.0,
                max_value=float(MOST_MATCHES),
                help="Leave it at 0 to go by the listed fixtures, the season before, or a round robin.",
                **whole,
            )
    return {name: value for name, value in chosen.items() if value != usuals[name]}


def first_match_after(starts: list[str]) -> str:
    middle = starts[(len(starts) - 1) // 2]
    return choose(
        "First match after the change",
        starts,
        "change_from",
        middle,
        format_func="From {}".format,
        label_visibility="collapsed",
        width=340,
    )


def fixture(club: Club, others: list[str]) -> View:
    coming = team_report.fixture_of(club, {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        opponent = choose("Opponent", others, "opponent", coming.opponent if coming else None, width=200)
        listed = team_report.fixture_of(club, {"opponent": opponent})
        default = next(name for name, venue in team_report.VENUES.items() if listed and venue == listed.venue)
        venue = choose("Venue", list(team_report.VENUES), "venue", default, widget=st.segmented_control, required=True)
    chosen: View = {"opponent": opponent, "venue": venue}
    return {} if team_report.fixture_of(club, chosen) == coming else chosen
