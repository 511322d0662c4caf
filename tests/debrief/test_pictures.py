"""The pictures on their own. The browser tests hold them against Plotly's drawing of the same charts."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as some

from modelling.charts.theme import escaped, figure
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card
from modelling.debrief.pictures import svg_picture
from modelling.debrief.pictures.plot import formatted


def drawn(traces, width=800, **layout):
    return ElementTree.fromstring(svg_picture(figure(traces, **layout).to_json(validate=False), width))


def every(picture, tag):
    return list(picture.iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(picture):
    return ["".join(text.itertext()) for text in every(picture, "text")]


@pytest.mark.parametrize(
    ("number", "pattern", "text"),
    [  # from d3-format's documentation and its rules
        (0.123, ".0%", "12%"),
        (0.5, ".1~%", "50%"),
        (-1234.5, ",.1f", "−1,234.5"),
        (3, "+d", "+3"),
        (4223, ",.2r", "4,200"),
        (0.1 + 0.2, "", "0.3"),
        (-1e-17, ".0%", "0%"),
    ],
)
def test_figures_are_formatted_as_d3_does(number, pattern, text):
    assert formatted(number, pattern) == text


@given(some.lists(some.integers(-999, 999), min_size=2, max_size=9, unique=True), some.booleans())
def test_dots_lie_in_proportion_and_inside_the_picture(values, turned):
    axis = {"autorange": "reversed"} if turned else {}
    picture = drawn([{"y": np.array(values, dtype=float), "mode": "markers"}], yaxis=axis)
    heights = np.array([float(dot.get("cy")) for dot in every(picture, "circle")])
    slope, level = np.polyfit(values, heights, 1)
    assert heights == pytest.approx(level + slope * np.array(values), abs=0.02)
    assert (slope > 0) == turned
    assert 0 < heights.min() < heights.max() < float(picture.get("height"))


def test_a_line_is_broken_where_a_value_is_missing():
    (line,) = every(drawn([{"y": [1, 2, None, 3, 4], "mode": "lines"}]), "path")
    assert [letter for letter in line.get("d") if letter in "ML"] == list("MLML")


@given(some.text(alphabet="<>/&\"'{}%$#;bri\x01", min_size=1, max_size=12))
@example("</text><script>alert(1)</script><br>")
def test_names_stay_text(name):
    def chart(label):
        bars = {"type": "bar", "y": [escaped(label)], "x": [1], "orientation": "h", "name": escaped(label)}
        return drawn([bars | {"marker": {"color": f'url({label})"'}}], 2000, showlegend=True)

    picture = chart(name)
    assert texts(picture).count(name.replace("\x01", " ")) == 2
    assert {part.tag for part in picture.iter()} == {part.tag for part in chart("plain").iter()}
    assert "url(" not in ElementTree.tostring(picture, encoding="unicode")


def test_a_narrow_picture_grows_until_its_labels_are_apart():
    notes = [{"text": "0.63 s up", "x": place, "y": 1} for place in range(8)]
    traces = [{"x": [0, 7], "y": [0, 2]}]
    assert [float(drawn(traces, 460, annotations=shown).get("width")) > 460 for shown in (notes[::7], notes)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("trace", [{"type": "violin", "y": [1, 2]}, {"type": "bar", "y": 3}])
def test_a_chart_that_cannot_be_drawn_is_said_to_be_missing(trace):
    analysis = Analysis(cards=(Card("Odd", chart=json.dumps({"data": [trace], "layout": {}})),))
    assert "This chart shows only" in analysis.debrief_html()
    assert analysis.debrief_slides().startswith(b"PK")
