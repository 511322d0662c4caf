"""Simulated results in a sport's own shorthand give the figures that they stand for."""

import io

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling.tables.reading import DataWarning
from modelling.wording.figures import clock


def read(table):
    return modelling.read_table(io.StringIO(table.to_csv(index=False)))


@pytest.fixture
def races():
    """Heats and finals at five meetings, in finishing order, with a split at which another may lead."""
    random, race = np.random.default_rng(0), np.arange(10).repeat(6)
    table = pd.DataFrame(
        {"meet": [f"Meet {number // 2}" for number in race], "phase": np.where(race % 2, "Final", "Heat")}
    )
    table = table.assign(lane=np.tile(np.arange(6), 10), name=[f"Skier {number % 13}" for number in range(60)])
    table["split"] = random.normal(600, 9, 60).round(1)
    table["finish"] = (table["split"] + random.normal(600, 9, 60)).round(1)
    return table.assign(race=race).sort_values(["race", "finish"], ignore_index=True)


def as_gaps(races):
    written = races.drop(columns="race")
    for name in ("split", "finish"):
        gaps = races[name] - races.groupby("race")[name].transform("min")
        written[name] = [f"+{gap:.1f}" if gap else clock(time, 1) for gap, time in zip(gaps, races[name], strict=True)]
    return written


@pytest.mark.parametrize("shuffled", [False, True])
def test_gaps_are_added_to_the_leaders_time_in_their_own_race(races, shuffled):
    order = races.sample(frac=1, random_state=0).index if shuffled else races.index
    table = read(as_gaps(races).loc[order])
    assert np.allclose(table[["split", "finish"]], races.loc[order, ["split", "finish"]])


def test_gaps_in_finishing_order_need_no_name_for_the_race_and_others_are_not_guessed(races):
    with pytest.warns(DataWarning, match="'split' has 50 gaps with no leader's time"):
        table = read(as_gaps(races)[["name", "split", "finish"]])
    assert np.allclose(table["finish"], races["finish"]) and table["split"].count() == 10


def test_the_same_time_and_a_lap_down():
    table = read(
        pd.DataFrame({"rider": list("abcdef"), "time": ["4:10:00", "s.t.", "+0:12", "s.t.", "+1:05", "+1 lap"]})
    )
    assert table["time"].fillna(0).tolist() == [15000, 15000, 15012, 15012, 15065, 0]


@pytest.mark.parametrize("cells", [["0.00", "+0.31", "+1.20", "+2.00"], ["+1.2", "-0.3", "4.1", "+0.4"]])
def test_a_column_of_only_gaps_or_of_winds_is_left_alone(cells):
    assert read(pd.DataFrame({"name": list("abcd"), "figure": cells}))["figure"].tolist() == list(map(float, cells))


def test_feet_and_inches_are_metres_and_scores_are_not():
    table = read(pd.DataFrame({"mark": ["40-03.25", "6' 2\"", "20-11"], "sets": ["6-2", "6-4", "3-6"]}))
    assert table["mark"].tolist() == [12.275, 1.88, 6.375] and table["sets"].tolist() == ["6-2", "6-4", "3-6"]


def test_a_placing_before_a_split_is_set_aside():
    with pytest.warns(DataWarning, match="now read without it"):
        table = read(pd.DataFrame({"name": list("abc"), "100m": ["(2) 59.80", "(=3) 1:00.25", "(1) 58.00"]}))
    assert table["100m"].tolist() == [59.8, 60.25, 58.0]
