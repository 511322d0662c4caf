"""Sentences that the findings about athletes share."""

import pandas as pd

from modelling.athletes.careers import Careers
from modelling.athletes.cut_offs import cut_off
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, sentences


def range_text(measure: Measure, values: pd.Series) -> str:
    return f"{measure.figure(values['lower'])} to {measure.figure(values['upper'])}"


def level_words(measure: Measure) -> str:
    """A race time and a count say what they are. Any other level is named."""
    return "level" if measure.unit in ("time", "count") else f"underlying {measure.name}"


def method_note(careers: Careers) -> str:
    fit, left_out = careers.fit, len(careers.fit.table) - careers.fit.n_obs
    return sentences(
        f"{counted(fit.n_obs, 'result')} by {counted(careers.rows[careers.roles.who].nunique(), 'athlete')}.",
        f"{counted(left_out, 'row')} with a gap in the model's columns left out." if left_out else "",
        f"{fit.method} Model: {fit.model}. Bands hold the level four times in five.",
        *fit.faults,
    )


def cut_off_caution(careers: Careers) -> str:
    if careers.fit.family.support not in ("real", "positive") or careers.roles.competition in careers.fit.categories:
        return ""
    edge = cut_off(careers.results["value"].to_numpy())
    if edge is None or careers.measure.is_better(edge - careers.results["value"].median()):
        return ""
    return (
        f"The file seems to hold only results that beat {careers.measure.amount(edge)}. Poor days are missing, "
        "which flattens every curve and draws the athletes closer together than they are."
    )
