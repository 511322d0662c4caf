"""The widgets that edit the multilevel model. Each change is one edit of its specification."""

from dataclasses import replace
from functools import partial

import streamlit as st

from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Drift, Specification, Variable, term_name
from modelling.seasons import choices, proposal
from modelling.seasons.candidates import Candidates
from modelling.seasons.sentences import level_words, option
from modelling.tables.dataset import Dataset
from pages.seasons.model_edits import edit, edit_parts
from pages.shared.widgets import plain, with_held

_PILLS = partial(st.pills, selection_mode="multi", format_func=plain, wrap=True)
_LIST = partial(st.multiselect, placeholder="None", select_all=False)


def response(model: Specification, data: Dataset, found: Candidates) -> None:
    family, named = FAMILIES[model.family], partial(option, data.roles)
    left, right = st.columns(2)
    with left:
        edit(
            st.selectbox,
            "Response",
            model.response.name,
            lambda model, new: proposal.with_response(model, data.table, data.roles, new),
            options=with_held(found.responses, model.response.name),
            format_func=named,
            help="What the model explains.",
        )
    with right:
        if family.takes_trials:
            _tries(model, found)
        elif family.takes_exposure or model.offsets:
            _exposure(model, found)
    edit(
        st.selectbox,
        "Kind of response",
        model.family,
        choices.with_family,
        options=list(FAMILIES),
        format_func=lambda name: f"{FAMILIES[name].description} ({FAMILIES[name].title})",
        help="Proposed from the response's values. The Checks page says if another suits better.",
    )
    if family.takes_extra_zeros:
        edit(
            st.toggle,
            "Extra zeros",
            model.zero_inflated,
            lambda model, wanted: replace(model, zero_inflated=wanted),
            help="Zero inflation: some rows are zero whatever the predictors, such as a day with no duels.",
        )


def _tries(model: Specification, found: Candidates) -> None:
    offered: dict[str, choices.Tries] = {column: (column, None) for column in with_held(found.numbers, model.trials)}
    offered.pop(model.response.column, None)
    held = model.trials
    if model.failures:
        held = f"{model.response.name} + {model.failures}"
        offered[held] = (None, model.failures)
    edit(
        st.selectbox,
        "Out of",
        held,
        lambda model, name: choices.with_tries(model, offered.get(name)),
        options=with_held(list(offered), held),
        index=None,
        placeholder="One try a row",
    )


def _exposure(model: Specification, found: Candidates) -> None:
    offered = {column: choices.exposure(column) for column in found.numbers}
    held = None
    if model.offsets:
        first = model.offsets[0]
        held = first.column if first == choices.exposure(first.column) else f"offset({first.name})"
        offered[held] = first
    edit(
        st.selectbox,
        "Exposure",
        held,
        lambda model, name: choices.with_exposure(model, offered.get(name)),
        options=list(offered),
        index=None,
        placeholder="None",
        help="What the count grows in step with, such as minutes played.",
    )


def predictors(model: Specification, data: Dataset, found: Candidates) -> None:
    held = choices.predictor_terms(model)
    terms = {column: (Variable(column),) for column in found.predictors if column != model.response.column}
    offered = terms | {term_name(term): term for term in held}
    named = partial(option, data.roles)
    edit_parts(_LIST, "Predictors", offered, held, choices.with_predictor, format_func=named, wrap=True)

    alone = [term[0] for term in held if len(term) == 1]
    bendable = [v for v in alone if v in model.smooths or (v.column in found.curves and "factor" not in v.steps)]
    if bendable:
        advice = "Let the data shape a smooth curve, in place of a straight line."
        edit_parts(_PILLS, "Curved", {v.name: v for v in bendable}, model.smooths, choices.with_curve, help=advice)


def levels(model: Specification, data: Dataset, found: Candidates) -> None:
    nested, crossed = choices.nested_columns(model), choices.crossed_groups(model)
    free = [column for column in found.levels if (column,) not in crossed]
    edit_parts(
        _LIST,
        "Levels, outermost first",
        {column: column for column in with_held(free, *nested)},
        nested,
        choices.with_nested,
        help="Each lies inside the one before: league, then season, puts matches in seasons in leagues.",
    )
    groups = [(column,) for column in found.levels if column not in nested] + crossed
    edit_parts(
        _LIST,
        "Crossed levels",
        {":".join(group): group for group in groups},
        crossed,
        choices.with_level,
        help="Units that cut across the others, such as teams or referees.",
    )
    for group in choices.groups(model):
        _slopes(model, group, level_words(data.roles, group))
    _drifts(model, data, found)


def _slopes(model: Specification, group: choices.Group, noun: str) -> None:
    held, name = choices.slopes_of(model, group), ":".join(group)
    if offered := {term_name(term): term for term in (*choices.predictor_terms(model), *held)}:
        edit_parts(
            _PILLS,
            plain(f"Random slopes: each {noun} has its own slope for"),
            offered,
            held,
            lambda model, slope, wanted: choices.with_slope(model, group, slope, wanted),
            key=f"slopes_{name}",
        )
    if choices.effect_count(model, group) > 1:
        edit(
            st.toggle,
            plain(f"Correlated within each {noun}"),
            choices.is_correlated(model, group),
            lambda model, wanted: choices.with_correlation(model, group, wanted),
            key=f"correlated_{name}",
            help="Whether a high level may go with a steep slope. Off is || in the formula.",
        )


def _drifts(model: Specification, data: Dataset, found: Candidates) -> None:
    times = with_held(model.time_columns, *found.times)
    if not times:
        return

    def named(drift: Drift) -> str:
        whose = f"Each {level_words(data.roles, drift.group)}" if drift.group else "All together"
        return whose if drift.time == times[0] else f"{whose}, by {drift.time}"

    offered = {named(drift): drift for drift in choices.offered_drifts(model, times[0])}
    advice = "A level that wanders, so that near times are more alike than distant ones."
    edit_parts(_PILLS, "Changes through time", offered, model.drifts, choices.with_drift, help=advice)
    if model.drifts and len(times) > 1:
        edit(st.selectbox, "Time", times[0], lambda model, new: choices.with_time(model, times[0], new), options=times)


def settings(model: Specification) -> None:
    if FAMILIES[model.family].has_reml:
        edit(st.toggle, "Estimate variances by REML", model.reml, lambda model, new: replace(model, reml=new))
        return
    edit(
        st.selectbox,
        "Quadrature points",
        model.quadrature,
        lambda model, new: replace(model, quadrature=new),
        options=list(dict.fromkeys(["auto", 1, 5, 9, 15, 25, model.quadrature])),
        help="'auto' uses as many as the answer needs. 1 is the Laplace approximation.",
    )
