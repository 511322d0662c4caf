"""Drafting cards, and drafting them again without losing what the analyst wrote on them."""

import re
from dataclasses import replace
from typing import get_args

import msgspec
import numpy as np

from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card, Origin, View, Wording, card_of
from modelling.errors import InputError
from modelling.reports.catalogue import REPORTS, report
from modelling.reports.given import data_of
from modelling.wording.phrases import quoted

_FIGURE = re.compile(r"\d")


def drafted(analysis: Analysis, name: str, choices: View) -> Analysis:
    """With the cards of the report `name`, about `choices`. Those that it holds already are renewed in place."""
    fresh = _draft(analysis, name, choices)
    cards = [_renewed(card, fresh) for card in analysis.cards]
    for card in fresh:
        if not any(_same_place(held, card) or _same_content(held, card) for held in cards):
            cards.append(card)
    return replace(analysis, cards=tuple(cards))


def out_of_date(analysis: Analysis) -> list[Card]:
    """The drafted cards that came from other data than the analysis now holds, and could be drafted from these."""
    data = analysis.data
    if data is None:
        return []
    stale = []
    for card in analysis.cards:
        if card.origin and card.origin.data != data.digest and card.simulated == data.simulated:
            name = card.origin.report
            if name in REPORTS and report(name).applies(analysis):  # a later release may have drafted it
                stale.append(card)
    return stale


def brought_up_to_date(analysis: Analysis) -> tuple[Analysis, list[str]]:
    """With every out-of-date card drafted again, and the reasons why any were left as they were.

    Notes, video links, rewording and order are kept, and cards that were removed stay away.
    """
    stale = out_of_date(analysis)
    drafts: list[tuple[str, View]] = []
    for card in stale:
        if card.origin and (card.origin.report, card.origin.choices) not in drafts:
            drafts.append((card.origin.report, card.origin.choices))
    fresh, reasons = [], []
    for name, choices in drafts:
        try:
            fresh += _draft(analysis, name, choices)
        except InputError as error:
            reasons.append(str(error))
    updated = replace(
        analysis, cards=tuple(_renewed(card, fresh) if card in stale else card for card in analysis.cards)
    )
    if not reasons and out_of_date(updated):
        reasons.append("The new results give no card of their kind.")
    return updated, reasons


def _draft(analysis: Analysis, name: str, choices: View) -> list[Card]:
    if name not in REPORTS:
        raise InputError(f"There is no report '{name}'. Choose from {quoted(REPORTS, most=len(REPORTS))}.")
    data = data_of(analysis)
    if not report(name).applies(analysis):
        raise InputError(
            f"These data do not suit the report '{name}'. Check what their columns mean, or choose another."
        )
    # In the form that a saved file gives back, so that they are still the same choices after a refresh.
    stored = msgspec.json.decode(msgspec.json.encode(choices, enc_hook=np.generic.item), type=View)
    cards = []
    for key, finding in report(name).draft(analysis, choices).items():
        card = card_of(finding, data.name, data.simulated)
        origin = Origin(
            report=name, choices=stored, key=key, data=data.digest, headline=card.headline, detail=card.detail
        )
        cards.append(replace(card, origin=origin))
    return cards


def _same_place(one: Card, other: Card) -> bool:
    """Whether they are the same card of the same draft. Simulated and real cards never stand in for each other."""
    if not (one.origin and other.origin) or one.simulated != other.simulated:
        return False
    return all(getattr(one.origin, part) == getattr(other.origin, part) for part in ("report", "choices", "key"))


def _same_content(held: Card, fresh: Card) -> bool:
    drafted_headline = held.origin.headline if held.origin else held.headline
    return (drafted_headline, held.chart, held.table) == (fresh.headline, fresh.chart, fresh.table)


def _renewed(card: Card, fresh: list[Card]) -> Card:
    """Its counterpart among `fresh`, if it has one, with all that the analyst wrote on it."""
    new = next((other for other in fresh if _same_place(card, other)), None)
    if new is None:
        return card
    redrawn = (card.chart, card.table) != (new.chart, new.table)
    reworded, to_check = {}, list[Wording]()
    for name in get_args(Wording):
        own, was, now = getattr(card, name), getattr(card.origin, name), getattr(new, name)
        if own not in (was, now):
            reworded[name] = own
            if name in card.to_check or now != was or (redrawn and _FIGURE.search(own)):
                to_check.append(name)
    return replace(new, id=card.id, notes=card.notes, video=card.video, to_check=tuple(to_check), **reworded)
