"""Names that look like a formula, markup, an image or a template show as typed, from the chart to the presentation."""

import modelling

NAMES = ["=1+1", "<b>x</b>", "![a](b)", "%{y}"]


def assert_as_typed(visitor, names=NAMES):
    visitor.page.locator(".js-plotly-plot .main-svg").first.wait_for()
    main = visitor.page.get_by_test_id("stMain")
    drawn = "\n".join(main.locator(".js-plotly-plot text").all_text_contents())
    assert [name for name in names if name not in drawn] == []
    assert not main.locator("img[src='b'], b:text-is('x')").count()


def assert_presented(visitor, headline):
    assert headline in " ".join(visitor.click("Draft a debrief").headlines())
    visitor.go("Present")
    deck = visitor.page.frame_locator("iframe")
    deck.locator(".main-svg").first.wait_for()
    assert headline in deck.locator("body").inner_text()
    assert not deck.locator("img[src='b'], b:text-is('x')").count()


def test_teams_and_leagues(visitor, tmp_path):
    matches = modelling.read_sample("football").query("season < '2017'")
    renamed = dict(zip(matches["home_team"].unique(), NAMES, strict=False))
    renamed |= dict(zip(matches["league"].unique(), NAMES, strict=True))
    matches.replace(renamed).to_csv(tmp_path / "simulated.csv", index=False)
    visitor.open().upload(tmp_path / "simulated.csv")
    assert_as_typed(visitor.go("Season trajectories"))
    assert_as_typed(visitor.go("Teams").select("Team", NAMES[1]), NAMES[1:2])
    assert NAMES[1] in visitor.page.locator(".st-key-finding_form h3").inner_text()
    assert_as_typed(visitor.click("Table"))
    assert_presented(visitor, NAMES[1])


def test_crews(visitor, tmp_path):
    races = modelling.read_sample("lanes").head(600)
    race = races["race"].iloc[-1]
    renamed = dict(zip(races.loc[races["race"] == race, "crew"], NAMES, strict=False))
    races.replace(renamed).to_csv(tmp_path / "simulated.csv", index=False)
    visitor.open().upload(tmp_path / "simulated.csv").go("Win probability").select("Race", race)
    assert_as_typed(visitor.select("Competitor", NAMES[2]))
    assert NAMES[2] in visitor.page.locator(".st-key-finding_curve h3").inner_text()
    assert_presented(visitor, NAMES[2])
