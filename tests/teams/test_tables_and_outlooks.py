"""Tables against sums of the raw rows, and outlooks against the forecasts that they are built on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.claims_teams import identical_teams, league_roles, round_robins
from modelling.teams.standings import Rules
from modelling.teams.zones import usual_sizes, zones_of

HALF_WAY = "2012-03-25"


def rate(table, **roles):
    return modelling.rate_teams(table, until="2012-01-01", roles=replace(league_roles(), **roles))


def results(*rows):
    table = pd.DataFrame(rows, columns=["home_team", "away_team", "home_goals", "away_goals"])
    return table.assign(season=2011, date=pd.date_range("2011-03-01", periods=len(table)))


def test_the_table_is_the_sum_of_the_days_before(small, rated):
    known = small[(small["season"] == 2012) & (small["date"] < "2012-03-21")]
    assert (small["date"] == "2012-03-21").any()
    table = rated.table(as_of="2012-03-21", rules=Rules(win=4, draw=2, loss=1))
    for team, row in table.iterrows():
        home, away = known[known["home_team"] == team], known[known["away_team"] == team]
        scored, conceded = (
            np.append(home[a], away[b]) for a, b in (("home_goals", "away_goals"), ("away_goals", "home_goals"))
        )
        points = 4 * sum(scored > conceded) + 2 * sum(scored == conceded) + sum(scored < conceded)
        assert list(row[["played", "scored", "conceded", "points"]]) == [6, sum(scored), sum(conceded), points]
    assert list(table["place"]) == list(range(1, 9)) and table["points"].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("tie_break", "first"), [("difference", "B"), ("scored", "B"), ("head_to_head", "A"), ("ratio", "A")]
)
def test_tie_breaks_decide_the_table_and_the_outlook(tie_break, first):
    rows = [("A", "B", 2, 0), ("C", "A", 1, 0), ("A", "D", 2, 0), ("B", "C", 7, 2), ("D", "B", 2, 5), ("C", "D", 0, 0)]
    teams, rules = rate(results(*rows)), Rules(tie_breaks=(tie_break,), matches=3)
    assert teams.table(rules=rules).index[0] == first
    assert teams.outlook(rules=rules, runs=10).loc[first, 1] == 1


def test_impossible_rules_are_refused():
    with pytest.raises(modelling.InputError, match="worth more"):
        Rules(win=1, draw=2)
    with pytest.raises(modelling.InputError, match="no tie-break 'luck'"):
        Rules(tie_breaks=("luck",))


def test_expected_points_are_those_of_the_fixtures_forecasts(rated):
    standing = rated.standing(as_of=HALF_WAY)
    chances, outlook = standing.chances(standing.fixtures), rated.outlook(as_of=HALF_WAY, runs=20_000)
    at_home = (3 * chances["home_win"] + chances["draw"]).groupby(chances["home"]).sum()
    away = (3 * chances["away_win"] + chances["draw"]).groupby(chances["away"]).sum()
    expected = standing.table["points"] + at_home + away
    assert outlook["points"].to_numpy() == pytest.approx(expected[outlook.index].to_numpy(), abs=0.1)
    assert list(outlook.columns) == ["points", "lower", "upper", *range(1, 9)]
    for axis in (0, 1):
        assert outlook.iloc[:, 3:].sum(axis=axis).to_numpy() == pytest.approx(1)


def test_the_next_fixtures_chances_are_their_forecasts(small, rated):
    standing = rated.standing(as_of="2012-03-21")
    chances = standing.chances(standing.fixtures.head(4))[["home_win", "draw", "away_win"]]
    assert chances.to_numpy() == pytest.approx(rated.forecasts[small["date"] == "2012-03-21"].to_numpy())


def test_doubt_about_strength_widens_the_outlook(rated):
    standing = rated.standing(as_of="2012-01-01")
    chances = standing.chances(standing.fixtures)
    win = np.append(chances.query("home == 'Team 3'")["home_win"], chances.query("away == 'Team 3'")["away_win"])
    draw = np.append(chances.query("home == 'Team 3'")["draw"], chances.query("away == 'Team 3'")["draw"])
    luck_alone = (9 * win + draw - (3 * win + draw) ** 2).sum()
    assert standing.outlook().points[:, 3].var() > 1.15 * luck_alone


def test_an_outlook_knows_nothing_later_and_is_seeded(small):
    other = small.copy()
    other.loc[other["date"] >= HALF_WAY, "home_goals"] = 7
    one, two = (rate(table).outlook(as_of=HALF_WAY, runs=500) for table in (small, other))
    pd.testing.assert_frame_equal(one, two)
    assert not one.equals(rate(small).outlook(as_of=HALF_WAY, runs=500, seed=1))


def test_a_finished_season_is_certain(rated):
    outlook, table = rated.outlook(runs=10), rated.table()
    assert list(outlook.index) == list(table.index) and list(outlook["lower"]) == list(table["points"])
    assert (outlook.iloc[:, 3:].to_numpy() == np.eye(8)).all()


def pairs(fixtures, *columns):
    return sorted(zip(*(fixtures[column] for column in columns), strict=True))


@pytest.mark.parametrize(("listed", "says"), [(28, "list the 28 fixtures"), (4, "adds 24 more"), (0, "round robin")])
def test_remaining_fixtures_come_from_blank_rows_and_then_the_round_robin(small, listed, says):
    table = small.head(84 + listed).astype({"home_goals": float})
    table.loc[84:, "home_goals"] = np.nan
    standing = rate(table).standing()
    assert pairs(standing.fixtures, "home", "away") == pairs(small[84:], "home_team", "away_team")
    assert says in standing.fixtures_source


def test_a_season_that_is_no_round_robin_is_as_long_as_the_last(small):
    teams = rate(small[small["round"] <= np.where(small["season"] == 2011, 10, 4)])
    for rules, left in ((None, 6), (Rules(matches=7), 3)):
        fixtures = teams.standing(rules=rules).fixtures
        assert set(pd.concat([fixtures["home"], fixtures["away"]]).value_counts()) == {left}


def test_a_postponed_match_is_played_once(small):
    blank = small.loc[[60]].assign(home_goals=np.nan, date=pd.Timestamp("2012-02-10"))
    assert rate(pd.concat([small, blank])).standing().fixtures.empty
    assert len(rate(pd.concat([small.drop(60), blank])).standing().fixtures) == 1


def with_extra(table, *rows):
    extra = results(*rows).assign(date=lambda rows: rows["date"] + pd.Timedelta(days=250))
    return pd.concat([table, extra], ignore_index=True)


@pytest.fixture(scope="module")
def sixteen():
    return identical_teams(np.random.default_rng(5), round_robins(teams=16, seasons=1))


@pytest.mark.parametrize(
    "play_offs",
    [
        [("Guest", "Team 3", 0, 5), ("Team 3", "Guest", 5, 0)],
        [("Team 1", "Team 2", 1, 0), ("Team 3", "Team 4", 1, 0), ("Team 1", "Team 3", 1, 0)],
        [("Team 1", "Team 2", 1, 0)],
    ],
    ids=["relegation", "finals", "decider"],
)
def test_a_season_with_play_offs_has_sixteen_teams_and_is_over(sixteen, play_offs):
    teams = rate(with_extra(sixteen, *play_offs))
    assert len(teams.table()) == 16 and set(teams.table()["played"]) == {30}
    assert teams.standing().fixtures.empty and teams.forecasts.notna().all(axis=None)


def test_a_named_final_is_left_out_but_an_early_match_of_a_round_is_not(sixteen):
    part = sixteen.head(81).assign(stage=lambda rows: "Round " + rows["round"].astype(str))
    assert rate(part, stage="stage").table()["played"].sum() == 2 * 81
    part.loc[80, "stage"] = "Grand Final"
    assert rate(part, stage="stage").table()["played"].sum() == 2 * 80


def test_the_bottom_is_called_relegation_only_where_teams_have_gone_down(small, rated):
    def names(teams):
        return [zone.name for zone in zones_of(teams.standing(), *usual_sizes(teams.standing()))]

    assert names(rated) == ["Title", "Top two", "Last"]
    last = rated.table(season=2011).index[-1]
    later = small[small["season"] == 2012].replace(last, "Newcomers")
    assert names(rate(pd.concat([small[small["season"] == 2011], later]))) == ["Title", "Top two", "Relegation"]
