"""Tells kinds of event apart, as finely as it takes for the matches to add up."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelling.games.worth import MOST_KINDS, MOST_POINTS, RED_CARD, Worth, infer_worth, is_sending_off, points_of
from modelling.labels import labels_of
from modelling.numerics import Floats
from modelling.roles.meaning import Roles, written_score
from modelling.roles.venues import is_yes, says_yes_or_no

_PLAIN = "score"


class Kinds(NamedTuple):
    names: pd.Series  # each event's
    sides: pd.Series  # the side that each is listed under, unless a running score shows that it went to the other
    worth: dict[str, Worth]


def read_kinds(
    events: pd.DataFrame, roles: Roles, placed: pd.DataFrame, results: Floats, told: Mapping[str, Worth]
) -> Kinds:
    """`placed` has each of the events' `match`, `side`, `minute` and `added`. `results` has each match's two scores."""
    best, fewest = None, np.inf
    for reading in _readings(events, roles, placed, results):
        if best is not None and reading.names.nunique() > MOST_KINDS:
            continue
        named = placed.assign(kind=reading.names, side=reading.sides)
        kinds = reading._replace(worth=infer_worth(named, results, {**reading.worth, **told}))
        if (wrong := _wrong_scores(kinds, placed["match"], results)) < fewest:
            best, fewest = kinds, wrong
        if not fewest:
            break
    assert best is not None
    return best


def _readings(events: pd.DataFrame, roles: Roles, placed: pd.DataFrame, results: Floats) -> Iterator[Kinds]:
    """Each way to name the events, the plainest first, with what the rows themselves say that a name is worth."""
    names = pd.Series(_PLAIN, index=events.index) if roles.event is None else _labels(events[roles.event])
    names, sides = names.fillna("blank"), placed["side"]
    if roles.detail is not None:
        detailed = _with_detail(names, events[roles.detail], roles.name(roles.detail))
        # A sending-off changes no score, so adding up would never show that the detail was needed.
        sent_off = detailed.isin(list(filter(is_sending_off, detailed.unique())))
        names = names.mask(sent_off, detailed)
    yield Kinds(names, sides, worth={})
    if roles.points is not None:
        yield _by_points(names, sides, pd.to_numeric(events[roles.points], errors="coerce"))
    if roles.tally is not None:
        yield _by_points(names, sides, sides * _gains(events, roles, placed, results))
    if roles.detail is not None:
        yield Kinds(detailed, sides, worth={})


def _labels(column: pd.Series) -> pd.Series:
    return labels_of(column).str.strip()


def _with_detail(names: pd.Series, detail: pd.Series, flag: str) -> pd.Series:
    """ "Own goal" where a flag of that name is set, "Red card" in place of "Card", and "Shot (Saved)"."""
    if says_yes_or_no(detail):
        return names.mask(is_yes(detail), flag)
    details = _labels(detail)
    stands_alone = names.groupby(details).nunique().max() == 1
    return (details if stands_alone else names + " (" + details + ")").fillna(names)


def _gains(events: pd.DataFrame, roles: Roles, placed: pd.DataFrame, results: Floats) -> pd.Series:
    """What each event added to the home side's running score or, if negative, to the away side's."""
    if roles.tally_against is None:
        tallies = [written_score(events[roles.tally].astype("str"), piece) for piece in (0, 1)]
    else:
        tallies = [pd.to_numeric(events[column], errors="coerce") for column in (roles.tally, roles.tally_against)]
    rows = placed.assign(first=tallies[0], second=tallies[1], total=tallies[0] + tallies[1])
    rows = rows.dropna(subset="total").sort_values(["match", "total", "minute", "added"], kind="stable")
    lead = rows["first"] - rows["second"]
    gains = lead - lead.groupby(rows["match"]).shift(fill_value=0)
    # Either column may be the home side's. The results show which or, if they are draws, the sides that are listed.
    margins = results[rows["match"], 0] - results[rows["match"], 1]
    agreement = (gains * margins).sum() or (gains * rows["side"]).sum()
    if agreement < 0:
        lead, gains = -lead, -gains
    # Some feeds give the score before each play. Its gain then shows in the next row, which is seldom the scorer's.
    later = lead.groupby(rows["match"]).shift(-1).fillna(pd.Series(margins, index=rows.index)) - lead
    if (np.sign(later) * rows["side"]).sum() > (np.sign(gains) * rows["side"]).sum():
        gains = later
    return gains.reindex(events.index)


def _by_points(names: pd.Series, sides: pd.Series, points: pd.Series) -> Kinds:
    """A kind whose worth varies is parted, as into "2-point shot", "3-point shot" and "shot, no score".

    Negative `points` went to the other side.
    """
    points = points.where(points.abs() <= MOST_POINTS).fillna(0).round().astype(int)
    rows = pd.DataFrame({"name": names, "points": points.abs()})
    kinds = rows.drop_duplicates()
    sizes = kinds["points"].where(kinds["points"] > 0).groupby(kinds["name"]).transform("nunique")
    parted = kinds["name"].mask(sizes > 1, kinds["points"].astype("str") + "-point " + kinds["name"])
    parted = parted.mask((kinds["points"] == 0) & (sizes > 0), kinds["name"] + ", no score")
    worth: dict[str, Worth] = {
        kind: RED_CARD if is_sending_off(kind) and not scored else int(scored)
        for kind, scored in zip(parted, kinds["points"], strict=True)
    }
    named = rows.merge(kinds.assign(kind=parted), how="left")["kind"].set_axis(names.index)
    return Kinds(named, sides.mask(points < 0, -sides), worth)


def _wrong_scores(kinds: Kinds, match: pd.Series, results: Floats) -> int:
    points = kinds.names.map({kind: points_of(worth) for kind, worth in kinds.worth.items()}).to_numpy(float)
    totals = np.zeros_like(results)
    np.add.at(totals, (match, (kinds.sides.to_numpy() * points < 0).astype(int)), np.abs(points))
    return int((totals != results)[match.unique()].sum())
