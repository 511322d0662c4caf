"""How good the chances are on races that the fit never saw: `python -m benchmarks.race_chances`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside, verdict
from benchmarks.race_designs import complete_rowing, fields
from modelling.races.analysed_races import METHODS
from modelling.races.proposal import propose

ROWING_TARGETS = {"Start": 1.10, "500 m": 0.902, "1000 m": 0.663, "1500 m": 0.415}
GRAND_PRIX_TARGET = 0.60


def with_results(chances: pd.DataFrame) -> pd.DataFrame:
    """The forecasts among `chances`, each with what then happened as `result`."""
    key = ["race", "competitor"]
    result = chances[chances["covered"] == 1].set_index(key)["chance"].rename("result")
    return chances[chances["covered"] < 1].join(result, on=key).dropna()


def winners_loss(chances: pd.DataFrame) -> pd.DataFrame:
    winners = with_results(chances).query("result == 1")
    return winners.assign(loss=-np.log(winners["chance"]))


def calibration(chances: pd.DataFrame) -> pd.DataFrame:
    """In five equal bins of chance: how many, the mean chance given, and the share that came true."""
    forecasts = with_results(chances)
    bins = forecasts.groupby(pd.cut(forecasts["chance"], np.linspace(0, 1, 6).tolist()), observed=True)
    return bins[["chance", "result"]].mean().assign(count=bins.size())


def rowing_split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    boats = complete_rowing(table).drop(columns="won")
    return boats[boats["year"] <= 2014], boats[boats["year"] > 2014]


def rowing() -> None:
    seen, unseen = rowing_split(pd.read_csv(outside("rowing/world_championships.csv")))
    print(f"Rowing: {seen['race'].nunique():,} races fitted, {unseen['race'].nunique():,} scored. Winner's log-loss:")
    losses = {"Target": pd.Series(ROWING_TARGETS)}
    for method, name in METHODS.items():
        analysed = modelling.analyse_races(seen, replace(propose(seen), method=method))
        losses[name] = winners_loss(analysed.chances(unseen)).groupby("point")["loss"].mean()
    print(pd.DataFrame(losses).T[list(ROWING_TARGETS)].round(3).to_string())
    print("The whole-race model:", verdict(all(losses["Whole race"] <= losses["Target"].sort_index())))

    analysed = modelling.analyse_races(seen)
    for top in (1, 3):
        table = calibration(analysed.chances(unseen, top=top))
        worst = 100 * (table["chance"] - table["result"]).abs().max()
        print(f"{table.round(3)}\nTop {top}: out by at most {worst:.1f} points (target 3)  {verdict(worst <= 3)}")
    long_shots = with_results(analysed.chances(unseen)).query("chance < 0.01")["result"]
    print(f"Given under 1%: {long_shots.mean():.2%} of {len(long_shots):,} won  {verdict(long_shots.mean() < 0.01)}")


def grand_prix_loss(laps: pd.DataFrame) -> pd.DataFrame:
    """The winner's log-loss after each lap of 2022, from a fit to 2020 and 2021."""
    early = laps["date"].astype("str") < "2022"
    return winners_loss(modelling.analyse_races(laps[early]).chances(laps[~early])).query("covered > 0")


def grand_prix() -> None:
    loss = grand_prix_loss(pd.read_csv(outside("formula_one/laps.csv.gz")))
    quarters = loss.groupby(pd.cut(loss["covered"], np.linspace(0, 1, 5).tolist()), observed=True)["loss"].mean()
    mean = loss["loss"].mean()
    print(f"Formula One, {loss['race'].nunique()} races of 2022, by quarter: {quarters.round(2).tolist()}")
    print(f"Log-loss over all laps: {mean:.3f} (target {GRAND_PRIX_TARGET})  {verdict(mean <= GRAND_PRIX_TARGET)}")


def sure_things(races: int, runs: int, seed: int = 0, **design: Any) -> pd.DataFrame:
    """The chances over 90% that fits to `races` simulated races give in 100 later ones, over several `runs`."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(runs):
        seen, unseen = fields(rng, races, **design), fields(rng, 100, first_day=races, **design)
        found.append(with_results(modelling.analyse_races(seen).chances(unseen)).query("chance > 0.9"))
    return pd.concat(found)


def simulated() -> None:
    cases = {
        "12 races of four marks": sure_things(12, 60),
        "12 races of 20 marks": sure_things(12, 20, marks=20, size=10),
        "150 races, 30% retiring": sure_things(150, 30, retiring=0.3),
        "150 races of 20 marks, 30% retiring": sure_things(150, 8, retiring=0.3, marks=20, size=10),
        "12 races, 30% retiring": sure_things(12, 100, retiring=0.3),
    }
    for name, sure in cases.items():
        given, came_true = sure["chance"].mean(), sure["result"].mean()
        met = verdict(abs(given - came_true) <= 0.05)
        print(f"{name}: {len(sure):,} chances over 90% average {given:.1%}, and {came_true:.1%} came true  {met}")


def main() -> None:
    rowing()
    grand_prix()
    simulated()


if __name__ == "__main__":
    main()
