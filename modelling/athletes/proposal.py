"""The model that a table of athletes' results suggests."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from modelling.athletes.cut_offs import cut_off
from modelling.athletes.time_scale import time_column
from modelling.errors import InputError
from modelling.multilevel.families import FAMILIES
from modelling.multilevel.specification import Drift, RandomTerm, Specification, Terms, Variable
from modelling.multilevel.time_reading import is_time, read_times
from modelling.roles.meaning import Roles
from modelling.seasons.candidates import plainest_family
from modelling.seasons.proposal import model_for
from modelling.wording import claims
from modelling.wording.measures import Measure

SEVERAL_A_DAY = 1.25  # the mean number of results from which a day is a level of its own

_LEAST_KNOWN = 0.8  # the share of results that must have a column, since the others are left out of the fit
_FEWEST_FOR_A_CURVE = 60
_FEWEST_TIMES = 4
_LONGEST_MEETING = pd.Timedelta(days=14)


def propose(table: pd.DataFrame, roles: Roles) -> Specification:
    """An age curve, each athlete's own level and drift, and effects of the season and the meeting."""
    if roles.who is None or roles.outcome is None:
        raise InputError("Following athletes needs a column of names and one of results. Choose them on the Data page.")
    rows = table.dropna(subset=[roles.who, roles.outcome])
    time = time_column(rows, roles)
    model = _with_family(rows, roles)

    fixed = [(Variable(column),) for column in roles.explains if _usable(rows, column)]
    smooths: tuple[Variable, ...] = ()
    if roles.age and _usable(rows, roles.age):
        if len(rows) >= _FEWEST_FOR_A_CURVE and rows[roles.age].round().nunique() >= 6:
            smooths = (Variable(roles.age),)
        else:
            fixed.append((Variable(roles.age),))
    elif _moves_one_way(rows, roles, time):  # with no age to carry it, such a trend would fade out of the forecast
        smooths = (Variable(time),)
    elif is_numeric_dtype(rows[time]) and rows[time].nunique() > 2:
        fixed.append((Variable(time),))

    random, drifts = [], []
    several = rows[roles.who].nunique() > 1
    if several:
        random.append(RandomTerm((roles.who,)))
    if roles.competition and _usable(rows, roles.competition):
        fixed.append((Variable(roles.competition, ("factor",)),))
        if several and rows.groupby(roles.who)[roles.competition].nunique().max() > 1:
            random.append(RandomTerm((roles.who, roles.competition)))
    meeting = _meeting(rows, roles)
    if meeting:
        random.append(RandomTerm(meeting))
    # Three trials on a good day are one good day, and not three signs of a better level.
    day = one_day(rows, roles)
    if time == roles.when and _are_repeated(rows, [*day, *meeting]):
        random.append(RandomTerm(day))
    # What moves everyone at once, such as a lively ball or a block of hard training, is nobody's own form.
    seasons = roles.season and _usable(rows, roles.season) and rows[roles.season].nunique() >= _FEWEST_TIMES
    if several and roles.season and seasons and is_time(rows[roles.season]):
        drifts.append(Drift(roles.season))
    elif not several or (not meeting and rows[time].nunique() >= _FEWEST_TIMES):
        drifts.append(Drift(time))
    if several and rows.groupby(roles.who)[time].nunique().max() > 2:
        drifts.append(Drift(time, (roles.who,)))
    return replace(model, fixed=Terms(tuple(fixed)), smooths=smooths, random=tuple(random), drifts=tuple(drifts))


def _moves_one_way(rows: pd.DataFrame, roles: Roles, time: str) -> bool:
    """Whether athletes' results, each against their own average, clearly rise or fall through the whole record.

    A curve would also follow the ups and downs of a training year, and carry the latest of them far too far.
    """
    moments, results = pd.Series(read_times(rows[time])[0], index=rows.index), rows[str(roles.outcome)]
    if moments.nunique() < _FEWEST_TIMES or not is_numeric_dtype(results):
        return False
    if per := roles.tries or roles.exposure:
        results = results / rows[per].where(rows[per] > 0)
    careers = [rows[column] for column in (roles.who, roles.competition) if column]
    own = results - results.groupby(careers, dropna=False).transform("mean")
    quarter = pd.cut(moments.rank(method="dense"), bins=4, labels=False).rename("quarter")
    days = own.groupby([quarter, moments, *careers]).mean().dropna()  # a day's trials count once
    quarters = days.groupby("quarter")
    steps, degrees = quarters.mean().diff().iloc[1:], len(days) - 4
    if len(steps) < 3 or degrees < 1 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    # From the first quarter to the last, against the scatter within quarters.
    variance = ((days - quarters.transform("mean")) ** 2).sum() / degrees
    error = np.sqrt(variance * (1 / quarters.size().iloc[[0, -1]]).sum())
    return claims.strongest(steps.sum(), error, df=degrees).clear


def one_day(rows: pd.DataFrame, roles: Roles) -> tuple[str, ...]:
    """The columns that name one athlete's day."""
    if roles.who is None or roles.when is None:
        return ()
    return (roles.who, roles.when) if rows[roles.who].nunique() > 1 else (roles.when,)


def _are_repeated(rows: pd.DataFrame, columns: list[str]) -> bool:
    return _FEWEST_TIMES <= rows.groupby(list(dict.fromkeys(columns))).ngroups <= len(rows) / SEVERAL_A_DAY


def _with_family(rows: pd.DataFrame, roles: Roles) -> Specification:
    """Counts and hits vary from day to day by more than chance alone explains, so they get their wider families."""
    assert roles.outcome is not None
    model, values = model_for(rows, roles, roles.outcome), rows[roles.outcome]
    support, wider = FAMILIES[model.family].support, FAMILIES[model.family].wider or model.family
    if model.trials:
        return replace(model, family=wider)
    if support in ("count", "real") and _is_rating(values, roles.measure(roles.outcome)):
        return replace(model, family=plainest_family("rating"))
    if support == "count":
        offsets = (Variable(roles.exposure, ("log",)),) if roles.exposure and rows[roles.exposure].min() > 0 else ()
        return replace(model, family=wider, offsets=offsets)
    # Loads with a long upper tail, and the times of events of different lengths, differ by ratios.
    if support == "real" and values.min() > 0:
        skewed = float(np.asarray(values.skew())) > 0.7 and values.std() > 0.2 * values.mean()
        if skewed or roles.competition:
            return replace(model, family=plainest_family("positive"))
    return model


def _is_rating(values: pd.Series, measure: Measure) -> bool:
    """A few whole numbers on a scale that starts at 1, and that count nothing."""
    on_a_scale = values.isin(range(1, 11)).all() and values.nunique() > 2
    return bool(measure.unit == "number" and on_a_scale)


def _usable(rows: pd.DataFrame, column: str) -> bool:
    return rows[column].notna().mean() >= _LEAST_KNOWN and rows[column].nunique() > 1


def _meeting(rows: pd.DataFrame, roles: Roles) -> tuple[str, ...]:
    """The columns that name one meeting, if several athletes' results share one."""
    if roles.contest is None or not _usable(rows, roles.contest):
        return ()
    # Behind a cut-off a slow meeting leaves no trace, and a fast one would take the credit from those who made it so.
    if cut_off(rows[roles.outcome].to_numpy(dtype=float)) is not None:
        return ()
    group: tuple[str, ...] = (roles.contest,)
    if roles.when and rows[roles.when].dtype.kind == "M":
        days = rows.groupby(roles.contest)[roles.when]
        if (days.max() - days.min()).max() > _LONGEST_MEETING:
            group = (roles.contest, roles.when)
    elif roles.season and rows.groupby(roles.contest)[roles.season].nunique().max() > 1:
        group = (roles.contest, roles.season)
    meetings = rows.groupby(list(group)).ngroups
    return group if _FEWEST_TIMES <= meetings <= len(rows) / 2 else ()
