"""A first look at a table. Each result is small however long the table is."""

import numpy as np
import pandas as pd

from modelling.charts.axes import measure_axis, row_axis
from modelling.charts.theme import BLUE, GRID, escaped, figure
from modelling.findings import Finding
from modelling.labels import in_order, labels_of, season_start
from modelling.roles.meaning import Roles
from modelling.wording.figures import day_text
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, shortened

_BARS = 12
_CHOICES = 2_000


def first_to_show(table: pd.DataFrame, roles: Roles) -> str:
    """The column most worth a look: the outcome, or else the last column of numbers."""
    if roles.outcome in table.columns:
        return str(roles.outcome)
    return (list(table.select_dtypes("number").columns) or list(table.columns))[-1]


def label_choices(column: pd.Series) -> list[str]:
    """The labels to offer in a list: all of them, or the commonest if there are thousands."""
    return in_order(column.value_counts().index[:_CHOICES])


def distribution(table: pd.DataFrame, name: str, measure: Measure) -> Finding:
    """How a column's values are spread."""
    values = table[name].dropna()
    missing = len(table) - len(values)
    detail = f"Missing in {counted(missing, 'row')} of {len(table):,}." if missing else "No value is missing."
    if values.empty:
        return Finding(f"{name} has no values", detail=detail)
    if values.dtype.kind == "O":
        return _labels(labels_of(values), name, detail)
    if values.dtype.kind == "M":
        counts, edges = np.histogram(values.to_numpy("datetime64[D]").astype(int), bins=60)
        centres = np.datetime_as_string(edges[:-1].round().astype(int).astype("datetime64[D]"))
        headline = f"{name} runs from {day_text(values.min())} to {day_text(values.max())}"
    else:
        centres, counts = _binned(values.to_numpy(float))
        low, middle, high = (_said(value, measure) for value in values.quantile([0, 0.5, 1]))
        headline = f"{name} runs from {low} to {high}, with a median of {middle}"
    bars = {"type": "bar", "x": centres.tolist(), "y": counts.tolist(), "marker": {"color": BLUE}}
    across = {"title": {"text": escaped(name)}}
    if measure.unit == "time" or measure.is_percentage:
        across = measure_axis(measure, centres) | across
    elif len(counts) <= _BARS:
        across["tickvals"] = bars["x"]
    chart = figure(
        [{**bars, "hovertemplate": "%{x}: %{y:,} rows<extra></extra>"}],
        xaxis=across,
        yaxis={"title": {"text": "Rows"}},
        bargap=0.08,
        height=330,
    )
    return Finding(headline, chart, detail=detail)


def _said(value: float, measure: Measure) -> str:
    return measure.figure(value) if measure.unit == "time" or measure.is_percentage else f"{value:.7g}"


def _binned(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A bar for each value if there are few. Otherwise bins of a round width, so that whole numbers share evenly."""
    if len(pd.unique(values)) <= 40:
        return np.unique(values, return_counts=True)
    rough = values.max() / 50 - values.min() / 50
    power = 10 ** np.floor(np.log10(rough))
    width = power * next(step for step in (1, 2, 5, 10, 20) if step * power >= rough)
    bins, counts = np.unique(np.floor((values / width).round(9)), return_counts=True)
    return (bins + 0.5) * width, counts


def _labels(values: pd.Series, name: str, detail: str) -> Finding:
    counts = values.value_counts()
    shown = counts.head(_BARS)
    if len(counts) > _BARS:
        detail = f"The {_BARS} commonest are shown. {detail}"
    if all(season_start(label) for label in shown.index):
        shown = shown[in_order(shown.index)]
    places = list(range(len(shown)))
    bars = {"type": "bar", "orientation": "h", "y": places, "x": shown.tolist(), "marker": {"color": BLUE}}
    chart = figure(
        [{**bars, "hovertemplate": "%{x:,} rows<extra></extra>"}],
        xaxis={"title": {"text": "Rows"}, "showgrid": True, "gridcolor": GRID},
        yaxis=row_axis([shortened(label, longest=40) for label in shown.index]),
        height=330,
    )
    return Finding(f"{name} has {counted(len(counts), 'label')}", chart, detail=detail)
