"""The whole distribution of the response in a situation that the analyst sets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from modelling.charts import season_estimates as charts
from modelling.findings import Finding
from modelling.labels import in_order
from modelling.multilevel.fit import MultilevelFit
from modelling.numerics import Z95, Floats, normal_rule
from modelling.seasons import typical, words
from modelling.wording.phrases import opening

_BARS = 40


def unit_options(fit: MultilevelFit) -> dict[str, list[str]]:
    """The labels of each column that names a unit, unless it is also a predictor."""
    inputs = typical.typical_row(fit)
    return {
        column: in_order(level.units[column].unique())
        for level in fit.design.levels[::-1]
        for column in level.group
        if column not in inputs
    }


def starting_values(fit: MultilevelFit) -> dict[str, tuple[float, float]]:
    """For each column of numbers, its value in the most ordinary real row, and a round step to move it by."""
    inputs = pd.DataFrame({column: fit.design.source.numbers(column) for column in typical.numeric_inputs(fit)})
    oddness = (((inputs - inputs.mean()) / inputs.std()) ** 2).sum(axis=1)
    values = {}
    for column in typical.numeric_inputs(fit):
        step = float(words.step_of(column, inputs[column])[0])
        values[column] = round(float(inputs[column].iloc[oddness.argmin()]), 1 - int(np.floor(np.log10(step)))), step
    return values


def at_most(fit: MultilevelFit, eta: pd.Series, y: Floats) -> Floats:
    """The chance of each y or less, allowing for the uncertainty in one row of `predict(link=True)`."""
    spread, shape = (eta["upper"] - eta["expected"]) / Z95, fit.estimate.shape
    if fit.model.family == "gaussian":
        return fit.family.at_most(y, eta["expected"], shape + spread**2)
    nodes, weights = normal_rule(60)
    return weights @ fit.family.at_most(y, fit.family.mean(eta["expected"] + spread * nodes[:, None]), shape)


def distribution(fit: MultilevelFit, situation: Mapping[str, object]) -> pd.DataFrame:
    """The chance of each count, or of each range of values, as `label` and `chance`."""
    eta = fit.predict(typical.completed(fit, pd.DataFrame([situation])), link=True).iloc[0]
    if fit.model.family == "binomial":
        miss = at_most(fit, eta, np.zeros(1))[0]
        return pd.DataFrame({"label": ["No", "Yes"], "chance": [miss, 1 - miss]})
    ends = fit.family.mean(eta[["lower", "upper"]].to_numpy())
    low, high = ends + [-3, 3.5] * np.sqrt(fit.family.variance(ends, fit.estimate.shape))
    if fit.model.family == "gaussian":
        tops = np.linspace(low, high, _BARS // 2)
        labels = [words.figure_text(top - (tops[1] - tops[0]) / 2) for top in tops]
    else:
        first, width = max(np.floor(low), 0), max(np.ceil((high - max(low, 0)) / _BARS), 1)
        tops = np.arange(first, max(high, 2) + width, width) + width - 1
        labels = [f"{top:,.0f}" if width == 1 else f"{top - width + 1:,.0f}–{top:,.0f}" for top in tops]
        labels[0], labels[-1] = f"≤{tops[0]:,.0f}" if first else labels[0], f"{tops[-2] + 1:,.0f}+"
    return pd.DataFrame({"label": labels, "chance": np.diff(at_most(fit, eta, tops[:-1]), prepend=0, append=1)})


def what_if(fit: MultilevelFit, situation: Mapping[str, object]) -> Finding:
    """`situation` gives any predictors, units and exposure; the rest are typical."""
    rate = fit.predict(typical.completed(fit, pd.DataFrame([situation]))).iloc[0]
    shown = (f"{v:.0%}" if fit.model.family == "binomial" else words.figure_text(v) for v in rate[["lower", "upper"]])
    setting = "; ".join(
        f"{words.words(column)}: {f'{value:g}' if isinstance(value, float) else value}"
        for column, value in situation.items()
    )
    detail = (
        f"The average itself lies between {' and '.join(shown)} (95% interval). Set at {setting or 'typical values'}."
    )
    detail += words.half_time_note(fit)
    chances = distribution(fit, situation)
    chart = charts.chance_bars(list(chances["label"]), chances["chance"], opening(words.response_words(fit)))
    expected = chances["chance"].iloc[-1] if fit.model.family == "binomial" else rate["expected"]  # as its bar shows
    return Finding(f"Expect {words.amount(fit, expected)}", chart, detail=detail, method=words.method_note(fit))
