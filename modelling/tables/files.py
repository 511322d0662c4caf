"""Tells a file's format from its contents, and unpacks it."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

import pyarrow as pa

from modelling.errors import InputError
from modelling.tables import limits
from modelling.tables.log import Log
from modelling.tables.options import SourceFile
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
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, pa.ArrowException)


class Unpacked(NamedTuple):
    name: str
    format: str  # "text", "workbook" or "parquet"
    content: bytes


def unpacked(files: Sequence[SourceFile], log: Log) -> Iterator[Unpacked]:
    """Every file that holds a table, out of its archive. A file that repeats another comes once."""
    if not files:
        raise InputError("There is no file to read. Choose at least one.")
    limits.check("files", len(files), "this load")
    limits.check("bytes", sum(len(file.content) for file in files), "the files")
    opener = _Opener(log)
    for file in files:
        yield from opener.open(file.name, file.content)


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Turns a library's complaint about a file into a message."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"'{name}' is damaged, cut short or locked with a password. Download or save it again."
        ) from error


class _Opener:
    """Counts what the files unpack to, all together."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.unpacked = 0
        self.seen: list[tuple[str, bytes]] = []

    def open(self, name: str, content: bytes, depth: int = 0) -> Iterator[Unpacked]:
        twin = next((other for other, held in self.seen if held == content), None)
        if twin:
            self.log.warnings.append(f"'{name}' is the same file as '{twin}', so it is read only once.")
            return
        self.seen.append((name, content))
        limits.check("files", len(self.seen), "this load")
        if depth > 2:
            raise InputError(f"'{name}' is packed inside several archives. Unpack it first.")
        for start, kind in _FOREIGN.items():
            if content.startswith(start):
                raise InputError(f"'{name}' is {kind}, not a table. Save the table as CSV or Excel.")
        with naming_damage(name):
            if content.startswith(b"\x1f\x8b"):
                yield from self.open(name, self._gunzipped(name, content), depth + 1)
            elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                yield from self._zipped(name, content, depth)
            elif content.startswith(b"\xd0\xcf\x11\xe0"):
                yield Unpacked(name, "workbook", content)
            elif content.startswith(b"PAR1\x15"):
                yield Unpacked(name, "parquet", content)
            else:
                yield Unpacked(name, "text", content)

    def _count(self, size: int, name: str) -> None:
        self.unpacked += size
        limits.check("bytes", self.unpacked, f"'{name}' once unpacked")

    def _gunzipped(self, name: str, content: bytes) -> bytes:
        """Measured before it is kept, since a gzip file does not state its true size."""
        with gzip.open(io.BytesIO(content)) as file:
            while block := file.read(1 << 22):
                self._count(len(block), name)
        return gzip.decompress(content)

    def _zipped(self, name: str, content: bytes, depth: int) -> Iterator[Unpacked]:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self._count(sum(member.file_size for member in archive.infolist()), name)
            paths = sorted(set(archive.namelist()))
            if "xl/workbook.xml" in paths or "content.xml" in paths:
                yield Unpacked(name, "workbook", content)
                return
            shown = [path for path in paths if not path.endswith("/") and not _is_hidden(path)]
            tables = [path for path in shown if path.lower().rpartition(".")[2] in SUFFIXES]
            tables = [path for path in tables if not path.lower().endswith(".txt")] or tables  # a read-me is no table
            if not tables:
                raise InputError(f"'{name}' holds no table. Save the table as CSV or Excel.")
            limits.check("files", len(tables), f"'{name}'")
            others = sorted(set(shown) - set(tables))
            if others:
                self.log.notes.append(f"Not read from '{name}': {quoted(others)}.")
            texts = [path for path in others if path.lower().endswith(".txt") and _has_columns(archive, path)]
            if texts:
                self.log.warnings.append(f"{quoted(texts)} in '{name}' is not read. If it is a table, name it .csv.")
            for path in tables:
                with archive.open(path) as member:
                    inner = member.read(archive.getinfo(path).file_size + 1)
                yield from self.open(f"{name}/{path}", inner, depth + 1)


def _has_columns(archive: zipfile.ZipFile, path: str) -> bool:
    """Whether a text file's second and third lines have the same number of some separator, as a table's do."""
    with archive.open(path) as member:
        lines = member.read(20_000).splitlines()[1:3]
    return len(lines) == 2 and any(lines[0].count(mark) == lines[1].count(mark) > 0 for mark in b",;\t|")


def _is_hidden(path: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(path).parts)
