"""Turns a change in a widget into one edit of the model.

A click can leave the browser before the page has been redrawn for the last one, as when it also ends the typing of a
formula. It then brings every widget's old value with it. So each drawing of the form has a number, which the browser
sends back, and a widget's change is measured from what it held in that drawing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from modelling.errors import InputError
from modelling.multilevel.specification import Specification
from modelling.seasons.proposal import with_formula
from pages.shared import season, state
from pages.shared.widgets import bound, plain

Part = TypeVar("Part")

_DRAWINGS_KEPT = 20
_NUMBER = "model_drawing"


def _drawings() -> dict[int, dict[str, Any]]:
    """For each recent drawing, the value of each widget."""
    return st.session_state.setdefault("model_drawings", {0: {}})


@contextmanager
def form() -> Iterator[None]:
    """Holds the widgets of one drawing. Its number comes last, so the browser has it only once it has them all."""
    drawings = _drawings()
    number = max(drawings) + 1
    drawings[number] = {}
    drawings.pop(number - _DRAWINGS_KEPT, None)
    yield
    st.html(Path(__file__).with_suffix(".html"), unsafe_allow_javascript=True)
    st.session_state[_NUMBER] = number
    st.number_input("Drawing", key=_NUMBER, step=1)


def _draw(
    widget: Callable[..., Any], label: str, key: str, value: Any, save: Callable[[Any], None], **more: Any
) -> None:
    drawings = _drawings()
    drawings[max(drawings)][key] = value
    bound(widget, label, key, value, save, **more)


def _before(key: str, default: Any) -> Any:
    """What the browser's widget held before this change. From now on it holds the new value."""
    held = _drawings().get(st.session_state.get(_NUMBER, -1), {})
    before, held[key] = held.get(key, default), st.session_state.get(key)
    return before


def _take_formula() -> None:
    text = st.session_state.get("formula")
    if text is None or text == _before("formula", default=text):
        return
    data = state.require_data()
    try:
        season.use(with_formula(season.model(), data.table, data.roles, text))
    except InputError as error:
        st.session_state["formula_refused"] = text, str(error)


def formula(model: Specification) -> None:
    text, refusal = st.session_state.pop("formula_refused", (str(model), ""))
    advice = "Much as in lme4, with s(x) for a curve and drift(time | unit). Edit it, then click outside."
    _draw(st.text_area, "Formula", "formula", text, lambda _: _take_formula(), help=advice)
    if refusal:
        st.error(plain(refusal))


def _edit(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Callable[[Specification, Any, Any], Specification],
    **more: Any,
) -> None:
    """A widget whose change goes to `change(model, before, after)`, after any formula that was typed with it."""
    key = more.pop("key", f"model_{label}")

    def save(new: Any) -> None:
        _take_formula()
        before = _before(key, default=value)
        if new != before:
            season.use(change(season.model(), before, new))

    _draw(widget, label, key, value, save, **more)


def edit(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Callable[[Specification, Any], Specification],
    **more: Any,
) -> None:
    """A widget of one value, which goes to `change(model, value)`."""
    _edit(widget, label, value, lambda model, _, new: change(model, new), **more)


def edit_parts(
    widget: Callable[..., Any],
    label: str,
    offered: Mapping[str, Part],
    held: Sequence[Part],
    change: Callable[[Specification, Part, bool], Specification],
    **more: Any,
) -> None:
    """A list of a model's parts by name. Each one that comes or goes is given to `change(model, part, wanted)`."""
    names = {part: name for name, part in offered.items()}

    def changed(model: Specification, before: list[str], after: list[str]) -> Specification:
        for name in [*before, *after]:
            if name in offered and (name in before) != (name in after):
                model = change(model, offered[name], name in after)
        return model

    _edit(widget, label, [names[part] for part in held], changed, options=list(offered), **more)
