"""What happened in one race, in sentences that a coach could read out."""

import numpy as np

from modelling.labels import listed
from modelling.races.covariates import PACE
from modelling.races.curves import NOT_ACTIONS, STOPPED, Curves
from modelling.races.wording import percent, place, points, stretch

_WORTH_SAYING = 0.01


def headline(curves: Curves, row: int) -> str:
    name, won, chance = curves.who["competitor"].iloc[row], curves.who["won"].iloc[row], curves.chance[row, :-1]
    if np.isnan(chance).all():
        return f"Too little is known of this race to give {name} a chance"
    if np.isnan(won):
        last = int(np.flatnonzero(~np.isnan(chance))[-1])
        return f"{name}: {percent(chance[last])} to win at {place(curves.points[last])}"
    if curves.chance[row, -1] not in (0, 1):
        return f"{name} shared the win in a dead heat"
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


def account(curves: Curves, row: int, point: int) -> str:
    """One swing, and the actions behind it."""
    actions, after = curves.actions(row, point), curves.chance[row, point]
    swing, where = sum(actions.values()), stretch(curves.points, point)
    where = where[0].upper() + where[1:]
    if STOPPED in actions:
        return f"{where} the times stop, and with them a chance of {percent(-swing)}."
    if point == len(curves.points) - 1:
        result = "a win" if after == 1 else "a dead heat" if after else "defeat"
        return (
            f"{where} a chance of {percent(curves.chance[row, point - 1])} became {result}{_pace(curves, row, point)}."
        )
    if abs(swing) < _WORTH_SAYING / 2:
        opening = f"{where} the chance held at {percent(after)}"
    else:
        opening = f"{where} the chance {'rose' if swing > 0 else 'fell'} {points(swing)} to {percent(after)}"
    reasons = [
        f"{action_label(curves, row, action, start=False)} {'added' if part > 0 else 'cost'} {points(part)}"
        for action, part in actions.items()
        if abs(part) >= _WORTH_SAYING and action not in NOT_ACTIONS
    ]
    said = listed(reasons[:3])
    return f"{opening}{_pace(curves, row, point)}." + (f" {said[0].upper()}{said[1:]}." if said else "")


def action_label(curves: Curves, row: int, action: str, start: bool = True) -> str:
    """In a head-to-head, says whose action it was, whichever of the two the story is about."""
    lower = action[0].lower() + action[1:]
    if not curves.entries.sheet.head_to_head or action in NOT_ACTIONS:
        return action if start else lower
    names = curves.entries.about.iloc[row % len(curves.entries.about)]
    if lower.startswith("opponent "):
        whose, lower = names["opponent"], lower.removeprefix("opponent ")
    else:
        whose = names["competitor"]
    return f"{whose}: {lower}" if start else f"“{lower}” ({whose})"


def cautions(curves: Curves) -> list[str]:
    """Whatever makes this race's curve less than it seems."""
    about, sheet, said = curves.entries.about, curves.entries.sheet, []
    if sheet.marks and about["won"].isna().all():
        said.append(
            f"There is no result, so the chances are for a race that goes on to {sheet.marks[-1].name if sheet.finish_timed else 'the finish'}."
        )
    flags = {
        "Some times for {} were missing, so the field's mean split stands in.": about["missed"],
        "Some times for {} cannot be right and were set aside.": about["wrong"],
        "No earlier race gives {} any form.": (curves.entries.form == 0).all(axis=1) & sheet.form,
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
