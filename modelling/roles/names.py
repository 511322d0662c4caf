"""Names that are not one to a column: a person's in two columns, and both sides' in one."""

import re
from typing import NamedTuple

import pandas as pd

from modelling.roles.column_facts import Column, Columns
from modelling.roles.meaning import Roles

_GIVEN = {"first", "given", "firstname", "givenname", "forename", "fname", "vorname", "prénom", "prenom"}
_FAMILY = {"last", "family", "lastname", "familyname", "surname", "lname", "nachname", "nom"}
_SEEDED = re.compile(r"(\D+) ([(\[])(\d\d?|WC|Q|LL)[)\]]$")
_SEEDED_SIDES = ("player", "winner", "loser")
_AWAY_FIRST = (" @ ", " at ")
_BETWEEN_SIDES = (" - ", " – ", " — ", " v ", " v. ", " vs ", " vs. ", " V ", " VS ", " Vs ", " : ", *_AWAY_FIRST)


class Fixture(NamedTuple):
    """A column such as "Ash v Birch"."""

    column: str
    separator: str
    away_first: bool


def name_parts(table: pd.DataFrame) -> tuple[str, str] | None:
    """The columns of given and family names, unless another already tells the same people apart by name."""
    labels = Columns(table, told={}).free(lambda column: column.is_label)
    given = [column for column in labels if column.says(_GIVEN)]
    for first in given:
        # "Athlete first name" goes with "Athlete last name", and "Vorname" with "Name".
        whose = set(first.words) - _GIVEN - {"name"}
        family = [c for c in labels if c is not first and set(c.words) - _FAMILY - {"name"} == whose]
        family.sort(key=lambda column: not column.says(_FAMILY))
        if family and not any(_holds_whole_names(column, first, family[0]) for column in labels):
            return first.name, family[0].name
    return None


def is_one_athletes_log(table: pd.DataFrame, roles: Roles) -> bool:
    """Whether there is a race time on each of many days, and no label that could tell people apart."""
    if roles.row != "other" or roles.who or roles.when is None or roles.outcome is None:
        return False
    measure, days = roles.measure(roles.outcome), table[roles.when]
    raced = measure.unit == "time" and bool(measure.lower_is_better)
    if not raced or days.dtype.kind != "M" or days.nunique() < max(0.8 * len(days), 4):
        return False
    return not Columns(table, told={}).free(lambda column: column.is_label and column.distinct > 1)


def seeded_names(table: pd.DataFrame) -> dict[str, str]:
    """The columns of names such as "Ann Lee [2]", each with its bracket. A club's "(2)" is its second team."""
    found = {}
    for column in Columns(table, told={}).named(_SEEDED_SIDES, lambda column: column.share_like(_SEEDED) > 0.05):
        parts = column.values.drop_duplicates().astype("str").str.extract(_SEEDED).dropna()
        if (parts.groupby(0)[2].nunique() > 1).sum() >= 2:
            found[column.name] = str(parts[1].mode()[0])
    return found


def fixture_in(table: pd.DataFrame) -> Fixture | None:
    for column in Columns(table, told={}).free():
        if separator := between_sides(column):
            return Fixture(column=column.name, separator=separator, away_first=separator in _AWAY_FIRST)
    return None


def venue_prefixes(table: pd.DataFrame, roles: Roles) -> tuple[str | None, str] | None:
    """What stands before an opponent's name at home, if anything, and away, as in "vs Ash" and "@ Birch"."""
    if roles.row != "side" or roles.against is None or roles.venue is not None:
        return None
    opponents = table[roles.against].dropna().astype("str")

    def used(prefixes: tuple[str, ...]) -> str | None:
        return next((prefix for prefix in prefixes if opponents.str.startswith(prefix).any()), None)

    away = used(("@", "at "))
    return (used(("vs. ", "vs ", "v ")), away) if away else None


def between_sides(column: Column) -> str | None:
    """What stands between two names in nearly every cell, if it is one that parts the sides of a match."""
    if not column.is_label:
        return None
    name = r".*[^\W\d].*"
    for separator in _BETWEEN_SIDES:
        if column.share_like(re.compile(name + re.escape(separator) + name)) > 0.9:
            return separator
    return None


def _holds_whole_names(column: Column, given: Column, family: Column) -> bool:
    rows = pd.DataFrame({"whole": column.cells, "given": given.cells, "family": family.cells}).dropna().head(20)
    whole = [first in both and last in both for both, first, last in rows.map(_folded).to_numpy()]
    return bool(whole) and all(whole)


def _folded(label: object) -> str:
    return str(label).casefold()
