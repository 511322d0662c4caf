"""What every step has in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import msgspec
import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.numerics import Ints
from modelling.roles.meaning import Roles
from modelling.tables.options import Reading
from modelling.wording.phrases import quoted


@dataclass(frozen=True)
class Setting:
    """What a step may use besides its own table."""

    tables: Mapping[str, pd.DataFrame]
    reading: Reading

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise InputError(f"There is no table '{name}'. Choose from {quoted(self.tables)}.")
        return self.tables[name]


@dataclass(frozen=True)
class Done:
    """A step's table, and what the user should know of it."""

    table: pd.DataFrame
    remark: str = ""
    warnings: Sequence[str] = ()  # could change a result
    units: Mapping[str, str] = field(default_factory=dict)  # of new or changed columns; "" for none
    left_out: str = ""  # why the table is shorter, if all that the step does is to leave rows out


class Step(msgspec.Struct, frozen=True, kw_only=True, tag_field="step", tag=str.lower):
    table: str = ""  # the table that it works on; `Dataset.with_step` takes "" for the main one

    reshapes: ClassVar[bool] = False  # whether a row is something else afterwards

    @property
    def target(self) -> str:
        """The table that holds the result."""
        return self.table

    @property
    def needs(self) -> tuple[str, ...]:
        """The columns that it uses."""
        return ()

    @property
    def renames(self) -> dict[str, str]:
        """The columns whose meaning passes to a new name."""
        return {}

    def on_table(self, name: str) -> Self:
        return msgspec.structs.replace(self, table=name)

    def describe(self, roles: Roles) -> str:
        raise NotImplementedError

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        raise NotImplementedError


def require_new(taken: Sequence[str] | pd.Index, *names: str) -> None:
    """Refuse a name that is blank, taken or given twice."""
    held = set(taken)
    for name in names:
        if not name.strip():
            raise InputError("The new column has no name. Type one.")
        if name in held:
            raise InputError(f"There is already a column called '{name}'. Give the new one another name.")
        held.add(name)


def require_numbers(table: pd.DataFrame, column: str) -> None:
    if table[column].dtype.kind not in "iuf":
        raise InputError(f"This needs numbers in '{column}'. Change that column's type, or choose another.")


def group_numbers(table: pd.DataFrame, columns: Sequence[str]) -> Ints:
    """Each row's group, numbered from 0 in order of appearance. A missing value is a value like any other."""
    if not columns:
        return np.zeros(len(table), np.int64)
    return np.asarray(table.groupby(list(columns), dropna=False, sort=False).ngroup(), dtype=np.intp)


def with_column(table: pd.DataFrame, name: str, values: pd.Series | np.ndarray) -> pd.DataFrame:
    changed = table.copy(deep=False)
    changed[name] = values
    return changed
