"""A small slice of the studies in benchmarks/."""

import pytest

from benchmarks.awkward_designs import against_peer
from benchmarks.multilevel_study import arguments, cell


def test_no_awkward_design_ends_below_glmm():
    pytest.importorskip("glmm")
    study = against_peer(range(40))
    assert study["converged"].all()
    assert study["lead"].min(skipna=False) > -0.01


def test_a_null_effect_of_four_units_is_seldom_called_real():
    # Three standard errors above 5% in 150 runs is 10%.
    figures = cell("between", "Poisson", 4, arguments(["--runs", "150"]))
    assert figures["p < 0.05"] < 0.10
    assert figures["Wald's"] > 0.15


def test_intervals_for_six_units_cover_the_truth_even_in_singular_fits():
    figures = cell("coverage", "binomial", 6, arguments(["--runs", "60"]))
    assert figures["singular"] > 0.3
    assert 0.92 < figures["unit effects"] < 0.995
    assert 0.92 < figures["predictions"] < 0.995
