"""The widgets that edit the season model. Each change is one edit of its specification."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Specification, Variable, term_name
from modelling.seasons import choices, proposal
from modelling.seasons.words import level_words, option
from pages.shared import season, state
from pages.shared.widgets import bound, plain, with_held

_FAMILIES = {
    "poisson": "Counts (Poisson)",
    "negative_binomial": "Widely spread counts (negative binomial)",
    "binomial": "Yes or no, or hits out of tries (binomial)",
    "gaussian": "Measurements (Gaussian)",
}


def edit(widget: Callable[..., Any], label: str, value: Any, change: Callable[..., Specification], **more: Any) -> None:
    """A widget whose new value goes to `change(model, value)`."""
    key = more.pop("key", f"model_{label}")
    bound(widget, label, key, value, lambda new: season.use(change(season.model(), new)), **more)


def response(model: Specification, roles: proposal.Roles) -> None:
    table, column = state.require_data().table, model.response.column
    left, right = st.columns(2)
    with left:
        edit(
            st.selectbox, "Response", column, lambda m, new: proposal.with_response(m, table, new),
            options=with_held(roles.responses, column), format_func=option, help="What the model explains.",
        )  # fmt: skip
    with right:
        if model.family == "binomial":
            edit(
                st.selectbox, "Out of", model.trials, choices.with_trials, index=None,
                options=with_held(roles.numbers, model.trials), placeholder="One try a row",
            )  # fmt: skip
        else:
            exposure = choices.exposure_of(model)
            edit(
                st.selectbox, "Exposure", exposure, choices.with_exposure, options=with_held(roles.numbers, exposure),
                index=None, placeholder="None", disabled=model.family == "gaussian",
                help="What the count grows in step with, such as minutes played.",
            )  # fmt: skip
    edit(
        st.selectbox, "Kind of response", model.family, choices.with_family, options=list(FAMILIES),
        format_func=_FAMILIES.get, help="Proposed from the response's values.",
    )  # fmt: skip


def predictors(model: Specification, roles: proposal.Roles) -> None:
    terms = {column: (Variable(column),) for column in roles.predictors if column != model.response.column}
    offered = terms | {term_name(term): term for term in model.fixed.terms}
    edit(
        st.multiselect, "Predictors", [term_name(term) for term in model.fixed.terms],
        lambda m, new: choices.with_predictors(m, [offered[name] for name in new]),
        options=list(offered), format_func=option, placeholder="None", wrap=True,
    )  # fmt: skip


def levels(model: Specification, roles: proposal.Roles) -> None:
    nested, crossed = choices.nested_columns(model), choices.crossed_groups(model)
    edit(
        st.multiselect, "Levels, outermost first", list(nested), lambda m, new: choices.with_levels(m, new, crossed),
        options=with_held(roles.levels, *nested), placeholder="None",
        help="Each lies inside the one before: league, then season, puts matches in seasons in leagues.",
    )  # fmt: skip
    groups = {":".join(group): group for group in [*((c,) for c in roles.levels if c not in nested), *crossed]}
    edit(
        st.multiselect, "Crossed levels", [":".join(group) for group in crossed],
        lambda m, new: choices.with_levels(m, nested, [groups[name] for name in new]),
        options=list(groups), placeholder="None", help="Units that cut across the others, such as teams or referees.",
    )  # fmt: skip
    for i, group in enumerate(choices.groups(model)):
        _slopes(model, group, f"slopes_{i}")


def _slopes(model: Specification, group: choices.Group, key: str) -> None:
    chosen = choices.slopes_of(model, group)
    if terms := {term_name(term): term for term in (*model.fixed.terms, *chosen)}:
        edit(
            st.pills, plain(f"Random slopes: each {level_words(group)} has its own slope for"),
            [term_name(term) for term in chosen], lambda m, new: choices.with_slopes(m, group, [terms[n] for n in new]),
            options=list(terms), format_func=plain, selection_mode="multi", key=key,
        )  # fmt: skip


def settings(model: Specification) -> None:
    if model.family == "gaussian":
        edit(st.toggle, "Estimate variances by REML", model.reml, lambda m, new: replace(m, reml=new))
    else:
        edit(
            st.selectbox, "Quadrature points", model.quadrature, lambda m, new: replace(m, quadrature=new),
            options=list(dict.fromkeys(["auto", 1, 5, 9, 15, 25, model.quadrature])),
            help="'auto' uses as many as the answer needs. 1 is the Laplace approximation.",
        )  # fmt: skip
