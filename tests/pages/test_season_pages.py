import pytest

PAGES = ["levels", "season_trajectories", "teams", "effects", "checks", "compare_models"]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_without_data_says_so(open_page, name):
    assert "needs data" in open_page(name).info[0].value


@pytest.mark.parametrize("sample", ["football", "sprint", "lanes"])
@pytest.mark.parametrize("name", PAGES)
def test_every_view_opens_on_every_sample(open_page, name, sample):
    app = open_page(name, sample=sample)
    for control in [group for group in app.button_group if group.label == "View"]:
        for view in control.options:
            app.button_group(key=control.key).set_value(view).run()
            assert not app.exception and not app.error
    assert not app.error


def test_choices_survive_a_change_of_page(open_page):
    app = open_page("levels", sample="football")
    app.selectbox(key="model_Response").select("cards").run()
    app.multiselect(key="model_Crossed levels").select("home_team").run()
    formula = app.text_area(key="formula").value
    app.switch_page("pages/effects.py").run().switch_page("pages/levels.py").run()
    assert app.text_area(key="formula").value == formula
    assert formula.startswith("cards ~") and formula.endswith("(1 | home_team)")


def test_a_typed_formula_drives_the_widgets_and_a_bad_one_loses_nothing(open_page):
    app = open_page("levels", sample="football")
    app.text_area(key="formula").input("goals ~ sa * league + (1 | season)").run()
    assert app.multiselect(key="model_Predictors").value == ["sa", "league", "sa:league"]
    app.text_area(key="formula").input("goals ~ sa +").run()
    assert "formula ends" in app.error[0].value
    assert app.text_area(key="formula").value == "goals ~ sa +"
    assert app.multiselect(key="model_Predictors").value == ["sa", "league", "sa:league"]


def test_stepwise_drops_an_idle_predictor_and_keeps_both_models(open_page):
    app = open_page("levels", sample="football")
    app.text_area(key="formula").input("goals ~ sa + corners + (1 | season)").run()
    app.switch_page("pages/compare_models.py").run()
    next(button for button in app.button if button.label == "Drop weak predictors").click().run()
    assert "corners" in app.success[0].value
    assert list(app.dataframe[0].value["parameters"]) == [4, 3]
