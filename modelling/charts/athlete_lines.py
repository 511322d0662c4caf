"""Charts of athletes: careers, the age curve, the chance of a standard, and a squad."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import measure_axis, row_axis
from modelling.numerics import Floats, Mask
from modelling.wording.measures import Measure

Axis = dict[str, Any]
_PANELS_ACROSS = 4
_NAME_LETTERS = 18  # as many as a panel holds on a narrow page


@dataclass(frozen=True)
class Band:
    x: np.ndarray
    centre: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Career:
    name: str
    x: np.ndarray  # of the results
    values: Floats
    hovers: Sequence[str]
    level: Band
    unusual: Mask | None = None
    sizes: Floats | float = 7.0
    ahead: Band | None = None  # the level after the last result
    next_result: Band | None = None  # one point
    typical: Band | None = None


def careers(lines: Sequence[Career], measure: Measure, x_axis: Axis, standard: float | None = None) -> Figure:
    """Results as dots about a level. One athlete is drawn in full, and several by colour."""
    traces, alone = [], len(lines) == 1
    for index, career in enumerate(lines):
        shade, name = theme.colour(index), theme.escaped(career.name)
        if career.typical is not None:
            line = {"color": theme.GREY, "width": 2, "dash": "dot"}
            traces.append(_line(career.typical, measure, "Typical for the age", line=line))
        for band in (career.level, career.ahead):
            if band is not None:
                traces.append(theme.band(band.x, band.lower, band.upper, shade))
        traces.append(_dots(career, shade, name="Results" if alone else name, showlegend=alone))
        traces.append(_line(career.level, measure, "Level" if alone else name, line={"color": shade, "width": 3}))
        if career.ahead is not None:
            line = {"color": shade, "width": 3, "dash": "dash"}
            traces.append(_line(career.ahead, measure, "Forecast", line=line, showlegend=alone))
        if career.next_result is not None:
            traces.append(_next_result(career.next_result, measure, shade))
        if career.unusual is not None and career.unusual.any():
            ring = {"symbol": "circle-open", "size": 15, "color": theme.VERMILION, "line": {"width": 2}}
            marked = {"x": career.x[career.unusual].tolist(), "y": career.values[career.unusual].tolist()}
            traces.append({**marked, "mode": "markers", "marker": ring, "name": "Unusual", "hoverinfo": "skip"})
    shown = np.concatenate([trace["y"] for trace in traces])
    return theme.figure(
        traces,
        xaxis=x_axis,
        yaxis=measure_axis(measure, shown, better_up=True),
        shapes=[] if standard is None else [theme.rule(standard)],
    )


def age_curve(curve: Band, measure: Measure, peak: tuple[float, float, float] | None) -> Figure:
    """`peak` is the best age, then the two ends of its range."""
    line = {"color": theme.BLUE, "width": 3}
    traces = [
        theme.band(curve.x, curve.lower, curve.upper, theme.BLUE),
        _line(curve, measure, "Typical athlete", line=line, showlegend=False),
    ]
    shapes, notes = [], []
    if peak is not None:
        best, early, late = peak
        place = {"xref": "x", "x0": early, "x1": late, "yref": "paper", "y0": 0, "y1": 1}
        fill = {"fillcolor": theme.translucent(theme.AMBER), "line": {"width": 0}, "layer": "below"}
        shapes = [{"type": "rect", **place, **fill}, theme.rule(best, "x")]
        notes = [{"text": f"Peak at {best:.0f}", "x": best, "y": 1, "yref": "paper", "yanchor": "bottom"}]
    return theme.figure(
        traces,
        xaxis={"title": {"text": "Age"}},
        yaxis=measure_axis(measure, [curve.lower, curve.upper], better_up=True),
        shapes=shapes,
        annotations=notes,
    )


def chance_curve(standards: Floats, chances: Floats, measure: Measure, marked: tuple[float, float, str]) -> Figure:
    """The chance of beating each standard. `marked` is one standard, its chance and its label."""
    standard, chance, label = marked
    curve = {
        "x": standards.tolist(),
        "y": chances.tolist(),
        "mode": "lines",
        "line": {"color": theme.BLUE, "width": 3},
        "customdata": [theme.escaped(measure.figure(value)) for value in standards],
        "hovertemplate": "%{customdata}: %{y:.0%}<extra></extra>",
    }
    point = {"x": [standard], "y": [chance], "mode": "markers", "marker": {"color": theme.VERMILION, "size": 12}}
    side = "left" if chances[0] > chances[-1] else "right"  # above and on this side, the curve falls away from it
    note = {"text": f"  <b>{theme.escaped(label)}</b>  ", "x": standard, "y": chance, "xanchor": side}
    return theme.figure(
        [curve, {**point, "hoverinfo": "skip"}],
        height=340,
        showlegend=False,
        xaxis=measure_axis(measure, standards, title=f"Standard: {measure.name}"),
        yaxis={"title": {"text": "Chance of beating it"}, "tickformat": ".0%", "range": [-0.04, 1.06]},
        annotations=[{**note, "yanchor": "bottom"}],
    )


def ranked_ranges(names: Sequence[str], values: Band, shades: Sequence[str], x_axis: Axis, zero: bool) -> Figure:
    """A dot and its range for each athlete, the first at the top."""
    traces: list[theme.Trace] = []
    for row, shade in enumerate(shades):
        reach = {"x": [values.lower[row], values.upper[row]], "y": [row, row], "hoverinfo": "skip"}
        traces.append({**reach, "mode": "lines", "line": {"color": theme.translucent(shade, 0.45), "width": 5}})
    dots = {"x": values.centre.tolist(), "y": list(range(len(names))), "mode": "markers"}
    hover = {"customdata": [theme.escaped(text) for text in values.x], "hovertemplate": "%{customdata}<extra></extra>"}
    traces.append({**dots, **hover, "marker": {"color": list(shades), "size": 11}})
    return theme.figure(
        traces,
        height=max(220, 110 + 26 * len(names)),
        showlegend=False,
        xaxis={**x_axis, "showgrid": True},
        yaxis=row_axis(names),
        shapes=[theme.rule(0, "x")] if zero else [],
    )


def panels(lines: Sequence[Career], measure: Measure, x_axis: Axis) -> Figure:
    """A small chart for each athlete, all on the same scales."""
    across = min(_PANELS_ACROSS, len(lines))
    down = math.ceil(len(lines) / across)
    values = np.concatenate([[*career.values, *career.level.lower, *career.level.upper] for career in lines])
    y_axis = measure_axis(measure, np.quantile(values, [0.005, 0.995]), better_up=True)
    traces, layout, titles = [], {}, []
    for index, career in enumerate(lines):
        row, column = divmod(index, across)
        number = "" if index == 0 else str(index + 1)
        place = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        left, top = column / across, 1 - row / down
        traces += [
            theme.band(career.level.x, career.level.lower, career.level.upper, theme.BLUE, **place),
            _dots(career, theme.BLUE, **place),
            _line(career.level, measure, "Level", line={"color": theme.BLUE, "width": 2}, **place),
        ]
        layout[f"xaxis{number}"] = x_axis | {
            "domain": [left, left + 0.94 / across],
            "anchor": f"y{number}",
            "title": {"text": ""},
            "showticklabels": index + across >= len(lines),
            "nticks": 4,
        }
        layout[f"yaxis{number}"] = y_axis | {
            "domain": [top - 1 / down, top - 0.2 / down],
            "anchor": f"x{number}",
            "title": {"text": ""},
            "showticklabels": column == 0,
        }
        if index > 0:
            layout[f"xaxis{number}"]["matches"], layout[f"yaxis{number}"]["matches"] = "x", "y"
        corner = {"x": left, "y": top - 0.2 / down, "xref": "paper", "yref": "paper"}
        titles.append(
            {
                "text": theme.wrapped(career.name, _NAME_LETTERS),
                "align": "left",
                **corner,
                "xanchor": "left",
                "yanchor": "bottom",
            }
        )
    return theme.figure(traces, height=60 + 190 * down, showlegend=False, annotations=titles, **layout)


def _dots(career: Career, shade: str, **extra: Any) -> theme.Trace:
    return {
        "x": career.x.tolist(),
        "y": career.values.tolist(),
        "mode": "markers",
        "marker": {"color": theme.translucent(shade, 0.55), "size": np.asarray(career.sizes).tolist()},
        "customdata": [theme.escaped(text) for text in career.hovers],
        "hovertemplate": "%{customdata}<extra></extra>",
        **extra,
    }


def _line(band: Band, measure: Measure, name: str, **extra: Any) -> theme.Trace:
    return {
        "x": band.x.tolist(),
        "y": band.centre.tolist(),
        "mode": "lines",
        "name": name,
        "customdata": [theme.escaped(measure.figure(value)) for value in band.centre],
        "hovertemplate": "%{fullData.name}: %{customdata}<extra></extra>",
        **extra,
    }


def _next_result(point: Band, measure: Measure, shade: str) -> theme.Trace:
    ends = Band(x=point.x.repeat(2), centre=np.append(point.lower, point.upper), lower=point.lower, upper=point.upper)
    marker = {"symbol": "line-ew-open", "size": 12, "color": shade}
    return _line(ends, measure, "One result", mode="lines+markers", line={"color": shade, "width": 1.5}, marker=marker)
