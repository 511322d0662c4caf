import numpy as np
import pandas as pd
import pytest

from benchmarks.designs import respond


@pytest.fixture
def squad():
    """`squad(family)` simulates athletes in clubs, met at venues. Athlete labels repeat in every club."""

    def simulated(family="poisson", seed=0, rows=360):
        rng = np.random.default_rng(seed)
        club, athlete, venue = rng.integers([8, 5, 6], size=(rows, 3)).T
        x, w = rng.normal(size=(2, rows))
        eta = 0.3 + 0.4 * x - 0.2 * w + rng.normal(0, 0.6, 8)[club] + rng.normal(0, 0.4, 8)[club] * x
        eta += rng.normal(0, 0.6, (8, 5))[club, athlete] + rng.normal(0, 0.3, 6)[venue]
        table = pd.DataFrame({"y": respond(rng, family, eta), "x": x, "w": w, "minutes": rng.uniform(60, 90, rows)})
        return table.assign(club=club, athlete=athlete, venue=venue + 6 * (club % 2))

    return simulated
