"""Accuracy and speed of the chances through a match: `python -m benchmarks.games`."""

import numpy as np
import pandas as pd

import modelling
from benchmarks.measure import outside, timed, verdict
from modelling.games import one_match
from modelling.games.scored_games import Games
from modelling.games.sides import Side
from modelling.teams.chances import RESULTS

UNTIL = "2021-07-01"


def english_tables() -> list[pd.DataFrame]:
    return [pd.read_csv(outside(f"games/premier_league_{name}.csv.gz")) for name in ("matches", "events")]


def held_out(games: Games, later: pd.DataFrame, margin: pd.Series, at: list[int]) -> pd.DataFrame:
    """The chances at each time in the `later` matches, with what happened and the ranked probability score."""
    rows = games.chances(at=at)
    rows = rows[rows["match"].isin(later.index)].reset_index(drop=True)
    happened = np.eye(3)[1 - np.sign(margin[rows["match"]]).astype(int)]
    rows[[f"{result}_happened" for result in RESULTS]] = happened
    misses = (rows[list(RESULTS)].to_numpy() - happened).cumsum(axis=1)
    return rows.assign(score=(misses[:, :2] ** 2).mean(axis=1))


def premier_league() -> pd.DataFrame:
    matches, events = english_tables()
    games = modelling.analyse_games(matches, events, until=UNTIL)
    later = matches[matches["date"] >= UNTIL].set_index("match")
    return held_out(games, later, later["home_goals"] - later["away_goals"], list(range(0, 90, 5)))


def calibration(rows: pd.DataFrame, equal_counts: bool) -> pd.DataFrame:
    """For each result and each of five bins: the rows, and what happened less the mean chance, in points."""
    tables = {}
    for result in RESULTS:
        chance = rows[result]
        bins = pd.qcut(chance, 5, labels=False) if equal_counts else np.minimum(5 * chance // 1, 4)
        tables[result] = (100 * (rows[f"{result}_happened"] - chance)).groupby(bins).agg(rows="size", miss="mean")
    return pd.concat(tables, axis=1)


def worst_miss(table: pd.DataFrame) -> float:
    return float(np.nanmax(np.abs(table.xs("miss", axis=1, level=1).to_numpy())))


def accuracy() -> None:
    rows = premier_league()
    score, by_minute = rows["score"].mean(), rows.groupby("at")["score"].mean()
    print(f"Ranked probability score over {rows['match'].nunique():,} later matches: {score:.5f}", end=" ")
    print(f"of at most 0.1458, {verdict(score <= 0.1458)}")
    print("  by minute:", ", ".join(f"{minute}: {by_minute[minute]:.4f}" for minute in (0, 15, 45, 75)))
    for equal_counts, name in ((True, "equal numbers of rows"), (False, "20 points' width")):
        table = calibration(rows, equal_counts)
        worst = worst_miss(table)
        print(f"Five bins of {name}: worst miss {worst:.1f} percentage points of 3, {verdict(worst <= 3)}")
        print(table.round(1).to_string())


def quarters() -> None:
    table = pd.read_csv(outside("games/afl_quarters.csv.gz"))
    games = modelling.analyse_games(table, until="2023-01-01")
    results = games.matches.for_rows(games.matches.table)
    later = results[table["year"] >= 2023]
    rows = held_out(games, later, later["home_score"] - later["away_score"], [0, 1, 2, 3])
    scores = ", ".join(f"{score:.4f}" for score in rows.groupby("at")["score"].mean())
    worst = worst_miss(calibration(rows, equal_counts=True))
    print(f"Australian football, {len(later)} later matches, at the start and each break: {scores}")
    print(f"  worst miss in five bins of equal numbers: {worst:.1f} points")


def promises() -> None:
    matches, events = english_tables()
    games = modelling.analyse_games(matches, events, until=UNTIL)
    chances = games.chances()[list(RESULTS)]
    start = games.chances(at=[0])[list(RESULTS)].to_numpy()
    forecasts = modelling.rate_teams(matches, until=UNTIL).forecasts[list(RESULTS)].to_numpy()
    last_day = events["match"].isin(matches.loc[matches["date"] == matches["date"].max(), "match"])
    late = last_day & (events["minute"].str.split("+").str[0].astype(int) > 60)
    changed = modelling.analyse_games(matches, events[~late], until=UNTIL)
    early = [one.chances(at=[15, 45, 60])[list(RESULTS)] for one in (games, changed)]
    gaps = {
        "the chances' sum from 1": (chances.sum(axis=1) - 1).abs().max(),
        "the start from the fixture's forecast": np.abs(start - forecasts).max(),
        "chances up to minute 60, once later events are deleted": np.abs((early[0] - early[1]).to_numpy()).max(),
    }
    for name, gap in gaps.items():
        print(f"Largest difference of {name}: {gap:.1e}, {verdict(gap < 1e-12)}")

    ratings = modelling.rate_teams(matches)
    ratings.expected()
    seconds, games = timed(lambda: modelling.analyse_games(matches, events, ratings=ratings))
    print(f"Fit {len(matches):,} matches beyond their ratings: {seconds:.3f} s of 2, {verdict(seconds <= 2)}")

    def switch() -> None:
        side = Side(games, match=3000, team=games.matches.table.at[3000, "home"])
        one_match.curve(side)
        one_match.parts(side)

    seconds, _ = timed(switch)
    print(f"Another match's charts: {seconds:.3f} s of 0.3, {verdict(seconds <= 0.3)}")


def main() -> None:
    accuracy()
    quarters()
    promises()


if __name__ == "__main__":
    main()
