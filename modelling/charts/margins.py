"""Margins that hold a chart's labels from the start.

Plotly widens a margin that proves too narrow, but only by drawing the whole chart again. So an estimate that falls
short costs time, and never clips a label.
"""

import re
from html import unescape
from math import cos, radians, sin
from typing import Any

from modelling.charts.lettering import APP_FONT, LINE_HEIGHT, letters_wide

Options = dict[str, Any]

_SIDES = {"left": "l", "right": "r", "top": "t", "bottom": "b"}
_A_NUMBER = "−0.25"  # stands for the ticks that Plotly will choose
_TITLE_SIZE = 1.2  # of the chart's font
_GAPS = 18  # pixels beside an axis's labels
_LEGEND_ROW = 3.1  # font sizes
_TAG = re.compile(r"</?[a-z][^>]*>")


def roomy_margins(layout: Options) -> dict[str, float]:
    """The layout's margins, widened for its axes and a legend above them."""
    margins, font_size = dict(layout["margin"]), layout["font"]["size"]
    for name, axis in layout.items():
        if name[1:5] == "axis" and axis.get("visible", True):
            upright = name[0] == "y"
            side = _SIDES[axis.get("side", "left" if upright else "bottom")]
            depth = _ticks_depth(axis, upright=upright, font_size=font_size) + _title_depth(axis, font_size=font_size)
            margins[side] = max(margins[side], round(depth))
    if layout["showlegend"]:
        above = (layout["legend"]["y"] - 1) * (layout["height"] - margins["t"] - margins["b"])
        margins["t"] = max(margins["t"], round(above + _LEGEND_ROW * font_size))
    return margins


def _ticks_depth(axis: Options, upright: bool, font_size: float) -> float:
    """From the panel's edge to the far side of the tick labels."""
    if not axis.get("showticklabels", True):
        return 0.0
    size = axis.get("tickfont", {}).get("size", font_size)
    texts = axis.get("ticktext") or axis.get("categoryarray") or [_A_NUMBER + axis.get("ticksuffix", "")]
    labels = [str(text).split("<br>") for text in texts]
    width = max(letters_wide(unescape(_TAG.sub("", line)), bold="<b>" in line) for lines in labels for line in lines)
    across, down = APP_FONT * width, LINE_HEIGHT * max(map(len, labels))
    # A label that is turned sticks out by part of its width and part of its height.
    angle = radians(90 if upright else abs(axis.get("tickangle", 0)))
    return float(_GAPS + axis.get("ticklabelstandoff", 0) + size * (across * sin(angle) + down * cos(angle)))


def _title_depth(axis: Options, font_size: float) -> float:
    title = axis["title"]
    if not title.get("text"):
        return 0.0
    size = title.get("font", {}).get("size", _TITLE_SIZE * font_size)
    return float(size * LINE_HEIGHT * (1 + title["text"].count("<br>")))
