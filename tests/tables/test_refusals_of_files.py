import gzip
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelling import InputError, read_table
from modelling.tables.limits import LIMITS
from modelling.tables.options import Ambiguous, SourceFile
from modelling.tables.reading import dataset_of
from tests.tables.test_saved_forms import binary, zipped

TABLE = pd.DataFrame({"team": [f"Team {i}" for i in range(40)], "goals": range(40), "sa": 0.25})
CSV = TABLE.to_csv(index=False).encode()
PACKED = {
    "gzip": gzip.compress(CSV, mtime=0),
    "zip": zipped(**{"a.csv": CSV}),
    "parquet": binary(TABLE, "to_parquet"),
    "excel": binary(TABLE, "to_excel"),
}


def dataset(*contents, **choices):
    return dataset_of([SourceFile(f"{i}.csv", content) for i, content in enumerate(contents)], **choices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"team,goals\n", "no rows"),
        (b"%PDF-1.7 a,b", "PDF"),
        (b"<!DOCTYPE html><p>a,b", "web page"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (bytes(range(256)) * 9, "not text"),
        (b"Just a note\nto the coach\n", "one column"),
        (CSV.split(b"\n", 1)[1], "no column names"),
        (CSV + b"\nteam,mean,spread\nTeam 1,1.5,2\n", "second table"),
        (CSV[:-8], "cut short"),
        (CSV.replace(b"Team 7", b'"Team 7'), "Row 9 .* quotation mark"),
        (CSV.replace(b"7,0.25", b'7,"0.25', 1), "Row 9 .* quotation mark"),
        (CSV.replace(b"Team 7", b"Team, 7"), "Row 9 .* more values"),
        (CSV.replace(b"0.25", b"0,25"), "Row 2 .* more values"),
        (zipped(**{"word/document.xml": "<a/>"}), "no table"),
        *((content[:-30], "cut short") for content in PACKED.values()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        dataset(content)


def test_a_row_short_of_a_value_is_named():
    assert "Row 9" in dataset(CSV.replace(b"Team 7,7,", b"Team 7,")).receipt.warnings[0]


def test_a_first_row_with_a_word_for_a_result_is_not_taken_for_units():
    assert dataset(b"crew,time\nA,withdrew\nB,91\nC,92\nD,93\n").table.crew.tolist() == list("ABCD")


def test_a_missing_file_and_an_unrelated_one_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="shares no column"):
        dataset(CSV, b"crew,time\nGBR,1.5\n", stacking="all")


@pytest.mark.parametrize("content", [CSV, *PACKED.values()], ids=["csv", *PACKED])
@pytest.mark.parametrize(("limit", "most"), [("rows", 30), ("columns", 2), ("cells", 100), ("distinct labels", 30)])
def test_limits(monkeypatch, content, limit, most):
    monkeypatch.setitem(LIMITS, limit, most)
    with pytest.raises(InputError, match=f"more than {most} {limit}"):
        dataset(content)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(**{"a.csv": content})])
def test_the_limit_on_bytes_holds_after_unpacking(monkeypatch, pack):
    monkeypatch.setitem(LIMITS, "bytes", 50_000)
    with pytest.raises(InputError, match="once unpacked"):
        dataset(pack(CSV * 200))


def test_a_cell_in_a_far_corner_is_refused_before_the_sheet_is_built():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ZZ1000000"] = "team", "x"
    book.save(file)
    with pytest.raises(InputError, match="ZZ1000000"):
        read_table(file)


def test_other_sheets_are_offered_when_the_fullest_holds_no_table():
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Notes": ["a"] * 500}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.to_excel(book, sheet_name="Results", index=False)
    with pytest.raises(Ambiguous) as doubt:
        dataset(file.getvalue())
    pd.testing.assert_frame_equal(dataset(file.getvalue(), **doubt.value.answers["Read Results"]).table, TABLE)
    pd.testing.assert_frame_equal(read_table(file, sheet="Results"), TABLE)


def table_or_message(content):
    try:
        receipt = dataset(content).receipt
    except InputError as error:
        assert "'" in str(error)
    else:
        assert receipt.rows_read - receipt.left_out.total() == receipt.rows_kept > 0
        assert len(receipt.columns) == len(set(receipt.table.columns))
        assert all([receipt.headline, *receipt.warnings]) and len(receipt.missing_by_season) <= receipt.rows_kept


CELLS = st.sampled_from(
    [
        "",
        "1",
        "-2.5",
        "1,5",
        "007",
        "NA",
        "Total",
        "date",
        "season",
        "1:41.2",
        "1/2/03",
        "5%",
        '"',
        "é",
        "1e999",
        "# a",
        "DNF",
    ]
) | st.text(max_size=4)


@settings(max_examples=200)
@given(
    st.lists(st.lists(CELLS, max_size=5), max_size=7), st.sampled_from(",;\t"), st.sampled_from(["", "a,date,season\n"])
)
def test_any_rows_give_a_table_or_a_message(rows, separator, header):
    table_or_message((header.replace(",", separator) + "\n".join(map(separator.join, rows))).encode())


@settings(max_examples=200)
@given(st.sampled_from([CSV, *PACKED.values()]), st.floats(0, 1), st.binary(max_size=6), st.integers(0, 6))
def test_any_damage_gives_a_table_or_a_message(content, where, patch, dropped):
    at = int(where * len(content))
    table_or_message(content[:at] + patch + content[at + dropped :])


def test_a_file_opened_as_the_wrong_text_and_a_list_of_files_get_a_cure(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("team,goals\nKöln,1\n".encode("cp1252"))
    with path.open(encoding="utf-8") as file, pytest.raises(InputError, match="Give its path"):
        read_table(file)
    with pytest.raises(InputError, match="own argument"):
        read_table([path])


def test_a_text_file_passed_over_in_a_zip_is_named_unless_it_is_a_read_me():
    (warning,) = dataset(zipped(**{"2023.csv": CSV, "2024.txt": CSV + b"A,1,1\n", "README.txt": "Hi"})).receipt.warnings
    assert warning.startswith("'2024.txt' in")
