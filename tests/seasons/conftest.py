import pytest

import modelling
from modelling.seasons.proposal import propose


@pytest.fixture(scope="session")
def football():
    return modelling.read_sample("football")


@pytest.fixture(scope="session")
def football_fit(football):
    return modelling.fit_multilevel(football, propose(football))
