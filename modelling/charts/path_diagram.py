"""A model's path diagram: predictors and random effects pointing at the response, inside a frame for each level."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plotly.graph_objects import Figure

from modelling.charts.theme import GREY, colour, escaped, figure, translucent

_MOST_PREDICTORS = 9
_ROW = 8.0  # the width of the innermost frame
_MARGIN = 1.7  # what each level adds to it


@dataclass(frozen=True)
class Frame:
    name: str
    effects: dict[str, str]  # each effect's symbol, and the predictor whose slope it changes, if any
    crossed: bool


def path_diagram(response: str, predictors: Sequence[str], row: str, frames: Sequence[Frame]) -> Figure:
    """`frames` run outwards from the rows. A crossed level's frame is dashed."""
    sloped = [slope for frame in frames for slope in frame.effects.values() if slope]
    names = list(dict.fromkeys([*sloped, *predictors]))
    if len(names) > _MOST_PREDICTORS:
        names = [*names[: _MOST_PREDICTORS - 1], f"{len(names) - _MOST_PREDICTORS + 1} more"]
    tall = max(len(names), 3, *(1.4 * len(frame.effects) for frame in frames))
    heights = {name: (len(names) - 1) / 2 - i for i, name in enumerate(names)}
    target = (_ROW - 1.4, -tall / 2 + 1)
    notes = [_arrow((2.2, y), target, GREY, 38) for y in heights.values()]
    notes += [_box(name, 1.4, y) for name, y in heights.items()] + [_box(response, *target)]
    shapes, dots = [], []
    for depth, frame in enumerate([Frame(row, {}, False), *frames]):
        shade = colour(depth - 1) if depth else GREY
        left, right, reach = -0.2 * depth, _ROW + _MARGIN * depth, tall / 2 + 0.3 + 0.75 * depth
        line = {"color": shade, "width": 1.5, "dash": "dash" if frame.crossed else "solid"}
        shapes.append(
            {
                "type": "rect",
                "x0": left,
                "x1": right,
                "y0": -reach - 0.5,
                "y1": tall / 2 + 0.25 * depth + 0.2,
                "line": line,
            }
        )
        corner = {"x": right, "y": -reach - 0.5, "xanchor": "right", "yanchor": "bottom", "font": {"color": shade}}
        notes.append({"text": f"<b>{escaped(frame.name)}</b>", **corner})
        for i, (symbol, slope) in enumerate(frame.effects.items()):
            at = (
                right - _MARGIN / 2,
                target[1] + 0.9 * (depth - 1) + (tall - 1.6 - 0.9 * (depth - 1)) * i / max(len(frame.effects) - 1, 1),
            )
            start = heights.get(slope, 0.0)
            on_arrow = (2.2 + 0.35 * (target[0] - 2.2), start + 0.35 * (target[1] - start))
            notes.append(_arrow(at, on_arrow if slope else target, shade, 2 if slope else 38, 18))
            dots.append({
                "x": [at[0]], "y": [at[1]], "mode": "markers+text", "text": [symbol], "hoverinfo": "skip",
                "marker": {"size": 34, "color": translucent(shade), "line": {"color": shade, "width": 2}},
            })  # fmt: skip
    depth = len(frames)
    x = {"visible": False, "fixedrange": True, "range": [-0.2 * depth - 0.1, _ROW + _MARGIN * depth + 0.1]}
    y = {"visible": False, "fixedrange": True, "range": [-tall / 2 - 0.9 - 0.75 * depth, tall / 2 + 0.3 + 0.25 * depth]}
    margin, height = dict.fromkeys("lrtb", 2), int(31 * (tall + 1.2 + depth))
    return figure(
        dots, shapes=shapes, annotations=notes, xaxis=x, yaxis=y, showlegend=False, margin=margin, height=height
    )


def _box(name: str, x: float, y: float) -> dict[str, Any]:
    text = escaped(name if len(name) <= 14 else f"{name[:13]}…")
    return {"text": text, "x": x, "y": y, "bordercolor": GREY, "borderpad": 2, "font": {"size": 14}}


def _arrow(
    start: tuple[float, float], end: tuple[float, float], shade: str, short: int, late: int = 8
) -> dict[str, Any]:
    """`short` and `late` are the pixels that it leaves clear at its head and its tail."""
    return {
        "text": "", "showarrow": True, "x": end[0], "y": end[1], "ax": start[0], "ay": start[1], "axref": "x",
        "ayref": "y", "arrowcolor": shade, "arrowwidth": 1.3, "arrowhead": 2, "standoff": short, "startstandoff": late,
    }  # fmt: skip
