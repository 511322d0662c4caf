"""What is proposed for, and said about, tables that are not the football sample."""


import pandas as pd

from modelling.multilevel.fit import fit_multilevel
from modelling.seasons import what_if, words
from modelling.seasons.proposal import propose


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
