"""What is said about a match and a team, recomputed from the raw tables."""

import re

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure

import modelling
from benchmarks import claims_games
from benchmarks.game_designs import league
from modelling.games import across_matches, one_match, picking
from modelling.games.sides import Side


def side_of(games, match_id, team):
    return Side(games, match=games.ids.index[games.ids == match_id][0], team=team)


def shown_parts(side):
    """The figures that the chart prints: the start, the parts, and the end."""
    chart = one_match.parts(side).figure.to_dict()
    bars = chart["data"][-1]
    assert min(bars["base"]) >= 0 and max(np.add(bars["base"], bars["x"])) <= 100
    rest = [note["text"].split()[0] for note in chart["layout"].get("annotations", [])]
    return [int(text.rstrip("%").replace("−", "-")) for text in [*bars["text"][:-1], *rest, bars["text"][-1]]]


@pytest.mark.parametrize("timed", [True, False])
def test_the_parts_add_up_as_shown_and_every_chart_is_valid(timed):
    table = modelling.read_sample("football").query("league == 'Coast League' and season == '2024/25'")
    kinds = {"try": 5, "penalty": 3}
    games = modelling.analyse_games(*league(np.random.default_rng(0), scores=9, kinds=kinds) if timed else [table])
    goalless = np.flatnonzero(table["hthg"] + table["htag"] == 0)
    for match in [0, 1, *games.ids.index[goalless[:4]]]:
        side = Side(games, match=match, team=games.matches.table.at[match, "away"])
        start, *parts, end = shown_parts(side)
        won = games.matches.table.at[match, "away_score"] > games.matches.table.at[match, "home_score"]
        assert start + sum(parts) == end == (100 if won else 0)
    sides = picking.played(games, team=side.team)
    findings = [one_match.curve(side), one_match.parts(side), one_match.what_if(side, 1, (2, 0, 0, 1))]
    for finding in [*findings, across_matches.positions(games, sides), across_matches.periods(games, sides)]:
        Figure(finding.figure.to_dict())


def test_a_late_winner_is_the_turning_point_from_either_side(english):
    matches, _, games = english
    match = matches.query("date == '2024-04-04' and home_team == 'Fc Chelsea'")["match"].iloc[0]
    won, lost = (side_of(games, match, team) for team in ("Fc Chelsea", "Manchester United"))
    assert one_match.curve(won).headline.startswith(
        "Fc Chelsea beat Manchester United 4–3. It turned on their goal at 90+11′"
    )
    assert one_match.curve(lost).headline.startswith(
        "Manchester United lost 3–4 to Fc Chelsea. It turned on Fc Chelsea's"
    )
    assert re.search(r"up \d+ percentage points$", one_match.parts(won).headline)
    assert won.steps["win"].to_numpy() == pytest.approx(lost.steps["loss"])
    (drawn,) = [trace for trace in one_match.curve(won).figure.to_dict()["data"] if trace.get("meta") == "win"]
    assert (np.diff(drawn["x"]) >= 0).all() and drawn["y"][-1] == 1 and min(drawn["y"]) < 0.02


def test_a_goalless_draw_and_a_faulty_record_have_no_turning_point(simulated):
    matches, events = simulated
    matches = matches.copy()
    matches.loc[[9, 10], ["home_score", "away_score"]] = [[0, 0], [9, 0]]
    games = modelling.analyse_games(matches, events[events["match"] != 10])
    drawn, faulty = (side_of(games, match, matches.at[match - 1, "home_team"]) for match in (10, 11))
    assert one_match.curve(drawn).headline.endswith("No score or card turned it")
    assert one_match.curve(faulty).headline.endswith("no turning point is named")
    assert sum(shown_parts(faulty)[:-1]) == 100


def test_a_side_that_lost_but_won_the_last_quarter_by_thirty_is_told_so(quarters):
    table, games = quarters

    def lead(when):
        own, other = (6 * table[f"team_{n}_{when}_goals"] + table[f"team_{n}_{when}_behinds"] for n in (1, 2))
        return own - other

    last = lead("final") - lead("q3")
    row = table.index[(last >= 30) & (lead("final") < 0)][0]
    side = side_of(games, row, table.at[row, "team_1_team_name"])
    assert (
        one_match.parts(side).headline
        == f"{side.team} did best in the last quarter, which they won by {last[row]} points"
    )


def test_what_if_is_the_chance_that_the_other_score_would_have_had(simulated, games):
    matches, events = simulated
    side = side_of(games, 60, matches.at[59, "home_team"])
    step = int(side.steps.index[side.steps["what"] == "red card"][0])
    state = one_match.usual_what_if(side, step)
    without = modelling.analyse_games(matches, events, worth={"red card": 0}).chances(at=[30])["home_win"].iloc[-1]
    assert side.had_it_been(step, state)["win"] == pytest.approx(without, abs=0.01)
    assert side.had_it_been(step, state)["win"] > side.steps.at[step, "win"] + 0.05
    assert "with no red card at 30′" in one_match.what_if(side, step, state).headline


def test_a_match_in_progress_is_the_same_from_either_end(games):
    home = one_match.in_progress(games, "Team 1", "Team 2", venue=1, at=60, state=(1, 0, 1, 0)).figure.data
    away = one_match.in_progress(games, "Team 2", "Team 1", venue=-1, at=60, state=(0, 1, 0, 1)).figure.data
    assert home[0]["x"][:2] == pytest.approx(away[2]["x"][:2])


def arsenal(english):
    """Arsenal's two seasons from 2021/22: as picked, and each match's running leads from the raw events."""
    matches, events, games = english
    sides = picking.played(games, team="Fc Arsenal").query("season in ('2021/22', '2022/23')")
    own = matches[matches["match"].isin(games.ids[sides["match"]])]
    goals = events[(events["event"] == "goal") & events["match"].isin(own["match"])]
    return games, sides, goals.assign(change=np.where(goals["team"] == "Fc Arsenal", 1, -1))


def test_arsenals_record_and_points_from_positions_are_those_of_the_raw_events(english):
    games, sides, goals = arsenal(english)
    leads = goals.groupby("match")["change"].cumsum().groupby(goals["match"]).agg(["min", "max", "last"])
    points = np.sign(leads["last"]).map({1: 3, 0: 1, -1: 0})
    behind, ahead = leads["min"] < 0, leads["max"] > 0
    finding = across_matches.positions(games, sides)
    assert finding.headline.startswith(
        "Over 2021/22 to 2022/23, "
        f"Fc Arsenal gained {points[behind].sum()} points from {behind.sum()} losing positions "
        f"and dropped {(3 - points[ahead]).sum()} from {ahead.sum()} winning ones"
    )
    assert "76 matches, 48 won, 9 drawn and 19 lost" in finding.detail
    comebacks = across_matches.comeback_table(games, sides)
    assert len(comebacks) == (behind & (points == 3)).sum() and comebacks["Lowest chance (%)"].is_monotonic_increasing


def test_arsenals_goals_by_spell_are_those_of_the_raw_events(english):
    games, sides, goals = arsenal(english)
    spell = (goals["minute"].str.split("+").str[0].astype(int) - 1) // 15
    scored, conceded = across_matches.periods(games, sides).figure.data
    counts = pd.crosstab(spell, goals["change"])
    assert list(scored["x"]) == counts[1].tolist() and list(conceded["x"]) == counts[-1].tolist()


def test_a_profile_from_football_data_files_counts_draws(shared):
    table = modelling.read_table(
        shared / "data/football/as_downloaded/E0.csv", shared / "data/football/as_downloaded/E0 (1).csv"
    )
    games = modelling.analyse_games(table)
    assert (
        "48 won, 17 drawn and 11 lost" in across_matches.positions(games, picking.played(games, team="Arsenal")).detail
    )


@pytest.mark.parametrize("claim", claims_games.CLAIMS.values())
def test_a_planted_habit_is_claimed(claim):
    assert claim(np.random.default_rng(0), True) == 1


def test_a_clubs_own_file_opens_on_that_club(simulated):
    matches, events = simulated
    own = matches[(matches["home_team"] == "Team 3") | (matches["away_team"] == "Team 3")]
    games = modelling.analyse_games(own, events[events["match"].isin(own["match"])])
    assert picking.most_dramatic(games, picking.played(games)).team == "Team 3"


def test_a_goal_in_overtime_is_not_put_down_to_the_last_period():
    goals = np.random.default_rng(0).poisson(1, (60, 3, 2))
    goals[0] = [[0, 1], [0, 1], [2, 0]]
    results = []
    for match in goals:
        (home, away), periods = match.sum(axis=0), ", ".join(f"{first}-{second}" for first, second in match)
        results.append(f"{home + 1}-{away} OT ({periods}, 1-0)" if home == away else f"{home}-{away} ({periods})")
    sides = {"Home": np.resize(["Ash", "Elm", "Oak"], 60), "Away": np.resize(["Elm", "Oak", "Ash"], 60)}
    table = pd.DataFrame({"Date": pd.date_range("2024-09-01", periods=60), **sides, "Result": results})
    games = modelling.analyse_games(table)
    headline = one_match.curve(side_of(games, 0, "Ash")).headline
    assert headline.startswith("Ash beat Elm 3–2 after overtime. It turned in the last period and overtime (3–0)")
    assert "includes any overtime" in across_matches.periods(games, picking.played(games, team="Ash")).detail
