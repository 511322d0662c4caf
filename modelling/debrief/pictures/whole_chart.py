"""A whole chart: its panels, margins that hold all their labels, and the legend."""

from collections import defaultdict
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from modelling.charts.theme import has_legend
from modelling.debrief.pictures.axis_labels import AxisLabels
from modelling.debrief.pictures.blocks import Bars, Heatmap
from modelling.debrief.pictures.overlays import Annotation, Shape
from modelling.debrief.pictures.plot import Plot, formatted
from modelling.debrief.pictures.scales import Reach, Scale
from modelling.debrief.pictures.svg import FONTS, Box, Text, element, rectangle
from modelling.debrief.pictures.traces import Marks, Scatter

_KINDS: dict[str, type[Marks]] = {"scatter": Scatter, "scattergl": Scatter, "bar": Bars, "heatmap": Heatmap}
_EDGE = 6  # pixels left clear around everything
_PANEL_WIDTH = 120  # the least for each of several panels side by side
_SWATCH = 32
_MOST_LABELS = 100


class Drawing:
    def __init__(self, plot: Plot, width: int, height: int | None) -> None:
        self.plot = plot
        self.scales = self._scales()
        columns = {tuple(scale.options.get("domain", (0, 1))) for scale in self.scales.values() if not scale.upright}
        self.width = max(width, _PANEL_WIDTH * (len(columns) + 1))
        self.height = float(height or plot.layout.get("height", 440))
        self.marks = self._marks()
        self.frames = self.scales | {f"{letter} paper": Scale(letter, {}, []) for letter in "xy"}
        self.shapes = [Shape(options, self.frames) for options in plot.layout.get("shapes", [])]
        self.notes = [Annotation(note, self.frames, plot.font_size, 0.8 * self.width) for note in plot.annotations]
        self.legend, self.legend_height = self._legend()
        if height is None:
            self.height += max(self.legend_height - 30, 0)
        self.axes: list[AxisLabels] = []
        self._lay_out()

    def svg(self, ink: str) -> str:
        layers = [shape.svg() for shape in self.shapes if shape.options.get("layer") == "below"]
        layers += [axis.grid_svg() for axis in self.axes]
        for panel in dict.fromkeys((marks.across, marks.up) for marks in self.marks):
            own = [marks for marks in self.marks if (marks.across, marks.up) == panel]
            # A panel's marks are clipped together, since each clip is slow to turn into pixels.
            for clip, run in groupby(own, key=lambda marks: marks.trace.get("cliponaxis", True)):
                content = "".join(marks.svg() for marks in run)
                layers.append(_clipped(content, *panel) if clip else content)
        layers += [shape.svg() for shape in self.shapes if shape.options.get("layer") != "below"]
        layers += [text.svg(x, y) for text, x, y in self._point_labels()]
        layers += [axis.svg() for axis in self.axes] + [note.svg() for note in self.notes if note.shown]
        size = {"width": self.width, "height": round(self.height), "viewBox": f"0 0 {self.width} {round(self.height)}"}
        style = {"font_family": FONTS, "color": ink}
        return element("svg", "".join([*layers, self.legend]), xmlns="http://www.w3.org/2000/svg", **size, **style)

    @cached_property
    def collisions(self) -> int:
        """How many pairs of labels are printed over each other. A crowd of them is past helping, and counts as none."""
        boxes = np.array(self._label_boxes()).reshape(-1, 4)
        if len(boxes) > _MOST_LABELS:
            return 0
        # A box is taller than its letters, so only the middle of each is tested.
        middles, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2 * [0.95, 0.65]
        overlaps = (np.abs(middles[:, None] - middles) < halves[:, None] + halves).all(axis=2)
        return int(np.triu(overlaps, 1).sum())

    def _scales(self) -> dict[str, Scale]:
        """Axes that match share their categories, as they later share their range."""
        names = dict.fromkeys(["x", "y", *(trace[f"{letter}axis"] for trace in self.plot.traces for letter in "xy")])
        options = {name: self.plot.axis(name) for name in names}
        values: dict[str, list[Any]] = defaultdict(list)
        for trace in self.plot.traces:
            for letter in "xy":
                name = trace[f"{letter}axis"]
                values[str(options[name].get("matches", name))] += trace.get(letter, [])
        return {name: Scale(name, own, values[str(own.get("matches", name))]) for name, own in options.items()}

    def _marks(self) -> list[Marks]:
        """Bars lie under lines and dots, whatever the order of the traces."""
        made = [
            _KINDS[trace["type"]](trace, self.scales[trace["xaxis"]], self.scales[trace["yaxis"]], self.plot.font_size)
            for trace in self.plot.traces
        ]
        for panel in {(marks.across, marks.up) for marks in made}:
            own = [marks for marks in made if (marks.across, marks.up) == panel]
            if bars := [marks for marks in own if isinstance(marks, Bars)]:
                Bars.arrange(bars, self.plot.layout)
            lines = [marks for marks in own if isinstance(marks, Scatter)]
            for group in {line.trace.get("stackgroup") for line in lines}:
                for lower, upper in pairwise(line for line in lines if line.trace.get("stackgroup") == group):
                    upper.stand_on(lower)
        return sorted(made, key=lambda marks: (marks.trace.get("zorder", 0), isinstance(marks, Scatter)))

    def _lay_out(self) -> None:
        """Start from the barest margins, and widen them until nothing hangs over the picture's edges."""
        reaches: dict[str, list[Reach]] = defaultdict(list)
        parts: list[Marks | Shape | Annotation] = [*self.marks, *self.shapes, *self.notes]
        for part in parts:
            for scale, reach in part.reaches():
                reaches[scale.options.get("matches", scale.name)].append(reach)
        inside = np.array([_EDGE, _EDGE + self.legend_height, self.width - _EDGE, self.height - _EDGE], dtype=float)
        most = np.array([0.5 * self.width, 0.3 * self.height, 0.35 * self.width, 0.4 * self.height])
        inwards, margins = np.array([1, 1, -1, -1]), np.zeros(4)
        for _ in range(5):
            self._place_axes(inside + inwards * margins, reaches)
            boxes = np.array([box for axis in self.axes for box in axis.boxes] + self._label_boxes())
            overhang = (inwards * (inside - boxes)).max(axis=0).clip(0)
            if overhang.max() < _EDGE / 2:
                break
            margins = np.minimum(margins + overhang, most)

    def _place_axes(self, area: np.ndarray, reaches: dict[str, list[Reach]]) -> None:
        left, top, right, bottom = area.tolist()
        for scale in self.frames.values():
            start, end = (bottom, top) if scale.upright else (left, right)
            domain = self.scales.get(scale.options.get("overlaying", ""), scale).options.get("domain", (0, 1))
            scale.start, scale.end = (start + share * (end - start) for share in domain)
        for name, scale in self.scales.items():
            scale.fit(reaches[name])
        for scale in self.scales.values():
            if leader := self.scales.get(scale.options.get("matches", "")):
                scale.low, scale.high = leader.low, leader.high
        self.axes = [
            AxisLabels(scale, self._anchor(scale), self.plot.font_size, self.width) for scale in self.scales.values()
        ]

    def _anchor(self, scale: Scale) -> Scale:
        """The axis at whose end it stands."""
        partners = [
            marks.across if scale.upright else marks.up for marks in self.marks if scale in (marks.across, marks.up)
        ]
        return (
            self.scales.get(scale.options.get("anchor", ""))
            or [*partners, self.scales["x" if scale.upright else "y"]][0]
        )

    def _label_boxes(self) -> list[Box]:
        boxes = [note.box for note in self.notes if note.shown and note.text.markup]
        for text, x, y in self._point_labels():
            boxes.append((x - text.width / 2, y - text.height / 2, x + text.width / 2, y + text.height / 2))
        return boxes

    def _point_labels(self) -> list[tuple[Text, float, float]]:
        return [label for marks in self.marks for label in marks.labels() if label[0].markup]

    def _legend(self) -> tuple[str, float]:
        """In rows along the top, and its height. A heatmap's colour bar is three of its colours."""
        shown = [marks for marks in self.marks if marks.trace.get("showlegend", not isinstance(marks, Heatmap))]
        if not self.plot.layout.get("showlegend", has_legend(self.plot.traces)):
            shown = []
        shown.sort(key=lambda marks: (marks.trace.get("legendrank", 1000), marks.trace["number"]))
        entries = [(marks.trace["name"], marks.swatch(0, 0)) for marks in shown if marks.trace.get("name")]
        for marks in self.marks:
            if isinstance(marks, Heatmap) and marks.trace.get("showscale", True):
                pattern = marks.trace.get("colorbar", {}).get("tickformat", ".3r")
                for value in np.linspace(*marks.limits, 3):
                    entries.append((formatted(value, pattern), rectangle(6, -7, 20, 7, fill=marks.shade(value))))
        row = 1.5 * self.plot.font_size
        x, y, drawn = float(_EDGE), _EDGE + row / 2, []
        for name, swatch in entries:
            text = Text(str(name), self.plot.font_size).shrunk(self.width - 2 * _SWATCH)
            if x > _EDGE and x + _SWATCH + text.width > self.width:
                x, y = _EDGE, y + row
            drawn.append(element("g", swatch + text.svg(_SWATCH, 0, "start"), transform=f"translate({x:.1f} {y:.1f})"))
            x += _SWATCH + text.width + 18
        return "".join(drawn), y + row / 2 if entries else 0


def _clipped(content: str, x: Scale, y: Scale) -> str:
    """An inner picture shows nothing beyond its own edges."""
    left, top = min(x.start, x.end), min(y.start, y.end)
    window = f"{left:.2f} {top:.2f} {x.length:.2f} {y.length:.2f}"
    return element("svg", content, x=left, y=top, width=x.length, height=y.length, viewBox=window)
