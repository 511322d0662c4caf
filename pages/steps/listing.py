"""The steps taken so far, with the buttons that edit, move, remove and undo them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from modelling.debrief.analysis import Analysis
from modelling.tables.dataset import Dataset
from modelling.tables.steps import AnyStep
from pages.shared import sources, state
from pages.shared.widgets import plain


class _Change(NamedTuple):
    before: tuple[AnyStep, ...]
    after: tuple[AnyStep, ...]
    models: Analysis  # as they were before, without the data


def show(data: Dataset) -> None:
    for place, stage in enumerate(data.stages):
        step = stage.step
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"step_{place}"):
            words = step.describe(data.roles_of(step.table))
            if len(data.tables) > 1:
                words = f"{step.table}: {words}"
            outcome = f" &nbsp; :gray[{plain(stage.outcome)}]" if stage.outcome else ""
            st.markdown(f"**{place + 1}.** {plain(words)}{outcome}", width="stretch")
            _buttons(data.steps, place)
    sources.show_trouble("steps")
    history = _history()
    if history and history[-1].after == data.steps:
        st.button("Undo the last change", icon=":material/undo:", on_click=_undo)


def _buttons(steps: tuple[AnyStep, ...], place: int) -> None:
    moved = [*steps[: place - 1], steps[place], steps[place - 1], *steps[place + 1 :]]
    without = [*steps[:place], *steps[place + 1 :]]
    with st.container(horizontal=True, width="content"):
        for label, icon, action in (
            ("Edit", "edit", partial(edit, place)),
            ("Earlier", "arrow_upward", partial(take, moved, "steps")),
            ("Remove", "close", partial(take, without, "steps")),
        ):
            st.button(
                label,
                key=f"{label.lower()}_{place}",
                type="tertiary",
                icon=f":material/{icon}:",
                disabled=label == "Earlier" and place == 0,
                on_click=action,
            )


def edit(place: int | None) -> None:
    """Open the editor on the step at this place, or close it."""
    st.session_state[state.key("editing")] = place
    st.session_state["editors"] = st.session_state.get("editors", 0) + 1  # its widgets start afresh


def editing() -> int | None:
    return st.session_state.get(state.key("editing"))


def take(steps: Sequence[AnyStep], place: str) -> None:
    """Make these the steps, or leave the reason why not for `sources.show_trouble(place)`."""
    data = state.require_data()

    def then(ready: Dataset) -> None:
        _history().append(_Change(before=data.steps, after=ready.steps, models=replace(state.current(), data=None)))
        sources.keep(ready)
        edit(None)

    sources.attempt(place, partial(data.changed, steps=steps), then)


def _history() -> list[_Change]:
    return st.session_state.setdefault(state.key("step_history"), [])


def _undo() -> None:
    """The earlier steps come back, with any model that the change had cleared."""
    change, data = _history().pop(), state.require_data()

    def then(ready: Dataset) -> None:
        sources.keep(ready)
        if ready.reshaping != data.reshaping:
            state.update(season=change.models.season, race=change.models.race, proposed=change.models.proposed)

    sources.attempt("steps", partial(data.changed, steps=change.before), then)
    edit(None)
