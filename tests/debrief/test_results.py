import ast
import json
import re
import runpy
from dataclasses import asdict, replace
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
from modelling.races.story import draft
from modelling.samples import load_sample
from modelling.tables.dataset import Dataset, SourceFile
from pages.shared import cache

EXAMPLE = Path(__file__).parents[1] / "formats" / "v1.formline"
CODE = '"""\'); raise SystemExit # {0} `\\'


def fit_behind_page(analysis, *name):
    """What the page computed and kept. It fails if the page kept nothing under that name."""
    return cache._results[analysis.data.digest, name][0]


def run_script(analysis, folder):
    ZipFile(BytesIO(script_bundle(analysis))).extractall(folder)
    return runpy.run_path(str(folder / "analysis.py"))


def awkward(name):
    """Three balanced groups whose means are 2, 5 and 11, under an awkward column name."""
    table = pd.DataFrame({"y": [1, 3, 4, 6, 10, 12], name: list("aabbcc")})
    model = Specification(Variable("y"), Terms(), (RandomTerm((name,)),), family="gaussian")
    data = Dataset(name, (SourceFile("a.csv", table.to_csv(index=False).encode()),))
    return Analysis(data, season=model, kept=((name + "\nimport os", model),), title=name)


def test_the_version_1_example_opens_and_gives_the_numbers_on_its_card():
    analysis = open_analysis(EXAMPLE)
    assert [(card.id, card.simulated) for card in analysis.cards] == [("race", True), ("seasons", True)]
    assert analysis.debrief_html().count("<figure role") == 2
    fit = fit_multilevel(analysis.data.table, analysis.season)
    assert (fit.n_obs, sorted(fit.covariances)) == (7280, ["league", "league:season"])
    rise = np.expm1(0.1 * fit.coefficients.loc["sa", "estimate"])
    assert f"Ten points more shooting accuracy goes with {rise:.0%} more goals" in analysis.cards[1].headline


def test_the_version_1_race_model_opens_and_gives_the_numbers_on_its_card():
    analysis = open_analysis(EXAMPLE.with_name("v1-races.formline"))
    stored = json.loads(ZipFile(EXAMPLE.with_name("v1-races.formline")).read("analysis.json"))["race"]
    assert json.loads(json.dumps(asdict(analysis.race))) == stored  # no field has been renamed, and so ignored
    assert [mark.distance for mark in analysis.race.sheet.marks] == [500, 1000, 1500, 2000]
    races = analyse_races(analysis.data.table, analysis.race)
    crew = races.curves(races.featured).competitors[0]
    again, saved = draft(races, races.featured, crew)[0], analysis.cards[0]
    assert re.findall(r"\d+%", again.headline + again.detail) == re.findall(r"\d+%", saved.headline + saved.detail)


def test_the_script_gives_the_season_pages_estimates(open_page, tmp_path):
    analysis = open_page("season_trajectories", sample="football").session_state["formline_tab"].analysis
    fit = run_script(analysis, tmp_path)["fit"]
    shown = fit_behind_page(analysis, "season fit", open_analysis(tmp_path / "analysis.formline").season)
    pd.testing.assert_frame_equal(fit.coefficients, shown.coefficients, check_exact=True)


@pytest.mark.parametrize("sample", ["sprint", "lanes"])
def test_the_script_gives_the_race_pages_estimates(open_page, tmp_path, sample):
    analysis = open_page("win_probability", sample=sample).session_state["formline_tab"].analysis
    found = run_script(analysis, tmp_path)
    shown = fit_behind_page(analysis, "races", found["analysis"].race)
    assert "fit" not in found
    for name, stage in shown.model.stages.items():
        pd.testing.assert_frame_equal(
            found["races"].model.stages[name].coefficients, stage.coefficients, check_exact=True
        )


def test_names_stay_text_in_the_script(tmp_path):
    def shape(name):
        script = ZipFile(BytesIO(script_bundle(awkward(name)))).read("analysis.py")
        return [type(node) for node in ast.walk(ast.parse(script))]

    assert shape(CODE) == shape("group")
    assert run_script(awkward(CODE), tmp_path)["kept_1"].coefficients["estimate"].iloc[0] == pytest.approx(6)


def test_the_workbook_holds_the_estimates_and_says_what_could_not_be_fitted():
    analysis = replace(awkward("=1+1"), kept=(("Broken", parse_formula("y ~ gone")),))
    sheets = pd.read_excel(BytesIO(workbook(analysis)), sheet_name=None, engine="openpyxl")
    about = dict(sheets["About"].to_numpy())
    assert (about["Data"], about["Simulated"]) == ("=1+1", "No")
    assert "no column 'gone'" in about["Kept model: Broken"]
    assert sheets["Coefficients"]["estimate"].tolist() == pytest.approx([6])
    assert sheets["Coefficients"]["se"].tolist() == pytest.approx([np.std([2, 5, 11], ddof=1) / 3**0.5], rel=1e-4)


def test_a_race_workbook_has_the_race_tables_and_says_it_is_simulated():
    sheets = pd.read_excel(BytesIO(workbook(Analysis(load_sample("sprint")))), sheet_name=None, engine="openpyxl")
    assert dict(sheets["About"].to_numpy())["Simulated"] == "Yes"
    assert {"Race coefficients", "Win probability"} <= set(sheets)
    assert "Coefficients" not in sheets


@pytest.mark.parametrize(("sample", "models"), [("football", (True, False)), ("lanes", (False, True))])
def test_a_saved_file_names_the_models_that_were_proposed(sample, models):
    opened = open_analysis(BytesIO(saved_file(Analysis(load_sample(sample)))))
    assert (opened.season is not None, opened.race is not None) == models
