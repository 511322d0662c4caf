"""Curves, drift and the newer families beside R, and how drift scales: `python -m benchmarks.time_speed`.

It needs Rscript with glmmTMB, ordinal and mgcv. Times are CPU seconds.
"""

import json
import subprocess
import tracemalloc
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.designs import Case, wandering
from benchmarks.measure import outside, verdict
from benchmarks.peer import cpu_timed, ours


def beside_r() -> None:
    script = Path(__file__).with_name("peer_fits.R")
    printed = subprocess.run(["Rscript", script, outside("")], capture_output=True, text=True, check=True).stdout
    references = json.loads(outside("../reference/time_and_families.json").read_text())
    print(f"{'Beside R':28}{'peer':14}{'ours, s':>9} {'R, s':>8} {'ratio':>7} {'target':>7}")
    for model, peer in zip(references, map(float, printed.split()), strict=True):
        table = pd.read_csv(outside(model["file"]))
        case = Case(table, model["formula"], model["family"], zero_inflated=model.get("zero_inflated", False))
        own, target = cpu_timed(partial(ours, case))[0], 20 if "batting" in model["name"] else 5
        figures = f"{own:9.4f} {peer:8.2f} {peer / own:7.0f} {target:7}"
        print(f"{model['name']:28}{model['source']:14}{figures}  {verdict(peer >= target * own)}")


def cost(case: Case) -> tuple[float, float]:
    """Seconds, and the peak of memory in MB."""
    seconds = cpu_timed(partial(ours, case), budget=3)[0]
    tracemalloc.start()
    ours(case)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def scaling() -> None:
    print("\nDrift with ten times the size of 100 athletes by 100 days (target: 12 times the time and memory)")
    for family in ("gaussian", "poisson"):
        seconds, peak = cost(wandering(100, 100, family))
        for name, athletes, days in (("athletes", 1_000, 100), ("days", 100, 1_000)):
            more_seconds, more_peak = cost(wandering(athletes, days, family))
            time, memory = more_seconds / seconds, more_peak / peak
            figures = f"{more_seconds:6.2f} s, {time:4.1f} times {more_peak:6.0f} MB, {memory:4.1f} times"
            print(f"{f'{family}, {name}':28}{figures}  {verdict(max(time, memory) <= 12)}")


def main() -> None:
    beside_r()
    scaling()


if __name__ == "__main__":
    main()
