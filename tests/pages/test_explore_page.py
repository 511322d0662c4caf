import pytest

import modelling
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.explore.to_model import as_model
from modelling.tables.dataset import Dataset


def analysis_of(app):
    return app.session_state["formline_tab"].analysis


def button(app, label):
    return next(button for button in app.button if button.label == label)


@pytest.mark.parametrize("sample", ["football", "sprint", "lanes"])
def test_both_views_open_on_the_samples(open_page, sample):
    app = open_page("explore", sample=sample)
    assert len(app.get("plotly_chart")) == 1 and not app.error
    app.button_group(key="view_explore_view").set_value("Summary by group").run()
    assert len(app.dataframe) == 1 and not app.exception


def test_a_chart_goes_to_the_debrief_and_becomes_a_model(open_page):
    app = open_page("explore", sample="athletes")
    button(app, "Add to debrief").click().run()
    assert analysis_of(app).cards[0].headline.startswith("Fastest time with age near 2")
    button(app, "Make this a model").click().run()
    assert str(analysis_of(app).season) == "time ~ s(age) + (1 | athlete)"
    assert app.title[0].value == "Season trajectories" and not app.exception and not app.error


def test_many_labels_are_drawn_but_cannot_be_a_model(open_page):
    app = open_page("explore", sample="football")
    app.selectbox(key="view_explore_show").select("home_team").run()
    assert button(app, "Make this a model").disabled and len(app.get("plotly_chart")) == 1


def test_a_margin_that_is_no_column_becomes_a_step_when_it_is_modelled():
    data = Dataset.of("Coast", modelling.read_sample("football").head(400))
    prepared, model = as_model(data, Columns(data.table, data.roles), Choice("home margin", against="sa"))
    assert str(model) == "`home margin` ~ s(sa) + (1 | home_team) + (1 | away_team)"
    assert (prepared.table["home margin"] == data.table["home_goals"] - data.table["away_goals"]).all()
    assert modelling.fit_multilevel(prepared.table, model).n_obs == 400
