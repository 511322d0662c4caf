import pandas as pd
import pytest

from modelling.charts.theme import figure
from modelling.debrief.analysis import Analysis
from modelling.findings import Finding
from modelling.samples import load_sample


@pytest.fixture
def analysis():
    """The simulated sprints, with a chart card and a table card."""
    findings = [
        Finding("A chart", figure([{"x": [1, 2], "y": [3, 4]}]), method="Two points."),
        Finding("A table", table=pd.DataFrame({"crew": ["NZL", "GBR"], "gap": [0.5, 1.25]})),
    ]
    return Analysis(load_sample("sprint"), view={"team": "Ünïted", "shown": ["a"], "at": 0.5}).with_findings(findings)
