"""A card: a finding as it looked when it was added, and what the analyst says about it."""

import re
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from modelling.errors import InputError
from modelling.findings import Finding
from modelling.labels import labels_of

_ROWS_KEPT = 2_000
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\]\S*", re.IGNORECASE | re.ASCII)
_BARE_ADDRESS = re.compile(r"www\.[\w-]+\.|([\w-]+\.)+[\w-]+(:\d+)?/", re.IGNORECASE | re.ASCII)

View = dict[str, str | float | bool | list[str] | None]
Wording = Literal["headline", "detail"]


@dataclass(frozen=True)
class Column:
    """A column of a card's table, as the text that it shows."""

    name: str
    cells: tuple[str, ...]
    numeric: bool = False


@dataclass(frozen=True)
class Origin:
    """How a card was drafted, which is enough to draft it again from newer results."""

    report: str
    choices: View
    key: str  # which card of the draft it is
    data: str  # the digest of the data that it was drafted from
    headline: str  # as drafted, before any rewording
    detail: str


@dataclass(frozen=True)
class Card:
    """All text is plain, never markup."""

    headline: str
    detail: str = ""
    notes: str = ""
    video: str = ""
    chart: str = ""  # Plotly's JSON
    table: tuple[Column, ...] = ()
    method: str = ""
    source: str = ""  # the name of the data that it was drawn from
    simulated: bool = False
    id: str = field(default_factory=lambda: token_hex(8))
    origin: Origin | None = None  # None for a card that was added by hand
    to_check: tuple[Wording, ...] = ()  # what was reworded before the figures moved

    def __post_init__(self) -> None:
        if self.video and not (_WEB_ADDRESS.fullmatch(self.video) and self.video.isprintable()):
            raise InputError("A video link must be a web address (http or https) with no spaces, such as youtu.be/abc.")
        if len({len(column.cells) for column in self.table}) > 1:
            raise InputError("The columns of a card's table must be equally long. Give each a cell for every row.")

    @property
    def plot(self) -> dict[str, Any]:
        """The chart's `data` and `layout`."""
        return msgspec.json.decode(self.chart, type=dict[str, Any])

    @property
    def figure(self) -> Figure:
        return Figure(self.plot, _validate=False)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.table), strict=True))


def video_link(typed: str) -> str:
    """A link as people type it, with the https:// that they leave off."""
    text = typed.strip()
    if _BARE_ADDRESS.match(text):
        return f"https://{text}"
    return text


def card_of(finding: Finding, source: str, simulated: bool) -> Card:
    """A copy of what the finding shows, which no later change of data or model can reach."""
    detail, table = finding.detail, finding.table
    if table is not None and len(table) > _ROWS_KEPT:
        detail = f"{detail} The first {_ROWS_KEPT:,} of {len(table):,} rows.".strip()
    return Card(
        headline=finding.headline,
        detail=detail,
        chart="" if finding.figure is None else finding.figure.to_json(validate=False),
        table=() if table is None else _columns(table.head(_ROWS_KEPT)),
        method=finding.method,
        source=source,
        simulated=simulated,
    )


def _columns(table: pd.DataFrame) -> tuple[Column, ...]:
    named = [(str(name), column) for name, column in table.items()]
    if not isinstance(table.index, pd.RangeIndex):
        levels = table.index.to_frame().items()
        named[:0] = [
            (str(name or ""), labels_of(level)) for name, (_, level) in zip(table.index.names, levels, strict=True)
        ]
    return tuple(Column(name, _cells(column), column.dtype.kind in "iuf") for name, column in named)


def _cells(column: pd.Series) -> tuple[str, ...]:
    """Numbers share the fewest decimal places, up to four, that show them as the page does."""
    if column.dtype.kind != "f":
        return tuple(labels_of(column).fillna(""))
    values = column.to_numpy(dtype=float, na_value=np.nan)
    shown = values.round(4) + 0.0
    places = next(n for n in range(5) if np.array_equal(shown.round(n), shown, equal_nan=True))
    return tuple("" if np.isnan(value) else f"{value:.{places}f}" for value in shown)
