"""The first runs of `python -m benchmarks.claim_rates`. So few can show only a gross fault, in all kinds together."""

import numpy as np
from scipy.stats import binom

from benchmarks import claim_rates as claims


def test_headlines_seldom_claim_anything_on_noise():
    signs = np.concatenate([claims.signs(kind, planted=False, runs=2) for kind in claims.kinds()])
    assert np.count_nonzero(signs) <= binom.ppf(0.99, len(signs), claims.MOST_ON_NOISE)


def test_headlines_find_planted_effects_and_never_reverse_them():
    signs = {kind: claims.signs(kind, planted=True, runs=1)[0] for kind in claims.kinds()}
    assert {kind.split(":")[0] for kind in signs} >= {"athletes", "explore", "games", "races", "seasons", "teams"}
    assert [kind for kind, sign in signs.items() if sign < 0] == []
    assert sum(signs.values()) >= binom.ppf(0.01, len(signs), claims.LEAST_PLANTED)
