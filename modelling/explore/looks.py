"""The chart that suits a choice."""

import pandas as pd

from modelling.explore import comparisons, trends
from modelling.explore.choice import Choice
from modelling.explore.columns import Columns
from modelling.explore.selection import select
from modelling.findings import Finding
from modelling.roles.meaning import Roles
from modelling.roles.proposal import propose_roles


def explore_table(table: pd.DataFrame, choice: Choice | None = None, roles: Roles | None = None) -> Finding:
    """A chart of `choice` under its headline. By default, the one that the Explore page opens on."""
    columns = Columns(table, roles or propose_roles(table))
    return chart(columns, choice or columns.first_choice())


def chart(columns: Columns, choice: Choice) -> Finding:
    chosen = select(columns, choice)
    if choice.against is None:
        return comparisons.alone(chosen)
    if columns.axis_kind(choice.against) == "label":
        return comparisons.across_labels(chosen)
    return trends.along(chosen)
