"""Every layout of a table of matches becomes the same tidy form."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.claims_teams import league_roles, round_robins
from modelling.roles.meaning import Roles, Score
from modelling.teams.matches import OWN_CLUB, read_matches

TIDY = ["season", "day", "home", "away", "at_home", "home_score", "away_score"]
SIDE_ROLES = Roles(
    row="side",
    who="team",
    against="opponent",
    when="date",
    season="season",
    venue="venue",
    score=Score(("for",)),
    score_against=Score(("against",)),
)


def by_side(matches):
    """Two rows a match, sorted by team."""
    home = {"home_team": "team", "away_team": "opponent", "home_goals": "for", "away_goals": "against"}
    away = {"away_team": "team", "home_team": "opponent", "away_goals": "for", "home_goals": "against"}
    views = [matches.rename(columns=names).assign(venue=venue) for names, venue in ((home, "H"), (away, "A"))]
    return pd.concat(views).sort_values(["team", "date"]).rename_axis("match").reset_index()


def in_order(matches):
    return matches.table[TIDY].sort_values(["day", "home"], ignore_index=True)


def test_mirrored_rows_count_once_and_both_get_the_forecast(small, rated):
    sides = by_side(small)
    teams = modelling.rate_teams(sides, roles=SIDE_ROLES)
    pd.testing.assert_frame_equal(in_order(teams.matches), in_order(rated.matches))
    assert teams.forecasts.to_numpy() == pytest.approx(rated.forecasts.loc[sides["match"]].to_numpy())


def test_on_neutral_ground_a_forecast_is_from_the_side_named_first(small):
    sides = by_side(small).assign(venue="N")
    teams = modelling.rate_teams(sides, roles=SIDE_ROLES)
    assert len(teams.matches.table) == len(small)
    pair = teams.forecasts[sides["match"] == 100].to_numpy()
    assert pair[0] == pytest.approx(pair[1, ::-1]) and pair[0, 0] != pytest.approx(pair[0, 2])
    assert teams.forecasts["home_win"][sides["date"] == sides["date"].min()].nunique() == 1


def test_a_clubs_own_fixtures_need_no_name_and_give_no_outlook(small):
    own = by_side(small).query("team == 'Team 0'").drop(columns="team")
    teams = modelling.rate_teams(own, roles=replace(SIDE_ROLES, who=None))
    assert teams.table().loc[OWN_CLUB, "scored"] == own.query("season == 2012")["for"].sum()
    assert teams.form(OWN_CLUB)["rating"].iloc[-1] > 0.3
    with pytest.raises(modelling.InputError, match="whole league"):
        teams.outlook()


def test_forecasts_keep_the_tables_index_whatever_its_order(small, rated):
    shuffled = small.sample(frac=1, random_state=0)
    labelled = shuffled.set_axis([f"row {number // 2}" for number in range(len(small))])
    forecasts = modelling.rate_teams(labelled, roles=league_roles()).forecasts
    assert forecasts.index.equals(labelled.index)
    assert forecasts.to_numpy() == pytest.approx(rated.forecasts.loc[shuffled.index].to_numpy())


def test_unplayed_fixtures_are_forecast_and_nameless_rows_are_not(small):
    table = small.astype({"home_goals": float})
    table.loc[100:, "home_goals"] = np.nan
    table.loc[3, "away_team"] = None
    teams = modelling.rate_teams(table, roles=league_roles())
    assert teams.forecasts.loc[100:].sum(axis=1).to_numpy() == pytest.approx(1)
    assert list(teams.forecasts.index[teams.forecasts["draw"].isna()]) == [3]
    assert "1 row without two different sides" in teams.matches.notes[0]


def test_a_repeated_row_is_one_match(small):
    matches = read_matches(pd.concat([small, small.head(5)]), league_roles())
    assert len(matches.table) == len(small) and matches.notes == ("Counted once: 5 repeated matches.",)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y-%m-%dT%H:%M+01:00"])
def test_dates_may_be_text(small, rated, spelling):
    matches = read_matches(small.assign(date=small["date"].dt.strftime(spelling)), league_roles())
    assert list(matches.table["day"]) == list(rated.matches.table["day"])


@pytest.mark.parametrize(("when", "season"), [("round", "season"), ("round", None), (None, "season")])
def test_rounds_or_the_order_of_rows_stand_in_for_dates(small, rated, when, season):
    table = small.assign(round="Round " + small["round"].astype(str))
    teams = modelling.rate_teams(table, roles=replace(league_roles(), when=when, season=season))
    assert teams.forecasts.to_numpy() == pytest.approx(rated.forecasts.to_numpy())
    assert set(teams.table(as_of=6)["played"]) == {5}


def test_seasons_come_from_breaks_but_not_from_a_pause_in_one():
    table = round_robins(teams=10, seasons=3).assign(home_goals=1, away_goals=0)
    table["date"] += pd.Timedelta(days=270)
    # The last season stops for five months, and resumes a year after it began.
    table.loc[(table["season"] == 2013) & (table["round"] > 14), "date"] += pd.Timedelta(days=250)
    seasons = read_matches(table, replace(league_roles(), season=None)).table["season"]
    assert seasons.value_counts().to_dict() == {"2011/12": 90, "2012/13": 90, "2013/14": 90}


def test_weighted_scores(small):
    roles = replace(league_roles(), score=Score(("home_goals", "home_shots"), worth=(6, 1)))
    assert list(read_matches(small, roles).table["home_score"]) == list(6 * small["home_goals"] + small["home_shots"])


def test_six_teams_are_six_though_two_are_ever_at_home(small):
    hosts, visitors = ["Team 0", "Team 1"], ["Team 2", "Team 3", "Team 4", "Team 5"]
    table = small[small["home_team"].isin(hosts) & small["away_team"].isin(visitors)]
    assert sorted(modelling.rate_teams(table, roles=league_roles()).table().index) == [*hosts, *visitors]


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda table: table.assign(home_goals=np.nan), "No match has both"),
        (lambda table: table.assign(home_goals=-1), "Row 1 has a score that is negative"),
        (lambda table: table.drop(columns="away_team"), "no column 'away_team'"),
        (lambda table: table.head(0), "No match has both"),
    ],
)
def test_a_table_that_cannot_be_rated_says_why(small, spoil, says):
    with pytest.raises(modelling.InputError, match=says):
        modelling.rate_teams(spoil(small), roles=league_roles())


@pytest.mark.parametrize(
    ("ask", "says"),
    [
        (lambda teams: teams.outlook(season=1999), "no season '1999'"),
        (lambda teams: teams.outlook(as_of="soon"), "not a date"),
        (lambda teams: teams.outlook(runs=10**7), "runs from 1 to"),
        (lambda teams: teams.form("Nobody"), "no team 'Nobody'"),
        (lambda teams: teams.fixture("Team 0", "Team 0"), "cannot play itself"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(rated, ask, says):
    with pytest.raises(modelling.InputError, match=says):
        ask(rated)


def test_too_many_teams_are_refused():
    names = np.arange(700).astype(str)
    table = pd.DataFrame({"home_team": names, "away_team": np.roll(names, 1), "home_goals": 1, "away_goals": 0})
    with pytest.raises(modelling.InputError, match="700 teams"):
        modelling.rate_teams(table).expected()
