"""Put the cards in order, say what they mean, and send or keep the result."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from modelling.debrief.analysis import Analysis
from modelling.debrief.results import saved_file, script_bundle, workbook
from pages.shared import cards, navigation, saved, state, tab

navigation.page()
st.title("Debrief", anchor=False)
st.html(Path(__file__).parent / "shared" / "cards.css")

analysis, latest = state.current(), state.latest()
if not analysis.cards:
    state.require_data()


def download(label: str, build: Callable[[Analysis], str | bytes], suffix: str, offered: object, tip: str) -> None:
    st.download_button(
        label,
        lambda: build(latest()),
        analysis.file_stem + suffix,
        help=tip,
        icon=":material/download:",
        on_click="ignore",
        disabled=not offered,
    )


with st.container(horizontal=True):
    if st.button("Present", type="primary", icon=":material/slideshow:", disabled=not analysis.cards):
        st.switch_page("pages/present.py")
    download(
        "Export debrief",
        Analysis.debrief_html,
        ".html",
        analysis.cards,
        "For the coach: one file that opens anywhere, even on a phone with no network. It holds only the cards.",
    )
    download("PowerPoint", Analysis.debrief_slides, ".pptx", analysis.cards, "A slide a card, with text to edit.")
    download("Workbook", workbook, ".xlsx", analysis.data, "Every result table, for Excel.")
    download("Python script", script_bundle, ".zip", analysis.data, "Refits the models. It comes with all the data.")
    download("Save analysis", saved_file, ".formline", True, "Data, models and cards, to open on another machine.")

if analysis.cards:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tab.typed_field(
            st.text_input,
            "Title",
            "title",
            read=lambda: state.current().title,
            save=lambda text: state.update(title=text),
            placeholder=analysis.name,
        )
        st.button("Remove all cards", key="remove_all", on_click=cards.remove)
    tab.acknowledge(["title"])
    with st.container():
        cards.offer_update()
    for position, card in enumerate(analysis.cards):
        cards.offer_undo(position)
        cards.editor(card, position, len(analysis.cards))
else:
    st.info("No cards yet. Press “Add to debrief” under any chart, or “Draft a debrief” to get a whole set.")
    label, page = navigation.next_steps(state.require_data().roles)[0]
    st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")
cards.offer_undo(len(analysis.cards))

if analysis_id := state.saved_id():
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Your work is saved as you go. This page's address reopens it, for anyone whom you give it to.")
        saved.delete_button(analysis_id, "Delete this analysis")
