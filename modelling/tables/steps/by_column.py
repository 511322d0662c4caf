"""Steps that change, add or remove columns and leave the rows alone."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import joined, labels_of
from modelling.roles.ages import with_age
from modelling.roles.meaning import Roles, columns_in
from modelling.tables.attrs import units_of
from modelling.tables.expressions.evaluation import evaluate
from modelling.tables.expressions.syntax import columns_used, parse
from modelling.tables.kinds import retyped
from modelling.tables.log import Log
from modelling.tables.options import KINDS
from modelling.tables.steps.step import Done, Setting, Step, require_new, with_column
from modelling.wording.measures import Measure
from modelling.wording.phrases import counted, listed, quoted


class Rename(Step, frozen=True):
    column: str
    to: str

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def renames(self) -> dict[str, str]:
        return {self.column: self.to}

    def describe(self, roles: Roles) -> str:
        return f"Rename {self.column} to {self.to}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        require_new(table.columns, self.to)
        return Done(table.rename(columns=self.renames), units={self.to: units_of(table).get(self.column, "")})


class Retype(Step, frozen=True):
    column: str
    kind: str  # a key of KINDS

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, roles: Roles) -> str:
        return f"Read {self.column} as {KINDS.get(self.kind, self.kind).lower()}s"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        log = Log()
        values, unit = retyped(table, self.column, self.kind, setting.reading, log)
        return Done(with_column(table, self.column, values), warnings=log.warnings, units={self.column: unit})


class MergeLabels(Step, frozen=True):
    """Several values of a column become one or, if `into` is "", missing."""

    column: str
    labels: tuple[str, ...]
    into: str

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, roles: Roles) -> str:
        return f"In {self.column}, replace {listed(self.labels)} with {self.into or 'a blank'}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        column = table[self.column]
        if not self.labels:
            raise InputError(f"No value of '{self.column}' is chosen. Choose those to replace.")
        picked = labels_of(column).isin(self.labels)
        into: str | float = self.into or np.nan
        if self.into and column.dtype.kind == "M":
            raise InputError(f"'{self.column}' holds dates. Change its type to Label first.")
        if self.into and column.dtype.kind != "O":
            into = Measure(name=self.column, unit=units_of(table).get(self.column, "number")).parse(self.into)
        remark = f"{counted(int(picked.sum()), 'row')} changed."
        return Done(with_column(table, self.column, column.mask(picked, into)), remark=remark)


class Compute(Step, frozen=True):
    """A column from an expression such as `6*goals + behinds`."""

    name: str
    expression: str
    is_time: bool = False  # whether a result in seconds is a race time, where its parts do not say so
    replaces: bool = False  # whether it may take the place of a column of that name

    @property
    def needs(self) -> tuple[str, ...]:
        return columns_used(parse(self.expression))

    def describe(self, roles: Roles) -> str:
        return f"{self.name} = {self.expression}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        require_new([] if self.replaces else table.columns, self.name)
        result = evaluate(parse(self.expression), table)
        warnings = [
            f"'{self.name}' is missing in {counted(rows, 'row')}, because {cause}." for cause, rows in result.gaps
        ]
        unit = "time" if self.is_time else result.unit
        return Done(with_column(table, self.name, result.values), warnings=warnings, units={self.name: unit})


class Age(Step, frozen=True):
    """Years from `born` to `when`. Where that is unknown, an age in `whole` years stands in, taken at its middle."""

    name: str
    born: str
    when: str
    whole: str | None = None

    @classmethod
    def called_for(cls, table: pd.DataFrame, roles: Roles) -> "Age | None":
        """The step that gives athletes' results an exact age, if they have a date of birth and need one."""
        _, aged = with_age(table, roles)
        dated = roles.when is not None and table[roles.when].dtype.kind == "M"
        when = roles.when if dated else roles.season
        if aged.age is None or aged.age == roles.age or roles.born is None or when is None:
            return None
        return cls(name=aged.age, born=roles.born, when=when, whole=roles.age)

    @property
    def needs(self) -> tuple[str, ...]:
        return columns_in((self.born, self.when, self.whole))

    def describe(self, roles: Roles) -> str:
        return f"{self.name} = the years from {self.born} to {self.when}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        require_new(table.columns, self.name)
        aged, roles = with_age(table, Roles(row="result", born=self.born, season=self.when, age=self.whole))
        if aged is table:
            raise InputError(f"The years from '{self.born}' to '{self.when}' are not ages. Choose other columns.")
        return Done(with_column(table, self.name, aged[str(roles.age)]))


class Combine(Step, frozen=True):
    """One label from several columns, such as a year and a race's name."""

    name: str
    columns: tuple[str, ...]
    separator: str = " "

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    def describe(self, roles: Roles) -> str:
        return f"Combine {listed(self.columns)} as {self.name}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        require_new(table.columns, self.name)
        if len(self.columns) < 2:
            raise InputError("Choose two or more columns to combine.")
        labels = pd.DataFrame({name: labels_of(table[name]) for name in self.columns})
        return Done(with_column(table, self.name, joined(labels, self.separator)))


class KeepColumns(Step, frozen=True):
    """Keeps these columns, in this order."""

    columns: tuple[str, ...]
    exclude: bool = False  # remove them instead

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    def describe(self, roles: Roles) -> str:
        return f"{'Remove' if self.exclude else 'Keep only'} {listed(self.columns, 8)}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        if not self.columns:
            raise InputError("No column is chosen. Choose some.")
        kept = table.drop(columns=list(self.columns)) if self.exclude else table[list(dict.fromkeys(self.columns))]
        if kept.columns.empty:
            raise InputError(f"No column is left without {quoted(self.columns)}. Keep at least one.")
        return Done(kept)
