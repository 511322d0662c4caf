"""The debrief as the app presents it."""

import streamlit as st
from streamlit.components.v1 import declare_component

from modelling.debrief.analysis import Analysis
from modelling.debrief.deck import PLOTLY_FILE, deck_html


def deck(analysis: Analysis) -> str:
    """Unlike the exported page it leaves Plotly on the server, so that the first card need not wait for it."""
    served = declare_component("plotly", path=PLOTLY_FILE.parent)  # Streamlit serves a component's folder
    address = f"component/{served.name}/{PLOTLY_FILE.name}"
    return deck_html(analysis.name, analysis.cards, shade=st.context.theme.type, plotly_at=address)
