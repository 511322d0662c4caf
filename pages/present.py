"""The debrief on the whole screen, one card at a time."""

from pathlib import Path

import streamlit as st

from pages.shared import navigation, presentation, state

navigation.page()

analysis = state.current()
if not analysis.cards:
    st.title("Present", anchor=False)
    state.require_data()
    st.info("There is nothing to present yet: the debrief has no cards.")
    st.page_link("pages/debrief.py", label="Build the debrief", icon=":material/auto_stories:")
    st.stop()

st.html(Path(__file__).parent / "shared" / "present.css")
with st.container(key="deck"):
    st.iframe(presentation.deck(analysis), height=600, alt="The debrief")
with st.container(key="leave"):
    st.page_link("pages/debrief.py", label="Leave (Esc)", icon=":material/close:")
