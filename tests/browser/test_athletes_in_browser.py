"""From a file of each kind to a first chart in the sport's units, with no typed formula."""

import re

import numpy as np
import pandas as pd


def test_from_the_800_m_list_to_one_runners_curve_peak_and_chance(visitor, shared):
    runner = "Keely HODGKINSON"
    visitor.open().upload(shared / "data/athletes/women_800m.csv.gz")
    assert "The result is 'mark', a race time, and lower is better" in visitor.text()
    visitor.click("See an athlete's curve").select("Athlete", runner)
    assert re.search(rf"{runner}'s level was 1:5\d\.\d\d", visitor.text())
    assert "only results that beat 2:02.00" in visitor.text()
    raced = pd.read_csv(shared / "data/athletes/women_800m.csv.gz")["competitor"].eq(runner).sum()
    assert [len(trace["y"]) for trace in visitor.traces("career") if trace["name"] == "Results"] == [raced]

    assert re.search(r"at their best at about 2[4-9]", visitor.click("Age").text())
    box = visitor.click("Chances").page.get_by_role("textbox", name="Standard")
    box.fill("1:57.00")
    box.press("Enter")
    assert re.search(rf"{runner} has an? \d\d% chance of beating 1:57.00", visitor.settle().text())
    assert runner in visitor.click("Draft a debrief").headlines()[0]


def test_batting_needs_two_answers(visitor, shared):
    visitor.open().upload(shared / "data/athletes/batting.csv.gz")
    assert "Which result do you want to follow?" in visitor.go("Athletes").text()
    visitor.click("home_runs")
    assert re.search(r"home run rate was \d\.\d+% in 2015", visitor.text())


def test_the_training_log_needs_one_answer(visitor, shared):
    visitor.open().upload(shared / "data/simulated/training_log.csv.gz").click("jump_cm").click(
        "See an athlete's curve"
    )
    assert re.search(r"underlying jump was \d\d\.\d cm at day \d+", visitor.text())
    assert re.search(r"chance of beating a recent best of \d\d(\.\d)? cm", visitor.click("Chances").text())


def test_the_athletes_template_with_seasons_of_two_years(visitor, tmp_path):
    random = np.random.default_rng(0)
    rows = [
        (
            "Club",
            f"Swimmer {number}",
            f"{year}/{year - 1999}",
            None,
            round(62 - 0.6 * (year - 2019) + number / 3 + random.normal(0, 0.2), 2),
        )
        for number in range(8)
        for year in range(2019, 2025)
    ]
    pd.DataFrame(rows, columns=["club", "athlete", "season", "date", "result"]).to_csv(
        tmp_path / "simulated.csv", index=False
    )
    visitor.open().upload(tmp_path / "simulated.csv").click("It is a time in seconds").click("See an athlete's curve")
    assert re.search(r"level was 5\d\.\d\d s in 2024/25, 0\.\d\d s faster than a season before", visitor.text())
    assert [len(trace["x"]) for trace in visitor.traces("career") if trace["name"] == "Level"] == [6]
    assert "In 2025/26" in visitor.click("Chances").text()


def test_australian_football_needs_no_correction(visitor, shared):
    visitor.open().upload(shared / "data/games/afl_quarters.csv.gz")
    assert "6 × team_1_final_goals + team_1_final_behinds" in visitor.text()
    visitor.click("See team form").page.locator(".js-plotly-plot .scatterlayer .trace").first.wait_for(state="attached")
    assert "points" in visitor.page.locator(".js-plotly-plot .infolayer").first.text_content().lower()
