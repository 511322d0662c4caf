"""Across races: where a competitor gains and loses, the biggest comebacks, and what each action is worth."""

import streamlit as st

from modelling.races import profiles
from pages.shared import findings, navigation, race, state
from pages.shared.heading import Heading
from pages.shared.widgets import choose

EVERY = "All categories"

navigation.page()
heading = Heading("Competitors")
analysed = race.require_fit()
view = heading.views(["Profile", "Comebacks", "Actions"], "competitors_view")

cells = iter(st.columns(3))
category = None
if categories := profiles.categories(analysed):
    with next(cells):
        usual = profiles.category_of(analysed, state.current().view.get("race"))
        picked = choose("Category", [EVERY, *categories], "race_category", usual)
    category = None if picked == EVERY else picked

if view == "Comebacks":
    findings.show(profiles.comebacks(analysed, category), "comebacks")
elif view == "Actions":
    findings.show(profiles.action_values(analysed, category), "actions")
elif names := profiles.competitors(analysed, category):
    with next(cells):
        competitor = choose("Competitor", names, "competitor")
    rows = profiles.rows_of(analysed, competitor, category)
    findings.show(profiles.profile(analysed, competitor, rows), "profile")
    findings.show(profiles.record(analysed, f"{competitor}, race by race", rows), "record")
else:
    st.info("A profile needs to know who raced, and no column names the competitors.")
    st.page_link("pages/race_stages.py", label="Choose the competitor column", icon=":material/flag:")
