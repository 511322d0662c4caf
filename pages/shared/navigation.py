"""The menu, which leads with the pages that the loaded data support. Every page keeps its address."""

import runpy
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from modelling.roles.meaning import Roles

_ROOT = Path(__file__).parents[2]
_framed = ContextVar("framed", default=False)

PAGES = {
    "data": ("Data", "upload_file"),
    "prepare": ("Prepare", "tune"),
    "explore": ("Explore", "scatter_plot"),
    "teams": ("Teams", "groups"),
    "athletes": ("Athletes", "directions_run"),
    "win_probability": ("Win probability", "timeline"),
    "competitors": ("Competitors", "sprint"),
    "race_stages": ("Race stages", "flag"),
    "race_models": ("Race models", "functions"),
    "season_trajectories": ("Season trajectories", "show_chart"),
    "levels": ("Levels", "account_tree"),
    "effects": ("Effects", "straighten"),
    "checks": ("Checks", "fact_check"),
    "compare_models": ("Compare models", "compare_arrows"),
    "debrief": ("Debrief", "auto_stories"),
    "present": ("Present", "slideshow"),
}
_START = ["data", "prepare", "explore"]
_RACES = ["win_probability", "competitors", "race_stages", "race_models"]
_MODELS = ["season_trajectories", "levels", "effects", "checks", "compare_models"]
_DEBRIEF = ["debrief", "present"]
_WAYS_IN = ["teams", "athletes", "win_probability", "season_trajectories"]
_MOST_ENTRIES = 13


def sections(roles: Roles | None, has_model: bool) -> dict[str, list[str]]:
    """The pages to list for data with these roles, or for no data."""
    if roles is None:
        return {"Start": ["data"], "Analyses": _WAYS_IN, "Debrief": _DEBRIEF}
    listed = {"Start": _START}
    if roles.has_matches:
        listed["Matches"] = ["teams", "win_probability"] if roles.has_scores else ["teams"]
    elif roles.has_races:
        listed["Races"] = _RACES
    elif roles.has_athletes:
        listed["Results"] = ["athletes"]
    if has_model or not roles.has_races:
        listed["Models"] = _MODELS
    listed["Debrief"] = _DEBRIEF
    shown = [name for names in listed.values() for name in names]
    room = max(_MOST_ENTRIES - len(shown), 0)
    if others := [name for name in _WAYS_IN if name not in shown][:room]:
        listed["Other analyses"] = others
    return listed


def next_steps(roles: Roles) -> list[tuple[str, str]]:
    """Where to go with freshly loaded data, the likeliest first: a button's label and its page."""
    model = ("See season trajectories", "season_trajectories")
    if roles.has_scores:
        steps = [("See team form", "teams"), ("See where matches turned", "win_probability"), model]
    elif roles.has_matches:
        steps = [("See team form", "teams")]
    elif roles.has_races:
        steps = [("See win probability", "win_probability"), ("Choose the stages", "race_stages")]
    elif roles.has_athletes:
        steps = [("See an athlete's curve", "athletes"), ("Choose the model", "levels")]
    else:
        steps = [("Explore the columns", "explore"), ("Choose the model", "levels")]
    return [*steps, ("Filter, join or add columns", "prepare")]


def menu(roles: Roles | None, has_model: bool) -> st.Page:
    """Draw the menu, and return the page that the address asks for."""
    listed = sections(roles, has_model)
    pages = {section: [_page(name, listed=True) for name in names] for section, names in listed.items()}
    pages["Start"] += [_page(name, listed=False) for name in PAGES if not any(name in held for held in listed.values())]
    return st.navigation(pages, expanded=True)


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


def _page(name: str, listed: bool) -> st.Page:
    title, icon = PAGES[name]
    return st.Page(
        _ROOT / "pages" / f"{name}.py",
        title=title,
        icon=f":material/{icon}:",
        url_path=name,
        visibility="visible" if listed else "hidden",
    )
