"""Keep several models, set them side by side, and drop weak predictors."""

import streamlit as st

from modelling.multilevel.comparison import drop_stepwise
from modelling.seasons import proposal, side_by_side
from pages.shared import cache, navigation, season, state
from pages.shared.findings import show
from pages.shared.widgets import plain, progress

navigation.page()
st.title("Compare models", anchor=False)
table = state.require_data().table
model, kept = season.model(), state.current().kept

with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.text_input("Name", placeholder="A name for the current model", key=state.key("model_name"), width=240)
    if st.button("Keep this model", type="primary"):
        kept = side_by_side.with_kept(kept, name, model)
    if (papers := proposal.paper_models(table)) and st.button("Keep the paper's models"):
        for paper in papers:
            kept = side_by_side.with_kept(kept, paper, proposal.paper_model(table, paper))
    stepwise = st.button("Drop weak predictors", help="One at a time, until every p-value is under 0.05.")

if stepwise:
    with progress() as report:
        result = drop_stepwise(season.fit_of(model), progress=report)
    st.success(plain(side_by_side.simplified(result)))
    if result.model != model:
        kept = kept if model in dict(kept).values() else side_by_side.with_kept(kept, "Before dropping", model)
        model = result.model
        season.use(model)
if kept != state.current().kept:
    state.update(kept=kept)

st.caption(plain(f"Current model: {model}"))
for i, (name, other) in enumerate(kept):
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(f"{name}: {other}", width="stretch")
        st.button("Use", key=f"use_{i}", on_click=season.use, args=(other,), disabled=other == model)
        st.button("Remove", key=f"remove_{i}", on_click=state.update, kwargs={"kept": kept[:i] + kept[i + 1 :]})

rivals = side_by_side.rivals(kept, model)
if len(rivals) < 2:
    st.info("Keep this model, change it on the Levels page, and come back to see which fits better.")
    st.page_link("pages/levels.py", label="Change the model", icon=":material/account_tree:")
    st.stop()
with st.spinner("Fitting the models to their common rows"):
    fits = {name: season.fit_of(other) for name, other in rivals.items()}
    findings = cache.remember(tuple(rivals.items()), lambda: side_by_side.side_by_side(fits))
for key, finding in findings.items():
    show(finding, key)
