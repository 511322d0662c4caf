"""A table of matches from each team's side, and the checks that football's own columns allow."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.roles.meaning import Roles, Score
from modelling.roles.proposal import propose_roles
from modelling.roles.venues import home_side
from modelling.tables.attrs import units_of, with_units

_PAIRS = {
    "half_time_goals": ("hthg", "htag"),
    "shots": ("HS", "AS"),
    "shots_on_target": ("HST", "AST"),
    "team_fouls": ("HF", "AF"),
    "team_corners": ("HC", "AC"),
    "yellow_cards": ("HY", "AY"),
    "red_cards": ("HR", "AR"),
}
_AT_MOST = (
    ("hthg", "home_goals", "more home goals at half-time than at the end"),
    ("htag", "away_goals", "more away goals at half-time than at the end"),
    ("HST", "HS", "more home shots on target than shots"),
    ("AST", "AS", "more away shots on target than shots"),
)


def squeezed(column: object) -> str:
    """ "Home Team", "home_team" and "HomeTeam" as one name."""
    return re.sub(r"[\W_]", "", str(column).lower())


def is_matches(table: pd.DataFrame) -> bool:
    """Whether each row is a match, with two teams and their scores."""
    roles = propose_roles(table)
    return roles.row == "match" and roles.has_matches


def sides_of(roles: Roles) -> tuple[str, str, Score, Score]:
    """The columns of a match's two teams, and their scores."""
    if roles.row != "match" or not (roles.who and roles.against and roles.score and roles.score_against):
        raise InputError(
            "A row for each team needs home and away teams and scores. Point them out on the Data page, "
            "or name those columns home_team, away_team, home_goals and away_goals."
        )
    return roles.who, roles.against, roles.score, roles.score_against


def by_team(matches: pd.DataFrame, roles: Roles | None = None, scored: str = "goals") -> pd.DataFrame:
    """Two rows a match, the home team's first: `team`, `opponent`, `home`, `goals` and `goals_against`.

    Other home and away figures become the team's own and `..._against`. The match's columns stay as they
    are; one whose name is needed, such as the total `goals`, gets `match_` before it.
    """
    roles = roles or propose_roles(matches)
    home, away, *scores = sides_of(roles)
    plain = [score.columns[0] for score in scores if score == Score(score.columns[:1])]
    columns = {name: pair for name, pair in _PAIRS.items() if set(pair) <= set(matches.columns)}
    for name in matches.columns:
        stem = str(name).removeprefix("home_")
        if stem != name and f"away_{stem}" in matches.columns and name not in (home, *plain):
            taken = stem in matches.columns or stem in columns or stem in (scored, "team", "opponent", "home")
            columns[f"team_{stem}" if taken else stem] = (name, f"away_{stem}")
    size = len(matches)
    rows, sides = np.divmod(np.arange(2 * size), 2)

    def interleaved(first: pd.Series, second: pd.Series) -> pd.Series:
        return pd.concat([first, second]).take(sides * size + rows).reset_index(drop=True)

    at_home = home_side(matches, roles)
    own = {
        "team": interleaved(matches[home], matches[away]),
        "opponent": interleaved(matches[away], matches[home]),
        "home": interleaved(at_home > 0, at_home < 0).astype(int),
    }
    pairs = {scored: [matches[name] for name in plain] if len(plain) == 2 else [score.of(matches) for score in scores]}
    pairs |= {name: [matches[column] for column in pair] for name, pair in columns.items()}
    for name, (first, second) in pairs.items():
        own |= {name: interleaved(first, second), f"{name}_against": interleaved(second, first)}

    shared = matches.drop(columns=[home, away, *plain]).take(rows).reset_index(drop=True)
    shared = shared.rename(columns={name: f"match_{name}" for name in own})
    leading = [name for name in shared.columns if name in ("league", "season", "date")]
    teams = pd.concat([shared[leading], pd.DataFrame(own), shared.drop(columns=leading)], axis=1)
    return with_units(teams, units_of(matches))


def impossible_in_football(numbers: Mapping[str, pd.Series]) -> Iterator[tuple[pd.Series, str]]:
    """The rows with each fault, in a table that has football-data.co.uk's columns."""
    for part, whole, fault in _AT_MOST:
        if part in numbers and whole in numbers:
            yield numbers[part] > numbers[whole], fault
    if {"sa", "hthg"} <= set(numbers) and "HST" not in numbers and numbers["sa"].median() < 1:
        yield (numbers["sa"] < 0) | (numbers["sa"] > 1), "a shooting accuracy ('sa') outside 0 to 1"
