"""Every kind of claim that a headline can make, on pure noise and on a planted effect.

    python -m benchmarks.claim_rates [runs] [area ...]

Each module `claims_<area>.py` lists its kinds in `CLAIMS`. An entry simulates a table, runs the real headline function
on it, and returns the sign of what the headline claims, or 0 if it claims nothing.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.measure import verdict
from modelling.findings import Finding

Trial = Callable[[np.random.Generator, bool], int]

MOST_ON_NOISE, LEAST_PLANTED = 0.07, 0.8
RUNS = 400  # on noise, which measures a rate of 5% with a standard error of 1.1 points
PLANTED_SHARE = 8  # one planted run for this many on noise, since the target is far from the truth


def sign_of(finding: Finding) -> int:
    """The sign of what a headline claims, or 0 if it claims nothing."""
    return finding.claim.sign if finding.claim else 0


def kinds() -> dict[str, Trial]:
    """Every kind of claim, by "area: name"."""
    found = {}
    for file in sorted(Path(__file__).parent.glob("claims_*.py")):
        for name, trial in import_module(f"benchmarks.{file.stem}").CLAIMS.items():
            found[f"{file.stem.removeprefix('claims_')}: {name}"] = trial
    return found


def signs(kind: str, planted: bool, runs: int) -> np.ndarray:
    """Each run has a seed of its own, so a short study is the start of a long one."""
    trial, seed = kinds()[kind], crc32(kind.encode())
    return np.array([trial(np.random.default_rng([seed, planted, run]), planted) for run in range(runs)])


def rates(kind: str, runs: int) -> tuple[float, float]:
    """The share of headlines that claim anything on noise, and the share that find a planted rise."""
    noise, planted = signs(kind, False, runs), signs(kind, True, max(runs // PLANTED_SHARE, 20))
    return float(np.mean(noise != 0)), float(np.mean(planted == 1))


def main(runs: int = RUNS, *areas: str) -> None:
    chosen = [kind for kind in kinds() if not areas or kind.split(":")[0] in areas]
    width = max(map(len, chosen))
    print(
        f"Simulated data, {runs:,} runs on noise. Targets: at most {MOST_ON_NOISE:.0%}, at least {LEAST_PLANTED:.0%}."
    )
    print(f"{'':{width}}  {'noise':>6} {'':6}  {'planted':>7}")
    with ProcessPoolExecutor() as pool:
        for kind, (false, found) in zip(chosen, pool.map(rates, chosen, [runs] * len(chosen)), strict=True):
            on_noise = f"{false:6.1%} {verdict(false <= MOST_ON_NOISE):6}"
            print(f"{kind:{width}}  {on_noise}  {found:7.0%} {verdict(found >= LEAST_PLANTED)}", flush=True)


if __name__ == "__main__":
    counts = [int(word) for word in sys.argv[1:] if word.isdigit()]
    main(counts[0] if counts else RUNS, *(word for word in sys.argv[1:] if not word.isdigit()))
