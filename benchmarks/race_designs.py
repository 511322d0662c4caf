"""The races that the race benchmarks and tests fit."""

import numpy as np
import pandas as pd

from sample_data.simulate import sprint

SPRINT_STAGES = {
    "500 m": ["speed_ratio", "metres_closed_500m", "climbs_then_holds_500m"],
    "450 m": ["acceleration_450m", "opponent_changes_line_450m", "opponent_sits_low_450m"],
    "350 m": ["climbs_alone_350m", "opponent_accelerates_350m"],
    "250 m": ["overtakes_250m", "opponent_overtakes_250m", "leads_by_two_metres_250m"],
}
ROWING_TIMES = ["time_500m", "time_1000m", "time_1500m", "time_2000m"]


def sprints(count: int, seed: int) -> pd.DataFrame:
    """Simulated match sprints, like the sample's."""
    return sprint(np.random.default_rng(seed), count)


def complete_rowing(table: pd.DataFrame) -> pd.DataFrame:
    """Boats with all four times, in races with two or more such boats and one winner, marked as `won`."""
    table = table.dropna(subset=ROWING_TIMES)
    table = table.assign(won=table["time_2000m"] == table.groupby("race")["time_2000m"].transform("min"))
    races = table.groupby("race")["won"]
    return table[(races.transform("sum") == 1) & (races.transform("size") > 1)]


def fields(
    rng: np.random.Generator,
    races: int,
    size: int = 6,
    marks: int = 4,
    ability: float = 0.01,
    retiring: float = 0.0,
    pool: int = 24,
    first_day: int = 0,
) -> pd.DataFrame:
    """Simulated races over 2,000 m, one a day, with a running time at each mark.

    A stretch's time varies with the competitor (`ability`, a share of the time), their day, and itself. The
    competitors' abilities are the same on every call. Those who retire stop at a mark drawn evenly.
    """
    abilities = ability * np.random.default_rng(pool).normal(size=pool)
    who = np.argsort(rng.random((races, pool)), axis=1)[:, :size].ravel()
    slowness = abilities[who, None] + rng.normal(0, 0.005, (len(who), 1))
    slowness = slowness + rng.normal(0, 0.006 * np.sqrt(marks), (len(who), marks))
    times = (400 / marks * np.exp(slowness)).cumsum(axis=1).round(2)
    stops = np.where(rng.random(len(who)) < retiring, rng.integers(marks, size=len(who)), marks)
    times[np.arange(marks) >= stops[:, None]] = np.nan
    race = first_day + np.arange(races).repeat(size)
    table = pd.DataFrame(times, columns=[f"time_{2000 * (mark + 1) // marks}m" for mark in range(marks)])
    table.insert(0, "athlete", [f"Athlete {number + 1}" for number in who])
    table.insert(0, "date", pd.Timestamp("2020-01-01") + pd.to_timedelta(race, unit="D"))
    table.insert(0, "race", [f"Race {number + 1}" for number in race])
    return table
