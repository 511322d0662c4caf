"""Which of a table's columns can play each part in a model, and which family suits a response."""

from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from modelling.multilevel.families import FAMILIES
from modelling.multilevel.time_reading import is_time
from modelling.roles.meaning import Roles
from modelling.seasons.study import are_seasons
from modelling.wording.measures import Measure

SAMPLE = 50_000
MOST_RATINGS = 11
_MOST_LABELS = 100
_FEWEST_FOR_A_CURVE = 5
_FEWEST_TIMES = 3


@dataclass(frozen=True)
class Candidates:
    responses: list[str]
    predictors: list[str]
    numbers: list[str]
    curves: list[str]  # numbers and times with enough values to bend
    levels: list[str]
    times: list[str]  # the likeliest first


def candidates(table: pd.DataFrame, roles: Roles) -> Candidates:
    found = Candidates(responses=[], predictors=[], numbers=[], curves=[], levels=[], times=[])
    for name in table.columns:
        column = table[name].dropna()
        numeric, dates = is_numeric_dtype(column), is_datetime64_any_dtype(column)
        whole = not numeric or is_whole(column.head(SAMPLE))
        distinct = column.nunique() if whole else column.head(SAMPLE).nunique()
        timed = dates or name in (roles.season, roles.when) or (whole and are_seasons(column))
        for part, suits in (
            (found.responses, distinct > 1 and not dates and (numeric or distinct <= MOST_RATINGS)),
            (found.predictors, distinct > 1 and not dates and (numeric or distinct <= _MOST_LABELS)),
            (found.numbers, distinct > 0 and numeric),
            (found.curves, distinct >= _FEWEST_FOR_A_CURVE and (numeric or (timed and is_time(column)))),
            (found.levels, whole and 1 < distinct < len(column)),
            (found.times, distinct >= _FEWEST_TIMES and timed and is_time(column)),
        ):
            if suits:
                part.append(name)
    found.times.sort(key=lambda name: (name != roles.season, name != roles.when))
    return found


def is_whole(values: pd.Series) -> bool:
    return bool((values.astype(float) % 1 == 0).all())


def plainest_family(support: str) -> str:
    """The first family that is offered for a kind of response."""
    return next(name for name, family in FAMILIES.items() if family.support == support)


def family_for(response: pd.Series, measure: Measure) -> str:
    """For two outcomes, ratings, counts that come near zero, or else for a measurement."""
    values = response.dropna()
    if not is_numeric_dtype(values):
        return plainest_family("rating" if values.nunique() > 2 else "hits")
    if values.isin([0, 1]).all():
        return plainest_family("hits")
    on_a_scale = values.min() == 1 and 2 < values.max() < MOST_RATINGS and is_whole(values)
    if on_a_scale and measure.unit == "number" and not measure.is_plural:
        return plainest_family("rating")
    countable = (measure.is_counted or measure.unit == "number") and is_whole(values) and values.min() >= 0
    if not countable or values.min() > 0.5 * values.mean():
        return plainest_family("real")
    # Under the plainest family, widely spread counts would get intervals that are far too narrow.
    plain = plainest_family("count")
    if values.var() > 2 * values.mean():
        return FAMILIES[plain].wider or plain
    return plain
