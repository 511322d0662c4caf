"""Say what the columns mean, group marks into stages, and confirm what was read."""

import streamlit as st

from modelling.errors import InputError
from modelling.races import preview
from pages.shared import navigation, race, race_form, state
from pages.shared.widgets import plain

navigation.page()
st.title("Race stages", anchor=False)

table, chosen = state.require_data().table, race.specification()
verdict = st.container()

st.header("Columns", anchor=False)
race_form.columns(table, chosen)
if not chosen.sheet.head_to_head:
    st.header("Timing marks", anchor=False)
    race_form.marks(table, chosen)

analysed = None
try:
    with verdict:
        entries = race.entries()
    st.header("What each stage reveals", anchor=False)
    race_form.stages(table, chosen, entries)
    st.header("Model", anchor=False)
    race_form.model(chosen)
    with verdict:
        analysed = race.fitted()
except InputError as error:
    with verdict:
        if state.current().race or chosen.stages:
            st.error(plain(error))
        else:
            st.info("No races could be found in this table. If it holds some, say below what its columns mean.")
            race.offer_matches()
st.button("Go back to the proposed set-up", on_click=lambda: state.update(race=None), disabled=not state.current().race)

if analysed:
    with verdict:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(f"{preview.summary(analysed)} Check that this race was read rightly."), width="stretch")
            if st.button("Looks right: show the curves", type="primary", icon=":material/timeline:"):
                st.switch_page("pages/win_probability.py")
        st.dataframe(preview.first_race(analysed).head(12), hide_index=True, placeholder="")
        if len(unusual := preview.unusual(analysed.entries)):
            st.dataframe(unusual, hide_index=True)
        for note in analysed.notes:
            st.warning(plain(note))
