import io
from datetime import date, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelling import InputError, read_table
from modelling.tables.options import Ambiguous, SourceFile
from modelling.tables.reading import DataWarning, dataset_of
from modelling.times import to_seconds


def column(cells, separator=";", **choices):
    """The receipt for a table whose column x holds these cells."""
    content = "\n".join([f"who{separator}x", *(f"p{i}{separator}{cell}" for i, cell in enumerate(cells))]) + "\n"
    return dataset_of([SourceFile("a.csv", content.encode())], **choices).receipt


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "2.345"], [1234.5, 2345]),
        (["1,234.5", "2,345"], [1234.5, 2345]),
        (["1,5", "2,345"], [1.5, 2.345]),
        (["1 234,5", "−2", "(3)", "€4", "５"], [1234.5, -2, -3, 4, 5]),
        (["45%", "4,5 %"], [0.45, 0.045]),
        (["TRUE", "false"], [1, 0]),
        (["1", "#DIV/0!", "NA", "-", "DNF", "", "#N/A", "2"], [1, *[np.nan] * 6, 2]),
        (
            ["1:41.23", "0:01:41,23", "59.8", "DSQ", "1'41\"23", "1.41.23"],
            [101.23, 101.23, 59.8, np.nan, 101.23, 101.23],
        ),
    ],
)
def test_numbers_and_times(cells, expected):
    receipt = column(cells)
    np.testing.assert_allclose(receipt.table.x, expected)
    assert not receipt.warnings


@pytest.mark.parametrize(
    "cells",
    [
        ["T1", "T2"],
        ["1", "X", "2", "X"],
        ["2.5 km", "21.1 km"],
        ["6:25 PM", "11:10 AM"],
        ["007", "12"],
        ["2:1", "0:0"],
        ["1", "2", "3", "4", "5+"] * 20,
        ["NA", "None", "GBR"],
        ["2005/06", "2006/07"],
        ["2010-11", "2011-12"],
        ["2004", "2005", "2006", "2007", "2008", "2009/10"],
        ["2:1", "0:0", "1:10"],
        ["12345678901234567", "1"],
    ],
)
def test_labels_stay_as_typed(cells):
    assert column(cells).table.x.tolist() == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["63.27 PB", "61.10 =NR Q", "60.02q", "X", "X", "NM", "-"], [63.27, 61.1, 60.02, *[np.nan] * 4]),
        (["1:50.04 SB", "1:19.69 (3)", "51.26 (27.00)"], [110.04, 79.69, 51.26]),
        (["1", "2", "=3", "3=", "T5", "6"], [1, 2, 3, 3, 5, 6]),
        (["1st", "2nd", "3rd"], [1, 2, 3]),
    ],
)
def test_results_as_federations_print_them(cells, expected):
    receipt = column(cells)
    np.testing.assert_allclose(receipt.table.x, expected)
    assert "letter or sign" in receipt.warnings[0]


def test_spellings_of_a_label_are_merged_and_listed():
    receipt = column(["Köln", "Köln", "KÖLN", "Ko\u0308ln", "Koln"])
    assert receipt.table.x.tolist() == ["Köln"] * 4 + ["Koln"]
    assert receipt.merged["Written as"].tolist() == ["KÖLN", "Ko\u0308ln"]
    assert set(column(["2005/06", "2005/06", "2005-06", "2005/2006"]).table.x) == {"2005/06"}


def test_a_stray_word_is_named_and_the_column_stays_numbers():
    cells = ["1", "2", "tbc", "4", "5"]
    assert column(cells).table.x.sum() == 12
    assert "'tbc'" in column(cells).warnings[0]
    assert column(cells, types=(("", "x", "label"),)).table.x.tolist() == cells
    assert "read as labels" in column(["1", "2", "tbc"]).warnings[0]
    with pytest.warns(DataWarning, match="tbc"):
        read_table(io.StringIO("a,b\nx,1\ny,2\nz,tbc\nw,4\nv,5\n"))


def test_one_clock_time_among_thousands_of_seconds_is_read():
    assert column(["59.5"] * 1234 + ["1:00.5"] + ["58.1"] * 3000).table.x[1234] == 60.5


@pytest.mark.parametrize(
    "cell",
    [
        "2005-08-13",
        "13/8/05",
        "8/13/2005",
        "13.08.2005",
        "13-Aug-05",
        "Sat 13th August 2005",
        "Aug 13, 2005",
        "13 août 2005",
    ],
)
def test_dates(cell):
    assert column([cell]).table.x[0] == pd.Timestamp(2005, 8, 13)


def test_a_date_keeps_its_own_clock():
    cells = ["2005-08-13T23:30:00-05:00", "2005-08-13 11:30 PM"]
    assert set(column(cells).table.x) == {pd.Timestamp(2005, 8, 13, 23, 30)}


def test_a_timestamp_keeps_its_fraction_of_a_second():
    moments = column(["2024-05-01 10:01:07.630", "01.05.2024 10:01:07,63"]).table.x
    assert set(moments) == {pd.Timestamp(2024, 5, 1, 10, 1, 7, 630_000)}


def test_a_bare_year_among_dates_of_birth_is_taken_at_its_middle():
    table = read_table(io.StringIO("who,DOB,born\nA,03 DEC 1995,1995\nB,1997,1997\nC,14 MAY 2001,2001\n"))
    assert table.iloc[1].tolist() == ["B", pd.Timestamp(1997, 7, 1), 1997]


def test_dates_as_numbers_need_the_name_or_the_type():
    assert column(["38577", "20050813"], types=(("", "x", "date"),)).table.x.tolist() == [pd.Timestamp(2005, 8, 13)] * 2
    assert column(["38577"]).table.x[0] == 38577


@pytest.mark.parametrize(
    ("cells", "readings"),
    [
        (["01/02/2024", "03/04/2024"], [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 1, 2)]),
        (["1,234", "2,500"], [1.234, 1234]),
        (["1.234", "2.500"], [1.234, 1234]),
    ],
)
def test_what_is_ambiguous_is_asked(cells, readings):
    with pytest.raises(Ambiguous, match=cells[0]) as doubt:
        column(cells)
    assert [column(cells, **answer).table.x[0] for answer in doubt.value.answers.values()] == readings


def test_each_file_keeps_its_own_conventions():
    table = read_table(
        io.StringIO("Day;x\n13/01/2024;1,5\n01/02/2024;2,125\n"),
        io.StringIO("day,X\n01/13/2024,1.5\n02/01/2024,2.125\n"),
    )
    assert table[:2].to_numpy().tolist() == table[2:].to_numpy().tolist()


def test_workbook_times_errors_and_merged_cells():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["race", "crew", "split", "rate"],
        ["Final", "007", time(0, 1, 41, 230_000), 1.234],
        [None, "NA", timedelta(seconds=3701.5), "#DIV/0!"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file)
    expected = {"race": ["Final"] * 2, "crew": ["007", "NA"], "split": [101.23, 3701.5], "rate": [1.234, np.nan]}
    pd.testing.assert_frame_equal(read_table(file), pd.DataFrame(expected))


@pytest.mark.parametrize(
    "value", ["1:41.23", "1m41.23s", 101.23, 101.23 / 86400, time(0, 1, 41, 230_000), timedelta(seconds=101.23)]
)
def test_to_seconds(value):
    np.testing.assert_allclose(to_seconds(pd.Series([value, None])), [101.23, np.nan])


@pytest.mark.parametrize("cell", ["fast", "1:75.0"])
def test_to_seconds_names_what_is_no_time(cell):
    with pytest.raises(InputError, match=cell):
        to_seconds(pd.Series(["1:41.23", "DNF", cell]))


@given(st.integers(10, 3_000_000), st.sampled_from(".,"))
def test_any_clock_time_comes_back(hundredths, mark):
    minutes, rest = divmod(hundredths, 6000)
    cell = f"{minutes // 60}:{minutes % 60:02}:{rest // 100:02}{mark}{rest % 100:02}"
    assert to_seconds(pd.Series([cell]))[0] == pytest.approx(hundredths / 100)


@settings(max_examples=200)
@given(st.lists(st.text("0123456789:.,'\"-+ emhsDNF٣", max_size=12), max_size=4))
def test_any_text_gives_times_or_a_message(cells):
    try:
        seconds = to_seconds(pd.Series(cells, dtype=object))
    except InputError as error:
        assert "not a race time" in str(error)
    else:
        assert len(seconds) == len(cells) and not np.isinf(seconds).any()


@pytest.mark.parametrize("first", [2002, 2011])
def test_seasons_that_excel_turned_into_dates_are_seasons_again(first):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["season", "goals"])
    for year in range(first, 2014):
        book.active.append([date(year, year - 1999, 1) if year < 2012 else f"{year}-{year - 1999}", 1])
    book.save(file)
    assert read_table(file).season.tolist() == [f"{year}/{year - 1999:02}" for year in range(first, 2014)]


def test_a_code_with_and_without_its_zeros_is_named():
    assert "both '007' and '7'" in column(["007", "012", "7"]).warnings[0]
    assert not column(["007", "12"]).warnings


@pytest.mark.parametrize("name", ["heat", "Race", "race_id", "Event no."])
def test_dotted_ids_stay_apart_while_measurements_stay_numbers(name):
    table = read_table(io.BytesIO(f"{name},gap\n1.1,1.1\n1.10,1.10\n2.1,2.1\n".encode()))
    assert table[name].tolist() == ["1.1", "1.10", "2.1"]
    assert table["gap"].tolist() == [1.1, 1.1, 2.1]
