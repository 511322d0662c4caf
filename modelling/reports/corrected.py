"""An analysis after the user has corrected what a table's columns mean."""

from contextlib import suppress
from dataclasses import replace

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.reports import season_report
from modelling.reports.given import data_of
from modelling.roles.meaning import COLUMN_ROLES, Roles

_EARLIER = "Before the columns were corrected"


def with_roles(analysis: Analysis, roles: Roles, table: str | None = None) -> Analysis:
    """Models that were built on other roles are proposed afresh. One that the user built is kept for comparison."""
    before, data = data_of(analysis).roles, data_of(analysis).with_roles(roles, name=table)
    if all(getattr(before, role) == getattr(data.roles, role) for role in ("row", *COLUMN_ROLES)):
        return replace(analysis, data=data)
    kept, own = analysis.kept, analysis.season
    with suppress(InputError):
        if own == season_report.model_of(replace(analysis, season=None)):
            own = None
    if own is not None and own not in dict(kept).values():
        kept = (*kept, (f"{_EARLIER} ({len(kept) + 1})", own))
    return replace(analysis, data=data, season=None, race=None, kept=kept)
