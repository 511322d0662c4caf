"""Choose the response, the predictors, the levels, and what is curved or changes through time."""

import streamlit as st

from modelling.seasons import anatomy, proposal
from modelling.seasons.candidates import candidates
from modelling.wording.phrases import sentences
from pages.seasons import model_edits, model_form
from pages.shared import cache, navigation, needs, season
from pages.shared.findings import show
from pages.shared.widgets import plain

navigation.page()
st.title("Levels", anchor=False)
data = needs.require()
model = season.model()
found = cache.remember("candidates", lambda: candidates(data.table, data.roles))


def use_paper_model(name: str) -> None:
    season.use(proposal.paper_model(data.table, name, data.roles))


# In a narrow window the two columns stand one above the other.
st.html("<style>.st-key-model_columns > * > * > [data-testid=stColumn] { min-width: min(380px, 100%) }</style>")
choose, read = st.container(key="model_columns").columns(2, gap="large")
with choose:
    if names := cache.remember("paper models", lambda: proposal.paper_models(data.table, data.roles)):
        st.caption("Start from one of the football paper's models:")
        with st.container(horizontal=True, gap="xsmall"):
            for name in names:
                st.button(name, on_click=use_paper_model, args=(name,))
    with model_edits.form():
        model_form.response(model, data, found)
        model_form.predictors(model, data, found)
        model_form.levels(model, data, found)
        model_edits.formula(model)
        with st.expander("Fitting options"):
            model_form.settings(model)

with read:
    summary = st.container()
    # Not `st.code`, for which the browser would first load a highlighter for every language.
    st.container(key="equation").text(anatomy.equation(model, data.roles))
    show(anatomy.diagram(model, data.roles), "diagram")
    with summary:
        study = season.study()
        st.subheader(plain(study.size), anchor=False)
        st.caption(plain(sentences(study.fit.method, *study.fit.remarks)))
        season.show_cautions(study)
        st.page_link("pages/season_trajectories.py", label="See the trajectories", icon=":material/arrow_forward:")
