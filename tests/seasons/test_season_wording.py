"""What is proposed for, and said about, tables that are not the football sample."""

from itertools import permutations

import numpy as np
import pandas as pd

from modelling.multilevel.fit import fit_multilevel
from modelling.seasons import teams, what_if, words
from modelling.seasons.proposal import propose
from modelling.seasons.ratings import Ratings


def test_a_peak_between_level_ends_is_the_headline():
    rng, rows = np.random.default_rng(0), []
    for year, rate in zip(range(2010, 2015), (1.2, 1.2, 3.5, 1.2, 1.2), strict=True):
        for home, away in [*permutations("ABCDEFGH", 2)] * 3:
            rows.append((str(year), home, away, *(rng.poisson(rate if t == "A" else 1.2) for t in (home, away))))
    table = pd.DataFrame(rows, columns=["season", "home_team", "away_team", "home_goals", "away_goals"])
    found = teams.team_trajectory(Ratings(table), "A")
    assert "to a peak of" in found.headline
    assert "in 2012, and was" in found.headline
    assert "outside these leagues" not in found.detail


def test_hits_out_of_tries_are_proposed_as_binomial():
    table = pd.DataFrame({"player": list("aabbcc"), "hits": [0, 2, 5, 1, 3, 4], "attempts": [4, 6, 9, 5, 3, 8]})
    model = propose(table)
    assert (model.family, model.trials, model.predictors) == ("binomial", "attempts", ())
    assert propose(table.assign(attempts=table.attempts - 1)).trials is None
    fit = fit_multilevel(table, model)
    found = what_if.what_if(fit, {})
    assert f" {found.figure.data[0]['y'][-1]:.0%} chance" in found.headline
    assert [words.amount(fit, p).split()[0] for p in (0.01, 0.08, 0.11, 0.5)] == ["a", "an", "an", "a"]


def test_only_what_can_be_counted_comes_in_more():
    values = pd.Series([0, 5, 10])
    assert words.step_of("fouls", values)[1] == "five more fouls"
    assert words.step_of("wind_speed", values)[1] == "a rise of five in wind speed"
