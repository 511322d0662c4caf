import numpy as np
import pytest

from tests.browser.driver import ROOT


def curves_after_upload(visitor, file, race):
    visitor.open().upload(file).go("Race stages").click("Looks right").select("Race", race)
    return {trace["name"]: trace["y"] for trace in visitor.traces("curve") if trace["meta"] == "chance"}


def test_the_rowing_file_reaches_the_six_curves_of_the_eights_final(visitor, shared):
    curves = curves_after_upload(visitor, shared / "data/rowing/world_championships.csv", "2014 Amsterdam M8+ FA #276")
    assert set(curves) == {"GBR", "GER", "POL", "USA", "FRA", "RUS"}
    assert np.sum(list(curves.values()), axis=0) == pytest.approx([1] * 4)
    assert max(curves, key=lambda crew: curves[crew][-1]) == "GBR"
    assert "GBR won" in visitor.text()
    assert "GER peaked" in visitor.select("Competitor", "GER").text()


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
