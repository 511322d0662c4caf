"""Reads the response and its trials from a table, and hands them to the family to check."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.multilevel.coding import Coding, Source
from modelling.multilevel.families import FAMILIES, find_family
from modelling.multilevel.families.base import Family, Outcome, Response
from modelling.multilevel.specification import Specification
from modelling.numerics import Floats


def read_response(model: Specification, source: Source) -> tuple[Family, Outcome]:
    """The family, which now knows any labels of the response, and the outcome."""
    family = find_family(model.family, model.zero_inflated)
    name, coding = model.response.name, Coding(model.response, source)
    values = coding.numbers(source) if coding.labels is None else coding.places(source).astype(float)
    dtype = source.series[model.response.column].dtype
    ordered = isinstance(dtype, pd.CategoricalDtype) and bool(dtype.ordered)
    response = Response(name=name, values=values, labels=coding.labels, ordered=ordered)
    if second := model.trials or model.failures:
        response = Response(name=name, values=values, trials=_trials(model, family, response, second, source))
    family, outcome = family.read(response)
    if _never_varies(outcome):
        raise InputError(f"'{name}' is the same in every row, so there is nothing to explain. Choose another response.")
    return family, outcome


def _trials(model: Specification, family: Family, response: Response, second: str, source: Source) -> Floats:
    """Each row's trials, from the `second` column of cbind()."""
    if not family.takes_trials:
        titles = " or ".join(other.title for other in FAMILIES.values() if other.takes_trials)
        raise InputError(f"'{response.name}' out of a number of trials needs the {titles} family. Choose it.")
    successes = family.counts(response.name, family.numbers(response))
    trials = family.counts(second, source.numbers(second))
    if model.failures:
        return trials + successes
    if (over := successes > trials).any():
        raise InputError(
            f"'{response.name}' is more than '{second}' in {over.sum():,} of the rows. Correct or filter them."
        )
    return trials


def _never_varies(outcome: Outcome) -> bool:
    if outcome.trials is None:
        return bool(outcome.y.min() == outcome.y.max())
    return not outcome.y.any() or np.array_equal(outcome.y, outcome.trials)
