"""Line charts of units: against a predictor, and through time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts.axes import measure_axis, season_ticks
from modelling.charts.theme import (
    BLUE,
    FAINT,
    GREY,
    PALETTE,
    SKY,
    VERMILION,
    Trace,
    band,
    colour,
    escaped,
    figure,
    wrapped,
)
from modelling.labels import in_order
from modelling.wording.measures import Measure

_RAMP = np.array([(232, 178, 26), (96, 178, 92), (24, 150, 160), (40, 106, 200), (118, 62, 178)])
MOST_IN_LEGEND = 12
_CROWD = 60  # more lines than this are seen through, so that the overall line shows
_ERAS = 4
_MOST_TICKS = 9
_HOVER = "%{text} %{customdata}<extra></extra>"

Key = tuple[str, str]
"""A unit's entry in the legend, which is empty if it has none, and its colour."""


def unit_lines(
    units: pd.DataFrame,
    overall: pd.DataFrame,
    observed: pd.DataFrame,
    *,
    x: Measure,
    y: Measure,
    highlight: str | None,
    timed: bool,
) -> Figure:
    """A line for each unit and one for all, in a panel for each league. `timed` units are seasons.

    Every table has `panel`, `x` and `expected`. A curve has a band where its `lower` and `upper` differ.
    """
    labels, panels = in_order(units["label"].unique()), list(overall["panel"].unique())
    if highlight not in labels:
        highlight = None
    keys = _keys(labels, highlight, timed)

    traces: list[Trace] = []
    for (panel, label), curve in units[units["lower"] < units["upper"]].groupby(["panel", "label"]):
        name, shade = keys[str(label)]
        on = _on(panels.index(panel))
        traces.append(band(curve["x"], curve["lower"], curve["upper"], shade, legendgroup=escaped(name), **on))
    traces += _unit_traces(units, keys, panels, y, highlight)
    for i, panel in enumerate(panels):
        curve, dots = overall[overall["panel"] == panel], observed[observed["panel"] == panel]
        line = {"color": GREY, "width": 3, "dash": "dash"} if labels else {"color": BLUE, "width": 3}
        if (curve["lower"] < curve["upper"]).any():
            traces.insert(0, band(curve["x"], curve["lower"], curve["upper"], str(line["color"]), **_on(i)))
        legend = {"name": "Overall", "legendgroup": " overall", "legendrank": len(labels), "showlegend": i == 0}
        traces.append({**_points(curve.assign(label="Overall"), y), "mode": "lines", "line": line, **legend, **_on(i)})
        shades = [keys.get(label, ("", GREY))[1] for label in dots["label"]]
        marker = {"color": shades, "size": 9 if len(dots) <= 60 else 5}
        traces.append({**_points(dots, y), "mode": "markers", "marker": marker, "showlegend": False, **_on(i)})

    drawn = pd.concat([units[["x", "expected"]], overall[["x", "expected"]], observed[["x", "expected"]]])
    x_axis = {**measure_axis(x, drawn["x"]), "nticks": {1: 10, 2: 4}.get(len(panels), 3), "tickangle": 0}
    return figure(
        traces,
        showlegend=bool(labels),
        legend={"orientation": "v", "x": 1.01, "y": 0.5, "yanchor": "middle", "tracegroupgap": 0},
        margin={"t": 8},
        **_panels(panels, x_axis, measure_axis(y, drawn["expected"])),
    )


def _unit_traces(
    units: pd.DataFrame, keys: dict[str, Key], panels: list[str], y: Measure, highlight: str | None
) -> list[Trace]:
    """Lines of one colour in one panel are one trace with gaps, which a browser draws several times faster."""
    labels, traces, in_legend = list(keys), [], set()
    width = 1.4 if len(labels) > MOST_IN_LEGEND else 2.2
    entries = units["label"].map({label: name for label, (name, _) in keys.items()})
    for (panel, name), curves in units.groupby([units["panel"], entries], sort=False):
        first = curves["label"].iloc[0]
        points = _points(curves, y)
        starts = np.flatnonzero(np.diff(curves["unit"].to_numpy())) + 1
        for part in ("x", "y", "text", "customdata"):
            points[part] = np.insert(np.array(points[part], dtype=object), starts, np.array(None)).tolist()
        traces.append(
            {
                **points,
                **_on(panels.index(str(panel))),
                "mode": "lines",
                "meta": "unit",
                "opacity": 0.45 if len(labels) > _CROWD and not highlight else 1,
                "line": {"color": keys[first][1], "width": 4 if name == highlight else width},
                "name": escaped(name),
                "legendgroup": escaped(name),
                "legendrank": labels.index(first),
                "showlegend": bool(name) and name not in in_legend,
            }
        )
        in_legend.add(name)
    # Named lines go last, so that they lie over the rest.
    return sorted(traces, key=lambda trace: bool(trace["name"]))


def _points(rows: pd.DataFrame, y: Measure, column: str = "expected") -> Trace:
    """Points that say their `label`, and their value in its unit, under the pointer."""
    names = {label: escaped(label) for label in rows["label"].unique()}
    values = rows[column].tolist()
    return {
        "x": rows["x"].tolist(),
        "y": values,
        "text": [names[label] for label in rows["label"].tolist()],
        "customdata": ["" if np.isnan(value) else y.figure(value) for value in values],
        "hovertemplate": _HOVER,
    }


def _keys(labels: list[str], highlight: str | None, timed: bool) -> dict[str, Key]:
    """Many seasons share entries by era."""
    if highlight:
        return dict.fromkeys(labels, ("", FAINT)) | {highlight: (highlight, VERMILION)}
    if timed:
        keys: dict[str, Key] = {}
        eras = np.array_split(np.array(labels), _ERAS if len(labels) > MOST_IN_LEGEND else len(labels))
        for i, era in enumerate(eras):
            name = str(era[0]) if len(era) == 1 else f"{era[0]} to {era[-1]}"
            keys |= dict.fromkeys(era.tolist(), (name, _ramp(i / max(len(eras) - 1, 1))))
        return keys
    if len(labels) <= len(PALETTE):
        return {label: (label, colour(i)) for i, label in enumerate(labels)}
    return dict.fromkeys(labels, ("", SKY))


def _ramp(share: float) -> str:
    """From amber for the earliest to violet for the latest, getting darker all the way."""
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(share, stops, channel)):02X}" for channel in _RAMP.T)


def _on(panel: int) -> dict[str, str]:
    suffix = str(panel + 1) if panel else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def _panels(names: Sequence[str], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> dict[str, Any]:
    """The layout of named panels that share both scales."""
    across = len(names) if len(names) <= 5 else 3
    down = int(np.ceil(len(names) / across))
    middle_of_last_row = across * (down - 1) + (across - 1) // 2
    layout: dict[str, Any] = {"annotations": [], "height": 420 if down == 1 else 290 * down}
    for i, name in enumerate(names):
        (row, column), on = divmod(i, across), _on(i)
        # Each panel's cell of the grid, less gutters between cells and room for its name.
        left, right = column / across, (column + 1) / across
        bottom, top = 1 - (row + 1) / down, 1 - row / down
        if column > 0:
            left += 0.12 / across
        if column < across - 1:
            right -= 0.12 / across
        if row < down - 1:
            bottom += 0.1
        if name:
            letters = 40 // across  # on one line of a panel's title
            top -= (0.07 if max(map(len, names)) <= letters else 0.12) / down
            place = {"xref": "paper", "yref": "paper", "x": left, "y": top, "xanchor": "left", "yanchor": "bottom"}
            layout["annotations"].append({"text": f"<b>{wrapped(name, letters)}</b>", "align": "left", **place})

        own_x = {**x_axis, "domain": [left, right], "anchor": on["yaxis"], "matches": "x" if i else None}
        own_y = {**y_axis, "domain": [bottom, top], "anchor": on["xaxis"], "matches": "y" if i else None}
        if across > 2 and i != middle_of_last_row:
            own_x["title"] = {"text": ""}
        if column > 0:
            own_y |= {"title": {"text": ""}, "showticklabels": False}
        layout[f"xaxis{on['xaxis'][1:]}"] = own_x
        layout[f"yaxis{on['yaxis'][1:]}"] = own_y
    return layout


def series_through_time(
    rows: pd.DataFrame, *, y: Measure, x_title: str, seasons: Sequence[str], chosen: str, dim: bool
) -> Figure:
    """A line for each `series`, with a band and the `observed` dots for the chosen one. `dim` greys the others.

    `x` is a date, a number, or a place among `seasons`, where a line breaks for any that it misses.
    """
    traces: list[Trace] = []
    names = list(rows["series"].unique())
    for name in sorted(names, key=lambda name: name == chosen):
        own = rows[rows["series"] == name]
        own = own.assign(label=(own["series"] + " " + own["time"]).str.strip() + ":")
        shade = colour(names.index(name))
        if dim:
            shade = VERMILION if name == chosen else FAINT
        legend = {"name": escaped(name), "legendgroup": escaped(name), "legendrank": names.index(name)}
        if name == chosen:
            traces += _broken_band(own, shade, by_season=bool(seasons))
            ring = {"color": shade, "size": 7, "symbol": "circle-open"}
            dots = _points(own.assign(label=own["label"] + " raw figure"), y, "observed")
            traces.append({**dots, **legend, "mode": "markers", "marker": ring, "meta": "raw", "showlegend": False})
        if seasons:
            places = range(own["x"].min(), own["x"].max() + 1)
            own = own.set_index("x").reindex(places).fillna({"label": ""}).reset_index()
        traces.append(
            {
                **_points(own, y),
                **legend,
                "mode": "lines+markers" if seasons or len(own) == 1 else "lines",
                "meta": "series",
                "line": {"color": shade, "width": 3.5 if name == chosen else 1.8},
                "marker": {"size": 5},
                "showlegend": bool(name) and (name == chosen or not dim),
            }
        )
    x_axis: dict[str, Any] = {"title": {"text": escaped(x_title)}}
    if seasons:
        x_axis = {**season_ticks(seasons, most=_MOST_TICKS), "range": [-0.5, len(seasons) - 0.5]}
    own = rows.loc[rows["series"] == chosen, ["lower", "upper", "observed"]]
    y_axis = measure_axis(y, np.append(rows["expected"], own))
    return figure(traces, xaxis=x_axis, yaxis=y_axis, showlegend=any(names), height=420)


def _broken_band(rows: pd.DataFrame, shade: str, by_season: bool) -> list[Trace]:
    """A band for each run of seasons. A season on its own gets a narrow bar."""
    if not by_season:
        return [band(rows["x"], rows["lower"], rows["upper"], shade)]
    bands = []
    for _, run in rows.groupby(rows["x"] - np.arange(len(rows))):
        if len(run) == 1:
            run = pd.concat([run.assign(x=run["x"] - 0.15), run.assign(x=run["x"] + 0.15)])
        bands.append(band(run["x"], run["lower"], run["upper"], shade))
    return bands
