"""The result is never a guess: every layout gives the same order, and what is stated outranks the times."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import modelling
from modelling import InputError
from modelling.races import preview
from modelling.races.proposal import propose
from modelling.races.race_reading import TwoReadings, read_entries
from modelling.wording.figures import clock

SIZE = 5


def read(table, **answers):
    """With the whole table's roles, as the pages give them."""
    return read_entries(table, propose(table, modelling.propose_roles(table), **answers).sheet)


def order(entries):
    return entries.about.set_index(["race", "competitor"])["place"].sort_index().to_dict()


def winners(entries):
    return entries.about[entries.about["won"] == 1].groupby("race")["competitor"].agg(list).to_dict()


def simulated(seed, lengths=(400, 400, 400, 400), races=8, size=SIZE):
    """Who raced, their laps in hundredths of a second, and their true places."""
    rng = np.random.default_rng(seed)
    who = pd.DataFrame(
        {
            "race": [f"Race {n + 1}" for n in range(races) for _ in range(size)],
            "athlete": [f"Athlete {chr(65 + i)}" for _ in range(races) for i in range(size)],
        }
    )
    slowness = rng.normal(0, 0.01, (len(who), 1)) + rng.normal(0, 0.015, (len(who), len(lengths)))
    laps = (0.17 * np.array(lengths) * np.exp(slowness)).round(2)
    total = pd.Series(laps.sum(axis=1).round(2))
    return who, laps, total.groupby(who["race"]).rank(method="min")


def wide(who, times, names):
    return who.join(pd.DataFrame(times, columns=names))


def long(who, times, labels, mark="distance", time="time"):
    table = wide(who, times, labels).melt(list(who.columns), var_name=mark, value_name=time)
    return table.sort_values(["race", "athlete"], kind="stable", ignore_index=True)


def run(laps):
    return laps.cumsum(axis=1).round(2)


def clocks(seconds):
    return np.vectorize(lambda time: clock(time, 2))(seconds)


def interval_start(who, laps, first=36_000):
    start = first + 30.0 * who.groupby("race").cumcount().to_numpy()[:, None]
    return np.hstack([start, start + run(laps)]) % 86_400


def of_day(seconds):
    return np.vectorize(lambda time: f"{time // 3600:02.0f}:{time % 3600 // 60:02.0f}:{time % 60:05.2f}")(
        seconds.round(2)
    )


METRES = [400, 800, 1200, 1600]
LAYOUTS = {
    "running": lambda who, laps: wide(who, run(laps), [f"time_{d}m" for d in METRES]),
    "laps by distance": lambda who, laps: wide(who, laps, [f"{d}m" for d in METRES]),
    "clock faces": lambda who, laps: wide(who, clocks(run(laps)), ["400 m", "800 m", "1,200 m", "Finish"]),
    "numbered laps": lambda who, laps: wide(who, laps, [f"Lap {n}" for n in range(1, 5)]),
    "numbered running": lambda who, laps: wide(who, run(laps), [f"split{n}" for n in range(1, 5)]),
    "ordinal laps": lambda who, laps: wide(who, laps, ["1st lap", "2nd lap", "3rd lap", "4th lap"]),
    "laps and a total": lambda who, laps: wide(who, laps, [f"lap_{n}" for n in range(1, 5)]).assign(
        total=run(laps)[:, -1]
    ),
    "total first": lambda who, laps: wide(
        who.assign(Time=run(laps)[:, -1]), run(laps)[:, :3], ["400m", "800m", "1200m"]
    ),
    "all laps but the last, and a total": lambda who, laps: wide(who, laps[:, :3], ["lap1", "lap2", "lap3"]).assign(
        finish=run(laps)[:, -1]
    ),
    "last lap called finish": lambda who, laps: wide(who, laps, ["400m", "800m", "1200m", "finish"]),
    "laps beside running times": lambda who, laps: wide(
        wide(who, laps, [f"lap_{d}m" for d in METRES]), run(laps), [f"time_{d}m" for d in METRES]
    ),
    "ranks between": lambda who, laps: wide(
        who, np.hstack([run(laps), np.ones_like(laps)]), [*(f"{d}m" for d in METRES), *(f"rank {d}m" for d in METRES)]
    ),
    "kilometres first": lambda who, laps: wide(who, run(laps), ["km_0.4", "km_0.8", "km_1.2", "km_1.6"]),
    "halfway": lambda who, laps: wide(who, clocks(run(laps)), ["400m", "Half", "1200m", "Finish"]),
    "named places": lambda who, laps: wide(who, clocks(run(laps)), ["Bridge", "Mill", "Steps", "Finish"]),
    "to go": lambda who, laps: wide(who, run(laps), ["1200m to go", "800m to go", "400m to go", "finish"]),
    "spreadsheet days": lambda who, laps: wide(who, run(laps) / 86_400, [f"time_{d}m" for d in METRES]),
    "time of day": lambda who, laps: wide(
        who, of_day(interval_start(who, laps)), ["start", "cp1", "cp2", "cp3", "finish"]
    ),
    "over midnight": lambda who, laps: wide(
        who, of_day(interval_start(who, laps, 86_250)), ["start", "cp1", "cp2", "cp3", "finish"]
    ),
    "offset starts": lambda who, laps: wide(who, interval_start(who, laps, 0), ["start", "t1", "t2", "t3", "finish"]),
    "start time, times raced": lambda who, laps: wide(
        who.assign(start_time=of_day(interval_start(who, laps)[:, 0])), run(laps), [f"{d}m" for d in METRES]
    ),
    "common start, time of day": lambda who, laps: wide(
        who, of_day(36_000 + run(laps)), ["cp1", "cp2", "cp3", "finish"]
    ),
    "timestamps": lambda who, laps: who.assign(
        **{
            name: pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds.round(2), unit="s")
            for name, seconds in zip(
                ["start", "split_1", "split_2", "split_3", "finish"], interval_start(who, laps).T, strict=True
            )
        }
    ),
    "long running": lambda who, laps: long(who, run(laps), METRES),
    "long laps": lambda who, laps: long(who, laps, [1, 2, 3, 4], "lap", "lap_time"),
    "long shuffled": lambda who, laps: long(who, laps, METRES).sample(frac=1, random_state=0),
    "long names": lambda who, laps: long(who, clocks(laps), ["0.4K", "0.8K", "1.2K", "Finish"], "checkpoint", "split"),
    "long places, shuffled": lambda who, laps: long(
        who, run(laps), ["Mill", "Bridge", "Steps", "Finish"], "checkpoint"
    ).sample(frac=1, random_state=0),
    "long from zero": lambda who, laps: long(who, np.hstack([0 * laps[:, :1], run(laps)]), [0, *METRES]),
    "long with a total": lambda who, laps: long(who.assign(final_time=run(laps)[:, -1]), laps, METRES, time="split"),
    "long time of day": lambda who, laps: long(
        who, of_day(interval_start(who, laps)), ["Start", "CP1", "CP2", "CP3", "Finish"], "checkpoint"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(2))
def test_the_same_races_in_any_layout_have_the_same_order(layout, seed):
    who, laps, places = simulated(seed)
    table = LAYOUTS[layout](who, laps)
    if seed:  # as the app reads a file
        table = modelling.read_table(io.BytesIO(table.to_csv(index=False).encode()))
    entries = read(table)
    assert order(entries) == dict(zip(who.itertuples(index=False, name=None), places, strict=True))
    assert len(entries.sheet.marks) == 4
    if layout != "common start, time of day":
        finish = entries.about.sort_values(["race", "competitor"])["finish"]
        assert finish.to_numpy() == pytest.approx(laps.sum(axis=1), abs=0.011)
    assert entries.distances / entries.about["length"][0] == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.02)


@pytest.mark.parametrize(
    "names",
    [
        ("rider", "opponent", "time_{}m", "opponent_time_{}m"),
        ("rider_a", "rider_b", "a_{}m", "b_{}m"),
        ("rider1", "rider2", "rider1_{}m", "rider2_{}m"),
    ],
)
def test_both_riders_splits_on_one_row(names):
    who, laps, places = simulated(0, size=2, races=12)
    first, second, own, theirs = names
    table = pd.DataFrame({"race": who["race"][::2], first: "Athlete A", second: "Athlete B"}).reset_index(drop=True)
    table[[own.format(d) for d in METRES]], table[[theirs.format(d) for d in METRES]] = run(laps)[::2], run(laps)[1::2]
    assert order(read(table)) == dict(zip(who.itertuples(index=False, name=None), places, strict=True))
    assert set(map(tuple, winners(read(table.assign(winner="Athlete B"))).values())) == {("Athlete B",)}
    assert len(read(table.drop(columns="race")).races) == 12


@pytest.mark.parametrize(
    "file", ["half_marathon", "disqualified", "blank_lap", "mixed_distances", "time_of_day", "fifty_laps"]
)
def test_every_race_of_the_awkward_sheets_has_its_true_winner(shared, file):
    truth = json.loads((shared / "faults/winners.json").read_text())[f"{file}.csv"]
    analysed = modelling.analyse_races(modelling.read_table(shared / f"faults/{file}.csv"))
    found = winners(analysed.entries)
    if file == "blank_lap":  # the laps of both add up to 1:55.16
        assert found.pop("Race 17") == [truth.pop("Race 17"), "Athlete E"]
    assert found == {race: [winner] for race, winner in truth.items()}
    chances = analysed.chances()
    assert chances.groupby(["race", "point"])["chance"].sum().to_numpy() == pytest.approx(1, abs=1e-6)


def test_a_marathon_uses_every_mark_and_needs_no_race_column():
    marks = [5, 10, 15, 20, 21.0975, 25, 30, 35, 40, 42.195]
    who, laps, places = simulated(1, lengths=1000 * np.diff(marks, prepend=0), races=1, size=30)
    names = ["5K", "10K", "15K", "20K", "Half", "25K", "30K", "35K", "40K", "Official Time"]
    entries = read(wide(who[["athlete"]], clocks(run(laps)), names).assign(Pace="5:10", Age=30))
    assert entries.distances == pytest.approx(1000 * np.array(marks))
    assert entries.about["place"].tolist() == places.tolist()
    assert entries.unread == ()


def test_a_column_of_gaps_is_not_taken_for_the_time():
    who, laps, places = simulated(12)
    total = pd.Series(laps.sum(axis=1))
    gaps = (total - total.groupby(who["race"]).transform("min")).where(places > 1, total)
    for layout in ("running", "numbered laps"):
        assert read(LAYOUTS[layout](who, laps).assign(Time=gaps)).about["place"].tolist() == places.tolist()


def test_two_lengths_of_a_pool_are_not_taken_for_one():
    who, laps, places = simulated(13, lengths=(150, 170))
    with pytest.raises(TwoReadings):
        read(wide(who, laps, ["50m", "finish"]))
    assert read(wide(who, laps, ["50m", "finish"]), lap_times=True).about["place"].tolist() == places.tolist()
    assert read(wide(who, laps, ["50m", "100m"])).about["place"].tolist() == places.tolist()


def test_a_skating_protocol_is_read_by_its_running_times_and_names():
    who, laps, places = simulated(14, lengths=(150, 160, 170, 180))
    table = pd.DataFrame({"Race": who["race"], "Nation": "NED", "Family Name": who["athlete"], "300m": laps[:, 0]})
    for i, (mark, lap) in enumerate({"700m": "Lap", "1100m": "Lap (2)", "1500m": "Lap (3)"}.items(), start=1):
        table[mark], table[lap] = run(laps)[:, i], laps[:, i]
    entries = read(table.assign(Time=run(laps)[:, -1], Behind=0.5))
    assert (entries.distances.tolist(), entries.sheet.competitor) == ([300, 700, 1100, 1500], "Family Name")
    assert entries.about["place"].tolist() == places.tolist()


def test_a_triathlons_legs_keep_their_names():
    who, laps, places = simulated(2, lengths=(6_500, 300, 20_000, 150, 11_000))
    entries = read(wide(who, clocks(laps), ["Swim", "T1", "Bike", "T2", "Run"]).assign(Total=clocks(laps.sum(axis=1))))
    assert [mark.name for mark in entries.sheet.marks] == ["Swim", "T1", "Bike", "T2", "Run"]
    assert entries.about["place"].tolist() == places.tolist()


def test_a_sliding_tracks_start_is_its_first_split():
    who, laps, places = simulated(3, lengths=(30, 70, 80, 70, 60))
    entries = read(wide(who, run(laps), ["Start", "Int 1", "Int 2", "Int 3", "Finish"]))
    assert (len(entries.sheet.marks), entries.about["place"].tolist()) == (5, places.tolist())


@pytest.mark.parametrize(
    "said",
    [
        lambda out, places: {"place": np.where(out, "DSQ", (places - 1).astype(int).astype(str))},
        lambda out, places: {"rank": np.where(out, np.nan, places - 1)},
        lambda out, places: {"status": np.where(out, "DQ", "OK")},
        lambda out, places: {"status": np.where(out, "Disqualified (false start)", None), "place": places},
        lambda out, places: {"dsq": out},
        lambda out, places: {"pos": np.where(out, "DSQ", [f"{place - 1:.0f}." for place in places])},
    ],
)
def test_a_placing_or_a_status_outranks_the_times(said):
    who, laps, places = simulated(4)
    entries = read(LAYOUTS["running"](who.assign(**said(places == 1, places)), laps))
    assert entries.about["place"].fillna(0).tolist() == (places - 1).tolist()


def test_an_official_time_with_a_penalty_outranks_the_splits():
    who, laps, places = simulated(5)
    official = run(laps)[:, -1] + np.where(places.eq(1) & who["race"].eq("Race 1"), 30, 0)
    entries = read(LAYOUTS["numbered laps"](who, laps).assign(official_time=official))
    assert entries.about["place"][:SIZE].tolist() == ((places[:SIZE] - 2) % SIZE + 1).tolist()


@pytest.mark.parametrize("merged", [False, True])
def test_a_missed_lap_is_no_retirement(merged):
    who, laps, _ = simulated(6)
    laps[0] *= 0.9
    if merged:
        laps[0, 2] += laps[0, 1]
    laps[0, 1] = np.nan
    entries = read(LAYOUTS["numbered laps"](who, laps))
    assert winners(entries)["Race 1"] == ["Athlete A"]
    assert "Results that rest on a missed lap" in preview.unusual(entries)["What"].tolist()


def test_lapped_finishers_are_placed_by_laps_and_retirements_are_not():
    seconds = {"Fast": (60, 12), "Close": (61, 12), "Lapped": (67, 11), "Twice": (73, 10), "Broke": (59, 7)}
    rows = [(name, lap + 1, time + lap % 2 / 10) for name, (time, count) in seconds.items() for lap in range(count)]
    about = read(pd.DataFrame(rows, columns=["driver", "lap", "lap_time"])).about
    assert about["place"].fillna(0).tolist() == [1, 2, 3, 4, 0]
    assert about["status"].tolist() == ["Finished", "Finished", "Lapped", "Lapped", "Did not finish"]


def test_heats_are_told_apart_by_the_columns_round_them():
    who, laps, places = simulated(7)
    number = np.arange(len(who)) // SIZE
    named = who.drop(columns="race").assign(event=np.where(number < 4, "Mile, men", "Mile, women"), heat=number % 4 + 1)
    assert read(LAYOUTS["running"](named, laps)).about["place"].tolist() == places.tolist()


def test_legs_that_grow_in_length_raise_a_question():
    who, laps, places = simulated(8, lengths=(400, 900, 2_000))
    table = wide(who, laps, ["leg1", "leg2", "leg3"])
    with pytest.raises(TwoReadings, match="one leg, or the running time"):
        modelling.analyse_races(table)
    assert read(table, lap_times=True).about["place"].tolist() == places.tolist()
    assert read(table.assign(place=places)).sheet.lap_times is True
    assert read(table.assign(total=laps.sum(axis=1))).sheet.lap_times is True


def test_uneven_starts_raise_a_question_and_unwritten_ones_are_refused():
    who, laps, places = simulated(9)
    start = 36_000 + np.random.default_rng(0).uniform(0, 60, (len(who), 1)).round(1)
    table = wide(who, of_day(np.hstack([start, start + run(laps)])), ["start", "cp1", "cp2", "cp3", "finish"])
    with pytest.raises(TwoReadings, match="first across the line"):
        read(table)
    assert read(table, pursuit=False).about["place"].tolist() == places.tolist()
    across = pd.Series(start[:, 0] + laps.sum(axis=1)).groupby(who["race"]).rank()
    assert read(table, pursuit=True).about["place"].tolist() == across.tolist()
    with pytest.raises(InputError, match="started apart"):
        read(table.drop(columns="start"))


def test_no_row_or_column_of_times_is_dropped_unsaid():
    who, laps, _ = simulated(10)
    both = preview.unusual(read(LAYOUTS["laps beside running times"](who, laps)))
    assert both.set_index("What")["How many"].to_dict() == {"Other columns with times": 4}
    table = LAYOUTS["long running"](who, laps).astype({"distance": float})
    table.loc[0, "distance"] = np.nan
    assert read(table).left_out == {"Times at no known mark": 1}


def test_mirrored_head_to_heads_are_one_race():
    table = modelling.read_sample("sprint").drop(columns="race").head(60)
    other_side = table.assign(rider=table.opponent, opponent=table.rider, won=1 - table.won)
    entries = read(pd.concat([table, other_side]).sort_index(kind="stable"))
    assert entries.about["competitor"].tolist() == table["rider"].tolist()
    assert len(read(table).races) == 60


def test_a_correction_of_the_roles_is_obeyed():
    who, laps, places = simulated(11)
    table = LAYOUTS["running"](who.assign(jury=SIZE + 1 - places, who=who["athlete"].str.upper()), laps)
    roles = modelling.propose_roles(table).corrected(place="jury", who="who")
    about = modelling.analyse_races(table, roles=roles).entries.about
    assert (about["place"].tolist(), about["competitor"][0]) == (table["jury"].tolist(), "ATHLETE A")


def test_a_finished_para_final_has_its_winner(rowing):
    race = rowing.entries.of_race("2011 Bled ASM1x FA #214")
    assert race.about["finish"].tolist() == sorted(race.table["time_1000m"])
    assert rowing.curves("2011 Bled ASM1x FA #214").points == ("Start", "500 m", "Finish")
    assert rowing.entries.of_race("2011 Bled LM4- SC/D 1 #156").about["won"].isna().all()


def test_grand_prix_laps_alone_give_the_published_winners(shared):
    laps = pd.read_csv(shared / "data/formula_one/laps.csv.gz")
    published = laps[pd.to_numeric(laps["place"], errors="coerce") == 1].groupby("race")["driver"].first()
    assert winners(read(laps)) == {race: [driver] for race, driver in published.items()}
    assert len(winners(read(laps.drop(columns="place")))) == 61


@pytest.mark.parametrize(
    "columns",
    [
        {"athlete": "A", "date": "2024-01-01", "time": 101.2, "place": 1},
        {"athlete": "A", "100m": 10.9, "long jump": 7.1, "400m": 48.5, "discus": 44.0, "1500m": 270.4},
        {"team": "A", "opponent": "B", "won": 1, "q1": 20, "q2": 41, "q3": 60, "inside_50": 44},
        {"driver": "A", "race": "R", "q1": "1:31.2", "q2": "1:30.8", "q3": "1:30.1"},
        {"athlete": "A", "date": "2024-01-01", "time_1": 4.51, "time_2": 4.48},
    ],
)
def test_other_tables_are_not_races(columns):
    table = pd.DataFrame([columns, columns, columns])
    assert not modelling.propose_roles(table).has_races
    with pytest.raises(InputError, match="No races could be found"):
        modelling.analyse_races(table)


@pytest.mark.parametrize(
    "names", [["0-10m", "10-20m", "20-30m", "30-40m"], ["run_1", "work_1", "run_2", "work_2"]], ids=["ranges", "turns"]
)
def test_stretches_named_by_both_ends_or_in_two_series_are_laps(names):
    laps = np.random.default_rng(0).normal([95, 70, 75, 72], 2, (12, 4)).round(2)
    table = pd.DataFrame({"race": np.arange(12) // 6, "athlete": list("ABCDEF") * 2})
    table[[*names, "total_time"]] = [[clock(time, 2) for time in (*own, own.sum())] for own in laps]
    assert np.allclose(read(table).times[:, :4], laps.cumsum(axis=1))


def test_many_readings_of_a_session_clock_are_not_laps():
    laps = np.random.default_rng(0).normal(91, 1, (6, 12)).round(2)
    driver, lap = np.divmod(np.arange(laps.size), 12)
    table = pd.DataFrame({"race": "Test", "driver": np.array(list("ABCDEF"))[driver], "lap": lap + 1})
    place = (laps.sum(axis=1).argsort().argsort() + 1)[driver]
    entries = read(table.assign(time=3_000 + laps.cumsum(axis=1).ravel(), place=place))
    assert np.allclose(np.diff(entries.times), laps[:, 1:]) and entries.about["finish"].max() < 1_150
