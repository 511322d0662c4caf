"""A column of lists, as a JSON feed gives one, changes nothing unless a model names it."""

import pandas as pd
import pytest

import modelling

RESULTS = {
    "lanes": lambda table: modelling.analyse_races(table).chances(table.tail(12)),
    "football": lambda table: modelling.rate_teams(table.head(300)).forecasts,
    "athletes": lambda table: modelling.follow_athletes(table).fit.coefficients,
}


def with_lists(table):
    return table.assign(tags=[["a", row % 3] for row in range(len(table))])


@pytest.mark.parametrize("sample", RESULTS)
def test_an_analysis_passes_over_it(sample):
    table = modelling.read_sample(sample)
    pd.testing.assert_frame_equal(RESULTS[sample](with_lists(table)), RESULTS[sample](table))


def test_a_model_that_names_it_is_refused():
    table = with_lists(pd.DataFrame({"y": range(30)}))
    with pytest.raises(modelling.InputError, match="'tags' holds lists"):
        modelling.fit_multilevel(table, "y ~ 1 + (1 | tags)", family="gaussian")
