"""The season model that several pages share: its specification, its fit and its cautions."""

import streamlit as st

from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.reports import season_report
from modelling.seasons.cautions import cautions
from modelling.seasons.choices import is_slow
from pages.shared import cache, state
from pages.shared.widgets import plain, progress


def model() -> Specification:
    state.require_data()
    return season_report.model_of(state.current())


def use(chosen: Specification) -> None:
    state.update(season=chosen)


def fit_of(chosen: Specification) -> MultilevelFit:
    with progress() as report:
        return season_report.fit_of(state.require_data(), chosen, progress=report)


def fit() -> MultilevelFit:
    """The current model's fit. A slow one waits for a button, and the page stops until then."""
    data, chosen = state.require_data(), model()
    if season_report.is_fitted(data, chosen) or not is_slow(data.table, chosen):
        return fit_of(chosen)
    slot = st.empty()
    with slot.container():
        st.info("This is a large model, so it waits until you have finished choosing.")
        if not st.button("Fit the model", type="primary"):
            st.stop()
    with slot, st.spinner("Fitting the model", show_time=True):
        return fit_of(chosen)


def cure_button(label: str, cured: Specification | None, key: str) -> None:
    if cured is not None:
        st.button(plain(label), key=key, on_click=use, args=(cured,), icon=":material/healing:")


def show_cautions(fitted: MultilevelFit, grave: bool | None = None) -> None:
    """All the cautions, or only those that are `grave`, or only those that are not."""
    found = [
        c for c in cache.remember(("cautions", fitted.model), lambda: cautions(fitted)) if grave in (None, c.grave)
    ]
    if found:
        st.warning("  \n".join(plain(caution.text) for caution in found), icon=":material/warning:")
    for caution in found:
        cure_button(caution.cure, caution.cured, f"cure_{caution.cure}")
