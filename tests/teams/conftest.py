import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.claims_teams import identical_teams, league_roles, round_robins
from modelling.tables.dataset import Dataset


@pytest.fixture(scope="session")
def small():
    """Eight simulated teams, home and away, in 2011 and 2012. Team 0 scores twice as often as the rest."""
    return identical_teams(np.random.default_rng(3), round_robins(teams=8, seasons=2), boost=2.0)


@pytest.fixture(scope="session")
def rated(small):
    return modelling.rate_teams(small, roles=league_roles())


@pytest.fixture(scope="session")
def five_leagues(shared):
    return Dataset.of("five leagues", pd.read_csv(shared / "data/football/five_leagues.csv.gz", parse_dates=["date"]))
