"""A chart's JSON as plain lists and dictionaries, with its template applied."""

import re
from base64 import b64decode
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from modelling.charts.theme import PALETTE, merged

Options = dict[str, Any]

_FORMAT = re.compile(r"([+]?)(,?)(?:\.(\d))?(~?)([%fdrg]?)")
_SLOT = re.compile(r"%\{(\w+)(?:\[(\d+)\])?(?::([^}]*))?\}")


@dataclass(frozen=True)
class Plot:
    traces: list[Options]
    layout: Options
    template: Options

    @property
    def font_size(self) -> float:
        return float(self.layout.get("font", {}).get("size", 12))

    def axis(self, name: str) -> Options:
        """The options of "x", "y2" and so on."""
        return merged(self.template.get(f"{name[0]}axis", {}), self.layout.get(f"{name[0]}axis{name[1:]}", {}))

    @property
    def annotations(self) -> list[Options]:
        defaults = self.template.get("annotationdefaults", {})
        return [merged(defaults, note) for note in self.layout.get("annotations", [])]


def template_of(layout: Options) -> Options:
    """The defaults that a card saved in format 1 keeps apart from its layout. Later ones name no template."""
    template = layout.get("template")
    return dict(template.get("layout", {})) if isinstance(template, dict) else {}


def read_plot(chart: str) -> Plot:
    content = _unpacked(msgspec.json.decode(chart))
    layout = content.get("layout", {})
    template = template_of(layout)
    shared: Options = {name: template[name] for name in ("font", "margin", "colorway") if name in template}
    layout = merged(shared, layout)
    colours = layout.get("colorway", PALETTE)
    traces = [
        {
            "type": "scatter",
            "xaxis": "x",
            "yaxis": "y",
            "number": place,
            "colour": colours[place % len(colours)],
            **trace,
        }
        for place, trace in enumerate(content["data"])
        if trace.get("visible", True) is True
    ]
    return Plot(traces, layout, template)


def at(option: Any, index: int, default: Any = None) -> Any:
    """An option that is given once for a trace, or once for each of its points."""
    if isinstance(option, list):
        option = option[index] if index < len(option) else None
    return default if option is None else option


def formatted(number: float, pattern: str) -> str:
    """By a d3 format, such as ".1~%" or "+,.0f"."""
    parts = _FORMAT.fullmatch(pattern)
    sign, comma, digits, trim, kind = parts.groups() if parts else ("", ",", None, "", "")
    value = 100 * number if kind == "%" else number
    if kind in ("%", "f", "d"):
        places = 0 if kind == "d" else int(digits or 6)
    else:  # significant figures
        value, places, trim = float(f"{value:.{digits or 10}g}"), 10, "~"
    text = f"{round(value, places) + 0.0:{sign}{comma}.{places}f}"
    if trim and "." in text:
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−") + ("%" if kind == "%" else "")


def label_of(template: str | None, values: Options) -> str:
    """A point's text: its `texttemplate` filled from `values`, or else its own."""

    def filled(slot: re.Match[str]) -> str:
        name, index, pattern = slot.groups()
        value = values.get(name)
        if index:
            value = at(value, int(index))
        if isinstance(value, int | float):
            return formatted(value, pattern or "")
        return "" if value is None else str(value)

    return _SLOT.sub(filled, template or "%{text}")


def _unpacked(value: Any) -> Any:
    """With Plotly's binary arrays as lists, and options that are None left out."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_unpacked(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "bdata" in value:
        shape = [int(length) for length in str(value.get("shape", -1)).split(",")]
        return np.frombuffer(b64decode(value["bdata"]), dtype=value["dtype"]).reshape(shape).tolist()
    return {name: _unpacked(item) for name, item in value.items() if item is not None}
