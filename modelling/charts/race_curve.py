"""The win-probability curve, and the charts that take it apart."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.numerics import Floats
from modelling.races import wording
from modelling.races.curves import Curves
from modelling.wording import figures

_HEIGHT = 490
_LONGEST_NAME = 20
_PERCENT_AXIS = {
    "range": [-0.04, 1.17],
    "tickvals": [0, 0.25, 0.5, 0.75, 1],
    "tickformat": ".0%",
    "fixedrange": True,
    "ticklabelstandoff": 6,
}


def curve(curves: Curves, row: int) -> Figure:
    """Everyone's chance in one race, with competitor `row` to the fore and the gaps beneath."""
    shades = _shades(curves, row)
    names = {other: _short(curves.who["competitor"].iloc[other]) for other in shades}
    with_gaps = bool(np.isfinite(curves.gap[:, 1:]).any())
    known = np.isfinite(curves.lower[row, :-1])
    traces = [
        theme.band(curves.places[:-1][known], curves.lower[row, :-1][known], curves.upper[row, :-1][known], shades[row])
    ]
    for other in sorted(shades, key=lambda other: other == row):
        name = curves.who["competitor"].iloc[other]
        traces += _chance_traces(curves, curves.chance[other], name, shades[other], bold=other == row)
        if with_gaps:
            traces.append(_gap_trace(curves, other, shades[other], bold=other == row))

    starters = [other for other in shades if np.isfinite(curves.chance[other, 0])]
    heights = _spread(curves.chance[starters, 0], 0.092 if with_gaps else 0.06)
    notes = [
        _name(f"{names[other]}  {figures.percent(curves.chance[other, 0])}", height, shades[other], other == row)
        for other, height in zip(starters, heights, strict=True)
    ]
    notes += _values(curves.places[1:-1], curves.chance[row, 1:-1])
    shapes = [theme.rule(0.5)]
    if point := curves.turning_point(row):
        left, right = curves.places[point - 1 : point + 1]
        box = {"x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, "layer": "below"}
        shapes.append({"type": "rect", "fillcolor": theme.translucent(theme.GREY, 0.09), **box})
        swing = wording.points(wording.swing(*curves.chance[row, point - 1 : point + 1]), signed=True)
        at = {"x": (left + right) / 2, "y": 1, "yref": "paper", "yanchor": "bottom", "font": {"size": 19}}
        notes.append({"text": f"Turning point: <b>{swing}</b>", **at})

    layout: dict[str, Any] = {"yaxis": {**_PERCENT_AXIS, "side": "right", "title": {"text": "Chance of winning"}}}
    if with_gaps:
        timed = bool(curves.entries.sheet.marks)
        layout["yaxis"]["domain"] = [0.29, 1]
        layout["yaxis2"] = {
            **{"domain": [0, 0.26], "side": "right", "fixedrange": True, "nticks": 4, "ticklabelstandoff": 6},
            **({"range": _gap_range(curves, row), "ticksuffix": " s"} if timed else {}),
        }
        at = {"x": 0, "y": 0.115, "yref": "paper", "xanchor": "right", "xshift": -14, "align": "right"}
        notes.append({"text": "Behind<br>the leader" if timed else "Gap", **at})
        notes += _gap_values(curves, row, shades[row]) if timed else []
    # Wide enough for the broadest system font, which an exported debrief may be shown in.
    widths = (sum(18 if letter.isupper() else 14 for letter in names[o]) * (1 if o == row else 0.82) for o in names)
    left = round(100 + max(widths))
    return _course_figure(curves, traces, left, "y2" if with_gaps else "y", annotations=notes, shapes=shapes, **layout)


def overlay(curves: Curves, lines: Mapping[str, Floats], bold: str) -> Figure:
    """Several versions of one competitor's curve, with the one called `bold` to the fore."""
    others = [name for name in lines if name != bold]
    shades = {**dict(zip(others, (theme.GREY, theme.VERMILION), strict=False)), bold: theme.BLUE}
    traces = []
    for name, shade in shades.items():
        solid, run_in = _chance_traces(curves, lines[name], name, shade, name == bold)
        traces += [{**solid, "showlegend": True}, run_in]
    axis = {**_PERCENT_AXIS, "title": {"text": "Chance of winning"}}
    notes = _values(curves.places[:-1], lines[bold][:-1])
    return _course_figure(curves, traces, 10, "y", yaxis=axis, annotations=notes, shapes=[theme.rule(0.5)], height=440)


def _course_figure(curves: Curves, traces: list[theme.Trace], left: int, anchor: str, **layout: Any) -> Figure:
    span = curves.places[-1]
    axis = {"tickvals": curves.places.tolist(), "ticktext": [theme.escaped(point) for point in curves.points]}
    axis_layout = {**axis, "range": [-0.02 * span, 1.03 * span], "anchor": anchor, "showgrid": True, "fixedrange": True}
    frame = {"height": _HEIGHT, "font": {"size": 17}, "margin": {"l": left, "r": 20, "t": 34, "b": 10}}
    return theme.figure(traces, xaxis={**axis_layout, "tickfont": {"size": 19}}, **{**frame, **layout})


def _chance_traces(curves: Curves, chance: Floats, name: str, shade: str, bold: bool) -> list[theme.Trace]:
    """A solid line through the stages, and a dotted one to the result, which is no forecast."""
    common = {"name": theme.escaped(name), "showlegend": False, "mode": "lines+markers", "opacity": 1 if bold else 0.8}
    solid = {
        **{"x": curves.places[:-1].tolist(), "y": chance[:-1].tolist(), "meta": "chance"},
        **{"line": {"color": shade, "width": 6 if bold else 2.5}, "marker": {"size": 15 if bold else 7}},
        "customdata": [[theme.escaped(name), theme.escaped(point)] for point in curves.points[:-1]],
        "hovertemplate": "<b>%{customdata[0]}</b><br>%{customdata[1]}: %{y:.1%}<extra></extra>",
    }
    run_in = {
        **{"x": curves.places[-2:].tolist(), "y": chance[-2:].tolist(), "meta": "result", "hoverinfo": "skip"},
        "line": {"color": shade, "width": 4 if bold else 2, "dash": "dot"},
        "marker": {
            "size": [0, 24 if chance[-1] > 0 else 7],
            "symbol": "star" if chance[-1] > 0 else "circle",
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    return [{**common, **solid}, {**common, **run_in}]


def _gap_trace(curves: Curves, row: int, shade: str, bold: bool) -> theme.Trace:
    name = theme.escaped(curves.who["competitor"].iloc[row])
    return {
        **{"x": curves.places.tolist(), "y": curves.gap[row].tolist(), "yaxis": "y2", "mode": "lines+markers"},
        **{"name": name, "meta": "gap", "showlegend": False, "opacity": 1 if bold else 0.8, "connectgaps": True},
        **{"line": {"color": shade, "width": 4 if bold else 2}, "marker": {"size": 9 if bold else 5}},
        "customdata": [name] * len(curves.places),
        "hovertemplate": "<b>%{customdata}</b><br>Gap: %{y:.2f}<extra></extra>",
    }


def _gap_range(curves: Curves, row: int) -> list[float]:
    """Downwards from the leader, far enough for those who were in the contest. The others run off the foot."""
    worst, peak = np.nanmax(curves.gap, axis=1), np.nan_to_num(curves.chance).max(axis=1)
    reach = max(*worst[peak >= min(0.15, np.sort(peak)[-2:][0])], worst[row], 0.1)
    return [1.15 * reach, -0.5 * reach]


def _gap_values(curves: Curves, row: int, shade: str) -> list[dict[str, Any]]:
    """The competitor's lead or deficit at each mark."""
    notes = []
    for place, gaps in zip(curves.places[1:], curves.gap.T[1:], strict=True):
        rivals = np.delete(gaps, row)
        if np.isfinite(gaps[row]) and np.isfinite(rivals).any():
            ahead = np.nanmin(rivals) - gaps[row]
            text = f"{abs(ahead):.2f} s {'up' if ahead > 0 else 'down'}" if abs(ahead) >= 0.005 else "level"
            at = {
                "x": place,
                "y": 0,
                "yref": "y2",
                "yshift": 17,
                "xanchor": "right" if place == curves.places[-1] else "center",
            }
            notes.append({"text": text, "font": {"color": shade, "size": 17, "weight": 600}, **at})
    return notes


def _values(places: Floats, chances: Floats) -> list[dict[str, Any]]:
    """On solid tags, so that they can be read over other lines."""
    tag = {"font": {"color": "white", "size": 20, "weight": 700}, "bgcolor": theme.BLUE, "borderpad": 2, "yshift": 27}
    return [
        {"text": f" {theme.escaped(figures.percent(chance))} ", "x": float(place), "y": float(chance), **tag}
        for place, chance in zip(places, chances, strict=True)
        if chance > 0
    ]


def _name(text: str, height: float, shade: str, bold: bool) -> dict[str, Any]:
    font = {"color": shade, "size": 22 if bold else 18, "weight": 700 if bold else 600}
    return {"text": theme.escaped(text), "x": 0, "y": float(height), "xanchor": "right", "xshift": -16, "font": font}


def _shades(curves: Curves, row: int) -> dict[int, str]:
    """A colour for each competitor drawn: all of them or, in a large field, the chosen one and the likeliest."""
    peak = np.nan_to_num(curves.chance).max(axis=1)
    drawn = sorted(range(len(peak)), key=lambda other: (other != row, -peak[other]))[: len(theme.PALETTE)]
    order = {name: place for place, name in enumerate(curves.competitors)}
    drawn.sort(key=lambda other: (other != row, order[curves.who["competitor"].iloc[other]]))
    return {other: theme.colour(i) for i, other in enumerate(drawn)}


def _spread(heights: Floats, apart: float) -> Floats:
    """The nearest heights, from 0 to 1, that keep labels `apart`."""
    order = np.argsort(heights, kind="stable")
    steps = apart * np.arange(len(order))
    slack = heights[order] - steps
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return (level.clip(0, 1 - steps.max(initial=0)) + steps)[np.argsort(order)]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
