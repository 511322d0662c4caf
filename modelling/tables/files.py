"""Tells a file's format from its contents, unpacks it, and hands back grids of cells."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.cells import Cells, Grid, cells_of
from modelling.tables.delimited import read_delimited
from modelling.tables.preparation import Preparation, SourceFile
from modelling.tables.receipt import Log
from modelling.tables.workbooks import read_workbook
from modelling.wording.phrases import quoted

SUFFIXES = ("csv", "tsv", "txt", "tab", "xlsx", "xlsm", "xls", "ods", "parquet", "gz", "zip")

_FOREIGN = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"GIF8": "a picture",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\xfd7zXZ": "an XZ archive",
    b"SQLite format": "a database",
    b"{\\rtf": "a text document",
}
_READ_ME = re.compile(r"(?i)read.?me|notes|licen[cs]e")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, pa.ArrowException)


def grids_of(files: Sequence[SourceFile], preparation: Preparation, log: Log) -> list[Grid]:
    """Every table in the files. A file that repeats another is read once."""
    if not files:
        raise InputError("There is no file to read. Choose at least one.")
    limits.check("files", len(files), "this load")
    limits.check("bytes", sum(len(file.content) for file in files), "the files")
    opener = _Opener(preparation, log)
    grids, cells = [], 0
    for file in files:
        for grid in opener.grids(file.name, file.content):
            cells += len(grid.columns) * len(grid.columns[0])
            limits.check("cells", cells, "the files")
            grids.append(grid)
    return grids


class _Opener:
    """Counts what the files unpack to, all together."""

    def __init__(self, preparation: Preparation, log: Log) -> None:
        self.preparation, self.log = preparation, log
        self.unpacked = 0
        self.seen: list[tuple[str, bytes]] = []

    def grids(self, name: str, content: bytes, depth: int = 0) -> Iterator[Grid]:
        twin = next((other for other, held in self.seen if held == content), None)
        if twin:
            self.log.warnings.append(f"'{name}' is the same file as '{twin}', so it is read only once.")
            return
        self.seen.append((name, content))
        limits.check("files", len(self.seen), "this load")
        if depth > 2:
            raise InputError(f"'{name}' is packed inside several archives. Unpack it first.")
        try:
            yield from self._by_format(name, content, depth)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"'{name}' is damaged, cut short or locked with a password. Download or save it again."
            ) from error

    def _by_format(self, name: str, content: bytes, depth: int) -> Iterator[Grid]:
        kind = next((kind for start, kind in _FOREIGN.items() if content.startswith(start)), None)
        if kind:
            raise InputError(f"'{name}' is {kind}, not a table. Save the table as CSV or Excel.")
        if content.startswith(b"\x1f\x8b"):
            yield from self.grids(name, self._gunzipped(name, content), depth + 1)
        elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._zipped(name, content, depth)
        elif content.startswith(b"\xd0\xcf\x11\xe0"):
            yield from read_workbook(name, content, self.preparation, self.log)
        elif content.startswith(b"PAR1\x15"):
            yield self._parquet(name, content)
        else:
            yield read_delimited(name, content, self.log)

    def _count(self, size: int, name: str) -> None:
        self.unpacked += size
        limits.check("bytes", self.unpacked, f"'{name}' once unpacked")

    def _gunzipped(self, name: str, content: bytes) -> bytes:
        """Measured before it is kept, since a gzip file does not state its true size."""
        with gzip.open(io.BytesIO(content)) as file:
            while block := file.read(1 << 22):
                self._count(len(block), name)
        return gzip.decompress(content)

    def _zipped(self, name: str, content: bytes, depth: int) -> Iterator[Grid]:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self._count(sum(member.file_size for member in archive.infolist()), name)
            paths = sorted(set(archive.namelist()))
            if "xl/workbook.xml" in paths or "content.xml" in paths:
                yield from read_workbook(name, content, self.preparation, self.log)
                return
            shown = [path for path in paths if not path.endswith("/") and not _is_hidden(path)]
            tables = [path for path in shown if path.lower().rpartition(".")[2] in SUFFIXES]
            tables = [path for path in tables if not path.lower().endswith(".txt")] or tables  # a read-me is no table
            if not tables:
                raise InputError(f"'{name}' holds no table. Save the table as CSV or Excel.")
            limits.check("files", len(tables), f"'{name}'")
            if others := sorted(set(shown) - set(tables)):
                self.log.notes.append(f"Not read from '{name}': {quoted(others)}.")
            if texts := [path for path in others if path.lower().endswith(".txt") and not _READ_ME.search(path)]:
                self.log.warnings.append(f"{quoted(texts)} in '{name}' is not read. If it is a table, name it .csv.")
            for path in tables:
                with archive.open(path) as member:
                    unpacked = member.read(archive.getinfo(path).file_size + 1)
                yield from self.grids(f"{name}/{path}", unpacked, depth + 1)

    def _parquet(self, name: str, content: bytes) -> Grid:
        from pyarrow.parquet import ParquetFile

        about = ParquetFile(pa.BufferReader(content)).metadata
        limits.check_shape(about.num_rows, about.num_columns, f"'{name}'")
        self._count(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)), name)
        table = ParquetFile(pa.BufferReader(content), read_dictionary=about.schema.names).read()
        header = [title for title in table.column_names if title != "__index_level_0__"]
        if not header or not table.num_rows:
            raise InputError(f"'{name}' has no rows. Check that it was saved with its data.")
        columns = [
            self._texts(column.combine_chunks(), title, name)
            for title, column in zip(table.column_names, table.columns, strict=True)
            if title in header
        ]
        return Grid(name, columns, header=header)

    def _texts(self, column: pa.Array, title: str, name: str) -> Cells:
        if pa.types.is_nested(column.type):
            raise InputError(f"'{title}' in '{name}' holds lists or records. Save the file without that column.")
        if pa.types.is_dictionary(column.type):  # one long label, repeated, is small only while packed
            lengths = pc.binary_length(column.dictionary.cast(pa.string())).take(column.indices)
            self._count(pc.sum(lengths).as_py() or 0, name)
        if pa.types.is_duration(column.type):
            column = pa.array(column.to_pandas().dt.total_seconds())
        return cells_of(column.cast(pa.string()))


def _is_hidden(path: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(path).parts)
