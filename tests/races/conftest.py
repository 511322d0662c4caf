from dataclasses import replace

import pytest

import modelling
from modelling.races.proposal import propose


@pytest.fixture(scope="session")
def lanes():
    """The sample's first sixty races."""
    return modelling.read_sample("lanes").head(360)


@pytest.fixture(scope="session")
def analyse():
    """As proposed, with few replicates."""
    return lambda table, **changes: modelling.analyse_races(table, replace(propose(table), replicates=25, **changes))


@pytest.fixture(scope="session")
def regatta(lanes, analyse):
    return analyse(lanes)


@pytest.fixture(scope="session")
def staged(lanes, analyse):
    return analyse(lanes, method="measurement_error")


@pytest.fixture(scope="session")
def sprint(analyse):
    return analyse(modelling.read_sample("sprint"))


@pytest.fixture(scope="session")
def karts(analyse):
    return analyse(modelling.read_sample("laps"))


@pytest.fixture(scope="session")
def rowing(shared):
    return modelling.analyse_races(modelling.read_table(shared / "data/rowing/world_championships.csv"))
