"""This tab's analysis. Pages read it with `current` and change it only through this module."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from modelling.debrief.analysis import Analysis
from modelling.findings import Finding

if TYPE_CHECKING:
    from modelling.tables.dataset import Dataset

SAMPLES = {"football": "Football seasons", "sprint": "Match sprints", "lanes": "Six-lane races"}


@dataclass
class _Tab:
    analysis: Analysis = field(default_factory=Analysis)
    opened: int = 0  # how many analyses this tab has held


def _tab() -> _Tab:
    return st.session_state.setdefault("formline_tab", _Tab())


def current() -> Analysis:
    return _tab().analysis


def update(**changes: Any) -> None:
    """Change fields of the analysis, and save it."""
    _tab().analysis = replace(current(), **changes)


def start(dataset: Dataset) -> None:
    """Begin a new analysis with fresh choices. The cards come along, and the earlier analysis stays saved."""
    tab = _tab()
    tab.analysis = Analysis(dataset, title=tab.analysis.title, cards=tab.analysis.cards)
    tab.opened += 1


def start_sample(name: str) -> None:
    from modelling.samples import load_sample

    start(load_sample(name))


def add_to_debrief(findings: Iterable[Finding]) -> None:
    update(cards=current().with_findings(findings).cards)


def key(name: str) -> str:
    """A key for a widget that holds its own value, so that the value does not follow into another analysis."""
    return f"{name}_{_tab().opened}"


def require_data() -> Dataset:
    """The analysis's data. If there is none, the page says how to get some and stops."""
    data = current().data
    if data is None:
        st.info("This page needs data, and none is loaded yet.")
        st.page_link("pages/data.py", label="Load your own files", icon=":material/upload_file:")
        st.caption("Or try it on a simulated sample:")
        with st.container(horizontal=True):
            for name, label in SAMPLES.items():
                st.button(label, key=f"sample_{name}", on_click=start_sample, args=(name,))
        st.stop()
    return data


def follow_address() -> None:
    """Load the sample that the address names."""
    if "sample" in st.query_params:
        start_sample(st.query_params.pop("sample"))
