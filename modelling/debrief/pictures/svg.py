"""SVG elements, and Plotly's text with its few tags. Every value is escaped here, so users' text stays text."""

import re
from dataclasses import dataclass
from functools import cached_property
from html import escape, unescape
from typing import Any

import numpy as np

from modelling.charts.lettering import APP_FONT, LINE_HEIGHT, letters_wide
from modelling.debrief.pictures.plot import Options
from modelling.numerics import Floats

FONTS = "Arial, Helvetica, 'Liberation Sans', Roboto, 'DejaVu Sans', Aileron, sans-serif"
INK = "currentColor"

_TAG = re.compile(r"(</?(?:b|i|em|sub|sup|span)\b[^>]*>)")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]+|(rgb|hsl)a?\([\d.,% ]+\)")
_DASHES = {"dot": (1, 1), "dash": (3, 3), "longdash": (5, 5), "dashdot": (3, 1, 1, 1)}

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


def element(tag: str, content: str = "", /, **attributes: Any) -> str:
    """Attributes that are None are left out, and an underscore in a name is a hyphen."""
    written = "".join(
        f' {name.replace("_", "-")}="{_value(value)}"' for name, value in attributes.items() if value is not None
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def paint(colour: Any, default: str = "none") -> str:
    """Only a plain colour, never a reference to something else."""
    return colour if isinstance(colour, str) and _COLOUR.fullmatch(colour) else default


def stroke(line: Options, colour: str, width: float = 2) -> Options:
    """Attributes for one of Plotly's `line` options."""
    thickness = float(line.get("width", width))
    dashes = " ".join(f"{step * max(thickness, 3):g}" for step in _DASHES.get(line.get("dash", ""), ()))
    return {"stroke": paint(line.get("color"), colour), "stroke_width": thickness, "stroke_dasharray": dashes or None}


def rectangle(x0: float, y0: float, x1: float, y1: float, **attributes: Any) -> str:
    return element("rect", x=min(x0, x1), y=min(y0, y1), width=abs(x1 - x0), height=abs(y1 - y0), **attributes)


def segment(x0: float, y0: float, x1: float, y1: float, **attributes: Any) -> str:
    return element("line", x1=x0, y1=y0, x2=x1, y2=y1, **attributes)


def outline(x: Floats, y: Floats) -> str:
    """A path through the points, broken where one is missing."""
    known = np.isfinite(x) & np.isfinite(y)
    follows = np.r_[False, known[:-1]]
    points = zip(follows[known].tolist(), x[known].tolist(), y[known].tolist(), strict=True)
    return "".join(f"{'L' if joined else 'M'}{across:.1f} {down:.1f}" for joined, across, down in points)


@dataclass(frozen=True)
class Text:
    """Plotly's markup in one of its `font` options."""

    markup: str
    size: float
    colour: str = INK
    bold: bool = False

    @staticmethod
    def of(markup: Any, font: Options, size: float) -> "Text":
        bold = font.get("weight") == "bold" or (isinstance(font.get("weight"), int) and font["weight"] >= 600)
        return Text(str(markup), float(font.get("size", size)), paint(font.get("color"), INK), bold)

    @cached_property
    def lines(self) -> list[list[tuple[str, bool]]]:
        """Each line's runs of letters, and whether they are bold."""
        lines, bold = [], self.bold
        for line in re.split(r"<br\s*/?>", self.markup):
            runs = []
            for piece in _TAG.split(line):
                if piece in ("<b>", "</b>"):
                    bold = piece == "<b>" or self.bold
                elif piece and not _TAG.fullmatch(piece):
                    runs.append((_UNPRINTABLE.sub(" ", unescape(piece)), bold))
            lines.append(runs)
        return lines

    @cached_property
    def width(self) -> float:
        widths = [sum(letters_wide(run, bold) for run, bold in line) for line in self.lines]
        return APP_FONT * self.size * max(widths)

    @property
    def height(self) -> float:
        return LINE_HEIGHT * self.size * len(self.lines)

    def wrapped(self, width: float) -> "Text":
        """On two lines of about equal length, if it is wider than `width`."""
        spaces = [found.start() for found in re.finditer(" (?![^<]*>)", self.markup)]
        if self.width <= width or not spaces or len(self.lines) > 1:
            return self
        cut = min(spaces, key=lambda space: abs(space - len(self.markup) / 2))
        return Text(f"{self.markup[:cut]}<br>{self.markup[cut + 1 :]}", self.size, self.colour, self.bold)

    def shrunk(self, width: float, height: float = np.inf) -> "Text":
        """In type small enough to fit."""
        share = min(1, width / max(self.width, 1), height / self.height)
        return Text(self.markup, share * self.size, self.colour, self.bold)

    def svg(self, x: float, y: float, anchor: str = "middle", angle: float = 0) -> str:
        """With its middle at the height `y`, and its "start", "middle" or "end" at `x`."""
        drawn = []
        for number, line in enumerate(self.lines):
            baseline = y + self.size * (LINE_HEIGHT * (number - (len(self.lines) - 1) / 2) + 0.34)
            runs = "".join(element("tspan", escape(run), font_weight="bold" if bold else None) for run, bold in line)
            if runs:
                turn = f"rotate({angle:g} {x:.1f} {y:.1f})" if angle else None
                style = {
                    "font_size": APP_FONT * self.size,
                    "fill": self.colour,
                    "text_anchor": anchor,
                    "xml:space": "preserve",
                }
                drawn.append(element("text", runs, x=x, y=baseline, transform=turn, **style))
        return "".join(drawn)


def _value(value: Any) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(str(value))
