"""The ways to bring data in. Whatever goes wrong, the data that was loaded stays loaded."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from modelling.errors import InputError
from modelling.tables import download
from modelling.tables.dataset import Dataset
from modelling.tables.files import SUFFIXES
from modelling.tables.football_files import LEAGUES
from modelling.tables.preparation import Ambiguous
from modelling.tables.reading import dataset_of
from modelling.tables.templates import TEMPLATES
from pages.shared import state
from pages.shared.widgets import plain, progress


def offer() -> None:
    _upload()
    left, right = st.columns(2)
    with left.expander("Download league seasons from football-data.co.uk", icon=":material/cloud_download:"):
        _download()
    with right.expander("Start from a blank template", icon=":material/table:"):
        for name, template in TEMPLATES.items():
            file = f"{name}_template.csv"
            st.download_button(template.title, template.content, file, icon=":material/download:", on_click="ignore")
            st.caption(plain(template.advice))


def attempt(data: Dataset, then: Callable[[Dataset], None], key: str, **changes: Any) -> None:
    """Hand the changed data to `then` and run the page again; or else say what is wrong, or ask what is meant."""
    answers = st.session_state.setdefault(f"answers_{key}", {})
    try:
        with st.spinner("Reading"):
            ready = data.prepared(**{**changes, **answers})
    except Ambiguous as doubt:
        st.warning(plain(doubt.question), icon=":material/help:")
        with st.container(horizontal=True):
            for words, answer in doubt.answers.items():
                st.button(plain(words), key=f"answer_{key}_{words}", on_click=answers.update, args=(answer,))
    except InputError as error:
        answers.clear()
        st.error(plain(error))
    else:
        answers.clear()
        then(ready)
        if not changes:  # new files, whose receipt may be out of sight at the top of the page
            st.toast(f"Loaded {plain(ready.receipt.headline)}.")
        st.rerun()


def change(**changes: Any) -> None:
    """Change the preparation of the loaded data, keeping the choices made on other pages."""
    data = state.require_data()

    def keep(ready: Dataset) -> None:
        same_rows = ready.preparation.per == data.preparation.per
        state.update(data=ready, season=state.current().season if same_rows else None)

    attempt(data, keep, "_".join(changes), **changes)


def _upload() -> None:
    held = state.current().data
    adding = held and not held.simulated and st.toggle("Add to the files already loaded", key=state.key("adding"))
    files = st.file_uploader(
        "Results or split times as CSV, Excel, OpenDocument, Parquet or zip. Several files are stacked into one table.",
        type=list(SUFFIXES),
        accept_multiple_files=True,
        key=state.key("upload"),
    )
    key = "_".join(file.file_id for file in files)
    if files and held and adding:
        more = replace(dataset_of([*held.files, *files]), preparation=held.preparation)
        attempt(more, lambda ready: state.adopt(replace(state.current(), data=ready)), key)
    elif files:
        attempt(dataset_of(files), state.start, key)


def _download() -> None:
    on_offer = download.seasons_on_offer()
    leagues = st.multiselect("Leagues", list(LEAGUES.values()), download.PAPER_LEAGUES)
    first, last = st.select_slider("Seasons", on_offer, (download.PAPER_SEASONS[0], download.PAPER_SEASONS[-1]))
    st.caption("This starts as the football paper's twenty files. The site is contacted only when you click.")
    if st.button("Download and load", key="download_football"):
        try:
            with progress() as report:
                data = download.download(leagues, [season for season in on_offer if first <= season <= last], report)
        except InputError as error:
            st.error(plain(error))
        else:
            attempt(data, state.start, "download")
