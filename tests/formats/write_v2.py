"""Wrote v2.formline, with every kind of step, and what it showed: python -m tests.formats.write_v2

The example stands for files in users' hands, so it is never written again once version 2 is released.
"""

import hashlib
import json
from pathlib import Path

import modelling
from modelling.charts.theme import figure
from modelling.debrief.analysis import Analysis
from modelling.findings import Finding
from modelling.multilevel.formula import parse_formula
from modelling.saving.archive import analysis_bytes
from modelling.tables import steps
from modelling.tables.export import csv_bytes
from modelling.tables.options import SourceFile
from modelling.tables.reading import dataset_of
from modelling.wording.measures import Measure

CREWS = b"name,founded,born\nRedsluice,1901,1999-02-01\nNowhere,1950,2001-05-06\n"


def example():
    lanes = modelling.read_sample("lanes").head(120)
    tables = {"lanes": lanes[:90], "later": lanes[90:], "matches": modelling.read_sample("football").iloc[::40]}
    files = [SourceFile(f"{name}.csv", csv_bytes(table)) for name, table in tables.items()]
    data = dataset_of([*files, SourceFile("crews.csv", CREWS)], name="Example", simulated=True, stacking="none")
    data = data.with_step(steps.Sides.of(data.roles_of("matches"), table="matches")).with_main("lanes")
    data = data.with_step(
        steps.Opponents(("league", "date"), "team", table="matches"),
        steps.Stack("later", name="source"),
        steps.DropRepeats(),
        steps.Retype("time_2000m", "time"),
        steps.Rename("crew", "boat"),
        steps.MergeLabels("round", ("Heat",), "First"),
        steps.Join("crews", (("boat", "name"),)),
        steps.Age("age", "born", "date"),
        steps.Combine("entry", ("race", "boat"), ": "),
        steps.Lengthen(("time_500m", "time_1000m"), "mark", "split"),
        steps.Widen(("entry", "boat", "date", "round", "age", "time_2000m"), "mark", "split"),
        steps.Compute("fade", "if(time_500m < 1:35, time_2000m - 2*time_1000m, 0)"),
        steps.Window("form", "time_2000m", "rolling", within=("boat",), order="date", size=2, before=True),
        steps.Filter("time_2000m", high=400.0),
        steps.Summarise(("boat",), (("time_2000m", "min"), ("fade", "mean")), into="bests"),
        steps.KeepBest(("boat", "date"), "time_2000m", lowest=True),
        steps.KeepColumns(("entry",), exclude=True),
    )
    roles = data.roles.corrected(row="result", who="boat", outcome="time_2000m")
    data = data.with_roles(roles.with_measure("time_2000m", Measure("finishing time", "time", True)))
    model = parse_formula("goals ~ home + (1 | team)")
    analysis = Analysis(data, kept=(("Home", model),), view={"prepare_view": "Columns"}, title="Example")
    return analysis.with_findings([Finding("A chart", figure([{"x": [1, 2], "y": [3, 4]}]))])


def shown(analysis):
    data = analysis.data
    tables = {}
    for name, table in data.tables.items():
        whole = table.to_csv(index=False, lineterminator="\n", float_format="%.10g")
        roles = data.roles_of(name)
        tables[name] = {
            "top": whole.splitlines()[:3],
            "sha256": hashlib.sha256(whole.encode()).hexdigest(),
            "times": list(table.attrs["times"]),
            "roles": [roles.row, roles.who, roles.when, roles.outcome, roles.lower_is_better],
        }
    return {
        "main": data.main,
        "tables": tables,
        "kept": [[name, str(model)] for name, model in analysis.kept],
        "cards": [[card.id, card.headline, card.simulated] for card in analysis.cards],
    }


if __name__ == "__main__":
    made = example()
    Path(__file__).with_name("v2.formline").write_bytes(analysis_bytes(made))
    Path(__file__).with_name("v2-shown.json").write_text(json.dumps(shown(made), indent=1) + "\n")
