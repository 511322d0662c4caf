"""The workbook, the script and the draft come from the pages' own fits."""

import pytest

import modelling
from modelling.debrief.analysis import Analysis
from modelling.multilevel.formula import parse_formula
from modelling.reports import season_report
from modelling.tables.dataset import Dataset


@pytest.fixture(scope="module")
def analysis(football):
    table = football.assign(sa=football["sa"].mask(football.index % 9 == 0))
    kept = {"Fouls": "goals ~ fouls + (1 | season)", "Mistyped": "goals ~ fuols"}
    return Analysis(
        data=Dataset.of("gaps", table),
        season=parse_formula("goals ~ sa + (1 | season)"),
        kept=tuple((name, parse_formula(formula)) for name, formula in kept.items()),
    )


def test_kept_models_are_compared_on_their_common_rows_in_the_tables_and_the_script(analysis):
    table = analysis.data.table
    expected = modelling.fit_multilevel(table.dropna(subset="sa"), "goals ~ fouls + (1 | season)")
    tables = season_report.result_tables(analysis)
    assert tables["Comparison"].loc["Fouls", "AIC"] == pytest.approx(expected.aic)
    assert tables["Kept, Fouls"].to_numpy() == pytest.approx(expected.coefficients.to_numpy())
    assert "fuols" in tables["Kept models"].set_index("name").loc["Mistyped", "not compared because"]

    names = {"modelling": modelling, "table": table}
    exec(season_report.script(analysis), names)
    assert list(names["comparison"]["aic"]) == pytest.approx(list(tables["Comparison"]["AIC"]))


def test_a_draft_follows_its_choices_and_survives_ones_that_the_data_have_lost(analysis):
    cards = season_report.draft(analysis, {"highlight": "2016/17", "series": "Coast League"})
    assert "for 2016/17 (raw figure" in cards["trajectories"].detail
    assert "Coast League" in cards["through time"].headline
    assert list(season_report.draft(analysis, {"predictor": "gone", "level": "gone", "series": "gone"})) == list(cards)
