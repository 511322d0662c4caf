import pandas as pd
import pytest

NAMES = ["=1+1", "<b>x</b>", "![a](b)", "%{y}"]


@pytest.mark.parametrize("button", ["Season trajectories", "Sprint win probability", "Six-lane win probability"])
def test_one_click_from_the_first_screen_reaches_a_chart(visitor, button):
    visitor.open().click(button)
    visitor.page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for(state="attached", timeout=30_000)
    assert "Simulated data" in visitor.text()


def test_awkward_names_show_as_typed(visitor, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.xlsx"]
    pd.DataFrame({"team": NAMES, "goals": [1, 2, 3, NAMES[2]]}).to_csv(files[0], index=False)
    pd.DataFrame({"team": NAMES[1:], "goals": [4, 5, 6]}).to_excel(files[1], index=False)
    text = visitor.open().upload(*files).text()
    assert "7 rows: 4 teams" in text and "now missing: '![a](b)'" in text

    visitor.go("Prepare").select("Column", "team")
    ticks = visitor.page.locator(".st-key-finding_distribution .ytick")
    ticks.filter(has_text="=1+1").wait_for()
    assert sorted(ticks.all_text_contents()) == sorted(NAMES)
    assert "Leave out team <b>x</b>" in visitor.select("Filter: rows with", "<b>x</b>").click("Leave these out").text()
    saved = visitor.download(visitor.page.get_by_role("button", name="Download all rows as CSV"))
    assert set(pd.read_csv(saved).team) == {"'=1+1", "![a](b)", "%{y}"}
