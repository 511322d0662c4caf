"""Choose the response, the predictors, the levels and the random slopes."""

import streamlit as st

from modelling.errors import InputError
from modelling.seasons import anatomy, choices, proposal
from modelling.seasons.words import row_noun, unit_counts
from pages.shared import cache, model_form, navigation, season, state
from pages.shared.findings import show
from pages.shared.widgets import bound, plain

navigation.page()
st.title("Levels", anchor=False)
table = state.require_data().table
model = season.model()
roles = cache.remember("roles", lambda: proposal.roles(table))


def type_formula(text: str) -> None:
    try:
        season.use(choices.with_formula(season.model(), text))
    except InputError as error:
        st.session_state["refused_formula"] = text, str(error)


choose, read = st.columns(2, gap="large")
with choose:
    if names := cache.remember("paper models", lambda: proposal.paper_models(table)):
        st.caption("Start from one of the football paper's models, or change anything below.")
        with st.container(horizontal=True, gap="xsmall"):
            for name in names:
                st.button(name, on_click=lambda name=name: season.use(proposal.paper_model(table, name)))
    model_form.response(model, roles)
    model_form.predictors(model, roles)
    model_form.levels(model, roles)
    text, refusal = st.session_state.pop("refused_formula", (str(model), ""))
    bound(
        st.text_area, "Formula", "formula", text, type_formula, help="In lme4's language. Edit it, then click outside."
    )
    if refusal:
        st.error(plain(refusal))
    with st.expander("Fitting options"):
        model_form.settings(model)

with read:
    summary = st.container()
    st.code(anatomy.equation(model), language=None, wrap_lines=True)
    show(anatomy.diagram(model, row_noun(table)), "diagram")
    with summary:
        try:
            fit = season.fit()
        except InputError as error:
            st.error(plain(error))
        else:
            st.subheader(plain(unit_counts(fit)), anchor=False)
            st.caption(plain(" ".join([fit.method, *fit.remarks])))
            season.show_cautions(fit)
            st.page_link("pages/season_trajectories.py", label="See the trajectories", icon=":material/arrow_forward:")
