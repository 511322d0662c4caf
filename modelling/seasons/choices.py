"""The edits that widgets make to a model, and the choices that a model shows in them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import RandomTerm, Specification, Term, Terms, Variable

Group = tuple[str, ...]

_SLOW = 5e6  # rows × parameters; about a second


def groups(model: Specification) -> list[Group]:
    return list(dict.fromkeys(term.group for term in model.random))


def nested_columns(model: Specification) -> Group:
    """The model's chain of levels, outermost first."""
    return max(groups(model), key=len, default=())


def crossed_groups(model: Specification) -> list[Group]:
    """The levels outside that chain."""
    chain = nested_columns(model)
    return [group for group in groups(model) if group != chain[: len(group)]]


def slopes_of(model: Specification, group: Group) -> list[Term]:
    return [slope for term in model.random if term.group == group for slope in term.effects.terms]


def exposure_of(model: Specification) -> str | None:
    return next((offset.column for offset in model.offsets if offset.steps == ("log",)), None)


def with_predictors(model: Specification, terms: Iterable[Term]) -> Specification:
    """A predictor that goes takes its random slopes with it."""
    fixed = replace(model.fixed, terms=tuple(sorted(dict.fromkeys(terms), key=len)))
    gone = set(model.fixed.terms) - set(fixed.terms)
    for group in groups(model):
        if gone & set(slopes_of(model, group)):
            model = with_slopes(model, group, [slope for slope in slopes_of(model, group) if slope not in gone])
    return replace(model, fixed=fixed)


def with_exposure(model: Specification, column: str | None) -> Specification:
    return replace(model, offsets=() if column is None else (Variable(column, ("log",)),))


def with_trials(model: Specification, column: str | None) -> Specification:
    return replace(model, trials=column, failures=None)


def with_family(model: Specification, family: str) -> Specification:
    """Exposure belongs to counts and trials to the binomial, so each goes with its family."""
    model = model if family == "binomial" else with_trials(model, None)
    model = model if family in ("poisson", "negative_binomial") else with_exposure(model, None)
    return replace(model, family=family)


def with_levels(model: Specification, nested: Sequence[str], crossed: Sequence[Group]) -> Specification:
    """`nested` runs outermost first. A level keeps its slopes as its parents change."""
    fixed = {term[0].column for term in model.fixed.terms if len(term) == 1}
    chain = [tuple(nested[: i + 1]) for i in range(len(nested)) if i == len(nested) - 1 or nested[i] not in fixed]
    terms: list[RandomTerm] = []
    for group in dict.fromkeys([*chain, *crossed]):
        same = [term for term in model.random if term.group == group]
        moved = [replace(term, group=group) for term in model.random if term.group[-1] == group[-1]]
        terms += same or moved[:1] or [RandomTerm(group)]
    return replace(model, random=tuple(terms))


def with_slopes(model: Specification, group: Group, slopes: Iterable[Term]) -> Specification:
    effects = Terms(tuple(sorted(slopes, key=len)))
    terms = {
        (t.group if t.group == group else t): replace(t, effects=effects) if t.group == group else t
        for t in model.random
    }
    return replace(model, random=tuple(terms.values()))


def with_slope(model: Specification, group: Group, slope: Term, wanted: bool) -> Specification:
    others = [term for term in slopes_of(model, group) if term != slope]
    return with_slopes(model, group, [*others, slope] if wanted else others)


def with_fixed_level(model: Specification, group: Group) -> Specification:
    """The level as ordinary predictors: one coefficient for each unit, and one for each unit's slope."""
    unit = tuple(Variable(column, ("factor",)) for column in group)
    terms = [*model.fixed.terms, unit, *((*slope, *unit) for slope in slopes_of(model, group))]
    return replace(with_predictors(model, terms), random=tuple(t for t in model.random if t.group != group))


def with_formula(model: Specification, formula: str) -> Specification:
    typed = parse_formula(formula)
    family = "binomial" if typed.trials or typed.failures else model.family
    return replace(typed, family=family, quadrature=model.quadrature, reml=model.reml)


def is_slow(table: pd.DataFrame, model: Specification) -> bool:
    """Whether the fit is likely to take well over a second."""
    if not set(model.columns) <= set(table.columns):
        return False  # it will be refused at once
    effects = [1 + len(slopes_of(model, group)) for group in groups(model)]
    labels = sum(
        table[v.column].nunique() for v in model.predictors if "factor" in v.steps or table[v.column].dtype == "str"
    )
    parameters = 6 + len(model.fixed.terms) + labels + sum(size * (size + 1) // 2 for size in effects)
    # Yes-or-no responses usually need quadrature, whose cost multiplies with each nested effect.
    nodes = 3 ** sum(effects) if model.family == "binomial" and not crossed_groups(model) else 1
    crossed = sum(len(table[list(group)].drop_duplicates()) for group in crossed_groups(model))
    return len(table) * parameters * nodes + crossed**3 / 200 > _SLOW
