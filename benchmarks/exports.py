"""Twenty drafted cards exported as a page and as slides, and the switch to the Debrief page.

python -m benchmarks.exports
"""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.measure import once, verdict
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card, View
from modelling.reports.redrafting import drafted
from modelling.samples import load_sample
from modelling.saving import store
from tests.browser.driver import Server, Visitor, launch_chromium

CARDS, DRAFTED = 20, 8
PAGE, SLIDES, SWITCH = 3, 10, 0.3
_DRAFTS: tuple[tuple[str, str, View], ...] = (
    ("football", "team", {}),
    ("football", "game", {}),
    ("lanes", "race", {}),
    ("athletes", "athlete", {"athlete": "Imke Corvane"}),
    ("football", "season", {}),
)
_STIRRED_SINCE_CLICK = "(lastSeen.stirred - lastSeen.acted) / 1000"


def twenty_cards() -> tuple[Card, ...]:
    """The first twenty with charts, which are the slow ones, from drafts of every kind on the simulated samples."""
    drafts = [drafted(Analysis(load_sample(sample)), name, choices) for sample, name, choices in _DRAFTS]
    cards = [card for draft in drafts for card in draft.cards]
    return tuple(sorted(cards, key=lambda card: not card.chart)[:CARDS])


def _switch(visitor: Visitor) -> float:
    """From the click in the menu to the last change in the page."""
    return median(visitor.go("Prepare").go("Debrief").page.evaluate(_STIRRED_SINCE_CLICK) for _ in range(5))


def _show(what: str, seconds: float, target: float | None = None) -> None:
    against = f" of {target:g} s  {verdict(seconds <= target)}" if target else ""
    print(f"{what:56} {seconds:5.2f} s{against}", flush=True)


def main() -> None:
    analysis = Analysis(load_sample("lanes"), cards=twenty_cards())
    print(
        f"{len(analysis.cards)} cards of simulated data, {sum(bool(card.chart) for card in analysis.cards)} with charts"
    )
    _show("debrief_html(), the first call", once(analysis.debrief_html), PAGE)
    _show("debrief_slides(), the first call", once(analysis.debrief_slides), SLIDES)
    with TemporaryDirectory() as folder, sync_playwright() as playwright, Server(Path(folder)) as server:
        os.environ["FORMLINE_DATA_DIR"] = folder
        visitor = Visitor(launch_chromium(playwright), server.url)
        visitor.open(f"debrief?analysis={store.save(analysis, None).id}")
        for label, target in (("Export debrief", PAGE), ("PowerPoint", SLIDES)):
            button = visitor.page.get_by_role("button", name=label).first
            _show(f"{label}, from the click to the saved file", once(partial(visitor.download, button)), target)
        _show(f"Switch to Debrief with {CARDS} cards", _switch(visitor))
        visitor.open(f"debrief?analysis={store.save(replace(analysis, cards=analysis.cards[:DRAFTED]), None).id}")
        _show(f"Switch to Debrief with a drafted set of {DRAFTED}", _switch(visitor), SWITCH)


if __name__ == "__main__":
    main()
