"""Opening a saved analysis: from a file, or from those saved automatically on this machine."""

import streamlit as st

from modelling.errors import InputError
from modelling.saving import store
from modelling.saving.archive import open_analysis
from pages.shared import private_link, state
from pages.shared.widgets import plain

_LISTED = 5


def offer() -> None:
    """An uploader for .formline files and, for a browser that came by the private link, the recent analyses."""
    file = st.file_uploader("Open a saved analysis", type="formline", key=state.key("analysis_file"))
    try:
        if file:
            state.adopt(open_analysis(file))
            _resume()
        if private_link.admitted():
            _recent()
        elif not private_link.hosted():
            st.caption("To list your recent analyses, open the private link that Formline printed in its terminal.")
    except InputError as error:
        st.error(plain(error))


def delete_button(analysis_id: str, label: str = "Delete") -> None:
    with st.popover(label, type="tertiary", key=f"ask_{analysis_id}"):
        st.write("Its saved data, choices and cards go for good.")
        st.button("Delete for good", key=f"delete_{analysis_id}", on_click=_delete, args=(analysis_id,))
        if refusal := st.session_state.pop(f"undeleted_{analysis_id}", None):
            st.error(plain(refusal))


def _delete(analysis_id: str) -> None:
    try:
        state.delete(analysis_id)
    except InputError as error:
        st.session_state[f"undeleted_{analysis_id}"] = str(error)


def _recent() -> None:
    most = st.session_state.get("recent_listed", _LISTED)
    entries = store.recent(most + 1)
    if entries:
        st.subheader("Recent analyses", anchor=False)
    for entry in entries[:most]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(entry.name)}**  \n:gray[{plain(entry.summary)}]", width="stretch")
            if st.button("Reopen", key=f"reopen_{entry.id}"):
                state.reopen(entry.id)
                _resume()
            delete_button(entry.id)
    if len(entries) > most:
        st.button("Show older", type="tertiary", on_click=lambda: st.session_state.update(recent_listed=most + 20))


def _resume() -> None:
    if state.current().cards:
        st.switch_page("pages/debrief.py")
    st.rerun()
