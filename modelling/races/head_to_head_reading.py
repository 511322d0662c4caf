"""A table with a row for each race between two, and no times."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.races.entries import Entries
from modelling.races.finishing import FINISHED, RACING, stated_winners
from modelling.races.identities import NO_RACE, identities, in_a_race, labels
from modelling.races.specification import Sheet


def read_head_to_heads(given: pd.DataFrame, sheet: Sheet, new: bool) -> Entries:
    repeats = _mirrored(given, sheet)
    once = given[~repeats]
    table, about = in_a_race(once, sheet, new)
    if len(twice := about["race"][about["race"].duplicated()]):
        raise InputError(
            f"The race '{twice.iloc[0]}' has more than one row. If each is a competitor's, change what a row is."
        )
    about = about.fillna({"competitor": "Reference competitor", "opponent": "Opponent"})
    left_out = {"Rows that repeat a race from the other side": int(repeats.sum()), NO_RACE: len(once) - len(table)}
    no_times = np.empty((len(table), 0))
    return Entries(
        sheet=sheet,
        table=table,
        about=about.join(_results(table, sheet, about)),
        times=no_times,
        guessed=no_times.astype(bool),
        positions=no_times,
        form=pd.DataFrame(index=about.index),
        typical=np.empty(0),
        left_out={reason: count for reason, count in left_out.items() if count},
    )


def _results(table: pd.DataFrame, sheet: Sheet, about: pd.DataFrame) -> pd.DataFrame:
    won = np.full(len(table), np.nan)
    if sheet.outcome and sheet.outcome in table.columns:
        won = stated_winners(table, sheet.outcome, about)
    status = np.where(np.isnan(won), RACING, FINISHED)
    results = {"length": 1.0, "over": ~np.isnan(won), "finish": np.nan, "place": 2 - won, "status": status, "won": won}
    return pd.DataFrame(results).assign(estimated=False, wrong=False)


def _mirrored(table: pd.DataFrame, sheet: Sheet) -> np.ndarray:
    """The rows that repeat an earlier head-to-head from the other side, in a table that lists each from both."""
    none = np.zeros(len(table), dtype=bool)
    if not {sheet.competitor, sheet.opponent, sheet.outcome} <= set(table.columns):
        return none
    about = identities(table, sheet)
    own, other = about["competitor"].fillna(""), about["opponent"].fillna("")
    in_order, won = (own < other).to_numpy(), stated_winners(table, str(sheet.outcome), about)
    meeting = pd.DataFrame(
        {
            "first": own.where(in_order, other),
            "second": other.where(in_order, own),
            "first won": np.where(in_order, won, 1 - won),
            "day": about["day"],
            "category": about["category"],
            "race": labels(table, sheet.race),
        }
    )
    meeting["turn"] = meeting.assign(side=in_order).groupby([*meeting.columns, "side"], dropna=False).cumcount()
    # Two who meet often will now and then be listed both ways round. A mirrored table has nearly every row so.
    if meeting.duplicated(keep=False).mean() < 0.95:
        return none
    return meeting.duplicated().to_numpy()
