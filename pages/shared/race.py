"""The race pages' specification and fits, each computed once."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import streamlit as st

from modelling.errors import InputError
from modelling.numerics import Progress
from modelling.races import editing
from modelling.races.analysed_races import AnalysedRaces, analyse_entries
from modelling.races.entries import Entries, read_entries
from modelling.races.proposal import propose, propose_matches
from modelling.races.specification import RaceSpecification
from modelling.sequential.chain import METHODS
from pages.shared import state
from pages.shared.cache import remember
from pages.shared.widgets import plain, progress

Result = TypeVar("Result")


def specification() -> RaceSpecification:
    data = state.require_data()
    return state.current().race or remember("race proposal", lambda: propose(data.table))


def kept(key: Hashable, compute: Callable[[Progress], Result]) -> Result:
    """The result for this data and `key`, with a progress bar if it has to be computed and proves slow."""
    with progress() as report:
        return remember(("races", key), lambda: compute(report), large=True)


def entries() -> Entries:
    sheet, table = specification().sheet, state.require_data().table
    return kept(sheet, lambda report: read_entries(table, sheet, report))


def fitted(method: str | None = None) -> AnalysedRaces:
    chosen, read = replace(specification(), method=method or specification().method), entries()
    return kept(chosen, lambda report: analyse_entries(read, chosen, report))


def by_method() -> dict[str, AnalysedRaces]:
    return {method: fitted(method) for method in METHODS}


def offer_matches() -> None:
    """If the table holds matches with half-time scores, a button that sets them up as races."""
    if matches := propose_matches(state.require_data().table):
        label = "Follow each match from kick-off through half time"
        st.button(label, type="primary", icon=":material/sports_soccer:", on_click=lambda: state.update(race=matches))


def require_fit() -> AnalysedRaces:
    """The fitted races. If there are none, the page says why, offers the way there, and stops."""
    try:
        if specification().stages:
            return fitted()
        st.info("This page needs races with stages, and none could be found in this table.")
        offer_matches()
    except InputError as error:
        st.error(plain(error))
    st.page_link("pages/race_stages.py", label="Set up the race stages", icon=":material/flag:")
    st.stop()


def typed_rows(blank: pd.DataFrame, name: str) -> pd.DataFrame:
    """A sheet to type in. It is saved with the analysis, so it survives a change of page or a refresh."""
    held, key = f"typed_{name}", state.key(f"{name}_{list(blank)}")
    saved = state.current().view.get(held)
    if key not in st.session_state:
        st.session_state[f"{key}_opened"] = editing.typed_sheet(blank, saved) if isinstance(saved, str) else blank
    opened = st.session_state[f"{key}_opened"]
    typed = st.data_editor(opened, hide_index=True, num_rows="dynamic", placeholder="", key=key)
    if (text := editing.typed_text(typed)) != (saved or editing.typed_text(blank)):
        state.update(view={**state.current().view, held: text})
    return typed
