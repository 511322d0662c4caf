import json
import pickle
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from modelling import InputError, open_analysis
from modelling.debrief.analysis import Analysis
from modelling.debrief.cards import Card
from modelling.roles.meaning import Roles
from modelling.saving import archive
from modelling.saving.archive import analysis_bytes
from modelling.tables import dataset
from modelling.tables.steps import Filter, Retype


def zipped(entries, method=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", method) as bundle:
        for name, content in entries.items():
            bundle.writestr(name, content)
    return file


def entries_of(analysis, **changes):
    with ZipFile(BytesIO(analysis_bytes(analysis))) as bundle:
        entries = {name: bundle.read(name) for name in bundle.namelist()}
    return {**entries, "analysis.json": json.dumps({**json.loads(entries["analysis.json"]), **changes})}


def with_card(**fields):
    card = json.dumps({"headline": "A card", **fields}).encode()
    part = sha256(card).hexdigest()
    return zipped({**entries_of(Analysis(), cards=[part]), f"parts/{part}": card})


def test_an_analysis_comes_back_as_it_was_saved(analysis, tmp_path):
    path = tmp_path / "work.formline"
    path.write_bytes(analysis_bytes(analysis))
    opened = open_analysis(path)
    assert (opened.cards, opened.view, opened.data.simulated) == (analysis.cards, analysis.view, True)
    pd.testing.assert_frame_equal(opened.data.table, analysis.data.table, check_exact=True)
    assert analysis_bytes(opened) == path.read_bytes()


def test_neither_the_reader_nor_the_proposal_is_asked_again(analysis, monkeypatch):
    data = analysis.data.with_step(Filter("won", low=1.0))
    data = replace(data, meanings={data.main: Roles(row="result", outcome="speed_ratio")})
    content = analysis_bytes(replace(analysis, data=data))
    for name in ("read_files", "propose_roles"):
        monkeypatch.delattr(dataset, name)
    opened = open_analysis(BytesIO(content)).data
    pd.testing.assert_frame_equal(opened.table, data.table, check_exact=True)
    assert (opened.roles, opened.steps, opened.digest) == (data.roles, data.steps, data.digest)
    assert opened.receipt.account == data.receipt.account


def test_a_change_of_type_takes_no_other_column_from_a_later_reader(analysis):
    table = analysis.data.read[0]
    as_saved = replace(table, frame=table.frame.assign(won=-1))
    retyped = replace(analysis.data, read=(as_saved,)).with_step(Retype("speed_ratio", "label")).table
    assert retyped.speed_ratio.dtype == "str" and set(retyped.won) == {-1}


def test_a_step_writes_no_table_again(analysis):
    _, before = archive.pack(analysis)
    _, after = archive.pack(replace(analysis, data=analysis.data.with_step(Filter("won", low=1.0))))
    part = analysis.data.read[0].digest
    assert after.keys() == before.keys() and after[part] is before[part]


@pytest.mark.parametrize(
    "damage",
    [
        {"main": "another"},
        {"roles": {}},
        {"roles": {"sprint": {"who": "nobody"}}},
        {"roles": {"sprint": {"row": "boat"}}},
        {"roles": {"sprint": {"told": ["colour"]}}},
        {"tables": []},
        {"steps": [{"step": "run", "table": "sprint"}]},
        {"steps": [{"step": "rename", "table": "sprint", "column": "nobody", "to": "x"}]},
    ],
    ids=str,
)
def test_data_whose_pieces_do_not_fit_is_refused(analysis, damage):
    data = json.loads(entries_of(analysis)["analysis.json"])["data"]
    with pytest.raises(InputError, match="damaged"):
        open_analysis(zipped(entries_of(analysis, data=data | damage)))


@given(some.text(), some.text())
def test_any_text_survives(title, notes):
    saved = Analysis(title=title, cards=(Card(title, notes=notes),), view={title: [notes]})
    assert open_analysis(BytesIO(analysis_bytes(saved))) == saved


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(some.data())
def test_a_cut_or_corrupted_file_is_refused_or_unharmed(analysis, data):
    saved = replace(analysis, data=None, cards=tuple(replace(card, id=card.headline) for card in analysis.cards))
    content = bytearray(analysis_bytes(saved))
    place = data.draw(some.integers(0, len(content) - 1))
    with pytest.raises(InputError, match="cut short"):
        open_analysis(BytesIO(content[:place]))
    content[place] ^= data.draw(some.integers(1, 255))
    try:
        opened = open_analysis(BytesIO(content))
    except InputError:
        return
    assert opened == saved


@pytest.mark.parametrize(
    "file",
    [
        BytesIO(b"team,goals\nA,1\n"),
        BytesIO(pickle.dumps({"format": "formline"})),
        zipped({"xl/workbook.xml": "<workbook/>"}),
        zipped({"analysis.json": "[" * 100_000}),
        zipped({"analysis.json": '{"format": "other", "version": 1}'}),
        zipped(entries_of(Analysis()), ZIP_BZIP2),
        zipped(entries_of(Analysis(), cards=["../secret"])),
        zipped(entries_of(Analysis(), season="goals ~ 1")),
        with_card(chart="not a chart"),
        with_card(chart='{"data": 3, "layout": []}'),
    ],
)
def test_a_foreign_file_is_refused(file):
    with pytest.raises(InputError, match="not a Formline analysis"):
        open_analysis(file)


def test_a_newer_file_is_named_as_such_whatever_it_holds():
    with pytest.raises(InputError, match=r"newer Formline \(format 3"):
        open_analysis(zipped({"analysis.json": '{"format": "formline", "version": 3, "cards": {}}'}))


def test_an_oversized_file_is_refused(analysis, monkeypatch):
    with pytest.raises(InputError, match="too large"):
        open_analysis(zipped({"analysis.json": " " * 10_000_001}))
    monkeypatch.setattr(archive, "MOST_BYTES", 10_000)
    with pytest.raises(InputError, match="too large"):
        open_analysis(BytesIO(analysis_bytes(analysis)))


def test_a_part_named_many_times_counts_each_time(analysis, monkeypatch):
    entries = entries_of(replace(analysis, data=None))
    entries.update(entries_of(Analysis(), cards=json.loads(entries["analysis.json"])["cards"] * 50))
    monkeypatch.setattr(archive, "MOST_BYTES", 20_000)
    with pytest.raises(InputError, match="too large"):
        open_analysis(zipped(entries))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.formline"):
        open_analysis(tmp_path / "gone.formline")


@pytest.mark.parametrize(
    "chart",
    [
        {"data": [{"type": "image", "source": "picture.png"}], "layout": {}},
        {"data": [], "layout": {"images": [{"source": "picture.png"}]}},
        {"data": [], "layout": {"template": {"layout": {"images": [{"name": "a", "source": "picture.png"}]}}}},
    ],
)
def test_a_chart_that_would_fetch_something_is_refused(chart):
    with pytest.raises(InputError, match="did not draw"):
        open_analysis(with_card(chart=json.dumps(chart)))


def test_a_file_cannot_bring_in_a_script_link():
    with pytest.raises(InputError, match="video link"):
        open_analysis(with_card(video="javascript:alert(1)"))
