"""One tab's copy of a saved analysis, which takes in what other tabs change."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from threading import Lock
from typing import Any

from modelling.debrief.analysis import MODELS, Analysis, View
from modelling.debrief.cards import Card
from modelling.errors import InputError
from modelling.saving import store

Change = Callable[[Analysis], Analysis]


class WorkingCopy:
    """Changes to different things are merged. If two tabs change one thing, the later saves its own copy.

    Each tab keeps its own view, so that looking around in one never moves another.
    `settle` gives the form in which the analysis is saved.
    """

    def __init__(self, analysis: Analysis, revision: store.Revision | None, settle: Change) -> None:
        self.analysis = analysis
        self.failure = ""  # why the last save failed
        self._revision = revision
        self._settle = settle
        self._agreed = analysis  # this copy when it last agreed with the disk
        self._stored = analysis  # what the disk held then
        self._lock = Lock()  # a run that is being replaced may still be saving

    @property
    def id(self) -> str | None:
        return self._revision.id if self._revision else None

    def edit(self, change: Change) -> None:
        """Replace the analysis with what `change` makes of it, and save that."""
        with self._lock:
            self.analysis = change(self.analysis).following(self.analysis)
            self._save()

    def catch_up(self) -> None:
        with self._lock:
            self._take_in_others()

    def save_suggestions(self) -> None:
        """Save, if a model has been suggested since the last save."""
        with self._lock:
            if self._revision and set(self._settle(self.analysis).proposed) - set(self._stored.proposed):
                self._save()

    def _save(self) -> None:
        self._take_in_others()
        view = _view_to_store(self._agreed.view, self.analysis.view, self._stored.view)
        stored = replace(self._settle(self.analysis), view=view)
        try:
            self._revision = store.save(stored, self._revision)
        except OSError as error:
            self.failure = error.strerror or "the disk refused it"
        else:
            self._agreed, self._stored, self.failure = self.analysis, stored, ""

    def _take_in_others(self) -> None:
        """After a clash the revision stays out of date, so that the store saves this copy under a new id."""
        with suppress(_Clash, InputError, OSError):
            if self._revision and store.has_changed(self._revision):
                theirs, revision = store.load(self._revision.id)
                self.analysis = _merged(self._agreed, self.analysis, theirs)
                self._agreed = replace(theirs, view=self._agreed.view)
                self._stored, self._revision = theirs, revision


class _Clash(Exception):
    """Two tabs changed the same thing in different ways."""


def _either(agreed: Any, mine: Any, theirs: Any) -> Any:
    """Whichever of two versions has changed."""
    if theirs in (agreed, mine):
        return mine
    if mine == agreed:
        return theirs
    raise _Clash


def _merged(agreed: Analysis, mine: Analysis, theirs: Analysis) -> Analysis:
    versions = agreed, mine, theirs
    names = [version.data and (version.data.name, version.data.digest) for version in versions]
    merged = replace(
        theirs,
        data=mine.data if _either(*names) == names[1] else theirs.data,
        kept=_either(*(version.kept for version in versions)),
        title=_either(*(version.title for version in versions)),
        cards=_merged_cards(*({card.id: card for card in version.cards} for version in versions)),
        view=mine.view,
    )
    for model in MODELS:
        chosen = _either(*(version.chosen(model) for version in versions))
        if chosen != theirs.chosen(model):
            merged = replace(merged, **{model: chosen})
    return merged.following(theirs)


def _merged_cards(agreed: dict[str, Card], mine: dict[str, Card], theirs: dict[str, Card]) -> tuple[Card, ...]:
    cards = {}
    for card_id in {*mine, *theirs}:
        versions = agreed.get(card_id), mine.get(card_id), theirs.get(card_id)
        if all(versions):
            parts = {part.name: _either(*(getattr(card, part.name) for card in versions)) for part in fields(Card)}
            cards[card_id] = Card(**parts)
        else:
            cards[card_id] = _either(*versions)
    return tuple(cards[card_id] for card_id in _either(list(agreed), list(mine), list(theirs)))


def _view_to_store(agreed: View, mine: View, stored: View) -> View:
    """The stored view, with only the settings that this tab has changed or cleared."""
    changed = {name: value for name, value in mine.items() if name not in agreed or agreed[name] != value}
    cleared = agreed.keys() - mine.keys()
    return {name: value for name, value in (stored | changed).items() if name not in cleared}
