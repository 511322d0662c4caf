import io

import numpy as np
import pandas as pd
import pytest

from modelling import InputError, read_football, read_table
from modelling.tables.football import by_team, is_matches
from modelling.tables.reading import dataset_of

pytestmark = pytest.mark.filterwarnings("ignore::modelling.tables.reading.DataWarning")
HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG,HS,AS,HST,AST,HF,AF,HC,AC,HY,AY,HR,AR\n"
MATCH = "I1,01/02/20,Alba,Bra,3,1,0,1,12,8,4,1,10,11,5,2,1,2,0,1\n"
SEASONS = {
    "Bundesliga": {"1999/00": 306, "2005/06": 306, "2006/07": 306, "2007/08": 306},
    "Premier League": {"2002/03": 380, "2004/05": 380},
    "Serie A": {"2005/06": 380, "2006/07": 380, "2007/08": 380},
}


def season_file(*rows):
    return io.StringIO(HEADER + "".join(rows))


def test_the_nine_downloaded_files(shared):
    folder = shared / "data/football/as_downloaded"
    matches = read_football(*folder.iterdir())
    assert {league: rows.season.value_counts().to_dict() for league, rows in matches.groupby("league")} == SEASONS
    assert read_football(folder / "E0 (1).csv").Referee.nunique() == 23

    paper = pd.read_csv(shared / "data/football/paper_matches.csv", parse_dates=["date"])
    assert list(matches.columns[:18]) == list(paper.columns)
    key = ["league", "season", "home_team", "away_team"]
    both = paper.merge(matches, on=key, suffixes=("", "_ours"))
    assert len(both) == 3 * (306 + 380)
    for name in paper.columns.drop([*key, "date"]):
        differ = both[~np.isclose(both[name], both[f"{name}_ours"], atol=1e-6, equal_nan=True)]
        assert differ.HY.tolist() == ([1.2] if name == "cards" else [])  # the file gives Cagliari 1.2 yellow cards


def test_predictors_by_hand():
    row = read_football(season_file(MATCH)).iloc[0, :18].tolist()
    day = pd.Timestamp(2020, 2, 1)
    assert row == ["Serie A", "2019/20", day, "Alba", "Bra", 3, 1, 4, 0, 1, 0.25, 21, 4, 0, 1, 7, 1, 11]


def test_a_missing_statistic_stays_missing():
    matches = read_football(season_file(MATCH, "I1,02/02/20,Cuneo,Alba,0,0,,0,0,0,0,0,,9,4,,1,,0,0\n"))
    assert matches.loc[1, ["hthg", "sa", "fouls", "cards", "home1h", "away1h", "corners", "dhtg"]].isna().all()


def test_a_late_season_stays_one_and_an_early_start_does_not_join_the_last():
    late = ["08/03/20", "20/06/20", "01/07/20", "15/07/20", "02/08/20", "19/09/20"]
    rows = [MATCH.replace("01/02/20", day) for day in late]
    rows += [MATCH.replace("I1,01/02/20", f"B1,{day}") for day in ("02/06/19", "26/07/19")]
    assert read_football(season_file(*rows)).season.tolist() == ["2019/20"] * 5 + ["2020/21", "2018/19", "2019/20"]


def test_a_file_or_a_match_given_twice_counts_once():
    later = MATCH.replace("01/02", "08/02")
    receipt = dataset_of([season_file(MATCH), season_file(MATCH), season_file(MATCH, later)]).receipt
    assert receipt.account == "Read 3 rows from 2 files. Left out: 1 repeating a match."
    assert "same file" in receipt.warnings[0]


def test_impossible_values_are_named():
    warnings = dataset_of(
        [season_file(MATCH, "I1,02/02/20,Cuneo,Alba,1,0,2,0,3,3,5,0,9,9,4,4,1,1,0,0\n")]
    ).receipt.warnings
    assert warnings == [
        "1 row with more home goals at half-time than at the end (2020-02-02, Cuneo, Alba).",
        "1 row with more home shots on target than shots (2020-02-02, Cuneo, Alba).",
    ]


def test_a_row_for_each_team():
    teams = read_football(season_file(MATCH), per="team")
    shown = teams[["team", "opponent", "home", "goals", "goals_against", "shots", "match_goals"]]
    assert shown.to_numpy().tolist() == [["Alba", "Bra", 1, 3, 1, 12, 4], ["Bra", "Alba", 0, 1, 3, 8, 4]]
    assert not is_matches(teams)
    assert read_table(io.StringIO(teams.to_csv(index=False))).goals.tolist() == [3, 1]


def test_any_table_of_teams_and_scores_has_a_row_for_each_team():
    games = pd.DataFrame({"Home": ["A"], "Away": ["B"], "Home Score": [80], "Away Score": [71]}, index=[5])
    assert by_team(games).to_numpy().tolist() == [["A", "B", 1, 80, 71], ["B", "A", 0, 71, 80]]


@pytest.mark.parametrize("per", ["match", "team"])
def test_other_tables_are_not_football(per):
    with pytest.raises(InputError, match=r"(?i)home_?team"):
        read_football(io.StringIO("crew,time\nGBR,1.5\n"), per=per)


def test_a_summer_league_goes_by_the_calendar_year():
    days = pd.date_range("2018-04-01", periods=30, freq="7D").union(pd.date_range("2019-04-01", periods=30, freq="7D"))
    text = "Date,HomeTeam,AwayTeam,FTHG,FTAG\n" + "".join(f"{day:%d/%m/%Y},A,B,1,0\n" for day in days)
    assert read_football(io.StringIO(text)).season.tolist() == ["2018"] * 30 + ["2019"] * 30
