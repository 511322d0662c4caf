"""Bar charts of what moved a chance, and of split times."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import row_axis
from modelling.wording import figures

Step = tuple[str, float, Sequence[tuple[str, float]]]
"""A point in the race, the chance there, and the named parts of the swing that led to it."""


def waterfall(steps: Sequence[Step], title: str) -> Figure:
    """Each part moves the chance on from where the last one left it, so they can be seen to add up."""
    labels: list[str] = []
    bars: list[tuple[int, float, float]] = []
    stops, notes, shades = [], [], []
    for point, chance, parts in steps:
        at = chance - sum(part for _, part in parts)
        for label, part in _within_bounds(at, parts):
            if abs(part) >= 0.0005:
                start, end = np.clip([at, at + part], 0, 1)
                bars.append((len(labels), start, end - start))
                shades.append(theme.BLUE if part > 0 else theme.VERMILION)
                notes.append(_note(figures.signed(100 * part, 1), max(start, end), len(labels)))
                labels.append(theme.escaped(label))
            at += part
        stops.append((chance, len(labels)))
        notes.append(_note(f" <b>{theme.escaped(figures.percent(chance))}</b>", chance, len(labels), font={"size": 19}))
        labels.append(f"<b>{theme.escaped(point)}</b>")
    rows, bases, moves = np.reshape(bars, (-1, 3)).T.tolist()
    x, y = zip(*stops, strict=True)
    dots = {"x": x, "y": y, "mode": "markers", "marker": {"size": 14, "color": theme.GREY}, "hoverinfo": "skip"}
    strip = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "fillcolor": theme.translucent(theme.GREY, 0.1)}
    shapes = [{**strip, "y0": row - 0.5, "y1": row + 0.5, "line": {"width": 0}, "layer": "below"} for row in y]
    axis = {"range": [-0.02, 1.12], "tickvals": [0, 0.25, 0.5, 0.75, 1], "tickformat": ".0%", "showgrid": True}
    traces = [{**_bars(moves, shades), "y": rows, "base": bases}, dots]
    return _figure(traces, labels, {**axis, "title": {"text": theme.escaped(title)}}, notes, shapes, row_height=27)


def _within_bounds(chance: float, parts: Sequence[tuple[str, float]]) -> Iterator[tuple[str, float]]:
    """The parts in their order, except that one waits its turn while it would take the chance past 0 or 1."""
    waiting = list(parts)
    while waiting:
        overshoots = [max(abs(chance + part - 0.5), 0.5) for _, part in waiting]
        label, part = waiting.pop(int(np.argmin(overshoots)))
        chance += part
        yield label, part


def signed_bars(
    labels: Sequence[str], values: ArrayLike, title: str, errors: ArrayLike = (), sizes: bool = False, decimals: int = 1
) -> Figure:
    """Gains to the right and losses to the left, from the top down. `sizes` have no sign."""
    lengths, margins = np.asarray(values, dtype=float), np.asarray(errors, dtype=float)
    whiskers = {"array": margins.tolist(), "color": theme.GREY, "width": 0, "visible": bool(len(margins))}
    if not len(margins):
        margins = np.zeros(len(lengths))
    tips, notes = lengths + np.where(lengths < 0, -margins, margins), []
    for row, (length, tip) in enumerate(zip(lengths, tips, strict=True)):
        text = f"{length:.{decimals}f}" if sizes else figures.signed(length, decimals)
        notes.append(_note(f"<b>{text}</b>", tip, row, xanchor="right" if length < 0 else "left"))
    reach = 1.6 * max(np.abs(tips).max(initial=0), 10.0**-decimals)
    axis = {
        "range": [-reach if (lengths - margins < 0).any() else 0, reach],
        "title": {"text": theme.wrapped(title, 44)},
    }
    shades = [theme.BLUE if length >= 0 else theme.VERMILION for length in lengths]
    trace = {**_bars(lengths.tolist(), shades), "error_x": whiskers}
    names = [theme.wrapped(label, 24) for label in labels]
    row_height = 48 if any("<br>" in name for name in names) else 38
    return _figure([trace], names, axis, notes, [theme.rule(0, "x")], row_height=row_height)


def split_bars(names: Sequence[str], seconds: Sequence[float], chosen: str, title: str) -> Figure:
    """The field's times over one stretch, with the `chosen` competitor's in colour."""
    trace = _bars(seconds, [theme.BLUE if name == chosen else theme.FAINT for name in names])
    notes = [_note(f"+{behind:.2f} s" if behind else "fastest", behind, row) for row, behind in enumerate(seconds)]
    labels = [f"<b>{theme.escaped(name)}</b>" if name == chosen else theme.escaped(name) for name in names]
    axis = {"range": [0, 1.2 * max(*seconds, 0.01)], "title": {"text": theme.escaped(title)}}
    return _figure([trace], labels, axis, notes, [])


def _bars(lengths: Sequence[float], shades: list[str]) -> theme.Trace:
    place = {"x": list(lengths), "y": list(range(len(lengths))), "width": 0.64}
    return {"type": "bar", "orientation": "h", "hoverinfo": "skip", "marker": {"color": shades}, **place}


def _note(text: str, x: float, row: int, **more: Any) -> dict[str, Any]:
    return {"text": f" {text} ", "x": float(x), "y": row, "xanchor": "left", **more}


def _figure(traces: list, labels: list[str], axis: dict, notes: list, shapes: list, row_height: int = 38) -> Figure:
    """The `labels` are escaped already, since some are bold."""
    return theme.figure(
        traces,
        xaxis={**axis, "fixedrange": True},
        yaxis=row_axis(labels) | {"ticktext": labels, "fixedrange": True},
        annotations=notes,
        shapes=shapes,
        showlegend=False,
        font={"size": 17},
        margin={"t": 8},
        height=max(80 + row_height * len(labels), 260),
    )
