"""The simulated samples."""

from functools import cache
from pathlib import Path

import pandas as pd

from modelling.errors import InputError
from modelling.tables.dataset import Dataset
from modelling.tables.reading import dataset_of
from modelling.wording.phrases import quoted

SAMPLES = {
    "football": "Simulated football leagues",
    "sprint": "Simulated match sprints",
    "lanes": "Simulated six-lane races",
    "laps": "Simulated many-lap races",
    "athletes": "Simulated 800 m runners",
}
_EVENTS = {"football": "football_events"}  # a second table, of what happened in the first one's matches


@cache
def load_sample(name: str) -> Dataset:
    if name not in SAMPLES:
        raise InputError(f"There is no sample '{name}'. Choose from {quoted(SAMPLES)}.")
    paths = [_path(name), _path(_EVENTS[name])] if name in _EVENTS else [_path(name)]
    return dataset_of(paths, name=SAMPLES[name], simulated=True).with_main(name)


def read_sample(name: str) -> pd.DataFrame:
    """The table of the simulated sample "football", "football_events", "sprint", "lanes", "laps" or "athletes"."""
    owners = {events: owner for owner, events in _EVENTS.items()}
    return load_sample(owners.get(name, name)).tables[name].copy()


def _path(name: str) -> Path:
    package = Path(__file__).parent
    home = package / "_app" if (package / "_app").is_dir() else package.parent
    return home / "sample_data" / f"{name}.csv"
