"""Gives a column its type, and reads its cells as that."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelling.cells import NO_RESULT, NO_VALUE, Cells, Mask, cells_of, matching, replaced, spread
from modelling.errors import InputError
from modelling.labels import labels_of, season_start
from modelling.tables.attrs import kind_of, units_of
from modelling.tables.dates import read_dates
from modelling.tables.football_files import is_from_the_site
from modelling.tables.grid import Grid
from modelling.tables.log import FileRead, Log
from modelling.tables.native import as_series, as_text, kind_given
from modelling.tables.numbers import TRUTH, are_codes, decimal_marks, read_numbers
from modelling.tables.options import KINDS, Reading
from modelling.tables.printed import ANNOTATED, plain_figures, spelt_out
from modelling.tables.spellings import read_labels
from modelling.times import CLOCK, read_times, to_seconds
from modelling.wording.figures import clock
from modelling.wording.phrases import counted, quoted

_SAMPLE = 1_000
_GLANCE = 100
_SCORE = r"\d+:\d"  # 2:1, which no clock shows
_ADDED_TIME = r"\d+'?\pZ?\+\pZ?\d+'?"  # the minute 45+2
_NAMED_ROUND = r"(?i:.*(?:final|play-?offs?|opening round|wild ?card|semi|eliminator|qualifier).*)|[EQSPG]F\d?"
_OVERTIME = r"\d?OT\d?|SO|ET\d?"
_MOST_PERIODS = 10
_NAMED_TIME = f"{_ADDED_TIME}|{_NAMED_ROUND}"
# Nothing in the cells tells heat 1.10 from a gap of 1.10, or the date 38577 from a crowd.
_ID_NAME = re.compile(r"(?i)^(race|heat|event|match|bib)$|(^|[^a-z])(id|no|nr|code)\.?$")
_DATE_NAME = re.compile(r"(?i)(^|[^a-z])(date|datum|fecha|dob|born|birthdate)([^a-z]|$)")
_BIRTH_NAME = re.compile(r"(?i)dob|born|birth")
_YEAR = r"(?:19|20)\d\d"
_DAY_ZERO, _DAY_ZERO_1904 = "1899-12-30", "1904-01-01"


@dataclass
class Source:
    """One file, with what it shows of its own way of writing numbers and dates."""

    grid: Grid
    reading: Reading

    @property
    def decimal(self) -> str | None:
        """What "1.234" has in this kind of file, or None where both marks are in use."""
        return None if self.grid.separator in (";", "\t") else "."

    @property
    def day_first(self) -> bool | None:
        return True if is_from_the_site(self.grid.header) else self.reading.day_first

    @cached_property
    def marks(self) -> tuple[str | None, str | None]:
        """The decimal mark in this file's "1.234" and in its "1,234", or None if only the user can say."""
        seen = decimal_marks(pa.concat_arrays([as_text(cells[:200], "number") for cells in self.grid.columns]))
        sure = next(iter(seen)) if len(seen) == 1 else self.reading.decimal
        if self.decimal and seen == {","}:  # the file's kind says one thing and its cells another
            return self.reading.decimal, sure
        return sure or self.decimal, sure

    def read(self, kind: str, cells: Cells, column: str) -> np.ndarray:
        where = f"'{column}' of '{self.grid.name}'"
        if kind == "date":
            return read_dates(cells, where, self.day_first, _DAY_ZERO_1904 if self.grid.from_1904 else _DAY_ZERO)
        return read_times(cells) if kind == "time" else read_numbers(cells, where, *self.marks)


@dataclass
class ColumnReader:
    """Types one column, which comes in a piece from each file."""

    name: str
    pieces: list[tuple[Source, Cells]]
    chosen: str | None  # the user's type
    log: Log
    unit: str = ""
    signed: Mask | None = None  # see `plus_signs`

    no_value: ClassVar[str] = NO_VALUE

    def read(self) -> pd.Series:
        if self.chosen not in (None, *KINDS):
            raise InputError(f"'{self.chosen}' is not a type of column. Choose from {quoted(KINDS)}.")
        if self.chosen in (None, "date") and self.holds_births():
            self.pieces = [(source, self._years_as_dates(cells)) for source, cells in self.pieces]
        held = [cells for _, cells in self.pieces if cells.type != pa.null()]
        given = {kind_given(cells) for cells in held}
        kind, dated = self.chosen, self.may_count_days()
        if kind is None and "label" in given:
            kind = "label"
        if kind is None and len(given) == 1 and not dated:
            kind = next(iter(given))
        if kind is None:
            # Under its number, an end or an innings that was not needed is marked X.
            blank = f"{self.no_value}|[Xx]" if self.name.isdigit() else self.no_value
            kind = _guess(self.name, self.sample(held), dated, blank, self.log)
        if given == {kind} and kind != "label":
            self.log.kinds[self.name], self.unit = kind, kind
            columns = (cells.cast(held[0].type) if cells.type == pa.null() else cells for _, cells in self.pieces)
            return pd.concat([as_series(cells) for cells in columns], ignore_index=True)
        return self._from_text(kind)

    def sample(self, pieces: list[Cells]) -> Cells:
        """Cells from top to bottom of each file, from which the type is told."""
        most = max(_SAMPLE // len(pieces), 50)
        sample = pa.concat_arrays([spread(as_text(cells, "number"), most) for cells in pieces])
        return self.without_marks(sample) if len(sample) else sample

    def without_marks(self, sample: Cells) -> Cells:
        return plain_figures(spelt_out(sample)[0])

    def in_figures(self, cells: Cells) -> Cells:
        cells, conversion = spelt_out(cells)
        note = f"'{self.name}' is converted {conversion}."
        if conversion and note not in self.log.notes:
            self.log.notes.append(note)
        return cells

    def plus_signs(self, cells: Cells) -> Mask | None:
        """Which cells are written with a plus, if many are."""
        if pc.starts_with(spread(cells, _GLANCE), "+").true_count < 2:
            return None
        return pc.starts_with(cells, "+").to_numpy(zero_copy_only=False)

    def holds_births(self) -> bool:
        return bool(_BIRTH_NAME.search(self.name))

    def _years_as_dates(self, cells: Cells) -> Cells:
        """Lists give just the year where a birthday is unknown. Among whole dates, it is taken at its middle."""
        if kind_given(cells) or cells.type == pa.null() or not matching(cells, _YEAR).any():
            return cells
        if np.isnat(read_dates(cells, self.name, day_first=True)).mean() > 0.5:
            return cells
        self.log.notes.append(f"A year on its own in '{self.name}' is read as 1 July of that year.")
        return replaced(cells, f"^({_YEAR})$", r"\1-07-01")

    def may_count_days(self) -> bool:
        """Whether numbers such as 38577 and 20050813 are dates here."""
        return bool(_DATE_NAME.search(self.name))

    def _from_text(self, kind: str) -> pd.Series:
        texts = [as_text(cells, kind) for _, cells in self.pieces]
        if kind in ("number", "time"):
            texts = [self.in_figures(piece) for piece in texts]
        cells = pa.concat_arrays(texts) if len(texts) > 1 else texts[0]
        if kind == "label" or (kind == "number" and not self.chosen and are_codes(cells)):
            self.log.kinds[self.name] = "label"
            return read_labels(cells, self.name, self.log)
        values = self._values(kind, texts)
        strays = _strays(cells, values, self.no_value)
        if len(strays) and not self.chosen and (better := self.kind_for_strays(kind, strays)):
            return self._from_text(better)
        if len(strays) and kind != "date" and self.has_annotations(strays):
            bare = [replaced(piece, f"^{ANNOTATED}$", r"\1") for piece in texts]
            values = np.where(np.isnan(values), self._values(kind, bare), values)
            strays = _strays(cells, values, self.no_value)
        if self.chosen and len(strays) and np.isnan(values).all():
            example = strays[0].as_py()[:40]
            raise InputError(
                f"No cell in '{self.name}' holds a {KINDS[kind].lower()}: the first is '{example}'. "
                "Choose another type."
            )
        if kind == "number" and (values < 0).any():
            self.note_brackets(cells.filter(values < 0))
        self.signed = self.plus_signs(cells)
        self._report(kind, cells, cells.filter(np.isnan(values)), strays)
        return pd.Series(_whole(values) if kind == "number" else values, copy=False)

    def _values(self, kind: str, texts: list[Cells]) -> np.ndarray:
        parts = [source.read(kind, cells, self.name) for (source, _), cells in zip(self.pieces, texts, strict=True)]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def kind_for_strays(self, kind: str, strays: Cells) -> str | None:
        """The type that a few cells show the column to have, if it is not the one that the rest suggest."""
        if kind == "number" and matching(strays, r"\d+:\d\d.*").any() and not np.isnan(read_times(strays)).any():
            return "time"
        if all(season_start(text) for text in strays.unique().to_pylist()):
            return "label"  # 2008 and 2009/10, or seasons that Excel made dates of
        return "label" if self.has_named_times(strays) else None

    def has_named_times(self, strays: Cells) -> bool:
        """Whether there is added time among the minutes, overtime among the periods, or a final among the rounds."""
        if matching(strays, _OVERTIME).any() and all(len(cells.unique()) <= _MOST_PERIODS for _, cells in self.pieces):
            return True
        return bool(matching(strays, _NAMED_TIME).any())

    def has_annotations(self, strays: Cells) -> bool:
        marked = strays.filter(matching(strays, ANNOTATED))
        if len(marked):
            examples = quoted(marked.unique()[:3].to_pylist())
            self.log.warnings.append(
                f"'{self.name}' has {counted(len(marked), 'figure')} with a letter or sign, now read without it: "
                f"{examples}. Change the column's type to Label to keep them."
            )
        return len(marked) > 0

    def note_brackets(self, negatives: Cells) -> None:
        bracketed = negatives.filter(pc.starts_with(negatives, "("))
        if len(bracketed) == len(negatives):  # beside minus signs, brackets are just another spelling
            self.log.warnings.append(
                f"'{self.name}' has {counted(len(bracketed), 'figure')} in brackets, such as '{bracketed[0]}', read as "
                f"negative. If they are discards, add the column abs({self.name}) on Prepare."
            )

    def _report(self, kind: str, cells: Cells, unread: Cells, strays: Cells) -> None:
        name, log = self.name, self.log
        log.kinds[name], self.unit = kind, kind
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
            self.unit = "share"
            log.notes.append(f"Percentages in '{name}' are read as fractions: 45% is 0.45.")
            if (read_numbers(sample.filter(~percent), name) > 1).any():
                log.warnings.append(
                    f"Only some cells in '{name}' have a % sign, so the rest may be 100 times too large. "
                    "Write them all one way."
                )
        if kind == "time" and len(sample):
            log.notes.append(f"'{name}' is in seconds: '{sample[0].as_py()[:40]}' is {read_times(sample[:1])[0]:g}.")


def retyped(table: pd.DataFrame, name: str, kind: str, reading: Reading, log: Log) -> tuple[pd.Series, str]:
    """A column that has been read already as another type, and its unit."""
    column, held = table[name], kind_of(table, name)
    if kind == held:
        return column, units_of(table).get(name, "")
    if kind == "number" and held == "time":
        return column, ""
    if kind == "time" and held == "number":
        return to_seconds(column), "time"
    if held == "time":
        column = column.map({seconds: clock(seconds, decimals=2) for seconds in column.dropna().unique()})
    if kind == "label":
        return labels_of(column), ""
    cells = cells_of(pa.array(labels_of(column)).cast(pa.string()))
    source = Source(Grid(FileRead("the table"), [cells], header=[name]), reading)
    reader = ColumnReader(name=name, pieces=[(source, cells)], chosen=kind, log=log)
    return reader.read(), reader.unit


def _guess(name: str, sample: Cells, dated: bool, no_value: str, log: Log) -> str:
    values = sample.filter(~matching(sample, no_value))
    if not len(values):
        return "label" if matching(sample, "NA|None|Nan").any() and not matching(sample, NO_RESULT).any() else "number"
    if _ID_NAME.search(name) and matching(values, r"\d+\.\d*[1-9]\d*").any():
        return "label"  # heat 1.10 is not heat 1.1
    if matching(values, r"-?\d+(\.\d+)?").all() and not dated:
        return "number"
    if matching(values, rf".*[0-9０-９].*|{'|'.join(TRUTH)}").mean() < 0.5:
        return "label"
    enough = np.clip(1 - 5 / len(values), 0.75, 0.95)  # the rest are strays: one in twenty, or a handful
    if dated and (~np.isnat(read_dates(values, name, day_first=True, day_zero=_DAY_ZERO))).mean() >= enough:
        return "date"
    numbers = ~np.isnan(read_numbers(values, name))
    if numbers.all():
        return "number"
    times = ~np.isnan(read_times(values)) & ~matching(values, _SCORE)
    shares = {
        "date": 1 - np.isnat(read_dates(values, name, day_first=True)).mean(),
        "number": numbers.mean(),
        "time": times.mean() if (times & ~numbers & matching(values, CLOCK)).any() else 0.0,
    }
    kind = max(shares, key=lambda kind: shares[kind])
    if 0.5 <= shares[kind] < enough and not matching(values, _NAMED_TIME).any():
        log.warnings.append(
            f"'{name}' is read as labels, because only {shares[kind]:.0%} of its cells hold a {KINDS[kind].lower()}. "
            "Change its type if the others are mistakes."
        )
    return kind if shares[kind] >= enough else "label"


def _strays(cells: Cells, values: np.ndarray, no_value: str) -> Cells:
    """The cells that gave no value and do not say that there is none."""
    unread = cells.filter(np.isnan(values))
    return unread.filter(~matching(unread, no_value))


def _whole(values: np.ndarray) -> np.ndarray:
    """As integers, if they all are."""
    if (values[:100] % 1).any() or not np.abs(values).max() <= 2**53:
        return values
    integers = values.astype(np.int64)
    return integers if (integers == values).all() else values
