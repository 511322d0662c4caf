"""Cards as a PowerPoint file: a slide a card, with its words as text and its chart as a picture.

Lengths are in points, on a slide of 960 by 540.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from math import ceil
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from modelling.charts.lettering import letters_wide
from modelling.debrief.cards import Card, Column
from modelling.debrief.pictures import png_picture, svg_picture

_WIDTH, _HEIGHT, _MARGIN, _GAP = 960, 540, 36, 10
_FOOT = 508  # where the footer starts
_INK, _SOFT, _ACCENT, _WARN, _STRIPE = "17212B", "55616E", "0B6FB4", "9A4A00", "F3F5F8"
_LINE = 1.2  # a line's height, as a multiple of the size of its type
_ROW = 1.45  # and a table row's
_CELL_MARGIN = 5
_LONGEST_CELL = 80  # letters
_SIDE_WIDTH = 270  # of the words, where they stand beside a tall chart or a long table
_PIXELS_A_POINT = 3  # 216 to the inch
_TITLE_ONLY = 5  # among the layouts of python-pptx's template
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class _Area:
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> tuple[Pt, Pt, Pt, Pt]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def split(self, width: float) -> tuple["_Area", "_Area"]:
        """Into a left part and a right one that is `width` wide."""
        right = replace(self, left=self.left + self.width - width, width=width)
        return replace(self, width=self.width - width - 2 * _GAP), right


@dataclass(frozen=True)
class _Words:
    text: str
    size: float
    colour: str = _INK
    bold: bool = False

    def height(self, width: float) -> float:
        """Allowing for the ragged end of each line."""
        lengths = [self.size * letters_wide(line, self.bold) for line in self.text.split("\n")]
        return _LINE * self.size * sum(1 if length < width else ceil(length / (0.92 * width)) for length in lengths)


def slides_bytes(title: str, cards: Sequence[Card]) -> bytes:
    deck = Presentation()
    deck.slide_width, deck.slide_height = Pt(_WIDTH), Pt(_HEIGHT)
    properties = deck.core_properties
    properties.title, properties.comments, properties.last_modified_by = _clean(title)[:255], "", "Formline"
    for holder in (deck.slide_master, *deck.slide_layouts):  # the template is 720 wide, and slides may be added later
        for shape in holder.placeholders:
            if shape.element.xfrm is not None:
                shape.left, shape.width = (round(length * _WIDTH / 720) for length in (shape.left, shape.width))
    for number, card in enumerate(cards, 1):
        slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
        _fill(slide, card)
        _footer(slide, card, title, f"{number} / {len(cards)}")
    file = BytesIO()
    deck.save(file)
    return file.getvalue()


def _fill(slide: Any, card: Card) -> None:
    width = _WIDTH - 2 * _MARGIN
    headline = _fitted([_Words(card.headline, 26, bold=True)], width, 66, least=0.6)
    heading = _Area(_MARGIN, 24, width, _height(headline, width))
    title = slide.shapes.title
    title.left, title.top, title.width, title.height = heading.lengths
    _write(title, headline)

    top = heading.top + heading.height + _GAP
    body = _Area(_MARGIN, top, width, _FOOT - top - _GAP / 2)
    said = [
        words for words in (_Words(card.notes, 17, _ACCENT, bold=True), _Words(card.detail, 14, _SOFT)) if words.text
    ]
    if not card.chart and not card.table:
        place, said = body, [replace(words, size=1.4 * words.size) for words in said]
    elif said and _wants_height(card, _height(said, width)):
        body, place = body.split(_SIDE_WIDTH)
    else:
        tall = min(_height(said, width), 0.3 * body.height)
        place = replace(body, top=body.top + body.height - tall, height=tall)
        body = replace(body, height=body.height - tall - _GAP)

    left_out = _show(slide, card, body)
    if said:
        box = slide.shapes.add_textbox(*place.lengths)
        box.name = "Notes"
        _write(box, _fitted(said, place.width, place.height, least=0.5))
    spoken = [card.notes, card.detail, left_out, card.source, card.method]
    slide.notes_slide.notes_text_frame.text = _clean("\n".join(part for part in spoken if part))


def _wants_height(card: Card, words_height: float) -> bool:
    """Whether the words should stand beside the chart or table rather than under it."""
    if card.chart and card.table:
        return False
    if card.chart:
        return words_height > 110 or card.plot["layout"].get("height", 0) > 540
    narrow = sum(_widths(card.table, 12)) < _WIDTH - _SIDE_WIDTH - 3 * _MARGIN
    return narrow and (words_height > 110 or len(card.rows) > 12)


def _show(slide: Any, card: Card, area: _Area) -> str:
    """Draw the chart and the table. Returns a sentence on anything that was left out."""
    chart_area = table_area = area
    if card.chart and card.table:
        chart_area, table_area = area.split(min(sum(_widths(card.table, 12)), 0.48 * area.width))
    if card.chart:
        _picture(slide, card, chart_area)
    return _table(slide, card.table, table_area) if card.table else ""


def _picture(slide: Any, card: Card, area: _Area) -> None:
    """A tall chart is drawn smaller rather than squeezed, and a short one is not stretched."""
    natural = card.plot["layout"].get("height", 440)
    scale = min(max(1.15 * area.height / natural, 0.5), 0.95)  # points a pixel
    height = round(min(area.height / scale, 1.3 * natural))
    svg = svg_picture(card.chart, round(area.width / scale), height)
    if svg is None:
        _write(slide.shapes.add_textbox(*area.lengths), [_Words("This chart shows only in the exported page.", 14)])
        return
    image = BytesIO(png_picture(svg, round(_PIXELS_A_POINT * area.width)))
    picture = slide.shapes.add_picture(image, *area.lengths[:3])
    picture.name = "Chart"
    picture.element.nvPicPr.cNvPr.set("descr", _clean(f"Chart: {card.headline}"))


def _table(slide: Any, columns: Sequence[Column], area: _Area) -> str:
    """In the largest type that shows it all, in blocks side by side if it is long and narrow.

    A table that is too large even in small type is cut short, and the slide says so.
    """
    rows = len(columns[0].cells)
    columns = [replace(column, cells=tuple(map(_one_line, column.cells))) for column in columns]
    for size in (18, 16, 14, 13, 12, 11, 10):
        widths = _widths(columns, size)
        blocks = max(int((area.width + 2 * _GAP) // (sum(widths) + 2 * _GAP)), 1)
        lines = max(_heading_lines(column, width, size) for column, width in zip(columns, widths, strict=True))
        depth = int((area.height - _LINE * size * (lines - 1)) // (_ROW * size)) - 1
        if sum(widths) <= area.width and rows <= depth * blocks:
            break
    kept = next(count for count in range(len(columns), 0, -1) if count == 1 or sum(widths[:count]) <= area.width)
    cut = []
    if kept < len(columns) or rows > depth * blocks:
        depth -= 1  # to leave room for saying so
    if rows > depth * blocks:
        cut.append(f"{depth * blocks:,} of {rows:,} rows")
    if kept < len(columns):
        cut.append(f"{kept} of {len(columns)} columns")

    rows = min(rows, depth * blocks)
    blocks = max(ceil(rows / depth), 1)
    depth = ceil(rows / blocks)
    stretch = min(((area.width + 2 * _GAP) / blocks - 2 * _GAP) / sum(widths[:kept]), 1.5)
    widths = [stretch * width for width in widths[:kept]]
    for block in range(blocks):
        start, stop = block * depth, min((block + 1) * depth, rows)
        part = [replace(column, cells=column.cells[start:stop]) for column in columns[:kept]]
        _grid(slide, part, widths, size, replace(area, left=area.left + block * (sum(widths) + 2 * _GAP)))
    if not cut:
        return ""
    note = f"The first {' and '.join(cut)}. The exported page has them all."
    foot = replace(area, top=area.top + area.height - 14, height=14)
    _write(slide.shapes.add_textbox(*foot.lengths), [_Words(note, 11, _WARN)])
    return note


def _one_line(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= _LONGEST_CELL else f"{line[: _LONGEST_CELL - 1]}…"


def _widths(columns: Sequence[Column], size: float) -> list[float]:
    """Wide enough for every cell on one line, and for the heading on two."""
    widths = []
    for column in columns:
        words = column.name.split() or [""]
        halves = min(
            max(letters_wide(" ".join(part), bold=True) for part in (words[:cut], words[cut:]))
            for cut in range(len(words))
        )
        widths.append(size * max([halves, *map(letters_wide, column.cells[:200])]) + 2 * _CELL_MARGIN + 3)
    return widths


def _heading_lines(column: Column, width: float, size: float) -> int:
    return 1 if size * letters_wide(column.name, bold=True) + 2 * _CELL_MARGIN < width else 2


def _grid(slide: Any, columns: Sequence[Column], widths: Sequence[float], size: float, area: _Area) -> None:
    rows = len(columns[0].cells) + 1
    place = replace(area, width=sum(widths), height=rows * _ROW * size)
    table = slide.shapes.add_table(rows, len(columns), *place.lengths).table
    table._tbl.tblPr[0].text = _NO_STYLE
    for position, width in enumerate(widths):
        table.columns[position].width = Pt(width)
    for number, row in enumerate(table.rows):
        for cell, column in zip(row.cells, columns, strict=True):
            words = _Words(column.cells[number - 1], size) if number else _Words(column.name, size, _SOFT, bold=True)
            _paragraph(cell.text_frame.paragraphs[0], words, PP_ALIGN.RIGHT if column.numeric else PP_ALIGN.LEFT)
            cell.margin_left = cell.margin_right = Pt(_CELL_MARGIN)
            cell.margin_top = cell.margin_bottom = Pt(1)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE if number else MSO_ANCHOR.BOTTOM
            if number % 2:
                cell.fill.solid()
                cell.fill.fore_color.rgb = RGBColor.from_string(_STRIPE)


def _footer(slide: Any, card: Card, title: str, count: str) -> None:
    left, right = _Area(_MARGIN, _FOOT, _WIDTH - 2 * _MARGIN, 16).split(60)
    box = slide.shapes.add_textbox(*left.lengths)
    _write(box, [_Words(title[:90], 11, _SOFT)])
    line = box.text_frame.paragraphs[0]
    if card.simulated:
        _paragraph(line, _Words("    Simulated data", 11, _WARN, bold=True))
    if card.video:
        _paragraph(line, _Words("    ", 11))
        _paragraph(line, _Words("Watch the video", 11, _ACCENT, bold=True)).hyperlink.address = card.video
    _write(slide.shapes.add_textbox(*right.lengths), [_Words(count, 11, _SOFT)], PP_ALIGN.RIGHT)


def _height(paragraphs: Sequence[_Words], width: float) -> float:
    return sum(words.height(width) for words in paragraphs) + _GAP / 2 * max(len(paragraphs) - 1, 0)


def _fitted(paragraphs: list[_Words], width: float, height: float, least: float) -> list[_Words]:
    """In type made smaller, down to the share `least`, until it fits."""
    share, shrunk = 1.0, paragraphs
    while _height(shrunk, width) > height + 1 and share > least:
        share -= 0.05
        shrunk = [replace(words, size=round(2 * share * words.size) / 2) for words in paragraphs]
    return shrunk


def _write(shape: Any, paragraphs: Sequence[_Words], align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    frame = shape.text_frame
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for number, words in enumerate(paragraphs):
        for row, line in enumerate(words.text.split("\n")):
            paragraph = frame.add_paragraph() if number or row else frame.paragraphs[0]
            _paragraph(paragraph, replace(words, text=line), align)
            if number and not row:
                paragraph.space_before = Pt(_GAP / 2)


def _paragraph(paragraph: Any, words: _Words, align: PP_ALIGN = PP_ALIGN.LEFT) -> Any:
    """Add words to a paragraph, and return their run."""
    paragraph.alignment = align
    run = paragraph.add_run()
    run.text = _clean(words.text) or " "  # an empty cell would take the template's larger type
    font = run.font
    font.name, font.size, font.bold = "Arial", Pt(words.size), words.bold
    font.color.rgb = RGBColor.from_string(words.colour)
    return run


def _clean(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return _UNPRINTABLE.sub("", text)
