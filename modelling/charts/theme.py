"""One look for every chart.

The colours follow Okabe and Ito's palette for colour-blind viewers, in shades that show on both
white and near-black. Backgrounds are clear and text takes the colour of the page around it.
"""

import html
from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from modelling.charts.margins import roomy_margins

BLUE = "#1480C8"
VERMILION = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
AMBER = "#E09A00"
SKY = "#56B4E9"
GREY = "#7C8794"
PALETTE = (BLUE, VERMILION, GREEN, PINK, AMBER, SKY, "#8A6FD1", "#8F7A4F")

FAINT = "rgba(124,135,148,0.38)"
GRID = "rgba(124,135,148,0.16)"
CLEAR = "rgba(0,0,0,0)"
FONT = "'Source Sans', 'Source Sans Pro', system-ui, -apple-system, 'Segoe UI', sans-serif"

PLOT_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"format": "png", "filename": "formline-chart", "scale": 2},
}

Trace = dict[str, Any]
"""A Plotly trace as a plain dictionary. Without a "type" it is a scatter."""

_AXIS = {
    "gridcolor": GRID,
    "linecolor": FAINT,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10},
}
_AXES = {"xaxis": {**_AXIS, "showgrid": False, "showline": True}, "yaxis": {**_AXIS, "showline": False}}
_LAYOUT = {
    "height": 440,
    "font": {"family": FONT, "size": 15},
    "colorway": list(PALETTE),
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
    "margin": {"l": 10, "r": 20, "t": 30, "b": 10},
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    "modebar": {"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE},
    "hovermode": "closest",
    "hoverlabel": {"align": "left", "namelength": -1},
    # Streamlit hands Plotly a fresh copy of each chart that it has just drawn. Plotly would draw the copy all over
    # again if it had a template, or if nothing said that its data are the same.
    "template": "none",
    "datarevision": 0,
}


def figure(traces: Sequence[Trace], **layout: Any) -> Figure:
    """A themed figure. `layout` takes nested dictionaries, not Plotly's underscore shorthand."""
    data = [{"type": "scatter", **trace} for trace in traces]
    used = {f"{letter}axis{trace.get(f'{letter}axis', letter)[1:]}" for trace in data for letter in "xy"}
    axes = {name: _AXES[name[:5]] for name in sorted({*_AXES, *used, *layout}) if name[:5] in _AXES}
    layout = merged(_LAYOUT | axes, layout)
    layout["annotations"] = [{"showarrow": False, **note} for note in layout.get("annotations", ())]
    layout.setdefault("showlegend", has_legend(data))
    layout["margin"] = roomy_margins(layout)
    # Plotly's validation costs more than a fit does. The chart tests run it instead.
    return Figure({"data": data, "layout": layout}, _validate=False)


def has_legend(traces: Sequence[Trace]) -> bool:
    """Whether a trace asks for one, or several could be told apart by one."""
    listed = [trace for trace in traces if trace.get("showlegend", trace["type"] != "heatmap")]
    return len(listed) > 1 or any(trace.get("showlegend") for trace in listed)


def merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Plotly's nested options, with `own` laid over `defaults`."""
    both = defaults | own
    for name in defaults.keys() & own.keys():
        if isinstance(defaults[name], dict) and isinstance(own[name], dict):
            both[name] = merged(defaults[name], own[name])
    return both


def escaped(text: object) -> str:
    """Users' text as Plotly will show it letter for letter, in a label, a legend or a hover."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def wrapped(text: str, letters: int) -> str:
    """`escaped`, on lines of at most so many letters, so that a narrow chart neither clips it nor is squeezed by it."""
    return "<br>".join(escaped(line) for line in wrap(text, letters, break_long_words=False, break_on_hyphens=False))


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def translucent(shade: str, opacity: float = 0.14) -> str:
    """A "#RRGGBB" colour, seen through."""
    red, green, blue = bytes.fromhex(shade[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def band(x: ArrayLike, lower: ArrayLike, upper: ArrayLike, shade: str, **extra: Any) -> Trace:
    """A light interval behind a line."""
    return {
        "x": np.concatenate([x, np.asarray(x)[::-1]]).tolist(),
        "y": np.concatenate([upper, np.asarray(lower)[::-1]]).tolist(),
        "mode": "lines",
        "fill": "toself",
        "fillcolor": translucent(shade),
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
        **extra,
    }


def rule(at: float, axis: str = "y") -> dict[str, Any]:
    """A dotted reference line across a chart, for `shapes`: level at `at` on "y", "y2", "x" and so on."""
    own, other = axis[0], "x" if axis[0] == "y" else "y"
    return {
        "type": "line",
        **{f"{own}ref": axis, f"{own}0": at, f"{own}1": at, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1},
        "line": {"color": GREY, "width": 1, "dash": "dot"},
        "layer": "below",
    }
