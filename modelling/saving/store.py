"""Automatic saves: one folder for each analysis, holding the index and parts of a .formline file unzipped.

A part never changes, so a click rewrites only the small index. That is replaced last and in one step,
so an interrupted save leaves the last good one.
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

from platformdirs import user_data_path

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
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
    with _lock, suppress(FileNotFoundError):
        shutil.rmtree(_folder(analysis_id))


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
            facts += ["simulated data"] if index.data and index.data.simulated else []
            found.append(Recent(path.parent.name, name, " · ".join(facts)))
        if len(found) == most:
            break
    return found


def _root() -> Path:
    return Path(os.environ.get("FORMLINE_DATA_DIR") or user_data_path("formline", appauthor=False)) / "analyses"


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
        level.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = set(os.listdir(folder / "parts"))
    for part in parts.keys() - held:
        _replace(folder / "parts" / part, parts[part])
    _replace(folder / INDEX, index)
    for part in held - parts.keys():
        with suppress(OSError):  # the save has succeeded, and the next one will try again
            (folder / "parts" / part).unlink()
    return Revision(analysis_id, index)


def _replace(path: Path, content: bytes) -> None:
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)
