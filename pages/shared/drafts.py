"""The button that drafts a whole debrief."""

import streamlit as st

from modelling.debrief.analysis import View
from modelling.reports.catalogue import report
from pages.shared import state


def draft_button(name: str, choices: View) -> None:
    """One click adds the cards of the report `name`, about `choices`, and opens the debrief."""
    if st.button("Draft a debrief", type="primary", icon=":material/auto_stories:", key="draft"):
        with st.spinner("Drafting the debrief"):
            state.add_to_debrief(report(name).draft(state.current(), choices).values())
        st.switch_page("pages/debrief.py")
