"""A card as the analyst edits it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from modelling.charts.theme import PLOT_CONFIG
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card, video_link
from modelling.debrief.pictures import data_address, svg_picture
from modelling.errors import InputError
from modelling.reports.redrafting import brought_up_to_date, out_of_date
from modelling.saving.working_copy import Change
from modelling.wording.phrases import counted, listed
from pages.shared import progress, state, tab
from pages.shared.widgets import plain

_PICTURE_WIDTH = 760
_TEXTS = ("headline", "detail", "notes", "video")


def editor(card: Card, position: int, count: int) -> None:
    with st.container(border=True, key=f"card_{card.id}"):
        _editor(card.id, position, count)


@st.fragment
def _editor(card_id: str, position: int, count: int) -> None:
    """A fragment, so that saving text at each pause in the typing redraws one card."""
    card = _card(card_id)
    _field(st.text_area, f"Headline of card {position + 1}", card, "headline", height="content")
    with st.container():  # always there, so that the fields below keep their places while one is typed in
        for name in card.to_check:
            _offer_new_wording(card, name)
    shown, said = st.columns([2, 1]) if card.chart or card.table else (st.container(), st.container())
    with shown:
        _preview(card)
    with said:
        _field(st.text_area, "What it shows", card, "detail", height="content")
        _field(st.text_area, "Your notes", card, "notes", height="content")
        link = _field(st.text_input, "Video link", card, "video", placeholder="youtu.be/…")
        try:
            replace(card, video=video_link(link))
        except InputError as error:
            st.error(plain(error))
        tab.acknowledge(f"{name}_{card.id}" for name in _TEXTS)
    with st.container(horizontal=True, vertical_alignment="center"):
        badge = " :orange-badge[Simulated data]" if card.simulated else ""
        st.caption(plain(card.source) + badge, width="stretch")
        for label, icon, target in (("Up", "arrow_upward", position - 1), ("Down", "arrow_downward", position + 1)):
            _button(label, icon, card, partial(_move, card.id, target), disabled=not 0 <= target < count)
        _button("Remove", "close", card, partial(remove, card.id))


def redraft(change: Change) -> None:
    """Make a change that may renew cards, in a way that can be undone."""
    before = state.current().cards
    state.edit(change)
    after = state.current().cards
    if any(card not in after for card in before):
        st.session_state[state.key("renewal")] = before, after


def offer_update() -> None:
    """Above the cards: a way to bring them up to date, or to undo that, and which of them need a look."""
    analysis = state.current()
    if stale := out_of_date(analysis):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"The data have changed since {_numbered(analysis, stale)} drafted.", width="stretch")
            pressed = st.button("Bring up to date", type="primary", icon=":material/update:", key="update_cards")
        if pressed:
            with progress.doing("Drafting the cards again"):
                redraft(_up_to_date)
            st.rerun()
        if reasons := st.session_state.pop("not_updated", None):
            st.warning(plain(f"Left as they were. {' '.join(reasons)} Remove them, or draft afresh."))
    before, after = st.session_state.get(state.key("renewal"), ((), None))
    if after == analysis.cards:
        with st.container(horizontal=True, vertical_alignment="center"):
            renewed = counted(sum(card not in after for card in before), "card")
            st.success(f"Brought {renewed} up to date, keeping your notes.", width="stretch")
            st.button("Undo", key="undo_update", icon=":material/undo:", on_click=_undo_renewal)
    if unchecked := [card for card in analysis.cards if card.to_check]:
        st.warning(f"Check your wording: {_numbered(analysis, unchecked)} reworded before the figures moved.")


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
    if card.chart:
        # A picture, as the export and the slides have it. A live chart on every card would slow the page.
        shade = st.context.theme.type or "light"
        if picture := svg_picture(card.chart, _PICTURE_WIDTH, shade=shade):
            ground = st.container(key=f"on_{shade}_{card.id}")
            ground.image(data_address(picture), width="stretch", alt=f"Chart: {card.headline}")
        else:
            st.plotly_chart(card.figure, theme=None, config=PLOT_CONFIG, key=f"plot_{card.id}")
    if card.table:
        headings = {
            str(place): st.column_config.TextColumn(column.name or " ", alignment="right" if column.numeric else "left")
            for place, column in enumerate(card.table)
        }
        st.dataframe(pd.DataFrame(card.rows, columns=list(headings)), column_config=headings, hide_index=True)


def _card(card_id: str) -> Card:
    """A card that has just been removed reads as a blank one."""
    return next((card for card in state.current().cards if card.id == card_id), Card("", id=card_id))


def _field(widget: Callable[..., Any], label: str, card: Card, name: str, **more: Any) -> str:
    def read() -> str:
        return str(getattr(_card(card.id), name))

    return tab.typed_field(widget, label, f"{name}_{card.id}", read, partial(_edit, card.id, name), **more)


def _button(label: str, icon: str, card: Card, act: Callable[[], None], disabled: bool = False) -> None:
    """One that changes more of the page than its own card."""
    if st.button(label, key=f"{label}_{card.id}", icon=f":material/{icon}:", disabled=disabled):
        act()
        st.rerun()


def _edit(card_id: str, name: str, typed: str) -> None:
    text = video_link(typed) if name == "video" else typed.strip()
    if name == "headline":
        text = " ".join(text.splitlines())
    with suppress(InputError):  # a link that is refused stays in its box, above the reason
        state.edit(lambda analysis: analysis.with_card_edited(card_id, **{name: text}))


def _offer_new_wording(card: Card, name: str) -> None:
    drafted = getattr(card.origin or card, name)
    part = "headline" if name == "headline" else "description"
    st.warning(plain(f"The figures have moved since you reworded the {part}. The draft now says: {drafted}"))
    with st.container(horizontal=True):
        _button(f"Use the new {part}", "update", card, partial(_edit, card.id, name, drafted))
        _button(f"Keep my {part}", "check", card, partial(_edit, card.id, name, getattr(card, name)))


def _up_to_date(analysis: Analysis) -> Analysis:
    updated, st.session_state["not_updated"] = brought_up_to_date(analysis)
    return updated


def _undo_renewal() -> None:
    """Text that has been typed since the renewal stays."""
    before, after = ({card.id: card for card in cards} for cards in st.session_state[state.key("renewal")])
    cards = []
    for card in state.current().cards:
        renewed = after.get(card.id, card)
        typed = {name: getattr(card, name) for name in _TEXTS if getattr(card, name) != getattr(renewed, name)}
        cards.append(replace(before.get(card.id, card), **typed))
    state.update(cards=tuple(cards))


def _numbered(analysis: Analysis, cards: list[Card]) -> str:
    """ "card 2 was", "cards 1 and 3 were"."""
    numbers = [str(number) for number, card in enumerate(analysis.cards, 1) if card in cards]
    if len(numbers) == 1:
        return f"card {numbers[0]} was"
    if len(numbers) == len(analysis.cards):
        return "the cards were"
    return f"cards {listed(numbers, most=8)} were"


def _move(card_id: str, position: int) -> None:
    state.edit(lambda analysis: analysis.with_card_moved(card_id, position))


def _restore() -> None:
    if removals := _removals():
        (position, gone), cards = removals.pop(), state.current().cards
        state.update(cards=(*cards[:position], *gone, *cards[position:]))


def _removals() -> list[tuple[int, tuple[Card, ...]]]:
    """Where each removal was made and what it took, oldest first."""
    return st.session_state.setdefault(state.key("removals"), [])
