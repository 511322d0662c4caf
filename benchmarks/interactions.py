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

# A table keeps an unseen copy of itself in its canvas, for screen readers, and renews it 0.2 s after drawing.
_WATCH = """
for (const kind of ['pointerup', 'change'])
    addEventListener(kind, e => {
        if (kind != 'change' || e.target.files) Object.assign(window, {pressed: Date.now(), showedProgress: null});
    }, true);
const ELSEWHERE = '[data-testid=stToastContainer], header, canvas';
const PROGRESS = '[data-testid=stProgress], [data-testid=stFileChip]';
new MutationObserver(changes => {
    const places = changes.map(change => (change.target.closest ? change.target : change.target.parentElement));
    if (places.some(place => !place?.closest(ELSEWHERE))) window.changed = Date.now();
    if (document.querySelector(PROGRESS)) window.showedProgress ??= Date.now();
}).observe(document, {childList: true, characterData: true, subtree: true});
"""
_FIRST_PAINT = """() => {
    const [paint] = performance.getEntriesByName('first-contentful-paint');
    return paint && performance.timeOrigin + paint.startTime;
}"""
# These refit hundreds of resamples, or run every race through the model.
_LONG_VIEWS = ("Estimates", "Calls", "Held out", "Comebacks")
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
    target: float | None = None


def clicks(browser: Browser, server: Server, file: Path) -> Iterator[Timing]:
    """Load the file and work every page."""
    visitor = _visit(browser, server)
    yield from _long_job(visitor, "upload", partial(visitor.upload, file))
    titles = _supported_pages(visitor)
    for title in titles:
        yield from _long_job(visitor, f"{title}, first visit", partial(_fitted, visitor, partial(visitor.go, title)))
        yield from _within_page(visitor, title)
    visitor.go(next(title for title in titles if title in ("Teams", "Athletes", "Win probability")))
    yield from _long_job(visitor, "draft a debrief", partial(visitor.click, "Draft a debrief"))
    titles = ["Data", *titles, "Debrief"]
    rounds = [[_seconds(visitor, partial(visitor.go, title)) for title in titles] for _ in range(3)]
    for title, times in zip(titles, zip(*rounds, strict=True), strict=True):
        yield Timing(f"switch to {title}", median(times), SWITCH)
    first, *later = (_present(visitor) for _ in range(4))
    yield Timing("Present, to its first card", first, FIRST_CHART)
    yield Timing("switch to Present", median(later), SWITCH)
    visitor.context.close()


def _long_job(visitor: Visitor, what: str, action: Callable[[], object]) -> Iterator[Timing]:
    """Work that is neither a switch nor one refit. It must show its result or its progress within a click's time."""
    seconds = _seconds(visitor, action)
    yield Timing(what, seconds)
    answered = visitor.page.evaluate("showedProgress && (showedProgress - pressed) / 1000")
    yield Timing(f"{what}, to an answer", seconds if answered is None else answered, CLICK)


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
        if title not in ("Race stages", "Teams") and _box(visitor, label).count():
            picks = [partial(_pick, visitor, label, position) for position in (1, 2, 3)]
            yield Timing(f"{title}: another {label.lower()}", _seconds(visitor, *picks), SWITCH)
    if title == "Teams":
        yield from _other_teams(visitor)
    if "Own slopes" in visitor.text() and title == "Season trajectories":
        yield Timing(f"{title}: refit with a slope", _refits(visitor), CLICK)
    views = visitor.page.get_by_role("radiogroup", name="View").get_by_role("radio")
    names = views.all_inner_texts()
    for position in range(1, len(names)):
        press = partial(_press, visitor, partial(views.nth(position).click))
        if names[position] in _LONG_VIEWS:
            yield from _long_job(visitor, f"{title}: {names[position]}", press)
        else:
            yield Timing(f"{title}: {names[position]}", _seconds(visitor, press), CLICK)
    if names:
        _press(visitor, views.first.click)


def _other_teams(visitor: Visitor) -> Iterator[Timing]:
    """A rival is a switch. Any other team may be in a league that has yet to be rated, which is a fit."""
    _box(visitor, "Rivals").press("ArrowDown")
    options = visitor.page.get_by_role("option")
    options.first.wait_for()
    rivals = options.all_inner_texts()[1:4]
    visitor.page.keyboard.press("Escape")
    picks = [partial(visitor.select, "Team", rival) for rival in rivals]
    yield Timing("Teams: another team of the league", _seconds(visitor, *picks), SWITCH)
    picks = [partial(_pick, visitor, "Team", position) for position in (1, 2, 3)]
    yield Timing("Teams: any other team", _seconds(visitor, *picks), CLICK)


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


def _present(visitor: Visitor) -> float:
    """To the first card, with the picture of its chart."""
    visitor.go("Present").page.frame_locator("iframe").locator(".current").wait_for()
    painted = visitor.page.frames[1].wait_for_function(_FIRST_PAINT).json_value()
    seconds = (painted - visitor.page.evaluate("window.pressed")) / 1000
    visitor.page.frame_locator("iframe").locator(".js-plotly-plot").first.wait_for(state="attached")
    visitor.click("Leave")
    return float(seconds)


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
    for columns in islice([*combinations(PAPER_PREDICTORS, 3), *combinations(PAPER_PREDICTORS, 2)], 40):
        for visitor, _ in people:
            box = visitor.page.get_by_role("textbox", name="Formula")
            box.fill(f"goals ~ {' + '.join(columns)} + (1 | season)")
            box.press("Control+Enter")
        for visitor, rows in people:
            wrong += f"{len(rows.dropna(subset=list(columns))):,} matches from" not in visitor.settle().text()
        memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) // 1024)
    print(f"Five people, 200 refits: {wrong} wrong answers and no error  {verdict(not wrong)}")
    # Garbage builds up between collections, so it is the lowest readings that show what is kept.
    kept = [min(memory[first : first + 10]) for first in range(0, 40, 10)]
    print(f"Server memory, at its lowest in each 50 refits: {kept} MB  {verdict(kept[3] < 1.05 * kept[2])}")
    print(f"At its highest: {max(memory)} MB")
    for visitor, _ in people:
        visitor.context.close()
