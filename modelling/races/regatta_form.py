"""Form from multilevel models of earlier finishing times: two covariates that a stage may use in place of `form`'s.

They take a fit for each race day, so they are worked out only for a specification that names them.
"""

from bisect import bisect_right

import numpy as np
import pandas as pd

from modelling.labels import INTERCEPT
from modelling.multilevel.fit import fit_multilevel
from modelling.numerics import Progress

RECENT, LONG_RUN = "recent form", "long-run form"

_RECENT_DAYS = pd.Timedelta(days=14)
_LONG_RUN_DAYS = pd.Timedelta(days=1500)
_REVIEW_DAYS = pd.Timedelta(days=28)
_EASED_OFF = 6.0  # per cent behind the winner, beyond which a time says nothing more
_FEWEST_RACES = 3


def regatta_form(history: pd.DataFrame, entries: pd.DataFrame, progress: Progress, undated_last: bool) -> pd.DataFrame:
    """Each entry's form as a percentage of race time, higher being faster, and 0 for a newcomer.

    Recent form covers the fortnight before the race. Long-run form covers four years, and is reviewed on the first
    race day after every four weeks. With `undated_last`, an entry with no date is raced the day after all `history`.
    """
    past = history[history["time"].notna() & history["date"].notna() & ~history["unnamed"]].sort_values("date")
    form = pd.DataFrame(0.0, index=entries.index, columns=[RECENT, LONG_RUN])
    if past.empty:
        return form
    slowness = 100 * np.log(past["time"])
    capped = np.minimum(slowness, slowness.groupby(past["race"]).transform("min") + _EASED_OFF)
    past, who = past.assign(slowness=capped, competitor=_identity(past)), _identity(entries)
    day = entries["date"].fillna(past["date"].iloc[-1] + pd.Timedelta(days=1)) if undated_last else entries["date"]

    reviews = [history["date"].min()]
    for date in history["date"].dropna().drop_duplicates().sort_values():
        if date - reviews[-1] >= _REVIEW_DAYS:
            reviews.append(date)
    latest = {date: reviews[max(bisect_right(reviews, date) - 1, 0)] for date in day.dropna().unique()}
    reviewed = day.map({date: last if last <= date < last + _REVIEW_DAYS else date for date, last in latest.items()})

    # Within a fortnight, times in one category can be compared. Over years, only those of one day can.
    spans = (RECENT, day, _RECENT_DAYS, ["category"]), (LONG_RUN, reviewed, _LONG_RUN_DAYS, ["category", "date"])
    for name, until, span, alike in spans:
        days = who.groupby(until)
        for done, (date, names) in enumerate(days):
            progress(done / len(days), f"Working out {name}")
            first, end = past["date"].searchsorted([date - span, date])
            form.loc[names.index, name] = names.map(_speeds(past.iloc[first:end], names, alike)).fillna(0.0)
    return form


def _identity(rows: pd.DataFrame) -> pd.Series:
    return rows["category"] + "\n" + rows["competitor"]


def _speeds(races: pd.DataFrame, wanted: pd.Series, alike: list[str]) -> pd.Series:
    count, known = races["race"].nunique(), races["competitor"]
    if count < _FEWEST_RACES or not 1 < known.nunique() < len(races) > count or not wanted.isin(known).any():
        return pd.Series(dtype=float)
    relative = races["slowness"] - races.groupby(alike)["slowness"].transform("median")
    if relative.nunique() < 2:
        return pd.Series(dtype=float)
    table = races[["race", "competitor"]].assign(y=relative)
    fit = fit_multilevel(table, "y ~ 1 + (1 | race) + (1 | competitor)", family="gaussian")
    return -fit.group_effects("competitor")[INTERCEPT]
