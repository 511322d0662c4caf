"""A club's form, table and outlook, for the Teams page, the debrief and the workbook."""

from modelling.reports.memory import remember
from modelling.tables.dataset import Dataset
from modelling.teams.ratings import TeamRatings, rate_teams


def team_ratings(data: Dataset) -> TeamRatings:
    return remember(data, "team ratings", lambda: rate_teams(data.table, roles=data.roles), large=True)
