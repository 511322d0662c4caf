"""A line for each season against a predictor, and each league's rate through time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.charts import season_lines as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import calendar, in_order, joined
from modelling.multilevel.fit import MultilevelFit
from modelling.multilevel.levels import Level
from modelling.seasons import typical, words
from modelling.seasons.effects import contrasts
from modelling.seasons.proposal import is_time
from modelling.wording.phrases import counted, listed, opening, plural

MAX_LINES = 400
MAX_PANELS = 9
MAX_SERIES = 8
_FAR = 6  # standard deviations


@dataclass(frozen=True)
class Lines:
    """Each table has `panel` and `x`; the curves also have `expected`, `lower` and `upper`."""

    units: pd.DataFrame  # with `unit` and `label`
    overall: pd.DataFrame
    observed: pd.DataFrame  # each unit's mean `x` and `y`, with `label`
    note: str


def line_level(fit: MultilevelFit, name: str | None = None) -> Level:
    """The named level, or else the one that runs through time, or else the finest."""
    if not fit.design.levels:
        raise InputError("A trajectory is one unit's line, so the model needs a level. Choose one on the Levels page.")
    time = (typical.timeline(fit) or (None, None))[1]
    return fit.level(name) if name else min(fit.design.levels, key=lambda level: time not in level.group)


def _named(fit: MultilevelFit, level: Level) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The units, each one's panel, and its label within the panel."""
    units = typical.unit_rows(fit, level)
    first, *rest = level.group
    if rest and units[first].nunique() <= MAX_PANELS:
        return units, units[first], joined(units[rest])
    return units, pd.Series("", index=units.index), joined(units[[first, *rest]])


def line_labels(fit: MultilevelFit, level: Level) -> list[str]:
    return in_order(_named(fit, level)[2].unique())


def lines(fit: MultilevelFit, level: Level, predictor: str, link: bool = False, keep: str | None = None) -> Lines:
    """Every unit's curve over its own range of `predictor`, with the other predictors typical."""
    units, panel, label = _named(fit, level)
    note = ""
    if len(units) > MAX_LINES:
        note = f" {MAX_LINES} of the {len(units):,} lines are drawn."
        units = units[
            (label == keep) | units.index.isin(units.index[np.linspace(0, len(units) - 1, MAX_LINES).astype(int)])
        ]
    x = fit.design.source.numbers(predictor)
    # One mistyped value would squash every line into a corner.
    near = x[np.abs(x - x.mean()) <= _FAR * x.std()]
    if len(near) < len(x):
        note += f" The chart leaves off {counted(len(x) - len(near), 'extreme value')} of {words.words(predictor)}."
    data = typical.observed(fit).assign(x=x.clip(near.min(), near.max()))
    seen = data.groupby(level.grouping.codes).agg(
        low=("x", "min"), high=("x", "max"), x=("x", "mean"), y=("y", "sum"), trials=("trials", "sum")
    )
    seen = seen.loc[units.index].assign(panel=panel, label=label, y=lambda rows: rows["y"] / rows["trials"])
    above = [other.name for other in typical.ancestors(fit, level)]

    def curves(rows: pd.DataFrame, spans: pd.DataFrame, levels: list[str]) -> pd.DataFrame:
        steps = 24 if len(rows) <= 60 else 12
        x = np.linspace(spans["low"].to_numpy(), spans["high"].to_numpy(), steps).T.ravel()
        grid = rows.iloc[np.arange(len(rows)).repeat(steps)].reset_index(drop=True)
        grid[predictor] = x
        return fit.predict(typical.completed(fit, grid), levels, link).assign(
            x=x, unit=rows.index.repeat(steps), panel=spans["panel"].array.repeat(steps)
        )

    own = curves(units, seen, [level.name, *above])
    panels = seen.reset_index(names="unit").groupby("panel", sort=False, as_index=False)
    spans = panels.agg(low=("low", "min"), high=("high", "max"), unit=("unit", "first"))
    shared = list(level.group[:1]) if panel.iloc[0] else []
    outer = [name for name in above if set(fit.level(name).group) <= set(shared)]
    overall = curves(units.loc[spans["unit"], shared], spans, outer)
    with np.errstate(divide="ignore"):
        y = fit.family.link(seen["y"].to_numpy()) if link else seen["y"]
    return Lines(own.assign(label=label.loc[own["unit"]].array), overall, seen.assign(y=y), note)


def trajectories(
    fit: MultilevelFit,
    predictor: str | None = None,
    level_name: str | None = None,
    link: bool = False,
    bands: bool = False,
    means: bool = False,
    highlight: str | None = None,
) -> Finding:
    """The paper's Figures 2 and 4."""
    level, candidates = line_level(fit, level_name), typical.numeric_predictors(fit)
    if not candidates:
        raise InputError("These lines run along a predictor, and the model has none. Add one on the Levels page.")
    predictor = predictor or candidates[0]
    drawn, noun = lines(fit, level, predictor, link, highlight), words.words(level.group[-1])
    chart = charts.unit_lines(
        drawn.units,
        drawn.overall,
        drawn.observed if means else None,
        charts.Axis(opening(words.words(predictor)), predictor in words.PERCENTAGES),
        charts.Axis(words.axis_title(fit, link), fit.model.family == "binomial" and not link),
        bands,
        highlight,
        timed=is_time(level.units[level.group[-1]]),
    )
    sentences = contrasts(fit).set_index("column")["sentence"]
    headline = sentences.get(predictor, f"{words.axis_title(fit)} in each {noun}")
    others = ", with the other predictors at their averages" * (len(fit.model.predictors) > 1)
    detail = f"Each line is one {noun}, over the range that it saw{others}."
    detail += f"{drawn.note} {_spread_sentence(fit, level, predictor, highlight)}"
    detail += " Dots are raw averages." * means + " Bands are 95% intervals." * bands
    return Finding(str(headline), chart, detail=detail, method=words.method_note(fit))


def _spread_sentence(fit: MultilevelFit, level: Level, predictor: str, highlight: str | None) -> str:
    """The highest and lowest lines at the average of the predictor, or the highlighted ones."""
    units, panel, label = _named(fit, level)
    levels = [level.name, *(other.name for other in typical.ancestors(fit, level))]
    expected = fit.predict(typical.completed(fit, units), levels)["expected"]
    numbered = label.str.fullmatch(r"\d+").all() and not is_time(label)
    names = (panel + f" {words.words(level.group[-1])} " + label if numbered else panel + " " + label).str.strip()
    lead = f"At average {words.words(predictor)}"
    if highlight in set(label):
        own = [f"{words.amount(fit, expected[i])} in {names[i]}" for i in label.index[label == highlight]]
        return f"{lead}, expect {listed(own, 5)}, against {words.amount(fit, expected.mean())} overall."
    if np.ptp(expected) <= 1e-9 * abs(expected.mean()):
        return f"The {plural(words.words(level.group[-1]))} cannot be told apart, so their lines coincide."
    low, high = expected.argmin(), expected.argmax()
    return (
        f"{lead}, they run from {words.amount(fit, expected.iloc[low])} in {names.iloc[low]} "
        f"to {words.amount(fit, expected.iloc[high])} in {names.iloc[high]}."
    )


def season_rates(fit: MultilevelFit, like_for_like: bool = False) -> pd.DataFrame:
    """A row for each `series` and `time`, in calendar order: `expected`, `lower`, `upper` and `observed`.

    The expected rate is for the rows as they were played, or `like_for_like` for one typical row.
    """
    line = typical.timeline(fit)
    if line is None:
        raise InputError("This chart needs a level of seasons or years. Choose one on the Levels page.")
    keys = [column for column in line if column]
    labels = typical.labelled(fit, keys)
    by_unit = [labels[key] for key in keys]
    totals = typical.observed(fit).groupby(by_unit).sum()
    inputs = [] if like_for_like else [column for column in typical.numeric_inputs(fit) if column not in keys]
    numbers = pd.DataFrame({column: fit.design.source.numbers(column) for column in inputs}, index=labels.index)
    rows = typical.completed(fit, numbers.groupby(by_unit).mean().reset_index())
    levels = [level.name for level in fit.design.levels if set(level.group) <= set(keys)]
    rates = fit.predict(rows, levels, link=True)
    if not like_for_like:
        rates = rates.add(fit.family.link((totals["fitted"] / totals["trials"]).to_numpy()) - rates["expected"], axis=0)
    table = pd.DataFrame(fit.family.mean(rates.to_numpy()), columns=rates.columns)
    table = table.assign(series=rows[keys[0]] if line[0] else "", time=rows[line[1]])
    table = table.assign(observed=(totals["y"] / totals["trials"]).to_numpy(), rows=totals["trials"].to_numpy())
    rank = {label: i for i, label in enumerate(in_order(table["time"]))}
    return table.iloc[np.lexsort([table["time"].map(rank), table["series"]])].reset_index(drop=True)


def through_time(fit: MultilevelFit, like_for_like: bool = False, highlight: str | None = None) -> Finding:
    rates = season_rates(fit, like_for_like)
    detail = "Lines are the model's view with 95% bands; dots are what happened."
    if like_for_like:
        detail += " The lines hold every predictor at its overall average, so they show what the predictors miss."
    if rates["series"].nunique() > MAX_SERIES:
        largest = rates.groupby("series")["rows"].sum().nlargest(MAX_SERIES - 1).index
        rates = rates[rates["series"].isin([*largest, highlight])]
        detail += " Only those with the most rows are drawn."
    own = rates[rates["series"] == highlight] if highlight in set(rates["series"]) else rates
    moves = own.groupby("series")["expected"].agg(lambda rate: abs(rate.iloc[-1] - rate.iloc[0]))
    first, last = (rates[rates["series"] == moves.idxmax()].iloc[i] for i in (0, -1))
    headline = f"{words.amount(fit, last['expected'])} in {last['time']}"
    if first["time"] != last["time"]:
        clear = abs(last["expected"] - first["expected"]) > np.hypot(
            *(r["upper"] - r["expected"] for r in (first, last))
        )
        way = "much as the" if not clear else "up from" if last["expected"] > first["expected"] else "down from"
        earlier = f"{first['expected']:.0%}" if fit.model.family == "binomial" else words.figure_text(first["expected"])
        headline += f", {way} {earlier} in {first['time']}"
    headline = f"{last['series']}: {headline}" if last["series"] else opening(headline)
    axis = charts.Axis(words.axis_title(fit), fit.model.family == "binomial")
    chosen = last["series"] if highlight == last["series"] or rates["series"].nunique() > 3 else None
    chart = charts.series_through_time([(rates, axis)], calendar(rates["time"]), chosen, dim=chosen == highlight)
    return Finding(headline, chart, detail=detail, method=words.method_note(fit))


def series_names(fit: MultilevelFit) -> list[str]:
    """The leagues, or whatever else has a line through time."""
    series = (typical.timeline(fit) or (None, None))[0]
    return in_order(fit.design.table[series][fit.design.used].dropna().unique()) if series else []
