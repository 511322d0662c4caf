"""The chart of a match's chances, with its scoreboard."""

from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.games import sentences
from modelling.games.bars import SHADES
from modelling.games.sides import Side
from modelling.numerics import Floats
from modelling.wording.figures import percent, score_text

Note = dict[str, Any]

_CARD = "#D7191C"
_MOST_LABELLED = 14
_LETTERS = 12  # of a team's name on one line
_LETTER = 0.018  # the share of a narrow chart's width that one letter takes
_TIME_LETTER = 0.03  # the same in the narrowest window, which the events' times allow for since they have two lines


def curve(side: Side) -> Figure:
    """The team's chance of winning fills the chart from below, its opponent's from above, and a draw lies between."""
    path, x = side.path, _positions(side, side.path)
    span = x[-1]
    notes = [*_band_names(side), {**_in_margin(["Score"], 0.095), "yref": "paper"}]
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
    longest = max(len(line) for name in (side.team, side.opponent, "Draw 00%") for line in _lines(name))
    fixed = {"fixedrange": True, "showgrid": False}
    chance_axis = {"domain": [0.24, 1], "range": [0, 1.34 if side.timed else 1.13], "side": "right", **fixed}
    return theme.figure(
        traces,
        xaxis={**_time_axis(side), "range": [-0.004 * span, 1.012 * span], "anchor": "y2", **fixed},
        yaxis={**chance_axis, "tickvals": [0, 0.25, 0.5, 0.75, 1], "tickformat": ".0%"},
        yaxis2={"domain": [0, 0.21], "range": [lead.min() - room, lead.max() + room], "visible": False, **fixed},
        annotations=notes,
        shapes=shapes,
        showlegend=False,
        font={"size": 16},
        margin={"l": 20 + 10 * longest, "r": 10, "t": 6, "b": 10},
        height=510,
    )


def _positions(side: Side, rows: pd.DataFrame) -> Floats:
    """Where times are drawn. Each period's added time has room of its own."""
    ends, rooms = side.games.layout.ends, np.array(side.added_time)
    minute, added = rows["minute"].to_numpy()[:, None], rows["added"].to_numpy()[:, None]
    return minute[:, 0] + np.where(minute == ends, np.minimum(added, rooms), (minute > ends) * rooms).sum(axis=1)


def _time_axis(side: Side) -> dict[str, Any]:
    layout = side.games.layout
    marks = side.path[(side.path["side"] == 0) & (side.path["what"] != "")]
    texts = ["<br>".join(map(theme.escaped, wrap(name, 8))) for name in marks["what"]]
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
            f"{when}, {score_text(row['own'], row['other'])}",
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
    """Beside each band's start: whose it is, and the chance before the match. They keep apart in a low chart too."""
    start = side.path.iloc[0]
    notes = {
        "win": _in_margin([*_lines(side.team), percent(start["win"])], 0) | {"yanchor": "bottom"},
        "loss": _in_margin([*_lines(side.opponent), percent(start["loss"])], 1) | {"yanchor": "top"},
    }
    if side.games.draws:
        height = float(np.clip(start["win"] + start["draw"] / 2, 0.45, 0.55))
        notes["draw"] = _in_margin([f"Draw {percent(start['draw'])}"], height)
    return [note | {"font": {"color": SHADES[outcome], "size": 17, "weight": 700}} for outcome, note in notes.items()]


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
    # A score is written outside the shading, and gives way to a later one that it would be printed under.
    above = np.where(leads == 0, shown["side"] >= 0, leads > 0)
    shrank = (shown["side"].to_numpy() * leads) < 0
    sideways = np.where(at > 0.97 * x[-1], "left", np.where(shrank, "right", "center"))
    places = [f"{'top' if up else 'bottom'} {way}" for up, way in zip(above, sideways, strict=True)]
    texts = [score_text(own, other) for own, other in zip(shown["own"], shown["other"], strict=True)]
    for row in range(len(texts)):
        level_with = (above == above[row]) & (np.abs(leads - leads[row]) < 0.25 * max(np.ptp(lead), 1))
        if (level_with & (at - at[row] < _LETTER * x[-1] * len(texts[row])))[row + 1 :].any():
            texts[row] = ""
    scores = {"x": at.tolist(), "y": leads.tolist(), "mode": "markers+text", "text": texts, "textposition": places}
    look = {"marker": {"color": theme.GREY, "size": 5}, "textfont": {"size": 16, "weight": 700}, "cliponaxis": False}
    return [*traces, {**common, **scores, **look, "meta": "score"}]


def _events(side: Side, span: float) -> tuple[list[theme.Trace], list[Note]]:
    """Above the chart, a dot for each score in its side's colour and a square for each red card, with their times."""
    games, events = side.games, side.steps[side.steps["side"] != 0]
    at, few = _positions(side, events).tolist(), len(events) <= _MOST_LABELLED
    rows = [event for _, event in events.iterrows()]
    whens = [sentences.when_text(games, event) for event in rows]
    cards = np.array([sentences.is_card(games, event) for event in rows], dtype=bool)
    shades = np.where(cards, _CARD, np.where(events["side"] > 0, theme.BLUE, theme.VERMILION))
    marker = {
        "color": shades.tolist(),
        "symbol": np.where(cards, "square", "circle").tolist(),
        "size": 14 if few else 7,
    }
    hover = [theme.escaped(f"{when}: {sentences.event_text(side, row)}") for when, row in zip(whens, rows, strict=True)]
    dots = {
        "x": at,
        "y": [1.04 for _ in at],
        "mode": "markers",
        "marker": marker,
        "meta": "events",
        "customdata": hover,
    }
    dots |= {"hovertemplate": "%{customdata}<extra></extra>", "cliponaxis": False}
    if not few:
        return [dots], []

    # Each time goes on the lower of two lines that has room for it. The turning point's is on its tag.
    written_to = {1.1: -np.inf, 1.165: -np.inf}
    times: dict[str, list[Any]] = {"x": [], "y": [], "text": []}
    for step, position, when in zip(events.index, at, whens, strict=True):
        reach = _TIME_LETTER * span * len(when) / 2
        free = [height for height, end in written_to.items() if position - reach > end]
        if free and step != side.turning_point:
            written_to[free[0]] = position + reach
            for name, value in (("x", position), ("y", free[0]), ("text", when)):
                times[name].append(value)
    labels = {**times, "mode": "text", "textfont": {"size": 15}, "hoverinfo": "skip", "cliponaxis": False}
    faint = {"type": "line", "y0": 0, "y1": 1.04, "line": {"color": theme.FAINT, "width": 1}}
    return [dots, labels], [{**faint, "x0": position, "x1": position} for position in at]


def _turning_point(side: Side, step: int, span: float) -> tuple[Note, Note]:
    """A tag above the chart, and a line down through the event or a bracket over the period."""
    start, end = _positions(side, side.steps.iloc[[step - 1, step]]).tolist()
    shade = SHADES[side.outcome]
    shape = {"type": "line", "x0": start, "x1": end, "y0": 1.025, "y1": 1.025, "line": {"color": shade, "width": 4}}
    at, height, text = (start + end) / 2, 1.08, "Turning point"
    if side.timed:
        at, height = end, 1.28
        text += f", {sentences.when_text(side.games, side.steps.iloc[step])}"
        shape |= {"x0": end, "y0": 1.04, "y1": 1.25, "line": {"color": shade, "width": 2, "dash": "dot"}}
    anchor = "center"
    if side.timed and not 0.15 < at / span < 0.85:
        anchor = "left" if at < span / 2 else "right"
    shift = {"left": -14, "center": 0, "right": 14}[anchor]
    return _tag(text, shade, x=at, y=height, xanchor=anchor, xshift=shift), shape


def _tag(text: str, shade: str, **place: Any) -> Note:
    font = {"color": "white", "size": 17, "weight": 700}
    return {"text": f" {theme.escaped(text)} ", "font": font, "bgcolor": shade, "borderpad": 2, **place}


def _in_margin(lines: list[str], height: float) -> Note:
    text = "<br>".join(map(theme.escaped, lines))
    return {"text": text, "xref": "paper", "x": 0, "xanchor": "right", "xshift": -8, "y": height, "align": "right"}


def _lines(name: str) -> list[str]:
    return wrap(name, _LETTERS, max_lines=2, placeholder="…", break_long_words=len(name) > 2 * _LETTERS) or [name]
