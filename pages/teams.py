"""How a team is going, where it stands, where it will finish, and what its next matches hold."""

import streamlit as st

from modelling.debrief.analysis import View
from modelling.reports import team_report
from modelling.teams import form_findings, outlook_findings, table_findings
from pages.shared import navigation, needs, progress
from pages.shared.drafts import draft_button
from pages.shared.findings import show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, choose_many, plain, switch
from pages.team import team_choices

navigation.page()
heading = Heading("Teams")
data = needs.require("league")
ratings = team_report.team_ratings(data)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    team = choose("Team", ratings.teams, "team", team_report.leading_team(data), width=200)
    seasons = team_report.seasons_of(data, team)
    season = choose("Season", list(seasons), "team_season", width=130)
league = seasons[season]
with progress.doing("Rating the teams") as report:
    rules = team_report.usual_rules(data, league, report)
schedule = ratings.schedule(league, season)
among_others = []
if team in schedule.teams and not schedule.one_club:
    among_others = ["Table", "Outlook"] if schedule.is_league else ["Ratings"]
view = heading.views(["Form", *among_others, "Fixtures"], "team_view")
others = [other for other in schedule.teams if other != team]

choices: View = {"team": team}
if season != next(iter(seasons)):
    choices["team_season"] = season
with controls:
    if not schedule.one_club:
        choices["rivals"] = choose_many("Rivals", others, "rivals", max_selections=4, placeholder="None", width=220)
    choices |= team_choices.results_to(
        data, league, season, still_open=data.simulated or view in ("Outlook", "Fixtures")
    )
    choices |= team_choices.league_rules(data, choices, rules)

if view == "Form":
    club = team_report.club_of(data, choices)
    starts = form_findings.turning_points(club)
    spans = {"This season": True, "All seasons": len(club.seasons) > 1, "Before and after": bool(starts)}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        offered = [name for name, possible in spans.items() if possible]
        span = choose("Span", offered, "team_span", widget=st.pills, required=True, label_visibility="collapsed")
        if span == "Before and after":
            choices["change_from"] = team_choices.first_match_after(list(starts))
        choices["hindsight"] = switch("With hindsight", "hindsight", help="Let each rating draw on later matches too.")
    club = team_report.club_of(data, choices)
    if span == "This season":
        show(form_findings.season_form(club), "form")
        if len(club.results) and club.has_scores:
            show(form_findings.points_deserved(club), "deserved")
    elif span == "All seasons":
        with progress.doing("Going back through the seasons"):
            finding = form_findings.seasons_form(club)
        show(finding, "seasons")
    else:
        show(form_findings.before_and_after(club, starts[str(choices["change_from"])]), "change")

elif view == "Table":
    club = team_report.club_of(data, choices)
    show(table_findings.league_table(club), "table")
    show(table_findings.rating_order(club), "ratings")

elif view == "Ratings":
    show(table_findings.rating_order(team_report.club_of(data, choices)), "ratings")
    st.caption("There is no table or outlook, since some sides play far more often than others, as in a cup.")

elif view == "Outlook":
    club = team_report.club_of(data, choices)
    if club.finished:
        st.caption(
            "Nothing is left to play. Move the date back to see an outlook, or set the season's length in Rules."
        )
    for key, finding in team_report.outlook_cards(data, club, choices):
        show(finding, key)
    if not club.finished:
        outlook = team_report.outlook(club.standing)
        show(outlook_findings.zone_table(club, outlook, team_report.zones(club, choices)), "zones")

else:
    club = team_report.club_of(data, choices)
    choices |= team_choices.fixture(club, others)
    for key, finding in team_report.fixture_cards(club, choices).items():
        show(finding, key)

for note in ratings.matches.notes:
    st.caption(plain(note))
with heading.actions():
    draft_button("team", choices)
