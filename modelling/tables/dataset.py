"""Named tables as they were read, an ordered list of steps, and what the columns of each result mean."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import without_collections
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles
from modelling.tables.attrs import units_of, with_units
from modelling.tables.carried_roles import carried
from modelling.tables.loading import read_files
from modelling.tables.log import Log
from modelling.tables.options import Ambiguous, Reading, SourceFile
from modelling.tables.receipt import Receipt, Stage
from modelling.tables.steps import Age, AnyStep, Join, Retype
from modelling.tables.steps.step import Setting
from modelling.tables.stored import Table
from modelling.tables.untangling import (
    arranging_results,
    arranging_rows,
    comparing_like_results,
    dropping_seeds,
    finding_matches,
)
from modelling.wording.phrases import quoted


class Events(NamedTuple):
    table: pd.DataFrame
    roles: Roles


@dataclass(frozen=True, eq=False)
class Dataset:
    """Each change gives a new dataset, or raises `InputError` and leaves this one as it was."""

    name: str
    read: tuple[Table, ...]
    main: str  # the table that the pages analyse
    meanings: Mapping[str, Roles] = field(repr=False)  # of each table, after the steps
    stages: tuple[Stage, ...] = field(default=(), repr=False)  # each step, with what it made
    files: tuple[SourceFile, ...] = ()  # read again only when the user changes how, or adds to them
    reading: Reading = field(default_factory=Reading)
    simulated: bool = False

    @classmethod
    def from_tables(cls, name: str, read: Sequence[Table], **more: Any) -> "Dataset":
        """With proposed roles. The main table is one of matches if there is one, and otherwise the longest."""
        meanings = {table.name: propose_roles(table.frame) for table in read}

        def claim(table: Table) -> tuple[bool, bool, int]:
            return meanings[table.name].has_matches, meanings[table.name].row != "event", len(table.frame)

        return cls(name=name, read=tuple(read), main=max(read, key=claim).name, meanings=meanings, **more)

    @classmethod
    def of(cls, name: str, table: pd.DataFrame, simulated: bool = False, **others: pd.DataFrame) -> "Dataset":
        """From tables that are already in memory."""
        frames = {"table": table, **others}
        read = [Table(key, with_units(frame.reset_index(drop=True), units_of(frame))) for key, frame in frames.items()]
        return cls.from_tables(name, read, simulated=simulated).with_main("table").untangled()

    @property
    def steps(self) -> tuple[AnyStep, ...]:
        return tuple(stage.step for stage in self.stages)

    @property
    def reshaping(self) -> list[type]:
        """The kinds of step that have changed what a row of the main table is."""
        return [type(step) for step in self.steps if step.reshapes and step.target == self.main]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, after the steps."""
        return self.tables_before(len(self.stages))

    def tables_before(self, place: int) -> dict[str, pd.DataFrame]:
        """The tables as the step at this place, from 0, finds them."""
        return _tables_after(self.read, self.stages[:place])

    @property
    def table(self) -> pd.DataFrame:
        return self.tables[self.main]

    @property
    def roles(self) -> Roles:
        """What the columns of `table` mean."""
        return self.meanings[self.main]

    def roles_of(self, name: str) -> Roles:
        return self.meanings[name]

    @property
    def events(self) -> Events | None:
        """The table of events in matches, if there is one."""
        names = [name for name, roles in self.meanings.items() if roles.row == "event"]
        return Events(self.tables[names[0]], self.meanings[names[0]]) if names else None

    @cached_property
    def digest(self) -> str:
        """Differs whenever a table or its roles could."""
        read = [(table.name, table.digest, table.units) for table in self.read]
        meanings = {name: replace(roles, told=()) for name, roles in self.meanings.items()}
        parts = [read, self.steps, self.main, meanings, self.reading.day_first, self.reading.decimal]
        return hashlib.sha256(msgspec.json.encode(parts, enc_hook=np.generic.item, order="sorted")).hexdigest()

    @property
    def receipt(self) -> Receipt:
        return self.receipts[self.main]

    @cached_property
    def receipts(self) -> dict[str, Receipt]:
        logs = {table.name: table.log for table in self.read}
        return {
            name: Receipt(
                table=table,
                roles=self.meanings[name],
                log=logs.get(name, Log()),
                stages=tuple(stage for stage in self.stages if stage.step.target == name),
            )
            for name, table in self.tables.items()
        }

    def with_roles(self, roles: Roles, name: str | None = None) -> "Dataset":
        """With these roles for the main table, or the one named. Corrections get the rest proposed round them."""
        name = self._known(name or self.main)
        if roles.told:
            roles = propose_roles(self.tables[name], roles)
        changed = replace(self, meanings={**self.meanings, name: roles})
        answered = {doubt.role for doubt in self.roles.doubts} - {doubt.role for doubt in changed.roles.doubts}
        if answered & {"row", "outcome"} and (steps := comparing_like_results(changed.table, changed.roles)):
            changed = changed.with_step(*steps)
        return changed.with_ages(since=self)

    def untangled(self) -> "Dataset":
        """With every step that loading adds."""
        seeds = dropping_seeds(self.table)
        unseeded = self.with_step(*seeds) if seeds else self
        return unseeded.with_names().with_results().with_ages()

    def with_names(self) -> "Dataset":
        """With steps that join given and family names, stack seasons, or untangle the sides and scores of matches."""
        for steps in filter(None, finding_matches(self.table, self.roles)):
            with suppress(InputError):  # such as a name that the table has already
                if (parted := self.with_step(*steps)).roles.holds_matches_plainly:
                    return parted
        names = arranging_rows(self.table, self.roles)
        return self.with_step(*names) if names else self

    def with_results(self) -> "Dataset":
        steps = arranging_results(self.table, self.roles)
        return self.with_step(*steps) if steps else self

    def with_ages(self, since: "Dataset | None" = None) -> "Dataset":
        """With a step that works out ages, if the main table has a date of birth that it did not have `since`."""
        if since and (since.roles.row, since.roles.born) == (self.roles.row, self.roles.born):
            return self
        step = Age.called_for(self.table, self.roles)
        return self.with_step(step) if step else self

    def with_main(self, name: str) -> "Dataset":
        return replace(self, main=self._known(name))

    def with_step(self, *steps: AnyStep) -> "Dataset":
        """With more steps at the end."""
        return self.with_steps([*self.steps, *steps])

    def with_steps(self, steps: Sequence[AnyStep]) -> "Dataset":
        """With this list of steps in place of the present one."""
        return self.changed(steps=steps)

    def changed(
        self, steps: Sequence[AnyStep] | None = None, files: Sequence[SourceFile] | None = None, **choices: Any
    ) -> "Dataset":
        """With other steps, other files or other `Reading` choices. Only what has to be is done again."""
        steps = self.steps if steps is None else steps
        steps = [step.on_table(step.table or self.main) for step in steps]
        files = self.files if files is None else tuple(files)
        reading = replace(self.reading, **choices)
        reading = replace(reading, types=self._types_in(steps))

        read, shared = self.read, 0
        if files and (reading != self.reading or files != self.files):
            only_types = files == self.files and replace(reading, types=self.reading.types) == self.reading
            before = [file for table in self.read for file in table.log.files] if only_types else []
            read = tuple(read_files(files, reading, before))
            if only_types:
                retyped = set(reading.types) ^ set(self.reading.types)
                read = tuple(self._only_retyped(table, retyped) for table in read)
        else:
            while shared < min(len(steps), len(self.stages)) and steps[shared] == self.steps[shared]:
                shared += 1
        stages = run_steps(read, steps[shared:], reading, done=self.stages[:shared])

        tables, meanings = _tables_after(read, stages), {}
        for name, table in tables.items():
            earlier = self.meanings.get(name)
            if earlier and table is self.tables[name]:
                meanings[name] = earlier
                continue
            if earlier:
                undone = [step for step in self.steps[shared:] if step.target == name]
                earlier = carried(earlier, undone, done=[step for step in steps[shared:] if step.target == name])
            meanings[name] = propose_roles(table, earlier)
        main = self.main if self.main in tables else read[0].name
        changed = replace(self, read=read, main=main, meanings=meanings, stages=stages, files=files, reading=reading)
        return changed.with_ages(since=self) if steps and isinstance(steps[-1], Join) else changed

    def _only_retyped(self, fresh: Table, types: set[tuple[str, str, str]]) -> Table:
        """The table that is held, with only those columns from a fresh reading. A later reader may differ in others."""
        held = next((table for table in self.read if table.name == fresh.name), fresh)
        columns = [column for owner, column, _ in types if owner == fresh.name]
        if not columns:
            return held
        if len(held.frame) != len(fresh.frame) or not set(columns) <= set(fresh.frame.columns):
            return fresh
        units = held.units | {column: fresh.units.get(column, "") for column in columns}
        frame = held.frame.assign(**{column: fresh.frame[column] for column in columns})
        return Table(fresh.name, with_units(frame, units), fresh.log)

    def _types_in(self, steps: Sequence[AnyStep]) -> tuple[tuple[str, str, str], ...]:
        """The changes of type that the reader makes, from the cells as written, so that 1.10 or DNF can come back.

        They are those that come first for a file's own column, unless its values hold all that its cells did.
        """
        untouched = {(table.name, column): table.frame[column] for table in self.read for column in table.log.kinds}
        types = [choice for choice in self.reading.types if not choice[0]]
        for step in steps:
            if isinstance(step, Retype) and (step.table, step.column) in untouched:
                held, choice = untouched[step.table, step.column].dtype.kind, (step.table, step.column, step.kind)
                lossless = held == "i" or (held == "f" and step.kind == "time")
                if not lossless or step.column in self.reading.types_of(step.table):
                    types.append(choice)
            for column in step.needs:
                untouched.pop((step.table, column), None)
        return tuple(types)

    def _known(self, name: str) -> str:
        if name not in self.tables:
            raise InputError(f"There is no table '{name}'. Choose from {quoted(self.tables)}.")
        return name


def run_steps(
    read: Sequence[Table], steps: Sequence[AnyStep], reading: Reading, done: Sequence[Stage] = ()
) -> tuple[Stage, ...]:
    """The stages that are `done`, and after them one for each step."""
    stages = list(done)
    for step in steps:
        setting = Setting(tables=_tables_after(read, stages), reading=reading)
        try:
            before = setting.table(step.table)
            require_columns(before, step.needs)
            result = step.apply(before, setting)
        except InputError as error:
            if isinstance(error, Ambiguous):
                raise
            raise InputError(f"Step {len(stages) + 1}, {step.describe(Roles())}: {error}") from error
        table = with_units(result.table.reset_index(drop=True), units_of(before) | dict(result.units))
        stages.append(Stage(step=step, rows_before=len(before), done=replace(result, table=table)))
    return tuple(stages)


def _tables_after(read: Sequence[Table], stages: Sequence[Stage]) -> dict[str, pd.DataFrame]:
    return {table.name: table.frame for table in read} | {stage.step.target: stage.done.table for stage in stages}


def untangled_matches(table: pd.DataFrame, roles: Roles | None) -> tuple[pd.DataFrame, Roles]:
    """A table of matches as loading it in the app would leave it, unless the caller says what its columns mean."""
    if roles is not None:
        return table, roles
    table = without_collections(table)
    roles = propose_roles(table)
    if not (dropping_seeds(table) or any(finding_matches(table, roles))):
        return table, roles
    data = Dataset.of("matches", table)
    return data.table.set_axis(table.index), data.roles


def untangled_results(table: pd.DataFrame, roles: Roles | None) -> tuple[pd.DataFrame, Roles]:
    """The same for a table of athletes' results."""
    if roles is not None:
        return table, roles
    table = without_collections(table)
    roles = propose_roles(table)
    if not (arranging_rows(table, roles) or arranging_results(table, roles)):
        return table, roles
    data = Dataset.of("results", table)
    return data.table, data.roles
