def test_a_draft_from_an_away_fixture_keeps_the_fixture_and_the_rival(visitor):
    visitor.open("teams?sample=football").select("Team", "Tidewell").select("Rivals", "Eelport")
    drawn = {trace["name"]: trace for trace in visitor.traces("form")}
    assert len(drawn["Tidewell"]["y"]) == len(drawn["Eelport"]["y"]) > 10
    visitor.click("Fixtures").select("Opponent", "Kelpside").click("Away").click("Draft a debrief")
    assert [line for line in visitor.headlines() if line.startswith("Tidewell have") and line.endswith("Kelpside away")]


def test_a_teams_thirty_seasons_are_two_choices_from_the_file(visitor, shared):
    visitor.open().upload(shared / "data/football/five_leagues.csv.gz").go("Teams").select("Team", "Arsenal")
    line = next(trace for trace in visitor.click("All seasons").traces("seasons") if trace["name"] == "Arsenal")
    assert len(line["y"]) > 33 * 38


def test_tab_goes_into_the_rules_and_past_the_table(visitor):
    page = visitor.open("teams?sample=football").click("Table").page
    page.get_by_test_id("stPopoverButton").press("Enter")
    page.get_by_test_id("stPopoverBody").get_by_role("combobox").first.wait_for()
    page.keyboard.press("Tab")
    assert page.get_by_test_id("stPopoverBody").locator(":focus").count() == 1
    page.keyboard.press("Escape")
    page.get_by_test_id("data-grid-canvas").press("Tab")
    assert "Add to debrief" in page.locator(":focus").inner_text()
