"""Confirm the finishing order that was read, say what the columns mean, and choose the model."""

import streamlit as st

from modelling.errors import InputError
from modelling.races import preview
from modelling.races.race_reading import TwoReadings
from modelling.races.specification import RaceSpecification
from modelling.races.whole_race import TooFewRaces
from modelling.reports import race_report
from pages.races import fits, race_form, race_picker
from pages.shared import navigation, state
from pages.shared.widgets import plain

navigation.page()
st.title("Race stages", anchor=False)

table = state.require_data().table
chosen = fits.specification()
verdict = st.container()

entries = analysed = None
with verdict:
    try:
        entries = race_report.entries(state.current())
        analysed = fits.slow(race_report.fitted)
    except TwoReadings as question:
        fits.ask(question)
    except TooFewRaces as reason:
        st.info(plain(reason))
    except InputError as error:
        if chosen == RaceSpecification():
            st.info("No races could be found in this table. If it holds some, say below what its columns mean.")
        else:
            st.error(plain(error))

    if entries:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"{preview.summary(entries, analysed)} Check the order below."), width="stretch")
            if st.button("Looks right: show the race", type="primary", icon=":material/timeline:"):
                st.switch_page("pages/win_probability.py")
        row = st.container(horizontal=True)
        searched = row.container(width=165) if len(entries.races) > race_picker.SEARCH_FROM else None
        with row.container(width=400):
            name = race_picker.pick(entries, searched, default=entries.races[0], label="Finishing order of")
        race = (analysed.entries if analysed else entries).of_race(name)
        st.dataframe(preview.finishing_order(race, analysed).head(500), hide_index=True, placeholder="")
        if len(unusual := preview.unusual(entries)):
            st.dataframe(unusual, hide_index=True)
    if analysed:
        fits.show_notes(analysed)

st.header("Columns", anchor=False)
race_form.columns(table, chosen)
if not chosen.sheet.head_to_head:
    st.header("Timing marks", anchor=False)
    race_form.marks(table, chosen)
if entries:
    st.header("Model", anchor=False)
    race_form.model(table, chosen, entries, analysed)
st.button("Go back to the proposed set-up", on_click=lambda: state.update(race=None), disabled=not state.current().race)
