"""The files that the page and API timings run on: a sample, a real file, and that file at ten times the size."""

from pathlib import Path

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside

KINDS = ("matches", "athletes", "races", "laps")


def files(kind: str, folder: Path) -> dict[str, Path]:
    sample, real, names = {
        "matches": ("football", "football/paper_matches.csv", ["league", "home_team", "away_team"]),
        "athletes": ("athletes", "athletes/women_800m.csv.gz", ["competitor"]),
        "races": ("lanes", "rowing/world_championships.csv", ["race", "boat_class"]),
        "laps": ("laps", "formula_one/laps.csv.gz", ["race", "driver"]),
    }[kind]
    source = outside(real)
    simulated = Path(modelling.__file__).parents[1] / "sample_data" / f"{sample}.csv"
    return {"sample": simulated, "real": source, "real × 10": tenfold(source, names, folder)}


def tenfold(source: Path, names: list[str], folder: Path) -> Path:
    """Ten simulated copies, each with its own `names`, and with its splits jittered or its scores shuffled."""
    table, random, copies = pd.read_csv(source), np.random.default_rng(0), []
    times = [column for column in table.columns if "time" in column]
    figures = list(table.loc[:, "home_goals":].columns) if "home_goals" in table.columns else []
    for i in range(10):
        copy = table.assign(**{name: table[name] + f" {i}" for name in names})
        copy[times] = (copy[times] + random.normal(0, 0.3, (len(copy), len(times)))).round(3)
        if figures:  # among the home matches of one team in one season, so that strengths stay
            shuffled = table.groupby(["season", "home_team"], sort=False).sample(frac=1, random_state=i).index
            in_place = table.groupby(["season", "home_team"], sort=False).ngroup().sort_values(kind="stable").index
            copy[figures] = table.loc[shuffled, figures].set_axis(in_place)
        copies.append(copy)
    target = folder / f"simulated_tenfold_{source.name.split('.')[0]}.csv"
    pd.concat(copies).to_csv(target, index=False)
    return target
