"""Widgets whose value lives in the analysis, so that it survives a change of page or a refresh."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from modelling.errors import InputError
from modelling.wording.measures import Measure
from pages.shared import state

_MOST_OPTIONS = 3_000
_OPTIONS_FOUND = 300
_ROW_HEIGHT = 35


def plain(text: object) -> str:
    """Text that Markdown will show letter for letter."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes, icons and bare links are found after escapes are undone. A word joiner hides them.
    return re.sub(r'(\\[:@]|www)(?!\\")(?=[^\s\d])', "\\1\u2060", escaped)


def rows_table(table: pd.DataFrame, in_view: int, column_config: Mapping[str, Any]) -> None:
    """A table that is as tall as its rows, and scrolls once they are more than `in_view`."""
    height = _ROW_HEIGHT * (min(len(table), in_view) + 1) + 8
    st.dataframe(
        table, hide_index=True, column_config=dict(column_config), height=height, row_height=_ROW_HEIGHT, placeholder=""
    )


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, save: Callable[[Any], None], **more: Any
) -> Any:
    """Draw a widget that shows `value` and hands each change to `save`. Returns `value`."""

    def changed() -> None:
        try:
            save(st.session_state[key])
        except InputError as error:  # a callback runs before the frame, which would otherwise show this
            st.error(plain(error))

    st.session_state[key] = value
    widget(label, key=key, on_change=changed, **more)
    return value


def set_view(**choices: Any) -> None:
    state.update(view={**state.current().view, **choices})


def _kept(widget: Callable[..., Any], label: str, name: str, value: Any, **more: Any) -> Any:
    return bound(widget, label, f"view_{name}", value, lambda chosen: set_view(**{name: chosen}), **more)


def with_held(options: Sequence[str], *held: str | None) -> list[str]:
    """The options, and after them any value that the widget already holds."""
    return list(dict.fromkeys([*options, *(value for value in held if value is not None)]))


def choose(
    label: str,
    options: Sequence[str],
    name: str,
    default: str | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **more: Any,
) -> str:
    """One of `options`. A remembered choice that is no longer offered gives way to the default."""
    held = state.current().view.get(name)
    value = next((choice for choice in (held, default) if choice in options), options[0])
    return str(_kept(widget, label, name, value, options=options, **more))


def choose_many(label: str, options: Sequence[str], name: str, default: Sequence[str] = (), **more: Any) -> list[str]:
    held = state.current().view.get(name)
    value = [choice for choice in (held if isinstance(held, list) else default) if choice in options]
    return list(_kept(st.multiselect, label, name, value, options=options, **more))


def narrowed(options: Sequence[str], name: str, *held: str | None) -> list[str]:
    """The options or, where a browser would be slow with so many, those that match a search box drawn here."""
    if len(options) <= _MOST_OPTIONS:
        return list(options)
    sought = str(_kept(st.text_input, "Find", name, str(state.current().view.get(name) or ""), width=140)).casefold()
    return with_held([option for option in options if sought in option.casefold()][:_OPTIONS_FOUND], *held)


def tabs(options: Sequence[str], name: str) -> str:
    """A row of views, of which the page then draws only the chosen one."""
    return choose("View", options, name, widget=st.segmented_control, required=True, label_visibility="collapsed")


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    return bool(_kept(st.toggle, label, name, bool(state.current().view.get(name, default)), **more))


def number(label: str, name: str, default: float, **more: Any) -> float:
    held = state.current().view.get(name)
    return float(_kept(st.number_input, label, name, float(held if isinstance(held, float) else default), **more))


def typed(label: str, name: str, measure: Measure, **more: Any) -> float | None:
    """A value typed in the measure's own way, such as 1:57.00 or 35%, or None while the box is empty."""
    text = str(_kept(st.text_input, label, name, str(state.current().view.get(name) or ""), **more))
    return measure.parse(text) if text.strip() else None
