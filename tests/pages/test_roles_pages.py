"""The menu, the questions and the corrections, on simulated data."""

from dataclasses import replace

import pytest

from modelling.debrief.analysis import Analysis
from modelling.multilevel.formula import parse_formula
from modelling.reports.corrected import with_roles
from modelling.reports.season_report import model_of
from modelling.samples import SAMPLES, load_sample
from pages.shared import navigation


def text_of(app):
    return " ".join(item.value for kind in (app.markdown, app.subheader, app.info) for item in kind).replace("\\", "")


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_menu_is_short_and_leads_with_what_the_data_support(sample):
    sections = list(navigation.sections(load_sample(sample).roles, has_model=False).values())
    assert sum(map(len, sections)) < 14
    assert sections[1][0] == {"football": "teams", "athletes": "athletes"}.get(sample, "win_probability")


def test_a_page_that_the_data_do_not_suit_says_what_it_needs_and_offers_the_columns(open_page):
    app = open_page("teams", sample="athletes")
    assert "needs matches: two sides, and both their scores" in text_of(app)
    app.selectbox(key="role_None_row").set_value("match").run()
    assert not app.exception
    assert {"Home side", "Away side"} <= {box.label for box in app.selectbox}


def test_a_corrected_name_and_unit_reach_the_sentences(open_page):
    app = open_page("teams", sample="athletes")
    app.selectbox(key="role_None_unit").set_value("points").run()
    app.switch_page("pages/athletes.py").run()
    assert "'s underlying time was 12" in text_of(app)
    assert " points on " in text_of(app)


@pytest.mark.parametrize("view", ["Curve", "Chances", "Age", "Squad", "Panels"])
def test_each_view_of_the_athletes_sample_has_a_chart(open_page, view):
    app = open_page("athletes", sample="athletes")
    app.button_group(key="view_athlete_view").set_value(view).run()
    assert not app.exception and not app.error
    assert app.get("plotly_chart")


def test_a_correction_proposes_the_model_afresh_and_keeps_one_that_the_user_built():
    analysis = Analysis(load_sample("athletes"))
    roles, own = analysis.data.roles.corrected(contest=None), parse_formula("time ~ age + (1 | athlete)")
    suggested = with_roles(replace(analysis, season=model_of(analysis)), roles)
    assert "meeting" not in str(model_of(suggested))
    assert suggested.kept == ()
    assert [model for _, model in with_roles(replace(analysis, season=own), roles).kept] == [own]
