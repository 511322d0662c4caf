"""The sparse Cholesky factor against dense algebra, by each of its routes."""

import numpy as np
import pytest
from scipy import sparse

from modelling.multilevel.engine import ordering, pattern, supernodes, updates
from modelling.multilevel.engine.cholesky import Cholesky

ROUTES = {
    "as it comes": {},
    "rounds to the end": {(ordering, "_ROUND_COST"): 0, (ordering, "_GRAPH_COST"): 0},
    "rounds and panels": {(ordering, "_ROUND_COST"): 5_000, (pattern, "PAIR_COST"): 1e9, (updates, "_PANEL"): 200},
    "supernodes": {
        (ordering, "_ROUND_COST"): 30_000,
        (ordering, "_SMALL_CORE"): 5,
        (ordering, "_WELL_FILLED"): 1,
        (supernodes, "_cost"): lambda rows, below: 50 + rows * (rows + below),
    },
}


def matrix(rng):
    """Positive definite, in three connected sets or more, with a chain and a few rows that touch many."""
    parts = []
    for size in (90, 40, 1):
        touches = (rng.random((size, size)) < 1 / size) | np.eye(size, k=1, dtype=bool)
        touches[:2] |= rng.random(size) < 0.4
        values = np.triu(touches * rng.normal(size=(size, size)), 1)
        parts.append(values + values.T + np.diag(0.1 + np.abs(values + values.T).sum(1)))
    order = rng.permutation(131)
    return sparse.block_diag(parts).toarray()[order][:, order]


def factored(dense, last_seen=None):
    own = pattern.Pattern(ordering.order_rows(sparse.csr_array(dense != 0), [], last_seen))
    first, second = np.nonzero(np.triu(dense[own.order][:, own.order]))
    stored = np.zeros(own.stored)
    stored[own.slots(first, second)] = dense[own.order[first], own.order[second]]
    return Cholesky(own, stored)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("route", ROUTES)
def test_every_route_gives_the_dense_answers(route, seed, monkeypatch):
    for (module, name), value in ROUTES[route].items():
        monkeypatch.setattr(module, name, value)
    rng = np.random.default_rng(seed)
    dense = matrix(rng)
    factor, inverse = factored(dense, rng.random(131) if seed % 2 else None), np.linalg.inv(dense)
    if route == "supernodes":
        assert any(len(block.below) for block in factor.pattern.blocks)
    assert factor.logdet == pytest.approx(np.linalg.slogdet(dense)[1])
    vectors = rng.normal(size=(3, 131))
    assert factor.solve(vectors) == pytest.approx(vectors @ inverse)
    assert factor.solve(vectors[0]) == pytest.approx(vectors[0] @ inverse)

    entries = factor.entries(*np.indices(dense.shape).reshape(2, -1)).reshape(dense.shape)
    assert not np.isnan(entries[dense != 0]).any()
    assert entries[~np.isnan(entries)] == pytest.approx(inverse[~np.isnan(entries)])
    sums = rng.normal(size=(20, 131)) * (rng.random((20, 131)) < 0.03)
    assert factor.squares(sparse.csr_array(sums)) == pytest.approx((sums @ inverse * sums).sum(1))
    whitened = factor.draw(rng, 4_000) @ np.linalg.cholesky(dense)
    assert np.abs(np.cov(whitened.T) - np.eye(131)).max() < 0.1


def test_a_matrix_that_is_not_positive_definite_is_told():
    dense = matrix(np.random.default_rng(0))
    dense[5, 5] *= -1
    with np.errstate(all="ignore"):
        assert not np.isfinite(factored(dense).logdet)


@pytest.mark.parametrize("size", [2_000, 20_000])
def test_a_chain_is_stored_in_linear_space(size):
    chain = sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(size, size), format="csr").astype(bool)
    own = pattern.Pattern(ordering.order_rows(chain, [], None))
    assert own.stored < 3 * size + 200**2
    assert len(own.rounds) < 15
