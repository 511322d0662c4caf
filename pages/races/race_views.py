"""One race: each competitor's chance from the start to the finish, and why it moved."""

import streamlit as st

from modelling.races import one_race, story
from modelling.tables.export import csv_bytes
from modelling.tables.files import SUFFIXES
from modelling.tables.reading import read_table
from pages.shared import findings, race, state
from pages.shared.heading import Heading
from pages.shared.widgets import choose, plain


def draw(heading: Heading) -> None:
    analysed = race.require_fit()
    view = heading.views(["Curve", "Why it moved", "What if", "Three methods", "New race"], "race_view")

    left, right = st.columns(2)
    with left:
        label = "Take the line-up from" if view == "New race" else "Race"
        name = choose(label, analysed.races, "race", analysed.featured)

    if view == "New race":
        blank = one_race.blank_race(analysed, name)
        heading.actions().download_button(
            "Blank sheet", lambda: csv_bytes(blank), "new-race.csv", icon=":material/download:", on_click="ignore"
        )
        st.caption("Type in the race as far as it has gone, or upload it. The model is not refitted.")
        typed, uploaded = st.columns([7, 3])
        file = uploaded.file_uploader("Upload a race", type=list(SUFFIXES), label_visibility="collapsed")
        with typed:
            new = analysed.new_races(read_table(file) if file else race.typed_rows(blank, name))
            names = new.about["race"].unique().tolist()
            curves = analysed.curves(choose("New race", names, "new_race") if len(names) > 1 else names[0], new)
    else:
        curves = analysed.curves(name)
    with right:
        competitor = choose("Competitor", curves.competitors, "competitor")
    if view != "New race":
        with heading.actions():
            findings.draft_button("Draft a debrief", lambda: story.draft(analysed, name, competitor))

    if view in ("Curve", "New race"):
        findings.show(one_race.curve(analysed, curves, competitor), "curve")
        findings.show(one_race.numbers_behind(analysed, curves), "chances")
    elif view == "Why it moved":
        findings.show(one_race.swing_parts(analysed, curves, competitor), "swings")
        st.subheader("The race, to read out", anchor=False)
        st.markdown("\n".join(f"- {plain(line)}" for line in one_race.commentary(curves, competitor)))
    elif view == "Three methods":
        findings.show(one_race.three_methods(race.by_method(), analysed.model.method, name, competitor), "methods")
    elif levers := one_race.levers(analysed, curves, competitor):
        what, how_much = st.columns(2)
        with what:
            action = choose("Change", list(levers), "lever", one_race.first_lever(curves, competitor, levers))
        lever, key = levers[action], state.key(f"lever_{name}_{competitor}_{action}")
        value = how_much.slider("To", lever.least, lever.most, lever.actual, lever.step, format="%g", key=key)
        findings.show(one_race.what_if(analysed, curves, competitor, action, lever, value), "what_if")
    else:
        st.info("Too little is known of this race to change anything in it.")

    for note in analysed.notes:
        st.warning(plain(note))
