"""Bar charts of chances, of the parts of a match, and of a team's totals."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import row_axis
from modelling.games.sides import OUTCOMES
from modelling.numerics import Floats
from modelling.wording.figures import percent, signed

SHADES = {"win": theme.BLUE, "draw": theme.GREY, "loss": theme.VERMILION}


def chance_bars(rows: Mapping[str, pd.Series], team: str, opponent: str, draws: bool) -> Figure:
    """A bar for each situation, split into a win, a draw and a loss."""
    names = {"win": f"{team} win", "draw": "Draw", "loss": f"{opponent} win"}
    traces = []
    for outcome in OUTCOMES if draws else ("win", "loss"):
        values = [float(chances[outcome]) for chances in rows.values()]
        traces.append(
            {"type": "bar", "orientation": "h", "x": values, "y": list(range(len(rows))), "meta": outcome}
            | {"name": theme.escaped(names[outcome]), "marker": {"color": SHADES[outcome]}}
            | {"text": [theme.escaped(percent(value)) if value >= 0.035 else "" for value in values]}
            | {"textposition": "inside", "insidetextanchor": "middle", "textfont": {"color": "white", "size": 19}}
            | {"textangle": 0, "hovertemplate": "%{x:.1%}"}
        )
    return theme.figure(
        traces,
        barmode="stack",
        bargap=0.3,
        xaxis={"range": [0, 1], "visible": False, "fixedrange": True},
        yaxis=_row_axis(list(rows)),
        legend={"traceorder": "normal"},
        font={"size": 17},
        height=70 + 72 * len(rows),
    )


def parts_bars(start: int, parts: Sequence[tuple[str, int, int]], end: int, rest: str, title: str) -> Figure:
    """A bar for each named part, from the chance before it to the chance after, in whole per cent.

    Thin bars join one part to the next. A row named `rest`, if there is one, gives their total.
    """
    before = np.array([0, *(part[1] for part in parts), 0])
    after = np.array([start, *(part[2] for part in parts), end])
    changes = (after - before)[1:-1]
    names = ["At the start", *(part[0] for part in parts), "At the end"]
    shades = [theme.GREY, *(theme.BLUE if change >= 0 else theme.VERMILION for change in changes), theme.GREY]
    texts = [f"{start}%", *(signed(change) for change in changes), f"{end}%"]
    rows = np.arange(len(names), dtype=float)
    bar = {"type": "bar", "orientation": "h", "hoverinfo": "skip"}
    traces, notes = [], []
    if rest:
        left, reached = after[:-1], np.append(before[1:-1], end)
        links = {"base": np.minimum(left, reached).tolist(), "x": np.abs(reached - left).tolist(), "width": 0.16}
        rows[-1] += 1
        names.insert(-1, rest)
        traces.append({**bar, **links, "y": (rows[:-1] + 0.5).tolist(), "marker": {"color": theme.GREY}})
        total = f"{signed((reached - left).sum())} in all (the thin bars)"
        notes.append({"text": total, "x": 0, "y": rows[-1] - 1, "xanchor": "left", "font": {"size": 17}})
    traces.append(
        {**bar, "base": np.minimum(before, after).tolist(), "x": np.abs(after - before).tolist(), "y": rows.tolist()}
        | {"width": 0.7, "marker": {"color": shades}, "meta": "parts"}
        | {"text": texts, "textposition": "outside", "cliponaxis": False, "textfont": {"size": 17}}
    )
    ticks = {"tickvals": [0, 25, 50, 75, 100], "ticksuffix": "%", "range": [0, 110], "showgrid": True}
    return theme.figure(
        traces,
        xaxis={**ticks, "title": {"text": theme.escaped(title)}, "fixedrange": True},
        yaxis=_row_axis(names, letters=30),
        annotations=notes,
        barmode="overlay",
        showlegend=False,
        margin={"t": 6},
        height=90 + 38 * len(names),
    )


def paired_bars(labels: Sequence[str], series: Mapping[str, Floats], shades: Sequence[str], title: str) -> Figure:
    """Bars side by side for each label."""
    traces = [
        {"type": "bar", "orientation": "h", "x": values.tolist(), "y": list(range(len(labels)))}
        | {"text": [f"{round(value, 1):,g}" for value in values], "textposition": "outside", "cliponaxis": False}
        | {"name": theme.escaped(name), "marker": {"color": shade}, "hoverinfo": "skip"}
        for (name, values), shade in zip(series.items(), shades, strict=True)
    ]
    longest = max(1.0, *(values.max() for values in series.values()))
    x_axis = {"title": {"text": theme.escaped(title)}, "range": [0, 1.2 * longest], "showticklabels": False}
    return theme.figure(
        traces,
        xaxis={**x_axis, "fixedrange": True},
        yaxis=_row_axis(list(labels), letters=20),
        bargap=0.3,
        height=max(250, 90 + 48 * len(labels)),
    )


def _row_axis(names: list[str], letters: int = 60) -> dict[str, Any]:
    """A place for each name, the first at the top, in lines of so many `letters`."""
    texts = ["<br>".join(theme.escaped(line) for line in wrap(name, letters)) for name in names]
    return row_axis(names) | {"ticktext": texts, "fixedrange": True}
