"""What a page needs of the data before it can draw anything."""

from typing import Literal

import streamlit as st

from modelling.roles.description import described
from modelling.roles.meaning import Doubt, Roles
from modelling.tables.dataset import Dataset
from pages.roles.roles_form import RolesForm
from pages.shared import state
from pages.shared.widgets import plain

Kind = Literal["table", "league", "matches", "athletes", "races"]

_NEEDS = {
    "league": "This page needs matches: two sides, and both their scores.",
    "matches": "This page needs matches: two sides, and both their scores.",
    "athletes": "This page needs an athlete, a date or season, and a result in each row.",
    "races": "This page needs races with split times or stages, or matches with both sides' scores.",
}


def require(kind: Kind = "table") -> Dataset:
    """The data, if their roles are settled and suit `kind`. Otherwise the page asks, and stops."""
    data = state.require_data()
    roles = data.roles
    if doubt := _first_doubt(roles, kind):
        RolesForm(data).ask(doubt)
        st.stop()
    suits = {
        "table": True,
        "league": roles.has_matches,
        "matches": roles.has_matches,
        "athletes": roles.has_athletes,
        "races": roles.has_races,
    }
    if not suits[kind]:
        st.info(f"{_NEEDS[kind]} If your table has them, point at the columns here.")
        st.write(plain(described(roles)))
        RolesForm(data).draw()
        st.page_link("pages/data.py", label="Or load other data", icon=":material/upload_file:")
        st.stop()
    return data


def _first_doubt(roles: Roles, kind: Kind) -> Doubt | None:
    """A model of the user's own says what it describes. Only Athletes needs a direction, and only Teams the points."""
    doubts = roles.doubts
    if kind == "table" and state.current().season is not None:
        return None
    if kind in ("league", "matches", "races") and roles.row == "result":
        return None  # these doubts are about an athlete's results, which the page cannot use
    if kind != "league":
        doubts = tuple(doubt for doubt in doubts if doubt.role != "league_points")
    if kind != "athletes":
        doubts = tuple(doubt for doubt in doubts if not doubt.role.startswith("measure:"))
    return doubts[0] if doubts else None
