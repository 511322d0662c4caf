"""Fits of the simulated samples against those that lme4_fits.R wrote."""

import json
from pathlib import Path

import pytest

import modelling
from tests.multilevel.agreement import assert_agrees

CASES = json.loads(Path(__file__).with_name("lme4_fits.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['family']}: {case['formula'][-50:]}")
def test_a_sample_fit_is_lme4s(case):
    table = modelling.read_sample(case["sample"])
    fit = modelling.fit_multilevel(table, case["formula"], case["family"], case["quadrature"], case["reml"])
    assert_agrees(fit, case, case["variances"])
    if case["df"]:
        assert list(fit.coefficients["df"]) == pytest.approx(case["df"], rel=0.02)
    if case["effects"]:
        lowest = sorted(fit.group_effects(next(iter(fit.covariances))).iloc[:, 0])[:4]
        assert lowest == pytest.approx(case["effects"], rel=0.01, abs=1e-4)
        assert list(fit.predict(table.head(6))["expected"]) == pytest.approx(case["fitted"], rel=1e-3)
        assert list(fit.fitted.head(6)) == pytest.approx(case["fitted"], rel=1e-3)
