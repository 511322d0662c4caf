"""Charts of estimates: intervals in a column, shares, and chances."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts.axes import named_ticks, row_axis
from modelling.charts.theme import BLUE, GREY, VERMILION, Trace, colour, escaped, figure, rule, wrapped
from modelling.wording.figures import percent
from modelling.wording.measures import Measure

_LONGEST_LABEL = 52
_MOST_LABELLED_BARS = 20
_LETTERS_ACROSS = 64


def _clipped(labels: Iterable[str]) -> list[str]:
    """A long label loses its middle, since its end gives the step or the ranks."""
    return [label if len(label) <= _LONGEST_LABEL else f"{label[:28]}…{label[-22:]}" for label in labels]


def _difference_axis(measure: Measure, title: str) -> tuple[dict[str, Any], float]:
    """An axis of differences, and what to multiply them by. A gap between percentages is in percentage points."""
    if measure.is_percentage:
        title += " (percentage points)"
    elif measure.unit == "time":
        title += " (s)"
    axis = {"title": {"text": wrapped(title, 40)}, "showgrid": True}
    return axis, 100 if measure.unit == "share" else 1


def differences(table: pd.DataFrame, measure: Measure, title: str) -> Figure:
    """A dot at each `label`'s `change` with its `lower` and `upper`, coloured where `clear`. A ring marks any `raw`."""
    x_axis, scale = _difference_axis(measure, title)
    table = table.reset_index(drop=True)
    traces: list[Trace] = []
    for clear, rows in table.groupby("clear"):
        shade = BLUE if clear else GREY
        reach = {
            "array": (scale * (rows["upper"] - rows["change"])).tolist(),
            "arrayminus": (scale * (rows["change"] - rows["lower"])).tolist(),
        }
        traces.append(
            {
                **_dots(rows, "change", measure, scale),
                "name": "Clear" if clear else "Could be luck",
                "meta": "estimate",
                "legendrank": 1 if clear else 2,
                "marker": {"color": shade, "size": 11},
                "error_x": {**reach, "color": shade, "thickness": 2, "width": 0},
            }
        )
    if "raw" in table.columns:
        ring = {"color": VERMILION, "size": 9, "symbol": "circle-open"}
        traces.append({**_dots(table, "raw", measure, scale), "name": "Own results alone", "marker": ring})
    row_height = 40 if len(table) <= 8 else 23
    return figure(
        traces,
        xaxis=x_axis,
        yaxis=row_axis(_clipped(table["label"])),
        shapes=[rule(0, "x")],
        showlegend=True,
        legend={"y": 1},
        height=135 + len(table) * row_height,
    )


def _dots(rows: pd.DataFrame, column: str, measure: Measure, scale: float) -> Trace:
    return {
        "x": (scale * rows[column]).tolist(),
        "y": rows.index.tolist(),
        "text": [escaped(label) for label in rows["label"]],
        "customdata": [escaped(measure.change(value)) for value in rows[column]],
        "mode": "markers",
        "hovertemplate": "%{text}: %{customdata}<extra></extra>",
    }


def share_bars(shares: pd.Series) -> Figure:
    """One bar, split into its shares. The last is the rows' own, and is grey."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [share],
            "y": [0],
            "name": f"{escaped(name)}, {share:.1%}",
            "marker": {"color": GREY if i == len(shares) - 1 else colour(i)},
            "hoverinfo": "name",
            "text": [f"{share:.0%}" if share >= 0.04 else ""],
            "textfont": {"color": "white"},
            "insidetextanchor": "middle",
            "textposition": "inside",
        }
        for i, (name, share) in enumerate(shares.items())
    ]
    return figure(
        traces,
        xaxis={"tickformat": ".0%", "range": [0, 1]},
        yaxis={"visible": False},
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        height=220,
    )


def chance_bars(labels: Sequence[str], chances: pd.Series, title: str) -> Figure:
    """A bar for each outcome."""
    labelled = len(labels) <= _MOST_LABELLED_BARS
    bars = {
        "type": "bar",
        "x": list(range(len(labels))),
        "y": chances.tolist(),
        "marker": {"color": BLUE},
        "text": [escaped(percent(chance)) if labelled and chance > 0.005 else "" for chance in chances],
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": [escaped(label) for label in labels],
        "hovertemplate": "%{customdata}: %{y:.1%}<extra></extra>",
    }
    x_axis = {**named_ticks(_clipped(labels)), "range": [-0.6, len(labels) - 0.4], "title": {"text": escaped(title)}}
    # Only as many bars are named as a narrow page has room for.
    every = 1 + sum(len(label) + 2 for label in labels) // _LETTERS_ACROSS
    x_axis |= {part: x_axis[part][::every] for part in ("tickvals", "ticktext")}
    return figure([bars], xaxis=x_axis, yaxis={"tickformat": ".0%", "title": {"text": "Chance"}}, height=360)
