"""A small slice of the study in benchmarks/."""

import pytest

from benchmarks.multilevel_study import against_peer, coverage


def test_no_awkward_design_ends_below_glmm():
    pytest.importorskip("glmm")
    study = against_peer(range(40))
    assert study["converged"].all()
    assert study["lead"].min(skipna=False) > -0.01


@pytest.mark.parametrize("family", ["poisson", "gaussian"])
def test_intervals_cover_the_truth(family):
    # 0.89 is three standard errors below 95% in 120 data sets.
    assert min(coverage(family, 40, 120).values()) > 0.89
