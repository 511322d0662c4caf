"""Lists that hold only the results which passed a standard."""

import numpy as np

_FEWEST_FOR_A_CUT_OFF = 100


def cut_off(values: np.ndarray) -> float | None:
    """The edge at which results stop dead, as in a list of all marks under a standard, if they do.

    Results thin out towards their extremes. In a list with a cut-off, the last twentieth of the range is crowded
    at one end and nearly empty at the other. An edge near zero is a floor, not a cut-off.
    """
    if len(values) < _FEWEST_FOR_A_CUT_OFF or len(np.unique(values)) < 30:
        return None
    low, high = values.min(), values.max()
    near = np.ptp(np.quantile(values, [0.01, 0.99])) / 20
    at_low, at_high = np.mean(values < low + near), np.mean(values > high - near)
    if at_high > max(0.05, 5 * at_low):
        return float(high)
    if at_low > max(0.05, 5 * at_high) and low > (high - low) / 2:
        return float(low)
    return None
