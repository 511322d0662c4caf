"""Which leagues share teams, and so share a calendar and a scale of strength."""

import pandas as pd


def linked_leagues(table: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """For each league, all those that it is linked to by teams in common, the largest first."""
    sizes = table["league"].value_counts()
    groups: list[tuple[set[str], set[str]]] = []
    for league, rows in table.groupby("league"):
        leagues, teams = {str(league)}, {*rows["home"].unique(), *rows["away"].unique()}
        for group in [group for group in groups if not teams.isdisjoint(group[1])]:
            groups.remove(group)
            leagues, teams = leagues | group[0], teams | group[1]
        groups.append((leagues, teams))
    ordered = [tuple(sorted(leagues, key=lambda name: (-sizes[name], name))) for leagues, _ in groups]
    return {league: leagues for leagues in ordered for league in leagues}
