"""The curve of each competitor's chance through a race."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.numerics import Floats
from modelling.wording import figures
from modelling.wording.phrases import shortened

_HEIGHT = 510
_LONGEST_NAME = 18
_MANY_POINTS = 12
_AT_THE_LEFT = {"xanchor": "right", "xshift": -16, "align": "right"}
_PERCENT_AXIS = {
    "range": [-0.04, 1.17],
    "tickvals": [0, 0.25, 0.5, 0.75, 1],
    "tickformat": ".0%",
    "fixedrange": True,
    "ticklabelstandoff": 6,
}


@dataclass(frozen=True, eq=False)
class Course:
    """The points of a race, the last being the finish, and the share of the distance at each."""

    points: Sequence[str]
    covered: Floats

    @cached_property
    def labels(self) -> list[str]:
        return [theme.escaped(point) for point in self.points]

    def spaced(self, wanted: Sequence[int], apart: float) -> list[int]:
        """Of the points `wanted`, most wanted first, those `apart` by a share that suits a narrow screen."""
        kept: list[int] = []
        for point in wanted:
            if all(abs(self.covered[point] - self.covered[other]) >= apart for other in kept):
                kept.append(point)
        return sorted(kept)

    @property
    def ticks(self) -> list[int]:
        last = len(self.points) - 1
        step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, 1_000) if last / step <= 7)
        return self.spaced([0, last, *range(step, last, step)], apart=0.11)


@dataclass(frozen=True, eq=False)
class Line:
    """One competitor at each point. The last chance is the result."""

    name: str
    chance: Floats
    gap: Floats


def curve(
    course: Course,
    lines: Sequence[Line],
    *,
    band: tuple[Floats, Floats],
    lead: Floats | None,
    turn: tuple[int, int] | None,
    labelled: Sequence[int],
    title: str,
) -> Figure:
    """The chances in one race, with the first of `lines` to the fore and the gaps beneath.

    `lead` is that competitor's seconds ahead of the best of the others, where the gaps are times. `turn` is the
    stretch to shade, and `labelled` the points at which to write their chance if there is room.
    """
    own, with_gaps = lines[0], any(np.isfinite(line.gap[1:]).any() for line in lines)
    known = np.isfinite(band[0][:-1])
    traces = [theme.band(course.covered[:-1][known], band[0][:-1][known], band[1][:-1][known], theme.BLUE)]
    for i, line in reversed(list(enumerate(lines))):
        traces += _chance_traces(course, line.chance, line.name, theme.colour(i), bold=i == 0)
        if with_gaps:
            traces.append(_gap_trace(course, line, theme.colour(i), bold=i == 0))

    starters = [(i, line) for i, line in enumerate(lines) if np.isfinite(line.chance[0])]
    names = [_name_lines(line.name, room=len(lines) <= 3) for line in lines]
    heights = _spread(
        np.array([line.chance[0] for _, line in starters]), (0.092 if with_gaps else 0.06) * max(map(len, names))
    )
    notes = [
        _name(
            [*names[i][:-1], f"{names[i][-1]}  {figures.percent(line.chance[0])}"], height, theme.colour(i), bold=i == 0
        )
        for (i, line), height in zip(starters, heights, strict=True)
    ]
    last = len(course.points) - 1
    inner = [point for point in (*reversed(turn or ()), *reversed(labelled)) if course.covered[point] < 0.93 and point]
    notes += _values(course, own.chance, course.spaced(inner, apart=0.19 if last <= 5 else 0.24))
    shapes = [theme.rule(0.5)]
    if turn:
        left, right = course.covered[list(turn)].tolist()
        box = {"x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, "layer": "below"}
        shapes.append({"type": "rect", "fillcolor": theme.translucent(theme.GREY, 0.11), **box})
        before, after = (figures.percent(own.chance[point]) for point in turn)
        at = {"x": float(np.clip((left + right) / 2, 0.25, 0.75)), "y": 1, "yref": "paper", "yanchor": "bottom"}
        swing = theme.escaped(f"{before} to {after}")
        notes.append({"text": f"Turning point: <b>{swing}</b>", "font": {"size": 19}, **at})

    axis_title = {"text": theme.escaped(title), "font": {"size": 17 if len(title) < 32 else 14}}
    layout: dict[str, Any] = {"yaxis": {**_PERCENT_AXIS, "side": "right", "title": axis_title}}
    if with_gaps:
        layout["yaxis"]["domain"] = [0.32, 1]
        layout["yaxis2"] = {
            "domain": [0, 0.3],
            "side": "right",
            "fixedrange": True,
            "nticks": 4,
            "ticklabelstandoff": 6,
        }
        at = {"x": 0, "y": 0.115, "yref": "paper", "xanchor": "right", "xshift": -14, "align": "right"}
        notes.append({"text": "Gap" if lead is None else "Behind<br>the leader", **at})
        if lead is not None:
            layout["yaxis2"] |= _gap_axis(lines)
            notes += _gap_values(course, lead, course.spaced([last, *inner], apart=0.24))
    # Wide enough for the broadest system font, which an exported debrief may be shown in.
    widths = [max(sum(16 if letter.isupper() else 12 for letter in part) for part in name) for name in names]
    margin = round(92 + max([widths[0], *(0.85 * width for width in widths[1:])]))
    return _course_figure(
        course, traces, margin, "y2" if with_gaps else "y", annotations=notes, shapes=shapes, **layout
    )


def overlay(
    course: Course, lines: Mapping[str, Floats], bold: str, title: str, labelled: Sequence[int] | None = None
) -> Figure:
    """Several versions of one competitor's curve, with the one called `bold` to the fore."""
    others = [name for name in lines if name != bold]
    shades = {**dict(zip(others, (theme.GREY, theme.VERMILION, theme.GREEN), strict=False)), bold: theme.BLUE}
    traces = []
    for name, shade in shades.items():
        solid, run_in = _chance_traces(course, lines[name], name, shade, bold=name == bold)
        traces += [{**solid, "showlegend": True}, run_in]
    last = len(course.points) - 1
    wanted = [point for point in reversed(labelled or range(last)) if 0 < point < last]
    return _course_figure(
        course,
        traces,
        10,
        "y",
        yaxis={**_PERCENT_AXIS, "title": {"text": theme.escaped(title)}},
        annotations=_values(course, lines[bold], course.spaced(wanted, apart=0.1)),
        shapes=[theme.rule(0.5)],
        height=440,
    )


def _course_figure(course: Course, traces: list[theme.Trace], left: int, anchor: str, **layout: Any) -> Figure:
    names = [course.labels[point].replace(" m to go", "<br>to go") for point in course.ticks]
    axis = {
        "tickvals": course.covered[course.ticks].tolist(),
        "ticktext": names,
        "tickfont": {"size": 14},
        "tickangle": 0,
        "range": [-0.02, 1.03],
        "anchor": anchor,
        "showgrid": True,
        "fixedrange": True,
    }
    frame = {"height": _HEIGHT, "font": {"size": 17}, "margin": {"l": left, "r": 20, "t": 34, "b": 10}}
    return theme.figure(traces, xaxis=axis, **{**frame, **layout})


def _chance_traces(course: Course, chance: Floats, name: str, shade: str, bold: bool) -> list[theme.Trace]:
    """A solid line through the marks, and a dotted one to the result, which is no forecast."""
    common = {"name": theme.escaped(name), "showlegend": False, "mode": "lines+markers", "opacity": 1 if bold else 0.8}
    solid = {
        "x": course.covered[:-1].tolist(),
        "y": chance[:-1].tolist(),
        "meta": "chance",
        "line": {"color": shade, "width": 6 if bold else 2.5},
        "marker": {"size": 15 if bold else 7},
        "hovertext": course.labels[:-1],
        "hovertemplate": "<b>%{fullData.name}</b><br>%{hovertext}: %{y:.1%}<extra></extra>",
    }
    if len(course.points) > _MANY_POINTS:
        solid |= {"mode": "lines", "line": {"color": shade, "width": 4.5 if bold else 2}}
    got_it = chance[-1] > 0
    run_in = {
        "x": course.covered[-2:].tolist(),
        "y": chance[-2:].tolist(),
        "meta": "result",
        "hoverinfo": "skip",
        "line": {"color": shade, "width": 4 if bold else 2, "dash": "dot"},
        "marker": {
            "size": [0, 24 if got_it else 7],
            "symbol": "star" if got_it else "circle",
            "opacity": 1,
            "line": {"width": 0},
        },
    }
    return [{**common, **solid}, {**common, **run_in}]


def _gap_trace(course: Course, line: Line, shade: str, bold: bool) -> theme.Trace:
    name = theme.escaped(line.name)
    return {
        "x": course.covered.tolist(),
        "y": line.gap.tolist(),
        "yaxis": "y2",
        "mode": "lines" if len(course.points) > _MANY_POINTS else "lines+markers",
        "name": name,
        "meta": "gap",
        "showlegend": False,
        "opacity": 1 if bold else 0.8,
        "connectgaps": True,
        "line": {"color": shade, "width": 4 if bold else 2},
        "marker": {"size": 9 if bold else 5},
        "hovertext": course.labels,
        "hovertemplate": "<b>%{fullData.name}</b><br>Gap at %{hovertext}: %{y:.2f}<extra></extra>",
    }


def _gap_axis(lines: Sequence[Line]) -> dict[str, Any]:
    """Downwards from the leader, far enough for those who were in the contest. The others run off the foot."""
    gaps = np.nan_to_num([line.gap for line in lines])
    # In a long race, one lap's gap may be a stoppage's.
    worst = gaps.max(axis=1) if gaps.shape[1] <= _MANY_POINTS else np.quantile(gaps, 0.95, axis=1)
    peak = np.nan_to_num([line.chance for line in lines]).max(axis=1)
    reach = max(*worst[peak >= min(0.15, np.sort(peak)[-2:][0])], worst[0], 0.1)
    step = next(step for step in np.outer(10.0 ** np.arange(-2, 6), [1, 2, 5]).ravel() if reach / step < 2.5)
    return {"range": [1.15 * reach, -0.85 * reach], "ticksuffix": " s", "tickvals": (step * np.arange(3)).tolist()}


def _gap_values(course: Course, lead: Floats, points: Sequence[int]) -> list[dict[str, Any]]:
    """The competitor's lead or deficit."""
    notes = []
    for point in points:
        if np.isfinite(ahead := lead[point]):
            size = f"{abs(ahead):.{2 if abs(ahead) < 10 else 1}f} s"
            text = f"{size}<br>{'up' if ahead > 0 else 'down'}" if abs(ahead) >= 0.005 else "level"
            at = {"x": float(course.covered[point]), "y": 0, "yref": "y2", "yanchor": "bottom", "yshift": 2}
            notes.append({"text": text, "font": {"color": theme.BLUE, "size": 14, "weight": 600}, **at})
    return notes


def _values(course: Course, chance: Floats, points: Sequence[int]) -> list[dict[str, Any]]:
    """On solid tags, so that they can be read over other lines."""
    tag = {"font": {"color": "white", "size": 20, "weight": 700}, "bgcolor": theme.BLUE, "borderpad": 2, "yshift": 27}
    return [
        {
            "text": f" {theme.escaped(figures.percent(chance[point]))} ",
            "x": float(course.covered[point]),
            "y": float(chance[point]),
            **tag,
        }
        for point in points
        if chance[point] > 0
    ]


def _name(parts: list[str], height: float, shade: str, bold: bool) -> dict[str, Any]:
    font = {"color": shade, "size": 21 if bold else 17, "weight": 700 if bold else 600}
    return {"text": "<br>".join(map(theme.escaped, parts)), "x": 0, "y": float(height), "font": font, **_AT_THE_LEFT}


def _spread(heights: Floats, apart: float) -> Floats:
    """The nearest heights, from 0 to 1, that keep labels `apart`."""
    order = np.argsort(heights, kind="stable")
    steps = apart * np.arange(len(order))
    slack = heights[order] - steps
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return (level.clip(0, 1 - steps.max(initial=0)) + steps)[np.argsort(order)]


def _name_lines(name: str, room: bool) -> list[str]:
    """On two lines where there is `room`, which leaves a narrow screen more width for the chart."""
    first, _, last = name.rpartition(" ")
    lines = [first, last] if room and first and len(name) > 9 else [name]
    return [shortened(line, _LONGEST_NAME) for line in lines]
