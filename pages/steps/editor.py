"""Adds a step, or changes one."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from modelling.errors import InputError
from modelling.tables import steps
from modelling.tables.dataset import Dataset
from pages.shared import sources
from pages.shared.widgets import plain
from pages.steps import column_forms, listing, row_forms
from pages.steps.step_form import Form


class _Kind(NamedTuple):
    step: type
    form: Callable[[Form], steps.AnyStep | None]
    advice: str


_KINDS = {
    "Filter rows": _Kind(steps.Filter, row_forms.filter_rows, "Both ends count. Type a race time as 6:10."),
    "New column": _Kind(steps.Compute, column_forms.compute, "One date less another is a number of days."),
    "Rename": _Kind(steps.Rename, column_forms.rename, "The column keeps its meaning."),
    "Change type": _Kind(steps.Retype, column_forms.retype, "A number is a quantity, and a label names something."),
    "Merge labels": _Kind(
        steps.MergeLabels, column_forms.merge_labels, "Give one name to a team or athlete that has several."
    ),
    "Join": _Kind(
        steps.Join, row_forms.join, "Look up columns in another table, such as each athlete's date of birth."
    ),
    "Stack": _Kind(steps.Stack, row_forms.stack, "Put another table's rows under these."),
    "Summarise": _Kind(
        steps.Summarise, row_forms.summarise, "A row for each group, with its averages, totals or bests."
    ),
    "Best of each": _Kind(
        steps.KeepBest, row_forms.keep_best, "Keep one whole row for each group, such as a season best."
    ),
    "Lag or rolling": _Kind(
        steps.Window, column_forms.window, "Such as the last result, or the load of the last 7 days."
    ),
    "Age": _Kind(steps.Age, column_forms.age, "In years with a fraction. A year or a season is taken at its middle."),
    "Combine columns": _Kind(steps.Combine, column_forms.combine, "Make one label, such as a year and a race's name."),
    "Choose columns": _Kind(
        steps.KeepColumns, column_forms.keep_columns, "Kept columns take the order in which you choose them."
    ),
    "Wide to long": _Kind(
        steps.Lengthen, row_forms.lengthen, "For a table with a column for each season, test or lap."
    ),
    "Long to wide": _Kind(steps.Widen, row_forms.widen, "Give each season, test or lap a column of its own."),
    "Leave out repeats": _Kind(steps.DropRepeats, row_forms.drop_repeats, "The first of each is kept."),
    "A row for each team": _Kind(steps.Sides, row_forms.sides, "Each match becomes two rows, one from each side."),
    "Add the opponent": _Kind(
        steps.Opponents, row_forms.opponents, "Where a match has two rows, each gets the other team's name and figures."
    ),
}


def show(data: Dataset, name: str) -> None:
    """The editor for the step that is open or else, once a kind is chosen, for a new step on the table `name`."""
    key, place = f"form_{st.session_state.get('editors', 0)}", listing.editing()
    if place is not None and place < len(data.steps):
        held = data.steps[place]
        name = held.table
        title = next(title for title, kind in _KINDS.items() if isinstance(held, kind.step))
    else:
        held, place = None, len(data.steps)
        offered = [
            title
            for title, kind in _KINDS.items()
            if kind.step is not steps.Sides or data.roles_of(name).row == "match"
        ]
        chosen = st.pills("Add a step", offered, key=f"{key}_kind", wrap=True)
        if chosen is None:
            return
        title = chosen

    with st.container(border=True, key="step_editor"):
        heading = f"Step {place + 1}: {title}" if held else title
        st.markdown(f"**{heading}** &nbsp; :gray[{plain(_KINDS[title].advice)}]")
        form = Form(
            f"{key}_{name}_{title}",
            name,
            tables=data.tables_before(place),
            roles=data.roles_of(name),
            step=held,
            earlier=data.steps[:place],
        )
        try:
            step = _KINDS[title].form(form)
        except InputError as error:
            st.error(plain(error))
            step = None
        sources.show_trouble("editor")
        with st.container(horizontal=True):
            done = st.button("Save this step" if held else "Add this step", key="take_step", type="primary")
            st.button("Cancel", on_click=listing.edit, args=(None,))
        if done and step is None:
            st.error("The step is not complete. Fill in the boxes above.")
        elif done and step is not None:
            listing.take([*data.steps[:place], step.on_table(name), *data.steps[place + 1 :]], "editor")
            st.rerun()
