"""Across races: where a competitor gains and loses, one rival, the biggest comebacks, and what each action is worth."""

from functools import partial

import streamlit as st

from modelling.races import pacing, profiles
from modelling.races.analysed_races import AnalysedRaces
from modelling.sequential.chain import SequentialModel
from pages.races import fits
from pages.shared import findings, navigation, progress, state
from pages.shared.cache import remember
from pages.shared.heading import Heading
from pages.shared.widgets import choose

EVERY = "All categories"

navigation.page()
heading = Heading("Competitors")
entries, fit = fits.require_entries(), fits.fit_or_reason()
analysed = fit if isinstance(fit, AnalysedRaces) else None
timed = profiles.has_splits(entries)
offered = {
    "Profile": True,
    "Against a rival": timed,
    "Comebacks": analysed is not None,
    "Actions": analysed is not None and isinstance(analysed.fit, SequentialModel),
}
view = heading.views([name for name, possible in offered.items() if possible], "competitors_view")

cells = iter(st.columns(3))
category = None
if categories := profiles.categories(entries):
    with next(cells):
        usual = profiles.category_of(entries, state.current().view.get("race"))
        picked = choose("Category", [EVERY, *categories], "race_category", usual)
    category = None if picked == EVERY else picked

if analysed and view == "Comebacks":
    name = "comebacks", analysed.specification, category
    with progress.doing("Going through every race"):
        comebacks = remember(name, partial(profiles.comebacks, analysed, category))
    findings.show(comebacks, "comebacks")
elif analysed and view == "Actions":
    findings.show(profiles.action_values(analysed, category), "actions")
elif names := profiles.competitors(entries, category):
    with next(cells):
        competitor = choose("Competitor", names, "competitor")
    rows, each = profiles.rows_of(entries, competitor, category), f"{competitor}, race by race"
    if view == "Against a rival" and (rivals := pacing.rivals(entries, competitor, category)):
        with next(cells):
            rival = choose("Rival", rivals, "race_rival")
        findings.show(pacing.against_rival(entries, competitor, rival, category), "rival")
    elif view == "Against a rival":
        st.info("This competitor has raced nobody who is named. Choose another.")
    elif timed or analysed is None:
        findings.show(profiles.pace_habit(entries, competitor, rows), "profile")
        findings.show(profiles.record(entries, each, rows), "record")
    else:
        findings.show(profiles.swing_habit(analysed, competitor, rows), "profile")
        findings.show(profiles.chance_record(analysed, each, rows), "record")
else:
    st.info("A profile needs races with a result, and a column that names the competitors.")
    st.page_link("pages/race_stages.py", label="Choose the columns", icon=":material/flag:")
