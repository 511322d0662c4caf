"""Everything that an analyst has chosen, as one immutable value."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from modelling.debrief.cards import Card, card_of
from modelling.debrief.cards import View as View
from modelling.findings import Finding
from modelling.multilevel.specification import Specification
from modelling.races.specification import RaceSpecification
from modelling.tables.dataset import Dataset

MODELS = ("season", "race")


@dataclass(frozen=True)
class Analysis:
    """Data, models and debrief. A model that is None is the one that the table suggests."""

    data: Dataset | None = None
    season: Specification | None = None
    kept: tuple[tuple[str, Specification], ...] = ()  # named models to compare with
    race: RaceSpecification | None = None
    view: View = field(default_factory=dict)  # what the pages show, such as the chosen team
    title: str = ""
    cards: tuple[Card, ...] = ()
    proposed: tuple[str, ...] = ()  # which of MODELS hold a suggestion that was written in on saving

    @property
    def name(self) -> str:
        """The title or, without one, the data that all the cards come from."""
        sources = {card.source for card in self.cards} or {self.data.name if self.data else ""}
        source = sources.pop() if len(sources) == 1 else ""
        return self.title.strip() or (f"Debrief: {source}" if source else "Debrief")

    @property
    def file_stem(self) -> str:
        """The name, as every file system allows it."""
        return "-".join(re.findall(r"\w+", self.name.lower()))[:60] or "debrief"

    def chosen(self, model: str) -> Specification | RaceSpecification | None:
        """The one of MODELS that the analyst chose, which is None while they go by the suggestion."""
        return None if model in self.proposed else getattr(self, model)

    def following(self, before: Analysis) -> Analysis:
        """As the next state after `before`. A suggestion that was written in lasts only as long as its data."""
        untouched = tuple(name for name in self.proposed if getattr(self, name) == getattr(before, name))
        if self.data and before.data and self.data.digest == before.data.digest:
            return replace(self, proposed=untouched)
        lapsed: dict[str, Any] = dict.fromkeys(untouched)
        return replace(self, proposed=(), **lapsed)

    def debrief_html(self) -> str:
        """The cards as one page that needs no network."""
        from modelling.debrief.deck import deck_html

        return deck_html(self.name, self.cards)

    def debrief_slides(self) -> bytes:
        """The cards as a PowerPoint file, a slide a card."""
        from modelling.debrief.slides import slides_bytes

        return slides_bytes(self.name, self.cards)

    def with_findings(self, findings: Iterable[Finding]) -> Analysis:
        """With a card for each finding, after those that it has."""
        source, simulated = (self.data.name, self.data.simulated) if self.data else ("", False)
        return replace(self, cards=(*self.cards, *(card_of(finding, source, simulated) for finding in findings)))

    def with_card_edited(self, card_id: str, **changes: Any) -> Analysis:
        """Wording that is edited has been checked against the new figures."""
        cards = list(self.cards)
        for position, card in enumerate(cards):
            if card.id == card_id:
                unchecked = tuple(name for name in card.to_check if name not in changes)
                cards[position] = replace(card, **{"to_check": unchecked, **changes})
        return replace(self, cards=tuple(cards))

    def with_card_moved(self, card_id: str, position: int) -> Analysis:
        cards = [card for card in self.cards if card.id != card_id]
        cards[position:position] = [card for card in self.cards if card.id == card_id]
        return replace(self, cards=tuple(cards))
