"""Whether the model fits, with a cure where there is one."""

import streamlit as st

from modelling.seasons.checks import checks
from pages.shared import cache, navigation, season, state
from pages.shared.findings import show
from pages.shared.widgets import plain

navigation.page()
st.title("Checks", anchor=False)
state.require_data()
fit = season.fit()
season.show_cautions(fit)
with st.spinner("Simulating from the model"):
    results = cache.remember(("checks", fit.model), lambda: checks(fit))

for i, check in enumerate(results):
    icon = ":material/check_circle:" if check.passed else ":material/error:"
    label = plain(f"{check.name}. {check.finding.headline}.")
    box = st.expander(
        label if check.passed else f":orange[**{label}**]", icon=icon, key=f"check_{i}", on_change="rerun"
    )
    if box.open:
        with box:
            show(check.finding, f"check_{i}")
    season.cure_button(check.cure, check.cured, f"check_cure_{i}")
