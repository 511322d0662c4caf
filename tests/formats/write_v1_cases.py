"""Wrote the examples in v1/ from simulated data, and what Formline 1.0.0 showed for them in v1/shown.json.

It needs that release's code: run it from a checkout of commit 604442a, with this folder as its argument. The examples
stand for files in users' hands, so they are never written again.
"""

import hashlib
import io
import json
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

import openpyxl
import pandas as pd
from modelling.tables.preparation import AddedColumn, Filter, Preparation

import modelling
from modelling.debrief import store
from modelling.debrief.analysis import Analysis
from modelling.debrief.results import saved_file, settled
from modelling.multilevel.formula import parse_formula
from modelling.races import proposal
from modelling.races.story import draft
from modelling.seasons.trajectories import trajectories
from modelling.tables.dataset import Dataset, SourceFile


def dataset(name, files, **preparation):
    sources = tuple(SourceFile(*file) for file in files.items())
    return Dataset(name, sources, Preparation(**preparation), simulated=True)


def csv(table, **options):
    return table.to_csv(index=False, **options).encode()


def workbook(sheets, merge=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(file)
    return file.getvalue()


def with_race_cards(analysis):
    races = modelling.analyse_races(analysis.data.table, analysis.race)
    return analysis.with_findings(draft(races, races.featured, races.curves(races.featured).competitors[0])[:2])


def cases():
    football = modelling.read_sample("football").iloc[::12]
    lanes = modelling.read_sample("lanes").head(360)
    site = football.rename(columns={"home_team": "HomeTeam", "away_team": "AwayTeam", "home_goals": "FTHG"})
    site = site.rename(columns={"away_goals": "FTAG", "league": "Div", "date": "Date"}).drop(columns="season")
    repeated = pd.concat([site, site.head(3)])

    operations = ("sum", "difference", "product", "ratio", "greater", "less", "equal")
    added = [AddedColumn(f"{operation} column", operation, "goals", "goals_against") for operation in operations]
    added += [AddedColumn("log", "log", "sum column"), AddedColumn("scaled", "product", "sa", -2.5)]
    prepared = dataset(
        "Every preparation",
        {"a.csv": csv(repeated[:300], date_format="%d/%m/%Y"), "b.csv": csv(repeated[300:], sep=";", decimal=",")},
        types=(("Div", "label"), ("FTHG", "number")),
        per="team",
        drop_repeats=True,
        added=tuple(added),
        filters=(
            Filter("team", (football.home_team.iloc[0],), exclude=True),
            Filter("goals", high=4.0),
            Filter("date", low="2016-01-01", high="2023-12-31"),
            Filter("log", low=0.0, high=0.5, exclude=True),
        ),
    )
    yield "preparation", Analysis(prepared, season=parse_formula("goals ~ home + (1 | team)"))

    matches = dataset("Matches", {"matches.csv": csv(football)})
    kept = Analysis(
        matches,
        season=parse_formula("goals ~ sa + (1 | league:season)"),
        kept=(
            ("Plain", parse_formula("goals ~ 1 + (1 | season)")),
            ("Normal", replace(parse_formula("fouls ~ cards + (1 | season)"), family="gaussian")),
        ),
        view={"highlight": "Coast League"},
        title="Kept models",
    )
    kept = kept.with_findings([trajectories(modelling.fit_multilevel(matches.table, kept.season))])
    yield "kept-models", kept.with_card_edited(kept.cards[0].id, notes="A note", video="https://example.org/clip")

    races = dataset("Lanes", {"lanes.csv": csv(lanes)})
    yield "race", with_race_cards(Analysis(races, race=replace(proposal.propose(races.table), replicates=20)))
    as_race = replace(proposal.propose_matches(matches.table), replicates=20)
    yield "football-as-race", with_race_cards(Analysis(matches, race=as_race, view={"race_view": "Why it moved"}))

    # Files that later readers read differently.
    heat = [["race", "round", "runner", "code", "time", "gap"], ["Heat 1", None, "A", 1819, time(23, 30), 1.234]]
    heat += [[None, None, "B", 1920, datetime(1900, 1, 1, 1, 30), 2], ["Heat 2", "x", "C", 2021, time(19, 12), 3]]
    sheets = {"2022": [*heat, ["Total", "x", "y", 5, time(1), 99]], "2023": heat, "Notes": [["None"]]}
    book = {"heats.xlsx": workbook(sheets, merge="A2:B3")}
    chosen = (("heats.xlsx", "2022"), ("heats.xlsx", "2023"))
    yield "workbook", Analysis(dataset("Heats", book, sheets=chosen, types=(("gap", "label"),)))
    club = b"Date,Home,Away,HG,AG,players,Country,HFKC,AFKC\n9/2/2023,A,B,1,0,7,X,9,8\n10/7/2023,B,A,2,2,9,Y,7,6\n"
    yield "club", Analysis(dataset("Club", {"club.csv": club}))
    marks = "бегун\tmark\tminute\tload\tday\tdob\n" + "".join(
        f"Бегунья {i}\t{10 + i / 10:.2f}{'w' if i == 3 else ''}\t{'45+1' if i == 5 else i}\t12.{i}45\t01/02/202{i}\t"
        f"2000-01-1{i}\n"
        for i in range(9)
    )
    yield "text", Analysis(dataset("Marks", {"marks.tsv": marks.encode("cp1251")}, day_first=False))
    file = io.BytesIO()
    pd.DataFrame({"bib": ["1", "2"], "gap": [1.0, 2.0], "time": pd.to_timedelta([61, 62.5], "s")}).to_parquet(file)
    yield "parquet", Analysis(dataset("Bibs", {"bibs.parquet": file.getvalue()}))


def shown(analysis):
    table = analysis.data.table
    models = {"season": analysis.season, **dict(analysis.kept)}
    return {
        "types": {name: str(dtype) for name, dtype in table.dtypes.items()},
        "rows": len(table),
        "top": table.head(3).to_csv(index=False, lineterminator="\n").splitlines(),
        "sha256": hashlib.sha256(csv(table, lineterminator="\n", float_format="%.10g")).hexdigest(),
        "models": {
            name: [str(model), model.family, modelling.fit_multilevel(table, model).loglik]
            for name, model in models.items()
            if model and len(table) > 100
        },
        "stages": [[stage.name, list(stage.covariates)] for stage in analysis.race.stages] if analysis.race else None,
        "cards": [[card.id, card.headline, card.notes, card.video] for card in analysis.cards],
    }


if __name__ == "__main__":
    folder, expected = Path(sys.argv[1]) / "v1", {}
    folder.mkdir()
    for name, analysis in cases():
        (folder / f"{name}.formline").write_bytes(saved_file(analysis))
        expected[name] = shown(settled(analysis))
        if name == "kept-models":
            with tempfile.TemporaryDirectory() as os.environ["FORMLINE_DATA_DIR"]:
                revision = store.save(analysis, None)
                shutil.copytree(store._folder(revision.id), folder / "automatic-save")
    (folder / "shown.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
