"""Files and the choices made about them, from which the table and its receipt follow."""

import hashlib
from copy import copy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import msgspec
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles
from modelling.tables.cells import Grid
from modelling.tables.columns import stacked
from modelling.tables.edits import filtered, with_column
from modelling.tables.files import grids_of
from modelling.tables.football import by_team
from modelling.tables.football_files import is_football_file, with_predictors
from modelling.tables.layout import find_table
from modelling.tables.preparation import Ambiguous
from modelling.tables.preparation import Preparation as Preparation
from modelling.tables.preparation import SourceFile as SourceFile
from modelling.tables.receipt import Log, Receipt


@dataclass(frozen=True)
class Dataset:
    """Nothing is read until `table` or `receipt` is asked for, which raises `InputError` if it cannot be."""

    name: str
    files: tuple[SourceFile, ...]
    preparation: Preparation = field(default_factory=Preparation)
    simulated: bool = False
    told: Roles | None = None  # the roles as the user last corrected them

    @cached_property
    def digest(self) -> str:
        """Differs whenever the table could."""
        parts = [[(file.name, file.digest) for file in self.files], self.preparation, self.told]
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.receipt.table

    @cached_property
    def roles(self) -> Roles:
        """What the columns of `table` mean."""
        return propose_roles(self.table, self.told)

    def with_roles(self, roles: Roles) -> "Dataset":
        other = replace(self, told=roles)
        vars(other)["receipt"] = self.receipt
        return other

    @cached_property
    def receipt(self) -> Receipt:
        table, read = self._read
        log = Log(**{item.name: copy(getattr(read, item.name)) for item in fields(read)})
        if self.preparation.drop_repeats:
            repeated = table.duplicated()
            log.left_out["repeating an earlier row"] += int(repeated.sum())
            table = table[~repeated].reset_index(drop=True)
        if self.preparation.per == "team":
            log.rows_added, table = len(table), by_team(table)
        elif self.preparation.per != "match":
            raise InputError(f"A row cannot be per '{self.preparation.per}'. Choose 'match' or 'team'.")
        for added in self.preparation.added:
            table = with_column(table, added, log)
        for rule in self.preparation.filters:
            table = filtered(table, rule, log)
        return Receipt(table, log)

    def prepared(self, **changes: Any) -> "Dataset":
        """The same files with some choices changed. Raises `InputError` at once if they give no table."""
        other = replace(self, preparation=replace(self.preparation, **changes))
        if "_read" in vars(self) and other.preparation.reading == self.preparation.reading:
            vars(other)["_read"] = self._read
        other.receipt  # noqa: B018
        return other

    @cached_property
    def _read(self) -> tuple[pd.DataFrame, Log]:
        log = Log()
        grids = [self._found(grid, log) for grid in grids_of(self.files, self.preparation, log)]
        table = stacked(grids, self.preparation, log)
        require_columns(table, [column for column, _ in self.preparation.types])
        return with_predictors(table, log) if is_football_file(table.columns) else table, log

    def _found(self, grid: Grid, log: Log) -> Grid:
        """The table in a grid. Where a workbook's fullest sheet holds none, its other sheets are offered."""
        try:
            return find_table(grid, log)
        except InputError as error:
            chosen = self.preparation.sheets
            books = [book for book in log.sheets if grid.name.startswith(f"{book}, ") and book not in dict(chosen)]
            if not books:
                raise
            answers = {f"Read {sheet}": {"sheets": (*chosen, (books[0], sheet))} for sheet in log.sheets[books[0]]}
            raise Ambiguous(str(error), answers, "Or name another sheet with sheet=.") from error
