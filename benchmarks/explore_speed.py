"""Explore on a million simulated rows: `python -m benchmarks.explore_speed`."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measure import timed, verdict
from modelling.explore import comparisons, looks
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.roles.meaning import Roles

ROWS = 1_000_000
TARGET = 0.5
ROLES = Roles(row="result", who="athlete", when="date", season="season", contest="meeting", outcome="jump")
CHOICES = {
    "a number against a number": Choice("jump", against="load"),
    "the same by eight groups": Choice("jump", against="load", by="squad"),
    "the same with single rows": Choice("jump", against="load", by="squad", dots=True),
    "against dates, by group": Choice("jump", against="date", by="squad"),
    "against seasons, by group": Choice("jump", against="season", by="squad"),
    "against 5,000 labels": Choice("jump", against="athlete"),
    "a rate against a number": Choice("made", against="load", per="shots"),
    "a label's share against a number": Choice("squad", against="load"),
    "a number alone, by group": Choice("jump", by="squad"),
    "labels alone": Choice("athlete"),
}


def simulated_table() -> pd.DataFrame:
    random = np.random.default_rng(0)
    athlete, day = random.integers(5_000, size=ROWS), random.integers(7_300, size=ROWS)
    dates, load, shots = (
        pd.Timestamp("2005-01-01") + pd.to_timedelta(day, unit="D"),
        random.gamma(4, 100, ROWS),
        day % 30,
    )
    return pd.DataFrame(
        {
            "athlete": "Athlete " + pd.Series(athlete).astype("str"),
            "squad": "Squad " + pd.Series(athlete % 8).astype("str"),
            "meeting": "Meeting " + pd.Series(day).astype("str"),
            "date": dates,
            "season": dates.year,
            "load": load,
            "jump": 45 + random.normal(0, 3, 5_000)[athlete] - load / 200 + random.normal(0, 2, ROWS),
            "shots": shots,
            "made": random.binomial(shots, 0.4),
        }
    )


def main() -> None:
    table = simulated_table()
    columns = Columns(table, ROLES)

    def first_chart() -> None:
        fresh = Columns(table, ROLES)
        fresh.groupings  # noqa: B018
        looks.chart(fresh, fresh.first_choice())

    def redraw(choice: Choice) -> None:
        figure = looks.chart(columns, choice).figure
        assert figure is not None
        figure.to_json(validate=False)

    timings = {"the first chart, with the columns' kinds": timed(first_chart)[0]}
    for name, choice in CHOICES.items():
        timings[name] = timed(partial(redraw, choice))[0]
    timings["a summary of 5,000 groups"] = timed(lambda: comparisons.summary(columns, Choice("jump", by="athlete")))[0]
    print(f"Explore, on {ROWS:,} simulated rows")
    for name, seconds in timings.items():
        print(f"  {name}: {seconds:.3f} s of {TARGET}, {verdict(seconds <= TARGET)}")


if __name__ == "__main__":
    main()
