"""What a table suggests: which columns can be levels, which family suits, and a first model."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from modelling.errors import InputError
from modelling.labels import in_order, season_start
from modelling.multilevel.specification import RandomTerm, Specification, Terms, Variable
from modelling.seasons.choices import with_exposure, with_levels, with_predictors, with_slopes

PAPER_PREDICTORS = ("hthg", "htag", "sa", "fouls", "cards", "home1h", "away1h")
PAPER_MODELS = ("Random intercept", "Random coefficient", "Three levels")

_UNIT_NAMES = re.compile(r"season|year|league|team|club|player|athlete|crew|subject|(\b|_)id$", re.IGNORECASE)
_RESPONSES = ("goals", "points", "score", "won", "result")
_TRIES = ("size", "n", "trials", "attempts")
_SAMPLE = 50_000


@dataclass(frozen=True)
class Roles:
    """The columns that can play each part."""

    responses: list[str]
    predictors: list[str]
    numbers: list[str]
    levels: list[str]


def roles(table: pd.DataFrame) -> Roles:
    found = Roles([], [], [], [])
    for name in table.columns:
        column = table[name].dropna()
        numeric, dates = is_numeric_dtype(column), is_datetime64_any_dtype(column)
        whole = not numeric or bool((column.head(_SAMPLE).astype(float) % 1 == 0).all())
        distinct = column.nunique() if whole else len(column)
        for role, suits in (
            (found.responses, distinct > 1 and (numeric or distinct == 2)),
            (found.predictors, distinct > 1 and not dates and (numeric or distinct <= 100)),
            (found.numbers, distinct > 0 and numeric),
            (found.levels, whole and 1 < distinct < len(column)),
        ):
            if suits:
                role.append(name)
    return found


def family_for(response: pd.Series) -> str:
    """Binomial for two outcomes, Poisson for counts that come near zero, and otherwise Gaussian."""
    values = response.dropna()
    if not is_numeric_dtype(values) or values.isin([0, 1]).all():
        return "binomial"
    counts = bool(((values >= 0) & (values % 1 == 0)).all())
    return "poisson" if counts and values.min() <= 0.5 * values.mean() else "gaussian"


def with_response(model: Specification, table: pd.DataFrame, response: str) -> Specification:
    """The model for another response, with the family that suits it."""
    family = family_for(table[response])
    others = [term for term in model.fixed.terms if all(v.column != response for v in term)]
    model = with_predictors(model, others)
    offsets = model.offsets if family == "poisson" else ()
    return replace(model, response=Variable(response), family=family, offsets=offsets, trials=None, failures=None)


def is_time(values: pd.Series) -> bool:
    """Whether a column's labels are seasons or years."""
    labels = in_order(values.dropna().unique()[:500])
    return all(season_start(label) or re.fullmatch(r"(18|19|20)\d\d", label) for label in labels)


def is_football(table: pd.DataFrame) -> bool:
    return {"goals", "season"} <= set(table.columns) and is_numeric_dtype(table["goals"])


def paper_model(table: pd.DataFrame, name: str) -> Specification:
    """One of Camilleri and Farrugia's three models, with those of their predictors that the table has."""
    model = _football_base(table)
    slope = Terms(((Variable("sa"),),) if Variable("sa") in model.predictors else ())
    random = {
        "Random intercept": (RandomTerm(("season",)),),
        "Random coefficient": (RandomTerm(("season",), slope),),
        "Three levels": (RandomTerm(("league",), slope), RandomTerm(("league", "season"))),
    }
    return replace(model, random=random[name])


def paper_models(table: pd.DataFrame) -> tuple[str, ...]:
    """The paper's models that the table can support."""
    if not is_football(table) or not _varies(table, "season"):
        return ()
    possible = (True, _varies(table, "sa"), _varies(table, "league"))
    return tuple(name for name, ok in zip(PAPER_MODELS, possible, strict=True) if ok)


def propose(table: pd.DataFrame) -> Specification:
    """A first model, so that any table reaches a chart without a choice."""
    if not is_football(table):
        return _propose_any(table)
    model = _football_base(table)
    rows = table.dropna(subset=list(model.columns))
    nested = [column for column in ("league", "season") if _varies(rows, column)]
    sides = [("team",), ("opponent",)] if {"team", "opponent"} <= set(table.columns) else []
    if not nested and not sides:
        sides = [(column,) for column in ("home_team", "away_team") if _varies(rows, column)]
    model = with_levels(model, nested, sides)
    if "season" in nested and Variable("sa") in model.predictors:
        model = with_slopes(model, tuple(nested), [(Variable("sa"),)])
    return model


def _varies(table: pd.DataFrame, column: str) -> bool:
    return column in table.columns and table[column].nunique() > 1


def _football_base(table: pd.DataFrame) -> Specification:
    wanted = ("home",) if "opponent" in table.columns else PAPER_PREDICTORS
    usable = [c for c in wanted if _varies(table, c) and is_numeric_dtype(table[c]) and table[c].notna().mean() > 0.3]
    model = with_predictors(Specification(Variable("goals")), [(Variable(column),) for column in usable])
    return with_exposure(model, "players" if "players" in table.columns else None)


def _propose_any(table: pd.DataFrame) -> Specification:
    table = table.head(_SAMPLE)
    found = roles(table)
    units = {column: table[column].nunique() for column in found.levels}
    levels = [column for column in found.levels if _looks_like_units(table[column], units[column])]
    measures = [column for column in found.responses if column not in levels]
    if not measures:
        raise InputError("The table has no column of numbers or of two outcomes to model. Check the columns' types.")
    response = min(measures, key=lambda column: (column.casefold() not in _RESPONSES, column not in found.numbers))
    predictors = [column for column in measures if column != response and column in found.numbers]
    family = family_for(table[response])
    trials = next((c for c in predictors if family == "poisson" and _are_tries(table[c], table[response])), None)
    predictors = [column for column in predictors if column != trials]
    predictors = sorted(predictors, key=lambda column: table[column].nunique() <= 2)[:1]
    model = Specification(Variable(response), family="binomial" if trials else family, trials=trials)

    levels.sort(key=lambda column: not _UNIT_NAMES.search(column))
    nested = levels[:1]
    for other in sorted(levels[1:], key=lambda column: -units[column]):
        pairs = len(table[[nested[0], other]].drop_duplicates())
        if len(nested) < 2 and pairs == max(units[nested[0]], units[other]) and units[other] != units[nested[0]]:
            nested = sorted([nested[0], other], key=units.__getitem__)
    return with_levels(with_predictors(model, [(Variable(column),) for column in predictors]), nested, [])


def _are_tries(column: pd.Series, hits: pd.Series) -> bool:
    """Whether a column's name and values say that it counts the tries from which the hits came."""
    tries = column.dropna()
    possible = ((tries > 0) & (tries % 1 == 0)).all() and not (hits > column).any()
    return str(column.name).casefold() in _TRIES and bool(possible)


def _looks_like_units(column: pd.Series, units: int) -> bool:
    """Text, a telling name, or whole numbers that each come in a single run of rows."""
    if units < 3 or is_datetime64_any_dtype(column):
        return False
    if not is_numeric_dtype(column) or _UNIT_NAMES.search(str(column.name)):
        return True
    return bool(np.count_nonzero(column.ne(column.shift()).fillna(True)) <= 1.05 * units)
