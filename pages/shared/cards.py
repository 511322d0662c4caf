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
            st.button("Remove", key=f"Remove_{card.id}", icon=":material/close:", on_click=remove, args=(card.id,))
        shown, said = st.columns([2, 1]) if card.chart or card.table else (st.container(), st.container())
        with shown:
            _preview(card)
        with said:
            _field(st.text_area, "What it shows", card, "detail", height="content")
            _field(st.text_area, "Your notes", card, "notes", height="content")
            _field(st.text_input, "Video link", card, "video", placeholder="https://")
            if refusal := st.session_state.pop(f"refused_{card.id}", None):
                st.error(plain(refusal))


def offer_undo(position: int) -> None:
    """Where cards were last removed, a button that brings them back."""
    removals = _removals()
    if removals and min(removals[-1][0], len(state.current().cards)) == position:
        cards = removals[-1][1]
        label = f"Bring back “{plain(cards[0].headline)}”" if len(cards) == 1 else "Bring back the cards"
        st.button(label, key="undo", icon=":material/undo:", on_click=_restore, type="tertiary")


def remove(card_id: str | None = None) -> None:
    """Remove one card, or all."""
    cards = state.current().cards
    gone = tuple(card for card in cards if card_id in (None, card.id))
    if gone:
        _removals().append((cards.index(gone[0]), gone))
        state.update(cards=tuple(card for card in cards if card not in gone))


def _preview(card: Card) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(card.source), width="content")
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
    state.edit(lambda analysis: analysis.with_card_moved(card_id, position))


def _restore() -> None:
    if removals := _removals():
        (position, gone), cards = removals.pop(), state.current().cards
        state.update(cards=(*cards[:position], *gone, *cards[position:]))


def _removals() -> list[tuple[int, tuple[Card, ...]]]:
    """Where each removal was made and what it took, oldest first."""
    return st.session_state.setdefault(state.key("removals"), [])
