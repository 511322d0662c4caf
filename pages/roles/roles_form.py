"""What the columns mean: the questions that are still open, and the form that corrects the rest."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from modelling.roles import corrections
from modelling.roles.league_points import SYSTEMS
from modelling.roles.meaning import DIRECTIONS, ROWS, Doubt, Roles
from modelling.tables.dataset import Dataset
from modelling.wording.measures import UNITS
from modelling.wording.phrases import opening
from pages.roles import score_form
from pages.shared import state
from pages.shared.widgets import bound, plain, with_held

_WIDTH = 195
_BETTER = {None: "Neither", False: "Higher", True: "Lower"}
_SYSTEM_TITLES = {name: system.title for name, system in SYSTEMS.items()}


class RolesForm:
    """For one of the loaded tables; by default, the main one."""

    def __init__(self, data: Dataset, name: str | None = None) -> None:
        self.name = name
        self.table = data.tables[name] if name else data.table
        self.roles = data.roles_of(name) if name else data.roles

    def save(self, roles: Roles) -> None:
        # Every page loads this form, and most have no other need of the multilevel engine.
        from modelling.reports.corrected import with_roles

        state.edit(lambda analysis: with_roles(analysis, roles, self.name))

    def correct(self, role: str, value: Any) -> None:
        self.save(self.roles.corrected(**{role: value}))

    def key(self, name: str) -> str:
        return f"role_{self.name}_{name}"

    def ask(self, doubt: Doubt) -> None:
        words = DIRECTIONS if doubt.role.startswith("measure:") else {}
        if doubt.role == "row":
            words = {row: opening(text) for row, text in ROWS.items()}
        if doubt.role == "league_points":
            words = _SYSTEM_TITLES
        with st.container(border=True):
            st.markdown(f"**{plain(doubt.question)}**")
            with st.container(horizontal=True):
                for option in doubt.options:
                    answer = partial(self.save, self.roles.answered(doubt, option))
                    st.button(plain(words.get(option, option)), key=self.key(f"answer_{option}"), on_click=answer)

    def draw(self) -> None:
        roles = self.roles
        with st.container(horizontal=True):
            self.select("Each row is", "row", list(ROWS), format_func=ROWS.get, width=406)
            for part in corrections.PARTS[roles.row]:
                options = with_held(corrections.options_for(self.table, part), getattr(roles, part.role))
                self.select(part.label, part.role, [None, *options], format_func=_column_or_none, placeholder="None")
        if roles.row in ("match", "side"):
            score_form.draw(self)
        self._measure()

    def select(self, label: str, role: str, options: list[Any], width: int = _WIDTH, **more: Any) -> None:
        save = partial(self.correct, role)
        bound(
            st.selectbox, label, self.key(role), getattr(self.roles, role), save, options=options, width=width, **more
        )

    def league_points(self) -> None:
        self.select("League points", "league_points", list(SYSTEMS), width=340, format_func=_SYSTEM_TITLES.get)

    def _measure(self) -> None:
        names = [str(name) for name in self.table.columns]
        start = names.index(self.roles.outcome) if self.roles.outcome in names else 0
        with st.container(horizontal=True):
            column = st.selectbox("The column", names, start, key=state.key(self.key(f"column_{start}")), width=_WIDTH)
            measure = self.roles.measure(column)

            def edit(widget: Callable[..., Any], label: str, field: str, **more: Any) -> None:
                def save(value: Any) -> None:
                    if field == "name":
                        value = value.strip() or column
                    self.save(self.roles.with_measure(column, replace(measure, **{field: value})))

                bound(widget, label, self.key(field), getattr(measure, field), save, width=_WIDTH, **more)

            edit(st.text_input, "is called", "name")
            edit(st.selectbox, "has the unit", "unit", options=list(UNITS), format_func=UNITS.get)
            better = {"options": list(_BETTER), "format_func": _BETTER.get, "placeholder": _BETTER[None]}
            edit(st.selectbox, "and is better", "lower_is_better", **better)


def _column_or_none(name: str | None) -> str:
    return name or "None"
