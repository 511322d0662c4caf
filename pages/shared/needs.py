"""What a page needs of the data before it can draw anything."""

import streamlit as st

from modelling.tables.dataset import Dataset
from pages.shared import state


def require(kind: str = "table") -> Dataset:
    """The data, if their roles are settled and suit `kind`: "table", "matches", "athletes" or "races"."""
    data = state.require_data()
    if kind == "matches" and not data.roles.has_matches:
        st.info("This page needs matches with two sides and both scores.")
        st.stop()
    return data
