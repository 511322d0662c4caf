"""The steps that give each person or side a column of its own, as the pages need."""

import pandas as pd

from modelling.roles.meaning import Roles
from modelling.roles.names import fixture_in, name_parts
from modelling.tables.steps import AnyStep, Combine, Compute

_FULL_NAME = "Full name"
_SIDES = ("Home team", "Away team")


def joining_names(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """Two people can share a family name, so it is joined to the given name."""
    wanted = roles.row not in ("match", "side", "event") and _FULL_NAME not in table.columns
    parts = name_parts(table) if wanted else None
    if parts is None:
        return []
    if table[list(parts)].notna().all(axis=None):
        return [Combine(name=_FULL_NAME, columns=parts)]
    given, family = map(_in_expression, parts)
    both = f'if(missing({family}), {given}, {given} & " " & {family})'
    return [Compute(name=_FULL_NAME, expression=f"if(missing({given}), {family}, {both})")]


def parting_sides(table: pd.DataFrame, roles: Roles) -> list[AnyStep]:
    """From a column such as "Ash v Birch". The sides keep their order, so that each stays with its score."""
    wanted = not roles.has_matches and roles.row != "event" and not set(_SIDES) & set(table.columns)
    fixture = fixture_in(table) if wanted else None
    if fixture is None:
        return []
    column = _in_expression(fixture.column)
    names = _SIDES[::-1] if fixture.away_first else _SIDES
    return [
        Compute(name=name, expression=f'piece({column}, "{fixture.separator}", {place})')
        for place, name in enumerate(names, start=1)
    ]


def _in_expression(column: str) -> str:
    return "`" + column.replace("`", "``") + "`"
