"""This tab's analysis. Pages read it with `current` and change it only through this module, which saves it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from modelling.debrief.analysis import Analysis
from modelling.findings import Finding
from modelling.reports.settling import settled_so_far
from modelling.samples import SAMPLES, load_sample
from modelling.saving import store
from modelling.saving.working_copy import Change, WorkingCopy
from modelling.tables.dataset import Dataset
from pages.shared import private_link
from pages.shared.tab import attend


@dataclass
class _Tab:
    copy: WorkingCopy = field(default_factory=lambda: WorkingCopy(Analysis(), None, settled_so_far))
    opened: int = 0  # how many analyses this tab has held
    followed: set[str] = field(default_factory=set)  # what the address has asked for already

    @property
    def analysis(self) -> Analysis:
        return self.copy.analysis


def _tab() -> _Tab:
    return st.session_state.setdefault("formline_tab", _Tab())


def current() -> Analysis:
    return _tab().analysis


def latest() -> Callable[[], Analysis]:
    """`current` for a download, which is built later on a thread that cannot see the session."""
    tab = _tab()
    return lambda: tab.analysis


def edit(change: Change) -> None:
    """Replace the analysis with what `change` makes of it, and save that."""
    copy = _tab().copy
    before = copy.id
    copy.edit(change)
    if copy.failure:
        st.toast("This change could not be saved automatically.")
    elif before and copy.id != before:
        st.toast("Another tab changed the same thing, so this tab carries on with its own copy.", duration="long")
    _show_address()


@contextmanager
def settling() -> Iterator[None]:
    """Around a page. However it ends, any model that it had suggested is saved with the analysis."""
    tab = _tab()  # a page that has stopped can no longer reach the session
    try:
        yield
    finally:
        tab.copy.save_suggestions()


def update(**changes: Any) -> None:
    """Change fields of the analysis, and save it."""
    edit(lambda analysis: replace(analysis, **changes))


def add_to_debrief(findings: Iterable[Finding]) -> None:
    found = list(findings)
    edit(lambda analysis: analysis.with_findings(found))


def adopt(analysis: Analysis) -> None:
    """Work on this analysis from now on, under a new id. The earlier one stays saved."""
    _hold(analysis, None)
    update()


def start(dataset: Dataset) -> None:
    """Begin a new analysis with fresh choices. The cards come along."""
    adopt(Analysis(dataset, title=current().title, cards=current().cards))


def start_sample(name: str) -> None:
    start(load_sample(name))


def reopen(analysis_id: str) -> None:
    _hold(*store.load(analysis_id))


def delete(analysis_id: str) -> None:
    """Delete a saved analysis, and close it if this tab holds it."""
    store.delete(analysis_id)
    if analysis_id == saved_id():
        _hold(Analysis(), None)


def saved_id() -> str | None:
    return _tab().copy.id


def save_failure() -> str:
    """Why the last automatic save failed, if it did."""
    return _tab().copy.failure


def key(name: str) -> str:
    """A key for a widget that holds its own value, so that the value does not follow into another analysis."""
    return f"{name}_{_tab().opened}"


def require_data() -> Dataset:
    """The analysis's data. If there is none, the page says how to get some and stops."""
    data = current().data
    if data is None:
        st.info("This page needs data, and none is loaded yet.")
        st.page_link("pages/data.py", label="Load your own files", icon=":material/upload_file:")
        st.caption("Or try it on a sample:")
        with st.container(horizontal=True):
            for name, label in SAMPLES.items():
                st.button(label, key=f"sample_{name}", on_click=start_sample, args=(name,))
        st.stop()
    return data


def is_opening() -> bool:
    """Whether this is a new tab whose address names a sample or a saved analysis."""
    return "formline_tab" not in st.session_state and not {"sample", "analysis"}.isdisjoint(st.query_params)


def follow_address() -> None:
    """Open what the address names, take in what other tabs have changed, and keep the analysis's id in the address.

    Each request is followed once, so that the browser's Back button changes the page but never the work.
    """
    tab, analysis_id, sample = _tab(), st.query_params.get("analysis"), st.query_params.get("sample")
    private_key = private_link.follow()
    try:
        if analysis_id and not tab.opened and not tab.copy.id:
            reopen(analysis_id)
        if sample and sample not in tab.followed:
            start_sample(sample)
        tab.copy.catch_up()
    finally:
        if sample:
            tab.followed.add(sample)
        _show_address()
        attend(private_key, saved_id() or "")


def _hold(analysis: Analysis, saved: store.Revision | None) -> None:
    tab = _tab()
    tab.copy = WorkingCopy(analysis, saved, settled_so_far)
    tab.opened += 1
    if saved:
        _show_address()


def _show_address() -> None:
    analysis_id = saved_id()
    address = {"analysis": analysis_id} if analysis_id else {}
    if st.query_params.to_dict() != address:
        st.query_params.from_dict(address)
