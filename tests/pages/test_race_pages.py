import pytest

from modelling.races import analysis

VIEWS = {
    "win_probability": ["Curve", "Why it moved", "What if", "Three methods", "New race"],
    "competitors": ["Profile", "Comebacks", "Actions"],
    "race_models": ["Estimates", "Error in the score", "Calling the winner", "Held out"],
}


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.replace("\\", "") == label)


def chosen(app):
    assert not app.exception
    return app.session_state["formline_tab"].analysis.race


@pytest.mark.parametrize("sample", ["sprint", "lanes"])
@pytest.mark.parametrize("page", VIEWS)
def test_every_view_shows_a_finding(open_page, page, sample):
    app, headlines = open_page(page, sample=sample), set()
    for view in VIEWS[page]:
        app.button_group[0].set_value(view).run()
        assert not app.exception
        assert not app.error
        headlines.add(app.subheader[0].value)
    assert len(headlines) == len(VIEWS[page])


@pytest.mark.parametrize("page", VIEWS)
def test_a_page_says_what_is_missing(open_page, page):
    assert "needs data" in open_page(page).info[0].value
    assert "needs races" in open_page(page, sample="football").info[0].value


def test_switching_race_and_changing_an_action_refit_nothing(open_page, monkeypatch):
    app = open_page("win_probability", sample="sprint")
    monkeypatch.setattr(analysis, "fit_sequential", None)
    first = app.subheader[0].value
    labelled(app.selectbox, "Race").select_index(40).run()
    assert app.subheader[0].value != first
    app.button_group[0].set_value("What if").run()
    app.slider[0].set_value(app.slider[0].max).run()
    assert "would have had" in app.subheader[0].value


def test_an_unfinished_race_can_be_uploaded(open_page):
    app = open_page("win_probability", sample="lanes")
    app.button_group[0].set_value("New race").run()
    content = b"crew,time_500m\nMillpool,1:28.00\nIvybank,1:33.50\nNewcomers,1:33.00\n"
    app.file_uploader[0].set_value(("live.csv", content, "text/csv")).run()
    assert app.subheader[0].value.startswith("Millpool")
    assert app.subheader[0].value.endswith("to win at 500 m")


def test_a_typed_race_is_found_again_after_a_refresh(open_page):
    app = open_page("win_probability", sample="lanes")
    app.button_group[0].set_value("New race").run()
    assert app.subheader[0].value.endswith("at the start")
    edits = {str(row): {"time_500m": f"1:{30 + row}.00"} for row in range(6)}
    app.session_state[app.dataframe[0].key] = {"edited_rows": edits, "added_rows": [], "deleted_rows": []}
    headline = app.run().subheader[0].value
    assert headline.endswith("to win at 500 m")
    reopened = open_page("win_probability", analysis=app.session_state["formline_tab"].saved.id)
    assert reopened.subheader[0].value == headline


@pytest.mark.parametrize("page", [*VIEWS, "race_stages"])
def test_matches_become_races_in_one_click(open_page, page):
    app = open_page(page, sample="football")
    labelled(app.button, "Follow each match from kick-off through half time").click().run()
    assert [stage.name for stage in chosen(app).stages] == ["Start", "Half time"]
    for view in VIEWS.get(page, ()):
        app.button_group[0].set_value(view).run()
        assert not app.exception
        assert not app.error


def test_stages_are_edited_and_a_slip_is_mended_in_place(open_page):
    app = open_page("race_stages", sample="lanes")
    labelled(app.toggle, "Form from earlier races").set_value(False).run()
    labelled(app.multiselect, "Stages end at").unselect("500 m").run()
    labelled(app.multiselect, "Known at 1500 m").select("overtakes to 1500 m").run()
    assert [stage.name for stage in chosen(app).stages] == ["1000 m", "1500 m"]
    assert "overtakes to 1500 m" in app.dataframe[0].value
    labelled(app.toggle, "Lap times").set_value(True).run()
    assert "running times" in app.error[0].value
    labelled(app.toggle, "Lap times").set_value(False).run()
    labelled(app.toggle, "Velodrome").set_value(True).run()
    labelled(app.number_input, "Lap (m)").set_value(333.0).run()
    assert chosen(app).sheet.velodrome.lap == 333
    assert "overtakes to 1500 m" in chosen(app).stages[1].covariates
    assert not app.error


def test_a_covariate_from_a_later_stage_must_be_vouched_for(open_page):
    app = open_page("race_stages", sample="sprint")
    labelled(app.multiselect, "Known at the start").select("overtakes_250m").run()
    assert "may not be known" in app.error[0].value
    app.checkbox[0].check().run()
    assert chosen(app).vouched == ("overtakes_250m",)
    assert not app.error


@pytest.mark.parametrize("sample", ["sprint", "lanes", "football"])
def test_any_choice_of_layout_gives_a_page_and_not_a_fault(open_page, sample):
    app = open_page("race_stages", sample=sample)
    for layout in labelled(app.selectbox, "One row is").options[::-1]:
        labelled(app.selectbox, "One row is").select(layout).run()
        assert not app.exception
        assert labelled(app.selectbox, "One row is").value == layout
