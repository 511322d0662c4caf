"""Where each unit of a level stands: its effect, and the ranks that it could hold."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from modelling.multilevel.columns import Source
from modelling.multilevel.design import Design
from modelling.multilevel.inference import Inference, upper_chance
from modelling.multilevel.linearised import Varying, by_unit, effect_values, side_by_side
from modelling.multilevel.reduced import FEW_UNITS
from modelling.multilevel.sums import Sums
from modelling.numerics import Floats

_RANK_DRAWS = 1_000
_FEWEST_RANK_DRAWS = 200
_RANKS_DRAWN = 500_000  # units × draws, where that leaves enough draws


def unit_sums(design: Design, terms: list[Varying], k: int, at: Mapping[str, object], among_peers: bool) -> Sums:
    """The effect of each unit of level k, in natural order."""
    level, count = design.levels[k], design.levels[k].grouping.units
    values = np.repeat(_average_values(design, k, at)[:, None], count, axis=1)
    parts = [sparse.csr_array((count, term.size)) for term in terms]
    parts[k] = by_unit(values, level.order, count)
    x = np.zeros((count, len(design.columns)))
    sums = Sums(offset=np.zeros(count), x=x, z=side_by_side(parts, count), unseen={})
    # The average of many units is as good as that of a typical one.
    if among_peers and count <= FEW_UNITS:
        return sums.weighted(sparse.csr_array(np.eye(count) - 1 / count))
    return sums


def _average_values(design: Design, k: int, at: Mapping[str, object]) -> Floats:
    """What multiplies each of the level's effects, averaged over the rows once they are given the values `at`."""
    source = design.source
    columns = list(dict.fromkeys(variable.column for effect in design.levels[k].effects for variable in effect.term))
    if given := {column: at[column] for column in columns if column in at}:
        source = Source(design.table.loc[design.used, columns].assign(**given), columns)
    return effect_values(design, k, source).mean(axis=1)


def standings(inference: Inference, sums: Sums, coverage: float) -> pd.DataFrame:
    """The sums' table, with each one's rank and the central range of its rank in joint draws."""
    table, chance = inference.table(sums, coverage), upper_chance(coverage)
    count = int(np.clip(_RANKS_DRAWN // len(sums), _FEWEST_RANK_DRAWS, _RANK_DRAWS))
    order = np.argsort(-inference.draws(sums, count, seed=0), axis=1)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(1, len(sums) + 1), axis=1)
    lower, upper = np.quantile(ranks, [1 - chance, chance], axis=0, method="inverted_cdf")
    # Where the fit is singular every estimate is zero, and the intervals still tell the units apart.
    rank = np.lexsort([-(table["lower"] + table["upper"]), -table["estimate"]]).argsort() + 1
    return table.assign(rank=rank, rank_lower=np.minimum(lower, rank), rank_upper=np.maximum(upper, rank))
