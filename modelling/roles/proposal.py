"""Proposes what a table's columns mean, from their values as well as their names."""

from dataclasses import replace
from typing import Any

import pandas as pd

from modelling.labels import without_collections
from modelling.roles.column_facts import Columns
from modelling.roles.event_roles import event_roles
from modelling.roles.false_marks import checked_marks
from modelling.roles.football_data import as_football
from modelling.roles.match_roles import match_roles
from modelling.roles.meaning import COLUMN_ROLES, Roles, columns_in
from modelling.roles.result_roles import result_roles
from modelling.roles.setting import identifies
from modelling.roles.splits import race_roles
from modelling.roles.units import with_measures

_RACES = ("race", "mark", "head_to_head")
_YOUNGEST = 5


def propose_roles(table: pd.DataFrame, earlier: Roles | None = None) -> Roles:
    """The likeliest roles. Whatever the user set in `earlier` is kept, if the table still has its columns."""
    table = without_collections(table)
    told, measures = _still_told(table, earlier)
    columns = Columns(table, told)
    roles = _with_years_of_birth(_by_kind(table, columns), columns)
    roles = replace(
        roles,
        **told,
        identifiers=tuple(name for name, column in columns.all.items() if identifies(column)),
        measures=roles.measures | measures,
        told=(*told, *(f"measure:{column}" for column in measures)),
    )
    return with_measures(roles, table, columns)


def _by_kind(table: pd.DataFrame, columns: Columns) -> Roles:
    """Tries each kind of table in turn, from the one whose signs are hardest to mistake."""
    row = columns.told.get("row")
    if row in (None, "event") and (events := event_roles(columns)):
        return events
    columns.release()
    if row in (None, "match", "side") and (matches := match_roles(columns)):
        return as_football(matches, columns)
    if row in (None, *_RACES) and (races := race_roles(table)) and (checked := checked_marks(races, columns)):
        return checked
    columns.release()
    if row is None and (matches := match_roles(columns, by_position=True)):
        return matches
    columns.release()
    return result_roles(columns)


def _with_years_of_birth(roles: Roles, columns: Columns) -> Roles:
    """In skiing's results "Year" is the year of birth: it lies an athlete's age before the dates."""
    if roles.row not in ("result", "race") or "season" in columns.told or not (roles.season and roles.when):
        return roles
    years, dates = columns[roles.season], columns[roles.when].cells
    if not (years.is_number and years.is_season and dates.dtype.kind == "M"):
        return roles
    if (dates.dt.year - years.numbers).median() > _YOUNGEST:
        return replace(roles, season=None, born=roles.born or roles.season)
    return roles


def _still_told(table: pd.DataFrame, earlier: Roles | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The user's roles by field, and their measures by column."""
    if earlier is None:
        return {}, {}
    told, measures = {}, {}
    for entry in earlier.told:
        if entry.startswith("measure:"):
            column = entry.removeprefix("measure:")
            if column in table.columns:
                measures[column] = earlier.measure(column)
            continue
        value = getattr(earlier, entry)
        named = columns_in(value) if entry in COLUMN_ROLES or not isinstance(value, str) else ()
        if set(named) <= set(table.columns):
            told[entry] = value
    return told, measures
