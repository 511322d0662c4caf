"""Colour scales, and text that can be read on a colour."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from plotly.colors import get_colorscale, named_colorscales

from modelling.debrief.pictures.plot import Options
from modelling.debrief.pictures.svg import INK, Text
from modelling.numerics import Floats


def colour_scale(options: Options, prefix: str, values: Floats) -> tuple[Callable[[float], str], tuple[float, float]]:
    """The colour of a value, and the values at the scale's ends. `prefix` begins `zmin` or `cmin`."""
    stops = options.get("colorscale", "blues")
    if isinstance(stops, str):
        stops = get_colorscale(stops if stops.lower() in named_colorscales() else "blues")
    low, high = options.get(f"{prefix}min", np.nanmin(values)), options.get(f"{prefix}max", np.nanmax(values))
    if (middle := options.get(f"{prefix}mid")) is not None:
        reach = max(high - middle, middle - low)
        low, high = middle - reach, middle + reach
    shares, channels = [share for share, _ in stops], np.array([_channels(colour) for _, colour in stops]).T

    def shade(value: float) -> str:
        if value is None or np.isnan(value):
            return "none"
        share = (value - low) / (high - low) if high > low else 0.5
        if options.get("reversescale"):
            share = 1 - share
        red, green, blue, opacity = (np.interp(share, shares, channel) for channel in channels)
        return f"rgba({red:.0f},{green:.0f},{blue:.0f},{opacity:.3f})"

    return shade, (low, high)


def readable_on(text: Text, background: str) -> Text:
    """Text with no colour of its own is white on a dark fill and black on a light one."""
    red, green, blue, opacity = _channels(background)
    if text.colour != INK or opacity < 0.7:
        return text
    return replace(text, colour="#fff" if 0.299 * red + 0.587 * green + 0.114 * blue < 140 else "#17212b")


def _channels(colour: str) -> list[float]:
    """Red, green, blue and opacity."""
    if colour.startswith("rgb"):
        return [*map(float, re.findall(r"[\d.]+", colour)), 1.0][:4]
    if colour == "none":
        return [0, 0, 0, 0]
    from PIL.ImageColor import getrgb

    return [*getrgb(colour)[:3], 1.0]
