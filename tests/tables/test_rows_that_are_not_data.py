"""Titles, notes and totals are left out, and rows that only look like them stay."""

import io

import numpy as np
import pandas as pd
import pytest

from modelling import read_sample, read_table
from modelling.tables.reading import DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::modelling.tables.reading.DataWarning")

HEADER, FIRST, SECOND = "team,goals,xg\n", "A,1,2.5\nB,2,3.5\n", "C,3,4.5\nD,6,1.5\n"
CLEAN = HEADER + FIRST + SECOND

WITH_OTHER_ROWS = {
    "title with as many commas": "Results, spring, final\n" + CLEAN,
    "title with a year": "Results, Leeds, 2024\n" + CLEAN,
    "title with more commas": "Results\nSpring, summer, autumn, winter, and cups\n\n" + CLEAN,
    "title with semicolons": "Results; spring; final\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "header typed with spaces": "team, goals, xg\n" + FIRST + SECOND,
    "header with spaces, and units": "team, goals, xg\n,n,n\n" + FIRST + SECOND,
    "last row typed with spaces": CLEAN.replace("D,6,", "D, 6, "),
    "spaces throughout": CLEAN.replace(",", ", "),
    "units in full": HEADER + "-,kilograms,Watt\n" + FIRST + SECOND,
    "note with a year": CLEAN + "Source: club, 2024",
    "note with as many commas": CLEAN + "\nFrom the club, the league, the press\n",
    "total first": HEADER + "Total,12,12\n" + FIRST + SECOND,
    "total in German": CLEAN + "Gesamt,12,12\n",
    "total under another name": CLEAN + "All teams,12,12\n",
    "block of summaries": CLEAN + "Total,12,12\nAverage,3,3\nMax,6,4.5\nMin,1,1.5\n",
    "subtotals": HEADER + FIRST + "Total,3,6\n" + SECOND + "Total,9,6\nGrand total,12,12\n",
    "averages of groups": HEADER + FIRST + "Average,1.5,3\n" + SECOND + "Average,4.5,3\n",
}


@pytest.mark.parametrize("form", WITH_OTHER_ROWS)
def test_the_table_is_the_clean_one(form):
    pd.testing.assert_frame_equal(read_table(io.StringIO(WITH_OTHER_ROWS[form])), pd.read_csv(io.StringIO(CLEAN)))


def test_a_total_for_each_season_of_a_long_table():
    rows = [
        f"{year},{team},{goals}\n" for year in range(2000, 2020) for team, goals in (("A", 4), ("B", 7), ("Total", 11))
    ]
    table = read_table(io.StringIO("season,team,goals\n" + "".join(rows)))
    assert table.goals.tolist() == [4, 7] * 20


def test_a_non_finisher_typed_in_with_spaces_is_no_note():
    assert read_table(io.StringIO(CLEAN + "E, DNF, DNF\n")).team.tolist() == list("ABCDE")


def test_a_note_under_two_columns():
    assert read_table(io.StringIO("team,goals\nA,1\nB,2\nSource: club\n")).team.tolist() == ["A", "B"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "Max,6,4.5\n",
        CLEAN + "All Saints,3,3\n",
        CLEAN + "Total,12,12\nA,2,1\nTotal,1,0.5\n",
        "team,rider,time\nTotal Energies,A,61\nTotal Energies,,62\nAstana,C,63\nAstana,D,64\n",
        "team,form,goals\nA,good,1\nB,average,\nC,average,2\nD,poor,5\n",
    ],
)
def test_names_that_sound_like_summaries_keep_their_rows(content):
    pd.testing.assert_frame_equal(read_table(io.StringIO(content)), pd.read_csv(io.StringIO(content)))


@pytest.mark.parametrize("label", ["Yhteensä", "合計", "Squad"])
@pytest.mark.parametrize("how", ["sum", "mean"])
@pytest.mark.parametrize("rows", [12, 7280])
def test_a_summary_in_any_language(label, how, rows):
    table = read_sample("football")[["home_team", "fouls", "corners", "sa"]].head(rows)
    summary = ",".join([label, *(f"{value:.3f}" for value in table.iloc[:, 1:].agg(how))])
    pd.testing.assert_frame_equal(read_table(io.StringIO(f"{table.to_csv(index=False)}{summary}\n")), table)


def test_a_total_that_is_out_of_date_is_left_out_if_it_lacks_a_label_and_otherwise_named():
    rows = "team,venue,goals\n" + "".join(f"T{i},Home,{i % 3}\n" for i in range(20))
    assert len(read_table(io.StringIO(rows + "Summa,,17\n"))) == 20
    with pytest.warns(DataWarning, match="'Summa All 17' .* may sum up"):
        assert len(read_table(io.StringIO(rows + "Summa,All,17\n"))) == 21


@pytest.mark.parametrize("sample", ["football", "lanes", "sprint"])
def test_no_row_of_a_plain_table_is_taken_for_a_summary(sample):
    table, random = read_sample(sample), np.random.default_rng(0)
    for _ in range(25):
        start, rows = random.integers(len(table) - 50), random.choice([4, 6, 10, 50])
        part = table.iloc[start : start + rows, np.sort(random.choice(table.shape[1], 3, replace=False))]
        assert len(read_table(io.StringIO(part.to_csv(index=False)))) == rows
