"""How long each race was, who finished it, and in what order. What the sheet states outranks its times."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.labels import labels_of
from modelling.numerics import Floats, Ints, Mask
from modelling.races.fields import field_any, field_best, field_count, field_median, field_places, last_known
from modelling.races.specification import Sheet
from modelling.races.timing import Running
from modelling.roles import splits
from modelling.sequential.design import numbers, outcomes

FINISHED, LAPPED = "Finished", "Lapped"
NOT_FINISHED, DISQUALIFIED, NOT_STARTED = "Did not finish", "Disqualified", "Did not start"
UNPLACED = "Not placed"  # went the distance, but has no placing or official time where the others do
RACING = "Racing"

FURTHER = 1.003
"""A finishing time this many times the last mark's was set further on, and does not merely repeat it."""

_MANY_MARKS = 10
_SAME_DISTANCE = 0.12
_WORDS = {DISQUALIFIED: splits.DISQUALIFIED, NOT_STARTED: splits.NOT_STARTED, NOT_FINISHED: splits.NOT_FINISHED}


@dataclass(frozen=True, eq=False)
class Stated:
    """What the outcome and status columns say of each entry."""

    place: Floats
    out: np.ndarray  # a key of `_WORDS`, or ""
    placings: bool  # whether the outcome places everyone, or only names the winner


def stated_winners(table: pd.DataFrame, column: str, about: pd.DataFrame) -> Floats:
    """1 for a win and 0 for a loss, from yes and no or from the winner's name."""
    said = labels_of(table[column])
    own = (said == about["competitor"]).to_numpy()
    if table[column].dtype.kind not in "fiub" and (own | (said == about["opponent"]).to_numpy()).any():
        # A name that is neither's is a slip, or a word such as "Dead heat": nobody is given that win.
        known = said.notna() & (own | (said == about["opponent"]) | about["opponent"].isna())
        return np.where(known, own, np.nan)
    return outcomes(table, column)


def stated(table: pd.DataFrame, sheet: Sheet, about: pd.DataFrame) -> Stated:
    place, out, placings = np.full(len(table), np.nan), np.full(len(table), "", dtype=object), False
    if sheet.outcome and sheet.outcome in table.columns:
        said = labels_of(table[sheet.outcome]).str.strip()
        figures = said.str.extract(f"^{splits.PLACING}$")[0].astype(float).to_numpy()
        placings = bool((figures > 1).any()) and not (said == about["competitor"]).any()
        if placings:
            place, out = np.where(figures > 0, figures, np.nan), _reasons(said)
        else:
            place = np.where(stated_winners(table, sheet.outcome, about) == 1, 1.0, np.nan)
    if sheet.status and sheet.status in table.columns:
        reasons = _status(table, sheet.status)
        out = np.where(reasons != "", reasons, out)
    return Stated(np.where(out == "", place, np.nan), out, placings)


def _reasons(said: pd.Series) -> np.ndarray:
    reasons, text = np.full(len(said), "", dtype=object), said.str.strip().str.casefold()
    for reason, words in _WORDS.items():
        reasons[text.str.fullmatch(rf"(?:{words})\.?(?:[ (:-].*)?").fillna(False).to_numpy(bool)] = reason
    return reasons


def _status(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column of words or, if it is itself called DSQ or DNF, of yes and no."""
    if called := _reasons(pd.Series([column], dtype="str"))[0]:
        try:
            return np.where(numbers(table, column) > 0, called, "").astype(object)
        except InputError:  # it holds the rule that was broken, or a cross
            return np.where(labels_of(table[column]).fillna("").str.strip(" -") != "", called, "").astype(object)
    said = labels_of(table[column])
    return _reasons(said.where(said.str.len() > 1))  # one letter may as well be a record or a qualifier


def results(
    sheet: Sheet, running: Running, said: Stated, about: pd.DataFrame, past: pd.DataFrame | None, length: float | None
) -> pd.DataFrame:
    """For each entry: length, finish (seconds), place, status, won, and whether the place rests on an estimate.

    `past` is the `about` of the races learnt from, if these are new ones, and `length` any that the user gave.
    """
    race = pd.factorize(about["race"])[0]
    declared = field_any(~np.isnan(said.place), race)
    if sheet.marks:
        lengths, over, finish, short_by = _timed(sheet, running, declared, about, past, length)
    else:
        lengths, over, finish, short_by = np.ones(len(race)), declared, np.full(len(race), np.nan), np.zeros(len(race))
    went = (short_by == 0) & (said.out == "")
    winning = field_best(np.where(went, finish, np.nan), race)
    reached, last_time = last_known(running.times)
    # A lapped competitor is flagged off at the line after the winner, with fewer laps.
    laps = sheet.course == "laps" or len(sheet.marks) >= _MANY_MARKS
    lapped = laps & (short_by > 0) & (said.out == "") & (last_time >= winning)
    place = _places(went, lapped, short_by, np.where(lapped, last_time, finish), race)
    place = np.where(declared, _as_stated(said, place, went | lapped, race), place)
    # Whoever is placed ahead of someone who went the distance went it too, whatever the clock missed.
    last_home = -field_best(np.where(went & declared, -place, np.nan), race)
    went |= declared & ((place <= last_home) | (place == 1))
    lapped &= ~went

    # A time set aside may have been the winner's.
    in_doubt = field_any(running.wrong.any(axis=1) & ~went & ~lapped, race) & ~declared
    place = np.where(over & ~in_doubt, place, np.nan)
    decided = field_any(place == 1, race)
    has_total = field_any(~np.isnan(running.total), race)
    status = np.select(
        [said.out != "", ~over, (went | lapped) & np.isnan(place) & declared & said.placings, went, lapped],
        [said.out, *(np.array(word) for word in (RACING, UNPLACED, FINISHED, LAPPED))],
        np.where(has_total & (reached == -field_best(-reached.astype(float), race)), UNPLACED, NOT_FINISHED),
    )
    return pd.DataFrame(
        {
            "length": lengths,
            "over": over,
            "finish": np.where(over & (short_by == 0), finish, np.nan),
            "place": place,
            "status": pd.Series(status, dtype="str"),
            "won": np.where(decided, place == 1, np.nan),
            "estimated": bool(sheet.lap_times) & running.guessed.any(axis=1) & went & ~declared & ~has_total,
        }
    )


def _places(went: Mask, lapped: Mask, short_by: Floats, seconds: Floats, race: Ints) -> Floats:
    """By the laps done, and then by the time."""
    order = short_by * 1e8 + seconds.round(5)
    return field_places(np.where(went | lapped, order, np.nan), race)


def _as_stated(said: Stated, by_time: Floats, home: Mask, race: Ints) -> Floats:
    """The sheet's places, followed by those who lack one and were slower than all who have one."""
    given = ~np.isnan(said.place)
    # A sheet may place a competitor whom its status column puts out. Those behind then move up.
    first, last = field_best(said.place, race), -field_best(-said.place, race)
    closed_up = field_any(said.out != "", race) & (last > field_count(given, race)) & (last <= np.bincount(race)[race])
    place = np.where(
        closed_up & (first <= 1 + field_count(said.out != "", race)), field_places(said.place, race), said.place
    )
    rest = home & ~given
    if said.placings:
        # A sheet that places everyone but one has put that one out. One that stops at the medals has not.
        slowest_placed = -field_best(np.where(given, -by_time, np.nan), race)
        rest &= (by_time > slowest_placed) & (field_count(rest, race) > 1)
    behind = field_places(np.where(rest, by_time, np.nan), race) - field_best(-place, race)
    behind = np.maximum(behind, field_count(given, race) + 1)
    only_other = rest & (np.bincount(race)[race] == 2)
    return np.where(given, place, np.where(only_other, 2, behind))


def _timed(
    sheet: Sheet, running: Running, declared: Mask, about: pd.DataFrame, past: pd.DataFrame | None, given: float | None
) -> tuple[Floats, Mask, Floats, Floats]:
    """For each entry: the race's length, whether it is over, the finishing time, and the marks left unreached."""
    race = pd.factorize(about["race"])[0]
    distances = np.array([mark.distance for mark in sheet.marks])
    fixed = len(distances) - sheet.has_finish_mark
    reached, last_time = last_known(running.times[:, :fixed])
    furthest = (-field_best(-reached.astype(float), race)).astype(int)
    short_by = 1.0 * (furthest - reached)
    if not sheet.finish_timed:
        length = distances[-1] * (1 + 1 / len(distances))
        return np.full(len(race), length), declared, np.full(len(race), np.nan), short_by

    closing = running.times[:, -1] if sheet.has_finish_mark else running.total
    closed = field_any(~np.isnan(closing), race)
    # The pace so far says how far on the finish was, in a race that skips the last marks.
    ratio = field_median(np.where(short_by == 0, closing / last_time, np.nan), race)
    further = ratio > FURTHER
    guess = distances[furthest] * np.where(further, ratio, 1)
    nearest = distances[np.abs(np.log(guess[:, None] / distances)).argmin(axis=1)]
    fits = (np.abs(guess / nearest - 1) < _SAME_DISTANCE) & (nearest > distances[furthest])
    length = np.where(fits, nearest, guess)
    full = (furthest < 0) | (further & (furthest == fixed - 1) & sheet.has_finish_mark)
    length = np.where(full, distances[-1], length)

    ends_here = _ends_there(sheet, length, about, past) if given is None else length >= given
    over = closed | declared | (ends_here & (furthest >= 0))
    if not over.all():
        length = np.where(over, length, given or _planned(length, furthest, over, about, past, distances[-1]))
    # A time printed beside a retirement or a lapped finisher is the time at their last mark.
    stopped = np.isnan(closing) | ((short_by > 0) & (closing < last_time * FURTHER))
    short_by = np.where(closed, np.where(stopped, np.maximum(short_by, 0.5), 0), short_by)
    return (
        length,
        over,
        np.where(closed, closing, last_time),
        np.where((reached < 0) & ~closed, len(distances), short_by),
    )


def _lengths(about: pd.DataFrame) -> pd.DataFrame:
    return about.drop_duplicates("race")[["category", "length"]]


def _ends_there(sheet: Sheet, reached: Floats, about: pd.DataFrame, past: pd.DataFrame | None) -> Mask:
    """Whether the distance at which a race's times end is one at which races do end, rather than are cut short."""
    whole = reached >= sheet.marks[-1].distance
    if sheet.short_races is not None and past is None:
        return np.asarray(whole | sheet.short_races)
    own = about.assign(length=reached)
    known = _lengths(own if past is None else past[past["over"]])
    if known["length"].value_counts(normalize=True).max() < 0.5 and known["length"].nunique() > 4:
        # Every race has a length of its own. A new one is then over only if it says so as the others did.
        return np.full(len(reached), past is None or not sheet.outcome)
    pairs = pd.MultiIndex.from_frame(own[["category", "length"]])
    count = known.value_counts().reindex(pairs, fill_value=0).to_numpy()
    share = count / own["category"].map(known["category"].value_counts()).fillna(1).to_numpy()
    if past is None:
        return np.asarray(whole | (share > 0.5) | ((count > 1) & (share > 0.1)))
    return np.asarray(whole | (share > 0.5))


def _planned(
    reached: Floats, furthest: Ints, over: Mask, about: pd.DataFrame, past: pd.DataFrame | None, longest: float
) -> Floats:
    """For unfinished races, the middle length of the finished ones that went further: of their category, if any did."""
    known = _lengths(about.assign(length=reached)[over] if past is None else past[past["over"]])
    so_far = about.assign(length=np.where(furthest < 0, 0, reached))
    planned = np.full(len(reached), longest)
    for _, rows in so_far[~over].groupby(["category", "length"]):
        longer = known[known["length"] > rows["length"].iloc[0]]
        alike = longer[longer["category"] == rows["category"].iloc[0]]
        if len(longer):
            planned[rows.index] = (alike if len(alike) else longer)["length"].quantile(0.5, interpolation="higher")
    return planned
