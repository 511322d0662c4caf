"""Typing, tabs, restarts and the private link, on the small version 1 example."""

import os
import re
import subprocess
import sys
from pathlib import Path
from time import sleep

import pytest
from playwright.sync_api import expect

from modelling import open_analysis
from modelling.saving import store
from tests.browser.driver import ROOT, Server, Visitor

EXAMPLE = open_analysis(Path(__file__).parents[1] / "formats" / "v1-races.formline")


@pytest.fixture
def address(server, monkeypatch):
    """Of the Debrief page of a saved copy of the example."""
    monkeypatch.setenv("FORMLINE_DATA_DIR", str(server.folder))
    return f"debrief?analysis={store.save(EXAMPLE, None).id}"


def notes(visitor):
    return visitor.page.get_by_label("Your notes").first


def saved_notes(visitor, expected):
    """The first card's notes on the disk, once they are as expected or after twenty seconds."""
    for _ in range(200):
        found = store.load(visitor.page.url[-32:])[0].cards[0].notes
        if found == expected:
            break
        visitor.page.wait_for_timeout(100)
    return found


def test_a_note_is_saved_while_it_is_typed_and_survives_a_refresh(visitor, address):
    notes(visitor.open(address)).fill("")
    notes(visitor).press_sequentially("Hold the ")
    assert saved_notes(visitor, "Hold the") == "Hold the"
    visitor.settle().page.keyboard.type("rate <b>")  # the save has left the cursor and the last space alone
    visitor.page.reload()  # before the pause that would send it
    expect(notes(visitor)).to_have_value("Hold the rate <b>", timeout=30_000)
    assert saved_notes(visitor, "Hold the rate <b>") == "Hold the rate <b>"
    visitor.page.wait_for_function("!Object.keys(localStorage).join().includes('typed')")


def test_a_half_typed_formula_is_put_back_after_a_refresh(visitor):
    formula = visitor.open("levels?sample=football").page.get_by_role("textbox", name="Formula")
    formula.fill("goals ~ sa + (1 |")
    visitor.page.reload()
    expect(formula).to_have_value("goals ~ sa + (1 |", timeout=30_000)


def test_a_second_tab_keeps_the_analysis_and_does_not_split_it(visitor, address):
    visitor.open(address)
    with visitor.context.expect_page() as opened:
        visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Present").click(button="middle")
    expect(opened.value.frame_locator("iframe").locator("h1").first).to_have_text(
        EXAMPLE.cards[0].headline, timeout=30_000
    )
    links = visitor.page.get_by_test_id("stSidebarNavLink").evaluate_all("links => links.map(link => link.search)")
    assert set(links) == {address.removeprefix("debrief")}

    second = visitor.new_tab(opened.value.url.replace("present", "win_probability"))
    second.page.get_by_role("radio").nth(1).click()
    second.settle()
    assert store.load(address[-32:])[0].view != EXAMPLE.view
    notes(visitor).fill("From the first tab")
    assert saved_notes(visitor, "From the first tab") == "From the first tab"
    assert notes(second.go("Debrief")).input_value() == "From the first tab"
    assert visitor.page.url.endswith(address)
    assert second.page.url.endswith(address)


def test_the_command_opens_a_private_link_and_typing_outlives_the_server(browser, data_folder, tmp_path):
    server, opened = Server(data_folder), tmp_path / "opened"
    for name in ("xdg-open", "open"):  # stand-ins for the desktop's way to open a browser
        (tmp_path / name).write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}"\n')
        (tmp_path / name).chmod(0o700)
    store.save(EXAMPLE, None)
    command = [sys.executable, "-c", "import modelling.launcher as launcher; launcher.main()"]
    server.process = subprocess.Popen(
        [*command, "--server.port", str(server.port), "--server.headless", "false"],
        env={**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        text=True,
    )
    analyst, other = Visitor(browser, server.url), Visitor(browser, server.url)
    try:
        printed = next(link for line in server.process.stdout for link in re.findall(r"http\S+", line))
        assert printed == f"{server.url}/{server.private_link}"
        while not (opened.exists() and opened.read_text()):
            sleep(0.05)
        analyst.page.goto(opened.read_text())
        assert "Recent analyses" in analyst.settle().text()
        assert "key" not in analyst.page.url
        other.page.goto(opened.read_text())  # as another account could read it from the list of processes
        assert "Recent analyses" not in other.settle().text()
        other.context.close()

        notes(analyst.click("Reopen")).fill("Typed as")
        server.kill()
        analyst.page.keyboard.type(" the server died")
        typed = notes(analyst).input_value()
        assert typed.startswith("Typed as")
        server.start()  # by `streamlit run app.py`, with the tab left open
        assert saved_notes(analyst, typed) == typed
        assert "Recent analyses" in analyst.open().text()
    finally:
        server.kill()
        analyst.context.close()
