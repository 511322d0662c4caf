"""What a report is given: an analysis's data, and the choices that were stored with a card or a view."""

from modelling.debrief.analysis import Analysis, View
from modelling.errors import InputError
from modelling.tables.dataset import Dataset


def data_of(analysis: Analysis) -> Dataset:
    if analysis.data is None:
        raise InputError("This needs data, and none is loaded. Load a file on the Data page.")
    return analysis.data


def number_in(choices: View, name: str) -> float | None:
    held = choices.get(name)
    return float(held) if isinstance(held, int | float) else None
