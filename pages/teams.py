"""One team through time, where it stands, and its chances in a fixture."""

import streamlit as st

from modelling.seasons import fixtures, story, teams
from modelling.seasons.ratings import SIDES, Ratings, has_teams
from pages.shared import cache, navigation, state
from pages.shared.findings import draft_button, show
from pages.shared.heading import Heading
from pages.shared.widgets import choose, choose_many

navigation.page()
heading = Heading("Teams")
table = state.require_data().table
if not has_teams(table):
    st.info("This page needs matches with a home team, an away team and both scores.")
    st.page_link("pages/data.py", label="Load matches", icon=":material/upload_file:")
    st.stop()

with st.spinner("Reading the matches"):
    ratings = cache.remember("team ratings", lambda: Ratings(table), large=True)
view = heading.views(["Through time", "In the league", "Fixture"], "team_view")
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    team = choose("Team", ratings.teams, "team", ratings.top_scorer, width=240)
rivals: list[str] = []

if view == "Through time":
    with controls:
        rivals = choose_many("Rivals", ratings.teams, "rivals", max_selections=4, placeholder="Compare with", width=440)
    with st.spinner("Rating the teams"):
        trajectory = cache.remember(("team", team, *rivals), lambda: teams.team_trajectory(ratings, team, rivals))
    show(trajectory, "team")

elif view == "In the league":
    for column, side in zip(st.columns(2, gap="large"), SIDES, strict=True):
        with column:
            show(teams.team_standing(ratings, team, side), side)
    show(teams.team_change(ratings, team), "change")

else:
    league = ratings.league_of(team)
    model = cache.remember(("forecaster", league), lambda: fixtures.forecaster(ratings.rows, league))
    with controls:
        opponent = choose("Opponent", [other for other in model.teams if other != team], "opponent", width=240)
        venue = choose("Venue", ["Home", "Away"], "venue", widget=st.segmented_control, required=True)
    home, away = (team, opponent) if venue == "Home" else (opponent, team)
    show(fixtures.fixture(model, home, away), "fixture")

with heading.actions():
    draft_button("Draft a debrief", lambda: story.team_story(ratings, team, rivals))
