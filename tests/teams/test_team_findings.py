"""Headlines against the raw table, and the draft debrief."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import modelling
from benchmarks.claims_teams import CLAIMS, SHOTS, identical_teams, league_roles, round_robins
from modelling.debrief.analysis import Analysis
from modelling.reports import team_report
from modelling.tables.dataset import Dataset
from modelling.teams import changes, form_findings, table_findings
from modelling.teams.club import Club


def own_results(table, team):
    home, away = table[table["home_team"] == team], table[table["away_team"] == team]
    views = [
        pd.DataFrame({"date": rows["date"], "season": rows["season"], "scored": rows[own], "conceded": rows[other]})
        for rows, own, other in ((home, "home_goals", "away_goals"), (away, "away_goals", "home_goals"))
    ]
    rows = pd.concat(views).sort_values("date")
    return rows.assign(points=3 * (rows["scored"] > rows["conceded"]) + (rows["scored"] == rows["conceded"]))


@pytest.fixture(scope="module")
def data(small):
    return Dataset.of("small", small).with_roles(league_roles())


def draft(data, **choices):
    return team_report.draft(Analysis(data=data), choices)


def test_plain_headlines_are_sums_of_the_raw_rows(small, data):
    cards = draft(data, team="Team 2", results_to="11 April 2012")
    own = own_results(small[small["date"] <= "2012-04-11"], "Team 2")
    now, earlier = own[own["season"] == 2012], own[own["season"] == 2011]
    points, recent = now["points"].sum(), now["points"].tail(6).sum()
    assert cards["form"].headline.endswith(
        f" with {points} points from 10 matches, and took {recent} from the last six"
    )
    assert cards["deserved"].headline.endswith(f"they got {points}")
    assert cards["seasons"].headline == (
        f"Team 2 scored {now['scored'].mean():.2f} and conceded {now['conceded'].mean():.2f} goals a match in 2012, "
        f"against {earlier['scored'].mean():.2f} and {earlier['conceded'].mean():.2f} in earlier seasons"
    )
    assert list(cards) == ["form", "deserved", "seasons", "table", "outlook", "chances", "fixture", "stakes"]


def test_the_chart_names_each_match_and_says_which_rating_it_is(small, data):
    first = small.query("season == 2012 and (home_team == 'Team 0' or away_team == 'Team 0')").iloc[0]
    as_it_stood, hindsight = (draft(data, team="Team 0", hindsight=choice)["form"] for choice in (False, True))
    labels = as_it_stood.figure.layout.xaxis.categoryarray
    assert len(labels) == 14 and labels[0] == f"{first['home_team']} (A) {first['away_goals']}–{first['home_goals']}"
    assert "as it stood" in as_it_stood.detail and "hindsight" in hindsight.detail
    assert list(as_it_stood.figure.data[1].y) != list(hindsight.figure.data[1].y)


def test_before_and_after_quotes_the_raw_points(small, data):
    club = team_report.club_of(data, {"team": "Team 3"})
    label, first = list(form_findings.turning_points(club).items())[7]
    points = own_results(small, "Team 3")["points"].tail(14)
    assert label.startswith("28 March 2012")
    assert form_findings.before_and_after(club, first).headline == (
        f"Team 3 took {points[7:].mean():.2f} points a match from 28 March 2012 on, "
        f"against {points[:7].mean():.2f} before: a gap that luck could explain"
    )
    last = list(form_findings.turning_points(club).values())[-1]
    assert form_findings.before_and_after(club, last).headline.endswith("too few matches to tell")


def test_a_claim_quotes_the_raw_figures_of_its_seasons():
    fixtures = round_robins(teams=12, seasons=6)
    table = identical_teams(np.random.default_rng(0), fixtures, np.where(fixtures["season"].isin([2013, 2014]), 2.2, 1))
    teams = modelling.rate_teams(table, roles=league_roles())
    own = own_results(table, "Team 0")
    rest, peak = own.groupby(own["season"].isin([2013, 2014]))["scored"].mean()
    assert form_findings.seasons_form(Club(teams, teams.standing(), "Team 0")).headline == (
        f"Team 0 scored more goals from 2013 to 2014 than in their other seasons: "
        f"{peak:.2f} a match, against {rest:.2f}"
    )


def test_identical_unchanging_teams_are_seldom_said_to_change():
    random, fixtures, claims, settings = np.random.default_rng(0), round_robins(teams=20, seasons=10), [], None
    for _ in range(10):
        teams = modelling.rate_teams(identical_teams(random, fixtures), roles=league_roles(), settings=settings)
        settings, standing = teams.settings, teams.standing()
        for team in teams.teams:
            evidence = changes.evidence_of(Club(teams, standing, team))
            claims += [changes.between_seasons(evidence).claim, changes.within_season(evidence, "2020").claim]
    assert np.mean([claim.clear for claim in claims]) <= 0.07


@pytest.mark.parametrize("kind", CLAIMS)
def test_a_large_planted_change_is_found(kind):
    random = np.random.default_rng(0)
    assert np.mean([CLAIMS[kind](random, True) for _ in range(10)]) >= 0.8


def test_deserved_points_follow_the_shots_and_not_the_goals(small):
    table = small.copy()
    for side, other in (("home", "away"), ("away", "home")):
        lucky = (table[f"{side}_team"] == "Team 5") & (table["season"] == 2012)
        table.loc[lucky, [f"{side}_goals", f"{other}_goals", f"{side}_on_target", f"{other}_on_target"]] = [1, 0, 1, 8]
    own = modelling.rate_teams(table, roles=league_roles(SHOTS)).table().loc["Team 5"]
    assert own["points"] == 42 and own["deserved"] < 14


def test_a_draft_from_a_fixture_has_it_from_the_clubs_side_with_the_rival(data, rated):
    cards = draft(data, team="Team 0", opponent="Team 4", venue="Away", rivals=["Team 2"])
    theirs = rated.standing().chances(pd.DataFrame({"home": ["Team 4"], "away": ["Team 0"], "at_home": [1]}))
    assert cards["fixture"].headline.endswith(f" {theirs.at[0, 'away_win']:.0%} chance of beating Team 4 away")
    assert cards["fixture"].headline.startswith("Team 0 have")
    assert "Team 2" in [trace.name for trace in cards["form"].figure.data]


def test_a_win_helps_and_the_outcomes_average_to_the_outlook(data):
    choices = {"team": "Team 3", "results_to": "7 March 2012"}
    club = team_report.club_of(data, choices)
    win, draw, loss = (np.array(trace.y) for trace in draft(data, **choices)["stakes"].figure.data)
    assert win[1] > loss[1] and win[2] < loss[2]
    weights = [trace.x[0] for trace in draft(data, **choices)["fixture"].figure.data]
    now = team_report.outlook(club.standing).table().loc["Team 3", [1, 2]].sum()
    assert np.dot(weights, [win[1], draw[1], loss[1]]) == pytest.approx(now, abs=0.01)


def test_a_sport_without_draws_is_ranked_by_wins_and_says_so(small):
    table = small.assign(home_goals=small["home_goals"] + (small["home_goals"] == small["away_goals"]))
    cards = draft(Dataset.of("no draws", table.head(96)).with_roles(league_roles()))
    assert "wins, with" in cards["outlook"].headline and "Points" not in cards["table"].table
    assert "bonus points" in cards["table"].detail and "bonus points" in cards["outlook"].detail


def test_charts_are_valid_and_keep_names_as_text(small):
    odd = "<b>%{x}</b>"
    data = Dataset.of("odd", small.head(96).replace({"Team 0": odd, "Team 1": "<i>rival"})).with_roles(league_roles())
    choices = {"team": odd, "rivals": ["<i>rival"]}
    club = team_report.club_of(data, choices)
    cards = draft(data, **choices, change_from=list(form_findings.turning_points(club))[5])
    for finding in [*cards.values(), table_findings.rating_order(club)]:
        if finding.figure is not None:
            text = json.dumps(json.loads(Figure(finding.figure.to_dict()).to_json()))
            assert odd not in text and "<i>" not in text
    assert "change" in cards


@pytest.mark.parametrize("rows", [1, 5, 56, 57])
def test_a_draft_needs_only_a_few_matches(small, rows):
    cards = draft(Dataset.of("few", small.head(rows)).with_roles(league_roles()))
    assert "table" in cards and not [card for card in cards.values() if "nan" in card.headline + card.detail]


def test_competitions_without_divisions_keep_ratings_through_a_year_off():
    random, size = np.random.default_rng(0), 900
    home = random.integers(0, 40, size)
    away = (home + random.integers(1, 40, size)) % 40
    days = pd.to_timedelta(np.sort(random.integers(0, 4 * 365, size)), unit="D")
    table = pd.DataFrame({"date": pd.Timestamp("2015-01-01") + days, "home_team": home, "away_team": away})
    table = table.assign(cup=random.choice(list("ABCD"), size), home_goals=random.poisson(1 + 3 * (home == 0)))
    table["away_goals"] = random.poisson(1 + 3 * (away == 0))
    table = table[(table["date"].dt.year != 2017) | ((home != 0) & (away != 0))]
    data = Dataset.of("cups", table).with_roles(replace(league_roles(), season=None, competition="cup"))
    assert team_report.team_ratings(data).form("0").query("season == '2018'")["rating"].iloc[0] > 0.7
    assert "seasons" in draft(data, team="0")


def test_the_script_prints_the_workbooks_figures(data):
    analysis = Analysis(data=data, view={"team": "Team 3", "win_points": 2.0})
    printed, tables = [], team_report.result_tables(analysis)
    exec(
        team_report.script(analysis),
        {"modelling": modelling, "table": data.table, "roles": data.roles, "print": printed.append},
    )
    pd.testing.assert_frame_equal(printed[1], tables["League table"])
    assert printed[2].to_numpy() == pytest.approx(tables["Season outlook"].to_numpy())


def test_ranks_are_about_the_season_shown(five_leagues):
    def headline(team):
        return table_findings.league_table(team_report.club_of(five_leagues, {"team": team})).headline

    assert headline("Liverpool").startswith("In 2025/26") and "13th fewest" in headline("Liverpool")
    assert "conceded the fewest" in headline("Como")


def test_barcelonas_story_is_the_peak_from_2008(five_leagues):
    headline = form_findings.seasons_form(team_report.club_of(five_leagues, {"team": "Barcelona"})).headline
    assert headline.startswith("Barcelona scored more goals from 2008/09 to 201")


def test_a_club_long_gone_is_not_forecast_on_todays_form(five_leagues):
    card = draft(five_leagues, team="Swindon", opponent="Arsenal")["fixture"]
    assert (
        card.headline.startswith("In 1993/94, Swindon would have had") and "not in the data for 2025/26" in card.detail
    )
    with pytest.raises(modelling.InputError, match="Swindon last played in 1993/94"):
        team_report.team_ratings(five_leagues).fixture("Swindon", "Arsenal")
