import csv
import io

import msgspec
import numpy as np
import openpyxl
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from modelling import InputError, read_sample, read_table
from modelling.tables.edits import new_column
from modelling.tables.export import csv_bytes, excel_bytes
from modelling.tables.preparation import Filter, Preparation
from modelling.tables.reading import dataset_of
from modelling.tables.summary import distribution, holds_races
from modelling.tables.templates import TEMPLATES

NAN = np.nan
AWKWARD = ["=1+1", "<b>x</b>", "![a](b)", "%{y}", "+cmd", "@SUM(A1)", "{=1+1}", "http://example.invalid"]


@pytest.fixture
def data():
    rows = "team,season,date,a,b\nX,2020/21,2021-01-05,4,2\nTotal,2020/21,2021-01-06,0,0\n"
    return dataset_of([io.StringIO(rows + "Total,2021/22,2022-01-07,,1\nX,2020/21,2021-01-05,4,2\n")])


@pytest.mark.parametrize(
    ("operation", "right", "expected"),
    [
        ("sum", "b", [6, 0, NAN]),
        ("difference", 1.0, [3, -1, NAN]),
        ("product", "b", [8, 0, NAN]),
        ("ratio", "b", [2, NAN, NAN]),
        ("greater", "b", [1, 0, NAN]),
        ("less", 1.0, [0, 1, NAN]),
        ("equal", "b", [0, 1, NAN]),
        ("log", None, [np.log(4), NAN, NAN]),
    ],
)
def test_added_columns(data, operation, right, expected):
    changed = data.prepared(added=(new_column(operation, "a", right, "new"),), drop_repeats=True)
    np.testing.assert_allclose(changed.table.new, expected)
    assert bool(changed.receipt.warnings) == (operation in ("ratio", "log"))
    assert "new" not in data.table and changed.digest != data.digest


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        (Filter("team", ("X",)), [2, 2]),
        (Filter("a", low=1.0), [2, 2]),
        (Filter("a", low=1.0, exclude=True), [0, 1]),
        (Filter("date", low="2021-01-06", high="2022-01-07"), [0, 1]),
    ],
)
def test_filters(data, rule, kept):
    changed = data.prepared(filters=(rule,))
    assert changed.table.b.tolist() == kept
    assert changed.receipt.account.endswith(f"Left out: 2 by the filter on '{rule.column}'.")
    assert msgspec.json.decode(msgspec.json.encode(changed.preparation), type=Preparation) == changed.preparation


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"filters": (Filter("team", ("Y",)),)}, "No row is left"),
        ({"filters": (Filter("team", low=1.0),)}, "does not suit"),
        ({"added": (new_column("sum", "a", "team"),)}, "needs numbers in 'team'"),
        ({"added": (new_column("sum", "a", "b", "a"),)}, "already a column"),
        ({"types": (("team", "number"),)}, "No cell in 'team'"),
        ({"types": (("tean", "label"),)}, "Did you mean 'team'"),
        ({"per": "team"}, "home and away"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(data, changes, cause):
    with pytest.raises(InputError, match=cause):
        data.prepared(**changes)


def test_the_receipt_counts_repeats_and_gaps(data):
    receipt = data.receipt
    assert (receipt.headline, receipt.repeats) == ("4 rows: 2 teams and 2 seasons", 1)
    assert receipt.columns.Missing.tolist() == [0, 0, 0, 1, 0]
    assert receipt.missing_by_season.to_dict("records") == [{"season": "2021/22", "Rows in all": 1, "a": 1}]


@pytest.mark.parametrize("name", ["goals", "sa", "date", "season", "fouls", "players"])
def test_a_distribution_counts_every_row_in_few_bars(name):
    table = read_sample("football")
    (bars,) = Figure(distribution(table, name).figure.to_dict()).data
    counts = bars.x if bars.orientation == "h" else bars.y
    assert sum(counts) == len(table) and len(counts) <= 60


def test_templates_lead_to_their_analysis():
    tables = {name: pd.read_csv(io.BytesIO(template.content)) for name, template in TEMPLATES.items()}
    assert [name for name, table in tables.items() if holds_races(table)] == ["head_to_head", "splits"]


def test_names_stay_text_in_downloads_and_come_back_as_typed():
    table = pd.DataFrame({"=team": AWKWARD, "gap": -1.5})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"))))
    assert not [name for name, _ in rows if name[0] in "=+-@"] and rows[1] == ["'=1+1", "-1.5"]
    book = openpyxl.load_workbook(io.BytesIO(excel_bytes({"a/b": table.set_index("=team"), "A:B": table})))
    assert book.sheetnames == ["a b", "A B (2)"]
    cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in book.active["A"]]
    assert cells == [(name, "s", None) for name in ["=team", *AWKWARD]]
    for content in (csv_bytes(table), excel_bytes({"a": table})):
        pd.testing.assert_frame_equal(read_table(io.BytesIO(content)), table)
