"""Charts that check a model against its data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from modelling.charts.axes import measure_axis
from modelling.charts.theme import BLUE, GREY, VERMILION, escaped, figure, rule
from modelling.numerics import Floats
from modelling.wording.measures import Measure


def diagonal(ideal: Floats, actual: Floats, x_title: str, y_title: str) -> Figure:
    """A quantile plot, with the line that the dots should follow."""
    ends = [float(ideal[0]), float(ideal[-1])]
    line = {"x": ends, "y": ends, "mode": "lines", "line": {"color": GREY, "dash": "dot"}, "hoverinfo": "skip"}
    dots = {"x": ideal.tolist(), "y": actual.tolist(), "mode": "markers", "marker": {"color": BLUE}, "hoverinfo": "x+y"}
    titles = {"xaxis": {"title": {"text": escaped(x_title)}}, "yaxis": {"title": {"text": escaped(y_title)}}}
    return figure([line, dots], showlegend=False, height=360, **titles)


def rootogram(labels: Sequence[str], seen: ArrayLike, expected: ArrayLike, title: str) -> Figure:
    """Observed frequencies hanging from the expected ones, on a square-root scale."""
    bars = {
        "type": "bar",
        "x": list(labels),
        "y": np.sqrt(seen).tolist(),
        "base": (np.sqrt(expected) - np.sqrt(seen)).tolist(),
        "customdata": np.asarray(seen).tolist(),
        "name": "Observed",
        "marker": {"color": BLUE},
        "hovertemplate": "%{x}: %{customdata:,} observed<extra></extra>",
    }
    line = {
        "x": list(labels),
        "y": np.sqrt(expected).tolist(),
        "customdata": np.asarray(expected).tolist(),
        "name": "Expected",
        "mode": "lines+markers",
        "line": {"color": VERMILION},
        "hovertemplate": "%{x}: %{customdata:,.0f} expected<extra></extra>",
    }
    x, y = {"title": {"text": escaped(title)}, "type": "category"}, {"title": {"text": "Square root of frequency"}}
    return figure([bars, line], xaxis=x, yaxis=y, shapes=[rule(0)], height=360)


def mean_residuals(means: pd.DataFrame, measure: Measure) -> Figure:
    """The average `score` at each `x`, with two standard `error`s either side."""
    dots = {
        "x": means["x"].tolist(),
        "y": means["score"].tolist(),
        "mode": "markers",
        "marker": {"color": BLUE, "size": 9},
        "error_y": {"array": (2 * means["error"]).tolist(), "color": BLUE, "width": 0},
        "hovertemplate": "%{y:.2f}<extra></extra>",
    }
    y_axis = {"title": {"text": "Average residual, in standard deviations"}}
    return figure([dots], xaxis=measure_axis(measure, means["x"]), yaxis=y_axis, shapes=[rule(0)], height=360)
