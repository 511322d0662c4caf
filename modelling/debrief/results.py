"""An analysis's results as a workbook, and as a script that works them out again. Both come from the pages' reports."""

import ast
from contextlib import suppress
from io import BytesIO
from textwrap import indent
from zipfile import ZipFile

import pandas as pd

from modelling.debrief.analysis import Analysis
from modelling.errors import InputError
from modelling.reports.catalogue import REPORTS, report
from modelling.reports.settling import settled
from modelling.saving.archive import analysis_bytes
from modelling.tables.export import excel_bytes

# Users' text enters the script only as a string literal.
_OPENING = '''\
"""Fits the models of a Formline analysis again. Run it where Formline is installed: python analysis.py"""

from pathlib import Path

import modelling
from modelling.debrief.results import result_tables

analysis = modelling.open_analysis(Path(__file__).with_name("analysis.formline"))
table = analysis.data.table  # the files that were loaded, prepared as they were in the app
roles = analysis.data.roles  # what their columns mean
if analysis.data.simulated:
    print("Simulated data")
'''
_PART = """
# {title}
try:
{lines}
except modelling.InputError as error:
    print("Not fitted.", error)
"""
_CLOSING = """
# Every sheet of the workbook
sheets = result_tables(analysis)
for name, sheet in sheets.items():
    print("", name, sheet.to_string(max_rows=60), sep="\\n")
"""


def saved_file(analysis: Analysis) -> bytes:
    """The .formline file to take to another machine, with the suggested models written in."""
    return analysis_bytes(settled(analysis))


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """Every result table by name. The first, "About", says what the models are, and why any could not be fitted."""
    analysis, data = settled(analysis), analysis.data
    if data is None:
        raise InputError("Results need data, and none is loaded. Load a file on the Data page.")
    about = [("Data", data.name), ("Simulated", "Yes" if data.simulated else "No")]
    models = [("Season model", analysis.season), *((f"Kept model: {name}", model) for name, model in analysis.kept)]
    about += [(name, f"{model} ({model.family.replace('_', ' ')})") for name, model in models if model]
    sheets: dict[str, pd.DataFrame] = {}
    for name in _applying(analysis):
        title = REPORTS[name]
        try:
            tables = report(name).result_tables(analysis)
        except InputError as error:
            about.append((title, f"Not fitted. {error}"))
            continue
        named = {f"{title}, {sheet}" if sheet in sheets else sheet: table for sheet, table in tables.items()}
        about.append((title, f"Sheets: {'; '.join(named)}"))
        sheets |= named
    return {"About": pd.DataFrame(about, columns=["Item", "Description"]), **sheets}


def workbook(analysis: Analysis) -> bytes:
    return excel_bytes(result_tables(analysis))


def script_bundle(analysis: Analysis) -> bytes:
    """A zip file of the script and the analysis that it reads, so that the two cannot fall out of step."""
    analysis, parts = settled(analysis), []
    for name in _applying(analysis):
        with suppress(InputError):  # the closing lines print the reason
            lines = report(name).script(analysis).strip()
            if ast.parse(lines).body:  # a report with nothing to fit gives only a comment
                parts.append(_PART.format(title=REPORTS[name], lines=indent(lines, "    ")))
    file = BytesIO()
    with ZipFile(file, "w") as bundle:
        bundle.writestr("analysis.py", "".join([_OPENING, *parts, _CLOSING]))
        bundle.writestr("analysis.formline", analysis_bytes(analysis))
    return file.getvalue()


def _applying(analysis: Analysis) -> list[str]:
    return [name for name in REPORTS if report(name).applies(analysis)]
