"""When each match was played, and in which season, from dates, rounds or the order of the rows."""

from itertools import pairwise

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import in_order, labels_of, season_label
from modelling.numerics import Floats, Ints
from modelling.teams.links import linked_leagues

EPOCH = pd.Timestamp("1970-01-01")
ONE_SEASON = "all matches"
YEAR = 365

_BREAK = 28  # days without a match that could be a close season
_LONG_BREAK = 60
_SHORTEST_YEAR = 270  # days from one season's start to the next
_LONGEST_SEASON = 500
_WEEK = 7.0


def dates_in(column: pd.Series) -> pd.Series | None:
    """A column as dates and times, or None if it holds something else, such as rounds."""
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    if column.dtype.kind in "iufb":
        return None
    text = column.astype("str")
    if not text.dropna().str.contains(r"\d+\W+\w+\W+\d+").any():
        return None
    dated = text.str.replace(r"(?<=:\d\d)\s*(Z|[+-]\d\d:?\d\d)$", "", regex=True)
    best = pd.to_datetime(dated, format="ISO8601", errors="coerce")
    if best.count() < text.count() / 2:
        best = pd.to_datetime(dated, format="mixed", dayfirst=_day_comes_first(dated), errors="coerce")
    return best if best.count() >= text.count() / 2 else None


def _day_comes_first(text: pd.Series) -> bool:
    """In dates such as 03/04/2024, only a number over 12 can say."""
    first, second = text.str.extract(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]\d\d").astype(float).to_numpy().T
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first == month_first and (np.abs(first - second) > 0).any():
        raise InputError(
            f"The dates in '{text.name}' could have the day or the month first. Read the file with "
            "modelling.read_table and its day_first option, or convert the column to dates."
        )
    return bool(day_first)


def days_of(dates: pd.Series) -> Floats:
    return (dates.dt.normalize() - EPOCH).dt.days.to_numpy(float)


def date_of(day: float) -> pd.Timestamp:
    return EPOCH + pd.Timedelta(days=day)


def seasons_from_dates(matches: pd.DataFrame) -> pd.Series:
    """Season labels for `matches` in order of `day`, from the breaks that linked leagues share."""
    labels = pd.Series("", index=matches.index, dtype="str")
    for leagues in set(linked_leagues(matches).values()):
        linked = matches[matches["league"].isin(leagues)]
        spans = [linked["day"].iloc[start:end] for start, end in pairwise([*_season_starts(linked), len(linked)])]
        ends = [(date_of(days.iloc[0]), date_of(days.iloc[-1])) for days in spans]
        over_new_year = any(first.year < last.year for first, last in ends)
        for days, (first, last) in zip(spans, ends, strict=True):
            # The data may begin in the spring of a season that started the year before.
            began = first.year - 1 if first.year == last.year and first.month < 6 else first.year
            labels[days.index] = season_label(began) if over_new_year else str(first.year)
    return labels


def _season_starts(matches: pd.DataFrame) -> list[int]:
    """A break ends a season if the fixtures after it repeat that season's, or bring in new teams."""
    days = matches["day"].to_numpy()
    fixtures = list(zip(matches["home"], matches["away"], strict=True))
    resumptions = np.flatnonzero(np.diff(days) >= _BREAK) + 1
    starts = [0]
    for start, end in pairwise([*resumptions, len(days)]):
        played = set(fixtures[starts[-1] : start])
        teams = {team for fixture in played for team in fixture}
        afresh = np.mean([fixture in played or not teams.issuperset(fixture) for fixture in fixtures[start:end]])
        long_enough = days[start] - days[starts[-1]] >= _SHORTEST_YEAR or days[start] - days[start - 1] >= _LONG_BREAK
        if long_enough and (afresh > 0.3 or days[end - 1] - days[starts[-1]] > _LONGEST_SEASON):
            starts.append(int(start))
    if max(days[end - 1] - days[start] for start, end in pairwise([*starts, len(days)])) > _LONGEST_SEASON:
        # Play that never stops is cut into calendar years.
        years = days.astype("datetime64[D]").astype("datetime64[Y]")
        return [int(start) for start in np.unique(years, return_index=True)[1]]
    return starts


def round_order(rounds: pd.Series) -> pd.Series:
    """Numbered rounds in their natural order, then named ones, such as finals, as they first appear."""
    labels = labels_of(rounds)
    distinct = list(labels.dropna().unique())
    numbered = in_order(label for label in distinct if any(letter.isdigit() for letter in label))
    order = [*numbered, *(label for label in distinct if label not in numbered)]
    return labels.map({label: float(place) for place, label in enumerate(order)}).astype(float).fillna(len(order))


def seasons_from_rounds(matches: pd.DataFrame) -> pd.Series:
    """One season, unless the rounds start again and teams play in them a second time."""
    by_league = matches.groupby("league")["order"]
    restarts = (by_league.diff() < 0) & (matches["order"] == by_league.transform("min"))
    if not restarts.any() or matches.duplicated(["league", "order", "home"]).mean() < 0.1:
        return pd.Series(ONE_SEASON, index=matches.index, dtype="str")
    return "season " + labels_of(restarts.groupby(matches["league"]).cumsum() + 1)


def days_from_order(matches: pd.DataFrame) -> pd.Series:
    """Stand-in days for undated matches: rounds a week apart, or closer if a year would not hold them."""
    days = pd.Series(0.0, index=matches.index)
    start = 0.0
    for season in in_order(matches["season"].unique()):
        for _, league in matches[matches["season"] == season].groupby("league"):
            ordered = league.sort_values("order", kind="stable")
            steps = _rounds(ordered)
            apart = np.clip((YEAR - _BREAK) // (steps[-1] + 1), 1, _WEEK)
            days[ordered.index] = start + steps * apart
        start = max(start + YEAR, days.max() + _BREAK)
    return days


def _rounds(matches: pd.DataFrame) -> Ints:
    """A new round begins where `order` changes, or a team would play twice."""
    steps = np.zeros(len(matches), dtype=np.intp)
    step, current = -1, None
    busy: set[str] = set()
    for row, (order, home, away) in enumerate(zip(matches["order"], matches["home"], matches["away"], strict=True)):
        if order != current or home in busy or away in busy:
            step, current, busy = step + 1, order, set()
        busy |= {home, away}
        steps[row] = step
    return steps
