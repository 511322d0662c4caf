"""When and where a row happened: its date, season, competition and round."""

import re

import pandas as pd

from modelling.labels import names_a_season
from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

BIRTH = ("dob", "birth", "born", "birthdate", "birthday", "yob")
TEAMS = ("team", "club", "side", "squad", "nation", "country", "tm")
IDENTIFIERS = ("id", "no", "number", "num", "code", "key")

_COUNTED_TIME = ("day", "days", "matchday", "week", "gameweek", "wk", "session", "period", "month", "visit")
_WHOLE = re.compile(r"\d+")
_DAY = re.compile(r"\d{4}-\d\d-\d\d( 00:00:00)?")
_COMPETITIONS = ("league", "division", "div", "competition", "comp", "tournament", "conference", "tier")
_LONGEST_EVENT = pd.Timedelta(days=21)
_STAGES = ("stage", "phase", "round", "playoff", "playoffs", "matchday", "week", "wk")


def propose_when(columns: Columns, also: tuple[str, ...] = (), named_rounds: bool = False) -> str | None:
    """A date, or else a number that counts days, weeks, or any of `also`. `named_rounds` allows finals among them."""
    dates = columns.free(lambda column: column.is_date and not column.says(BIRTH))
    # Of several dates, one of birth is far earlier than the rest, and one of export never varies.
    dates.sort(key=lambda column: (not column.says(("date",)), column.distinct < 2, -_latest_year(column)))

    def counts(column: Column) -> bool:
        numbered = column.is_number or (named_rounds and column.share_like(_WHOLE) > 0.5)
        return numbered and column.distinct > 1 and len(column.words) < 3

    return columns.give("when", dates, columns.named((*_COUNTED_TIME, *also), counts))


def propose_season(columns: Columns) -> str | None:
    named = columns.named(("season",), lambda column: len(column.words) < 3 and column.distinct > 0)
    named.sort(key=lambda column: not column.is_season)
    named = [column for column in named if column.is_season or len(column.words) == 1 or column.says(IDENTIFIERS)]
    years = columns.named(("year", "yr"), lambda column: column.is_count and not column.says(BIRTH))
    written = columns.free(lambda column: column.is_label and column.is_season and not column.says(BIRTH))
    return columns.give("season", named, years, written)


def propose_competition(columns: Columns) -> str | None:
    found = columns.named(_COMPETITIONS, lambda c: c.distinct > 0 and (c.is_label or c.is_count) and len(c.words) < 3)
    return columns.give("competition", sorted(found, key=lambda column: not column.is_label))


def is_a_tour(rows: pd.DataFrame, roles: Roles) -> bool:
    """Whether the competitions are a string of short events, with the same sides going from one to the next."""
    if not (roles.competition and roles.who and roles.when) or rows[roles.when].dtype.kind != "M":
        return False
    days, events = rows[roles.when], rows[roles.competition]
    editions = days.groupby([events, days.dt.year])
    short = (editions.transform("max") - editions.transform("min")) <= _LONGEST_EVENT
    entered = events.groupby([rows[roles.who], days.dt.year]).transform("nunique")
    return bool(short.mean() > 0.8 and entered.median() >= 3)


def propose_stage(columns: Columns) -> str | None:
    found = columns.named(_STAGES, lambda column: column.distinct > 1 and not column.is_date)
    return columns.give("stage", found)


def times_across(table: pd.DataFrame) -> tuple[str, tuple[str, ...]] | None:
    """ "Season" or "Date", and the columns of figures, where three or more have one for a heading."""
    figures = [str(name) for name in table.select_dtypes("number").columns]
    for kind, heads in (("Season", names_a_season), ("Date", _DAY.fullmatch)):
        columns = tuple(filter(heads, figures))
        if len(columns) >= max(3, len(figures) / 2):
            return kind, columns
    return None


def identifies(column: Column) -> bool:
    """Whether it is a number such as "winner_id" or "match_no"."""
    return bool(column.words) and column.words[-1] in IDENTIFIERS and column.is_count


def names_a_match(column: Column) -> bool:
    """Whether the name is "match", "game_id" or the like."""
    rest = [word for word in column.words if word not in IDENTIFIERS]
    return len(rest) == 1 and rest[0] in ("match", "game", "fixture") and not column.is_date


def _latest_year(column: Column) -> int:
    return int(column.values.max().year) if column.cells.dtype.kind == "M" else 0
