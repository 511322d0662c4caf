import pytest


def chart(visitor):
    return {trace["meta"]: trace for trace in visitor.traces("curve") if trace["meta"]}


def test_football_data_files_reach_a_curve_with_no_set_up(visitor, shared):
    folder = shared / "data/football/as_downloaded"
    visitor.open().upload(folder / "E0.csv", folder / "E0 (1).csv").go("Win probability")
    drawn = chart(visitor)
    start, half_time, end = drawn["win"]["y"]
    assert half_time < 0.15 < start < drawn["not lost"]["y"][0] < end == 1
    assert drawn["lead"]["y"][-1] > 0 and "It turned in the second half" in visitor.text()


def test_the_premier_leagues_two_files_reach_a_late_winner_and_a_draft(visitor, shared):
    files = [shared / f"data/games/premier_league_{name}.csv.gz" for name in ("matches", "events")]
    visitor.open().upload(*files).go("Win probability").select("Season", "2014/15").select("Team", "Fc Arsenal")
    drawn = chart(visitor.select("Match", "Won 2–1 v Crystal Palace (home), 16 August 2014"))
    assert drawn["score"]["text"] == ["0–1", "1–1", "2–1"] and drawn["win"]["y"][-1] == 1
    headline = "Fc Arsenal beat Crystal Palace 2–1. It turned on their goal at 90+1′"
    assert headline in visitor.text()
    assert visitor.click("Draft a debrief").headlines()[0].startswith(headline)


def test_quarters_reach_a_curve_that_credits_the_right_side(visitor, shared):
    visitor.open().upload(shared / "data/games/afl_quarters.csv.gz").go("Win probability")
    visitor.select("Season", "2019").select("Team", "Richmond")
    drawn = chart(visitor.select("Match", "Won 97–64 v Carlton (away), 21 March 2019"))
    assert drawn["score"]["text"] == ["34–1", "50–28", "69–56", "97–64"]
    assert drawn["win"]["name"] == "Richmond" and drawn["win"]["y"][1] > 0.8
    assert drawn["win"]["y"][-1] == pytest.approx(1)
