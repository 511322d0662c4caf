"""Bars and heatmaps: the marks that are rectangles."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from modelling.debrief.pictures.colours import colour_scale, readable_on
from modelling.debrief.pictures.plot import Options, at, label_of
from modelling.debrief.pictures.scales import Reach, Scale
from modelling.debrief.pictures.svg import INK, Text, element, rectangle, stroke
from modelling.debrief.pictures.traces import Marks
from modelling.numerics import Floats


class Bars(Marks):
    """A bar stands at a `place` on one axis, and runs from its `base` to its `tip` on the other."""

    def __init__(self, trace: Options, x: Scale, y: Scale, font_size: float) -> None:
        super().__init__(trace, x, y, font_size)
        self.lying = trace.get("orientation") == "h"
        across, up = self._coordinates()
        self.beside, self.along = (y, x) if self.lying else (x, y)
        self.place, self.size = (up, across) if self.lying else (across, up)
        self.base = np.array([at(trace.get("base"), index, 0) for index in range(len(self.size))], dtype=float)
        self.thickness = np.ones(len(self.size))
        self.centre, self.pitch = self.place, 1.0  # of the group that it stands in, and from one group to the next

    @staticmethod
    def arrange(bars: list["Bars"], layout: Options) -> None:
        """Give the bars of one panel their widths, and stack them or set them side by side."""
        places = np.unique(np.concatenate([own.place[np.isfinite(own.place)] for own in bars]))
        pitch = min(np.diff(places), default=1)
        slot = (1 - layout.get("bargap", 0.2)) * pitch
        mode, totals = layout.get("barmode", "group"), dict[tuple[float, bool], float]()
        grouped = mode == "group" and len(places) < sum(len(np.unique(own.place)) for own in bars)
        for number, own in enumerate(bars):
            width = slot / len(bars) if grouped else slot
            own.thickness = np.array([at(own.trace.get("width"), index, width) for index in range(len(own.size))])
            own.pitch = pitch
            if grouped:
                own.place = own.place + width * (number - (len(bars) - 1) / 2)
            if mode in ("stack", "relative") and "base" not in own.trace:
                for index, (place, size) in enumerate(zip(own.place, np.nan_to_num(own.size), strict=True)):
                    pile = place, mode == "relative" and size < 0
                    own.base[index] = totals.get(pile, 0)
                    totals[pile] = own.base[index] + size

    @property
    def tip(self) -> Floats:
        return self.base + self.size

    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        half = np.maximum(self.thickness, self.pitch) / 2
        yield self.beside, Reach(np.r_[self.centre - half, self.centre + half], padded=False)
        ends = np.r_[self.base, self.tip]
        yield self.along, Reach(ends[ends == 0], padded=False)
        yield self.along, Reach(ends[ends != 0])
        for scale, lows, highs, _ in self._errors(*self._ordered(self.place, self.tip)):
            yield scale, Reach(np.r_[lows, highs])
        for index in range(len(self.size)):
            text = self._label(index)
            if text.markup and at(self.trace.get("textposition"), index) == "outside":
                room, backwards = text.width if self.lying else text.height, self.size[index] < 0
                tip = self.tip[index : index + 1]
                yield (
                    self.along,
                    Reach(tip, before=room, padded=False) if backwards else Reach(tip, after=room, padded=False),
                )

    def svg(self) -> str:
        drawn, edge = [], self.marker.get("line", {})
        for index, (near, far), (base, tip) in self._boxes():
            line = stroke({name: at(option, index) for name, option in edge.items()}, INK, width=0)
            style = {"fill": self._fill(index), "opacity": at(self.marker.get("opacity"), index), **line}
            drawn.append(rectangle(*self._ordered(near, base), *self._ordered(far, tip), **style))
        drawn.append(self._error_bars(*self._ordered(self.place, self.tip)))
        return element("g", "".join(drawn), opacity=self.trace.get("opacity"))

    def labels(self) -> list[tuple[Text, float, float]]:
        placed = []
        for index, (near, far), (base, tip) in self._boxes():
            text, position = self._label(index), at(self.trace.get("textposition"), index, "auto")
            if not text.markup or position == "none":
                continue
            outwards = np.sign(tip - base) or np.sign(self.along.pixels(1.0) - self.along.pixels(0.0))
            half = (text.width if self.lying else text.height) / 2 + 3
            if position == "outside" or (position == "auto" and 2 * half > abs(tip - base)):
                middle = tip + outwards * half
            else:
                anchors = {"start": base + outwards * half, "middle": (base + tip) / 2, "end": tip - outwards * half}
                middle = anchors[self.trace.get("insidetextanchor", "end")]
                if 2 * half > abs(tip - base):
                    middle = anchors["middle"]
                text = text.shrunk(*self._ordered(abs(far - near), max(abs(tip - base) - 2, 1)))
                text = readable_on(text, self._fill(index))
            placed.append((text, *self._ordered((near + far) / 2, middle)))
        return placed

    def _ordered(self, beside: Any, along: Any) -> tuple[Any, Any]:
        """As x and y."""
        return (along, beside) if self.lying else (beside, along)

    def _boxes(self) -> Iterator[tuple[int, tuple[float, float], tuple[float, float]]]:
        """Each bar's sides and ends, in pixels."""
        near, far = (self.beside.pixels(self.place + side * self.thickness / 2) for side in (-1, 1))
        base, tip = self.along.pixels(self.base), self.along.pixels(self.tip)
        for index in np.flatnonzero(np.isfinite(near + tip)).tolist():
            yield index, (near[index], far[index]), (base[index], tip[index])


class Heatmap(Marks):
    def __init__(self, trace: Options, x: Scale, y: Scale, font_size: float) -> None:
        super().__init__(trace, x, y, font_size)
        self.z = np.array(trace["z"], dtype=float)
        rows, columns = self.z.shape
        self.x_edges = _edges(x.numbers(trace.get("x", range(columns))), columns)
        self.y_edges = _edges(y.numbers(trace.get("y", range(rows))), rows)
        self.shade, self.limits = colour_scale(trace, "z", self.z)

    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        yield self.across, Reach(self.x_edges, padded=False)
        yield self.up, Reach(self.y_edges, padded=False)

    def svg(self) -> str:
        across, down = (self.trace.get(gap, 0) / 2 for gap in ("xgap", "ygap"))
        return "".join(
            rectangle(left + across, top + down, right - across, bottom - down, fill=self.shade(self.z[cell]))
            for cell, (left, right), (top, bottom) in self._cells()
        )

    def labels(self) -> list[tuple[Text, float, float]]:
        if "texttemplate" not in self.trace:
            return []
        placed = []
        for (row, column), (left, right), (top, bottom) in self._cells():
            values = {name: at(at(self.trace.get(name), row), column) for name in ("z", "text", "customdata")}
            text = Text.of(label_of(self.trace["texttemplate"], values), self.trace.get("textfont", {}), self.font_size)
            text = readable_on(text.shrunk(0.92 * (right - left), bottom - top), self.shade(self.z[row, column]))
            placed.append((text, (left + right) / 2, (top + bottom) / 2))
        return placed

    def _cells(self) -> Iterator[tuple[tuple[int, int], list[float], list[float]]]:
        for row, down in enumerate(pairwise(self.up.pixels(self.y_edges))):
            for column, across in enumerate(pairwise(self.across.pixels(self.x_edges))):
                if np.isfinite(self.z[row, column]):
                    yield (row, column), sorted(across), sorted(down)


def _edges(given: Floats, cells: int) -> Floats:
    """Of cells that are given by their edges already, or by their middles."""
    if len(given) > cells:
        return given[: cells + 1]
    if cells == 1:
        return given + np.array([-0.5, 0.5])
    between = (given[1:] + given[:-1]) / 2
    return np.r_[2 * given[0] - between[0], between, 2 * given[-1] - between[-1]]
