"""The saved file, and what the workbook and the script do with awkward input."""

import ast
import runpy
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from modelling import analyse_races, fit_multilevel, open_analysis
from modelling.debrief.analysis import Analysis
from modelling.debrief.results import saved_file, script_bundle, workbook
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import RandomTerm, Specification, Terms, Variable
from modelling.reports import memory, season_report
from modelling.samples import load_sample
from modelling.saving import store
from modelling.tables.dataset import Dataset

EXAMPLE = Path(__file__).parents[1] / "formats" / "v1.formline"
CODE = '"""\'); raise SystemExit # {0} `\\'


def run_script(analysis, folder):
    ZipFile(BytesIO(script_bundle(analysis))).extractall(folder)
    return runpy.run_path(str(folder / "analysis.py"))


def sheets_of(analysis):
    return pd.read_excel(BytesIO(workbook(analysis)), sheet_name=None, engine="openpyxl")


def awkward(name):
    """Three balanced groups whose means are 2, 5 and 11, under an awkward column name."""
    table = pd.DataFrame({"y": [1, 3, 4, 6, 10, 12], name: list("aabbcc")})
    model = Specification(Variable("y"), Terms(), (RandomTerm((name,)),), family="gaussian")
    kept = (name + "\nimport os", replace(model, reml=False))
    return Analysis(Dataset.of(name, table), season=model, kept=(kept,), title=name)


def test_the_version_1_example_opens_and_gives_the_numbers_on_its_card():
    analysis = open_analysis(EXAMPLE)
    assert [(card.id, card.simulated) for card in analysis.cards] == [("race", True), ("seasons", True)]
    assert analysis.debrief_html().count("<picture>") == 2
    fit = fit_multilevel(analysis.data.table, analysis.season)
    assert (fit.n_obs, sorted(fit.covariances)) == (7280, ["league", "league:season"])
    rise = np.expm1(0.1 * fit.coefficients.loc["sa", "estimate"])
    assert f"Ten points more shooting accuracy goes with {rise:.0%} more goals" in analysis.cards[1].headline


def test_the_version_1_race_model_opens_and_gives_the_numbers_on_its_card():
    analysis = open_analysis(EXAMPLE.with_name("v1-races.formline"))
    assert [mark.distance for mark in analysis.race.sheet.marks] == [500, 1000, 1500, 2000]
    chances = analyse_races(analysis.data.table, analysis.race).chances()
    own = chances.query("race == '2024 Regatta 8, heat 2' and competitor == 'Millpool'").set_index("point")["chance"]
    assert f"won from {own['Start']:.0%} at the start" in analysis.cards[0].headline
    assert f"points to {own['1000 m']:.0%}" in analysis.cards[0].detail


def test_names_stay_text_in_the_script(tmp_path):
    def shape(name):
        script = ZipFile(BytesIO(script_bundle(awkward(name)))).read("analysis.py")
        return [type(node) for node in ast.walk(ast.parse(script))]

    assert shape(CODE) == shape("group")
    assert run_script(awkward(CODE), tmp_path)["kept_1"].coefficients["estimate"].iloc[0] == pytest.approx(6)


def test_the_workbook_holds_the_estimates_and_names_a_kept_model_that_is_broken():
    sheets = sheets_of(replace(awkward("=1+1"), kept=(("Broken", parse_formula("y ~ gone")),)))
    about = dict(sheets["About"].to_numpy())
    assert (about["Data"], about["Simulated"]) == ("=1+1", "No")
    assert "no column 'gone'" in sheets["Kept models"].to_csv()
    assert sheets["Coefficients"]["estimate"].tolist() == pytest.approx([6])
    assert sheets["Coefficients"]["se"].tolist() == pytest.approx([np.std([2, 5, 11], ddof=1) / 3**0.5], rel=1e-4)


def test_a_model_that_cannot_be_fitted_is_explained_in_both(tmp_path, capsys):
    analysis = replace(awkward("group"), season=parse_formula("y ~ gone"), kept=())
    assert "Not fitted. The table has no column 'gone'" in sheets_of(analysis)["About"].to_csv()
    run_script(analysis, tmp_path)
    assert "Not fitted. The table has no column 'gone'" in capsys.readouterr().out


@pytest.mark.parametrize(("sample", "model"), [("football", "season"), ("lanes", "race")])
def test_a_saved_file_names_the_model_that_was_suggested(sample, model):
    opened = open_analysis(BytesIO(saved_file(Analysis(load_sample(sample)))))
    assert opened.proposed == (model,)
    assert [name for name in ("season", "race") if getattr(opened, name)] == [model]


def test_a_later_suggestion_does_not_alter_an_automatic_save(open_page, monkeypatch):
    app = open_page("levels", sample="football")
    shown = season_report.model_of(app.session_state["formline_tab"].analysis)
    monkeypatch.setattr(memory, "remember", lambda *_, **__: pytest.fail("a model was suggested afresh"))
    reopened, _ = store.load(app.session_state["formline_tab"].copy.id)
    assert season_report.model_of(reopened) == reopened.season == shown
