"""The edits that widgets make to a model, and the choices that a model shows in them.

An edit changes only what it names, whatever formula the model was typed as.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Drift, RandomTerm, Specification, Term, Terms, Variable

Group = tuple[str, ...]
Tries = tuple[str | None, str | None]
"""A model's `trials` and `failures`, of which at most one is set."""

_SLOW = 5e6  # rows × parameters; about a second


def predictor_terms(model: Specification) -> list[Term]:
    """The fixed terms, and a term for each curve."""
    return list(dict.fromkeys([*model.fixed.terms, *((variable,) for variable in model.smooths)]))


def is_curved(model: Specification, column: str) -> bool:
    """Whether the column enters as anything but a straight line: by s(), or through a power, a log or a root."""
    straight = ((), ("scale",), ("factor",))
    bent = [variable for variable in model.fixed.variables if variable.steps not in straight]
    return any(column in variable.columns for variable in (*model.smooths, *bent))


def with_predictor(model: Specification, term: Term, wanted: bool) -> Specification:
    """A predictor that goes takes its curve and its random slopes with it."""
    if wanted:
        return model if term in predictor_terms(model) else _with_fixed(model, [*model.fixed.terms, term])
    for group in groups(model):
        model = with_slope(model, group, term, wanted=False)
    smooths = tuple(variable for variable in model.smooths if (variable,) != term)
    return replace(_with_fixed(model, (other for other in model.fixed.terms if other != term)), smooths=smooths)


def with_curve(model: Specification, variable: Variable, wanted: bool) -> Specification:
    """Turns x into s(x), or back."""
    others = [term for term in model.fixed.terms if term != (variable,)]
    if wanted:
        return replace(_with_fixed(model, others), smooths=tuple(dict.fromkeys([*model.smooths, variable])))
    smooths = tuple(other for other in model.smooths if other != variable)
    return replace(_with_fixed(model, [*model.fixed.terms, (variable,)]), smooths=smooths)


def _with_fixed(model: Specification, terms: Iterable[Term]) -> Specification:
    return replace(model, fixed=replace(model.fixed, terms=_in_formula_order(terms)))


def _in_formula_order(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Main effects come before interactions."""
    return tuple(sorted(dict.fromkeys(terms), key=len))


def with_exposure(model: Specification, offset: Variable | None) -> Specification:
    """Replaces the first offset, which is the one that the widget shows."""
    first = () if offset is None else (offset,)
    return replace(model, offsets=tuple(dict.fromkeys((*first, *model.offsets[1:]))))


def exposure(column: str) -> Variable:
    return Variable(column, ("log",))


def with_tries(model: Specification, tries: Tries | None) -> Specification:
    trials, failures = tries or (None, None)
    return replace(model, trials=trials, failures=failures)


def with_family(model: Specification, name: str) -> Specification:
    """Tries, exposure and extra zeros go if the new family cannot take them."""
    old, new = FAMILIES[model.family], FAMILIES[name]
    if not new.takes_trials:
        model = with_tries(model, None)
    if old.takes_exposure and not new.takes_exposure:
        model = replace(model, offsets=())
    return replace(model, family=name, zero_inflated=model.zero_inflated and new.takes_extra_zeros)


def groups(model: Specification) -> list[Group]:
    return list(dict.fromkeys(term.group for term in model.random))


def nested_columns(model: Specification) -> Group:
    """The longest chain of levels, outermost first. Each link above the last is a level too, or a fixed effect."""
    present, fixed = groups(model), _fixed_columns(model)

    def is_chain(group: Group) -> bool:
        return all(group[: i + 1] in present or group[i] in fixed for i in range(len(group)))

    return max(filter(is_chain, present), key=len, default=())


def _fixed_columns(model: Specification) -> set[str]:
    return {variable.column for variable in model.fixed.variables}


def crossed_groups(model: Specification) -> list[Group]:
    """The levels outside that chain."""
    chain = nested_columns(model)
    return [group for group in groups(model) if group != chain[: len(group)]]


def with_nested(model: Specification, column: str, wanted: bool) -> Specification:
    """Adds a level inside the chain, or takes one out of it. The levels inside that one keep their effects."""
    chain = nested_columns(model)
    if wanted:
        return model if column in chain else with_level(model, (*chain, column), wanted=True)
    terms, outside = [], crossed_groups(model)
    for term in model.random:
        if term.group in outside or column not in term.group:
            terms.append(term)
        elif term.group[-1] != column:
            moved = tuple(other for other in term.group if other != column)
            if set(moved) not in map(set, outside):
                terms.append(replace(term, group=moved))
    return replace(model, random=tuple(terms))


def with_level(model: Specification, group: Group, wanted: bool) -> Specification:
    if not wanted:
        return replace(model, random=tuple(term for term in model.random if term.group != group))
    if set(group) in map(set, groups(model)):
        return model
    return replace(model, random=(*model.random, RandomTerm(group)))


def slopes_of(model: Specification, group: Group) -> list[Term]:
    return [slope for term in model.random if term.group == group for slope in term.effects.terms]


def with_slope(model: Specification, group: Group, slope: Term, wanted: bool) -> Specification:
    """A new slope joins the level's first term. A term that is left with no effect goes."""
    if wanted == (slope in slopes_of(model, group)) or group not in groups(model):
        return model
    terms = list(model.random)
    for i, term in enumerate(terms):
        if term.group == group and (wanted or slope in term.effects.terms):
            slopes = [*term.effects.terms, slope] if wanted else [own for own in term.effects.terms if own != slope]
            terms[i] = replace(term, effects=replace(term.effects, terms=_in_formula_order(slopes)))
            break
    return replace(model, random=tuple(term for term in terms if term.effects.intercept or term.effects.terms))


def effect_count(model: Specification, group: Group) -> int:
    return sum(term.effects.intercept + len(term.effects.terms) for term in model.random if term.group == group)


def is_correlated(model: Specification, group: Group) -> bool:
    """Whether all of a level's effects may be correlated."""
    first, *others = (term for term in model.random if term.group == group)
    return first.correlated and not others


def with_correlation(model: Specification, group: Group, wanted: bool) -> Specification:
    """The level's effects as one term, with `|` or with `||`."""
    intercept = any(term.effects.intercept for term in model.random if term.group == group)
    whole = RandomTerm(group, Terms(_in_formula_order(slopes_of(model, group)), intercept), correlated=wanted)
    terms = (whole if term.group == group else term for term in model.random)
    return replace(model, random=tuple(dict.fromkeys(terms)))


def with_fixed_level(model: Specification, group: Group) -> Specification:
    """The level as ordinary predictors: one coefficient for each unit, and one for each unit's slope."""
    unit = tuple(Variable(column, ("factor",)) for column in group)
    terms = [*model.fixed.terms, unit, *((*slope, *unit) for slope in slopes_of(model, group))]
    return with_level(_with_fixed(model, terms), group, wanted=False)


def offered_drifts(model: Specification, time: str) -> list[Drift]:
    """A path for all rows, one for each level's units, and whatever the model has already."""
    units = [tuple(column for column in group if column != time) for group in groups(model)]
    present = [set(drift.group) for drift in model.drifts]
    offered = [Drift(time, group) for group in [(), *units] if set(group) not in present]
    return sorted(dict.fromkeys([*model.drifts, *offered]), key=lambda drift: (len(drift.group), drift.group))


def with_drift(model: Specification, drift: Drift, wanted: bool) -> Specification:
    others = [other for other in model.drifts if other != drift]
    return replace(model, drifts=(*others, drift) if wanted else tuple(others))


def with_time(model: Specification, old: str, new: str) -> Specification:
    """The drifts through one column, through another."""
    drifts = (replace(drift, time=new) if drift.time == old else drift for drift in model.drifts)
    return replace(model, drifts=tuple(dict.fromkeys(drifts)))


def without_column(model: Specification, column: str) -> Specification:
    """Without every part that reads the column. A level inside it stays, under its other columns."""

    def reads(variables: Sequence[Variable]) -> bool:
        return any(column in variable.columns for variable in variables)

    slopes = [slope for group in groups(model) for slope in slopes_of(model, group)]
    model = with_nested(model, column, wanted=False)
    for term in filter(reads, [*predictor_terms(model), *slopes]):
        model = with_predictor(model, term, wanted=False)
    return replace(
        model,
        random=tuple(term for term in model.random if column not in term.group),
        offsets=tuple(offset for offset in model.offsets if not reads([offset])),
        drifts=tuple(drift for drift in model.drifts if column not in (drift.time, *drift.group)),
    )


def is_slow(table: pd.DataFrame, model: Specification) -> bool:
    """Whether the fit is likely to take well over a second."""
    if not set(model.columns) <= set(table.columns):
        return False  # it will be refused at once
    effects = [effect_count(model, group) for group in groups(model)]
    categories = [v.column for v in model.predictors if "factor" in v.steps or table[v.column].dtype == "str"]
    parameters = 6 + len(model.fixed.terms) + sum(table[column].nunique() for column in categories)
    parameters += sum(size * (size + 1) // 2 for size in effects) + 10 * (len(model.smooths) + len(model.drifts))
    nodes = 1
    if FAMILIES[model.family].takes_trials and not (crossed_groups(model) or model.smooths or model.drifts):
        # Yes-or-no responses usually need quadrature, whose cost multiplies with each nested effect.
        nodes = 3 ** sum(effects)
    # The level with most units costs little. The rest are solved for together.
    units = sorted(len(table[list(group)].drop_duplicates()) for group in groups(model))
    crossed = sum(units[:-1]) if crossed_groups(model) else 0
    return len(table) * parameters * nodes + crossed**3 / 200 > _SLOW
