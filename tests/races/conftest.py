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
    """As proposed, but quickly: few replicates, and no form unless asked for."""

    def analysed(table, form=False, **changes):
        proposed = propose(table)
        if proposed.sheet.form and not form:
            proposed = replace(proposed, sheet=replace(proposed.sheet, form=False), stages=proposed.stages[1:])
        return modelling.analyse_races(table, replace(proposed, replicates=25, **changes))

    return analysed


@pytest.fixture(scope="session")
def regatta(lanes, analyse):
    return analyse(lanes, form=True)


@pytest.fixture(scope="session")
def sprint(analyse):
    return analyse(modelling.read_sample("sprint"))
