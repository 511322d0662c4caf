from modelling.reports import team_report
from modelling.samples import load_sample
from pages.shared.widgets import plain


def headlines(app):
    assert not app.exception and not app.error
    return [heading.value for heading in app.subheader]


def show(app, view):
    return headlines(app.button_group(key="view_team_view").set_value(view).run())


def test_the_sample_opens_with_its_outlook_still_open_and_every_view_draws(open_page):
    app = open_page("teams", sample="football")
    assert " are " in headlines(app)[0] and "from the last six" in headlines(app)[0]
    for span, says in (("All seasons", "seasons"), ("Before and after", "before")):
        assert says in headlines(app.button_group(key="view_team_span").set_value(span).run())[0]
    assert "of 14" in show(app, "Table")[0] and len(app.dataframe[0].value) == 14
    assert "heading for" in show(app, "Outlook")[0]
    assert "chance of beating" in show(app, "Fixtures")[0]


def test_every_view_draws_before_the_season_and_after_it(open_page):
    app = open_page("teams", sample="football")
    days = app.select_slider(key="view_results_to").options
    for day, says in ((days[0], "have not yet played"), (days[-1], "finished")):
        app.select_slider(key="view_results_to").set_value(day).run()
        assert says in show(app, "Form")[0] and says in show(app, "Table")[0]
        assert show(app, "Outlook") and show(app, "Fixtures")


def test_rules_change_the_table_and_bad_ones_can_be_undone(open_page):
    app = open_page("teams", sample="football")
    show(app, "Table")
    table = app.number_input(key="view_win_points").set_value(2.0).run().dataframe[0].value
    assert list(table["Points"]) == list(2 * table["Won"] + table["Drawn"])
    assert "worth more" in app.number_input(key="view_draw_points").set_value(5.0).run().error[0].value
    assert headlines(app.number_input(key="view_draw_points").set_value(1.0).run())


def test_the_page_shows_what_the_report_gives(open_page):
    app = open_page("teams", sample="football")
    app.selectbox(key="view_team").select("Tidewell").run()
    choices = {"team": "Tidewell", "results_to": app.select_slider(key="view_results_to").value}
    data = load_sample("football")
    cards = dict(team_report.outlook_cards(data, team_report.club_of(data, choices), choices))
    assert show(app, "Outlook")[:2] == [plain(card.headline) for card in cards.values()]
