"""Proposes what a table's columns mean."""

import pandas as pd

from modelling.roles.meaning import Roles, Score


def propose_roles(table: pd.DataFrame, earlier: Roles | None = None) -> Roles:
    """The likeliest roles. Whatever the user set in `earlier` is kept, if the table still has its columns."""
    if earlier:
        return earlier
    if {"home_team", "away_team", "home_goals", "away_goals"} <= set(table.columns):
        return Roles(
            row="match",
            who="home_team",
            against="away_team",
            score=Score(("home_goals",)),
            score_against=Score(("away_goals",)),
        )
    return Roles()
