import numpy as np
import pandas as pd
import pytest

from tests.browser.driver import ROOT


def curves_after_upload(visitor, file, race):
    visitor.open().upload(file).go("Race stages").click("Looks right")
    visitor.page.get_by_label("Find a race").fill(race)
    visitor.page.keyboard.press("Enter")
    visitor.settle().select("Chance of", "Winning")
    return {trace["name"]: trace["y"] for trace in visitor.traces("curve") if trace["meta"] == "chance"}


def test_the_rowing_file_reaches_the_six_curves_of_the_eights_final(visitor, shared):
    curves = curves_after_upload(visitor, shared / "data/rowing/world_championships.csv", "2014 Amsterdam M8+ FA #276")
    assert set(curves) == {"GBR", "GER", "POL", "USA", "FRA", "RUS"}
    assert np.sum(list(curves.values()), axis=0) == pytest.approx([1] * 4)
    assert max(curves, key=lambda crew: curves[crew][-1]) == "GBR"
    assert "GBR won" in visitor.text()
    assert "GER finished second" in visitor.select("Competitor", "GER").text()


def test_the_lanes_sample_reaches_six_curves_from_an_upload(visitor):
    curves = curves_after_upload(visitor, ROOT / "sample_data/lanes.csv", "2020 Regatta 1, heat 1")
    assert len(curves) == 6
    assert {"Redsluice", "Blackmere"} < set(curves)
    assert np.sum(list(curves.values()), axis=0) == pytest.approx([1] * 4)


def test_the_sprint_address_shows_both_riders(visitor):
    traces = visitor.open("win_probability?sample=sprint").traces("curve")
    first, second = (trace["y"] for trace in traces if trace["meta"] == "chance")
    assert np.add(first, second) == pytest.approx([1] * 5)
    assert "Turning point" in visitor.text()


@pytest.mark.parametrize("sample", ["laps", "lanes", "sprint"])
def test_a_curve_overprints_nothing_on_a_narrow_screen(visitor, sample):
    visitor.page.set_viewport_size({"width": 820, "height": 900})
    visitor.open(f"win_probability?sample={sample}").traces("curve")
    labels = visitor.page.locator(".st-key-finding_curve").locator(".annotation-text, .xtick text")
    boxes = pd.DataFrame(labels.evaluate_all("texts => texts.map(text => text.getBoundingClientRect().toJSON())"))
    across = boxes["left"].to_numpy()[:, None] < boxes["right"].to_numpy() - 2
    down = boxes["top"].to_numpy()[:, None] < boxes["bottom"].to_numpy() - 6
    overlapping = (across & across.T & down & down.T).sum(axis=1) > 1
    assert len(boxes) > 8
    assert np.array(labels.all_text_contents())[overlapping].tolist() == []
