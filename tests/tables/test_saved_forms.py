"""Each sample, saved as people save files, is the same table as pandas reads from the clean file."""

import gzip
import io
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng

from modelling import fit_multilevel, read_sample, read_table
from sample_data.simulate import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::modelling.tables.reading.DataWarning")
FOLDER = Path(__file__).parents[2] / "sample_data"


def clean(name, rows=150):
    table = pd.read_csv(FOLDER / f"{name}.csv", parse_dates=["date"]).head(rows)
    table.iloc[:6, 0] = "Köln Süd, São João"
    return table


def text(table, **options):
    return table.to_csv(index=False, **options)


def binary(table, method, **options):
    file = io.BytesIO()
    getattr(table, method)(file, index=False, **options)
    return file.getvalue()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, 0 if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return file.getvalue()


def with_row(table, position, cells):
    lines = text(table).splitlines()
    lines.insert(position, ",".join(cells))
    return "\n".join(lines) + "\n"


def numeric(table):
    return [dtype.kind in "if" for dtype in table.dtypes]


def totals(table, label):
    sums = [str(table[name].sum()) if is_number else "" for name, is_number in zip(table, numeric(table), strict=True)]
    return with_row(table, len(table) + 1, [label, *sums[1:]])


def respelt(table):
    names = table.iloc[:, 0].copy()
    names[:3] = [names[0].upper(), f" {names[0].replace(' ', '  ')}\xa0", unicodedata.normalize("NFD", names[0])]
    return text(table.assign(**{names.name: names}))


def as_percentages(table):
    column = table.select_dtypes("float").columns[0]
    return text(table.assign(**{column: table[column].map("{:.4%}".format)}))


def on_a_later_sheet(table):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"About": ["Results"]}).to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="Results", index=False, startrow=3, startcol=2)
    return file.getvalue()


def open_document(table):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        if isinstance(value, pd.Timestamp):
            return f'<table:table-cell office:value-type="date" office:date-value="{value.date()}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [table, *table.to_numpy()]]
    sheet = f'<table:table table:name="Results">{"".join(rows)}</table:table>'
    parts = {"META-INF/manifest.xml": "<manifest/>", "content.xml": f"<office:spreadsheet>{sheet}</office:spreadsheet>"}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)


FORMS = {
    "tabs": lambda t: text(t, sep="\t"),
    "bars": lambda t: text(t, sep="|"),
    "decimal commas": lambda t: text(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "sep line": lambda t: "sep=;\n" + text(t, sep=";"),
    "all quoted": lambda t: text(t, quoting=1),
    "windows": lambda t: text(t, lineterminator="\r\n").encode("cp1252"),
    "old mac lines": lambda t: text(t, lineterminator="\r"),
    "no last line end": lambda t: text(t).rstrip(),
    "utf-8 mark": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "title": lambda t: "Season results\nExported,2024-01-31\n\n" + text(t),
    "title as wide as the table": lambda t: ",".join(["Part"] * t.shape[1]) + "\n" + text(t),
    "units": lambda t: with_row(t, 1, ["(s)" if is_number else "" for is_number in numeric(t)]),
    "dashes for units": lambda t: with_row(t, 1, ["-" if is_number else "" for is_number in numeric(t)]),
    "totals": lambda t: totals(t, "Total"),
    "unlabelled totals": lambda t: totals(t, ""),
    "footnote": lambda t: text(t) + "\nSource: club records\n",
    "empty rows": lambda t: with_row(t, 9, [""] * t.shape[1]) + ",,\n\n",
    "empty columns": lambda t: "".join(f",{line},,\n" for line in text(t).splitlines()),
    "long rows": lambda t: "".join(f"{line}{',' * (i % 4)}\n" for i, line in enumerate(text(t).splitlines())),
    "joined files": lambda t: text(t[:70]) + text(t[70:]),
    "spellings": respelt,
    "percentages": as_percentages,
    "day first": lambda t: text(t, date_format="%d/%m/%y"),
    "month first": lambda t: text(t, date_format="%m/%d/%Y"),
    "month names": lambda t: text(t, date_format="%A, %B %d, %Y"),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "zip": lambda t: zipped(**{"a.csv": text(t[:70]), "b.csv": text(t[70:].iloc[:, ::-1]), "__MACOSX/._a.csv": "x"}),
    "parquet": lambda t: binary(t, "to_parquet"),
    "excel": lambda t: binary(t, "to_excel"),
    "later sheet": on_a_later_sheet,
    "opendocument": open_document,
}


def read(content):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_saved_in_any_way_is_the_same_table(name, form):
    table = clean(name)
    pd.testing.assert_frame_equal(read(FORMS[form](table)), table, rtol=1e-12)


def test_a_long_file_is_the_same_table_when_read_on_several_threads():
    table = pd.concat([clean("football", 7280)] * 8, ignore_index=True)
    table.loc[50_001, "sa"] = np.nan
    pd.testing.assert_frame_equal(read(text(table, sep=";", decimal=",")), table, rtol=1e-12)


def test_a_continental_file_gives_the_same_fit():
    table, formula = clean("football", 1500), "goals ~ sa + (1 | season) + (1 | home_team)"
    saved = read(text(table, sep=";", decimal=",", date_format="%d.%m.%Y").encode("cp1252"))
    assert fit_multilevel(saved, formula).loglik == pytest.approx(fit_multilevel(table, formula).loglik, abs=1e-8)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_what_the_script_writes(name):
    simulate, seed = SAMPLES[name]
    pd.testing.assert_frame_equal(read_sample(name), simulate(default_rng(seed)), check_dtype=False)


def test_the_samples_are_of_the_papers_kind():
    football, sprint = read_sample("football"), read_sample("sprint")
    assert not football.isna().any(axis=None)
    assert (football.hthg <= football.home_goals).all() and (football.htag <= football.away_goals).all()
    assert np.ptp(football.groupby("season").sa.mean()) < 0.02
    assert len(sprint) == 367 and sprint.won.mean() == pytest.approx(0.71, abs=0.02)
