"""The kinds of analysis that can draft a debrief and fill a workbook."""

from importlib import import_module
from typing import Protocol

import pandas as pd

from modelling.debrief.analysis import Analysis, View
from modelling.findings import Finding

REPORTS = {"team": "Teams", "game": "Games", "athlete": "Athletes", "season": "Multilevel model", "race": "Races"}


class Report(Protocol):
    """What each module `<name>_report` offers. It takes its fits from `memory`, as its pages do."""

    def applies(self, analysis: Analysis) -> bool:
        """Whether the analysis's data suit this kind."""

    def draft(self, analysis: Analysis, choices: View) -> dict[str, Finding]:
        """A whole debrief about the chosen team, athlete or race. A card has the same key whatever the data."""

    def result_tables(self, analysis: Analysis) -> dict[str, pd.DataFrame]:
        """Every result table, by the name of its sheet."""

    def script(self, analysis: Analysis) -> str:
        """Lines of Python that make the same fits through the public API, and print their main figures.

        They may use `modelling`, `analysis`, `table` and `roles`. Users' text enters only as a literal, through !r.
        """


def report(name: str) -> Report:
    return import_module(f"modelling.reports.{name}_report")
