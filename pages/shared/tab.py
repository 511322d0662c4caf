"""The Python side of tab.js, which keeps the private key, the analysis in every link, and text being typed."""

import json
from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shared.private_link import COOKIE

_UNSEEN = "<style>.stElementContainer:has(.formline-tab, [data-received]) { display: none }</style>"


def attend(private_key: str, analysis_id: str) -> None:
    marker = f'<i class="formline-tab" data-cookie="{COOKIE}" data-key="{private_key}" data-analysis="{analysis_id}">'
    st.html(f"{marker}</i>{_UNSEEN}<script>{_script()}</script>", unsafe_allow_javascript=True)


def typed_field(
    widget: Callable[..., Any], label: str, key: str, read: Callable[[], str], save: Callable[[str], None], **more: Any
) -> str:
    """A text box for the value that `read` gives. Returns the text in it, which `save` is free to tidy or refuse.

    The box is written to only when the value has changed elsewhere, so that it never fights the person typing.
    Pass its key to `acknowledge`, and it is saved at each pause.
    """
    known = st.session_state.setdefault("typed_values", {})

    def changed() -> None:
        save(st.session_state[key])
        known[key] = read()

    if key not in st.session_state or known.get(key) != read():
        st.session_state[key] = known[key] = read()
    return str(widget(label, key=key, on_change=changed, **more))


def acknowledge(keys: Iterable[str]) -> None:
    """Tell the browser what text the server has from these fields."""
    received = json.dumps({key: st.session_state[key] for key in keys})
    # The sanitiser drops an attribute that holds markup, so JSON's own escapes hide it.
    hidden = received.replace("<", "\\u003c").replace(">", "\\u003e")
    st.html(f'<i data-received="{escape(hidden)}"></i>')


@cache
def _script() -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("tab.js", "keyboard.js"))
