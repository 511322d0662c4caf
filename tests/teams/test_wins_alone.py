"""Simulated matches of which a table gives only the winner, or only one side in a row, and cups that are no league."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import modelling
from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.reports import team_report
from modelling.tables.dataset import Dataset
from modelling.tables.steps import Opponents

NAMES = np.array([f"Side {letter}" for letter in "ABCDEFGHIJKLMNOP"])
STRENGTH = np.linspace(-1.5, 1.5, len(NAMES))


@pytest.fixture(scope="module")
def league():
    """Three seasons. `chance` is the home side's true one."""
    random = np.random.default_rng(0)
    pairs = np.concatenate([random.permutation(list(permutations(range(16), 2))) for _ in range(3)])
    number = np.arange(len(pairs))
    chance = expit(STRENGTH[pairs[:, 0]] - STRENGTH[pairs[:, 1]] + 0.2)
    days = pd.Timestamp("2021-03-01") + pd.to_timedelta(365 * (number // 240) + number % 240 // 2, unit="D")
    home, away = NAMES[pairs].T
    return pd.DataFrame({"Date": days, "home": home, "away": away, "won": random.random(720) < chance, "p": chance})


def layouts(league):
    winner, loser = (
        league["home"].where(league["won"], league["away"]),
        league["away"].where(league["won"], league["home"]),
    )
    sides = league[["Date"]].assign(**{"Team 1": league["home"], "Team 2": league["away"]})
    ratings = {"WhiteElo": 2000 + league.index % 7, "BlackElo": 2000 + league.index % 5}
    return {
        "a name": sides.assign(Winner=winner),
        "letters": sides.assign(Result=np.where(league["won"], "H", "A")),
        "chess": league[["Date"]].assign(
            White=league["home"], Black=league["away"], Result=np.where(league["won"], "1-0", "0–1"), **ratings
        ),
        "winner first": league[["Date"]].assign(
            winner_name=winner, loser_name=loser, minutes=90 + league.index % 9, w_ace=league.index % 4
        ),
        "ranking points": league[["Date"]].assign(
            Winner=winner, Loser=loser, WPts=900 + league.index % 7, LPts=900 + league.index % 5
        ),
    }


@pytest.mark.parametrize("layout", ["a name", "letters", "chess", "winner first", "ranking points"])
def test_the_table_counts_the_wins_however_they_are_written(league, layout):
    table = modelling.rate_teams(layouts(league)[layout]).table()
    last = league.tail(240)
    assert table["won"].to_dict() == last["home"].where(last["won"], last["away"]).value_counts().to_dict()


def test_chances_from_wins_alone_are_near_the_true_ones(league):
    forecasts = modelling.rate_teams(layouts(league)["a name"], until="2023-01-01").forecasts.tail(240)
    truth = league["p"].tail(240)
    assert (forecasts["draw"] == 0).all() and (forecasts["home_win"] - truth).abs().mean() < 0.09
    assert np.polyfit(forecasts["home_win"], truth, 1)[0] == pytest.approx(1, abs=0.15)


def test_a_draw_is_half_a_win_and_an_abandoned_match_is_neither(league):
    table = layouts(league)["a name"].head(240).copy()
    table.loc[:1, "Winner"] = ["tied", "no result"]
    standings = modelling.rate_teams(table).table()
    assert (standings["played"].sum(), standings["drawn"].sum(), standings["points"].sum()) == (478, 2, 239)


def test_nothing_is_said_of_scores_that_the_table_lacks(league):
    table = layouts(league)["a name"]
    cards = team_report.draft(Analysis(Dataset.of("simulated", table)), {"team": "Side P"})
    said = " ".join(f"{card.headline} {card.detail} {card.method}" for card in cards.values())
    assert "table" in cards and not any(word in said for word in ("scor", "conced", "goal", "defence"))
    with pytest.raises(InputError, match="no scores to follow"):
        modelling.analyse_games(table)


def test_a_player_is_spoken_of_as_one_person(league):
    analysis = Analysis(Dataset.of("simulated", layouts(league)["chess"].head(120)))
    cards = team_report.draft(analysis, {"team": "Side P", "opponent": "Side A"})
    assert cards["ratings"].headline.startswith("Side P is") and cards["fixture"].headline.startswith("Side P has")


def test_a_tour_has_an_order_by_rating_and_no_table():
    random, rows = np.random.default_rng(1), []
    for week in range(20):
        field = random.permutation(16)
        while len(field) > 1:
            first, second = field.reshape(2, -1)
            first_won = random.random(len(first)) < expit(STRENGTH[first] - STRENGTH[second])
            field, out = np.where(first_won, first, second), np.where(first_won, second, first)
            day = pd.Timestamp("2024-01-08") + pd.Timedelta(days=7 * week + 4 - int(np.log2(len(field))))
            rows += [(day, winner, loser) for winner, loser in zip(NAMES[field], NAMES[out], strict=True)]
    tour = pd.DataFrame(rows, columns=["Date", "Winner", "Loser"])
    for matches in (tour, tour.head(15)):
        cards = team_report.draft(Analysis(Dataset.of("simulated", matches)), {})
        assert "ratings" in cards and not {"table", "outlook", "chances"} & set(cards)
        assert "finished" not in cards["form"].headline


def test_two_rows_a_match_are_paired_by_its_id(league):
    scores = np.random.default_rng(2).poisson(100, (240, 2))
    matches = league.head(240).assign(GAME_ID=np.arange(240))
    home = matches.assign(
        TEAM_NAME=matches["home"], MATCHUP=matches["home"] + " vs. " + matches["away"], PTS=scores[:, 0]
    )
    away = matches.assign(
        TEAM_NAME=matches["away"], MATCHUP=matches["away"] + " @ " + matches["home"], PTS=scores[:, 1]
    )
    log = pd.concat([away, home], ignore_index=True)[["TEAM_NAME", "GAME_ID", "Date", "MATCHUP", "PTS"]]
    read = modelling.rate_teams(log).matches.table
    assert read[["home", "away"]].equals(matches[["home", "away"]].astype(read["home"].dtype))
    assert np.array_equal(read[["home_score", "away_score"]], scores) and (read["at_home"] == 1).all()


def test_a_row_without_a_partner_gets_no_opponent():
    table = pd.DataFrame({"id": [1, 2, 1, 3, 3, 3], "name": list("abcdef"), "shots": [5, 6, 7, 8, 9, 10], "crowd": 40})
    data = Dataset.of("simulated", table).with_step(Opponents(match=("id",), team="name"))
    assert list(data.table.columns[4:]) == ["Opponent", "Opponent shots"]
    assert data.table["Opponent shots"].fillna(0).tolist() == [7, 0, 5, 0, 0, 0]
    assert "No opponent for 4 rows" in " ".join(data.receipt.warnings)


def test_friendlies_beside_a_league_make_no_table(league):
    matches = league.head(240).assign(competition="League")
    friendlies = matches.head(8).assign(competition="Friendly", home=NAMES[:8], away=NAMES[8:])
    both = pd.concat([matches, friendlies], ignore_index=True)
    ratings = modelling.rate_teams(layouts(both)["letters"].assign(competition=both["competition"]))
    assert [ratings.schedule(name, "2021").is_league for name in ("League", "Friendly")] == [True, False]
