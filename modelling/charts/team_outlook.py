"""A league's teams side by side, and the chances of what is still to come."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.team_form import RESULT_COLOURS, RIVAL_COLOURS
from modelling.charts.theme import Trace, escaped
from modelling.numerics import Floats
from modelling.wording.figures import percent
from modelling.wording.phrases import ordinal

_ROW = 24  # pixels
_CHANCES = {"tickformat": ".0%", "range": [-0.02, 1.08]}


def _team_axis(teams: Sequence[str], picked: Sequence[str]) -> dict[str, Any]:
    names = [f"<b>{escaped(team)}</b>" if team in picked else escaped(team) for team in teams]
    return {
        "tickvals": list(range(len(teams))),
        "ticktext": names,
        "range": [len(teams) - 0.5, -0.5],
        "showgrid": False,
        "tickfont": {"size": 14},
        "ticklabelstandoff": 6,
    }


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


def ranked_ranges(table: pd.DataFrame, picked: Sequence[str], *, title: str) -> Figure:
    """Each team's `rating`, from `lower` to `upper`."""
    return theme.figure(
        _ranges(table, "rating", picked, decimals=2),
        height=100 + _ROW * len(table),
        showlegend=False,
        margin={"t": 10},
        xaxis={"title": {"text": escaped(title)}, "tickformat": "+~f", "showgrid": True},
        yaxis=_team_axis(list(table.index), picked),
        shapes=[theme.rule(0, "x")],
    )


def place_grid(table: pd.DataFrame, picked: Sequence[str], *, edges: Sequence[int], title: str) -> Figure:
    """Each team's chance of each place, with a line after each of `edges`, and beside it its range of `points`."""
    chances = table.drop(columns=["points", "lower", "upper"])
    places = [int(place) for place in chances.columns]
    grid = {
        "type": "heatmap",
        "x": places,
        "y": list(range(len(table))),
        "z": chances.round(4).to_numpy().tolist(),
        "text": chances.map(lambda chance: f"{min(100 * chance, 99):.0f}" if chance >= 0.045 else "")
        .to_numpy()
        .tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 13 if len(places) <= 16 else 11},
        "customdata": [[f"{escaped(team)}, {ordinal(place)}" for place in places] for team in table.index],
        "hovertemplate": "%{customdata}: %{z:.1%}<extra></extra>",
        "colorscale": [[at, theme.translucent(theme.BLUE, depth)] for at, depth in ((0, 0.0), (0.3, 0.45), (1, 0.8))],
        **{"zmin": 0, "zmax": 1, "showscale": False, "xgap": 2, "ygap": 2},
    }
    row = list(table.index).index(picked[0])
    outline = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": row - 0.5, "y1": row + 0.5}
    return theme.figure(
        [grid, *_ranges(table, "points", picked, decimals=1, xaxis="x2")],
        height=100 + (_ROW + 2) * len(table),
        showlegend=False,
        margin={"t": 10},
        xaxis={
            "domain": [0, 0.74],
            "title": {"text": "Final place"},
            "tick0": 1,
            "dtick": 1 + len(places) // 21,
            "tickangle": 0,
            "tickfont": {"size": 13},
        },
        xaxis2={
            "domain": [0.78, 1],
            "title": {"text": escaped(title)},
            "showgrid": True,
            "anchor": "y",
            "tickangle": 0,
            "tickfont": {"size": 13},
        },
        yaxis=_team_axis(list(table.index), picked),
        shapes=[
            *(theme.rule(edge + 0.5, "x") for edge in edges),
            outline | {"line": {"color": theme.BLUE, "width": 1.5}},
        ],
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
