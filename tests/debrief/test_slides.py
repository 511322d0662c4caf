from io import BytesIO
from itertools import combinations

import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from modelling.charts.theme import BLUE
from modelling.debrief.analysis import Analysis
from modelling.findings import Finding


def slides(analysis):
    return Presentation(BytesIO(analysis.debrief_slides()))


def words(slide):
    return "\n".join(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)


def cells(slide):
    tables = [shape.table for shape in slide.shapes if shape.has_table]
    return [[cell.text for cell in row.cells] for table in tables for row in list(table.rows)[1:]]


def test_a_slide_a_card_with_text_to_edit_and_a_sharp_picture(analysis):
    notes, link = "Hold <b>it</b> & go\nŁódź", "https://youtu.be/a?t=1&b=2"
    chart, table = slides(analysis.with_card_edited(analysis.cards[0].id, notes=notes + "\x00", video=link)).slides
    assert [slide.shapes.title.text for slide in (chart, table)] == ["A chart", "A table"]
    assert notes in words(chart)
    assert "Simulated data" in words(table)
    assert "Two points." in chart.notes_slide.notes_text_frame.text
    assert link in [relation.target_ref for relation in chart.part.rels.values()]
    assert cells(table) == [["NZL", "0.50"], ["GBR", "1.25"]]
    (picture,) = (shape for shape in chart.shapes if shape.shape_type == MSO_SHAPE_TYPE.PICTURE)
    image = Image.open(BytesIO(picture.image.blob)).convert("RGB")
    assert image.width / picture.width.inches > 200
    assert tuple(bytes.fromhex(BLUE[1:])) in {colour for _, colour in image.getcolors(10**6)}


@pytest.mark.parametrize(
    ("rows", "columns", "whole"), [(0, 2, True), (24, 6, True), (60, 2, True), (200, 3, False), (5, 40, False)]
)
def test_a_table_is_whole_or_says_what_it_leaves_out(rows, columns, whole):
    table = pd.DataFrame({f"Column {j}": [f"r{i} c{j}" for i in range(rows)] for j in range(columns)})
    deck = slides(Analysis().with_findings([Finding("A long headline " * 9, table=table, detail="Words. " * 40)]))
    (slide,) = deck.slides
    shown = cells(slide)
    assert (shown == table.to_numpy().tolist()) == whole
    if not whole:
        assert shown == table.iloc[: len(shown), : len(shown[0])].to_numpy().tolist()
        assert f"{len(shown)} of {rows} rows" in words(slide) or f"{len(shown[0])} of {columns} col" in words(slide)
    boxes = [(shape.left, shape.top, shape.left + shape.width, shape.top + shape.height) for shape in slide.shapes]
    assert all(right <= deck.slide_width and bottom <= deck.slide_height for *_, right, bottom in boxes)
    for one, other in combinations(boxes, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
