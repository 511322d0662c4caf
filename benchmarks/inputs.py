"""The files that the page and API timings run on: samples, real files, and the same at ten times the size."""

from pathlib import Path

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside


def tenfold(source: Path, names: list[str], folder: Path) -> Path:
    """A simulated file of ten copies, each with its own `names` and with its numbers resampled or jittered."""
    table, rng, copies = pd.read_csv(source), np.random.default_rng(0), []
    times = [column for column in table.columns if column.startswith("time_")]
    for i in range(10):
        copy = table.assign(**{name: table[name] + f" {i}" for name in names})
        copy[times] += rng.normal(0, 0.3, (len(copy), len(times))).round(2)
        copies.append(copy if times else copy.sample(frac=1, replace=True, random_state=i).sort_index())
    target = folder / f"simulated_tenfold_{source.name.split('.')[0]}.csv"
    pd.concat(copies).to_csv(target, index=False)
    return target


def _sample(name: str, folder: Path) -> Path:
    modelling.read_sample(name).to_csv(folder / f"simulated_{name}.csv", index=False)
    return folder / f"simulated_{name}.csv"


def season_files(folder: Path) -> dict[str, Path]:
    paper, five = outside("football/paper_matches.csv"), outside("football/five_leagues.csv.gz")
    names = ["league", "home_team", "away_team"]
    return {
        "sample": _sample("football", folder),
        "paper": paper,
        "five leagues": five,
        "paper × 10": tenfold(paper, names, folder),
        "five × 10": tenfold(five, names, folder),
    }


def race_files(folder: Path) -> dict[str, Path]:
    rowing = outside("rowing/world_championships.csv")
    return {
        "sprint sample": _sample("sprint", folder),
        "lanes sample": _sample("lanes", folder),
        "rowing": rowing,
        "rowing × 10": tenfold(rowing, ["race", "boat_class"], folder),
    }
