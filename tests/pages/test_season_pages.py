from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from modelling.debrief.analysis import Analysis
from modelling.multilevel.formula import parse_formula
from modelling.samples import load_sample
from modelling.saving import store
from modelling.tables.dataset import Dataset
from modelling.tables.steps import Filter

PAGES = ["levels", "season_trajectories", "effects", "checks", "compare_models"]


def typed(app, formula):
    return app.text_area(key="formula").input(formula).run()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def every_view(app, page):
    app.switch_page(f"pages/{page}.py").run()
    for control in [group for group in app.button_group if group.label == "View"]:
        for view in control.options:
            app.button_group(key=control.key).set_value(view).run()
            assert not app.exception and not app.error, (page, view)
    assert not app.exception and not app.error, page


@pytest.fixture
def levels(open_page):
    return open_page("levels", sample="football")


def test_a_page_without_data_says_so(open_page):
    app = open_page("levels")
    for name in PAGES:
        assert "needs data" in app.switch_page(f"pages/{name}.py").run().info[0].value


@pytest.mark.parametrize("sample", ["football", "sprint", "lanes"])
def test_every_view_opens_on_every_sample(open_page, sample):
    app = open_page("levels", sample=sample)
    for name in PAGES:
        every_view(app, name)


def test_choices_survive_a_change_of_page(levels):
    levels.selectbox(key="model_Response").select("cards").run()
    levels.multiselect(key="model_Crossed levels").select("home_team").run()
    formula = levels.text_area(key="formula").value
    levels.switch_page("pages/effects.py").run().switch_page("pages/levels.py").run()
    assert levels.text_area(key="formula").value == formula
    assert formula.startswith("cards ~") and formula.endswith("(1 | home_team)")


def test_a_typed_formula_drives_the_widgets_and_a_bad_one_loses_nothing(levels):
    typed(levels, "goals ~ sa * league + (1 | season)")
    assert levels.multiselect(key="model_Predictors").value == ["sa", "league", "sa:league"]
    typed(levels, "goals ~ sa +")
    assert "formula ends" in levels.error[0].value
    assert levels.text_area(key="formula").value == "goals ~ sa +"
    assert levels.multiselect(key="model_Predictors").value == ["sa", "league", "sa:league"]


def test_widgets_agree_with_failures_double_bars_and_plain_offsets(levels):
    typed(levels, "goals ~ sa + offset(cards) + (1 + sa || season)")
    assert levels.selectbox(key="model_Exposure").value == "offset(cards)"
    assert not levels.toggle(key="correlated_season").value
    assert "independently" in levels.text[0].value
    typed(levels, "cbind(home_goals, away_goals) ~ sa")
    assert levels.selectbox(key="model_Out of").value == "home_goals + away_goals"
    assert levels.selectbox(key="model_Kind of response").value == "binomial"


def test_a_formula_and_a_click_that_arrive_together_both_count(levels):
    levels.text_area(key="formula").input("cards ~ sa + fouls + (1 | league:season)")
    levels.button_group(key="slopes_league:season").select("fouls").run()
    assert levels.text_area(key="formula").value == "cards ~ sa + fouls + (1 + fouls | league:season)"


def test_a_curve_a_drift_and_extra_zeros_are_a_click_each_and_every_page_follows(levels):
    typed(levels, "cards ~ fouls + (1 | league)")
    levels.button_group(key="model_Curved").select("fouls").run()
    levels.button_group(key="model_Changes through time").select("Each league").run()
    levels.toggle(key="model_Extra zeros").set_value(True).run()
    assert levels.text_area(key="formula").value == "cards ~ s(fouls) + (1 | league) + drift(season | league)"
    assert all(part in levels.text[0].value for part in ("f₁(fouls)", "D₁(season)", "chance π"))
    for name in PAGES[1:4]:
        every_view(levels, name)


def test_what_if_takes_an_accuracy_in_per_cent(levels):
    typed(levels, "goals ~ sa").switch_page("pages/season_trajectories.py").run()
    levels.button_group(key="view_trajectory_view").set_value("What if").run()
    levels.text_input(key="typed_if_sa").input("35").run()
    assert levels.subheader[0].value.startswith("Expect 2")


def test_a_fixed_league_filtered_to_one_has_a_way_out(open_page):
    data = load_sample("football").with_step(Filter("league", labels=("Coast League",)))
    model = parse_formula("goals ~ sa + factor(league) + (1 | league:season)")
    app = open_page("effects", analysis=store.save(Analysis(data, season=model), None).id)
    assert "factor" in app.error[0].value
    assert press(app, "Leave out league").subheader[0].value.startswith("Higher shooting accuracy")


def test_a_failed_check_is_cured_by_its_button(levels):
    typed(levels, "goals ~ 1 + (1 | season)").switch_page("pages/checks.py").run()
    press(levels, "Use the negative binomial family")
    assert not [box.label for box in levels.expander if "orange" in box.label]


def test_stepwise_drops_an_idle_predictor_and_keeps_both_models(levels):
    typed(levels, "goals ~ sa + corners + (1 | season)").switch_page("pages/compare_models.py").run()
    press(levels, "Drop weak predictors")
    assert "corners" in levels.success[0].value
    assert list(levels.dataframe[0].value["parameters"]) == [4, 3]


def test_thousands_of_units_are_searched_for_and_not_listed(open_page):
    rng, athlete = np.random.default_rng(0), np.arange(3_100).repeat(2)
    table = pd.DataFrame({"athlete": [f"Runner {number}" for number in athlete], "load": rng.normal(size=len(athlete))})
    table["jump"] = rng.normal(size=3_100)[athlete] + rng.normal(size=len(athlete))
    model = replace(parse_formula("jump ~ load + (1 | athlete)"), family="gaussian")
    saved = store.save(Analysis(Dataset.of("Simulated", table, simulated=True), season=model), None)
    app = open_page("season_trajectories", analysis=saved.id)
    assert len(app.selectbox(key="view_highlight").options) < 400

    app.text_input(key="view_find_highlight").input("runner 3099").run()
    app.selectbox(key="view_highlight").select("Runner 3099").run()
    app.text_input(key="view_find_highlight").input("nobody").run()
    assert set(app.selectbox(key="view_highlight").options) == {"None", "Runner 3099"}
    assert app.selectbox(key="view_highlight").value == "Runner 3099"
