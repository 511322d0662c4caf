"""The .formline format: an index and the parts that it names, in a zip file. See docs/file-format.md."""

import zlib
from collections.abc import Callable
from hashlib import sha256
from io import BytesIO
from os import PathLike
from typing import IO, Annotated, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import msgspec
import numpy as np
import pyarrow as pa

from modelling.debrief.analysis import Analysis, View
from modelling.debrief.cards import Card
from modelling.debrief.pictures.plot import template_of
from modelling.errors import InputError
from modelling.multilevel.specification import Specification
from modelling.races.specification import RaceSpecification
from modelling.saving.stored_data import Part, StoredData, restored, stored
from modelling.tables.dataset import Dataset

VERSION = 2
INDEX = "analysis.json"
MOST_BYTES = 1_000_000_000  # unpacked, in all
MOST_INDEX_BYTES = 10_000_000

_TRACES = {"scatter", "scattergl", "bar", "box", "violin", "histogram", "heatmap", "waterfall"}
_FETCHING = {"images", "geo", "map", "mapbox", "updatemenus", "sliders"}
_DAMAGED = "This is not a Formline analysis, or it is damaged or cut short. Choose a .formline file, or copy it again."
_TOO_LARGE = (
    f"This analysis is too large: the limit is {MOST_BYTES // 10**6:,} MB unpacked, of which "
    f"{MOST_INDEX_BYTES // 10**6} MB for its choices. Save it again with fewer files or cards."
)


class _Header(msgspec.Struct):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]


class _Named(msgspec.Struct):
    name: str
    simulated: bool


class Summary(_Header):
    """What the index says in every version."""

    title: str
    data: _Named | None
    cards: list[Part]


class _Index(_Header):
    """`data` and `race` are decoded once the version is known."""

    title: str
    data: Any
    season: Specification | None
    kept: tuple[tuple[str, Specification], ...]
    race: Any
    view: View
    cards: list[Part]
    proposed: tuple[str, ...] = ()


_encode = msgspec.json.Encoder(enc_hook=np.generic.item).encode


def pack(analysis: Analysis) -> tuple[bytes, dict[str, bytes]]:
    """The index, and the parts by name."""
    cards = [(_part(content), content) for content in map(_encode, analysis.cards)]
    parts, data = dict(cards), None
    if analysis.data:
        data, data_parts = stored(analysis.data)
        parts |= data_parts
    index = _Index(
        format="formline",
        version=VERSION,
        title=analysis.title,
        data=data,
        season=analysis.season,
        kept=analysis.kept,
        race=analysis.race,
        view=analysis.view,
        cards=[part for part, _ in cards],
        proposed=analysis.proposed,
    )
    return msgspec.json.format(_encode(index), indent=1), parts


def read_index(content: bytes) -> Summary:
    header = _decode(content, _Header)
    if header.format != "formline":
        raise InputError(_DAMAGED)
    if header.version > VERSION:
        raise InputError(
            f"This analysis was saved by a newer Formline (format {header.version}; this one reads up to {VERSION}). "
            "Update Formline to open it."
        )
    return _decode(content, Summary)


def unpack(content: bytes, read_part: Callable[[str], bytes]) -> Analysis:
    """The reverse of `pack`."""

    def checked(part: str) -> bytes:
        held = read_part(part)
        if _part(held) != part:
            raise InputError(_DAMAGED)
        return held

    read_index(content)
    index = _decode(content, _Index)
    cards = tuple(_decode(checked(part), Card) for part in index.cards)
    if len({card.id for card in cards}) < len(cards):
        raise InputError(_DAMAGED)
    for card in cards:
        if card.chart:
            _check_chart(card)
    try:
        data, race = _data_and_race(index, checked)
    except (ValueError, msgspec.ValidationError, msgspec.DecodeError, pa.ArrowException) as error:
        raise InputError(f"{_DAMAGED} ({error})") from error
    return Analysis(
        data=data,
        season=index.season,
        kept=index.kept,
        race=race,
        view=index.view,
        title=index.title,
        cards=cards,
        proposed=index.proposed,
    )


def _data_and_race(index: _Index, read_part: Callable[[str], bytes]) -> tuple[Dataset | None, RaceSpecification | None]:
    data, race = None, index.race
    if index.version == 1:
        from modelling.saving.version_1 import migration

        race = migration.race(race)
        if index.data is not None:
            data = migration.dataset(msgspec.convert(index.data, migration.Data), read_part)
    elif index.data is not None:
        data = restored(msgspec.convert(index.data, StoredData), read_part)
    return data, None if race is None else msgspec.convert(race, RaceSpecification)


def analysis_bytes(analysis: Analysis) -> bytes:
    """The content of a .formline file. The same analysis always gives the same bytes."""
    index, parts = pack(analysis)
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in {INDEX: index, **{f"parts/{part}": held for part, held in parts.items()}}.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=3)
    return buffer.getvalue()


def open_analysis(file: str | PathLike[str] | IO[bytes]) -> Analysis:
    """Open a .formline file, given as a path or a binary file object."""
    room = MOST_BYTES

    def read(name: str, most: int) -> bytes:
        nonlocal room
        entry = archive.getinfo(name)
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others cannot be unpacked within a bound
            raise InputError(_DAMAGED)
        if entry.file_size > most:
            raise InputError(_TOO_LARGE)
        room -= entry.file_size
        with archive.open(entry) as stream:
            return stream.read(entry.file_size)

    try:
        with ZipFile(file) as archive:
            content = read(INDEX, MOST_INDEX_BYTES)
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise InputError(_TOO_LARGE)
            return unpack(content, lambda part: read(f"parts/{part}", room))
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"'{error.filename}' cannot be opened: {error.strerror}. Check the path.") from error
    except (BadZipFile, KeyError, EOFError, OSError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(_DAMAGED) from error


def _part(content: bytes) -> str:
    return sha256(content).hexdigest()


def _decode(content: bytes, kind: type) -> Any:
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{_DAMAGED} ({error})") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(_DAMAGED) from error


def _check_chart(card: Card) -> None:
    """Refuse maps and pictures, which Formline never draws and a browser would fetch from another host."""
    try:
        plot = card.figure.to_dict()
        layouts = [plot["layout"], template_of(plot["layout"])]
        plain = all(trace["type"] in _TRACES for trace in plot["data"]) and not any(
            map(_FETCHING.intersection, layouts)
        )
    except (AttributeError, KeyError, TypeError, ValueError, msgspec.DecodeError) as error:
        raise InputError(_DAMAGED) from error
    if not plain:
        raise InputError("This analysis holds a chart that Formline did not draw. Ask its author to save it again.")
