"""Fit the rowing races up to 2014 and score the later ones: `python -m benchmarks.race_rowing`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.measure import outside, verdict
from benchmarks.race_designs import complete_rowing
from modelling.races.analysed_races import analyse_entries
from modelling.races.curves import trace
from modelling.races.entries import read_entries
from modelling.races.proposal import propose
from modelling.sequential.chain import METHODS

TARGETS = {"Start": 1.22, "500 m": 0.97, "1000 m": 0.71, "1500 m": 0.42}


def log_losses(table: pd.DataFrame) -> pd.DataFrame:
    """The winner's mean log-loss by method and stage. A later race's form uses every day before its own."""
    boats = complete_rowing(table).drop(columns="won")
    early = (boats["year"] <= 2014).to_numpy()
    specification = propose(boats[early])
    entries = read_entries(boats, specification.sheet)
    seen, unseen = entries.take(np.flatnonzero(early)), entries.take(np.flatnonzero(~early))
    losses = {}
    for method, name in METHODS.items():
        curves = trace(analyse_entries(seen, replace(specification, method=method)).model, unseen, band=False)
        losses[name] = -np.log(curves.chance[curves.who["won"] == 1, :-1]).mean(axis=0)
    title = f"{seen.race.max() + 1:,} races fitted, {unseen.race.max() + 1:,} scored"
    return pd.DataFrame(losses, index=list(curves.points[:-1])).T.rename_axis(title)


if __name__ == "__main__":
    found = log_losses(pd.read_csv(outside("rowing/world_championships.csv")))
    print(found.round(3).assign(targets=(found <= pd.Series(TARGETS)).all(axis=1).map(verdict)).to_string())
