"""football-data.co.uk's season files, and the predictors of the football paper."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from modelling.cells import Mask
from modelling.errors import InputError
from modelling.labels import labels_of, season_label, season_start
from modelling.tables.football import squeezed
from modelling.tables.log import Log

LEAGUES = {
    "E0": "Premier League",
    "E1": "Championship",
    "E2": "League One",
    "E3": "League Two",
    "EC": "National League",
    "D1": "Bundesliga",
    "D2": "2. Bundesliga",
    "I1": "Serie A",
    "I2": "Serie B",
    "SP1": "La Liga",
    "SP2": "Segunda División",
    "F1": "Ligue 1",
    "F2": "Ligue 2",
    "N1": "Eredivisie",
    "B1": "Belgian Pro League",
    "P1": "Primeira Liga",
    "T1": "Süper Lig",
    "G1": "Greek Super League",
    "SC0": "Scottish Premiership",
    "SC1": "Scottish Championship",
    "SC2": "Scottish League One",
    "SC3": "Scottish League Two",
}
KICK_OFF = "Time"

# The site's usual name for each column, then those in its older files and its files of other countries.
_ESSENTIAL = {
    "date": ("date",),
    "home_team": ("hometeam", "ht", "home"),
    "away_team": ("awayteam", "at", "away"),
    "home_goals": ("fthg", "hg"),
    "away_goals": ("ftag", "ag"),
}


def is_football_file(columns: Iterable[str]) -> bool:
    """Whether these are the site's columns, and not yet a row for each team."""
    names = set(map(squeezed, columns))
    return "opponent" not in names and all(names.intersection(spellings) for spellings in _ESSENTIAL.values())


def is_from_the_site(columns: Iterable[str]) -> bool:
    """Whether the file also names its league as the site does, so that its dates are day first. A club's may not be."""
    names = set(map(squeezed, columns))
    return is_football_file(names) and ("div" in names or {"country", "league"} <= names)


def with_predictors(raw: pd.DataFrame, absent: Callable[[str], Mask], log: Log) -> pd.DataFrame:
    """The paper's columns, then the files' own.

    A column that a file already has under one of those names stays as it is. `absent` marks the rows of the other
    files, which are filled in.
    """
    derived = predictors(raw)
    derived["league"] = _leagues_told_apart(derived["league"], raw)
    derived["season"] = _given_seasons(raw).fillna(seasons(derived["date"], derived["league"]))
    if {"HFKC", "AFKC"} <= set(raw.columns) and all(raw[name].dtype.kind in "if" for name in ("HFKC", "AFKC")):
        derived["fouls"] = derived["fouls"].fillna(raw["HFKC"] + raw["AFKC"])
        log.notes.append("Where a file has no fouls, 'fouls' holds free kicks conceded, which include offsides.")
    for name in derived.keys() & set(raw.columns):
        own, filled_in = raw[name], derived[name]
        if own.dtype.kind == "O" or filled_in.dtype.kind == "O":
            own, filled_in = labels_of(own), labels_of(filled_in)
        derived[name] = own.mask(absent(name), filled_in) if absent(name).any() else raw[name]
    return one_row_a_match(derived, raw, log)


def predictors(raw: pd.DataFrame) -> dict[str, pd.Series]:
    """The paper's columns. Each is missing wherever any of its parts is."""

    def number(*spellings: str) -> pd.Series:
        values = _column(raw, *spellings)
        if values.dtype.kind not in "if":
            raise InputError(f"'{values.name}' must hold numbers in a football file. Check its cells and its type.")
        return values

    def both(statistic: str) -> pd.Series:
        return number(f"h{statistic}") + number(f"a{statistic}")

    date = _column(raw, "date")
    if date.dtype.kind != "M":
        raise InputError(f"'{date.name}' must hold dates in a football file. Check its cells and its type.")
    league = labels_of(_column(raw, "div", "league")).replace(LEAGUES).fillna("Unnamed league")
    home, away = (number(*_ESSENTIAL[side], squeezed(side)) for side in ("home_goals", "away_goals"))
    hthg, htag, shots = number("hthg"), number("htag"), both("s")
    lead = hthg - htag
    return {
        "league": league,
        "season": _given_seasons(raw).fillna(seasons(date, league)),
        "date": date,
        **{side: labels_of(_column(raw, *_ESSENTIAL[side])) for side in ("home_team", "away_team")},
        "home_goals": home,
        "away_goals": away,
        "goals": home + away,
        "hthg": hthg,
        "htag": htag,
        "sa": (both("st") / shots.where(shots > 0)).fillna(number("sa")),
        "fouls": both("f").fillna(number("fouls")),
        "cards": (both("y") + both("r")).fillna(number("cards")),
        "home1h": np.sign(lead).clip(0),
        "away1h": np.sign(-lead).clip(0),
        "corners": both("c").fillna(number("corners")),
        "dhtg": lead.abs(),
        "players": pd.Series(11, index=raw.index),
    }


def _column(raw: pd.DataFrame, *spellings: str) -> pd.Series:
    """In each row, the first of these columns that has a value."""
    held = [raw[name] for spelling in spellings for name in raw.columns if squeezed(name) == spelling]
    merged = held[0] if held else pd.Series(np.nan, index=raw.index)
    for other in held[1:]:
        merged = merged.where(merged.notna(), other)
    return merged


def _leagues_told_apart(league: pd.Series, raw: pd.DataFrame) -> pd.Series:
    """With its country after each name that two countries use. A league known by its code has none."""
    country = labels_of(_column(raw, "country"))
    shared = country.fillna("").groupby(league).transform("nunique") > 1
    return league.mask(shared & country.notna(), league + " (" + country + ")")


def _given_seasons(raw: pd.DataFrame) -> pd.Series:
    given = labels_of(_column(raw, "season"))
    return given.map({season: _spelt(season) for season in given.dropna().unique()}).astype("str")


def seasons(date: pd.Series, league: pd.Series) -> pd.Series:
    """Seasons turn on 1 July, unless a league has played on from June without a break of three weeks.

    A summer league, which plays in every month from April to September and never in January, goes by the year.
    """
    start = date.dt.year.mask(date.dt.month < 7, date.dt.year - 1)
    for _, days in date[date.dt.month.between(6, 8)].sort_values().groupby(league):
        spell = (days.diff() > pd.Timedelta(days=21)).cumsum()
        late = (days.groupby(spell).transform("first").dt.month == 6) & (days.dt.month > 6)
        start.loc[late.index[late]] -= 1
    labels = start.map({year: season_label(int(year)) for year in start.dropna().unique()}).astype("str")
    year, month = date.dt.year, date.dt.month
    all_summer = month.where(month.between(4, 9)).groupby([league, year]).transform("nunique") == 6
    summer = all_summer.groupby(league).transform("any") & ~(month == 1).groupby(league).transform("any")
    return labels.mask(summer, labels_of(year))


def _spelt(season: str) -> str:
    start = season_start(season)
    return season if start is None else season_label(start)


def one_row_a_match(derived: dict[str, pd.Series], raw: pd.DataFrame, log: Log) -> pd.DataFrame:
    """The derived columns and the rest. Of two copies of a match, as in a season downloaded twice, the fuller stays."""
    table = pd.concat([pd.DataFrame(derived), raw.drop(columns=list(derived), errors="ignore")], axis=1)
    log.notes.append("Recognised as football-data.co.uk results: league, season and the predictors have been added.")
    nameless = table["home_team"].isna() & table["away_team"].isna()
    fullest_first = table.notna().sum(axis=1).sort_values(ascending=False, kind="stable").index
    repeated = (
        table.loc[fullest_first, ["league", *_ESSENTIAL]].duplicated().sort_index() & table["date"].notna() & ~nameless
    )
    log.leave_out("with no teams", nameless.sum())
    log.leave_out("repeating a match", repeated.sum())
    return table[~nameless & ~repeated].reset_index(drop=True)
