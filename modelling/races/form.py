"""Pre-race form: how a competitor has done against their rivals, in races on earlier days only.

Each competitor has an ability that wanders, and a Kalman filter follows all of a category's together, so that beating
someone who later proves fast counts for more. Three things are followed: the placing, the finishing time, and the time
before the run-in, which a heat that is eased off at the end leaves alone. Abilities wander faster in some sports than
in others, so a quick filter runs beside the steady one, and their difference is offered as the change in form.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modelling.numerics import Floats, Ints, Segments
from modelling.races.fields import field_best, field_count, field_mean, field_median, field_places
from modelling.races.finishing import FINISHED, LAPPED
from modelling.races.specification import Sheet

FORM = "form"
TIMED_FORM = (FORM, "form on the clock", "form before the run-in", "change in form")

# Variances, in units of that of abilities. They were chosen on rowing up to 2014 and Formula One up to 2021.
_NOISE = 0.4  # of one result
_BETWEEN_RACES = 0.3  # of the conditions of two races of one category on one day
_DRIFTS = np.array([0.02, 0.5])  # of an ability from one race to the next, however soon that is
_UNKNOWN = 1e3  # of the conditions of the day
_MEMORY_DAYS = 700
_ADRIFT = 4.0  # usual gaps to a winner
_CHANGE_SD = 1 / 3  # of the quick filter less the steady one
_MOST_TOGETHER = 200


def form_names(sheet: Sheet) -> list[str]:
    if not sheet.form:
        return []
    return list(TIMED_FORM) if sheet.marks and sheet.finish_timed else [FORM]


def pre_race_form(rows: pd.DataFrame, sheet: Sheet, first: int = 0) -> pd.DataFrame:
    """For each entry from the `first` on, in standard deviations of ability: higher is better, and a newcomer has 0.

    In a head-to-head, form is the competitor's less the opponent's.
    """
    names, categories = form_names(sheet), set(rows["category"].iloc[first:].unique())
    if sheet.head_to_head:
        both = pd.concat([rows, rows.assign(competitor=rows["opponent"], place=3 - rows["place"])], ignore_index=True)
        form = _form(both, categories, timed=False)[:, 0]
        return pd.DataFrame({FORM: form[first : len(rows)] - form[len(rows) + first :]})
    return pd.DataFrame(_form(rows, categories, timed=len(names) > 1)[first:, : len(names)], columns=names)


def _form(rows: pd.DataFrame, categories: Collection[str], timed: bool) -> Floats:
    """It is 0 outside the `categories`, whose races tell only how far apart competitors usually are."""
    form, dated = np.zeros((len(rows), len(TIMED_FORM))), np.flatnonzero(rows["day"].notna())
    if not len(dated):
        return form
    rows = rows.iloc[dated]
    race, day = np.asarray(rows.groupby(["race", "day"], sort=False).ngroup(), dtype=np.intp), rows["day"].to_numpy()
    home = rows["status"].isin([FINISHED, LAPPED]).to_numpy()
    place = field_places(np.where(home, rows["place"], np.nan), race)
    placed = field_count(~np.isnan(place), race)
    results = [-ndtri((place - 0.375) / (placed + 0.25)) / 0.85]
    between, adrift = np.full(len(rows), _UNKNOWN), np.zeros(len(rows))
    if timed:
        alike = np.asarray(rows.groupby(["category", "day", "length"], sort=False).ngroup(), dtype=np.intp)
        finish, early = (np.log(np.where(home, rows[column], np.nan)) for column in ("finish", "early"))
        results += [_speed(finish, race, alike, day), _speed(early, race, alike, day)]
        # Where races of one day differ more than abilities explain, as tactical ones do, their times say less.
        between = _BETWEEN_RACES + np.maximum(
            np.nan_to_num(_mean_so_far(field_mean(results[1], race) ** 2, day)) - 3, 0
        )
        adrift = np.where(placed > 2, _adrift(finish, race, day), 0)
    observed = np.column_stack(results)
    # Someone placed without a time, as a lapped finisher is, is given the slowest of the race.
    observed = np.where(np.isnan(observed), np.nan_to_num(field_best(observed, race)), observed)
    usable = ~np.isnan(place) & (placed > 1)

    who = pd.factorize(rows["competitor"].mask(rows["unnamed"], rows["race"] + "\n" + rows["competitor"]))[0]
    expected = np.zeros((len(_DRIFTS), *observed.shape))
    for category, members in rows.groupby("category").indices.items():
        if category not in categories:
            continue
        own = np.asarray(members)[np.argsort(day[members], kind="stable")]
        number = pd.factorize(who[own])[0]
        abilities = _Abilities(number.max() + 1, len(results))
        for today in np.split(np.arange(len(own)), Segments.of(day[own]).starts[1:]):
            at, racing = own[today], number[today]
            expected[:, at] = abilities.on(day[at[0]])[:, racing]
            at, racing = at[usable[at]], racing[usable[at]]
            if len(at):
                abilities.learn(racing, observed[at], _NOISE * (1 + 4 * adrift[at] ** 2), race[at], between[at[0]])
    form[dated, : len(results)] = expected[0]
    form[dated, -1] = (expected[1] - expected[0]).mean(axis=1) / _CHANGE_SD
    return form


def _usual_gap(slowness: Floats, race: Ints, day: Floats) -> Floats:
    """How far the middle of a field has tended to be behind its winner."""
    return np.maximum(_mean_so_far(field_median(slowness - field_best(slowness, race), race), day), 1e-6)


def _speed(slowness: Floats, race: Ints, alike: Ints, day: Floats) -> Floats:
    """From log times: how much faster than the others of the category that day, in standard deviations within a race.

    A gap to the winner counts in full while it is small, and less and less beyond a usual one.
    """
    best, usual = field_best(slowness, race), _usual_gap(slowness, race, day)
    softened = best + usual * np.arcsinh((slowness - best) / usual)
    within = np.sqrt(_mean_so_far((softened - field_mean(softened, race)) ** 2, day))
    return np.asarray((field_median(softened, alike) - softened) / np.maximum(within, 1e-6))


def _adrift(slowness: Floats, race: Ints, day: Floats) -> Floats:
    """How far the last finisher trailed everyone else, in usual gaps beyond `_ADRIFT`.

    So far back, they may have paddled home or had a mishap, and the result counts for little.
    """
    last = field_places(-slowness, race) == 1
    behind = slowness + field_best(np.where(last, np.nan, -slowness), race)
    return np.asarray(np.nan_to_num(np.where(last, behind / _usual_gap(slowness, race, day) - _ADRIFT, 0)).clip(0))


def _mean_so_far(values: Floats, day: Floats) -> Floats:
    """For each row, the mean of the known values up to the end of its day."""
    which, known = np.unique(day, return_inverse=True)[1], ~np.isnan(values)
    count = np.bincount(which, known).cumsum()
    return (np.bincount(which, np.where(known, values, 0)).cumsum() / np.where(count, count, np.nan))[which]


class _Abilities:
    """The filters of one category, on the first axis. With many competitors, they hold variances and no covariances."""

    def __init__(self, competitors: int, results: int) -> None:
        self.together = competitors <= _MOST_TOGETHER
        self.mean = np.zeros((len(_DRIFTS), competitors, results))
        self.unknown = np.eye(competitors) if self.together else np.ones(competitors)
        self.covariance = np.array([self.unknown for _ in _DRIFTS])
        self.day = -np.inf

    def on(self, day: float) -> Floats:
        """The means on a later `day`: abilities fall back towards the average, and grow less certain."""
        kept = np.exp((self.day - day) / _MEMORY_DAYS)
        self.mean *= kept
        self.covariance = kept**2 * self.covariance + (1 - kept**2) * self.unknown
        self.day = day
        return self.mean

    def learn(self, who: Ints, results: Floats, noise: Floats, race: Ints, between: float) -> None:
        """A result is the ability, plus the conditions of the day and of the race, plus `noise`."""
        surprise = results - self.mean[:, who]
        if self.together:
            shared = self.covariance[:, who]
            spread = shared[:, :, who] + np.diag(noise) + between * (race[:, None] == race) + _UNKNOWN
            gain = np.linalg.solve(spread, shared).mT
            self.mean += gain @ surprise
            self.covariance -= gain @ shared
            self.covariance[:, who, who] += _DRIFTS[:, None]
            return
        # Each race's conditions are the weighted mean of its surprises.
        order = np.argsort(race, kind="stable")
        who, surprise, fields = who[order], surprise[:, order], Segments.of(race[order])
        weight = 1 / (self.covariance[:, who] + noise[order])
        share, gain = weight / fields.spread(fields.sum(weight)), self.covariance[:, who] * weight
        conditions = fields.spread(fields.sum(share[:, None] * surprise.mT)).mT
        self.mean[:, who] += gain[..., None] * (surprise - conditions)
        self.covariance[:, who] = self.covariance[:, who] * (1 - gain * (1 - share)) + _DRIFTS[:, None]
