"""Stacks files into one table, by column name."""

import pandas as pd
import pyarrow as pa

from modelling.cells import Cells, each
from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.attrs import with_units
from modelling.tables.football_files import KICK_OFF, is_football_file
from modelling.tables.gaps import with_gaps_added
from modelling.tables.grid import Grid
from modelling.tables.kinds import ColumnReader, Source
from modelling.tables.log import Log
from modelling.tables.options import Reading
from modelling.tables.spellings import loose_names
from modelling.wording.phrases import quoted


def stacked(
    grids: list[Grid],
    reading: Reading,
    types: dict[str, str],
    log: Log,
    source: type[Source] = Source,
    reader: type[ColumnReader] = ColumnReader,
) -> pd.DataFrame:
    """One typed table from all the grids. A column that a file lacks is missing in that file's rows."""
    sources = [source(grid, reading) for grid in grids]
    found = _by_name(grids)
    rows = sum(map(len, grids))
    limits.check_shape(rows, len(found), "the files")
    if any(is_football_file(grid.header) for grid in grids):
        types = {KICK_OFF: "label"} | types
    else:
        _warn_of_unshared(found, grids, log)
    readers = []
    for name, held in found.items():
        pieces = [(source, held[i] if i in held else pa.nulls(len(source.grid))) for i, source in enumerate(sources)]
        readers.append(reader(name=name, pieces=pieces, chosen=types.get(name), log=Log()))
    columns = each(reader.read, readers, rows)
    for done in readers:
        log.add(done.log)
    table = pd.DataFrame(dict(zip(found, columns, strict=True)), copy=False)
    units = {done.name: done.unit for done in readers}
    if signed := {done.name: done.signed for done in readers if done.signed is not None}:
        table, timed = with_gaps_added(table, signed, log)
        units |= dict.fromkeys(timed, "time")
        log.kinds |= dict.fromkeys(timed, "time")
    return with_units(table, units)


def _by_name(grids: list[Grid]) -> dict[str, dict[int, Cells]]:
    """Each column's cells by file. Between files, names match whatever their case and spacing."""
    found: dict[str, dict[int, Cells]] = {}
    spelt: dict[str, str] = {}
    for i, grid in enumerate(grids):
        for name, key, cells in zip(grid.header, loose_names(grid.header), grid.columns, strict=True):
            known = spelt.setdefault(key, name)
            alone = name in found or known in grid.header or i in found.get(known, {})
            found.setdefault(name if alone else known, {})[i] = cells
    return found


def _warn_of_unshared(found: dict[str, dict[int, Cells]], grids: list[Grid], log: Log) -> None:
    for i, grid in enumerate(grids):
        lacks = [name for name, held in found.items() if i not in held]
        if lacks and not any(i in held and len(held) > 1 for held in found.values()):
            raise InputError(f"'{grid.name}' shares no column with the other files. Load it on its own.")
        if lacks:
            log.warnings.append(f"'{grid.name}' has no {quoted(lacks)}, so its rows are blank there. Check the names.")
