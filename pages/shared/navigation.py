"""The list of pages."""

import runpy
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

_ROOT = Path(__file__).parents[2]
_framed = ContextVar("framed", default=False)
_PAGES = {
    "Start": [
        ("data", "Data", "upload_file"),
        ("prepare", "Prepare", "tune"),
        ("explore", "Explore", "scatter_plot"),
    ],
    "Seasons": [
        ("levels", "Levels", "account_tree"),
        ("season_trajectories", "Season trajectories", "show_chart"),
        ("teams", "Teams", "groups"),
        ("athletes", "Athletes", "directions_run"),
        ("effects", "Effects", "straighten"),
        ("checks", "Checks", "fact_check"),
        ("compare_models", "Compare models", "compare_arrows"),
    ],
    "Races": [
        ("race_stages", "Race stages", "flag"),
        ("win_probability", "Win probability", "timeline"),
        ("competitors", "Competitors", "sprint"),
        ("race_models", "Race models", "functions"),
    ],
    "Debrief": [
        ("debrief", "Debrief", "auto_stories"),
        ("present", "Present", "slideshow"),
    ],
}


def menu() -> st.Page:
    """Draw the menu, and return the page that the address asks for."""
    sections = {
        section: [
            st.Page(_ROOT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:", url_path=name)
            for name, title, icon in pages
            if (_ROOT / "pages" / f"{name}.py").exists()
        ]
        for section, pages in _PAGES.items()
    }
    return st.navigation(sections, expanded=True)


def run(chosen: st.Page) -> None:
    """Run a page from its frame."""
    outside = _framed.set(True)
    try:
        chosen.run()
    finally:
        _framed.reset(outside)


def page() -> None:
    """Every page's first call.

    Until a server has drawn a menu, Streamlit runs a linked page on its own, without app.py.
    Such a page hands over to app.py, which runs it again inside the frame.
    """
    if not _framed.get():
        runpy.run_path(str(_ROOT / "app.py"))
        st.stop()
