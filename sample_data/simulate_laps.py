"""Writes laps.csv: a season of simulated kart races, with a row for each driver on each lap.

Ten drivers race 16 rounds of 18 to 32 laps. A lap takes the circuit's time, times 1 plus the sum of the driver's
ability (sd 0.4%, wandering from round to round), their day (0.25%) and the lap's own noise (0.5%). The grid is set by
ability, day and noise, and each place on it costs 0.35 s on the first lap. One lap in sixty has a spin of 2 to 9 s.
One driver in twelve retires, on any lap alike. The flag falls when the winner finishes, so slower drivers may be
lapped. All names are invented.
"""

from pathlib import Path

import numpy as np
import pandas as pd

DRIVERS = np.array(["Arden", "Belmar", "Corvin", "Dallow", "Eskel", "Farrant", "Gorvy", "Halden", "Ivers", "Jessop"])
CIRCUITS = {"Ashmoor": (44.0, 28), "Brindle Fen": (52.0, 24), "Coldwater": (38.0, 32), "Dunmere": (63.0, 18)}
ROUNDS = 16
SEED = 4


def laps(random: np.random.Generator) -> pd.DataFrame:
    ability, races = random.normal(0, 0.004, len(DRIVERS)), []
    for number in range(ROUNDS):
        ability = 0.97 * ability + random.normal(0, 0.001, len(DRIVERS))
        circuit = list(CIRCUITS)[number % len(CIRCUITS)]
        seconds, count = CIRCUITS[circuit]
        pace = ability + random.normal(0, 0.0025, len(DRIVERS))
        grid = (pace + random.normal(0, 0.003, len(DRIVERS))).argsort().argsort() + 1
        shape = len(DRIVERS), count
        times = seconds * (1 + pace[:, None] + random.normal(0, 0.005, shape))
        times += np.where(random.random(shape) < 1 / 60, random.uniform(2, 9, shape), 0)
        times[:, 0] += 2 + 0.35 * grid
        times = times.round(3)

        retires = random.random(len(DRIVERS)) < 1 / 12
        running = times.cumsum(axis=1)
        flag = running[~retires, -1].min()
        done = np.minimum((running < flag).sum(axis=1) + 1, count)
        done = np.where(retires, random.integers(1, count - 1, len(DRIVERS)), done)
        order = np.lexsort((running[np.arange(len(DRIVERS)), done - 1], -done))
        place = np.where(retires, "DNF", (order.argsort() + 1).astype(str))

        driver, lap = np.nonzero(np.arange(count) < done[:, None])
        rows = {
            "race": f"Round {number + 1}, {circuit}",
            "date": pd.Timestamp(2024, 3, 10) + pd.Timedelta(weeks=2 * number),
            "driver": DRIVERS[driver],
            "grid": grid[driver],
            "lap": lap + 1,
            "lap_time": times[driver, lap],
            "place": place[driver],
        }
        races.append(pd.DataFrame(rows))
    return pd.concat(races, ignore_index=True)


if __name__ == "__main__":
    laps(np.random.default_rng(SEED)).to_csv(Path(__file__).with_name("laps.csv"), index=False, lineterminator="\n")
