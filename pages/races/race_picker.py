"""Choosing a race: by searching the table's, or one that was typed in or uploaded."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from modelling.races import new_race
from modelling.races.analysed_races import AnalysedRaces
from modelling.races.entries import Entries
from modelling.races.finder import RaceFinder
from modelling.tables.export import csv_bytes
from modelling.tables.files import SUFFIXES
from modelling.tables.reading import read_table
from pages.shared import state
from pages.shared.cache import remember
from pages.shared.widgets import bound, choose, plain, set_view

NEW = "New race (typed or uploaded)"
SEARCH_FROM = 20
_MOST_OFFERED = 100


def pick(entries: Entries, search: DeltaGenerator | None, default: str, label: str = "Race", new: bool = False) -> str:
    """A race's name or, if a `new` one is on offer and chosen, `NEW`. The search box goes in `search`."""
    view, races = state.current().view, entries.races
    text = str(view.get("race_search") or "") if search else ""
    if search:
        with search:
            hint = "Year, event, name…"
            bound(st.text_input, "Find a race", "race_search", text, _search, placeholder=hint)
    if text.strip():
        found = remember(("race finder", entries.sheet), lambda: RaceFinder(entries), large=True).find(text)
        if not found and search:
            search.caption(plain(f"No race matches “{text}”."))
        races = found or races
    offered = races[:_MOST_OFFERED]
    held = str(view.get("race"))
    if held not in offered and held in races:
        offered = [held, *offered]
    if len(races) > _MOST_OFFERED:
        label = f"{label} (latest {_MOST_OFFERED} of {len(races):,})"
    if not new:
        return choose(label, offered, "race", default)

    def save(name: str) -> None:
        if name == NEW:
            set_view(race_is_new=True)
        else:
            set_view(race=name, race_is_new=False)

    chosen = NEW if view.get("race_is_new") else next(name for name in (held, default, offered[0]) if name in offered)
    return str(bound(st.selectbox, label, "view_race_or_new", chosen, save, options=[NEW, *offered]))


def _search(text: str) -> None:
    set_view(race_search=text, race_is_new=False)


def _line_up(analysed: AnalysedRaces) -> str:
    held = state.current().view.get("race")
    return str(held) if held in analysed.races else analysed.featured


def has_new() -> bool:
    return any(
        name.startswith("typed_") or name == "race_uploaded" for name, kept in state.current().view.items() if kept
    )


def _uploaded(analysed: AnalysedRaces) -> Entries | None:
    text = state.current().view.get("race_uploaded")
    if not isinstance(text, str):
        return None
    return remember(("new races", analysed.specification, text), lambda: analysed.new_races(new_race.from_text(text)))


def new_entries(analysed: AnalysedRaces) -> Entries:
    """The uploaded race or, without one, what has been typed on the line-up of the chosen race."""
    if (uploaded := _uploaded(analysed)) is not None:
        names = uploaded.races
        return uploaded.of_race(choose("Uploaded race", names, "new_race") if len(names) > 1 else names[0])
    line_up = analysed.entries.of_race(_line_up(analysed))
    blank, text = new_race.blank_race(analysed, line_up), state.current().view.get(f"typed_{_line_up(analysed)}")

    def read() -> Entries:
        sheet = new_race.typed_sheet(blank, text) if isinstance(text, str) else blank
        typed = analysed.new_races(sheet, length=line_up.about["length"].iloc[0])
        return typed.of_race(typed.races[0])

    return remember(("new races", analysed.specification, _line_up(analysed), str(text)), read)


def edit_new(analysed: AnalysedRaces, name: str, actions: DeltaGenerator) -> None:
    """The sheet to type in, and the upload. Both are saved with the analysis, and every view then shows that race."""
    blank = new_race.blank_race(analysed, analysed.entries.of_race(name))
    actions.download_button(
        "Blank sheet", lambda: csv_bytes(blank), "new-race.csv", icon=":material/download:", on_click="ignore"
    )
    st.caption("Type in the race as far as it has gone, or upload it. The model is not refitted.")
    typed, upload = st.columns([7, 3])
    key = state.key("race_upload")
    file = upload.file_uploader("Upload a race", type=list(SUFFIXES), label_visibility="collapsed", key=key)
    if file and st.session_state.get(f"{key}_read") != file.file_id:
        data = state.require_data()
        day_first = data.reading.day_first
        if day_first is None:
            day_first = new_race.day_comes_first(source.content for source in data.files)
        text = new_race.as_text(read_table(file, day_first=day_first, decimal=data.reading.decimal))
        analysed.new_races(new_race.from_text(text))  # one that cannot be read is refused before it is kept
        st.session_state[f"{key}_read"] = file.file_id
        set_view(race_uploaded=text, race_is_new=True)
    with typed:
        if uploaded := state.current().view.get("race_uploaded"):
            st.dataframe(new_race.from_text(str(uploaded)), hide_index=True, height=250, placeholder="")
            st.button("Type a race instead", on_click=lambda: set_view(race_uploaded=None))
        else:
            _type_in(blank, name)


def _type_in(blank: pd.DataFrame, name: str) -> None:
    held, key = f"typed_{name}", state.key(f"{name}_{list(blank)}")
    saved = state.current().view.get(held)
    if key not in st.session_state:
        st.session_state[f"{key}_opened"] = new_race.typed_sheet(blank, saved) if isinstance(saved, str) else blank
    opened = st.session_state[f"{key}_opened"]
    text = new_race.as_text(st.data_editor(opened, hide_index=True, num_rows="dynamic", placeholder="", key=key))
    if text != (saved or new_race.as_text(blank)):
        set_view(**{held: text}, race=name, race_is_new=True)
