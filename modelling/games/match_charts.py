"""The chart of a match's chances, with its scoreboard, and the bars that take it apart."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.games import sentences
from modelling.games.sides import OUTCOMES, Side
from modelling.numerics import Floats
from modelling.wording.figures import percent, signed

Note = dict[str, Any]

SHADES = {"win": theme.BLUE, "draw": theme.GREY, "loss": theme.VERMILION}
_CARD = "#D7191C"
_MOST_LABELLED = 14
_LONGEST_NAME = 18


def curve(side: Side) -> Figure:
    """The team's chance of winning fills the chart from below, its opponent's from above, and a draw lies between."""
    path, x = side.path, _positions(side, side.path)
    span = x[-1]
    notes = [*_band_names(side), {**_in_margin("Score", 0.095), "yref": "paper"}]
    traces = [*_bands(side, x), *_scoreboard(side, x)]
    shapes = [theme.rule(0.5)]
    if side.timed:
        marks, lines = _events(side, span)
        traces, shapes = [*traces, *marks], [*shapes, *lines]
    else:
        inner = zip(x[1:-1], path["win"].iloc[1:-1], strict=True)
        notes += [_tag(percent(win), theme.BLUE, x=at, y=float(np.clip(win, 0.05, 0.95))) for at, win in inner]
    if side.turning_point is not None:
        note, shape = _turning_point(side, side.turning_point, span)
        notes, shapes = [*notes, note], [*shapes, shape]

    lead = (path["own"] - path["other"]).to_numpy()
    room = 0.55 * max(np.ptp(lead), 1)
    fixed = {"fixedrange": True, "showgrid": False}
    chance_axis = {"domain": [0.24, 1], "range": [0, 1.26 if side.timed else 1.13], "side": "right", **fixed}
    return theme.figure(
        traces,
        xaxis={**_time_axis(side), "range": [-0.004 * span, 1.012 * span], "anchor": "y2", **fixed},
        yaxis={**chance_axis, "tickvals": [0, 0.25, 0.5, 0.75, 1], "tickformat": ".0%"},
        yaxis2={"domain": [0, 0.21], "range": [lead.min() - room, lead.max() + room], "visible": False, **fixed},
        annotations=notes,
        shapes=shapes,
        showlegend=False,
        font={"size": 16},
        margin={"l": 24 + 10 * max(len(_short(side.team)), len(_short(side.opponent)), 5), "r": 10, "t": 6, "b": 10},
        height=490,
    )


def chance_bars(rows: Mapping[str, pd.Series], team: str, opponent: str, draws: bool) -> Figure:
    """A bar for each situation, split into a win, a draw and a loss."""
    names = {"win": f"{team} win", "draw": "Draw", "loss": f"{opponent} win"}
    traces = []
    for outcome in OUTCOMES if draws else ("win", "loss"):
        values = [float(chances[outcome]) for chances in rows.values()]
        traces.append(
            {"type": "bar", "orientation": "h", "x": values, "y": list(range(len(rows))), "meta": outcome}
            | {"name": theme.escaped(names[outcome]), "marker": {"color": SHADES[outcome]}}
            | {"text": [theme.escaped(percent(value)) if value >= 0.045 else "" for value in values]}
            | {"textposition": "inside", "insidetextanchor": "middle", "textfont": {"color": "white", "size": 19}}
            | {"textangle": 0, "hovertemplate": "%{x:.1%}"}
        )
    return theme.figure(
        traces,
        barmode="stack",
        bargap=0.3,
        xaxis={"range": [0, 1], "visible": False, "fixedrange": True},
        yaxis=_row_axis(list(rows)),
        legend={"traceorder": "normal"},
        font={"size": 17},
        height=70 + 72 * len(rows),
    )


def parts_bars(start: int, parts: Sequence[tuple[str, int]], title: str) -> Figure:
    """From the chance at the start, in whole per cent, a floating bar for each named change."""
    changes = np.array([start, *(change for _, change in parts)])
    ends = changes.cumsum()
    shades = [theme.GREY, *(theme.BLUE if change >= 0 else theme.VERMILION for _, change in parts), theme.GREY]
    bases = [*np.minimum(ends, ends - changes).tolist(), 0]
    bars = (
        {"type": "bar", "orientation": "h", "base": bases, "x": [*np.abs(changes).tolist(), int(ends[-1])]}
        | {"y": list(range(len(shades))), "marker": {"color": shades}, "meta": "parts", "hoverinfo": "skip"}
        | {"text": [f"{start}%", *(signed(change) for _, change in parts), f"{ends[-1]}%"]}
        | {"textposition": "outside", "cliponaxis": False, "textfont": {"size": 17}}
    )
    axis = {"tickvals": [0, 25, 50, 75, 100], "ticksuffix": "%", "showgrid": True, "fixedrange": True}
    return theme.figure(
        [bars],
        xaxis={
            **axis,
            "range": [min(ends.min(), 0), max(ends.max(), 100) + 9],
            "title": {"text": theme.escaped(title)},
        },
        yaxis=_row_axis(["At the start", *(name for name, _ in parts), "At the end"]),
        margin={"t": 6},
        height=100 + 34 * len(shades),
    )


def paired_bars(labels: Sequence[str], series: Mapping[str, Floats], shades: Sequence[str], title: str) -> Figure:
    """Bars side by side for each label."""
    traces = [
        {"type": "bar", "orientation": "h", "x": values.tolist(), "y": list(range(len(labels)))}
        | {"text": [f"{round(value, 1):,g}" for value in values], "textposition": "outside", "cliponaxis": False}
        | {"name": theme.escaped(name), "marker": {"color": shade}, "hoverinfo": "skip"}
        for (name, values), shade in zip(series.items(), shades, strict=True)
    ]
    longest = max(1.0, *(values.max() for values in series.values()))
    x_axis = {"title": {"text": theme.escaped(title)}, "range": [0, 1.2 * longest], "showticklabels": False}
    return theme.figure(
        traces,
        xaxis={**x_axis, "fixedrange": True},
        yaxis=_row_axis(list(labels), letters=16),
        legend={"xref": "container"},
        bargap=0.3,
        height=max(380, 80 + 50 * len(labels)),
    )


def _row_axis(names: list[str], letters: int = 60) -> dict[str, Any]:
    """A place for each name, the first at the top, in lines of so many `letters`."""
    texts = ["<br>".join(theme.escaped(line) for line in wrap(name, letters)) for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": texts}
    return {**ticks, "range": [len(names) - 0.5, -0.5], "showgrid": False, "fixedrange": True, "ticklabelstandoff": 8}


def _positions(side: Side, rows: pd.DataFrame) -> Floats:
    """Where times are drawn. Each period's added time has room of its own."""
    ends, rooms = side.games.layout.ends, np.array(side.added_time)
    minute, added = rows["minute"].to_numpy()[:, None], rows["added"].to_numpy()[:, None]
    return minute[:, 0] + np.where(minute == ends, np.minimum(added, rooms), (minute > ends) * rooms).sum(axis=1)


def _time_axis(side: Side) -> dict[str, Any]:
    layout = side.games.layout
    marks = side.path[(side.path["side"] == 0) & (side.path["what"] != "")]
    texts = [theme.escaped(name).replace("-quarter ", "-quarter<br>") for name in marks["what"]]
    if layout.periods > 4:
        texts = [texts[0], *(str(layout.ends.searchsorted(end) + 1) for end in marks["minute"].iloc[1:-1]), texts[-1]]
    ticks = _positions(side, marks).tolist()
    if side.timed and layout.periods <= 2:
        step = 15 if layout.length % 15 == 0 else 10 * (1 + layout.length // 100)
        minutes = [minute for minute in range(step, layout.length, step) if abs(layout.ends - minute).min() > step / 2]
        ticks += _positions(side, pd.DataFrame({"minute": minutes, "added": 0.0})).tolist()
        texts += [layout.time_text(minute) for minute in minutes]
    order = np.argsort(ticks)
    return {"tickvals": [ticks[i] for i in order], "ticktext": [texts[i] for i in order], "tickangle": 0}


def _bands(side: Side, x: Floats) -> list[theme.Trace]:
    path, games = side.path, side.games
    win, not_lost = path["win"].to_numpy(), 1 - path["loss"].to_numpy()
    edges = {"win": (np.zeros(len(x)), win), "draw": (win, not_lost), "loss": (not_lost, np.ones(len(x)))}
    traces = [
        theme.band(x, *edges[outcome], shade, fillcolor=theme.translucent(shade, 0.2 if outcome == "draw" else 0.42))
        for outcome, shade in SHADES.items()
        if games.draws or outcome != "draw"
    ]
    texts = []
    for _, row in path.iterrows():
        when = sentences.when_text(games, row) if row["what"] else games.layout.time_text(row["minute"], row["added"])
        parts = (
            f"{when}, {sentences.score_text(row['own'], row['other'])}",
            sentences.chances_text(games, side.team, row),
        )
        texts.append("<br>".join(theme.escaped(part) for part in parts))
    common = {"x": x.tolist(), "mode": "lines", "customdata": texts, "hovertemplate": "%{customdata}<extra></extra>"}
    if games.draws:
        line = {"color": theme.VERMILION, "width": 2.5}
        traces.append({**common, "y": not_lost.tolist(), "line": line, "meta": "not lost"})
    line = {"color": theme.BLUE, "width": 4}
    return [*traces, {**common, "y": win.tolist(), "line": line, "meta": "win", "name": theme.escaped(side.team)}]


def _band_names(side: Side) -> list[Note]:
    """Beside each band's start: whose it is, and the chance before the match."""
    start = side.path.iloc[0]
    low, high = np.clip(start["win"] / 2, 0.07, 0.55), np.clip(1 - start["loss"] / 2, 0.45, 0.93)
    names = {"win": (side.team, low), "loss": (side.opponent, high)}
    if side.games.draws:
        names["draw"] = "Draw", np.clip(start["win"] + start["draw"] / 2, low + 0.18, high - 0.18)
    return [
        _in_margin(f"{theme.escaped(_short(name))}<br>{theme.escaped(percent(start[outcome]))}", float(height))
        | {"font": {"color": SHADES[outcome], "size": 17, "weight": 700}}
        for outcome, (name, height) in names.items()
    ]


def _scoreboard(side: Side, x: Floats) -> list[theme.Trace]:
    """The lead, shaded for whoever holds it, with the score written at each change or break."""
    lead = (side.path["own"] - side.path["other"]).to_numpy()
    # Many points along a period keep the two shadings apart where the lead changes hands within it.
    fine = x if side.timed else np.union1d(x, np.linspace(0, x[-1], 100))
    level = lead if side.timed else np.interp(fine, x, lead)
    common = {"x": fine.tolist(), "yaxis": "y2", "mode": "lines", "hoverinfo": "skip"}
    traces = [
        {
            **common,
            "y": part.tolist(),
            "fill": "tozeroy",
            "fillcolor": theme.translucent(shade, 0.42),
            "line": {"width": 0},
        }
        for part, shade in ((level.clip(min=0), theme.BLUE), (level.clip(max=0), theme.VERMILION))
    ]
    traces.append({**common, "y": level.tolist(), "line": {"color": theme.GREY, "width": 2}, "meta": "lead"})

    steps = side.steps
    shown = steps.iloc[1:]
    if side.timed:
        shown = steps[(steps["own"] + steps["other"]).diff() > 0]
    if len(shown) > _MOST_LABELLED:
        shown = side.path[(side.path["side"] == 0) & (side.path["what"] != "")].iloc[1:]
    at, leads = _positions(side, shown), (shown["own"] - shown["other"]).to_numpy()
    above = np.where(shown["side"] != 0, shown["side"] > 0, leads >= 0)
    places = [
        f"{'top' if up else 'bottom'} {'left' if where > 0.97 * x[-1] else 'center'}"
        for up, where in zip(above, at, strict=True)
    ]
    texts = [sentences.score_text(own, other) for own, other in zip(shown["own"], shown["other"], strict=True)]
    scores = {"x": at.tolist(), "y": leads.tolist(), "mode": "markers+text", "text": texts, "textposition": places}
    look = {"marker": {"color": theme.GREY, "size": 5}, "textfont": {"size": 16, "weight": 700}, "cliponaxis": False}
    return [*traces, {**common, **scores, **look, "meta": "score"}]


def _events(side: Side, span: float) -> tuple[list[theme.Trace], list[Note]]:
    """Above the chart, a dot for each score in its side's colour and a card for each sending off, with their times."""
    games, events = side.games, side.steps[side.steps["side"] != 0]
    at, few = _positions(side, events), len(events) <= _MOST_LABELLED
    marks: dict[str, list[Any]] = {name: [] for name in ("color", "symbol", "text", "place", "hover")}
    written_to = -np.inf
    for position, (_, event) in zip(at, events.iterrows(), strict=True):
        card, when = sentences.is_card(games, event), sentences.when_text(games, event)
        own_shade = theme.BLUE if event["side"] > 0 else theme.VERMILION
        marks["color"].append(_CARD if card else own_shade)
        marks["symbol"].append("square" if card else "circle")
        marks["hover"].append(theme.escaped(f"{when}: {sentences.event_text(side, event)}"))
        # A time that would be printed over the one before is left to the hover.
        half_width = 0.0065 * span * len(when)
        fits = few and position - half_width > written_to
        marks["text"].append(when if fits else "")
        if fits:
            written_to = position + half_width
    trace = (
        {"x": at.tolist(), "y": np.full(len(at), 1.04).tolist(), "mode": "markers+text", "meta": "events"}
        | {"marker": {"color": marks["color"], "symbol": marks["symbol"], "size": 14 if few else 7}}
        | {"text": marks["text"], "textposition": "top center", "textfont": {"size": 15}, "cliponaxis": False}
        | {"customdata": marks["hover"], "hovertemplate": "%{customdata}<extra></extra>"}
    )
    faint = {"type": "line", "y0": 0, "y1": 1.04, "line": {"color": theme.FAINT, "width": 1}}
    return [trace], [{**faint, "x0": position, "x1": position} for position in at.tolist() if few]


def _turning_point(side: Side, step: int, span: float) -> tuple[Note, Note]:
    """A tag above the chart, and a line down through the event or a bracket over the period."""
    start, end = _positions(side, side.steps.iloc[[step - 1, step]]).tolist()
    shade = SHADES[side.outcome]
    shape = {"type": "line", "x0": start, "x1": end, "y0": 1.025, "y1": 1.025, "line": {"color": shade, "width": 4}}
    at, height = (start + end) / 2, 1.08
    if side.timed:
        at, height = end, 1.21
        shape |= {"x0": end, "y0": 0, "y1": 1.04, "line": {"color": shade, "width": 2, "dash": "dot"}}
    anchor = "center"
    if side.timed and not 0.1 < at / span < 0.92:
        anchor = "left" if at < span / 2 else "right"
    shift = {"left": -14, "center": 0, "right": 14}[anchor]
    return _tag("Turning point", shade, x=at, y=height, xanchor=anchor, xshift=shift), shape


def _tag(text: str, shade: str, **place: Any) -> Note:
    font = {"color": "white", "size": 17, "weight": 700}
    return {"text": f" {theme.escaped(text)} ", "font": font, "bgcolor": shade, "borderpad": 2, **place}


def _in_margin(text: str, height: float) -> Note:
    return {"text": text, "xref": "paper", "x": 0, "xanchor": "right", "xshift": -8, "y": height, "align": "right"}


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
