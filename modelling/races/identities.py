"""Whose each row is: the race, the competitor and the day, with one entry for each competitor in each race."""

import numpy as np
import pandas as pd

from modelling.errors import InputError, require_columns
from modelling.labels import labels_of
from modelling.numerics import Ints
from modelling.races.finishing import stated_winners
from modelling.races.specification import Sheet
from modelling.wording.phrases import opening

UNNAMED = "Unnamed"
NO_RACE = "Rows that name no race"
_RACE = "(race)"
_DAYS_A_YEAR, _DAYS_A_ROUND = 365.25, 7


def labels(table: pd.DataFrame, column: str | None, otherwise: str | None = None) -> pd.Series:
    if column not in table.columns:
        return pd.Series(otherwise, index=table.index, dtype="str")
    return labels_of(table[column]).replace("", None)


def identities(table: pd.DataFrame, sheet: Sheet, new: bool = False) -> pd.DataFrame:
    """For each row: race, competitor, opponent, category, round, date, day (a number, for form) and unnamed."""
    competitor, opponent = labels(table, sheet.competitor), labels(table, sheet.opponent)
    category = labels(table, sheet.category)
    date, day, when = _dates(table, sheet.date)
    if _RACE in table.columns:
        race = table[_RACE]
    elif sheet.race not in table.columns and (sheet.head_to_head or sheet.paired):
        race = _pairings(competitor, opponent, when)
    elif sheet.race_parts and sheet.race in table.columns and table[sheet.race].dtype.kind in "iuf":
        race = f"{opening(str(sheet.race).replace('_', ' '))} " + labels(table, sheet.race)  # "Heat 3, Spring Open"
    else:
        race = labels(table, sheet.race, "New race" if new else "This race")
    # "Final" in two classes, or on two days, is two races.
    for part in (*(labels(table, column) for column in sheet.race_parts), category, when):
        if part.nunique() > 1:
            race = race.where(part.isna() | (part.groupby(race).transform("nunique") < 2), race + ", " + part)
    if sheet.race not in table.columns:
        race = race.str.removeprefix("This race, ")
    return pd.DataFrame(
        {
            "race": race,
            "competitor": competitor,
            "opponent": opponent,
            "category": category.fillna(""),
            "round": labels(table, sheet.round, "").fillna(""),
            "date": date,
            "day": day,
            "unnamed": competitor.isna(),
        }
    )


def _dates(table: pd.DataFrame, column: str | None) -> tuple[pd.Series, pd.Series, pd.Series]:
    """As dates, as a count of days, and as text. A column of numbers holds years or rounds, and gives no dates."""
    written = table[column] if column in table.columns else labels(table, None)
    if written.dtype.kind in "iuf":
        years = bool(written.dropna().between(1800, 2200).all())
        day = written.astype(float) * (_DAYS_A_YEAR if years else _DAYS_A_ROUND)
        return pd.to_datetime(labels(table, None)), day, labels_of(written)
    date = written
    if written.dtype.kind != "M":
        date = pd.to_datetime(labels_of(written), format="ISO8601", errors="coerce")
    if len(unread := written[date.isna() & written.notna()]):
        raise InputError(f"'{column}' holds '{unread.iloc[0]}', which is not a date. Write it as 2014-08-31.")
    date = date.dt.tz_localize(None).dt.normalize()
    return date, (date - pd.Timestamp(0)) / pd.Timedelta(days=1), labels_of(date)


def _pairings(competitor: pd.Series, opponent: pd.Series, when: pd.Series) -> pd.Series:
    """Names for head-to-heads that have none: "Ann v Bea, 2014-08-31", numbered where that is not enough."""
    numbered = pd.Series([f"Race {row + 1}" for row in range(len(when))], index=when.index, dtype="str")
    names = competitor + " v " + opponent + (", " + when).fillna("")
    return names.mask(names.duplicated(keep=False), numbered + ": " + names).fillna(numbered)


def in_a_race(table: pd.DataFrame, sheet: Sheet, new: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that belong to a race, and their `identities`."""
    about = identities(table, sheet, new)
    placed = about["race"].notna().to_numpy()
    if not placed.any():
        raise InputError("No row belongs to a race. Fill in the rows, with the name of the race in each.")
    return table[placed].reset_index(drop=True), about[placed].reset_index(drop=True)


def unfolded(table: pd.DataFrame, sheet: Sheet) -> pd.DataFrame:
    """A sheet with both competitors' times on one row, as one with a row for each."""
    about = identities(table, sheet)
    repeat = about.groupby("race").cumcount() + 1
    repeated = about["race"].duplicated(keep=False)
    first = table.assign(**{_RACE: about["race"].mask(repeated, about["race"] + ", race " + repeat.astype("str"))})
    second = first.assign(**{own: first.get(theirs, np.nan) for own, theirs in sheet.paired if own in first})
    if sheet.competitor:
        first[sheet.competitor], second[sheet.competitor] = about["competitor"], about["opponent"]
    if sheet.outcome in table.columns:
        won = stated_winners(table, str(sheet.outcome), about)
        first[sheet.outcome], second[sheet.outcome] = won, 1 - won
    theirs = [sheet.opponent, *(theirs for _, theirs in sheet.paired)]
    both = pd.concat([first, second]).drop(columns=[column for column in theirs if column in table.columns])
    return both.sort_index(kind="stable").reset_index(drop=True)


def number_entries(table: pd.DataFrame, about: pd.DataFrame, sheet: Sheet) -> Ints:
    """Which entry each row belongs to. Gives the unnamed and namesakes a name in `about`, and refuses repeats."""
    slot = about[["race", "competitor"]]
    if sheet.long:
        require_columns(table, [sheet.long.mark])
        slot = slot.assign(mark=table[sheet.long.mark])
    turn = slot.groupby(list(slot.columns), dropna=False).cumcount()
    again = (turn > 0) & ~about["unnamed"]
    if sheet.long:
        again &= slot["mark"].notna()
    if again.any():
        # A large field has a few namesakes, and a club may enter two crews. Their rows differ.
        # Many repeats mean that two races share a name, unless the placings show one winner in each.
        winners = (labels(table, sheet.outcome) == "1").groupby(about["race"]).sum()
        muddled = again.mean() > 0.1 and not (winners == 1).mean() > 0.9
        if sheet.long or muddled or table[again | slot.duplicated(keep=False)].duplicated().any():
            raise InputError(
                f"'{about['competitor'][again].iloc[0]}' appears twice in the race '{about['race'][again].iloc[0]}'. "
                "Remove the repeated row, or choose columns that tell races and competitors apart."
            )
        about.loc[again, "competitor"] += " (" + (turn[again] + 1).astype("str") + ")"
    if about["unnamed"].any():
        about["competitor"] = about["competitor"].fillna(f"{UNNAMED} " + (turn + 1).astype("str"))
    if not sheet.long:
        return np.arange(len(about))
    return np.asarray(about.groupby(["race", "competitor"], sort=False).ngroup())


def one_row_each(table: pd.DataFrame, sheet: Sheet, entry: Ints) -> pd.DataFrame:
    """What a long sheet says of each entry as a whole: what never changes, and the last word on the result."""
    groups = table.groupby(entry)
    steady = [column for column, most in groups.nunique().max().items() if most <= 1]
    results = [column for column in (sheet.outcome, sheet.status) if column in table.columns]
    assert sheet.long
    order = pd.Index([mark.time for mark in sheet.marks]).get_indexer(pd.Index(labels_of(table[sheet.long.mark])))
    raced = np.argsort(order, kind="stable")
    return table[list(dict.fromkeys([*steady, *results]))].iloc[raced].groupby(entry[raced]).last()
