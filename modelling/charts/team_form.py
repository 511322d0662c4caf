"""A team's rating through a season or through many."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import season_ticks
from modelling.charts.theme import Trace, escaped
from modelling.numerics import Floats

RESULT_COLOURS = {"Win": theme.GREEN, "Draw": theme.GREY, "Loss": theme.VERMILION}
RIVAL_COLOURS = (theme.AMBER, theme.PINK, theme.PALETTE[6], theme.PALETTE[7])
FEW_MATCHES = 20  # up to which there is room to label them in full

_SYMBOLS = {"Win": "triangle-up", "Draw": "circle", "Loss": "triangle-down"}
_CROWDED = 48  # matches
_MOST_SEASON_LABELS = 6
_LEGEND = {"y": 1.07, "traceorder": "normal"}


def _line(name: str, x: Any, y: Any, shade: str, width: float, **extra: Any) -> Trace:
    return {
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y, dtype=float).round(3).tolist(),
        "name": escaped(name),
        "mode": "lines",
        "line": {"color": shade, "width": width},
        "hovertemplate": "%{fullData.name}: %{y:.2f}<extra></extra>",
        **extra,
    }


def _rating_axis(title: str, bottom: float) -> dict[str, Any]:
    return {"title": {"text": escaped(title), "font": {"size": 15}}, "domain": [bottom, 1], "anchor": "x"}


def _shaded(start: float, end: float) -> dict[str, Any]:
    return {
        "type": "rect",
        **{"xref": "x", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1},
        "fillcolor": theme.translucent(theme.GREY, 0.11),
        "line": {"width": 0},
        "layer": "below",
    }


def _along_top(x: float, text: str) -> dict[str, Any]:
    font = {"size": 13, "color": theme.GREY}
    return {
        "x": x,
        "y": 1,
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "bottom",
        "text": escaped(text),
        "font": font,
    }


def match_by_match(
    team: str, matches: pd.DataFrame, rivals: Mapping[str, Floats], *, title: str, cut: int | None = None
) -> Figure:
    """The rating above, and each match's margin below. Matches from the place `cut` on are shaded.

    `matches` has `rating`, `lower`, `upper`, `margin`, and the texts `label`, `story`, `when` and `period`.
    """
    # As categories, the labels are thinned out where the page is narrow. Spaces tell equal ones apart.
    repeats = matches.groupby("label").cumcount()
    labels = [escaped(label.ljust(len(label) + seen)) for label, seen in zip(matches["label"], repeats, strict=True)]
    matches = matches.assign(x=labels, place=np.arange(len(matches)))
    traces = [theme.band(labels, matches["lower"].round(3), matches["upper"].round(3), theme.BLUE)]
    traces.append(_line(team, labels, matches["rating"], theme.BLUE, 3, hoverinfo="skip", hovertemplate=None))
    for (name, ratings), shade in zip(rivals.items(), RIVAL_COLOURS, strict=False):
        traces.append(_line(name, labels, ratings, shade, 2))
    for result, sign in zip(RESULT_COLOURS, (1, 0, -1), strict=True):
        if (rows := matches[np.sign(matches["margin"]) == sign]).size:
            traces += _results(result, rows, size=12 if len(matches) <= _CROWDED else 8)

    # A period is named where it begins, if there is room before the next.
    begins = matches[matches["period"] != matches["period"].shift()]
    roomy = begins[np.diff(begins["place"], append=len(matches) + 1) >= len(matches) / 14]
    shapes = [theme.rule(0)]
    if cut is not None:
        shapes.append(_shaded(cut - 0.5, len(matches) - 0.4))
    return theme.figure(
        traces,
        height=490,
        margin={"t": 55},
        legend=_LEGEND,
        barmode="overlay",
        xaxis={
            "type": "category",
            "categoryorder": "array",
            "categoryarray": labels,
            "anchor": "y2",
            "range": [-0.6, len(matches) - 0.4],
            "tickangle": -45 if len(matches) <= FEW_MATCHES else -90,
            "tickfont": {"size": 12},
            "showline": False,
        },
        yaxis=_rating_axis(title, bottom=0.27),
        yaxis2={
            "domain": [0, 0.21],
            "title": {"text": "Margin", "font": {"size": 15}},
            "nticks": 4,
            "showgrid": False,
            "zeroline": True,
            "zerolinecolor": theme.FAINT,
        },
        shapes=shapes,
        annotations=[_along_top(x - 0.4, period) for x, period in zip(roomy["place"], roomy["period"], strict=True)],
    )


def _results(result: str, rows: pd.DataFrame, size: int) -> list[Trace]:
    """The matches with one result: marks on the line, and below it their margins, or dots for draws."""
    shade, drawn = RESULT_COLOURS[result], result == "Draw"
    stories = [f"{escaped(story)}<br>{escaped(when)}" for story, when in zip(rows["story"], rows["when"], strict=True)]
    shared = {"x": rows["x"].tolist(), "name": result, "legendgroup": result, "customdata": stories}
    marks = {
        "y": rows["rating"].round(3).tolist(),
        "mode": "markers",
        "marker": {"color": shade, "symbol": _SYMBOLS[result], "size": size - 3 if drawn else size},
        "hovertemplate": "%{customdata}<br>Rating %{y:+.2f}<extra></extra>",
    }
    margins = {
        "y": rows["margin"].tolist(),
        "yaxis": "y2",
        "showlegend": False,
        "marker": {"color": shade},
        "hovertemplate": "%{customdata}<extra></extra>",
    }
    return [shared | marks, shared | margins | ({"mode": "markers"} if drawn else {"type": "bar", "width": 0.55})]


def _broken(rows: pd.DataFrame) -> pd.DataFrame:
    """With an empty row between seasons, where a line is to break."""
    breaks = (rows["season"] != rows["season"].shift()).cumsum().to_numpy()
    places = np.arange(len(rows)) + breaks
    return rows.set_axis(places).reindex(range(1, places.max(initial=0) + 1))


def season_by_season(
    team: str,
    matches: pd.DataFrame,
    rivals: Mapping[str, pd.DataFrame],
    *,
    seasons: Sequence[str],
    marked: Sequence[str],
    notes: Mapping[str, str],
    title: str,
    unit: str,
) -> Figure:
    """The rating above, and attack and defence below. `x` runs from n to n + 1 through the nth of `seasons`.

    The `marked` seasons are shaded, and `notes` are written above theirs.
    """
    by_season = matches.groupby("season", sort=False)
    traces = [
        theme.band(rows["x"], rows["lower"].round(3), rows["upper"].round(3), theme.BLUE) for _, rows in by_season
    ]
    own = _broken(matches)
    traces.append(_line(team, own["x"], own["rating"], theme.BLUE, 2.5))
    for (name, rows), shade in zip(rivals.items(), RIVAL_COLOURS, strict=False):
        traces.append(_line(name, _broken(rows)["x"], _broken(rows)["rating"], shade, 1.5))
    raw = by_season[["x", "scored", "conceded"]].mean()
    for rated, counted, shade in (("attack", "scored", theme.GREEN), ("defence", "conceded", theme.VERMILION)):
        said = {"scored": "won", "conceded": "lost"}[counted] if unit == "wins" else counted
        name = said.capitalize()
        traces.append(_line(name, own["x"], own[rated], shade, 1.5, yaxis="y2", legendgroup=name))
        dots = {"mode": "markers", "marker": {"color": shade, "size": 7}, "showlegend": False}
        dots |= {"customdata": [escaped(season) for season in raw.index], "legendgroup": name}
        dots["hovertemplate"] = f"%{{customdata}}: {said} %{{y:.2f}} a match<extra></extra>"
        traces.append(_line(name, raw["x"], raw[counted], shade, 0, yaxis="y2", **dots))

    shapes = [theme.rule(0)]
    if marked:
        shapes.append(_shaded(seasons.index(marked[0]), seasons.index(marked[-1]) + 1))
    return theme.figure(
        traces,
        height=480,
        margin={"t": 60},
        legend=_LEGEND,
        xaxis={
            "anchor": "y2",
            "range": [0, len(seasons)],
            **season_ticks(seasons, most=_MOST_SEASON_LABELS, first_at=0.5),
            "ticks": "outside",
        },
        yaxis=_rating_axis(title, bottom=0.4),
        yaxis2={"domain": [0, 0.33], "title": {"text": escaped(f"{unit.capitalize()} a match"), "font": {"size": 15}}},
        shapes=shapes,
        annotations=[_along_top(seasons.index(season), note) for season, note in notes.items()],
    )


def running_totals(totals: Mapping[str, Floats], *, title: str) -> Figure:
    """Two totals, match by match from nothing: the first solid and the second dashed."""
    traces = []
    for (name, values), shade, dash in zip(totals.items(), (theme.BLUE, theme.GREY), ("solid", "dash"), strict=True):
        line = _line(name, np.arange(len(values) + 1), np.append(0, values), shade, 3)
        line["line"]["dash"] = dash
        traces.append(line | {"hovertemplate": f"{name} after %{{x}}: %{{y:.1~f}}<extra></extra>"})
    matches = len(traces[0]["x"])
    return theme.figure(
        traces,
        height=320,
        xaxis={"title": {"text": "Matches played"}, "dtick": 1 if matches <= 12 else None},
        yaxis={"title": {"text": escaped(title)}, "rangemode": "tozero"},
    )
