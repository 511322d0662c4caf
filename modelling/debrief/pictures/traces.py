"""Traces as marks. Each says how far it reaches along its axes, and draws itself once they are set."""

from collections.abc import Iterator

import numpy as np

from modelling.debrief.pictures.colours import colour_scale
from modelling.debrief.pictures.plot import Options, at, label_of
from modelling.debrief.pictures.scales import Reach, Scale
from modelling.debrief.pictures.svg import INK, Text, element, outline, paint, rectangle, segment, stroke
from modelling.numerics import Floats

# A symbol's number of corners, the angle of its first in degrees, and its radius against a circle's.
_POLYGONS = {
    "square": (4, 45, 1.41),
    "diamond": (4, 0, 1.3),
    "triangle-up": (3, -90, 1.15),
    "triangle-down": (3, 90, 1.15),
    "triangle-left": (3, 180, 1.15),
    "triangle-right": (3, 0, 1.15),
    "line-ns": (2, 90, 1.4),
    "line-ew": (2, 0, 1.4),
}
# Those with points: how many, the first's angle, and the radii at a point and on each side of it.
_STARS = {"star": (5, -90, (1.4, 0.55)), "x": (4, 45, (1.3, 0.4)), "cross": (4, 0, (1.3, 0.4))}


class Marks:
    def __init__(self, trace: Options, x: Scale, y: Scale, font_size: float) -> None:
        self.trace, self.across, self.up, self.font_size = trace, x, y, font_size
        self.marker = trace.get("marker", {})
        own = self.marker.get("color")
        self.colour = paint(trace.get("line", {}).get("color"), paint(own, paint(trace["colour"])))
        self.colours = own
        if isinstance(own, list) and any(isinstance(value, int | float) for value in own):
            shade, _ = colour_scale(self.marker, "c", np.array(own, dtype=float))
            self.colours = [shade(value) for value in own]

    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        raise NotImplementedError

    def svg(self) -> str:
        raise NotImplementedError

    def labels(self) -> list[tuple[Text, float, float]]:
        """Each label and its centre. They are drawn over all the marks, and may leave the panel."""
        raise NotImplementedError

    def swatch(self, x: float, y: float) -> str:
        """Its sample in the legend, 26 pixels wide from `x`."""
        return rectangle(x + 6, y - 7, x + 20, y + 7, fill=self._fill(0), opacity=self.marker.get("opacity"))

    def _fill(self, index: int) -> str:
        return paint(at(self.colours, index), self.colour)

    def _coordinates(self) -> tuple[Floats, Floats]:
        """An axis that is not given counts from 0."""
        count = min((len(self.trace[name]) for name in "xy" if name in self.trace), default=0)
        x, y = (self.trace.get(name, range(count))[:count] for name in "xy")
        return self.across.numbers(x), self.up.numbers(y)

    def _label(self, index: int) -> Text:
        values = {name: at(self.trace.get(name), index) for name in ("x", "y", "text", "customdata")}
        font = {name: at(option, index) for name, option in self.trace.get("textfont", {}).items()}
        return Text.of(label_of(at(self.trace.get("texttemplate"), index), values), font, self.font_size)

    def _errors(self, x: Floats, y: Floats) -> Iterator[tuple[Scale, Floats, Floats, Options]]:
        """The axis, ends and options of each set of error bars."""
        for name, scale, middle in (("error_x", self.across, x), ("error_y", self.up, y)):
            bars = self.trace.get(name, {})
            if bars.get("array") and bars.get("visible", True):
                above, below = (np.array(bars.get(end, bars["array"]), dtype=float) for end in ("array", "arrayminus"))
                if scale.kind == "log":
                    yield scale, scale.numbers(10**middle - below), scale.numbers(10**middle + above), bars
                else:
                    yield scale, middle - below, middle + above, bars

    def _error_bars(self, x: Floats, y: Floats) -> str:
        drawn = []
        for scale, lows, highs, bars in self._errors(x, y):
            line = stroke({"width": bars.get("thickness", 2), "color": bars.get("color")}, self.colour)
            others = self.across.pixels(x) if scale.upright else self.up.pixels(y)
            for other, low, high in zip(others, scale.pixels(lows), scale.pixels(highs), strict=True):
                ends = (other, low, other, high) if scale.upright else (low, other, high, other)
                if np.isfinite(ends).all():
                    drawn.append(segment(*ends, **line))
        return "".join(drawn)


class Scatter(Marks):
    def __init__(self, trace: Options, x: Scale, y: Scale, font_size: float) -> None:
        super().__init__(trace, x, y, font_size)
        self.x, self.y = self._coordinates()
        self.mode = trace.get("mode") or ("lines+markers" if len(self.x) < 20 else "lines")
        self.fill = trace.get("fill", "none")
        self.beneath: Scatter | None = None  # the trace before it, which "tonexty" fills down to

    def stand_on(self, other: "Scatter") -> None:
        self.beneath = other
        if "stackgroup" in self.trace:
            self.y = np.nan_to_num(self.y) + other.y

    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        dotted = "markers" in self.mode
        radius = np.max(self.marker.get("size", 6), initial=0) / 2 if dotted else 0
        yield self.across, Reach(self.x, radius, radius, padded=dotted or "text" in self.mode)
        yield self.up, Reach(self.y, radius, radius)
        if self.fill == "tozeroy" or "stackgroup" in self.trace:
            yield self.up, Reach(np.zeros(1), padded=False)
        for scale, lows, highs, _ in self._errors(self.x, self.y):
            yield scale, Reach(np.r_[lows, highs])

    def svg(self) -> str:
        drawn = [self._area()]
        if "lines" in self.mode:
            line = stroke(self.trace.get("line", {}), self.colour)
            drawn.append(element("path", d=outline(*self._path()), fill="none", stroke_linejoin="round", **line))
        drawn.append(self._error_bars(self.x, self.y))
        if "markers" in self.mode:
            drawn += [
                self._symbol(index, x, y, at(self.marker.get("size"), index, 6)) for index, x, y in self._points()
            ]
        return element("g", "".join(drawn), opacity=self.trace.get("opacity"))

    def labels(self) -> list[tuple[Text, float, float]]:
        if "text" not in self.mode:
            return []
        placed = []
        for index, x, y in self._points():
            text, position = self._label(index), at(self.trace.get("textposition"), index, "middle center")
            gap = at(self.marker.get("size"), index, 6) / 2 + 2 if "markers" in self.mode else 2
            rise, side = position.split()
            x += {"left": -1, "center": 0, "right": 1}[side] * (gap + text.width / 2)
            y += {"top": -1, "middle": 0, "bottom": 1}[rise] * (gap + text.height / 2)
            placed.append((text, x, y))
        return placed

    def swatch(self, x: float, y: float) -> str:
        drawn = []
        if self.fill != "none" or "stackgroup" in self.trace:
            drawn.append(rectangle(x, y - 6, x + 26, y + 6, **self._area_paint()))
        if "lines" in self.mode:
            line = self.trace.get("line", {})
            drawn.append(
                segment(x, y, x + 26, y, **stroke({**line, "width": min(line.get("width", 2), 4)}, self.colour))
            )
        if "markers" in self.mode:
            drawn.append(self._symbol(0, x + 13, y, min(at(self.marker.get("size"), 0, 6), 13)))
        return "".join(drawn)

    def _points(self) -> Iterator[tuple[int, float, float]]:
        x, y = self.across.pixels(self.x), self.up.pixels(self.y)
        for index in np.flatnonzero(np.isfinite(x) & np.isfinite(y)).tolist():
            yield index, float(x[index]), float(y[index])

    def _path(self) -> tuple[Floats, Floats]:
        """The corners of its line, in pixels."""
        x, y = self.across.pixels(self.x), self.up.pixels(self.y)
        if self.trace.get("connectgaps"):
            known = np.isfinite(x) & np.isfinite(y)
            x, y = x[known], y[known]
        shape = self.trace.get("line", {}).get("shape")
        if shape == "hv":
            return x.repeat(2)[1:], y.repeat(2)[:-1]
        if shape == "vh":
            return x.repeat(2)[:-1], y.repeat(2)[1:]
        if shape == "hvh" and len(x):
            return np.r_[x[0], ((x[1:] + x[:-1]) / 2).repeat(2), x[-1]], y.repeat(2)
        return x, y

    def _area(self) -> str:
        x, y = self._path()
        if self.fill == "toself":
            return element("path", d=outline(x, y), **self._area_paint())
        if (self.fill == "none" and "stackgroup" not in self.trace) or not len(x):
            return ""
        if self.beneath and self.fill != "tozeroy":
            floor_x, floor_y = self.beneath._path()
        else:
            floor_x, floor_y = x, np.where(np.isfinite(y), self.up.pixels(0.0), np.nan)
        x, y = np.r_[x, floor_x[::-1]], np.r_[y, floor_y[::-1]]
        known = np.isfinite(x) & np.isfinite(y)
        return element("path", d=outline(x[known], y[known]), **self._area_paint())

    def _area_paint(self) -> Options:
        if "fillcolor" in self.trace:
            return {"fill": paint(self.trace["fillcolor"])}
        return {"fill": self.colour, "fill_opacity": 0.5}

    def _symbol(self, index: int, x: float, y: float, size: float) -> str:
        symbol, edge = str(at(self.marker.get("symbol"), index, "circle")), self.marker.get("line", {})
        style: Options = {"fill": self._fill(index), "opacity": at(self.marker.get("opacity"), index)}
        thickness = at(edge.get("width"), index, 0)
        if symbol.endswith("-open"):
            style |= {"fill": "none", "stroke": self._fill(index), "stroke_width": thickness or 1.2}
        elif thickness:
            style |= {"stroke": paint(at(edge.get("color"), index), INK), "stroke_width": thickness}
        name = symbol.removesuffix("-open").removesuffix("-thin").removesuffix("-tall")
        if name in _POLYGONS:
            count, first, radius = _POLYGONS[name]
            radii = np.full(count, radius)
        elif name in _STARS:
            count, first, pair = _STARS[name]
            radii = np.tile(pair, count)
        else:
            return element("circle", cx=x, cy=y, r=size / 2, **style)
        angles = np.radians(first + np.linspace(0, 360, len(radii), endpoint=False))
        corners = outline(x + size / 2 * radii * np.cos(angles), y + size / 2 * radii * np.sin(angles))
        return element("path", d=f"{corners}Z", **style)
