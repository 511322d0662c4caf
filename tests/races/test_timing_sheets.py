"""Sheets as analysts keep them, and the slips that they make."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modelling
from benchmarks.race_designs import ROWING_TIMES as TIMES
from modelling import InputError
from modelling.races import editing, preview
from modelling.races.covariates import derive
from modelling.races.proposal import propose
from modelling.races.race_reading import read_entries
from modelling.races.regatta_form import LONG_RUN, RECENT
from modelling.races.specification import Mark, Sheet, Stage, Velodrome
from modelling.races.velodrome import path_lengths


def as_laps(table):
    return table.assign(**dict(zip(TIMES, np.diff(table[TIMES], prepend=0).T, strict=True)))


def as_long(table):
    long = table.melt(["race", "date", "round", "crew"], TIMES, "mark", "time")
    return long.assign(mark=long["mark"].str.removeprefix("time_"))


def spelt(pattern):
    return lambda table: table.assign(**{c: [pattern(*divmod(t, 60)) for t in table[c]] for c in TIMES})


FORMS = {
    "laps": as_laps,
    "long": as_long,
    "long laps": lambda table: as_long(as_laps(table)),
    "1:41.23": spelt(lambda m, s: f"{m:.0f}:{s:05.2f}"),
    "0:01:41,23": spelt(lambda m, s: f"0:{m:02.0f}:{s:05.2f}".replace(".", ",")),
    "spreadsheet days": lambda table: table.assign(**{c: table[c] / 86_400 for c in TIMES}),
    "durations": lambda table: table.assign(**{c: pd.to_timedelta(table[c], unit="s") for c in TIMES}),
    "other names": lambda table: table.set_axis(
        ["Race ID", "Date", "Round", "Athlete", "500m", "1 km", "1,500 m", "Finish"], axis=1
    ),
    "numbered splits": lambda table: table.rename(columns={c: f"split{i + 1}" for i, c in enumerate(TIMES)}),
    "race names reused": lambda table: table.assign(race=table.race.str.split(", ").str[1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_sheet_gives_the_same_times_and_fit(lanes, regatta, analyse, form):
    clean, other = regatta, analyse(FORMS[form](lanes))
    assert other.entries.times == pytest.approx(lanes[TIMES].to_numpy())
    assert other.everything.chance == pytest.approx(clean.everything.chance, abs=1e-6)
    minutes, seconds = divmod(lanes.time_500m.iloc[-1], 60)
    assert (
        f"{minutes:.0f}:{seconds:05.2f}"
        in preview.finishing_order(other.entries.of_race(other.races[0]))[
            "500 m" if "500 m" in other.everything.points else "Mark 1"
        ].tolist()
    )


@pytest.mark.parametrize(
    ("change", "said", "words"),
    [
        (as_laps, {}, "look like lap times"),
        (lambda t: t, {"lap_times": True}, "look like running times"),
        (lambda t: t.assign(time_500m=60 * t.time_500m), {}, "500 m are about 60 times off"),
        (lambda t: t.assign(**{c: 60 * t[c] for c in TIMES}), {}, "60 times off"),
        (lambda t: t.assign(time_1000m=np.nan), {}, "holds no times"),
        (lambda t: pd.concat([t, t.head(1)]), {}, "appears twice"),
        (lambda t: t.assign(date="soon"), {}, "not a date"),
        (lambda t: t, {"finish_timed": False}, "who won"),
    ],
)
def test_slips_are_caught(lanes, change, said, words):
    with pytest.raises(InputError, match=words):
        read_entries(change(lanes), replace(propose(lanes).sheet, **said))


def test_unusual_races_are_counted_and_handled(lanes, analyse):
    table = lanes.copy()
    table.loc[:1, "time_2000m"] = table.time_2000m[:6].min() - 0.01
    table.loc[6:11, TIMES[2:]] = np.nan
    table.loc[12, TIMES[1:]] = np.nan
    table.loc[18:19, "crew"] = None
    table.loc[24, "time_1000m"] = np.nan
    table.loc[30, "time_500m"] *= 60
    table.loc[36, "race"] = None
    analysed = analyse(table, method="sequential")
    assert preview.unusual(analysed.entries).set_index("What")["How many"].to_dict() == {
        "Races with no result": 1,
        "Dead heats": 1,
        "Non-finishers": 1,
        "Unnamed competitors": 2,
        "Competitors with a missed split": 2,
        "Times out of order, or 60 times off": 1,
        "Rows that name no race": 1,
    }
    assert analysed.model.n_races == 57
    chance = analysed.everything.chance
    assert chance[:2, -1].tolist() == [0.5, 0.5]
    assert np.isfinite(chance[6]).tolist() == [True, True, True, False, False]
    assert (chance[12] > 0).tolist() == [True, True, False, False, False]
    assert chance[12:18].sum(axis=0) == pytest.approx(1)


def test_derived_covariates_by_hand():
    table = pd.DataFrame(
        {"race": 1, "rider": ["A", "B"], "flying": [10.0, 10.5], "t1": [10, 10.5], "t2": [18, 17.5], "t3": [24.0, 23]}
    ).assign(p1=[3, 2], p2=[3, 1], p3=1)
    marks = tuple(Mark(f"{i}00 m", 100.0 * i, f"t{i}", f"p{i}") for i in (1, 2, 3))
    sheet = Sheet("race", "rider", marks=marks, qualifying="flying", qualifying_is_time=True)
    derived = derive(read_entries(table, sheet), ["Start", "200 m"])
    expected = {
        "qualifying speed ratio": [1, 10 / 10.5],
        "fastest qualifier": [1, 0],
        "gap at 200 m": [0.5, 0],
        "split to 200 m": [0.25, -0.25],
        "metres behind at 200 m": [6.25, 0],
        "speed to 200 m": [200 / 18, 200 / 17.5],
        "leads at 200 m": [0, 1],
        "acceleration to 200 m": [2.5 / 9, (100 / 7 - 100 / 10.5) / 8.75],
        "overtakes to 200 m": [0, 0],
        "undertakes to 200 m": [0, 1],
        "position at 200 m": [3, 1],
        "climb to 200 m": [0, -1],
        "changes line to 200 m": [0, 1],
    }
    assert {name: own.values.tolist() for name, own in derived.items()} == {
        k: pytest.approx(v) for k, v in expected.items()
    }


def test_a_lap_up_the_banking_is_longer_by_the_wider_circle():
    distances, extra = np.array([10.0, 100, 250]), 2 * np.pi * 3 * np.cos(np.radians(42))
    lengths = path_lengths(Velodrome(), distances, np.array([[0.0] * 3, [3.0] * 3]))
    assert lengths.sum(axis=1) == pytest.approx([250, 250 + extra])
    assert lengths[1, :2] == pytest.approx([10, 90 + extra / 2])


def test_form_knows_nothing_of_the_day_or_later(lanes, analyse):
    day = lanes.date.iloc[200]
    later = (lanes.date >= day).to_numpy()
    upset = lanes.copy()
    upset.loc[later, TIMES] = lanes.loc[later, TIMES].to_numpy()[::-1]
    stages = (Stage("Start", (RECENT, LONG_RUN)),)
    real, other = (analyse(table, stages=stages, method="sequential") for table in (lanes, upset))
    assert other.entries.form[lanes.date <= day].equals(real.entries.form[lanes.date <= day])
    assert (other.entries.form != real.entries.form).any().all()
    assert real.model.stages["Start"].coefficients.z[LONG_RUN] > 2


@pytest.mark.parametrize(
    ("column", "words", "may_vouch"),
    [
        ("time_2000m", "not known until 2000 m", False),
        ("gap at 1000 m", "not known until 1000 m", False),
        ("gap at 500 m:time_1000m", "not known until 1000 m", False),
        ("innocent", "names the winner", True),
        ("effort", "same order as the times at 2000 m", True),
        ("medal", "suggests a result", True),
        ("rate_1500m", "points to 1500 m", True),
    ],
)
def test_later_knowledge_cannot_slip_into_a_stage(lanes, analyse, column, words, may_vouch):
    noise = np.random.default_rng(0).normal(size=len(lanes))
    table = lanes.assign(
        innocent=1 / lanes.time_2000m, effort=lanes.time_2000m - lanes.time_1500m, medal=noise, rate_1500m=noise
    )
    stages = (Stage("500 m", (column,)), Stage("1000 m", ("gap at 1000 m",)))
    with pytest.raises(InputError, match=words):
        analyse(table, stages=stages, method="sequential", vouched=() if may_vouch else (column,))
    if may_vouch:
        assert column in analyse(table, stages=stages, vouched=(column,)).model.stages["500 m"].terms


def test_a_table_of_covariates_is_staged_by_its_names():
    stages = propose(modelling.read_sample("sprint").assign(margin=1.0)).stages
    assert [stage.name for stage in stages] == ["Start", *(f"{d} m to go" for d in (500, 450, 350, 250))]
    assert [len(stage.covariates) for stage in stages] == [2, 2, 3, 2, 3]
    assert not propose(modelling.read_sample("football")).stages


def test_edits_keep_the_users_own_stages(lanes):
    chosen = editing.with_covariates(propose(lanes), "1000 m", ["leads at 1000 m"])
    chosen = editing.with_sheet(lanes, chosen, form=False)
    assert chosen.stages[:2] == (Stage("500 m", ("gap at 500 m",)), Stage("1000 m", ("leads at 1000 m",)))
    assert editing.marks_from(editing.marks_table(chosen.sheet)) == chosen.sheet.marks
    assert [s.name for s in editing.with_stage_names(lanes, chosen, ["1500 m", "500 m"]).stages] == ["500 m", "1500 m"]


def test_a_sprint_sheet_counted_down_to_go_with_positions(analyse):
    rng, marks = np.random.default_rng(0), [500, 450, 350, 250]
    times = (rng.normal(0, 0.1, (80, 4)) + np.array([6, 5, 8, 6])).cumsum(axis=1)
    table = pd.DataFrame(times, columns=[f"time {d}m to go" for d in marks]).assign(
        **{f"position {d}m to go": rng.integers(1, 7, 80) for d in marks},
        race=np.arange(80) // 2,
        rider=["A", "B"] * 40,
        flying_time=rng.normal(10.4, 0.2, 80),
        won=np.repeat(rng.integers(2, size=40), 2) ^ np.arange(80) % 2,
    )
    chosen = editing.with_sheet(table, propose(table), velodrome=Velodrome(to_go=250))
    assert [stage.name for stage in chosen.stages] == ["Start", *(f"{d} m to go" for d in marks)]
    assert chosen.sheet.qualifying_is_time
    speed = derive(read_entries(table, chosen.sheet), ["450 m to go", "350 m to go"])["speed to 350 m to go"].values
    assert (speed > 100 / (times[:, 2] - times[:, 1])).all()
    assert analyse(table).everything.chance[:, -1].tolist() == table.won.tolist()
