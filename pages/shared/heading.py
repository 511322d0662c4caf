"""The top row of a page that has views: its title, the views, and at the far end its main action."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.widgets import tabs


class Heading:
    """One row, which leaves the height to the chart. The views are added once the page knows that it can show them."""

    def __init__(self, title: str) -> None:
        self._row = st.container(key="heading", horizontal=True, vertical_alignment="center", gap="medium")
        self._row.title(title, anchor=False, width="content")

    def views(self, options: Sequence[str], name: str) -> str:
        with self._row:
            return tabs(options, name)

    def actions(self) -> DeltaGenerator:
        return self._row.container(
            key="heading_actions", horizontal=True, horizontal_alignment="right", vertical_alignment="center"
        )
