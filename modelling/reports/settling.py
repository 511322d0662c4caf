"""Suggested models are written into an analysis when it is saved, so that no later suggestion alters it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from modelling.debrief.analysis import MODELS, Analysis
from modelling.errors import InputError
from modelling.reports import memory
from modelling.reports.catalogue import report


def settled(analysis: Analysis, kinds: Iterable[str] = MODELS) -> Analysis:
    """With the suggested model of each kind that suits the data, where the analyst has chosen none."""
    for kind in kinds:
        with suppress(InputError):
            if getattr(analysis, kind) is None and report(kind).applies(analysis):
                owner: Any = report(kind)
                model = owner.model_of(analysis) if kind == "season" else owner.specification(analysis)
                analysis = replace(analysis, proposed=(*analysis.proposed, kind), **{kind: model})
    return analysis


def settled_so_far(analysis: Analysis) -> Analysis:
    """With the suggestions that a page has already worked out, which costs a click nothing.

    Nobody has seen figures from the others.
    """
    data = analysis.data
    return settled(analysis, [kind for kind in MODELS if data and memory.known(data, f"{kind} proposal")])
