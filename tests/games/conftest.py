import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.game_designs import league


@pytest.fixture(scope="session")
def simulated():
    """Sixty matches of football and their events. Two of them have a red card."""
    matches, events = league(np.random.default_rng(0))
    sent_off = matches.iloc[[3, 59]]
    cards = pd.DataFrame({"match": sent_off["match"], "minute": 30, "team": sent_off["home_team"], "event": "red card"})
    return matches, pd.concat([events, cards], ignore_index=True)


@pytest.fixture(scope="session")
def games(simulated):
    return modelling.analyse_games(*simulated)


@pytest.fixture(scope="session")
def english(shared):
    """The Premier League's matches and events, and their analysis from the days before 2021/22."""
    matches, events = (
        pd.read_csv(shared / f"data/games/premier_league_{name}.csv.gz") for name in ("matches", "events")
    )
    return matches, events, modelling.analyse_games(matches, events, until="2021-07-01")


@pytest.fixture(scope="session")
def quarters(shared):
    table = pd.read_csv(shared / "data/games/afl_quarters.csv.gz")
    return table, modelling.analyse_games(table)
