"""A league's teams side by side, and the chances of what is still to come."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import row_axis
from modelling.charts.team_form import RESULT_COLOURS, RIVAL_COLOURS
from modelling.charts.theme import Trace, escaped, wrapped
from modelling.numerics import Floats
from modelling.wording.figures import percent
from modelling.wording.phrases import ordinal

_ROW = 24  # pixels
_CHANCES = {"tickformat": ".0%", "range": [-0.02, 1.08]}


def _team_axis(teams: Sequence[str], picked: Sequence[str]) -> dict[str, Any]:
    names = [f"<b>{escaped(team)}</b>" if team in picked else escaped(team) for team in teams]
    return row_axis(teams) | {"ticktext": names, "tickfont": {"size": 14}, "ticks": ""}


def _ranges(table: pd.DataFrame, middle: str, picked: Sequence[str], decimals: int, **extra: Any) -> list[Trace]:
    """A dot on a line for each team. The first of `picked` is the club, and the rest are its rivals."""
    colours = dict(zip(picked, (theme.BLUE, *RIVAL_COLOURS), strict=False))
    rows = table.assign(y=np.arange(len(table)), shade=[colours.get(team, theme.GREY) for team in table.index])
    traces: list[Trace] = []
    for shade, alike in rows.groupby("shade"):
        gaps = np.full(len(alike), np.nan)
        ends = np.column_stack([alike["lower"], alike["upper"], gaps]).ravel()
        line = {"color": theme.translucent(str(shade), 0.45), "width": 4}
        traces.append(
            {"x": ends.tolist(), "y": alike["y"].repeat(3).tolist(), "mode": "lines", "line": line, "hoverinfo": "skip"}
        )
    dots = {
        "x": rows[middle].tolist(),
        "y": rows["y"].tolist(),
        "mode": "markers",
        "marker": {"color": rows["shade"].tolist(), "size": 10},
        "customdata": [escaped(team) for team in rows.index],
        "hovertemplate": f"%{{customdata}}: %{{x:.{decimals}f}}<extra></extra>",
    }
    return [trace | extra for trace in (*traces, dots)]


def _padded(table: pd.DataFrame) -> list[float]:
    """An axis's range that leaves room beyond the lines of `_ranges`."""
    low, high = table["lower"].min(), table["upper"].max()
    room = 0.06 * (high - low) or 1.0
    return [float(low - room), float(high + room)]


def ranked_ranges(table: pd.DataFrame, picked: Sequence[str], *, title: str) -> Figure:
    """Each team's `rating`, from `lower` to `upper`."""
    return theme.figure(
        _ranges(table, "rating", picked, decimals=2),
        height=100 + _ROW * len(table),
        showlegend=False,
        margin={"t": 10},
        xaxis={"title": {"text": escaped(title)}, "showgrid": True, "range": _padded(table)},
        yaxis=_team_axis(list(table.index), picked),
        shapes=[theme.rule(0, "x")],
    )


def place_grid(
    table: pd.DataFrame, picked: Sequence[str], *, zones: Mapping[str, tuple[int, int]], title: str
) -> Figure:
    """Each team's chance of each place, and beside it its range of `points`. A zone is its first and last place."""
    chances = table.drop(columns=["points", "lower", "upper"]).to_numpy()
    places = list(range(1, chances.shape[1] + 1))
    grid = {
        "type": "heatmap",
        "x": places,
        "y": list(range(len(table))),
        "z": chances.round(4).tolist(),
        "customdata": [[f"{escaped(team)}, {ordinal(place)}" for place in places] for team in table.index],
        "hovertemplate": "%{customdata}: %{z:.1%}<extra></extra>",
        "colorscale": [[at, theme.translucent(theme.BLUE, depth)] for at, depth in ((0, 0.0), (0.3, 0.42), (1, 0.7))],
        **{"zmin": 0, "zmax": 1, "showscale": False, "xgap": 2, "ygap": 2},
    }
    # A heatmap's own text is coloured as if the squares were opaque, which hides it on a dark page.
    rows, columns = np.nonzero(chances >= 0.045)
    figures = {
        "x": (columns + 1).tolist(),
        "y": rows.tolist(),
        "mode": "text",
        "text": [f"{min(100 * chance, 99):.0f}" for chance in chances[rows, columns]],
        "textfont": {"size": 13 if len(places) <= 16 else 10},
        "hoverinfo": "skip",
    }
    row = list(table.index).index(picked[0])
    outline = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5}
    edges = [last if first == 1 else first - 1 for first, last in zones.values()]
    # The zones at the top overlap, so only the widest is named.
    named = {first == 1: name for name, (first, _) in zones.items()}
    names = [
        {
            **{"x": 0.5 if at_top else len(places) + 0.5, "xanchor": "left" if at_top else "right"},
            **{"y": 1, "yref": "paper", "yanchor": "bottom"},
            "text": escaped(name),
            "font": {"size": 13, "color": theme.GREY},
        }
        for at_top, name in named.items()
    ]
    ticks = {"tickangle": 0, "tickfont": {"size": 13}, "ticks": ""}
    return theme.figure(
        [grid, figures, *_ranges(table, "points", picked, decimals=1, xaxis="x2")],
        height=110 + _ROW * len(table),
        showlegend=False,
        margin={"t": 24},
        xaxis={
            "domain": [0, 0.77],
            "range": [0.5, len(places) + 0.5],
            "title": {"text": "Final place"},
            "tickvals": places[:: 1 + len(places) // 17],
            **ticks,
        },
        xaxis2={
            "domain": [0.81, 1],
            "nticks": 4,
            "title": {"text": wrapped(title, 13)},
            "range": _padded(table),
            "showgrid": True,
            "anchor": "y",
            **ticks,
        },
        yaxis=_team_axis(list(table.index), picked),
        shapes=[
            *(theme.rule(edge + 0.5, "x") for edge in edges),
            outline | {"line": {"color": theme.BLUE, "width": 1.5}},
        ],
        annotations=names,
    )


def chances_through(x: Sequence[object], chances: Mapping[str, Floats], *, bad: Sequence[str], title: str) -> Figure:
    good = iter((theme.BLUE, theme.GREEN))
    traces = [
        {
            "x": list(x),
            "y": values.tolist(),
            "name": escaped(name),
            "mode": "lines+markers",
            "line": {"color": theme.VERMILION if name in bad else next(good), "width": 3},
            "hovertemplate": "%{fullData.name}: %{y:.0%}<br>%{x}<extra></extra>",
        }
        for name, values in chances.items()
    ]
    return theme.figure(
        traces,
        height=340,
        showlegend=True,
        xaxis={"title": {"text": title}},
        yaxis={**_CHANCES, "title": {"text": "Chance"}},
    )


def _bars(result: str, chances: Floats) -> Trace:
    return {
        "type": "bar",
        "name": result,
        "marker": {"color": RESULT_COLOURS[result]},
        "text": [escaped(percent(chance)) for chance in chances],
        "hovertemplate": f"{result}: %{{text}}<extra></extra>",
    }


def result_bars(fixtures: Sequence[str], notes: Sequence[str], chances: Floats) -> Figure:
    """A bar for each fixture, split by (fixture, [win, draw, loss]). The first stands out."""
    rows = list(range(len(fixtures)))
    inside = {"orientation": "h", "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    traces = [
        _bars(result, column) | inside | {"x": column.tolist(), "y": rows, "textfont": {"color": "white"}}
        for result, column in zip(RESULT_COLOURS, chances.T, strict=True)
        if column.any()
    ]
    axis = _team_axis(fixtures, fixtures[:1])
    axis["ticktext"] = [
        f"{name}<br>{escaped(note)}" if note else name for name, note in zip(axis["ticktext"], notes, strict=True)
    ]
    return theme.figure(
        traces,
        height=70 + 52 * len(fixtures),
        barmode="stack",
        bargap=0.3,
        legend={"traceorder": "normal"},
        uniformtext={"mode": "hide", "minsize": 13},
        xaxis={"range": [0, 1], "visible": False},
        yaxis=axis,
    )


def chances_by_result(chances: pd.DataFrame) -> Figure:
    """The chance of each row's zone, after each column's result."""
    zones = [escaped(zone) for zone in chances.index]
    traces = [
        _bars(str(result), column.to_numpy())
        | {"x": zones, "y": column.tolist(), "textposition": "outside", "cliponaxis": False}
        for result, column in chances.items()
    ]
    return theme.figure(
        traces,
        height=320,
        barmode="group",
        yaxis={
            "tickformat": ".0%",
            "title": {"text": "Chance"},
            "range": [0, max(1.15 * chances.to_numpy().max(), 0.1)],
        },
    )
