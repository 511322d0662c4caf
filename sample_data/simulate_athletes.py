"""Writes athletes.csv, simulated 800 m results: `python sample_data/simulate_athletes.py`.

A time is 123 s, plus an age curve that is best at 26 (0.055 s for each squared year before it and 0.04 after), the
runner's own level (SD 1.8 s), her form, which wanders with an SD of 1.3 s and a half-life of 500 days, the meeting's
conditions (SD 0.6 s) and the luck of the day (SD 0.9 s). The names are invented.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator, default_rng

from modelling.wording.figures import clock

FIRST_NAMES = "Ada Brisa Cleo Dara Edda Fenna Greta Hana Imke Juno Kaia Liv Mira Nela Oona Pia Runa Sade Tove Vera"
SURNAMES = "Aldren Brackwell Corvane Dunmoor Elvik Farrowby Galtry Holmark Isenna Jorvale Kestrin Lorrimar Maddow"
TOWNS = ("Ashmere", "Birchfield", "Cold Harbour", "Dovecote", "Eastwold", "Foxhollow", "Greyfriars", "Highcliff")
SEASONS = range(2016, 2026)
RUNNERS = 40
PEAK = 26.0


def athletes(random: Generator) -> pd.DataFrame:
    meetings = pd.DataFrame(
        {"meeting": f"{town} {year}", "date": pd.Timestamp(year, 5, 4) + pd.Timedelta(days=17 * i), "season": year}
        for year in SEASONS
        for i, town in enumerate(TOWNS)
    )
    conditions = random.normal(0, 0.6, len(meetings))
    kept_share = 0.5 ** (meetings["date"].diff().dt.days.fillna(np.inf).to_numpy() / 500)
    first, last = FIRST_NAMES.split(), SURNAMES.split()
    results = []
    for runner in range(RUNNERS):
        born = pd.Timestamp(1987, 1, 1) + pd.Timedelta(days=int(random.integers(0, 18 * 365)))
        age = (meetings["date"] - born).dt.days.to_numpy() / 365.25
        form = [0.0]
        for kept in kept_share:
            form.append(kept * form[-1] + random.normal(0, 1.3 * np.sqrt(1 - kept**2)))
        curve = np.where(age < PEAK, 0.055, 0.04) * (age - PEAK) ** 2
        time = 123 + curve + random.normal(0, 1.8) + form[1:] + conditions + random.normal(0, 0.9, len(age))
        ran = (age > 17) & (age < random.uniform(31, 37)) & (random.random(len(age)) < 0.7)
        name = f"{first[runner % len(first)]} {last[runner % len(last)]}"
        results.append(meetings.assign(athlete=name, born=born, time=[clock(seconds) for seconds in time])[ran])
    table = pd.concat(results).sort_values(["date", "time"])
    return table[["season", "date", "meeting", "athlete", "born", "time"]]


if __name__ == "__main__":
    athletes(default_rng(4)).to_csv(Path(__file__).with_name("athletes.csv"), index=False, lineterminator="\n")
