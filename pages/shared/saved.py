"""Opening a saved analysis: from a file, or from those saved automatically on this machine."""

from urllib.parse import urlsplit

import streamlit as st

from modelling.errors import InputError
from modelling.saving import store
from modelling.saving.archive import open_analysis
from pages.shared import state
from pages.shared.widgets import plain

_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")
_LISTED = 5


def offer() -> None:
    """An uploader for .formline files and, unless the app is hosted, the recent analyses."""
    file = st.file_uploader("Open a saved analysis", type="formline", key=state.key("analysis_file"))
    try:
        if file:
            state.adopt(open_analysis(file))
            _resume()
        if _serves_this_machine_alone():
            _recent()
    except InputError as error:
        st.error(plain(error))


def delete_button(analysis_id: str, label: str = "Delete") -> None:
    with st.popover(label, type="tertiary", key=f"ask_{analysis_id}"):
        st.write("Its saved data, choices and cards go for good.")
        st.button("Delete for good", key=f"delete_{analysis_id}", on_click=state.delete, args=(analysis_id,))


def _serves_this_machine_alone() -> bool:
    """Whether the app is set to answer only this machine, and this visitor came by no proxy."""
    headers, allowed = st.context.headers, st.get_option("server.allowedHosts")
    names = {st.get_option("server.address"), *allowed, urlsplit(headers.get("Origin", "//localhost")).hostname}
    return bool(allowed) and names <= _THIS_MACHINE and not any(name in headers for name in _PROXY_HEADERS)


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
