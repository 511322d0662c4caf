"""The model of finishing orders, against simulation and finite differences."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from modelling.sequential.finishing_order import UPSET_SCALE, Placings, Prior, fit_placings, log_evidence, top_chances


@pytest.mark.parametrize(("top", "stopping", "upsets"), [(1, 0.0, 0.0), (1, 0.3, 0.2), (3, 0.3, 0.0), (5, 0.05, 0.2)])
def test_chances_agree_with_simulated_races(top, stopping, upsets):
    rng, scores, runs = np.random.default_rng(0), np.array([30.0, 2, 1.5, 0, 0, -1, -4, np.nan]), 200_000
    scale = np.where(rng.random((runs, 1)) < upsets, UPSET_SCALE, 1)
    performance = scale * scores + rng.logistic(size=(runs, len(scores)))
    home = (rng.random(performance.shape) > stopping) & ~np.isnan(scores)
    place = (-np.where(home, performance, -np.inf)).argsort(axis=1).argsort(axis=1)
    simulated = (home & (place < top))[home.any(axis=1)].mean(axis=0)
    assert top_chances(scores[None], np.array([stopping]), top, upsets)[0] == pytest.approx(simulated, abs=0.004)


def second_places(rng, beta, races):
    """Of fields of four: the runner-up was beaten by one and beat two."""
    x = rng.normal(size=(races, 4, len(beta)))
    scale = np.where(rng.random((races, 1)) < 0.1, UPSET_SCALE, 1)
    order = np.argsort(-(scale * (x @ beta) + rng.logistic(size=(races, 4))), axis=1)
    x, beat = np.take_along_axis(x, order[..., None], axis=1), np.tile([-1.0, 1, 1], races)
    apart = (x[:, [1]] - x[:, [0, 2, 3]]).reshape(-1, len(beta)) * beat[:, None]
    return Placings(apart, beat=beat, fact=np.arange(races).repeat(3), weight=np.ones(races))


def test_the_gradient_matches_finite_differences():
    placings, beta = second_places(np.random.default_rng(1), np.array([1.0, -2]), 50), np.array([0.5, -1.0])
    values = [[placings.evaluate(beta + sign * step, 0.1)[0] for sign in (1, -1)] for step in 1e-5 * np.eye(2)]
    assert placings.evaluate(beta, 0.1)[1] == pytest.approx(np.array(values) @ [1, -1] / 2e-5, rel=1e-6)


def test_the_fit_finds_the_true_coefficients():
    truth = np.array([1.5, -0.7])
    fit = fit_placings(second_places(np.random.default_rng(2), truth, 3_000), Prior(np.zeros(2), sd=10))
    assert fit.beta == pytest.approx(truth, abs=0.15)
    assert fit.upsets == pytest.approx(0.1, abs=0.06)


def test_priors_are_compared_as_integration_on_a_grid_compares_them():
    placings = second_places(np.random.default_rng(3), np.array([1.0, -0.5]), 300)
    used, near, far = Prior(np.zeros(2), sd=2), Prior(np.array([1.0, -0.5]), sd=0.2), Prior(np.full(2, 0.4), sd=0.5)
    fit = fit_placings(placings, used)
    grid = fit.beta + np.mgrid[-0.6:0.6:21j, -0.6:0.6:21j].reshape(2, -1).T
    loglik = np.array([placings.evaluate(beta, fit.upsets)[0] for beta in grid])
    exact = [logsumexp(loglik + norm.logpdf(grid, prior.mean, prior.sd).sum(axis=1)) for prior in (near, far)]
    found = log_evidence(fit, used, near) - log_evidence(fit, used, far)
    assert found == pytest.approx(exact[0] - exact[1], abs=0.1)
