"""Estimates the team model's settings."""

from dataclasses import replace

import numpy as np

from modelling.teams.filtering import run
from modelling.teams.settings import Movement, Scoring, Settings


def estimate_settings(pool, until, progress):
    terms = [term.before(until) for term in pool.terms]
    pool = replace(pool, terms=tuple(term for term in terms if len(term.days)))
    values = pool.joined("values")
    means = np.nanmean(values, axis=(0, 1))
    played = ~np.isnan(values).any(axis=(1, 2))
    residual = ((values - means) / np.sqrt(means))[played].reshape(played.sum(), -1)
    settings = Settings(Scoring(means=means, noise=np.cov(residual.T) * 0.9, counts=means[0] < 6), Movement())
    result = run(pool, [settings])
    expected = np.exp(result.log_expected[0])
    residual = ((values - expected) / np.sqrt(expected))[played].reshape(played.sum(), -1)
    noise = np.cov(residual.T) - result.doubt[played].mean(axis=0)
    draws = (values[:, 0, 0] == values[:, 1, 0]).any()
    return replace(settings, scoring=replace(settings.scoring, noise=noise, draw_weight=float(draws)))
