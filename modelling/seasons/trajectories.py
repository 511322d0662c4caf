"""A line for each unit of a level, against a predictor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from modelling.charts import season_lines as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import in_order, joined
from modelling.multilevel.levels import Level
from modelling.numerics import Floats
from modelling.seasons.contrasts import Link, links
from modelling.seasons.study import Study
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, listed, opening, plural, sentences

MAX_LINES = 200
MAX_PANELS = 9
_FAR = 6  # standard deviations
_BINS = 12
_ROW, _UNIT = " row", " unit"  # working columns, named as no table's are
_MOST_TIMES = 8  # the points of its record that a drifting unit's line is averaged over


@dataclass(frozen=True)
class Lines:
    """Each table has `panel`, `x` and `expected`. The curves also have `lower` and `upper`."""

    units: pd.DataFrame  # with `unit` and `label`
    overall: pd.DataFrame
    observed: pd.DataFrame  # raw averages, with `label`: of each unit, or without a level of each stretch of x
    note: str


def line_level(study: Study, name: str | None = None) -> Level | None:
    """The named level, or else the athletes, or else the one that runs through time, or else the finest."""
    levels = study.fit.levels
    if name in [level.name for level in levels]:
        return study.fit.level(str(name))

    def likely(level: Level) -> tuple[bool, bool]:
        athletes = study.roles.row in ("result", "race") and level.group == (study.roles.who,)
        return athletes, study.timeline is not None and study.timeline.time in level.group

    return max(levels, key=likely, default=None)


def _named(study: Study, level: Level) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns that name each unit, and each one's `panel` and its `label` within the panel."""
    units = study.fit.unit_rows(level.name).reset_index(drop=True)
    first, *rest = level.group
    if rest and units[first].nunique() <= MAX_PANELS:
        return units, pd.DataFrame({"panel": units[first], "label": joined(units[rest])})
    return units, pd.DataFrame({"panel": "", "label": joined(units[[first, *rest]])})


def line_labels(study: Study, level: Level) -> list[str]:
    return in_order(_named(study, level)[1]["label"].unique())


def lines(
    study: Study,
    level: Level | None,
    predictor: str,
    *,
    link: bool = False,
    bands: bool = False,
    keep: str | None = None,
) -> Lines:
    """Every unit's curve over its own range of `predictor`, with the other predictors typical.

    With `bands`, intervals go round the unit to `keep`, or else round each of a few units, or else the overall line.
    """
    x, notes = study.fit.numbers(predictor), []
    # One mistyped value would squash every line into a corner.
    near = x[np.abs(x - x.mean()) <= _FAR * x.std()]
    if len(near) < len(x):
        left_off = counted(len(x) - len(near), "extreme value")
        notes.append(f"The chart leaves off {left_off} of {study.roles.name(predictor)}.")
    data = study.observed.assign(x=x.clip(near.min(), near.max()))

    if level is None:
        stretches = np.searchsorted(np.quantile(near, np.linspace(0, 1, _BINS + 1)[1:-1]), x)
        seen = _spans(data, stretches).assign(panel="", label="Raw average")
        whole = pd.DataFrame({"panel": [""], "low": near.min(), "high": near.max(), "banded": True})
        overall = _curves(study, pd.DataFrame(index=whole.index), whole, predictor, levels=[], link=link)
        return Lines(overall.head(0).assign(label=""), overall, seen, note=sentences(*notes))

    units, names = _named(study, level)
    seen = _spans(data, study.fit.units_of_rows(level.name)).join(names)
    panels = seen.reset_index(names="unit").groupby("panel", sort=False, as_index=False)
    spans = panels.agg(low=("low", "min"), high=("high", "max"), unit=("unit", "first"))
    if len(seen) > MAX_LINES:
        notes.append(f"The {MAX_LINES} with the most {plural(study.roles.row_noun)} are drawn, of {len(seen):,}.")
        seen = seen[seen.index.isin(seen["rows"].nlargest(MAX_LINES).index) | (seen["label"] == keep)]
    banded = seen["label"] == keep
    if not banded.any():
        banded[:] = seen["label"].nunique() <= charts.MOST_IN_LEGEND
    seen, spans = seen.assign(banded=bands & banded), spans.assign(banded=bands and not banded.any())
    own = _curves(
        study, units.loc[seen.index].rename_axis(_UNIT), seen, predictor, levels=_own_levels(study, level), link=link
    )

    # A panel's dashed line takes the effects of whatever the panel is, such as its league.
    shared = list(level.group[:1]) if names["panel"].iloc[0] else []
    outer = [name for name in study.fit.ancestors(level.name) if set(study.fit.level(name).group) <= set(shared)]
    overall = _curves(study, units.loc[spans["unit"], shared], spans, predictor, levels=outer, link=link)
    own["label"] = names["label"].loc[own["unit"]].array
    return Lines(own, overall, seen, note=sentences(*notes))


def _spans(data: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """Each group's range and mean of x, and its raw rate as `expected`."""
    grouped = data.groupby(groups)
    spans = grouped["x"].agg(low="min", high="max", x="mean", rows="size")
    return spans.assign(expected=grouped["y"].sum() / grouped["size"].sum())


def _own_levels(study: Study, level: Level) -> list[str]:
    return [level.name, *study.fit.ancestors(level.name)]


def _curves(
    study: Study, units: pd.DataFrame, spans: pd.DataFrame, predictor: str, *, levels: list[str], link: bool
) -> pd.DataFrame:
    """A curve for each of `units`, from its span's `low` to its `high`, with intervals where the span is `banded`."""
    steps = 24 if len(units) <= 60 else 12
    x = np.linspace(spans["low"].to_numpy(), spans["high"].to_numpy(), steps).T.ravel()
    grid = units.iloc[np.arange(len(units)).repeat(steps)].assign(**{predictor: x})
    eta = np.repeat(_centres(study, grid, levels)[:, None], 3, axis=1)
    if (banded := spans["banded"].to_numpy().repeat(steps)).any():
        rows, weights, used = _over_record(study, grid[banded], levels)
        eta[banded, 1:] = study.fit.weighted_sums(rows, weights, levels=used)[["lower", "upper"]]
    curves = pd.DataFrame(eta if link else study.fit.expected(eta), columns=["expected", "lower", "upper"])
    return curves.assign(x=x, unit=grid.index, panel=spans["panel"].array.repeat(steps))


def _centres(study: Study, rows: pd.DataFrame, levels: list[str]) -> Floats:
    copies, weights, used = _over_record(study, rows, levels)
    return weights @ study.fit.centre(copies, levels=used)


def _over_record(study: Study, rows: pd.DataFrame, levels: list[str]) -> tuple[pd.DataFrame, csr_array, list[str]]:
    """The rows as weighted sums: whole rows, their weights, and the levels and drifts to use.

    Where the index is named `_UNIT` it numbers units of the first level, and each is averaged over its own record.
    """
    fit, copies = study.fit, rows.assign(**{_ROW: np.arange(len(rows))})
    # A drift counts if the rows name its unit and its time, or if it is the unit's own.
    own = set(fit.level(levels[0]).group) if levels and rows.index.name == _UNIT else None
    named = set(rows.columns)
    drifts = [d for d in fit.model.drifts if set(d.group) == own or (d.group and {d.time, *d.group} <= named)]
    drifts += [drift for drift in fit.model.drifts if not drift.group and own and drift.time in own]
    if times := [drift.time for drift in drifts if drift.time not in rows.columns]:
        # Each row is repeated at a few evenly spaced times of its unit.
        record = study.rows[times].assign(**{_UNIT: fit.units_of_rows(levels[0])})
        record = record[record[_UNIT].isin(rows.index.unique())].drop_duplicates().sort_values([_UNIT, *times])
        by_unit = record.groupby(_UNIT)[_UNIT]
        record = record[by_unit.cumcount() % np.ceil(by_unit.transform("size") / _MOST_TIMES) == 0]
        copies = copies.join(record.set_index(_UNIT))
    source = copies[_ROW].to_numpy()
    weights = csr_array((1 / np.bincount(source)[source], (source, np.arange(len(copies)))))
    return study.completed(copies.reset_index(drop=True)), weights, [*levels, *(drift.name for drift in drifts)]


def trajectories(
    study: Study,
    predictor: str | None = None,
    level_name: str | None = None,
    *,
    link: bool = False,
    bands: bool = False,
    means: bool = False,
    highlight: str | None = None,
) -> Finding:
    """The paper's Figures 2 and 4."""
    if not study.axes:
        raise InputError("These lines run along a predictor, and the model has none. Add one on the Levels page.")
    if predictor is None or predictor not in study.axes:
        predictor = study.axes[0]
    level, response = line_level(study, level_name), study.response
    drawn = lines(study, level, predictor, link=link, bands=bands, keep=highlight)
    dotted = (means or level is None) and not link
    chart = charts.unit_lines(
        drawn.units,
        drawn.overall,
        drawn.observed if dotted else drawn.observed.head(0),
        x=study.roles.measure(predictor),
        y=Measure(name=f"{study.fit.family.link_name} of {response.full_name}") if link else response.axis,
        highlight=highlight,
        timed=level is not None and study.is_time(level.group[-1]),
    )

    notes = [drawn.note]
    if level is not None:
        spread = _spread(study, level, drawn.observed.index, predictor, highlight)
        notes = [spread, f"Each line is one {study.level_words(level.group)}, over its own range.", *notes]
    if len(study.predictors) > 1:
        notes.append("The other predictors are held at typical values.")
    if dotted:
        notes.append("Dots are raw averages.")
    if bands or level is None:
        notes.append("Bands are 95% intervals.")
    found = _link_drawn(study, predictor)
    return Finding(
        found.sentence if found else opening(f"{response.full_name} against {study.roles.name(predictor)}"),
        figure=chart,
        detail=sentences(*notes),
        method=study.method,
        claim=found.main.claim if found else None,
    )


def _link_drawn(study: Study, predictor: str) -> Link | None:
    """Of a predictor's links, the one for the labels that the chart holds."""
    own = [link for link in links(study) if link.main.step.column == predictor]
    typical = (link for link in own if all(study.typical[column] == label for column, label in link.main.step.where))
    return next(typical, None)


def _spread(study: Study, level: Level, drawn: pd.Index, predictor: str, highlight: str | None) -> str:
    """The highlighted lines, or else the highest and the lowest, at the average of the predictor."""
    units, names = (table.loc[drawn] for table in _named(study, level))
    response, lead = study.response, f"At average {study.roles.name(predictor)}"
    chosen = names["label"] == highlight
    if chosen.any():
        units, names = units[chosen], names[chosen]
    expected = study.fit.expected(_centres(study, units.rename_axis(_UNIT), _own_levels(study, level)))

    def said(place: int) -> str:
        panel, label = names.iloc[place]
        name = f"{panel} {study.unit_name(level.group[-1:] if panel else level.group, label)}".strip()
        return f"{response.brief(expected[place])} for {name}"

    if chosen.any():
        totals = study.observed.groupby(study.fit.units_of_rows(level.name)).sum().loc[units.index]
        raw = (totals["y"] / totals["size"]).tolist()
        own = [f"{said(place)} (raw figure {response.brief(value)})" for place, value in enumerate(raw)]
        return f"{lead}, the model gives {listed(own, most=5)}."
    if response.brief(expected.min()) == response.brief(expected.max()):
        return f"The {plural(study.level_words(level.group))} can hardly be told apart, so their lines lie together."
    return f"{lead}, the lines run from {said(int(expected.argmin()))} to {said(int(expected.argmax()))}."
