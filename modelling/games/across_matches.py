"""One team over many matches: what it makes of leads, when it is strong, and its comebacks.

Each function takes that team's rows of `picking.played`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelling.charts import theme
from modelling.findings import Finding
from modelling.games import bars, sentences
from modelling.games.moments import FULL_TIME
from modelling.games.scored_games import Games
from modelling.games.sides import OUTCOMES, as_seen
from modelling.numerics import Floats
from modelling.teams.standings import Rules
from modelling.wording import claims, phrases
from modelling.wording.figures import a_chance, score_text
from modelling.wording.phrases import counted, opening, possessive

LEAST_MATCHES = 6  # for a claim
_AT_BREAKS = "Where scores are known only by period, leading or trailing means doing so at a break."
_SPELLS = 6
_MOST_COMEBACKS = 10


@dataclass(frozen=True)
class _Position:
    """The matches in which a team was ahead, or behind, at some moment that is known."""

    results: Floats  # how many were won, drawn and lost
    usual: Floats  # how many would have been, by the chances when it first got there
    variance: float  # of its points

    @property
    def matches(self) -> int:
        return round(self.results.sum())


def record(sides: pd.DataFrame, draws: bool) -> str:
    """ "48 won, 17 drawn and 11 lost"."""
    margin = sides["scored"] - sides["conceded"]
    won, drawn, lost = (int(found.sum()) for found in (margin > 0, margin == 0, margin < 0))
    return f"{won} won, {drawn} drawn and {lost} lost" if draws or drawn else f"{won} won and {lost} lost"


def positions(games: Games, sides: pd.DataFrame, rules: Rules | None = None) -> Finding:
    """What was gained from losing positions and dropped from winning ones, against what is usual from them."""
    team, steps = sides["team"].iloc[0], _steps(games, sides)
    if steps.empty:
        return _too_little(games, sides)
    # Where draws are rare, wins say the same as points and are easier to hear.
    scoring = games.ratings.rated(sides["league"].iloc[-1]).settings.scoring
    in_points = scoring.counts and scoring.draw_weight > 0 and not games.matches.system.needs
    rules = rules or Rules.usual(scoring)
    worth = rules.worth - rules.loss if in_points else np.array([1.0, 0.0, 0.0])
    behind, ahead = (_position(steps, sign, worth) for sign in (-1, 1))
    gained = np.array([behind.results @ worth, behind.usual @ worth])
    dropped = worth[0] * ahead.matches - np.array([ahead.results @ worth, ahead.usual @ worth])

    errors = [np.sqrt(one.variance) if one.matches >= LEAST_MATCHES else np.nan for one in (behind, ahead)]
    claim = claims.strongest([gained[0] - gained[1], dropped[1] - dropped[0]], errors)
    when = ""
    if not games.moments.timed[steps["match"]].any():
        when = " at half time" if games.layout.periods == 2 else " at a break"
    if in_points:
        points = f"{gained[0]:g} {'point' if gained[0] == 1 else 'points'}"
        headline = (
            f"{team} gained {points} from {counted(behind.matches, 'losing position')}{when} "
            f"and dropped {dropped[0]:g} from {counted(ahead.matches, 'winning one')}"
        )
        labels, title = ["Gained from losing positions", "Dropped from winning positions"], "Points"
        usual = f"gain {gained[1]:.1f} points and drop {dropped[1]:.1f}"
    else:
        headline = (
            f"{team} won {gained[0]:.0f} of {counted(behind.matches, 'match')} in which they trailed{when}, "
            f"and failed to win {dropped[0]:.0f} of {ahead.matches} in which they led"
        )
        labels, title = ["Won after trailing", "Not won after leading"], "Matches"
        usual = f"win {gained[1]:.1f} after trailing, and fail to win {dropped[1]:.1f} after leading"
    habit = ("came back", "held on to leads")[claim.index]
    headline += claim.say(up=f": they {habit} better than usual", down=f": they {habit} worse than usual", unclear="")
    detail = phrases.sentences(
        f"From those positions, a side of their strength would usually {usual}.",
        "" if claim.clear else "Luck could explain the differences.",
        _scope(games, sides, steps["match"].nunique()),
        "" if games.moments.timed[steps["match"]].all() else _AT_BREAKS,
    )
    series = {team: np.array([gained[0], dropped[0]]), "Usual": np.array([gained[1], dropped[1]])}
    figure = bars.paired_bars(labels, series, (theme.BLUE, theme.GREY), title)
    method = "What is usual comes from the chances at the moment when the team first led or trailed."
    if in_points:
        method += f" A win counts {rules.win:g} points and a draw {rules.draw:g}."
    return Finding(headline=_over(sides, headline), figure=figure, detail=detail, method=method, claim=claim)


def _position(steps: pd.DataFrame, sign: int, worth: Floats) -> _Position:
    there = steps[(np.sign(steps["own"] - steps["other"]) == sign) & (steps["what"] != FULL_TIME)]
    first = there.drop_duplicates("match")
    chances = first[OUTCOMES].to_numpy(float)
    results = np.bincount((1 - np.sign(first["scored"] - first["conceded"])).astype(int), minlength=3)
    variance = (chances @ worth**2 - (chances @ worth) ** 2).sum()
    return _Position(results=results.astype(float), usual=chances.sum(axis=0), variance=float(variance))


def periods(games: Games, sides: pd.DataFrame) -> Finding:
    """What was scored and conceded in each part of a match, and whether the team is really better in any."""
    team, layout = sides["team"].iloc[0], games.layout
    usable = sides[games.moments.sound[sides["match"]]]
    timed = games.moments.timed[usable["match"]]
    ends, names = layout.ends, [layout.period_name(period) for period in range(layout.periods)]
    labels = [opening(name) for name in names]
    if layout.periods <= 2 and timed.any() and timed.mean() > 0.8:
        usable, ends = usable[timed], np.unique(np.ceil(layout.length * np.arange(1, _SPELLS + 1) / _SPELLS))
        labels = [f"{start + 1:g}–{end:g}′" for start, end in zip([0, *ends], ends, strict=False)]
        names = [f"minutes {label[:-1]}" for label in labels]
    else:
        names = [f"the {name}" for name in names]

    rows = games.moments.at(usable["match"].to_numpy(), ends)
    rows = as_seen(rows, usable["first"].to_numpy().repeat(len(ends)))
    whole = (rows["minute"].to_numpy().reshape(-1, len(ends)) == ends).all(axis=1)
    if not whole.any() or len(ends) < 2:
        return _too_little(games, sides)
    scored, conceded = (
        np.diff(rows[side].to_numpy().reshape(-1, len(ends))[whole], prepend=0) for side in ("own", "other")
    )
    margins = (scored - conceded).sum(axis=0)
    best = int(margins.argmax())
    verb = "came closest" if margins[best] < 0 else "did best"
    if (margins == margins[best]).sum() > 1:
        verb = verb.replace(" ", " joint ")
    claim = _period_claim(scored - conceded, -np.diff(games.clock.left([0, *ends], np.inf)))
    fact = (
        f"{team} {verb} in {names[best]}: "
        f"{scored[:, best].sum():,.0f} scored and {conceded[:, best].sum():,.0f} conceded"
    )
    where = names[claim.index]
    own = f"{scored[:, claim.index].sum():,.0f} scored and {conceded[:, claim.index].sum():,.0f} conceded"
    headline = claim.say(
        up=f"{team} were stronger in {where} than in the rest of a match: {own}",
        down=f"{team} were weaker in {where} than in the rest of a match: {own}",
        unclear=fact,
    )
    remark = "" if claim.clear else "Luck could explain the differences between these."
    if games.extra_time[usable["match"]].any():
        remark = phrases.sentences(remark, f"{opening(names[-1])} includes any {sentences.extra_time_name(games)}.")
    series = {"Scored": scored.sum(axis=0), "Conceded": conceded.sum(axis=0)}
    return Finding(
        headline=_over(sides, headline),
        figure=bars.paired_bars(labels, series, (theme.BLUE, theme.VERMILION), opening(games.matches.unit)),
        detail=phrases.sentences(remark, _scope(games, sides, int(whole.sum()))),
        method="Each part's margin is compared, match by match, with its usual share of that match's whole margin.",
        claim=claim,
    )


def _period_claim(margins: Floats, shares: Floats) -> claims.Claim:
    """`margins` has a row for each match. Two periods make one comparison, since each is the rest of the other."""
    count = len(margins)
    excess = margins - margins.sum(axis=1, keepdims=True) * shares
    errors = np.full(len(shares), np.nan)
    if count >= LEAST_MATCHES:
        # A part in which little happened looks steadier than it is, so none counts as steadier than they all do.
        variances, scale = excess.var(axis=0, ddof=1), shares * (1 - shares)
        errors = np.sqrt(np.maximum(variances, scale * variances.sum() / scale.sum()) / count)
    means = excess.mean(axis=0)
    if len(shares) == 2:
        errors[means.argmin()] = np.nan
    return claims.strongest(means, errors, df=max(count - 1, 1), among=1 if len(shares) == 2 else None)


def comeback_table(games: Games, sides: pd.DataFrame) -> pd.DataFrame:
    """Every match that was won after trailing, from the lowest chance upwards. Any teams' rows may be given."""
    steps = _steps(games, sides[sides["scored"] > sides["conceded"]])
    by_match = steps.groupby("match")
    # With events, the chance is lowest just before the score that ends a spell behind, or as the spell starts.
    just_before = steps.assign(win=steps["win_before"], own=by_match["own"].shift(), other=by_match["other"].shift())
    moments = pd.concat([steps, just_before[steps["side"] != 0]])
    behind = moments[moments["own"] < moments["other"]]
    lows = behind.sort_values("win", kind="stable").drop_duplicates("match").to_dict("records")
    columns = [
        "Date" if games.matches.dated else "Round",
        "Team",
        "Opponent",
        "Result",
        "Trailed",
        "When",
        "Lowest chance (%)",
    ]
    rows = [
        (
            games.matches.day_name(low["day"], low["season"]),
            low["team"],
            low["opponent"],
            score_text(low["scored"], low["conceded"]),
            score_text(low["own"], low["other"]),
            sentences.when_text(games, pd.Series(low)),
            round(100 * low["win"], 1),
        )
        for low in lows
    ]
    return pd.DataFrame(rows, columns=columns)


def comebacks(games: Games, sides: pd.DataFrame) -> Finding:
    team, known = sides["team"].iloc[0], int(games.moments.sound[sides["match"]].sum())
    if not known:
        return _too_little(games, sides)
    table = comeback_table(games, sides).drop(columns="Team")
    scope = _scope(games, sides, known)
    if table.empty:
        headline = f"{team} won no match in which they are known to have trailed"
        return Finding(headline=_over(sides, headline), detail=scope)
    top, lowest = table.iloc[0], table["Lowest chance (%)"]
    chance = a_chance(max(lowest.iloc[0] / 100, 1e-4))
    headline = (
        f"{possessive(team)} biggest comeback was from {top['Trailed']} and {chance} "
        f"to beat {top['Opponent']} {top['Result']}"
    )
    against_the_odds = max(int((lowest < 50).sum()), 1)
    return Finding(
        headline=_over(sides, headline),
        table=table.head(min(against_the_odds, _MOST_COMEBACKS)),
        detail=f"They won {counted(len(table), 'match')} after trailing. {scope}",
        method=sentences.method_text(games),
    )


def _steps(games: Games, sides: pd.DataFrame) -> pd.DataFrame:
    """The steps of the matches that add up, as the team saw them, beside the columns of `sides`."""
    usable = sides[games.moments.sound[sides["match"]]]
    steps = games.steps(usable["match"].to_numpy()).merge(usable, on="match")
    return as_seen(steps, steps["first"].to_numpy(bool))


def _over(sides: pd.DataFrame, headline: str) -> str:
    """Says which seasons a headline is about, since in a debrief it follows the cards of one match."""
    seasons = sides["season"].unique()
    span = seasons[0] if len(seasons) == 1 else f"{seasons[0]} to {seasons[-1]}"
    return f"Over {span}, {headline}"


def _scope(games: Games, sides: pd.DataFrame, used: int) -> str:
    text = f"In all: {counted(len(sides), 'match')}, {record(sides, games.draws)}."
    if used < len(sides):
        text += f" {len(sides) - used:,} left out, for want of scores along the way that add up."
    return text


def _too_little(games: Games, sides: pd.DataFrame) -> Finding:
    return Finding(
        headline=f"{sides['team'].iloc[0]}: {record(sides, games.draws)}",
        detail="Only the results are known. To see more, add scores by period or a table of timed events.",
    )
