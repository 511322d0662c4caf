"""The shape of a race: speed stretch by stretch."""

from collections.abc import Mapping, Sequence

import numpy as np
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.numerics import Floats

_LOOKS = (
    {"color": theme.BLUE, "width": 6},
    {"color": theme.VERMILION, "width": 3},
    {"color": theme.GREY, "width": 2.5},
    {"color": theme.GREEN, "width": 3, "dash": "dash"},
)


def shapes(stretches: Sequence[str], lines: Mapping[str, Floats], title: str) -> Figure:
    """A line for each name, the first to the fore with its values. 1 is the competitor's own average."""
    x, traces = list(range(len(stretches))), []
    labels = [theme.escaped(stretch) for stretch in stretches]
    for turn, (name, shares) in enumerate(lines.items()):
        traces.append(
            {
                "x": x,
                "y": shares.tolist(),
                "name": theme.escaped(name),
                "legendrank": turn,
                "mode": "lines+markers",
                "line": _LOOKS[turn],
                "marker": {"size": 7 if turn else 14},
                "customdata": labels,
                "hovertemplate": "%{customdata}: %{y:.1%}",
            }
        )
    own = next(iter(lines.values()))
    tag = {"font": {"color": "white", "size": 17 if len(x) <= 6 else 12, "weight": 700}, "bgcolor": theme.BLUE}
    notes = [
        {"text": f"{share:.1%}", "x": at, "y": float(share), "yshift": 24, "borderpad": 2, **tag}
        for at, share in enumerate(own)
        if np.isfinite(share)
    ]
    every = np.concatenate([[1.0], *lines.values()])
    low, high = np.nanmin(every), np.nanmax(every)
    room = max(high - low, 0.01)
    ticks = [label.replace(" – ", " –<br>") if len(x) > 4 else label for label in labels]
    if len(x) > 6:  # a stretch then goes by its end, which leaves room for the words to stay level
        ticks = [f"to<br>{label.split(' – ')[-1]}" if " – " in label else label for label in labels]
    return theme.figure(
        traces[::-1],
        xaxis={"tickvals": x, "ticktext": ticks, "range": [-0.5, len(x) - 0.5], "fixedrange": True},
        yaxis={
            "title": {"text": title},
            "tickformat": ".1~%",
            "range": [low - 0.08 * room, high + 0.18 * room],
            "fixedrange": True,
        },
        annotations=notes,
        shapes=[theme.rule(1)],
        font={"size": 16},
        height=440,
    )
