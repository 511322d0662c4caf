"""Files that Formline 1.0.0 saved open with the tables, models and cards that it showed."""

import hashlib
import json
import shutil
from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest

from modelling import analyse_races, fit_multilevel, open_analysis, read_sample
from modelling.saving import store
from modelling.saving.archive import analysis_bytes
from modelling.saving.version_1.reader import read_as_then
from modelling.tables.options import Reading, SourceFile

FOLDER = Path(__file__).parent / "v1"
SHOWN = json.loads((FOLDER / "shown.json").read_text(encoding="utf-8"))


def assert_as_shown(analysis, shown):
    table = analysis.data.table
    assert {name: str(dtype) for name, dtype in table.dtypes.items()} == shown["types"]
    assert table.head(3).to_csv(index=False, lineterminator="\n").splitlines() == shown["top"]
    whole = table.to_csv(index=False, lineterminator="\n", float_format="%.10g").encode()
    assert (len(table), hashlib.sha256(whole).hexdigest()) == (shown["rows"], shown["sha256"])
    assert [[card.id, card.headline, card.notes, card.video] for card in analysis.cards] == shown["cards"]
    models = {"season": analysis.season, **dict(analysis.kept)}
    for name, (formula, family, loglik) in shown["models"].items():
        assert (str(models[name]), models[name].family) == (formula, family)
        assert fit_multilevel(table, models[name]).loglik == pytest.approx(loglik, abs=0.005)


@pytest.mark.parametrize("name", SHOWN)
def test_an_example_opens_as_it_was_and_stays_so_once_saved_again(name):
    opened = open_analysis(FOLDER / f"{name}.formline")
    assert_as_shown(opened, SHOWN[name])
    assert_as_shown(open_analysis(BytesIO(analysis_bytes(opened))), SHOWN[name] | {"models": {}})


def test_version_1_dropped_fractions_of_a_second():
    file = SourceFile("a.csv", b"a,start\nx,2024-05-01 10:00:00.000\ny,2024-05-01 10:01:07.630\n")
    assert read_as_then([file], Reading()).frame.start[1] == pd.Timestamp(2024, 5, 1, 10, 1, 7)


def test_a_race_keeps_its_stages():
    opened = open_analysis(FOLDER / "race.formline")
    assert [[stage.name, list(stage.covariates)] for stage in opened.race.stages] == SHOWN["race"]["stages"]
    fitted = analyse_races(opened.data.table, opened.race).model.stages
    assert list(fitted) == [name for name, _ in SHOWN["race"]["stages"]]


def test_football_as_a_race_opens_as_matches():
    opened = open_analysis(FOLDER / "football-as-race.formline")
    assert SHOWN["football-as-race"]["stages"] and opened.race is None
    assert opened.data.roles.has_matches


def test_a_preparation_becomes_steps_that_can_be_removed():
    data = open_analysis(FOLDER / "preparation.formline").data
    kinds = [type(step).__name__ for step in data.steps]
    assert kinds == ["Retype"] * 2 + ["DropRepeats", "Sides"] + ["Compute"] * 9 + ["Filter"] * 4
    assert len(data.with_steps(data.steps[:2]).table) == len(read_sample("football").iloc[::12])


def test_an_automatic_save_opens_and_is_saved_on_as_format_2(data_folder):
    folder = data_folder / "analyses" / ("0" * 32)
    shutil.copytree(FOLDER / "automatic-save", folder)
    assert [recent.name for recent in store.recent(5)] == ["Kept models"]
    opened, revision = store.load(folder.name)
    assert_as_shown(opened, SHOWN["kept-models"])
    assert store.save(opened, revision).id == folder.name
    assert json.loads((folder / "analysis.json").read_bytes())["version"] == 2
    assert_as_shown(store.load(folder.name)[0], SHOWN["kept-models"] | {"models": {}})


@pytest.mark.parametrize(("file", "sample"), [("v1.formline", "football"), ("v1-races.formline", "lanes")])
def test_the_first_examples_hold_the_samples(file, sample):
    pd.testing.assert_frame_equal(open_analysis(FOLDER.parent / file).data.table, read_sample(sample))


def test_version_1_knew_no_shorthand():
    file = SourceFile("a.csv", b"runs,time,mark\n45,9:00,40-03.25\nDNB,+0:12,41-00\nDNB,+0:15,39-11\n12,+0:30,38-02\n")
    rows = read_as_then([file], Reading()).frame.to_dict("list")
    assert (rows["runs"][1], rows["time"][1], rows["mark"][0]) == ("DNB", 12, "40-03.25")
