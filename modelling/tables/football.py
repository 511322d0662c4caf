"""Any table of matches with home and away teams and scores, from each team's side."""

import re

import numpy as np
import pandas as pd

from modelling.errors import InputError

_TEAMS = ("{side}team", "{side}", "{side}name", "team{side}", "{side}club", "{side}side")
_SCORES = ("{side}goals", "{side}score", "{side}points", "{side}pts", "goals{side}", "score{side}", "ft{s}g", "{s}g")
_PAIRS = {
    "half_time_goals": ("hthg", "htag"),
    "shots": ("HS", "AS"),
    "shots_on_target": ("HST", "AST"),
    "team_fouls": ("HF", "AF"),
    "team_corners": ("HC", "AC"),
    "yellow_cards": ("HY", "AY"),
    "red_cards": ("HR", "AR"),
}


def squeezed(column: object) -> str:
    """ "Home Team", "home_team" and "HomeTeam" as one name."""
    return re.sub(r"[\W_]", "", str(column).lower())


def is_matches(table: pd.DataFrame) -> bool:
    """Whether each row is a match, with a home and an away team and their scores."""
    return _sides(table) is not None


def by_team(matches: pd.DataFrame) -> pd.DataFrame:
    """Two rows a match, the home team's first: `team`, `opponent`, `home`, `goals` and `goals_against`.

    Other home and away figures become the team's own and `..._against`. The match's columns stay as they
    are; one whose name is needed, such as the total `goals`, gets `match_` before it.
    """
    sides = _sides(matches)
    if sides is None:
        raise InputError(
            "A row for each team needs home and away teams and scores. "
            "Name those columns home_team, away_team, home_goals and away_goals."
        )
    teams, scores = sides
    pairs = {"goals": scores} | {name: pair for name, pair in _PAIRS.items() if set(pair) <= set(matches.columns)}
    for name in matches.columns:
        stem = str(name).removeprefix("home_")
        if stem != name and f"away_{stem}" in matches.columns and name not in (teams[0], scores[0]):
            pairs[f"team_{stem}" if stem in matches.columns or stem in pairs else stem] = (name, f"away_{stem}")
    size = len(matches)
    order = np.arange(2 * size).reshape(2, size).T.ravel()

    def interleaved(first: str, second: str) -> pd.Series:
        return pd.concat([matches[first], matches[second]]).take(order).reset_index(drop=True)

    own = {"team": interleaved(*teams), "opponent": interleaved(*teams[::-1]), "home": pd.Series(np.tile([1, 0], size))}
    for name, pair in pairs.items():
        own |= {name: interleaved(*pair), f"{name}_against": interleaved(*pair[::-1])}
    shared = matches.drop(columns=[*teams, *scores]).take(order % max(size, 1)).reset_index(drop=True)
    shared = shared.rename(columns={name: f"match_{name}" for name in own})
    leading = [name for name in shared.columns if name in ("league", "season", "date")]
    return pd.concat([shared[leading], pd.DataFrame(own), shared.drop(columns=leading)], axis=1)


def _sides(table: pd.DataFrame) -> tuple[tuple[str, str], tuple[str, str]] | None:
    """The home and away columns of the teams, and of the scores."""
    names = {squeezed(name): name for name in reversed(table.columns)}
    if "opponent" in names:
        return None

    def find(patterns: tuple[str, ...], numeric: bool) -> tuple[str, str] | None:
        for pattern in patterns:
            home, away = (names.get(pattern.format(side=side, s=side[0])) for side in ("home", "away"))
            if home and away and (not numeric or all(table[name].dtype.kind in "iuf" for name in (home, away))):
                return home, away
        return None

    teams, scores = find(_TEAMS, numeric=False), find(_SCORES, numeric=True)
    return (teams, scores) if teams and scores else None
