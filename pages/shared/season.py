"""The multilevel model that several pages share: its specification, its fit and its cautions."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import streamlit as st

from modelling.errors import InputError
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.specification import Specification
from modelling.reports import season_report
from modelling.seasons.cautions import cautions, way_out
from modelling.seasons.choices import is_slow
from modelling.seasons.study import Study
from modelling.seasons.verdicts import Cure
from pages.shared import cache, progress, state
from pages.shared.widgets import plain

Result = TypeVar("Result")


def model() -> Specification:
    state.require_data()
    return season_report.model_of(state.current())


def use(chosen: Specification | None) -> None:
    """None goes back to the model that the table suggests."""
    state.update(season=chosen)


def remember(name: Hashable, compute: Callable[[], Result]) -> Result:
    """A result that depends only on the data, the current model and `name`."""
    return cache.remember((model(), name), compute)


def waits() -> bool:
    """Whether the current model is large enough for its fits to wait for a button."""
    return remember("slow", lambda: is_slow(state.require_data().table, model()))


def study() -> Study:
    """The current model's fit with its roles. The page stops while it waits for a button, or if it is refused."""
    data, chosen, slot = state.require_data(), model(), st.empty()
    # The suggested model is fitted unasked, as nobody is in the middle of choosing it.
    if not season_report.is_fitted(data, chosen) and state.current().season is not None and waits():
        with slot.container():
            st.info("This is a large model, so it waits until you have finished choosing.")
            if not st.button("Fit the model", type="primary"):
                st.stop()
        slot.empty()
    try:
        with progress.doing("Fitting the model") as report:
            return season_report.study_of(data, chosen, progress=report)
    except InputError as error:
        _refuse(error)
        st.stop()


def fit() -> MultilevelFit:
    return study().fit


def _refuse(error: InputError) -> None:
    data = state.require_data()
    st.error(plain(f"The model cannot be fitted to these rows. {error}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        if cure := way_out(data.table, data.roles, model()):
            cure_button(cure, key="way_out")
        if state.current().season is not None:
            st.button("Use the suggested model", on_click=use, args=(None,))
        change_link()


def change_link() -> None:
    st.page_link("pages/levels.py", label="Change the model", icon=":material/account_tree:")


def cure_button(cure: Cure, key: str) -> None:
    st.button(plain(cure.label), key=key, on_click=use, args=(cure.model,), icon=":material/healing:")


def show_cautions(fitted: Study, grave: bool | None = None) -> None:
    """All the cautions, or only those that are `grave`, or only those that are not."""
    found = [caution for caution in remember("cautions", lambda: cautions(fitted)) if grave in (None, caution.grave)]
    if found:
        st.warning("  \n".join(plain(caution.text) for caution in found), icon=":material/warning:")
    for caution in found:
        if caution.cure:
            cure_button(caution.cure, key=f"cure_{caution.cure.label}")
