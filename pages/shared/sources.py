"""The ways to bring data in and to change it. Whatever goes wrong, the data that was loaded stays loaded."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from modelling.errors import InputError
from modelling.tables import download
from modelling.tables.dataset import Dataset
from modelling.tables.files import SUFFIXES
from modelling.tables.football_files import LEAGUES
from modelling.tables.more_files import with_files
from modelling.tables.options import Ambiguous
from modelling.tables.reading import dataset_of, source_files
from modelling.tables.templates import TEMPLATES
from pages.shared import progress, state
from pages.shared.widgets import plain

_ADDING = "Your steps, meanings and models stay. A newer copy of a file takes the older one's place."


class _Trouble(NamedTuple):
    """A change that could not be made, and the way to try it again with an answer."""

    place: str
    error: InputError
    retry: Callable[..., None]


def offer() -> None:
    _upload()
    left, right = st.columns(2)
    with left.expander("Download league seasons from football-data.co.uk", icon=":material/cloud_download:"):
        _download()
    with right.expander("Start from a blank template", icon=":material/table:"):
        for name, template in TEMPLATES.items():
            file = f"{name}_template.csv"
            st.download_button(template.title, template.csv, file, icon=":material/download:", on_click="ignore")
            st.caption(plain(template.advice))


def attempt(place: str, make: Callable[..., Dataset], then: Callable[[Dataset], None], **answers: Any) -> None:
    """Hand what `make` gives to `then`. If it gives nothing, `show_trouble(place)` says why or asks what is meant."""
    st.session_state.pop("trouble", None)
    try:
        ready = make(**answers)
    except InputError as error:
        st.session_state["trouble"] = _Trouble(place, error, partial(attempt, place, make, then, **answers))
    else:
        then(ready)


def show_trouble(place: str) -> None:
    trouble = st.session_state.get("trouble")
    if trouble is None or trouble.place != place:
        return
    del st.session_state["trouble"]
    if not isinstance(trouble.error, Ambiguous):
        st.error(plain(trouble.error))
        return
    st.warning(plain(trouble.error.question), icon=":material/help:")
    with st.container(horizontal=True):
        for words, answer in trouble.error.answers.items():
            st.button(plain(words), key=f"answer_{words}", on_click=trouble.retry, kwargs=answer)


def change(place: str, **changes: Any) -> None:
    """Change the loaded data's steps or reading choices, as `Dataset.changed` takes them."""
    attempt(place, partial(state.require_data().changed, **changes), keep)


def keep(data: Dataset) -> None:
    """Carry on with this data. The models stay, unless a row is now something else."""
    before = state.require_data()
    if data.main == before.main and data.reshaping == before.reshaping:
        state.update(data=data)
    else:
        state.update(data=data, season=None, race=None)


def _upload() -> None:
    held = state.current().data
    can_add = held is not None and not held.simulated
    adding = can_add and st.toggle("Add to the files already loaded", key=state.key("adding"), help=_ADDING)
    for sentence in st.session_state.pop("replacements", ()):
        st.info(plain(sentence))
    show_trouble("upload")
    drops = st.session_state.setdefault("drops", 0)
    files = st.file_uploader(
        "Results as CSV, Excel, OpenDocument, Parquet or zip. Files of one kind are stacked, and others kept apart.",
        type=list(SUFFIXES),
        accept_multiple_files=True,
        key=f"upload_{drops}",
    )
    if not files:
        return
    st.session_state["drops"] += 1  # a new key empties the box, so that a refused file is not tried again
    with progress.doing("Reading"):
        if held and adding:
            attempt("upload", partial(_with_more, held, files), partial(_loaded, keep))
        else:
            attempt("upload", partial(dataset_of, files), partial(_loaded, state.start))
    st.rerun()


def _with_more(held: Dataset, files: list[Any], **answers: Any) -> Dataset:
    data, replacements = with_files(held, source_files(files), **answers)
    st.session_state["replacements"] = replacements
    return data


def _loaded(then: Callable[[Dataset], None], data: Dataset) -> None:
    then(data)
    st.toast(f"Loaded {plain(data.receipt.headline)}.")  # the receipt may be out of sight at the top of the page


def _download() -> None:
    on_offer = download.seasons_on_offer()
    leagues = st.multiselect("Leagues", list(LEAGUES.values()), download.PAPER_LEAGUES)
    first, last = st.select_slider("Seasons", on_offer, (download.PAPER_SEASONS[0], download.PAPER_SEASONS[-1]))
    st.caption("This starts as the football paper's twenty files. The site is contacted only when you click.")
    if st.button("Download and load", key="download_football"):
        try:
            with progress.doing("Downloading") as report:
                data = download.download(leagues, [season for season in on_offer if first <= season <= last], report)
        except InputError as error:
            st.error(plain(error))
        else:
            _loaded(state.start, data)
            st.rerun()
