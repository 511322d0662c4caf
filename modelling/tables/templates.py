"""Blank tables to fill in, with column names that the analyses recognise."""

from typing import NamedTuple

import pandas as pd

from modelling.tables.export import csv_bytes


class Template(NamedTuple):
    title: str
    advice: str
    columns: str

    def csv(self) -> bytes:
        return csv_bytes(pd.DataFrame(columns=self.columns.split()))


TEMPLATES = {
    "matches": Template(
        "Matches",
        "A row for each match. Add a column for any figure that might explain the score.",
        "league season date home_team away_team home_goals away_goals",
    ),
    "events": Template(
        "Goals and cards",
        "To load beside the matches: a row for each event, with 'goal' or 'red card' under 'event'.",
        "date minute team event",
    ),
    "athletes": Template(
        "Athletes over seasons",
        "A row for each performance. Add a column for anything that might explain the result. Type a time as 1:58.20.",
        "club athlete season date result",
    ),
    "head_to_head": Template(
        "Head-to-head races",
        "A row for each race, with 1 under 'won' if the rider won. End an action's name with its stage.",
        "race date rider opponent won speed_ratio leads_500m accelerates_450m overtakes_250m",
    ),
    "splits": Template(
        "Races with splits",
        "A row for each competitor in each race, with the running time at each mark, such as 1:41.23.",
        "race date round crew time_500m time_1000m time_1500m time_2000m",
    ),
}
