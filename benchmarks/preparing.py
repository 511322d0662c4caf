"""Each kind of step on a million rows by 20 columns: `python -m benchmarks.preparing`.

A figure covers the step, the roles proposed again, and packing the automatic save.
"""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measure import timed, verdict
from benchmarks.reading_speed import ROWS, simulated
from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.roles.meaning import Score
from modelling.saving.archive import pack
from modelling.tables import steps
from modelling.tables.dataset import Dataset
from modelling.tables.options import SourceFile
from modelling.tables.reading import dataset_of

TARGET = 1.0  # seconds
STEPS: dict[str, steps.AnyStep] = {
    "Rename": steps.Rename("count_1", "shots"),
    "Change type, to labels": steps.Retype("count_5", "label"),
    "Change type, to numbers": steps.Retype("typed", "number"),
    "Filter by labels": steps.Filter("league", ("league 1", "league 2"), exclude=True),
    "Filter by a range": steps.Filter("date", low="2000-01-01"),
    "Merge labels": steps.MergeLabels("team", ("team 1", "team 2"), "team 3"),
    "Expression": steps.Compute("score", "if(count_1 > 3, 6*count_2 + count_3, log(measure_1))"),
    "Age": steps.Age("years", "born", "date"),
    "Combine columns": steps.Combine("edition", ("season", "league")),
    "Choose columns": steps.KeepColumns(("count_6", "count_7"), exclude=True),
    "Join 20,000 athletes": steps.Join("athletes", (("athlete", "athlete"),)),
    "Join a million rows by two keys": steps.Join("second", (("athlete", "athlete"), ("row", "row"))),
    "Stack a million more": steps.Stack("copy", name="source"),
    "Wide to long": steps.Lengthen(("measure_1", "measure_2")),
    "Long to wide": steps.Widen(("group",), "mark", "measure_1"),
    "Summarise": steps.Summarise(("athlete", "season"), (("measure_1", "min"), ("count_1", "mean"))),
    "Best of each": steps.KeepBest(("athlete", "season"), "measure_1", lowest=True),
    "Lag": steps.Window("last", "measure_1", "lag", within=("athlete",), order="date"),
    "Running best": steps.Window("best", "measure_1", "running", ("athlete",), "season", statistic="min"),
    "Rolling 28 days": steps.Window("load", "count_1", "days", ("athlete",), "date", size=28, statistic="sum"),
    "Add the opponent": steps.Opponents(("athlete", "date"), "team"),
    "Leave out repeats": steps.DropRepeats(),
    "A row for each team": steps.Sides("team", "athlete", Score(("count_1",)), Score(("count_2",))),
}


def dataset() -> Dataset:
    table = simulated().drop(columns=["count_0", "count_4", "measure_4", "measure_5", "measure_6"])
    rows = np.arange(ROWS)
    table = table.assign(row=rows, group=rows // 4, mark=rows % 4, typed=table["count_7"].astype("str"))
    table["born"] = table["date"] - pd.Timedelta(days=9_000)
    athletes = table.drop_duplicates("athlete")[["athlete", "measure_2"]]
    second = table[["athlete", "row", "measure_3"]].sample(frac=1, random_state=0)
    return Dataset.of("Simulated", table, simulated=True, athletes=athletes, second=second, copy=table)


def click(data: Dataset, step: steps.AnyStep) -> None:
    pack(Analysis(data.with_step(step)))


def refuse(data: Dataset) -> None:
    with suppress(InputError):
        data.with_step(steps.Join("copy", (("league", "league"),)))
        raise AssertionError("a join of 50,000 million rows was built")


def main() -> None:
    data = dataset()
    pack(Analysis(data))
    jobs = {title: partial(click, data, step) for title, step in STEPS.items()}
    jobs["Refusing a join past the row limit"] = partial(refuse, data)
    from_file = dataset_of([SourceFile("rows.csv", simulated().to_csv(index=False).encode())])
    jobs["Change type, from the file's cells"] = partial(click, from_file, steps.Retype("measure_1", "label"))
    for title, job in jobs.items():
        seconds, _ = timed(job)
        print(f"{title}: {seconds:.2f} s (target {TARGET:g} s, {verdict(seconds < TARGET)})")


if __name__ == "__main__":
    main()
