"""Stacks files by column name, and gives each column its type."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from modelling.errors import InputError
from modelling.labels import season_start
from modelling.tables import limits
from modelling.tables.cells import NO_RESULT, NO_VALUE, Cells, Grid, cells_of, each, matching, spread
from modelling.tables.dates import read_dates
from modelling.tables.football_files import KICK_OFF, is_football_file
from modelling.tables.names import keys, read_labels
from modelling.tables.numbers import are_codes, decimal_marks, read_numbers
from modelling.tables.preparation import KINDS, Preparation
from modelling.tables.receipt import Log
from modelling.tables.times import CLOCK, read_times
from modelling.wording.phrases import counted, quoted

_SAMPLE = 1_000
_SCORE = r"\d+:\d"  # 2:1, which no clock shows
_ID_NAME = re.compile(r"(?i)^(race|heat|event|match|bib)$|(^|[^a-z])(id|no|nr|code)\.?$")
_DATE_NAME = re.compile(r"(?i)(^|[^a-z])(date|datum|fecha)([^a-z]|$)")


@dataclass
class _Source:
    """One file, with what it shows of its own way of writing numbers and dates."""

    grid: Grid
    preparation: Preparation

    @cached_property
    def marks(self) -> tuple[str | None, str | None]:
        """The decimal mark in this file's "1.234" and in its "1,234", or None if only the user can say."""
        seen = decimal_marks(pa.concat_arrays([cells[:200] for cells in self.grid.columns]))
        sure = next(iter(seen)) if len(seen) == 1 else self.preparation.decimal
        if self.grid.decimal and seen == {","}:  # the file's kind says one thing and its cells another
            return self.preparation.decimal, sure
        return sure or self.grid.decimal, sure

    def read(self, kind: str, cells: Cells, column: str) -> np.ndarray:
        where = f"'{column}' of '{self.grid.name}'"
        if kind == "date":
            day_first = True if is_football_file(self.grid.header) else self.preparation.day_first
            return read_dates(cells, where, day_first, as_numbers=True)
        return read_times(cells) if kind == "time" else read_numbers(cells, where, *self.marks)


_Pieces = list[tuple[_Source, Cells]]


def stacked(grids: list[Grid], preparation: Preparation, log: Log) -> pd.DataFrame:
    """One typed table from all the grids. A column that a file lacks is missing in that file's rows."""
    sources = [_Source(grid, preparation) for grid in grids]
    found = _by_name(grids)
    limits.check_shape(sum(len(grid.columns[0]) for grid in grids), len(found), "the files")
    chosen = dict(preparation.types)
    if any(is_football_file(grid.header) for grid in grids):
        chosen.setdefault(KICK_OFF, "label")
    else:
        _warn_of_unshared(found, grids, log)
    sizes = [len(grid.columns[0]) for grid in grids]

    def read(name: str) -> tuple[pd.Series, Log]:
        own, held = Log(), found[name]
        pieces = [(source, held[i] if i in held else pa.repeat("", sizes[i])) for i, source in enumerate(sources)]
        kind = chosen.get(name) or _guess(name, list(held.values()), own)
        column, own.kinds[name] = _typed(name, kind, pieces, name in chosen, own)
        return column, own

    table = {}
    for name, (column, own) in zip(found, each(read, list(found), sum(sizes)), strict=True):
        table[name] = column
        log.kinds |= own.kinds
        log.merged += own.merged
        log.warnings += own.warnings
        log.notes += own.notes
    return pd.DataFrame(table, copy=False)


def _by_name(grids: list[Grid]) -> dict[str, dict[int, Cells]]:
    """Each column's cells by file. Between files, names match whatever their case and spacing."""
    found: dict[str, dict[int, Cells]] = {}
    spelt: dict[str, str] = {}
    for i, grid in enumerate(grids):
        loose = [key.replace("_", " ") for key in keys(cells_of(grid.header)).to_pylist()]
        for name, key, cells in zip(grid.header, loose, grid.columns, strict=True):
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
            log.warnings.append(f"'{grid.name}' has no {quoted(lacks)}, so its rows are blank there.")


def _guess(name: str, pieces: list[Cells], log: Log) -> str:
    sample = pa.concat_arrays([spread(cells, max(_SAMPLE // len(pieces), 50)) for cells in pieces])
    values = sample.filter(~matching(sample, NO_VALUE))
    if not len(values):
        return "label" if matching(sample, "NA|None|Nan").any() and not matching(sample, NO_RESULT).any() else "number"
    if _ID_NAME.search(name) and matching(values, r"\d+\.\d*[1-9]\d*").any():
        return "label"  # heat 1.10 is not heat 1.1
    if matching(values, r"-?\d+(\.\d+)?").all() and not _DATE_NAME.search(name):
        return "number"
    if matching(values, r".*[0-9０-９].*|(?i:true|false|wahr|falsch|vrai|faux|verdadero|vero|falso)").mean() < 0.5:
        return "label"
    enough = np.clip(1 - 5 / len(values), 0.75, 0.95)  # the rest are strays: one in twenty, or a handful
    if _DATE_NAME.search(name) and (~np.isnat(read_dates(values, name, True, as_numbers=True))).mean() >= enough:
        return "date"
    numbers = ~np.isnan(read_numbers(values, name))
    if numbers.all():
        return "number"
    times = ~np.isnan(read_times(values)) & ~matching(values, _SCORE)
    shares = {
        "date": 1 - np.isnat(read_dates(values, name, True)).mean(),
        "number": numbers.mean(),
        "time": times.mean() * (times & ~numbers & matching(values, CLOCK)).any(),
    }
    kind = max(shares, key=lambda kind: shares[kind])
    if 0.5 <= shares[kind] < enough:
        log.warnings.append(
            f"'{name}' is read as labels, because only {shares[kind]:.0%} of its cells hold a {KINDS[kind].lower()}. "
            "Change its type if the others are mistakes."
        )
    return kind if shares[kind] >= enough else "label"


def _typed(name: str, kind: str, pieces: _Pieces, chosen: bool, log: Log) -> tuple[pd.Series, str]:
    if kind not in KINDS:
        raise InputError(f"'{kind}' is not a type of column. Choose from {quoted(KINDS)}.")
    cells = pa.concat_arrays([piece for _, piece in pieces]) if len(pieces) > 1 else pieces[0][1]
    if kind == "label" or (kind == "number" and not chosen and are_codes(cells)):
        return read_labels(cells, name, log), "label"
    parts = [source.read(kind, piece, name) for source, piece in pieces]
    values = np.concatenate(parts) if len(parts) > 1 else parts[0]
    unread = cells.filter(np.isnan(values))
    strays = unread.filter(~matching(unread, NO_VALUE))
    if not chosen and kind == "number" and matching(strays, r"\d+:\d\d.*").any():
        kind = "number" if np.isnan(read_times(strays)).any() else "time"
        if kind == "time":
            return _typed(name, kind, pieces, chosen, log)
    if not chosen and len(strays) and all(season_start(text) for text in strays.unique().to_pylist()):
        return _typed(name, "label", pieces, chosen, log)  # 2008 and 2009/10, or seasons that Excel made dates of
    if chosen and len(strays) and np.isnan(values).all():
        raise InputError(f"No cell in '{name}' holds a {KINDS[kind].lower()}: the first is '{strays[0].as_py()[:40]}'.")
    _report(name, kind, cells, unread, strays, log)
    return pd.Series(_whole(values) if kind == "number" and not len(unread) else values, copy=False), kind


def _whole(values: np.ndarray) -> np.ndarray:
    """As integers, if they all are."""
    if (values[:100] % 1).any() or max(values.max(), -values.min()) > 2**53:
        return values
    integers = values.astype(np.int64)
    return integers if (integers == values).all() else values


def _report(name: str, kind: str, cells: Cells, unread: Cells, strays: Cells, log: Log) -> None:
    if len(strays):
        examples = [text[:40] for text in strays.unique()[:3].to_pylist()]
        log.warnings.append(
            f"'{name}' has {counted(len(strays), 'cell')} with no {KINDS[kind].lower()}, now missing: "
            f"{quoted(examples)}. Mend the file, or change the column's type to keep them."
        )
    unplaced = unread.filter(matching(unread, NO_RESULT))
    if len(unplaced):
        marks = quoted(unplaced.unique().to_pylist())
        log.notes.append(f"'{name}' has no result in {counted(len(unplaced), 'row')} marked {marks}.")
    sample = spread(cells, _SAMPLE)
    percent = matching(sample, ".*%")
    if kind == "number" and percent.any():
        log.notes.append(f"Percentages in '{name}' are read as fractions: 45% is 0.45.")
        if (read_numbers(sample.filter(~percent), name) > 1).any():
            log.warnings.append(f"Only some cells in '{name}' have a % sign, so the rest may be 100 times too large.")
    if kind == "time" and len(sample):
        example = sample[:1]
        log.notes.append(f"'{name}' is in seconds: '{example[0].as_py()[:40]}' is {read_times(example)[0]:g}.")
