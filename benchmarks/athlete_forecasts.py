"""Next season's batting against Tom Tango's Marcel, and the speed of following athletes.

python -m benchmarks.athlete_forecasts [first season] [last season]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import once, outside, timed, verdict
from modelling.athletes import one_athlete
from modelling.roles.meaning import Roles

RATES = ("on_base", "home_runs", "walks", "strikeouts")
TRIES = "plate_appearances"


def scored_players(batting: pd.DataFrame, season: int) -> pd.DataFrame:
    """Those with 200 appearances in the season, and any in the three before."""
    known = batting.loc[batting["season"].between(season - 3, season - 1), "player"]
    return batting[(batting["season"] == season) & (batting[TRIES] >= 200) & batting["player"].isin(known)]


def marcel(batting: pd.DataFrame, rate: str, target: pd.DataFrame) -> np.ndarray:
    """Three seasons weighted 5, 4 and 3, with 1,200 appearances at the league's rate, adjusted for age."""
    season = target["season"].iloc[0]
    past = batting[batting["season"].between(season - 3, season - 1)]
    weight = past["season"] - season + 6
    league = past.groupby("season")[rate].transform("sum") / past.groupby("season")[TRIES].transform("sum")
    parts = pd.DataFrame({"hits": past[rate], "tries": past[TRIES], "usual": league * past[TRIES]}).mul(weight, axis=0)
    sums = parts.groupby(past["player"]).sum().loc[target["player"]]
    regressed = (sums["hits"] + 1200 * sums["usual"] / sums["tries"]) / (sums["tries"] + 1200)
    under = 29 - target["age"].to_numpy()
    ageing = 1 + np.where(under > 0, 0.006, 0.003) * under
    return regressed.to_numpy() * (1 / ageing if rate == "strikeouts" else ageing)


def roles_for(batting: pd.DataFrame, rate: str) -> Roles:
    return modelling.propose_roles(batting, Roles().corrected(outcome=rate))


def forecasts(batting: pd.DataFrame, rate: str, season: int) -> pd.DataFrame:
    """From earlier seasons alone. Only the range of a result is told the season's appearances."""
    earlier, target = batting[batting["season"] < season], scored_players(batting, season)
    careers = modelling.follow_athletes(earlier, roles=roles_for(earlier, rate))
    rows = careers.rows_at(list(target["player"]), np.full(len(target), season))
    rows[TRIES] = target[TRIES].to_numpy()
    result = careers.fit.predict_result(rows, coverage=0.8, nearest=True)
    return pd.DataFrame(
        {
            "tries": rows[TRIES],
            "actual": (target[rate] / target[TRIES]).to_numpy(),
            "formline": careers.fit.predict(rows, levels=careers.own_levels)["expected"],
            "marcel": marcel(batting, rate, target),
            "covered": (result["lower"] <= target[rate].to_numpy()) & (target[rate].to_numpy() <= result["upper"]),
        }
    )


def scores(batting: pd.DataFrame, seasons: range) -> pd.DataFrame:
    """For each rate, our weighted error as a share of Marcel's, and the share of results in their 80% range."""
    found = {}
    for rate in RATES:
        table = pd.concat([forecasts(batting, rate, season) for season in seasons])
        ours, theirs = (
            np.sqrt(np.average((table[name] - table["actual"]) ** 2, weights=table["tries"]))
            for name in ("formline", "marcel")
        )
        found[rate] = {"error": ours / theirs, "covered": table["covered"].mean()}
    return pd.DataFrame(found).T


def speed(batting: pd.DataFrame) -> None:
    runners = modelling.read_table(outside("athletes/women_800m.csv.gz"))
    for name, table, roles in (("800 m", runners, None), ("batting", batting, roles_for(batting, "on_base"))):
        report_speed(name, table, roles or modelling.propose_roles(table))


def report_speed(name: str, table: pd.DataFrame, roles: Roles) -> None:
    seconds, careers = timed(lambda: modelling.follow_athletes(table, roles=roles))
    first = timed(lambda: one_athlete.trajectory(careers, careers.featured), budget=0)[0]
    names = iter(careers.current)
    switch = timed(lambda: one_athlete.trajectory(careers, next(names)))[0]
    print(f"{name}: fit {seconds:.2f} s and first chart {first:.2f} s of 2 {verdict(seconds + first <= 2)}")
    print(f"{name}: another athlete {switch:.3f} s of 0.3 {verdict(switch <= 0.3)}")
    # Each copy has athletes and meetings of its own.
    own = [column for column in (roles.who, roles.contest) if column]
    tenfold = pd.concat([table.assign(**{c: table[c] + f" {i}" for c in own}) for i in range(10)], ignore_index=True)
    # Both sides are medians of several runs. A first run also pays for new memory, so it is shown apart.
    job = partial(modelling.follow_athletes, tenfold, roles=roles)
    cold, ratio = once(job) / seconds, timed(job, budget=12)[0] / seconds
    print(f"{name}: ten times the athletes costs {ratio:.1f} times, of 12 {verdict(ratio <= 12)}; first run {cold:.1f}")


def main(first: int = 2012, last: int = 2015) -> None:
    batting = modelling.read_table(outside("athletes/batting.csv.gz"))
    found = scores(batting, range(first, last + 1))
    error, covered = float(np.exp(np.log(found["error"]).mean())), found["covered"].mean()
    print(f"Batting, {first} to {last}\n{found.round(3).to_string()}")
    print(f"Error {error:.3f} of Marcel's in geometric mean, of 0.98 {verdict(error <= 0.98)}")
    print(f"80% ranges cover {covered:.1%}, of 76 to 84% {verdict(0.76 <= covered <= 0.84)}")
    speed(batting)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
