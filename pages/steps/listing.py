"""The steps taken so far, with the buttons that edit, move, remove and undo them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from modelling.tables.dataset import Dataset
from modelling.tables.steps import AnyStep
from pages.shared import sources, state
from pages.shared.widgets import plain

_UNDOS = 20


def show(data: Dataset) -> None:
    steps = list(data.steps)
    for place, stage in enumerate(data.stages):
        step = stage.step
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"step_{place}"):
            owner = f"{plain(step.table)}: " if len(data.tables) > 1 else ""
            words = plain(step.describe(data.roles_of(step.table)))
            st.markdown(f"**{place + 1}.** {owner}{words} &nbsp; :gray[{plain(stage.outcome)} ]", width="stretch")
            earlier = [*steps[: place - 1], step, steps[place - 1], *steps[place + 1 :]]
            without = [*steps[:place], *steps[place + 1 :]]
            st.button("Edit", f"edit_{place}", type="tertiary", icon=":material/edit:", on_click=edit, args=(place,))
            st.button(
                "Earlier",
                f"earlier_{place}",
                type="tertiary",
                icon=":material/arrow_upward:",
                disabled=place == 0,
                on_click=take,
                args=(earlier, "steps"),
            )
            st.button(
                "Remove",
                f"remove_{place}",
                type="tertiary",
                icon=":material/close:",
                on_click=take,
                args=(without, "steps"),
            )
    sources.show_trouble("steps")
    history = _history()
    if history and history[-1][1] == data.steps:
        st.button("Undo the last change", icon=":material/undo:", on_click=_undo)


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
        history = _history()
        history[:] = [*history[1 - _UNDOS :], (state.current(), ready.steps)]
        sources.keep(ready)
        edit(None)

    sources.attempt(place, partial(data.changed, steps=steps), then)


def _history() -> list[tuple]:
    """The analysis before each change of steps, and the steps after it."""
    return st.session_state.setdefault(state.key("step_history"), [])


def _undo() -> None:
    """The earlier steps come back, with any model that the change had cleared."""
    before, _ = _history().pop()
    now = state.current()

    def then(ready: Dataset) -> None:
        if now.data and ready.reshaping != now.data.reshaping:
            state.edit(
                lambda held: replace(held, data=ready, season=before.season, race=before.race, proposed=before.proposed)
            )
        else:
            state.update(data=ready)

    sources.attempt("steps", partial(state.require_data().changed, steps=before.data.steps), then)
    edit(None)
