"""What happened in one race, in sentences that a coach could read out."""

from typing import Any

import numpy as np

from modelling.races.covariates import PACE
from modelling.races.curves import NOT_ACTIONS, STOPPED, Curves
from modelling.races.wording import against_usual, place, points, stretch, swing
from modelling.wording.figures import percent
from modelling.wording.phrases import listed, opening

_WORTH_SAYING = 0.01


def headline(curves: Curves, row: int) -> str:
    name, won, chance = curves.who["competitor"].iloc[row], curves.who["won"].iloc[row], curves.chance[row, :-1]
    if np.isnan(chance).all():
        return f"Too little is known of this race to give {name} a chance"
    if curves.entries.about["drawn"].iloc[0]:
        return f"{name} drew, from {percent(chance[-1])} at {place(curves.points[-2])}"
    if np.isnan(won):
        last = int(np.flatnonzero(~np.isnan(chance))[-1])
        return f"{name}: {percent(chance[last])} to win at {place(curves.points[last])}"
    if curves.chance[row, -1] not in (0, 1):
        return f"{name} shared the win in a dead heat"
    if np.ptp(curves.chance[:, 0]) == 0 and np.isfinite(chance[1:]).any():  # an even start says nothing of anyone
        chance = np.append(np.nan, chance[1:])
    point = int(np.nanargmin(chance) if won else np.nanargmax(chance))
    moment = f"{percent(chance[point])} at {place(curves.points[point])}"
    if won:
        return f"{name} won from {moment}" if chance[point] < 0.5 else f"{name} won, never below {moment}"
    winners = listed(curves.who["competitor"][curves.who["won"] == 1].tolist())
    return f"{name} peaked at {moment}, and {winners} won"


def turning_point(curves: Curves, row: int) -> str:
    name, point = curves.who["competitor"].iloc[row], curves.turning_point(row)
    if point is None:
        return f"No swing can be shown for {name} yet"
    before, after = curves.chance[row, point - 1 : point + 1]
    where = stretch(curves.points, point)
    if abs(after - before) < _WORTH_SAYING:
        return f"No stage moved the chance of {name} by as much as a point"
    return f"The race turned for {name} {where}: from {percent(before)} to {percent(after)}"


def close_second(curves: Curves, row: int) -> str:
    """Names any stage that swung the same way as the turning point and nearly as far."""
    turn, swings = curves.turning_point(row), np.diff(curves.chance[row])
    if turn is None or abs(swings[turn - 1]) < _WORTH_SAYING:
        return ""
    shares = enumerate(swings[:-1] / swings[turn - 1], start=1)
    near = [stretch(curves.points, point) for point, share in shares if share > 0.85 and point != turn]
    return f"The chance moved about as far {listed(near)}." if near else ""


def account(curves: Curves, row: int, point: int) -> str:
    """One swing, and the actions behind it."""
    actions, after = curves.actions(row, point), curves.chance[row, point]
    before, where = after - sum(actions.values()), stretch(curves.points, point)
    where, change = opening(where), swing(before, after)
    if STOPPED in actions:
        return f"{where} the times stop, and with them a chance of {percent(before)}."
    if point == len(curves.points) - 1:
        level = "a draw" if curves.entries.sheet.opponent_score else "a dead heat"
        result = "a win" if after == 1 else level if after else "defeat"
        return f"{where} a chance of {percent(before)} became {result}{_pace(curves, row, point)}."
    if not point:
        moved = f"was {percent(after)}, against {percent(before)} knowing nothing of this race"
    elif change:
        moved = f"{'rose' if change > 0 else 'fell'} {points(change)} to {percent(after)}"
    else:
        moved = f"held at {percent(after)}"
    reasons = [
        f"{action_label(curves, row, point, action)}: {points(part, signed=True)}."
        for action, part in actions.items()
        if abs(part) >= _WORTH_SAYING and action not in NOT_ACTIONS
    ]
    pace = _pace(curves, row, point)
    if pace and set(actions) <= {PACE, *NOT_ACTIONS}:  # the split has said it all
        reasons = []
    return " ".join([f"{where} the chance {moved}{pace}.", *reasons[:3]])


def action_label(curves: Curves, row: int, point: int, action: str) -> str:
    """ "Pace", "Ann overtakes", "Acceleration for Ann (0.9, usually 0.5)"."""
    if action in NOT_ACTIONS:
        return action
    whose, what = owner(curves, row, action)
    if (curves.points[point], action) not in curves.measured:
        return f"{whose} {what}" if whose else action
    values, usual = curves.measured[curves.points[point], action]
    subject = f"{opening(what)} for {whose}" if whose else action
    return f"{subject} ({against_usual(values[row % len(values)], usual)})"


def owner(curves: Curves, row: int, action: str) -> tuple[str, str]:
    """In a head-to-head, whose action it was, whichever of the two the story is about; and the action alone."""
    what, names = action[0].lower() + action[1:], curves.entries.about.iloc[row % len(curves.entries.about)]
    if not curves.entries.sheet.head_to_head:
        return "", what
    return names["opponent" if what.startswith("opponent ") else "competitor"], what.removeprefix("opponent ")


def cautions(curves: Curves) -> list[str]:
    """Whatever makes this race's curve less than it seems."""
    about, sheet, said = curves.entries.about, curves.entries.sheet, []
    if sheet.marks and sheet.finish_timed and about["won"].isna().all():
        said.append(f"There is no result, so the chances are for a race that goes on to {sheet.marks[-1].name}.")
    if sheet.opponent_score:
        said.append("Draws are set aside: each chance is that of winning if someone does.")
    unknown = np.isnan(curves.chance[: len(about), :-1])
    flags: dict[str, Any] = {
        "Some times for {} were missing, so the field's mean split stands in.": about["missed"],
        "Some times for {} cannot be right and were set aside.": about["wrong"],
        "With no further times, {} cannot win.": (curves.chance[: len(about), :-1] == 0).any(axis=1),
        "No earlier race gives {} any form.": (curves.entries.form == 0).all(axis=1) & sheet.form,
        "A value is missing for {}, so later chances are among the others.": (unknown & ~unknown.all(axis=0)).any(
            axis=1
        ),
    }
    return said + [
        text.format(listed(about["competitor"][flag].tolist())) for text, flag in flags.items() if flag.any()
    ]


def _pace(curves: Curves, row: int, point: int) -> str:
    """The competitor's split against that of the best-placed rival."""
    if not point or not (point == len(curves.points) - 1 or (curves.points[point], PACE) in curves.parts):
        return ""
    times = np.where(np.arange(len(curves.who)) == row, np.nan, curves.seconds[:, point])
    if np.isnan(times).all():
        return ""
    rival = int(np.nanargmin(times))
    splits = curves.seconds[:, point] - curves.seconds[:, point - 1]
    gained, name = splits[rival] - splits[row], curves.who["competitor"].iloc[rival]
    if np.isnan(gained):
        return ""
    if abs(gained) < 0.005:
        return f", with the same split as {name}"
    return f", with a split {abs(gained):.2f} s {'faster' if gained > 0 else 'slower'} than {name}"
