"""The button that drafts a whole debrief."""

import streamlit as st

from modelling.debrief.analysis import View
from modelling.reports.redrafting import drafted
from pages.shared import cards, progress


def draft_button(name: str, choices: View) -> None:
    """One click adds or renews the cards of the report `name`, about `choices`, and opens the debrief."""
    if st.button("Draft a debrief", type="primary", icon=":material/auto_stories:", key="draft"):
        with progress.doing("Drafting the debrief", at_once=True):
            cards.redraft(lambda analysis: drafted(analysis, name, choices))
        st.switch_page("pages/debrief.py")
