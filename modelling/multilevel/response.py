"""Reads the response, and checks that it suits the family."""

from typing import NoReturn

import numpy as np

from modelling.errors import InputError
from modelling.multilevel.columns import Coding, Source
from modelling.multilevel.engine.families import FAMILIES, Outcome
from modelling.multilevel.specification import Specification
from modelling.numerics import Floats
from modelling.wording.phrases import quoted

_SUCCESS = {"w", "win", "won", "winner", "yes", "y", "true", "success", "hit", "made", "goal", "scored"}


def read_response(model: Specification, source: Source) -> tuple[Outcome, str | None]:
    """The outcome, and for a response of two labels the one that counts as a success."""
    if model.family not in FAMILIES:
        raise InputError(f"There is no family '{model.family}'. Choose among {quoted(FAMILIES)}.")
    name, coding = model.response.name, Coding(model.response, source)
    second = model.trials or model.failures
    if second and model.family != "binomial":
        raise InputError(f"'{name}' out of a number of trials needs the binomial family. Choose it.")
    if coding.labels is not None and model.family == "binomial" and not second:
        if len(coding.labels) != 2:
            _unsuited(model, f"has {len(coding.labels)} labels, not two", "Add a column that compares it with one")
        # As in R the later label is the success, unless the earlier one plainly is ("goal" and "miss").
        first, last = (label.casefold() in _SUCCESS for label in coding.labels)
        success = 0 if first and not last else 1
        return Outcome(coding.indicators(source)[success]), coding.labels[success]
    if coding.labels is not None:
        _unsuited(model, f"holds labels such as '{coding.labels[0]}'", "Choose numbers, or the binomial family")

    y, trials = coding.numbers(source), None
    if model.family != "gaussian":
        _require_counts(model, name, y)
    if second:
        _require_counts(model, second, source.numbers(second))
        trials = source.numbers(second) + (y if model.failures else 0)
        if (over := y > trials).any():
            raise InputError(f"'{name}' is more than '{second}' in {over.sum():,} of the rows. Correct or filter them.")
    elif model.family == "binomial" and y.max() > 1:
        _unsuited(model, f"goes up to {y.max():g}", "Name the column of trials, or choose the Poisson family")
    never_varies = y.min() == y.max() if trials is None else not y.any() or (y == trials).all()
    if never_varies:
        raise InputError(f"'{name}' is the same in every row, so there is nothing to explain. Choose another response.")
    return Outcome(y, trials), None


def _require_counts(model: Specification, name: str, values: Floats) -> None:
    bad = (values < 0) | (values != np.rint(values)) | (values > 1e15)
    if bad.any():
        raise InputError(
            f"'{name}' holds {values[bad][0]:g}, but the {FAMILIES[model.family].title} family needs counts: "
            "0, 1, 2 and so on. Choose the Gaussian family for a measurement."
        )


def _unsuited(model: Specification, fault: str, cure: str) -> NoReturn:
    title = FAMILIES[model.family].title
    raise InputError(f"'{model.response.name}' {fault}, which does not suit the {title} family. {cure}.")
