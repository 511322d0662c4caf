"""A first look at a table. Each result is small however long the table is."""

import re

import numpy as np
import pandas as pd

from modelling.charts.theme import BLUE, GRID, escaped, figure
from modelling.findings import Finding
from modelling.labels import in_order, labels_of, season_start
from modelling.tables.dates import spelt_out
from modelling.tables.football import is_matches
from modelling.wording.phrases import counted

_BARS = 12
_CHOICES = 2_000


def holds_races(table: pd.DataFrame) -> bool:
    """Whether the column names speak of races and their stages, and not of matches and seasons."""
    names = [str(name).lower() for name in table.columns]
    staged = sum(bool(re.search(r"\d ?k?m\b|(split|lap|stage)[ _]?\d|^\d{2,5}$", name)) for name in names)
    return not is_matches(table) and (staged > 1 or ("season" not in names and bool({"race", "heat"} & set(names))))


def first_to_show(table: pd.DataFrame) -> str:
    """The column most worth a look: the goals, or else the last column of numbers."""
    numbers = list(table.select_dtypes("number").columns)
    return "goals" if "goals" in numbers else (numbers or list(table.columns))[-1]


def label_choices(column: pd.Series) -> list[str]:
    """The labels to offer in a list: all of them, or the commonest if there are thousands."""
    return in_order(column.value_counts().index[:_CHOICES])


def distribution(table: pd.DataFrame, name: str) -> Finding:
    """How a column's values are spread."""
    values = table[name].dropna()
    missing = len(table) - len(values)
    detail = f"Missing in {counted(missing, 'row')} of {len(table):,}." if missing else "No value is missing."
    if values.empty:
        return Finding(f"{name} has no values", detail=detail)
    if values.dtype.kind == "O":
        return _labels(labels_of(values), name, detail)
    low, middle, high = values.quantile([0, 0.5, 1])
    if values.dtype.kind == "M":
        counts, edges = np.histogram(values.to_numpy("datetime64[D]").astype(int), bins=60)
        centres = np.datetime_as_string(edges[:-1].round().astype(int).astype("datetime64[D]"))
        headline = f"{name} runs from {spelt_out(low)} to {spelt_out(high)}"
    else:
        centres, counts = _binned(values.to_numpy(float))
        headline = f"{name} runs from {low:.6g} to {high:.6g}, with a median of {middle:.4g}"
    bars = {"type": "bar", "x": centres.tolist(), "y": counts.tolist(), "marker": {"color": BLUE}}
    across = {"title": {"text": escaped(name)}} | ({"tickvals": bars["x"]} if len(counts) <= _BARS else {})
    chart = figure(
        [{**bars, "hovertemplate": "%{x}: %{y:,} rows<extra></extra>"}],
        xaxis=across,
        yaxis={"title": {"text": "Rows"}},
        bargap=0.08,
        height=330,
    )
    return Finding(headline, chart, detail=detail)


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
    names = [escaped(label if len(label) <= 40 else f"{label[:39]}…") for label in shown.index]
    chart = figure(
        [{**bars, "hovertemplate": "%{x:,} rows<extra></extra>"}],
        xaxis={"title": {"text": "Rows"}, "showgrid": True, "gridcolor": GRID},
        yaxis={"tickvals": places, "ticktext": names, "autorange": "reversed", "showgrid": False},
        height=330,
    )
    return Finding(f"{name} has {counted(len(counts), 'label')}", chart, detail=detail)
