"""Whether the model fits, with a cure where one works."""

import streamlit as st

from modelling.reports.season_report import checks_of
from modelling.seasons.verdicts import working_cures
from modelling.wording.phrases import listed
from pages.shared import navigation, needs, progress, season
from pages.shared.findings import show
from pages.shared.widgets import plain

navigation.page()
st.title("Checks", anchor=False)
data = needs.require()
study = season.study()
season.show_cautions(study)
with progress.doing("Simulating from the model"):
    results = checks_of(data, season.model())

for i, check in enumerate(results):
    label, icon = plain(f"{check.name}. {check.finding.headline}."), ":material/check_circle:"
    if not check.passed:
        label, icon = f":orange[**{label}**]", ":material/error:"
    box = st.expander(label, icon=icon, key=f"check_{i}", on_change="rerun")
    if box.open:
        with box:
            show(check.finding, f"check_{i}")

failed = [check for check in results if not check.passed]
if failed:
    st.subheader("What to do", anchor=False)
    cures = {}
    if not season.waits() or st.button("Look for a cure", help="This refits a large model, perhaps several times."):
        with progress.doing("Trying other models"):
            cures = season.remember("cures", lambda: working_cures(results, lambda model: checks_of(data, model)))
    for i, (cure, mended) in enumerate(cures.items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            season.cure_button(cure, key=f"check_cure_{i}")
            st.caption(plain(f"Tried on these data: it passes {listed(mended, most=8)}."))
    for check in failed:
        if not any(check.name in mended for mended in cures.values()):
            st.markdown(f"**{plain(check.name)}.** {plain(check.advice)}")
