import numpy as np
import pandas as pd
import pytest

from benchmarks.race_designs import sprints


@pytest.fixture(scope="session")
def duels():
    return sprints(367, 1)


@pytest.fixture(scope="session")
def fields():
    """`fields(sizes)` simulates races of those sizes, won by the highest a + b + c/2 plus Gumbel noise."""

    def simulate(sizes, seed=0):
        rng = np.random.default_rng(seed)
        race = np.repeat(np.arange(len(sizes)), sizes)
        table = pd.DataFrame(rng.normal(size=(len(race), 4)), columns=["a", "b", "c", "noise"]).assign(race=race)
        merit = table.a + table.b + table.c / 2 + rng.gumbel(size=len(race))
        return table.assign(won=merit == merit.groupby(race).transform("max"))

    return simulate
