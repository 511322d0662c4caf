"""Each step against values worked out by hand or by a plain loop."""

import io

import numpy as np
import pandas as pd
import pytest

from modelling import InputError, read_sample
from modelling.roles.meaning import Score
from modelling.tables.dataset import Dataset
from modelling.tables.limits import LIMITS
from modelling.tables.options import Ambiguous, SourceFile
from modelling.tables.reading import dataset_of
from modelling.tables.steps import (
    Combine,
    Compute,
    DropRepeats,
    Filter,
    Join,
    KeepBest,
    KeepColumns,
    Lengthen,
    MergeLabels,
    Rename,
    Retype,
    Sides,
    Stack,
    Summarise,
    Widen,
    Window,
)
from modelling.tables.steps.joins import propose_keys
from modelling.wording.measures import Measure

NAN = np.nan
MARKS = b"""athlete,season,date,time,heat no,b
Ann,2020/21,2021-01-05,2:01.50,1,2
Bea,2020/21,2021-01-06,2:04.00,2,0
Bea,2021/22,2022-01-07,DNF,1,1
Ann,2020/21,2021-02-05,1:59.25,1,2
Ann,2020/21,2021-01-05,2:01.50,1,2
"""
PEOPLE = b"name,club,b\nANN,North,7\nCat,South,8\n"


@pytest.fixture(scope="module")
def data():
    return dataset_of([SourceFile("marks.csv", MARKS), SourceFile("people.csv", PEOPLE)])


@pytest.mark.parametrize(
    ("step", "column", "expected"),
    [
        (Filter("athlete", ("Bea",)), "b", [0, 1]),
        (Filter("time", high=121.5), "time", [121.5, 119.25, 121.5]),
        (Filter("time", high=121.5, exclude=True), "b", [0, 1]),
        (Filter("time", blank=True), "b", [1]),
        (Filter("time", low=124.0, blank=True, exclude=True), "b", [2, 2, 2]),
        (Filter("date", low="2021-01-06", high="2021-02-05"), "b", [0, 2]),
        (DropRepeats(), "b", [2, 0, 1, 2]),
        (DropRepeats(("athlete",)), "b", [2, 0]),
        (KeepBest(("athlete", "season"), "time", lowest=True), "time", [124, 119.25]),
        (MergeLabels("athlete", ("Bea",), "Ann"), "athlete", ["Ann"] * 5),
        (MergeLabels("b", ("0", "1"), "2.5"), "b", [2, 2.5, 2.5, 2, 2]),
        (MergeLabels("b", ("2",), ""), "b", [NAN, 0, 1, NAN, NAN]),
        (Combine("x", ("athlete", "b"), "-"), "x", ["Ann-2", "Bea-0", "Bea-1", "Ann-2", "Ann-2"]),
        (Retype("time", "label"), "time", ["2:01.50", "2:04.00", "DNF", "1:59.25", "2:01.50"]),
        (Summarise(("athlete",), (("time", "min"),)), "lowest_time", [119.25, 124]),
        (Summarise(("season",), (("time", "sum"),)), "total_time", [486.25, NAN]),
        (Summarise(("athlete",), (("time", "count"),)), "count_time", [3, 1]),
        (Summarise(("athlete",)), "rows", [3, 2]),
        (Join("people", (("athlete", "name"),)), "people_b", [7, NAN, NAN, 7, 7]),
        (Join("people", (("athlete", "name"),), keep_unmatched=False), "club", ["North"] * 3),
        (Stack("people", name="from"), "from", ["marks"] * 5 + ["people"] * 2),
        (Stack("people"), "b", [2, 0, 1, 2, 2, 7, 8]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_step(data, step, column, expected):
    changed = data.with_step(step)
    np.testing.assert_equal(changed.table[column].tolist(), expected)
    assert changed.digest != data.digest and step.describe(data.roles)
    assert changed.with_steps([]).digest == data.digest


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Filter("athlete", ("Zoe",)), "No row is left"),
        (Filter("athlete", low=1.0), "does not suit"),
        (Filter("athlet", ("Ann",)), "Did you mean 'athlete'"),
        (Rename("b", "time"), "already a column"),
        (Compute("b", "1"), "already a column"),
        (Retype("athlete", "number"), "No cell in 'athlete'"),
        (KeepColumns(()), "No column"),
        (Summarise(("season",), (("athlete", "mean"),)), "needs numbers in 'athlete'"),
        (Join("people", (("season", "name"),)), "No row matches"),
        (Join("clubs", (("b", "b"),)), "no table 'clubs'"),
        (Lengthen(("athlete", "b")), "different types"),
        (Widen(("athlete",), "season", "time"), "Several rows belong in one cell, such as Ann, 2020/21"),
        (Window("x", "b", "days", order="season"), "date or a day number"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_step_that_cannot_be_taken_says_why(data, step, cause):
    with pytest.raises(InputError, match=cause):
        data.with_step(step)


def test_a_step_that_a_later_one_needs_cannot_go(data):
    changed = data.with_step(Compute("c", "b + 1"), Filter("c", low=2.0))
    with pytest.raises(InputError, match=r"Step 1, Keep c from 2: .* no column 'c'"):
        changed.with_steps(changed.steps[1:])


def test_the_receipt_accounts_for_every_row(data):
    assert data.receipt.repeats == 1 and data.receipt.columns.Missing.tolist() == [0, 0, 0, 1, 0, 0]
    receipt = data.with_step(DropRepeats(), Filter("b", low=1.0)).receipt
    assert receipt.account == "Read 5 rows from 1 file. Left out: 1 repeating an earlier row; 1 by the filter on 'b'."


def test_times_stay_times_through_the_steps(data):
    changed = data.with_step(
        Rename("time", "t"),
        Window("last", "t", "lag", within=("athlete",), order="date"),
        Compute("ratio", "t / last"),
        Compute("lap", "t / 2"),
        Summarise(("athlete",), (("lap", "mean"), ("ratio", "mean"), ("t", "count"))),
    )
    assert changed.stages[3].done.table.attrs["times"] == ("t", "last", "lap")
    assert changed.table.attrs["times"] == ("average_lap",) and changed.roles.measure("average_lap").unit == "time"


def test_a_rename_carries_roles_there_and_back(data):
    told = data.with_roles(data.roles.corrected(outcome="b").with_measure("b", Measure("faults", "count", True)))
    renamed = told.with_step(Rename("b", "z"), Rename("athlete", "q"), Filter("z", low=1.0))
    assert (renamed.roles.outcome, renamed.roles.who) == ("z", "q")
    assert renamed.roles.measure("z") == Measure("faults", "count", True)
    back = renamed.with_steps([]).roles
    assert (back.outcome, back.who, back.lower_is_better) == ("b", "athlete", True)


def test_a_rename_reaches_inside_a_score():
    renamed = Dataset.of("", read_sample("football").head(200)).with_step(Rename("home_goals", "x"))
    assert renamed.roles.score == Score(("x",)) and renamed.roles.has_matches


def test_a_filter_keeps_its_meaning_when_each_team_gets_a_row():
    matches = read_sample("football").head(500)
    data = Dataset.of("", matches).with_step(Filter("goals", low=5.0))
    teams = data.with_step(Sides.of(data.roles))
    assert len(teams.table) == 2 * (matches.goals >= 5).sum() and teams.roles.row == "side"


def test_a_computed_column_changes_type_by_its_values():
    data = dataset_of([io.StringIO("who,when\nA,01/02/2024 a\nB,03/04/2024 b\n")])
    steps = [Compute("day", 'piece(when, " ", 1)'), Retype("day", "date")]
    with pytest.raises(Ambiguous):
        data.with_steps(steps)
    assert data.changed(steps, day_first=False).table.day.dt.month.tolist() == [1, 3]


def test_a_date_of_birth_gives_a_step_that_can_be_removed():
    rows = "".join(f"A{i % 3},200{i % 3}-07-01,202{i // 3}-07-01,2:0{i}.10\n" for i in range(9))
    data = dataset_of([io.StringIO("athlete,dob,date,time\n" + rows)])
    assert data.table[data.roles.age].tolist()[:4] == pytest.approx([20, 19, 18, 21], abs=0.01)
    assert "age" not in data.with_steps([]).with_step(Filter("time", low=0.0)).table


@pytest.mark.parametrize("seed", range(8))
def test_a_join_is_pandas_merge_with_blanks_unmatched(seed):
    random = np.random.default_rng(seed)

    def table(size, name):
        keys = {"a": random.choice([0, 1, 2, 3, NAN], size), "b": pd.array(random.choice(list("xyz"), size), "str")}
        return pd.DataFrame(keys | {name: np.arange(size, dtype=float)})

    left, right, keep = table(30, "left"), table(12, "right"), seed % 2 == 0
    data = Dataset.of("", left, other=right).with_step(Join("other", (("a", "a"), ("b", "b")), keep_unmatched=keep))
    expected = left.merge(right.dropna(), how="left" if keep else "inner").sort_values(["left", "right"])
    pd.testing.assert_frame_equal(data.table, expected.reset_index(drop=True))
    partners = left.merge(right.dropna(), how="left").groupby("left").right.count()
    assert f"{(partners == 0).sum()} unmatched, {(partners > 1).sum()} multiplied" in data.stages[0].outcome


def test_a_join_past_the_limit_is_refused_before_it_is_built():
    rows = pd.DataFrame({"key": np.zeros(100_000, int), "x": 1.0})  # built, it would take 160 GB
    with pytest.raises(InputError, match=f"10,000,000,000 rows, and the most is {LIMITS['rows']:,}"):
        Dataset.of("", rows, other=rows).with_step(Join("other", (("key", "key"),)))


def test_keys_are_proposed_by_name_or_else_by_their_values(data):
    laps = pd.DataFrame({"race": [1, 1, 2], "car": [7, 8, 7], "place": [1, 2, 1]})
    assert propose_keys(laps, laps.assign(place=[2, 1, 1])) == (("race", "race"), ("car", "car"))
    assert propose_keys(data.table, data.tables["people"]) == (("athlete", "name"),)


def test_wide_to_long_and_back():
    wide = read_sample("lanes").head(30)
    times = tuple(name for name in wide if name.startswith("time"))
    long = Dataset.of("", wide).with_step(Lengthen(times, "mark", "time"))
    assert long.table.time.tolist() == wide[list(times)].to_numpy().ravel().tolist()
    back = long.with_step(Widen(tuple(wide.columns.drop(list(times))), "mark", "time"))
    pd.testing.assert_frame_equal(back.table, wide)


@pytest.mark.parametrize("before", [False, True])
@pytest.mark.parametrize("statistic", ["mean", "sum", "min", "max", "count"])
@pytest.mark.parametrize("kind", ["running", "rolling", "days"])
def test_a_window_is_what_a_loop_gives(kind, statistic, before):
    random = np.random.default_rng(1)
    rows = pd.DataFrame(
        {"who": random.choice([1, 2, 3, NAN], 40), "day": random.integers(20, size=40), "x": random.normal(size=40)}
    )
    rows.loc[::7, "x"] = NAN
    step = Window("y", "x", kind, within=("who",), order="day", size=3, statistic=statistic, before=before)
    expected = pd.Series(NAN, rows.index)
    for _, own in rows.sort_values("day", kind="stable").groupby("who"):
        for place, (row, day) in enumerate(own.day.items()):
            window = own[own.day < day] if before else own.iloc[: place + 1]
            if kind == "rolling":
                window = window.tail(3)
            if kind == "days":
                window = window[window.day >= day - (3 if before else 2)]
            expected[row] = window.x.agg(statistic)
    np.testing.assert_allclose(step.apply(rows, None).table.y, expected, atol=1e-12)


def test_earlier_values_follow_the_seasons_and_not_the_alphabet():
    rows = pd.DataFrame({"who": "A", "season": ["00/01", "98/99", "99/00"], "x": [30.0, 10.0, 15.0]})
    data = Dataset.of("", rows).with_step(
        Window("last", "x", "lag", ("who",), "season"), Window("gain", "x", "change", ("who",), "season", size=2)
    )
    np.testing.assert_equal(data.table[["last", "gain"]].to_numpy(), [[15, 20], [NAN, NAN], [10, NAN]])
