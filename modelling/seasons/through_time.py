"""The response through time: a line for each league, or for each unit that drifts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.charts import season_lines as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import calendar, in_order, labels_of
from modelling.numerics import Z95
from modelling.seasons.study import Study, Timeline
from modelling.wording.claims import Claim, claims_from, p_values
from modelling.wording.phrases import opening, plural, sentences

MAX_SERIES = 8


@dataclass(frozen=True)
class Path:
    """Rates through time, and the made-up row that stands for each."""

    line: Timeline
    rates: pd.DataFrame  # series, time, expected, lower, upper, observed, rows
    rows: pd.DataFrame
    levels: list[str]  # those that the rows take their effects from
    luck: np.ndarray  # the variance that each rate has from the chance mix of predictors in its rows


@dataclass(frozen=True)
class Change:
    """Between two rates of one series, each given by its place in `Path.rates`."""

    earlier: int
    later: int
    claim: Claim


def _timeline(study: Study) -> Timeline:
    if study.timeline is None:
        raise InputError("This chart needs a level of seasons, or change through time. Choose one on the Levels page.")
    return study.timeline


def series_names(study: Study) -> list[str]:
    """The leagues, or whatever else has a line of its own."""
    columns = _timeline(study).series
    return in_order(study.labels(columns).unique()) if columns else []


def _levels_within(study: Study, columns: Sequence[str]) -> list[str]:
    """The levels and drifts that those columns alone decide."""
    names = [level.name for level in study.fit.levels if set(level.group) <= set(columns)]
    return names + [drift.name for drift in study.fit.model.drifts if {drift.time, *drift.group} <= set(columns)]


def path(
    study: Study,
    like_for_like: bool = False,
    only: Sequence[str] | None = None,
    line: Timeline | None = None,
    event: str | None = None,
) -> Path:
    """A rate for each series and time, in order: for the rows as they were, or `like_for_like` for a typical row.

    `only` names the series that are wanted, and `line` is the study's own timeline unless given.
    `event` keeps to the results of one.
    """
    line = line or _timeline(study)
    fit, time, columns = study.fit, line.time, line.series
    data = study.observed.assign(series=study.labels(columns), time=study.labels([time]))
    data = data[data["size"] > 0]
    if only is not None:
        data = data[data["series"].isin(only)]
    keys = [*columns, time]
    if event is not None and study.roles.competition:
        data = data[study.labels([study.roles.competition])[data.index] == event]
        keys = list(dict.fromkeys([*keys, study.roles.competition]))
    order = study.rows[time].drop_duplicates().sort_values()
    times = in_order(order) if order.dtype.kind not in "iufM" else list(labels_of(order))
    data["place"] = pd.Index(times).get_indexer(pd.Index(data["time"]))
    cells = data.groupby(["series", "place"]).ngroup()
    totals = data.groupby(cells)[["y", "fitted", "size"]].sum()
    first = data.index.to_series().groupby(cells).first()

    rows = study.rows.loc[first, keys].reset_index(drop=True)
    if not like_for_like:
        for column in set(study.axes) - set(keys):
            rows[column] = pd.Series(fit.numbers(column)[data.index]).groupby(cells.to_numpy()).mean()
    rows, levels = study.completed(rows), _levels_within(study, keys)
    rates, luck = fit.predict(rows, levels=levels), np.zeros(len(rows))
    if not like_for_like:
        # The line goes through the fitted average of the real rows, which is less sure than one made-up row.
        luck = _luck(data, cells, totals)
        below = np.hypot(rates["expected"] - rates["lower"], Z95 * np.sqrt(luck))
        above = np.hypot(rates["upper"] - rates["expected"], Z95 * np.sqrt(luck))
        expected = totals["fitted"] / totals["size"]
        rates = pd.DataFrame({"expected": expected, "lower": expected - below, "upper": expected + above})
        if fit.family.support != "real":
            rates = rates.clip(lower=0, upper=1 if fit.family.takes_trials else None)
    names = data.loc[first, ["series", "time"]].reset_index(drop=True)
    rates = names.join(rates).assign(observed=totals["y"] / totals["size"], rows=cells.value_counts())
    return Path(line=line, rates=rates, rows=rows, levels=levels, luck=luck)


def _luck(data: pd.DataFrame, cells: pd.Series, totals: pd.DataFrame) -> np.ndarray:
    """The sampling variance of each cell's fitted average."""
    averages = (totals["fitted"] / totals["size"]).to_numpy()
    if len(data) >= 1.5 * len(totals):
        gaps = data["fitted"] / data["size"] - averages[cells]
        scatter = np.average(gaps**2, weights=data["size"]) * len(data) / (len(data) - len(totals))
    else:
        # With about one row a cell, the scatter shows in the steps from each time to the next.
        steps = pd.Series(averages).groupby(data["series"].groupby(cells).first()).diff().dropna()
        scatter = (steps**2).mean() / 2 if len(steps) else 0.0
    return (scatter * (data["size"] ** 2).groupby(cells).sum() / totals["size"] ** 2).to_numpy()


def largest_change(study: Study, found: Path, among: pd.DataFrame) -> Change | None:
    """The two rates of one series that differ most, of those that differ clearly.

    The claim allows for every pair of times, in every series of `among`, having been open to choice.
    """
    pairs, looks = [], 0
    for _, own in among.groupby("series"):
        looks += len(own) * (len(own) - 1) // 2
        widest = own["expected"].idxmin(), own["expected"].idxmax()
        surest = own["upper"].idxmin(), own["lower"].idxmax()
        pairs += [np.sort(np.array(pair)) for pair in (widest, surest, own.index[[0, -1]]) if pair[0] != pair[1]]
    if not pairs:
        return None
    fit, (earlier, later) = study.fit, np.array(pairs).T
    before, after = (found.rows.take(places).reset_index(drop=True) for places in (earlier, later))
    moved = fit.contrast(after, against=before, levels=found.levels)

    # The contrast's error is carried from the link scale to the response's by the slope between them.
    middle = fit.centre(before, levels=found.levels) + moved["estimate"].to_numpy() / 2
    slope = (fit.expected(middle + 1e-4) - fit.expected(middle - 1e-4)) / 2e-4
    errors = np.sqrt((slope * moved["se"].to_numpy()) ** 2 + found.luck[earlier] + found.luck[later])
    expected = found.rates["expected"].to_numpy()
    changes = expected[later] - expected[earlier]
    # The change must be clear to the model, and must also outweigh the chance mix of predictors.
    p = np.maximum(moved["p"], p_values(changes, errors)).where(changes * moved["estimate"] > 0, 1.0)
    claims = claims_from(changes, p, among=looks)
    claim = max(claims, key=lambda claim: (claim.clear, abs(claim.estimate)))
    return Change(earlier=int(earlier[claim.index]), later=int(later[claim.index]), claim=claim)


def through_time(study: Study, *, like_for_like: bool = False, highlight: str | None = None) -> Finding:
    line, notes = _timeline(study), ["Lines are the model's view, with a 95% band; rings are the raw figures."]
    sizes = study.labels(line.series).value_counts()
    picked = bool(line.series) and highlight in sizes.index
    only = None
    if len(sizes) > MAX_SERIES and not picked and study.shared_timeline:
        notes.append(f"The line is for all {len(sizes):,} {plural(study.level_words(line.series))} together.")
        if not like_for_like:
            notes.append("It also moves with who took part, which the headline does not count as change.")
        line = study.shared_timeline
    elif len(sizes) > MAX_SERIES:
        only = [*sizes.index[: MAX_SERIES - 1], str(highlight)]
        notes.append(f"The others drawn are those with the most {plural(study.roles.row_noun)}.")
    if like_for_like and study.predictors:
        notes.append("The lines hold every predictor at a typical value, so they show what the predictors miss.")

    event = _commonest_event(study, highlight if picked else None)
    if event is not None:
        notes.append(f"Only results at {event} count, since other events are on another scale.")

    found = path(study, like_for_like=like_for_like, only=only, line=line, event=event)
    rates = found.rates
    among = rates[rates["series"] == highlight] if picked else rates
    change = largest_change(study, found, among)
    chosen = str(among["series"].iloc[0] if change is None else rates["series"][change.later])
    headline, story = _told(study, found, chosen, change, every=among["series"].nunique() > 1)

    seasons, x = [], found.rows[line.time]
    if study.is_calendar(line.time) or x.dtype.kind not in "iufM":
        seasons = calendar(rates["time"].unique())
        x = rates["time"].map({season: place for place, season in enumerate(seasons)})
    elif x.dtype.kind == "M":
        x = x.astype("str")
    chart = charts.series_through_time(
        rates.assign(x=x),
        y=study.response.axis,
        x_title=study.roles.measure(line.time).title,
        seasons=seasons,
        chosen=chosen,
        dim=picked,
    )
    claim = None if change is None else change.claim
    return Finding(headline, figure=chart, detail=sentences(story, *notes), method=study.method, claim=claim)


def _commonest_event(study: Study, series: str | None) -> str | None:
    """Where athletes' results mix events, an average of them all would follow the programme and not the athletes."""
    column = study.roles.competition
    if study.roles.row not in ("result", "race") or column is None or column not in study.fit.categories:
        return None
    events = study.labels([column])
    if series is not None:
        events = events[study.labels(_timeline(study).series) == series]
    return str(events.mode().iloc[0])


def _told(study: Study, found: Path, series: str, change: Change | None, every: bool) -> tuple[str, str]:
    """The headline, and the figures behind it. `every` is whether several series were searched."""
    line, response, rates = found.line, study.response, found.rates
    name = study.unit_name(line.series, series) if series else ""

    def when(place: int) -> str:
        return study.at(line.time, found.rows[line.time].iloc[place])

    def modelled(place: int) -> str:
        return f"{response.brief(rates['expected'][place])} {when(place)}"

    def raw(place: int) -> str:
        return f"{response.brief(rates['observed'][place])} {when(place)}"

    last = int(rates.index[rates["series"] == series][-1])
    whose = f" for {name}" if name else ""
    latest = f"The latest{whose} is {modelled(last)} (raw figure {response.brief(rates['observed'][last])})."
    subject = f"{response.the} {response.per}".strip()
    if change is None or not change.claim.clear:
        if every:
            return f"No {study.level_words(line.series)} shows a clear change in {subject}", latest
        return f"There is no clear change in {subject}{whose}", latest

    earlier, later, claim = change.earlier, change.later, change.claim
    verb = "rose" if claim.sign > 0 else "fell"
    if response.is_raced:
        verb = "slipped" if claim.sign > 0 else "improved"
    headline = f"{subject} {verb} from {modelled(earlier)} to {modelled(later)}"
    story = f"The raw figures were {raw(earlier)} and {raw(later)}."
    headline = f"{study.unit_name(line.series, series, opens=True)}: {headline}" if series else opening(headline)
    return headline, sentences(story, latest if later != last else "")
