"""Charts of estimates: intervals in a column, shares, and chances."""

from collections.abc import Sequence

import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts.theme import BLUE, GREY, VERMILION, Trace, colour, escaped, figure, rule


def _listed(labels: Sequence[str], axis: str) -> dict[str, object]:
    """An axis with one place for each label. Places are numbers, so that no label is read as a date."""
    ends = [len(labels) - 0.4, -0.6] if axis == "y" else [-0.6, len(labels) - 0.4]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [escaped(label) for label in labels]}
    return {**ticks, "range": ends, "showgrid": False, "ticklabelstandoff": 6}


def intervals(
    labels: Sequence[str], table: pd.DataFrame, title: str, percent: bool = False, reference: float = 0
) -> Figure:
    """A dot at each `change` with its `lower` and `upper`, coloured where `clear`, and a ring at any `raw`."""
    table = table.reset_index(drop=True).assign(text=[escaped(label) for label in labels])
    value = "%{x:+,.1f}%" if percent else "%{x:,.3~r}"
    traces: list[Trace] = []
    for clear, rows in table.groupby("clear"):
        shade = BLUE if clear else GREY
        above, below = (rows["upper"] - rows["change"]).tolist(), (rows["change"] - rows["lower"]).tolist()
        traces.append({
            "x": rows["change"].tolist(), "y": rows.index.tolist(), "text": rows["text"].tolist(), "mode": "markers",
            "marker": {"color": shade, "size": 11}, "meta": "estimate",
            "error_x": {"array": above, "arrayminus": below, "color": shade, "thickness": 2, "width": 0},
            "hovertemplate": f"%{{text}}: {value}<extra></extra>",
        })  # fmt: skip
    if "raw" in table.columns:
        traces.append({
            "x": table["raw"].tolist(), "y": table.index.tolist(), "text": table["text"].tolist(), "mode": "markers",
            "marker": {"color": VERMILION, "size": 9, "symbol": "circle-open"},
            "hovertemplate": f"%{{text}}, raw: {value}<extra></extra>",
        })  # fmt: skip
    x = {"title": {"text": escaped(title)}, "ticksuffix": "%" * percent, "showgrid": True}
    height = 110 + len(table) * (40 if len(table) <= 8 else 23)
    layout = {"xaxis": x, "yaxis": _listed(labels, "y"), "shapes": [rule(reference, "x")], "margin": {"t": 8}}
    return figure(traces, showlegend=False, height=height, **layout)


def share_bars(shares: pd.Series) -> Figure:
    """One bar, split into its shares. The last is the rows' own, and is grey."""
    traces = [
        {
            "type": "bar", "orientation": "h", "x": [share], "y": [0], "name": f"{escaped(name)}, {share:.1%}",
            "marker": {"color": GREY if i == len(shares) - 1 else colour(i)}, "hoverinfo": "name",
            "text": [f"{share:.0%}" if share >= 0.04 else ""], "textfont": {"color": "white"},
            "insidetextanchor": "middle", "textposition": "inside",
        }
        for i, (name, share) in enumerate(shares.items())
    ]  # fmt: skip
    layout = {"xaxis": {"tickformat": ".0%", "range": [0, 1]}, "yaxis": {"visible": False}}
    return figure(traces, barmode="stack", showlegend=True, legend={"traceorder": "normal"}, height=220, **layout)


def chance_bars(labels: Sequence[str], chances: pd.Series, title: str, coloured: bool = False) -> Figure:
    """A bar for each outcome. `coloured` is for a win, a draw and a loss."""
    bars = {
        "type": "bar",
        "x": list(range(len(labels))),
        "y": chances.tolist(),
        "marker": {"color": [BLUE, GREY, VERMILION] if coloured else BLUE},
        "text": [f"{chance:.0%}" if chance >= 0.005 and len(labels) <= 20 else "" for chance in chances],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{y:.1%}<extra></extra>",
    }
    x = _listed(labels, "x") | {"title": {"text": escaped(title)}}
    return figure([bars], xaxis=x, yaxis={"tickformat": ".0%", "title": {"text": "Chance"}}, height=360)
