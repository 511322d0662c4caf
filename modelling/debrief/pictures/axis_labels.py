"""An axis as it is drawn: grid lines, tick labels that do not collide, and a title."""

import re
from itertools import pairwise
from math import ceil

import numpy as np

from modelling.debrief.pictures.scales import Scale
from modelling.debrief.pictures.svg import INK, Box, Text, paint, segment

_GAP = 6  # pixels between the panel, the labels and the title
_SLANT = 45  # degrees, for names that do not fit side by side
_LEAST_ROOM = 11  # pixels for each slanted name
_FIGURE = re.compile(r"(?=.*\d).{1,12}")  # a number, a date or a season, whose neighbours can be inferred


class AxisLabels:
    """For `scale`, which stands at one end of `anchor`, in a picture `width` pixels wide."""

    def __init__(self, scale: Scale, anchor: Scale, font_size: float, width: float) -> None:
        self.scale, self.anchor, self.options = scale, anchor, scale.options
        far_side = self.options.get("side") in ("top", "right")
        self.edge = anchor.end if far_side else anchor.start
        self.outwards = 1 if far_side == scale.upright else -1  # pixels count rightwards and downwards
        visible = self.options.get("visible", True)

        ticks = scale.ticks(room=44 if scale.upright else 6 * font_size) if visible else []
        self.grid = [float(scale.pixels(number)) for number, _ in ticks]
        self.labels: list[tuple[float, Text]] = []
        self.slanted = False
        if self.options.get("showticklabels", True):
            texts = [Text.of(label, self.options.get("tickfont", {}), font_size) for _, label in ticks]
            labels = sorted(zip(self.grid, texts, strict=True), key=lambda label: label[0])
            self.labels = self._in_a_column(labels, 0.38 * width) if scale.upright else self._in_a_row(labels)

        title = self.options.get("title", {})
        words = title if isinstance(title, str) else title.get("text", "")
        room = scale.length + 12 if scale.upright else max(scale.length + 40, 0.6 * width)
        self.title = Text(words if visible else "", 1.1 * font_size).wrapped(room).shrunk(room)

    @property
    def boxes(self) -> list[Box]:
        """What it takes up outside its panel."""
        far = self.edge + self.outwards * (self._depth + (self.title.height + _GAP if self.title.markup else 0))
        near, away = sorted((self.edge, far))
        ends = [self.scale.start, self.scale.end]
        for place, text in self.labels:
            if self.slanted:
                ends.append(place - text.width * np.cos(np.radians(_SLANT)))
            else:
                half = (text.height if self.scale.upright else text.width) / 2
                ends += [place - half, place + half]
        if self.scale.upright:
            return [(near, min(ends), away, max(ends))]
        return [(min(ends), near, max(ends), away)]

    def grid_svg(self) -> str:
        if not self.options.get("visible", True):
            return ""
        lines = []
        if self.options.get("showgrid", self.scale.kind != "category") is not False:
            lines += [(place, self.options.get("gridcolor")) for place in self.grid]
        if self.options.get("zeroline") and self.scale.low * self.scale.high < 0:
            lines.append((self.scale.pixels(0.0), self.options.get("zerolinecolor", INK)))
        drawn = [self._line(place, self.anchor.start, place, self.anchor.end, colour) for place, colour in lines]
        if self.options.get("showline"):
            colour = self.options.get("linecolor", INK)
            drawn.append(self._line(self.scale.start, self.edge, self.scale.end, self.edge, colour))
        return "".join(drawn)

    def svg(self) -> str:
        start, drawn = self.edge + self.outwards * _GAP, []
        for place, text in self.labels:
            if self.scale.upright:
                drawn.append(text.svg(start, place, "start" if self.outwards > 0 else "end"))
            elif self.slanted:
                drawn.append(text.svg(place, start + self.outwards * _GAP, "end", -_SLANT * self.outwards))
            else:
                drawn.append(text.svg(place, start + self.outwards * text.height / 2))
        along = (self.scale.start + self.scale.end) / 2
        away = self.edge + self.outwards * (self._depth + _GAP + self.title.height / 2)
        drawn.append(self.title.svg(away, along, angle=-90) if self.scale.upright else self.title.svg(along, away))
        return "".join(drawn)

    @property
    def _depth(self) -> float:
        """The pixels from the panel's edge to the far side of the tick labels."""
        if self.slanted:
            sizes = [text.width * np.sin(np.radians(_SLANT)) + text.height for _, text in self.labels]
        else:
            sizes = [text.width if self.scale.upright else text.height for _, text in self.labels]
        return _GAP + max(sizes) if sizes else 0

    def _line(self, along: float, across: float, along_to: float, across_to: float, colour: str | None) -> str:
        if self.scale.upright:
            return segment(across, along, across_to, along_to, stroke=paint(colour))
        return segment(along, across, along_to, across_to, stroke=paint(colour))

    def _in_a_column(self, labels: list[tuple[float, Text]], widest: float) -> list[tuple[float, Text]]:
        """Rows keep all their names: wrapped where there is room, and smaller where there is not."""
        row = min((below - above for (above, _), (below, _) in pairwise(labels)), default=np.inf)
        fitted = []
        for place, text in labels:
            choices = [form.shrunk(widest, 1.25 * max(row, 7)) for form in (text, text.wrapped(widest))]
            fitted.append((place, max(choices, key=lambda choice: choice.size)))
        return fitted

    def _in_a_row(self, labels: list[tuple[float, Text]]) -> list[tuple[float, Text]]:
        """As they are, or on two lines. Failing that, figures are thinned out and names are slanted."""
        room = min((right - left for (left, _), (right, _) in pairwise(labels)), default=np.inf)
        if self.options.get("tickangle") in (None, 0, "auto"):
            for form in (labels, [(place, text.wrapped(room - _GAP)) for place, text in labels]):
                if _apart(form):
                    return form
            if all(_FIGURE.fullmatch(text.markup) for _, text in labels):
                return next(labels[::step] for step in range(2, len(labels) + 1) if _apart(labels[::step]))
        self.slanted, step = True, max(ceil(_LEAST_ROOM / max(room, 1)), 1)
        return [(place, text.shrunk(170, 1.1 * step * room)) for place, text in labels[::step]]


def _apart(labels: list[tuple[float, Text]]) -> bool:
    return all(right - left >= (one.width + other.width) / 2 + _GAP for (left, one), (right, other) in pairwise(labels))
