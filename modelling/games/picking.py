"""Finding a match: by competition, season and team, or the most dramatic of the latest."""

import numpy as np
import pandas as pd

from modelling.games.scored_games import BEFORE, Games
from modelling.games.sides import Side
from modelling.labels import in_order
from modelling.teams.chances import RESULTS
from modelling.wording.figures import score_text

_LATEST = 800
_CROWDED = 5  # minutes
_LOW_POINT_WORTH = 3  # a comeback counts for this many swings of the same size


def played(games: Games, league: str | None = None, season: str | None = None, team: str | None = None) -> pd.DataFrame:
    """The rows of `Matches.sides` for the matches that have been played."""
    sides = games.matches.sides
    kept = sides["played"]
    for column, wanted in (("league", league), ("season", season), ("team", team)):
        if wanted is not None:
            kept = kept & (sides[column] == wanted)
    return sides[kept]


def leagues(games: Games) -> list[str]:
    return in_order(played(games)["league"].unique())


def seasons(games: Games, league: str) -> list[str]:
    """The latest first."""
    return list(played(games, league)["season"].unique())[::-1]


def teams(sides: pd.DataFrame) -> list[str]:
    return in_order(sides["team"].unique())


def match_names(games: Games, sides: pd.DataFrame) -> dict[str, int]:
    """A team's matches, the latest first, by names such as "Won 2–1 v Leeds (away), 3 March 2024"."""
    names: dict[str, int] = {}
    for row in sides.iloc[::-1].to_dict("records"):
        result = {1: "Won", 0: "Drew", -1: "Lost"}[int(np.sign(row["scored"] - row["conceded"]))]
        venue = {1: " (home)", 0: "", -1: " (away)"}[int(row["venue"])]
        day = games.matches.day_name(row["day"], row["season"])
        name = f"{result} {score_text(row['scored'], row['conceded'])} v {row['opponent']}{venue}, {day}"
        while name in names:
            name += ", again"
        names[name] = row["match"]
    return names


def most_dramatic(games: Games, sides: pd.DataFrame) -> Side:
    """Of the latest of these matches, a win from a low point with many swings. Failing that, the very latest."""
    matches = sides["match"].unique()
    for usable in (games.moments.sound & games.moments.timed, games.moments.sound):
        if usable[matches].any():
            matches = matches[usable[matches]]
            break
    else:
        matches = matches[-1:]
    steps = games.steps(matches[-_LATEST:])
    swings = np.abs(steps[list(RESULTS)].to_numpy() - steps[BEFORE].to_numpy()).max(axis=1)
    # Events that crowd one another make a poor first picture.
    gaps = steps["minute"].where(steps["side"] != 0).groupby(steps["match"]).diff()
    by_match = steps.assign(swing=swings - (gaps < _CROWDED)).groupby("match")
    rows = sides[sides["match"].isin(steps["match"])]
    lows = by_match[[BEFORE[0], BEFORE[2]]].min().loc[rows["match"]].to_numpy()
    low = np.where(rows["first"], lows[:, 0], lows[:, 1])
    drama = by_match["swing"].sum().loc[rows["match"]].to_numpy() + _LOW_POINT_WORTH * (1 - low)
    # A club's own file is told from that club's side, whoever won.
    counts = sides["team"].value_counts()
    is_club = rows["team"].map(counts) == sides["match"].nunique()
    ranked = rows.assign(is_club=is_club, won=rows["scored"] > rows["conceded"], drama=drama)
    best = ranked.sort_values(["is_club", "won", "drama"], kind="stable").iloc[-1]
    return Side(games, match=int(best["match"]), team=best["team"])
