"""The race pages' reading and fits, each computed once, and what a page says where there are none."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn, TypeVar

import streamlit as st

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.races import editing
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.entries import Entries
from modelling.races.race_reading import TwoReadings
from modelling.races.specification import RaceSpecification
from modelling.races.whole_race import TooFewRaces
from modelling.reports import race_report
from pages.shared import needs, progress, state
from pages.shared.widgets import plain

Result = TypeVar("Result")


def specification() -> RaceSpecification:
    return race_report.specification(state.current())


def slow(job: Callable[..., Result]) -> Result:
    """One of `race_report`'s results for this analysis, which may take a while."""
    analysis: Analysis = state.current()
    with progress.doing("Learning from the races") as report:
        return job(analysis, progress=report)


def ask(question: TwoReadings) -> None:
    def answer(value: bool) -> None:
        state.update(race=editing.with_sheet(state.require_data().table, specification(), **{question.field: value}))

    st.info(plain(question.question), icon=":material/help:")
    with st.container(horizontal=True):
        for value, label in question.answers.items():
            st.button(label, on_click=partial(answer, value))


def _stop(error: InputError) -> NoReturn:
    st.error(plain(error))
    st.page_link("pages/race_stages.py", label="Set up the races", icon=":material/flag:")
    st.stop()


def require_entries() -> Entries:
    """The races as read. If they cannot be, the page asks or says why, offers the way on, and stops."""
    if state.current().race is None:
        needs.require("races")
    state.require_data()
    try:
        with progress.doing("Reading the races"):
            return race_report.entries(state.current())
    except TwoReadings as question:
        ask(question)
        st.stop()
    except InputError as error:
        _stop(error)


def fit_or_reason() -> AnalysedRaces | TooFewRaces:
    """The fit or, where the races are too few for one, what to say of that. Any other failure stops the page."""
    require_entries()
    try:
        return slow(race_report.fitted)
    except TooFewRaces as reason:
        return reason
    except InputError as error:
        _stop(error)


def show_notes(analysed: AnalysedRaces) -> None:
    for note in analysed.notes:
        st.caption(f":material/info: {plain(note)}")
