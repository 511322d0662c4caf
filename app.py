"""Formline's frame: the menu, the name of the data, a progress bar, and plain messages for what the user can mend."""

from pathlib import Path

import streamlit as st

from modelling.errors import InputError
from pages.shared import garbage, navigation, progress, state
from pages.shared.findings import load_plotly
from pages.shared.widgets import plain

SHARED = Path(__file__).parent / "pages" / "shared"

garbage.spare_the_libraries()

# The icon is a local file because the browser would fetch a built-in one from another host.
st.set_page_config(page_icon=SHARED / "icon.svg", layout="wide", initial_sidebar_state=255)
st.logo(SHARED / "logo.svg", icon_image=SHARED / "icon.svg", size="large")
st.html(SHARED / "frame.css")

with st.empty():
    if state.is_opening():  # the browser can fetch Plotly while the server reads the data and fits
        load_plotly("opening")

bar = st.container(key="progress").empty()
with progress.shown_in(bar):
    try:
        state.follow_address()
    except InputError as error:
        st.error(plain(error))

    analysis = state.current()
    page = navigation.menu(analysis.data.roles if analysis.data else None, has_model=analysis.season is not None)
    st.set_page_config(page_title=f"{page.title} · Formline")

    if data := analysis.data:
        with st.container(key="data_name", horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(plain(data.name), width="content")
            if data.simulated:
                st.badge("Simulated data", color="orange")
            # A page with a timer runs again when it reconnects, after a restart or a laptop's sleep. Without that
            # run, the first edit would reach a session that knows none of the page's widgets, and be lost.
            st.fragment(lambda: None, run_every=3600)()
    if failure := state.save_failure():
        st.warning(f"Your latest changes are not saved: {plain(failure)}. Use “Save analysis” on the Debrief page.")

    try:
        with state.settling():
            navigation.run(page)
    except InputError as error:
        st.error(plain(error))
