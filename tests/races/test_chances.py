"""The whole-race model's chances: what they add up to, what they may not know, and how true they prove."""

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks import race_chances
from benchmarks.claims_races import habits_among_identical
from benchmarks.race_designs import ROWING_TIMES, fields
from modelling import InputError
from modelling.races.stakes import Stake


@pytest.mark.parametrize("kind", ["regatta", "staged", "karts"])
def test_chances_fill_the_places_and_grow_with_them(request, kind):
    analysed = request.getfixturevalue(kind)
    tables = [analysed.chances(top=top) for top in (1, 2, 3)]
    assert list(tables[0]) == ["race", "competitor", "point", "covered", "chance"]
    for top, table in enumerate(tables, start=1):
        assert table.groupby(["race", "point"])["chance"].sum().to_numpy() == pytest.approx(top, abs=1e-3)
        assert table.query("covered < 1")["chance"].max() < 1
        assert (table.groupby("race")["covered"].agg(["min", "max"]) == [0, 1]).all().all()
    assert (np.diff([table["chance"] for table in tables], axis=0) > -1e-6).all()


def test_the_manuals_curves_name_their_rows_in_finishing_order(lanes, regatta):
    curves = regatta.curves(regatta.races[0])
    race = lanes[lanes["race"] == regatta.races[0]].sort_values("time_2000m")
    assert curves.competitors == race["crew"].tolist()
    assert curves.chance[:, -1].tolist() == [1, 0, 0, 0, 0, 0]
    assert curves.seconds[:, 1:] == pytest.approx(race[ROWING_TIMES].to_numpy())
    assert list(regatta.model.stages) == ["Start", "500 m", "1000 m", "1500 m"]


def test_two_rivals_chances_of_beating_each_other_add_up(regatta):
    names = regatta.curves(regatta.featured).competitors
    chance = regatta.curves(regatta.featured, stake=Stake(between=(names[3], names[4]))).chance
    assert chance[3] + chance[4] == pytest.approx(1)
    assert (chance[3, -1], np.isnan(chance[:3]).all()) == (1, True)


@pytest.mark.parametrize("kind", ["regatta", "staged"])
def test_an_unfinished_race_gets_the_same_curve_so_far(request, lanes, kind):
    analysed, race = request.getfixturevalue(kind), lanes.tail(6)
    live = analysed.chances(race.drop(columns=ROWING_TIMES[2:]))
    whole = analysed.chances(race).query("covered <= 0.5").reset_index(drop=True)
    pd.testing.assert_frame_equal(live, whole)
    with pytest.raises(InputError, match="cannot be right"):
        analysed.new_races(race.assign(time_1000m=race.time_1000m * 60))


def test_later_laps_move_no_earlier_chance(karts):
    race = modelling.read_sample("laps").query("race == @karts.races[0]")
    slower = race.assign(lap_time=race["lap_time"] + np.where((race["lap"] > 9) & (race["grid"] == 1), 5, 0))
    real, changed = (karts.chances(table).set_index(["competitor", "covered"])["chance"] for table in (race, slower))
    early = real.index.get_level_values("covered") <= 9 / race["lap"].max()
    assert changed[real.index][early].to_numpy() == pytest.approx(real[early].to_numpy())
    assert (changed - real).abs().max() > 0.01


def test_form_moves_on_with_later_races_and_longer_races_are_read_whole():
    laps = modelling.read_sample("laps")
    long = laps.groupby("race")["lap"].transform("max") > 30
    early = (laps["date"] < "2024-08-01") & ~long
    analysed, later = modelling.analyse_races(laps[early]), laps[laps["date"] >= "2024-08-01"]
    last = later[later["date"] == later["date"].max()]
    assert analysed.chances(later)["point"].nunique() == 33
    together, alone = (analysed.new_races(table).form.tail(10).to_numpy() for table in (later, last))
    assert np.abs(together - alone).max() > 0.1


def test_the_order_of_rows_changes_nothing(lanes, regatta):
    key = ["race", "competitor", "point"]
    shuffled = modelling.analyse_races(lanes.sample(frac=1, random_state=0)).chances().set_index(key)["chance"]
    assert (shuffled - regatta.chances().set_index(key)["chance"]).abs().max() < 1e-6


def test_head_to_heads_get_form():
    rng = np.random.default_rng(0)
    riders = np.argsort(rng.random((300, 6)), axis=1)[:, :2]
    table = pd.DataFrame(np.char.add("R", riders.astype(str)), columns=["rider", "opponent"]).assign(
        date=pd.date_range("2020-01-01", periods=300),
        leads_400m=rng.integers(2, size=300),
        leads_200m=rng.integers(2, size=300),
        won=(riders @ [0.8, -0.8] > rng.logistic(size=300)).astype(int),
    )
    assert modelling.analyse_races(table).model.stages["Start"].coefficients.z["form"] > 4


@pytest.mark.parametrize("design", [{"races": 12, "runs": 8}, {"races": 100, "runs": 2, "retiring": 0.3, "marks": 10}])
def test_chances_over_ninety_per_cent_come_true(design):
    sure = race_chances.sure_things(**design)
    assert len(sure) > 100
    assert sure["result"].mean() == pytest.approx(sure["chance"].mean(), abs=0.05)


def test_few_identical_competitors_are_given_a_habit():
    assert habits_among_identical(np.random.default_rng(0), runs=8) <= 0.07


def test_too_few_races_and_odd_stakes_are_refused(regatta):
    with pytest.raises(InputError, match="Pacing works from one"):
        modelling.analyse_races(fields(np.random.default_rng(0), 2))
    with pytest.raises(InputError, match="not a number of places"):
        regatta.chances(top=0)


def test_later_rowing_races_are_predicted_well(shared):
    seen, unseen = race_chances.rowing_split(pd.read_csv(shared / "data/rowing/world_championships.csv"))
    analysed = modelling.analyse_races(seen)
    losses = race_chances.winners_loss(analysed.chances(unseen)).groupby("point")["loss"].mean()
    assert (losses <= pd.Series(race_chances.ROWING_TARGETS).sort_index()).all()
    medals = race_chances.calibration(analysed.chances(unseen, top=3))
    assert (medals["chance"] - medals["result"]).abs().max() <= 0.03


def test_one_eased_off_race_does_not_ruin_form(rowing):
    curves = rowing.curves("2010 Karapiro LM4x F #141")
    assert curves.chance[curves.index("GER")].min() > 0.02


def test_grand_prix_laps_reach_curves_that_beat_boosted_trees(shared):
    loss = race_chances.grand_prix_loss(modelling.read_table(shared / "data/formula_one/laps.csv.gz"))
    assert loss["race"].nunique() == 22
    assert loss["loss"].mean() < 0.72
