"""Files that were once read wrongly, or refused, and others of their kind."""

import io
import unicodedata
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from modelling import InputError, read_football, read_table
from modelling.tables.options import Ambiguous, SourceFile
from modelling.tables.reading import DataWarning, dataset_of

pytestmark = pytest.mark.filterwarnings("ignore::modelling.tables.reading.DataWarning")


@pytest.fixture
def faults(shared):
    return shared / "faults"


def text(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def workbook(rows, formats=None, from_1904=False, **cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    if from_1904:
        book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for column, shown in (formats or {}).items():
        for cell in book.active[column][1:]:
            cell.number_format = shown
    book.save(file)
    return file


def test_western_accents(faults):
    assert read_table(faults / "western_accents.csv").team.tolist()[-2:] == ["Málaga", "Atlético"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łódź", "cp1250"), ("Beşiktaş", "cp1254"), ("Köln", "mac-roman"), ("Зенит", "cp1251"), ("鹿島", "cp932")],
)
def test_another_code_page_is_never_misread_in_silence_and_can_be_chosen(name, encoding):
    content = f"team,goals\n{name},1\nAlba,2\n".encode(encoding)
    with pytest.warns(DataWarning, match="another encoding"):
        text(content)
    assert text(content, encoding=encoding).team[0] == name


def test_an_unknown_encoding_is_named():
    with pytest.raises(InputError, match="'klingon' is not an encoding"):
        text("a,b\nx,1\n", encoding="klingon")


def test_both_unicode_forms_of_a_name_are_one():
    names = [unicodedata.normalize(form, "Köln") for form in ("NFD", "NFD", "NFC")]
    assert set(text("team,goals\n" + "".join(f"{name},1\n" for name in names)).team) == {"K\u00f6ln"}


def test_a_row_of_totals_under_any_name(faults):
    receipt = dataset_of([faults / "totals_row.xlsx"]).receipt
    assert receipt.account == "Read 21 rows from 1 file. Left out: 1 of totals."
    assert len(dataset_of([faults / "totals_row.xlsx"], keep_summaries=True).table) == 21


def test_stray_cells_beyond_the_odds(faults, shared):
    matches = read_football(faults / "I2 (10).csv", shared / "data/football/as_downloaded/I1 (6).csv")
    assert matches.league.value_counts().to_dict() == {"Serie B": 552, "Serie A": 380}


def test_leagues_of_one_name_in_two_countries(faults):
    assert set(read_table(faults / "two_super_leagues.csv").league) == {
        "Super League (China)",
        "Super League (Switzerland)",
    }
    germany = io.StringIO("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nD1,13/08/23,Mainz,Bochum,1,0\n")
    austria = io.StringIO("Country,League,Date,Home,Away,HG,AG\nAustria,Bundesliga,13/08/2023,LASK,Rapid,1,1\n")
    assert read_football(germany, austria).league.tolist() == ["Bundesliga", "Bundesliga (Austria)"]


def test_a_clubs_own_file_is_asked_about_and_keeps_its_columns(faults):
    with pytest.raises(Ambiguous, match="9 February 2023 or 2 September 2023"):
        read_table(faults / "club_us_dates.csv")
    matches = read_table(faults / "club_us_dates.csv", day_first=False)
    assert matches.date[9] == pd.Timestamp(2023, 12, 2)
    assert matches.players.tolist() == pd.read_csv(faults / "club_us_dates.csv").players.tolist()


def test_a_column_of_ones_own_is_filled_in_only_for_files_without_it():
    own = io.StringIO("Date,Home,Away,HG,AG,goals\n13/08/2023,A,B,1,1,7\n14/08/2023,A,C,1,1,\n")
    other = io.StringIO("Date,Home,Away,HG,AG\n20/08/2023,B,A,2,1\n")
    np.testing.assert_array_equal(read_football(own, other).goals, [7, np.nan, 3])


def test_free_kicks_stand_in_for_fouls():
    assert text("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HFKC,AFKC\nF2,13/08/17,A,B,1,0,14,12\n").fouls[0] == 26


def test_times_over_a_day(faults):
    assert (read_table(faults / "over_a_day.xlsx").time / 3600).tolist() == [20.5, 23.5, 25.5, 30]


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbooks_days_and_times_whatever_its_first_day(from_1904):
    serial = 45_000 - (1462 if from_1904 else 0)
    rows = [["who", "date", "gap", "time"], ["A", serial, -1.5 / 86_400, 1.0], ["B", serial + 1, 2 / 86_400, 1.25]]
    table = read_table(workbook(rows, {"C": "mm:ss.0", "D": "h:mm:ss"}, from_1904))
    assert table.date.tolist() == [pd.Timestamp(2023, 3, 15), pd.Timestamp(2023, 3, 16)]
    assert (table.gap.tolist(), table.time.tolist()) == ([-1.5, 2], [86_400, 108_000])
    assert table.attrs["times"] == ("gap", "time")


def test_minutes_taken_for_hours_have_a_cure(faults):
    with pytest.warns(DataWarning, match="typed as 19:12"):
        read_table(faults / "minutes_as_hours.xlsx")
    data = dataset_of([faults / "minutes_as_hours.xlsx"])
    cured = data.with_step(*data.receipt.cures.values())
    assert cured.table.time.tolist() == [1152, 1165, 1180, 1198]
    assert cured.roles.measure("time").unit == "time" and not cured.receipt.warnings


def test_starting_times_are_not_doubted():
    assert not dataset_of([workbook([["who", "start"], ["A", time(15)], ["B", time(19, 45)]])]).receipt.warnings


def test_formulas_without_results(faults):
    with pytest.raises(InputError, match=r"D2.*Open the file in Excel or LibreOffice and save it"):
        read_table(faults / "formulas_not_calculated.xlsx")


def test_a_merged_block(faults):
    assert read_table(faults / "merged_block.xlsx").race.tolist() == ["Heat 1"] * 3 + ["Heat 2"] * 3


def test_a_sheet_for_each_season(faults):
    data = dataset_of([faults / "sheet_a_season.xlsx"], sheets=(("", "2022-23"), ("", "2023-24")))
    assert data.table.sheet.tolist() == ["2022-23"] * 4 + ["2023-24"] * 4
    assert data.receipt.account.startswith("Read 8 rows from 2 sheets.")


def test_season_codes(faults):
    assert read_table(faults / "season_codes.csv").season.unique().tolist() == [
        "1998/99",
        "1999/00",
        "2000/01",
        "2001/02",
    ]


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ([1819, 1920, 2021], ["2018/19", "2019/20", "2020/21"]),
        ([20182019, 20192020], ["2018/19", "2019/20"]),
        ([9899, 9900, 1, 102], ["1998/99", "1999/00", "2000/01", "2001/02"]),
        ([2019, 2020, 2021], [2019, 2020, 2021]),
        ([2021, 2021], [2021, 2021]),
        ([1, 102], [1, 102]),
    ],
)
def test_codes_are_seasons_only_if_all_are(codes, expected):
    assert text("x,who\n" + "".join(f"{code},A\n" for code in codes)).x.tolist() == expected


def test_a_stray_cell_far_from_the_table_is_named():
    with pytest.raises(InputError, match="Z1048576"):
        read_table(workbook([["team", "goals"], *(["A", i] for i in range(1000))], Z1048576="x"))


def test_teams_are_counted_on_both_sides():
    rows = "".join(f"2024-01-1{i},{'AB'[i % 2]},{away},1,0\n" for i, away in enumerate("CDEF"))
    data = dataset_of([io.StringIO("date,home_team,away_team,home_goals,away_goals\n" + rows)])
    assert data.receipt.headline == "4 rows: 6 teams"


def test_a_point_before_three_digits_is_asked_about_between_tabs():
    content = "who\tdistance\nA\t12.345\nB\t9.870\n"
    with pytest.raises(Ambiguous, match=r"12\.345"):
        text(content)
    assert text(content, decimal=",").distance.tolist() == [12345, 9870]
    assert text(content + "C\t9.5\n").distance[0] == 12.345


@pytest.mark.parametrize("title", ["Results, spring, final", "Results,spring,final"])
@pytest.mark.parametrize("names", [["500", "1000"], ["2022", "2023"], ["1", "2"]])
def test_a_title_as_wide_as_a_header_of_numbers(title, names):
    table = text(f"{title}\ncrew,{','.join(names)}\nA,91.5,185.2\nB,92.1,186.0\nC,90.8,184.4\n")
    assert list(table) == ["crew", *names] and len(table) == 3


def test_a_first_row_of_large_figures_is_still_data():
    assert len(text("club,bib,class\n53,910,small\n16,245,large\n16,253,large\n17,260,large\n")) == 4


def test_the_header_row_can_be_chosen_or_absent():
    content = "A,1,2.5\nB,2,3.5\nC,4,1.5\n"
    with pytest.raises(Ambiguous, match="no column names"):
        text(content)
    assert text(content, header_row=0)["column 2"].tolist() == [1, 2, 4]
    assert list(text(content, header_row=2)) == ["B", "2", "3.5"]
    with pytest.raises(InputError, match="no rows below row 9"):
        text(content, header_row=9)


def test_repeated_names_take_the_heading_above_them():
    table = text(",For,,Against,\nteam,goals,shots,goals,shots\nA,1,9,2,11\nB,0,4,0,7\nC,3,12,1,6\n")
    assert list(table) == ["team", "For goals", "For shots", "Against goals", "Against shots"]


def test_a_first_row_of_words_under_figures_is_data_if_its_label_recurs():
    assert len(text("crew,first,second\nA,withdrew,injured\nB,91,92\nA,92,94\nB,93,97\nA,90,91\n")) == 5


def test_a_letter_after_a_figure_does_not_lose_it_and_added_time_stays_text():
    rows = "".join(f"A{i},10.{i}1,{i}\n" for i in range(30))
    with pytest.warns(DataWarning, match="'9.95w'"):
        table = text("who,mark,minute\n" + rows + "B,9.95w,45+2\n")
    assert table.iloc[-1].tolist() == ["B", 9.95, "45+2"]


def test_parquet_keeps_its_types():
    moments = pd.to_datetime(["2024-01-02 23:30", "2024-03-04 00:00"]).as_unit("us")
    same = pd.DataFrame({"bib": ["1", "2"], "gap": [1.0, 2.0], "heat": [1.1, 1.234], "id": [2**60, 1], "at": moments})
    other = {
        "time": pd.to_timedelta([0.02, 90_000], "s"),
        "local": moments.tz_localize("America/Lima"),
        "small": np.array([0.1, 2], np.float32),
        "exact": [Decimal("1.25"), None],
        "day": [date(2024, 2, 1), None],
        "won": [True, False],
    }
    table = text(same.assign(**other).to_parquet())
    pd.testing.assert_frame_equal(table[list(same)], same)
    assert table.iloc[0, 5:].tolist() == [0.02, moments[0], 0.1, 1.25, pd.Timestamp(2024, 2, 1), 1]
    assert table.attrs["times"] == ("time",)


def test_a_workbook_keeps_its_types():
    rows = [["race", "x", "at", "share", "typed"], [1.5, "1.1", datetime(2024, 2, 1, 9, 30), 0.45, "12"]]
    table = read_table(workbook([*rows, [2.25, "1.10", date(2024, 2, 2), 0.5, "13"]], {"D": "0%"}))
    assert table.iloc[0].tolist() == [1.5, "1.1", pd.Timestamp(2024, 2, 1, 9, 30), 0.45, 12]
    assert table.attrs["per_cents"] == ("share",)


def test_a_table_says_which_columns_were_times_or_per_cents():
    assert text("who,a,b,c\nA,1:58.2,45%,3\nB,59.1,5%,4\n").attrs == {"times": ("a",), "per_cents": ("b",)}


def test_files_of_a_kind_are_stacked_and_others_kept_apart(shared):
    data = dataset_of(sorted((shared / "data/formula_one/as_downloaded").iterdir()))
    assert (list(data.tables), data.main) == (["drivers", "lap_times", "races", "results"], "lap_times")
    games = dataset_of(sorted((shared / "data/games").glob("premier_league_*")))
    assert games.main == "premier_league_matches" and games.events.roles.row == "event"
    assert list(dataset_of(list((shared / "data/football/as_downloaded").iterdir())).tables) == ["matches"]


def test_stacking_is_a_choice():
    files = [SourceFile("2023.csv", b"who,x\nA,1\n"), SourceFile("2024.csv", b"Who,X,y\nB,2,3\n")]
    assert dataset_of(files, name_files=True).table.file.tolist() == ["2023.csv", "2024.csv"]
    assert list(dataset_of(files, stacking="none").tables) == ["2023", "2024"]
