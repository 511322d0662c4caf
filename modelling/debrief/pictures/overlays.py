"""Shapes and annotations, which are placed on an axis, on a panel or on the whole plot."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from modelling.debrief.pictures.plot import Options
from modelling.debrief.pictures.scales import Reach, Scale
from modelling.debrief.pictures.svg import INK, Box, Text, element, outline, paint, rectangle, segment, stroke

_SHARES = {"left": 0, "top": 0, "center": 0.5, "middle": 0.5, "right": 1, "bottom": 1}


class Overlay:
    """`scales` holds "x paper" and "y paper", which run from 0 to 1 over the whole plot, beside the axes."""

    def __init__(self, options: Options, scales: Mapping[str, Scale]) -> None:
        self.options, self.scales = options, scales

    def axis(self, letter: str) -> Scale | None:
        """The axis in whose units it is placed, if it is."""
        return self.scales.get(self.options.get(f"{letter}ref", letter))

    def pixel(self, letter: str, value: Any, logged: bool = False) -> float:
        if axis := self.axis(letter):
            return float(axis.pixels(axis.place(value, logged)))
        frame = self.scales.get(self.options[f"{letter}ref"].removesuffix(" domain"), self.scales[f"{letter} paper"])
        return frame.start + value * (frame.end - frame.start)


class Shape(Overlay):
    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        for letter in "xy":
            if axis := self.axis(letter):
                ends = [axis.place(self.options[f"{letter}{end}"]) for end in "01"]
                yield axis, Reach(np.array(ends), padded=False)

    def svg(self) -> str:
        x0, y0, x1, y1 = (self.pixel(name[0], self.options[name]) for name in ("x0", "y0", "x1", "y1"))
        if self.options.get("type") != "line" or x0 == x1 or y0 == y1:
            (x0, x1), (y0, y1) = self._within("x", x0, x1), self._within("y", y0, y1)
        if np.isnan([x0, y0]).any():
            return ""
        style = {**stroke(self.options.get("line", {}), INK), "opacity": self.options.get("opacity")}
        fill, kind = paint(self.options.get("fillcolor")), self.options.get("type", "rect")
        if kind == "line":
            return segment(x0, y0, x1, y1, **style)
        if kind == "circle":
            size = {"rx": abs(x1 - x0) / 2, "ry": abs(y1 - y0) / 2}
            return element("ellipse", cx=(x0 + x1) / 2, cy=(y0 + y1) / 2, fill=fill, **size, **style)
        return rectangle(x0, y0, x1, y1, fill=fill, **style)

    def _within(self, letter: str, one: float, other: float) -> tuple[float, float]:
        """Its ends, cut at those of its axis. NaN if it lies beyond them."""
        axis = self.axis(letter)
        if axis is None:
            return one, other
        near, far = sorted((axis.start, axis.end))
        if max(one, other) < near - 1 or min(one, other) > far + 1:
            return np.nan, np.nan
        return min(max(one, near), far), min(max(other, near), far)


class Annotation(Overlay):
    def __init__(self, options: Options, scales: Mapping[str, Scale], font_size: float, widest: float) -> None:
        super().__init__(options, scales)
        self.text = Text.of(options.get("text", ""), options.get("font", {}), font_size).wrapped(widest)
        self.arrow = options.get("showarrow", True)
        self.angle = float(options.get("textangle", 0))
        padding = 2 * (options.get("borderpad", 1) + 1)
        self.size = {"x": self.text.width + padding, "y": self.text.height + padding}
        if abs(self.angle) == 90:
            self.size = {"x": self.size["y"], "y": self.size["x"]}

    @property
    def shown(self) -> bool:
        """Plotly hides a note whose point is out of its axis's range."""
        for letter in "xy":
            if axis := self.axis(letter):
                near, far = sorted((axis.start, axis.end))
                if not near - 1 <= self.pixel(letter, self.options[letter], logged=True) <= far + 1:
                    return False
        return bool(self.options.get("visible", True))

    @property
    def box(self) -> Box:
        left, top = (self._tail(letter) - self._share(letter) * self.size[letter] for letter in "xy")
        return left, top, left + self.size["x"], top + self.size["y"]

    def reaches(self) -> Iterator[tuple[Scale, Reach]]:
        for letter in "xy":
            if axis := self.axis(letter):
                near = self._offset(letter) - self._share(letter) * self.size[letter]
                before, after = max(-near, 0), max(near + self.size[letter], 0)
                if axis.upright != ("reversed" in str(axis.options.get("autorange"))):
                    before, after = after, before
                place = np.array([axis.place(self.options[letter], logged=True)])
                yield axis, Reach(place, before=before, after=after, padded=False)

    def svg(self) -> str:
        left, top, right, bottom = self.box
        drawn = [self._arrow()] if self.arrow else []
        if "bgcolor" in self.options or "bordercolor" in self.options:
            edge = paint(self.options.get("bordercolor"))
            drawn.append(rectangle(left, top, right, bottom, fill=paint(self.options.get("bgcolor")), stroke=edge))
        middle, half = (left + right) / 2, self.text.width / 2
        align = self.options.get("align", "center") if len(self.text.lines) > 1 else self.options.get("xanchor", "")
        x, anchor = {"left": (middle - half, "start"), "right": (middle + half, "end")}.get(align, (middle, "middle"))
        if self.angle or "bgcolor" in self.options:
            x, anchor = middle, "middle"
        drawn.append(self.text.svg(x, (top + bottom) / 2, anchor, self.angle))
        return element("g", "".join(drawn), opacity=self.options.get("opacity"))

    def _share(self, letter: str) -> float:
        """How much of the box lies left of its point, or above it. On paper, a note near an edge keeps inside."""
        anchor = self.options.get(f"{letter}anchor", "auto")
        if anchor != "auto":
            return _SHARES[anchor]
        if self.arrow or self.axis(letter):
            return 0.5
        share = float(np.digitize(self.options.get(letter, 0.5), [1 / 3, 2 / 3])) / 2
        return share if letter == "x" else 1 - share

    def _shift(self, letter: str) -> float:
        return float(self.options.get("xshift", 0) if letter == "x" else -self.options.get("yshift", 0))

    def _offset(self, letter: str) -> float:
        """The pixels from its point to its text, as far as they are given in pixels."""
        if self.arrow and self.options.get(f"a{letter}ref", "pixel") == "pixel":
            return self._shift(letter) + float(self.options.get(f"a{letter}", -10 if letter == "x" else -30))
        return self._shift(letter)

    def _tail(self, letter: str) -> float:
        on_axis = self.arrow and self.options.get(f"a{letter}ref", "pixel") != "pixel"
        value = self.options.get(f"a{letter}" if on_axis else letter, 0.5)
        return self.pixel(letter, value, logged=True) + self._offset(letter)

    def _arrow(self) -> str:
        tail = np.array([self._tail(letter) for letter in "xy"])
        head = np.array(
            [self.pixel(letter, self.options[letter], logged=True) + self._shift(letter) for letter in "xy"]
        )
        length = float(np.hypot(*(head - tail)))
        if length < 1:
            return ""
        along, clear = (head - tail) / length, self.options.get("startstandoff", 0)
        if self.text.markup:  # the line starts where it leaves the box
            left, top, right, bottom = self.box
            exits = [(right if along[0] > 0 else left) - tail[0], (bottom if along[1] > 0 else top) - tail[1]]
            clear += min(gap / step for gap, step in zip(exits, along, strict=True) if step)
        start, end = tail + clear * along, head - self.options.get("standoff", 0) * along
        colour, width = paint(self.options.get("arrowcolor"), INK), float(self.options.get("arrowwidth", 2))
        line = segment(*start, *end, stroke=colour, stroke_width=width)
        if not self.options.get("arrowhead", 1):
            return line
        back, side = end - 5 * width * along, 2.2 * width * along[::-1] * [1, -1]
        return line + element("path", d=outline(*np.array([end, back + side, back - side]).T), fill=colour)
