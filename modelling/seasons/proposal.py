"""A first model for any table, and the model for a response that the analyst names."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from modelling.errors import InputError
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.formula import parse_formula
from modelling.multilevel.specification import RandomTerm, Specification, Terms, Variable
from modelling.roles.football_data import PAPER_RESPONSE, PAPER_SLOPE
from modelling.roles.meaning import Roles, Score
from modelling.roles.proposal import propose_roles
from modelling.seasons import choices
from modelling.seasons.candidates import SAMPLE, candidates, family_for, plainest_family
from modelling.tables.untangling import score_expression

PAPER_MODELS = ("Random intercept", "Random coefficient", "Three levels")

_ACCURACY = Variable(PAPER_SLOPE)
_FEWEST_UNITS = 6
_LEAST_KNOWN = 0.3  # the share of rows that a proposed predictor must have


def propose(table: pd.DataFrame, roles: Roles | None = None) -> Specification:
    """A first model, so that any table reaches a chart without a choice."""
    roles = roles or propose_roles(table)
    if roles.row in ("match", "side") and (response := _score_column(table, roles)):
        return _for_matches(table, roles, response)
    return _for_any_table(table.head(SAMPLE), roles)


def model_for(
    table: pd.DataFrame,
    roles: Roles,
    response: str,
    predictor: str | None = None,
    group: str | None = None,
    curved: bool = False,
) -> Specification:
    """The response against one predictor, with a level for `group`, in the family that suits it."""
    model = with_response(Specification(Variable(response)), table, roles, response)
    if predictor is not None:
        model = choices.with_predictor(model, (Variable(predictor),), wanted=True)
        if curved:
            model = choices.with_curve(model, Variable(predictor), wanted=True)
    return model if group is None else choices.with_level(model, (group,), wanted=True)


def with_response(model: Specification, table: pd.DataFrame, roles: Roles, response: str) -> Specification:
    """The model for another response, with the family and the tries that suit it."""
    tries = roles.tries
    if response != roles.outcome:
        tries = propose_roles(table.head(SAMPLE), roles.corrected(outcome=response)).tries
    family = plainest_family("hits") if tries else family_for(table[response], roles.measure(response))
    for term in choices.predictor_terms(model):
        if any(response in variable.columns for variable in term):
            model = choices.with_predictor(model, term, wanted=False)
    model = choices.with_family(replace(model, zero_inflated=False), family)
    return replace(model, response=Variable(response), trials=tries, failures=None)


def with_formula(model: Specification, table: pd.DataFrame, roles: Roles, formula: str) -> Specification:
    """The typed model. The family stays while the response does, and otherwise is the one that suits the new one."""
    typed = replace(parse_formula(formula), quadrature=model.quadrature, reml=model.reml)
    response, has_tries = typed.response, bool(typed.trials or typed.failures)
    same = response == model.response and has_tries == bool(model.trials or model.failures)
    if same or (has_tries and FAMILIES[model.family].takes_trials) or response.column not in table.columns:
        return replace(typed, family=model.family, zero_inflated=model.zero_inflated)
    if has_tries or response.steps == ("factor",):
        return replace(typed, family=plainest_family("hits"))
    if response.steps:
        return replace(typed, family=plainest_family("real"))
    return replace(typed, family=family_for(table[response.column], roles.measure(response.column)))


def paper_models(table: pd.DataFrame, roles: Roles | None = None) -> tuple[str, ...]:
    """Those of Camilleri and Farrugia's three models that the table can support."""
    roles = roles or propose_roles(table)
    if roles.adapter != "football" or not _varies(table, roles.season):
        return ()
    possible = (True, _ACCURACY.column in _known(table, roles.explains), _varies(table, roles.competition))
    return tuple(name for name, supported in zip(PAPER_MODELS, possible, strict=True) if supported)


def paper_model(table: pd.DataFrame, name: str, roles: Roles | None = None) -> Specification:
    """One of the paper's models, with those of its predictors that the table has."""
    roles = roles or propose_roles(table)
    model = _explained(table, roles, PAPER_RESPONSE, roles.explains)
    league, season = str(roles.competition), str(roles.season)
    slope = Terms(((_ACCURACY,),) if _ACCURACY in model.predictors else ())
    random = {
        "Random intercept": (RandomTerm((season,)),),
        "Random coefficient": (RandomTerm((season,), slope),),
        "Three levels": (RandomTerm((league,), slope), RandomTerm((league, season))),
    }
    return replace(model, random=random[name])


def _varies(table: pd.DataFrame, column: str | None) -> bool:
    return column in table.columns and table[column].nunique() > 1


def _known(table: pd.DataFrame, columns: tuple[str, ...]) -> list[str]:
    return [column for column in columns if _varies(table, column) and table[column].notna().mean() > _LEAST_KNOWN]


def _explained(table: pd.DataFrame, roles: Roles, response: str, predictors: tuple[str, ...]) -> Specification:
    """The response with its family and exposure, and those of the predictors that are known well enough."""
    model = model_for(table, roles, response)
    for column in _known(table, predictors):
        if column not in model.columns:
            model = choices.with_predictor(model, (Variable(column),), wanted=True)
    if roles.exposure and response == roles.outcome and FAMILIES[model.family].takes_exposure:
        model = choices.with_exposure(model, choices.exposure(roles.exposure))
    return model


def _score_column(table: pd.DataFrame, roles: Roles) -> str | None:
    """The outcome, or a column that holds the score to be modelled, or else the one that counts for most in it."""
    scores = roles.modelled_scores[1]
    if roles.outcome or not scores:
        return roles.outcome
    if copy := _copy_of_score(table.head(SAMPLE), scores):
        return copy
    if scores[0].piece is not None:
        raise InputError(
            f"A model needs a score in a column of its own, and '{scores[0].columns[0]}' holds both. "
            f"On the Prepare page, add the new column {score_expression(scores[0])}."
        )
    return scores[0].columns[int(np.argmax(scores[0].worth))]


def _copy_of_score(table: pd.DataFrame, scores: tuple[Score, ...]) -> str | None:
    values = pd.concat([score.of(table) for score in scores], axis=1).dropna().sum(axis=1)
    for column in table.select_dtypes("number"):
        if len(values) and values.equals(table[column].loc[values.index].astype(float)):
            return str(column)
    return None


def _for_matches(table: pd.DataFrame, roles: Roles, response: str) -> Specification:
    """Seasons within competitions, and the two sides where the response is one side's score."""
    venue = (roles.venue,) if roles.venue and roles.row == "side" else ()
    model = _explained(table, roles, response, roles.explains or venue)
    rows = table.dropna(subset=list(model.columns))
    for column in (roles.competition, roles.season):
        if column and _varies(rows, column):
            model = choices.with_nested(model, column, wanted=True)
    chain = choices.nested_columns(model)
    if roles.adapter == "football" and roles.season in chain and _ACCURACY in model.predictors:
        model = choices.with_slope(model, chain, (_ACCURACY,), wanted=True)
    if not chain or (roles.score and (response in roles.score.columns or roles.outcome is None)):
        for column in (roles.who, roles.against):
            if column and _varies(rows, column) and rows[column].duplicated().any():
                model = choices.with_level(model, (column,), wanted=True)
    return model


def _for_any_table(table: pd.DataFrame, roles: Roles) -> Specification:
    """What the roles leave open is settled by the values alone."""
    found = candidates(table, roles)
    named = [column for column in (roles.who, roles.competition, roles.season) if column in found.levels]
    looking = [column for column in found.levels if _looks_like_units(table[column])]
    # A handful of labels are more likely kinds of something than units.
    looking = [column for column in looking if table[column].nunique() >= _FEWEST_UNITS] or looking
    units = [column for column in dict.fromkeys([*named, *looking]) if column not in (roles.outcome, roles.tries)]
    measures = [column for column in found.responses if column not in units]
    measures = [column for column in measures if column in found.numbers or table[column].nunique() == 2]
    measures = [column for column in measures if column not in roles.identifiers or column == roles.outcome]
    if not measures:
        raise InputError("The table has no column of numbers or of two outcomes to model. Check the columns' types.")

    def unlikely(column: str) -> tuple[bool, ...]:
        fixed_in_a_unit = bool(units) and table.groupby(units[0])[column].nunique().max() < 2
        undirected = roles.measure(column).lower_is_better is None
        return column not in found.numbers, column == roles.when, fixed_in_a_unit, undirected

    response = roles.outcome if roles.outcome in measures else min(measures, key=unlikely)
    model = model_for(table, roles, str(response))
    others = [column for column in measures if column in found.numbers and column not in model.columns]
    others = [column for column in others if column not in (roles.place, *roles.parts_of_outcome)]
    others.sort(key=lambda column: (column != roles.age, table[column].nunique() <= 2))
    model = _explained(table, roles, str(response), roles.explains or tuple(others[:1]))
    chain = _chain(table, [column for column in units if column not in model.columns], roles)
    for column in chain:
        model = choices.with_nested(model, column, wanted=True)
    # Results from different events or races cannot be compared until each is allowed for.
    for column in filter(None, (roles.competition, roles.contest)):
        if column in found.levels and column not in model.columns:
            model = choices.with_level(model, (column,), wanted=True)
    return model


def _chain(table: pd.DataFrame, units: list[str], roles: Roles) -> list[str]:
    """The likeliest column of units, with the finest other that lies wholly inside it or round it."""
    sizes = {column: table[column].nunique() for column in units}
    for other in sorted(units[1:], key=lambda column: -sizes[column]):
        pair = sorted([units[0], other], key=sizes.__getitem__)
        if sizes[pair[0]] < sizes[pair[1]] == len(table[pair].drop_duplicates()):
            return pair
        if other not in (roles.season, roles.when, roles.contest) and _numbered_within(table[units[0]], table[other]):
            return [other, units[0]]
    return units[:1]


def _numbered_within(inner: pd.Series, outer: pd.Series) -> bool:
    """Whether the rows come an outer unit at a time, with the inner ones counted from 1 again in each."""
    if not is_numeric_dtype(inner) or _runs(outer) > outer.nunique():
        return False
    each = inner.groupby(outer)
    return bool((each.min() == 1).all() and (each.max() == each.nunique()).all() and each.is_monotonic_increasing.all())


def _runs(column: pd.Series) -> int:
    return int(column.ne(column.shift()).fillna(True).sum())


def _looks_like_units(column: pd.Series) -> bool:
    """Text, whole numbers that each come in one run of rows, or numbers from 1 upwards that are used about equally."""
    units = column.nunique()
    if units < 3 or is_datetime64_any_dtype(column):
        return False
    if not is_numeric_dtype(column):
        return True
    evenly_used = abs(column.std() / (column.max() / np.sqrt(12)) - 1) < 0.1
    numbered = units >= _FEWEST_UNITS and column.min() == 1 and units >= 0.8 * column.max() and evenly_used
    return bool(_runs(column) <= 1.05 * units or numbered)
