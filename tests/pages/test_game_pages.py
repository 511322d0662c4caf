import re

import pytest

import modelling
from modelling.debrief.analysis import Analysis
from modelling.games import picking
from modelling.games.sides import Side
from modelling.reports import game_report
from modelling.samples import load_sample
from modelling.saving import store
from modelling.tables.dataset import Dataset
from tests.conftest import ROOT


def headlines(app):
    assert not app.exception and not app.error
    return [re.sub(r"[\\\u2060]", "", line.value) for line in app.subheader]


def in_view(app, view):
    return app.button_group(key="view_game_view").set_value(view).run()


def test_the_sample_opens_on_a_comeback_and_a_match_is_found_by_competition_season_and_team(open_page):
    app = open_page("win_probability", sample="football")
    assert re.match(r".* beat .* It turned on their goal at", headlines(app)[0])
    for name, choice in (("league", "Coast League"), ("season", "2015/16"), ("team", "Saltreach")):
        app.selectbox(key=f"view_game_{name}").select(choice).run()
    assert len(app.selectbox(key="view_game_match").options) == 26
    app.selectbox(key="view_game_match").select("Lost 0–4 v Cape Sorrel (away), 22 August 2015").run()
    assert headlines(app)[0].startswith("Saltreach lost 0–4 to Cape Sorrel.")
    assert len(headlines(in_view(app, "Across matches"))) == 3


def test_what_if_and_a_match_in_progress_follow_what_is_typed(open_page):
    app = in_view(open_page("win_probability", sample="football"), "What if")
    app.number_input[0].set_value(9).run()
    assert re.match(r"Had it been 9–\d at .* would have been >99%", headlines(app)[0])

    in_view(app, "In progress")
    minute, _, conceded, *_ = app.number_input
    minute.set_value(88)
    conceded.set_value(3).run()
    assert re.search(r"88′: at 0–3, .* have under a 1% chance", headlines(app)[0])


def test_what_an_event_is_worth_can_be_changed_and_the_matches_that_then_fail_are_named(open_page):
    app = open_page("win_probability", sample="football")
    assert not app.warning and "as 1 goal to the other side" in app.main.caption[-1].value
    app.session_state["game_reading"] = True
    app.run()
    next(box for box in app.selectbox if "own goal" in box.label).select(0).run()
    own_goals = modelling.read_sample("football_events").query("event == 'own goal'")
    table = modelling.read_sample("football").reset_index()
    sides = table.melt(["index", "date"], ["home_team", "away_team"], value_name="team")
    failing = own_goals.merge(sides, on=["date", "team"])["index"].nunique()
    assert f"do not add up to the result in {failing} matches" in app.warning[0].value


def test_a_version_1_analysis_of_football_as_a_race_opens_on_three_chances_with_its_cards(open_page):
    opened = modelling.open_analysis(ROOT / "tests/formats/v1/football-as-race.formline")
    app = open_page("win_probability", analysis=store.save(opened, None).id)
    assert " beat " in headlines(app)[0] and any("draw" in text.value for text in app.markdown)
    assert app.session_state["formline_tab"].analysis.cards == opened.cards


def test_a_draft_is_about_the_chosen_match_and_the_latest_moves_on_with_new_results():
    table, events = (modelling.read_sample(name) for name in ("football", "football_events"))
    table = table.query("league == 'River League' and season == '2024/25'")
    events = events[events["team"].isin(table["home_team"]) & (events["date"] >= table["date"].min())]
    weeks = [
        Analysis(Dataset.of("River", rows, events=events)) for rows in (table[table["date"] < "2025-03-01"], table)
    ]
    games, _ = game_report.games(weeks[0])
    first, *_, last = picking.played(games, team="Lockgate")["match"]
    for match, moves in ((first, False), (last, True)):
        choices = game_report.choices_for(Side(games, match=match, team="Lockgate"))
        before, after = (game_report.draft(week, choices) for week in weeks)
        assert {"curve", "parts", "positions", "periods", "comebacks"} <= set(before)
        assert (before["curve"].detail.split(",")[0] != after["curve"].detail.split(",")[0]) == moves


def test_the_workbook_and_the_script_give_the_pages_chances():
    analysis = Analysis(load_sample("football"), view={"game_worth:red card": 0.0})
    space = {"modelling": modelling, "analysis": analysis, "table": analysis.data.table, "roles": analysis.data.roles}
    exec(game_report.script(analysis), space)
    sheet = game_report.result_tables(analysis)["Chances through matches"]
    assert sheet["draw"].to_numpy() == pytest.approx(space["games"].chances()["draw"].to_numpy())
    assert "red card" not in set(sheet["what"])


def test_events_that_cannot_be_joined_leave_the_half_times_and_a_reason():
    table, events = (modelling.read_sample(name).head(300) for name in ("football", "football_events"))
    games, refusal = game_report.games(Analysis(Dataset.of("Apart", table, events=events)))
    assert "No event belongs to a match" in refusal and games.moments.sound.all()
