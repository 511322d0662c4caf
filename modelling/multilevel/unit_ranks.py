"""Where each unit of a level stands: its effect, and the ranks that it could hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from modelling.multilevel.coding import Source, matrix
from modelling.multilevel.design import Design
from modelling.multilevel.inference import Inference, upper_chance
from modelling.multilevel.levels import Level
from modelling.multilevel.reduced import FEW_UNITS
from modelling.multilevel.sums import Sums
from modelling.multilevel.working import Working
from modelling.numerics import Floats, Ints

_RANK_DRAWS = 1_000
_FEWEST_RANK_DRAWS = 200
_MOST_DRAWN_JOINTLY = 1_000
_RANKS_DRAWN = 500_000  # units × draws, where that leaves enough draws


def unit_sums(model: Working, k: int, at: Mapping[str, Any], among_peers: bool) -> Sums:
    """The effect of each unit of level k, in natural order, with the average of any drift of its own."""
    design, level = model.design, model.design.levels[k]
    count, size = level.grouping.units, design.problem.effects
    places, values = model.terms[k].places[level.order], np.tile(_average_values(design, level, at), count)
    z = sparse.csr_array((values, places.ravel(), np.arange(count + 1) * places.shape[1]), shape=(count, size))
    units, rows = np.argsort(level.order)[level.grouping.codes], np.bincount(level.grouping.codes)
    for paths in design.drifts:
        if set(paths.drift.group) == set(level.group):
            points = design.span(paths).start + paths.grouping.codes
            z += sparse.csr_array((1 / rows[level.grouping.codes], (units, points)), shape=(count, size))
    sums = Sums.of_effects(z, len(design.columns))
    # The average of many units is as good as that of a typical one.
    if among_peers and count <= FEW_UNITS:
        return sums.weighted(sparse.csr_array(np.eye(count) - 1 / count))
    return sums


def _average_values(design: Design, level: Level, at: Mapping[str, Any]) -> Floats:
    """What multiplies each of the level's effects, averaged over the rows once they are given the values `at`."""
    source, axes = design.source, design.axes(level)
    variables = (variable for effect in level.effects for variable in effect.term)
    columns = list(dict.fromkeys(column for variable in variables for column in variable.columns))
    if given := {column: at[column] for column in columns if column in at}:
        source = Source(design.table.loc[design.used, columns].assign(**given), columns)
    return matrix(level.effects, design.codings, source).mean(axis=1) @ design.to_effects[axes, axes]


def standings(inference: Inference, sums: Sums, coverage: float) -> pd.DataFrame:
    """The sums' table, with each one's rank and the central range of its rank in joint draws."""
    table = inference.table(sums, coverage)
    count = int(np.clip(_RANKS_DRAWN // len(sums), _FEWEST_RANK_DRAWS, _RANK_DRAWS))
    if len(sums) > _MOST_DRAWN_JOINTLY:
        draws = drawn_apart(table["estimate"].to_numpy(), table["se"].to_numpy(), count)
    else:
        draws = inference.draws(sums, count, seed=0)
    ranks = ranks_in(draws)
    lower, upper = central_ranks(ranks, coverage)
    # Where the fit is singular every estimate is zero, and the intervals still tell the units apart.
    rank = np.lexsort([-(table["lower"] + table["upper"]), -table["estimate"]]).argsort() + 1
    return table.assign(rank=rank, rank_lower=np.minimum(lower, rank), rank_upper=np.maximum(upper, rank))


def drawn_apart(estimates: Floats, errors: Floats, count: int) -> Floats:
    """(draw, unit), less the units' mean. Among many, one unit's rank hardly depends on how the others covary."""
    draws = np.random.default_rng(0).standard_normal((count, len(estimates)), dtype=np.float32)
    draws *= errors.astype(np.float32)
    draws += (estimates - estimates.mean()).astype(np.float32)
    return np.asarray(draws)


def ranks_in(draws: Floats) -> Ints:
    """From (draw, unit), each unit's rank in each draw, as (unit, draw). The highest is 1."""
    ranks = np.empty(draws.shape, dtype=np.int32)
    np.put_along_axis(ranks, np.argsort(-draws, axis=1), np.arange(1, draws.shape[1] + 1), axis=1)
    return np.ascontiguousarray(ranks.T, dtype=np.intp)


def central_ranks(ranks: Ints, coverage: float) -> tuple[Ints, Ints]:
    """The ends of the middle `coverage` of each row of `ranks_in`."""
    chance, ordered = upper_chance(coverage), np.sort(ranks, axis=1)
    first, last = np.quantile(np.arange(ranks.shape[1]), [1 - chance, chance], method="inverted_cdf")
    return ordered[:, first], ordered[:, last]
