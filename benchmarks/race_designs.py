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
