"""Suggested models are written into an analysis when it is saved, so that no later suggestion alters it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from modelling.debrief.analysis import MODELS, Analysis
from modelling.errors import InputError
from modelling.reports import memory
from modelling.reports.catalogue import report


def settled(analysis: Analysis) -> Analysis:
    """With the suggested model of each kind that suits the data."""
    for name in MODELS:
        with suppress(InputError, ModuleNotFoundError):
            if getattr(analysis, name) is None and report(name).applies(analysis):
                analysis = _with_suggestion(analysis, name)
    return analysis


def settled_so_far(analysis: Analysis) -> Analysis:
    """With the suggestions that a page has already worked out, which costs a click nothing.

    Nobody has seen figures from the others.
    """
    for name in MODELS:
        if getattr(analysis, name) is None and analysis.data and memory.known(analysis.data, f"{name} proposal"):
            with suppress(InputError, ModuleNotFoundError):
                if report(name).applies(analysis):
                    analysis = _with_suggestion(analysis, name)
    return analysis


def _with_suggestion(analysis: Analysis, name: str) -> Analysis:
    owner: Any = report(name)
    model = owner.model_of(analysis) if name == "season" else owner.specification(analysis)
    return replace(analysis, proposed=(*analysis.proposed, name), **{name: model})
