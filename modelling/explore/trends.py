"""A column against a number or against time: averages, a smooth line, and what can be said of it."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.charts import theme
from modelling.charts.axes import measure_axis, season_ticks
from modelling.explore import drawing
from modelling.explore.averages import Rows, Smooth, glance, quantile_bins, sample_of, totals
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.explore.comparisons import highest_and_lowest
from modelling.explore.selection import Selection
from modelling.explore.sentences import more_of, value_text
from modelling.findings import Finding
from modelling.numerics import Floats, Ints
from modelling.wording import claims
from modelling.wording.figures import day_text
from modelling.wording.phrases import opening, plural, sentences

_MOST_DOTS = 2_500
_MOST_BANDS = 3  # more would hide one another
_LEAST_ROWS = 8
_POINTS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])  # where along x a curve is compared with itself


@dataclass(frozen=True, eq=False)
class _Averages:
    """One group's average in each stretch of x that has rows."""

    x: Floats
    value: Floats
    count: Ints
    weight: Floats
    places: list[str]


@dataclass(frozen=True)
class _Reading:
    """What one group's curve shows. `x` has the two points compared, or three where it turns at the middle one."""

    claim: claims.Claim
    x: tuple[float, ...]
    y: tuple[float, ...]


def along(chosen: Selection) -> Finding:
    against = str(chosen.choice.against)
    kind = chosen.columns.kinds[against]
    averages = {name: _averages(chosen, rows) for name, rows in chosen.groups.items()}
    least_stretches = 2 if kind == "number" else 6
    smooths = {
        name: Smooth(rows)
        for name, rows in chosen.groups.items()
        if len(rows) >= _LEAST_ROWS and len(averages[name].x) >= least_stretches
    }
    dots = usually_dots(chosen.columns, chosen.choice) if chosen.choice.dots is None else chosen.choice.dots
    figure = _figure(chosen, averages, smooths, dots)

    claim = None
    if kind == "number":
        headline, remark, claim = _link(chosen, smooths)
    else:
        headline, remark = _highs_and_lows(chosen, averages)
    key = "Dots are averages, and larger ones rest on more rows."
    if dots and len(chosen.rows) > _MOST_DOTS:
        key = f"Dots are a sample of {chosen.count(len(chosen.rows))}."
    elif dots:
        key = f"Each dot is one of {chosen.count(len(chosen.rows))}."
    band = ""
    if smooths:
        band = "A line is the smoothed average"
        band += ", with its 95% band." if len(chosen.groups) <= _MOST_BANDS else "."
    detail = sentences(remark, key, band, chosen.left_out)
    return Finding(headline=headline, figure=figure, detail=detail, method=chosen.method, claim=claim)


def usually_dots(columns: Columns, choice: Choice) -> bool:
    """Whether single rows are drawn in place of averages, unless the choice says."""
    varied = columns.kinds[choice.show] == "number" and not columns.has_few_values(choice.show)
    by_season = choice.against is not None and columns.kinds[choice.against] == "season"
    return len(columns.table) <= _MOST_DOTS and choice.per is None and varied and not by_season


def _averages(chosen: Selection, rows: Rows) -> _Averages:
    against = str(chosen.choice.against)
    kind = chosen.columns.kinds[against]
    if kind == "number":
        few = len(np.unique(glance(rows.x))) <= 40
        bins, _ = quantile_bins(rows, 42 if few else int(np.clip(len(rows) // 10, 4, 20)))
    elif kind == "season":
        bins = rows.x.astype(np.intp)
    else:
        bins, names = _periods(rows.x, float(np.ptp(chosen.rows.x)))
    count = np.bincount(bins)
    used = np.flatnonzero(count)
    x = np.bincount(bins, rows.x)[used] / count[used]
    if kind == "number":
        places = [f"at {chosen.columns.measure(against).figure(at)}" for at in x]
    elif kind == "season":
        places = [f"in {chosen.columns.labels(against).names[place]}" for place in used]
    else:
        places = [names[place] for place in used]
    weight = totals(bins, rows.weight)[used]
    value = np.bincount(bins, rows.amount)[used] / weight
    return _Averages(x=x, value=value, count=count[used], weight=weight, places=places)


def _periods(days: Floats, span: float) -> tuple[Ints, list[str]]:
    """Each day's year, month or day, whichever suits the span, and a phrase for each."""
    first = int(np.floor(days.min()))
    calendar = np.arange(first, int(days.max()) + 1).astype("datetime64[D]")
    unit = "D"
    if span > 120:
        unit = "Y" if span > 5 * 365 else "M"
    starts, period = np.unique(calendar.astype(f"datetime64[{unit}]"), return_inverse=True)
    phrases = {
        "Y": lambda day: f"in {day.year}",
        "M": lambda day: f"in {day.month_name()} {day.year}",
        "D": lambda day: f"on {day_text(day)}",
    }
    return period[(days - first).astype(np.intp)], [phrases[unit](pd.Timestamp(start)) for start in starts]


def _highs_and_lows(chosen: Selection, averages: dict[str, _Averages]) -> tuple[str, str]:
    """A plain fact about the periods."""
    cells = [
        pd.DataFrame(
            {"value": group.value, "count": group.count, "weight": group.weight},
            index=[f"for {chosen.phrase(name)} {place}" if name else place for place in group.places],
        )
        for name, group in averages.items()
    ]
    headline, remark = highest_and_lowest(chosen.columns, chosen.choice, chosen.measure, pd.concat(cells))
    return headline + chosen.among, remark


def _link(chosen: Selection, smooths: dict[str, Smooth]) -> tuple[str, str, claims.Claim | None]:
    """The clearest rise, fall or turn of any group's curve, allowing for all that were looked at."""
    shown, across = chosen.measure, chosen.columns.measure(str(chosen.choice.against))
    readings = {name: _read(smooth, len(smooths)) for name, smooth in smooths.items()}
    if not readings:
        return f"Too few rows or values to link {shown.name} with {across.name}", "", None
    name = min(readings, key=lambda name: readings[name].claim.p)
    found = readings[name]
    if not found.claim.clear:
        headline = f"No clear link between {across.name} and {shown.name}"
        if chosen.choice.against == chosen.columns.roles.when:
            headline = f"No clear change in {shown.name} over time"
        return f"{headline}: {value_text(shown, chosen.rows.average)} on average", "", found.claim

    bounds = chosen.rows.values.min(), chosen.rows.values.max()
    values = [value_text(shown, float(np.clip(value, *bounds))) for value in found.y]
    places = [value_text(across, at) for at in found.x]
    if len(found.x) == 3:
        headline = (
            f"{shown.superlative(up=found.y[1] > found.y[0])} {shown.name} with {across.name} near {places[1]}: "
            f"about {values[1]}, against {values[0]} at {places[0]} and {values[2]} at {places[2]}"
        )
    else:
        roles, onwards = chosen.columns.roles, f"with {more_of(across, up=True)}"
        if chosen.choice.against in (roles.when, roles.mark, roles.minute):
            onwards, places = "later on", [f"{across.name} {place}" for place in places]
        elif chosen.choice.against == roles.age:
            onwards = "with age"
        headline = (
            f"{more_of(shown, up=found.claim.sign > 0)} {onwards}: "
            f"about {values[0]} at {places[0]}, and {values[1]} at {places[1]}"
        )
    remark = "This is a link, and need not be a cause."
    who = chosen.columns.roles.who
    if who is not None and who in chosen.columns.units and who != chosen.choice.by:
        noun = "teams" if chosen.columns.roles.has_matches else plural(chosen.columns.measure(who).name)
        remark += f" It mixes differences between {noun} with change within each, which a model can tell apart."
    if len(readings) > 1:
        clear = sum(reading.claim.clear for reading in readings.values())
        remark = f"{clear} of the {len(readings)} lines can be told from a flat one, and this is the clearest. {remark}"
    return opening(f"{chosen.phrase(name)}: {headline}" if name else headline), remark, found.claim


def _read(smooth: Smooth, curves: int) -> _Reading:
    points = np.unique(smooth.quantiles(_POINTS))
    if len(points) < 2:
        points = smooth.quantiles(np.array([0.0, 1.0]))
    pairs = list(combinations(range(len(points)), 2))
    start, end = points[np.array(pairs).T]
    found = smooth.differences(start, end)
    p = claims.p_values(found.value, found.error, found.df)
    by_pair = dict(zip(pairs, claims.claims_from(found.value, p, among=curves * len(pairs)), strict=True))

    # A turn needs a clear rise on one side of a point and a clear fall on the other.
    last = len(points) - 1
    for middle in range(1, last):
        before, after = by_pair[0, middle], by_pair[middle, last]
        if before.sign * after.sign < 0:
            between = np.unique(smooth.quantiles(np.linspace(_POINTS[0], _POINTS[-1], 91)))
            turn = between[np.argmax(before.sign * smooth.at(between).value)]
            claim, x = max(before, after, key=lambda claim: claim.p), np.array([points[0], turn, points[last]])
            break
    else:
        # Of the clear differences, the largest is the main event.
        clear = [pair for pair in pairs if by_pair[pair].clear]
        pair = min(pairs, key=lambda pair: by_pair[pair].p)
        if clear:
            pair = max(clear, key=lambda pair: abs(by_pair[pair].estimate))
        claim, x = by_pair[pair], points[list(pair)]
    return _Reading(claim=claim, x=tuple(x), y=tuple(smooth.at(x).value))


def _figure(chosen: Selection, averages: dict[str, _Averages], smooths: dict[str, Smooth], dots: bool) -> Figure:
    values = chosen.rows.values
    low, high = values.min(), values.max()
    largest = max(group.count.max() for group in averages.values())
    behind: list[theme.Trace] = []
    lines: list[theme.Trace] = []
    for place, (name, rows) in enumerate(chosen.groups.items()):
        shade, group = theme.colour(place), averages[name]
        if dots:
            at = sample_of(len(rows), max(_MOST_DOTS * len(rows) // len(chosen.rows), 50))
            size, opacity = (8, 0.6) if len(chosen.rows) < 300 else (5, 0.3)
            marks: theme.Trace = {"x": rows.x[at], "y": rows.values[at], "mode": "markers", "meta": "rows"}
            marks |= drawing.hover(chosen.measure, marks["y"], _places(chosen, rows.x[at]), name)
            marks["marker"] = {"color": shade, "size": size, "opacity": opacity}
        else:
            places = [f"{where} ({chosen.count(n)})" for where, n in zip(group.places, group.count, strict=True)]
            marks = {"x": group.x, "y": group.value, "meta": "averages", "line": {"color": shade, "width": 3}}
            marks |= drawing.hover(chosen.measure, group.value, places, name)
            marks["mode"] = "markers" if name in smooths else "lines+markers"
            marks["marker"] = {"color": shade, "size": (4 + 7 * np.sqrt(group.count / largest)).round(1).tolist()}
        behind.append(marks | drawing.in_legend(name, listed=name not in smooths))
        if name in smooths:
            first, last = smooths[name].quantiles(np.array([0.002, 0.998]))
            x = np.linspace(first, last, 60)
            curve = smooths[name].at(x)
            lower, middle, upper = (np.clip(curve.value + side * curve.reach, low, high) for side in (-1, 0, 1))
            if len(chosen.groups) <= _MOST_BANDS:
                behind.insert(0, theme.band(x, lower, upper, shade, **drawing.in_legend(name, listed=False)))
            line = {"x": x, "y": middle, "mode": "lines", "meta": "smooth", "line": {"color": shade, "width": 3.5}}
            lines.append(line | {"hoverinfo": "skip"} | drawing.in_legend(name, listed=True))

    traces = [*behind, *lines]
    drawn = np.concatenate([trace["y"] for trace in traces])
    x_axis = _x_axis(chosen, np.concatenate([trace["x"] for trace in traces]))
    for trace in traces:
        trace["x"], trace["y"] = _on_axis(chosen, np.asarray(trace["x"])), np.asarray(trace["y"]).tolist()
    y_axis = measure_axis(chosen.measure, drawn, better_up=True)
    return theme.figure(traces, xaxis=x_axis, yaxis=y_axis, legend=drawing.legend(chosen), height=460)


def _places(chosen: Selection, x: Floats) -> list[str]:
    against = str(chosen.choice.against)
    kind = chosen.columns.kinds[against]
    if kind == "season":
        return [chosen.columns.labels(against).names[int(at)] for at in x]
    if kind == "date":
        return [day_text(day) for day in pd.to_datetime(np.floor(x), unit="D")]
    return [f"at {chosen.columns.measure(against).figure(at)}" for at in x]


def _on_axis(chosen: Selection, x: Floats) -> list[float]:
    """Plotly counts dates in milliseconds."""
    if chosen.columns.kinds[str(chosen.choice.against)] == "date":
        return (86_400_000 * x).round().tolist()
    return x.tolist()


def _x_axis(chosen: Selection, x: Floats) -> dict[str, Any]:
    against = str(chosen.choice.against)
    kind, measure = chosen.columns.kinds[against], chosen.columns.measure(against)
    title = {"title": {"text": theme.escaped(measure.title)}}
    if kind == "date":
        return {"type": "date", **title}
    if kind == "season":
        names = chosen.columns.labels(against).names
        first, last = int(x.min()), int(x.max())
        return season_ticks(names[first : last + 1], most=10, first_at=first) | title
    return measure_axis(measure, x)
