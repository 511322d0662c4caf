"""Templates, downloads and the first look at a column."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plotly.graph_objects import Figure

from modelling import read_sample, read_table
from modelling.tables.distribution import distribution
from modelling.tables.export import csv_bytes, excel_bytes
from modelling.tables.more_files import with_files
from modelling.tables.options import SourceFile
from modelling.tables.reading import dataset_of
from modelling.tables.steps import Filter
from modelling.tables.templates import TEMPLATES
from modelling.wording.measures import Measure

AWKWARD = ["=1+1", "<b>x</b>", "![a](b)", "%{y}", "+cmd", "@SUM(A1)", "{=1+1}", "http://example.invalid"]


def filled_in(name, rows, more=()):
    columns = [*TEMPLATES[name].columns.split(), *more]
    return dataset_of([SourceFile(f"{name}.csv", csv_bytes(rows.reindex(columns=columns)))])


@pytest.mark.parametrize("more", [(), ("goals",)], ids=["as it is", "with a blank total"])
def test_the_matches_template_gives_matches(more):
    roles = filled_in("matches", read_sample("football").head(400).drop(columns="goals"), more).roles
    assert roles.has_matches and roles.outcome != "goals" and not roles.doubts


def test_the_athletes_template_gives_athletes_over_seasons():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"club": f"Club {i % 2}", "athlete": f"Runner {i}", "season": year, "date": f"{year}-06-1{i}"}
        for i in range(6)
        for year in range(2019, 2024)
    )
    roles = filled_in("athletes", rows.assign(result=random.normal(60, 2, 30).round(2))).roles
    assert roles.has_athletes and (roles.who, roles.season, roles.outcome) == ("athlete", "season", "result")


@pytest.mark.parametrize(
    ("name", "sample", "row"),
    [("events", "football_events", "event"), ("splits", "lanes", "race"), ("head_to_head", "sprint", "head_to_head")],
)
def test_the_other_templates_give_their_kind_of_table(name, sample, row):
    assert filled_in(name, read_sample(sample).head(300)).roles.row == row


def test_next_weeks_copy_replaces_this_weeks_and_keeps_the_steps():
    table = read_sample("lanes")
    data = dataset_of([SourceFile("a.csv", csv_bytes(table[:100]))]).with_step(Filter("round", ("Heat",)))
    newer, said = with_files(data, [SourceFile("a (1).csv", csv_bytes(table[2:130]))])
    assert len(newer.table) == (table[2:130]["round"] == "Heat").sum() and "30 rows new, 2 changed or gone" in said[0]
    more, said = with_files(data, [SourceFile("a.csv", csv_bytes(table[100:230]))])
    assert more.receipt.rows_read == 230 and not said


@pytest.mark.parametrize("name", ["goals", "sa", "date", "season", "fouls", "players"])
def test_a_distribution_counts_every_row_in_few_bars(name):
    table = read_sample("football")
    (bars,) = Figure(distribution(table, name, Measure(name)).figure.to_dict()).data
    counts = bars.x if bars.orientation == "h" else bars.y
    assert sum(counts) == len(table) and len(counts) <= 60


def test_a_distribution_of_times_is_on_the_clock():
    found = distribution(pd.DataFrame({"t": [113.28, 118.0, 121.5]}), "t", Measure("t", "time"))
    assert found.headline == "t runs from 1:53.28 to 2:01.50, with a median of 1:58.00"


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
