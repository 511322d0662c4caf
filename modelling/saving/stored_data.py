"""A dataset as format 2 holds it: the tables as they were read, the steps, and the roles as they stood."""

from collections.abc import Callable
from dataclasses import fields
from typing import Annotated

import msgspec
import pandas as pd

from modelling.errors import require_columns
from modelling.roles.league_points import SYSTEMS
from modelling.roles.meaning import COLUMN_ROLES, PAIRED_ROLES, ROWS, Roles, columns_in
from modelling.tables.dataset import Dataset, run_steps
from modelling.tables.log import Log
from modelling.tables.options import Reading, SourceFile
from modelling.tables.steps import AnyStep
from modelling.tables.stored import Table

Part = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
"""The name of a part, which is the SHA-256 of its bytes."""


class _File(msgspec.Struct):
    name: str
    part: Part


class _Table(msgspec.Struct):
    name: str
    part: Part
    units: dict[str, str]
    log: Part


class StoredData(msgspec.Struct):
    name: str
    simulated: bool
    tables: Annotated[list[_Table], msgspec.Meta(min_length=1)]
    steps: tuple[AnyStep, ...]
    main: str
    roles: dict[str, Roles]
    files: list[_File]
    reading: Reading


def stored(data: Dataset) -> tuple[StoredData, dict[str, bytes]]:
    """The entry in the index, and the parts that it names. Each part is made once, however often this is called."""
    parts = {file.digest: file.content for file in data.files}
    tables = []
    for table in data.read:
        parts |= {table.digest: table.parquet, table.log_file.digest: table.log_file.content}
        tables.append(_Table(name=table.name, part=table.digest, units=table.units, log=table.log_file.digest))
    entry = StoredData(
        name=data.name,
        simulated=data.simulated,
        tables=tables,
        steps=data.steps,
        main=data.main,
        roles=dict(data.meanings),
        files=[_File(file.name, file.digest) for file in data.files],
        reading=data.reading,
    )
    return entry, parts


def restored(entry: StoredData, read_part: Callable[[str], bytes]) -> Dataset:
    """No file is read and no role is proposed. Raises `ValueError` if the pieces do not fit together."""
    read = tuple(
        Table.from_parquet(
            name=table.name,
            content=read_part(table.part),
            units=table.units,
            log=msgspec.json.decode(read_part(table.log), type=Log),
        )
        for table in entry.tables
    )
    data = Dataset(
        name=entry.name,
        read=read,
        main=entry.main,
        meanings=entry.roles,
        stages=run_steps(read, entry.steps, entry.reading),
        files=tuple(SourceFile(file.name, read_part(file.part)) for file in entry.files),
        reading=entry.reading,
        simulated=entry.simulated,
    )
    if set(entry.roles) != set(data.tables) or entry.main not in data.tables:
        raise ValueError("the roles are not those of the tables")
    for name, roles in entry.roles.items():
        _check_roles(roles, data.tables[name])
    return data


def _check_roles(roles: Roles, table: pd.DataFrame) -> None:
    named = [getattr(roles, role) for role in (*COLUMN_ROLES, *PAIRED_ROLES)]
    require_columns(table, columns_in(tuple(named)))
    told = {entry for entry in roles.told if not entry.startswith("measure:")}
    if (
        roles.row not in ROWS
        or roles.league_points not in SYSTEMS
        or not told <= {field.name for field in fields(Roles)}
    ):
        raise ValueError("a role is unknown")
