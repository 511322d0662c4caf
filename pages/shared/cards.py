"""A card as the analyst edits it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from modelling.charts.theme import PLOT_CONFIG
from modelling.debrief.cards import Card
from modelling.errors import InputError
from pages.shared import state
from pages.shared.widgets import bound, plain


def editor(card: Card, position: int, count: int) -> None:
    with st.container(border=True, key=f"card_{card.id}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _field(st.text_input, f"Headline of card {position + 1}", card, "headline")
            for label, icon, target in (("Up", "arrow_upward", position - 1), ("Down", "arrow_downward", position + 1)):
                st.button(
                    label,
                    key=f"{label}_{card.id}",
                    icon=f":material/{icon}:",
                    disabled=not 0 <= target < count,
                    on_click=_move,
                    args=(card.id, target),
                )
            st.button("Remove", key=f"Remove_{card.id}", icon=":material/close:", on_click=_remove, args=(card.id,))
        shown, said = st.columns([2, 1]) if card.chart or card.table else (st.container(), st.container())
        with shown:
            _preview(card)
        with said:
            _field(st.text_area, "What it shows", card, "detail", height="content")
            _field(st.text_area, "Your notes", card, "notes", height="content")
            _field(st.text_input, "Video link", card, "video", placeholder="https://")
            if refusal := st.session_state.pop(f"refused_{card.id}", None):
                st.error(plain(refusal))


def offer_undo() -> None:
    """Bring back the cards removed in this tab, last first."""
    if removed := _removed():
        label = f"Bring back “{plain(removed[-1][0].headline)}”"
        st.sidebar.button(label, key="undo", icon=":material/undo:", on_click=_restore, type="tertiary")


def _preview(card: Card) -> None:
    if card.simulated:
        st.badge("Simulated data", color="orange")
    if card.chart:
        figure = card.figure
        st.plotly_chart(
            figure, theme=None, height=figure.layout.height or 440, config=PLOT_CONFIG, key=f"plot_{card.id}"
        )
    if card.table:
        headings = {
            str(place): st.column_config.TextColumn(column.name or " ", alignment="right" if column.numeric else "left")
            for place, column in enumerate(card.table)
        }
        st.dataframe(pd.DataFrame(card.rows, columns=list(headings)), column_config=headings, hide_index=True)


def _field(widget: Callable[..., Any], label: str, card: Card, name: str, **more: Any) -> None:
    bound(widget, label, f"{name}_{card.id}", getattr(card, name), partial(_edit, card.id, name), **more)


def _edit(card_id: str, name: str, text: str) -> None:
    try:
        state.edit(lambda analysis: analysis.with_card_edited(card_id, **{name: text.strip()}))
    except InputError as error:
        st.session_state[f"refused_{card_id}"] = str(error)


def _move(card_id: str, position: int) -> None:
    # The card is looked up again because an edit to it may have come with this click.
    for card in state.current().cards:
        if card.id == card_id:
            state.update(cards=state.current().with_card_at(card, position).cards)


def _remove(card_id: str) -> None:
    for position, card in enumerate(state.current().cards):
        if card.id == card_id:
            _removed().append((card, position))
            state.update(cards=state.current().with_card_at(card, None).cards)


def _restore() -> None:
    if removed := _removed():
        state.update(cards=state.current().with_card_at(*removed.pop()).cards)


def _removed() -> list[tuple[Card, int]]:
    return st.session_state.setdefault(state.key("removed_cards"), [])
