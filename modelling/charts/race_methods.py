"""Charts that set the race models beside one another."""

from collections.abc import Mapping

import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme

# Lines keep their look from chart to chart by their names. Any other name takes one by its turn.
_LOOKS = {
    "Naive": (theme.GREY, "square", "solid"),
    "Sequential": (theme.VERMILION, "diamond", "solid"),
    "Measurement error": (theme.BLUE, "circle", "dash"),
    "Whole race": (theme.GREEN, "triangle-up", "solid"),
}


def _look(name: str, turn: int) -> tuple[str, str, str]:
    return _LOOKS.get(name, (theme.colour(turn), ("circle", "diamond")[turn % 2], "solid"))


def by_stage(
    lines: Mapping[str, pd.Series], title: str, tickformat: str, bars: Mapping[str, pd.Series] | None = None
) -> Figure:
    """A line for each method across the stages, over optional bars."""
    traces = [
        {"type": "bar", "x": _stages(values), "y": values.tolist(), "showlegend": False, "name": method}
        | {"marker": {"color": theme.translucent(_look(method, 0)[0], 0.35)}}
        for method, values in (bars or {}).items()
    ]
    traces += [_line(method, _stages(values), values.tolist()) for method, values in lines.items()]
    axis = {"title": {"text": title}, "tickformat": tickformat, "hoverformat": tickformat}
    return theme.figure(traces, xaxis={"type": "category"}, yaxis=axis, height=380, hovermode="x")


def calibration(tables: Mapping[str, pd.DataFrame]) -> Figure:
    traces = [
        {"x": [0, 1], "y": [0, 1], "mode": "lines", "name": "Perfect", "line": {"color": theme.FAINT, "dash": "dot"}}
    ]
    for turn, (method, table) in enumerate(tables.items()):
        hover = "Given %{x:.0%}, came true in %{y:.0%} of %{customdata}<extra></extra>"
        line = _line(method, table["chance"].tolist(), table["won"].tolist(), turn)
        traces.append({**line, "customdata": table["count"].tolist(), "hovertemplate": hover})
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    return theme.figure(
        traces,
        xaxis={**axis, "title": {"text": "Chance given"}},
        yaxis={**axis, "title": {"text": "Share that came true"}},
    )


def response(curves: pd.DataFrame, title: str) -> Figure:
    """A panel for each level of error variance."""
    traces, notes, axes = [], [], {}
    for i, ((level, variance), panel) in enumerate(curves.groupby(["level", "variance"], sort=False)):
        suffix = str(i + 1) if i else ""
        for method, own in panel.groupby("method", sort=False):
            line = _line(str(method), own["value"].tolist(), own["chance"].tolist())
            traces.append({**line, "mode": "lines", "xaxis": f"x{suffix}", "showlegend": not i})
        axes[f"xaxis{suffix}"] = {
            "domain": [0.345 * i, 0.345 * i + 0.31],
            "title": {"text": theme.escaped(title) if i == 1 else ""},
        }
        at = {"x": 0.345 * i + 0.155, "xref": "paper", "y": 1.04, "xanchor": "center"}
        notes.append({"text": f"{level} error<br>variance ({variance:.2g})", **at})
    axis = {"range": [0, 1.1], "tickformat": ".0%", "title": {"text": "Chance of winning"}}
    return theme.figure(traces, yaxis=axis, annotations=notes, height=400, **axes)


def _line(name: str, x: list, y: list, turn: int = 0) -> theme.Trace:
    shade, symbol, dash = _look(name, turn)
    style = {"line": {"color": shade, "width": 3, "dash": dash}, "marker": {"size": 10, "symbol": symbol}}
    return {"x": x, "y": y, "name": name, "mode": "lines+markers", **style}


def _stages(values: pd.Series) -> list[str]:
    return [theme.escaped(stage) for stage in values.index]
