"""Some athletes are steadier than others."""

import numpy as np
import pandas as pd

_FEWEST_RESULTS = 5


def unevenness(misses: pd.Series, athletes: pd.Series) -> pd.Series:
    """Each athlete's variance from day to day as a multiple of the squad's, drawn towards 1 where results are few."""
    squares = (misses**2 / np.mean(misses**2)).groupby(athletes)
    ratio, count = squares.mean(), squares.size()
    known = count >= _FEWEST_RESULTS
    if known.sum() < 3:
        return pd.Series(1.0, index=ratio.index)
    # If the true multiples have variance v, then  E (ratio − 1)² = v + (1 + v) · 2 / count.
    by_luck = np.average(2 / count[known], weights=count[known])
    seen = np.average((ratio[known] - 1) ** 2, weights=count[known])
    between = max(seen - by_luck, 0) / (1 + by_luck)
    trust = between / (between + (1 + between) * 2 / count)
    return 1 + trust * (ratio - 1)
