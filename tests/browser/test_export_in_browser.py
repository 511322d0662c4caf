"""The exported page with no app behind it: with scripts off, on a phone, by clicker, and its pictures."""

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from modelling.charts.theme import BLUE, band, figure, rule
from modelling.debrief.analysis import Analysis
from modelling.debrief.pictures.blocks import Bars
from modelling.debrief.pictures.plot import read_plot
from modelling.debrief.pictures.whole_chart import Drawing
from modelling.findings import Finding
from tests.browser.driver import Visitor

TABLE = pd.DataFrame({f"Column {j}": [f"row {i} cell {j}" for i in range(45)] for j in range(12)})
_BARS = [{"type": "bar", "x": ["b", "a", "c"], "y": sizes, "name": str(sizes)} for sizes in ([3, -1, 2], [1, -2, 5])]
CHARTS = [
    figure([band([0, 1, 2], [1, 2, 1], [3, 5, 4], BLUE), {"x": [0, 1, 2], "y": [2, 3, 2]}], shapes=[rule(7)]),
    figure([{"x": ["2023-08-12", "2024-05-19"], "y": [118, 121]}], yaxis={"autorange": "reversed"}),
    figure([{"x": [0.5, 20, 300], "y": [1, 2, 3], "error_y": {"array": [1, 2, 4]}}], xaxis={"type": "log"}),
    *(figure(_BARS, barmode=mode) for mode in ("group", "stack", "relative")),
    figure([{"type": "bar", "orientation": "h", "y": [0, 1], "x": [2, -1], "base": [1, 3], "width": 0.6}]),
    figure([{"type": "heatmap", "z": [[1, 2, 3], [4, 5, 6]], "x": [1, 2, 3], "y": ["low", "high"]}]),
    figure([{"x": [0, 1], "y": y, "stackgroup": "one", "mode": "lines"} for y in ([1, 2], [3, 1])]),
    figure(
        [{"x": [0, 1], "y": [0, 1]}, {"x": [0, 9], "y": [4, 5], "xaxis": "x2", "yaxis": "y2"}],
        xaxis={"domain": [0, 0.45]},
        xaxis2={"domain": [0.55, 1], "anchor": "y2"},
        yaxis2={"anchor": "x2", "matches": "y"},
    ),
]
_AS_PLOTLY_DREW_IT = """async chart => {
    const {data, layout} = JSON.parse(chart), plot = await Plotly.newPlot('plot', data, {...layout, width: 800});
    const axes = Object.values(plot._fullLayout).filter(axis => axis?._id && axis.r2l);
    return {
        axes: Object.fromEntries(axes.map(axis => [axis._id, [axis.type, ...axis.range.map(end => axis.r2l(end))]])),
        bars: plot.calcdata.filter(points => points[0].trace.type == 'bar').flat().map(b => [b.p0, b.p1, b.s0, b.s1]),
    };
}"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    analysis = Analysis().with_findings([Finding("A chart", CHARTS[0]), Finding("A table", table=TABLE)])
    path = tmp_path_factory.mktemp("export") / "debrief.html"
    path.write_text(analysis.with_card_edited(analysis.cards[0].id, notes="A note").debrief_html(), encoding="utf-8")
    return path.as_uri()


@pytest.mark.parametrize(("width", "scripts"), [(1280, False), (390, False), (390, True)])
def test_everything_shows_with_scripts_off_and_on_a_phone(browser, exported, width, scripts):
    coach = Visitor(browser, "", size=(width, 844), java_script_enabled=scripts, offline=True)
    coach.page.goto(exported)
    assert coach.page.locator("h1:visible").all_inner_texts()[:2] == ["A chart", "A table"]
    assert coach.page.locator(".notes").is_visible()
    assert coach.page.locator("td:visible").count() == TABLE.size
    picture = coach.page.locator("figure img")
    shown, drawn = picture.evaluate("image => [image.width, image.naturalWidth]")
    assert 0.75 * drawn < shown <= width
    assert coach.page.evaluate("document.documentElement.scrollWidth") <= width
    coach.context.close()


def test_a_clicker_reaches_every_cell_of_a_long_wide_table_and_none_is_cut(browser, exported):
    coach, seen = Visitor(browser, ""), set()
    coach.page.goto(exported)
    coach.page.keyboard.press("PageDown")
    while coach.page.locator("h1:visible").inner_text() == "A table":
        box = coach.page.locator(".current .table")
        assert box.evaluate("box => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth")
        seen |= set(box.locator("td:visible").all_inner_texts())
        coach.page.keyboard.press("PageDown")
    assert seen == set(TABLE.to_numpy().ravel())
    coach.page.keyboard.press("PageUp")
    assert TABLE.iloc[-1, -1] in coach.page.locator(".current .table").inner_text()
    coach.context.close()


def test_pictures_have_the_axes_and_bars_that_plotly_draws(browser):
    page = browser.new_page()
    page.set_content("<div id=plot></div>")
    page.add_script_tag(content=get_plotlyjs())
    for number, chart in enumerate(chart.to_json(validate=False) for chart in CHARTS):
        expected, drawing = page.evaluate(_AS_PLOTLY_DREW_IT, chart), Drawing(read_plot(chart), 800, None)
        for name, (kind, low, high) in expected["axes"].items():
            scale = drawing.scales[name]
            assert scale.kind == kind, number
            assert (scale.low, scale.high) == pytest.approx((low, high), abs=0.03 * abs(high - low)), (number, name)
        bars = [
            np.c_[own.place - own.thickness / 2, own.place + own.thickness / 2, own.base, own.tip]
            for own in drawing.marks
            if isinstance(own, Bars)
        ]
        assert np.reshape(bars, (-1, 4)) == pytest.approx(np.reshape(expected["bars"], (-1, 4))), number
    page.close()
