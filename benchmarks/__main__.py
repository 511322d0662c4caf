"""Every page and public function beside its target: `python -m benchmarks [section ...]`.

The sections are start, matches, athletes, races, laps, functions and people. A timing without a target is a function,
or a long job whose first answer has one. A star marks one over its target.
"""

import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks import functions, inputs, interactions
from benchmarks.interactions import Timing
from benchmarks.measure import outside
from modelling.tables.reading import DataWarning
from tests.browser.driver import Server, launch_chromium


def report(title: str, columns: Mapping[str, Iterable[Timing]]) -> None:
    cells = {name: {timing.what: _cell(timing) for timing in timings} for name, timings in columns.items()}
    print(f"\n{title}, in seconds\n{pd.DataFrame(cells).fillna('').to_string()}", flush=True)


def _cell(timing: Timing) -> str:
    against = ""
    if timing.target:
        against = f"of {timing.target:g}{'*' if timing.seconds > timing.target else ''}"
    return f"{timing.seconds:.2f} {against:7}"


def main(sections: list[str]) -> None:
    warnings.simplefilter("ignore", DataWarning)
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, browser = Path(name), launch_chromium(playwright)
        if "start" in sections:
            with Server(folder) as server:
                first_charts = list(interactions.first_charts(browser, server))
            report("Start-up", {"simulated sample": [*interactions.start_up(browser, folder), *first_charts]})
        for kind in inputs.KINDS:
            files = inputs.files(kind, folder) if {kind, "functions"} & set(sections) else {}
            if kind in sections:
                with Server(folder) as server:
                    clicks = {size: interactions.clicks(browser, server, file) for size, file in files.items()}
                    report(f"Pages on {kind}", clicks)
            if "functions" in sections:
                report(f"Functions on {kind}", {size: functions.timings(kind, file) for size, file in files.items()})
        if "functions" in sections:
            report("Functions on sprints", {"sample": functions.sprint_timings()})
        if "people" in sections:
            with Server(folder) as server:
                interactions.five_people(browser, server, outside("football/paper_matches.csv"), folder)


if __name__ == "__main__":
    main(sys.argv[1:] or ["start", *inputs.KINDS, "functions", "people"])
