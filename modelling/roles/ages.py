"""Age on the day of a result, from a date of birth."""

from dataclasses import replace

import pandas as pd

from modelling.labels import labels_of, season_start
from modelling.roles.meaning import Roles
from modelling.wording.measures import Measure

DAYS_A_YEAR = 365.2425
_UNIX_YEAR = 1970


def with_age(table: pd.DataFrame, roles: Roles) -> tuple[pd.DataFrame, Roles]:
    """With one more column, which becomes the age, where athletes' results have a date or year of birth."""
    chosen_by_user = "age" in roles.told and (roles.age is None or roles.age in table.columns)
    if roles.row not in ("result", "race") or roles.born is None or chosen_by_user:
        return table, roles
    if roles.age in table.columns and (table[roles.age] % 1 > 0).any():  # it is exact already
        return table, roles
    dated = roles.when is not None and table[roles.when].dtype.kind == "M"
    when = roles.when if dated else roles.season
    if when is None:
        return table, roles
    age = (in_years(table[when]) - in_years(table[roles.born])).round(2)
    if roles.age in table.columns:  # a whole age is, on average, half a year short
        age = age.fillna(table[roles.age] + 0.5)
    age = age.where(age.between(3, 110))
    if age.isna().all():
        return table, roles
    name = "age"
    while name in table.columns:
        name = f"exact_{name}"
    measures = {name: Measure(name="age", unit="years"), **roles.measures}
    return table.assign(**{name: age}), replace(roles, age=name, measures=measures)


def in_years(column: pd.Series) -> pd.Series:
    """Dates as years with fractions. A year, or a season such as 2017/18, is taken at its middle."""
    if column.dtype.kind == "M":
        return _UNIX_YEAR + (column.dt.tz_localize(None) - pd.Timestamp(0)).dt.days / DAYS_A_YEAR
    labels = labels_of(column)
    starts = labels.map({label: season_start(label) for label in labels.dropna().unique()}).astype(float)
    return (starts + 1).fillna(pd.to_numeric(labels, errors="coerce") + 0.5)
