"""Automatic saves: one folder for each analysis, holding the index and parts of a .formline file unzipped.

A part never changes, so a click rewrites only the small index. That is replaced last and in one step,
so an interrupted save leaves the last good one, and a save that fails takes back what it wrote.
"""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from threading import Lock

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.saving.account import data_folder, make_private, write_private
from modelling.saving.archive import INDEX, pack, read_index, unpack
from modelling.wording.phrases import counted

_ID = re.compile(r"[0-9a-f]{32}")
_MISSING = (
    "No saved analysis has this address. It may have been deleted: open a .formline file, or load the data again."
)
_lock = Lock()


@dataclass(frozen=True)
class Revision:
    """Where an analysis is saved, and the index that was there when its holder last read or wrote it."""

    id: str
    index: bytes


@dataclass(frozen=True)
class Recent:
    id: str
    name: str
    summary: str


def save(analysis: Analysis, last: Revision | None) -> Revision:
    """Save over `last` if nobody else has changed it, and otherwise under a new id."""
    index, parts = pack(analysis)
    if last:
        with _lock:
            if last.index == _index_of(last.id):
                return last if index == last.index else _write(last.id, index, parts)
    fresh = token_hex(16)
    try:
        return _write(fresh, index, parts)
    except OSError:
        shutil.rmtree(_folder(fresh), ignore_errors=True)
        raise


def has_changed(last: Revision) -> bool:
    """Whether somebody else has saved over `last`."""
    return _index_of(last.id) not in (last.index, None)


def load(analysis_id: str) -> tuple[Analysis, Revision]:
    folder = _folder(analysis_id)
    try:
        with _lock:
            index = (folder / INDEX).read_bytes()
            parts = {part.name: part.read_bytes() for part in (folder / "parts").iterdir()}
        return unpack(index, parts.__getitem__), Revision(analysis_id, index)
    except (OSError, KeyError) as error:
        raise InputError(_MISSING) from error


def delete(analysis_id: str) -> None:
    """The index goes first, so that a folder which refuses keeps its analysis whole."""
    folder = _folder(analysis_id)
    try:
        with _lock, suppress(FileNotFoundError):
            (folder / INDEX).unlink(missing_ok=True)
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(
            f"The saved analysis could not be deleted: {error.strerror}. Make the folder {folder} and the one "
            "that holds it writable, or delete it yourself."
        ) from error


def recent(most: int) -> list[Recent]:
    """The analyses saved last, newest first. Any that cannot be read are passed over."""
    saved, found = [], []
    for path in _root().glob(f"*/{INDEX}"):
        with suppress(OSError):
            saved.append((path.stat().st_mtime, path))
    for time, path in sorted(saved, reverse=True):
        with suppress(OSError, InputError):
            index = read_index(path.read_bytes())
            name = index.title or (index.data.name if index.data else "Debrief")
            facts = [f"{datetime.fromtimestamp(time):%d %b %Y, %H:%M}", counted(len(index.cards), "card")]
            if index.data and index.data.simulated:
                facts.append("simulated data")
            found.append(Recent(path.parent.name, name, " · ".join(facts)))
        if len(found) == most:
            break
    return found


def _root() -> Path:
    return data_folder() / "analyses"


def _folder(analysis_id: str) -> Path:
    if not _ID.fullmatch(analysis_id):
        raise InputError(_MISSING)
    return _root() / analysis_id


def _index_of(analysis_id: str) -> bytes | None:
    try:
        return (_folder(analysis_id) / INDEX).read_bytes()
    except FileNotFoundError:
        return None


def _write(analysis_id: str, index: bytes, parts: dict[str, bytes]) -> Revision:
    folder = _folder(analysis_id)
    for level in (_root(), folder, folder / "parts"):
        make_private(level)
    held = set(os.listdir(folder / "parts"))
    new = parts.keys() - held
    try:
        for part in new:
            write_private(folder / "parts" / part, parts[part])
        write_private(folder / INDEX, index)
    except OSError:
        _discard(folder, new)
        raise
    _discard(folder, held - parts.keys())
    return Revision(analysis_id, index)


def _discard(folder: Path, parts: set[str]) -> None:
    for part in parts:
        with suppress(OSError):  # the next save will try again
            (folder / "parts" / part).unlink()
