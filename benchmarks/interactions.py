"""Clicks in Chromium, each timed from the press to the last change that it makes to the page."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Browser

import modelling
from benchmarks.measure import verdict
from modelling.roles.football_data import PAPER_PREDICTORS
from tests.browser.driver import Server, Visitor

Timing = tuple[str, float, float | None]  # what was done, the seconds it took, and the target if it has one

_WATCH = """
for (const kind of ['pointerup', 'change'])
    addEventListener(kind, e => { if (kind != 'change' || e.target.files) window.pressed = Date.now() }, true);
new MutationObserver(() => { window.changed = Date.now() })
    .observe(document, {childList: true, characterData: true, subtree: true});
"""
SWITCH, CLICK = 0.3, 0.5


def _visit(browser: Browser, server: Server) -> Visitor:
    visitor = Visitor(browser, server.url)
    visitor.context.set_default_timeout(600_000)
    visitor.context.add_init_script(_WATCH)
    return visitor.open()


def _seconds(visitor: Visitor, *actions: Callable[[], object]) -> float:
    """The median over `actions`."""
    times = []
    for action in actions:
        action()
        changed = max(frame.evaluate("window.changed ?? 0") for frame in visitor.page.frames)
        times.append((changed - visitor.page.evaluate("window.pressed")) / 1000)
    return float(median(times))


def _pick(visitor: Visitor, label: str, position: int) -> None:
    visitor.page.get_by_role("combobox", name=label).first.click()
    visitor.page.get_by_role("option").nth(position).click()
    visitor.settle()


def _fitted(visitor: Visitor, action: Callable[[], object]) -> None:
    """Do `action`, and press the button that a large model waits for."""
    action()
    if "Fit the model" in visitor.text():
        visitor.click("Fit the model")


def _present(visitor: Visitor) -> None:
    visitor.go("Present").page.frame_locator("iframe").locator(".main-svg").first.wait_for()


def _pages(visitor: Visitor, titles: list[str]) -> Iterator[Timing]:
    for title in titles:
        yield f"{title}, first visit", _seconds(visitor, partial(_fitted, visitor, partial(visitor.go, title))), None
    rounds = [[_seconds(visitor, partial(visitor.go, title)) for title in titles] for _ in range(3)]
    for title, times in zip(titles, zip(*rounds, strict=True), strict=True):
        yield f"switch to {title}", median(times), SWITCH


def _views(visitor: Visitor, title: str, views: list[str]) -> Iterator[Timing]:
    visitor.go(title)
    for view in views:
        yield f"{title}: {view}", _seconds(visitor, partial(visitor.click, view)), CLICK


def season_clicks(browser: Browser, server: Server, file: Path, slope_target: float | None) -> Iterator[Timing]:
    visitor = _visit(browser, server)
    yield "upload", _seconds(visitor, partial(visitor.upload, file)), None
    yield from _pages(visitor, ["Levels", "Effects", "Checks", "Teams", "Prepare", "Data", "Season trajectories"])
    yield "highlight a season", _seconds(visitor, *(partial(_pick, visitor, "Highlight", i) for i in (1, 2, 3))), SWITCH
    ticks = []
    for position in (1, 2, 3):  # each predictor's slope is a model that has not been fitted before
        _pick(visitor, "Predictor", position)
        ticks.append(_seconds(visitor, partial(_fitted, visitor, partial(visitor.click, "Own slopes"))))
        visitor.click("Own slopes")
    yield "tick a second random slope", median(ticks), slope_target
    yield from _views(visitor, "Season trajectories", ["Through time", "What if"])
    yield from _views(visitor, "Effects", ["Ranking", "Variance shares", "Tables"])
    yield from _views(visitor, "Teams", ["In the league", "Fixture", "Through time"])
    yield "switch team", _seconds(visitor, *(partial(_pick, visitor, "Team", i) for i in (1, 2, 3))), SWITCH
    yield "draft a debrief", _seconds(visitor, partial(visitor.click, "Draft a debrief")), None
    visitor.go("Compare models")
    yield "compare the paper's models", _seconds(visitor, partial(visitor.click, "Keep the paper")), None
    visitor.context.close()


def race_clicks(browser: Browser, server: Server, file: Path) -> Iterator[Timing]:
    visitor = _visit(browser, server)
    yield "upload", _seconds(visitor, partial(visitor.upload, file)), None
    yield from _pages(visitor, ["Race stages", "Competitors", "Win probability"])
    yield "switch race", _seconds(visitor, *(partial(_pick, visitor, "Race", i) for i in (1, 2, 3))), SWITCH
    yield from _views(visitor, "Win probability", ["Why it moved", "What if", "Curve"])
    yield "draft a debrief", _seconds(visitor, partial(visitor.click, "Draft a debrief")), None
    yield from _pages(visitor, ["Race models", "Debrief"])
    yield "present", _seconds(visitor, partial(_present, visitor)), None
    visitor.context.close()


def start_up(browser: Browser, folder: Path) -> Iterator[Timing]:
    """From the command to a drawn chart, with compiled bytecode as an installed copy has it."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for address in ("season_trajectories?sample=football", "win_probability?sample=sprint"):
        times = []
        for _ in range(3):
            start = perf_counter()
            with Server(folder) as server:
                visitor = Visitor(browser, server.url)
                visitor.page.goto(f"{server.url}/{address}")
                visitor.page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for(state="attached")
                times.append(perf_counter() - start)
                visitor.context.close()
        yield f"command to /{address}", median(times), 5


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
            wrong += f"{len(rows.dropna(subset=list(columns))):,} matches in" not in visitor.settle().text()
        if turn % 8 == 7:
            memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) // 1024)
    print(f"Five people, 200 refits: {wrong} wrong answers and no error  {verdict(not wrong)}")
    print(f"Server memory after every 40 refits: {memory} MB  {verdict(memory[-1] < 1.05 * memory[2])}")
    for visitor, _ in people:
        visitor.context.close()
