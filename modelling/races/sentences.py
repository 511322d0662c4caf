"""What happened in one race, in sentences that a coach could read out."""

from itertools import pairwise

import numpy as np
import pandas as pd

from modelling.races.covariates import PACE
from modelling.races.curves import LESS_LEFT, NOT_ACTIONS, RETIREMENTS, STOPPED, Curves
from modelling.races.entries import Entries
from modelling.races.finishing import DISQUALIFIED, LAPPED, NOT_FINISHED, NOT_STARTED, RACING, UNPLACED
from modelling.races.route import point_text
from modelling.races.stage_curves import OPPONENT
from modelling.wording.figures import a_chance, clock, percent, percentage_points, shown_change, signed
from modelling.wording.phrases import listed, opening, ordinal, possessive, sentences, with_article

_WORTH_SAYING = 0.01
_OUT = {
    DISQUALIFIED: "ended disqualified",
    NOT_STARTED: "did not start",
    NOT_FINISHED: "did not finish",
    UNPLACED: "got no official result",
}


def gap_text(seconds: float) -> str:
    """ "0.35 s", "1:12.4"."""
    size = abs(seconds)
    return f"{size:.2f} s" if size < 60 else clock(size, decimals=1 if size < 600 else 0)


def result_text(who: pd.DataFrame, row: int) -> str:
    """How one competitor of a single race finished: "won", "finished second". Empty while there is no result."""
    own = who.iloc[row]
    if own["status"] in _OUT:
        return _OUT[own["status"]]
    if np.isnan(own["place"]):
        return "" if np.isnan(own["won"]) else "did not win"
    shared = (who["place"] == own["place"]).sum() > 1
    if own["place"] == 1:
        return "shared the win in a dead heat" if shared else "won"
    if len(who) == 2 and own["place"] == 2:
        return f"lost to {who['competitor'].iloc[1 - row]}"
    return f"finished {'equal ' if shared else ''}{ordinal(int(own['place']), in_words=True)}"


def places_text(who: pd.DataFrame) -> list[str]:
    """ "2nd", or why there is no place."""
    return [
        status if np.isnan(place) else ordinal(int(place))
        for place, status in zip(who["place"], who["status"], strict=True)
    ]


def margin(who: pd.DataFrame, row: int) -> str:
    """The finishing time, and how far it was from the winner's or, for the winner, from the runner-up's."""
    own = who.iloc[row]
    if own["status"] == LAPPED:
        return f"{own['competitor']} finished a lap or more down."
    if np.isnan(own["finish"]):
        return ""
    others = who[(who["competitor"] != own["competitor"]) & who["place"].notna()].sort_values("place")
    time = f"{possessive(own['competitor'])} time was {clock(own['finish'])}"
    apart = own["finish"] - others["finish"].iloc[0] if len(others) else np.nan
    # A penalty can put the order and the times at odds, and a margin would then mislead.
    if not abs(apart) >= 0.005 or (apart < 0) != (own["place"] == 1):
        return f"{time}."
    return f"{time}, {gap_text(apart)} {'ahead of' if apart < 0 else 'behind'} {others['competitor'].iloc[0]}."


def headline(curves: Curves, row: int) -> str:
    name, chance, got = curves.competitors[row], curves.chance[row, :-1], curves.chance[row, -1]
    result, stake = result_text(curves.who, row), curves.stake.of(name)
    if not (chance > 0).any():
        return f"{name} {result}" if result else f"Too little is known of this race to give {name} a chance"

    def moment(point: int) -> str:
        return f"{a_chance(chance[point])} of {stake} {curves.route.at(point)}"

    if not result:
        return f"{name}: {moment(int(np.flatnonzero(~np.isnan(chance))[-1]))}"
    even_start = np.ptp(curves.chance[curves.stake.among(curves.who), 0]) < 1e-9
    if even_start and (chance[1:] > 0).any():  # it says nothing of anyone
        chance = np.append(np.nan, chance[1:])
    if got > 0:
        lowest = int(np.nanargmin(chance))
        if chance[lowest] < 0.5:
            return f"{name} {result}, having had {moment(lowest)}"
        least = f"{with_article(percent(chance[lowest]))} chance of {stake}"
        return f"{name} {result}, never with less than {least}{' once under way' if np.isnan(chance[0]) else ''}"
    return f"{name} {result}, after peaking at {moment(int(np.nanargmax(chance)))}"


def turning_point(curves: Curves, row: int) -> str:
    name, turn = curves.competitors[row], curves.turning_point(row)
    if turn is None:
        return f"No swing can be shown for {name} yet"
    before, after = curves.chance[row, list(turn)]
    chance = f"{possessive(name)} chance of {curves.stake.of(name)}"
    if abs(after - before) < _WORTH_SAYING:
        return f"No stretch moved {chance} by as much as a percentage point"
    return f"{chance} moved most {curves.route.stretch(*turn)}: from {percent(before)} to {percent(after)}"


def close_second(curves: Curves, row: int) -> str:
    """Names any stretch that swung the same way as the turning point and nearly as far."""
    turn, points = curves.turning_point(row), curves.milestones(row)
    if turn is None or abs(largest := curves.chance[row, turn[1]] - curves.chance[row, turn[0]]) < _WORTH_SAYING:
        return ""
    spans = [span for span in pairwise(points[:-1]) if span != turn]
    near = [(a, b) for a, b in spans if 0.85 < (curves.chance[row, b] - curves.chance[row, a]) / largest <= 1]
    return f"It moved about as far {listed([curves.route.stretch(*span) for span in near])}." if near else ""


def account(curves: Curves, row: int, first: int, last: int) -> str:
    """The swing between two points, and the actions behind it. From 0 to 0, what was known before the start."""
    name, actions, after = curves.competitors[row], curves.actions(row, first, last), curves.chance[row, last]
    before = curves.chance[row, first] if last else after - sum(actions.values())
    where, change = opening(curves.route.stretch(first, last)), shown_change(before, after)
    if STOPPED in actions:
        return f"{where} the times stop, and with them a chance of {percent(before)}."
    pace = _pace(curves, row, first, last)
    if last == len(curves.points) - 1:
        came_in = f"From {a_chance(before)} {curves.route.at(first)}"
        return f"{came_in}, {name} {result_text(curves.who, row)}{pace}."
    if not last:
        moved = f"was {percent(after)}, against {percent(before)} knowing nothing of this race"
    elif change:
        moved = f"{'rose' if change > 0 else 'fell'} from {percent(before)} to {percent(after)}"
    else:
        moved = f"held at {percent(after)}"
    reasons = [
        f"{action_label(curves, row, last, action)} {signed(100 * part)}"
        for action, part in actions.items()
        if abs(part) >= _WORTH_SAYING and action not in NOT_ACTIONS and not (pace and action == PACE)
    ]
    if reasons:
        reasons = [f"In percentage points: {'; '.join(reasons[:3])}."]
    if actions.get(RETIREMENTS, 0) >= 2 * _WORTH_SAYING:
        gone = (curves.chance[:, first] > _WORTH_SAYING) & (curves.chance[:, last] == 0)
        if gone.any():
            reasons.append(f"{listed(curves.who['competitor'][gone].tolist())} stopped.")
    if abs(waiting := actions.get(LESS_LEFT, 0)) > max(abs(change) / 2, 0.05):
        worth = f"{'added' if waiting > 0 else 'cost'} {percentage_points(waiting)}"
        reasons.append(f"Just holding every gap, with less of the race left, {worth}.")
    return sentences(f"{where} the chance {moved}{pace}.", *reasons)


def against_usual(value: float, usual: float) -> str:
    """ "0.4, usually 1.2", with just enough figures to tell the two apart."""
    for figures in range(max(2, len(f"{max(abs(value), abs(usual)):.0f}")), 7):
        if f"{value:.{figures}g}" != f"{usual:.{figures}g}":
            return f"{value:,.{figures}g}, usually {usual:,.{figures}g}".replace("-", "−")
    return f"{value:,g}, as usual"


def action_label(curves: Curves, row: int, point: int, action: str) -> str:
    """ "Pace", "Ann overtakes", "Acceleration for Ann (0.9, usually 0.5)"."""
    if action in NOT_ACTIONS or action == "Form":
        return action
    whose, what = owner(curves, row, action)
    if (point, action) not in curves.measured:
        return f"{whose} {what}" if whose else action
    values, usual = curves.measured[point, action]
    subject = f"{opening(what)} for {whose}" if whose else action
    return f"{subject} ({against_usual(values[row % len(values)], usual)})"


def owner(curves: Curves, row: int, action: str) -> tuple[str, str]:
    """In a head-to-head, whose action it was, whichever of the two the story is about; and the action alone."""
    what, names = action.removeprefix(OPPONENT), curves.entries.about.iloc[row % len(curves.entries.about)]
    what = what[0].lower() + what[1:]
    if not curves.entries.sheet.head_to_head:
        return "", what
    return names["opponent" if action.startswith(OPPONENT) else "competitor"], what


def reading_cautions(entries: Entries) -> list[str]:
    """Whatever makes one race's times or order less than they seem."""
    about, said = entries.about, []
    if entries.sheet.marks and (about["status"] == RACING).any():
        ends = [mark.name for mark in entries.sheet.marks if mark.distance == about["length"].iloc[0]]
        if ends and entries.sheet.finish_timed:
            said.append(f"There is no result, so this is taken as a race that goes on to {point_text(ends[0])}.")
    flags = {
        "Some times for {} were missed, and are estimated from the field's.": entries.guessed.any(axis=1),
        "With no official result, the place of {} rests on that estimate.": about["estimated"],
        "Some times for {} cannot be right and were set aside.": about["wrong"],
    }
    return said + [
        text.format(listed(about["competitor"][np.asarray(flag)].tolist()))
        for text, flag in flags.items()
        if flag.any()
    ]


def cautions(curves: Curves) -> list[str]:
    """Whatever makes this race's curve less than it seems."""
    entries = curves.entries
    about, among = entries.about, curves.stake.among(entries.about)
    unknown = np.isnan(curves.chance[: len(about), :-1]) & among[:, None]
    flags = {
        "No earlier race gives {} any form.": (entries.form == 0).all(axis=1) & entries.sheet.form & among,
        "A value is missing for {}, so later chances are among the others.": (
            (unknown & ~unknown[among].all(axis=0)).any(axis=1) & (about["status"] != NOT_FINISHED)
        ),
    }
    said = [
        text.format(listed(about["competitor"][np.asarray(flag)].tolist()))
        for text, flag in flags.items()
        if flag.any()
    ]
    return [*reading_cautions(entries), *said]


def _threat(curves: Curves, row: int, point: int) -> int | None:
    """The rival who most threatens what is at stake at this point. At the start, nobody does yet."""
    times = np.where(curves.stake.among(curves.who), curves.seconds[:, point], np.nan)
    times[row] = np.nan
    if not point or np.isnan(times).all():
        return None
    return int(np.argsort(times)[min(curves.stake.top, np.isfinite(times).sum()) - 1])


def _pace(curves: Curves, row: int, first: int, last: int) -> str:
    """The competitor's split against the threat at either end of the stretch, whichever differed more from it."""
    splits = curves.seconds[:, last] - curves.seconds[:, first]
    gains = splits - splits[row]
    threats = (_threat(curves, row, last), _threat(curves, row, first))
    rivals = [rival for rival in threats if rival is not None and np.isfinite(gains[rival])]
    if not rivals:
        return ""
    rival = max(rivals, key=lambda other: abs(gains[other]))
    gained, name = gains[rival], curves.competitors[rival]
    if abs(gained) < 0.005:
        return f", with the same split as {name}"
    return f", with a split {gap_text(gained)} {'faster' if gained > 0 else 'slower'} than {possessive(name)}"
