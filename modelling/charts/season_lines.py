"""Line charts of units: against a predictor, and through time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts.theme import FAINT, GREY, PALETTE, SKY, VERMILION, Trace, band, colour, escaped, figure
from modelling.labels import in_order

REFERENCE = "League average"
"""The series that is drawn as a dashed grey benchmark."""

_RAMP = np.array([(232, 178, 26), (96, 178, 92), (24, 150, 160), (40, 106, 200), (118, 62, 178)])
_MOST_IN_LEGEND = 12
_ERAS = 4


@dataclass(frozen=True)
class Axis:
    title: str
    percent: bool = False

    def layout(self, titled: bool = True) -> dict[str, Any]:
        return {"title": {"text": escaped(self.title) if titled else ""}, "tickformat": ".0%" if self.percent else ""}

    @property
    def format(self) -> str:
        return ".1%" if self.percent else ",.3~f"


def _ramp(share: float) -> str:
    """From amber for the earliest to violet for the latest, getting darker all the way."""
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(share, stops, channel)):02X}" for channel in _RAMP.T)


def _keys(labels: list[str], highlight: str | None, timed: bool) -> dict[str, tuple[str, str]]:
    """Each unit's entry in the legend, if it has one, and its colour. Many seasons share entries by era."""
    if highlight:
        return dict.fromkeys(labels, ("", FAINT)) | {highlight: (highlight, VERMILION)}
    if timed:
        eras = np.array_split(np.array(labels), _ERAS if labels[_MOST_IN_LEGEND:] else len(labels))
        return {
            str(label): (" to ".join(dict.fromkeys(era[[0, -1]])), _ramp(i / max(len(eras) - 1, 1)))
            for i, era in enumerate(eras)
            for label in era
        }
    if len(labels) <= len(PALETTE):
        return {label: (label, colour(i)) for i, label in enumerate(labels)}
    return dict.fromkeys(labels, ("", SKY))


def _on(panel: int) -> dict[str, str]:
    suffix = str(panel + 1) if panel else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def _panels(names: Sequence[str], x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
    """The layout of named panels that share both scales."""
    across = len(names) if len(names) <= 5 else 3
    down = -(-len(names) // across)
    layout: dict[str, Any] = {"annotations": []}
    for i, name in enumerate(names):
        (row, column), on = divmod(i, across), _on(i)
        left, top = column / across, 1 - row / down
        span = [left + 0.02 * (column > 0), left + 1 / across - 0.02 * (column < across - 1)]
        rise = [max(top - 1 / down + 0.1 * (row < down - 1), 0), top - 0.07 / down * bool(name)]
        own_x = {**x, "domain": span, "anchor": on["yaxis"], "matches": "x" if i else None}
        own_y = {**y, "domain": rise, "anchor": on["xaxis"], "matches": "y" if i else None}
        own_x |= {} if i == across * (down - 1) + (across - 1) // 2 or across <= 2 else {"title": {"text": ""}}
        own_y |= {"title": {"text": ""}, "showticklabels": False} if column else {}
        layout |= {f"xaxis{on['xaxis'][1:]}": own_x, f"yaxis{on['yaxis'][1:]}": own_y}
        place = {"xref": "paper", "yref": "paper", "x": span[0], "y": rise[1], "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append({"text": f"<b>{escaped(name)}</b>" if name else "", **place})
    return layout | {"height": 420 if down == 1 else 290 * down}


def unit_lines(
    units: pd.DataFrame,
    overall: pd.DataFrame,
    observed: pd.DataFrame | None,
    x: Axis,
    y: Axis,
    bands: bool,
    highlight: str | None,
    timed: bool,
) -> Figure:
    """A line for each unit and a dashed one for all, in a panel for each league. `timed` units are seasons."""
    labels, panels = in_order(units["label"].unique()), list(overall["panel"].unique())
    highlight = highlight if highlight in labels else None
    keys, many = _keys(labels, highlight, timed), len(labels) > _MOST_IN_LEGEND
    value = f"<br>%{{x:{x.format}}}: %{{y:{y.format}}}<extra></extra>"
    curves = units[["x", "expected", "lower", "upper"]].to_numpy().reshape(units["unit"].nunique(), -1, 4)
    named = units.drop_duplicates("unit")
    behind: list[Trace] = []
    traces: dict[tuple[str, str], Trace] = {}
    # Lines of one colour in one panel are one trace with gaps, which a browser draws several times faster.
    for panel, label, curve in zip(named["panel"], named["label"], curves, strict=True):
        (name, shade), on, chosen = keys[label], _on(panels.index(panel)), label == highlight
        if bands and (chosen or not (highlight or many)):
            behind.append(band(curve[:, 0], curve[:, 2], curve[:, 3], shade, legendgroup=escaped(name), **on))
        if (panel, name) not in traces:
            traces[panel, name] = {
                "x": [], "y": [], "text": [], "mode": "lines", "meta": "unit", "hovertemplate": f"%{{text}}{value}",
                "line": {"color": shade, "width": 4 if chosen else 1.4 if many else 2.2}, **on,
                "name": escaped(name), "legendgroup": escaped(name), "legendrank": labels.index(label),
                "showlegend": bool(name) and all(name != other for _, other in traces),
            }  # fmt: skip
        trace = traces[panel, name]
        for part, points in (
            ("x", curve[:, 0].tolist()),
            ("y", curve[:, 1].tolist()),
            ("text", [escaped(label)] * len(curve)),
        ):
            trace[part] += [None] * bool(trace[part]) + points
    drawn = sorted(traces.values(), key=lambda trace: bool(trace["name"]))
    for i, panel in enumerate(panels):
        own = overall[overall["panel"] == panel]
        if bands and not highlight and many:
            behind.append(band(own["x"], own["lower"], own["upper"], GREY, **_on(i)))
        drawn.append({
            "x": own["x"].tolist(), "y": own["expected"].tolist(), "mode": "lines", "name": "Overall", **_on(i),
            "line": {"color": GREY, "width": 3, "dash": "dash"}, "legendgroup": " overall", "showlegend": not i,
            "legendrank": len(labels), "hovertemplate": f"Overall{value}",
        })  # fmt: skip
        if observed is not None:
            dots = observed[(observed["panel"] == panel) & np.isfinite(observed["y"])]
            drawn.append({
                "x": dots["x"].tolist(), "y": dots["y"].tolist(), "mode": "markers", "showlegend": False, **_on(i),
                "marker": {"color": [keys[label][1] for label in dots["label"]], "size": 9},
                "text": [escaped(label) for label in dots["label"]],
                "hovertemplate": f"%{{text}}, raw: %{{y:{y.format}}}<extra></extra>",
            })  # fmt: skip
    legend = {"orientation": "v", "x": 1.01, "y": 0.5, "yanchor": "middle", "tracegroupgap": 0}
    layout = _panels(panels, x.layout() | {"nticks": 5, "tickangle": 0}, y.layout())
    return figure(behind + drawn, legend=legend, margin={"t": 8}, **layout)


def series_through_time(
    panels: Sequence[tuple[pd.DataFrame, Axis]], times: Sequence[str], highlight: str | None, dim: bool = True
) -> Figure:
    """A line for each series, broken where a season is missing. `dim` greys all but the highlighted one."""
    traces: list[Trace] = []
    place = {time: i for i, time in enumerate(times)}
    for i, (rows, axis) in enumerate(panels):
        names = list(rows["series"].unique())
        for j, name in enumerate(names):
            own = rows[rows["series"] == name]
            own = own.set_index(own["time"].map(place)).reindex(range(len(times)))
            reference, chosen = name == REFERENCE, highlight not in names or name == highlight
            shade = GREY if reference else colour(j) if chosen or not dim else FAINT
            shared = {"x": own.index.tolist(), "legendgroup": escaped(name), "name": escaped(name), **_on(i)}
            shared["text"] = [escaped(time) for time in times]
            hover = f"%{{fullData.name}} %{{text}}<br>%{{y:{axis.format}}}"
            if chosen and not reference:
                known = own.dropna(subset="expected")
                for _, run in known.groupby(known.index - np.arange(len(known))):
                    x = run.index.to_numpy() if len(run) > 1 else run.index[0] + np.array([-0.15, 0.15])
                    lower, upper = (np.resize(run[end].to_numpy(), len(x)) for end in ("lower", "upper"))
                    traces.append(band(x, lower, upper, shade, legendgroup=escaped(name), **_on(i)))
                traces.append({
                    **shared, "y": own["observed"].tolist(), "mode": "markers", "showlegend": False,
                    "marker": {"color": shade, "size": 7, "symbol": "circle-open"},
                    "hovertemplate": f"{hover} raw<extra></extra>",
                })  # fmt: skip
            traces.append({
                **shared, "y": own["expected"].tolist(), "mode": "lines+markers", "meta": "series",
                "line": {"color": shade, "width": 3.5 if chosen else 2, "dash": "dash" if reference else "solid"},
                "marker": {"size": 1 if reference and len(times) > 1 else 5},
                "showlegend": bool(name) and not i, "hovertemplate": f"{hover}<extra></extra>",
            })  # fmt: skip
    ticks = list(range(len(times)))[:: -max(-(-len(times) * len(panels) // 11), 1)]
    x = {"tickvals": ticks, "ticktext": [escaped(times[i]) for i in ticks], "range": [-0.5, len(times) - 0.5]}
    titles = [axis.title if len(panels) > 1 else "" for _, axis in panels]
    return figure(traces, **_panels(titles, x, panels[0][1].layout(titled=len(panels) == 1)))
