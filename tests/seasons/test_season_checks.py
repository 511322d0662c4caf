"""The true model passes every check, each fault is caught, and the cure that is offered works."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import modelling
from modelling.roles.meaning import Roles
from modelling.seasons.checks import checks
from modelling.seasons.study import Study
from modelling.seasons.verdicts import working_cures

ROLES = Roles(row="result", who="athlete", when="day")
LINE, HITS = "y ~ x + z + (1 | athlete)", "cbind(y, n - y) ~ x + z + (1 | athlete)"

RESPONSES = {
    "poisson": lambda rng, eta: rng.poisson(np.exp(1 + eta)),
    "negative_binomial": lambda rng, eta: rng.poisson(np.exp(1 + eta) * rng.gamma(1.5, 1 / 1.5, len(eta))),
    "extra zeros": lambda rng, eta: rng.poisson(np.exp(1.7 + eta)) * (rng.random(len(eta)) > 0.25),
    "binomial": lambda rng, eta: rng.binomial(20, expit(eta)),
    "beta_binomial": lambda rng, eta: rng.binomial(20, rng.beta(4 * expit(eta), 4 * expit(-eta))),
    "gaussian": lambda rng, eta: rng.normal(eta),
    "gamma": lambda rng, eta: rng.gamma(1.5, np.exp(eta)),
    "ordinal": lambda rng, eta: 1 + np.searchsorted([0, 1, 2], eta + rng.logistic(size=len(eta))),
}


def squad(response, extra=lambda table: 0, athletes=40, days=30):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"athlete": np.arange(athletes).repeat(days), "day": np.tile(np.arange(days), athletes)})
    table = table.assign(x=rng.normal(size=len(table)), z=rng.normal(size=len(table)), n=20)
    eta = 0.3 * table["x"] + rng.normal(scale=0.4, size=athletes)[table["athlete"]] + extra(table)
    return table.assign(y=RESPONSES[response](rng, eta.to_numpy()))


def checked(table, model, family=None):
    return checks(Study(modelling.fit_multilevel(table, model, family), ROLES))


def failed(found):
    return [check.name for check in found if not check.passed]


@pytest.mark.parametrize("family", [name for name in RESPONSES if name != "extra zeros"])
def test_the_true_model_passes_its_checks(family):
    assert failed(checked(squad(family), HITS if family in ("binomial", "beta_binomial") else LINE, family)) == []


def test_it_passes_with_only_three_rows_a_unit():
    assert failed(checked(squad("poisson", athletes=700, days=3), LINE, "poisson")) == []


def form(table):
    return np.sin(table["day"] / 4 + table["athlete"])


@pytest.mark.parametrize(
    ("table", "formula", "family", "caught", "cure"),
    [
        (squad("negative_binomial"), LINE, "poisson", "Dispersion", "Use the negative binomial family"),
        (squad("beta_binomial"), HITS, "binomial", "Rootogram", "Use the beta-binomial family"),
        (squad("extra zeros"), LINE, "poisson", "Zeros", "Allow for extra zeros"),
        (squad("gamma"), LINE, "gaussian", "Residuals", "Use the gamma family"),
        (squad("ordinal"), LINE, "gaussian", "Residuals", "Use the ordinal family"),
        (squad("gaussian", lambda t: 0.3 * t["x"] ** 2), LINE, "gaussian", "Straight lines", "Make x curved"),
        (squad("gaussian", form), LINE, "gaussian", "Through time", "Let each athlete change through time"),
        (squad("gaussian").eval("z = x + 0.1 * z"), LINE, "gaussian", "Collinearity", "Leave out z"),
    ],
)
def test_a_fault_is_caught_and_its_cure_works(table, formula, family, caught, cure):
    found = checked(table, formula, family)
    assert caught in failed(found)
    [(offered, mended)] = working_cures(found, lambda model: checked(table, model)).items()
    assert (offered.label, mended) == (cure, failed(found))
    assert failed(checked(table, offered.model)) == []


def test_a_fault_with_no_cure_gets_advice_that_names_the_unit():
    table = squad("gaussian", lambda table: np.where(table["athlete"] == 3, 8, 0))
    found = checked(table, LINE, "gaussian")
    [check] = [check for check in found if not check.passed]
    assert check.name == "Normality of athletes" and "athlete 3" in check.advice
    assert working_cures(found, lambda model: checked(table, model)) == {}


def test_a_square_does_not_overlap_with_its_own_column():
    table = squad("gaussian").eval("x = x + 25")
    assert failed(checked(table, "y ~ x + I(x^2) + z + (1 | athlete)", "gaussian")) == []


def test_a_model_that_is_told_half_the_goals_is_cured_by_leaving_them_out(football, football_study):
    found = checks(football_study)
    cures = working_cures(found, lambda m: checks(Study(modelling.fit_multilevel(football, m), football_study.roles)))
    cure, mended = next(iter(cures.items()))
    assert "Dispersion" in mended
    assert {variable.column for variable in cure.model.predictors} == {"sa", "fouls", "cards"}
