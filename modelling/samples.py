"""The simulated samples."""

from functools import cache
from pathlib import Path

import pandas as pd

from modelling.errors import InputError
from modelling.tables.dataset import Dataset, SourceFile
from modelling.wording.phrases import quoted

SAMPLES = {
    "football": "Simulated football leagues",
    "sprint": "Simulated match sprints",
    "lanes": "Simulated six-lane races",
    "laps": "Simulated many-lap races",
    "athletes": "Simulated 800 m runners",
}


@cache
def load_sample(name: str) -> Dataset:
    if name not in SAMPLES:
        raise InputError(f"There is no sample '{name}'. Choose from {quoted(SAMPLES)}.")
    package = Path(__file__).parent
    home = package / "_app" if (package / "_app").is_dir() else package.parent
    path = home / "sample_data" / f"{name}.csv"
    return Dataset(SAMPLES[name], (SourceFile(path.name, path.read_bytes()),), simulated=True)


def read_sample(name: str) -> pd.DataFrame:
    """The table of the simulated sample "football", "sprint" or "lanes"."""
    return load_sample(name).table.copy()
