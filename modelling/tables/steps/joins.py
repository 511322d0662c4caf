"""Steps that bring in another table."""

import numpy as np
import pandas as pd

from modelling.cells import cells_of
from modelling.errors import InputError, require_columns
from modelling.labels import label_text, labels_of
from modelling.numerics import Ints
from modelling.roles.meaning import Roles
from modelling.tables import limits
from modelling.tables.attrs import kind_of, units_of
from modelling.tables.spellings import keys
from modelling.tables.steps.step import Done, Setting, Step, require_new
from modelling.wording.phrases import counted, listed, quoted

_SAMPLE = 20_000  # rows of a table from which keys are proposed


class Join(Step, frozen=True):
    """Adds columns of `other` to the rows that agree with it in each pair of `on`. A blank agrees with nothing."""

    other: str
    on: tuple[tuple[str, str], ...]  # (a column here, a column there)
    bring: tuple[str, ...] = ()  # otherwise every column but the keys
    keep_unmatched: bool = True

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(here for here, _ in self.on)

    def describe(self, roles: Roles) -> str:
        pairs = [here if here == there else f"{here} = {there}" for here, there in self.on]
        return f"Join {listed(self.bring) + ' from ' if self.bring else ''}{self.other} by {listed(pairs)}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        other = setting.table(self.other)
        if not self.on:
            raise InputError("Choose the columns by which the two tables' rows are matched.")
        their_keys = [there for _, there in self.on]
        brought = list(dict.fromkeys(self.bring)) or [str(name) for name in other.columns if name not in their_keys]
        require_columns(other, [*their_keys, *brought])
        names = {name: f"{self.other}_{name}" if name in table.columns else name for name in brought}
        require_new(table.columns, *names.values())

        # Count each row's partners, so that the size is known before anything is built.
        here, there = _key_numbers(table, other, self.on)
        sizes = np.bincount(there[there >= 0], minlength=max(here.max(), 0) + 1)
        partners = np.where(here >= 0, sizes[here], 0)
        if not partners.any():
            raise InputError(
                f"No row matches '{self.other}' by {quoted(self.needs)}: the first here is "
                f"'{_example(table, self.needs, 0)}', and there '{_example(other, their_keys, 0)}'. "
                "Choose other columns."
            )
        copies = np.maximum(partners, 1) if self.keep_unmatched else partners
        self._check_size(int(copies.sum()), len(table.columns) + len(brought), int(partners.max()))

        # With the other table's rows sorted by key, a row's partners lie side by side.
        by_key = np.argsort(there, kind="stable")[np.count_nonzero(there < 0) :]
        first_partner = (np.cumsum(sizes) - sizes)[here]
        rows = np.repeat(np.arange(len(table)), copies)
        nth_copy = np.arange(len(rows)) - np.repeat(np.cumsum(copies) - copies, copies)
        matched = partners[rows] > 0
        their_rows = np.full(len(rows), -1)
        their_rows[matched] = by_key[(first_partner[rows] + nth_copy)[matched]]

        left = table if (copies == 1).all() else table.take(rows).reset_index(drop=True)
        right = other[brought].reindex(their_rows).reset_index(drop=True).rename(columns=names)
        remark, warnings = self._account(
            table, partners, unused=int(np.count_nonzero(~np.isin(there, here[here >= 0])))
        )
        units = {new: units_of(other).get(name, "") for name, new in names.items()}
        return Done(pd.concat([left, right], axis=1), remark=remark, warnings=warnings, units=units)

    def _check_size(self, rows: int, columns: int, most_partners: int) -> None:
        if rows > limits.LIMITS["rows"]:
            raise InputError(
                f"This join would make {rows:,} rows, and the most is {limits.LIMITS['rows']:,}: one row here matches "
                f"up to {most_partners:,} in '{self.other}'. Match by more columns, or summarise that table first."
            )
        limits.check_shape(rows, columns, "the joined table")

    def _account(self, table: pd.DataFrame, partners: Ints, unused: int) -> tuple[str, list[str]]:
        unmatched, multiplied = partners == 0, partners > 1
        warnings = []
        if unmatched.any():
            fate = "kept with blanks" if self.keep_unmatched else "left out"
            example = _example(table, self.needs, int(unmatched.argmax()))
            warnings.append(
                f"{counted(int(unmatched.sum()), 'row')} with no match in '{self.other}' (first: {example}), {fate}."
            )
        if multiplied.any():
            example = _example(table, self.needs, int(multiplied.argmax()))
            warnings.append(
                f"{counted(int(multiplied.sum()), 'row')} with several matches in '{self.other}' (first: {example}), "
                f"now {int(partners[multiplied].sum()):,} rows."
            )
        remark = (
            f"{np.count_nonzero(~unmatched):,} matched, {np.count_nonzero(unmatched):,} unmatched, "
            f"{np.count_nonzero(multiplied):,} multiplied; {counted(unused, 'row')} of {self.other} not used."
        )
        return remark, warnings


class Stack(Step, frozen=True):
    """Puts the rows of `other` underneath, by column name."""

    other: str
    name: str = ""  # of a new column that says which table each row came from

    def describe(self, roles: Roles) -> str:
        return f"Add the rows of {self.other}"

    def apply(self, table: pd.DataFrame, setting: Setting) -> Done:
        other = setting.table(self.other)
        shared = table.columns.intersection(other.columns)
        unshared = table.columns.symmetric_difference(other.columns)
        if shared.empty:
            raise InputError(f"'{self.other}' shares no column with '{self.table}'. Rename its columns first.")
        limits.check_shape(len(table) + len(other), len(shared) + len(unshared), "the stacked table")
        for name in shared:
            if table[name].dtype.kind == other[name].dtype.kind:
                continue
            if other[name].isna().all():
                other = other.drop(columns=name)
            elif table[name].isna().all():
                table = table.assign(**{name: other[name].iloc[:0].reindex(table.index)})
            elif not {table[name].dtype.kind, other[name].dtype.kind} <= set("iuf"):
                raise InputError(
                    f"'{name}' holds {kind_of(table, name)}s in '{self.table}' but {kind_of(other, name)}s in "
                    f"'{self.other}'. Change the type of one."
                )
        stacked = pd.concat([table, other], ignore_index=True)
        if self.name:
            require_new(stacked.columns, self.name)
            origin = np.repeat([0, 1], [len(table), len(other)])
            stacked[self.name] = pd.array([self.table, self.other], dtype="str").take(origin)
        warnings = [f"Only one of the stacked tables has {quoted(unshared)}, so the other's rows are blank there."]
        return Done(stacked, warnings=warnings if len(unshared) else (), units=units_of(other))


def propose_keys(table: pd.DataFrame, other: pd.DataFrame) -> tuple[tuple[str, str], ...]:
    """The fewest like-named columns that single out a row of `other`, or else the pair whose values overlap most."""
    table = table.iloc[:: max(len(table) // _SAMPLE, 1)]

    def overlap(pair: tuple[str, str]) -> float:
        here, there = _key_numbers(table, other, (pair,))
        return float(np.isin(here, there[there >= 0]).mean())

    spelt = {str(name).casefold(): str(name) for name in other.columns}
    alike = [(str(name), spelt[str(name).casefold()]) for name in table.columns if str(name).casefold() in spelt]
    alike = [pair for pair in alike if overlap(pair) > 0]
    for size in range(1, len(alike) + 1):
        if not other.duplicated([there for _, there in alike[:size]]).any():
            return tuple(alike[:size])
    if alike:
        return tuple(alike)
    unique = [str(name) for name in other.columns[:10] if other[name].is_unique]
    pairs = [(str(here), there) for there in unique for here in table.columns[:20]]
    return (max(pairs, key=overlap),) if pairs else ()


def _key_numbers(table: pd.DataFrame, other: pd.DataFrame, on: tuple[tuple[str, str], ...]) -> tuple[Ints, Ints]:
    """For the rows of each table, numbers that are equal where the keys are, and -1 where a key is blank."""
    numbers = np.zeros(len(table) + len(other), np.int64)
    blank = np.zeros(len(numbers), bool)
    for here, there in on:
        codes = _shared_codes(table[here], other[there])
        blank |= codes < 0
        numbers, _ = pd.factorize(numbers * (codes.max() + 2) + codes)
    numbers[blank] = -1
    return numbers[: len(table)], numbers[len(table) :]


def _shared_codes(here: pd.Series, there: pd.Series) -> Ints:
    """Codes for the values of both columns, end to end. The number 7 is the label "7", and case does not matter."""
    kinds = {here.dtype.kind, there.dtype.kind}
    if kinds <= set("iuf") or kinds == {"M"}:
        return pd.factorize(pd.concat([here, there]))[0]
    codes, labels = pd.factorize(pd.concat([labels_of(here), labels_of(there)]))
    loose, _ = pd.factorize(keys(cells_of(labels.tolist())).to_pandas())
    return np.append(loose, -1)[codes]


def _example(table: pd.DataFrame, columns: list[str] | tuple[str, ...], row: int) -> str:
    values = (table[name].iloc[row] for name in columns)
    return ", ".join("a blank" if pd.isna(value) else label_text(value)[:40] for value in values)
