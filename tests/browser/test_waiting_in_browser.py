"""What makes a page quick, and what it shows when it is not."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor

# Plotly makes a new `calcdata` whenever it starts a chart over, and widens `_size` by drawing the chart again.
COUNT_DRAWINGS = """
    const drawings = new WeakMap();
    Object.defineProperty(HTMLDivElement.prototype, 'calcdata', {
        get() { return drawings.get(this)?.at(-1) },
        set(value) { drawings.set(this, [...(drawings.get(this) ?? []), value]) },
    });
    window.drawings = chart => drawings.get(chart).filter(Boolean).length;
"""
WIDENED = "chart => [...'lrtb'].filter(side => chart._fullLayout._size[side] > chart.layout.margin[side] + 0.5)"

SLOW_PAGE = """
import pathlib, time
import streamlit as st
from pages.shared import progress

st.title("A slow page")
with progress.shown_in(st.empty()), progress.doing("Counting"):
    while not pathlib.Path({finished!r}).exists():
        time.sleep(0.02)
    st.text("Counted")
    st.stop()
"""


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("win_probability?sample=lanes", "curve"),
        ("teams?sample=football", "form"),
        ("athletes?sample=athletes", "career"),
    ],
)
def test_a_main_chart_is_drawn_once(visitor, address, key):
    visitor.context.add_init_script(COUNT_DRAWINGS)
    assert visitor.open(address).traces(key)
    chart = visitor.settle().page.locator(f".st-key-finding_{key} .js-plotly-plot")
    assert chart.evaluate(WIDENED) == []
    assert chart.evaluate("chart => drawings(chart)") == 1


def test_a_job_that_reports_nothing_shows_a_bar_that_goes_even_if_the_page_stops(browser, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_PAGE.format(finished=str(tmp_path / "finished")))
    with Server(tmp_path, script=tmp_path / "slow.py") as server:
        visitor = Visitor(browser, server.url)
        visitor.page.goto(server.url)
        expect(visitor.page.get_by_test_id("stProgress")).to_have_text("Counting", timeout=30_000)
        (tmp_path / "finished").touch()
        assert visitor.settle().text().split() == ["A", "slow", "page", "Counted"]
        visitor.context.close()
