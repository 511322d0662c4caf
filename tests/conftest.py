"""Fixtures that tests in several folders share."""

import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from modelling.charts.theme import figure
from modelling.debrief.analysis import Analysis
from modelling.findings import Finding
from modelling.samples import load_sample

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data (`data/`) and other software's fits of it (`reference/`)."""
    folder = os.environ.get("FORMLINE_REFERENCE")
    if not folder:
        pytest.skip("FORMLINE_REFERENCE does not point to the outside data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """Keeps every test's automatic saves out of the user's own folder."""
    monkeypatch.setenv("FORMLINE_DATA_DIR", str(tmp_path / "saved"))
    return tmp_path / "saved"


@pytest.fixture
def open_page():
    """`open_page("levels", sample="football")` runs that page through the entry file, without a browser."""
    from streamlit.testing.v1 import AppTest

    def opened(name, **query):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        app.query_params.update(query)
        app.run().switch_page(f"pages/{name}.py").run()
        assert not app.exception
        return app

    return opened


@pytest.fixture
def analysis():
    """The simulated sprints, with a chart card and a table card."""
    findings = [
        Finding("A chart", figure([{"x": [1, 2], "y": [3, 4]}]), method="Two points."),
        Finding("A table", table=pd.DataFrame({"crew": ["NZL", "GBR"], "gap": [0.5, 1.25]})),
    ]
    return Analysis(load_sample("sprint"), view={"team": "Ünïted", "shown": ["a"], "at": 0.5}).with_findings(findings)
