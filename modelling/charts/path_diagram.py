"""A model's path diagram: predictors and random effects pointing at the response, inside a frame for each level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from modelling.charts.theme import GREY, Trace, colour, escaped, figure, translucent
from modelling.wording.phrases import shortened

_MOST_PREDICTORS = 9
_ROW = 8.0  # the width of the innermost frame
_MARGIN = 1.7  # what each level adds to it
_TAIL = 2.6  # where the predictors' arrows begin

Point = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    name: str
    effects: dict[str, str]  # each effect's symbol, and the predictor whose slope it changes, if any
    crossed: bool


def path_diagram(response: str, predictors: Mapping[str, str], row: str, frames: Sequence[Frame]) -> Figure:
    """`predictors` gives the text of each one's box. `frames` run outwards from the rows; a crossed one is dashed."""
    sloped = [slope for frame in frames for slope in frame.effects.values() if slope]
    names = list(dict.fromkeys([*sloped, *predictors]))
    if len(names) > _MOST_PREDICTORS:
        names = [*names[: _MOST_PREDICTORS - 1], f"{len(names) - _MOST_PREDICTORS + 1} more"]
    tall = max(len(names), 3, 1.6 * len(frames), *(1.4 * len(frame.effects) for frame in frames))

    # The predictors stand in a column on the left, and point at the response at the bottom right.
    tails = {name: (_TAIL, (len(names) - 1) / 2 - i) for i, name in enumerate(names)}
    target = (_ROW - 1.4, -tall / 2 + 1)
    notes = [_arrow(tail, target, GREY, short=38) for tail in tails.values()]
    notes += [_box(predictors.get(name, name), x=1.5, y=tail[1]) for name, tail in tails.items()]
    notes.append(_box(response, x=target[0], y=target[1]))

    shapes, circles = [], []
    for depth, frame in enumerate([Frame(name=row, effects={}, crossed=False), *frames]):
        shade, edges = colour(depth - 1) if depth else GREY, _edges(depth, tall)
        line = {"color": shade, "width": 1.5, "dash": "dash" if frame.crossed else "solid"}
        shapes.append({"type": "rect", **edges, "line": line})
        corner = {"x": edges["x1"], "y": edges["y0"], "xanchor": "right", "yanchor": "bottom"}
        notes.append({"text": f"<b>{escaped(frame.name)}</b>", "font": {"color": shade}, **corner})

        # A level's circles climb its right margin, each level starting higher so that their arrows do not meet.
        lowest = target[1] + 1.6 * (depth - 1)
        heights = np.linspace(lowest, max(tall / 2 - 0.6, lowest), len(frame.effects))
        for (symbol, slope), height in zip(frame.effects.items(), heights.tolist(), strict=True):
            centre = (edges["x1"] - _MARGIN / 2, height)
            circles.append(_circle(symbol, centre, shade))
            if slope:
                x, y = tails.get(slope, (_TAIL, 0.0))
                on_arrow = (x + 0.35 * (target[0] - x), y + 0.35 * (target[1] - y))
                notes.append(_arrow(centre, on_arrow, shade, short=2, late=18))
            else:
                notes.append(_arrow(centre, target, shade, short=38, late=18))

    outer = _edges(len(frames), tall)
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        circles,
        shapes=shapes,
        annotations=notes,
        xaxis={**hidden, "range": [outer["x0"] - 0.1, outer["x1"] + 0.1]},
        yaxis={**hidden, "range": [outer["y0"] - 0.1, outer["y1"] + 0.1]},
        showlegend=False,
        margin=dict.fromkeys("lrtb", 2),
        height=int(31 * (tall + 1.2 + len(frames))),
    )


def _edges(depth: int, tall: float) -> dict[str, float]:
    """Each frame leaves room round the one inside it: on the right for circles, and below for its name."""
    return {
        "x0": -0.2 * depth,
        "x1": _ROW + _MARGIN * depth,
        "y0": -tall / 2 - 0.8 - 0.75 * depth,
        "y1": tall / 2 + 0.2 + 0.25 * depth,
    }


def _circle(symbol: str, centre: Point, shade: str) -> Trace:
    return {
        "x": [centre[0]],
        "y": [centre[1]],
        "mode": "markers+text",
        "text": [symbol],
        "hoverinfo": "skip",
        "marker": {"size": 34, "color": translucent(shade), "line": {"color": shade, "width": 2}},
    }


def _box(name: str, x: float, y: float) -> dict[str, Any]:
    text = escaped(shortened(name, longest=14))
    return {"text": text, "x": x, "y": y, "bordercolor": GREY, "borderpad": 2, "font": {"size": 14}}


def _arrow(start: Point, end: Point, shade: str, *, short: int, late: int = 8) -> dict[str, Any]:
    """`short` and `late` are the pixels that it leaves clear at its head and its tail."""
    return {
        "text": "",
        "showarrow": True,
        "x": end[0],
        "y": end[1],
        "ax": start[0],
        "ay": start[1],
        "axref": "x",
        "ayref": "y",
        "arrowcolor": shade,
        "arrowwidth": 1.3,
        "arrowhead": 2,
        "standoff": short,
        "startstandoff": late,
    }
