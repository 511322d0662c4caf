"""Clicks in Chromium, each timed from the press to the last change that it makes to the page.

Whatever the menu lists for a table is visited, with each of its views, so a new page is timed without being named here.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from playwright.sync_api import Browser, Locator

import modelling
from benchmarks.measure import verdict
from modelling.roles.football_data import PAPER_PREDICTORS
from tests.browser.driver import Server, Visitor

SWITCH, CLICK, FIRST_CHART, START = 0.3, 0.5, 0.7, 3.5

_WATCH = """
for (const kind of ['pointerup', 'change'])
    addEventListener(kind, e => { if (kind != 'change' || e.target.files) window.pressed = Date.now() }, true);
new MutationObserver(changes => {
    if (changes.some(change => !change.target.parentElement?.closest('[data-testid=stToastContainer], header')))
        window.changed = Date.now();
}).observe(document, {childList: true, characterData: true, subtree: true});
"""
_SUBJECTS = ("Team", "Athlete", "Match", "Race", "Highlight", "Competitor")
_ADDRESSES = (
    "teams?sample=football",
    "athletes?sample=athletes",
    "win_probability?sample=football",
    "win_probability?sample=lanes",
    "season_trajectories?sample=football",
    "win_probability?sample=sprint",
)


class Timing(NamedTuple):
    what: str
    seconds: float
    target: float | None = None  # work that shows its progress has none


def clicks(browser: Browser, server: Server, file: Path) -> Iterator[Timing]:
    """Load the file and work every page."""
    visitor = _visit(browser, server)
    yield Timing("upload", _seconds(visitor, partial(visitor.upload, file)))
    titles = _supported_pages(visitor)
    for title in titles:
        yield Timing(f"{title}, first visit", _seconds(visitor, partial(_fitted, visitor, partial(visitor.go, title))))
        yield from _within_page(visitor, title)
    visitor.go(next(title for title in titles if title in ("Teams", "Athletes", "Win probability")))
    yield Timing("draft a debrief", _seconds(visitor, partial(visitor.click, "Draft a debrief")))
    titles = ["Data", *titles, "Debrief"]
    rounds = [[_seconds(visitor, partial(visitor.go, title)) for title in titles] for _ in range(3)]
    for title, times in zip(titles, zip(*rounds, strict=True), strict=True):
        yield Timing(f"switch to {title}", median(times), SWITCH)
    yield Timing("present", _seconds(visitor, partial(_present, visitor)))
    visitor.context.close()


def _visit(browser: Browser, server: Server) -> Visitor:
    visitor = Visitor(browser, server.url)
    visitor.context.set_default_timeout(60_000)
    visitor.context.add_init_script(_WATCH)
    return visitor.open()


def _supported_pages(visitor: Visitor) -> list[str]:
    """The menu between Data and Debrief."""
    titles = [text.split("\n")[-1] for text in visitor.page.get_by_test_id("stSidebarNavLink").all_inner_texts()]
    return titles[1 : titles.index("Debrief")]


def _within_page(visitor: Visitor, title: str) -> Iterator[Timing]:
    for label in _SUBJECTS:
        # On Race stages these labels choose columns, not subjects.
        if title != "Race stages" and _box(visitor, label).count():
            picks = [partial(_pick, visitor, label, position) for position in (1, 2, 3)]
            yield Timing(f"{title}: another {label.lower()}", _seconds(visitor, *picks), SWITCH)
    if "Own slopes" in visitor.text() and title == "Season trajectories":
        yield Timing(f"{title}: refit with a slope", _refits(visitor), CLICK)
    views = visitor.page.get_by_role("radiogroup", name="View").get_by_role("radio")
    names = views.all_inner_texts()
    for position in range(1, len(names)):
        press = partial(_press, visitor, partial(views.nth(position).click))
        yield Timing(f"{title}: {names[position]}", _seconds(visitor, press), CLICK)
    if names:
        _press(visitor, views.first.click)


def _refits(visitor: Visitor) -> float:
    """Each predictor's slope is a model that has not been fitted before."""
    ticks = []
    for position in (1, 2, 3):
        if visitor.page.get_by_role("combobox", name="Predictor").count():
            _pick(visitor, "Predictor", position)
        ticks.append(_seconds(visitor, partial(_fitted, visitor, partial(visitor.click, "Own slopes"))))
        visitor.click("Own slopes")
    return median(ticks)


def _seconds(visitor: Visitor, *actions: Callable[[], object]) -> float:
    """The median over `actions`."""
    times = []
    for action in actions:
        action()
        changed = max(frame.evaluate("window.changed ?? 0") for frame in visitor.page.frames)
        times.append((changed - visitor.page.evaluate("window.pressed")) / 1000)
    return float(median(times))


def _press(visitor: Visitor, action: Callable[[], object]) -> None:
    action()
    visitor.settle()


def _box(visitor: Visitor, label: str) -> Locator:
    """A select box, whose label may go on in brackets."""
    return visitor.page.get_by_role("combobox", name=re.compile(rf"^{label}( \(|$)"))


def _pick(visitor: Visitor, label: str, position: int) -> None:
    _box(visitor, label).first.press("ArrowDown")
    options = visitor.page.get_by_role("option")
    options.first.wait_for()
    _press(visitor, options.nth(position % options.count()).click)


def _fitted(visitor: Visitor, action: Callable[[], object]) -> None:
    """Do `action`, and press the button that a large model waits for."""
    action()
    if "Fit the model" in visitor.text():
        visitor.click("Fit the model")


def _present(visitor: Visitor) -> None:
    visitor.go("Present").page.frame_locator("iframe").locator("svg").first.wait_for(state="attached")


def _wait_for_chart(visitor: Visitor) -> None:
    visitor.page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for(state="attached")


def start_up(browser: Browser, folder: Path) -> Iterator[Timing]:
    """From the command to a drawn chart, with compiled bytecode as an installed copy has it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for address in _ADDRESSES:
        times = []
        for _ in range(3):
            start = perf_counter()
            with Server(folder, by_command=True) as server:
                visitor = Visitor(browser, server.url)
                visitor.page.goto(f"{server.url}/{address}")
                _wait_for_chart(visitor)
                times.append(perf_counter() - start)
                visitor.context.close()
        yield Timing(f"command to /{address}", median(times), START)


def first_charts(browser: Browser, server: Server) -> Iterator[Timing]:
    """In a new browser that has had two seconds to read the first screen, on a server that has had a visitor."""
    for button in ("Team form", "An athlete's curve", "Six lanes", "A match's curve", "Season trajectories"):
        times = []
        for _ in range(3):
            visitor = _visit(browser, server)
            visitor.page.wait_for_timeout(2_000)
            visitor.click(button)
            _wait_for_chart(visitor)
            times.append(_seconds(visitor, visitor.settle))
            visitor.context.close()
        yield Timing(f"a tab's first chart: {button}", median(times[1:]), FIRST_CHART)


def five_people(browser: Browser, server: Server, paper: Path, folder: Path) -> None:
    """Five visitors with different rows refit at the same moment, 200 times in all. Each checks every answer."""
    people, table = [], modelling.read_table(paper)
    for i in range(5):
        rows = table.iloc[100 * i :]
        rows.to_csv(folder / f"person {i}.csv", index=False)
        people.append((_visit(browser, server).upload(folder / f"person {i}.csv").go("Levels"), rows))
    wrong, memory = 0, []
    for turn, columns in enumerate(
        islice([*combinations(PAPER_PREDICTORS, 3), *combinations(PAPER_PREDICTORS, 2)], 40)
    ):
        for visitor, _ in people:
            box = visitor.page.get_by_role("textbox", name="Formula")
            box.fill(f"goals ~ {' + '.join(columns)} + (1 | season)")
            box.press("Control+Enter")
        for visitor, rows in people:
            wrong += f"{len(rows.dropna(subset=list(columns))):,} matches from" not in visitor.settle().text()
        if turn % 8 == 7:
            memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) // 1024)
    print(f"Five people, 200 refits: {wrong} wrong answers and no error  {verdict(not wrong)}")
    print(f"Server memory after every 40 refits: {memory} MB  {verdict(memory[-1] < 1.05 * memory[2])}")
    for visitor, _ in people:
        visitor.context.close()
