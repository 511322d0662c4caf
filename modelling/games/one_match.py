"""What can be said of one match: its curve, its parts, what might have been, and a match still being played."""

import numpy as np
import pandas as pd

from modelling.errors import InputError
from modelling.findings import Finding
from modelling.games import bars, match_chart, sentences
from modelling.games.scored_games import Games
from modelling.games.sentences import at_text, event_text, margin_text, stretch_text, when_text
from modelling.games.sides import OUTCOMES, OWN_STATE, Side
from modelling.wording import phrases
from modelling.wording.figures import a_chance, percent, percentage_points, score_text, shown_change
from modelling.wording.phrases import counted, opening, possessive

State = tuple[int, int, int, int]
"""The team's score, its opponent's, and each one's players sent off."""

_MOST_PARTS = 10
_LARGE_SWING = 0.2
_CLOCK = "Time passing"
_WORTH = "Change (percentage points)"


def curve(side: Side) -> Finding:
    start = side.steps.iloc[0]
    detail = phrases.sentences(
        f"{opening(sentences.setting_text(side))}.",
        f"Before the match: {sentences.chances_text(side.games, side.team, start)}.",
        _low_point(side),
    )
    return Finding(
        headline=f"{sentences.result_text(side)}. {_turn(side)}",
        figure=match_chart.curve(side),
        detail=detail,
        method=sentences.method_text(side.games),
    )


def _turn(side: Side) -> str:
    steps, outcome = side.steps, side.outcome
    if side.fault:
        return "Its record does not add up to that, so no turning point is named"
    if not side.timed and len(steps) < 3:
        return f"They had {a_chance(steps['win'].iloc[0])} of winning at the start"
    if side.turning_point is None:
        return "No score or card turned it" if side.timed else "No period turned it"
    step, previous = steps.iloc[side.turning_point], steps.iloc[side.turning_point - 1]
    winner = side.team if outcome == "win" else side.opponent
    whose = "the chance of a draw" if outcome == "draw" else f"{possessive(winner)} chance"
    before, after = percent(step[f"{outcome}_before"]), percent(step[outcome])
    # It did not turn if the result was likely already, or still unlikely after a small swing.
    turned = step[f"{outcome}_before"] < 0.5 and step[outcome] >= min(0.5, step[f"{outcome}_before"] + _LARGE_SWING)
    if side.timed:
        cause = f"{event_text(side, step)} {at_text(side.games, step)}"
        if cause.startswith(possessive(winner)) and outcome != "draw":
            whose = "their chance"
            if outcome == "win":
                cause = cause.replace(possessive(winner), "their", 1)
        opener = "It turned on" if turned else "The biggest swing was"
        return f"{opener} {cause}, which took {whose} from {before} to {after}"
    own, other = step["own"] - previous["own"], step["other"] - previous["other"]
    verb = "It turned" if turned else "The biggest swing came"
    opener = f"{verb} in the {stretch_text(side, side.turning_point)} ({score_text(own, other)})"
    if side.turning_point == len(steps) - 1:
        return f"{opener}: {at_text(side.games, previous)}, {whose} was {before}"
    return f"{opener}, which took {whose} from {before} to {after}"


def _low_point(side: Side) -> str:
    """The team's lowest chance in a match that it won, or its highest in one that it did not."""
    if side.fault:
        return side.fault
    if not side.timed and len(side.steps) < 3:
        return "Only the result is known. Scores by period, or a table of timed events, would fill in the curve."
    path, won = side.path.iloc[:-1], side.outcome == "win"
    at = int(path["win"].argmin() if won else path["win"].argmax())
    row = path.iloc[at]
    if abs(row["win"] - path["win"].iloc[0]) < 0.05:
        return ""
    following = side.path.iloc[at + 1]
    when = f"at {side.games.layout.time_text(row['minute'], row['added'])}"
    if following["side"]:
        when = f"just before {event_text(side, following)} {at_text(side.games, following)}"
    elif row["what"]:
        when = at_text(side.games, row)
    return f"Their {'lowest' if won else 'highest'} chance of winning was {percent(row['win'])}, {when}."


def changes(side: Side) -> pd.DataFrame:
    """A row for each step. Whole percentage points, so the start and the changes add up to the end as shown."""
    steps = side.steps
    after, before = ((100 * steps[name]).round().astype(int) for name in ("win", "win_before"))
    names = [""]
    for number in range(1, len(steps)):
        step = steps.iloc[number]
        if step["side"]:
            names.append(event_text(side, step))
        elif side.timed:
            names.append("Missing from the events" if side.fault else "")
        else:
            names.append(opening(stretch_text(side, number)))
    table = pd.DataFrame(
        {
            "When": [when_text(side.games, step) for _, step in steps.iterrows()],
            "What": names,
            "Score": [score_text(own, other) for own, other in zip(steps["own"], steps["other"], strict=True)],
            _CLOCK: (before - after.shift()).fillna(0).astype(int),
            _WORTH: after - before,
        }
    )
    for outcome in OUTCOMES if side.games.draws else ("win", "loss"):
        table[f"{opening(outcome)} (%)"] = np.round(100 * steps[outcome]).astype(int)
    return table if side.timed else table.drop(columns=_CLOCK)


def moment_by_moment(side: Side) -> Finding:
    headline = f"{sentences.result_text(side)}: the chances after each {'event' if side.timed else 'period'}"
    detail = f"Changes are in {possessive(side.team)} chance of winning, and their score is given first."
    return Finding(headline=headline, table=changes(side), detail=detail, method=sentences.method_text(side.games))


def parts(side: Side) -> Finding:
    """What each event or period did to the team's chance of winning."""
    table, steps = changes(side), side.steps
    named, wins, rest = table[table["What"] != ""], table["Win (%)"], ""
    if side.timed:
        largest = named.loc[named[_WORTH].abs().nlargest(_MOST_PARTS).index].sort_index()
        names = largest["When"] + " " + largest["What"]
        rest = _CLOCK
        if smaller := len(named) - len(largest):
            rest = f"Time, and {counted(smaller, 'smaller event')}"
        headline = _largest_event(side)
    else:
        scores = steps[["own", "other"]].diff()
        written = [score_text(own, other) for own, other in scores.iloc[1:].to_numpy()]
        names = named["What"] + " (" + written + ")"
        headline = _best_period(side, (scores["own"] - scores["other"]).iloc[1:])
    spans = [(name, wins[at] - table.at[at, _WORTH], wins[at]) for at, name in zip(names.index, names, strict=True)]
    title = f"{possessive(side.team)} chance of winning"
    figure = bars.parts_bars(wins.iloc[0], spans, end=wins.iloc[-1], rest=rest, title=title)
    detail = "Each bar is a change in percentage points. With the chance at the start, they add up to the result."
    return Finding(headline=headline, figure=figure, detail=detail, method=sentences.method_text(side.games))


def _largest_event(side: Side) -> str:
    events = side.steps[side.steps["side"] != 0]
    chance = f"{possessive(side.team)} chance of winning"
    if events.empty:
        return f"With no score or card on record, only the clock moved {chance}"
    step = events.iloc[int((events["win"] - events["win_before"]).abs().argmax())]
    change = shown_change(step["win_before"], step["win"])
    cause = f"{event_text(side, step)} {at_text(side.games, step)}"
    if cause.startswith(possessive(side.team)):
        chance = "their chance of winning"
    return f"{cause} moved {chance} most: {'up' if change >= 0 else 'down'} {percentage_points(change)}"


def _best_period(side: Side, margins: pd.Series) -> str:
    """By the scoreboard, since a side that is far ahead or behind can win a period without moving its chance."""
    noun, best = side.games.layout.period_noun, margins.max()
    if best == margins.min():
        if best == 0:
            return f"{side.team} and {side.opponent} were level in each {noun}"
        return f"{side.team} {'won' if best > 0 else 'lost'} each {noun} by {margin_text(side.games, best)}"
    names = [stretch_text(side, step) for step in margins.index[margins == best]]
    how = "drew" if best == 0 else f"{'won' if best > 0 else 'lost'} by {margin_text(side.games, best)}"
    each = "each of " if len(names) > 1 else ""
    verb = "came closest" if best < 0 else "did best"
    return f"{side.team} {verb} in the {phrases.listed(names)}, {each}which they {how}"


def what_if_moments(side: Side) -> dict[str, int]:
    """The steps that can be changed, by name."""
    names: dict[str, int] = {}
    for number, (_, step) in enumerate(side.steps.iloc[:-1].iterrows()):
        name = when_text(side.games, step)
        if step["side"]:
            name += f" {event_text(side, step)}"
        name += f", {score_text(step['own'], step['other'])}"
        names[f"{name} (2)" if name in names else name] = number
    return names


def usual_what_if(side: Side, step: int) -> State:
    """Without that event. At a break: level, or if it was level, a score up."""
    if side.steps["side"].iloc[step]:
        own, other, own_off, other_off = side.steps[OWN_STATE].iloc[step - 1].astype(int)
        return own, other, own_off, other_off
    own, other, own_off, other_off = side.steps[OWN_STATE].iloc[step].astype(int)
    return other + 1 if own == other else other, other, own_off, other_off


def what_if(side: Side, step: int, state: State) -> Finding:
    """The chances at one moment, as it was and as it might have been. What happened later is not assumed."""
    if min(state) < 0:
        raise InputError("Scores and red cards cannot be negative. Type 0 or more.")
    real, imagined = side.steps.iloc[step], side.had_it_been(step, state)
    was = _state_text(side.team, side.opponent, tuple(real[OWN_STATE].astype(int)))
    might = _state_text(side.team, side.opponent, state)
    if might != was and state[:2] == (real["own"], real["other"]) and state[2:] == (0, 0):
        might += " with no red card"
    when = at_text(side.games, real)
    headline = (
        f"Had it been {might} {when}, {possessive(side.team)} chance of winning "
        f"would have been {percent(imagined['win'])}, not {percent(real['win'])}"
    )
    if might == was:
        headline = f"It was {was} {when}, and {possessive(side.team)} chance of winning was {percent(real['win'])}"
    rows = {
        f"As it was: {score_text(real['own'], real['other'])}": real,
        f"What if: {score_text(*state[:2])}": imagined,
    }
    return Finding(
        headline=headline,
        figure=bars.chance_bars(rows, side.team, side.opponent, side.games.draws),
        detail=f"It was {was}. Both bars look forward from that moment. {sentences.result_text(side)} in the end.",
        method=sentences.method_text(side.games),
    )


def in_progress(games: Games, team: str, opponent: str, *, venue: int, at: float, state: State) -> Finding:
    """A match that is typed in. `venue` is 1 at home, 0 on neutral ground and -1 away."""

    def chances(time: float, own: int, other: int, own_off: int = 0, other_off: int = 0) -> pd.Series:
        if venue < 0:
            found = games.in_progress(opponent, team, time, (other, own), red_cards=(other_off, own_off)).iloc[::-1]
        else:
            found = games.in_progress(team, opponent, time, (own, other), (own_off, other_off), at_home=venue > 0)
        return found.set_axis(OUTCOMES)

    own, other, *cards = state
    now = chances(at, *state)
    rows = {"Before the match": chances(0, 0, 0), f"Now: {score_text(own, other)}": now}
    if games.expected["spread"].isna().all():
        rows[f"If it goes to {score_text(own + 1, other)}"] = chances(at, own + 1, other, *cards)
        rows[f"If it goes to {score_text(own, other + 1)}"] = chances(at, own, other + 1, *cards)
    headline = (
        f"{team} v {opponent}, {games.layout.time_text(at)}: at {_state_text(team, opponent, state)}, "
        f"{team} have {a_chance(now['win'])} of winning"
    )
    return Finding(
        headline=headline,
        figure=bars.chance_bars(rows, team, opponent, games.draws),
        detail=f"{sentences.chances_text(games, team, now)}, on the ratings after the last match in the data.",
        method=sentences.method_text(games),
    )


def _state_text(team: str, opponent: str, state: tuple[int, ...]) -> str:
    """ "1–0", or "1–0 with Leeds 1 player down"."""
    sides = zip((team, opponent), state[2:], strict=True)
    short = [f"{name} {counted(off, 'player')} down" for name, off in sides if off]
    score = score_text(*state[:2])
    return f"{score} with {phrases.listed(short)}" if short else score
