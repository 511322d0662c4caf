"""Every interaction and public function beside its target: `python -m benchmarks [section ...]`.

The sections are start, seasons, races, functions and people. A timing without a target is work that
shows progress, or a function; a star marks one over its target.
"""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks import functions, inputs, interactions
from benchmarks.interactions import Timing
from tests.browser.driver import Server, launch_chromium

SLOPE_TARGETS = {"sample": 0.5, "paper": 0.5, "five leagues": 1.5}


def report(title: str, columns: Mapping[str, Iterable[Timing]]) -> None:
    cells = {
        name: {
            what: f"{seconds:.3f}" + (f" of {target:g}{'*' if seconds > target else ' '}" if target else " " * 8)
            for what, seconds, target in timings
        }
        for name, timings in columns.items()
    }
    print(f"\n{title}, in seconds\n{pd.DataFrame(cells).to_string()}", flush=True)


def main(sections: list[str]) -> None:
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch_chromium(playwright)
        seasons, races = inputs.season_files(folder), inputs.race_files(folder)
        if "start" in sections:
            report("Start-up", {"simulated sample": interactions.start_up(browser, folder)})
        with Server(folder) as server:
            if "seasons" in sections:
                clicks = interactions.season_clicks
                report(
                    "Season pages", {k: clicks(browser, server, f, SLOPE_TARGETS.get(k)) for k, f in seasons.items()}
                )
            if "races" in sections:
                report("Race pages", {k: interactions.race_clicks(browser, server, f) for k, f in races.items()})
        if "functions" in sections:
            report("Season functions", {k: functions.season_functions(f) for k, f in seasons.items()})
            report("Race functions", {k: functions.race_functions(f) for k, f in races.items()})
        if "people" in sections:
            with Server(folder) as server:
                interactions.five_people(browser, server, seasons["paper"], folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", "seasons", "races", "functions", "people"])
