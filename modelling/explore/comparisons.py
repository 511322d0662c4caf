"""A column against labels, a column alone, and summaries by group. Their headlines are plain facts."""

import numpy as np
import pandas as pd

from modelling.charts import theme
from modelling.charts.axes import measure_axis
from modelling.errors import InputError
from modelling.explore import drawing
from modelling.explore.averages import Tally, glance, totals
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.explore.selection import Selection, enough, shown_values
from modelling.explore.sentences import extremes, value_text
from modelling.findings import Finding
from modelling.numerics import Floats
from modelling.wording.figures import percent
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, opening, plural, sentences

_MOST_LABELS = 30
_MOST_BARS = 40


def highest_and_lowest(columns: Columns, choice: Choice, measure: Measure, averages: pd.DataFrame) -> tuple[str, str]:
    """A headline and a remark. `averages` has a `value`, `count` and `weight` for each phrase in its index."""
    kept, remark = enough(columns, choice, averages["count"].to_numpy(), averages["weight"].to_numpy())
    values = averages["value"][kept]
    ends = values[values.isin([values.min(), values.max()])]
    return extremes(measure, dict(zip(ends.index, ends, strict=True))), remark


def across_labels(chosen: Selection) -> Finding:
    """Each label's average with its range, the best at the top."""
    against = str(chosen.choice.against)
    names, measure = chosen.columns.labels(against).names, chosen.measure
    codes = chosen.rows.x.astype(np.intp)
    counts = np.bincount(codes, minlength=len(names))
    shown = np.argsort(-counts, kind="stable")[: min(_MOST_LABELS, np.count_nonzero(counts))]
    overall = np.bincount(codes, chosen.rows.amount)[shown] / np.bincount(codes, chosen.rows.weight)[shown]
    shown = shown[np.argsort(overall if measure.lower_is_better else -overall, kind="stable")]
    # The labels that are not shown share one last bin.
    place = np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))

    traces: list[theme.Trace] = []
    cells, ends = [], []
    for index, (group, rows) in enumerate(chosen.groups.items()):
        tally = Tally(rows, place[rows.x.astype(np.intp)], len(shown) + 1)
        means, used = tally.means(), np.flatnonzero(tally.counts[:-1])
        value, count, labels = means.value[used], tally.counts[used], [names[i] for i in shown[used]]
        reach = np.where(count >= 5, means.reach[used], 0)
        lower, upper = np.maximum(value - reach, rows.values.min()), np.minimum(value + reach, rows.values.max())
        offset = 0.7 * ((index + 0.5) / len(chosen.groups) - 0.5)
        shade = theme.colour(index)
        bars = {"array": (upper - value).tolist(), "arrayminus": (value - lower).tolist(), "color": shade, "width": 0}
        places = [f"{label} ({chosen.count(n)})" for label, n in zip(labels, count, strict=True)]
        traces.append(
            {"x": value.tolist(), "y": (used + offset).tolist(), "mode": "markers", "meta": "averages"}
            | {"marker": {"color": shade, "size": 10}, "error_x": bars}
            | drawing.hover(measure, value, places, group)
            | drawing.in_legend(group, listed=True)
        )
        within = f", {chosen.phrase(group)}" if group else ""
        phrases = [f"for {chosen.columns.phrase(against, label)}{within}" for label in labels]
        cells.append(pd.DataFrame({"value": value, "count": count, "weight": tally.weights[used]}, index=phrases))
        ends += [*lower, *upper]

    averages = pd.concat(cells)
    headline, remark = highest_and_lowest(chosen.columns, chosen.choice, measure, averages)
    headline += chosen.among
    if len(shown) < np.count_nonzero(counts):
        noun, rows_noun = plural(chosen.columns.measure(against).name), plural(chosen.columns.roles.row_noun)
        headline += f", of the {len(shown)} {noun} with the most {rows_noun}"
    key = "Lines are 95% ranges: where they overlap much, the order may be luck."
    figure = theme.figure(
        traces,
        xaxis={**measure_axis(measure, ends), "showgrid": True},
        yaxis=drawing.label_axis([chosen.columns.phrase(against, names[i]) for i in shown]),
        legend=drawing.legend(chosen),
        shapes=[theme.rule(chosen.rows.average, "x")],
        height=max(260, 120 + 22 * len(shown) + 4 * len(averages)),
    )
    detail = sentences(key, "The dotted line is the average of all.", remark, chosen.left_out)
    return Finding(headline=headline, figure=figure, detail=detail, method=chosen.method)


def alone(chosen: Selection) -> Finding:
    """How the values are spread, in each group."""
    if chosen.columns.kinds[chosen.choice.show] != "number":
        return _label_counts(chosen)
    measure, values = chosen.measure, chosen.rows.values
    edges = _edges(values, len(chosen.groups))
    centres = (edges[:-1] + edges[1:]) / 2
    traces = []
    for index, (group, rows) in enumerate(chosen.groups.items()):
        shares = np.histogram(rows.values, len(centres), range=(edges[0], edges[-1]))[0] / len(rows)
        trace = {"x": centres.tolist(), "y": shares.tolist(), "meta": "spread", **drawing.in_legend(group, listed=True)}
        trace |= drawing.hover(Measure("share", "share"), shares, [measure.figure(at) for at in centres], group)
        if len(chosen.groups) == 1:
            trace |= {"type": "bar", "marker": {"color": theme.BLUE}}
        else:
            trace |= {"mode": "lines", "line": {"color": theme.colour(index), "width": 3}}
        traces.append(trace)
    y_axis = {"tickformat": ".0%", "title": {"text": f"Share of {plural(chosen.columns.roles.row_noun)}"}}
    figure = theme.figure(
        traces, xaxis=measure_axis(measure, edges), yaxis=y_axis, legend=drawing.legend(chosen), bargap=0.06
    )

    if len(chosen.groups) > 1:
        averages = {f"for {chosen.phrase(group)}": rows.average for group, rows in chosen.groups.items()}
        headline = extremes(measure, averages) + chosen.among
    else:
        (group,) = chosen.groups
        subject = f"{measure.name} for {chosen.phrase(group)}" if group else measure.name
        low, high = (value_text(measure, end) for end in (values.min(), values.max()))
        headline = f"{opening(subject)}: {value_text(measure, chosen.rows.average)} on average, from {low} to {high}"
    beyond = ""
    if outside := int(((values < edges[0]) | (values > edges[-1])).sum()):
        beyond = f"Off the chart: {chosen.count(outside)} far from the rest."
    detail = sentences(f"From {chosen.count(len(values))}.", beyond, chosen.left_out)
    return Finding(headline=headline, figure=figure, detail=detail, method=f"Counts of {chosen.count(len(values))}.")


def _edges(values: Floats, groups: int) -> Floats:
    """Equal bins over all but the wildest values. Whole numbers sit in the middle of theirs."""
    sample = glance(values)
    low, high = np.quantile(sample, [0.02, 0.98])
    low, high = max(values.min(), 2 * low - high), min(values.max(), 2 * high - low)
    if low == high:
        low, high = values.min(), values.max()
    if low == high or not (sample % 1).any():
        width = np.ceil((high - low + 1) / _MOST_BARS)
        return np.arange(np.floor(low) - 0.5, high + width, width)
    return np.linspace(low, high, 1 + int(np.clip(np.sqrt(len(values)) / min(groups, 3), 5, _MOST_BARS)))


def _label_counts(chosen: Selection) -> Finding:
    columns, choice = chosen.columns, chosen.choice
    labels, name = columns.labels(choice.show), columns.measure(choice.show).name
    top = labels.commonest[:_MOST_LABELS]
    codes, known = labels.among(top).codes, labels.codes >= 0
    traces = []
    for index, group in enumerate(chosen.groups):
        own = known
        if choice.by is not None:
            own = known & (columns.labels(choice.by).among([group]).codes == 0)
        shares = np.bincount(codes[own] + 1, minlength=len(top) + 1)[1:] / own.sum()
        traces.append(
            {"type": "bar", "orientation": "h", "x": shares.tolist(), "y": list(range(len(top)))}
            | {"marker": {"color": theme.colour(index)}, "meta": "shares"}
            | drawing.hover(Measure("share", "share"), shares, top, group)
            | drawing.in_legend(group, listed=True)
        )
    x_axis = {"tickformat": ".1~%", "showgrid": True, "title": {"text": f"Share of {plural(columns.roles.row_noun)}"}}
    height = max(260, 120 + len(top) * (18 + 6 * len(traces)))
    figure = theme.figure(traces, xaxis=x_axis, yaxis=drawing.label_axis(top), height=height)
    most, rows = int((codes == 0).sum()), int(known.sum())
    word = "Joint commonest" if (codes == 1).sum() == most else "Commonest"
    headline = f"{word} {name}: {top[0]}, in {most:,} of {chosen.count(rows)} ({percent(most / rows)})"
    cut = f"The commonest {len(top)} of {len(labels.names):,}." if len(top) < len(labels.names) else ""
    detail = sentences(cut, chosen.left_out)
    return Finding(headline=headline, figure=figure, detail=detail, method=f"Counts of {chosen.count(rows)}.")


def summary(columns: Columns, choice: Choice) -> Finding:
    """A row for every label of `by`: how many rows, their average, spread and extremes."""
    measure, amount, weight = shown_values(columns, choice)
    codes, names = np.zeros(len(amount), dtype=np.intp), ["All"]
    if choice.by is not None:
        codes, names = columns.labels(choice.by).codes, columns.labels(choice.by).names
    known = np.isfinite(amount) & (weight > 0) & (codes >= 0)
    if not known.any():
        raise InputError(f"No row has a value of '{choice.show}' to summarise. Choose other columns.")
    codes, amount, weight = codes[known], amount[known], weight[known]
    grouped = pd.Series(amount / weight).groupby(codes)
    counts = grouped.size()
    weights = totals(codes, weight)[counts.index]
    averages = np.bincount(codes, amount)[counts.index] / weights
    figures = pd.DataFrame({"Average": averages}, index=counts.index)
    if columns.kinds[choice.show] == "number":
        figures[["Median", "Standard deviation", "Lowest", "Highest"]] = grouped.agg(["median", "std", "min", "max"])

    phrases = [f"over {counted(len(codes), columns.roles.row_noun)}"]
    if choice.by is not None:
        phrases = [f"for {columns.phrase(choice.by, names[code])}" for code in counts.index]
    cells = pd.DataFrame({"value": averages, "count": counts.to_numpy(), "weight": weights}, index=phrases)
    headline, detail = highest_and_lowest(columns, choice, measure, cells)
    if choice.by is not None and columns.kinds[choice.by] == "label":
        # The best first, but after them all those that rest on too little.
        kept, _ = enough(columns, choice, cells["count"].to_numpy(), weights)
        figures = figures.iloc[np.lexsort([averages if measure.lower_is_better else -averages, ~kept])]
    table = _in_units(figures, measure)
    table.insert(0, opening(plural(columns.roles.row_noun)), counts)
    title = "" if choice.by is None else columns.measure(choice.by).title
    table.index = pd.Index([names[code] for code in table.index], name=title)
    if choice.by is not None and choice.by == columns.roles.who and columns.roles.row in ("race", "mark"):
        detail = sentences(detail, "They were not all in the same races, so this is no ranking. See Competitors.")
    method = f"{measure.title}, summarised over {counted(len(codes), columns.roles.row_noun)}."
    return Finding(headline=headline, table=table, detail=detail, method=method)


def _in_units(figures: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Times as on a clock. Other figures stay numbers, so that the table sorts by them."""
    if measure.unit == "time":
        return figures.map(measure.figure, na_action="ignore")
    if measure.is_percentage:
        return (figures * (100 if measure.unit == "share" else 1)).round(1).add_suffix(" (%)")
    size = figures["Average"].abs().max()
    return figures.round(int(np.clip(3 - np.log10(size), 1, 8)) if size > 0 else 2)
