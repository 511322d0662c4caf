"""The list of pages."""

from pathlib import Path

import streamlit as st

_ROOT = Path(__file__).parents[2]
_PAGES = {
    "Start": [
        ("data", "Data", "upload_file"),
        ("prepare", "Prepare", "tune"),
    ],
    "Seasons": [
        ("levels", "Levels", "account_tree"),
        ("season_trajectories", "Season trajectories", "show_chart"),
        ("teams", "Teams", "groups"),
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
    st.session_state["formline_menu"] = True
    sections = {
        section: [
            st.Page(_ROOT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:", url_path=name)
            for name, title, icon in pages
            if (_ROOT / "pages" / f"{name}.py").exists()
        ]
        for section, pages in _PAGES.items()
    }
    return st.navigation(sections, expanded=True)


def page() -> None:
    """Every page's first call.

    Until a server has drawn a menu, Streamlit runs a linked page on its own, without app.py.
    Drawing one and starting again puts the page in its frame.
    """
    if "formline_menu" not in st.session_state:
        menu()
        st.rerun()
