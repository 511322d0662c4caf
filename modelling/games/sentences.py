"""How a score, a result, an event and a period are said."""

import pandas as pd

from modelling.games.moments import FULL_TIME, START
from modelling.games.scored_games import Games
from modelling.games.sides import Side
from modelling.games.worth import RED_CARD, is_own_goal, worth_text
from modelling.wording.figures import percent, score_text
from modelling.wording.phrases import counted, listed, possessive, quoted, sentences


def margin_text(games: Games, margin: float) -> str:
    """ "1 goal", "30 points"."""
    return counted(round(abs(margin)), games.matches.unit.removesuffix("s"))


def extra_time_name(games: Games) -> str:
    return "extra time" if games.is_like_football else "overtime"


def result_text(side: Side) -> str:
    """ "Arsenal beat Leeds 2–1"."""
    last = side.steps.iloc[-1]
    score = score_text(last["own"], last["other"])
    result = {
        "win": f"{side.team} beat {side.opponent} {score}",
        "draw": f"{side.team} drew {score} with {side.opponent}",
        "loss": f"{side.team} lost {score} to {side.opponent}",
    }[side.outcome]
    return f"{result} after {extra_time_name(side.games)}" if side.games.extra_time[side.match] else result


def setting_text(side: Side) -> str:
    """ "3 March 2024, at home"."""
    day = side.games.matches.day_name(side.row["day"], side.row["season"])
    if not side.row["at_home"]:
        return day
    return f"{day}, {'at home' if side.is_home else 'away'}"


def when_text(games: Games, step: pd.Series) -> str:
    """An event's time, or a break's name."""
    return games.layout.time_text(step["minute"], step["added"]) if step["side"] else str(step["what"])


def at_text(games: Games, step: pd.Series) -> str:
    """ "at 45+2′", "at half time", "at the end of period 2"."""
    when = when_text(games, step)
    if step["side"]:
        return f"at {when}"
    return f"at the {when.lower()}" if when == START or when.startswith("End") else f"at {when.lower()}"


def is_card(games: Games, step: pd.Series) -> bool:
    return bool(step["side"]) and games.worth[step["what"]] == RED_CARD


def event_text(side: Side, step: pd.Series) -> str:
    """ "Arsenal's goal", "Leeds' own goal", "Leeds' red card"."""
    worth = side.games.worth[step["what"]]
    to_other_side = is_own_goal(step["what"], worth)
    team = side.team if (step["side"] > 0) != to_other_side else side.opponent
    words = str(step["what"]).replace("_", " ").split()
    kind = " ".join(word if word.isupper() and len(word) == 2 else word.lower() for word in words)  # "TD" stays
    if worth == RED_CARD:
        kind = RED_CARD
    elif len(kind) < 3 or not any(letter.isalpha() for letter in kind):
        kind = "own goal" if to_other_side else "score"
    return f"{possessive(team)} {kind}"


def stretch_text(side: Side, step: int) -> str:
    """The play that led up to a step of a match without events: "second half", or "play up to half time"."""
    layout, steps = side.games.layout, side.steps
    start, end = steps["minute"].iloc[[step - 1, step]]
    period = int(layout.ends.searchsorted(end))
    if layout.periods > 1 and start == [0, *layout.ends][period]:
        if period == layout.periods - 1 and side.games.extra_time[side.match]:
            return f"{layout.period_name(period)} and {extra_time_name(side.games)}"
        return layout.period_name(period)
    if steps["what"].iloc[step] == FULL_TIME:
        return "match" if step == 1 else "rest of the match"
    return f"play up to {str(steps['what'].iloc[step]).lower()}"


def chances_text(games: Games, team: str, chances: pd.Series) -> str:
    """ "Arsenal win 44%, draw 25%, lose 31%", or two chances in a sport without draws."""
    if games.draws:
        return f"{team} win {percent(chances['win'])}, draw {percent(chances['draw'])}, lose {percent(chances['loss'])}"
    return f"{team} win {percent(chances['win'])}, lose {percent(chances['loss'])}"


def method_text(games: Games) -> str:
    source = "the ratings and the clock alone"
    if games.fitted:
        source = f"the ratings and the clock, as fitted to {counted(games.fitted, 'match')}"
    return f"Chances start from the teams' ratings on the day. What is left to score comes from {source}."


def faults_text(games: Games) -> str:
    """Names the matches whose events or periods do not add up, if there are any."""
    found = games.mismatches
    if found.empty:
        return ""
    names = [f"{row['home']} v {row['away']} ({row['day']})" for row in found.head(3).to_dict("records")]
    if len(found) > 3:
        names[2] = f"{len(found) - 2:,} more, listed under “Events and the clock”"
    return f"The scores do not add up to the result in {counted(len(found), 'match')}: {listed(names)}."


def reading_text(games: Games) -> str:
    """What the curves rest on, and what was inferred."""
    layout, timed = games.layout, games.moments.timed
    parts = []
    if timed.any():
        used = [f"“{kind}” as {worth_text(worth, games.matches.unit)}" for kind, worth in games.worth.items() if worth]
        parts.append(f"Timed events for {counted(int(timed.sum()), 'match')}, counting {listed(used, most=8)}.")
    if ignored := [kind for kind, worth in games.worth.items() if not worth]:
        parts.append(f"Ignored: {quoted(ignored)}.")
    if by_period := int((games.moments.sound & ~timed).sum()):
        parts.append(f"Scores by {layout.period_noun} for {counted(by_period, 'match')}.")
    if layout.in_minutes:
        parts.append(f"A match is taken to last {counted(layout.length, 'minute')}.")
    return sentences(*parts)
