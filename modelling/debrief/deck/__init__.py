"""Cards as one HTML page that needs nothing else: the presentation view, the export and the print-out.

It is a plain page with pictures of the charts. Its script, where it runs, turns that into a deck with live charts.
"""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import plotly
from jinja2 import Environment, StrictUndefined, Template

from modelling.charts.theme import PLOT_CONFIG
from modelling.debrief.cards import Card
from modelling.debrief.pictures import data_address, svg_picture

PLOTLY_FILE = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"

_WIDE, _NARROW = 960, 460  # the pixels that a picture is laid out in, for a page and for a phone
_LONGEST_NAME = 24  # a column of longer cells holds sentences, which may wrap


def deck_html(title: str, cards: Sequence[Card], shade: str | None = None, plotly_at: str | None = None) -> str:
    """`shade` is "light" or "dark". Without one, the page follows the device that shows it.

    Given `plotly_at`, an address for `PLOTLY_FILE`, the page opens on its pictures and then fetches that large script.
    """
    scripts, fetched = [_text("page.js")], None
    allowed = [_digest(scripts[0].encode())]
    if any(card.chart for card in cards):
        if plotly_at:
            fetched = {"address": plotly_at, "digest": _plotly_file_digest()}
            allowed.append(fetched["digest"])
        else:
            scripts.insert(0, _plotly())
            allowed.append(_digest(_plotly().encode()))
    # The browser then runs these scripts alone and fetches nothing else, whatever a card holds.
    hashes = " ".join(f"'{digest}'" for digest in allowed)
    policy = f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'"
    return _template().render(
        title=title,
        cards=cards,
        sources=_sources(cards),
        pictures=_pictures,
        column_kinds=_column_kinds,
        shade=shade,
        policy=policy,
        config=PLOT_CONFIG,
        style=_text("page.css"),
        scripts=scripts,
        fetched=fetched,
    )


def _pictures(card: Card) -> list[str]:
    return [data_address(svg_picture(card.chart, width)) for width in (_WIDE, _NARROW)]


def _column_kinds(card: Card) -> list[str]:
    """The style of each column. The `label` stays in sight: the first, or the names after a column of places."""
    kinds = []
    for column in card.table:
        if column.numeric:
            kinds.append("number")
        else:
            kinds.append("name" if all(len(cell) <= _LONGEST_NAME for cell in column.cells) else "prose")
    label = 1 if kinds[:2] == ["number", "name"] else 0
    kinds[label] += " label"
    return kinds


def _sources(cards: Sequence[Card]) -> dict[tuple[str, bool], list[str]]:
    """Each set of data that the cards were drawn from, with its notes on method, less any that another contains."""
    sources: dict[tuple[str, bool], list[str]] = {}
    for card in cards:
        if card.source or card.method:
            methods = sources.setdefault((card.source, card.simulated), [])
            if card.method and card.method not in methods:
                methods.append(card.method)
    for methods in sources.values():
        methods[:] = [method for method in methods if sum(method in other for other in methods) == 1]
    return sources


def _text(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def _plotly() -> str:
    return PLOTLY_FILE.read_text(encoding="utf-8")  # with line ends as a browser reads them, so that the digest agrees


@cache
def _plotly_file_digest() -> str:
    return _digest(PLOTLY_FILE.read_bytes())


def _digest(script: bytes) -> str:
    return f"sha256-{b64encode(sha256(script).digest()).decode()}"


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(_text("page.html"))
