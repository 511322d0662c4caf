"""Keep several models, set them side by side, and drop weak predictors."""

import streamlit as st

from modelling.multilevel.comparison import drop_stepwise
from modelling.reports import season_report
from modelling.seasons import proposal, side_by_side
from modelling.seasons.sentences import described
from pages.shared import cache, navigation, needs, progress, season, state
from pages.shared.findings import show
from pages.shared.widgets import plain

navigation.page()
st.title("Compare models", anchor=False)
data = needs.require()
model, kept = season.model(), state.current().kept
papers = cache.remember("paper models", lambda: proposal.paper_models(data.table, data.roles))

with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.text_input("Name", placeholder="A name for the current model", key=state.key("model_name"), width=240)
    if st.button("Keep this model", type="primary"):
        kept = side_by_side.with_kept(kept, name, model)
    if papers and st.button("Keep the paper's models"):
        for paper in papers:
            kept = side_by_side.with_kept(kept, paper, proposal.paper_model(data.table, paper, data.roles))
    stepwise = st.button("Drop weak predictors", help="One at a time, until every p-value is under 0.05.")

if stepwise:
    with progress.doing("Dropping predictors") as report:
        result = drop_stepwise(season_report.fit_of(data, model), progress=report)
    st.success(plain(side_by_side.simplified(result)))
    if result.model != model:
        if model not in dict(kept).values():
            kept = side_by_side.with_kept(kept, "Before dropping", model)
        model = result.model
        season.use(model)
if kept != state.current().kept:
    state.update(kept=kept)

st.caption(plain(f"Current model: {described(model)}"))
for i, (name, other) in enumerate(kept):
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(f"{name}: {described(other)}", width="stretch")
        st.button("Use", key=f"use_{i}", on_click=season.use, args=(other,), disabled=other == model)
        st.button("Remove", key=f"remove_{i}", on_click=state.update, kwargs={"kept": kept[:i] + kept[i + 1 :]})

fits = {}
if kept:
    with progress.doing("Fitting the models to their common rows"):
        comparison = season_report.comparison_of(state.current())
    fits = comparison.fits
    for name, reason in comparison.refused.items():
        st.warning(plain(f"{name} is left out. {reason}"), icon=":material/warning:")
if len(fits) < 2:
    st.info("Keep this model, change it on the Levels page, and come back to see which fits better.")
    season.change_link()
    st.stop()
findings = season.remember(("side by side", kept), lambda: side_by_side.side_by_side(fits, data.roles.row_noun))
for key, finding in findings.items():
    show(finding, key)
