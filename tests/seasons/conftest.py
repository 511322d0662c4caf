import pytest

import modelling
from modelling.roles.proposal import propose_roles
from modelling.seasons.proposal import propose
from modelling.seasons.study import Study


@pytest.fixture(scope="session")
def football():
    return modelling.read_sample("football")


@pytest.fixture(scope="session")
def football_roles(football):
    return propose_roles(football)


@pytest.fixture(scope="session")
def football_study(football, football_roles):
    return Study(modelling.fit_multilevel(football, propose(football, football_roles)), football_roles)


@pytest.fixture(scope="session")
def study_of():
    """`study_of(table, formula, family)` is that fit, read with `roles` or with the proposed ones."""

    def fitted(table, formula, family=None, roles=None, **settings):
        return Study.of(modelling.fit_multilevel(table, formula, family, **settings), roles)

    return fitted
