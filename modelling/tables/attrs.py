"""What a column's cells showed and its numbers no longer do: that they were race times, or had a per cent sign.

A table carries this in `attrs["times"]` and `attrs["per_cents"]`, each a tuple of names. Times are held as seconds,
and per cents as 0 to 1.
"""

from collections.abc import Mapping

import pandas as pd

from modelling.roles.meaning import Roles
from modelling.wording.measures import Measure

_ATTRS = {"time": "times", "share": "per_cents"}


def units_of(table: pd.DataFrame) -> dict[str, str]:
    """ "time" or "share", for each column that is one."""
    return {name: unit for unit, key in _ATTRS.items() for name in table.attrs.get(key, ())}


def with_units(table: pd.DataFrame, units: Mapping[str, str]) -> pd.DataFrame:
    """The table, marked with those of the units whose columns it holds as numbers."""
    numeric = [str(name) for name, dtype in table.dtypes.items() if dtype.kind in "iuf"]
    marked = table.copy(deep=False)
    marked.attrs = {key: tuple(name for name in numeric if units.get(name) == unit) for unit, key in _ATTRS.items()}
    return marked


def measure_of(table: pd.DataFrame, roles: Roles, column: str) -> Measure:
    """The column's measure, even if a later step has removed it from the table that the roles describe."""
    return roles.measures.get(column) or Measure(name=column, unit=units_of(table).get(column, "number"))


def kind_of(table: pd.DataFrame, column: str) -> str:
    """The column's key in `KINDS`."""
    if table[column].dtype.kind == "O":
        return "label"
    if table[column].dtype.kind == "M":
        return "date"
    return "time" if column in table.attrs.get("times", ()) else "number"
