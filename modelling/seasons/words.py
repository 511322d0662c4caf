"""The sport's words for columns, and for the size of an effect."""

import numpy as np
import pandas as pd

from modelling.multilevel.fit import MultilevelFit
from modelling.numerics import Floats
from modelling.wording.figures import figure_text
from modelling.wording.phrases import counted, listed, opening

_NAMES = {
    "sa": "shooting accuracy",
    "hthg": "first-half home goals",
    "htag": "first-half away goals",
    "home1h": "a home lead at half time",
    "away1h": "an away lead at half time",
    "dhtg": "goals of half-time margin",
    "home": "playing at home",
}
_ONE = {"hthg": "first-half home goal", "htag": "first-half away goal", "dhtg": "goal of half-time margin"}
_ONE |= {name: name[:-1] for name in ("goals", "cards", "fouls", "corners")}
_NUMBERS: dict[float, str] = {1: "one", 2: "two", 5: "five", 10: "ten"}
PERCENTAGES = ("sa",)


def words(column: str) -> str:
    """A column as a coach would say it."""
    return _NAMES.get(column, column.replace("_", " "))


def option(column: str) -> str:
    """A column in a list of choices: its name, and its meaning where that is not plain."""
    return f"{column} ({_NAMES[column]})" if column in _NAMES else column


def row_noun(table: pd.DataFrame) -> str:
    return "match" if {"home_team", "away_team"} <= set(table.columns) else "row"


def level_words(group: tuple[str, ...]) -> str:
    """("league", "season") as "league season"."""
    return " ".join(map(words, group))


def response_words(fit: MultilevelFit) -> str:
    response = fit.model.response
    name = response.name if response.steps else words(response.column)
    return name if fit.design.success is None else f"{name} being {fit.design.success}"


def axis_title(fit: MultilevelFit, link: bool = False) -> str:
    """What a chart of expected values shows."""
    name = response_words(fit)
    if fit.model.family == "binomial":
        return f"Log odds of {name}" if link else f"Chance of {name}"
    if link and fit.model.family != "gaussian":
        return f"Log of expected {name}"
    return opening(name) + " a match" * (row_noun(fit.design.table) == "match")


def amount(fit: MultilevelFit, value: float) -> str:
    """An expected response, in words."""
    if fit.model.family == "binomial":
        whole = f"{100 * value:.0f}"
        return f"{'an' if whole[0] == '8' or whole in ('11', '18') else 'a'} {whole}% chance of {response_words(fit)}"
    if fit.model.family == "gaussian":
        return f"{response_words(fit)} of {figure_text(value)}"
    return f"{figure_text(value)} {response_words(fit)}"


def step_of(column: str, values: pd.Series) -> tuple[float, str]:
    """A round step of about one standard deviation, and its words."""
    if column in PERCENTAGES and values.median() <= 1:
        return 0.1, f"ten points more {words(column)}"
    spread = float(values.std()) or 1.0
    power = 10.0 ** np.floor(np.log10(spread))
    step = power * max(size for size in (1, 2, 5) if size * power <= spread * 1.001)
    step = max(step, 1.0) if (values % 1 == 0).all() else step
    noun = _ONE.get(column, words(column)) if step == 1 else words(column)
    size = _NUMBERS.get(step, np.format_float_positional(step, 8, trim="-"))
    countable = column in _ONE or (step > 1 and noun.endswith("s"))
    return step, f"{size} more {noun}" if countable else f"a rise of {size} in {words(column)}"


def as_change(fit: MultilevelFit, effect: Floats) -> Floats:
    """A link-scale difference as a percentage, or for the Gaussian in the response's units."""
    return effect if fit.model.family == "gaussian" else 100 * np.expm1(np.minimum(effect, 50))


def change_title(fit: MultilevelFit) -> str:
    return f"Difference in {'the odds of ' * (fit.model.family == 'binomial')}{response_words(fit)}"


def change_words(fit: MultilevelFit, change: float) -> str:
    """A value of `as_change` as "17% more goals"."""
    name, size = response_words(fit), abs(change)
    percent = f"{size:,.0f}%" if size >= 9.5 else f"{size:.1f}%"
    if fit.model.family == "gaussian":
        return f"{name} {figure_text(size)} {'higher' if change >= 0 else 'lower'}"
    if fit.model.family == "binomial":
        return f"{percent} {'higher' if change >= 0 else 'lower'} odds of {name}"
    return f"{percent} {'more' if change >= 0 else 'fewer'} {name}"


def half_time_note(fit: MultilevelFit) -> str:
    """A sentence to add where the model is told part of its own response."""
    told = fit.model.response.column == "goals" and {"hthg", "htag"} & {v.column for v in fit.model.predictors}
    return " Half-time goals are part of the total, so this model explains a match but cannot forecast one." * bool(
        told
    )


def unit_counts(fit: MultilevelFit) -> str:
    """Such as "6,538 matches in 19 league seasons and 2 leagues"."""
    units = [counted(level.grouping.units, level_words(level.group)) for level in fit.design.levels]
    return counted(fit.n_obs, row_noun(fit.design.table)) + (f" in {listed(units, 8)}" if units else "")


def method_note(fit: MultilevelFit) -> str:
    """The data and the model, for the end of a debrief."""
    return " ".join([f"{unit_counts(fit)}. {fit.method} Model: {fit.model}.", *fit.faults])
