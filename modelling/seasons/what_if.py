"""The whole distribution of the response in a situation that the analyst sets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.charts import season_estimates as charts
from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import calendar, in_order, label_text, season_label, season_start
from modelling.seasons.contrasts import round_below, round_step
from modelling.seasons.study import Study
from modelling.wording.figures import percent
from modelling.wording.phrases import listed, opening, sentences

ANY = "Any"

_ANSWERS = ("No", "Yes")
_ABSURD = 1_000  # times the largest result
_BARS = 20
_FEW_UNITS = 5
_MOST_TRIES = 100_000
_TRIES = " tries"  # the setting for the number of tries, which no column is called

Situation = Mapping[str, object]


@dataclass(frozen=True)
class Setting:
    """One thing that the analyst can set, as text: chosen from `options`, or typed if there are none."""

    column: str
    title: str
    start: str
    options: tuple[str, ...] = ()


def settings(study: Study) -> list[Setting]:
    """Units, times, categories and numbers. The numbers start as they are in the most ordinary real row."""
    fit, model = study.fit, study.fit.model
    found = {}
    for column in model.group_columns:
        # A handful of units say too little about an unknown one for it to be a useful start.
        labels = in_order(study.rows[column].unique())
        found[column] = _choice(study, column, (ANY, *labels), start=ANY if len(labels) > _FEW_UNITS else labels[-1])
    for column in (*model.time_columns, *study.curved_times):
        found[column] = _time_setting(study, column)
    for column, labels in fit.categories.items():
        found[column] = _choice(study, column, tuple(labels), start=str(study.typical[column]))

    numbers = pd.DataFrame({column: fit.numbers(column) for column in study.axes})
    ordinary = (((numbers - numbers.mean()) / numbers.std()) ** 2).sum(axis=1).argmin() if study.axes else 0
    for column in study.numeric_inputs:
        measure, values = study.roles.measure(column), fit.numbers(column)
        start = values[ordinary if column in study.axes else study.middle_row]
        rounded = round(float(start), 1 - int(np.floor(np.log10(round_step(values)))))
        title = f"{measure.title} (%)" if measure.is_percentage else measure.title
        if study.is_yes_or_no(column):
            found[column] = _choice(study, column, _ANSWERS, start=_ANSWERS[int(rounded)])
        elif np.ptp(values) > 0:
            found.setdefault(column, Setting(column=column, title=title, start=measure.typed(rounded)))
    if model.trials or model.failures:
        title = study.roles.measure(model.trials).title if model.trials else "Tries"
        found[_TRIES] = Setting(column=_TRIES, title=title, start=f"{fit.observed['trials'].median():.0f}")
    return list(found.values())


def _choice(study: Study, column: str, options: tuple[str, ...], start: str) -> Setting:
    return Setting(column=column, title=opening(study.roles.name(column)), start=start, options=options)


def _time_setting(study: Study, column: str) -> Setting:
    """It starts at the latest time. Seasons are chosen from a list that ends with the next one."""
    values = study.rows[column]
    latest = label_text(study.times(column).iloc[-1])
    if start := season_start(latest):
        return _choice(study, column, (*calendar(values.unique()), season_label(start + 1)), start=latest)
    return Setting(column=column, title=opening(study.roles.name(column)), start=latest)


def situation(study: Study, typed: Mapping[str, str]) -> dict[str, object]:
    """From the text of each setting to values in the columns' own scales, so that 35 for a share is 0.35."""
    values: dict[str, object] = {}
    for column, text in typed.items():
        if text == ANY and column not in study.typical:
            continue
        if column == _TRIES:
            values[column] = _tries(text)
        elif study.rows[column].dtype.kind == "M" and column not in study.fit.categories:
            values[column] = _day(text)
        elif text in _ANSWERS and study.is_yes_or_no(column):
            values[column] = _ANSWERS.index(text)
        elif column in study.numeric_inputs:
            values[column] = study.roles.measure(column).parse(text)
        else:
            values[column] = text.strip()
    return values


def _tries(text: str) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) < 9 and 1 <= int(digits) <= _MOST_TRIES):
        raise InputError(f"'{text}' is not a number of tries. Type a whole number from 1 to {_MOST_TRIES:,}.")
    return int(digits)


def _day(text: str) -> pd.Timestamp:
    day = pd.to_datetime(text.strip(), format="ISO8601", errors="coerce")
    if pd.isna(day):
        raise InputError(f"'{text}' is not a date. Type it year first, like 2024-03-31.")
    return day.tz_localize(None)


def _beyond_the_data(study: Study, values: Situation) -> list[str]:
    """The predictors that are set outside their range. One that is further out than the range is wide is refused."""
    beyond = []
    for column in study.axes:
        seen, value = study.fit.numbers(column), values.get(column)
        if not isinstance(value, float | int) or seen.min() <= value <= seen.max():
            continue
        low, high, given = (study.value_text(column, end) for end in (seen.min(), seen.max(), value))
        if not seen.min() - np.ptp(seen) <= value <= seen.max() + np.ptp(seen):
            raise InputError(
                f"The data have {study.roles.name(column)} from {low} to {high}, so the model can say nothing about "
                f"{given}. Type a value nearer that range."
            )
        beyond.append(f"{study.roles.name(column)} ({low} to {high})")
    return beyond


def _row(study: Study, values: Situation) -> pd.DataFrame:
    """The situation as one row, with its tries wherever the model reads them."""
    model, row = study.fit.model, dict(values)
    tries = row.pop(_TRIES, None)
    if tries is not None:
        row |= {model.response.column: 0, str(model.trials or model.failures): tries}
    return study.completed(pd.DataFrame([row], index=[0]))


def distribution(study: Study, values: Situation) -> pd.DataFrame:
    """The chance of each result, or of each range of them, as `label` and `chance`."""
    fit, row = study.fit, _row(study, values)
    if fit.family.support == "rating":
        chances = fit.chances(row).iloc[0]
        return pd.DataFrame({"label": list(map(label_text, chances.index)), "chance": chances.to_numpy()})
    if fit.family.takes_trials and _TRIES not in values:
        labels, tops = list(_ANSWERS), np.zeros(1)
    else:
        ends = fit.predict_result(row, coverage=0.995).iloc[0]
        bins = _count_bins if fit.family.support in ("count", "hits") else _measured_bins
        labels, tops = bins(study, ends["lower"], ends["upper"])
        if tops[-1] + 1 == values.get(_TRIES):
            labels[-1] = labels[-1].removesuffix("+")
    below = fit.at_most(row, tops).iloc[0].to_numpy()
    return pd.DataFrame({"label": labels, "chance": np.diff(below, prepend=0, append=1)})


def _count_bins(_: Study, low: float, high: float) -> tuple[list[str], np.ndarray]:
    """The bars' labels, and the largest count of each but the last."""
    width = np.ceil((high - low + 1) / _BARS)
    starts = np.arange(low, max(high, low + width) + 1, width)
    labels = [f"{start:,.0f}" if width == 1 else f"{start:,.0f}–{start + width - 1:,.0f}" for start in starts]
    if low > 0:
        labels[0] = f"≤{starts[1] - 1:,.0f}"
    labels[-1] = f"{starts[-1]:,.0f}+"
    return labels, starts[1:] - 1


def _measured_bins(study: Study, low: float, high: float) -> tuple[list[str], np.ndarray]:
    """Bars centred on round values, and the upper edge of each but the last."""
    width = round_below((high - low) / 9)
    centres = width * np.arange(np.floor(low / width), np.ceil(high / width) + 1)
    labels = [study.response.measure.figure(round(centre, 10)) for centre in centres]
    return labels, centres[:-1] + width / 2


def _said(study: Study, column: str, value: object) -> str:
    text = study.value_text(column, value)
    if study.is_yes_or_no(column):
        text = "yes" if value else "no"
    return f"{study.roles.name(column)}: {text}"


def what_if(study: Study, values: Situation) -> Finding:
    """`values` gives any predictors, units, times and exposure; the rest are typical."""
    fit, response, beyond = study.fit, study.response, _beyond_the_data(study, values)
    row = _row(study, values)
    average, title = fit.predict(row).iloc[0], study.roles.measure(fit.model.response.column).title
    if not abs(average["expected"]) <= _ABSURD * study.observed["y"].abs().max():
        raise InputError("These values lead far beyond any result in the data. Check each one, and its unit.")
    chances = distribution(study, values)
    headline, notes = response.expect(average["expected"]), []
    if fit.family.takes_trials and _TRIES not in values:
        headline = response.expect(chances["chance"].iloc[-1])  # as its bar shows it
    elif fit.family.support == "rating":
        likeliest = chances.iloc[int(chances["chance"].argmax())]
        notes.append(f"The likeliest single result is {likeliest['label']}, at {percent(likeliest['chance'])}.")
    else:
        one = fit.predict_result(row, coverage=0.8).iloc[0]
        low, high = (f"{one[end]:,.0f}" if _TRIES in values else response.brief(one[end]) for end in ("lower", "upper"))
        out_of = f" out of {values[_TRIES]:,}" if _TRIES in values else ""
        notes.append(f"At least eight times in ten, one result lies between {low} and {high}{out_of}.")
    span = f"between {response.brief(average['lower'])} and {response.brief(average['upper'])} (95% interval)"
    if unnamed := [study.level_words((column,)) for column in fit.model.group_columns if column not in values]:
        notes.append(f"Depending on the {listed(unnamed)}, the average lies {span}.")
    else:
        notes.append(f"The average itself lies {span}.")
    if beyond:
        notes.append(f"This is a guess, as it goes beyond the data in {listed(beyond)}.")
    said = [_said(study, column, value) for column, value in values.items() if column != _TRIES]
    notes.append(f"Set at {'; '.join(said) or 'typical values'}.")
    if fit.model.response.steps:
        title = response.name
    chart = charts.chance_bars(list(chances["label"]), chances["chance"], title=title)
    return Finding(headline, figure=chart, detail=sentences(*notes, study.hindsight_note), method=study.method)
