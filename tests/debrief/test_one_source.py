"""The pages, the workbook and the script give the same figures, on simulated data with gaps.

Figures are read from what the pages send to the browser, from the Excel file, and from the script once it has run
with nothing in memory.
"""

import json
import re
import runpy
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from modelling import read_sample
from modelling.debrief.analysis import Analysis
from modelling.debrief.pictures import svg_picture
from modelling.debrief.pictures.plot import read_plot
from modelling.debrief.results import script_bundle, workbook
from modelling.multilevel.formula import parse_formula
from modelling.reports import memory, season_report
from modelling.saving import store
from modelling.tables.dataset import Dataset
from modelling.tables.export import excel_bytes


class Shown(NamedTuple):
    """Where a sheet's `column` is on a page: all of its `rows`, or at least `some` different values."""

    page: str
    column: str
    some: int | None = None
    decimals: int = 8
    rows: slice = slice(None)


def with_gaps(table, **every):
    """Each named column loses a value at its own interval, so that models lose different rows."""
    rows = np.arange(len(table))
    return table.assign(**{column: table[column].mask(rows % step == 3) for column, step in every.items()})


def matches():
    table, events = read_sample("football"), read_sample("football_events")
    table = table[(table["season"] >= "2023/24") & table["league"].isin(["Coast League", "Metro League"])]
    events = events.merge(table[list(events.columns.intersection(table.columns))].drop_duplicates())
    data = Dataset.of("Matches", with_gaps(table, sa=11, fouls=17), simulated=True, events=events)
    model, kept = "goals ~ sa + cards + (1 | league:season)", "goals ~ fouls + (1 | league:season)"
    return Analysis(data, season=parse_formula(model), kept=(("Fouls", parse_formula(kept)),))


def athletes():
    table = read_sample("athletes")
    table = table[table["athlete"].isin(table["athlete"].unique()[:14])]
    return Analysis(Dataset.of("Athletes", with_gaps(table, time=13), simulated=True))


def races():
    table = read_sample("lanes").head(360)
    return Analysis(
        Dataset.of("Races", with_gaps(table, time_1000m=29), simulated=True), view={"race_whole_checked": True}
    )


MODEL = {
    "Coefficients": Shown("effects", "estimate"),
    "Parameters": Shown("effects", "se"),
    "Effects by": Shown("effects", "(Intercept)"),
    "Effects": Shown("effects", "change"),
    "Variance shares": Shown("effects", "share"),
    "Ranking": Shown("effects", "change", rows=slice(4)),
    "Through time, all together": Shown("season_trajectories", "expected"),
    "Through time": Shown("season_trajectories", "expected", some=4),
    "Checks": Shown("checks", "verdict"),
    "Collinearity": Shown("checks", "variance inflation"),
}
ATHLETES = {
    "Athletes now": Shown("athletes", "expected", rows=slice(10)),
    "Athletes' changes": Shown("athletes", "change", rows=slice(5)),
    "Age curve": Shown("athletes", "expected"),
    "Athlete's forecast": Shown("athletes", "lower"),
}
CASES = {
    matches: MODEL
    | {
        "Team form": Shown("teams", "rating", decimals=3, rows=slice(-15, None)),
        "League table": Shown("teams", "rating"),
        "Season outlook": Shown("teams", "points", decimals=1),
        "Remaining fixtures": Shown("teams", "draw", some=3),
        "Chances through matches": Shown("win_probability", "home_win", some=3),
        "Match comebacks": Shown("win_probability", "Lowest chance (%)", some=1),
        "What events are worth": Shown("win_probability", "event"),
        "Kept models": Shown("compare_models", "model"),
        "Comparison": Shown("compare_models", "AIC", decimals=3),
        "Estimates side by side": Shown("compare_models", "Fouls"),
        "Kept, Fouls": Shown("compare_models", "estimate", decimals=3),
    },
    athletes: MODEL | ATHLETES | {"Through time": Shown("athletes", "observed", some=5, decimals=3)},
    races: ATHLETES
    | {
        "Race results": Shown("race_stages", "competitor", some=6),
        "Unusual races": Shown("race_stages", "What"),
        "Win probability": Shown("win_probability", "chance", some=12),
        "Whole-race coefficients": Shown("race_models", "estimate", decimals=2),
        "Race coefficients": Shown("race_models", "estimate", decimals=3, rows=slice(-3, None)),
        "Race stages": Shown("race_models", "events_per_term", decimals=1),
        "Comebacks": Shown("competitors", "Seconds behind"),
        "Whole race held out": Shown("race_models", "Winner's log-loss"),
        "Held-out scores": Shown("race_models", "Log-loss"),
    },
}
OWN_CALLS = {  # the sheets that the script also makes for itself
    "Coefficients": (lambda made: made["fit"].coefficients, "estimate"),
    "Comparison": (lambda made: made["comparison"].rename(columns=str.upper), "AIC"),
    "Chances through matches": (lambda made: made["games"].chances(), "home_win"),
    "Team form": (lambda made: made["teams"].form(made["sheets"]["Team form"]["team"].iloc[0]), "rating"),
    "Win probability": (lambda made: made["races"].chances(), "chance"),
    "Athlete's forecast": (lambda made: made["athletes"].forecast(made["athletes"].featured), "lower"),
}


def seen_on(app, page, levels):
    """All the numbers and all the text of a page, in each of its views."""
    texts = []

    def read():
        assert not app.exception
        texts.extend(str(part.value) for kind in ("subheader", "markdown", "caption", "text") for part in app.get(kind))
        texts.extend(frame.value.to_csv() for frame in app.dataframe)
        texts.extend(box.label for box in [*app.expander, *app.selectbox])
        for chart in app.get("plotly_chart"):
            texts.append(json.dumps(read_plot(chart.proto.spec).traces))
            assert svg_picture(chart.proto.spec, 960), f"A chart on {page} could not be drawn for a slide"

    def views():
        return [group for group in app.get("button_group") if group.label == "View"]

    for number in range(12):
        app.session_state[f"check_{number}"] = True  # the Checks page draws only what has been unfolded
    app.switch_page(f"pages/{page}.py").run()
    read()
    for view in [option for group in views() for option in group.options][1:]:
        views()[0].set_value(view).run()
        read()
        for place in range(1, sum(len(box.options) for box in app.selectbox if box.key == "view_ranked_level")):
            app.selectbox(key="view_ranked_level").set_value(levels[place]).run()
            read()
    text = " ".join(texts).replace("\\", "").replace("\u2060", "").replace("−", "-")
    numbers = np.array(re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text), dtype=float)
    return numbers, text


def count_found(column, shown, numbers, text):
    """How many different values of the column are on the page, and how many it has."""
    values = column.iloc[shown.rows].dropna().unique()
    if column.dtype.kind not in "if":
        return sum(value in text for value in values), len(values)
    slack = 0.51 * 10.0**-shown.decimals
    return sum(np.abs(numbers - value).min() < slack for value in values), len(values)


def held(app):
    return app.session_state["formline_tab"].analysis


def read_back(content):
    return pd.read_excel(BytesIO(content), sheet_name=None, engine="openpyxl")


@pytest.mark.parametrize("make", CASES, ids=lambda make: make.__name__)
def test_every_sheet_and_the_script_give_the_pages_figures(make, open_page, tmp_path, capsys):
    expected, app = CASES[make], open_page("debrief", analysis=store.save(make(), None).id)
    fit = season_report.fit_of(held(app).data, season_report.model_of(held(app)))
    levels = [level.name for level in fit.levels]
    pages = {page: seen_on(app, page, levels) for page in dict.fromkeys(shown.page for shown in expected.values())}
    analysis = held(app)
    sheets = read_back(workbook(analysis))

    missing = {}
    for name, sheet in list(sheets.items())[1:]:
        shown = expected[max((start for start in expected if name.startswith(start)), key=len)]
        found, count = count_found(sheet[shown.column], shown, *pages[shown.page])
        if found < (shown.some or count) or not count:
            missing[name] = f"{found} of {count}"
    assert missing == {}

    ZipFile(BytesIO(script_bundle(analysis))).extractall(tmp_path)
    memory._results.clear()
    made = runpy.run_path(str(tmp_path / "analysis.py"))
    for name, sheet in read_back(excel_bytes(made["sheets"])).items():
        pd.testing.assert_frame_equal(sheet, sheets.pop(name), obj=name)
    assert sheets == {}
    printed = capsys.readouterr().out.split("\nAbout\n")[0]  # by the script's own calls of the public API
    assert "Not fitted" not in printed
    for name, (result, column) in OWN_CALLS.items():
        if name in made["sheets"]:
            sheet = made["sheets"][name][column].to_numpy()  # a team's form stops on the day that the page shows
            assert np.asarray(result(made)[column])[: len(sheet)] == pytest.approx(sheet), name
