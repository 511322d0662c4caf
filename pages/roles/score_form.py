"""The part of the roles form that says where a match's scores are."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from modelling.errors import InputError
from modelling.roles import corrections
from modelling.roles.league_points import BONUSES
from modelling.roles.meaning import SIGNALS, WINS, columns_in
from modelling.wording.phrases import opening
from pages.shared.widgets import bound, plain

if TYPE_CHECKING:
    from pages.roles.roles_form import RolesForm

_SIDES = {"match": ("Home", "Away"), "side": ("Own", "Opponent's")}


def draw(form: RolesForm) -> None:
    sides = _SIDES[form.roles.row]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _score(form, f"{sides[0]} score", "score", side=0)
        _score(form, f"{sides[1]} score", "score_against", side=1)
        form.select("Counted in", "score_unit", ["goals", "points", "runs", "frames", "legs", "sets", WINS], width=130)
        form.league_points()
        if form.roles.row == "match" and form.roles.venue is None:
            held = form.roles.home_first
            bound(st.toggle, "Played at home", form.key("home_first"), held, lambda on: form.correct("home_first", on))
        bound(st.toggle, "A side is one person", form.key("people"), form.roles.people, partial(form.correct, "people"))
    if form.roles.score is not None:
        _periods_and_signals(form, sides)


def _score(form: RolesForm, label: str, role: str, side: int) -> None:
    held = getattr(form.roles, role)
    bound(
        st.multiselect,
        label,
        form.key(role),
        list(columns_in(held)),
        lambda chosen: form.correct(role, corrections.score_from(form.table, chosen, held=held, side=side)),
        options=list(form.table.columns),
        help="Several columns are added up, each times what it is worth.",
        width=300,
        wrap=True,
    )
    if held is None or len(held.columns) == 1:
        return
    for column, worth in zip(held.columns, held.worth, strict=True):

        def save(value: float, column: str = column) -> None:
            form.correct(role, corrections.with_worth(held, column, value))

        key = form.key(f"{role}_worth_{column}")
        bound(st.number_input, plain(f"Worth of {column}"), key, float(worth), save, step=1.0, format="%g", width=210)


def _periods_and_signals(form: RolesForm, sides: tuple[str, str]) -> None:
    """These come in pairs, so they are applied together."""
    roles, names = form.roles, list(form.table.columns)
    numbers = list(form.table.select_dtypes("number").columns)
    held = {signal.kind: list(columns_in(signal)) for signal in (*roles.signals, *roles.bonuses)}
    with st.form(
        form.key(f"periods_{hash((roles.periods, roles.signals, roles.bonuses, roles.running))}"), border=False
    ):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            own, against = (
                st.multiselect(f"{side} scores at the breaks, in order", names, columns, wrap=True, width=400)
                for side, columns in zip(sides, corrections.period_columns(roles), strict=True)
            )
            running = st.toggle("Running totals", roles.running)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            pairs = {
                kind: st.multiselect(
                    f"{opening(name)}, both sides", numbers, held.get(kind, []), max_selections=2, wrap=True, width=260
                )
                for kind, name in (SIGNALS | BONUSES).items()
            }
            applied = st.form_submit_button("Apply")
    if not applied or roles.score is None:
        return
    try:
        periods = roles.periods
        if (own, against) != corrections.period_columns(roles):
            periods = corrections.periods_from(form.table, own, against, like=roles.score)
        signals = corrections.signals_from({kind: pairs[kind] for kind in SIGNALS})
        bonuses = corrections.signals_from({kind: pairs[kind] for kind in BONUSES})
        form.save(roles.corrected(periods=periods, running=running, signals=signals, bonuses=bonuses))
    except InputError as error:
        st.error(plain(error))
    else:
        st.rerun()
