import pytest

from tests.tables.football_site import site as site

ROWS = b"team,date,goals\nAlba,2024-01-13,1\nBra,2024-01-20,2\n"


def loaded(app):
    return app.session_state["formline_tab"].analysis.data


def upload(app, *contents):
    app.file_uploader[0].set_value([(f"{i}.csv", content, "text/csv") for i, content in enumerate(contents)]).run()
    assert not app.exception
    return app


def click(app, words):
    next(button for button in app.button if words in button.label.replace("\\", "")).click().run()
    assert not app.exception
    return app


def test_a_bad_file_leaves_the_loaded_data(open_page):
    app = upload(upload(open_page("data"), ROWS), b"%PDF-1.7")
    assert "PDF" in app.error[0].value
    assert loaded(app).table.goals.tolist() == [1, 2]


def test_files_can_be_added_to_those_loaded(open_page):
    app = upload(open_page("data"), ROWS)
    app.toggle[0].set_value(True).run()
    assert loaded(upload(app, b"goals,team,date\n5,Cuneo,2024-02-17\n")).table.goals.tolist() == [1, 2, 5]


def test_an_ambiguous_date_is_asked_about(open_page):
    app = upload(open_page("data"), b"team,date,goals\nAlba,01/02/2024,1\n")
    assert loaded(app) is None
    assert loaded(click(app, "2 January 2024")).table.date[0].month == 1


def test_the_download_waits_for_a_click(open_page, site):
    app = open_page("data")
    assert not site.asked
    assert len(loaded(click(app, "Download and load")).files) == len(site.asked) == 20


@pytest.mark.parametrize(("sample", "page"), [("football", "season_trajectories"), ("lanes", "win_probability")])
def test_the_next_page_suits_the_data(open_page, sample, page):
    assert open_page("data", sample=sample).button[0].key == f"next_{page}"


def test_prepare_changes_types_filters_adds_and_undoes(open_page):
    app = open_page("prepare", sample="football")
    app.number_input[0].set_value(8)
    high = loaded(click(app, "Keep only these")).table
    assert high.goals.min() == 8 and len(high) < 500
    assert len(loaded(click(app, "Keep goals from 8")).table) == 7280

    app.selectbox(key="add_right").set_value("away_goals")
    table = loaded(click(app, "Add column")).table
    assert (table.home_goals_plus_away_goals == table.goals).all()
    click(app, "home_goals_plus_away_goals =")

    app.selectbox(key="view_prepare_column").set_value("cards").run()
    app.selectbox[1].set_value("label").run()
    assert loaded(app).table.cards.dtype == "str"
    app.toggle[0].set_value(True).run()
    assert len(loaded(app).table) == 2 * 7280


def test_a_filter_that_leaves_nothing_is_refused(open_page):
    app = open_page("prepare", sample="football")
    app.number_input[0].set_value(99)
    assert "No row is left" in click(app, "Keep only these").error[0].value
    assert len(loaded(app).table) == 7280


@pytest.mark.parametrize("page", ["data", "prepare"])
def test_the_browser_is_sent_only_the_top_of_the_table(open_page, page):
    assert max(len(frame.value) for frame in open_page(page, sample="football").dataframe) <= 200
