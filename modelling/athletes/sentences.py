"""Sentences that the findings about athletes share."""

import numpy as np
import pandas as pd

from modelling.athletes.careers import Careers
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, sentences

_FEWEST_FOR_A_CUT_OFF = 100


def range_text(measure: Measure, values: pd.Series) -> str:
    return f"{measure.figure(values['lower'])} to {measure.figure(values['upper'])}"


def method_note(careers: Careers) -> str:
    fit, left_out = careers.fit, len(careers.fit.table) - careers.fit.n_obs
    return sentences(
        f"{counted(fit.n_obs, 'result')} by {counted(careers.rows[careers.roles.who].nunique(), 'athlete')}.",
        f"{counted(left_out, 'row')} with a gap in the model's columns left out." if left_out else "",
        f"{fit.method} Model: {fit.model}. Bands hold the level four times in five.",
        *fit.faults,
    )


def cut_off(values: np.ndarray) -> float | None:
    """The edge at which results stop dead, as in a list of all marks under a standard, if they do.

    Results thin out towards their extremes. In a list with a cut-off, the last twentieth of the range is crowded
    at one end and nearly empty at the other. Zero and round scores' limits are floors, not cut-offs.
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


def cut_off_caution(careers: Careers) -> str:
    if careers.fit.family.support not in ("real", "positive") or careers.roles.competition in careers.fit.categories:
        return ""
    edge = cut_off(careers.results["value"].to_numpy())
    if edge is None or careers.measure.is_better(edge - careers.results["value"].median()):
        return ""
    return (
        f"The file seems to hold only results that beat {careers.measure.amount(edge)}. Poor days are missing, "
        "which flattens every curve and flatters every level and chance."
    )
